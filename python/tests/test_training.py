"""`train_splats`, on photos of a ball that NumPy traces."""

import json
import os
import signal
import struct
import subprocess
import sys
import threading
import zlib

import numpy as np
import pytest
from test_viewer import status_of

import any3d

WIDTH, HEIGHT, FOCAL, PHOTOS = 32, 24, 26.0, 16
SMALL = {"max_splats": 400, "degree": 0, "device": "cpu"}

# A run that only an interruption ends.
ENDLESS = 2**32 - 1


def png(pixels):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def camera_to_world(nth):
    """With y up and z back, on a wavy ring round the ball."""
    turn = 2 * np.pi * nth / PHOTOS
    back = np.array([np.cos(turn), np.sin(turn), 0.4 * np.sin(5 * turn)])
    back /= np.linalg.norm(back)
    right = np.cross([0, 0, 1], back) / np.hypot(*back[:2])
    return np.vstack([np.stack([right, np.cross(back, right), back, 3 * back], axis=1), [0, 0, 0, 1]])


def photo(pose):
    x, y = np.meshgrid(np.arange(WIDTH) + 0.5 - WIDTH / 2, np.arange(HEIGHT) + 0.5 - HEIGHT / 2)
    rays = np.stack([x, -y, np.full_like(x, -FOCAL)], axis=-1) @ pose[:3, :3].T
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    middle = -rays @ pose[:3, 3]
    square = middle**2 - 8
    points = pose[:3, 3] + rays * (middle - np.sqrt(square.clip(0)))[..., None]
    return np.where(square[..., None] > 0, 128 + 100 * points, 0).astype("u1")


@pytest.fixture
def capture(tmp_path):
    folder, frames = tmp_path / "ball", []
    folder.mkdir()
    for nth in range(PHOTOS):
        (folder / f"{nth:02}.png").write_bytes(png(photo(camera_to_world(nth))))
        frames.append({"file_path": f"{nth:02}.png", "transform_matrix": camera_to_world(nth).tolist()})
    (folder / "transforms.json").write_text(json.dumps({"fl_x": FOCAL, "frames": frames}))
    return folder


def files_beside(capture):
    return sorted(path.name for path in capture.parent.iterdir() if path != capture)


def test_it_learns_and_writes_what_it_returns(capture, device):
    options, output = SMALL | {"device": device}, capture.with_name("ball.ply")
    before = any3d.train_splats(capture, steps=0, **options)
    assert files_beside(capture) == []
    after = any3d.train_splats(str(capture), output, steps=700, **options)
    assert after.psnr > before.psnr + 8 and before.ssim < after.ssim < 1
    assert (after.steps, after.origin) == (700, (0, 0, 0)) and after.load_seconds > 0 < after.train_seconds
    assert len(before.splats) < len(after.splats) <= 400 and after.splats.up[2] > 0.99
    assert files_beside(capture) == ["ball.ply"]
    for name in ["means", "quats", "log_scales", "opacity_logits", "harmonics"]:
        np.testing.assert_array_equal(getattr(any3d.read_splats(output), name), getattr(after.splats, name))


def test_the_command_resumes_its_checkpoint_with_every_option(capture):
    options = {
        "steps": 3,
        "strategy": "default",
        "method": "2dgs",
        "max_splats": 50,
        "degree": 1,
        "bilateral_grid": True,
        "background": [0.0, 0.5, 1.0],
        "downscale": 2.0,
        "hold_out": 4,
        "seed": 2**64 - 1,
    }
    state = capture.with_name("state")
    result = any3d.train_splats(capture, checkpoint=state, photo_memory=0, device="cpu", **options)
    assert (result.splats.kind, result.splats.degree) == ("surfels", 1)
    flags = ["-o", capture.with_name("a.ply"), "--checkpoint", state, "--resume", "--json", "--device", "cpu"]
    report = json.loads(subprocess.check_output([sys.executable, "-m", "any3d", "train", capture, *flags]))
    assert (report["options"], report["first_step"]) == (options, 3)
    assert (report["psnr"], report["ssim"]) == pytest.approx((result.psnr, result.ssim))


def test_progress_has_the_first_step_and_the_last(capture):
    seen = []
    result = any3d.train_splats(capture, steps=30, hold_out=0, progress=seen.append, **SMALL)
    assert seen[0] == any3d.TrainingProgress(step=1, steps=30, splat_count=100, loss=None)
    assert seen[-1].step == 30 and 0 < seen[-1].loss < 1
    assert result.psnr is None and result.ssim is None


