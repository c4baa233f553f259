"""The error that the command line shows without a traceback."""


class MayError(Exception):
    """Its text names the cause and the remedy."""
