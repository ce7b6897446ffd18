"""The gsplat drop-in's import paths, and its functions in plain PyTorch."""

import importlib
import math
import subprocess
import sys

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation
from scipy.special import lpmv
from torch.autograd import gradcheck
from torch.testing import assert_close

import any3d

any3d.compat.install()
gsplat = importlib.import_module("gsplat")

WIDTH, HEIGHT = 6, 5
K = torch.tensor([[7.0, 0, 2.5], [0, 9, 3], [0, 0, 1]], dtype=torch.float64)


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def random(*shape):
    return torch.randn(*shape, dtype=torch.float64)


def rotations(quats):
    matrices = Rotation.from_quat(quats.view(-1, 4).roll(-1, 1).numpy()).as_matrix()
    return torch.tensor(matrices).view(*quats.shape[:-1], 3, 3)


def poses(*shape):
    matrices = torch.eye(4, dtype=torch.float64).repeat(*shape, 1, 1)
    matrices[..., :3, :3], matrices[..., :3, 3] = rotations(random(*shape, 4)), random(*shape, 3)
    return matrices


def covariances(*shape):
    axes = random(*shape, 3, 3)
    return axes @ axes.mT


IMPORTS = """
import importlib.util, pickle, gsplat
from gsplat import *
from gsplat._helper import load_test_data
from gsplat.compression import PngCompression
from gsplat.cuda._backend import _C
from gsplat.cuda._torch_impl import _eval_sh_bases_fast
from gsplat.cuda._wrapper import FThetaPolynomialType, adam, persp_proj
from gsplat.distributed import cli
from gsplat.optimizers.selective_adam import SelectiveAdam
from gsplat.profile import timeit
from gsplat.relocation import compute_relocation
from gsplat.rendering import rasterization, rasterization_2dgs
from gsplat.strategy.ops import _update_param_with_optimizer
origin = importlib.util.find_spec("gsplat.utils").origin
print(gsplat.version.__version__, _C is not None, "drop_ins" in origin)
print(b"gsplat.strategy.mcmc" in pickle.dumps(MCMCStrategy()))
"""


