"""The parts of Gaussian splat training other than rendering, on PyTorch's tensors."""

from any3d.train._updates import adam, add_position_noise, compute_relocation

__all__ = ["adam", "add_position_noise", "compute_relocation"]
