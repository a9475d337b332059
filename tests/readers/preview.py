"""Plays the preview page of tests/it/sheet_readers.rs.

usage: preview.py FOLDER SCREENSHOT_FOLDER
"""

import sys
from pathlib import Path

from browser import pixels, quiet_page

folder, screenshots = map(Path, sys.argv[1:3])
loose = {path.name: pixels(path) for path in (folder / "loose").rglob("*.png")}

# The flag only lets this script read the canvases back.
with quiet_page(flags=["--allow-file-access-from-files"]) as page:
    page.goto((folder / "pages/preview.html").as_uri())
    assert page.locator("figcaption").all_inner_texts() == ["s", "w", "n", "e"]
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
    page.select_option("#zoom", "4")
    page.check("#pivot")
    page.screenshot(path=screenshots / "preview.png")
print("every frame agrees")
