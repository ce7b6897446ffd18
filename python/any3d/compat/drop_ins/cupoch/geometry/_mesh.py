"""The triangle mesh."""

from __future__ import annotations

import copy
import enum
from typing import Any, TypeVar

import numpy

from any3d._native import Cloud, Table, Triangles

from .. import _absent
from ..utility import Vector2iVector, Vector3fVector, Vector3iVector
from ..utility._vectors import Member
from ._base import Doubles, Geometry3D, if_complete, or_empty, turned, uniform
from ._cloud import PointCloud
from ._shapes import Shapes

_M = TypeVar("_M", bound="MeshBase")


class FilterScope(enum.IntEnum):
    All = 0
    Color = 1
    Normal = 2
    Vertex = 3


class SimplificationContraction(enum.IntEnum):
    Average = 0
    Quadric = 1


class MeshBase(Geometry3D):
    vertices = Member(Vector3fVector)
    vertex_normals, vertex_colors = Member(Vector3fVector), Member(Vector3fVector)
    to_vertices_dlpack, from_vertices_dlpack = vertices.to_dlpack(), vertices.from_dlpack()
    to_vertex_normals_dlpack = vertex_normals.to_dlpack()
    from_vertex_normals_dlpack = vertex_normals.from_dlpack()
    to_vertex_colors_dlpack = vertex_colors.to_dlpack()
    from_vertex_colors_dlpack = vertex_colors.from_dlpack()

    def __init__(self) -> None:
        self._vertices = self._vertex_normals = self._vertex_colors = Vector3fVector._empty()

    def _cloud(self) -> Cloud:
        points = self._vertices
        return Cloud(
            points, if_complete(self._vertex_normals, points), if_complete(self._vertex_colors, points)
        )

    def _positions(self) -> Table:
        return self._vertices

    def _move(self, matrix: Doubles, turns_normals: bool) -> None:
        self._vertices = Cloud(self._vertices).transformed(matrix.tolist()).points
        if turns_normals:
            self._turn_normals(matrix)

    def _turn_normals(self, matrix: Doubles) -> None:
        self._vertex_normals = turned(self._vertex_normals, matrix)

    def has_vertices(self) -> bool:
        return len(self._vertices) > 0

    def has_vertex_normals(self) -> bool:
        return len(self._vertex_normals) == len(self._vertices) > 0

    def has_vertex_colors(self) -> bool:
        return len(self._vertex_colors) == len(self._vertices) > 0

    def normalize_normals(self: _M) -> _M:
        self._turn_normals(numpy.eye(4))
        return self

    def paint_uniform_color(self: _M, color: Any) -> _M:
        self._vertex_colors = uniform(color, self._vertices)
        return self


