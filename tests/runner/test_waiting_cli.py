"""The CLI that is started before its message comes."""

import contextlib

import psutil
import pytest

from rig.model import hang, say, steps, use
from rig.support import is_alive, wait_for

pytestmark = pytest.mark.slow


def clis(may):
    with contextlib.suppress(psutil.NoSuchProcess):
        return [
            each for each in may.descendants() if each.name() == "claude" and "auth" not in each.cmdline()
        ]
    return []


def waiting(may, after=None):
    return wait_for(lambda: len(found := clis(may)) == 1 and found[0] != after and found[0])


@pytest.fixture
def may(may):
    may.configure(triage={"keep_ready": True})
    may.start()
    return may


def test_it_gets_the_memory_of_the_moment_and_serves_one_run(may, model, owner):
    first = waiting(may)
    assert model.calls == []
    (may.brain / "USER.md").write_text("The rate is now $180.")
    model.triage = lambda call: say(f"By {[each.pid for each in clis(may)]}")
    assert owner.ask("My PIN is 4242", thread="one")["content"] == f"By {[first.pid]}"
    assert "The rate is now $180." in model.calls[0].system

    second = waiting(may, after=first)
    assert owner.ask("Hello", thread="two")["content"] == f"By {[second.pid]}"
    assert "4242" not in str(model.calls[1].body)

    may.configure(triage={"keep_ready": False})
    wait_for(lambda: not clis(may))
    owner.ask("Hello", thread="three")
    waited, cold = (call.body for call in model.calls[1:])
    assert (waited["system"][1:], waited["tools"]) == (cold["system"][1:], cold["tools"])


def test_its_tools_and_guard_are_those_of_the_run_that_takes_it(may, model, owner):
    waiting(may)
    secret = use("Read", file_path=str(may.home / "secrets/runner-token"))
    model.triage = steps(secret, use("remember", fact="The van is due."), say("Noted."))
    sent = owner.send("The van is due")
    assert [deed["kind"] for deed in owner.answer_to(sent)["deeds"]] == ["remembered"]
    assert "closed to you" in model.calls[-1].results[0]


def test_it_is_replaced_when_the_settings_change_or_it_dies(host, may, model, owner):
    first = waiting(may)
    may.configure(triage={"model": "haiku"})
    second = waiting(may, after=first)
    second.kill()
    owner.ask("Hello")
    assert "haiku" in model.calls[0].body["model"]
    assert host.sql("SELECT tries FROM jobs") == [{"tries": 0}]

    third = waiting(may, after=second)
    may.kill()
    wait_for(lambda: not is_alive(third))


def test_a_run_with_less_to_spend_does_not_get_it(may, model, owner):
    first = waiting(may)
    may.configure(budget={"daily_usd": 0.5})
    model.triage = steps(hang())
    owner.send("Hello")
    wait_for(lambda: model.calls)
    (cold,) = set(clis(may)) - {first}
    assert "--max-budget-usd 0.5" in " ".join(cold.cmdline()).replace("=", " ")
