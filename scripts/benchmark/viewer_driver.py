"""Has F3D draw models at 256 pixels without anti-aliasing: `viewer_driver.py FOLDER FRAMES MODEL...`.

It writes `FOLDER/STEM-FRAME.png`, turning the camera once over the frames.
"""

import sys
from pathlib import Path

import f3d

folder, frames = Path(sys.argv[1]), int(sys.argv[2])
f3d.Engine.autoload_plugins()
engine = f3d.Engine.create_egl()
engine.window.size = (256, 256)
for model in map(Path, sys.argv[3:]):
    engine.scene.clear()
    engine.scene.add(model)
    for frame in range(frames):
        engine.window.render_to_image(True).save(folder / f"{model.stem}-{frame}.png")
        engine.window.camera.azimuth(360 / frames)
