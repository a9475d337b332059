"""Headless Chromium, for the scripts beside this one."""

import base64
import io
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image
from playwright.sync_api import expect, sync_playwright

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
# This only keeps a failing test from hanging, and must allow for a busy machine.
expect.set_options(timeout=20_000)


def launch(playwright, flags=()):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[*FLAGS, *flags])


@contextmanager
def quiet_page(*origins, flags=(), **device):
    """Yields a page that must raise no error or dialog, and request only local files and the given origins."""
    with sync_playwright() as playwright:
        page = launch(playwright, flags).new_page(**{"viewport": {"width": 1200, "height": 900}, **device})
        problems = []
        allowed = ("file:", "data:", "blob:", *origins)
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
        page.on("request", lambda request: request.url.startswith(allowed) or problems.append(request.url))
        yield page
        assert not problems, problems


def tab_to(page, selector):
    for _ in range(40):
        if page.locator(selector).first.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {selector}")


def scroll_to(page, locator):
    """Presses End until an element is made. A busy browser drops keys that come before its first frame."""
    for _ in range(100):
        page.keyboard.press("End")
        page.wait_for_timeout(200)
        if locator.count():
            return
    raise AssertionError(f"scrolling does not make {locator}")


def fits_the_width(page):
    # A phone widens `innerWidth` to fit what overflows.
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def pixels(source):
    """Returns the pixels of a file or a data URL, with all transparent pixels made equal."""
    if isinstance(source, str):
        source = io.BytesIO(base64.b64decode(source.partition(",")[2]))
    picture = np.asarray(Image.open(source).convert("RGBA"))
    return picture * (picture[..., 3:] > 0)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def serve(folder):
    """Serves a folder on the loopback address, with a blank page at its top, and returns the origin."""
    (folder / "index.html").write_text('<link rel="icon" href="data:,">')
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
