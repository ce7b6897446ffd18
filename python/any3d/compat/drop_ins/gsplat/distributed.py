"""Starts a process for each GPU, and exchanges tensors between them. Without a GPU, ranks talk over gloo."""

from __future__ import annotations

import os
import socket
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import torch
import torch.distributed as dist
from torch import Tensor

from any3d.splat._distributed import exchange_rows, gather_rows

_Job: TypeAlias = Callable[[int, int, int, Any], object]

# For each launcher, a variable that shows it and those with the local rank, the rank and the number of ranks.
_LAUNCHERS = {
    "OMPI_COMM_WORLD_SIZE": ("OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    "TORCHELASTIC_RUN_ID": ("LOCAL_RANK", "RANK", "WORLD_SIZE"),
}


def all_gather_int32(world_size: int, value: int | Tensor, device: torch.device | None = None) -> list[Any]:
    """Gives every rank's `value`: integers for an integer, which travels on `device`, and else tensors."""
    if world_size == 1:
        return [value]
    [gathered] = gather_rows([_stacked([value], device)])
    return list(gathered) if isinstance(value, Tensor) else gathered.tolist()


def all_to_all_int32(
    world_size: int, values: Sequence[int | Tensor], device: torch.device | None = None
) -> list[Any]:
    """Sends `values[r]` to rank r. Gives what each rank sent here, as an integer where `values` has one."""
    if world_size == 1:
        return list(values)
    [arrived] = exchange_rows([_stacked(values, device)], [1] * world_size)
    return [
        tensor.view(sent.shape).to(sent.dtype) if isinstance(sent, Tensor) else number
        for sent, tensor, number in zip(values, arrived, arrived.tolist(), strict=True)
    ]


def all_gather_tensor_list(world_size: int, tensor_list: list[Tensor]) -> list[Tensor]:
    """Joins each (N, ...) tensor of all ranks into (world_size * N, ...), differentiably. All have one N."""
    return tensor_list if world_size == 1 else gather_rows(tensor_list)


def all_to_all_tensor_list(
    world_size: int,
    tensor_list: list[Tensor],
    splits: Sequence[int | Tensor],
    output_splits: Sequence[int | Tensor] | None = None,
) -> list[Tensor]:
    """Sends the next `splits[r]` rows of each tensor to rank r, and gives what arrives, differentiably.

    `output_splits` is not needed: the ranks always tell each other what to expect.
    """
    return tensor_list if world_size == 1 else exchange_rows(tensor_list, [int(rows) for rows in splits])


def _stacked(values: Sequence[int | Tensor], device: torch.device | None) -> Tensor:
    if device is None:
        backend_device = torch.device("cuda" if dist.get_backend() == "nccl" else "cpu")
        device = next((value.device for value in values if isinstance(value, Tensor)), backend_device)
    if not any(isinstance(value, Tensor) for value in values):
        return torch.tensor(values, dtype=torch.int64, device=device)
    return torch.stack([torch.as_tensor(value, device=device).detach().reshape(()) for value in values])


def cli(fn: _Job, args: Any, verbose: bool = False) -> bool:
    """Calls `fn(local_rank, world_rank, world_size, args)` on every rank, and gives True.

    Under Open MPI or torchrun, this process is one of the ranks. Otherwise there is a new process for each
    GPU if there are several, and else `fn` runs here.
    """
    for sign, variables in _LAUNCHERS.items():
        if sign in os.environ:
            local_rank, rank, ranks = (int(os.environ[name]) for name in variables)
            return _distributed_worker(rank, ranks, fn, args, local_rank, verbose)
    gpus = torch.cuda.device_count()
    if gpus < 2:
        return _distributed_worker(0, 1, fn, args)

    os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT=str(_find_free_port()))
    workers = torch.multiprocessing.spawn(  # type: ignore[attr-defined, no-untyped-call]
        _distributed_worker, (gpus, fn, args, None, verbose), nprocs=gpus, join=False
    )
    try:
        while not workers.join():
            pass
    finally:
        # After an interrupt, workers left alone would hold on to the GPUs.
        for process in workers.processes:
            process.terminate()
            process.join()
    return True


def _find_free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _distributed_worker(
    world_rank: int,
    world_size: int,
    fn: _Job,
    args: Any,
    local_rank: int | None = None,
    verbose: bool = False,
) -> bool:
    local_rank = world_rank if local_rank is None else local_rank
    if verbose:
        print(f"Rank {world_rank} of {world_size} is starting.")
    if world_size > 1:
        has_gpu = torch.cuda.is_available()
        if has_gpu:
            torch.cuda.set_device(local_rank)
        backend = "nccl" if has_gpu and dist.is_nccl_available() else "gloo"
        dist.init_process_group(backend, rank=world_rank, world_size=world_size)
        # NCCL connects at the first collective, which all ranks must join, and `fn` may start with a pair.
        dist.all_reduce(torch.zeros(1, device="cuda" if backend == "nccl" else "cpu"))
    fn(local_rank, world_rank, world_size, args)
    if world_size > 1:
        dist.barrier()
        dist.destroy_process_group()
    if verbose:
        print(f"Rank {world_rank} of {world_size} is done.")
    return True
