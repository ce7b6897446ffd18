"""The drop-in mechanism, and the torchmcubes drop-in."""

import importlib
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from meshes import distance_from, enclosed_volume, is_closed

import any3d


@pytest.fixture
def torchmcubes():
    any3d.compat.install()
    return importlib.import_module("torchmcubes")


def test_triposr_gets_a_closed_mesh_that_faces_outward(torchmcubes, device):
    density = torch.tensor(25 * np.exp((80 - distance_from((100, 128, 150), (256,) * 3)) / 20), device=device)
    vertices, faces = torchmcubes.marching_cubes(density - 25, 0.0)
    assert (vertices.dtype, faces.dtype, vertices.device) == (torch.float32, torch.int32, density.device)
    vertices, faces = vertices[..., [2, 1, 0]].cpu().numpy(), faces.cpu().numpy()
    assert is_closed(faces)
    assert enclosed_volume(vertices, faces) == pytest.approx(4 / 3 * np.pi * 80**3, rel=1e-3)
    np.testing.assert_allclose((vertices.min(0) + vertices.max(0)) / 2, (100, 128, 150), atol=0.01)


def test_x_is_the_last_axis_and_faces_point_to_higher_values(torchmcubes):
    volume = torch.arange(4.0).expand(2, 3, 4).requires_grad_()
    vertices, faces = (part.numpy() for part in torchmcubes.marching_cubes(volume, 2.0))
    # A value equal to the threshold counts as high, so the edges from 1 to 2 are the ones that cross.
    assert vertices.tolist() == [[2, y, z] for z in range(2) for y in range(3)]
    a, b, c = vertices[faces].transpose(1, 0, 2)
    assert np.cross(b - a, c - a).tolist() == [[1, 0, 0]] * 4


def test_the_metaballs_have_none_of_the_peers_defects(torchmcubes, device):
    x, y, z = np.mgrid[:128, :128, :128].astype("float32") / 128
    field = sum(1 / ((x - centre) ** 2 + (y - centre) ** 2 + (z - centre) ** 2) for centre in (0.35, 0.65))
    vertices, faces = torchmcubes.marching_cubes(torch.tensor(field, device=device), 15.0)
    assert (len(vertices), len(faces)) == (47_010, 94_016) and is_closed(faces.cpu())
    assert [
        tuple(part.shape) for part in torchmcubes.marching_cubes(torch.zeros(4, 4, 4, device=device), 1)
    ] == [(0, 3)] * 2


def test_grid_interp_on_a_volume_deeper_than_wide(torchmcubes, device):
    z, y, x = torch.meshgrid(*(torch.arange(float(side)) for side in (9, 4, 3)), indexing="ij")
    points = torch.tensor([[0.5, 2.25, 7.5], [-0.5, 1, 20]], device=device)
    coordinates = torchmcubes.grid_interp(torch.stack([x, y, z]).to(device), points)
    assert coordinates.tolist() == [[0.5, 2.25, 7.5], [0, 1, 8]]


def test_the_native_module_and_wrong_shapes(torchmcubes):
    native = importlib.import_module("torchmcubes_module")
    assert len(native.mcubes_cpu(torch.arange(8.0).view(2, 2, 2), threshold=0.5)[1]) == 1
    with pytest.raises(ValueError, match="`vol` must have the shape"):
        torchmcubes.marching_cubes(torch.zeros(1, 2, 2, 2), 0)


@pytest.fixture
def python(tmp_path):
    """Runs Python where a stand-in for the real torchmcubes is installed."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "torchmcubes.py").write_text("")
    path = os.pathsep.join([str(tmp_path / "site"), os.environ.get("PYTHONPATH", "")])

    def run(*arguments):
        environment = {**os.environ, "PYTHONPATH": path}
        return subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


def test_the_peer_is_not_shadowed_unasked_nor_swapped_once_imported(python):
    result = python("-c", "import any3d, torchmcubes; print(torchmcubes.__file__); any3d.compat.install()")
    assert (
        result.stdout.endswith("site/torchmcubes.py\n") and "before torchmcubes is imported" in result.stderr
    )


PROGRAM = """
import importlib.util, multiprocessing, os, subprocess, sys
import neighbour

def is_any3d():
    return "drop_ins" in importlib.util.find_spec("torchmcubes").origin

if __name__ == "__main__":
    assert os.path.isabs(__file__)
    with multiprocessing.get_context("spawn").Pool(1) as workers:
        in_worker = workers.apply(is_any3d)
    look = "import importlib.util as u; print(u.find_spec('torchmcubes').origin)"
    in_child = b"drop_ins" in subprocess.check_output([sys.executable, "-c", look])
    print(sys.argv[1:], is_any3d(), in_worker, in_child)
    sys.exit(3)
"""


def test_an_unmodified_program_and_its_children_get_the_drop_in(python, tmp_path):
    for folder, start in [(tmp_path / "app", ["app/train.py"]), (tmp_path, ["-m", "train"])]:
        folder.mkdir(exist_ok=True)
        (folder / "train.py").write_text(PROGRAM)
        (folder / "neighbour.py").write_text("")
        result = python("-m", "any3d.compat", *start, "--help", "a b")
        assert (result.returncode, result.stdout) == (3, "['--help', 'a b'] True True True\n"), result.stderr
    assert "no script 'absent.py'" in python("-m", "any3d.compat", "absent.py").stderr


def test_a_script_stays_the_main_module_until_exit(python, tmp_path):
    (tmp_path / "save.py").write_text(
        "import atexit, pickle\nclass A: pass\natexit.register(pickle.dumps, A())"
    )
    result = python("-m", "any3d.compat", "save.py")
    assert (result.returncode, result.stderr) == (0, "")
