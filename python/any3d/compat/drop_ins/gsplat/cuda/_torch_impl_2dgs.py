"""Where gsplat keeps its blending of surfels in plain PyTorch."""

from any3d.splat._accumulate import accumulate_2dgs

__all__ = ["accumulate_2dgs"]
