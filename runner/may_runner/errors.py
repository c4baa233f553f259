"""The errors that the command line shows without a traceback."""

import errno
import sqlite3


class MayError(Exception):
    """Its text names the cause and the remedy."""


def explain_disk_fault(error: OSError | sqlite3.Error) -> str:
    said = str(error)
    if (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or "disk is full" in said
        or "No space" in said
    ):
        return "The disk is full, so make room and try again; nothing was lost."
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'}: {error.strerror or error}, so check its name and permissions."
    if isinstance(error, sqlite3.OperationalError):
        return (
            f"A database in May's home can't be used ({said}), so check the free space and its permissions."
        )
    return (
        f"A database in May's home is damaged ({said}), so move system/edge and system/runner aside "
        "and restore a backup with --force."
    )
