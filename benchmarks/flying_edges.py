"""Times marching cubes on the CPU beside VTK's flying edges, on the same fields and threads.

pip install vtk numpy
python benchmarks/flying_edges.py [THREADS]
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import numpy.typing as npt
import vtk
from vtk.util.numpy_support import numpy_to_vtk

REPEATS = 7


def field(shape: str, side: int) -> npt.NDArray[np.float32]:
    """The fields of the Rust benchmark."""
    x = np.linspace(-1, 1, side, dtype=np.float32)
    y, z = x[:, None], x[:, None, None]
    if shape == "blob":
        values = 0.7 - np.sqrt(x * x + y * y + z * z) + 0.1 * np.sin(11 * x) * np.sin(13 * y) * np.sin(7 * z)
    else:
        x, y, z = 25 * x, 25 * y, 25 * z
        values = np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)
    return np.ascontiguousarray(values, dtype=np.float32)


def flying_edges(values: npt.NDArray[np.float32]) -> tuple[float, int]:
    """The median milliseconds of a call that makes positions and triangles alone, and its vertex count."""
    image = vtk.vtkImageData()
    image.SetDimensions(values.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(values.ravel()))
    times = []
    for _ in range(REPEATS + 1):
        contour = vtk.vtkFlyingEdges3D()
        contour.SetInputData(image)
        contour.SetValue(0, 0.0)
        contour.ComputeNormalsOff()
        contour.ComputeScalarsOff()
        start = time.perf_counter()
        contour.Update()
        times.append((time.perf_counter() - start) * 1e3)
    return statistics.median(times[1:]), contour.GetOutput().GetNumberOfPoints()


def main() -> None:
    threads = int(sys.argv[1]) if len(sys.argv) > 1 else os.cpu_count() or 1
    vtk.vtkSMPTools.SetBackend("STDThread")
    vtk.vtkSMPTools.Initialize(threads)
    device, _, *rows = subprocess.check_output(
        ["cargo", "bench", "--quiet", "--bench", "surface", "--", "cpu", str(REPEATS)],
        cwd=Path(__file__).parent.parent,
        env={**os.environ, "RAYON_NUM_THREADS": str(threads)},
        text=True,
    ).splitlines()
    print(f"{device}, {threads} threads, VTK {vtk.vtkVersion.GetVTKVersion()}")
    for shape, size, call, cold, _, vertices, *_ in map(str.split, rows):
        theirs, their_vertices = flying_edges(field(shape, int(size.removesuffix("^3"))))
        print(
            f"{shape:6} {size}  VTK {theirs:7.1f} ms  any3d {float(call):6.1f} ms ({theirs / float(call):.1f}x)"
            f"  cold {float(cold):6.1f} ms ({theirs / float(cold):.1f}x)  vertices {their_vertices} and {vertices}"
        )


if __name__ == "__main__":
    main()
