"""Threads, signals, worker processes and the command."""

import multiprocessing
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polykiln
import pytest
from conftest import COMMAND, KOI, MODELS, command

pytestmark = pytest.mark.usefixtures("samples", "default_sigint")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

# This takes many minutes unless it is interrupted. The timeouts below only keep a failing test from hanging.
ENDLESS = {"size": 400, "frames": 1500, "look": "studio", "supersample": 4, "aa": 16}


@pytest.fixture
def default_sigint():
    """A shell starts a background job with SIGINT ignored, which Python and its children would keep."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def render(model):
    # At this size, the bands of a picture are drawn on several threads.
    return polykiln.open(model).render(size=512)


def test_threads_share_a_model():
    model = polykiln.open(KOI, size=64)
    with ThreadPoolExecutor(4) as pool:
        pictures = list(pool.map(lambda yaw: model.render(yaw=yaw), range(0, 360, 20)))
    assert pictures == [model.render(yaw=yaw) for yaw in range(0, 360, 20)]


@needs_posix
def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_call():
    model = polykiln.Loader(timeout=60).open(KOI)
    expected = model.render()
    # The timer can send the signal only if the call has released the GIL.
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        model.turntable(**ENDLESS)
    assert caught.value.__context__ is None, "the call ran on until its timeout"
    assert model.render() == expected


@needs_posix
@pytest.mark.parametrize("supersample", [1, 2])
def test_ctrl_c_stops_a_small_picture_of_a_slow_model(supersample):
    quad = "CreateMeshBuilder\n" + "AddVertex,0,0,0\nAddVertex,0,1,0\nAddVertex,1,1,0\nAddVertex,1,0,0\n"
    layers = quad + "AddFace2,0,1,2,3\n" * 400_000 + "SetColor,255,0,0,100\n"
    model = polykiln.Loader(timeout=60).open(layers.encode(), "layers.csv", view="front", aa=16)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        model.render(size=500, supersample=supersample)
    # Without the interrupt, only the timeout would end the call.
    assert time.monotonic() - start < 60


@needs_posix
def test_an_interrupted_call_stops_its_work():
    script = f"""
import polykiln, signal
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.3)
polykiln.open({KOI!r}).turntable(**{ENDLESS})
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=30, check=False)
    assert run.stderr.endswith("KeyboardInterrupt\n")


def test_the_interpreter_exits_while_a_daemon_thread_renders():
    script = f"""
import polykiln, threading, time
threading.Thread(target=polykiln.open({KOI!r}).turntable, kwargs={ENDLESS}, daemon=True).start()
time.sleep(0.2)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30, check=False)
    assert (run.returncode, run.stderr) == (0, b"")


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_worker_processes_after_the_parent_has_rendered(method):
    models = [Path(model).resolve() for model in MODELS[:3]]
    expected = [render(model) for model in models]
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(render, models).get(timeout=60) == expected
        with pytest.raises(polykiln.MissingFileError, match="absent.x"):
            pool.apply_async(render, ["absent.x"]).get(timeout=60)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.parametrize("size", [(1024, 1023), (1024, 1024)])
def test_a_forked_worker_encodes_on_one_thread_and_on_many(size):
    picture = polykiln.open(KOI).render(size=size)
    expected = picture.encode()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(polykiln.Picture.encode, [picture]).get(timeout=60) == expected


def test_the_command_has_its_name_version_and_exit_codes():
    assert command("--version").startswith(f"polykiln {polykiln.__version__}+".encode())
    assert b"--no-open" in command("view", "--help")
    command("thumb", "absent.x", exits=2)
    command("thumb", KOI, "--clip=fly", "--strict", exits=1)


@needs_posix
def test_ctrl_c_ends_the_command():
    with subprocess.Popen([COMMAND, "view", KOI, "--no-open"], stdout=subprocess.PIPE) as viewer:
        try:
            viewer.stdout.readline()
            viewer.send_signal(signal.SIGINT)
            assert viewer.wait(timeout=30) == -signal.SIGINT
        finally:
            viewer.kill()


@needs_posix
@pytest.mark.parametrize("start", [[COMMAND], [sys.executable, "-m", "polykiln"]])
def test_other_programs_are_told_to_start_the_script_and_not_python(start):
    Path("polykiln.toml").write_text('[[job]]\ninputs = ["x"]')
    arguments = ["submit", "--engine=slurm", "--shards=2", "--dry-run"]
    run = subprocess.run([*start, *arguments], capture_output=True, text=True, check=True)
    assert f"{shlex.quote(COMMAND)} run" in run.stdout
