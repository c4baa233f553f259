"""Schemathesis makes requests from the edge's own schema. None may end in a server error."""

import json
from datetime import UTC, datetime, timedelta, timezone

import pytest
import requests
import schemathesis
from hypothesis import Phase, given
from hypothesis import strategies as st
from schemathesis import GenerationMode

from may_schema import PROTOCOL
from properties.budget import examples, is_long_run
from rig.callers import HandDrivenRunner, Owner, ok
from rig.samples import mail_action, mission_posting

pytestmark = pytest.mark.on_both_hosts

# Preparing requests that break the schema takes longer than a whole short run may.
MODES = list(GenerationMode) if is_long_run() else [GenerationMode.POSITIVE]
_made = {}

# Left to itself it would hardly ever pick a year that the edge accepts.
offsets = st.sampled_from([None, UTC, timezone(timedelta(hours=14)), timezone(timedelta(hours=-12))])
moments = st.one_of(
    st.datetimes(datetime(2030, 1, 7), datetime(2030, 12, 31), timezones=offsets),  # noqa: DTZ001
    st.datetimes(datetime(2000, 1, 1), datetime(2200, 1, 1), timezones=offsets),  # noqa: DTZ001
    st.datetimes(timezones=offsets),
)
schemathesis.openapi.format("date-time", moments.map(datetime.isoformat))
schemathesis.openapi.format("date", moments.map(lambda moment: moment.date().isoformat()))
schemathesis.openapi.format("time", moments.map(lambda moment: f"{moment:%H:%M}"))


def without_long_limits(part):
    """Beside a pattern, each would become a regular expression that takes seconds to compile."""
    if "pattern" in part and part.get("maxLength", 0) > 300:
        del part["maxLength"]
    return part


def cases_for(operation):
    """Made once for both hosts, since making them takes longer than sending them."""
    if operation.label not in _made:
        cases = _made[operation.label] = []

        @examples(3, phases=[Phase.generate])
        @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in MODES))
        def collect(case):
            cases.append(case)

        collect()
    return _made[operation.label]


def in_turn(operation):
    """Writes come first, so that the reads meet whatever they stored. A restore empties the edge."""
    return "/import/" in operation.path, ["post", "put", "get", "delete"].index(operation.method)


class BusyEdge:
    """Holds one of everything, since a made-up id or fence gets no further than a refusal."""

    def __init__(self, host):
        self.host, self.owner, self.runner = host, Owner(host.pair()), HandDrivenRunner(host)
        ok(self.runner.hello())
        self.runner.push_settings()
        ok(host.runner.post("/api/runner/missions", json=mission_posting("review")))
        self.known = {
            "mission": "MISSION-001",
            "home": self.runner.home,
            "table": "messages",
            "cron": "0 9 * * MON",
            "url": "https://shop.example",
            "timezone": "America/Chicago",
            "ping_url": "",
            "message_id": self.owner.send("Hello"),
            "schedule_id": self.owner.post("schedules", text="Call the bank", cron="0 9 * * *")["id"],
            "check_id": self.owner.post("checks", name="Shop", url="https://shop.example")["id"],
        }

    def real(self, name, made_up):
        match name:
            case "protocol":
                return PROTOCOL
            case "fence":
                return self.new_job()["fence"]
            case "boot":
                ok(self.runner.hello(take_over=True))
                return self.runner.boot
            case "ask_id":
                ok(self.runner.answer(self.new_job(), actions=[mail_action()]))
                return self.owner.asks()[0]["id"]
        return self.known.get(name, made_up) if made_up is not None else None

    def new_job(self):
        ok(self.runner.hello(take_over=True))
        self.host.advance(1)  # Or a long run would be taken for a flood.
        self.owner.send("/stop")
        self.owner.send("Hello")
        return self.runner.claim(wants=["triage"])

    def with_real_ids(self, case):
        def made_real(values):
            is_named = isinstance(values, dict)
            return {name: self.real(name, each) for name, each in values.items()} if is_named else values

        return case.operation.Case(
            path_parameters=made_real(case.path_parameters),
            query=case.query,
            body=made_real(case.body),
            media_type=case.media_type,
        )

    def answers_to(self, case):
        """From each caller that the route admits."""
        is_runners = case.path.startswith("/api/runner/")
        for caller in [self.host.runner] if is_runners else [self.host.runner, self.owner.client]:
            headers = {"authorization": caller.headers["authorization"], "connection": "close"}
            with requests.Session() as session:
                session.trust_env = False
                response = session.request(**case.as_transport_kwargs(self.host.url, headers), timeout=60)
            if response.ok and case.path == "/api/devices/{device_id}":  # It may have been the owner's.
                self.owner = Owner(self.host.pair())
            yield response


def test_no_request_from_a_device_or_the_runner_is_a_server_error(host):
    host.set_clock("2030-01-07T12:00Z")
    logged, edge = len(host.log()), BusyEdge(host)
    document = json.loads(host.runner.get("/api/openapi.json").text, object_hook=without_long_limits)
    operations = [each.ok() for each in schemathesis.openapi.from_dict(document).get_all_operations()]
    accepted = set()
    for operation in sorted(operations, key=in_turn):
        if operation.path.endswith("/mail/deliver"):  # With no address it fails on purpose.
            edge.runner.push_settings()
        # The later ones are the wilder, and workerd is slow.
        for number, made in enumerate(cases_for(operation)[:: -1 if host.name == "embedded" else -3]):
            for response in edge.answers_to(made if number % 4 == 3 else edge.with_real_ids(made)):
                assert response.status_code < 500, (operation.label, response.url, response.request.body)
                accepted.update([operation.label] * response.ok)
        if operation.path == "/api/status":
            host.advance(2 * 86_400)
            host.cron()
    assert "The tick failed" not in host.log()[logged:]
    assert len(accepted) > len(operations) / 3, "most requests were refused, so little was tried"
