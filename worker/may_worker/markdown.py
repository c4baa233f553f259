"""May's Markdown as HTML that is safe to show."""

from markdown_it import MarkdownIt


class _SafeMarkdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return url.lower().startswith(("https://", "http://", "mailto:", "tel:"))


def _renderer() -> MarkdownIt:
    # No images: merely loading one would send whatever the model put in its address.
    markdown = _SafeMarkdown("gfm-like", {"html": False, "breaks": True}).disable("image")
    if markdown.linkify:
        markdown.linkify.set({"fuzzy_link": False})  # Or MEMORY.md becomes a link to Moldova.
    return markdown


_with_links = _renderer()
_without_links = _renderer().disable(["link", "autolink", "linkify", "reference"])


def render(text: str, *, links: bool = True) -> str:
    html: str = (_with_links if links else _without_links).render(text)
    return html
