"""Parsing that takes a mail as it comes."""

import email.parser
import email.policy
import re
from email.message import Message
from typing import Any


class _PlainHeaders(email.policy.Compat32):
    """Headers as they were written. The modern policy raises on some malformed ones."""

    def header_fetch_parse(self, name: str, value: str) -> Any:
        return re.sub(r"\r?\n", "", value).encode(errors="surrogateescape").decode(errors="replace")


def parse(raw: bytes, *, headers_only: bool = False) -> Message:
    # An editor's byte order mark or a blank first line would make all the headers part of the body.
    raw = raw.removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")
    return email.parser.BytesParser(policy=_PlainHeaders()).parsebytes(raw, headersonly=headers_only)


def joined_headers(raw: bytes) -> dict[str, str]:
    """As Cloudflare presents them: names in lower case, and repeated ones joined by commas."""
    headers: dict[str, list[str]] = {}
    for name, value in parse(raw[:500_000], headers_only=True).items():
        headers.setdefault(name.lower(), []).append(value.strip())
    return {name: ", ".join(values) for name, values in headers.items()}
