"""The gsplat drop-in's strategies, their edits and its optimizer."""

import importlib
import math

import pytest
import torch
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

import any3d

any3d.compat.install()
gsplat = importlib.import_module("gsplat")
ops = gsplat.strategy.ops

WIDTH, HEIGHT = 40, 30


def scene(opacities, sizes=0.001, device="cpu", column=False):
    """Splats that remember their first index as "ids", and optimizers whose moments are all 1."""
    torch.manual_seed(0)
    count = len(opacities)
    values = {
        "means": torch.randn(count, 3),
        "scales": (torch.ones(count, 3) * torch.tensor(sizes).view(-1, 1)).log(),
        "quats": torch.randn(count, 4),
        "opacities": torch.tensor(opacities).logit().view((count, 1) if column else count),
    }
    params = {name: torch.nn.Parameter(value.to(device)) for name, value in values.items()}
    optimizers = {name: torch.optim.Adam([param]) for name, param in params.items()}
    for name, param in params.items():
        moments = {key: torch.ones_like(param) for key in ("exp_avg", "exp_avg_sq")}
        optimizers[name].state[param] = {"step": torch.tensor(7.0), **moments}
    params["ids"] = torch.nn.Parameter(torch.arange(count, device=device), requires_grad=False)
    return torch.nn.ParameterDict(params), optimizers


def moments(params, optimizers, name="means"):
    """A first moment for each splat, having checked that each optimizer holds just its parameter."""
    for key, optimizer in optimizers.items():
        [held] = optimizer.param_groups[0]["params"]
        assert held is params[key] and [id(param) for param in optimizer.state] == [id(held)]
        assert optimizer.state[held]["step"] == 7 and optimizer.state[held]["exp_avg_sq"].shape == held.shape
    return optimizers[name].state[params[name]]["exp_avg"].view(len(params[name]), -1)[:, 0].tolist()


def rendered(gradients, radii, packed=False):
    """What a rasterizer and backward leave behind, for (C, N, 2) gradients and radii."""
    info = {"width": WIDTH, "height": HEIGHT, "n_cameras": len(radii), "gaussian_ids": None}
    if packed:
        seen = (radii > 0).all(-1)
        gradients, radii, info["gaussian_ids"] = gradients[seen], radii[seen], seen.nonzero()[:, 1]
    means2d = torch.zeros_like(gradients, requires_grad=True)
    means2d.grad, means2d.absgrad = gradients, 3 * gradients.abs()
    return {**info, "means2d": means2d, "radii": radii.int()}


def pulled(pulls, radii=1, device="cpu"):
    gradients = torch.tensor([[[pull * 2 / WIDTH, 0.0] for pull in pulls]], device=device)
    return rendered(gradients, torch.ones_like(gradients) * torch.tensor(radii, device=device).view(-1, 1))


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(("cameras", "absgrad"), [(1, False), (3, False), (3, True)])
def test_the_statistics_match_a_loop_over_sightings(device, packed, cameras, absgrad):
    params, optimizers = scene([0.5] * 20, device=device)
    strategy = gsplat.DefaultStrategy(refine_scale2d_stop_iter=9, absgrad=absgrad)
    state = strategy.initialize_state()
    expected = {name: torch.zeros(20) for name in ("grad2d", "count", "radii")}
    for step in range(2):
        gradients, radii = torch.randn(cameras, 20, 2), torch.randint(0, 5, (cameras, 20, 2))
        info = rendered(gradients.to(device), radii.to(device), packed)
        strategy.step_post_backward(params, optimizers, state, step, info, packed=packed)
        for camera, splat in (radii > 0).all(-1).nonzero().tolist():
            x, y = gradients[camera, splat] * cameras * (3 if absgrad else 1)
            expected["grad2d"][splat] += math.hypot(x * WIDTH / 2, y * HEIGHT / 2)
            expected["count"][splat] += 1
            expected["radii"][splat] = max(expected["radii"][splat], radii[camera, splat].max() / WIDTH)
    assert_close({name: state[name].cpu() for name in expected}, expected)


@pytest.mark.parametrize(("cameras", "packed"), [(1, False), (2, False), (2, True)])
def test_an_ordinary_step_never_waits_for_the_device(cameras, packed):
    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, arguments=(), options=None):
            called.add(operation.overloadpacket.__name__)
            return operation(*arguments, **(options or {}))

    called = set()
    params, optimizers = scene([0.5] * 4)
    info = rendered(torch.ones(cameras, 4, 2), torch.ones(cameras, 4, 2), packed)
    strategy = gsplat.DefaultStrategy(refine_scale2d_stop_iter=9)
    with Recorder():
        strategy.step_post_backward(params, optimizers, strategy.initialize_state(), 1, info, packed)
    waiting = {"_local_scalar_dense", "nonzero", "index", "index_put_", "masked_select", "lift_fresh"}
    assert "hypot" in called and not called & waiting


