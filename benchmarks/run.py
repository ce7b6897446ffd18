"""Runs the workloads of docs/benchmarks.md, and prints any3d beside its peers and the hardware's limit.

    python benchmarks/run.py --device cuda --json results.json

A peer is timed in the same run if it is installed. Otherwise its recorded time on an H100 is shown, and
is compared only on that card. The CPU's peers are vtk, open3d, small_gicp and embreex. A GPU needs PyTorch.
"""

import importlib
import os
from argparse import SUPPRESS
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import harness
from harness import Record, figure
from speed import bandwidth, recorded
from speed.bench import Bench

WORKLOADS = {
    "start": "start.starting",
    "cubes": "surface.cubes_and_sorting",
    "torchmcubes": "surface.through_torchmcubes",
    "splat": "splats.rendering",
    "train": "splats.training",
    "train-long": "splats.long_training",
    "train-gsplat": "splats.training_through_gsplat",
    "clouds": "clouds.operations",
    "fusion": "rgbd.fusing",
    "tracking": "rgbd.following",
    "stereo": "rgbd.matching",
    "rays": "rays.first_hits",
    "render": "pictures.path_tracing",
    "anari": "pictures.through_anari",
    "viewer": "pictures.viewer_frames",
}
WIDTHS = {
    "Work": 46,
    "any3d, ms": 9,
    "Peer": 22,
    "Its ms": 7,
    "Speed-up": 8,
    "Limit, ms": 9,
    "Over it": 7,
    "Basis of the limit; result": 0,
}
FOOTNOTE = """A limit is the time that its bytes take at {rate} GB/s, the best of a read and a copy in this
run. It leaves out arithmetic and launches, and data that fit a cache can move faster.
"recorded" is a time from another run on an {card}, and is compared only on that card.
gsplat has rendered up to 14% faster than recorded."""


def rows_of(name: str, bench: Bench) -> Iterator[Record]:
    if name == "bandwidth":
        yield {"bytes_per_ms": bandwidth.bytes_per_ms(bench)}
        return
    module, function = WORKLOADS[name].split(".")
    yield from map(asdict, getattr(importlib.import_module(f"speed.{module}"), function)(bench))


def compare(row: Record, card: str) -> None:
    """Falls back on the recorded times, and adds the speed-ups that are fair."""
    for peer in row.get("peers", ()):
        known = recorded.MILLISECONDS.get(peer["name"], {}).get(row["work"])
        peer["recorded"] = peer["ms"] is None and known is not None
        if peer["recorded"]:
            peer["ms"] = known
        is_fair = peer["ms"] is not None and (card == recorded.CARD or not peer["recorded"])
        peer["speed_up"] = peer["ms"] / row["ms"] if is_fair else None


def peer_cells(peer: Record) -> list[str]:
    if peer["ms"] is None:
        return [f"{peer['name']} ({peer['problem']})", "", ""]
    speed_up = f"{figure(peer['speed_up'])}x" if peer["speed_up"] else ""
    return [peer["name"] + " (recorded)" * peer["recorded"], figure(peer["ms"]), speed_up]


def lines(row: Record) -> Iterator[list[str]]:
    first, *others = list(map(peer_cells, row["peers"])) or [["none", "", ""]]
    limit, basis = ["", ""], ""
    if row["limit"]:
        least, basis = row["limit"]["ms"], row["limit"]["basis"]
        limit = [figure(least), f"{figure(row['ms'] / least)}x"]
    yield [row["work"], figure(row["ms"]), *first, *limit, "; ".join(filter(None, [basis, row["result"]]))]
    yield from (["", "", *cells] for cells in others)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def main() -> None:
    parser = harness.parser(__doc__, WORKLOADS)
    shared = Path(__file__).resolve().parents[2] / "shared"
    parser.add_argument("--shared", type=Path, default=shared, help="the folder of data/ and bench/")
    parser.add_argument("--bytes-per-ms", type=float, help=SUPPRESS)
    options = parser.parse_args()
    if options.child:
        bench = Bench(options.device, options.shared.resolve(), options.bytes_per_ms, options.timeout)
        harness.serve(lambda: rows_of(options.child, bench), options.timeout)
        return

    device = harness.find_device(options.device)
    if device.id == "cpu":
        # Each library gets the same threads.
        threads = os.environ.get("RAYON_NUM_THREADS") or str(usable_cores())
        os.environ.update(RAYON_NUM_THREADS=threads, OMP_NUM_THREADS=threads)
    *_, read = harness.in_child("bandwidth", device.id)
    rate = read.get("bytes_per_ms")
    report = harness.Report(device, WIDTHS, options.json, bytes_per_ms=rate)
    if not rate:
        report.add_problem({"workload": "bandwidth", **read}, "bandwidth")
    for name in options.only:
        for row in harness.in_child(name, device.id, f"--bytes-per-ms={rate or 0}"):
            row["workload"] = name
            if harness.is_problem(row):
                report.add_problem(row, name)
            else:
                compare(row, device.name)
                report.add(row, *lines(row))
    report.finish(FOOTNOTE.format(rate=figure(rate / 1e6) if rate else "unknown", card=recorded.CARD))


if __name__ == "__main__":
    main()
