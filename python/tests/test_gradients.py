"""PyTorch's gradients, against finite differences."""

import numpy as np
import pytest
import torch
from meshes import distance_from, noise

import any3d

AFFINE = [[0, 2, 0.5, 1], [1.5, 0, 0, -2], [0, 0.25, 1, 0]]


def away_from_zero(*shape):
    values = noise(*shape)
    return values + 0.3 * np.sign(values)


def assert_gradients(function, *inputs, device):
    inputs = [torch.tensor(array, dtype=torch.float64, device=device, requires_grad=True) for array in inputs]
    # The kernels work in single precision, which sets the step and the tolerance.
    assert torch.autograd.gradcheck(
        lambda *tensors: function(*tensors).double(), inputs, eps=2e-3, atol=1e-3, rtol=1e-3, nondet_tol=1e-5
    )


@pytest.mark.parametrize(
    "options", [{}, {"closed": True, "inside": "below", "affine": AFFINE, "normals": True}]
)
def test_vertices_by_volume(device, options):
    assert_gradients(
        lambda it: any3d.marching_cubes(it, 0.1, **options).vertices, away_from_zero(3, 4, 3), device=device
    )


def test_a_deformed_batch(device):
    def vertices(volumes, offsets):
        return torch.cat(
            [mesh.vertices for mesh in any3d.marching_cubes(volumes, deform=offsets, spacing=(1, 2, 3))]
        )

    assert_gradients(vertices, away_from_zero(2, 3, 2, 3), 0.2 * noise(2, 3, 2, 3, 3, seed=1), device=device)


@pytest.mark.parametrize("channels_last", [False, True])
def test_samples_by_volume_and_points(device, channels_last):
    rng = np.random.default_rng(0)
    # Clear of the kinks between cells.
    points = rng.integers(-1, 3, (2, 9, 3)) + rng.uniform(0.1, 0.9, (2, 9, 3))
    assert_gradients(
        lambda volume, at: any3d.sample_grid(volume, at, channels_last=channels_last),
        noise(2, 2, 3, 4, 3),
        points,
        device=device,
    )


def test_descent_grows_a_sphere_to_its_target(device):
    field = torch.tensor(distance_from((9.5, 9.4, 9.3), (20, 20, 20)) - 5, device=device)
    shift = torch.zeros((), device=device, requires_grad=True)
    optimiser = torch.optim.SGD([shift], lr=0.3)
    for _ in range(20):
        vertices, faces = any3d.marching_cubes(field - shift, inside="below")
        vertices -= torch.tensor([9.5, 9.4, 9.3], device=device)
        optimiser.zero_grad()
        (vertices[faces.long()].norm(dim=-1) - 7).square().mean().backward()
        optimiser.step()
    assert shift.item() == pytest.approx(2, abs=0.02)


def test_an_empty_surface_and_half_precision_have_gradients(device):
    volume = torch.tensor(away_from_zero(3, 3, 3), device=device).half().requires_grad_()
    any3d.marching_cubes(volume, 100).vertices.sum().backward()
    assert volume.grad.dtype == torch.float16 and not volume.grad.any()
    with torch.no_grad():
        assert not any3d.marching_cubes(volume).vertices.requires_grad


def test_a_deformed_vertex_at_the_end_of_its_edge_follows_that_edge(device):
    volume = (torch.arange(4.0, device=device)[:, None, None] - 2).repeat(1, 2, 2).requires_grad_()
    offsets = torch.zeros(4, 2, 2, 3, device=device)
    offsets[3, ..., 0] = 5
    any3d.marching_cubes(volume, deform=offsets).vertices[:, 0].sum().backward()
    assert volume.grad[:, 0, 0].tolist() == [0, 0, -1, 0]


def test_a_gradient_that_any3d_lacks_is_an_error_and_not_zero():
    volume = torch.tensor(noise(3, 3, 3), requires_grad=True)
    points = torch.full((1, 3), 0.5, requires_grad=True)
    (slopes,) = torch.autograd.grad(any3d.sample_grid(volume, points).sum(), points, create_graph=True)
    with pytest.raises(RuntimeError, match="no second derivatives"):
        slopes.norm().backward()
    for name in ("level", "spacing", "origin", "affine"):
        with pytest.raises(ValueError, match=f"`{name}` gets no gradient"):
            any3d.marching_cubes(volume, **{name: torch.ones((), requires_grad=True)})
    with pytest.raises(NotImplementedError, match="jvp"), torch.autograd.forward_ad.dual_level():
        any3d.sample_grid(
            torch.autograd.forward_ad.make_dual(volume.detach(), torch.ones(3, 3, 3)), points.detach()
        )


def test_samples_can_be_changed_in_place():
    with torch.no_grad():
        samples = any3d.sample_grid(torch.full((2, 2, 2), 3.0), torch.zeros(2, 3))
    weights = torch.ones(2, requires_grad=True)
    samples.mul_(weights).sum().backward()
    assert weights.grad.tolist() == [3, 3]
