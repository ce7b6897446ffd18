"""Differentiable exchanges between the ranks of `torch.distributed`, on gloo and NCCL alike.

Each takes two collectives: the ranks compare what they are about to send, so that bad input raises on all
of them instead of hanging some, and then one all-to-all carries every tensor. Backward takes one more, which
every rank must reach: its loss has to depend on a result of the exchange, even an empty one.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor
from torch.autograd.function import once_differentiable

# Tensors past this one share its bit in the mask of those that need gradients.
_LAST_BIT = 62


def gather_cameras(*tensors: Tensor | None) -> list[Tensor | None]:
    """Joins each (C, ...) tensor of all ranks into (ranks * C, ...), in rank order. None stays None."""
    present = [tensor for tensor in tensors if tensor is not None]
    if not present:
        return list(tensors)
    given = [tensor is not None for tensor in tensors]
    gathered = iter(gather_rows(present, "cameras", "" if all(given) else f" given as {given}"))
    return [next(gathered) if is_given else None for is_given in given]


def gather_rows(tensors: Sequence[Tensor], noun: str = "rows", detail: str = "") -> list[Tensor]:
    """Joins tensors along their first axis, which is equally long in all of them and on all ranks."""
    ranks, rows = _ranks(), _rows(tensors[0])
    plan = _agree(tensors, [rows] * ranks, _uneven(tensors, rows), f" for {rows} {noun}{detail}")
    # The backward of `cat` sums the gradients that the ranks send back.
    return plan.run([torch.cat([tensor] * ranks) for tensor in tensors])


def exchange_rows(tensors: Sequence[Tensor], counts: Sequence[int]) -> list[Tensor]:
    """Sends the next `counts[r]` rows of each tensor to rank r. Gives what arrives, in the senders' order."""
    ranks = _ranks()
    if len(counts) != ranks or min(counts) < 0:
        _refuse(tensors, f"{list(counts)} is not a count for each of {ranks} ranks")
    return _agree(tensors, counts, _uneven(tensors, sum(counts))).run(tensors)


def exchange_dense(tensors: list[Tensor]) -> list[Tensor]:
    """Turns all cameras' views of this rank's splats into this rank's cameras' views of all splats.

    Each tensor goes from (ranks * C, N, ...) to (C, the sum of all ranks' N, ...), with splats in rank order.
    """
    ranks, leading = _ranks(), tensors[0].shape[:2]
    if len(leading) < 2 or leading[0] % ranks or any(tensor.shape[:2] != leading for tensor in tensors):
        _refuse(tensors, f"the tensors must all be ({ranks} * C, N, ...), not {_shapes(tensors)}")
    cameras, splats = leading[0] // ranks, leading[1]
    rows = [tensor.flatten(0, 1) for tensor in tensors]
    plan = _agree(rows, [cameras * splats] * ranks, None, f" for {cameras} cameras", splats)

    def side_by_side(arrived: Tensor) -> Tensor:
        blocks = zip(torch.split(arrived, plan.incoming), plan.splats, strict=True)
        return torch.cat([block.view(cameras, count, *block.shape[1:]) for block, count in blocks], dim=1)

    return [side_by_side(arrived) for arrived in plan.run(rows)]


def exchange_packed(
    tensors: list[Tensor], camera_ids: Tensor, gaussian_ids: Tensor, cameras_per_rank: int, gaussians: int
) -> tuple[list[Tensor], Tensor, Tensor]:
    """Sends each row, one splat as one camera sees it, to the rank that owns the camera.

    Args:
        tensors: (nnz, ...) each.
        camera_ids: (nnz,) in rising order, counted over all ranks' cameras.
        gaussian_ids: (nnz,) counted over this rank's splats.
        cameras_per_rank: The number of cameras that each rank owns.
        gaussians: The number of splats that this rank owns.

    Returns:
        The rows that arrive, by sender and then by camera; their cameras, counted over this rank's; and
        their splats, counted over all ranks'. The ids are int64.
    """
    ranks = _ranks()
    camera_ids, gaussian_ids = camera_ids.long().flatten().contiguous(), gaussian_ids.long().flatten()
    rows = [*tensors, camera_ids, gaussian_ids]
    first_cameras = torch.arange(ranks + 1, device=camera_ids.device) * cameras_per_rank
    descents = (camera_ids[1:] < camera_ids[:-1]).sum().view(1)
    *starts, unsorted = torch.cat([torch.searchsorted(camera_ids, first_cameras), descents]).tolist()
    problem = _uneven(rows, len(camera_ids))
    if unsorted or (starts[0], starts[-1]) != (0, len(camera_ids)):
        problem = f"`camera_ids` must be sorted, at least 0 and below {ranks * cameras_per_rank}"
    counts = [end - start for start, end in pairwise(starts)]
    plan = _agree(rows, counts, problem, f" for {cameras_per_rank} cameras", gaussians)
    rank = dist.get_rank()
    *arrived, cameras, splats = plan.run([*tensors, camera_ids, gaussian_ids + sum(plan.splats[:rank])])
    return arrived, cameras - rank * cameras_per_rank, splats


