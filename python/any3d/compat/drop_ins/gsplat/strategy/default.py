"""Densification as in the paper that introduced 3D Gaussian splatting (arXiv 2308.04079)."""

from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor

from .base import Optimizers, Params, State, Strategy, require_geometry
from .ops import duplicate, remove, reset_opa, split


@dataclass
class DefaultStrategy(Strategy):
    """Multiplies the splats that the loss pulls on hardest, and removes faint and oversized ones.

    Sizes in 3D are shares of the scene's scale, and sizes in 2D are shares of the image's longer side.

    Args:
        prune_opa: Splats fainter than this are removed. A reset lowers opacities to twice this.
        grow_grad2d: A splat is multiplied if its mean gradient, in an image from -1 to 1, exceeds this.
        grow_scale3d: It is copied if it is at most this large, and else split in two.
        grow_scale2d: Splats with a larger radius on screen are split whatever their gradient.
        prune_scale3d: Larger splats are removed, after the first reset.
        prune_scale2d: So are splats with a larger radius on screen.
        refine_scale2d_stop_iter: The two rules about the screen hold before this step.
        refine_start_iter: Splats are multiplied and removed after this step.
        refine_stop_iter: From this step on, the strategy does nothing.
        reset_every: The steps between resets of the opacities.
        refine_every: The steps between refinements.
        pause_refine_after_reset: The steps without refinement that follow a reset.
        absgrad: Sums the pixels' absolute gradients (arXiv 2404.10484). Render with `absgrad=True`, and raise
            `grow_grad2d` to about 0.0008.
        revised_opacity: Makes the halves of a split splat together as opaque as it was (arXiv 2404.06109).
        verbose: Prints what each refinement did.
        key_for_gradient: The entry of the rasterizer's `meta` whose gradient is read.
    """

    prune_opa: float = 0.005
    grow_grad2d: float = 0.0002
    grow_scale3d: float = 0.01
    grow_scale2d: float = 0.05
    prune_scale3d: float = 0.1
    prune_scale2d: float = 0.15
    refine_scale2d_stop_iter: int = 0
    refine_start_iter: int = 500
    refine_stop_iter: int = 15_000
    reset_every: int = 3000
    refine_every: int = 100
    pause_refine_after_reset: int = 0
    absgrad: bool = False
    revised_opacity: bool = False
    verbose: bool = False
    key_for_gradient: Literal["means2d", "gradient_2dgs"] = "means2d"

    def initialize_state(self, scene_scale: float = 1.0) -> State:
        """Gives the state to pass to every step. The first step makes its tensors."""
        return {**dict.fromkeys(self._statistics()), "scene_scale": scene_scale}

    def check_sanity(self, params: Params, optimizers: Optimizers) -> None:
        """As `Strategy.check_sanity`, and requires means, scales, quats and opacities."""
        super().check_sanity(params, optimizers)
        require_geometry(params)

    def step_pre_backward(
        self, params: Params, optimizers: Optimizers, state: State, step: int, info: dict[str, Any]
    ) -> None:
        """Has backward keep the splats' gradients on screen. `info` is the rasterizer's `meta`."""
        _require(info, self.key_for_gradient)
        info[self.key_for_gradient].retain_grad()

    def step_post_backward(
        self,
        params: Params,
        optimizers: Optimizers,
        state: State,
        step: int,
        info: dict[str, Any],
        packed: bool = False,
    ) -> None:
        """Records the gradients, and refines or resets when due. `packed` is as in the rendering."""
        if step >= self.refine_stop_iter:
            return
        self._update_state(params, state, info, packed=packed)
        is_paused = step % self.reset_every < self.pause_refine_after_reset
        if step > self.refine_start_iter and step % self.refine_every == 0 and not is_paused:
            copied, halved = self._grow_gs(params, optimizers, state, step)
            removed = self._prune_gs(params, optimizers, state, step)
            if self.verbose:
                left = len(params["means"])
                print(f"Step {step}: {copied} splats copied, {halved} split, {removed} removed, {left} left.")
            for name in self._statistics():
                state[name].zero_()
            # The cached blocks have the sizes of the old tensors, and would pile up.
            torch.cuda.empty_cache()
        if step > 0 and step % self.reset_every == 0:
            reset_opa(params, optimizers, state, 2 * self.prune_opa)

    def _statistics(self) -> tuple[str, ...]:
        """The state's sums of gradient lengths and of sightings, and its largest radii on screen."""
        return ("grad2d", "count", "radii") if self.refine_scale2d_stop_iter > 0 else ("grad2d", "count")

    def _screen_gradients(self, info: dict[str, Any], packed: bool) -> Tensor:
        key = self.key_for_gradient
        _require(info, key, "width", "height", "n_cameras", "radii", "gaussian_ids")
        gradients: Tensor | None = getattr(info[key], "absgrad" if self.absgrad else "grad", None)
        if gradients is None and self.absgrad and key != "means2d":
            raise ValueError(f"`absgrad` needs `key_for_gradient` to be 'means2d', since {key!r} has none")
        if gradients is None:
            first = "render with `absgrad=True`" if self.absgrad else "call `step_pre_backward`"
            raise RuntimeError(f"info[{key!r}] has no gradient: {first}, and then call `backward`")
        if bool(packed) != (gradients.ndim == 2):
            raise ValueError(f"`packed` is {packed}, but the splats were rendered with `packed={not packed}`")
        return gradients.detach()

    def _update_state(self, params: Params, state: State, info: dict[str, Any], packed: bool = False) -> None:
        """Runs at every step, so it launches few kernels and never waits for the device."""
        gradients = self._screen_gradients(info, packed)
        for name in self._statistics():
            if state.get(name) is None:
                state[name] = torch.zeros(len(params["means"]), device=gradients.device)
        width, height, radii = info["width"], info["height"], info["radii"]
        # Scaled by Python numbers, since copying a tensor of the two factors to the device would wait for it.
        across, down = gradients.unbind(-1)
        lengths = torch.hypot(across, down * (height / width))
        to_unit_image = width / 2 * info["n_cameras"]
        tracks_radii = self.refine_scale2d_stop_iter > 0

        if packed:
            splats = info["gaussian_ids"].long()
            state["grad2d"].index_add_(0, splats, lengths.float(), alpha=to_unit_image)
            state["count"].index_add_(0, splats, torch.ones_like(splats, dtype=torch.float32))
            if tracks_radii:
                state["radii"].scatter_reduce_(0, splats, radii.amax(-1) / max(width, height), "amax")
            return

        seen = torch.logical_and(*radii.unbind(-1)).flatten(0, -2)
        lengths = lengths.flatten(0, -2)
        if len(seen) == 1:
            state["grad2d"].addcmul_(lengths[0], seen[0], value=to_unit_image)
            state["count"].add_(seen[0])
        else:
            state["grad2d"].add_((lengths * seen).sum(0), alpha=to_unit_image)
            state["count"].add_(seen.sum(0))
        if tracks_radii:
            largest = (torch.maximum(*radii.unbind(-1)).flatten(0, -2) * seen).amax(0)
            state["radii"].clamp_min_(largest / max(width, height))

    @torch.no_grad()
    def _grow_gs(self, params: Params, optimizers: Optimizers, state: State, step: int) -> tuple[int, int]:
        """Gives the numbers of splats copied and split."""
        is_pulled = state["grad2d"] / state["count"].clamp_min(1) > self.grow_grad2d
        is_small = _sizes(params) <= self.grow_scale3d * state["scene_scale"]
        to_copy, to_split = is_pulled & is_small, is_pulled & ~is_small
        if step < self.refine_scale2d_stop_iter:
            to_split |= state["radii"] > self.grow_scale2d
        copied, halved = torch.stack([to_copy, to_split]).sum(1).tolist()
        if copied:
            duplicate(params, optimizers, state, to_copy)
        if halved:
            # The copies come last, and stay whole.
            to_split = torch.cat([to_split, to_split.new_zeros(copied)])
            split(params, optimizers, state, to_split, self.revised_opacity)
        return copied, halved

    @torch.no_grad()
    def _prune_gs(self, params: Params, optimizers: Optimizers, state: State, step: int) -> int:
        """Gives the number of splats removed."""
        to_remove = params["opacities"].flatten().sigmoid() < self.prune_opa
        if step > self.reset_every:
            to_remove |= _sizes(params) > self.prune_scale3d * state["scene_scale"]
            if step < self.refine_scale2d_stop_iter:
                to_remove |= state["radii"] > self.prune_scale2d
        if removed := int(to_remove.sum()):
            remove(params, optimizers, state, to_remove)
        return removed


def _sizes(params: Params) -> Tensor:
    return params["scales"].amax(-1).exp()


def _require(info: dict[str, Any], *keys: str) -> None:
    if missing := [key for key in keys if key not in info]:
        raise AssertionError(f"`info` lacks {missing}: pass the `meta` that the rasterizer returned")
