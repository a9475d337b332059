"""The package gives the command's bytes and data."""

import dataclasses
import json
import re
import shlex
from pathlib import Path

import numpy as np
import polykiln
import pytest
from conftest import BRAZIER, KOI, MODELS, REPOSITORY, UNIT, command, files_in
from polykiln import types

pytestmark = pytest.mark.usefixtures("samples")


def thumb(model, flags=""):
    return command("thumb", model, "-o", "-", *shlex.split(flags))


def as_json(record):
    return json.loads(json.dumps(dataclasses.asdict(record)))


@pytest.mark.parametrize("model", MODELS)
def test_each_model_format(model):
    assert polykiln.open(model).render().encode() == thumb(model)


@pytest.mark.parametrize("model", [UNIT, BRAZIER, MODELS[3]])
def test_the_goldens_that_the_rust_tests_hold(model):
    golden = REPOSITORY / "golden/samples/pictures" / f"{model}.png"
    assert polykiln.open(model).render().compare(golden).pixels == 0


@pytest.mark.parametrize("name", ["png", "png8", "webp", "jpg", "tga", "bmp", "pcx", "dds", "blp", "blp2", "gaf"])
def test_each_image_format(name):
    assert polykiln.open(UNIT).render(size=64).encode(name) == thumb(UNIT, f"--size 64 --image-format {name}")


@pytest.mark.parametrize(
    ("model", "file", "options", "quality"),
    [
        (KOI, "a.JPG", {}, 40),
        (KOI, "a.webp", {}, 70),
        (KOI, "a.webp", {"preset": "web"}, None),
        (BRAZIER, "a.blp", {"preset": "wc3-icon"}, None),
        (BRAZIER, "a.blp", {"preset": "wow-icon"}, None),
        (UNIT, "a.pcx", {"preset": "ta-unitpic"}, None),
        (KOI, "a.pcx", {"preset": "ta-unitpic", "assets": "ta"}, None),
        (KOI, "a.gaf", {"assets": "ta"}, None),
        (KOI, "a.png", {"preset": "wc3-icon"}, None),
    ],
)
def test_saving_takes_the_format_from_the_name_and_the_preset(model, file, options, quality):
    polykiln.open(model, **options).render().save(Path("ours", file), quality=quality)
    flags = [f"--{key}={value}" for key, value in {**options, "quality": quality}.items() if value]
    command("thumb", model, "-o", f"theirs/{file}", *flags)
    assert files_in("ours")[file] == files_in("theirs")[file]


@pytest.mark.parametrize(
    ("model", "options", "flags"),
    [
        (KOI, {"size": (40, 30), "yaw": -20.5, "unlit": True}, "--size 40x30 --yaw -20.5 --unlit"),
        (KOI, {"unlit": False, "ortho": True, "zoom": None}, "--ortho"),
        (KOI, {"ortho": 3, "model_up": "+z", "model_front": "-y"}, "--ortho=3 --model-up +z --model-front -y"),
        (KOI, {"eye": np.array([3, 1, 2.5], "f4"), "target": [0, 0, 0]}, "--eye 3,1,2.5 --target 0,0,0"),
        (KOI, {"size": np.int64(32), "time": np.float64(1e-7), "clip": 1}, "--size 32 --time 1e-7 --clip 1"),
        (KOI, {"background": (1, 2, 255), "ambient": "#402010"}, "--background 0102ff --ambient 402010"),
        (KOI, {"background": ("ffffff", (0, 0, 64))}, "--background ffffff-000040"),
        (KOI, {"overlay": ["bounds", "axes"]}, "--overlay bounds,axes"),
        (KOI, {"disable_rule": "x.front-faces"}, "--disable-rule x.front-faces"),
        (KOI, {"look": "studio", "size": 48, "ground": (9, 99, 9)}, "--look studio --size 48 --ground 096309"),
        (UNIT, {"hide": ("larm", "rarm"), "team": 3}, "--hide larm --hide rarm --team 3"),
        (BRAZIER, {"team": (0, 255, 0), "set": {"wc3.emitters": False}}, "--team 00ff00 --set wc3.emitters=off"),
        (BRAZIER, {"set": ["wc3.seed=4", {"wc3.density": 0.5}]}, "--set wc3.seed=4 --set wc3.density=0.5"),
        (UNIT, {"attach": {"larm": Path(BRAZIER)}}, f"--attach larm={BRAZIER}"),
        (
            UNIT,
            {"attach": {"larm": {"model": KOI, "scale": 9, "offset": (0, 1, 2)}}},
            f"--attach larm={KOI},scale=9,offset=0:1:2",
        ),
    ],
)
def test_natural_values(model, options, flags):
    expected = thumb(model, flags)
    assert expected != thumb(model)
    assert polykiln.open(model).render(**options).encode() == expected
    assert polykiln.open(model, **options).render().encode() == expected


