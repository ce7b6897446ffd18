"""The line set."""

from __future__ import annotations

from typing import Any

from any3d._home import check_type, numbers
from any3d._native import Cloud, Lines, Selection, Table

from .._values import Floats, floats
from ..camera import PinholeCameraIntrinsic, _lens, _pose
from ..utility import ULongVector, Vector2iVector, Vector3fVector
from ..utility._vectors import Member
from ._base import Doubles, Geometry3D, if_complete, or_empty
from ._boxes import AxisAlignedBoundingBox, Box, OrientedBoundingBox
from ._cloud import PointCloud
from ._mesh import TriangleMesh

_BOX_EDGES = [(0, 1), (1, 7), (7, 2), (2, 0), (3, 6), (6, 4), (4, 5), (5, 3), (0, 3), (1, 6), (7, 4), (2, 5)]
_MARKER_EDGES = [(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (2, 3), (3, 4), (4, 1)]


class LineSet(Geometry3D):
    _type = Geometry3D.Type.LineSet
    points, lines, colors = Member(Vector3fVector), Member(Vector2iVector), Member(Vector3fVector)
    to_lines_dlpack, from_lines_dlpack = lines.to_dlpack(), lines.from_dlpack()

    def __init__(self, points: Any = None, lines: Any = None, *, path: Any = None) -> None:
        """Without `lines`, the points are a path."""
        self._points = self._colors = Vector3fVector._empty()
        self._lines = Vector2iVector._empty()
        if isinstance(points, LineSet):
            self._assign(points)
        elif points is not None or path is not None:
            self.points = path if points is None else points
            self.lines = (
                Vector2iVector._of(Lines.from_path(Cloud(self._points)).lines) if lines is None else lines
            )

    def _native(self) -> Lines:
        return Lines(Cloud(self._points), self._lines, if_complete(self._colors, self._lines))

    def _positions(self) -> Table:
        return self._points

    def _move(self, matrix: Doubles, turns_normals: bool) -> None:
        self._points = Cloud(self._points).transformed(matrix.tolist()).points

    def __repr__(self) -> str:
        return f"geometry::LineSet with {len(self._lines)} lines."

    def has_points(self) -> bool:
        return len(self._points) > 0

    def has_lines(self) -> bool:
        return self.has_points() and len(self._lines) > 0

    def has_colors(self) -> bool:
        return self.has_lines() and len(self._colors) == len(self._lines)

    def get_line_coordinate(self, line_index: int) -> tuple[Floats, Floats]:
        if not 0 <= line_index < len(self._lines):
            raise IndexError(f"`line_index` is {line_index}, but there are {len(self._lines)} lines")
        start, end = self._native().ends(line_index)
        return floats(start), floats(end)

    def _paint(self, color: Any, selection: Selection | None) -> LineSet:
        self._colors = or_empty(self._native().painted(numbers("color", color, 3).tolist(), selection).colors)
        return self

    def paint_uniform_color(self, color: Any) -> LineSet:
        return self._paint(color, None)

    def paint_indexed_color(self, indices: ULongVector, color: Any) -> LineSet:
        return self._paint(
            color, Selection.from_indices(ULongVector._take("indices", indices), len(self._lines))
        )

    @staticmethod
    def create_from_point_cloud_correspondences(
        cloud0: PointCloud, cloud1: PointCloud, correspondences: Vector2iVector
    ) -> LineSet:
        pairs = Vector2iVector._take("correspondences", correspondences)
        made = Lines.from_correspondences(Cloud(cloud0._points), Cloud(cloud1._points), pairs)
        return LineSet(Vector3fVector._of(made.points.points), Vector2iVector._of(made.lines))

    @staticmethod
    def create_from_triangle_mesh(mesh: TriangleMesh) -> LineSet:
        check_type("mesh", mesh, TriangleMesh)
        return LineSet(mesh.vertices, Vector2iVector._of(mesh._native().edges()))

    @staticmethod
    def create_from_oriented_bounding_box(box: OrientedBoundingBox) -> LineSet:
        return _edges(box)

    @staticmethod
    def create_from_axis_aligned_bounding_box(box: AxisAlignedBoundingBox) -> LineSet:
        return _edges(box)

    @staticmethod
    def create_camera_marker(
        intrinsic: PinholeCameraIntrinsic, extrinsic: Any, marker_size: float = 0.3
    ) -> LineSet:
        """A pyramid with its tip at the camera. As in cupoch, it is twice as wide as the view."""
        camera = _lens(intrinsic)
        x, y = camera.width / camera.fx, camera.height / camera.fy
        corners = marker_size * floats([(0, 0, 0), (x, y, 1), (x, -y, 1), (-x, -y, 1), (-x, y, 1)])
        return LineSet(corners, _MARKER_EDGES).transform(_pose(extrinsic))


def _edges(box: Box) -> LineSet:
    check_type("box", box, Box)
    return LineSet(box.get_box_points(), _BOX_EDGES).paint_uniform_color(box.color)
