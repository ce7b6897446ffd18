"""Marching cubes and grid sampling."""

from __future__ import annotations

from functools import partial
from typing import Any, Literal

from any3d import _native
from any3d._geometry import Mesh
from any3d._libraries import Call
from any3d._placement import Triple, constant, place


def marching_cubes(
    volume: Any,
    level: float | None = None,
    *,
    inside: Literal["above", "below"] = "above",
    closed: bool = False,
    normals: bool = False,
    spacing: Triple | None = None,
    origin: Triple | None = None,
    affine: Any = None,
    deform: Any = None,
    device: str | None = None,
) -> Any:
    """Extracts the surface at which a volume crosses a level.

    The sample `volume[i, j, k]` lies at (i, j, k), as in scikit-image, unless it is placed elsewhere.
    With PyTorch, the vertices carry gradients back to `volume` and `deform`.

    Args:
        volume: A (D, H, W) array, a (B, D, H, W) batch, or a `Volume`.
        level: The value at which the surface lies: by default 0, or 0.5 for a boolean mask. A sample equal
            to it is inside, and NaN is outside.
        inside: "above" for a density, or "below" for a signed distance. Triangles face away from the inside.
        closed: Whether to cap the surface at the border, half a step beyond the outermost samples.
        normals: Whether to compute vertex normals, which carry no gradient.
        spacing: The distance between samples, along each axis or along all.
        origin: The position of the first sample.
        affine: A 3 x 4 or 4 x 4 map from (i, j, k, 1) to the world, instead of `spacing` and `origin`.
        deform: An offset in the world for each sample's position, with the volume's shape and then 3.
        device: Where to work on an array in the host's memory, such as "auto" or "cuda:1". The default is
            `ANY3D_DEVICE`, or else the CPU. An array on a GPU is worked on there.

    Returns:
        A `Mesh` of arrays of the volume's kind, on its device. For a batch, a list of them.
    """
    if inside not in ("above", "below"):
        raise ValueError(f'`inside` must be "above" or "below", not {inside!r}')
    values, placement = place(volume, spacing, origin, affine)
    if level is None:
        level = 0.5 if str(getattr(values, "dtype", "")).endswith("bool") else 0.0
    level = constant("level", level)
    try:
        settings = (float(level), inside == "below", bool(closed), False)
    except (TypeError, ValueError, RuntimeError):
        raise TypeError(f"`level` must be one number, not {level!r}") from None
    call = Call("volume", values, device)
    values = call.prepare("volume", values)
    if deform is not None:
        deform = call.prepare("deform", deform)
        if normals:
            raise ValueError("`normals` come from the undeformed volume, so they cannot go with `deform`")
        if tuple(deform.shape) != (*values.shape, 3):
            raise ValueError(f"`deform` must have the shape {(*values.shape, 3)}, not {tuple(deform.shape)}")

    middles = None
    if call.library.needs_gradient(values):
        from any3d._autograd import differentiable_meshes, edge_middles

        meshes, is_batch = differentiable_meshes(call, values, placement, settings, bool(normals))
        if deform is not None:
            middles = edge_middles(call, values, placement, settings)
    else:
        capsule = call.export(values)
        results, is_batch = _native.marching_cubes(
            call.queue, capsule, placement, settings, bool(normals), False
        )
        meshes = [Mesh(*(call.wrap(part) for part in parts[:3])) for parts in results]

    if deform is not None:
        for item, (vertices, faces) in enumerate(meshes):
            # On a grid edge, trilinear sampling blends the offsets of its two ends just as the vertex does.
            offsets = deform[item] if is_batch else deform
            offset_at = partial(sample_grid, offsets, channels_last=True, affine=placement[0], device=device)
            if middles is None:
                shift = offset_at(vertices)
            else:
                # A vertex at its edge's end would get the next edge's derivative, so extrapolate from within.
                shift = 2 * offset_at((vertices + middles[item]) / 2) - offset_at(middles[item])
            meshes[item] = Mesh(vertices + shift, faces)
    return meshes if is_batch else meshes[0]


def sample_grid(
    volume: Any,
    points: Any,
    *,
    channels_last: bool = False,
    spacing: Triple | None = None,
    origin: Triple | None = None,
    affine: Any = None,
    device: str | None = None,
) -> Any:
    """Interpolates a volume trilinearly, at points in the coordinates that `marching_cubes` gives.

    A point beyond the volume takes the value at the border, and one that is not finite gives NaN.
    With PyTorch, the result carries gradients back to `volume` and `points`.

    Args:
        volume: A (D, H, W) array, (C, D, H, W) with channels, a (B, C, D, H, W) batch, or a `Volume`.
        points: A (..., 3) array of the same kind, on the same device. For a batch, (B, ..., 3).
        channels_last: Whether C comes after W instead.
        spacing: As in `marching_cubes`.
        origin: As in `marching_cubes`.
        affine: As in `marching_cubes`.
        device: As in `marching_cubes`.

    Returns:
        A float32 array of the shape (...), or (..., C) with channels.
    """
    values, placement = place(volume, spacing, origin, affine)
    call = Call("volume", values, device)
    values, points = call.prepare("volume", values), call.prepare("points", points, float32=True)
    if call.library.needs_gradient(values) or call.library.needs_gradient(points):
        from any3d._autograd import differentiable_samples

        return differentiable_samples(call, values, points, placement, bool(channels_last))
    return call.wrap(
        _native.sample(call.queue, call.export(values), call.export(points), placement, bool(channels_last))
    )
