"""Models from bytes and mappings, loaders, errors and warnings."""

import io
import os
import pickle
import random
import shutil
import zipfile
from pathlib import Path

import numpy as np
import polykiln
import pytest
from conftest import BRAZIER, CUBE, KOI, MODELS, UNIT, files_in
from PIL import Image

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


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, io.BytesIO])
def test_bytes_take_their_textures_from_assets_on_the_disk(kind):
    data = Path(BRAZIER).read_bytes()
    assert polykiln.open(kind(data), assets="wc3").render() == polykiln.open(BRAZIER).render()
    assert polykiln.open(data).render().warnings[0].kind == "missing-texture"


def test_a_model_in_memory_reads_nothing_else_from_the_disk(samples):
    Path("a.png").write_bytes(png(RED))
    from_root = Path(*samples.parts[1:], "a.png")
    for path in ("a.png", samples / "a.png", from_root, f"../{from_root}", f"../../{from_root}"):
        assert not polykiln.open(CARD.format(path).encode(), "a.b3d").info().textures[0].found, path


def test_the_one_model_of_a_zip_file_is_found():
    files = {
        "mod/": b"",
        "__MACOSX/._stoker.3do": b"\0\5",
        **{f"mod/{name}": data for name, data in files_in("ta").items()},
    }
    assert polykiln.open(files).render() == polykiln.open(UNIT).render()


def sdz(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, contents in files.items():
            writer.writestr(name, contents)
    return archive.getvalue()


def test_the_models_of_an_archive_in_memory():
    files = {"mod.sdz": sdz(files_in("ta")), "cube.b3d": CUBE, "notes.txt": ""}
    assert polykiln.find(files) == [Path("cube.b3d"), Path("mod.sdz/objects3d/stoker.3do")]
    assert polykiln.open(files, "mod.sdz/objects3d/stoker.3do").info().triangles == polykiln.open(UNIT).info().triangles


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="needs Linux")
def test_a_loader_lets_go_of_uploaded_archives():
    def resident_bytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    loader = polykiln.Loader()
    upload = {"mod.sdz": sdz({"cube.b3d": CUBE, "padding": bytes(4 << 20)})}
    before = resident_bytes()
    for _ in range(50):
        loader.open(upload, "mod.sdz/cube.b3d")
    assert resident_bytes() - before < 10 * len(upload["mod.sdz"])


def test_an_upload_does_not_hide_assets_on_the_disk():
    assert polykiln.open({"a.mdl": Path(BRAZIER).read_bytes(), "wc3/readme": ""}, assets="wc3").render().warnings == []


def test_a_model_keeps_its_files_when_the_working_folder_changes(monkeypatch):
    expected = polykiln.open(BRAZIER).render(team=2)
    model = polykiln.open(BRAZIER)
    monkeypatch.chdir("x")
    assert model.render(team=2) == expected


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
        (lambda: polykiln.find("absent"), FileNotFoundError, "absent"),
        (lambda: polykiln.find(b"MPQ"), TypeError, "a path or a mapping"),
        (lambda: polykiln.open(KOI, timeout=3), TypeError, "but of `Loader`"),
        (lambda: polykiln.open("x"), polykiln.FileError, "folder"),
        (lambda: polykiln.open("a\0b"), polykiln.FileError, "cannot read"),
        (lambda: polykiln.open(KOI, assets="absent"), polykiln.MissingFileError, "absent"),
        (lambda: polykiln.open(CUBE.encode()), polykiln.UnsupportedError, "give `name`"),
        (lambda: polykiln.open(b"MDLXVERS\xff\xff\xff\x7f"), polykiln.MalformedError, "model"),
        (lambda: polykiln.open(KOI).render(size=10**6), polykiln.LimitError, "size"),
        (lambda: polykiln.Loader(timeout=1e-6).open(KOI), TimeoutError, "timeout"),
        (lambda: polykiln.open(KOI, shadow_opacty=1), TypeError, "did you mean `shadow_opacity`"),
        (lambda: polykiln.open(KOI).render(frames=None), TypeError, "not an option of this call, but of `turntable`"),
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
        (
            lambda: polykiln.open({"a.b3d": CUBE, "b.b3d": CUBE}),
            ValueError,
            r"\(a.b3d, b.b3d\): choose one with `name`",
        ),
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
    assert (type(copy), str(copy), copy.path) == (type(caught.value), str(caught.value), Path.cwd() / "absent.x")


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
