"""The rate at which the device moves memory, as code other than any3d's finds it."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from harness import torch_device
from speed.bench import Bench, Call


def bytes_per_ms(bench: Bench) -> float:
    """The better of a read, and a copy that counts its bytes twice."""

    def best(size: int, read: Call, copy: Call) -> float:
        return max(moved / bench.time(call) for moved, call in [(size, read), (2 * size, copy)] * 5)

    if bench.on_cpu:
        sources, targets = np.ones((2, bench.threads, 2**27 // bench.threads), "i4")
        with ThreadPoolExecutor(bench.threads) as pool:
            return best(
                sources.nbytes,
                lambda: list(pool.map(np.max, sources)),
                lambda: list(pool.map(np.copyto, targets, sources)),
            )
    device = torch_device(bench.device)
    import torch

    source, target = (torch.rand(2**28, device=device) for _ in range(2))
    return best(source.nbytes, source.sum, lambda: target.copy_(source))
