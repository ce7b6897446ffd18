"""The wheel on a virtual AMD GPU, under the real HIP runtime. Each job runs in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import skip

import any3d

HERE = Path(__file__).resolve().parent


@pytest.mark.parametrize(
    ("job", "target"), [("host_arrays", "gfx1100"), ("rocm_array", "gfx1201"), ("rocm_pytorch", "gfx942")]
)
def test_a_scan_gives_the_cpus_bytes(job, target, data, tmp_path):
    scan, log = data / "volumes" / "CT_pitch.nii.gz", tmp_path / "launches"
    program = [sys.executable, HERE / "rocm_jobs.py", job, scan, tmp_path / "hip.ply"]
    result = subprocess.run(
        [HERE.parents[1] / "scripts" / "on-virtual-amd", target, *program],
        env={**os.environ, "ANY3D_VIRTUAL_AMD_LOG": str(log)},
        capture_output=True,
        text=True,
    )
    if result.returncode == 77:
        skip(result.stderr)
    assert result.returncode == 0, result.stderr
    assert f"{target} any3d_surface_kernels_emit" in log.read_text().splitlines()
    any3d.write_mesh(tmp_path / "cpu.ply", any3d.marching_cubes(any3d.read_volume(scan), 150.5, device="cpu"))
    assert (tmp_path / "hip.ply").read_bytes() == (tmp_path / "cpu.ply").read_bytes()


@pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
def test_splats_of_a_cpu_pytorch_render_on_the_gpu(target, tmp_path):
    log, files = tmp_path / "launches", [HERE / f"test_splat_{part}.py" for part in ("rendering", "2dgs")]
    program = [sys.executable, "-m", "pytest", "-q", *files, "-k", "sparse_gradients or absgrad"]
    result = subprocess.run(
        [HERE.parents[1] / "scripts" / "on-virtual-amd", target, *program],
        env={**os.environ, "ANY3D_VIRTUAL_AMD_LOG": str(log), "ANY3D_DEVICE": "hip"},
        capture_output=True,
        text=True,
    )
    if result.returncode == 77:
        skip(result.stderr)
    assert result.returncode == 0, result.stdout + result.stderr
    assert f"{target} any3d_splat_kernels_blend_surfels_backward" in log.read_text().splitlines()
