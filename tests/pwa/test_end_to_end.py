"""Chromium, the edge, the runner and the real Claude CLI."""

import threading

import pytest
from playwright.sync_api import expect

from rig.browser import send
from rig.model import hand_off, say, steps, use

pytestmark = [pytest.mark.slow, pytest.mark.on_both_hosts]


def test_a_direct_answer_streams_in(app, may, model):
    go_on = threading.Event()
    model.triage = steps(say("The rate ", "is", go_on, " **$165**."))
    send(app, "What is my rate?")
    expect(app.locator("#messages .receipt")).to_have_text("Sent")
    expect(app.locator("#presence")).to_have_text("Not started yet")

    may.start()
    expect(app.locator(".draft")).to_have_text("The rate is")
    expect(app.locator(".receipt")).to_have_text("Working…")
    go_on.set()
    expect(app.locator(".reply strong")).to_have_text("$165")
    expect(app.locator(".receipt")).to_have_text("Answered")
    expect(app.locator(".draft")).to_have_count(0)
    expect(app.locator("#presence")).to_have_text("Online")

    may.interrupt()
    expect(app.locator("#presence")).to_have_text("Offline, last seen just now")


def test_a_handoff_is_acknowledged_then_answered_with_its_file(app, may, model):
    go_on = threading.Event()
    model.triage = steps(hand_off(), say("On it."))
    write = use("Write", file_path="outbox/Plan été.md", content="THE PLAN")
    model.execution = steps(write, say(go_on, "Here is the plan."))
    may.start()
    send(app, "Plan the spring campaign")
    expect(app.locator(".ack .bubble")).to_have_text("On it.")
    expect(app.locator(".receipt")).to_have_text("Working…")

    go_on.set()
    expect(app.locator(".reply .bubble")).to_have_text("Here is the plan.")
    expect(app.locator(".receipt")).to_have_text("Answered")
    with app.expect_download() as download:
        app.get_by_role("link", name="Plan été.md").click()
    assert (download.value.suggested_filename, download.value.path().read_text()) == (
        "Plan été.md",
        "THE PLAN",
    )