def test_a_program_finds_everything_at_gsplats_paths(tmp_path):
    (tmp_path / "program.py").write_text(IMPORTS)
    command = [sys.executable, "-m", "any3d.compat", tmp_path / "program.py"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == "1.5.3 True True\nTrue\n", result.stderr


def test_covariances_and_their_inverses(device):
    quats, scales = random(2, 3, 4), random(2, 3, 3).exp()
    expected = rotations(quats) @ scales.square().diag_embed() @ rotations(quats).mT
    covars, precis = gsplat.quat_scale_to_covar_preci(quats.to(device), scales.to(device))
    assert_close((covars.cpu(), precis.cpu()), (expected, expected.inverse()))
    upper, nothing = gsplat.quat_scale_to_covar_preci(quats, scales, compute_preci=False, triu=True)
    assert_close((upper, nothing), (expected.flatten(-2)[..., [0, 1, 2, 4, 5, 8]], None))


def test_a_zero_quaternion_is_no_rotation():
    quats = torch.zeros(4, requires_grad=True)
    covars, precis = gsplat.quat_scale_to_covar_preci(quats, torch.tensor([1.0, 2, 3]))
    (covars + precis).sum().backward()
    assert_close((covars, quats.grad), (torch.tensor([1.0, 4, 9]).diag(), torch.zeros(4)))


def test_world_to_cam_in_batches():
    means, covars, views = random(2, 4, 3), covariances(2, 4), poses(2, 3)
    moved, turned = gsplat.world_to_cam(means, covars, views)
    rotation, shift = views[1, 2, :3, :3], views[1, 2, :3, 3]
    assert turned.shape == (2, 3, 4, 3, 3)
    assert_close(
        (moved[1, 2], turned[1, 2]), (means[1] @ rotation.T + shift, rotation @ covars[1] @ rotation.T)
    )


LENSES = {
    "pinhole": lambda point: point[:2] / point[2],
    "ortho": lambda point: point[:2],
    "fisheye": lambda point: point[:2] / point[:2].norm() * torch.atan2(point[:2].norm(), point[2]),
}


@pytest.mark.parametrize("model", LENSES)
def test_proj_is_the_lens_to_first_order(device, model):
    points = [[0.5, -0.4, 2], [0.02, 0.02, 1], [1e-4, 0, 3]] + [[1, 2, -1]] * (model != "pinhole")
    means = torch.tensor([points], dtype=torch.float64)
    covars = covariances(1, len(points))
    inputs = [tensor.to(device) for tensor in (means, covars, K[None])]
    centres, spreads = (part[0].cpu() for part in gsplat.proj(*inputs, WIDTH, HEIGHT, model))
    for mean, covar, centre, spread in zip(means[0], covars[0], centres, spreads, strict=True):
        jacobian = K[:2, :2] @ torch.autograd.functional.jacobian(LENSES[model], mean)
        assert_close(centre, K[:2, :2] @ LENSES[model](mean) + K[:2, 2])
        assert_close(spread, jacobian @ covar @ jacobian.T)


def test_a_fisheye_is_smooth_on_its_axis():
    means, covars = torch.tensor([[[0, 0, 2], [1, 2, 0]]], dtype=torch.float64), covariances(1, 2)
    assert gradcheck(lambda at: gsplat.proj(at, covars, K[None], 6, 5, "fisheye"), means.requires_grad_())


def test_a_pinholes_jacobian_stops_growing_outside_the_image():
    pixels = torch.tensor([[1.15 * WIDTH, -0.15 * HEIGHT, 1], [90, -90, 1]], dtype=torch.float64)
    means, covars = (pixels @ K.inverse().T)[None], covariances(1, 1).expand(1, 2, 3, 3)
    centres, spreads = gsplat.cuda._wrapper.persp_proj(means, covars, K[None], WIDTH, HEIGHT)
    assert_close((centres[0], spreads[0, 0]), (pixels[:, :2], spreads[0, 1]))


@pytest.mark.parametrize("z_depth", [True, False])
def test_a_planes_depths_give_its_points_and_its_normal(device, z_depth):
    cameras, normal = poses(2), torch.tensor([2, -3, -6], dtype=torch.float64) / 7
    pixels = [[[x + 0.5, y + 0.5, 1] for x in range(WIDTH)] for y in range(HEIGHT)]
    rays = torch.tensor(pixels, dtype=torch.float64) @ K.inverse().T
    points = rays * -4 / (rays @ normal)[..., None]
    depths = points[..., 2:] if z_depth else points.norm(dim=-1, keepdim=True)
    inputs = [tensor.to(device) for tensor in (depths.expand(2, -1, -1, -1), cameras, K.expand(2, 3, 3))]
    world = points @ cameras[1, :3, :3].T + cameras[1, :3, 3]
    assert_close(gsplat.utils.depth_to_points(*inputs, z_depth)[1].cpu(), world)
    expected = torch.zeros_like(points)
    expected[1:-1, 1:-1] = cameras[1, :3, :3] @ normal
    assert_close(gsplat.utils.depth_to_normal(*inputs, z_depth)[1].cpu(), expected)


@pytest.mark.parametrize("height", [1, 2, 5])
def test_an_empty_or_thin_depth_map_has_no_normals_and_finite_gradients(height):
    depths = torch.zeros(height, 4, 1, requires_grad=True)
    normals = gsplat.utils.depth_to_normal(depths, torch.eye(4), K.float())
    normals.sum().backward()
    assert normals.shape == (height, 4, 3) and not normals.any() and depths.grad.isfinite().all()


@pytest.mark.parametrize("surfels", [False, True])
@pytest.mark.parametrize("count", [0, 150])
def test_accumulating_matches_a_loop_over_hits(device, surfels, count):
    means, colours, normals = random(2, 9, 2) + 1, random(2, 9, 5), random(2, 9, 3)
    shapes = random(2, 9, 3, 3) if surfels else random(2, 9, 3) * 0.05 + torch.tensor([0.4, 0, 0.4])
    opacities = random(2, 9).exp() * 0.5
    leaves = [tensor.requires_grad_() for tensor in (means, shapes, opacities, colours)]
    ids = [torch.randint(0, limit, (count,)) for limit in (9, 6, 2)]

    expected, light = torch.zeros(2, 2, 3, 9, dtype=torch.float64), {}
    for splat, pixel, image in torch.stack(ids, dim=1).tolist():
        (y, x), shape = divmod(pixel, 3), shapes[image, splat]
        centre = torch.tensor([x + 0.5, y + 0.5, 1], dtype=torch.float64)
        offset = centre[:2] - means[image, splat]
        if surfels:
            u, v, w = torch.linalg.solve(shape, centre)
            distance = min((u * u + v * v) / (w * w), 2 * offset @ offset)
        else:
            distance = offset @ shape[[0, 1, 1, 2]].view(2, 2) @ offset
        alpha = min(opacities[image, splat] * (-distance / 2).exp(), 0.999)
        values = torch.cat([colours[image, splat], torch.ones(1), normals[image, splat]])
        expected[image, y, x] += light.get((image, pixel), 1) * alpha * values
        light[image, pixel] = light.get((image, pixel), 1) * (1 - alpha)

    inputs = [tensor.to(device) for tensor in (*leaves, *[normals] * surfels, *ids)]
    images = torch.cat((gsplat.accumulate_2dgs if surfels else gsplat.accumulate)(*inputs, 3, 2), -1).cpu()
    expected = expected[..., : 9 if surfels else 6]
    assert_close(images, expected)
    if count:
        assert_close(*(torch.autograd.grad(result.square().sum(), leaves) for result in (images, expected)))


def test_a_surfel_seen_edge_on_is_drawn_by_the_screen_filter():
    transforms, hit = torch.zeros(1, 3, 3, requires_grad=True), torch.zeros(1, dtype=torch.int64)
    ones = torch.ones(1, 3)
    _, alphas, _ = gsplat.accumulate_2dgs(
        ones[:, :2], transforms, ones[:, 0], ones, ones, hit, hit, hit, 1, 1
    )
    alphas.backward()
    assert alphas.item() == pytest.approx(math.exp(-0.5)) and not transforms.grad.any()


def test_the_harmonic_bases_match_legendres_functions():
    directions = torch.nn.functional.normalize(random(7, 3), dim=1)
    bases = gsplat.cuda._torch_impl._eval_sh_bases_fast(25, directions).numpy()
    x, y, z = directions.T.numpy()
    for degree in range(5):
        for order in range(-degree, degree + 1):
            m = abs(order)
            norm = (2 * degree + 1) / (4 * np.pi) * math.factorial(degree - m) / math.factorial(degree + m)
            around = (np.sin if order < 0 else np.cos)(m * np.arctan2(y, x)) * (2**0.5 if m else 1)
            expected = norm**0.5 * lpmv(m, degree, z) * around
            np.testing.assert_allclose(bases[:, degree * (degree + 1) + order], expected, atol=1e-12)


def test_the_projection_matrix_takes_the_frustum_to_a_box():
    matrix = gsplat.utils.get_projection_matrix(0.5, 8, math.pi / 2, 2 * math.atan(0.5), device="cpu")
    clip = torch.tensor([[0.5, 0.25, 0.5, 1], [-8, 4, 8, 1]]) @ matrix.T
    assert_close(clip[:, :3] / clip[:, 3:], torch.tensor([[1.0, 1, 0], [-1, 1, 1]]))


def test_the_sample_scene_is_cropped_and_tiled(tmp_path):
    points, colours = np.array([[1, 0, 0], [3, 0, 0]]), np.array([[255, 0, 51], [0, 0, 0]])
    cameras = {"viewmats": np.eye(4)[None], "Ks": np.eye(3)[None], "width": 6, "height": 5}
    np.savez(tmp_path / "scene.npz", means3d=points, colors=colours, **cameras)
    load = importlib.import_module("gsplat._helper").load_test_data
    means, _, _, _, colours, _, _, *size = load(tmp_path / "scene.npz", "cpu", scene_grid=3)
    assert means.tolist() == [[x, y, 0] for x in (-3, 1, 5) for y in (-4, 0, 4)] and size == [6, 5]
    assert_close(colours, torch.tensor([[1, 0, 0.2]] * 9))


def test_the_profiler_sums_by_name_when_turned_on(monkeypatch):
    profile = importlib.import_module("gsplat.profile")
    monkeypatch.setattr(profile, "_time_when_idle", iter(range(99)).__next__)
    monkeypatch.setattr(profile, "profiler", {})
    for setting in ("0", "1"):
        monkeypatch.setenv("TIMEIT", setting)
        with profile.timeit("block"):
            assert [profile.timeit()(abs)(-2) for _ in range(2)] == [2, 2]
    assert profile.profiler == {"abs": 2, "block": 5}


def test_bad_input_is_named():
    means, covars, hit = random(1, 2, 3), covariances(1, 2), torch.tensor([0])
    with pytest.raises(ValueError, match=r"`Ks` must have the shape \(..., C, 3, 3\), not \(3, 3\)"):
        gsplat.proj(means, covars, K, WIDTH, HEIGHT)
    with pytest.raises(ValueError, match="with_ut=True"):
        gsplat.proj(means, covars, K[None], WIDTH, HEIGHT, "ftheta")
    with pytest.raises(ValueError, match="`depths` must have the shape"):
        gsplat.utils.depth_to_points(torch.ones(4, 4), torch.eye(4), K)
    with pytest.raises(ValueError, match="`gaussian_ids` must be at least 0 and below 2"):
        gsplat.accumulate(means[..., :2], means, means[..., 0], means, hit + 2, hit, hit, 1, 1)


def one_splat(device):
    """A red splat of opacity 0.5, beyond the wrappers' far plane, on the centre of pixel (2, 2)."""
    values = [[0, 0, 200]], [[1, 0, 0, 0]], [[90] * 3], [0.5], [[1, 0, 0]], [torch.eye(4).tolist()]
    values += ([[[7, 0, 2.5], [0, 7, 2.5], [0, 0, 1]]],)
    return [torch.tensor(value, dtype=torch.float32, device=device) for value in values]


def test_the_inria_wrapper_renders(device):
    blue = torch.tensor([[0.0, 0, 1]], device=device)
    image, *rest = gsplat.rasterization_inria_wrapper(*one_splat(device), WIDTH, HEIGHT, backgrounds=blue)
    assert image.shape == (HEIGHT, WIDTH, 3) and rest == [None, {}]
    assert image[2, 2].tolist() == pytest.approx([0.5, 0, 0.5], abs=1e-4)


def test_the_inria_wrapper_for_surfels_feeds_the_default_strategy(device):
    means, quats, scales, *rest = one_splat(device)
    inputs = means.requires_grad_(), quats, scales[:, :2], *rest, WIDTH, HEIGHT
    (images, alphas), meta = gsplat.rasterization_2dgs_inria_wrapper(*inputs, depth_ratio=0.5)
    assert images[0, 2, 2].tolist() == pytest.approx([0.5, 0, 0, 200], abs=1e-2)
    for key in ("normals_rend", "normals_surf"):
        assert meta[key][0, 2, 2].tolist() == pytest.approx([0, 0, -0.5], abs=1e-3)
    strategy = gsplat.DefaultStrategy()
    state = strategy.initialize_state()
    strategy.step_pre_backward({"means": means}, {}, state, 1, meta)
    alphas.sum().backward()
    strategy.step_post_backward({"means": means}, {}, state, 1, meta)
    assert state["count"].item() == 1 and state["grad2d"].item() > 0
