"""From splats [..., N] and cameras [..., C] to footprints [..., C, N], with zeros where culled."""

import math
from types import SimpleNamespace

import torch

from .lenses import cameras, length

FAINTEST = 1 / 255
WIDEST = 3.33
UT_DEFAULTS = SimpleNamespace(
    alpha=0.1, beta=2.0, kappa=0.0, in_image_margin_factor=0.1, require_all_sigma_points_valid=True
)


def rotations(quats):
    """Matrices whose columns are the unit vectors, turned by each wxyz quaternion."""
    unit = quats / quats.norm(dim=-1, keepdim=True)
    w, v = unit[..., None, :1], unit[..., None, 1:]
    axes = torch.eye(3, dtype=quats.dtype).expand(*quats.shape[:-1], 3, 3)
    once = torch.linalg.cross(v, axes)
    return (axes + 2 * w * once + 2 * torch.linalg.cross(v, once)).mT


def covariances(quats, scales):
    axes = rotations(quats) * scales[..., None, :]
    return axes @ axes.mT


def to_camera(means, viewmats):
    return means[..., None, :, :] @ viewmats[..., :3, :3].mT + viewmats[..., None, :3, 3]


def intrinsics(Ks):
    """Focal lengths and principal points, [..., C, 1, 2]."""
    return Ks.diagonal(dim1=-2, dim2=-1)[..., None, :2], Ks[..., None, :2, 2]


def cull(keep, radii, means2d, size, radius_clip, *others):
    on_screen = ((means2d + radii > 0) & (means2d - radii < size)).all(-1)
    keep = keep & on_screen & (radii > radius_clip).any(-1)
    return tuple(
        torch.where(keep.reshape(keep.shape + (1,) * (values.dim() - keep.dim())), values, 0)
        for values in (radii.nan_to_num().clamp(max=2**30).int(), means2d, *others)
    )


def footprints(keep, means2d, depths, spread, opacities, size, eps2d, radius_clip, compensated):
    """Blurs the 2D covariances `spread`, and gives radii, means2d, depths, conics and compensations."""
    xx, xy, yy = spread[..., 0, 0], spread[..., 0, 1], spread[..., 1, 1]
    sharp = xx * yy - xy * xy
    xx, yy = xx + eps2d, yy + eps2d
    blurred = xx * yy - xy * xy
    conics = torch.stack([yy, -xy, xx], -1) / blurred[..., None]
    compensations = (sharp / blurred).clamp(min=1e-30).sqrt()
    extent = torch.full_like(xx, WIDEST)
    if opacities is not None:
        peak = opacities[..., None, :] * (compensations if compensated else 1)
        keep = keep & (peak >= FAINTEST)
        extent = extent.minimum((2 * (peak / FAINTEST).log()).sqrt())
    radii = (extent[..., None] * torch.stack([xx, yy], -1).sqrt()).ceil().detach()
    return cull(keep & (blurred > 0), radii, means2d, size, radius_clip, depths, conics, compensations)


def linearised(points, focal, centre, size, camera_model):
    """Each point's image, and the Jacobian there, both before the focal lengths apply."""
    xy, z = points[..., :2], points[..., 2:]
    identity = torch.eye(2, dtype=points.dtype).expand(*xy.shape, 2)
    if camera_model == "ortho":
        image, by_xy, by_z = xy, identity, torch.zeros_like(xy)
    elif camera_model == "pinhole":
        limited = (xy / z).clamp((-0.15 * size - centre) / focal, (1.15 * size - centre) / focal)
        image, by_xy, by_z = xy / z, identity / z[..., None], -limited / z
    else:
        squared = points.square().sum(-1, keepdim=True)
        outward, around = xy / length(xy), torch.atan2(length(xy), z) / length(xy)
        radial = outward[..., :, None] * outward[..., None, :]
        by_xy = (z / squared)[..., None] * radial + around[..., None] * (identity - radial)
        image, by_z = around * xy, -xy / squared
    return image, torch.cat([by_xy, by_z[..., None]], -1)


