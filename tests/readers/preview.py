"""Plays the preview page of tests/it/sheet_readers.rs.

usage: preview.py FOLDER SCREENSHOT_FOLDER
"""

import sys
from pathlib import Path

from browser import PHONE, fits_the_width, launch, pixels, quiet_page, tab_to
from playwright.sync_api import expect, sync_playwright

folder, screenshots = map(Path, sys.argv[1:3])
loose = {path.name: pixels(path) for path in (folder / "loose").rglob("*.png")}


def paused_frame(page):
    expect(page.locator("#playing")).not_to_be_checked()
    return int(page.locator("canvas").first.get_attribute("data-frame"))


# The flag only lets this script read the canvases back.
with quiet_page(flags=["--allow-file-access-from-files"]) as page:
    page.goto((folder / "pages/preview.html").as_uri())
    assert [text.split()[0] for text in page.locator("figcaption").all_inner_texts()] == ["s", "w", "n", "e"]
    page.wait_for_selector("canvas[data-frame='2']")
    seen = set()
    for name, ending in (("colour", ""), ("normal", ".normal")):
        page.select_option("#pass", name)
        for _ in range(4):
            page.get_by_role("button", name="Next frame").click()
            page.wait_for_timeout(200)
            for canvas in page.locator("canvas").all():
                file = f"{canvas.get_attribute('title')}_00{canvas.get_attribute('data-frame')}{ending}.png"
                assert (pixels(canvas.evaluate("canvas => canvas.toDataURL()")) == loose[file]).all(), file
                seen.add(file)
    assert seen == loose.keys()
    page.select_option("#pass", "colour")

    caption = page.locator("figcaption").first
    frame = int(page.locator("canvas").first.get_attribute("data-frame"))
    for _ in range(2 if frame == 1 else 1):
        page.get_by_role("button", name="Previous frame").press("Enter")
        frame = (frame - 1) % 4
        expect(caption).to_have_text(f"s frame {frame}")
    page.select_option("#zoom", "4")
    expect(page.locator("canvas").first).to_have_css("width", "192px")
    expect(caption).to_have_text(f"s frame {frame}")
    page.check("#pivot")
    page.screenshot(path=screenshots / "preview.png")
    page.go_back()
    expect(page.locator("#pivot")).not_to_be_checked()
    page.go_back()
    expect(page.get_by_label("Zoom")).to_have_value("1")
    expect(page.locator("canvas").first).to_have_css("width", "48px")

    page.goto((folder / "pages/twins.html").as_uri())
    expect(page.locator("#model option")).to_have_count(2)

    # By keys alone.
    page.goto((folder / "pages/preview.html").as_uri())
    tab_to(page, "#zoom")
    page.keyboard.press("ArrowDown")
    expect(page.locator("canvas").first).to_have_css("width", "96px")
    tab_to(page, "#playing")
    page.keyboard.press("Space")
    frame = paused_frame(page)
    tab_to(page, "#step")
    page.keyboard.press("Enter")
    expect(caption).to_have_text(f"s frame {(frame + 1) % 4}")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Space")
    expect(caption).to_have_text(f"s frame {frame}")

with quiet_page(**PHONE) as page:
    page.goto((folder / "pages/preview.html").as_uri())
    page.get_by_label("Play", exact=True).tap()
    frame = paused_frame(page)
    page.get_by_role("button", name="Previous frame").tap()
    expect(page.locator("figcaption").first).to_have_text(f"s frame {(frame - 1) % 4}")
    page.screenshot(path=screenshots / "preview-phone.png")
    page.select_option("#zoom", "8")
    expect(page.locator("canvas").first).to_have_css("width", "384px")
    assert fits_the_width(page)

# The browser itself reports the missing file, so this page is not quiet.
(folder / "twins.png").unlink()
with sync_playwright() as playwright:
    page = launch(playwright).new_page()
    page.goto((folder / "pages/twins.html").as_uri())
    expect(page.get_by_role("alert")).to_contain_text("twins.png")
print("every frame agrees")
