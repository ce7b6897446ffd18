"""Times `torchmcubes.marching_cubes` on a GPU: the real one, or any3d's under `python -m any3d.compat`."""

import statistics
import time

import torch
import torchmcubes
from fields import field

WARM_UP, REPEATS = 5, 30


def milliseconds(volume: torch.Tensor) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    torchmcubes.marching_cubes(volume, 0.0)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e3


def main() -> None:
    print(f"{torch.cuda.get_device_name()}, {torchmcubes.__file__}")
    for shape in ("blob", "gyroid"):
        for side in (256, 512):
            volume = torch.tensor(field(shape, side), device="cuda")
            times = [milliseconds(volume) for _ in range(WARM_UP + REPEATS)]
            print(f"{shape:6} {side}^3 {statistics.median(times[WARM_UP:]):8.3f} ms")


if __name__ == "__main__":
    main()
