import pytest
from playwright.sync_api import expect

from rig.browser import pair, send
from rig.callers import ok
from rig.support import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.on_both_hosts]


def may_says(host, content):
    ok(host.runner.post("/api/message", json={"role": "may", "content": content}))


def test_pairing_explains_a_wrong_code_lasts_over_a_reload_and_ends_when_revoked(page, host):
    pair(page, host.url, "AAAA-AAAA")
    expect(page.get_by_role("alert")).to_contain_text("wrong, used or expired")
    pair(page, host.url, host.new_code().lower())
    expect(page.locator("#welcome")).to_be_visible()
    page.reload()
    send(page, "/help")
    expect(page.locator(".reply")).to_contain_text("/retry")

    (device,) = ok(host.runner.get("/api/devices"))["devices"]
    ok(host.runner.delete(f"/api/devices/{device['id']}"))
    expect(page.get_by_label("Pairing code")).to_be_visible()
    expect(page.locator(".message")).to_have_count(0)


def test_history_pages_in_without_moving_what_is_being_read(page, host):
    for number in range(120):
        may_says(host, f"Line {number}")
    pair(page, host.url, host.new_code())
    expect(page.get_by_text("Line 119")).to_be_in_viewport()
    expect(page.locator(".message")).to_have_count(50)

    for count, top in ((100, 70), (120, 20)):
        page.evaluate("document.getElementById('scroller').scrollTop = 0")
        expect(page.locator(".message")).to_have_count(count)
        expect(page.get_by_text(f"Line {top}", exact=True)).to_be_in_viewport()
    may_says(host, "Line 120")
    expect(page.locator(".bubble")).to_have_text([f"Line {number}" for number in range(121)])
    expect(page.get_by_text("Line 20", exact=True)).to_be_in_viewport()
    expect(page.locator("#earlier")).to_be_hidden()


def test_markup_stays_text_and_wide_content_fits_the_phone(app, host):
    markup = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"
    send(app, markup)
    expect(app.locator("#messages .owner .bubble")).to_have_text(markup)
    table = "|" + " Column |" * 12 + "\n|" + " ---: |" * 12 + "\n|" + " 1 |" * 12
    may_says(host, f"{markup} ![a](https://example.com/a.png) {'w' * 300}\n\n{table}")
    expect(app.locator(".reply")).to_contain_text("<script>")
    expect(app.locator(".reply td").first).to_have_css("text-align", "right")
    expect(app.locator(".bubble img, .bubble script")).to_have_count(0)
    assert app.title() == "May"
    assert app.locator(".reply .bubble").bounding_box()["width"] < 390


def test_messages_written_offline_survive_a_reload_and_arrive_once_in_order(app, host, owner):
    wait_for(lambda: app.evaluate("caches.match('/js/chat.js').then(Boolean)"))
    host.kill()
    send(app, "First")
    send(app, "Second")
    app.get_by_label("Message", exact=True).fill("Half a thought")
    app.reload()
    expect(app.locator(".unsent .receipt")).to_have_text(["Will send when connected"] * 2)
    expect(app.locator("#presence")).to_contain_text("No connection")
    expect(app.get_by_label("Message", exact=True)).to_have_value("Half a thought")

    host.start()
    expect(app.locator("#messages .owner .bubble")).to_have_text(["First", "Second"])
    expect(app.locator(".unsent")).to_have_count(0)
    assert owner.texts("message") == ["First", "Second"]


def test_a_send_whose_response_is_lost_is_not_doubled(app, owner):
    app.route("**/api/message", lambda route: (route.fetch(), route.abort()), times=1)
    send(app, "Once")
    expect(app.locator("#messages .owner")).to_have_count(1)
    expect(app.locator(".unsent")).to_have_count(0)
    assert owner.texts("message") == ["Once"]


def test_a_message_that_is_too_long_or_refused_is_not_lost(app):
    box = app.get_by_label("Message", exact=True)
    send(app, "é" * 50_001)
    expect(app.locator("#composer-error")).to_contain_text("100 KB")
    expect(box).to_have_value("é" * 50_001)

    app.route("**/api/message", lambda route: route.fulfill(status=422, json={"error": "Sample refusal."}))
    send(app, "Refused words")
    expect(app.locator(".unsent")).to_contain_text("Not sent. Sample refusal.")
    app.get_by_role("button", name="Edit").click()
    expect(box).to_have_value("Refused words")


def test_a_scanned_code_is_filled_in_and_leaves_the_address_bar(page, host):
    page.goto(f"{host.url}/#code={(code := host.new_code())}")
    expect(page.get_by_label("Pairing code")).to_have_value(code)
    assert page.url == f"{host.url}/"
    page.get_by_role("button", name="Pair this device").click()
    expect(page.locator("#chat")).to_be_visible()


def test_deeds_show_apart_from_her_words_as_text_and_undo_is_a_tap(app, owner, runner):
    owner.send("The rate is $165")
    deeds = [{"kind": "remembered", "text": "Remembered: <b>$165</b>", "undo": "0123abcd"}]
    ok(
        runner.answer(
            runner.claim(), "Noted.\n\nSet it.", deeds=[*deeds, {"kind": "arranged", "text": "Set it."}]
        )
    )
    expect(app.locator(".reply .bubble")).to_have_text("Noted.")
    expect(app.locator(".deeds span")).to_have_text(["Remembered: <b>$165</b>", "Set it."])
    app.get_by_role("button", name="Undo").click()
    assert wait_for(lambda: owner.texts("message")[1:]) == ["/undo 0123abcd"]
