"""Prompts, May's fixed sentences and the starter files. A missing variable raises."""

import re
from pathlib import Path

import jinja2

FOLDER = Path(__file__).parent
_PROMPT_TAG = re.compile(r"<(?=\s*/?\s*(message|outside_text|file|handoff|thread|system-reminder)\b)", re.I)


def _as_text(text: str) -> str:
    """So that nothing inside one of the prompts' tags can close it or open another."""
    return _PROMPT_TAG.sub("&lt;", text)


_environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(FOLDER),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters["as_text"] = _as_text


def render(template: str, /, **values: object) -> str:
    return _environment.get_template(template).render(values).strip()
