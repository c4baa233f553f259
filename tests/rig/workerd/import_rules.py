"""Production freezes top-level code into a snapshot. This refuses what a snapshot cannot hold."""

import contextlib
import datetime
import importlib.machinery
import os
import random
import sys
import time
import types

from pyodide.ffi import JsProxy

CLOCKS = (time.time, time.time_ns, time.monotonic, datetime.datetime.now, datetime.date.today)
RANDOMNESS = [(os, "urandom"), (random, "_urandom")] + [
    (random, name) for name in random.__all__ if name.islower() and name not in ("seed", "getstate")
]
TOOL = 3


def is_ours(filename):
    return filename.startswith("/session/") and ("python_modules" not in filename or "may_schema" in filename)


def import_strictly(name):
    importlib.invalidate_caches()
    with no_randomness(), no_clock():
        module = importlib.import_module(name)
    for loaded in list(sys.modules.values()):
        if isinstance(loaded, types.ModuleType) and is_ours(vars(loaded).get("__file__") or ""):
            refuse_javascript_objects(loaded)
    return module


@contextlib.contextmanager
def no_randomness():
    Entropy.allowed = 0
    try:
        yield
    finally:
        Entropy.allowed = float("inf")


@contextlib.contextmanager
def no_clock():
    monitoring, events = sys.monitoring, sys.monitoring.events

    def on_call(code, _offset, function, _argument):
        if not is_ours(code.co_filename):
            return monitoring.DISABLE
        if isinstance(function, types.BuiltinFunctionType) and function in CLOCKS:
            raise RuntimeError("clock read at import")
        return None

    monitoring.use_tool_id(TOOL, "import rules")
    monitoring.register_callback(TOOL, events.CALL, on_call)
    monitoring.set_events(TOOL, events.CALL)
    try:
        yield
    finally:
        monitoring.set_events(TOOL, 0)
        monitoring.free_tool_id(TOOL)


def refuse_javascript_objects(module):
    for name, value in list(vars(module).items()):
        nested = value.values() if type(value) is dict else value if type(value) in (list, tuple) else ()
        if name != "js" and any(isinstance(each, JsProxy) for each in (value, *nested)):
            del sys.modules[module.__name__]
            raise RuntimeError(f"JavaScript object at import: {module.__name__}.{name}")


class Entropy:
    allowed = float("inf")


def metered(function):
    def call(*args, **kwargs):
        if Entropy.allowed < 1:
            raise RuntimeError("randomness at import")
        Entropy.allowed -= 1
        return function(*args, **kwargs)

    return call


@contextlib.contextmanager
def allow_calls(count):
    before = Entropy.allowed
    Entropy.allowed += count
    yield
    Entropy.allowed = before


def honour_the_sdks_exceptions():
    """The SDK grants known packages a counted few calls, through hooks that production provides."""
    patches = {}

    def register(name):
        return lambda patch: patches.setdefault(name, patch)

    def ignore(*_, **__):
        return lambda patch: patch

    hooks = types.ModuleType("_cloudflare")
    vars(hooks).update(
        allow_bad_entropy_calls=allow_calls,
        register_exec_patch=register,
        block_calls=ignore,
        register_after_snapshot=ignore,
        register_before_first_request=ignore,
        register_create_patch=ignore,
    )
    for name in ("", ".allow_entropy", ".import_patch_manager"):
        sys.modules[f"_cloudflare{name}"] = hooks
    importlib.import_module("_workers_sdk_entropy_import_context")

    plain = importlib.machinery.SourceFileLoader.exec_module

    def patched(loader, module):
        with patches.get(module.__name__, contextlib.nullcontext)(module):
            plain(loader, module)

    importlib.machinery.SourceFileLoader.exec_module = patched


for place in RANDOMNESS:
    setattr(*place, metered(getattr(*place)))
honour_the_sdks_exceptions()
