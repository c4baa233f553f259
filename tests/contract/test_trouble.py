from datetime import UTC, datetime

import pytest

from rig.callers import HandDrivenRunner, ids, ok

pytestmark = pytest.mark.on_both_hosts


def fail(host, runner):
    job = runner.claim()
    settled = ok(runner.post(job, "failure", reason="it broke"))
    host.advance(5)
    return settled["status"]


def test_three_failures_park_a_job_the_owner_is_told_and_the_queue_moves_on(host, owner, runner):
    poison = owner.send("poison")
    assert [fail(host, runner) for _ in range(3)] == ["queued", "queued", "parked"]
    (notice,) = owner.messages("notice")
    assert "it broke" in notice["content"] and "/retry" in notice["content"]
    assert (notice["about"], owner.receipt(poison)) == ([poison], "parked")

    following = owner.send("next")
    job = runner.claim()
    assert ids(job) == [following]
    assert "poison" not in str(job)


def test_a_message_that_joined_a_failing_job_is_not_parked_with_it(host, owner, runner):
    poison = owner.send("poison")
    fail(host, runner)
    innocent = owner.send("innocent")
    fail(host, runner)
    fail(host, runner)
    assert owner.notice()["about"] == [poison]
    assert ids(runner.claim()) == [innocent]


def test_a_job_that_keeps_killing_its_runner_is_parked(host, owner):
    sent = owner.send("poison")
    for _ in range(4):
        restarted = HandDrivenRunner(host)
        ok(restarted.hello())
        job = restarted.claim()
    assert (job, owner.receipt(sent)) == (None, "parked")


def test_a_clean_stop_costs_no_try(owner, runner):
    sent = owner.send("hello")
    for _ in range(5):
        ok(runner.post(runner.claim(), "release"))
    assert ids(runner.claim()) == [sent]


def test_waiting_costs_no_try_backs_off_and_is_said_once(host, owner, runner):
    sent = owner.send("hello")
    delays = []
    for _ in range(8):
        ok(runner.post(runner.claim(), "wait", reason="outage", text="Claude is down."))
        polled = ok(runner.poll())
        assert polled["job"] is None
        assert "reachable" in owner.status()["trouble"]
        delays.append(polled["next_in_seconds"])
        host.advance(delays[-1] + 1)
    assert delays[0] <= 5 < delays[2] and 290 < delays[-1] <= 300
    ok(runner.answer(runner.claim()))
    assert owner.texts("notice") == ["Claude is down."]
    assert (owner.receipt(sent), owner.status()["trouble"]) == ("answered", None)


def test_a_usage_limit_waits_for_its_reset_whatever_else_arrives(host, owner, runner):
    first = owner.send("hello")
    reset = datetime.fromtimestamp(host.control("now") + 7200, UTC).isoformat()
    ok(runner.post(runner.claim(), "wait", reason="usage_limit", text="Limit.", until=reset))
    second = owner.send("hello again")
    host.advance(7000)
    assert runner.claim() is None
    host.advance(201)
    assert ids(runner.claim()) == [first, second]


def test_a_new_sign_in_ends_the_wait_at_once(owner, runner):
    sent = owner.send("hello")
    ok(runner.post(runner.claim(), "wait", reason="sign_in", text="Sign in."))
    assert runner.claim() is None
    assert ids(runner.claim(end_waits=True)) == [sent]


def test_after_an_outage_never_mind_is_read_before_the_work_resumes(host, owner, runner):
    owner.send("Book it")
    ok(runner.hand_off(runner.claim()))
    ok(runner.post(runner.claim(), "wait", reason="outage", text="Claude is down."))
    host.advance(3)
    owner.send("Never mind")
    ok(runner.post(runner.claim(), "wait", reason="outage", text="Claude is down."))
    host.advance(3)
    assert runner.claim() is None
    host.advance(3)
    assert runner.claim()["kind"] == "triage"
