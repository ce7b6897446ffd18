"""Exchanges between two gloo ranks. Run as a script, this file is one of them.

Each rank can make the other's tensors too, so it knows what must arrive and which gradients must come back.
"""

import importlib
import os
import subprocess
import sys

import pytest
import torch
from torch.testing import assert_close

import any3d
from any3d.splat._distributed import exchange_dense, exchange_packed, gather_cameras

any3d.compat.install()
distributed = importlib.import_module("gsplat.distributed")

RANKS = (0, 1)
CAMERAS = 2


def random(seed, *shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


def assert_same_gradient(rank, arrived, expected, leaves):
    """`expected` is what each rank should get, made in this process from `leaves`, one for each rank."""
    weights = [random(7 + receiver, *expected[receiver].shape) for receiver in RANKS]
    assert_close(arrived, expected[rank], atol=0, rtol=0)
    total = sum((part * weight).sum() for part, weight in zip(expected, weights, strict=True))
    (arrived * weights[rank]).sum().backward()
    assert_close(leaves[rank].grad, torch.autograd.grad(total, leaves[rank])[0])


def cameras_are_gathered(rank):
    views = [random(sender, CAMERAS, 4, 4).requires_grad_() for sender in RANKS]
    gathered, nothing, lenses = gather_cameras(views[rank].mT, None, torch.full((CAMERAS, 3), rank + 0.5))
    assert nothing is None and lenses[:, 0].tolist() == [0.5, 0.5, 1.5, 1.5] and not lenses.requires_grad
    assert_same_gradient(rank, gathered, [torch.cat(views).mT] * 2, views)


def dense_splats_reach_their_cameras(rank):
    for counts in [(3, 5), (0, 1), (0, 0)]:
        leaves = [random(sender, 2 * CAMERAS, counts[sender], 2).requires_grad_() for sender in RANKS]
        # Such integers would not survive a trip as floats.
        radii = [(leaf.detach()[..., 0] * 2**28).int() for leaf in leaves]
        integers, floats, unused = exchange_dense([radii[rank], leaves[rank], leaves[rank].double()])
        assert_close(integers, torch.cat(radii, dim=1).chunk(2)[rank])
        assert unused.dtype == torch.float64
        assert_same_gradient(rank, floats, torch.cat(leaves, dim=1).chunk(2), leaves)


def packed_rows_reach_their_cameras(rank):
    for cameras in [([0, 1, 1, 3], [0, 2, 2]), ([], [0, 3]), ([2], [2, 3]), ([], [])]:
        cameras = [torch.tensor(ids, dtype=torch.int32) for ids in cameras]
        splats = [torch.arange(len(ids), dtype=torch.int32) for ids in cameras]
        leaves = [random(sender, len(cameras[sender]), 3).requires_grad_() for sender in RANKS]
        [rows], *ids = exchange_packed([leaves[rank]], cameras[rank], splats[rank], CAMERAS, (10, 20)[rank])
        all_cameras, all_splats = torch.cat(cameras).long(), torch.cat([splats[0], splats[1] + 10]).long()
        owned = [all_cameras // CAMERAS == receiver for receiver in RANKS]
        assert_close(ids, [all_cameras[owned[rank]] % CAMERAS, all_splats[owned[rank]]])
        assert_same_gradient(rank, rows, [torch.cat(leaves)[mask] for mask in owned], leaves)


def a_rank_that_needs_no_gradient_still_returns_the_others(rank):
    leaf = torch.ones(2, rank, requires_grad=rank == 1)
    [arrived] = exchange_dense([leaf])
    (arrived * (rank + 2)).sum().backward()
    assert leaf.grad is None if rank == 0 else leaf.grad.tolist() == [[2], [3]]


def bad_input_on_one_rank_raises_on_both(rank):
    with pytest.raises(ValueError, match=f"same number of cameras.*for {rank + 1} cameras"):
        gather_cameras(torch.zeros(rank + 1, 4, 4))
    with pytest.raises(ValueError, match="differs"):
        gather_cameras(torch.zeros(1, 4, 4), torch.zeros(1, 6) if rank else None)
    with pytest.raises(ValueError, match=("rank 1 was given bad input", r"must all be \(2 \* C")[rank]):
        exchange_dense([torch.zeros(2 + rank, 1)])
    for wrong in ([1, 0], [0, 4]):
        ids = torch.tensor([0, 1] if rank else wrong)
        with pytest.raises(ValueError, match=("must be sorted", "rank 0 was given bad input")[rank]):
            exchange_packed([], ids, ids, CAMERAS, 5)


def gsplats_integers(rank):
    assert distributed.all_gather_int32(2, rank + 5, torch.device("cpu")) == [5, 6]
    assert_close(distributed.all_gather_int32(2, torch.tensor(rank).int()), list(torch.arange(2).int()))
    assert distributed.all_to_all_int32(2, [10 * rank, 10 * rank + 1]) == [rank, 10 + rank]
    tensor, number = distributed.all_to_all_int32(2, [torch.tensor(10 * rank), 10 * rank + 1])
    assert (tensor.item(), type(number), number) == (rank, int, 10 + rank)


def gsplats_lists_of_tensors(rank):
    leaves = [random(sender, 3, 2).requires_grad_() for sender in RANKS]
    flags, floats = distributed.all_gather_tensor_list(2, [leaves[rank][:, 0] > 0, leaves[rank]])
    assert_close(flags, torch.cat(leaves)[:, 0] > 0)
    assert_same_gradient(rank, floats, [torch.cat(leaves)] * 2, leaves)
    leaves[rank].grad = None
    [floats] = distributed.all_to_all_tensor_list(2, [leaves[rank]], ([2, 1], [0, torch.tensor(3)])[rank])
    assert_same_gradient(rank, floats, [leaves[0][:2], torch.cat([leaves[0][2:], leaves[1]])], leaves)


CASES = [
    cameras_are_gathered,
    dense_splats_reach_their_cameras,
    packed_rows_reach_their_cameras,
    a_rank_that_needs_no_gradient_still_returns_the_others,
    bad_input_on_one_rank_raises_on_both,
    gsplats_integers,
    gsplats_lists_of_tensors,
]


def run_cases(local_rank, rank, ranks, cases):
    assert (local_rank, ranks) == (rank, 2)
    for case in cases:
        case(rank)
        print("passed", case.__name__, flush=True)


@pytest.fixture(scope="module")
def outputs():
    """What each rank prints, started as by Open MPI. Starting is slow, so all cases share the ranks."""
    shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(distributed._find_free_port())}
    shared |= {"OMPI_COMM_WORLD_SIZE": "2", "CUDA_VISIBLE_DEVICES": "", "HIP_VISIBLE_DEVICES": ""}
    shared |= {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {}
    processes = []
    try:
        for rank in map(str, RANKS):
            own = {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_LOCAL_RANK": rank}
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            processes.append(
                subprocess.Popen([sys.executable, __file__], env=os.environ | shared | own, **pipes)
            )
        return [process.communicate(timeout=300)[0] for process in processes]
    finally:
        for process in processes:
            process.kill()


@pytest.mark.parametrize("case", [case.__name__ for case in CASES] + ["and_shut_down"])
def test_two_ranks(outputs, case):
    assert all(f"passed {case}\n" in output for output in outputs), "\n".join(outputs)


def test_one_process_needs_no_group(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    calls, tensors = [], [torch.ones(2)]
    assert distributed.cli(lambda *arguments: calls.append(arguments), "settings")
    assert calls == [(0, 0, 1, "settings")]
    assert distributed.all_gather_tensor_list(1, tensors) is tensors
    with pytest.raises(RuntimeError, match="init_process_group"):
        gather_cameras(*tensors)


if __name__ == "__main__":
    distributed.cli(run_cases, CASES)
    print("passed and_shut_down")
