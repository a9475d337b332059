"""Loads FOLDER/cut.json with PixiJS, and prints the number of frames of each animation that it finds.

usage: clip_names.py FOLDER SCREENSHOT_FOLDER NODE_MODULES
"""

import sys
from pathlib import Path

from browser import quiet_page, serve

folder, _, modules = map(Path, sys.argv[1:])
origin = serve(folder)
with quiet_page(origin) as page:
    page.goto(origin)
    page.add_script_tag(path=modules / "pixi.js/dist/pixi.js")
    counts = page.evaluate(
        """async () => Object.entries((await PIXI.Assets.load("cut.json")).animations)
            .map(([name, textures]) => `${name}:${new PIXI.AnimatedSprite(textures).totalFrames}`)"""
    )
print("PixiJS agrees:", *sorted(counts))
