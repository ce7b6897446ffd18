"""Edits of a set of splats that keep its optimizers, and a strategy's state, in step.

`params` holds "means", "scales" (logarithms), "quats", "opacities" (logits, (N,) or (N, 1)) and any others
with a row for each splat. Each edit puts new parameters into it. Every tensor in `state` has such rows too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

import torch
from torch import Tensor

from any3d.splat._algebra import normalized_quat_to_rotmat
from any3d.train import add_position_noise, compute_relocation

from .base import Optimizers, Params, State

_SPLIT_SHRINKS_BY = 1.6
_MULTINOMIAL_LIMIT = 2**24


@torch.no_grad()
def duplicate(params: Params, optimizers: Optimizers, state: State, mask: Tensor) -> None:
    """Appends a copy of each splat that the (N,) `mask` marks. Its moments start at zero."""
    chosen = _marked(params, mask)

    def with_copies(rows: Tensor) -> Tensor:
        return torch.cat([rows, rows[chosen]])

    _edit(params, optimizers, lambda _, rows: with_copies(rows), lambda rows: _with_zeros(rows, len(chosen)))
    _edit_state(state, with_copies)


@torch.no_grad()
def split(
    params: Params, optimizers: Optimizers, state: State, mask: Tensor, revised_opacity: bool = False
) -> None:
    """Removes each splat that `mask` marks, and appends two smaller ones drawn from its distribution.

    With `revised_opacity`, the two together are as opaque as it was, and else each is.
    """
    chosen, kept = _marked(params, mask), _marked(params, mask.logical_not())
    sources = torch.cat([kept, chosen, chosen])
    sizes = params["scales"][chosen].exp()
    rotations = normalized_quat_to_rotmat(torch.nn.functional.normalize(params["quats"][chosen], dim=-1))
    draws = torch.randn(2, len(chosen), 3, device=sizes.device) * sizes
    offsets = (rotations * draws.unsqueeze(-2)).sum(-1).flatten(0, 1)

    def with_halves(name: str, rows: Tensor) -> Tensor:
        rows = rows[sources]
        halves = rows[len(kept) :]
        if name == "means":
            halves += offsets
        elif name == "scales":
            halves.copy_((halves.exp() / _SPLIT_SHRINKS_BY).log())
        elif name == "opacities" and revised_opacity:
            # 1 - sqrt(1 - opacity) as a logit, in a form that stays finite where the opacity rounds to 1.
            half_depth = torch.nn.functional.softplus(halves) / 2
            halves.copy_(half_depth + (-(-half_depth).expm1()).log())
        return rows

    _edit(params, optimizers, with_halves, lambda rows: _with_zeros(rows[kept], 2 * len(chosen)))
    _edit_state(state, lambda rows: rows[sources])


@torch.no_grad()
def remove(params: Params, optimizers: Optimizers, state: State, mask: Tensor) -> None:
    """Removes the splats that `mask` marks."""
    kept = _marked(params, mask.logical_not())
    _edit(params, optimizers, lambda _, rows: rows[kept], lambda rows: rows[kept])
    _edit_state(state, lambda rows: rows[kept])


@torch.no_grad()
def reset_opa(params: Params, optimizers: Optimizers, state: State, value: float) -> None:
    """Lowers every opacity to at most `value`, which is no logit, and clears the opacities' moments."""
    if not 0 < value <= 1:
        raise ValueError(f"opacities can be reset to a value above 0 and at most 1, not {value}")
    ceiling = torch.tensor(float(value), device="cpu").logit().item()
    _edit(params, optimizers, lambda _, logits: logits.clamp_max(ceiling), torch.zeros_like, ["opacities"])


@torch.no_grad()
def relocate(
    params: Params,
    optimizers: Optimizers,
    state: State,
    mask: Tensor,
    binoms: Tensor,
    min_opacity: float = 0.005,
) -> None:
    """Turns each splat that `mask` marks into a copy of an unmarked one, drawn by opacity.

    The drawn splats are thinned so that the picture stays nearly the same, and their moments and state are
    cleared. Nothing happens if all splats are marked.
    """
    moved, others = _marked(params, mask), _marked(params, mask.logical_not())
    if not len(moved) or not len(others):
        return
    drawn = others[_multinomial_sample(params["opacities"].flatten()[others].sigmoid(), len(moved))]
    _thin(params, drawn, binoms, min_opacity)

    def cleared(rows: Tensor) -> Tensor:
        return rows.index_fill_(0, drawn, 0)

    _edit(params, optimizers, lambda _, rows: rows.index_copy_(0, moved, rows[drawn]), cleared)
    _edit_state(state, cleared)


@torch.no_grad()
def sample_add(
    params: Params, optimizers: Optimizers, state: State, n: int, binoms: Tensor, min_opacity: float = 0.005
) -> None:
    """Appends copies of `n` splats drawn by opacity, thinned as in `relocate`. Their moments start at 0."""
    if n == 0:
        return
    drawn = _multinomial_sample(params["opacities"].flatten().sigmoid(), n)
    _thin(params, drawn, binoms, min_opacity)
    _edit(
        params, optimizers, lambda _, rows: torch.cat([rows, rows[drawn]]), lambda rows: _with_zeros(rows, n)
    )
    _edit_state(state, lambda rows: _with_zeros(rows, n))


