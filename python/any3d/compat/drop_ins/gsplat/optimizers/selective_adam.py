"""Adam for the splats in view."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from any3d.train import adam


class SelectiveAdam(torch.optim.Adam):
    """Adam without bias correction that leaves hidden rows, and their moments, as they are.

    It comes from Taming 3DGS (arXiv 2406.15643). The learning rate is set in the parameter groups.
    """

    def __init__(
        self, params: Iterable[Tensor] | Iterable[dict[str, Any]], eps: float, betas: tuple[float, float]
    ) -> None:
        super().__init__(params, eps=eps, betas=betas)

    @torch.no_grad()
    def step(self, visibility: Tensor) -> None:  # type: ignore[override]
        """Updates the rows of each parameter for which the (N,) `visibility` is not zero."""
        visible = visibility.bool().flatten()
        for group in self.param_groups:
            beta1, beta2 = group["betas"]
            for param in group["params"]:
                if param.grad is None:
                    continue
                moments = self.state[param]
                if not moments:
                    # Nothing counts the steps, but Adam's `load_state_dict` expects the entry.
                    moments["step"] = torch.zeros(())
                    moments["exp_avg"] = torch.zeros_like(param)
                    moments["exp_avg_sq"] = torch.zeros_like(param)
                first, second = moments["exp_avg"], moments["exp_avg_sq"]
                adam(param, param.grad, first, second, visible, group["lr"], beta1, beta2, group["eps"])
