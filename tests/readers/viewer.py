"""Drives the viewer that tests/it/viewer.rs has started.

usage: viewer.py URL PACKED_URL PROGRAM FOLDER SCREENSHOT_FOLDER

The viewer at URL shows FOLDER. The one at PACKED_URL shows an installation, a map and an archive.
"""

import math
import os
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from browser import PHONE, fits_the_width, pixels, quiet_page, scroll_to, tab_to
from PIL import Image
from playwright.sync_api import expect

url, packed_url = sys.argv[1:3]
program, folder, screenshots = map(Path, sys.argv[3:6])
HOSTILE_NAME = "<img src=x onerror=alert(1)> #?.b3d"
UNIT = "objects3d/stoker.3do"
PORTRAIT_EYE = [90, 20, 70]
PORTRAIT_TARGET = [0, 0, 50]
ROUTE = "cab-light.csv"


def until(page, is_true):
    for _ in range(400):
        if is_true():
            return
        page.wait_for_timeout(50)
    raise AssertionError(f"it never happened at {page.url}: {page.inner_text('#error')}")


def on_canvas(page):
    return page.locator("#picture").evaluate("canvas => canvas.toDataURL()")


def shown(page):
    expect(page.locator("#picture")).to_have_attribute("aria-busy", "false")
    return on_canvas(page)


def option(page, name):
    return parse_qs(urlsplit(page.url).query).get(name)


@contextmanager
def changing(page, name=None):
    """Requires that the picture changes, and with it an option in the URL."""
    picture = shown(page)
    value = option(page, name)
    yield
    until(page, lambda: shown(page) != picture and (name is None or option(page, name) != value))


def open_model(page, query):
    page.goto(f"{url}?model={query}")
    expect(page.locator("#facts")).to_contain_text("triangle")


def copied(page, button):
    page.evaluate("navigator.clipboard.writeText('')")
    page.get_by_role("button", name=button).press("Enter")
    until(page, lambda: page.evaluate("navigator.clipboard.readText()"))
    return page.evaluate("navigator.clipboard.readText()")