def test_a_call_overrides_the_models_options_for_that_call_only():
    model = polykiln.open(UNIT, size=32, view="top", hide="larm")
    exact = "--size 32 --eye 50,50,50 --hide larm --hide rarm"
    assert model.render(eye=(50, 50, 50), hide="rarm").encode() == thumb(UNIT, exact)
    assert model.render().encode() == thumb(UNIT, "--size 32 --view top --hide larm")


@pytest.mark.parametrize(("name", "quality"), [("gif", None), ("png", None), ("webp", None), ("webp", 60)])
def test_turntables(name, quality):
    turntable = polykiln.open(KOI, size=48).turntable(frames=6, fps=12)
    turntable.save(f"ours.{name}", quality=quality)
    flags = ["--quality", quality] if quality else []
    command("turntable", KOI, "--size=48", "--frames=6", "--fps=12", "-o", f"theirs.{name}", *flags)
    assert Path(f"ours.{name}").read_bytes() == Path(f"theirs.{name}").read_bytes()
    assert turntable.encode(name, quality=quality) == Path(f"theirs.{name}").read_bytes()


def test_sheets():
    options = {"size": 32, "directions": 2, "clip": ["idle", "walk"], "passes": "normal", "atlas": ["json", "godot"]}
    sheet = polykiln.open(UNIT).sheet(**options, teams=[1, (0, 255, 0)])
    written = sheet.save("ours/s.png")
    flags = "--size 32 --directions 2 --clip idle,walk --passes normal --atlas json,godot --teams 1,00ff00"
    command("sheet", UNIT, "-o", "theirs/s.png", *flags.split())
    assert files_in("ours") == files_in("theirs") == sheet.files("s.png")
    assert sorted(written) == sorted(Path("ours").iterdir())
    assert sheet.pages("normal") == [polykiln.Picture("theirs/s.normal.png")]


def test_several_models_in_one_output():
    models = [polykiln.open(model) for model in (UNIT, BRAZIER)]
    assert polykiln.lineup(models, sort="height").encode() == command("lineup", UNIT, BRAZIER, "--sort=height", "-o-")
    command("sheet", UNIT, BRAZIER, "--combine", "--size=32", "--frames=2", "-o", "theirs/s.png")
    assert polykiln.sheet(models, size=32, frames=2).files("s.png") == files_in("theirs")


def test_each_model_of_a_lineup_keeps_its_own_options():
    teams = [polykiln.open(BRAZIER, team=team, unlit=True, size=8) for team in ("00ff00", "0000ff")]
    pixels = np.asarray(polykiln.lineup(teams))
    for colour in ((0, 255, 0, 255), (0, 0, 255, 255)):
        assert (pixels == colour).all(axis=2).any()


@pytest.mark.parametrize("model", MODELS)
def test_info(model):
    assert as_json(polykiln.open(model).info()) == json.loads(command("info", Path(model).absolute(), "--json"))


def test_finding_models():
    command("thumb", ".", "--size=8")
    assert polykiln.find(".") == [Path(name.removesuffix(".png")).absolute() for name in sorted(files_in("out"))]
    assert polykiln.find("**/*.mdl") == [Path(BRAZIER).absolute()]


def test_explanations_and_rules():
    model = polykiln.open(KOI, size=64)
    model.render(disable_rule="x.front-faces").save("other.png")
    explanation = model.explain(pixel=(32, 32), against="other.png")
    flags = "--size 64 --pixel 32,32 --against other.png --json"
    assert as_json(explanation) == json.loads(command("explain", Path(KOI).absolute(), *flags.split(), exits=1))
    assert explanation.suspects[0].id == "x.front-faces"
    assert isinstance(explanation.pixel.faces[0].texel, types.Texel)
    assert [as_json(rule) for rule in polykiln.rules()] == json.loads(command("rules", "--json"))


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("explain", types.ShotOptions),
        ("turntable", types.TurntableOptions),
        ("sheet", types.SheetOptions),
        ("lineup", types.LineupOptions),
    ],
)
def test_the_typed_keywords_are_the_commands_options(name, keywords):
    sections = re.split(r"^(\S.*):$", command(name, "--help").decode(), flags=re.MULTILINE)
    own = "".join(text for title, text in zip(sections[1::2], sections[2::2]) if re.match("Shot|Turn|She|Line", title))
    flags = {flag.replace("-", "_") for flag in re.findall(r"^ {6}--([a-z-]+)", own, flags=re.MULTILINE)}
    # A product's help leaves out the shot options that it has no use for.
    assert flags | (types.ShotOptions.__optional_keys__ if name != "explain" else set()) == keywords.__optional_keys__
