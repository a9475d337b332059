"""Models from bytes and mappings, loaders, errors and warnings."""

import pickle
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import BRAZIER, CUBE, KOI, MODELS, UNIT, files_in
from PIL import Image

import polykiln

pytestmark = pytest.mark.usefixtures("samples")

CARD = "[MeshBuilder]\nCube 1\nLoad {}"
RED, BLUE = (255, 0, 0), (0, 0, 255)


def png(colour):
    return polykiln.Picture(Image.new("RGB", (2, 2), colour)).encode()


def colour_of(model, **options):
    return tuple(np.asarray(model.render(size=16, unlit=True, **options))[8, 8, :3])


@pytest.mark.parametrize("model", MODELS)
def test_a_mapping_is_like_the_folder(model):
    folder, name = model.split("/", 1)
    expected = polykiln.open(model).render(size=64)
    files = files_in(folder)
    shutil.rmtree(folder)
    picture = polykiln.open(files, name).render(size=64)
    assert picture == expected and picture.warnings == []


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_bytes_take_their_textures_from_assets_on_the_disk(kind):
    data = kind(Path(BRAZIER).read_bytes())
    assert polykiln.open(data, assets="wc3").render() == polykiln.open(BRAZIER).render()
    assert polykiln.open(data).render().warnings[0].kind == "missing-texture"


def test_a_model_in_memory_reads_nothing_else_from_the_disk(samples):
    Path("a.png").write_bytes(png(RED))
    from_root = Path(*samples.parts[1:], "a.png")
    for path in ("a.png", samples / "a.png", from_root, f"../{from_root}", f"../../{from_root}"):
        assert not polykiln.open(CARD.format(path).encode(), "a.b3d").info().textures[0].found, path


def test_options_name_files_in_the_mapping_or_on_the_disk():
    Path("disk.png").write_bytes(png(RED))
    model = polykiln.open({"cube.b3d": CUBE, Path("skies/day.png"): png(BLUE)})
    for backdrop, colour in (("skies/day.png", BLUE), ("disk.png", RED)):
        assert tuple(np.asarray(model.render(backdrop=backdrop))[0, 0, :3]) == colour


def test_a_loader_shares_files_of_the_disk_and_keeps_mappings_apart():
    Path("game").mkdir()
    Path("game/a.png").write_bytes(png(RED))
    loader = polykiln.Loader(assets=Path("game"), cache_bytes=1 << 24)
    card = {"a.b3d": CARD.format("a.png")}
    assert colour_of(loader.open(card)) == RED
    for colour in (BLUE, (0, 255, 0)):
        assert colour_of(loader.open({**card, "a.png": png(colour)})) == colour
    Path("game/a.png").write_bytes(png(BLUE))
    assert colour_of(loader.open(card)) == RED
    assert colour_of(polykiln.Loader(assets=["game"]).open(card)) == BLUE


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda: polykiln.open("absent.x"), FileNotFoundError, "absent.x"),
        (lambda: polykiln.open("x"), polykiln.FileError, "folder"),
        (lambda: polykiln.open("a\0b"), polykiln.FileError, "cannot read"),
        (lambda: polykiln.open(KOI, assets="absent"), polykiln.MissingFileError, "absent"),
        (lambda: polykiln.open(CUBE.encode()), polykiln.UnsupportedError, "give `name`"),
        (lambda: polykiln.open(b"MDLXVERS\xff\xff\xff\x7f"), polykiln.MalformedError, "model"),
        (lambda: polykiln.open(KOI).render(size=10**6), polykiln.LimitError, "size"),
        (lambda: polykiln.Loader(timeout=1e-6).open(KOI), TimeoutError, "timeout"),
        (lambda: polykiln.open(KOI, shadow_opacty=1), TypeError, "did you mean `shadow_opacity`"),
        (lambda: polykiln.open(KOI).render(frames=None), TypeError, "unknown option `frames`"),
        (lambda: polykiln.open(KOI).render(pitch=100), ValueError, "`pitch`: expected a number from -90 to 90"),
        (lambda: polykiln.open(KOI).render(yaw=float("nan")), ValueError, "`yaw`"),
        (lambda: polykiln.open(KOI).render(size=object()), TypeError, "`size`: expected .*, and not object"),
        (lambda: polykiln.open(KOI).render(background=203040), ValueError, "`background`: expected a colour"),
        (lambda: polykiln.open(KOI).render(background=(0.1, 0.2, 1.0)), ValueError, "expected a colour"),
        (lambda: polykiln.open(KOI).render(set={"x.profil": "d3d9"}), ValueError, "did you mean `x.profile`"),
        (lambda: polykiln.open(KOI).render(attach={"a": {"scale": 2}}), ValueError, "needs the key `model`"),
        (lambda: polykiln.open(KOI).render().encode("jpg", quality=500), ValueError, "`quality`"),
        (lambda: polykiln.open(KOI).render().save("a"), ValueError, "give `format`"),
        (lambda: polykiln.open(KOI).explain(pixel=(-1, 0)), ValueError, "`pixel`"),
        (lambda: polykiln.open({"a.x": b"", "b.x": b""}), ValueError, r"\(a.x, b.x\): choose one with `name`"),
        (lambda: polykiln.open({"a.x": None}), TypeError, "a.x: expected bytes or text"),
        (lambda: polykiln.open(7), TypeError, "a path, bytes or a mapping"),
        (lambda: polykiln.lineup([KOI]), TypeError, "expected models"),
        (lambda: polykiln.sheet([]), ValueError, "at least one model"),
    ],
)
def test_errors(call, error, text):
    with pytest.raises(error, match=text) as caught:
        call()
    assert isinstance(caught.value, polykiln.Error)


def test_an_error_keeps_its_path_in_a_pickle():
    with pytest.raises(polykiln.MissingFileError) as caught:
        polykiln.open("absent.x")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy), copy.path) == (polykiln.MissingFileError, str(caught.value), Path("absent.x"))


def test_warnings_are_data_on_the_result(capfd):
    model = polykiln.open(KOI, size=16)
    for result in (model.render(clip="fly"), model.turntable(clip="fly", frames=2), model.sheet(clip="fly")):
        assert {warning.kind for warning in result.warnings} == {"fallback"}
        assert "fly" in str(result.warnings[0])
    assert model.warnings == model.render().warnings == []
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("model", [UNIT, KOI, BRAZIER, MODELS[4]])
def test_damaged_bytes_give_a_picture_or_an_error(model):
    generator = random.Random(1)
    original = Path(model).read_bytes()
    for _ in range(100):
        damaged = bytearray(original[: generator.randrange(1, 2 * len(original))])
        for _ in range(4):
            damaged[generator.randrange(len(damaged))] = generator.randrange(256)
        try:
            assert polykiln.open(damaged).render(size=8).width == 8
        except polykiln.Error as error:
            assert not isinstance(error, polykiln.InternalError)
