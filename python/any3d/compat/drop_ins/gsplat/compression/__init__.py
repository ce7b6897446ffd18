"""Lossy compression of trained splats."""

from .png_compression import PngCompression

__all__ = ["PngCompression"]
