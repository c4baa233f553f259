"""The figures in docs/performance.md, from one run, against an instant model. Exits 1 on a miss."""

import itertools
import json
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil
from websockets.sync.client import connect

import bench_app
import bench_memory
from may_runner.claude.account import cli_path
from rig.callers import Owner
from rig.may import May
from rig.model import ScriptedModel, hang, steps
from rig.support import wait_for

ROUNDS = 15
IDLE_SECONDS = 65  # Two polls.


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def run_bare_cli(may, *flags):
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
    subprocess.run(
        [cli_path(), "-p", "hello", *flags],
        env=may.environment | quiet,
        cwd=may.user_folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )


def send_and_await_reply(owner, socket):
    """As the app does it: post, then read at each ring."""
    sent = owner.send("hello")
    while not (json.loads(socket.recv(30))["type"] == "ring" and owner.receipt(sent) == "answered"):
        pass


def measure_latency(may, owner, socket):
    ours, bare = [], []
    for _ in range(ROUNDS):
        wait_for(lambda: not may.descendants())
        bare.append(timed(lambda: run_bare_cli(may)))
        ours.append(timed(lambda: send_and_await_reply(owner, socket)))
    return statistics.median(ours), statistics.median(bare)


def measure_restart(may, model, owner):
    model.triage = steps(hang())
    calls = len(model.calls)
    owner.send("hello")
    wait_for(lambda: len(model.calls) > calls)
    may.kill()
    return timed(lambda: (may.start("run"), wait_for(lambda: len(model.calls) > calls + 1, every=0.01)))


def measure(may, model):
    may.start("edge", "--port", "0", until="Pairing code")
    may.start("run")
    pairing = may.json("pair")
    client = httpx.Client(base_url=pairing["url"], trust_env=False)
    token = client.post("/api/pair", json={"code": pairing["code"], "bearer": True}).json()["token"]
    client.headers["authorization"] = f"Bearer {token}"
    owner = Owner(client)

    owner.ask("hello")
    yield 'Model calls for "hello"', len(model.calls), 1
    yield "Its request, bytes", model.calls[0].size, 16_000

    address = pairing["url"].replace("http", "ws") + "/api/socket"
    with connect(address, additional_headers={"authorization": f"Bearer {token}"}, proxy=None) as socket:
        ours, bare = measure_latency(may, owner, socket)
    yield "Send to reply, s", ours, None
    yield "Bare `claude -p hello`, s", bare, None
    yield "Ratio of the two", ours / bare, 1.5

    calls = len(model.calls)
    time.sleep(IDLE_SECONDS)
    yield f"Model calls in {IDLE_SECONDS} idle seconds", len(model.calls) - calls, 0
    yield "Idle runner's memory, MB", psutil.Process(may.process.pid).memory_info().rss // 10**6, None
    yield (
        "`may-runner --help`, s",
        statistics.median(timed(lambda: may.command("--help")) for _ in range(ROUNDS)),
        0.3,
    )
    yield "From restart to back on the job, s", measure_restart(may, model, owner), 5


def main():
    print(platform.system(), platform.machine(), psutil.cpu_count(), "cores, Python", sys.version.split()[0])
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        model = ScriptedModel()
        may = May(Path(folder).resolve(), model)
        try:
            for name, value, most in itertools.chain(
                bench_app.measure(folder), bench_memory.measure(may.user_folder), measure(may, model)
            ):
                verdict = "" if most is None else f"at most {most:<6} {'ok' if value <= most else 'MISSED'}"
                missed |= "MISSED" in verdict
                print(f"{name:<38}{round(value, 3):>8}   {verdict}", flush=True)
        finally:
            may.close()
    sys.exit(missed)


if __name__ == "__main__":
    main()
