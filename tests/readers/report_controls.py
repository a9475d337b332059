"""Drives the long page that tests/it/reports.rs has `check` write, and prints the command that it copies from a card.

usage: report_controls.py PAGE SCREENSHOT_FOLDER
"""

import io
import sys
from pathlib import Path

import numpy as np
from browser import quiet_page
from PIL import Image

url = Path(sys.argv[1]).as_uri()
screenshots = Path(sys.argv[2])


def controls(page):
    """Returns what the controls say, and what the list shows."""
    return {
        "filter": page.input_value("#filter"),
        "zoom": page.input_value("#zoom"),
        "mode": page.locator("#modes [aria-pressed=true]").inner_text(),
        "layout": page.get_attribute("body", "data-mode"),
        "first": page.locator("article:visible h2").first.inner_text(),
        "width": page.locator("article:visible img:visible").first.bounding_box()["width"],
    }


def green_share(view):
    pixels = np.asarray(Image.open(io.BytesIO(view.screenshot())).convert("RGB"))
    return (pixels == (0, 255, 0)).all(axis=2).mean()


with quiet_page(permissions=["clipboard-read", "clipboard-write"]) as page:
    page.goto(url)
    page.screenshot(path=screenshots / "groups.png")
    assert page.locator("article").count() == 122 and page.locator("article:visible").count() == 50
    page.get_by_role("button", name="120 pictures").click()
    assert page.inner_text("#showing") == "120 of 122 shown"
    page.go_back()
    assert page.inner_text("#showing") == ""

    # The keys reach cards that are not laid out yet.
    for key, name in [("j" * 60, "t/m/059.b3d.png"), ("k" * 58, "t/m/001.b3d.png")]:
        page.keyboard.type(key)
        card = page.locator("article[aria-current]")
        assert card.get_attribute("data-name") == name and 0 <= card.bounding_box()["y"] < 200, name
    # The keys act on the card that was clicked, or else on one that is in view.
    page.locator("article:visible h2").nth(2).click()
    page.keyboard.press("c")
    assert page.evaluate("navigator.clipboard.readText()").endswith("002.b3d.png")
    page.evaluate("document.querySelectorAll('article')[30].scrollIntoView()")
    page.keyboard.type("mmmm")
    assert page.get_attribute("article[aria-current]", "data-name") in ("t/m/029.b3d.png", "t/m/030.b3d.png")
    page.locator("article:visible h2").nth(1).click()
    page.keyboard.press("c")
    print(page.evaluate("navigator.clipboard.readText()"))
    page.get_by_role("button", name="Copy").first.click()
    assert page.evaluate("navigator.clipboard.readText()") == "polykiln accept"

    page.keyboard.type("/strict\n")
    assert "gone.png" in page.locator("article:visible").inner_text()

    # Zoom goes to a change of 5 pixels in a corner of 256, in every mode.
    page.fill("#filter", "large")
    page.keyboard.type("\n++++")
    assert green_share(page.locator("article:visible .actual .view")) > 0.01
    page.screenshot(path=screenshots / "zoomed.png")
    states = [controls(page)]
    page.keyboard.press("m")
    page.locator("article:visible .swipe").fill("0")
    assert green_share(page.locator("article:visible .actual .view")) > 0.003
    states.append(controls(page))
    assert [state["layout"] for state in states] == ["side", "swipe"] and states[0]["width"] == 16 * 256

    page.goto("data:text/html,elsewhere")
    page.go_back()
    assert controls(page) == states[1]
    page.go_back()
    assert controls(page) == states[0]
    page.reload()
    assert controls(page) == states[0]
    page.goto(url + "#zoom=0&mode=%22&card=none")
    assert controls(page)["zoom"] == "1" and controls(page)["mode"] == "Side by side"

with quiet_page(viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True) as page:
    page.goto(url + "#filter=large&mode=swipe&zoom=4&card=l/large.b3d.png")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    box = page.locator("article:visible .actual .view").bounding_box()
    touch = page.context.new_cdp_session(page)
    for kind, fraction in [("touchStart", 0.8), ("touchMove", 0.6), ("touchMove", 0.4), ("touchMove", 0.2)]:
        point = {"x": box["x"] + fraction * box["width"], "y": box["y"] + box["height"] / 2}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("() => document.querySelector('article:not([hidden]) .swipe').value === '20'")
    assert abs(page.locator("article:visible .handle").bounding_box()["x"] - (box["x"] + 0.2 * box["width"])) < 3
    page.screenshot(path=screenshots / "phone.png")
