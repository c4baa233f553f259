"""The routes, gathered behind the gate."""

from fastapi import FastAPI

from may_schema import VERSION
from may_worker.actions import attempts, consent, reminders, showing
from may_worker.asks import answering
from may_worker.asks import store as asks
from may_worker.conversation import files, inbox, messages, search, speech, stop_retry
from may_worker.core import events, sockets
from may_worker.core.errors import explain_errors
from may_worker.core.gate import Gate
from may_worker.customers import money, records
from may_worker.jobs import changes, claims, probe, results
from may_worker.mailbox import arrivals
from may_worker.mailbox import today as mail_today
from may_worker.missions import board
from may_worker.on_file import quotes
from may_worker.overview import snapshots, status, today
from may_worker.pairing import devices, recovery
from may_worker.push import subscriptions
from may_worker.schedules import morning, preferences
from may_worker.schedules import store as schedules
from may_worker.sentinel import checks, report
from may_worker.slack import receiving as slack
from may_worker.team import broadcasts, github, roster, webhooks
from may_worker.transfer import brain_copy, exporting, importing, trimming

_FEATURES = (
    *(claims, messages, inbox, results),  # Routes are tried in order, and these are the busiest.
    *(devices, files, events, status, sockets),
    *(search, speech, stop_retry, recovery, snapshots, today, records, money, quotes),
    *(changes, morning, probe),
    *(asks, answering, preferences, schedules, checks, report, subscriptions),
    *(board, consent, attempts, reminders, showing, arrivals, mail_today),
    *(roster, broadcasts, slack, github, webhooks),  # The last takes any other hook.
    *(exporting, importing, trimming, brain_copy),
)


def create_app() -> FastAPI:
    app = FastAPI(
        title="May",
        version=VERSION,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.add_middleware(Gate)
    explain_errors(app)
    for feature in _FEATURES:
        app.include_router(feature.router)
    return app
