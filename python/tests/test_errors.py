"""Bad input raises an ordinary exception that names it, and the process goes on working."""

import subprocess
import sys

import jax
import numpy as np
import pytest
import torch
from meshes import noise

import any3d

VOLUME, POINTS = noise(3, 4, 5), noise(6, 3)


@pytest.mark.parametrize(
    ("volume", "options", "error", "words"),
    [
        (VOLUME[0], {}, ValueError, r"`volume` must have the shape \(D, H, W\).* not \(4, 5\)"),
        (VOLUME * 1j, {}, TypeError, "`volume` must hold real numbers"),
        (VOLUME, {"level": float("inf")}, ValueError, "`level` must be finite"),
        (VOLUME, {"level": "high"}, TypeError, "`level`"),
        (VOLUME, {"inside": "left"}, ValueError, "`inside`"),
        (VOLUME, {"spacing": (1, 0, 1)}, ValueError, "`spacing`"),
        (VOLUME, {"origin": (1, 2)}, ValueError, "`origin`"),
        (VOLUME, {"affine": np.eye(3)}, ValueError, "`affine`"),
        (VOLUME, {"affine": np.ones((3, 4))}, ValueError, "`affine` must be finite and invertible"),
        (VOLUME, {"affine": np.eye(4), "spacing": 2}, ValueError, "not both"),
        (VOLUME, {"device": "tpu"}, ValueError, "tpu"),
    ],
)
def test_marching_cubes(arrays, volume, options, error, words):
    with pytest.raises(error, match=words):
        any3d.marching_cubes(arrays.make(volume), **options)
    assert len(any3d.marching_cubes(arrays.make(VOLUME)).faces) > 0


@pytest.mark.parametrize(
    ("volume", "points", "words"),
    [
        (VOLUME, POINTS[:, :2], r"`points` must have the shape \(..., 3\), not \(6, 2\)"),
        (VOLUME[0], POINTS, "`volume` must have the shape"),
        (VOLUME[None, None], POINTS, r"`points` must have the shape \(1, ..., 3\)"),
        (VOLUME[:0], POINTS, "`volume` must have 1 to"),
    ],
)
def test_sampling(arrays, volume, points, words):
    with pytest.raises(ValueError, match=words):
        any3d.sample_grid(arrays.make(volume), arrays.make(points))


def test_what_is_no_array_or_cannot_be_read():
    with pytest.raises(TypeError, match="`volume` must be an array, not str"):
        any3d.marching_cubes("scan.nii")
    with pytest.raises(ValueError, match="`deform` must have the shape"):
        any3d.marching_cubes(VOLUME, deform=VOLUME)
    with pytest.raises(TypeError, match="`volume` must be dense"):
        any3d.marching_cubes(torch.tensor(VOLUME).to_sparse())
    with pytest.raises(TypeError, match="`volume` is being traced"):
        jax.jit(any3d.marching_cubes)(VOLUME)


@pytest.mark.filterwarnings("ignore")
def test_tensors_without_real_values_and_traces_are_refused():
    from torch.fx.experimental.proxy_tensor import make_fx

    volume = torch.tensor(VOLUME)
    with pytest.raises(TypeError, match="`volume` must be a plain tensor"):
        any3d.marching_cubes(torch.masked.masked_tensor(volume, volume > 0))
    for trace in (torch.jit.trace, lambda function, example: make_fx(function)(example)):
        with pytest.raises(TypeError, match="`volume` is being traced"):
            trace(lambda it: any3d.marching_cubes(it).vertices, volume)
    volume.untyped_storage().resize_(0)
    with pytest.raises(ValueError, match="`volume` has no memory"):
        any3d.marching_cubes(volume)


def test_mixed_devices_and_libraries(device):
    volume, points = torch.tensor(VOLUME, device=device), torch.tensor(POINTS)
    with pytest.raises(ValueError, match="`points` is on meta"):
        any3d.sample_grid(volume, points.to("meta"))
    with pytest.raises(TypeError, match="`points` is from PyTorch, but `volume` is from NumPy"):
        any3d.sample_grid(VOLUME, points)
    if device != "cpu":
        with pytest.raises(ValueError, match=r"`points` is on cpu, but `volume` is on \w+:0"):
            any3d.sample_grid(volume, points)
        with pytest.raises(ValueError, match="`device` is 'cpu'"):
            any3d.marching_cubes(volume, device="cpu")


def test_a_missing_gpu_is_an_error_with_its_cause(monkeypatch):
    problem = any3d.device_problems()[0]
    with pytest.raises(any3d.DeviceError) as raised:
        any3d.marching_cubes(VOLUME, device=problem.id)
    assert problem.cause in str(raised.value) and problem.cure in str(raised.value)
    monkeypatch.setenv("ANY3D_DEVICE", problem.id)
    with pytest.raises(any3d.DeviceError):
        any3d.marching_cubes(VOLUME)


def test_running_out_of_memory_names_the_size(arrays):
    # 2^22 points of 2^26 channels take 1 PiB, which not even an overcommitting system can map.
    volume = arrays.make(np.zeros((1 << 26, 1, 1, 1), "uint8"))
    points = arrays.make(np.zeros((1 << 22, 3), "float32"))
    with pytest.raises(
        (MemoryError, RuntimeError), match=r"1\.0 PiB|1048576\.00 GiB|1,?125,?899,?906,?842,?624 bytes"
    ):
        any3d.sample_grid(volume, points)
    assert len(any3d.marching_cubes(arrays.make(VOLUME)).faces) > 0


def test_an_allocators_own_exception_comes_through(monkeypatch):
    def refuse(size, **_):
        raise torch.OutOfMemoryError(f"no room for {size}")

    volume = torch.tensor(VOLUME)
    monkeypatch.setattr(torch, "empty", refuse)
    with pytest.raises(torch.OutOfMemoryError, match="no room for"):
        any3d.marching_cubes(volume)


def test_importing_needs_no_array_library():
    code = "import sys, any3d; print(sorted({'torch', 'numpy', 'jax', 'cupy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
