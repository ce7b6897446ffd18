"""The triangle mesh."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

from any3d._home import Resident, checked_seed, matrix
from any3d._native import Triangles
from any3d.cloud import Box, OrientedBox, PointCloud
from any3d.cloud._cloud import as_cloud
from any3d.cloud._selection import selected

_Scope: TypeAlias = Literal["all", "positions", "normals", "colors"]


def placed(points: Any, device: Any) -> PointCloud:
    return points.to(device) if isinstance(points, PointCloud) else PointCloud(points, device=device)


class TriangleMesh(Resident[Triangles]):
    """Triangles on a device, whose vertices are a cloud. It never changes."""

    def __init__(
        self, vertices: PointCloud | Any, faces: Any, normals: Any = None, *, device: Any = None
    ) -> None:
        """Copies arrays to a device. `TriangleMesh(*mesh)` takes a `Mesh` of marching cubes.

        Args:
            vertices: (V, 3), or a cloud with their normals, colours and attributes.
            faces: (F, 3) vertex numbers, anticlockwise as seen from outside.
            normals: (V, 3).
            device: Where it lives, as for a `PointCloud`.
        """
        cloud = placed(vertices, device)
        cloud = cloud if normals is None else cloud.with_normals(normals)
        self._native, self._home = (
            Triangles(cloud._native, cloud._home.indices("faces", faces, 3)),
            cloud._home,
        )

    def _derived(self, mesh: Triangles) -> TriangleMesh:
        return TriangleMesh._of(mesh, self._home)

    def __repr__(self) -> str:
        sizes = f"{len(self._native.vertices)} vertices and {len(self._native.faces)} faces"
        return f"<TriangleMesh of {sizes} on {self.device}>"

    @property
    def cloud(self) -> PointCloud:
        """The vertices, with their normals, colours and attributes."""
        return PointCloud._of(self._native.vertices, self._home)

    @property
    def vertices(self) -> Any:
        """A copy of the (V, 3) positions."""
        return self.cloud.points

    @property
    def faces(self) -> Any:
        """A copy of the (F, 3) int32 vertex numbers."""
        return self._home.give(self._native.faces)

    @property
    def normals(self) -> Any:
        """A copy of the (V, 3) vertex normals, or None."""
        return self.cloud.normals

    @property
    def colors(self) -> Any:
        """A copy of the (V, 3) vertex colours, or None."""
        return self.cloud.colors

    @property
    def face_normals(self) -> Any:
        """A copy of the (F, 3) normals, or None."""
        return self._home.give(self._native.face_normals)

    def to(self, device: Any = None, *, like: Any = None) -> TriangleMesh:
        """As `PointCloud.to`."""
        cloud, normals = self.cloud.to(device, like=like), self._native.face_normals
        queue = cloud._home.queue
        normals = None if normals is None else normals.moved(queue)
        return TriangleMesh._of(
            Triangles(cloud._native, self._native.faces.moved(queue), normals), cloud._home
        )

    def with_vertices(self, vertices: PointCloud | Any) -> TriangleMesh:
        """The same faces on other vertices: a cloud, or bare (V, 3) positions."""
        return self._derived(self._native.with_vertices(as_cloud("vertices", vertices, self._home)._native))

    def painted(self, color: Any) -> TriangleMesh:
        """The mesh in one colour, from 0 to 1."""
        return self.with_vertices(self.cloud.painted(color))

    def transformed(self, transform: Any) -> TriangleMesh:
        """The mesh after a 4 x 4 affine map. A mirror reverses the faces, so that outside stays outside."""
        return self._derived(self._native.transformed(matrix("transform", transform)))

    def __add__(self, other: TriangleMesh) -> TriangleMesh:
        """Both meshes as one, with the normals, colours and attributes that both have."""
        if not isinstance(other, TriangleMesh):
            return NotImplemented
        return self._derived(self._native.merged(other._native))

    def with_computed_normals(self) -> TriangleMesh:
        """The mesh with unit normals for its faces and vertices. A vertex weighs its faces by their areas."""
        return self._derived(self._native.with_computed_normals(True))

    def area(self) -> float:
        """The area of all faces."""
        return self._native.area()

    def face_areas(self) -> Any:
        """(F,) float32."""
        return self._home.give(self._native.face_areas())

    def volume(self) -> float:
        """The volume in a closed mesh, which is negative if it is wound inward."""
        return self._native.volume()

    def edges(self) -> Any:
        """(E, 2) int32: each edge once, from its lower vertex, in ascending order."""
        return self._home.give(self._native.edges())

    def without_duplicated_vertices(self) -> TriangleMesh:
        """Joins the vertices in exactly the same place to the first of them."""
        return self._derived(self._native.without_duplicated_vertices())

    def without_duplicated_faces(self) -> TriangleMesh:
        """Keeps the first of the faces with the same vertices and the same winding."""
        return self._derived(self._native.without_duplicated_faces())

    def without_degenerate_faces(self) -> TriangleMesh:
        """Drops the faces that name a vertex twice."""
        return self._derived(self._native.without_degenerate_faces())

    def without_unreferenced_vertices(self) -> TriangleMesh:
        """Drops the vertices that no face names."""
        return self._derived(self._native.without_unreferenced_vertices())

    def select_vertices(self, selection: Any) -> TriangleMesh:
        """Some vertices, chosen as from a cloud, and the faces that lie among them."""
        chosen = selected(selection, len(self._native.vertices), self._home)
        return self._derived(self._native.select_vertices(chosen))

    def select_faces(self, selection: Any) -> TriangleMesh:
        """The faces of a slice, a mask or an array of indices, on all of the vertices."""
        return self._derived(
            self._native.select_faces(selected(selection, len(self._native.faces), self._home))
        )

    def cropped(self, box: Box | OrientedBox) -> TriangleMesh:
        """The vertices in a box, and the faces that lie among them. No face is cut."""
        return self.select_vertices(self.cloud.inside(box))

    def smoothed(
        self,
        method: Literal["simple", "laplacian", "taubin"] = "taubin",
        iterations: int = 1,
        *,
        step: float = 0.5,
        back_step: float = -0.53,
        scope: _Scope = "all",
    ) -> TriangleMesh:
        """The mesh after a filter over each vertex's neighbours.

        Args:
            method: "simple" takes the mean of a value and its neighbours'. "laplacian" steps toward their
                mean by inverse distance. "taubin" then steps back, which undoes the shrinking.
            iterations: How often it runs.
            step: The share of the way that a step goes: lambda.
            back_step: That of the step back: mu.
            scope: What it changes.
        """
        return self._derived(self._native.smoothed(method, (step, back_step), iterations, scope, False))

    def sharpened(self, strength: float = 1.0, iterations: int = 1, *, scope: _Scope = "all") -> TriangleMesh:
        """Adds `strength` times the sum of a value's differences from its neighbours'."""
        return self._derived(self._native.smoothed("sharpen", (strength, 0), iterations, scope, False))

    def sample(self, count: int, *, seed: int = 0, face_normals: bool = False) -> PointCloud:
        """Random points, evenly by area, with blended colours and normals, or with their faces' normals."""
        return PointCloud._of(self._native.sample(count, checked_seed(seed), face_normals), self._home)
