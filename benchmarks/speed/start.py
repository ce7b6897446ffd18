"""What a user waits for in a new process, with the files in the system's cache."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from speed.bench import Bench, Row

TIMED_IMPORT = "from time import perf_counter as now; start = now(); import any3d; print(now() - start)"
IMPORT_GOAL_MS, MESH_GOAL_MS = 50, 500
RUNS = 7


def verdict(ms: float, goal: int) -> str:
    return f"{'within' if ms <= goal else 'OVER'} the goal of {goal} ms"


def median_ms(run: Callable[[], float]) -> float:
    """Of runs that give their seconds. The first fills the caches."""
    return 1e3 * statistics.median([run() for _ in range(1 + RUNS)][1:])


def starting(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        # pip compiles what it installs, but a package that was only unpacked may have no bytecode.
        os.environ.update(PYTHONPYCACHEPREFIX=folder, PYTHONDONTWRITEBYTECODE="")
        ms = median_ms(lambda: float(bench.python("-c", TIMED_IMPORT)))
        yield Row("import any3d", ms, result=verdict(ms, IMPORT_GOAL_MS))

        scan, output = bench.path("data/volumes/CT_pitch.nii.gz"), Path(folder) / "skull.ply"

        def mesh(device: str) -> float:
            start = time.perf_counter()
            bench.python("-m", "any3d", "mesh", scan, "--level", 150.5, "-o", output, "--device", device)
            return time.perf_counter() - start

        for device in dict.fromkeys(["cpu", bench.device]):
            ms = median_ms(partial(mesh, device))
            result = f"with Python's start, {output.stat().st_size / 1e6:.1f} MB written"
            goal = f", {verdict(ms, MESH_GOAL_MS)}" if device == "cpu" else ""
            yield Row(f"any3d mesh: a CT scan on {device}", ms, result=result + goal)
