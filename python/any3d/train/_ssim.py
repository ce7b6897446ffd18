"""Structural similarity, joined to autograd."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor

from any3d import _native
from any3d._autograd import _gradient
from any3d._libraries import Call
from any3d._libraries.pytorch import check_tensor
from any3d.train._tensors import call_on

Padding = Literal["same", "valid"]

CONSTANTS = (0.01**2, 0.03**2)
_RADIUS = 5


class _Settings(NamedTuple):
    is_valid: bool
    constants: tuple[float, float]
    are_interleaved: tuple[bool, bool]


def _in_memory_order(name: str, images: Tensor) -> tuple[Tensor, bool]:
    """The images as (N, H, W, C) and True if their channels lie side by side, so that they need no copy."""
    check_tensor(name, images)
    if images.ndim != 4:
        raise ValueError(f"`{name}` must have the shape (N, C, H, W), not {tuple(images.shape)}")
    if images.layout is torch.strided and images.stride(1) == 1:
        return images.permute(0, 2, 3, 1), True
    return images, False


def _prepare(
    images: Tensor, targets: Tensor, padding: Padding, constants: tuple[float, float]
) -> tuple[Tensor, Tensor, Call, _Settings]:
    if padding not in ("same", "valid"):
        raise ValueError(f'`padding` must be "same" or "valid", not {padding!r}')
    first, is_first_interleaved = _in_memory_order("images", images)
    second, is_second_interleaved = _in_memory_order("targets", targets)
    call = call_on("images", first)
    first, second = call.prepare("images", first, float32=True), call.prepare("targets", second, float32=True)
    settings = _Settings(padding == "valid", constants, (is_first_interleaved, is_second_interleaved))
    return first, second.detach() if second.requires_grad else second, call, settings


def _export(call: Call, images: Tensor, targets: Tensor, settings: _Settings) -> tuple[Any, Any]:
    first, second = settings.are_interleaved
    return (call.export(images), first), (call.export(targets), second)


class _Mean(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, images: Tensor, targets: Tensor, call: Call, settings: _Settings) -> Any:
        pair = _export(call, images, targets, settings)
        mean, _, derivatives = _native.ssim_forward(
            call.queue, *pair, None, settings.is_valid, settings.constants, (False, True)
        )
        ctx.save_for_backward(images, targets, call.wrap(derivatives))
        ctx.arguments = call.queue.device, settings
        return call.wrap(mean)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Any:
        (images, targets, derivatives), (device, settings) = ctx.saved_tensors, ctx.arguments
        call = Call("images", images, device)
        pair = _export(call, images, targets, settings)
        result = _native.ssim_backward(
            call.queue, *pair, settings.is_valid, call.export(derivatives), call.export(upstream)
        )
        return _gradient(call, result, images, upstream), None, None, None


class _Map(torch.autograd.Function):
    """The whole map, with the axes of `images`."""

    @staticmethod
    def forward(ctx: Any, images: Tensor, targets: Tensor, call: Call, settings: _Settings) -> Any:
        ctx.save_for_backward(images, targets)
        ctx.arguments = call.queue.device, settings
        pair = _export(call, images, targets, settings)
        _, result, _ = _native.ssim_forward(
            call.queue, *pair, None, settings.is_valid, settings.constants, (True, False)
        )
        return call.wrap(result)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Any:
        # The gradient is that of the map's sum, with `upstream` as weights.
        (images, targets), (device, settings) = ctx.saved_tensors, ctx.arguments
        call = Call("images", images, device)
        pair = _export(call, images, targets, settings)
        weights = call.export(upstream.contiguous()), settings.are_interleaved[0]
        *_, derivatives = _native.ssim_forward(
            call.queue, *pair, weights, False, settings.constants, (False, True)
        )
        terms = call.export(images.new_full((), images.numel()))
        result = _native.ssim_backward(call.queue, *pair, False, call.export(call.wrap(derivatives)), terms)
        return _gradient(call, result, images, upstream), None, None, None


def ssim(
    images: Tensor, targets: Tensor, padding: Padding = "same", constants: tuple[float, float] = CONSTANTS
) -> Tensor:
    """Gives the mean structural similarity, with an 11 x 11 Gaussian window of deviation 1.5.

    Args:
        images: (N, C, H, W) values. Neither a contiguous tensor nor a permuted (N, H, W, C) one is copied.
        targets: What to compare them with, of the same shape. They get no gradient.
        padding: "same" takes every pixel, with zeros beyond the border. "valid" takes those whose window lies
            within the image.
        constants: What keeps the luminance term and the structure term from dividing by zero. The default
            suits values from 0 to 1.

    Returns:
        A float32 scalar, which carries gradients back to `images`.
    """
    first, second, call, settings = _prepare(images, targets, padding, constants)
    if call.library.needs_gradient(first):
        apply: Any = _Mean.apply
        mean: Tensor = apply(first, second, call, settings)
    else:
        pair = _export(call, first, second, settings)
        results = _native.ssim_forward(call.queue, *pair, None, settings.is_valid, constants, (False, False))
        mean = call.wrap(results[0])
    return mean


def ssim_map(
    images: Tensor, targets: Tensor, padding: Padding = "same", constants: tuple[float, float] = CONSTANTS
) -> Tensor:
    """Gives the values of which `ssim` is the mean: (N, C, H, W), or (N, C, H - 10, W - 10) for "valid"."""
    first, second, call, settings = _prepare(images, targets, padding, constants)
    apply: Any = _Map.apply
    result: Tensor = apply(first, second, call, settings)
    if settings.are_interleaved[0]:
        result = result.permute(0, 3, 1, 2)
    return result[..., _RADIUS:-_RADIUS, _RADIUS:-_RADIUS] if settings.is_valid else result
