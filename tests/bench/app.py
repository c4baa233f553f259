"""The app's weight, and whether a long history slows it."""

import gzip
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from rig import browser
from rig.hosts import Embedded
from rig.samples import add_messages

ROUNDS = 9
SCROLL = """async () => {
  const [scroller, list] = ["scroller", "messages"].map((id) => document.getElementById(id));
  const start = performance.now();
  for (let page = 0; page < 6; page++) {
    const loaded = new Promise((done) => new MutationObserver(done).observe(list, { childList: true }));
    scroller.scrollTop = 0;
    await loaded;
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  }
  return performance.now() - start;
}"""


def open_and_scroll(page, url):
    page.evaluate("localStorage.clear()")  # Or it would open from its own copy.
    start = time.perf_counter()
    page.goto(url)
    page.locator(".message").last.wait_for()
    return 1000 * (time.perf_counter() - start), page.evaluate(SCROLL)


def measure(folder):
    hosts = {count: Embedded(Path(tempfile.mkdtemp(dir=folder))) for count in (500, 50_000)}
    with sync_playwright() as playwright:
        chromium, pages, responses = browser.launch(playwright), {}, []
        try:
            for count, host in hosts.items():
                host.start()
                add_messages(host, count)
                pages[count] = page = chromium.new_page(**browser.PHONE)
                responses.clear()
                page.on("response", lambda response: responses.append(response))
                browser.pair(page, host.url, host.new_code())
                page.locator(".message").last.wait_for()
            files = {each.url: each for each in responses if "/api/" not in each.url}
            weight = sum(len(gzip.compress(each.body())) for each in files.values())
            rounds = [
                [open_and_scroll(pages[count], hosts[count].url) for count in hosts] for _ in range(ROUNDS)
            ]
        finally:
            for host in hosts.values():
                host.kill()
    yield "The app's files to first use, gzip KB", weight / 1000, 80
    for step, name in enumerate(("Opening", "Scrolling")):
        few, many = (statistics.median(each[size][step] for each in rounds) for size in (0, 1))
        yield f"{name} with 500 messages, ms", few, None
        yield f"{name} with 50,000 against that", many / few, 1.2
