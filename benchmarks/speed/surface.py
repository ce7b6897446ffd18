"""Marching cubes and sorting."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from harness import Absent, figure, torch_device
from inputs import field
from speed.bench import Bench, Call, Limit, Peer, Row, installed


def flying_edges(bench: Bench, shape: str, side: int) -> Call | None:
    """A call of VTK's that makes positions and triangles alone."""
    if not installed("vtkmodules"):
        return None
    from vtkmodules.util.numpy_support import numpy_to_vtk
    from vtkmodules.vtkCommonCore import vtkSMPTools
    from vtkmodules.vtkCommonDataModel import vtkImageData
    from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D

    vtkSMPTools.SetBackend("STDThread")
    vtkSMPTools.Initialize(bench.threads)
    image, values = vtkImageData(), field(shape, side)
    image.SetDimensions(values.shape)
    image.GetPointData().SetScalars(numpy_to_vtk(values.ravel(), deep=True))

    def extract() -> Any:
        contour = vtkFlyingEdges3D()
        contour.SetInputData(image)
        contour.SetValue(0, 0.0)
        contour.ComputeNormalsOff()
        contour.ComputeScalarsOff()
        contour.Update()
        return contour

    return extract


def tensor(bench: Bench, shape: str, side: int) -> Any:
    device = torch_device(bench.device)
    return installed("torch").tensor(field(shape, side), device=device)


def meshing_peers(bench: Bench, shape: str, side: int) -> list[Peer]:
    if bench.on_cpu:
        return [bench.peer("VTK flying edges", flying_edges(bench, shape, side))]
    diso, cubes = installed("diso"), installed("torchmcubes")
    volume = tensor(bench, shape, side) if diso or cubes else None
    return [
        # Its bare extraction, without its wrapper's padding and checks.
        bench.peer("diso", diso and partial(diso._C.CUMCFloat().forward, volume, 0.0)),
        bench.peer("torchmcubes", cubes and partial(cubes.marching_cubes, volume, 0.0)),
    ]


def torch_sort(bench: Bench, count: int) -> Call | None:
    try:
        device = torch_device(bench.device)
    except Absent:
        return None
    torch = installed("torch")
    keys = torch.randint(-(2**31), 2**31 - 1, (count,), dtype=torch.int32, device=device)
    return partial(torch.sort, keys, stable=True)


def cubes_and_sorting(bench: Bench) -> Iterator[Row]:
    for found in bench.own_workloads():
        if found["operation"] == "sort":
            keys = found["keys"]
            limit = bench.moving(4 * 16 * keys, "four passes that read and write each pair")
            peers = [bench.peer("torch.sort", torch_sort(bench, keys))]
            yield Row(f"sort {keys:,} pairs", found["call_ms"], peers, limit)
            continue
        shape, side, triangles = found["field"], found["side"], found["triangles"]
        write = bench.moving(12 * (found["vertices"] + triangles), "a timed read, and the mesh written")
        yield Row(
            f"marching cubes: {shape} {side}³",
            found["call_ms"],
            meshing_peers(bench, shape, side),
            write and Limit(found["read_ms"] + write.ms, write.basis),
            f"{triangles:,} triangles, {figure(found['cold_ms'])} ms with an empty pool",
        )


def through_torchmcubes(bench: Bench) -> Iterator[Row]:
    torch_device(bench.device)
    from any3d.compat.drop_ins import torchmcubes as drop_in

    real = installed("torchmcubes")
    for shape in ("blob", "gyroid"):
        for side in (256, 512):
            volume = tensor(bench, shape, side)
            mesh_bytes = sum(part.nbytes for part in drop_in.marching_cubes(volume, 0.0))
            yield bench.row(
                f"torchmcubes drop-in: {shape} {side}³",
                partial(drop_in.marching_cubes, volume, 0.0),
                {"torchmcubes": real and partial(real.marching_cubes, volume, 0.0)},
                limit=bench.moving(volume.nbytes + mesh_bytes, "the volume read, and the mesh written"),
            )
