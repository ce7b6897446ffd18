"""Threads, streams, forks and long runs."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
import torch
from meshes import Foreign, assert_same, noise

import any3d

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch has no GPU here")

VOLUMES = [noise(40, 50, 64, seed=seed) for seed in range(2)]
MESHES = [any3d.marching_cubes(volume) for volume in VOLUMES]


def test_two_threads_at_once(arrays):
    def work(which):
        for _ in range(20):
            assert_same(any3d.marching_cubes(arrays.make(VOLUMES[which])), MESHES[which], arrays.to_numpy)

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(work, range(2)))


def test_the_gil_is_released_during_work():
    volume, go, seen = noise(160, 160, 160), threading.Event(), []
    watcher = threading.Thread(target=lambda: go.wait() and seen.append("during"))
    watcher.start()
    any3d.marching_cubes(volume)
    interval = sys.getswitchinterval()
    # The watcher can now run only if this thread lets go of the GIL by itself.
    sys.setswitchinterval(1000)
    try:
        go.set()
        any3d.marching_cubes(volume)
        seen.append("after")
    finally:
        sys.setswitchinterval(interval)
    watcher.join()
    assert seen == ["during", "after"]


def count_faces(volume):
    return len(any3d.marching_cubes(volume).faces)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_gets_threads_of_its_own():
    with multiprocessing.get_context("fork").Pool(1) as workers:
        assert workers.apply_async(count_faces, [VOLUMES[0]]).get(60) == len(MESHES[0].faces)


def test_ten_thousand_calls_leak_nothing(arrays):
    volume, process = arrays.make(noise(8, 8, 8)), psutil.Process()
    if "jax" in type(volume).__module__ and volume.device.platform != "cpu":
        # JAX itself keeps about 100 bytes of each GPU array that it imports, so it only exports here.
        volume = Foreign(volume)

    def usage_after(calls):
        for _ in range(calls):
            any3d.marching_cubes(volume, normals=True)
        on_gpu = torch.cuda.is_available() and (torch.cuda.memory_allocated(), torch.cuda.mem_get_info()[0])
        return process.memory_info().rss, on_gpu

    (host_before, gpu_before), (host_after, gpu_after) = usage_after(1000), usage_after(10_000)
    # One lost capsule a call would come to 2 MB.
    assert host_after - host_before < 1 << 20 and gpu_after == gpu_before


def busy_then(volume):
    """The volume, as the result of work that the current stream reaches only after a while."""
    result = torch.zeros_like(volume)
    torch.cuda._sleep(100_000_000)
    return result.copy_(volume)


@needs_gpu
def test_work_runs_on_each_threads_current_stream():
    def work(which):
        with torch.cuda.stream(torch.cuda.Stream()):
            volume = torch.tensor(VOLUMES[which], device="cuda")
            for _ in range(5):
                assert_same(
                    any3d.marching_cubes(busy_then(volume)), MESHES[which], lambda part: part.cpu().numpy()
                )

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(work, range(2)))


@needs_gpu
@pytest.mark.filterwarnings("ignore:ExternalStream")
def test_work_runs_on_cupys_current_stream():
    cupy = pytest.importorskip("cupy")
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream), cupy.cuda.ExternalStream(stream.cuda_stream):
        volume = cupy.from_dlpack(busy_then(torch.tensor(VOLUMES[0], device="cuda")))
        assert_same(any3d.marching_cubes(volume), MESHES[0], cupy.asnumpy)


@needs_gpu
def test_nothing_waits_for_another_stream():
    volume, own, other = torch.tensor(VOLUMES[0], device="cuda"), torch.cuda.Stream(), torch.cuda.Stream()
    with torch.cuda.stream(own):
        any3d.marching_cubes(volume)
        with torch.cuda.stream(other):
            torch.cuda._sleep(2_000_000_000)
        any3d.marching_cubes(volume)
        own.synchronize()
    assert not other.query()
    other.synchronize()


@needs_gpu
def test_memory_comes_from_pytorchs_allocator():
    volume = torch.tensor(VOLUMES[0], device="cuda")
    before = torch.cuda.memory_allocated()
    mesh = any3d.marching_cubes(volume)
    assert torch.cuda.memory_allocated() - before >= sum(np.prod(part.shape) * 4 for part in mesh)
    del mesh
    assert torch.cuda.memory_allocated() == before
