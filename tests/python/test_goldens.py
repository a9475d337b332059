"""The pytest plugin."""

import shutil
from pathlib import Path

import pytest
from conftest import files_in
from PIL import Image

CARD = "[MeshBuilder]\nCube 1\nLoad {}"
GOLDEN = Path("goldens/test_cube/test_cube.png")


def write_test(pytester, call):
    body = f"from pathlib import Path\nfrom polykiln import open\ndef test_cube(polykiln_golden):\n    {call}"
    pytester.makepyfile(test_cube=body)


def paint(colour):
    Image.new("RGB", (2, 2), colour).save("models/side.png")


@pytest.fixture
def project(pytester):
    pytester.mkdir("models").joinpath("cube.b3d").write_text(CARD.format("side.png"))
    paint((200, 0, 0))
    write_test(pytester, "polykiln_golden(open('models/cube.b3d').render(size=32))")
    return pytester


def fails_with(project, *lines):
    result = project.runpytest()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(lines)
    return result


def update(project):
    result = project.runpytest("--polykiln-update")
    result.assert_outcomes(passed=1)
    project.runpytest().assert_outcomes(passed=1)
    return result


def test_a_golden_is_written_only_by_the_flag(project):
    fails_with(project, "*Failed: new*", "*run pytest --polykiln-update")
    assert not GOLDEN.exists()
    update(project).stdout.fnmatch_lines(["polykiln: wrote *test_cube.png"])
    update(project).stdout.no_fnmatch_line("polykiln: wrote *")
    assert Image.open(GOLDEN).size == (32, 32)
    assert project.path.name.encode() not in b"".join(files_in("goldens").values())


def test_a_failure_names_the_file_and_the_part_as_check_does(project):
    Path("polykiln.toml").write_text('[[job]]\ninputs = ["models"]\nsize = 32')
    project.run("polykiln", "accept")
    update(project)
    paint((0, 0, 200))
    reasons = [line.strip() for line in project.run("polykiln", "check").outlines if line.startswith("    ")]
    assert "`models/side.png` changed" in reasons and any(" px: " in reason for reason in reasons)
    result = fails_with(project, "*Failed: changed: * pixels changed*")
    assert all(reason in result.stdout.str() for reason in reasons)
    saved = next(line for line in result.outlines if "picture: " in line).split("picture: ")[1]
    assert Image.open(saved).getpixel((16, 16))[:2] == (0, 0)


def test_a_failure_names_the_option(project):
    update(project)
    write_test(project, "polykiln_golden(open('models/cube.b3d', yaw=10).render(size=32))")
    fails_with(project, "*the test's yaw changed, from the default to 10")
    write_test(project, "polykiln_golden(open('models/cube.b3d').render(size=16))")
    fails_with(project, "*size changed: was 32x32*", "*the test's size changed, from 32 to 16")


def test_a_failure_names_a_file_in_memory(project):
    files = "{path.name: path.read_bytes() for path in Path('models').iterdir()}"
    write_test(project, f"polykiln_golden(open({files}).render(size=32))")
    update(project)
    paint((0, 0, 200))
    fails_with(project, "*`side.png` changed").stdout.no_fnmatch_line("*is gone*")


def test_a_picture_whose_model_has_gone_and_a_golden_that_was_saved_again(project):
    update(project)
    Image.new("RGB", (32, 32)).save(GOLDEN)
    card = "Path('a.b3d'); model.write_text('[MeshBuilder]\\nCube 1')"
    write_test(
        project, f"model = {card}; picture = open(model).render(size=32); model.unlink(); polykiln_golden(picture)"
    )
    fails_with(project, "*Failed: changed: * pixels changed*")
    update(project)


def test_a_project_may_move(project, tmp_path):
    write_test(project, "polykiln_golden(open(Path(__file__).parent / 'models/cube.b3d').render(size=32))")
    update(project)
    paint((0, 0, 200))
    moved = shutil.copytree(project.path, tmp_path / "moved", ignore=shutil.ignore_patterns("__pycache__"))
    project.runpytest(moved, f"--rootdir={moved}").stdout.fnmatch_lines(["*`models/side.png` changed"])


def test_tolerance(project):
    update(project)
    paint((203, 0, 0))
    for tolerance, outcome in (("levels=1", "failed"), ("levels=3", "passed"), ("pixels=1024", "passed")):
        write_test(project, f"polykiln_golden(open('models/cube.b3d').render(size=32), {tolerance})")
        project.runpytest().assert_outcomes(**{outcome: 1})


def test_each_picture_has_a_golden_of_its_own(project):
    project.makepyfile(
        test_cube="""
        import pytest
        from PIL import Image

        class TestNames:
            @pytest.mark.parametrize("path", ["../a", "..:a"])
            def test_two(self, polykiln_golden, path):
                polykiln_golden(Image.new("RGB", (1, 1)), "near")
                polykiln_golden(Image.new("RGB", (2, 2)), "far")

        def test_twice(polykiln_golden):
            for _ in range(2):
                polykiln_golden(Image.new("RGB", (1, 1)))
        """
    )
    result = project.runpytest("--polykiln-update")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*give each picture a name of its own"])
    assert len(list(GOLDEN.parent.glob("TestNames.test_two*.png"))) == 4
