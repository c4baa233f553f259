"""The runner's speed and memory, with the real CLI and a model that answers at once."""

import contextlib
import functools
import json
import statistics
import subprocess
import time

import httpx
import psutil
from websockets.sync.client import connect

from bench import reading
from bench.memory import DECISIONS, FACTS, NOTES, OLDEST, add_facts_and_decisions, add_notes
from may_runner.claude.account import cli_path
from may_runner.daemon.loop import GIVE_BACK_EVERY_SECONDS, OWNER_IS_ABOUT_SECONDS
from may_runner.features.missions import results, state
from may_runner.features.missions.mission import Mission
from may_runner.home.folder import Home
from may_runner.home.git import Git
from rig import mail
from rig.books import ANN, issue, pay
from rig.callers import Owner, ok
from rig.dns import KeyServer
from rig.may import May
from rig.missions import write_spec
from rig.model import ScriptedModel, hand_off, hang, say, steps, use
from rig.support import wait_for

ROUNDS = 21
REPLY_ROUNDS = 31
JOBS = 1000
LEAST_SECONDS_A_JOB = 0.21  # The edge takes more than 600 messages and replies a minute for a flood.
REST_SECONDS = 1  # Neither side is timed while the other starts or clears up.
IDLE_SECONDS = 65  # Two polls.
SETTLING_SECONDS = 6  # The runner looks for memory to give back every three seconds.
CPU_SECONDS = 900  # Some upkeep is done each quarter of an hour, so a shorter look could miss it.
CLOSED_MISSIONS = 300


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def run_bare_cli(may):
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
    subprocess.run(
        [cli_path(), "-p", "hello"],
        env=may.environment | quiet,
        cwd=may.user_folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )


def send_and_await_reply(owner, socket, text="hello"):
    """As the app does it: post, then read at each ring."""
    sent = owner.send(text)
    while not (json.loads(socket.recv(30))["type"] == "ring" and owner.receipt(sent) == "answered"):
        pass


def measure_latency(may, owner, socket, rounds):
    ours, bare = [], []
    for _ in range(rounds):
        time.sleep(REST_SECONDS)
        bare.append(timed(lambda: run_bare_cli(may)))
        time.sleep(REST_SECONDS)
        ours.append(timed(lambda: send_and_await_reply(owner, socket)))
    return statistics.median(ours), statistics.median(bare)


def measure_restart(may, model, owner):
    model.triage = steps(hang())
    calls = len(model.calls)
    owner.send("hello")
    wait_for(lambda: len(model.calls) > calls)
    may.kill()
    return timed(lambda: (may.start("run"), wait_for(lambda: len(model.calls) > calls + 1, every=0.01)))


def megabytes(*processes):
    return sum(process.memory_info().rss for process in processes) / 10**6


def family(may):
    return psutil.Process(may.process.pid), *may.descendants()


@contextlib.contextmanager
def running(folder, *, with_its_edge=False):
    folder.mkdir(exist_ok=True)
    model = ScriptedModel()
    with contextlib.closing(May(folder, model)) as may, contextlib.closing(model):
        if with_its_edge:
            may.start("up", "--port", "0")
        else:
            may.start("edge", "--port", "0", until="Pairing code")
            may.start("run")
        pairing = may.json("pair")
        client = httpx.Client(base_url=pairing["url"], trust_env=False)
        token = client.post("/api/pair", json={"code": pairing["code"], "bearer": True}).json()["token"]
        headers = {"authorization": f"Bearer {token}"}
        client.headers.update(headers)
        address = pairing["url"].replace("http", "ws") + "/api/socket"
        with connect(address, additional_headers=headers, proxy=None, max_queue=None) as socket:
            yield may, model, Owner(client), socket


def measure_replies(folder):
    with running(folder) as (may, model, owner, socket):
        send_and_await_reply(owner, socket)
        yield 'Model calls for "hello"', len(model.calls), 1
        yield "Its request, bytes", model.calls[0].size, 24_000

        ours, bare = measure_latency(may, owner, socket, REPLY_ROUNDS)
        yield "Send to reply, ms", ours * 1000, None
        yield "Bare `claude -p hello`, ms", bare * 1000, None
        yield "Ratio of the two", ours / bare, 0.32

        may.configure(triage={"keep_ready": False})
        wait_for(lambda: not may.descendants())
        ours, bare = measure_latency(may, owner, socket, 5)
        yield "The ratio with no waiting CLI", ours / bare, None
        helping = statistics.median(timed(lambda: may.command("--help")) for _ in range(ROUNDS))
        yield "`may-runner --help`, s", helping, 0.3
        yield "From restart to back on the job, s", measure_restart(may, model, owner), 5


