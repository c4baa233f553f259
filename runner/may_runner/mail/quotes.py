"""Telling a sender's own words from quoted history and from what they forward.

The rules go by shape first (quote marks, header blocks, a date with an address), so that they hold
in languages that `phrases` does not list. In doubt, text stays the sender's: a quote left in is
noise, but words cut out are lost. The doubt is reported, so that such text gets no authority.
"""

import re
from dataclasses import dataclass

from may_runner.mail import phrases

_LONGEST_INTRODUCTION = 400
_QUOTE_MARKS = re.compile(r"^ {0,3}(?:>(?![\d=$£€]) ?)+")
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_TIME = re.compile(r"(?<!\d)\d{1,2}[:.h]\d{2}(?!\d)")
_DATE = re.compile(r"(?<!\d)(?:(?:19|20|25)\d\d|\d{1,2}[./-]\d{1,2}[./-]\d{2})(?!\d)")
_RULE = re.compile(r"[-_=—*]{3,}")
_FIELD = re.compile(r"\**([^\W\d][\w .-]{0,24}?)\s*\**\s*[:：](?!//)")
_FORWARDED = re.compile(rf"[-_=— ]{{2,}}{phrases.FORWARDED} *[-_=—]{{2,}}.*|{phrases.FORWARDED} ?[:：]", re.I)
_ORIGINAL = re.compile(rf"[-_=—]{{2,}} *{phrases.ORIGINAL} *[-_=—]{{2,}}.*", re.I)
_FROM, _SUBJECT, _WHEN = (
    re.compile(label, re.I) for label in (phrases.FROM_LABEL, phrases.SUBJECT_LABEL, phrases.DATE_LABEL)
)
_FROM_FIELD = re.compile(rf"(?<!\w){phrases.FROM_LABEL}\s*\**\s*[:：](.*(?:\n\s*<.*)?)", re.I)
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# Some phone clients leave out the line breaks before and after an introduction.
_RUN_TOGETHER = re.compile(
    rf"(?<=[^\s>_=—-])(?=-{{5,20}} {phrases.ORIGINAL} -{{5}})|(?<=> wrote:) {{2,9}}(?=\S)", re.I
)
_DOUBTFUL = re.compile(
    rf"@[\w.-]{{1,99}}>? ?(?:{phrases.WROTE.pattern}) ?[:：]|@[\w.-]{{1,99}}> ?[:：]"
    rf"|^\**{phrases.FROM_LABEL}\**[:：].{{0,99}}@",
    re.I | re.M,
)


@dataclass(frozen=True)
class Parts:
    own: str
    quoted: str
    forwarded: str
    in_doubt: bool
    """Whether `own` may hold someone else's words."""


def split(text: str, *, is_forward: bool) -> Parts:
    """`is_forward` says what the subject suggests, since many clients quote and forward alike."""
    body = _Body(text)
    own: list[str] = []
    quoted: list[str] = []
    at, in_code, answers_a_header_block = 0, False, False
    while at < len(body.lines):
        in_code ^= body.lines[at].startswith("```") and body.lines[at].count("```") == 1
        length = 0 if in_code else body.quote_at(at)
        if (length and is_forward) or (not in_code and _FORWARDED.fullmatch(body.bare[at])):
            return _parts(own, quoted, body.lines[at:], in_doubt=False)
        if 0 < length < len(body.lines) - at and body.has_heading_at(at):
            answers_a_header_block = True
            _drop_last_rule(own)
            own.append("")
        (quoted if length else own).extend(body.lines[at : at + (length or 1)])
        at += length or 1
    return _parts(own, quoted, [], in_doubt=answers_a_header_block)


def original_sender(forwarded: str) -> str | None:
    head = forwarded[:3000]
    field = _FROM_FIELD.search(head)
    found = _ADDRESS.search(field[1] if field else head)
    return found[0] if found else None


def _drop_last_rule(own: list[str]) -> None:
    """The line that a client draws above a header block."""
    while own and (not own[-1].strip() or _RULE.fullmatch(own[-1].strip())):
        own.pop()


def _parts(own: list[str], quoted: list[str], forwarded: list[str], *, in_doubt: bool) -> Parts:
    _drop_last_rule(own)
    if forwarded and _QUOTE_MARKS.match(forwarded[0]):
        forwarded = [re.sub(r"^ {0,3}> ?", "", line) for line in forwarded]
    texts = [re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip() for lines in (own, quoted, forwarded)]
    return Parts(texts[0], texts[1], texts[2], in_doubt or bool(_DOUBTFUL.search(texts[0])))


