"""Densification as in "3D Gaussian Splatting as Markov Chain Monte Carlo" (arXiv 2404.09591)."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from .base import Optimizers, Params, State, Strategy, require_geometry
from .ops import inject_noise_to_position, relocate, sample_add

_GROWTH = 1.05
# A splat drawn more often than this is thinned as if drawn this often.
_MOST_COPIES = 51


@dataclass
class MCMCStrategy(Strategy):
    """Moves faint splats onto opaque ones, adds more up to a limit, and shakes the faint at every step.

    Args:
        cap_max: Each refinement adds a twentieth more splats, until there are this many.
        noise_lr: The noise's strength, as a multiple of the means' learning rate.
        refine_start_iter: Refinement starts after this step.
        refine_stop_iter: It stops at this step. The noise goes on.
        refine_every: The steps between refinements.
        min_opacity: Splats at most this opaque are moved.
        verbose: Prints what each refinement did.
    """

    cap_max: int = 1_000_000
    noise_lr: float = 5e5
    refine_start_iter: int = 500
    refine_stop_iter: int = 25_000
    refine_every: int = 100
    min_opacity: float = 0.005
    verbose: bool = False

    def initialize_state(self) -> State:
        """Gives the state to pass to every step: a table of binomial coefficients."""
        sizes = range(_MOST_COPIES)
        return {"binoms": torch.tensor([[float(math.comb(n, k)) for k in sizes] for n in sizes])}

    def check_sanity(self, params: Params, optimizers: Optimizers) -> None:
        """As `Strategy.check_sanity`, and requires means, scales, quats and opacities."""
        super().check_sanity(params, optimizers)
        require_geometry(params)

    def step_post_backward(
        self, params: Params, optimizers: Optimizers, state: State, step: int, info: dict[str, Any], lr: float
    ) -> None:
        """Refines when due, and adds noise. `lr` is the means' current learning rate; `info` is not read."""
        if self.refine_start_iter < step < self.refine_stop_iter and step % self.refine_every == 0:
            binoms = state["binoms"] = state["binoms"].to(params["means"].device)
            moved = self._relocate_gs(params, optimizers, binoms)
            added = self._add_new_gs(params, optimizers, binoms)
            if self.verbose:
                print(f"Step {step}: moved {moved} and added {added} splats, making {len(params['means'])}.")
            if added:
                # The cached blocks have the sizes of the old tensors, and would pile up.
                torch.cuda.empty_cache()
        inject_noise_to_position(params, optimizers, {}, lr * self.noise_lr)

    @torch.no_grad()
    def _relocate_gs(self, params: Params, optimizers: Optimizers, binoms: Tensor) -> int:
        """Gives the number of splats moved."""
        is_faint = params["opacities"].flatten().sigmoid() <= self.min_opacity
        faint = int(is_faint.sum())
        if faint in (0, len(is_faint)):
            return 0
        relocate(params, optimizers, {}, is_faint, binoms, self.min_opacity)
        return faint

    @torch.no_grad()
    def _add_new_gs(self, params: Params, optimizers: Optimizers, binoms: Tensor) -> int:
        """Gives the number of splats added."""
        count = len(params["means"])
        added = min(int(self.cap_max), int(_GROWTH * count)) - count
        if added <= 0:
            return 0
        sample_add(params, optimizers, {}, added, binoms, self.min_opacity)
        return added
