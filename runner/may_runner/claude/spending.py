"""The ledger, added up."""

from collections import defaultdict
from datetime import datetime

from pydantic import BaseModel

from may_runner.claude.budget import Budget, Cap
from may_runner.claude.ledger import Ledger
from may_runner.home import Home


class Total(BaseModel):
    cost_usd: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    runs: int = 0


class Spending(BaseModel):
    caps: list[Cap]
    by: dict[str, dict[str, Total]]
    estimated_usd: float


def report(home: Home, days: int) -> Spending:
    ledger = Ledger(home)
    by: dict[str, dict[str, Total]] = {
        group: defaultdict(Total) for group in ("day", "repo", "agent", "model")
    }
    for row in (rows := ledger.since(ledger.midnight(1 - days))):
        day = datetime.fromtimestamp(row["started_at"], home.settings.owner.zone).date().isoformat()
        for group, totals in by.items():
            total = totals[day if group == "day" else row[group]]
            total.cost_usd = round(total.cost_usd + row["cost_usd"], 6)
            total.input_tokens += row["input_tokens"]
            total.output_tokens += row["output_tokens"]
            total.runs += 1
    estimated = sum(row["cost_usd"] for row in rows if row["session_usd"] is None)
    return Spending(caps=list(Budget(home, ledger).caps()), by=by, estimated_usd=round(estimated, 6))
