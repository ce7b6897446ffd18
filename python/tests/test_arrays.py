"""How arrays get in and out."""

import gc
import sys

import numpy as np
import pytest
import torch
from meshes import Foreign, assert_same, noise

import any3d
from any3d._libraries import Call

VOLUME = (noise(6, 9, 40) * 20 + 100).round().clip(0, 127)
MESH = any3d.marching_cubes(VOLUME, 99.5)


def test_results_are_of_the_inputs_kind_and_device(arrays):
    volume = arrays.make(VOLUME)
    for level in (99.5, 1000):
        for part in any3d.marching_cubes(volume, level, normals=True):
            assert type(part) is type(volume) and part.__dlpack_device__() == volume.__dlpack_device__()


@pytest.mark.parametrize(
    "dtype", ["uint8", "int8", "int16", "uint16", "int32", "int64", "float16", "float64"]
)
def test_any_real_type_gives_the_same_mesh(arrays, dtype):
    assert_same(any3d.marching_cubes(arrays.make(VOLUME.astype(dtype)), 99.5), MESH, arrays.to_numpy)


def test_a_mask_is_meshed_as_zeros_and_ones(arrays):
    mask = VOLUME > 100
    assert_same(
        any3d.marching_cubes(arrays.make(mask)), any3d.marching_cubes(mask * 1.0, 0.5), arrays.to_numpy
    )


def test_views_give_the_mesh_of_their_copy(arrays):
    for view in (lambda it: it.swapaxes(0, 2), lambda it: it[1:, ::2, 3:], lambda it: it[1:]):
        wanted = any3d.marching_cubes(view(VOLUME[:, :, :37]).copy(), 99.5)
        assert_same(
            any3d.marching_cubes(view(arrays.make(VOLUME[:, :, :37].copy())), 99.5), wanted, arrays.to_numpy
        )


def test_numpys_odd_arrays_are_converted():
    read_only = VOLUME.copy()
    read_only.flags.writeable = False
    unaligned = np.frombuffer(b"\0" + VOLUME.tobytes(), "float32", offset=1).reshape(VOLUME.shape)
    for volume in (read_only, unaligned, VOLUME.astype(">f4"), VOLUME[::-1].copy()[::-1], VOLUME.tolist()):
        assert_same(any3d.marching_cubes(volume, 99.5), MESH)
    masked, with_nan = np.ma.masked_greater(VOLUME, 120), np.where(VOLUME > 120, np.nan, VOLUME)
    assert_same(any3d.marching_cubes(masked, 99.5), any3d.marching_cubes(with_nan, 99.5))


def test_pytorchs_own_types_are_converted(device):
    volume = torch.tensor(VOLUME, device=device)
    for tensor in (volume.bfloat16(), torch.nn.Parameter(volume)):
        assert_same(any3d.marching_cubes(tensor, 99.5), MESH, lambda part: part.detach().cpu().numpy())


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float16", "float32"])
def test_a_stored_type_passes_without_a_copy(arrays, dtype):
    volume = arrays.make(VOLUME.astype(dtype))
    assert Call("volume", volume).prepare("volume", volume) is volume


def test_results_are_writable_and_outlive_later_calls():
    vertices, _ = any3d.marching_cubes(VOLUME, 99.5)
    vertices += 1
    gc.collect()
    any3d.marching_cubes(VOLUME[::-1], 99.5)
    np.testing.assert_array_equal(vertices, MESH.vertices + 1)


def test_any_producer_of_dlpack_gets_arrays_that_any_consumer_shares(device):
    vertices, faces = any3d.marching_cubes(Foreign(torch.tensor(VOLUME, device=device)), 99.5)
    assert isinstance(vertices, any3d.Array) and (faces.shape, faces.dtype) == (MESH.faces.shape, "int32")
    first, legacy = torch.from_dlpack(vertices), torch.from_dlpack(vertices.__dlpack__())
    del vertices
    assert first.data_ptr() == legacy.data_ptr() and first.device.type == device
    np.testing.assert_array_equal(first.cpu(), MESH.vertices)


def test_a_foreign_array_that_cannot_be_converted_is_refused():
    with pytest.raises(ValueError, match="`volume` must be contiguous"):
        any3d.marching_cubes(Foreign(VOLUME.T))
    with pytest.raises(TypeError, match=r"`volume` must hold .* not float64"):
        any3d.marching_cubes(Foreign(VOLUME.astype("float64")))


def test_inputs_are_let_go():
    volume = VOLUME.copy()
    before = sys.getrefcount(volume)
    any3d.marching_cubes(volume, 99.5)
    with pytest.raises(ValueError):
        any3d.marching_cubes(volume, float("nan"))
    assert sys.getrefcount(volume) == before


def test_host_arrays_can_be_worked_on_by_any_device():
    for device in any3d.devices():
        assert_same(any3d.marching_cubes(VOLUME, 99.5, device=device.id), MESH)
        assert_same(
            any3d.marching_cubes(torch.tensor(VOLUME), 99.5, device=device.id), MESH, torch.Tensor.numpy
        )


def test_a_rocm_pytorchs_cuda_is_hip(monkeypatch):
    class OnGpu(torch.Tensor):
        is_cuda = True

        def get_device(self):
            return 7

    monkeypatch.setattr(torch.version, "hip", "6.3.0")
    monkeypatch.setattr("any3d._libraries.pytorch._current_stream", lambda index: 0)
    with pytest.raises(any3d.DeviceError, match="cannot use hip"):
        any3d.marching_cubes(torch.zeros(2, 2, 2).as_subclass(OnGpu))
