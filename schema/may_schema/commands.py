"""Telling a command from a message. The edge answers some, and the runner the others."""


def typed_command(content: str, channel: str, *, untrusted: bool) -> str:
    """In lower case, or empty."""
    # Mail clients add quotes and a signature below it, and phone keyboards add capitals and full stops.
    typed = content.strip().partition("\n")[0] if channel == "mail" else "" if untrusted else content
    return " ".join(typed.split()).rstrip(".!").lower() if typed.lstrip().startswith("/") else ""
