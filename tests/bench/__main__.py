"""The figures in docs/internals/performance.md. Arguments choose among the parts. Exits 1 on a miss."""

import platform
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from bench import app, edge, memory, quotas, reading, runner, size

PARTS = {
    "reply": runner.measure_replies,
    "recall": runner.measure_recall,
    "customers": runner.measure_customers,
    "quiet": runner.measure_quiet,
    "idle": runner.measure_idle,
    "endurance": runner.measure_endurance,
    "rows": edge.measure_rows,
    "heap": edge.measure_heap,
    "wakes": edge.measure_wakes,
    "start": edge.measure_start,
    "quotas": quotas.measure,
    "app": app.measure,
    "memory": memory.measure,
    "reading": reading.measure,
    "size": size.measure,
}
# These measure sizes, counts or CPU time, so other work does them no harm. The longest come first.
SIDE_BY_SIDE = ("idle", "endurance", "quiet", "heap", "wakes", "rows", "reading")
AT_ONCE = 4  # Two of them mostly wait.


def measure(part):
    """Returns whether it met its targets."""
    began, is_met = time.monotonic(), True
    with tempfile.TemporaryDirectory() as folder:
        for name, value, most in PARTS[part](Path(folder).resolve()):
            verdict = "" if most is None else f"at most {most:<9,} {'ok' if value <= most else 'MISSED'}"
            is_met &= "MISSED" not in verdict
            print(f"{name:<48}{round(value, 3):>10,}   {verdict}", flush=True)
    print(f"`{part}` took {time.monotonic() - began:.0f} s.\n", flush=True)
    return is_met


def measure_in_a_process(part, *, prints_at_its_end=False):
    """So that no part is slowed by what another left in memory, and one that fails stops no other."""
    code = f"import sys, bench.__main__ as bench; sys.exit(not bench.measure({part!r}))"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} if prints_at_its_end else {}
    done = subprocess.run([sys.executable, "-c", code], text=True, **streams)
    print(done.stdout or "", end="", flush=True)
    return done.returncode == 0


def main(chosen):
    if not set(chosen) <= set(PARTS):
        sys.exit(f"Choose among: {' '.join(PARTS)}")
    print(platform.system(), platform.machine(), psutil.cpu_count(), "cores, Python", sys.version.split()[0])
    print(flush=True)
    chosen = chosen or PARTS
    is_met = {part: measure_in_a_process(part) for part in chosen if part not in SIDE_BY_SIDE}
    others = [part for part in SIDE_BY_SIDE if part in chosen]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        outcomes = pool.map(lambda part: measure_in_a_process(part, prints_at_its_end=True), others)
        is_met |= dict(zip(others, outcomes, strict=True))
    if missed := [part for part in is_met if not is_met[part]]:
        sys.exit(f"Missed or failed: {' '.join(missed)}")


if __name__ == "__main__":
    main(sys.argv[1:])
