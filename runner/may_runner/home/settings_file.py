"""Reading and changing may.toml, and saying where it is wrong."""

import contextlib
import difflib
import functools
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from may_runner.base.errors import MayError, explain_paste
from may_runner.home.settings import McpServer, Repo, Settings

_MAX_BYTES = 100_000
_HOW_LINES_LOOK = (
    'Lines look like name = "text" or number = 1500.5, with straight quotes, '
    "true or false in small letters, and each name once."
)


def read_settings(path: Path) -> Settings:
    if path.stat().st_size > _MAX_BYTES:
        raise MayError(f"{path} is over 100 KB, far more than settings take. Check what was pasted into it.")
    try:
        return parse_settings(path.read_text("utf-8-sig"), str(path))
    except UnicodeDecodeError:
        raise MayError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


@functools.lru_cache(maxsize=1)  # The file is read again before every job, and seldom differs.
def parse_settings(text: str, source: str) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        hint = explain_paste(text, int(line[1]) if line else 0) or _HOW_LINES_LOOK
        raise MayError(f"{source}: {error}. {hint}") from None
    except ValidationError as error:
        faults = (f"line {_line_of(text, fault)}: {_explain_setting(fault)}" for fault in error.errors()[:3])
        raise MayError(f"{source}, {' Also '.join(faults)}") from None


def with_values(text: str, tables: Mapping[str, Mapping[str, object]]) -> str:
    document = tomlkit.parse(text)
    for name, values in tables.items():
        document.setdefault(name, tomlkit.table()).update(values)
    return document.as_string()


def with_server(text: str, name: str, values: Mapping[str, object] | None) -> str:
    """Changes those keys of [mcp.NAME], or with None takes the table out."""
    document = tomlkit.parse(text)
    servers = document.setdefault("mcp", tomlkit.table(is_super_table=True))
    if values is None:
        del servers[name]
    elif name in servers:
        servers[name].update({key: value for key, value in values.items() if servers[name].get(key) != value})
    else:
        servers[name] = dict(values)
    return document.as_string()


def explain(error: ValidationError) -> str:
    return " ".join(map(_explain_value, error.errors()))


def _explain_value(fault: ErrorDetails) -> str:
    key = ".".join(map(str, fault["loc"]))
    return f"{key}{': ' if key else ''}{fault['msg'].removeprefix('Value error, ')}."


def _explain_setting(fault: ErrorDetails) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "list_type":
        return f"{key}: Write a list, in square brackets with commas between its items."
    if fault["type"] != "extra_forbidden":
        return _explain_value(fault)
    tables = Settings().model_dump()
    if len(fault["loc"]) == 3:
        what, shape = ("A server", McpServer) if fault["loc"][0] == "mcp" else ("A repo", Repo)
        return f"{key} is not a setting. {what} has: {', '.join(shape.model_fields)}."
    known = [*tables, *(f"{table}.{name}" for table, values in tables.items() for name in values)]
    (nearest,) = difflib.get_close_matches(key.lower(), known, n=1, cutoff=0)
    table, _, name = key.lower().rpartition(".")
    homes = [other for other, values in tables.items() if name in values]
    if len(homes) == 1 and homes != [table] and table in ("", *tables):
        return f"{key} is not a setting. Did you mean {homes[0]}.{name}? It goes under [{homes[0]}]."
    return f"{key} is not a setting. Did you mean {nearest}?"


def _line_of(text: str, fault: ErrorDetails) -> int:
    """Parsers keep no positions. The key starts right after the longest beginning that parses without it."""
    lines = text.split("\n")
    for count in range(min(len(lines), 1000), -1, -1):
        with contextlib.suppress(tomllib.TOMLDecodeError):
            if not _holds(tomllib.loads("\n".join(lines[:count])), fault["loc"][:2]):
                return count + 1
    return 1


def _holds(values: Any, key: tuple[int | str, ...]) -> bool:
    return not key or (isinstance(values, dict) and key[0] in values and _holds(values[key[0]], key[1:]))
