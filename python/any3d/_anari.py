"""Where the ANARI library lies."""

from pathlib import Path


def anari_library_dir() -> Path:
    """The folder of `libanari_library_any3d.so`. Put it in an ANARI application's `LD_LIBRARY_PATH`."""
    return Path(__file__).resolve().parent / "anari"
