"""The CLI that is started before its message comes."""

import contextlib
from pathlib import Path

import psutil
import pytest

from rig.model import hang, say, steps, use
from rig.support import is_alive, wait_for

pytestmark = pytest.mark.slow


def clis(may):
    found = []
    for process in may.descendants():
        with contextlib.suppress(psutil.NoSuchProcess):
            found += [process] * (process.name() == "claude" and "--model" in " ".join(process.cmdline()))
    return found


def waiting(may, after=None):
    return wait_for(lambda: len(found := clis(may)) == 1 and found[0] != after and found[0])


def name_the_cli(may):
    return say(f"By {[each.pid for each in clis(may)]}")


@pytest.fixture
def may(may):
    may.configure(triage={"keep_ready": True})
    may.start()
    return may


def test_it_gets_the_memory_of_the_moment_and_serves_one_run(may, model, owner):
    first = waiting(may)
    assert model.calls == []
    (may.brain / "USER.md").write_text("The rate is now $180.")
    model.triage = lambda call: name_the_cli(may)
    assert owner.ask(f"{'Sample words. ' * 10}My PIN is 4242", thread="one")["content"] == f"By {[first.pid]}"
    assert "The rate is now $180." in model.calls[0].system

    second = waiting(may, after=first)
    assert owner.ask("Hello", thread="two")["content"] == f"By {[second.pid]}"
    assert "PIN is" not in str(model.calls[1].body), "it has only the first words of another thread"

    may.configure(triage={"keep_ready": False})
    wait_for(lambda: not clis(may))
    owner.ask("Hello", thread="three")
    waited, cold = (call.body for call in model.calls[1:])
    assert (waited["system"][1:], waited["tools"]) == (cold["system"][1:], cold["tools"])


def test_memory_that_changed_while_it_waited_replaces_what_it_was_started_with(may, model, owner):
    cli = None
    model.triage = lambda call: name_the_cli(may)
    for rate in ("$180", "$180", "$195"):
        cli = waiting(may, after=cli)
        (may.brain / "USER.md").write_text(f"The rate is now {rate}.")
        assert owner.ask("Hello")["content"] == f"By {[cli.pid]}"
    told, started_with, changed = (call.system for call in model.calls)
    assert started_with == told
    assert "$180" in told and changed == told.replace("$180", "$195")


def test_its_tools_and_guard_are_those_of_the_run_that_takes_it(may, model, owner):
    (note := may.home / "system/untrusted-notes/gravel.md").parent.mkdir()
    note.write_text("Outside words")
    cli = waiting(may)
    tools = steps(use("remember", fact="The van is due."), use("Read", file_path=str(note)))
    model.triage = lambda call: tools(call) if call.turn < 2 else name_the_cli(may)
    reply = owner.ask("The van is due")
    assert (reply["content"], reply["untrusted"]) == (f"By {[cli.pid]}", True)
    assert [deed["kind"] for deed in reply["deeds"]] == ["remembered"]


def test_it_is_replaced_when_the_settings_change_or_it_dies(host, may, model, owner):
    first = waiting(may)
    may.configure(triage={"model": "haiku"})
    second = waiting(may, after=first)
    second.kill()
    wait_for(lambda: not is_alive(second))
    served = []
    model.triage = lambda call: served.extend(clis(may)) or say("Hello.")
    owner.ask("Hello")
    assert "haiku" in model.calls[0].body["model"]
    assert host.sql("SELECT tries FROM jobs") == [{"tries": 0}]

    third = waiting(may, after=served[0])
    scratch = Path(third.environ()["TMPDIR"])
    may.kill()
    wait_for(lambda: not is_alive(third) and not scratch.exists())


def test_a_run_with_less_to_spend_does_not_get_it(may, model, owner):
    first = waiting(may)
    may.configure(budget={"daily_usd": 0.5})
    model.triage = steps(hang())
    owner.send("Hello")
    wait_for(lambda: model.calls)
    (cold,) = set(clis(may)) - {first}
    assert "--max-budget-usd 0.5" in " ".join(cold.cmdline()).replace("=", " ")
