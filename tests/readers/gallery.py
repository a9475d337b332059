"""Searches and scrolls the gallery page of tests/it/sheet_readers.rs.

usage: gallery.py FOLDER SCREENSHOT_FOLDER
"""

import sys
from pathlib import Path

from browser import PHONE, fits_the_width, quiet_page, scroll_to, tab_to
from playwright.sync_api import expect

folder, screenshots = map(Path, sys.argv[1:3])

with quiet_page() as page:
    page.goto((folder / "pages/gallery.html").as_uri())
    tiles = page.locator("main figure")
    count = page.get_by_role("status")
    expect(count).to_have_text("10000 of 10000")
    at_first = tiles.count()
    assert 0 < at_first <= 240, "only the tiles near the screen are made"
    scroll_to(page, tiles.nth(at_first))

    for query, text in (("CRATE9995", "19/crate9995.b3d"), ("onerror img", "<img src=x onerror=alert(1)> #?.b3d")):
        page.get_by_role("searchbox").fill(query)
        expect(tiles).to_have_text([text])
        expect(tiles.locator("img")).to_have_js_property("naturalWidth", 16)
    page.get_by_role("searchbox").fill("")
    for kind, text in (("warnings", "</script>.png"), ("errors", "broken.x")):
        page.select_option("#show", kind)
        expect(count).to_have_text("1 of 10000")
        expect(tiles).to_contain_text([text])
    page.select_option("#show", "problems")
    expect(count).to_have_text("2 of 10000")
    page.reload()
    expect(count).to_have_text("2 of 10000")
    page.go_back()
    expect(page.get_by_label("Show")).to_have_value("errors")
    expect(count).to_have_text("1 of 10000")

    page.select_option("#show", "warnings")
    expect(tiles).to_contain_text(["Missing textures (10)"])
    expect(tiles.locator("details")).to_contain_text("lost9.png")
    page.select_option("#show", "all")
    for query, name in (("lost9.png", "bare.b3d"), ("swim", "koi.x")):
        page.get_by_role("searchbox").fill(query)
        expect(tiles).to_contain_text([name])
        expect(tiles).to_have_count(1)
    page.get_by_role("searchbox").fill("crate999")
    page.get_by_role("link", name="Enlarge").first.press("Enter")
    large = page.get_by_role("dialog")
    expect(large).to_contain_text("1/crate999.b3d")
    assert large.locator("img").bounding_box()["height"] > 400
    page.keyboard.press("ArrowRight")
    expect(large).to_contain_text("19/crate9990.b3d")
    page.keyboard.press("Escape")
    expect(large).to_be_hidden()
    page.get_by_role("searchbox").fill("r")
    page.screenshot(path=screenshots / "gallery.png")

    # By keys alone.
    page.goto((folder / "pages/gallery.html").as_uri())
    tab_to(page, "#search")
    page.keyboard.type("b3d")
    tab_to(page, "#show")
    page.keyboard.press("ArrowDown")
    expect(count).to_have_text("1 of 10000")
    tab_to(page, "main a")
    page.keyboard.press("Enter")
    tab_to(page, "dialog summary")
    page.keyboard.press("Enter")
    expect(large.locator("details").first).to_have_attribute("open", "")
    page.keyboard.press("Escape")
    expect(tiles.get_by_role("link")).to_be_focused()

with quiet_page(**PHONE) as page:
    page.goto((folder / "pages/jobs.html").as_uri())
    expect(page.locator(".job")).to_have_text(["small", "turned"])
    page.get_by_label("Job").select_option("turned")
    expect(page.locator(".job")).to_have_text(["turned"])
    assert fits_the_width(page)
    page.screenshot(path=screenshots / "gallery-phone.png")
    page.go_back()
    expect(page.get_by_label("Job")).to_have_value("")
    page.get_by_role("link", name="Enlarge").first.tap()
    page.get_by_role("button", name="Next").tap()
    expect(page.locator("dialog .job")).to_have_text("turned")
    for button in page.locator("dialog nav > *").all():
        expect(button).to_be_in_viewport(ratio=1)
    page.screenshot(path=screenshots / "gallery-large-phone.png")
    page.get_by_role("button", name="Close").tap()
    expect(page.get_by_role("dialog")).to_be_hidden()
print("the page agrees")
