"""Drives the page that tests/it/reports.rs has `check` write, and prints the new and the stale picture's commands.

usage: report.py PAGE SCREENSHOT_FOLDER
"""

import io
import sys
from pathlib import Path

from browser import quiet_page
from PIL import Image

page_file = Path(sys.argv[1])
screenshots = Path(sys.argv[2])


def colours(locator, *points):
    """Returns the screen colours at points given as fractions of an element's size."""
    box = locator.bounding_box()
    shot = Image.open(io.BytesIO(locator.page.screenshot())).convert("RGB")
    return [shot.getpixel((int(box["x"] + x * box["width"]), int(box["y"] + y * box["height"]))) for x, y in points]


def is_amber(colour):
    return colour[0] > 200 and 130 < colour[1] < 210 and colour[2] < 60


with quiet_page() as page:
    page.goto(page_file.as_uri())

    def show(mode):
        page.get_by_role("button", name=mode).click()
        page.screenshot(path=screenshots / f"{mode.split()[0].lower()}.png")

    headings = [" ".join(text.split()) for text in page.locator("h2").all_inner_texts()]
    worst_first = ["changed icons/b", "changed icons/a", "new icons/d's [1]", "stale icons/c"]
    assert headings == [f"{start}.3do.png" for start in worst_first], headings

    page.select_option("#zoom", "8")
    show("Side by side")
    page.fill("#filter", "MISSING-texture")
    card = page.locator("article:visible")
    assert card.count() == 1 and page.inner_text("#showing") == "1 of 4 shown"
    assert "<img src=x onerror=alert(1)>" in card.inner_text()

    expected, actual, difference = (card.locator(f".{role} img") for role in ("expected", "actual", "difference"))
    assert actual.bounding_box()["width"] == 320 and actual.bounding_box()["x"] > expected.bounding_box()["x"] + 320
    # The changed tile spans 20..36 across and 24..40 down. Zoomed, its edge must stay hard.
    left = (0.53, 0.95)
    right = (0.87, 0.95)
    just_inside = (0.501, 0.95)
    assert colours(actual, just_inside) == colours(actual, right) and is_amber(colours(actual, right)[0])
    assert not any(map(is_amber, colours(expected, left, right)))

    show("Swipe")
    assert actual.bounding_box() == expected.bounding_box() and not difference.is_visible()
    for position, amber in (("0", [True, True]), ("70", [False, True]), ("100", [False, False])):
        card.locator(".swipe").fill(position)
        assert [is_amber(colour) for colour in colours(actual, left, right)] == amber, position

    show("Blink")
    seen = []
    for milliseconds in (100, 600):
        page.evaluate("t => document.getAnimations().forEach(a => { a.pause(); a.currentTime = t; })", milliseconds)
        seen.append(is_amber(colours(actual, right)[0]))
    assert seen == [True, False], seen

    show("Difference")
    assert not actual.is_visible() and not expected.is_visible()
    changed, unchanged = colours(difference, right, (0.2, 0.95))
    assert changed == (255, 0, 0) and len(set(unchanged)) == 1, (changed, unchanged)

    for result in ("new", "stale"):
        page.fill("#filter", result)
        print(page.locator("article:visible code").inner_text())
