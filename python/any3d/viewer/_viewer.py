"""A viewer as a program holds it."""

from __future__ import annotations

import itertools
import math
import operator
import os
import threading
import time
from typing import TYPE_CHECKING, Any

import numpy

from any3d import _native
from any3d._home import Home, check_type, matrix
from any3d.image import Intrinsics
from any3d.image._camera import checked
from any3d.viewer._camera import Capture, Viewpoint
from any3d.viewer._items import item_of, name_of
from any3d.viewer._style import Style, changes, color, finite

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Signals are handled between two waits.
_WAIT_SECONDS = 0.1
_MAX_SIDE = 16384


def _size(name: str, size: Any) -> list[int]:
    try:
        sides = [operator.index(side) for side in size]
    except TypeError:
        raise TypeError(f"`{name}` must be two integers, not {size!r}") from None
    if len(sides) != 2 or not all(1 <= side <= _MAX_SIDE for side in sides):
        raise ValueError(f"`{name}` must have a width and a height from 1 to {_MAX_SIDE}, not {tuple(sides)}")
    return sides


class Viewer:
    """Named objects and a camera, which pages show once `serve` is called. Any thread may use it.

    As a context manager, it closes at the end.
    """

    def __init__(self, *, title: str | None = None, up: Any = None, device: Any = None) -> None:
        """Makes an empty viewer, with no server.

        Args:
            title: The page's. By default it has the objects' names.
            up: Which way is up. By default the first file, cloud or volume decides, or else it is +y.
            device: The one that draws. By default `ANY3D_DEVICE`, or else the best.
        """
        self._up = None if up is None else finite("up", up, 3)
        if self._up == [0, 0, 0]:
            raise ValueError("`up` must not be zero")
        self._home = Home(device=device or os.environ.get("ANY3D_DEVICE") or "auto")
        self._native, self._naming = _native.Viewer(self._home.queue), threading.Lock()
        self._native.set_title(title or "")

    def __enter__(self) -> Viewer:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Viewer of {self.names} on {self.device}{f' at {self.address}' if self.address else ''}>"

    @property
    def device(self) -> str:
        """The device that draws, such as "cuda:0"."""
        return self._home.queue.device

    @property
    def address(self) -> str | None:
        """What to open in a browser, while the server runs. Whoever has it can see the objects."""
        return self._native.address

    def serve(self, host: str = "127.0.0.1", port: int | None = None) -> str:
        """Starts the server unless it runs, and gives its address. The port is by default a free one.

        Any other host lets other machines in, and the traffic is not encrypted.
        """
        if port is not None and not 0 <= operator.index(port) < 2**16:
            raise ValueError(f"`port` must be from 0 to 65535, not {port}")
        return self._native.serve(host, port)

    def wait(self, timeout: float | None = None) -> bool:
        """Waits until the viewer is closed, here or from a page, and says whether it is.

        Other threads run meanwhile, and Ctrl-C raises `KeyboardInterrupt`.
        """
        end = time.monotonic() + (math.inf if timeout is None else timeout)
        while not self._native.wait(math.ceil(1000 * min(max(0, end - time.monotonic()), _WAIT_SECONDS))):
            if not time.monotonic() < end:
                return False
        return True

    def close(self) -> None:
        """Stops the server and frees its port. The objects stay, to be captured or served again."""
        self._native.close()

    @property
    def names(self) -> list[str]:
        """Those of the objects, in the order in which they were added."""
        return [name for name, _ in self._native.items()]

    def _id(self, name: str) -> int:
        ids = dict(self._native.items())
        if name not in ids:
            raise KeyError(f"the viewer has no object {name!r}, but {list(ids)}")
        return ids[name]

    def _item(self, thing: Any) -> _native.Item:
        item = item_of(thing, self._home)
        return item if self._up is None else item.with_up(self._up)

    def _put(self, item: _native.Item, name: str | None, stem: str) -> str:
        with self._naming:
            taken = set(self.names)
            if name is None:
                numbered = (f"{stem} {number}" for number in itertools.count(2))
                name = next(own for own in itertools.chain([stem], numbered) if own not in taken)
            elif name in taken:
                raise ValueError(f"`name` is {name!r}, which the viewer has: use `replace`")
            self._native.add(name, item)
        return name

    def add(self, object: Any, name: str | None = None, **style: Unpack[Style]) -> str:
        """Shows anything that `any3d.view` takes, and gives its name. By default that is its file or kind."""
        check_type("name", "" if name is None else name, str)
        wanted = changes(style)
        return self._put(self._item(object).styled(wanted), name, name_of(object))

    def replace(self, name: str, object: Any) -> None:
        """Shows another object under a name. The camera stays, and so does the style if the kind does."""
        self._native.replace(self._id(name), self._item(object))

    def remove(self, name: str) -> None:
        """Removes an object."""
        self._native.remove(self._id(name))

    def clear(self) -> None:
        """Removes all objects."""
        for _, own in self._native.items():
            self._native.remove(own)

    def set_style(self, name: str, **style: Unpack[Style]) -> None:
        """Changes those parts of an object's `Style` that are given."""
        self._native.restyle(self._id(name), changes(style))

    def set_background(self, background: Any) -> None:
        """Takes red, green and blue from 0 to 1."""
        self._native.set_look(color("background", background), None)

    def set_occlusion(self, occlusion: bool) -> None:
        """Sets whether creases and the edges of clouds are darkened, as they are at first."""
        self._native.set_look(None, bool(occlusion))

    def set_status(self, text: str, progress: float | None = None) -> None:
        """Shows a line on the page unless it is empty, with a bar for any progress from 0 to 1."""
        self._native.set_status(text, None if progress is None else finite("progress", progress))

    @property
    def camera(self) -> Viewpoint:
        """The one that was set or that a page drew, whichever was last, or else one that the objects fill."""
        eye, target, up, fov, _ = self._native.viewpoint()
        return Viewpoint(numpy.array(eye), numpy.array(target), numpy.array(up), fov)

    def set_camera(
        self, eye: Any = None, target: Any = None, up: Any = None, fov: float | None = None
    ) -> None:
        """Moves the camera, also on all pages. What is left out stays. `fov` is vertical and in degrees."""
        *old, old_fov, size = self._native.viewpoint()
        given = zip(("eye", "target", "up"), (eye, target, up), old, strict=True)
        eye, target, up = (kept if new is None else finite(name, new, 3) for name, new, kept in given)
        self._native.set_viewpoint((eye, target, up, old_fov if fov is None else fov, size))

    def fit(self) -> None:
        """Moves the camera to where the objects fill the picture."""
        self._native.fit()

    def capture(
        self,
        size: tuple[int, int] | None = None,
        *,
        intrinsics: Intrinsics | None = None,
        pose: Any = None,
        samples: int = 24,
    ) -> Capture:
        """Draws a picture and its depths. It needs no server and no browser.

        Args:
            size: The width and the height. By default those of the last page or capture, or 1280 by 720.
            intrinsics: Any pinhole, in place of `size` and the camera's field of view.
            pose: 4 x 4 from the camera to the world, in place of the camera's.
            samples: From 1 to 24. More give smoother edges and shadows, and the same depths.
        """
        if not 1 <= operator.index(samples) <= 24:
            raise ValueError(f"`samples` must be from 1 to 24, not {samples}")
        if intrinsics is not None and size is not None:
            raise ValueError("`intrinsics` have a size, so give no `size`")
        if intrinsics is None:
            rows, sides, focal, centre = self._native.pinhole(None if size is None else _size("size", size))
            intrinsics = Intrinsics(sides[0], sides[1], focal[0], focal[1], centre[0] - 0.5, centre[1] - 0.5)
        else:
            rows, sides, *_ = self._native.pinhole(_size("intrinsics", checked(intrinsics)[:2]))
        extrinsic = [*rows, [0, 0, 0, 1]] if pose is None else _native.inverted(matrix("pose", pose))
        camera = extrinsic[:3], sides, intrinsics[2:4], (intrinsics.cx + 0.5, intrinsics.cy + 0.5)
        pixels, depths = map(numpy.asarray, self._native.draw(camera, samples))
        return Capture(pixels[..., :3].copy(), depths, intrinsics, numpy.array(_native.inverted(extrinsic)))
