"""What an optimiser and the MCMC strategy do to the splats between two renderings."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.autograd.graph import increment_version

from any3d import _native
from any3d._libraries import Call
from any3d._libraries.pytorch import check_tensor
from any3d.train._tensors import call_on, export_as, export_floats

_MAX_COPIES = 1024


def _writable(call: Call, name: str, tensor: Tensor) -> Tensor:
    """What the kernel updates: the tensor itself if it is contiguous float32, and otherwise a copy."""
    prepared: Tensor = call.prepare(name, tensor, float32=True)
    if prepared is not tensor and not tensor.is_floating_point():
        raise TypeError(f"`{name}` is updated in place, so it must hold floats, not {tensor.dtype}")
    return prepared


def _commit(tensor: Tensor, written: Tensor) -> None:
    if written is tensor:
        # Autograd must learn of the change, to refuse a backward pass that saved the old values.
        increment_version(tensor)
    else:
        tensor.detach().copy_(written.detach())


def adam(
    param: Tensor,
    param_grad: Tensor,
    exp_avg: Tensor,
    exp_avg_sq: Tensor,
    valid: Tensor | None,
    lr: float,
    b1: float,
    b2: float,
    eps: float,
) -> None:
    """Takes one Adam step in place, without bias correction, on the rows that `valid` selects.

    Args:
        param: The (N, ...) values to step.
        param_grad: Their gradient.
        exp_avg: The running mean of the gradient, which is updated too.
        exp_avg_sq: The running mean of its square, which is updated too.
        valid: (N) flags, or None for all rows. A row that is left out keeps its moments as well.
        lr: The learning rate.
        b1: The share of `exp_avg` that a step keeps.
        b2: The share of `exp_avg_sq` that a step keeps.
        eps: What is added to the root of `exp_avg_sq`.
    """
    call = call_on("param", param)
    values = _writable(call, "param", param)
    first, second = _writable(call, "exp_avg", exp_avg), _writable(call, "exp_avg_sq", exp_avg_sq)
    _native.adam(
        call.queue,
        call.export(values),
        export_floats(call, "param_grad", param_grad),
        call.export(first),
        call.export(second),
        None if valid is None else export_as(call, "valid", valid, torch.bool),
        (lr, b1, b2, eps),
    )
    _commit(param, values)
    _commit(exp_avg, first)
    _commit(exp_avg_sq, second)


def compute_relocation(
    opacities: Tensor, scales: Tensor, ratios: Tensor, binoms: Tensor
) -> tuple[Tensor, Tensor]:
    """Gives the opacities and scales at which several copies of each splat together look like it.

    Args:
        opacities: (N) values from 0 to 1.
        scales: (N, 3) standard deviations.
        ratios: (N) numbers of copies, which count as at least 1 and at most M.
        binoms: gsplat's (M, M) table of binomial coefficients. Only its size is read.

    Returns:
        The copies' (N) opacities and (N, 3) scales, which carry no gradient.
    """
    call = call_on("opacities", opacities)
    check_tensor("binoms", binoms)
    if binoms.ndim != 2 or not 1 <= binoms.shape[0] <= _MAX_COPIES:
        raise ValueError(
            f"`binoms` must have the shape (M, M) with M from 1 to {_MAX_COPIES}, not {tuple(binoms.shape)}"
        )
    new_opacities, new_scales = _native.relocate(
        call.queue,
        export_floats(call, "opacities", opacities),
        export_floats(call, "scales", scales),
        export_as(call, "ratios", ratios, torch.int32),
        binoms.shape[0],
    )
    return call.wrap(new_opacities), call.wrap(new_scales)


def add_position_noise(
    means: Tensor, quats: Tensor, log_scales: Tensor, opacity_logits: Tensor, noise: Tensor, scaler: float
) -> None:
    """Moves the nearly transparent splats in place, each by its covariance times its noise.

    Args:
        means: The (N, 3) positions to move.
        quats: (N, 4) rotations as w, x, y, z, of any length.
        log_scales: The logarithms of the (N, 3) scales.
        opacity_logits: The logits of the (N) or (N, 1) opacities. A sigmoid of slope 100 gates the move,
            and halves it at an opacity of 0.005.
        noise: (N, 3) standard normal values.
        scaler: The factor of every move.
    """
    call = call_on("means", means)
    moved = _writable(call, "means", means)
    _native.add_position_noise(
        call.queue,
        call.export(moved),
        export_floats(call, "quats", quats),
        export_floats(call, "log_scales", log_scales),
        export_floats(call, "opacity_logits", opacity_logits),
        export_floats(call, "noise", noise),
        scaler,
    )
    _commit(means, moved)
