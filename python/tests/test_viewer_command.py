"""What `any3d view` opens and refuses, and `--view`. These make the page's calls themselves."""

# Fixtures are imported, and then named as arguments.
# ruff: noqa: F811

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.parse

import imageio.v3 as iio
import numpy as np
import pytest
from browser import Command, visit  # noqa: F401
from playwright.sync_api import expect
from test_training import ENDLESS, camera_to_world, capture  # noqa: F401
from test_viewer_page import GREEN, area, columns, sphere, where, write_ply

SIZE = [160, 120]
TRAINING = ["--max-splats", 400, "--degree", 0, "--quiet"]


def line(*arguments):
    return [sys.executable, "-m", "any3d", *map(str, arguments), "--device", "cpu"]


def any3d(*arguments):
    return subprocess.run(line(*arguments), capture_output=True, text=True, timeout=120)


@contextlib.contextmanager
def unread(stream, *arguments):
    """A running command, one of whose streams is a pipe that its reader has left."""
    reader, writer = os.pipe()
    os.close(reader)
    with subprocess.Popen(line(*arguments), **{"stdout": subprocess.PIPE, stream: writer}) as process:
        os.close(writer)
        try:
            yield process
        finally:
            process.kill()


def picture(command):
    status, body = command.call(
        "frame", {"camera": command.ask("fit", {"size": SIZE}), "size": SIZE, "pass": 0}
    )
    assert status == 200, body
    return iio.imread(body).astype(int)


@pytest.mark.parametrize(
    ("path", "detail"),
    [
        ("meshes/spot_triangulated.obj", "5,856 triangles"),
        ("volumes/torus.nvdb", "samples"),
        ("volumes/post.vtk", "samples"),
        ("splat/trained/biker.spz", "152,746 splats"),
        ("splat/plush", "lines"),
    ],
)
def test_real_files_are_framed(data, path, detail):
    with Command("view", data / path) as command:
        assert detail in command.ask("state", {})["objects"][0]["detail"]
        assert 0.02 < area(picture(command)) / np.prod(SIZE) < 0.8


def test_a_survey_keeps_its_digits(tmp_path):
    pictures = []
    for origin in [0, 0, 0], [500_000, 5_000_000, 100]:
        cloud = write_ply(tmp_path / "cloud.ply", columns(sphere(500) * [0.2, 0.2, 0.02] + origin, GREEN))
        with Command("view", cloud) as command:
            pictures.append(picture(command))
    assert area(pictures[0]) > 500 and abs(pictures[0] - pictures[1]).mean() < 0.2


def test_textures_voxels_lines_and_empty_files(tmp_path):
    iio.imwrite(tmp_path / "skin.png", np.array([[[0, 255, 0]] * 8] * 4 + [[[255, 0, 0]] * 8] * 4, "u1"))
    (tmp_path / "skin.mtl").write_text("newmtl skin\nKd 1 1 1\nmap_Kd skin.png\n")
    corners = "".join(f"v {x} {y} 0\nvt {x} {y}\n" for x, y in [(0, 0), (1, 0), (1, 1), (0, 1)])
    (tmp_path / "panel.obj").write_text(f"mtllib skin.mtl\nusemtl skin\n{corners}f 1/1 2/2 3/3 4/4\nl 1 3\n")
    xyz = "property double x\nproperty double y\nproperty double z"
    (tmp_path / "grid.ply").write_text(
        f"ply\nformat ascii 1.0\nelement origin 1\n{xyz}\nelement voxel_size 1\nproperty double val\n"
        f"element vertex 2\n{xyz}\nend_header\n0 0 0\n0.05\n0 -2 0\n3 -2 0\n"
    )
    empty = write_ply(tmp_path / "empty.ply", columns(np.zeros((0, 3)), GREEN))
    with Command("view", empty, tmp_path / "panel.obj", tmp_path / "grid.ply") as command:
        details = [item["detail"] for item in command.ask("state", {})["objects"]]
        assert details == ["0 points", "2 triangles, 1 line", "2 voxels"]
        green = where(picture(command), GREEN)
        assert green[:55].sum() > 2000 and green[65:105].sum() == 0