class _Body:
    def __init__(self, text: str) -> None:
        text = _RUN_TOGETHER.sub("\n", text.replace("\ufeff", ""))
        self.lines = [line.rstrip() for line in text.rstrip().splitlines()]
        # Without quote marks, and short enough that no pattern can take long.
        self.bare = [
            " ".join(_DIRECTION_MARKS.sub("", _QUOTE_MARKS.sub("", line[:2000])).split())
            for line in self.lines
        ]

    def quote_at(self, at: int) -> int:
        """How many lines from here on are not the sender's."""
        everything = len(self.lines) - at
        if self._is_marked(at):
            return self._marked_run(at)
        if length := self._heading_length(at) if self.has_heading_at(at) else self._introduction_at(at):
            start = self._next_text(at + length)
            # Unmarked history has no end that could be found. Marked history may be answered below.
            return start - at + self._marked_run(start) if self._is_marked(start) else everything
        return 0

    def has_heading_at(self, at: int) -> bool:
        return not self._is_marked(at) and bool(
            _ORIGINAL.fullmatch(self.bare[at]) or self._starts_header_block(at)
        )

    def _heading_length(self, at: int) -> int:
        end = at + 1
        while end < len(self.lines) and not self._is_marked(end) and _FIELD.match(self.bare[end]):
            end += 1
        return end - at

    def _is_marked(self, at: int) -> bool:
        return at < len(self.lines) and bool(_QUOTE_MARKS.match(self.lines[at]))

    def _marked_run(self, start: int) -> int:
        end = start
        # Straight after a marked line, ">30 days" is marked too.
        while (
            self._is_marked(following := self._next_text(end))
            or "".join(self.lines[end : end + 1])[:1] == ">"
        ):
            end = following + 1
        return end - start

    def _next_text(self, at: int) -> int:
        while at < len(self.lines) and not self.lines[at]:
            at += 1
        return at

    def _starts_header_block(self, at: int) -> bool:
        """From, Sent, To, Subject: but not an owner's "From: Leeds", "To: York"."""
        fields = self._fields_from(at)
        if len(fields) < 2:
            return False
        above = next((line for line in reversed(self.bare[max(0, at - 3) : at]) if line), "")
        is_ruled_off = bool(_RULE.match(above))
        has_address = any(_ADDRESS.search(line) for _, line in fields)
        is_dated = any(_DATE.search(line) and _TIME.search(line) for _, line in fields)
        sender = next((line for label, line in fields if _FROM.fullmatch(label)), None)
        if sender is None:
            return is_ruled_off and len(fields) >= 4 and has_address and is_dated
        if not any(label.fullmatch(fields[0][0]) for label in (_FROM, _SUBJECT, _WHEN)) and not is_ruled_off:
            return False
        has_subject = any(_SUBJECT.fullmatch(label) for label, _ in fields)
        has_date = any(_WHEN.fullmatch(label) for label, _ in fields)
        names_someone = bool(re.search(r"[:：].*[^\W\d]{3}", sender))
        if has_date or is_dated:
            return names_someone and (has_subject or bool(_ADDRESS.search(sender)))
        return is_ruled_off and has_subject and has_address  # Otherwise it may be a draft of the sender's.

    def _fields_from(self, at: int) -> list[tuple[str, str]]:
        fields: list[tuple[str, str]] = []
        gap = 0
        for line in self.bare[at : at + 20]:
            if field := _FIELD.match(line):
                fields.append((field[1].strip(), line))
                gap = 0
            elif not fields or (gap := gap + 1) > (4 if "@" in line else 1):
                break
            else:  # Wrapped, or spaced out as HTML paragraphs are.
                fields[-1] = (fields[-1][0], f"{fields[-1][1]} {line}")
        return fields

    def _introduction_at(self, at: int) -> int:
        """The length of "On Monday, Sam wrote:", which clients wrap over up to three lines."""
        if self._introduces(at, 1):
            return 1
        # A wrapped one has its date or the sender's name on its first line, and an address lower down.
        for length in (2, 3):
            window = self.bare[at : at + length]
            if len(window) < length or not all(window) or self._is_marked(at + length - 1):
                break
            rest_is_dated = any(_DATE.search(_ADDRESS.sub("", line)) for line in window[1:])
            is_broken_off = _TIME.search(window[0]) or window[1][0] == "<" or _ADDRESS.match(window[1])
            if (
                _DATE.search(window[0])
                and is_broken_off
                and not rest_is_dated
                and self._introduces(at, length)
            ):
                return 0 if re.search(r"[^\W\d]{4}[.!?]$", window[0]) else length
        return 0

    def _introduces(self, at: int, length: int) -> bool:
        line = " ".join(self.bare[at : at + length])
        ending = line.rstrip("-* ")[-1:]
        if (
            not ending
            or len(line) > _LONGEST_INTRODUCTION
            or (ending not in ":：>" and not line.startswith("--"))
        ):
            return False
        has_verb, has_address = bool(phrases.WROTE.search(line)), bool(_ADDRESS.search(line))
        if ending == ">" and "@" not in line:
            return False
        has_date, has_time = bool(_DATE.search(line)), bool(_TIME.search(line))
        if self._is_marked(self._next_text(at + length)):
            return (
                (has_verb and (has_date or has_time or has_address or len(line.split()) <= 5))
                or (has_date and has_address)
                or (has_date and has_time and ending != ">" and "," in line)
            )
        if has_verb:
            return has_date and (has_time or (has_address and ending != ">"))
        return has_date and has_time and has_address and bool(re.search(r"> ?[:：]$", line))