def project(
    means,
    covars,
    quats,
    scales,
    viewmats,
    Ks,
    width,
    height,
    eps2d=0.3,
    near_plane=0.01,
    far_plane=1e10,
    radius_clip=0.0,
    calc_compensations=False,
    camera_model="pinhole",
    opacities=None,
):
    """`covars`, if given, holds upper triangles [..., N, 6]."""
    if covars is None:
        covars = covariances(quats, scales)
    else:
        covars = covars[..., [0, 1, 2, 1, 3, 4, 2, 4, 5]].unflatten(-1, (3, 3))
    size, (focal, centre), points = Ks.new_tensor([width, height]), intrinsics(Ks), to_camera(means, viewmats)
    image, jacobians = linearised(points, focal, centre, size, camera_model)
    jacobians = focal[..., None] * jacobians @ viewmats[..., None, :3, :3]
    spread = jacobians @ covars[..., None, :, :, :] @ jacobians.mT
    depths = points[..., 2]
    keep = (depths >= near_plane) & (depths <= far_plane)
    *results, compensations = footprints(
        keep, image * focal + centre, depths, spread, opacities, size, eps2d, radius_clip, calc_compensations
    )
    return *results, compensations if calc_compensations else None


@torch.no_grad()
def project_unscented(
    means,
    quats,
    scales,
    opacities,
    viewmats,
    Ks,
    width,
    height,
    eps2d=0.3,
    near_plane=0.01,
    far_plane=1e10,
    radius_clip=0.0,
    calc_compensations=False,
    ut_params=UT_DEFAULTS,
    **lens,
):
    """Fits a Gaussian to the images of seven points of each splat. As in gsplat, it has no gradient."""
    reach = ut_params.alpha**2 * (3 + ut_params.kappa)
    steps = math.sqrt(reach) * (rotations(quats) * scales[..., None, :]).mT
    samples = means[..., None, :] + torch.cat([0 * steps[..., :1, :], steps, -steps], -2)
    weights = means.new_tensor([1 - 3 / reach] + [0.5 / reach] * 6)[:, None]
    spread_weights = weights.clone()
    spread_weights[0] += 1 - ut_params.alpha**2 + ut_params.beta
    views = []
    for at, camera in cameras(viewmats, Ks, width, height, **lens).items():
        pixels, valid = camera.image(samples[at[:-1]], ut_params.in_image_margin_factor)
        keep = valid.all(-1) if ut_params.require_all_sigma_points_valid else valid.any(-1)
        depths = camera.local(means[at[:-1]], 0.5)[..., 2]
        centres = (weights * pixels).sum(-2)
        offsets = pixels - centres[..., None, :]
        keep &= (depths >= near_plane) & (depths <= far_plane)
        views.append((keep, centres, depths, offsets.mT @ (spread_weights * offsets)))
    stacked = (torch.stack(part).unflatten(0, viewmats.shape[:-2]) for part in zip(*views, strict=True))
    # Here gsplat sizes the footprint by the compensated opacity even without antialiasing.
    size = Ks.new_tensor([width, height])
    *results, compensations = footprints(*stacked, opacities, size, eps2d, radius_clip, compensated=True)
    return *results, compensations if calc_compensations else None


def project_2dgs(
    means, quats, scales, viewmats, Ks, width, height, near_plane=0.01, far_plane=1e10, radius_clip=0.0
):
    """Radii, means2d, depths, the homographies from each disc to the image, and camera-space normals."""
    points = to_camera(means, viewmats)
    frames = viewmats[..., None, :3, :3] @ rotations(quats)[..., None, :, :, :]
    disc = torch.cat([frames[..., :2] * scales[..., None, :, None, :2], points[..., None]], -1)
    focal, centre = intrinsics(Ks)
    upper = focal[..., None] * disc[..., :2, :] + centre[..., None] * disc[..., 2:, :]
    transforms = torch.cat([upper, disc[..., 2:, :]], -2)
    # The dual conic of the unit circle's image gives its centre and its bounding box.
    dual = transforms * means.new_tensor([1, 1, -1]) @ transforms.mT
    means2d = dual[..., :2, 2] / dual[..., 2:, 2]
    squares = means2d.square() - dual.diagonal(dim1=-2, dim2=-1)[..., :2] / dual[..., 2:, 2]
    radii = (WIDEST * squares.detach().clamp(min=1e-4).sqrt()).ceil()
    normals = frames[..., 2]
    normals = torch.where((normals * points).sum(-1, keepdim=True) < 0, normals, -normals)
    depths = points[..., 2]
    keep = (depths > near_plane) & (depths < far_plane)
    size = Ks.new_tensor([width, height])
    return cull(keep, radii, means2d, size, radius_clip, depths, transforms, normals)