class TriangleMesh(MeshBase, Shapes):
    """What computes or removes something changes the mesh in place. Filters give a new one."""

    _type = Geometry3D.Type.TriangleMesh
    triangles, triangle_normals = Member(Vector3iVector), Member(Vector3fVector)
    edge_list = Member(Vector2iVector)
    triangle_uvs, texture = _absent.Member(), _absent.Member()

    def __init__(self, vertices: Any = None, triangles: Any = None) -> None:
        super().__init__()
        self._triangles, self._triangle_normals = Vector3iVector._empty(), Vector3fVector._empty()
        self._edge_list = Vector2iVector._empty()
        if isinstance(vertices, TriangleMesh):
            self._assign(vertices)
        elif vertices is not None:
            self.vertices, self.triangles = vertices, triangles

    def _native(self) -> Triangles:
        return Triangles(self._cloud(), self._triangles, if_complete(self._triangle_normals, self._triangles))

    def _become(self, mesh: Triangles) -> TriangleMesh:
        cloud = mesh.vertices
        self._vertices, self._vertex_normals = cloud.points, or_empty(cloud.normals)
        self._vertex_colors = or_empty(cloud.colors)
        self._triangles, self._triangle_normals = mesh.faces, or_empty(mesh.face_normals)
        return self

    def _rewire(self, mesh: Triangles) -> TriangleMesh:
        self._become(mesh)
        return self.compute_edge_list() if self._edge_list else self

    def _turn_normals(self, matrix: Doubles) -> None:
        super()._turn_normals(matrix)
        self._triangle_normals = turned(self._triangle_normals, matrix)

    def __repr__(self) -> str:
        return (
            f"geometry::TriangleMesh with {len(self._vertices)} points and {len(self._triangles)} triangles."
        )

    def __add__(self, other: TriangleMesh) -> TriangleMesh:
        return copy.copy(self).__iadd__(other)

    def __iadd__(self, other: TriangleMesh) -> TriangleMesh:
        if not isinstance(other, TriangleMesh):
            return NotImplemented
        return self._rewire(self._native().merged(other._native()))

    def has_triangles(self) -> bool:
        return self.has_vertices() and len(self._triangles) > 0

    def has_triangle_normals(self) -> bool:
        return self.has_triangles() and len(self._triangle_normals) == len(self._triangles)

    def has_edge_list(self) -> bool:
        return self.has_vertices() and len(self._edge_list) > 0

    def has_triangle_uvs(self) -> bool:
        return False

    def has_texture(self) -> bool:
        return False

    def compute_triangle_normals(self, normalized: bool = True) -> TriangleMesh:
        return self._become(self._native().with_computed_face_normals(bool(normalized)))

    def compute_vertex_normals(self, normalized: bool = True) -> TriangleMesh:
        return self._become(self._native().with_computed_normals(bool(normalized)))

    def compute_edge_list(self) -> TriangleMesh:
        """Lists each edge in both directions, in ascending order."""
        self._edge_list = self._native().adjacency()
        return self

    def remove_duplicated_vertices(self) -> TriangleMesh:
        return self._rewire(self._native().without_duplicated_vertices())

    def remove_duplicated_triangles(self) -> TriangleMesh:
        return self._rewire(self._native().without_duplicated_faces())

    def remove_unreferenced_vertices(self) -> TriangleMesh:
        return self._rewire(self._native().without_unreferenced_vertices())

    def remove_degenerate_triangles(self) -> TriangleMesh:
        return self._rewire(self._native().without_degenerate_faces())

    def get_surface_area(self) -> float:
        return self._native().area()

    def sample_points_uniformly(
        self, number_of_points: int = 100, use_triangle_normal: bool = False
    ) -> PointCloud:
        return PointCloud()._become(self._native().sample(number_of_points, 0, bool(use_triangle_normal)))

    def _filtered(
        self, method: str, factors: tuple[float, float], iterations: int, scope: FilterScope
    ) -> TriangleMesh:
        name = ("all", "colors", "normals", "positions")[FilterScope(scope)]
        return TriangleMesh()._become(self._native().smoothed(method, factors, iterations, name, True))

    def filter_sharpen(
        self,
        number_of_iterations: int = 1,
        strength: float = 1.0,
        filter_scope: FilterScope = FilterScope.All,
    ) -> TriangleMesh:
        return self._filtered("sharpen", (strength, 0), number_of_iterations, filter_scope)

    def filter_smooth_simple(
        self, number_of_iterations: int = 1, filter_scope: FilterScope = FilterScope.All
    ) -> TriangleMesh:
        return self._filtered("simple", (0, 0), number_of_iterations, filter_scope)

    def filter_smooth_laplacian(
        self,
        number_of_iterations: int = 1,
        lambda_: float = 0.5,
        filter_scope: FilterScope = FilterScope.All,
        **named: float,
    ) -> TriangleMesh:
        return self._filtered("laplacian", (_lambda(lambda_, named), 0), number_of_iterations, filter_scope)

    def filter_smooth_taubin(
        self,
        number_of_iterations: int = 1,
        lambda_: float = 0.5,
        mu: float = -0.53,
        filter_scope: FilterScope = FilterScope.All,
        **named: float,
    ) -> TriangleMesh:
        return self._filtered("taubin", (_lambda(lambda_, named), mu), number_of_iterations, filter_scope)


def _lambda(default: float, named: dict[str, float]) -> float:
    """cupoch names an argument `lambda`, which Python can pass only in a dictionary."""
    if unknown := named.keys() - {"lambda"}:
        raise TypeError(f"there is no argument {min(unknown)!r}")
    return named.get("lambda", default)
