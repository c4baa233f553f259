import json
import sys

import pytest

from rig import mail
from rig.callers import ok
from rig.internet import Phone
from rig.stand_ins import put_on_path

pytestmark = pytest.mark.slow


def examined(may, *flags):
    done = may.command("doctor", "--json", *flags)
    report = json.loads(done.stdout)
    assert done.returncode == (not report["ok"])
    assert all(each["read"] and (each["status"] == "ok" or each["fix"]) for each in report["checks"])
    return {each["check"]: f"{each['status']}: {each['read']}" for each in report["checks"]}


def with_status(report, status):
    return {check for check, line in report.items() if line.startswith(status)}


@pytest.mark.on_both_hosts
def test_a_healthy_may_has_no_problem_and_each_fault_shows_on_its_own_line(host, may, owner):
    may.configure(owner={"email": mail.OWNER}, mail={"address": mail.MAY})
    may.start()
    ok((phone := Phone(host, owner.client)).subscribe())
    host.cron()
    report = examined(may)
    assert with_status(report, "problem") == set()
    assert with_status(report, "ok") >= {"Settings", "File modes", "Claude", "Sandbox", "Edge", "Versions"}
    assert with_status(report, "ok") >= {"Cron", "Push", "Clock", "Brain", "Backup"}
    assert "your API account pays" in report["Claude"]

    phone.service_answers(403)
    owner.post("push/test")
    host.settle()
    host.sql("UPDATE settings SET value = 1 WHERE name = 'cron_at'")
    host.advance(200)
    (may.home / "secrets/runner-token").chmod(0o644)
    (may.brain / "MEMORY.md").write_text("A fact\n" * 300)
    may.configure(folders={"read": ["~/Missing"]})
    report = examined(may)
    assert with_status(report, "problem") - {"Cron"} == {"File modes", "Folders", "Push", "Clock"}
    assert "3 minutes behind" in report["Clock"] and "Brain" in with_status(report, "warning")
    assert host.name == "embedded" or "Cron" in with_status(
        report, "problem"
    )  # That host's own may have fired.


def test_fix_makes_the_safe_repairs_and_leaves_the_rest(may):
    (may.home / "secrets").chmod(0o755)
    (may.home / "backups").mkdir()
    (may.home / "backups/may-2020-01-01.zip").write_text("cut off")
    assert with_status(examined(may), "problem") == {"File modes", "Runner", "Backup"}
    assert with_status(examined(may, "--fix"), "problem") == {"Runner"}
    assert (may.home / "secrets").stat().st_mode & 0o777 == 0o700


def test_it_says_when_attachments_are_opened_with_no_sandbox(may):
    put_on_path(may, "bwrap", "exit 1")
    is_said = "opens other people's files without its protection" in examined(may)["Sandbox"]
    assert is_said == (sys.platform != "darwin"), "a Mac has a sandbox of its own"


def test_it_reports_even_without_a_home_settings_or_an_edge(newcomer):
    assert "there is no" in examined(newcomer)["Settings"]
    newcomer.create_home()
    newcomer.configure(edge={"port": 1})
    assert "were not read" in examined(newcomer)["Edge"]
    (newcomer.home / "may.toml").write_text("[budget]\n\ndaily_us = 5")
    assert (
        "line 3: budget.daily_us is not a setting. Did you mean budget.daily_usd?"
        in examined(newcomer)["Settings"]
    )
