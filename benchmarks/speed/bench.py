"""What a workload is given, and the rows that it gives."""

import importlib.util
import json
import os
import re
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import Any

from harness import Absent, stopwatch

Call = Callable[[], object]
# A workload whose calls are slow gets fewer of them.
PATIENCE_MS = 5000


@dataclass
class Peer:
    name: str
    ms: float | None = None
    problem: str = "not installed"

    def __post_init__(self) -> None:
        if self.ms is not None:
            self.problem = ""


@dataclass
class Limit:
    ms: float
    basis: str


@dataclass
class Row:
    work: str
    ms: float
    peers: Sequence[Peer] = ()
    limit: Limit | None = None
    result: str = ""


def installed(module: str) -> Any:
    """The module, or None."""
    return importlib.import_module(module) if importlib.util.find_spec(module) else None


def require(*modules: str) -> None:
    for module in modules:
        if not importlib.util.find_spec(module):
            raise Absent(f"{module} is not installed")


def matches(pattern: str, output: str) -> list[Any]:
    found = re.findall(pattern, output, re.MULTILINE)
    if not found:
        raise RuntimeError(f"no figures are in {output!r}")
    return found


@dataclass
class Bench:
    device: str
    shared: Path
    bytes_per_ms: float | None
    timeout: float | None
    start: float = field(default_factory=monotonic)

    @property
    def on_cpu(self) -> bool:
        return self.device == "cpu"

    @property
    def threads(self) -> int:
        return int(os.environ["RAYON_NUM_THREADS"])

    @cached_property
    def time(self) -> Callable[[Call], float]:
        return stopwatch(self.device)

    def path(self, name: str) -> Path:
        if not (self.shared / name).exists():
            raise Absent(f"{self.shared / name} is absent")
        return self.shared / name

    def moving(self, count: float, basis: str) -> Limit | None:
        """The limit of work that must move this many bytes."""
        return Limit(count / self.bytes_per_ms, basis) if self.bytes_per_ms else None

    def medians(self, *calls: Call) -> list[float]:
        """The calls take turns, so that a busy machine slows all. The first turns are left out."""
        turns = [[self.time(call) for call in calls]]
        # Nothing that warms up matters in so long a turn.
        if sum(turns[0]) > 4 * PATIENCE_MS:
            return turns[0]
        while len(turns) < 35 and sum(map(sum, turns[1:])) < PATIENCE_MS:
            turns.append([self.time(call) for call in calls])
        return [statistics.median(times) for times in zip(*turns[max(1, len(turns) // 7) :], strict=True)]

    def row(self, work: str, ours: Call, peers: Mapping[str, Call | None] = {}, **rest: Any) -> Row:
        """Times any3d, and the peers that are not None."""
        present = {name: call for name, call in peers.items() if call}
        ms, *others = self.medians(ours, *present.values())
        theirs = dict(zip(present, others, strict=True))
        return Row(work, ms, [Peer(name, theirs.get(name)) for name in peers], **rest)

    def peer(self, name: str, call: Call | None) -> Peer:
        """A peer of work that any3d's own command times."""
        return Peer(name, self.medians(call)[0] if call else None)

    def python(self, *arguments: object) -> str:
        environment = dict(os.environ)
        if self.on_cpu:
            environment.update(CUDA_VISIBLE_DEVICES="", HIP_VISIBLE_DEVICES="")
        command = [sys.executable, *map(str, arguments)]
        # It must not outlive this process, and slow the next workload.
        left = self.timeout and self.start + self.timeout - monotonic() - 1
        done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=left)
        if done.returncode:
            raise RuntimeError(f"{' '.join(command[1:])} failed: {done.stderr.strip()}")
        return done.stdout

    def script(self, name: str) -> Path:
        """One of the scripts that recorded the peers' times."""
        if not self.on_cpu and not self.device.endswith(":0"):
            raise Absent(f"{name} takes the first GPU: choose it by CUDA_ or HIP_VISIBLE_DEVICES")
        return self.path(f"bench/{name}")

    def command(self, *arguments: object) -> Any:
        """The report of one of any3d's commands."""
        return json.loads(self.python("-m", "any3d", *arguments, "--device", self.device, "--json"))

    def own_workloads(self, *arguments: str) -> Any:
        return self.command("bench", "--repeats", 7 if self.on_cpu else 30, *arguments)["workloads"]
