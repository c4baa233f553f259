"""Whether this computer can sandbox Bash."""

import shutil
import subprocess
import sys


def sandbox_remedy() -> str | None:
    """None if the sandbox works, else how to get it."""
    if sys.platform == "darwin":
        return (
            None if shutil.which("sandbox-exec") else "Put /usr/bin, which has sandbox-exec, on May's PATH."
        )
    if not (shutil.which("bwrap") and shutil.which("socat")):
        return "Install it with `sudo apt-get install bubblewrap socat`."
    probe = [
        "bwrap",
        "--ro-bind",
        "/",
        "/",
        "--unshare-all",
        "--dev",
        "/dev",
        "--proc",
        "/proc",
        "/bin/sh",
        "-c",
        ":",
    ]
    if subprocess.run(probe, capture_output=True, check=False).returncode:
        return "bubblewrap is installed but can't start. Allow it to use unprivileged user namespaces."
    return None
