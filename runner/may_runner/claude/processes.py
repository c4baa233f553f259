"""Finding everything that a run started.

Bash gets its own session and `nohup` children lose their parent, so neither the process group nor
the tree is enough. They all inherit the environment, though, and each run puts a mark in it.
"""

import contextlib
import os

import psutil

MARK = "MAY_RUN"


def kill_marked(prefix: str) -> None:
    doomed: set[psutil.Process] = set()
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.pid != os.getpid() and process.environ().get(MARK, "").startswith(prefix):
                doomed.update([process, *process.children(recursive=True)])
    for process in doomed:
        with contextlib.suppress(psutil.Error):
            process.kill()
