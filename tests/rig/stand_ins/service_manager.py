"""Answers as systemctl or launchctl, and really runs the unit. Usage: PID_FILE ARGUMENTS..."""

import contextlib
import plistlib
import shlex
import subprocess
import sys
from pathlib import Path

import psutil

pid_file, arguments = Path(sys.argv[1]), [each for each in sys.argv[2:] if each != "--user"]


def running():
    with contextlib.suppress(FileNotFoundError, psutil.NoSuchProcess):
        process = psutil.Process(int(pid_file.read_text()))
        return process if process.status() != psutil.STATUS_ZOMBIE else None
    return None


def stop():
    if process := running():
        process.terminate()
        while running():
            psutil.wait_procs([process], 0.05)
    pid_file.unlink(missing_ok=True)


def start(command, environment, log):
    with Path(log).open("a") as output:
        options = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, "start_new_session": True}
        pid_file.write_text(str(subprocess.Popen(command, env=environment, cwd="/", **options).pid))


def start_unit(name):
    lines = (Path.home() / ".config/systemd/user" / name).read_text().replace("%%", "%").splitlines()

    def values(key):
        return [line.partition("=")[2] for line in lines if line.startswith(f"{key}=")]

    environment = dict(shlex.split(each)[0].split("=", 1) for each in values("Environment"))
    start(
        shlex.split(values("ExecStart")[0]), environment, values("StandardOutput")[0].removeprefix("append:")
    )


match arguments:
    case ["restart", unit]:
        stop()
        start_unit(unit)
    case ["bootstrap", _, file]:
        if running():
            sys.exit("Bootstrap failed: 5: Input/output error")
        agent = plistlib.loads(Path(file).read_bytes())
        start(agent["ProgramArguments"], agent["EnvironmentVariables"], agent["StandardOutPath"])
    case ["stop" | "disable" | "bootout", *_]:
        stop()
    case ["show", *_]:
        print(process.pid if (process := running()) else 0)
    case ["print", _]:
        print(f"\tpid = {process.pid}" if (process := running()) else sys.exit("Could not find service"))
    case ["show-user", *_]:
        print("yes")