def take_away(page):
    """The command, the plan entry and the saved file all give the pixels of the page."""
    # A canvas keeps translucent pixels premultiplied, so the background is opaque.
    assert option(page, "background")
    expected = pixels(shown(page))
    assert (expected != expected[0, 0]).any()
    environment = {**os.environ, "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as name:
        away = Path(name)
        (away / "polykiln.toml").write_text(copied(page, "Copy plan entry"))
        for command in (copied(page, "Copy command"), "polykiln run"):
            subprocess.run(["sh", "-c", command], cwd=away, env=environment, check=True)
        with page.expect_download() as download:
            page.get_by_role("link", name="Save picture").press("Enter")
        download.value.save_as(away / "saved.png")
        files = list(away.rglob("*.png"))
        assert len(files) == 3, files
        for file in files:
            assert (pixels(file) == expected).all(), file


def browse(page):
    page.goto(url)
    cards = page.locator("#cards figure")
    expect(cards.first.locator("canvas")).to_have_js_property("width", 192)
    at_first = cards.count()
    assert at_first < 200, "only the cards near the screen are made"
    expect(cards.last.locator("canvas")).to_have_js_property("width", 1)
    scroll_to(page, cards.nth(at_first))

    page.fill("#search", "ONERROR img")
    expect(cards).to_have_count(1)
    page.get_by_role("link", name=HOSTILE_NAME).click()
    expect(page.get_by_role("heading")).to_have_text(HOSTILE_NAME)
    expect(page.locator("#warnings")).to_contain_text("</script>.png")
    expect(page.locator("#textures .error")).to_have_text("</script>.png (missing)")
    with changing(page, "background"):
        page.fill("#field-background", "203040")
        page.keyboard.press("Enter")
    take_away(page)
    page.go_back()
    page.go_back()
    expect(page.locator("#search")).to_have_value("ONERROR img")
    expect(cards).to_have_count(1)


def browse_packed_files(page):
    for search, name in (("pottery", "pottery.wmo"), ("w3x", "00000.mdx"), ("ufo", "stoker.3do")):
        page.goto(packed_url)
        page.fill("#search", search)
        card = page.locator("#cards figure")
        expect(card).to_contain_text([name])
        expect(card.locator("canvas")).to_have_js_property("width", 192)
        card.get_by_role("link").click()
        expect(page.locator("#facts")).to_contain_text("triangle")
        take_away(page)


def search_many_names(page):
    catalogue = page.request.get(f"{url}catalogue").json()
    catalogue["models"] = [f"world/{index // 100}/model{index}.m2" for index in range(100_000)]
    page.route("**/catalogue*", lambda route: route.fulfill(json=catalogue))
    page.goto(url)
    expect(page.locator("#count")).to_have_text("100,000 models")
    page.locator("#search").press_sequentially("model9999")
    expect(page.locator("#count")).to_have_text("11 of 100,000 models")
    page.unroute_all()


def drag(page, button="left"):
    page.mouse.move(300, 300)
    page.mouse.down(button=button)
    page.mouse.move(340, 320, steps=3)
    page.mouse.up(button=button)


def use_the_mouse(page):
    open_model(page, f"{UNIT}&background=203040")
    first = shown(page)
    with changing(page, "yaw"):
        drag(page)
    turned = shown(page)
    page.reload()
    until(page, lambda: shown(page) == turned)
    page.go_back()
    until(page, lambda: shown(page) == first)

    with changing(page, "zoom"):
        page.mouse.wheel(0, -100)
    with changing(page, "eye"):
        drag(page, "right")
    with changing(page, "clip"):
        page.select_option("#clip", "walk")
    paused = shown(page)
    page.click("#play")
    until(page, lambda: on_canvas(page) != paused)
    page.get_by_role("button", name="Pause").click()
    with changing(page, "time"):
        page.fill("#time", "0.123")
    with changing(page, "team"):
        page.fill("#field-team", "3")
        page.keyboard.press("Enter")
    page.click("#parts summary")
    with changing(page, "hide"):
        page.locator("#parts").get_by_label("larm").uncheck()
    take_away(page)
    page.screenshot(path=screenshots / "viewer.png")


def ask_why(page):
    open_model(page, "koi.x&size=300")
    page.click("#picture")
    expect(page.locator("#why article").first).to_contain_text("Shown")
    page.click("#rules summary")
    with changing(page, "disable-rule"):
        page.locator("#rules").get_by_label("x.front-faces").uncheck()
    with changing(page, "disable-rule"):
        page.locator("#why article", has_text="Turned off").get_by_label("x.front-faces").click()
    with changing(page, "look"):
        page.select_option("#field-look", "studio")


def walk(page):
    open_model(page, "world/wmo/pottery.wmo&size=200&background=000000")
    page.select_option("#mode", "walk")
    with changing(page, "eye"):
        page.press("#picture", "w")
    page.click("#settings summary")
    with changing(page, "set"):
        page.get_by_label("wow.doodads", exact=True).fill("none")
        page.keyboard.press("Enter")
    take_away(page)


def camera(page):
    return [[float(number) for number in option(page, name)[0].split(",")] for name in ("eye", "target")]


def look_around(page):
    open_model(page, "world/wmo/pottery.wmo&size=200&eye=-20,0,2&target=0,0,2")
    page.select_option("#mode", "walk")
    with changing(page, "target"):
        drag(page)
    # The scene follows the hand to the right and down, so the camera turns to the left (+y) and up (+z).
    eye, target = camera(page)
    assert eye == [-20, 0, 2] and target[1] > 0 and target[2] > 2, (eye, target)
    with changing(page, "eye"):
        page.press("#picture", "w")
    assert math.isclose(math.dist(eye, camera(page)[0]), 2, rel_tol=1e-3)


def keep_special_views(page):
    open_model(page, f"{UNIT}&view=game")
    drag(page, "right")
    with changing(page, "yaw"):
        drag(page)
    assert option(page, "view") == ["game"] and not option(page, "eye") and not option(page, "pitch"), page.url

    open_model(page, "brazier.mdl&preset=wc3-icon")
    with changing(page, "eye"):
        drag(page)
    # It goes round the target of the model's portrait camera.
    eye, target = camera(page)
    assert math.dist(target, PORTRAIT_TARGET) < 0.01, target
    assert math.isclose(math.dist(eye, target), math.dist(PORTRAIT_EYE, PORTRAIT_TARGET), rel_tol=1e-3)


def follow_the_track(page):
    open_model(page, "stations.csv&size=200&set=bve.station=Far")
    with changing(page, "set"):
        page.press("#picture", "w")
    expect(page.locator("#error")).to_be_hidden()
    assert "bve.position=110" in option(page, "set"), page.url
    page.click("#settings summary")
    with changing(page, "set"):
        page.get_by_label("bve.station", exact=True).fill("Near")
        page.keyboard.press("Enter")
    assert option(page, "set") == ["bve.station=Near"], page.url


def ride(page):
    open_model(page, f"{ROUTE}&size=200&view=cab&set=bve.train=./coupler-gaps/train.dat")
    page.click("#picture")
    expect(page.locator("#marker")).to_be_visible()
    with changing(page, "set"):
        page.press("#picture", "w")
    with changing(page, "yaw"):
        page.press("#picture", "d")
        page.press("#picture", "ArrowLeft")
    expect(page.locator("#error")).to_be_hidden()
    page.fill("#field-size", "20")
    page.keyboard.press("Enter")
    expect(page.locator("#marker")).to_be_hidden()


def follow_the_files(page):
    open_model(page, "live.b3d&size=64")

    def middle():
        return [bool(channel) for channel in pixels(shown(page))[32, 32, :3]]

    assert middle() == [True, False, False]
    Image.new("RGB", (2, 2), "blue").save(folder / "live.png")
    until(page, lambda: middle() == [False, False, True])
    (folder / "live.b3d").write_text("")
    expect(page.locator("#error")).to_contain_text("live.b3d")
    (folder / "live.b3d").write_text("[MeshBuilder]\nCube 1\nColor 0,255,0")
    expect(page.locator("#error")).to_be_hidden()
    until(page, lambda: middle() == [False, True, False])


def use_only_keys(page):
    page.goto(url)
    expect(page.locator("#count")).to_contain_text("models")
    tab_to(page, "#search")
    page.keyboard.type("koi.x")
    expect(page.locator("#cards a")).to_have_count(1)
    tab_to(page, "#cards a")
    page.keyboard.press("Enter")
    expect(page.locator("#facts")).to_contain_text("triangle")
    for key, name in (("ArrowLeft", "yaw"), ("+", "zoom"), (".", "time"), ("Shift+ArrowUp", "eye"), ("0", "eye")):
        with changing(page, name):
            page.keyboard.press(key)
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Pause")
    page.keyboard.press("Enter")
    expect(page.locator("#why article").first).to_contain_text(re.compile(r"face \d+"))
    tab_to(page, "#field-background")
    with changing(page, "background"):
        page.keyboard.type("ffffff\n")
    take_away(page)


def use_touch(page):
    page.goto(f"{url}?search=brazier")
    page.get_by_role("link", name="brazier.mdl").tap()
    expect(page.locator("#facts")).to_contain_text("triangle")
    assert fits_the_width(page)
    devtools = page.context.new_cdp_session(page)
    top = page.locator("#picture").bounding_box()["y"]

    def touch(*places):
        for index, fingers in enumerate(places):
            points = [{"x": x, "y": top + 100} for x in fingers]
            devtools.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if index else "touchStart", "touchPoints": points}
            )
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    with changing(page, "yaw"):
        touch([100], [130], [160])
    page.screenshot(path=screenshots / "viewer-phone.png")
    with changing(page, "eye"):
        touch([150, 200], [130, 220], [110, 240])
    page.tap("#picture")
    expect(page.locator("#marker")).to_be_visible()


with quiet_page(url, packed_url, permissions=["clipboard-read", "clipboard-write"]) as desktop:
    for task in (
        browse,
        browse_packed_files,
        search_many_names,
        use_the_mouse,
        ask_why,
        walk,
        look_around,
        keep_special_views,
        follow_the_track,
        ride,
        follow_the_files,
        use_only_keys,
    ):
        task(desktop)
with quiet_page(url, **PHONE) as phone:
    use_touch(phone)
print("the viewer agrees")
