"""Parsing that takes a mail as it comes."""

import email.parser
import email.policy
import email.utils
import re
from email.message import Message
from typing import Any


class _PlainHeaders(email.policy.Compat32):
    """Headers as they were written. The modern policy raises on some malformed ones."""

    def header_fetch_parse(self, name: str, value: str) -> Any:
        return re.sub(r"\r?\n", "", value).encode(errors="surrogateescape").decode(errors="replace")


class _Part(Message):
    def get_param(self, param: str, failobj: Any = None, *args: Any, **options: Any) -> Any:
        """One that is encoded wrongly counts as missing. Raising would lose the whole mail."""
        try:
            value = super().get_param(param, failobj, *args, **options)
            return email.utils.collapse_rfc2231_value(value) if isinstance(value, tuple) else value
        except (ValueError, TypeError):
            # With no name at all, an attached text would pass for the sender's words.
            return "attachment" if param in ("name", "filename") else failobj


def parse(raw: bytes, *, headers_only: bool = False) -> Message:
    # An editor's byte order mark or a blank first line would make all the headers part of the body.
    raw = raw.removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")
    return email.parser.BytesParser(_Part, policy=_PlainHeaders()).parsebytes(raw, headersonly=headers_only)


def joined_headers(raw: bytes) -> dict[str, str]:
    """As Cloudflare presents them: names in lower case, and repeated ones joined by commas."""
    headers: dict[str, list[str]] = {}
    for name, value in parse(raw[:500_000], headers_only=True).items():
        headers.setdefault(name.lower(), []).append(value.strip())
    return {name: ", ".join(values) for name, values in headers.items()}
