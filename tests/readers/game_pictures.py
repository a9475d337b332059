"""Compares one picture in every format with its PNG, as Pillow and war3-model (through blp.cjs) decode them.

usage: game_pictures.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

folder = Path(sys.argv[1])
png = Image.open(folder / "a.png").convert("RGBA")


def error_of(got, expected):
    return np.abs(np.asarray(got.convert("RGBa")).astype(int) - np.asarray(expected.convert("RGBa")))


def compare(name, got, expected, colour_levels, alpha_levels):
    """Checks the mean errors of premultiplied colour and of alpha."""
    assert got.size == expected.size, name
    error = error_of(got, expected)
    print(f"{name}: colour {error[..., :3].mean():.2f}, alpha {error[..., 3].mean():.2f}")
    assert error[..., :3].mean() <= colour_levels and error[..., 3].mean() <= alpha_levels, name


def opened(extension):
    return Image.open(folder / f"a.{extension}").convert("RGBA")


compare("tga", opened("tga"), png, 0, 0)
compare("bmp", opened("bmp"), png, 0, 0)
compare("dds", opened("dds"), png, 4, 1)
# Lossy WebP halves the chroma, so its error depends on the picture. It may be twice libwebp's at the same quality.
png.save(folder / "a.libwebp", "webp", quality=90)
compare("webp", opened("webp"), png, 2 * error_of(opened("libwebp"), png)[..., :3].mean(), 0)
# The palette of a unit's PCX is the game's, not one that was chosen for the picture.
over_white = Image.alpha_composite(Image.new("RGBA", png.size, "white"), png)
compare("pcx", opened("pcx"), over_white, 5 if folder.name == "unit" else 2, 0)
for extension in ["blp", "blp2"]:
    # Pillow misreads the alpha of a paletted BLP, which war3-model checks below.
    colours = opened(extension)
    colours.putalpha(png.getchannel("A"))
    compare(extension, colours, png, 2, 0)

level_count = max(png.size).bit_length()
assert len(list(folder.glob("level-*.rgba"))) == level_count
for level in range(level_count):
    if any(side % (1 << level) for side in png.size):
        break
    size = (png.width >> level, png.height >> level)
    decoded = Image.frombytes("RGBA", size, (folder / f"level-{level}.rgba").read_bytes())
    expected = png.convert("RGBa").resize(size, Image.Resampling.BOX).convert("RGBA")
    compare(f"blp level {level}", decoded, expected, 8 if level else 2, 2 if level else 0)

print("all agree")
