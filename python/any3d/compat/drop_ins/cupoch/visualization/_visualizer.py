"""The window."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable
from typing import Any

import numpy

from any3d._home import check_type
from any3d.viewer import Capture, Style, Viewer
from any3d.viewer._view import announce
from any3d.viewer._viewer import _size

from .._device import home
from ..geometry import Geometry, Image
from ..io import write_image
from ..io._files import _Path
from ._control import ViewControl
from ._options import RenderOption
from ._parts import DRAWN, Part, bounds_of, coordinate_frame, parts

# As many as cupoch's windows have.
_SAMPLES = 4
_FRAME_SECONDS = 1 / 60
_AXES = "Coordinate frame"


class Visualizer:
    """As in cupoch, a change to a geometry shows after `update_geometry`, and one to the options at once."""

    def __init__(self) -> None:
        self._viewer: Viewer | None = None
        self._name, self._is_visible, self._is_closed = "cupoch", False, False
        self._control, self._options = ViewControl(), RenderOption()
        self._callback: Callable[[Visualizer], object] | None = None
        self._numbers = itertools.count()
        self._geometries: dict[str, Geometry] = {}
        # For each name, the style of each of its parts in the viewer.
        self._shown: dict[str, dict[str, Style]] = {}
        self._stale: set[str] = set()
        self._settings: object = None

    def __repr__(self) -> str:
        return f"Visualizer with name {self._name}"

    def create_window(
        self,
        window_name: str = "cupoch",
        width: int = 1920,
        height: int = 1080,
        left: int = 50,
        top: int = 50,
        visible: bool = True,
    ) -> bool:
        """Prints the address of its page. One that is not visible has no server."""
        size = _size("(width, height)", (width, height))
        self.destroy_window()
        viewer = Viewer(title=window_name, device=home().queue.device)
        viewer.set_occlusion(False)
        if visible:
            viewer.serve()
            announce(viewer)
        self._viewer, self._name, self._is_visible, self._is_closed = viewer, window_name, visible, False
        self._control._viewer, self._control._size = viewer, (size[0], size[1])
        self.reset_view_point(True)
        return True

    def destroy_window(self) -> None:
        self.close()
        self.clear_geometries()
        self._viewer = self._control._viewer = self._settings = None
        self._shown.clear()

    def close(self) -> None:
        self._is_closed = True
        if self._viewer is not None:
            self._viewer.close()

    def get_window_name(self) -> str:
        return self._name

    def get_view_control(self) -> ViewControl:
        return self._control

    def get_render_option(self) -> RenderOption:
        return self._options

    def _names_of(self, geometry: Geometry | None) -> list[str]:
        return [name for name, own in self._geometries.items() if geometry is None or own is geometry]

    def add_geometry(self, geometry: Geometry, reset_bounding_box: bool = True) -> bool:
        check_type("geometry", geometry, Geometry)
        if self._viewer is None or not isinstance(geometry, DRAWN):
            return False
        if not self._names_of(geometry):
            self._geometries[f"{type(geometry).__name__} {next(self._numbers)}"] = geometry
        if reset_bounding_box:
            self._include([geometry])
            self.reset_view_point()
        return self.update_geometry(geometry)

    def remove_geometry(self, geometry: Geometry, reset_bounding_box: bool = True) -> bool:
        check_type("geometry", geometry, Geometry)
        names = self._names_of(geometry)
        for name in names:
            del self._geometries[name]
        if names and reset_bounding_box:
            self.reset_view_point(True)
        return bool(names)

    def clear_geometries(self) -> bool:
        self._geometries.clear()
        return self._viewer is not None

    def update_geometry(self, geometry: Geometry | None = None) -> bool:
        """Without one, all are read again."""
        self._stale.update(self._names_of(geometry))
        return self._viewer is not None

    def _include(self, geometries: Iterable[Geometry]) -> None:
        for geometry in geometries:
            bounds = numpy.asarray(bounds_of(geometry))
            if bounds.any() and numpy.isfinite(bounds).all():
                self._control._include(bounds)

    def reset_view_point(self, reset_bounding_box: bool = False) -> None:
        control, geometries = self._control, list(self._geometries.values())
        if reset_bounding_box:
            control._bounds = None
            self._include(geometries)
        if len(geometries) == 1 and isinstance(image := geometries[0], Image) and not image.is_empty():
            control._bounds, (width, height) = numpy.array(bounds_of(image), numpy.float64), control._size
            control._reset(max(image.height, image.width * height / width) / 2 / control._extent())
        else:
            control._reset()

    def _show(self, viewer: Viewer, name: str, found: Iterable[Part]) -> None:
        """A part keeps what was chosen for it on a page, until the program changes its style."""
        old, new = self._shown.get(name, {}), {name + own: (item, style) for own, item, style in found}
        for gone in old.keys() - new.keys():
            viewer.remove(gone)
        self._shown[name] = shown = {key: style for key, style in old.items() if key in new}
        for key, (item, style) in new.items():
            if key in old:
                viewer.replace(key, item)
            else:
                viewer.add(item, key)
            if style != old.get(key):
                viewer.set_style(key, **style)
            shown[key] = style

    def _refresh(self, viewer: Viewer) -> None:
        options, bounds = self._options, self._control._bounds
        settings = options._values(), None if bounds is None else bounds.tolist()
        if settings != self._settings:
            self.update_geometry()
            viewer.set_background(options.background_color.clip(0, 1))
            has_axes = options.show_coordinate_frame and bounds is not None
            self._show(viewer, _AXES, [coordinate_frame(bounds)] if has_axes else [])
            self._settings = settings
        for name in self._shown.keys() - self._geometries.keys() - {_AXES}:
            self._show(viewer, name, [])
            del self._shown[name]
        for name in [name for name in self._geometries if name in self._stale]:
            self._show(viewer, name, parts(self._geometries[name], options, bounds))
        self._stale.clear()

    def update_renderer(self) -> None:
        if self._viewer is not None and self._is_visible:
            self._refresh(self._viewer)

    def poll_events(self) -> bool:
        """Whether the window is still open. It does not wait for a page to draw."""
        self.update_renderer()
        return self._viewer is not None and not self._is_closed and not self._viewer.wait(0)

    def register_animation_callback(self, callback_func: Callable[[Visualizer], object] | None) -> None:
        self._callback = callback_func

    def run(self) -> None:
        """Goes on until `close` is called, or the page's stop button is pressed."""
        while self.poll_events() and (viewer := self._viewer) is not None:
            if self._callback is not None and self._callback(self):
                self.update_geometry()
            if self._is_visible or self._callback is None:
                viewer.wait(_FRAME_SECONDS)

    def _capture(self, samples: int) -> Capture:
        if self._viewer is None:
            raise RuntimeError("a Visualizer needs `create_window` before it can capture")
        self._refresh(self._viewer)
        intrinsics, pose = self._control._camera()
        return self._viewer.capture(intrinsics=intrinsics, pose=pose, samples=samples)

    def capture_screen_float_buffer(self, do_render: bool = False) -> Image:
        return Image(self._capture(_SAMPLES).color / numpy.float32(255))

    def capture_screen_image(self, filename: _Path, do_render: bool = False) -> None:
        write_image(filename, Image(self._capture(_SAMPLES).color))

    def capture_depth_float_buffer(self, do_render: bool = False) -> Image:
        return Image(self._capture(1).depth)

    def capture_depth_image(
        self, filename: _Path, do_render: bool = False, depth_scale: float = 1000.0
    ) -> None:
        steps = (self._capture(1).depth * float(depth_scale)).round().clip(0, 2**16 - 1)
        write_image(filename, Image(steps.astype(numpy.uint16)))


def draw_geometries(
    geometry_list: Iterable[Any],
    window_name: str = "cupoch",
    width: int = 1920,
    height: int = 1080,
    left: int = 50,
    top: int = 50,
    point_show_normal: bool = False,
    mesh_show_wireframe: bool = False,
    mesh_show_back_face: bool = False,
) -> None:
    """Prints the address of a page that shows them, and waits for its stop button."""
    geometries, window = list(geometry_list), Visualizer()
    for geometry in geometries:
        if not isinstance(geometry, DRAWN):
            raise TypeError(f"`geometry_list` has a {type(geometry).__name__}, which cannot be drawn")
    options = window.get_render_option()
    options.point_show_normal, options.mesh_show_wireframe = point_show_normal, mesh_show_wireframe
    try:
        window.create_window(window_name, width, height, left, top)
        for geometry in geometries:
            window.add_geometry(geometry)
        window.run()
    finally:
        window.destroy_window()
