"""The records that a message is about, found by code so that no model call is spent on looking."""

import contextlib
import functools
import re
from collections.abc import Iterator
from datetime import date

from may_runner.base.errors import MayError
from may_runner.brain.customers import books as all_books
from may_runner.brain.customers.books import Books, name_words, phone_key
from may_runner.core.context import RunContext
from may_runner.core.upkeep import quarter_hour
from may_runner.features.customers import reports

_RECORDS = 3
_ROWS = 3
_DEBTS_NAMED = 5
_CHARACTERS_READ = 4000
_CHARACTERS_SHOWN = 1500
_LONGEST_NAME_IN_WORDS = 5


def situation(context: RunContext) -> list[str]:
    home = context.home
    if not (context.may_use("customers") and home.customers.exists()):
        return []
    books, today = all_books.load(home, quickly=True), home.now().date()
    lines = [f"- {_owed(books, today, quarter_hour())}"]
    lines += [f"- Tell the owner of a faulty file: {fault}" for fault in list(books.faults.values())[:2]]
    own = " ".join(each.content for each in context.messages)
    others = " ".join(f"{each.mail.sender if each.mail else ''} {each.outside}" for each in context.messages)
    for file in mentioned(books, own, others, context.said_before):
        with contextlib.suppress(MayError):  # It is read again, since it may have been edited by hand.
            lines.append(
                f"Record of {reports.described(all_books.read(home, file), today, _ROWS)[:_CHARACTERS_SHOWN]}"
            )
    return lines


@functools.lru_cache(maxsize=1)
def _owed(books: Books, today: date, _period: int) -> str:
    """Adding up every record would take longer than the rest of a reply. A change makes new `books`."""
    line, debts = reports.owed_in_a_line(books, today), reports.debts(books)
    if len(debts) > _DEBTS_NAMED:
        return line
    # A number in Stripe is outside text, so that invoice is left to the tool.
    own = (each for each in debts if not each.number.endswith(reports.IN_STRIPE))
    return " ".join(
        [
            line,
            *(
                f"{each.customer}: {each.balance.shown} on {each.number}, due {each.due or 'at once'}."
                for each in own
            ),
        ]
    )


def mentioned(books: Books, own: str, others: str = "", earlier: str = "") -> list[str]:
    """Their files, the surest first.

    In the owner's own words, a site's street or part of a name will do if few have it.
    """
    own, others = own[:_CHARACTERS_READ], others[:_CHARACTERS_READ]
    parts = (
        f"word:{form}" for word in name_words(own) if len(word) > 2 for form in (word, word.removesuffix("s"))
    )
    keys = [*_sure_keys(own), *_sure_keys(others)]
    if not any(map(books.count, keys)):
        streets = (f"street:{phrase}" for phrase in _phrases(own))
        keys = [key for key in (*streets, *parts) if books.count(key) <= _RECORDS]
    if not any(map(books.count, keys)):
        keys = list(_sure_keys(earlier[:_CHARACTERS_READ]))  # "They said yes" is about whoever came last.
    return list(dict.fromkeys(record.file for key in keys for record in books.having(key)))[:_RECORDS]


def _sure_keys(text: str) -> Iterator[str]:
    yield from (f"email:{each.lower()}" for each in re.findall(r"[\w.+'-]{1,64}@[\w.-]{1,200}\w", text))
    yield from (f"number:{each.casefold()}" for each in re.findall(r"\b[A-Za-z]+[/-]?\d[\w/-]*", text))
    yield from (f"phone:{phone_key(each)}" for each in re.findall(r"\d[\d ().-]{5,18}\d", text))
    yield from (f"name:{phrase}" for phrase in _phrases(text))


def _phrases(text: str) -> Iterator[str]:
    """The longest first."""
    words = name_words(text)
    for length in range(_LONGEST_NAME_IN_WORDS, 0, -1):
        yield from (" ".join(words[at : at + length]) for at in range(len(words) - length + 1))