def test_files_of_one_name_show_their_folders(tmp_path):
    names = ["first/out/cloud.ply", "second/out/cloud.ply", "first/out/other.ply"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        write_ply(tmp_path / name, columns(sphere(5), GREEN))
    with Command("view", *(tmp_path / name for name in names)) as command:
        assert [item["name"] for item in command.ask("state", {})["objects"]] == [*names[:2], "other.ply"]


def test_the_viewer_and_the_demo_outlive_their_readers(tmp_path):
    cloud = write_ply(tmp_path / "cloud.ply", columns(sphere(5), GREEN))
    with unread("stderr", "view", cloud, "--port", 0) as viewer:
        assert b"http" in viewer.stdout.readline()
        viewer.send_signal(signal.SIGINT)
        assert viewer.wait(120) == 0
    with unread("stdout", "demo", "--size", "small", "-o", tmp_path) as demo:
        while not (tmp_path / "mesh.ply").exists() and demo.poll() is None:
            time.sleep(0.02)
    assert (tmp_path / "mesh.ply").exists()


def test_bad_input_and_bad_calls_are_refused(tmp_path):
    cloud = write_ply(tmp_path / "cloud.ply", columns(sphere(50), GREEN))
    (tmp_path / "cut.ply").write_bytes(cloud.read_bytes()[:400])
    (tmp_path / "notes.doc").write_text("words")
    for name in "cut.ply", "notes.doc", "absent.ply":
        refused = any3d("view", cloud, tmp_path / name, "--port", 0)
        assert refused.returncode == 1 and name in refused.stderr and "http" not in refused.stdout
    assert "--view" in any3d("fuse", tmp_path, "-o", "mesh.ply", "--port", 0).stderr

    with Command("view", cloud) as command:
        port = urllib.parse.urlsplit(command.address).port
        assert f"port {port}" in any3d("view", cloud, "--port", port).stderr
        good = {"camera": command.ask("fit", {"size": SIZE}), "size": SIZE}
        for name, request, word in [
            ("frame", good | {"size": [4097, 1]}, "size"),
            ("picture", good | {"size": [4096, 4096]}, "size"),
            ("frame", good | {"size": [0, -1]}, "size"),
            ("frame", good | {"camera": good["camera"] | {"up": [0, 0, 0]}}, "up"),
            ("pick", good, "place"),
            ("style", [{"id": 0, "style": {"coloring": "@absent"}}], "coloring"),
            ("style", 7, "changes"),
        ]:
            status, body = command.call(name, request)
            assert status == 400 and f"`{word}`" in body.decode()
        assert area(picture(command)) > 0


def test_training_is_the_same_when_it_is_watched_and_a_client_stalls(visit, capture, monkeypatch):
    # Photos this small gain nothing from threads.
    monkeypatch.setenv("RAYON_NUM_THREADS", "1")
    plain, viewed = capture.with_name("plain.ply"), capture.with_name("viewed.ply")
    assert any3d("train", capture, "-o", plain, "--steps", 1000, *TRAINING).returncode == 0
    with Command("train", capture, "-o", viewed, "--steps", 1000, *TRAINING, "--view") as command:
        url, view = urllib.parse.urlsplit(command.address), {"size": [320, 240], "pass": 0}
        body = json.dumps(view | {"camera": command.ask("fit", view)})
        head = (
            f"POST /frame?{url.query} HTTP/1.1\r\nHost: {url.netloc}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        with socket.create_connection((url.hostname, url.port)) as stalled:
            stalled.sendall((3 * (head + body) + head).encode())
            state, revisions = command.ask("state", {}), set()
            while not state["closable"]:
                picture(command)
                revisions.add(state["revision"])
                state = command.ask("state", {"since": state["version"]})
            assert len(revisions) > 2
        with visit(command.address) as page:
            expect(page.page.locator("#status")).to_contain_text("Step 1,000 of 1,000")
            # Photo 0 is held out. The ball's colour is its normal, which in the middle points at the camera.
            rows, across = np.array(page.picture().shape[:2]) // 2
            assert page.pixels()[rows, across] == pytest.approx(128 + 100 * camera_to_world(1)[:3, 2], abs=20)
        assert command.interrupt() == 0
    assert viewed.read_bytes() == plain.read_bytes()


def test_training_shows_as_it_goes_and_ctrl_c_keeps_it(capture):
    output = capture.with_name("ball.ply")
    with Command("train", capture, "-o", output, "--steps", ENDLESS, *TRAINING, "--view") as command:

        def next_state(state):
            return command.ask("state", {"since": state["version"]})

        state = command.ask("state", {})
        while not state["status"].startswith("Step"):
            state = next_state(state)
        unseen = next_state(next_state(state))
        assert unseen["revision"] == state["revision"] and unseen["status"] != state["status"]
        assert not unseen["closable"]

        first = picture(command)
        while state["revision"] == unseen["revision"]:
            state = next_state(state)
        assert not np.array_equal(picture(command), first)
        assert command.interrupt() == 130
    assert output.exists() and output.with_suffix(".ply.checkpoint").exists()


def test_fusion_shows_its_surface_and_its_path(data, tmp_path):
    arguments = ["fuse", data / "cloud/rgbd_redwood", "--voxel", 0.04, "-o"]
    assert any3d(*arguments, tmp_path / "plain.ply").returncode == 0
    with Command(*arguments, tmp_path / "viewed.ply", "--view") as command:
        triangles = int(command.read_until(r"\d+(?= triangles)"))
        command.read_until("runs until Ctrl-C")
        state = command.ask("state", {})
        assert [item["detail"] for item in state["objects"]] == [f"{triangles:,} triangles", "12 lines"]
        assert state["status"] == "Fused 5 of 5 frames" and area(picture(command)) > 1500
        assert command.interrupt() == 0
    assert (tmp_path / "viewed.ply").read_bytes() == (tmp_path / "plain.ply").read_bytes()
