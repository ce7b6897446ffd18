"""Runs the manual's shell and Python examples as they stand in its pages, and checks its links.

A new example runs by itself, on the inputs of `manual_inputs.py`. Rust's are in any3d-suite's `manual` test.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import manual_inputs
import pytest
from conftest import skip
from manual_pages import PAGES, ROOT, anchors, blocks, links, prose, text
from test_viewer import status_of

import any3d

# Pages and commands that are not run, and why.
TIMINGS = "docs/benchmarks.md"  # Its commands take hours, on the hardware and beside the peers that it names.
NOT_RUN = {
    r"any3d bench": "It times full-sized work. crates/any3d/tests/cli.rs runs it on the CPU.",
    r"ssh ": "It needs another machine.",
    r"(\w+=\S+ )?scripts/(test|on-virtual-amd \S+ cargo test)|fuzz/run": "It runs tests.",
    r"cargo |rustup |pip install|scripts/package": "It is part of a build. scripts/test-install has those.",
}

# Replacements that make an example short, and let any machine run it.
SHELL_EDITS = {
    r"--device (cuda|hip)\S*,\S+": "--device cpu,cpu",
    r"^(any3d .*--device) (cuda|hip)\S*": r"\1 cpu",
    r" --(steps|samples) \d+": "",
    r"any3d train": "any3d train --steps 20 --max-splats 2000",
    r"any3d render(?!.*--cameras)": "any3d render --size 32x18",
    r"any3d demo": "any3d demo --size small",
    r"--port \d+": "--port 0",
    r"mpirun": "mpirun --allow-run-as-root --oversubscribe",
}
SHORT_TRAINING = "steps=20, max_splats=2000"
PYTHON_EDITS = {
    r"steps=7000": SHORT_TRAINING,
    r"view=True": f"view=True, {SHORT_TRAINING}",
    r"range\(100\)": "range(3)",
    r"\((800, 600|320, 240)\)": "(32, 24)",
    r"model\.camera\(\),": "model.camera(), (32, 24),",
}

# What is true once a page's Python has run.
OUTCOMES = {
    "README.md": "len(faces) and images.any() and len(splats) and hits.face[0] >= 0 > hits.face[1]",
    "docs/cloud.md": "len(cloud) > 2000 and cloud.normals is not None",
    "docs/python.md": "distance.grad.any() and found.status == 'converged' and found.fitness > 0.9",
    "docs/python-rendering.md": "(hits.face >= 0).any() and picture.any()",
    "docs/python-rgbd.md": "len(mesh.faces) and len(cloud) == 640 * 480 and depth.samples.any()",
    "docs/python-robotics.md": "route.length >= 5",
    "docs/splat.md": "means.grad.any()",
    "docs/splat-files.md": "len(any3d.read_splats('scene.spz')) == len(splats) == 16",
    "docs/switching.md": "__import__('gsplat').rasterization is any3d.splat.rasterization",
    "docs/train.md": "grids.grad.any() and rendering.grad.any()",
    "docs/trainer.md": "len(any3d.read_splats('garden.ply')) == len(result.splats) > 0",
    "docs/viewer.md": "len(set(any3d.image.read('surface.png').samples.flat)) > 10",
}


def edited(code, edits):
    for old, new in edits.items():
        code = re.sub(old, new, code, flags=re.MULTILINE)
    return code


def commands(block):
    """In a `console` block, the other lines are output."""
    lines = block.code.splitlines()
    return lines if block.language == "sh" else [line[2:] for line in lines if line.startswith("$ ")]


def is_run(command):
    return not any(re.match(pattern, command) for pattern in NOT_RUN)


def shell_blocks(page):
    return [] if page == TIMINGS else blocks(page, "sh", "console")


def run_script(script):
    """Gives the exit status and the output. A viewer that waits is visited, and gets a Ctrl-C."""
    command = ["bash", "-exc", f"trap : INT\n{script}"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, start_new_session=True, **options) as shell:
        watchdog, output = threading.Timer(600, os.killpg, (shell.pid, signal.SIGKILL)), ""
        watchdog.start()
        try:
            for line in shell.stdout:
                output += line
                if "until Ctrl-C." in line:
                    assert status_of(re.findall(r"http://\S+", output)[-1]) == 200
                    os.killpg(shell.pid, signal.SIGINT)
            return shell.wait(), output
        finally:
            watchdog.cancel()
            if shell.poll() is None:
                os.killpg(shell.pid, signal.SIGKILL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(any(map(is_run, commands(block))) for block in shell_blocks(page))]
)
def test_shell_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), os.pathsep)
    for block in shell_blocks(page):
        script = edited("\n".join(filter(is_run, commands(block))), SHELL_EDITS)
        if "mpirun" in script and not shutil.which("mpirun"):
            skip("mpirun is missing")
        if "--denoise" in script:
            denoiser = Path(sys.prefix, "lib", "libOpenImageDenoise.so.2")
            if not denoiser.exists():
                skip(f"{denoiser} is missing")
            monkeypatch.setenv("ANY3D_OIDN", str(denoiser))
        manual_inputs.write_files(script)
        for path in tmp_path.rglob("*"):
            os.utime(path, (0, 0))
        status, output = run_script(script.replace("scripts/", f"{ROOT}/scripts/"))
        print(output)
        if status == 77:
            skip("the virtual AMD GPU's HIP runtime is missing")
        assert status == 0, f"{page}:{block.line}"
        written = [path for path in tmp_path.rglob("*") if path.stat().st_mtime]
        for stem, suffix in re.findall(r" -o (\w+)(\.\w+)", script):
            # Several frames are numbered.
            assert any(re.fullmatch(rf"{stem}(_\d+)?{suffix}", path.name) for path in written), stem + suffix


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_examples(page, tmp_path, monkeypatch):
    def visit(viewer):
        assert status_of(viewer.address) == 200
        raise KeyboardInterrupt

    wait = any3d.Viewer.wait
    monkeypatch.setattr(
        any3d.Viewer, "wait", lambda viewer, *time: wait(viewer, *time) if time else visit(viewer)
    )
    monkeypatch.chdir(tmp_path)
    variables = manual_inputs.variables(page)
    for block in blocks(page, "python"):
        manual_inputs.write_files(block.code)
        # The blank lines give a traceback the page's line numbers.
        code = "\n" * (block.line - 1) + edited(block.code, PYTHON_EDITS)
        exec(compile(code, ROOT / page, "exec"), variables)
    assert eval(OUTCOMES.get(page, "True"), variables)


def test_no_example_is_left_out():
    rust = "".join(path.read_text() for path in ROOT.glob("crates/any3d-suite/tests/manual/*.rs"))
    in_rust = {(page, int(number)) for page, number in re.findall(r'example!\(\s*"(\S+)",\s*(\d+)', rust)}
    assert in_rust == {(page, number) for page in PAGES for number in range(len(blocks(page, "rust")))}
    for page in PAGES:
        assert blocks(page) == blocks(page, "rust", "python", "sh", "console"), page
        assert "```" not in prose(page), page


def test_each_exception_is_needed():
    shell = "\n".join(
        command for page in PAGES for block in shell_blocks(page) for command in commands(block)
    )
    python = "".join(block.code for page in PAGES for block in blocks(page, "python"))
    for patterns, code in [(NOT_RUN, shell), (SHELL_EDITS, shell), (PYTHON_EDITS, python)]:
        assert [pattern for pattern in patterns if not re.search(pattern, code, re.MULTILINE)] == []
    assert [page for page in OUTCOMES if not blocks(page, "python")] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_and_paths_lead_somewhere(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path), f"{path.name}#{anchor}"
    for path in re.findall(r"(?<![\w/-])(?:crates|scripts|benchmarks|python)/[\w./-]*\w", text(page)):
        assert (ROOT / path).exists()


def test_links_lead_from_the_readme_to_each_page():
    reached = [ROOT / "README.md"]
    for page in reached:
        reached += {path for path, _ in links(page) if path.match("*.md") and path.exists()} - set(reached)
    assert [page for page in PAGES if ROOT / page not in reached] == []
