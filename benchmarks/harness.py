"""What `run.py` and `scale.py` share: their options, the clock, child processes and the report."""

import argparse
import faulthandler
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import any3d
from any3d.cloud import PointCloud

Record = dict[str, Any]
_MARK = "record: "


class Absent(Exception):
    """Something that a workload needs is not on this machine."""


def parser(description: str | None, names: Iterable[str]) -> argparse.ArgumentParser:
    names = list(names)
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    made.add_argument("--device", default=os.environ.get("ANY3D_DEVICE") or "auto", help="as for any3d")
    made.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME", help=" ".join(names))
    made.add_argument("--json", type=Path, metavar="FILE", help="write the rows here too")
    made.add_argument("--timeout", type=float, metavar="SECONDS", help="the most that each name may take")
    made.add_argument("--child", help=argparse.SUPPRESS)
    return made


def find_device(name: str) -> any3d.Device:
    try:
        found = PointCloud([[0.0, 0.0, 0.0]], device=name).device
    except (ValueError, any3d.DeviceError) as error:
        sys.exit(str(error))
    return next(device for device in any3d.devices() if device.id == found)


def torch_device(device: str) -> str:
    """PyTorch's name for one of any3d's devices."""
    try:
        import torch
    except ImportError:
        raise Absent("PyTorch is not installed") from None
    if device != "cpu" and not torch.cuda.is_available():
        raise Absent("this PyTorch cannot use the GPU")
    return device.replace("hip", "cuda")


def stopwatch(device: str) -> Callable[[Callable[[], object]], float]:
    """Gives the milliseconds of a call, with the device idle before and after."""
    if device != "cpu":
        name = torch_device(device)
        import torch

        torch.cuda.set_device(name)

    def wait() -> None:
        if device != "cpu":
            torch.cuda.synchronize()

    def milliseconds(call: Callable[[], object]) -> float:
        wait()
        start = time.perf_counter()
        _result = call()
        wait()
        return (time.perf_counter() - start) * 1e3

    return milliseconds


def serve(records: Callable[[], Iterable[Record]], timeout: float | None) -> None:
    """In a child: hands each record over at once, so that a crash loses only the later ones."""
    if timeout:
        # Unlike a signal's handler, this also ends a native call.
        faulthandler.dump_traceback_later(timeout, exit=True)
    try:
        for record in records():
            print(f"\n{_MARK}{json.dumps(record)}", flush=True)
    except Absent as absent:
        print(f"\n{_MARK}{json.dumps({'skipped': str(absent)})}")


def in_child(name: str, device: str, *arguments: str) -> Iterator[Record]:
    """The records of this program's part `name`, from a process of its own. A failure is the last."""
    command = [sys.executable, *sys.argv, "--child", name, "--device", device, *arguments]
    environment = {**os.environ, "ANY3D_DEVICE": device}
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, env=environment) as child:
            for line in child.stdout or ():
                if line.startswith(_MARK.encode()):
                    yield json.loads(line[len(_MARK) :])
        errors.seek(0)
        complaint = errors.read().strip()
    if child.returncode:
        cause = "out of time" if "Timeout (" in complaint else complaint.rpartition("\n")[2]
        yield {"failed": f"status {child.returncode}: {cause}", "traceback": complaint}


def figure(value: float) -> str:
    """Three digits, or all of those before the point."""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


class Report:
    """A Markdown table and a JSON file that get each row at once, so that a run may be cut short."""

    def __init__(self, device: any3d.Device, widths: Mapping[str, int], path: Path | None, **facts: Any):
        self._widths, self._path, self._start = widths.values(), path, time.perf_counter()
        self._rows: list[Record] = []
        self._whole = {"version": any3d.__version__, "device": vars(device), **facts, "rows": self._rows}
        print(f"any3d {any3d.__version__} on {device.id}, {device.name}\n")
        self._print(list(widths))
        self._print(["-" * max(width, 3) for width in self._widths])

    def _print(self, cells: Sequence[str]) -> None:
        padded = map(str.ljust, [*cells, *[""] * len(self._widths)], self._widths)
        print(f"| {' | '.join(padded)} |", flush=True)

    def add(self, row: Record, *lines: Sequence[str]) -> None:
        self._rows.append({**row, "ended_at_s": round(time.perf_counter() - self._start, 1)})
        for cells in lines:
            self._print(cells)
        if self._path:
            self._path.write_text(json.dumps(self._whole, indent=1))

    def add_problem(self, row: Record, *first_cells: str) -> None:
        """A row that was skipped, or that failed."""
        outcome = "skipped" if "skipped" in row else "failed"
        gap = [""] * (len(self._widths) - len(first_cells) - 2)
        self.add(row, [*first_cells, outcome, *gap, " ".join(row[outcome].split())])

    def finish(self, footnote: str) -> None:
        """Ends the program, with the status 1 if anything failed."""
        print(f"\n{footnote}", flush=True)
        failures = [row["traceback"] for row in self._rows if "failed" in row]
        sys.exit("\n\n".join(["", *failures]) if failures else 0)


def is_problem(row: Record) -> bool:
    return "skipped" in row or "failed" in row