@pytest.mark.parametrize("column", [False, True])
def test_a_refinement_copies_small_splits_large_and_removes_faint(device, column):
    params, optimizers = scene([0.5, 0.5, 0.5, 0.001], [0.015, 0.05, 0.05, 0.01], device, column)
    strategy = gsplat.DefaultStrategy()
    strategy.check_sanity(params, optimizers)
    state = strategy.initialize_state(scene_scale=2.0)
    strategy.step_post_backward(params, optimizers, state, 600, pulled([3e-4, 3e-4, 1e-4, 0], device=device))
    assert params["ids"].tolist() == [0, 2, 0, 1, 1] and moments(params, optimizers) == [1, 1, 0, 0, 0]
    assert params["scales"].exp()[:, 0].tolist() == pytest.approx(
        [0.015, 0.05, 0.015, 0.05 / 1.6, 0.05 / 1.6]
    )
    assert state["grad2d"].tolist() == state["count"].tolist() == [0] * 5


@pytest.mark.parametrize(
    ("step", "settings", "ids"),
    [
        (500, {}, [0, 1, 2, 3]),
        (650, {}, [0, 1, 2, 3]),
        (600, {}, [1, 2, 3]),
        (3100, {}, [2, 3]),
        (3100, {"pause_refine_after_reset": 101}, [0, 1, 2, 3]),
        (3100, {"refine_stop_iter": 3100}, [0, 1, 2, 3]),
        (3100, {"refine_scale2d_stop_iter": 3100}, [2, 3]),
        (3100, {"refine_scale2d_stop_iter": 4000}, [2, 2]),
    ],
)
def test_each_rule_holds_in_its_own_steps(step, settings, ids):
    # One faint, one large in the world, one large on screen and one very large on screen.
    params, optimizers = scene([0.001, 0.5, 0.5, 0.5], [0.001, 0.2, 0.001, 0.001])
    strategy = gsplat.DefaultStrategy(**settings)
    info = pulled([0] * 4, radii=[1, 1, 3, 7])
    strategy.step_post_backward(params, optimizers, strategy.initialize_state(), step, info)
    assert params["ids"].tolist() == ids


@pytest.mark.parametrize(("step", "resets"), [(0, False), (2999, False), (3000, True), (15_000, False)])
def test_opacities_are_reset(step, resets):
    params, optimizers = scene([0.9, 0.007])
    strategy = gsplat.DefaultStrategy()
    strategy.step_post_backward(params, optimizers, strategy.initialize_state(), step, pulled([0, 0]))
    assert params["opacities"].sigmoid().tolist() == pytest.approx([0.01 if resets else 0.9, 0.007])
    assert moments(params, optimizers, "opacities") == [not resets] * 2
    assert moments(params, optimizers) == [1, 1]


def test_halves_are_drawn_from_the_splat_and_can_share_its_opacity():
    params, optimizers = scene([0.75] * 5000)
    with torch.no_grad():
        params["means"][:] = torch.tensor([5.0, 0, 0])
        params["scales"][:] = torch.tensor([1.0, 2, 3]).log()
        params["quats"][:] = 3  # Takes x to y, y to z and z to x.
        params["opacities"][0] = 40
    ops.split(params, optimizers, {}, torch.ones(5000, dtype=torch.bool), revised_opacity=True)
    assert_close(params["means"].mean(0), torch.tensor([5.0, 0, 0]), atol=0.1, rtol=0)
    assert_close(params["means"].T.cov(), torch.tensor([9.0, 1, 4]).diag(), atol=0.2, rtol=0.05)
    assert params["opacities"][:2].tolist() == pytest.approx([20, 0], abs=1e-6)


@pytest.mark.parametrize("column", [False, True])
def test_mcmc_moves_the_faint_and_keeps_the_picture(device, column):
    params, optimizers = scene([0.001, 0.875, 0.002], 0.1, device, column)
    place = params["means"][1].tolist()
    strategy = gsplat.MCMCStrategy()
    strategy.step_post_backward(params, optimizers, strategy.initialize_state(), 600, {}, lr=0.0)
    assert params["ids"].tolist() == [1] * 3 and params["means"].tolist() == [place] * 3
    assert params["opacities"].sigmoid().flatten().tolist() == pytest.approx([0.5] * 3)
    assert moments(params, optimizers) == [1, 0, 1]
    # The three together cover as much of a line through them as the one did.
    line = torch.linspace(-1, 1, 2001)
    alphas = 0.5 * (-0.5 * (line / params["scales"][0, 0].exp().item()) ** 2).exp()
    covered = torch.trapezoid(1 - (1 - alphas) ** 3, line).item()
    assert covered == pytest.approx(0.875 * 0.1 * math.sqrt(2 * math.pi), rel=1e-4)


def test_mcmc_grows_to_its_cap_within_its_steps():
    params, optimizers = scene([0.5] * 100)
    strategy = gsplat.MCMCStrategy(cap_max=112)
    state, counts = strategy.initialize_state(), []
    for step in (500, 600, 650, 25_000, 700, 800, 900):
        strategy.step_post_backward(params, optimizers, state, step, {}, lr=1e-4)
        counts.append(len(params["means"]))
    assert counts == [100, 105, 105, 105, 110, 112, 112]
    assert moments(params, optimizers) == [1] * 100 + [0] * 12


