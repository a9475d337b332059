"""Loads the sheets of tests/it/sheet_readers.rs with PixiJS and Phaser, and compares each frame with the loose one.

usage: engines.py FOLDER SCREENSHOT_FOLDER NODE_MODULES
"""

import json
import sys
from pathlib import Path

from browser import pixels, quiet_page, serve

folder, _, modules = map(Path, sys.argv[1:])
anchor = next(iter(json.loads((folder / "one.json").read_text())["frames"].values()))["anchor"]
loose = {path.stem: pixels(path) for path in (folder / "loose").rglob("*.png")}
assert len(loose) == 16 and (folder / "many-1.json").exists()

# Each script puts a sprite's pivot at its position in the cell, and returns the cell as the engine draws it.
PIXI = """async ([file, x, y]) => {
    const first = await PIXI.Assets.load(file), cells = {};
    for (const sheet of [first, ...first.linkedSheets]) {
        for (const [name, textures] of Object.entries(sheet.animations)) {
            textures.forEach((texture, number) => {
                const sprite = new PIXI.Sprite(texture), { frame } = texture;
                sprite.position.set(x, y);
                const canvas = Object.assign(document.createElement("canvas"), { width: 48, height: 48 });
                const corner = sprite.toGlobal({ x: sprite.visualBounds.minX, y: sprite.visualBounds.minY });
                canvas.getContext("2d").drawImage(texture.source.resource, frame.x, frame.y, frame.width, frame.height,
                    Math.round(corner.x), Math.round(corner.y), frame.width, frame.height);
                cells[`${name}_00${number}`] = canvas.toDataURL();
            });
        }
    }
    await PIXI.Assets.unload(file);
    return cells;
}"""
PHASER = """([kind, x, y]) => new Promise(done => new Phaser.Game({
    type: Phaser.CANVAS, width: 48, height: 48, transparent: true, antialias: false, roundPixels: false,
    banner: false, audio: { noAudio: true },
    scene: {
        preload() {
            if (kind === "multiatlas") this.load.multiatlas("s", "many.multiatlas.json");
            else this.load[kind]("s", "one.png", kind === "atlas" ? "one.json" : "one.aseprite.json");
        },
        async create() {
            const frames = kind === "aseprite"
                ? this.anims.createFromAseprite("s").flatMap(({ key, frames }) =>
                    frames.map((frame, number) => [`${key}_00${number}`, frame.textureFrame]))
                : this.textures.get("s").getFrameNames().map(name => [name.split("/")[1], name]);
            const sprite = this.add.sprite(x, y, "s"), cells = {};
            for (const [name, frame] of frames) {
                sprite.setFrame(frame);
                await new Promise(drawn => this.game.events.once("postrender", drawn));
                cells[name] = this.game.canvas.toDataURL();
            }
            this.game.destroy(true);
            done(cells);
        },
    },
}))"""


origin = serve(folder)
cases = [(PIXI, "one.json"), (PIXI, "many.json"), (PHASER, "atlas"), (PHASER, "multiatlas"), (PHASER, "aseprite")]
with quiet_page(origin) as page:
    for script, source in cases:
        page.goto(origin)
        page.add_script_tag(path=modules / ("pixi.js/dist/pixi.js" if script is PIXI else "phaser/dist/phaser.js"))
        cells = page.evaluate(script, [source, round(anchor["x"] * 48), round(anchor["y"] * 48)])
        assert cells.keys() == loose.keys(), (source, list(cells))
        for name, cell in cells.items():
            assert (pixels(cell) == loose[name]).all(), (source, name)
print("every frame agrees")