def measure_recall(folder):
    """Two runners take turns, so that both meet the same machine."""
    question = "Can we fit the Hendersons in at the quarry?"
    with running(folder / "fresh") as (_, _, *fresh), running(folder / "full") as (may, model, *full):
        add_facts_and_decisions(Home(may.home))
        times = [], []
        for _ in range(ROUNDS):
            for side, taken in zip((fresh, full), times, strict=True):
                time.sleep(REST_SECONDS)
                taken.append(timed(functools.partial(send_and_await_reply, *side, question)))
        request = json.dumps(model.calls[-1].body)
        yield "Of the oldest fact and decision, not recalled", sum(each not in request for each in OLDEST), 0
        new, aged = map(statistics.median, times)
        yield "Send to reply, fresh home, ms", new * 1000, None
        yield f"With {FACTS:,} facts and {DECISIONS} decisions", aged * 1000, None
        yield "Ratio of the two", aged / new, 1.2


def add_customers(home, count):
    """Each has an invoice, and every other one has paid it."""
    issue(home, customer="Sample Henderson")
    pay(home, "INV-0001", "1400")
    text = (home.customers / "sample-henderson.md").read_text()
    for number in range(2, count + 1):
        own = text if number % 2 else text.partition("## Payments")[0]
        own = own.replace("Henderson", f"Customer{number}").replace("INV-0001", f"INV-{number:04}")
        (home.customers / f"sample-customer{number}.md").write_text(own)
    Git(home.brain).commit(list(home.customers.iterdir()), "Add sample customers")


def measure_customers(folder):
    """Two runners take turns, so that both meet the same machine."""
    question = "Where are we with the Hendersons?"
    with running(folder / "few") as (small, _, *few), running(folder / "many") as (large, model, *many):
        add_customers(Home(small.home), 50)
        add_customers(Home(large.home), 5000)
        for side in (few, many):
            send_and_await_reply(*side, question)
        time.sleep(30)  # The search index and the app's copy take the new files in once.
        times = [], []
        for _ in range(ROUNDS):
            for side, taken in zip((few, many), times, strict=True):
                time.sleep(REST_SECONDS)
                taken.append(timed(functools.partial(send_and_await_reply, *side, question)))
        yield "The named customer's record, not in the request", "INV-0001" not in model.calls[-1].prompt, 0
        some, all_of_them = map(statistics.median, times)
        yield "Send to reply with 50 customers, ms", some * 1000, None
        yield "With 5,000", all_of_them * 1000, None
        yield "Ratio of the two", all_of_them / some, 1.2


def settled_megabytes(process):
    """Upkeep follows the jobs, and what it borrows is given back within two minutes. A leak is not."""
    sizes = []
    for _ in range(GIVE_BACK_EVERY_SECONDS + 2 * SETTLING_SECONDS):
        time.sleep(1)
        sizes.append(megabytes(process))
    return min(sizes)