def test_mcmc_shakes_only_the_faint_and_survives_when_all_are(device):
    params, optimizers = scene([0.005, 0.5], 0.1, device)
    before = params["means"].detach().clone()
    strategy = gsplat.MCMCStrategy(noise_lr=100)
    torch.manual_seed(1)
    strategy.step_post_backward(params, optimizers, strategy.initialize_state(), 1, {}, lr=2)
    torch.manual_seed(1)
    gates = torch.tensor([[0.5], [0]], device=device)
    assert_close(params["means"], before + torch.randn_like(before) * gates * 200 * 0.1**2, atol=1e-4, rtol=0)

    params, optimizers = scene([0.001, 0.001], device=device)
    strategy.step_post_backward(params, optimizers, strategy.initialize_state(), 600, {}, lr=1e-4)
    assert params["ids"].tolist() == [0, 1]


def test_a_strategy_goes_on_after_removing_every_splat():
    params, optimizers = scene([0.001])
    strategy = gsplat.DefaultStrategy(refine_scale2d_stop_iter=9000)
    state = strategy.initialize_state()
    strategy.step_post_backward(params, optimizers, state, 600, pulled([0]))
    strategy.step_post_backward(params, optimizers, state, 3000, rendered(*torch.zeros(2, 1, 0, 2)))
    assert params["means"].shape == (0, 3) and state["radii"].shape == (0,)


@pytest.mark.parametrize("kind", [torch.optim.NAdam, torch.optim.SGD, torch.optim.Adam])
def test_edits_suit_other_optimizers_and_a_parameter_replaced_by_a_checkpoint(kind):
    params = {"means": torch.nn.Parameter(torch.zeros(3, 3))}
    optimizers = {"means": kind([params["means"]], lr=0.1)}
    for is_reloaded in (False, True):
        params["means"].sum().backward()
        optimizers["means"].step()
        if is_reloaded:
            params["means"] = torch.nn.Parameter(torch.zeros(4, 3))
        ops.duplicate(params, optimizers, {"scale": 1.0}, torch.arange(len(params["means"])) == 0)
    params["means"].sum().backward()
    optimizers["means"].step()
    assert params["means"].shape == (5, 3) and (params["means"] < 0).all()
    assert len(optimizers["means"].state_dict()["state"]) <= 1


def test_drawing_from_more_weights_than_multinomial_takes(monkeypatch):
    monkeypatch.setattr(ops, "_MULTINOMIAL_LIMIT", 2)
    torch.manual_seed(0)
    weights = torch.tensor([0.0, 1, 0, 3, 0])
    shares = torch.bincount(ops._multinomial_sample(weights, 10_000), minlength=5) / 10_000
    assert_close(shares, weights / 4, atol=0, rtol=0.05)
    assert sorted(ops._multinomial_sample(weights, 2, replacement=False).tolist()) == [1, 3]


def test_mistakes_are_named():
    params, optimizers = scene([0.5])
    strategy, info = gsplat.DefaultStrategy(), pulled([0])
    with pytest.raises(AssertionError, match=r"optimizers are for \['means'\]"):
        strategy.check_sanity(params, {"means": optimizers["means"]})
    with pytest.raises(AssertionError, match=r"lacks .*'scales'"):
        gsplat.MCMCStrategy().check_sanity({"means": params["means"]}, {"means": optimizers["means"]})
    with pytest.raises(AssertionError, match="have no optimizer"):
        ops.remove(params, {"means": optimizers["means"]}, {}, torch.tensor([True]))
    assert len(params["means"]) == 1
    with pytest.raises(ValueError, match=r"`mask` must have the shape \(1,\)"):
        ops.remove(params, optimizers, {}, torch.tensor([True, False]))
    with pytest.raises(ValueError, match="rendered with `packed=False`"):
        strategy.step_post_backward(params, optimizers, strategy.initialize_state(), 0, info, packed=True)
    info["means2d"].grad = None
    with pytest.raises(RuntimeError, match="call `step_pre_backward`"):
        strategy.step_post_backward(params, optimizers, strategy.initialize_state(), 0, info)


def test_selective_adam_moves_only_the_visible_and_corrects_no_bias(device):
    param = torch.zeros(3, 2, device=device, requires_grad=True)
    optimizer = gsplat.SelectiveAdam([{"params": [param], "lr": 0.5}], eps=1e-15, betas=(0.9, 0.99))
    for visible in ([1.0, 1, 0], [1.0, 0, 0]):
        param.grad = torch.full_like(param, 2)
        optimizer.step(torch.tensor(visible, device=device))
        optimizer.load_state_dict(optimizer.state_dict())
    first, second = 0.5 * 0.1 / 0.01**0.5, 0.5 * 0.19 / 0.0199**0.5
    assert param[:, 1].tolist() == pytest.approx([-first - second, -first, 0], rel=1e-5)
    assert optimizer.state[param]["exp_avg"][:, 0].tolist() == pytest.approx([0.38, 0.2, 0], rel=1e-5)
