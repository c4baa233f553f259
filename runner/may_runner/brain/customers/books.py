"""All the customers' files together: reading them quickly, finding one, and changing them."""

import functools
import os
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from may_runner.base import texts
from may_runner.base.errors import MayError
from may_runner.brain import store
from may_runner.brain.baseline import last_commit_time
from may_runner.brain.customers import record_file
from may_runner.brain.customers.markup import Faulty
from may_runner.brain.customers.record import Issued, Record
from may_runner.brain.search.words import folded
from may_runner.brain.store import Draft, Origin, Refused
from may_runner.home.folder import Home
from may_schema.documents import DocumentType

_Result = TypeVar("_Result")
_Version = tuple[int, int]
_LEGAL_FORMS = frozenset(
    {"the", "ltd", "limited", "llc", "inc", "co", "gmbh", "plc", "mr", "mrs", "ms", "dr"}
)
_PHONE_DIGITS = 9  # The last ones, which are the same with or without a country's code.


class Unclear(Refused):
    """Several fit, so the owner must say which."""


def name_words(name: str) -> tuple[str, ...]:
    words = re.findall(r"[^\W_]+", re.sub(r"'s\b|['.]", "", folded(name).replace("&", " and ")))
    return tuple(word for word in words if word not in _LEGAL_FORMS) or tuple(words)


def phone_key(phone: str) -> str:
    digits = re.sub(r"\D", "", re.split(r"(?i)\s*(x|ext)", phone)[0])
    return digits[-_PHONE_DIGITS:] if len(digits) >= 7 else ""


def _street(site: str) -> str:
    """Such as "oak lane" for "12 Oak Lane, Springfield"."""
    parts = ([word for word in name_words(part) if not word[0].isdecimal()] for part in site.split(","))
    return next((" ".join(words) for words in parts if len(words) > 1), "")


def keys_of(record: Record) -> set[str]:
    """Everything by which it can be looked up."""
    names = [name_words(name) for name in (record.name, *record.aliases)]
    documents = (*record.quotes, *record.invoices, *record.credit_notes)
    return {
        *(f"name:{' '.join(words)}" for words in names),
        *(f"word:{word}" for words in names for word in words),
        *(f"street:{street}" for site in record.sites if (street := _street(site))),
        *(f"email:{email}" for email in record.emails),
        *(f"phone:{key}" for phone in record.phones if (key := phone_key(phone))),
        *(f"number:{each.number.casefold()}" for each in documents),
        *(f"id:{each.id}" for rows in (documents, record.expenses) for each in rows if each.id),
        *(f"id:{key}" for each in record.payments for key in each.id.split()),
    }


class Books:
    """Its records are shared. To change one, `put` a deep copy, inside `change`."""

    def __init__(self, home: Home, records: dict[str, Record], faults: dict[str, MayError]) -> None:
        self.home = home
        self.records = records
        """By their file's name."""
        self.faults = faults
        """Of the files that can't be read. What they hold is in no list and no total."""
        self.draft = Draft()
        self.changed: dict[str, Record | None] = {}

    @functools.cached_property
    def _index(self) -> dict[str, set[str]]:
        index = defaultdict(set)
        for file, record in self.records.items():
            for key in keys_of(record):
                index[key].add(file)
        return index

    def having(self, key: str) -> list[Record]:
        """See `keys_of`."""
        return [self.records[file] for file in sorted(self._index.get(key, ()))]

    def has_payment(self, ids: str) -> bool:
        return any(self.count(f"id:{each}") for each in ids.split())

    def count(self, key: str) -> int:
        return len(self._index.get(key, ()))

    def same_as(self, name: str, emails: list[str], phones: list[str]) -> list[Record]:
        """Those with one of these addresses, or else one of these phones, or else this very name."""
        ways = (
            [f"email:{each.strip().lower()}" for each in emails],
            [f"phone:{phone_key(each)}" for each in phones],
            [f"name:{' '.join(name_words(name))}"],
        )
        for keys in ways:
            if found := {each.file: each for key in keys for each in self.having(key)}:
                return list(found.values())
        if file := self.faulty_file(name):
            raise Refused(f"Their file can't be read. {self.faults[file]}")
        return []

    def faulty_file(self, name: str) -> str:
        """The file that someone of that name would have, if it can't be read."""
        return file if (file := f"{texts.slug(name)}.md") in self.faults else ""

    def matching(self, query: str) -> list[Record]:
        """By file, address, phone or name, or else by part of a name."""
        if query in self.records:
            return [self.records[query]]
        if found := self.same_as(query, [query], [] if re.search(r"[^\W\d]", query) else [query]):
            return found
        files = [self._index.get(f"word:{word}", set()) for word in name_words(query)]
        return [self.records[file] for file in sorted(set.intersection(*files))] if files else []

    def find(self, query: str) -> Record:
        if not (found := self.matching(query)):
            unread = f" Some files can't be read. {next(iter(self.faults.values()))}" if self.faults else ""
            raise Refused(f'No customer or supplier matches "{texts.one_line(query, 80)}".{unread}')
        return only_one(found, query)

    def issued(self, type: DocumentType) -> Iterator[tuple[Record, Issued]]:
        return ((record, each) for record in self.records.values() for each in record.issued(type))

    def find_issued(self, type: DocumentType, number: str) -> tuple[Record, Issued]:
        """A quote's number gives its latest version. The figures alone will do, if only one has them."""
        wanted = number.strip().casefold().lstrip("#")
        found = [
            (record, each)
            for record, each in self.issued(type)
            if each.status != "replaced"
            and wanted in (each.number.casefold().lstrip("#"), base_number(each.number).casefold())
        ] or [
            (record, each)
            for record, each in self.issued(type)
            if each.status != "replaced"
            and wanted.isdecimal()
            and int(wanted) in map(int, re.findall(r"\d+", base_number(each.number)))
        ]
        if len(found) == 1:
            return found[0]
        if found:
            raise Unclear(
                f"Several fit: {', '.join(f'{each.number} of {record.name}' for record, each in found[:5])}."
            )
        unread = f" Some files can't be read. {next(iter(self.faults.values()))}" if self.faults else ""
        raise Refused(f'There is no {type} "{texts.one_line(number, 40)}".{unread}')

    def put(self, record: Record) -> Record:
        if not record.file:
            stem = texts.slug(record.name) or "customer"
            names = (f"{stem}{f'-{count}' if count > 1 else ''}.md" for count in range(1, 10**6))
            record.file = next(name for name in names if self._is_free(name))
        self._forget(record.file)
        self.records[record.file] = self.changed[record.file] = record
        for key in keys_of(record):
            self._index[key].add(record.file)
        return record

    def remove(self, record: Record) -> None:
        self._forget(record.file)
        self.changed[record.file] = None

    def _is_free(self, file: str) -> bool:
        # A Mac's disk ignores letter case, so the disk is asked too.
        return (
            file not in self.records
            and file not in self.changed
            and not (self.home.customers / file).exists()
        )

    def _forget(self, file: str) -> None:
        index = self._index
        if old := self.records.pop(file, None):
            for key in keys_of(old):
                index[key].discard(file)

    def copy(self) -> "Books":
        """For trying a change out, or making it."""
        return Books(self.home, dict(self.records), self.faults)


