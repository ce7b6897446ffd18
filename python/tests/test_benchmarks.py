"""The benchmarks still run. No time is judged."""

import json
import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parents[2] / "benchmarks"


def run(script, folder, *arguments):
    """The exit status, the table, and the rows."""
    report = folder / "report.json"
    command = [sys.executable, BENCHMARKS / script, "--device", "cpu", "--json", report, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert report.exists(), done.stderr
    return done.returncode, done.stdout, json.loads(report.read_text())["rows"]


def test_run_goes_on_after_damaged_and_absent_data(tmp_path):
    stereo = tmp_path / "data" / "cloud" / "stereo"
    stereo.mkdir(parents=True)
    (stereo / "motorcycle_left.png").write_text("no picture")
    status, table, rows = run("run.py", tmp_path, "--shared", tmp_path, "--only", "stereo", "start")
    damaged, timed, absent = rows
    assert status == 1
    assert "motorcycle_left.png" in damaged["failed"] and "CT_pitch.nii.gz" in absent["skipped"]
    assert timed["work"] == "import any3d" and timed["ms"] > 0
    assert all(cell in table for cell in ("| failed", "| import any3d", "| skipped"))


def test_scale_grows_a_volume_and_checks_it(tmp_path):
    status, table, rows = run("scale.py", tmp_path, "--only", "surface", "--shrink", "4096")
    assert status == 0, table
    assert [row["size"] for row in rows] == [32**3, 69**3, 81**3] * 2
    assert all("Euler number exact" in row["check"] for row in rows[:3])
