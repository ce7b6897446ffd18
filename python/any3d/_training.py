"""From posed photos to splats, with no Python in the loop."""

from __future__ import annotations

import contextlib
import operator
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

from any3d import _native
from any3d._splat_cloud import SplatCloud, from_native

if TYPE_CHECKING:
    from any3d.viewer import Viewer


@dataclass(frozen=True)
class TrainingProgress:
    """How far `train_splats` has come."""

    step: int
    """The number of steps that are done."""
    steps: int
    """The number that there will be."""
    splat_count: int
    """The number of splats."""
    loss: float | None
    """A running mean of the loss on the photos, which the first few steps do not have."""


@dataclass(frozen=True, eq=False)
class TrainingResult:
    """What `train_splats` learned."""

    splats: SplatCloud
    psnr: float | None
    """The mean over the held-out photos in dB, if there are any."""
    ssim: float | None
    """The mean over the held-out photos, if there are any."""
    steps: int
    """The number of steps that are done, with those of a checkpoint."""
    origin: tuple[float, float, float]
    """The point of the capture that is the splats' origin: zero, unless float32 could not hold the scene."""
    load_seconds: float
    train_seconds: float


def train_splats(
    capture: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    steps: int | None = None,
    strategy: Literal["mcmc", "default"] | None = None,
    method: Literal["3dgs", "2dgs", "3dgut"] | None = None,
    max_splats: int | None = None,
    degree: int | None = None,
    bilateral_grid: bool | None = None,
    background: Sequence[float] | None = None,
    downscale: float | None = None,
    hold_out: int | None = None,
    seed: int | None = None,
    photo_memory: int | None = None,
    device: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    checkpoint_every: int | None = None,
    resume: bool = False,
    restart: bool = False,
    progress: Callable[[TrainingProgress], object] | None = None,
    view: bool | Viewer = False,
) -> TrainingResult:
    """Learns Gaussian splats from posed photos, as `any3d train` does. It needs no PyTorch.

    Other threads run meanwhile. After Ctrl-C, or an exception from `progress`, the output and the checkpoint
    are written before the exception goes on. An option that is left out is the checkpoint's when resuming,
    and else has the default below.

    Args:
        capture: A folder with a COLMAP model or a transforms.json, or that model or file.
        output: Where to write the splats: .ply, .compressed.ply, .splat or .spz.
        steps: The number of steps, each on one photo. By default 30,000.
        strategy: How splats are added: "mcmc" by default, or "default" for gsplat's strategy of that name.
        method: "3dgs" by default, "2dgs" for surfaces, or "3dgut" to follow distorted lenses exactly.
        max_splats: By default a million.
        degree: That of the spherical harmonics, from 0 to the default of 3.
        bilateral_grid: Whether to learn each photo's exposure and white balance apart from the splats.
        background: Red, green and blue from 0 to 1. By default black.
        downscale: What each photo's width and height are divided by. By default 1.
        hold_out: Every so many photos, one is kept for scoring. By default 8, and 0 keeps none.
            A capture's own split comes first.
        seed: Sets all that is random. By default 0.
        photo_memory: The most MiB of photos that stay on the device. By default a quarter of a GPU's memory.
        device: "auto", "cpu", "cuda[:N]" or "hip[:N]". By default `ANY3D_DEVICE`, or else "auto".
        checkpoint: Where the run's state is saved and, at the end, kept. By default it is the output's name
            with ".checkpoint" added, and is removed at the end.
        checkpoint_every: The number of steps between checkpoints. By default there is about one a minute.
        resume: Whether to go on from the checkpoint.
        restart: Whether to start anew although there is a checkpoint.
        progress: Called after the first step, about ten times a second, and after the last.
        view: Whether to show the run in a browser until it ends, at an address that is printed. Or a
            `Viewer` to show it in, which keeps the result as "Splats", in place of any of that name.

    Raises:
        FileExistsError: There is a checkpoint, but neither `resume` nor `restart` is set.
        OSError: A file cannot be opened or written.
        ValueError: A file is damaged, or an option is out of its range or does not suit the checkpoint.
        DeviceError: The device cannot be used.
    """
    if resume and restart:
        raise ValueError("`resume` and `restart` cannot both be set")
    if progress is not None and not callable(progress):
        raise TypeError(f"`progress` must be callable, not {type(progress).__name__}")

    def report(step: int, steps: int, splat_count: int, loss: float | None) -> None:
        if progress is not None:
            progress(TrainingProgress(step, steps, splat_count, loss))

    request: dict[str, object] = {
        "capture": os.fsdecode(capture),
        "output": None if output is None else os.fsdecode(output),
        "steps": _whole("steps", steps, bits=32),
        "strategy": None if strategy is None else str(strategy),
        "method": None if method is None else str(method),
        "max_splats": _whole("max_splats", max_splats, least=1),
        "degree": _whole("degree", degree, bits=32),
        "bilateral_grid": None if bilateral_grid is None else bool(bilateral_grid),
        "background": None if background is None else _color(background),
        "downscale": None if downscale is None else _real("downscale", downscale),
        "hold_out": _whole("hold_out", hold_out),
        "seed": _whole("seed", seed),
        "photo_memory": _whole("photo_memory", photo_memory),
        "checkpoint": None if checkpoint is None else os.fsdecode(checkpoint),
        "checkpoint_every": _whole("checkpoint_every", checkpoint_every, least=1, bits=32),
        "resume": bool(resume),
        "restart": bool(restart),
    }
    device = None if device is None else str(device)
    with _shown(view, device, f"Training {request['capture']}") as viewer:
        fields = _native.train_splats(request, device, report, viewer)
    return TrainingResult(from_native(fields[0]), *fields[1:])


@contextlib.contextmanager
def _shown(view: bool | Viewer, device: str | None, title: str) -> Iterator[_native.Viewer | None]:
    if view is None or view is False:
        yield None
        return
    from any3d.viewer import Viewer
    from any3d.viewer._view import announce

    if isinstance(view, Viewer):
        if "Splats" in view.names:
            view.remove("Splats")
        yield view._native
    elif view is True:
        with Viewer(device=device) as viewer:
            viewer._native = _native.Viewer.beside(viewer._home.queue)
            viewer._native.set_title(title)
            viewer.serve()
            announce(viewer)
            yield viewer._native
    else:
        raise TypeError(f"`view` must be True, False or a Viewer, not {type(view).__name__}")


def _whole(name: str, value: int | None, least: int = 0, bits: int = 64) -> int | None:
    if value is None:
        return None
    if not hasattr(value, "__index__"):
        raise TypeError(f"`{name}` must be a whole number, not {type(value).__name__}")
    if not least <= value < 2**bits:
        limit = f"at least {least}" if value < least else f"below 2^{bits}"
        raise ValueError(f"`{name}` must be {limit}, not {value}")
    return operator.index(value)


def _real(name: str, value: object) -> float:
    if not isinstance(value, Real):
        raise TypeError(f"`{name}` takes numbers, not {type(value).__name__}")
    return float(value)


def _color(background: Any) -> list[float]:
    if not hasattr(background, "__len__") or isinstance(background, str) or len(background) != 3:
        raise ValueError(f"`background` must be three numbers from 0 to 1, not {background!r}")
    return [_real("background", channel) for channel in background]
