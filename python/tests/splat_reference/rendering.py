"""Whole renders. Options that only choose a layout or an algorithm are accepted, and change nothing."""

import torch
from torch.nn.functional import normalize, pad

from .blending import blend, blend_2dgs, blend_eval3d
from .harmonics import spherical_harmonics
from .lenses import pixel_centres, with_z
from .projection import intrinsics, project, project_2dgs, project_unscented

NO_EFFECT = ("packed", "sparse_grad", "segmented", "channel_chunk", "distloss")
CULLING = ("near_plane", "far_plane", "radius_clip")


def take(options, names):
    return {name: options.pop(name) for name in names if name in options}


def channels(means, colors, depths, poses, sh_degree, render_mode, backgrounds):
    """What each splat shows each camera, [..., C, N, D], and the backgrounds to match."""
    if colors.dim() == means.dim() + (sh_degree is not None):
        colors = colors.unsqueeze(means.dim() - 2)
    if sh_degree is not None:
        eyes = torch.stack([pose.inverse()[..., None, :3, 3] for pose in poses if pose is not None]).mean(0)
        colors = (spherical_harmonics(sh_degree, means[..., None, :, :] - eyes, colors) + 0.5).clamp(min=0)
    colors = colors.expand(*depths.shape, -1)
    if render_mode == "RGB":
        return colors, backgrounds
    if render_mode in ("D", "ED"):
        return depths[..., None], None
    return torch.cat([colors, depths[..., None]], -1), None if backgrounds is None else pad(
        backgrounds, (0, 1)
    )


def with_expected_depth(image, alpha, render_mode):
    if not render_mode.endswith("ED"):
        return image
    return torch.cat([image[..., :-1], image[..., -1:] / alpha.clamp(min=1e-10)], -1)


def rasterization(
    means,
    quats,
    scales,
    opacities,
    colors,
    viewmats,
    Ks,
    width,
    height,
    *,
    sh_degree=None,
    tile_size=16,
    backgrounds=None,
    render_mode="RGB",
    absgrad=False,
    rasterize_mode="classic",
    covars=None,
    with_ut=False,
    with_eval3d=False,
    **lens,
):
    take(lens, NO_EFFECT)
    options = take(lens, (*CULLING, "eps2d")) | lens | {"calc_compensations": rasterize_mode == "antialiased"}
    rig = viewmats, Ks, width, height
    if with_ut:
        projected = project_unscented(means, quats, scales, opacities, *rig, **options)
    else:
        upper = None if covars is None else covars.flatten(-2)[..., [0, 1, 2, 4, 5, 8]]
        projected = project(means, upper, quats, scales, *rig, opacities=opacities, **options)
    *view, conics, compensations = projected
    radii, means2d, depths = view
    opacities = opacities[..., None, :].expand(depths.shape) * (1 if compensations is None else compensations)
    poses = viewmats, lens.get("viewmats_rs")
    colors, backgrounds = channels(means, colors, depths, poses, sh_degree, render_mode, backgrounds)
    if with_eval3d:
        image, alpha = blend_eval3d(
            view, means, quats, scales, colors, opacities, *rig, tile_size, backgrounds=backgrounds, **lens
        )
    else:
        image, alpha = blend(
            view,
            conics,
            colors,
            opacities,
            width,
            height,
            tile_size,
            backgrounds=backgrounds,
            absgrad=absgrad,
        )
    meta = {"radii": radii, "means2d": means2d, "depths": depths, "conics": conics, "opacities": opacities}
    return with_expected_depth(image, alpha, render_mode), alpha, meta


def surface_normals(depths, to_world, Ks):
    """Normals of a depth image from central differences, with zeros around the border."""
    height, width = depths.shape[-3:-1]
    focal, centre = intrinsics(Ks)
    rays = with_z((pixel_centres(width, height, depths.dtype) - centre) / focal, 1) @ to_world.mT
    points = depths * rays.unflatten(-2, (height, width))
    down = points[..., 2:, 1:-1, :] - points[..., :-2, 1:-1, :]
    across = points[..., 1:-1, 2:, :] - points[..., 1:-1, :-2, :]
    return pad(normalize(torch.linalg.cross(down, across), dim=-1), (0, 0, 1, 1, 1, 1))


def rasterization_2dgs(
    means,
    quats,
    scales,
    opacities,
    colors,
    viewmats,
    Ks,
    width,
    height,
    *,
    sh_degree=None,
    tile_size=16,
    backgrounds=None,
    render_mode="RGB",
    absgrad=False,
    depth_mode="expected",
    **options,
):
    take(options, (*NO_EFFECT, "eps2d"))
    *view, transforms, normals = project_2dgs(means, quats, scales, viewmats, Ks, width, height, **options)
    radii, means2d, depths = view
    opacities = opacities[..., None, :].expand(depths.shape)
    colors, backgrounds = channels(means, colors, depths, [viewmats], sh_degree, render_mode, backgrounds)
    # A shift by zero pixels, there only for its gradient.
    shift = torch.zeros_like(means2d, requires_grad=True)
    shifted = transforms + pad((shift * depths.detach()[..., None])[..., None], (2, 0, 0, 1))
    size = width, height, tile_size
    image, alpha, facing, distortion, median = blend_2dgs(
        view, shifted, colors, opacities, normals, *size, backgrounds=backgrounds, absgrad=absgrad
    )
    image = with_expected_depth(image, alpha, render_mode)
    to_world = viewmats.inverse()[..., :3, :3]
    from_depth = None
    if render_mode.startswith("RGB+"):
        surface = median if depth_mode == "median" else image[..., -1:]
        # gsplat drops a leading dimension of one from this result alone.
        from_depth = surface_normals(surface, to_world, Ks).squeeze(0)
    meta = {
        "radii": radii,
        "means2d": means2d,
        "depths": depths,
        "ray_transforms": transforms,
        "normals": normals,
        "opacities": opacities,
        "gradient_2dgs": shift,
    }
    return image, alpha, facing @ to_world[..., None, :, :].mT, from_depth, distortion, median, meta
