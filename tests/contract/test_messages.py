import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig.callers import ok

pytestmark = pytest.mark.on_both_hosts
JSON = {"content-type": "application/json"}


@pytest.mark.parametrize(
    "text",
    ["5", "5.0", "'); DROP TABLE messages; --", "Grüße 你好 👩‍🔧", "a\0b", " two\r\nlines ", "é" * 50_000],
    ids=len,
)
def test_a_message_comes_back_as_it_was_sent(owner, text):
    sent = owner.send(text)
    (message,) = owner.messages()
    assert message["content"] == text
    assert (message["id"], message["role"], message["answers"], message["receipt"]) == (
        sent,
        "owner",
        [],
        "sent",
    )


def test_a_repeated_send_stores_one_message_and_one_job(host, owner):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: owner.send("Book it", client_id="same"), range(8)))) == 1
    assert len(owner.messages()) == len(host.sql("SELECT id FROM jobs")) == 1


def test_a_reused_client_id_is_refused_rather_than_dropped(owner):
    owner.send("first", client_id="same")
    refused = owner.client.post("/api/message", json={"content": "second", "client_id": "same"})
    assert (refused.status_code, refused.json()["code"]) == (409, "client_id_taken")


@pytest.mark.parametrize(
    ("body", "status", "says"),
    [
        (json.dumps({"content": "x" * 100_001}), 413, "100 KB"),
        (json.dumps({"content": "é" * 50_001}), 413, "100 KB"),
        (json.dumps({"content": "x" * 3_000_000}), 413, "100 KB"),
        ('{"content": "unclosed', 400, "not valid"),
        ('{"content": NaN}', 400, "not valid"),
        ('{"content": "\\ud800"}', 400, "not valid"),
        (b'{"content": "\xff"}', 400, "not valid"),
        ("[" * 100_000, 400, "recursion"),
        ('{"content": " \\n "}', 422, "empty"),
        ('{"content": 5}', 422, "content"),
        ('{"content": "hi", "ts": "yesterday"}', 422, "ts"),
        ("[]", 422, "body"),
        ("", 422, "body"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_message_is_refused_with_its_cause(owner, body, status, says):
    refused = owner.client.post("/api/message", content=body, headers=JSON)
    assert refused.status_code == status
    assert says in refused.json()["error"]
    assert owner.messages() == []


def test_a_form_post_is_told_to_send_json(owner):
    refused = owner.client.post("/api/message", data={"content": "hi"})
    assert (refused.status_code, refused.json()["code"]) == (415, "not_json")


def test_json_saved_with_a_byte_order_mark_is_read(owner):
    ok(owner.client.post("/api/message", content='{"content": "hi"}'.encode("utf-8-sig"), headers=JSON))
    assert owner.texts("message") == ["hi"]


def test_a_flood_is_refused_until_the_minute_is_over(host, owner):
    owner.send("first")
    host.sql(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 599)"
        " INSERT INTO messages (key, thread, role, kind, channel, sent_at, received_at, size, content)"
        " SELECT i, thread, role, kind, channel, sent_at, received_at, size, content FROM n, messages"
    )
    assert owner.client.post("/api/message", json={"content": "more"}).status_code == 429
    host.advance(61)
    assert owner.send("more")


def test_pages_run_both_ways(owner):
    sent = [owner.send(f"message {n}") for n in range(7)]

    def page(**params):
        found = ok(owner.client.get("/api/messages", params=params))
        return [message["id"] for message in found["messages"]], found["more"]

    assert page(limit=3) == (sent[4:], True)
    assert page(before=sent[4], limit=3) == (sent[1:4], True)
    assert page(before=sent[1], limit=3) == (sent[:1], False)
    assert page(after=0, limit=3) == (sent[:3], True)
    assert page(after=sent[3], limit=3) == (sent[4:], False)
    assert page(after=0, limit=10**9) == (sent, False)
    for bad in ("-1", "x", str(10**30)):
        assert owner.client.get("/api/messages", params={"after": bad}).status_code == 422


def test_a_page_of_huge_messages_ends_early_and_says_so(owner):
    for _ in range(22):
        owner.send("x" * 100_000)
    page = ok(owner.client.get("/api/messages", params={"after": 0}))
    assert (len(page["messages"]), page["more"]) == (20, True)


def test_a_message_keeps_the_time_it_was_written_unless_that_is_in_the_future(owner):
    owner.send("from the outbox", ts="2026-03-01T08:00:00-06:00")
    owner.send("from a wrong clock", ts="2999-01-01T00:00:00Z")
    late, early = owner.messages()
    assert late["ts"] == "2026-03-01T14:00:00Z"
    assert not early["ts"].startswith("2999")


def test_a_script_can_speak_as_may_and_no_job_comes_of_it(host, owner):
    ok(host.runner.post("/api/message", json={"role": "may", "content": "Hi", "ts": "2026-03-01T10:00:00Z"}))
    assert [(m["role"], m["content"], m["answers"]) for m in owner.messages()] == [("may", "Hi", [])]
    assert owner.status()["jobs"] == []


def test_mays_markdown_is_rendered_without_script_or_images(host, owner):
    text = (
        "**Bold** <script>alert(1)</script> [a](javascript:alert(1)) [b](/api/pair) ![c](https://example.com/c.png)"
        " https://example.com/page MEMORY.md\n\n| a |\n|---|\n| 1 |"
    )
    html = (
        ok(host.runner.post("/api/message", json={"role": "may", "content": text}))
        and owner.messages()[0]["html"]
    )
    for wanted in (
        "<strong>Bold</strong>",
        "&lt;script&gt;",
        '<a href="https://example.com/page">',
        "<table>",
    ):
        assert wanted in html
    for unwanted in ("<script", "<img", 'href="javascript', 'href="/api', "MEMORY.md</a>"):
        assert unwanted not in html


def test_threads_are_listed_by_their_latest_message(owner):
    owner.send("one")
    last = owner.send("two", thread="supplier")
    threads = ok(owner.client.get("/api/threads"))["threads"]
    assert [thread["name"] for thread in threads] == ["supplier", "chat"]
    assert threads[0]["last_message_id"] == last
