"""The routes, gathered behind the gate."""

from fastapi import FastAPI

from may_schema import VERSION
from may_worker import asks, claims, devices, events, files, inbox, messages, results, sockets, status
from may_worker.errors import explain_errors
from may_worker.gate import Gate
from may_worker.mail import address as mail_address
from may_worker.platform import Platform

_FEATURES = (devices, inbox, asks, mail_address, messages, claims, results, files, events, status, sockets)


def create_app(platform: Platform) -> FastAPI:
    app = FastAPI(
        title="May",
        version=VERSION,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.add_middleware(Gate, platform=platform)
    explain_errors(app)
    for feature in _FEATURES:
        app.include_router(feature.router)
    return app
