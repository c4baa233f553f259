from concurrent.futures import ThreadPoolExecutor

import pytest

from rig.callers import ok
from rig.internet import Phone
from rig.mail import OWNER

pytestmark = pytest.mark.on_both_hosts


def notify(host, body="Sample news", title="May"):
    ok(host.runner.post("/api/push-notify", json={"title": title, "body": body}))
    host.settle()


def test_the_rfc_8291_vector(host):
    body = host.control(
        "encrypt",
        [
            "When I grow up, I want to be a watermelon",
            "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4",
            "BTBZMqHH6r4Tts7J_aSIgg",
            "yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw",
            "BP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A8",
            "DGv6ra1nlYgDCS1FRnbzlw",
        ],
    )
    assert body == (
        "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEq"
        "KK6PBru3jl7A_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN"
    )


def test_a_push_is_declarative_and_an_independent_library_decrypts_and_verifies_it(host, owner, phone):
    owner.post("asks", title="Sign the lease")
    notify(host, "Café ☕")
    (request,) = phone.requests
    payload, claims = phone.payload(request), phone.claims(request)
    assert (payload["web_push"], payload["app_badge"]) == (8030, 1)
    shown = payload["notification"]
    assert (shown["title"], shown["body"], shown["navigate"]) == ("May", "Café ☕", f"{host.url}/#")
    assert claims["sub"] == f"mailto:{OWNER}" and 0 < claims["exp"] - host.control("now") <= 86_400
    assert request.headers["content-encoding"] == "aes128gcm" and int(request.headers["ttl"]) > 0


def test_the_token_is_reused_for_hours_but_the_key_and_salt_of_a_message_never(host, phone):
    for hours in (0, 1, 7):
        host.advance(hours * 3600)
        notify(host)
    first, second, third = (request.headers["authorization"] for request in phone.requests)
    assert first == second != third
    assert (
        len({each.body[:16] for each in phone.requests} | {each.body[21:86] for each in phone.requests}) == 6
    )


def test_a_long_text_is_cut_to_fit(host, phone):
    notify(host, "😀" * 3000)
    assert phone.shown()[0]["body"].endswith("😀…")


def test_the_key_is_made_once_even_when_asked_for_at_once(host, owner):
    with ThreadPoolExecutor(5) as pool:
        keys = set(pool.map(lambda _: owner.get("push")["public_key"], range(5)))
    host.hibernate()
    assert keys == {owner.get("push")["public_key"]}


def test_only_known_push_services_and_sound_keys_are_accepted(host, owner, phone):
    for service in ("https://fcm.googleapis.com", "https://wns2-par02p.notify.windows.com"):
        ok(Phone(host, owner.client, service).subscribe())
    for service in (
        "https://push.example",
        "http://fcm.googleapis.com",
        "https://fcm.googleapis.com.example",
        "https://fcm.googleapis.com@push.example",
        "https://notpush.apple.com",
    ):
        assert "not a push service" in Phone(host, owner.client, service).subscribe().json()["error"]
    for damage in ({"p256dh": "B" + "A" * 86}, {"p256dh": "é"}, {"auth": "AAAA"}):
        keys = phone.subscription["keys"] | damage
        assert "keys:" in owner.refusal("push/subscription", endpoint=phone.endpoint, keys=keys)


def test_subscribing_is_refused_while_there_is_no_real_contact(host, owner):
    ok(host.runner.post("/api/runner/settings", json={"mail": {"owner_addresses": ["sam@localhost"]}}))
    assert "owner.email" in Phone(host, owner.client).subscribe().json()["error"]


@pytest.mark.parametrize("status", [404, 410])
def test_an_ended_subscription_is_dropped_and_urgent_news_goes_by_mail(host, owner, phone, status):
    phone.service_answers(status)
    owner.post("schedules", text="Call <the> bank", at="2030-01-07 13:00")
    host.pass_time(3601)
    (mail,) = host.sent_mail()
    assert (mail.to, mail.subject, mail.headers["Auto-Submitted"]) == (
        OWNER,
        "Reminder: Call <the> bank",
        "auto-generated",
    )
    assert "Call &lt;the&gt; bank" in mail.html and owner.get("push")["devices"] == []
    notify(host)
    assert (len(phone.requests), len(host.sent_mail())) == (1, 1)


