"""Adam and MCMC's moves, against plain PyTorch in float64."""

import math

import pytest
import torch

from any3d import _native, train
from any3d.train._tensors import call_on

SETTINGS = 0.05, 0.9, 0.99, 1e-3


def adam_state(device, shape=(50, 4, 3)):
    torch.manual_seed(0)
    return [torch.rand(shape, device=device) for _ in range(4)]


def noise_arguments(device, count=100):
    torch.manual_seed(0)
    means, quats, scales, logits, noise = (torch.randn(count, n, device=device) for n in (3, 4, 3, 1, 3))
    return [means, quats, scales / 2, 2 * logits[:, 0] - 5, noise]


@pytest.mark.parametrize("form", ["plain", "all rows", "strided float64"])
def test_adam_steps_the_valid_rows_in_place(device, form):
    state = adam_state(device)
    if form == "strided float64":
        state = [tensor.double().transpose(1, 2) for tensor in state]
    valid = None if form == "all rows" else torch.rand(50, device=device) < 0.5
    param, gradient, first, second = before = [tensor.double().clone() for tensor in state]
    first, second = first.lerp(gradient, 0.1), second.lerp(gradient**2, 0.01)
    wanted = param - 0.05 * first / (second.sqrt() + 1e-3), gradient, first, second

    train.adam(state[0].requires_grad_(), *state[1:], valid, *SETTINGS)
    for got, stepped, kept in zip(state, wanted, before, strict=True):
        expected = stepped if valid is None else stepped.where(valid[:, None, None], kept)
        torch.testing.assert_close(got.double(), expected, rtol=0, atol=1e-6)


def test_autograd_notices_an_update_in_place(device):
    for tensors, update in [
        (adam_state(device), lambda tensors: train.adam(*tensors, None, *SETTINGS)),
        (noise_arguments(device), lambda tensors: train.add_position_noise(*tensors, 1.0)),
    ]:
        loss = tensors[0].requires_grad_().square().sum()
        update(tensors)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()


def test_relocation_follows_the_binomial_sum(device):
    torch.manual_seed(0)
    opacities, scales, ratios = torch.rand(200), torch.rand(200, 3), torch.randint(0, 12, (200,))
    binoms = torch.tensor([[math.comb(n, k) for k in range(9)] for n in range(9)]).double()
    got = train.compute_relocation(*(tensor.to(device) for tensor in (opacities, scales, ratios, binoms)))

    copies, powers = ratios.clamp(1, 9), torch.arange(1, 10).double()
    shared = 1 - (1 - opacities.double()) ** (1 / copies.double())
    sums = -(binoms.cumsum(0)[copies - 1] * (-shared[:, None]) ** powers / powers.sqrt()).sum(1)
    for value, wanted in zip(got, (shared, scales * (opacities / sums)[:, None]), strict=True):
        torch.testing.assert_close(value.cpu().double(), wanted, rtol=1e-5, atol=0)


def test_position_noise_is_the_gated_covariance_times_the_noise(device):
    arguments = noise_arguments(device)
    means, quats, log_scales, logits, noise = (tensor.cpu().double() for tensor in arguments)
    axis = torch.nn.functional.normalize(quats[:, 1:], dim=1)
    turn = 2 * torch.atan2(quats[:, 1:].norm(dim=1), quats[:, 0])[:, None] * axis
    rotations = torch.linalg.matrix_exp(torch.linalg.cross(torch.eye(3).double()[None], turn[:, None]))
    covariances = rotations @ torch.diag_embed((2 * log_scales).exp()) @ rotations.mT
    gates = torch.sigmoid(100 * (0.005 - logits.sigmoid()))[:, None]

    train.add_position_noise(*arguments, 0.7)
    wanted = means + 0.7 * gates * (covariances @ noise[..., None])[..., 0]
    torch.testing.assert_close(arguments[0].cpu().double(), wanted, rtol=1e-5, atol=1e-5)


def test_no_splats_give_no_splats(device):
    train.adam(*adam_state(device, (0, 3)), torch.ones(0, dtype=torch.bool, device=device), *SETTINGS)
    means, _, scales, logits, _ = arguments = noise_arguments(device, 0)
    train.add_position_noise(*arguments, 1.0)
    new = train.compute_relocation(logits, scales, logits.long(), torch.ones(3, 3))
    assert [tuple(tensor.shape) for tensor in (means, *new)] == [(0, 3), (0,), (0, 3)]


def test_bad_arguments_are_named_and_change_nothing(device):
    param, gradient, first, second = adam_state(device)
    means, quats, *rest = noise_arguments(device)
    before = param.clone()
    with pytest.raises(ValueError, match=r"`valid` must have the shape \(50\), not \(25\)"):
        train.adam(param, gradient, first, second, torch.ones(25, device=device), *SETTINGS)
    with pytest.raises(ValueError, match=r"`param_grad` must have the shape \(50, 4, 3\)"):
        train.adam(param, gradient[1:], first, second, None, *SETTINGS)
    with pytest.raises(ValueError, match="cannot share memory with `exp_avg_sq`"):
        train.adam(param, gradient, first, first, None, *SETTINGS)
    with pytest.raises(TypeError, match="`exp_avg` is updated in place, so it must hold floats"):
        train.adam(param, gradient, first.int(), second, None, *SETTINGS)
    with pytest.raises(TypeError, match="`means` must be a tensor"):
        train.add_position_noise(means.tolist(), quats, *rest, 1.0)
    with pytest.raises(ValueError, match=r"`quats` must have the shape \(100, 4\)"):
        train.add_position_noise(means, quats[:, :3], *rest, 1.0)
    with pytest.raises(ValueError, match="`binoms` must have the shape"):
        train.compute_relocation(rest[1], means, rest[1], torch.ones(0, 0))
    assert torch.equal(param, before)


def test_an_array_that_dlpack_marks_read_only_is_not_updated():
    arrays = [tensor.numpy() for tensor in adam_state("cpu")]
    arrays[0].flags.writeable = False
    capsules = [array.__dlpack__(max_version=(1, 0)) for array in arrays]
    with pytest.raises(ValueError, match="`param` is updated in place, so it cannot be read-only"):
        _native.adam(call_on("param", torch.zeros(1)).queue, *capsules, None, SETTINGS)
