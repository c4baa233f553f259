"""Keeping MEMORY.md an index, by moving its longest sections into topic files."""

from may_runner.memory import outline, texts
from may_runner.memory.rules import INDEX_LINES

_SHORTEST_MOVED = 6


def split_off(index: str) -> tuple[str, list[tuple[str, str]]]:
    """The index, and each topic file's name and text. Nothing moves if it would still be too long."""
    lines, moved = index.removesuffix("\n").split("\n"), []
    while len(lines) > INDEX_LINES:
        topics = [
            each for each in outline.sections(lines) if each[0].level > 1 and len(each[1]) >= _SHORTEST_MOVED
        ]
        if not topics:
            return index, []
        heading, body = max(topics, key=lambda each: len(each[1]))
        name = texts.slug(heading.title)
        name = f"memory/{name if name not in ('', 'remembered', 'memory') else f'topic-{name}'}.md"
        moved.append(
            (name, "\n".join([f"# {heading.title}", *lines[body.start : body.stop]]).rstrip() + "\n")
        )
        lines[body.start : body.stop] = [f"See [{name}]({name}).", ""]
    return ("\n".join(lines).rstrip() + "\n", moved) if moved else (index, [])


def merged(topic: str, moved: str) -> str:
    """A topic that has a file already is not headed twice, and does not point to itself."""
    if not topic:
        return moved
    lines = [line for line in moved.split("\n")[1:] if not line.startswith("See [memory/")]
    return topic.rstrip() + "\n\n" + "\n".join(lines).strip() + "\n"
