"""The opacity and scales with which several copies of a splat look like the one."""

from any3d.train import compute_relocation

__all__ = ["compute_relocation"]
