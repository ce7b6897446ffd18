"""Files, and the command that the wheel provides."""

import json
import subprocess
import sys

import numpy as np
import pytest
from meshes import noise

import any3d


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "any3d", *map(str, arguments)], capture_output=True, text=True
    )


def test_python_and_the_command_write_the_same_bytes(data, tmp_path):
    scan = data / "volumes" / "CT_pitch.nii.gz"
    mesh = any3d.marching_cubes(any3d.read_volume(scan), 150.5, closed=True, normals=True)
    any3d.write_mesh(tmp_path / "python.ply", mesh)
    assert (
        command(
            "mesh", scan, "--level", 150.5, "--closed", "--normals", "-o", tmp_path / "command.ply"
        ).returncode
        == 0
    )
    assert len(mesh.vertices) == 247_046
    assert (tmp_path / "python.ply").read_bytes() == (tmp_path / "command.ply").read_bytes()


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_saved_array_gives_the_arrays_own_vertices(tmp_path, order):
    volume = noise(3, 4, 5)
    np.save(tmp_path / "volume.npy", np.asarray(volume, order=order))
    from_file = any3d.marching_cubes(any3d.read_volume(tmp_path / "volume.npy")).vertices
    assert sorted(from_file.tolist()) == sorted(any3d.marching_cubes(volume).vertices.tolist())


def test_a_mesh_of_any_library_is_written(arrays, tmp_path):
    mesh = arrays.make(np.eye(3)), arrays.make(np.array([[0, 1, 2]]))
    any3d.write_mesh(tmp_path / "one.obj", mesh)
    assert "f 1 2 3" in (tmp_path / "one.obj").read_text().splitlines()


def test_bad_files_and_meshes_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.nii"):
        any3d.read_volume(tmp_path / "absent.nii")
    for faces, words in [([[0, 1, 3]], r"one\.ply"), ([[0, 1, -1]], "`faces`"), ([[0, 1]], "`faces`")]:
        with pytest.raises(ValueError, match=words):
            any3d.write_mesh(tmp_path / "one.ply", any3d.Mesh(np.eye(3), faces))
    assert not list(tmp_path.iterdir())


def test_the_command_lists_the_same_devices_and_fails_with_a_status():
    listed = json.loads(command("devices", "--json").stdout)["devices"]
    assert [device["id"] for device in listed] == [device.id for device in any3d.devices()]
    assert command("mesh").returncode == 2 and any3d.__version__ in command("--version").stdout