def test_an_exception_from_progress_saves_the_run(capture):
    def stop(progress):
        raise LookupError("enough")

    output = capture.with_name("a.ply")
    with pytest.raises(LookupError, match="enough"):
        any3d.train_splats(capture, output, steps=9, progress=stop, **SMALL)
    assert files_beside(capture) == ["a.ply", "a.ply.checkpoint"]
    with pytest.raises(FileExistsError, match=r"a\.ply\.checkpoint.*resume=True.*restart=True"):
        any3d.train_splats(capture, output, steps=9)

    seen = []
    result = any3d.train_splats(capture, output, resume=True, progress=seen.append)
    assert (seen[0].step, result.steps, result.splats.degree) == (2, 9, 0)
    assert files_beside(capture) == ["a.ply"]


def test_restart_replaces_a_checkpoint(capture):
    state = capture.with_name("state")
    state.write_text("Something else, which is long enough.")
    with pytest.raises(ValueError, match=r"state: .*not a checkpoint"):
        any3d.train_splats(capture, checkpoint=state, resume=True)
    any3d.train_splats(capture, checkpoint=state, restart=True, steps=2, **SMALL)
    assert any3d.train_splats(capture, checkpoint=state, resume=True).steps == 2


def test_ctrl_c_from_another_thread_saves_the_run(capture):
    started = threading.Event()

    def interrupt():
        started.wait()
        os.kill(os.getpid(), signal.SIGINT)

    # A shell's background jobs start with this signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    output = capture.with_name("a.ply")
    try:
        with pytest.raises(KeyboardInterrupt):
            any3d.train_splats(capture, output, steps=ENDLESS, progress=lambda _: started.set(), **SMALL)
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert files_beside(capture) == ["a.ply", "a.ply.checkpoint"] and len(any3d.read_splats(output)) >= 100


def test_warnings_point_at_the_caller(capture):
    (capture / "03.png").unlink()
    with pytest.warns(UserWarning) as caught:
        any3d.train_splats(capture, capture.with_name("a.splat"), steps=1, max_splats=9)
    missing, lost, *_ = (str(warning.message) for warning in caught)
    assert "03.png" in missing and "a.splat: the harmonics are cut" in lost
    assert {warning.filename for warning in caught} == {__file__}


def test_files_that_fail_are_named(capture):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        any3d.train_splats(capture / "nowhere")
    with pytest.raises(FileNotFoundError, match="nowhere"):
        any3d.train_splats(capture, capture / "nowhere" / "a.ply")
    (capture / "05.png").write_bytes((capture / "05.png").read_bytes()[:100])
    with pytest.raises(ValueError, match=r"05\.png"):
        any3d.train_splats(capture, capture.with_name("a.ply"))
    assert files_beside(capture) == []


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"steps": -1}, ValueError, "`steps` must be at least 0"),
        ({"steps": 2**32}, ValueError, "`steps` must be below"),
        ({"steps": 1e3}, TypeError, "`steps` must be a whole number"),
        ({"strategy": "best"}, ValueError, "`strategy` must be one of mcmc, default"),
        ({"method": 2}, ValueError, "`method` must be one of"),
        ({"max_splats": 2**40}, ValueError, "`max_splats`"),
        ({"degree": 4}, ValueError, "`degree`"),
        ({"background": "white"}, ValueError, "`background`"),
        ({"background": (255, 255, 255)}, ValueError, "`background`"),
        ({"downscale": "2"}, TypeError, "`downscale`"),
        ({"downscale": float("nan")}, ValueError, "`downscale`"),
        ({"checkpoint_every": 0}, ValueError, "`checkpoint_every`"),
        ({"resume": True}, ValueError, "`checkpoint` or an output must be named"),
        ({"resume": True, "restart": True}, ValueError, "cannot both"),
        ({"progress": True}, TypeError, "`progress` must be callable"),
    ],
)
def test_bad_arguments(capture, options, error, message):
    with pytest.raises(error, match=message):
        any3d.train_splats(capture, **{"steps": 1, **options})


def test_a_viewer_shows_the_run_and_keeps_its_result(capture, capsys):
    statuses = []

    def visit(progress):
        if progress.step == 1:
            statuses.append(status_of(capsys.readouterr().out.splitlines()[0].split()[-1]))

    any3d.train_splats(capture, steps=2, view=True, progress=visit, **SMALL)
    assert statuses == [200]

    live, after = any3d.Viewer(device="cpu"), any3d.Viewer(device="cpu")
    after.add(any3d.train_splats(capture, steps=100, view=live, **SMALL).splats)
    after.set_camera(*live.camera)
    shown, wanted = (viewer.capture((WIDTH, HEIGHT)) for viewer in (live, after))
    assert wanted.depth.any() and np.abs(shown.color.astype(int) - wanted.color).max() <= 1
