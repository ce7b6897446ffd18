"""Small random scenes, as keyword arguments with float32 tensors on the CPU."""

import torch

from .lenses import cross_matrix

# No multiple of any tile, and more than 32 pixels each way.
WIDTH, HEIGHT = 43, 35
DISTANCE = 4.0


def uniform(low, high, *shape, seed=0):
    return low + (high - low) * torch.rand(shape, generator=torch.Generator().manual_seed(seed))


def rigid(twists):
    """Rigid motions [..., 4, 4] from three angles and three shifts each."""
    tops = [torch.cat([cross_matrix(it[:3]), it[3:, None]], -1) for it in twists.cpu().reshape(-1, 6)]
    motions = torch.linalg.matrix_exp(torch.nn.functional.pad(torch.stack(tops), (0, 0, 0, 1)))
    return motions.reshape(*twists.shape[:-1], 4, 4).to(twists.device)


def scene(count=120, cameras=2, batch=(), colors=(3,), per_camera=False, focal=40.0, seed=0):
    """Splats that overlap, saturate, leave the screen and hide behind the cameras.

    `colors` is the shape of one splat's colour: (channels,), or (coefficients, 3).
    """
    seeds = iter(range(100 * seed, 100 * seed + 100))

    def draw(low, high, *shape):
        return uniform(low, high, *batch, *shape, seed=next(seeds))

    means = draw(-1, 1, count, 3) * torch.tensor([2.2, 1.8, 1.0])
    scales = draw(-3.5, -1, count, 3).exp()
    opacities = draw(0.05, 0.95, count)
    # A solid core, where alphas are clamped and pixels stop early.
    means[..., 1::6, :2] *= 0.3
    scales[..., 1::6, :] += 0.25
    opacities[..., 1::6] = 1.0
    opacities[..., 1::18] = 1.2
    # Behind the cameras, far off screen, and too faint to count.
    means[..., 2::12, 2] -= 2 * DISTANCE
    means[..., 3::12, 0] += 30
    opacities[..., 4::24] = 0.003
    # So far out that the pinhole Jacobian is clamped, yet large enough to reach the image.
    means[..., 5::24, 0] = 3.8 * means[..., 5::24, 0].sign()
    means[..., 17::24, 1] = 3.3 * means[..., 17::24, 1].sign()
    scales[..., 5::12, :] += 0.45

    world = rigid(torch.tensor([0.7, -1.1, 0.4, 0.3, -0.2, 0.5]))
    viewmats = rigid(draw(-0.15, 0.15, cameras, 6))
    viewmats[..., 2, 3] += DISTANCE
    viewmats = viewmats @ world.inverse()
    viewmats[..., 3, :] = torch.tensor([0, 0, 0, 1])
    Ks = torch.eye(3).repeat(*batch, cameras, 1, 1)
    Ks[..., [0, 1], [0, 1]] = focal * draw(0.9, 1.1, cameras, 2)
    Ks[..., :2, 2] = torch.tensor([WIDTH, HEIGHT]) / 2 + draw(-2, 2, cameras, 2)
    # Harmonics are large enough that some colours fall below zero.
    low = -1 if len(colors) == 2 else 0
    return {
        "means": means @ world[:3, :3].T + world[:3, 3],
        "quats": draw(-1.5, 1.5, count, 4),
        "scales": scales,
        "opacities": opacities,
        "colors": draw(low, 1, *[cameras] * per_camera, count, *colors),
        "viewmats": viewmats,
        "Ks": Ks,
        "width": WIDTH,
        "height": HEIGHT,
    }


def head_on(means, scales, opacities):
    """Splats before one camera at the origin. Scales and opacities may be shared numbers."""
    means = torch.as_tensor(means, dtype=torch.float32)
    return scene(len(means), cameras=1) | {
        "means": means,
        "scales": torch.as_tensor(scales) * uniform(0.7, 1.3, len(means), 3, seed=1),
        "opacities": torch.as_tensor(opacities) * torch.ones(len(means)),
        "viewmats": torch.eye(4)[None],
    }


def haze(count=300):
    """Hundreds of faint splats that all count in the middle pixels."""
    means = uniform(-0.2, 0.2, count, 3, seed=2) + torch.tensor([0, 0, DISTANCE])
    return head_on(means, 0.8, uniform(0.01, 0.03, count, seed=3))


def with_backgrounds(arguments):
    shape = (*arguments["viewmats"].shape[:-2], arguments["colors"].shape[-1])
    return arguments | {"backgrounds": uniform(0, 1, *shape, seed=4)}


def only(arguments, rows):
    """The scene with just these splats."""
    names = "means", "quats", "scales", "opacities", "colors"
    return arguments | {name: arguments[name][rows] for name in names}
