import random

import pytest

from rig.callers import ok

pytestmark = pytest.mark.on_both_hosts
FILE_ID = "ab" * 16


def upload(host, name, content):
    return host.runner.put(f"/api/files/{FILE_ID}", params={"name": name}, content=content)


@pytest.mark.parametrize("size", [0, 3_000_000])
def test_a_file_goes_with_its_reply_and_only_paired_devices_get_it(host, owner, runner, size):
    content = random.Random(1).randbytes(size)
    sent = owner.send("Make the quote")
    file = ok(upload(host, 'Devis "été".pdf', content))
    ok(runner.answer(runner.claim(), files=[file]))
    assert owner.answer_to(sent)["files"] == [{"id": FILE_ID, "name": 'Devis "été".pdf', "size": size}]

    served = owner.client.get(f"/api/files/{FILE_ID}")
    assert (served.content, served.headers["content-type"]) == (content, "application/pdf")
    assert served.headers["content-disposition"].endswith("Devis%20%22%C3%A9t%C3%A9%22.pdf")
    assert host.anonymous.get(f"/api/files/{FILE_ID}").status_code == 401


@pytest.mark.parametrize("name", ["page.html", "drawing.SVG"])
def test_a_file_is_never_served_as_active_content(host, owner, name):
    ok(upload(host, name, b"<script>alert(1)</script>"))
    headers = owner.client.get(f"/api/files/{FILE_ID}").headers
    assert headers["content-type"] == "application/octet-stream"
    assert headers["content-disposition"].startswith("attachment")
    assert (headers["x-content-type-options"], "sandbox" in headers["content-security-policy"]) == (
        "nosniff",
        True,
    )


def test_bad_files_are_refused(host, owner):
    assert upload(host, "big.pdf", bytes(25_000_001)).status_code == 413
    assert upload(host, "../up.pdf", b"x").status_code == 422
    assert upload(host, "a\r\nb: c", b"x").status_code == 422
    assert owner.client.get(f"/api/files/{FILE_ID}").status_code == 404
