"""Decodes animations with Pillow, and compares them with the same frames as numbered PNGs.

usage: animation.py FPS FRAME_FOLDER FILE...
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

fps = float(sys.argv[1])
folder = Path(sys.argv[2])
files = sys.argv[3:]
expected = [np.asarray(Image.open(path)).astype(int) for path in sorted(folder.iterdir())]

for name in files:
    animation = Image.open(name)
    is_gif = animation.format == "GIF"
    assert animation.n_frames == len(expected) and animation.info["loop"] == 0, name
    elapsed = 0
    colours = set()
    for number, (frame, want) in enumerate(zip(ImageSequence.Iterator(animation), expected, strict=True)):
        got = np.asarray(frame.convert("RGBA")).astype(int)
        elapsed += frame.info["duration"]
        assert abs(elapsed - (number + 1) * 1000 / fps) <= (5 if is_gif else 0.5), (name, number, elapsed)
        if is_gif:
            solid = want[..., 3] >= 128
            assert ((got[..., 3] == 255) == solid).all(), (name, number)
            assert np.abs(got - want)[solid][:, :3].mean() < 3, (name, number)
            colours |= set(map(tuple, got[solid]))
        else:
            assert (got == want).all(), (name, number)
    assert len(colours) <= 255, "one palette serves all frames"

print(f"{len(files)} files agree")
