"""Runs each domain at its usual size and at ten times that, and checks the results.

    python benchmarks/scale.py --device cuda --json results.json

Volumes also run at 1300³, which is over 2^31 voxels. It needs Linux, PyTorch, and about 30 GiB on the device.
"""

import ctypes
import gc
import importlib
import os
import statistics
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import any3d
import harness
from harness import Record, figure

DOMAINS = {
    "surface": "volumes",
    "splat": "splats",
    "train": "splats",
    "cloud": "clouds",
    "register": "clouds",
    "mesh": "meshes",
    "image": "images",
    "fusion": "images",
    "tracking": "images",
    "stereo": "images",
    "voxel": "volumes",
    "robot": "volumes",
    "ray": "meshes",
    "render": "pictures",
    "viewer": "pictures",
}
WIDTHS = {
    "Work": 37,
    "Size": 20,
    "ms": 7,
    "MiB": 7,
    "Size grew": 9,
    "Time grew": 9,
    "Memory grew": 11,
    "Check": 0,
}
FOOTNOTE = """A time is a median of whole calls, with the input on the device. Memory is the most that a call
adds from empty pools, its result included, as the driver or the system tells it: so other users of a GPU
count, and a few MiB mean little. A ! marks what grew over 1.5 times as much as the size."""


def memory_in_use(device: str) -> int:
    if device == "cpu":
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    import torch

    free, total = torch.cuda.mem_get_info(harness.torch_device(device))
    return total - free


def empty_pools(device: str) -> None:
    import torch

    gc.collect()
    if device == "cpu":
        any3d.release_cached_memory()
        ctypes.CDLL(None).malloc_trim(0)
    else:
        torch.cuda.synchronize()
        any3d.release_cached_memory()
        torch.cuda.empty_cache()


def watched(device: str, call: Callable[[], Any]) -> tuple[Any, int]:
    """A call's result, and the most memory that another thread saw it add."""
    empty_pools(device)
    readings, is_done = [memory_in_use(device)], threading.Event()

    def watch() -> None:
        while not is_done.wait(0.0005):
            readings.append(memory_in_use(device))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        result = call()
    finally:
        is_done.set()
        watcher.join()
    return result, max(*readings, memory_in_use(device)) - readings[0]


def measure(case: Any, device: str, size: int, *, is_first: bool) -> Record:
    time = harness.stopwatch(device)
    trial = case.prepare(harness.torch_device(device), size)
    if is_first:
        # The kernels' code is not the call's memory.
        trial.call()
    result, peak = watched(device, trial.call)
    check = trial.check(result)
    del result
    times = [time(trial.call)]
    while len(times) < 9 and sum(times) < 500:
        times.append(time(trial.call))
    return {"size": trial.size or size, "ms": statistics.median(times), "bytes": peak, "check": check}


def rows_of(domain: str, device: str, shrink: float) -> Iterator[Record]:
    harness.torch_device(device)
    for case in importlib.import_module(f"growth.{DOMAINS[domain]}").CASES[domain]:
        usual: Record = {}
        for size in (round(size / shrink) for size in (case.usual, 10 * case.usual, *case.further)):
            row = {"work": f"{domain}: {case.name}", "unit": case.unit, "size": size}
            try:
                row |= measure(case, device, size, is_first=not usual)
            except Exception as error:
                row |= {"failed": f"{type(error).__name__}: {error}", "traceback": traceback.format_exc()}
            else:
                grown = (key for key in ("size", "ms", "bytes") if usual.get(key))
                row["growth"] = {key: row[key] / usual[key] for key in grown}
                usual = usual or row
            yield row


def figures(row: Record) -> list[str]:
    growth = row["growth"]
    ratios = (
        f"{growth[key]:.1f}x" + " !" * (growth[key] > 1.5 * growth["size"]) if key in growth else ""
        for key in ("size", "ms", "bytes")
    )
    return [figure(row["ms"]), figure(row["bytes"] / 2**20), *ratios, row["check"]]


def main() -> None:
    parser = harness.parser(__doc__, DOMAINS)
    parser.add_argument("--shrink", type=float, default=1, help="divides each size, for a small machine")
    options = parser.parse_args()
    if not options.shrink >= 1:
        parser.error("--shrink must be at least 1")
    if options.child:
        harness.serve(lambda: rows_of(options.child, options.device, options.shrink), options.timeout)
        return
    device = harness.find_device(options.device)
    report = harness.Report(device, WIDTHS, options.json, shrink=options.shrink)
    for name in options.only:
        for row in harness.in_child(name, device.id):
            row["domain"] = name
            start = row.get("work", name), f"{row['size']:,} {row['unit']}" if "size" in row else ""
            if harness.is_problem(row):
                report.add_problem(row, *start)
            else:
                report.add(row, [*start, *figures(row)])
    report.finish(FOOTNOTE)


if __name__ == "__main__":
    main()
