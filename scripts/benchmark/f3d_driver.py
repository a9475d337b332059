"""Has F3D draw models at 256 pixels in one look: `f3d_driver.py plain|effects FOLDER FRAMES MODEL...`.

`effects` turns on ambient occlusion and anti-aliasing. It writes `FOLDER/STEM-FRAME.png`, turning the camera once over the frames.
"""

import sys
from pathlib import Path

import f3d

look = sys.argv[1]
folder = Path(sys.argv[2])
frames = int(sys.argv[3])
f3d.Engine.autoload_plugins()
engine = f3d.Engine.create_egl()
engine.window.size = (256, 256)
if look == "effects":
    engine.options["render.effect.ambient_occlusion"] = True
    engine.options["render.effect.antialiasing.mode"] = "fxaa"
for model in map(Path, sys.argv[4:]):
    engine.scene.clear()
    engine.scene.add(model)
    for frame in range(frames):
        engine.window.render_to_image(True).save(folder / f"{model.stem}-{frame}.png")
        engine.window.camera.azimuth(360 / frames)
