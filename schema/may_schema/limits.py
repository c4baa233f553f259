"""Limits that both sides must agree on."""

MESSAGE_BYTES = 100_000
FILE_BYTES = 25_000_000
FILES_PER_MESSAGE = 20
TRIES = 3
POLL_SECONDS = 30
