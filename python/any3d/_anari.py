"""Where the ANARI library lies."""

from pathlib import Path


def anari_library_dir() -> Path:
    """The folder of `libanari_library_any3d.so`. ANARI applications find it there through `LD_LIBRARY_PATH`."""
    return Path(__file__).resolve().parent / "anari"
