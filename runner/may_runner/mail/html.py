"""HTML mail as the plain text that its client would have sent."""

import re
import warnings

import bs4
from markdownify import MarkdownConverter

_MAX_CHARACTERS = 3_000_000
_KEPT = ("a", "blockquote", "br", "del", "div", "hr", "li", "ol", "p", "pre", "s", "ul")
_BLOCKS = "table tr h1 h2 h3 h4 h5 h6 section article header footer center address dt dd"


def html_to_text(html: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # It warns of markup that looks like XML or a URL.
        page = bs4.BeautifulSoup(html[:_MAX_CHARACTERS], "lxml")
    for tag in page(["head", "script", "style"]):
        tag.decompose()
    # Mail lays itself out with tables, and a Markdown table would put a whole message on one line.
    for tag in page(["td", "th"]):
        tag.name = "span"
        if tag.find_next_sibling(["td", "th"]):
            tag.append(" | " if tag.get_text(strip=True)[-1:] not in ("", ":") else " ")
    # A blockquote with no bar is only indented.
    for tag in [
        *page(_BLOCKS.split()),
        *page("blockquote", style=re.compile(r"^(?!.*solid).*border: ?none")),
    ]:
        tag.name = "div"
    for tag in page("sup", string=re.compile(r"^\d")):
        tag.insert(0, "^")
    for link in page("a", href=re.compile("^(?!https?:)", re.I)):
        # Header blocks show a name and keep its address in the link.
        if link["href"][:7] == "mailto:" and "@" not in link.get_text():
            link.append(f" <{str(link['href'])[7:].partition('?')[0]}>")
        link.unwrap()
    converter = MarkdownConverter(
        convert=list(_KEPT), escape_asterisks=False, escape_underscores=False, wrap=True, wrap_width=None
    )
    try:
        return str(converter.convert_soup(page)).replace("\xa0", " ")
    except RecursionError:
        return page.get_text("\n")