def test_another_failure_shows_in_the_app_and_is_retried_for_that_device_alone(host, owner, phone):
    tablet = Phone(host, host.pair("Sample tablet"))
    ok(tablet.subscribe())
    tablet.service_answers(403, '{"reason":"BadJwtToken"}')
    owner.post("push/test")
    host.settle()
    assert (
        "Sample tablet" in owner.status()["push"]["error"]
        and "BadJwtToken" in owner.status()["push"]["error"]
    )
    tablet.service_answers(201)
    host.pass_time(16)
    assert (len(phone.requests), len(tablet.requests), host.sent_mail()) == (1, 2, [])
    assert owner.status()["push"].items() >= {"devices": 2, "error": None}.items()


def test_registering_again_doubles_nothing_and_a_revoked_device_gets_nothing(host, owner, phone):
    ok(phone.subscribe())
    notify(host)
    ok(host.runner.delete(f"/api/devices/{owner.get('devices')['devices'][0]['id']}"))
    notify(host)
    assert len(phone.requests) == 1


def test_a_reply_is_pushed_unless_the_owner_has_seen_it(host, owner, phone, runner):
    sent = owner.send("Watching")
    ok(runner.answer(runner.claim()))
    owner.post(f"messages/{owner.answer_to(sent)['id']}/seen")
    sent = owner.send("Phone in pocket")
    ok(runner.hand_off(runner.claim()))
    ok(runner.answer(runner.claim(), "It is **$165** & up."))
    host.pass_time(9)
    (shown,) = phone.shown()
    assert shown["body"] == "It is $165 & up."
    assert shown["navigate"] == f"{host.url}/#message={owner.answer_to(sent)['id']}"


def test_quiet_hours_hold_all_but_red_alerts_and_reminders_then_send_one_catch_up(host, owner, phone):
    assert "22:00 to 07:00" in owner.post("preferences", quiet_hours="10pm to 7am")["said"]
    owner.post("schedules", text="Bins out", at="2030-01-07 23:30")
    host.set_clock("2030-01-07T23:00-06:00")
    notify(host, "First")
    notify(host, "Second", title="Invoices")
    owner.post("checks", name="Domain", expires="2030-01-08")
    host.pass_time(3600)
    assert sorted(phone.titles()) == ["Domain needs renewing now", "Reminder"]

    host.pass_time(6.9 * 3600)
    assert len(phone.requests) == 2
    host.pass_time(0.2 * 3600)
    (catch_up,) = phone.shown()[2:]
    assert (catch_up["title"], catch_up["body"]) == (
        "While I kept quiet: 2 things",
        "• First\n• Invoices: Second",
    )
    notify(host, "Third")
    assert phone.shown()[3]["body"] == "Third"


def test_an_absence_ends_on_its_own_but_not_within_quiet_hours(host, owner, phone):
    said = owner.post("preferences", away_until="Fri 2030-01-11 06:00", quiet_hours="22:00-07:00")["said"]
    assert "away until Friday 11 January at 06:00" in said
    notify(host)
    host.set_clock("2030-01-11T06:30-06:00")
    host.settle()
    assert phone.requests == [] and owner.get("preferences")["away"] is None
    host.pass_time(1801)
    assert [shown["body"] for shown in phone.shown()] == ["Sample news"]


def test_coming_back_early_releases_what_was_held(host, owner, phone):
    owner.post("preferences", away_until="2030-02-01")
    notify(host)
    owner.post("preferences", away_until="Off")
    assert phone.titles(1) == ["May"]


def test_bad_hours_are_refused_with_the_field_and_an_example(owner, phone):
    for fields, says in (
        ({"quiet_hours": "at night"}, 'quiet_hours: Write a start and an end, like "22:00-07:00"'),
        ({"quiet_hours": "22:00-25:00"}, "is not a time of day"),
        ({"away_until": "2029-01-01"}, "away_until: That has passed. It is now Monday 2030-01-07"),
        ({"trip_timezone": "Tokio", "trip_until": "2030-02-01"}, 'trip_timezone: "Tokio" is not a time zone'),
        ({"trip_timezone": "Asia/Tokyo"}, "trip_until: Say when"),
        ({"morning_days": ["someday"]}, "morning_days"),
        ({"quiet": "22:00-07:00"}, "quiet:"),
    ):
        assert says in owner.refusal("preferences", **fields)
