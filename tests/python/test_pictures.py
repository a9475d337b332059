"""Pictures in numpy, Pillow, notebooks, pickles and files."""

import io
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import polykiln
import pytest
from conftest import CUBE, KOI, UNIT
from PIL import Image

pytestmark = pytest.mark.usefixtures("samples")


@pytest.fixture
def picture(samples):
    return polykiln.open(KOI).render(size=(40, 30))


def test_numpy_and_pillow_get_the_pixels_of_the_png(picture):
    expected = np.asarray(Image.open(io.BytesIO(picture.encode())))
    array = np.asarray(picture)
    assert (array.shape, array.dtype, picture.size) == ((30, 40, 4), np.uint8, (40, 30))
    assert (array == expected).all() and (np.asarray(Image.fromarray(picture)) == expected).all()
    array[:] = 0
    assert picture.tobytes() == expected.tobytes()


def test_the_package_needs_neither():
    script = f"import polykiln; polykiln.types.Info; polykiln.open({KOI!r}).render().warnings; import sys; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "polykiln.types" in modules and not {"numpy", "PIL", "pytest", "typing_extensions"} & set(modules)


def test_arrays_and_images_become_pictures(picture):
    array = np.asarray(picture)
    assert polykiln.Picture(array) == polykiln.Picture(Image.fromarray(array)) == picture
    assert polykiln.Picture(array[::-1]) != picture
    assert polykiln.Picture(Image.new("RGB", (2, 1), (1, 2, 3))).tobytes() == bytes([1, 2, 3, 255] * 2)
    assert polykiln.Picture(Image.new("CMYK", (1, 1), (255, 0, 0, 0))).tobytes() == bytes([0, 255, 255, 255])
    assert polykiln.Picture(picture.encode("webp")).compare(picture).pixels == 0
    for other in (array.astype("f4"), array[0], b"text", np.zeros((0, 0, 4), "u1"), 5):
        with pytest.raises(polykiln.Error):
            polykiln.Picture(other)


def test_comparison_counts_pixels_beyond_the_levels():
    golden = np.full((4, 4, 3), 100, "u1")
    changed = golden.copy()
    changed[0, :3, 1] += np.array([2, 3, 9], "u1")
    differences = [polykiln.Picture(changed).compare(golden, levels) for levels in (0, 2, 9)]
    assert [(difference.pixels, difference.levels) for difference in differences] == [(3, 9), (2, 9), (0, 0)]
    assert differences[0] and not differences[2]


def test_a_notebook_gets_a_png(picture):
    model = polykiln.open(KOI, size=32)
    assert picture._repr_png_() == picture.encode("png")
    assert Image.open(io.BytesIO(model.turntable(frames=3)._repr_png_())).n_frames == 3
    sheet = model.sheet(frames=1)
    assert sheet._repr_png_() == sheet.pages()[0].encode()


def test_a_turntable_is_a_sequence_of_its_frames():
    turntable = polykiln.open(KOI, size=32).turntable(frames=3, fps=5)
    assert (len(turntable), turntable.fps) == (3, 5)
    assert list(turntable) == [turntable[0], turntable[1], turntable[-1]] == list(reversed(turntable))[::-1]
    assert turntable[0] != turntable[1] and turntable[::-2] == [turntable[2], turntable[0]]
    for index in (3, -4):
        with pytest.raises(IndexError):
            turntable[index]


def test_a_pickle_keeps_the_warnings_the_palette_and_the_preset():
    picture = polykiln.open(UNIT, preset="ta-unitpic", clip="fly").render()
    copy = pickle.loads(pickle.dumps(picture))
    assert copy.warnings == picture.warnings != []
    assert (copy.encode(), copy.encode("gaf")) == (picture.encode("pcx"), picture.encode("gaf"))


def test_another_programs_file_is_replaced_only_on_request(picture):
    Image.new("RGB", (1, 1)).save("photo.png")
    Path("s.json").write_text("{}")
    with pytest.raises(polykiln.InvalidOptionError, match="photo.png.*overwrite"):
        picture.save("photo.png")
    with pytest.raises(polykiln.InvalidOptionError, match="s.json"):
        polykiln.open(CUBE.encode(), "cube.b3d").sheet(size=16).save("s.png")
    assert Image.open("photo.png").size == (1, 1) and not Path("s.png").exists()
    picture.save("photo.png", overwrite=True)
    picture.save("photo.png")
    assert polykiln.Picture("photo.png") == picture
