"""Draws the app's icons and the README's pictures, from sample data. With a folder, every view goes there."""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from rig import browser, office
from rig.callers import Owner
from rig.hosts import Embedded
from rig.support import PROJECT

SAMPLE_PAGE = """<meta name=viewport content="width=device-width">
<body style="font: 20px system-ui; margin: 0">
<h1 style="margin: 0; padding: 1.5rem; background: #234; color: white">Sample Glass</h1>
<div style="padding: 1.5rem"><h2>Get a quote</h2><p>Width <input value="2 ft" size=6 style="font: inherit">
<p>Height <input value="3 ft" size=6 style="font: inherit"><h1>$240</h1>"""
FOR_THE_README = (("", "light", "chat"), ("missions", "light", "missions"), ("health", "dark", "status"))


def save(data, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.open(io.BytesIO(data)).convert("RGB").quantize(
        256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE
    ).save(path, optimize=True)


def draw_icons(chromium):
    """Square to the edges, since each system cuts its own shape."""
    drawing = (PROJECT / "worker/pwa/icon.svg").read_text().replace('rx="26"', "")
    for size in (192, 512):
        page = chromium.new_page(viewport={"width": size, "height": size})
        page.set_content(f'<body style="margin: 0; line-height: 0">{drawing}')
        save(page.screenshot(), PROJECT / f"worker/pwa/icon-{size}.png")


def sample_shots(chromium):
    for size in ({"viewport": {"width": 800, "height": 500}}, browser.PHONE):
        (page := chromium.new_page(**size)).set_content(SAMPLE_PAGE)
        yield page.screenshot()


def photograph(page, view, scheme):
    page.emulate_media(color_scheme=scheme)
    browser.open_view(page, view)
    page.wait_for_timeout(400)
    return page.screenshot()


def main(every_view_into=None):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        draw_icons(chromium := browser.launch(playwright))
        (host := Embedded(Path(folder))).start()
        try:
            office.fill(host, Owner(host.pair()), list(sample_shots(chromium)))
            for size, options in browser.SIZES.items():
                browser.pair(page := chromium.new_page(**options), host.url, host.new_code())
                for view, scheme, name in FOR_THE_README if size == "phone" else []:
                    save(photograph(page, view, scheme), PROJECT / f"docs/images/{name}.png")
                for view in browser.VIEWS if every_view_into else []:
                    for scheme in ("light", "dark"):
                        save(
                            photograph(page, view, scheme),
                            Path(every_view_into, f"{size}-{scheme}-{view or 'chat'}.png"),
                        )
        finally:
            host.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