def base_number(number: str) -> str:
    return re.sub(r" v\d+$", "", number)


def only_one(found: list[Record], query: str) -> Record:
    if len(found) > 1:
        told = (
            f"{each.name} ({', '.join([*each.emails[:1], *each.phones[:1], each.file])})"
            for each in found[:6]
        )
        raise Unclear(
            f'Several match "{texts.one_line(query, 80)}": {"; ".join(told)}. Say which, by address or file.'
        )
    return found[0]


class _Shelf:
    """What has been read so far. A file is parsed again only when it has changed."""

    def __init__(self, home: Home) -> None:
        self.lock = threading.Lock()
        self.books = Books(home, {}, {})
        self.versions: dict[str, _Version] = {}
        self.stamp: object = None

    def refresh(self, home: Home) -> None:
        self.stamp, versions = _stamp(home), dict(_versions(home.customers))
        if versions == self.versions:
            return
        old, new = self.books, Books(home, {}, {})
        for file, version in versions.items():
            if self.versions.get(file) == version and file in old.records:
                new.records[file] = old.records[file]
                continue
            try:
                new.records[file] = read(home, file)
            except (Faulty, texts.Unreadable) as fault:
                new.faults[file] = fault
        self.books, self.versions = new, versions


def read(home: Home, file: str) -> Record:
    return record_file.parse(texts.read(home.customers / file), home.customers / file)


def _versions(folder: Path) -> Iterator[tuple[str, _Version]]:
    for entry in os.scandir(folder) if folder.is_dir() else ():
        if entry.name.endswith(".md") and entry.name[0] not in "._" and entry.is_file():
            stat = entry.stat()
            yield entry.name, (stat.st_ctime_ns, stat.st_size)


def _stamp(home: Home) -> object:
    return home.customers.exists() and (home.customers.stat().st_mtime_ns, last_commit_time(home))


@functools.lru_cache(maxsize=2)
def _shelf(home: Home) -> _Shelf:
    return _Shelf(home)


def load(home: Home, *, quickly: bool = False) -> Books:
    """`quickly` looks only at the folder and the brain's history, and so can miss a hand edit for a while."""
    shelf = _shelf(home)
    with shelf.lock:
        if not quickly or shelf.stamp != _stamp(home):
            shelf.refresh(home)
        return shelf.books


def write(home: Home, draft: Draft, edit: Callable[[Books], _Result]) -> _Result:
    """For use inside `store.change`."""
    known = load(home)
    books = known.copy()
    books.draft = draft
    result = edit(books)
    for file, record in books.changed.items():
        path = home.customers / file
        if file in known.records and record_file.parse(draft.read(path), path) != known.records[file]:
            raise Refused(f"{file} was saved just now, so nothing was written. Try again.")
        if record != known.records.get(file):
            draft.write(path, record_file.as_text(record) if record else "")
    return result


def change(home: Home, summary: str, origin: Origin, edit: Callable[[Books], _Result]) -> _Result:
    return store.change(home, summary, origin, lambda draft: write(home, draft, edit))
