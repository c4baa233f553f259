"""Whether a mail's DKIM signature proves that its sender wrote it, lately, and to May."""

import email.utils
import hashlib
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import dkim
import dns.exception
import dns.nameserver
import dns.resolver

from may_schema import mail_headers

_OLDEST = timedelta(days=3)  # Senders keep retrying for about that long.
_NEWEST = timedelta(days=1)
_MAX_SIGNATURES = 5
# The signature covers the last of a doubled header, and a reader shows the first.
_ONCE_ONLY = ("from", "subject", "date", "to", "cc", "content-type", "content-transfer-encoding")

KeyLookup = Callable[[str], bytes | None]


class Unproven(Exception):
    """Its text says why, to the owner."""


class DnsDown(Exception):
    """No verdict can be had for now."""


def resolver_at(server: str) -> dns.resolver.Resolver:
    """`server` is "address" or "address:port"; empty means this computer's."""
    resolver = dns.resolver.Resolver(configure=not server)
    if server:
        address, _, port = server.partition(":")
        resolver.nameservers = [dns.nameserver.Do53Nameserver(address, int(port or 53))]
    return resolver


def dns_lookup(server: str) -> KeyLookup:
    def look_up(name: str) -> bytes | None:
        try:
            return b"".join(resolver_at(server).resolve(name, "TXT", lifetime=8)[0].strings)
        except (
            dns.resolver.NXDOMAIN,
            dns.resolver.NoAnswer,
            dns.exception.SyntaxError,
            dns.exception.FormError,
        ):
            return None
        except dns.exception.DNSException as error:
            raise DnsDown(str(error)) from None

    return look_up


def prove(raw: bytes, sender: str, may_address: str, received: datetime, look_up: KeyLookup) -> str:
    """A fingerprint of what was signed, by which a replay can be told. Raises Unproven or DnsDown."""
    signed, headers = _parse(raw)
    _check_headers(headers, sender, received)
    naming_may = {
        name
        for name in ("to", "cc", "bcc")
        if may_address in map(mail_headers.without_tag, mail_headers.addresses(*headers.get(name, [])[-1:]))
    }

    failure = Unproven(f"it has no DKIM signature from {sender.rpartition('@')[2]}")
    for index, signature in enumerate(headers.get("dkim-signature", [])[:_MAX_SIGNATURES]):
        tags = dict(tag.partition("=")[::2] for tag in re.sub(r"\s", "", signature).split(";"))
        if mail_headers.is_aligned(tags.get("d", ""), sender):
            try:
                _check_coverage(tags, {"from", "date", "subject"} & headers.keys(), naming_may)
                _verify(signed, index, look_up)
            except Unproven as error:
                failure = error
            else:
                return _fingerprint(headers, signed.body)
    raise failure


def fingerprint_if_signed(raw: bytes) -> str | None:
    """For a mail that needs no proof, so that its signature cannot prove a copy of it later."""
    try:
        signed, headers = _parse(raw)
    except Unproven:
        return None
    return _fingerprint(headers, signed.body) if "dkim-signature" in headers else None


def _parse(raw: bytes) -> tuple[dkim.DKIM, dict[str, list[str]]]:
    try:
        signed = dkim.DKIM(raw)
    except (dkim.DKIMException, IndexError):
        raise Unproven("its headers are malformed") from None
    headers: dict[str, list[str]] = {}
    for name, value in signed.headers:
        headers.setdefault(name.decode().lower(), []).append(value.decode(errors="replace"))
    return signed, headers


def _check_headers(headers: dict[str, list[str]], sender: str, received: datetime) -> None:
    if doubled := [name for name in _ONCE_ONLY if len(headers.get(name, [])) > 1]:
        raise Unproven(f"it has more than one {doubled[0].title()} header")
    if mail_headers.addresses(*headers.get("from", [])) != [sender]:
        raise Unproven("its From header is not one plain address")
    # A bare carriage return ends a header for the reader but not for the signature.
    if any(re.search(r"\r(?!\n)", value) for values in headers.values() for value in values):
        raise Unproven("its headers are malformed")
    try:
        written = email.utils.parsedate_to_datetime(headers["date"][0])
    except (KeyError, ValueError, OverflowError):
        raise Unproven("it has no readable date") from None
    if not received - _OLDEST <= written.replace(tzinfo=written.tzinfo or UTC) <= received + _NEWEST:
        raise Unproven("its date is days away from when it arrived, so it may be an old mail sent again")


def _check_coverage(tags: dict[str, str], needed: set[str], naming_may: set[str]) -> None:
    covered = set(tags.get("h", "").lower().split(":"))
    if "l" in tags or not needed <= covered:
        raise Unproven("its signature covers only part of it")
    if tags.get("a") != "rsa-sha256":
        raise Unproven("its signature is of a kind that I don't accept")
    if not naming_may & covered:
        raise Unproven("its signature does not name me as a recipient, as happens when I'm in Bcc")


def _verify(signed: dkim.DKIM, index: int, look_up: KeyLookup) -> None:
    try:
        is_valid = signed.verify(index, dnsfunc=lambda name, timeout: look_up(name.decode()))
    except DnsDown:
        raise
    except Exception:  # A malformed signature or key raises many kinds.
        is_valid = False
    if not is_valid:
        raise Unproven("its signature does not match, or its key is not published")


def _fingerprint(headers: dict[str, list[str]], body: bytes) -> str:
    # Without white space, which can be changed without breaking a signature.
    signed = "".join(headers.get(name, [""])[0] for name in ("from", "date", "subject")).encode() + body
    return hashlib.sha256(signed.translate(None, b" \t\r\n\v\f")).hexdigest()
