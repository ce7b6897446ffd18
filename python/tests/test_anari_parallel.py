"""One frame on several processors, and one scene over tethered devices or the ranks of MPI."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import anari_clients as a
import numpy as np
import pytest
from anari_clients import Typed
from anari_jobs import BALLS, channels, frame_of
from conftest import skip
from numpy.testing import assert_array_equal

HERE = Path(__file__).resolve().parent
JOBS = [sys.executable, HERE / "anari_jobs.py"]


def picture(client, parts, **options):
    frame = frame_of(client, parts, **options)
    client.render(frame)
    return channels(client, frame)


def assert_alike(seen, whole):
    """Hits are the same, and light is up to noise."""
    for name in ("depth", "primitiveId", "objectId"):
        assert_array_equal(seen[name], whole[name])
    assert seen["color"].mean((0, 1)) == pytest.approx(whole["color"].mean((0, 1)), rel=0.02)
    assert abs(seen["color"] - whole["color"]).mean() < 0.02


def test_a_list_of_processors_gives_the_picture_of_one(anari):
    anari.update(anari.device, device="cpu")
    one = picture(anari, [0, 1, 2], side=40, samples=20)
    anari.update(anari.device, device="cpu,cpu,cpu")
    np.testing.assert_equal(picture(anari, [0, 1, 2], side=40, samples=20), one)
    assert anari.property(anari.device, "device", a.STRING, "S64") == b"cpu,cpu,cpu"


@pytest.fixture
def tethered():
    clients = [a.Loader() for _ in range(3)]
    first = Typed(a.DEVICE, clients[0].device)
    for index, own in enumerate(clients):
        own.update(own.device, tetherCount=3, tetherIndex=index, tetherDevice=first, dataGroupID=index)
    yield clients
    for own in clients:
        own("Release", own.device)
    assert [own.complaints() for own in clients] == [[]] * 3


def render_together(clients, frames):
    for own, frame in zip(clients, frames, strict=True):
        own("RenderFrame", frame)
    counts = [
        own.property(frame, "numSamples", a.INT32, "i4") for own, frame in zip(clients, frames, strict=True)
    ]
    return counts, channels(clients[0], frames[0])


def test_tethered_devices_hold_a_part_each(anari, tethered):
    frames = [frame_of(own, [part]) for part, own in enumerate(tethered)]
    assert_alike(render_together(tethered, frames)[1], picture(anari, [0, 1, 2]))
    assert render_together(tethered, frames)[0] == [128] * 3
    # One device turns to a world without the lamp, and back.
    counts, seen = render_together(tethered, [*frames[:2], frame_of(tethered[2], [])])
    assert counts == [64] * 3
    assert_alike(seen, picture(anari, [0, 1]))
    assert_alike(render_together(tethered, frames)[1], picture(anari, [0, 1, 2]))


def test_a_data_group_counts_once(anari, tethered):
    tethered[2].update(tethered[2].device, dataGroupID=1)
    frames = [frame_of(own, [part]) for part, own in zip([0, 2, 2], tethered, strict=True)]
    assert_alike(render_together(tethered, frames)[1], picture(anari, [0, 2]))


def test_a_frame_that_the_others_never_render_can_be_released(tethered):
    frame = frame_of(tethered[0], [0])
    tethered[0]("RenderFrame", frame)
    assert tethered[0]("FrameReady", frame, 0) == 0
    tethered[0]("Release", frame)


def test_a_tether_needs_a_free_place(anari, tethered):
    for first, words in [(tethered[0], "is taken"), (tethered[1], "with the index 0")]:
        anari.update(anari.device, tetherCount=3, tetherIndex=1, tetherDevice=Typed(a.DEVICE, first.device))
        assert [words in text for text in anari.complaints()] == [True]


def test_a_frame_whose_communicator_failed_does_not_render_alone(anari):
    communicator = np.zeros(1, "u8")
    frame = anari.update(anari.frame({}), mpiCommunicator=Typed(a.VOID_POINTER, communicator.ctypes.data))
    assert ["MPI" in text for text in anari.complaints()] == [True]
    anari.render(frame)
    assert ["could not join" in text for text in anari.complaints()] == [True]


def mpirun(job, folder):
    if not shutil.which("mpirun"):
        skip("mpirun is missing")
    options = [
        "--oversubscribe",
        "--timeout",
        "120",
        "-n",
        "3",
        *["--allow-run-as-root"] * (os.getuid() == 0),
    ]
    return subprocess.run(["mpirun", *options, *JOBS, job, folder], capture_output=True, text=True)


def test_three_ranks_give_the_whole_picture_from_a_third_of_the_memory(tmp_path):
    result = mpirun("ranks", tmp_path)
    assert result.returncode == 0, result.stderr
    client = a.Loader()
    client.commit(client.device)
    before = min(client.count("peakMemory") for _ in range(2))
    whole = picture(client, [0, 1, 2])
    memory = min(client.count("peakMemory") for _ in range(2)) - before
    for rank, split in enumerate([[0, 1], [0, 1], [2]]):
        assert 0.3 < np.load(tmp_path / f"all{rank}.npz")["memory"] / memory < 0.4
        for names, expected in [
            (["all", "again", "pynari"], whole),
            (["split", "frame"], picture(client, split)),
        ]:
            for name in names:
                assert_alike(np.load(tmp_path / f"{name}{rank}.npz"), expected)
    client("Release", client.device)


def test_a_rank_that_leaves_ends_the_job(tmp_path):
    result = mpirun("deserter", tmp_path)
    assert result.returncode != 0
    assert "rank 1 left before the others" in result.stderr


def test_two_virtual_amd_gpus_give_the_cpus_picture(anari, tmp_path):
    program = [HERE.parents[1] / "scripts" / "on-virtual-amd", "gfx1100,gfx1100", *JOBS, "gpus", tmp_path]
    result = subprocess.run(program, capture_output=True, text=True)
    if result.returncode == 77:
        skip(result.stderr)
    assert result.returncode == 0, result.stderr
    anari.update(anari.device, device="cpu")
    world = {"surface": [anari.surface(), anari.surface("sphere", vertex_position=BALLS[:3], radius=0.3)]}
    np.testing.assert_equal(dict(np.load(tmp_path / "gpus.npz")), anari.draw(world))
