"""Times marching cubes on the CPU beside VTK's flying edges, on the same fields and threads.

pip install vtk numpy
python benchmarks/flying_edges.py [THREADS]
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import numpy.typing as npt
import vtk
from fields import field
from vtk.util.numpy_support import numpy_to_vtk

REPEATS = 7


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
    bench = ["bench", "--device", "cpu", "--repeats", str(REPEATS), "--json"]
    output = subprocess.check_output(
        ["cargo", "run", "--quiet", "--release", "--", *bench],
        cwd=Path(__file__).parent.parent,
        env={**os.environ, "RAYON_NUM_THREADS": str(threads)},
    )
    report = json.loads(output)
    print(f"{report['device']['name']}, {threads} threads, VTK {vtk.vtkVersion.GetVTKVersion()}")
    for row in (row for row in report["workloads"] if row["operation"] == "marching_cubes"):
        if row["operation"] != "marching_cubes":
            continue
        theirs, their_vertices = flying_edges(field(row["field"], row["side"]))
        call, cold = row["call_ms"], row["cold_ms"]
        print(
            f"{row['field']:6} {row['side']}^3  VTK {theirs:7.1f} ms"
            f"  any3d {call:6.1f} ms ({theirs / call:.1f}x)  cold {cold:6.1f} ms ({theirs / cold:.1f}x)"
            f"  vertices {their_vertices} and {row['vertices']}"
        )


if __name__ == "__main__":
    main()
