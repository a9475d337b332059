"""Searches and scrolls the gallery page of tests/it/sheet_readers.rs.

usage: gallery.py FOLDER SCREENSHOT_FOLDER
"""

import sys
from pathlib import Path

from browser import quiet_page
from playwright.sync_api import expect

folder, screenshots = map(Path, sys.argv[1:3])

with quiet_page() as page:
    page.goto((folder / "pages/gallery.html").as_uri())
    tiles = page.locator("figure")
    count = page.get_by_role("status")
    expect(count).to_have_text("10000 of 10000")
    at_first = tiles.count()
    assert 0 < at_first <= 240, "only the tiles near the screen are made"
    page.keyboard.press("End")
    expect(tiles.nth(at_first)).to_be_attached()

    for query, text in (("CRATE9996", "19/crate9996.b3d"), ("onerror img", "<img src=x onerror=alert(1)> #?.b3d")):
        page.get_by_role("searchbox").fill(query)
        expect(tiles).to_have_text([text])
        expect(tiles.locator("img")).to_have_js_property("naturalWidth", 16)
    page.get_by_role("searchbox").fill("")
    for kind, text in (("warnings", "</script>.png"), ("errors", "broken.x")):
        page.select_option("#show", kind)
        expect(count).to_have_text("1 of 10000")
        expect(tiles).to_contain_text([text])
    page.select_option("#show", "all")
    page.get_by_role("searchbox").fill("r")
    page.screenshot(path=screenshots / "gallery.png")
print("the page agrees")
