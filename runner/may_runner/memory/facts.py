"""Facts and preferences, and marking those that a correction replaces."""

import re
from collections.abc import Iterator
from pathlib import Path

from may_runner.home import Home
from may_runner.memory import texts
from may_runner.memory.rules import FACTS
from may_runner.memory.store import Draft

SUPERSEDED = re.compile(r"~~.+?~~ \(superseded ")
_LEAD = re.compile(r"\s*(?:(?:[-*+>]|\d+[.)]|#+) +)?(?:\d{4}-\d\d-\d\d: )?")
_MARKED = re.compile(r"~~.+?~~ \(superseded [^)]*\)|<!--.*?-->")
_SENTENCE = re.compile(r"\S.*?(?:[.!?;](?=\s|$)|(?=\s*[|\0])|$)")


def remember(home: Home, draft: Draft, fact: str, replaces: str) -> tuple[str, str]:
    """Returns the fact that it superseded, or else why none was."""
    line, path, today = texts.one_line(fact), home.brain / FACTS, home.now().date()
    superseded, why_not = _supersede(home, draft, replaces, line) if replaces.strip() else ("", "")
    if not draft.read(path).casefold().endswith(f"- {today}: {line}\n".casefold()):
        draft.append(path, f"- {today}: {line}\n")
    return superseded, why_not


def _supersede(home: Home, draft: Draft, old_words: str, new: str) -> tuple[str, str]:
    pattern = r"[\s*_]+".join(map(re.escape, old_words.strip().rstrip(".").split())).replace(
        "'", "['\N{RIGHT SINGLE QUOTATION MARK}]"
    )
    words = re.compile(rf"(?<!\w){pattern}(?!\w|[.,]\d)", re.IGNORECASE)
    found = [each for each in _sentences_with(home, draft, words) if each[3].casefold() != new.casefold()]
    distinct = list(dict.fromkeys(sentence for *_, sentence in found))
    if not distinct:
        return "", "No fact on file has those words, so none is marked superseded."
    is_quoted_whole = [each for each in distinct if words.fullmatch(each.rstrip(".!?;"))]
    if len(distinct := is_quoted_whole or distinct) > 1 and not is_quoted_whole:
        return "", f"Several facts have those words. Call again, quoting one whole: {distinct[:5]}"
    for path, number, start, sentence in reversed(found):
        if sentence in distinct:
            lines = draft.read(path).split("\n")
            marked = f"~~{sentence}~~ (superseded {home.now().date()}, see {FACTS})"
            lines[number] = lines[number][:start] + marked + lines[number][start + len(sentence) :]
            draft.write(path, "\n".join(lines))
    return distinct[0], ""


def _sentences_with(home: Home, draft: Draft, words: re.Pattern[str]) -> Iterator[tuple[Path, int, int, str]]:
    """Each with its file, line and column. A quote may span several sentences."""
    for path in (
        home.brain / "MEMORY.md",
        home.brain / "USER.md",
        *sorted(home.brain.glob("memory/**/*.md")),
    ):
        try:
            lines = draft.read(path).split("\n")
        except texts.Unreadable:
            continue
        for number, line in enumerate(lines):
            live = _MARKED.sub(lambda marked: "\0" * len(marked[0]), line)
            if hit := words.search(live):
                lead = _LEAD.match(live)
                spans = [each.span() for each in _SENTENCE.finditer(live, lead.end() if lead else 0)]
                touched = [span for span in spans if span[0] < hit.end() and span[1] > hit.start()]
                if touched:
                    start, end = touched[0][0], touched[-1][1]
                    sentence = live[start:end].rpartition("\0")[2].lstrip("| ")
                    yield path, number, end - len(sentence), sentence
