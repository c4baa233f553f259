"""The test hosts must catch what only production would otherwise refuse."""

import asyncio
import time
from types import SimpleNamespace

import pytest

from may_runner.embedded.database import SqliteDatabase
from may_worker.edge import Edge
from may_worker.platform import Statement


@pytest.mark.workerd
@pytest.mark.loader
@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("import uuid; ID = uuid.uuid4()", "randomness at import"),
        ("import secrets; KEY = secrets.token_hex()", "randomness at import"),
        ("from random import random; LUCK = random()", "randomness at import"),
        ("import time; STARTED = time.time()", "clock read at import"),
        ("from datetime import datetime; STARTED = datetime.now()", "clock read at import"),
        ("from pyodide.ffi import to_js; OPTIONS = to_js({'a': 1})", "JavaScript object at import"),
        ("import js, time\ndef later(): return time.time()", "imported"),
    ],
)
def test_workerd_enforces_the_import_time_rules(workerd, source, verdict):
    assert verdict in workerd.control("import", {"name": f"sample_{abs(hash(source))}", "source": source})


def test_an_invocation_fails_past_forty_database_calls(tmp_path):
    edge = Edge(SimpleNamespace(database=SqliteDatabase(tmp_path / "edge.db"), clock=time.time))
    for _ in range(40):
        asyncio.run(edge.row(Statement("SELECT 1", [])))
    with pytest.raises(RuntimeError, match="40 database calls"):
        asyncio.run(edge.row(Statement("SELECT 1", [])))
