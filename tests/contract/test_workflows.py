import json
from urllib.parse import urlencode

import pytest

from rig import hooks, mail
from rig.callers import ids, ok

pytestmark = pytest.mark.on_both_hosts


def listed(host, **triggers):
    workflows = [{"name": name, "description": "", "starts": "", **each} for name, each in triggers.items()]
    ok(host.runner.post("/api/runner/team", json={"workflows": workflows}))
    ok(host.runner.post("/api/runner/keys", json=hooks.KEYS))


def step(runner):
    return runner.claim(wants=["workflow"])


def test_github_is_believed_by_its_signature_and_only_once(host, owner, runner):
    def example(body):  # From GitHub's page on validating deliveries.
        signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
        return host.anonymous.post(
            "/api/hooks/github", content=body, headers={"x-hub-signature-256": signature}
        )

    assert hooks.webhook(host, "github", {}, secret="").status_code == 401
    listed(host, mend={"events": ["github-ci-failure"]})
    assert (
        example("Hello, World!").json()["code"] == "bad_json" and example("Hello, World?").status_code == 401
    )

    push = {
        "repository": {"full_name": "sample/site"},
        "ref": "refs/heads/main",
        "commits": [{"message": "<b>"}],
    }
    form = urlencode({"payload": json.dumps(push)}).encode()
    run = {"name": "Tests", "head_branch": "main", "head_sha": "a" * 40}
    for delivery in ("first", "again"):
        ok(hooks.webhook(host, "github", form, x_github_event="push", x_github_delivery=delivery))
        hooks.github(host, "pull_request", action="closed", number=7, pull_request={"merged": True})
        hooks.github(host, "workflow_run", action="requested", workflow_run=run)
        hooks.github(host, "workflow_run", action="completed", workflow_run=run | {"conclusion": "failure"})
    logged = [each["detail"] for each in owner.get("events")["events"] if each["actor"] == "github"]
    assert logged == ["sample/site: failure", "sample/site: merged (#7)", "sample/site: pushed"]
    job = step(runner)
    assert job["untrusted"] and job["run"]["values"]["branch"] == "main"
    assert runner.claim(wants=["workflow"], holding=[job]) is None


def test_cron_mail_and_hand_start_a_run_but_never_a_pile(host, owner, runner, private):
    host.set_clock("2030-01-07T07:00Z")
    listed(
        host, standup={"cron": "0 8 * * *"}, bills={"mail": {"sender": "customer.example", "subject": "bill"}}
    )
    for _ in range(2):
        host.pass_time(86_400)
    assert "still open" in owner.events("workflow.skipped")[0]["detail"]
    owner.post("preferences", paused=True)
    assert step(runner) is None
    owner.post("preferences", paused=False)
    ok(runner.post(step(runner), "stepped", text="All quiet."))
    host.pass_time(86_400 + 60)
    owner.post(f"messages/{owner.messages()[-1]['id']}/seen")
    assert ok(host.runner.get("/api/runner/habits"))["unread"] == {"standup": 1}
    ok(runner.post(step(runner), "stepped", why_skipped="nothing is new"))

    for sender, subject in (
        ("a@not-customer.example", "Bill"),
        ("a@customer.example", "Hi"),
        ("a@customer.example", "BILL"),
    ):
        host.deliver(mail.write(sender=sender, subject=subject), sender, mail.MAY)
        runner.read_mail("They want paying.")
    job = step(runner)
    assert job["untrusted"] and "Subject: BILL" in job["run"]["input"]
    ok(runner.post(job, "stepped"))
    assert step(runner) is None and "no workflow" in owner.refusal("workflows/nope/run")
    owner.post("workflows/bills/run", input="By hand")
    assert not step(runner)["untrusted"]
    listed(host)
    assert host.sql("SELECT * FROM schedules WHERE kind = 'workflow'") == []


def test_a_wait_ends_with_its_signal_even_if_that_came_first(host, owner, runner):
    listed(host)
    first, second = owner.send("@build it"), owner.send("@vulcan hello")
    start = {"name": "build", "started_by": "mention", "about": [first]}
    ok(runner.answer(runner.claim(), "Started.", starts=[start], leaves=[second]))
    triage = runner.claim()
    assert ids(triage) == [second]
    ok(runner.answer(triage))

    def wait(job):
        waiting = {"awaits": "preview", "deadline": "2100-01-01T00:00Z", "first_event": job["newest_event"]}
        for _ in range(2):
            ok(runner.post(job, "stepped", text="Built.", agent="Bob", next=job["run"] | waiting))

    job = step(runner)
    ok(hooks.webhook(host, "Preview", {"url": "early"}))
    wait(job)
    job = step(runner)
    assert "early" in job["signals"][0]["text"]
    wait(job)
    ok(hooks.webhook(host, "another", {}))
    assert step(runner) is None
    owner.send("Preview")
    triage = runner.claim()
    assert triage["awaited"] == ["preview"]
    ok(runner.answer(triage, signals=["preview"]))
    assert step(runner)["signals"][0]["thread"] == "chat"
    assert [(each["agent"], each["about"]) for each in owner.messages("report")] == [("Bob", [first])] * 2


def test_a_workflow_with_a_wrong_cron_line_is_refused(host):
    workflow = {"name": "standup", "description": "", "starts": "", "cron": "daily"}
    refused = host.runner.post("/api/runner/team", json={"workflows": [workflow]})
    assert "workflows.0.cron" in refused.json()["error"]
