"""Programs import `_C` to have gsplat compile its extension, or to see that it is not None."""

from typing import NoReturn


class _NoExtension:
    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            f"any3d's gsplat has no CUDA extension to give `{name}`; call gsplat.cuda._wrapper instead"
        )


_C = _NoExtension()