def _ranks() -> int:
    if not (dist.is_available() and dist.is_initialized()):
        raise RuntimeError("call torch.distributed.init_process_group() before exchanging between ranks")
    return dist.get_world_size()


def _rows(tensor: Tensor) -> int:
    return len(tensor) if tensor.ndim else 0


def _shapes(tensors: Sequence[Tensor]) -> list[tuple[int, ...]]:
    return [tuple(tensor.shape) for tensor in tensors]


def _uneven(tensors: Sequence[Tensor], rows: int) -> str | None:
    if all(tensor.shape[:1] == (rows,) for tensor in tensors):
        return None
    return f"the tensors must all have {rows} rows, but their shapes are {_shapes(tensors)}"


@dataclass
class _Plan:
    """An exchange that all ranks have agreed on. The first three lists have an entry for each rank."""

    outgoing: list[int]
    incoming: list[int]
    splats: list[int]
    differentiable: list[bool]

    def run(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        # A rank whose own tensors need no gradient must still return the gradients of the others'.
        anchor = torch.empty(0, device=tensors[0].device, requires_grad=any(self.differentiable))
        return list(_Exchange.apply(self, anchor, *tensors))  # type: ignore[no-untyped-call]


def _agree(
    tensors: Sequence[Tensor], outgoing: Sequence[int], problem: str | None, detail: str = "", splats: int = 0
) -> _Plan:
    """Tells every rank how many rows to expect.

    Raises:
        ValueError: On all ranks, if any has a `problem`, or if their `detail` or their rows' types differ.
    """
    layout = ", ".join(f"{tensor.dtype}{list(tensor.shape[1:])}" for tensor in tensors) + detail
    bits = [1 << min(index, _LAST_BIT) for index in range(len(tensors))]
    needed = {bit for bit, tensor in zip(bits, tensors, strict=True) if tensor.requires_grad}
    header = [int(problem is not None), zlib.crc32(layout.encode()), sum(needed), splats, *outgoing]
    mine = torch.tensor(header, device=tensors[0].device)
    everyone = mine.new_empty(len(outgoing), len(header))
    dist.all_gather(list(everyone), mine)
    failed, layouts, masks, all_splats, *by_receiver = everyone.T.tolist()

    rank = dist.get_rank()
    if any(failed):
        raise ValueError(problem or f"rank {failed.index(1)} was given bad input, which its own error names")
    if len(set(layouts)) > 1:
        other = next(index for index, checksum in enumerate(layouts) if checksum != layouts[rank])
        raise ValueError(
            f"all ranks must pass the same number of cameras or rows, types and shapes: "
            f"rank {rank} has {layout}, and rank {other} differs"
        )
    differentiable = [
        tensor.is_floating_point() and any(mask & bit for mask in masks)
        for bit, tensor in zip(bits, tensors, strict=True)
    ]
    return _Plan(list(outgoing), by_receiver[rank], all_splats, differentiable)


def _refuse(tensors: Sequence[Tensor], problem: str) -> None:
    """Raises here, and makes the other ranks raise too."""
    _agree(tensors, [0] * _ranks(), problem)


class _Exchange(torch.autograd.Function):
    """One node for all tensors, so that ranks cannot run their backward collectives in different orders."""

    @staticmethod
    def forward(ctx: Any, plan: _Plan, anchor: Tensor, *tensors: Tensor) -> tuple[Tensor, ...]:
        ctx.plan = plan
        arrived = _all_to_all(tensors, plan.outgoing, plan.incoming)
        pairs = zip(arrived, plan.differentiable, strict=True)
        ctx.mark_non_differentiable(*(tensor for tensor, differentiable in pairs if not differentiable))
        return tuple(arrived)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        plan: _Plan = ctx.plan
        wanted = [gradient for gradient, needed in zip(gradients, plan.differentiable, strict=True) if needed]
        returned = iter(_all_to_all(wanted, plan.incoming, plan.outgoing))
        return None, None, *(next(returned) if needed else None for needed in plan.differentiable)


def _all_to_all(tensors: Sequence[Tensor], outgoing: list[int], incoming: list[int]) -> list[Tensor]:
    """Sends rows of any types as one table of raw words, in the only form of all-to-all that gloo has."""
    word = torch.int32 if all(tensor.element_size() % 4 == 0 for tensor in tensors) else torch.uint8

    def words(tensor: Tensor) -> Tensor:
        # A contiguous tensor of one element or none may have any stride, which `view` refuses.
        flat = tensor.contiguous().as_strided((tensor.numel(),), (1,))
        return flat.view(word).view(
            len(tensor), math.prod(tensor.shape[1:]) * tensor.itemsize // word.itemsize
        )

    columns = [words(tensor) for tensor in tensors]
    sent = torch.cat(columns, dim=1)
    received = sent.new_empty(sum(incoming), sent.shape[1])
    dist.all_to_all_single(received, sent, incoming, outgoing)
    results = [tensor.new_empty(len(received), *tensor.shape[1:]) for tensor in tensors]
    parts = torch.split(received, [column.shape[1] for column in columns], dim=1)
    for result, part in zip(results, parts, strict=True):
        words(result).copy_(part)
    return results
