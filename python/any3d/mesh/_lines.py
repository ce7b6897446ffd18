"""The line set."""

from __future__ import annotations

from typing import Any

from any3d._home import Home, Resident, check_type, numbers
from any3d._native import Lines
from any3d.cloud import Box, OrientedBox, PointCloud
from any3d.cloud._cloud import as_cloud
from any3d.cloud._selection import selected
from any3d.mesh._mesh import TriangleMesh, placed


class LineSet(Resident[Lines]):
    """Lines on a device, between the points of a cloud. It never changes."""

    def __init__(
        self, points: PointCloud | Any, lines: Any = None, colors: Any = None, *, device: Any = None
    ) -> None:
        """Copies arrays to a device.

        Args:
            points: A cloud, or (N, 3).
            lines: (L, 2) point numbers. By default, a line goes from each point to the next.
            colors: (L, 3), from 0 to 1, or uint8.
            device: Where it lives, as for a `PointCloud`.
        """
        cloud = placed(points, device)
        self._home = home = cloud._home
        pairs = Lines.from_path(cloud._native).lines if lines is None else home.indices("lines", lines, 2)
        self._native = Lines(cloud._native, pairs, home.colors(colors))

    @staticmethod
    def from_mesh(mesh: TriangleMesh) -> LineSet:
        """Each edge of a mesh, once."""
        check_type("mesh", mesh, TriangleMesh)
        return LineSet._of(Lines(mesh._native.vertices, mesh._native.edges()), mesh._home)

    @staticmethod
    def from_box(box: Box | OrientedBox, *, device: Any = None, like: Any = None) -> LineSet:
        """The 12 edges of a box. `device` and `like` are those of `any3d.cloud.read`."""
        home = Home("like", like, device)
        if isinstance(box, OrientedBox):
            parts = box.center.tolist(), box.rotation.tolist(), box.extent.tolist()
            return LineSet._of(Lines.from_oriented_box(home.queue, *parts), home)
        check_type("box", box, Box)
        return LineSet._of(Lines.from_box(home.queue, box.min.tolist(), box.max.tolist()), home)

    @staticmethod
    def from_correspondences(source: PointCloud | Any, target: PointCloud | Any, pairs: Any) -> LineSet:
        """The points of two clouds, and a line for each of (M, 2) pairs of an index in each."""
        source = as_cloud("source", source)
        home = source._home
        parts = source._native, as_cloud("target", target, home)._native, home.indices("pairs", pairs, 2)
        return LineSet._of(Lines.from_correspondences(*parts), home)

    def __len__(self) -> int:
        return len(self._native.lines)

    def __repr__(self) -> str:
        return f"<LineSet of {len(self)} lines on {self.device}>"

    @property
    def cloud(self) -> PointCloud:
        """The points, with all that goes with them."""
        return PointCloud._of(self._native.points, self._home)

    @property
    def points(self) -> Any:
        """A copy of the (N, 3) points."""
        return self.cloud.points

    @property
    def lines(self) -> Any:
        """A copy of the (L, 2) int32 point numbers."""
        return self._home.give(self._native.lines)

    @property
    def colors(self) -> Any:
        """A copy of the (L, 3) colours of the lines, or None."""
        return self._home.give(self._native.colors)

    def to(self, device: Any = None, *, like: Any = None) -> LineSet:
        """As `PointCloud.to`."""
        cloud, colors = self.cloud.to(device, like=like), self._native.colors
        queue = cloud._home.queue
        colors = None if colors is None else colors.moved(queue)
        return LineSet._of(Lines(cloud._native, self._native.lines.moved(queue), colors), cloud._home)

    def painted(self, color: Any, selection: Any = None) -> LineSet:
        """The lines in one colour, or only those of a slice, a mask or an array of indices."""
        chosen = None if selection is None else selected(selection, len(self), self._home)
        return LineSet._of(self._native.painted(numbers("color", color, 3).tolist(), chosen), self._home)

    def transformed(self, transform: Any) -> LineSet:
        """The lines after a 4 x 4 affine map."""
        return LineSet._of(self._native.with_points(self.cloud.transformed(transform)._native), self._home)

    def __add__(self, other: LineSet) -> LineSet:
        """Both sets as one, with colours if all lines have one."""
        if not isinstance(other, LineSet):
            return NotImplemented
        return LineSet._of(self._native.merged(other._native), self._home)