@torch.no_grad()
def inject_noise_to_position(params: Params, optimizers: Optimizers, state: State, scaler: float) -> None:
    """Shakes the nearly transparent splats, by normal noise times their covariance times `scaler`."""
    means, logits = params["means"], params["opacities"].flatten()
    add_position_noise(means, params["quats"], params["scales"], logits, torch.randn_like(means), scaler)


@torch.no_grad()
def _multinomial_sample(weights: Tensor, n: int, replacement: bool = True) -> Tensor:
    """Draws `n` indices in proportion to (N,) `weights`, even if N is too large for `torch.multinomial`."""
    if len(weights) <= _MULTINOMIAL_LIMIT:
        return torch.multinomial(weights, n, replacement)
    if not replacement:
        # The winners of a race between exponential clocks.
        return (weights / torch.empty_like(weights).exponential_()).topk(n).indices
    ends = weights.cumsum(0, dtype=torch.float64)
    darts = torch.rand(n, dtype=torch.float64, device=weights.device) * ends[-1]
    return torch.searchsorted(ends[:-1], darts, right=True)


@torch.no_grad()
def _update_param_with_optimizer(
    param_fn: Callable[[str, Tensor], Tensor],
    optimizer_fn: Callable[[str, Tensor], Tensor],
    params: Params,
    optimizers: Optimizers,
    names: Iterable[str] | None = None,
) -> None:
    """Replaces parameters, in `params` and in their optimizers.

    Args:
        param_fn: Gives the new `Parameter` for a name and the old one.
        optimizer_fn: Gives the new value for a key of an optimizer's state ("exp_avg") and the old one.
            Scalars, such as the step, are kept.
        params: The parameters.
        optimizers: An optimizer for each that is trainable.
        names: The parameters to replace, or None for all.
    """
    names = list(params.keys() if names is None else names)
    if orphans := [name for name in names if params[name].requires_grad and name not in optimizers]:
        raise AssertionError(f"the trainable parameters {orphans} have no optimizer")
    for name in names:
        old = params[name]
        params[name] = param_fn(name, old)  # type: ignore[assignment]
        if name not in optimizers:
            continue
        optimizer = optimizers[name]
        moments = optimizer.state.pop(old, {})
        for key, value in moments.items():
            if key != "step" and isinstance(value, Tensor) and value.ndim:
                moments[key] = optimizer_fn(key, value)
        _swap(optimizer, old, params[name])
        optimizer.state[params[name]] = moments


def _swap(optimizer: torch.optim.Optimizer, old: Tensor, new: Tensor) -> None:
    for group in optimizer.param_groups:
        if any(param is old for param in group["params"]):
            group["params"] = [new if param is old else param for param in group["params"]]
            return
    # The program replaced the parameter behind the optimizer's back, as loading a checkpoint may.
    group = optimizer.param_groups[0]
    for stale in group["params"]:
        optimizer.state.pop(stale, None)
    group["params"] = [new]


def _edit(
    params: Params,
    optimizers: Optimizers,
    values: Callable[[str, Tensor], Tensor],
    moments: Callable[[Tensor], Tensor],
    names: Iterable[str] | None = None,
) -> None:
    def parameter(name: str, old: Tensor) -> Tensor:
        return torch.nn.Parameter(values(name, old), old.requires_grad)

    _update_param_with_optimizer(parameter, lambda _, old: moments(old), params, optimizers, names)


def _edit_state(state: State, edit: Callable[[Tensor], Tensor]) -> None:
    state.update({key: edit(rows) for key, rows in state.items() if isinstance(rows, Tensor) and rows.ndim})


def _marked(params: Params, mask: Tensor) -> Tensor:
    """The indices at which a mask over the splats is true."""
    count = len(next(iter(params.values())))
    if mask.shape not in ((count,), (count, 1)):
        raise ValueError(f"`mask` must have the shape ({count},), not {tuple(mask.shape)}")
    return mask.nonzero()[:, 0]


def _with_zeros(rows: Tensor, count: int) -> Tensor:
    return torch.cat([rows, rows.new_zeros(count, *rows.shape[1:])])


def _thin(params: Params, drawn: Tensor, binoms: Tensor, min_opacity: float) -> None:
    """Makes each drawn splat so faint and small that, with a copy for each draw, it looks as it did."""
    logits, log_scales = params["opacities"], params["scales"]
    copies = torch.bincount(drawn)[drawn] + 1
    opacities, scales = compute_relocation(
        logits.flatten()[drawn].sigmoid(), log_scales[drawn].exp(), copies, binoms.to(drawn.device)
    )
    opacities = opacities.clamp(min_opacity, 1 - torch.finfo(torch.float32).eps)
    logits[drawn] = opacities.logit().view(-1, *logits.shape[1:]).to(logits.dtype)
    log_scales[drawn] = scales.log().to(log_scales.dtype)
