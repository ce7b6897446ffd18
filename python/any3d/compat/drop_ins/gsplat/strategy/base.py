"""What all strategies share."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import torch

Params: TypeAlias = dict[str, torch.nn.Parameter] | torch.nn.ParameterDict
Optimizers: TypeAlias = Mapping[str, torch.optim.Optimizer]
State: TypeAlias = dict[str, Any]


@dataclass
class Strategy:
    """The two calls that a training loop makes around `loss.backward()`."""

    def check_sanity(self, params: Params, optimizers: Optimizers) -> None:
        """Raises AssertionError unless just the trainable parameters have optimizers, of one group each."""
        trainable = sorted(name for name, param in params.items() if param.requires_grad)
        if trainable != sorted(optimizers):
            raise AssertionError(
                f"the trainable parameters are {trainable}, but the optimizers are for {sorted(optimizers)}"
            )
        for name, optimizer in optimizers.items():
            if (groups := len(optimizer.param_groups)) != 1:
                raise AssertionError(
                    f"the optimizer for {name!r} must have one parameter group, not {groups}"
                )

    def step_pre_backward(self, *args: Any, **kwargs: Any) -> None:
        """Runs between rendering and `loss.backward()`."""

    def step_post_backward(self, *args: Any, **kwargs: Any) -> None:
        """Runs after `loss.backward()`."""


def require_geometry(params: Params) -> None:
    """Raises AssertionError unless the parameters that the strategies read are there."""
    if missing := [name for name in ("means", "scales", "quats", "opacities") if name not in params]:
        raise AssertionError(f"`params` lacks {missing}")