def measure_endurance(folder):
    with running(folder) as (may, model, owner, socket):
        may.configure(budget={"daily_usd": 1000, "monthly_usd": 1000})
        process, sizes = psutil.Process(may.process.pid), {}
        for job in range(1, JOBS + 1):
            took = timed(lambda: send_and_await_reply(owner, socket))
            time.sleep(max(0, LEAST_SECONDS_A_JOB - took))
            model.calls.clear()
            if job in (JOBS // 10, JOBS):
                sizes[job] = settled_megabytes(process)
        yield f"Runner's memory after {JOBS // 10} jobs, MB", sizes[JOBS // 10], None
        yield f"After {JOBS:,}, against that", sizes[JOBS] / sizes[JOBS // 10], 1.02


def do_a_days_kinds_of_work(may, model, owner):
    """Each of them loads something: a quote's PDF, a search, a workbook, and a mail with a PDF in it."""

    def ask(text, *script, **fields):
        model.triage = steps(*script, say("Done."))
        owner.answer_to(owner.send(text, **fields), 120)
        return model.calls[-1].results[-1]

    lines = ["Topographic survey;1;2550"]
    ask(
        "Quote Ann", use("write_document", type="quote", customer="Ann Lee", lines=lines, more={"email": ANN})
    )
    (card,) = owner.asks()
    owner.tap(card, "yes")
    wait_for(lambda: list(may.brain.glob("documents/*.pdf")), 120)
    assert "ann-lee" in ask("Find the survey", use("memory_search", query="topographic"))
    assert "workbook is attached" in ask("Send the accounts", use("get_accounts", attach="workbook"))

    model.triage, model.execution = steps(hand_off(), say("On it.")), steps(say("It is in order."))
    private = wait_for(lambda: owner.status()["mail"]["private_address"])
    raw = mail.write("Check this", to=private, files={"Plan.pdf": reading.pdf(20)})
    envelope = {"sender": mail.OWNER, "recipient": private}
    as_runner = {"authorization": f"Bearer {Home(may.home).runner_token}"}
    ok(owner.client.post("/api/runner/mail/deliver", params=envelope, content=raw, headers=as_runner))
    wait_for(lambda: "It is in order." in owner.texts("reply"), 120)


def measure_quiet(folder, seconds=OWNER_IS_ABOUT_SECONDS + 3 * SETTLING_SECONDS):
    """With the usual settings and the real clock. Nothing more is let go after that time."""
    with (
        contextlib.closing(KeyServer()) as dns,
        running(folder / "run") as alone,
        running(folder / "up", with_its_edge=True) as with_edge,
    ):
        for may, model, owner, _ in (alone, with_edge):
            may.configure(owner={"email": mail.OWNER}, mail={"address": mail.MAY, "dns_server": dns.address})
            do_a_days_kinds_of_work(may, model, owner)
        may, model, _, socket = alone
        calls = len(model.calls)
        time.sleep(seconds)  # The app's socket stays open.
        yield f"Model calls in {seconds} quiet seconds", len(model.calls) - calls, 0
        yield "The runner and all that it started, MB", lightest(may), 130
        yield "The same for `up`, with its edge, MB", lightest(with_edge[0]), 150

        socket.send("here")
        wait_for(may.descendants)
        time.sleep(SETTLING_SECONDS)
        yield "A waiting CLI and its warden add, MB", megabytes(*may.descendants()), None


def lightest(may):
    """Of three looks, since upkeep runs `git` for a moment now and then."""
    sizes = []
    for _ in range(3):
        with contextlib.suppress(psutil.NoSuchProcess):
            sizes.append(megabytes(*family(may)))
        time.sleep(REST_SECONDS)
    return min(sizes)


def add_history(home):
    add_notes(home)
    for number in range(1, CLOSED_MISSIONS + 1):
        write_spec(home, name := f"MISSION-{number:03}", repos=[])
        mission = Mission(home, name)
        state.settle(mission, results.new_report(mission, "complete", ""), "Accepted.")


def cpu_seconds(process):
    return sum(process.cpu_times()[:4])  # With the git and find that it has started.


def measure_idle(folder):
    """Two runners side by side, so that both meet the same machine."""
    with (
        running(folder / "fresh") as (fresh, _, *newcomer),
        running(folder / "old") as (old, _, owner, socket),
    ):
        for each in (fresh, old):  # As after some minutes of quiet. Its ending would count as idle work.
            each.configure(triage={"keep_ready": False})
        add_history(Home(old.home))
        wait_for(lambda: len(owner.get("missions")["missions"]) > 0, 120)
        for side in (newcomer, (owner, socket)):  # The first reply looks over the files that are new.
            send_and_await_reply(*side)
        time.sleep(IDLE_SECONDS)  # The notes are indexed and the cards posted, once.
        processes = [psutil.Process(each.process.pid) for each in (fresh, old)]
        before = list(map(cpu_seconds, processes))
        time.sleep(CPU_SECONDS)
        new, aged = (cpu_seconds(each) - start for each, start in zip(processes, before, strict=True))
        yield "Idle CPU, fresh home, % of a core", 100 * new / CPU_SECONDS, 1
        yield f"With {CLOSED_MISSIONS} closed missions and {NOTES:,} notes", 100 * aged / CPU_SECONDS, 1
        yield "Ratio of the two", aged / new, 1.5
