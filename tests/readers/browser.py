"""Headless Chromium, for the scripts beside this one."""

import base64
import io
import shutil
from contextlib import contextmanager

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def quiet_page(*origins, flags=()):
    """A page that must raise no error or dialog, and ask for nothing but files and what is at the origins."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[*FLAGS, *flags])
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        trouble, allowed = [], ("file:", "data:", "blob:", *origins)
        page.on("pageerror", trouble.append)
        page.on("dialog", trouble.append)
        page.on("console", lambda message: message.type in ("error", "warning") and trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith(allowed) or trouble.append(request.url))
        yield page
        assert not trouble, trouble


def pixels(source):
    """Of a file or a data URL, with every clear pixel the same."""
    if isinstance(source, str):
        source = io.BytesIO(base64.b64decode(source.partition(",")[2]))
    picture = np.asarray(Image.open(source).convert("RGBA"))
    return picture * (picture[..., 3:] > 0)
