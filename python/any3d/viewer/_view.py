"""The one call that shows things."""

from __future__ import annotations

import contextlib
import os
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from any3d._native import Item
from any3d.viewer._items import flattened, gpu_of, name_of
from any3d.viewer._style import Style, changes
from any3d.viewer._viewer import Viewer

if TYPE_CHECKING:
    from typing_extensions import Unpack

# These go on serving even if the caller keeps no reference, as in a notebook.
_serving: list[Viewer] = []


def announce(viewer: Viewer, ending: str = "") -> None:
    print(f"Rendering on {viewer.device}. Open {viewer.address}{ending}", flush=True)
    place = urlsplit(viewer.address or "")
    if "SSH_CONNECTION" in os.environ and place.hostname == "127.0.0.1":
        print(f"Over SSH, first run on your own machine: ssh -N -L {place.port}:{place.netloc} THIS_MACHINE")


def view(
    *objects: Any,
    block: bool = True,
    title: str | None = None,
    up: Any = None,
    host: str = "127.0.0.1",
    port: int | None = None,
    device: Any = None,
    **style: Unpack[Style],
) -> Viewer:
    """Shows objects in a browser, and prints the address to open.

    Args:
        objects: Each is a file that `any3d view` opens; (N, 3) points, a (D, H, W) volume or a tuple of
            vertices and faces, from any array library; a `Mesh`, `Volume` or `SplatCloud`; a cloud, box,
            mesh, line set, graph, voxel grid, occupancy grid, distance field or TSDF volume; or a list of
            these. A cloud, mesh, line set or voxel grid on the viewer's device is not copied. Arrays are,
            within their GPU if that draws, so later changes to them do not show.
        block: Whether to wait for Ctrl-C or the page's stop button. Else it serves until it is closed.
        title: The page's.
        up: Which way is up.
        host: Where the server listens. By default no other machine reaches it.
        port: By default a free one.
        device: The one that draws. By default the objects' GPU, or else `ANY3D_DEVICE` or the best.
        style: The keywords of `any3d.viewer.Style`, for all objects.

    Returns:
        The `Viewer`, with which to change the objects and the camera, and to capture pictures.
    """
    things, wanted = list(flattened(objects)), changes(style)
    viewer = Viewer(title=title, up=up, device=device or next(filter(None, map(gpu_of, things)), None))
    for thing, item in zip(things, Item.told_apart([viewer._item(thing) for thing in things]), strict=True):
        viewer._put(item.styled(wanted), None, name_of(thing))
    viewer.serve(host, port)
    if block:
        with viewer, contextlib.suppress(KeyboardInterrupt):
            announce(viewer, " (Ctrl-C goes on)")
            viewer.wait()
    else:
        _serving[:] = [own for own in _serving if not own.wait(0)] + [viewer]
        announce(viewer)
    return viewer
