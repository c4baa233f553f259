import os
import shutil

PHONE = {
    "viewport": {"width": 390, "height": 844},
    "is_mobile": True,
    "has_touch": True,
    "device_scale_factor": 2,
}
MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"


def launch(playwright):
    program = os.environ.get("MAY_TEST_BROWSER") or shutil.which("chromium") or MAC_CHROME
    return playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


def pair(page, url, code):
    page.goto(url)
    page.get_by_label("Pairing code").fill(code)
    page.get_by_role("button", name="Pair this device").click()


def send(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.get_by_role("button", name="Send").click()
