"""Thumbnails of S3O models that share one large pair of textures, against those of the 3DO corpus."""

import shutil
import struct
from pathlib import Path

from batches import best
from PIL import Image

from common import CORPUS, Bench, header, row

SIDE = 2048
COPIES = 12
TEXTURE_NAMES_FIELD = 44


def write_game(folder: Path) -> Path:
    """Writes copies of the corpus's models that all name one atlas, and returns one of them."""
    shutil.rmtree(folder, ignore_errors=True)
    for name in ("objects3d", "unittextures"):
        (folder / name).mkdir(parents=True)
    source = Image.open(CORPUS / "s3o/war-machines/unittextures/kicucom.tga").convert("RGBA")
    tiled = Image.new("RGBA", (SIDE, SIDE))
    for y in range(0, SIDE, source.height):
        for x in range(0, SIDE, source.width):
            tiled.paste(source, (x, y))
    tiled.save(folder / "unittextures/colour.dds", pixel_format="DXT5")
    tiled.putalpha(255)
    tiled.point(lambda value: value if value == 255 else value // 4).save(
        folder / "unittextures/other.dds", pixel_format="DXT5"
    )

    for index, model in enumerate(sorted((CORPUS / "s3o").rglob("*.s3o"))):
        file = bytearray(model.read_bytes())
        struct.pack_into("<II", file, TEXTURE_NAMES_FIELD, len(file), len(file) + len(b"colour.dds\0"))
        for copy in range(COPIES):
            (folder / f"objects3d/{index}-{copy}.s3o").write_bytes(file + b"colour.dds\0other.dds\0")
    return folder / "objects3d/0-0.s3o"


def run(bench: Bench) -> None:
    game = bench.work / "atlas"
    model = write_game(game)
    output = ("-o", bench.work / "thumbs/")
    _, [alone] = best(bench, "thumb", model, *output)
    s3o_ms, s3o_jobs = best(bench, "thumb", game, *output)
    ta_ms, ta_jobs = best(bench, "thumb", CORPUS / "ta", "--exclude=weapon_medsl.3do", *output)
    _, in_turn = best(bench, "thumb", game, "--jobs=1", *output)

    decodings = sum(job["load"] > alone["load"] / 2 for job in in_turn)
    s3o_rate = len(s3o_jobs) / s3o_ms * 1e3
    ta_rate = len(ta_jobs) / ta_ms * 1e3
    header("Models", "Decoding, ms", "Jobs that decode", "Thumbnails a second", "The 3DO corpus", "Ratio")
    row(
        len(s3o_jobs),
        f"{alone['load']:.0f}",
        decodings,
        f"{s3o_rate:.0f}",
        f"{ta_rate:.0f}",
        f"{s3o_rate / ta_rate:.2f}",
    )
    if decodings != 1:
        bench.faults.append(f"the atlas was decoded {decodings} times")
