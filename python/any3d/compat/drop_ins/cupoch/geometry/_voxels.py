"""The sparse voxel grid."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, TypeVar

import numpy
from numpy.typing import NDArray

from any3d._home import check_type, numbers, on_host
from any3d._native import Cloud, Selection, Voxels, fit_region

from .._device import home
from .._values import Copyable, Floats, Small, floats
from ..camera import PinholeCameraParameters, _lens, _pose
from ..utility import ULongVector, Vector3fVector, Vector3iVector
from ._base import Doubles, Geometry3D
from ._cloud import PointCloud
from ._image import Image
from ._mesh import TriangleMesh

if TYPE_CHECKING:
    from ._dense import OccupancyGrid

_L = TypeVar("_L", bound="OnLattice")
_WHITE = (1.0, 1.0, 1.0)


def listed(name: str, values: Any) -> list[float]:
    """Three numbers, as float32 has them."""
    rounded: list[float] = floats(numbers(name, values, 3)).tolist()
    return rounded


class Voxel(Copyable):
    color = Small(3)

    def __init__(self, grid_index: Any = (0, 0, 0), color: Any = _WHITE) -> None:
        if isinstance(grid_index, Voxel):
            self._assign(grid_index)
        else:
            self.grid_index, self.color = numpy.array(grid_index, numpy.int32), color

    def __repr__(self) -> str:
        index, color = tuple(self.grid_index.tolist()), tuple(self.color.tolist())
        return f"geometry::Voxel with grid_index: {index}, color: {color}"


class DeviceVoxelMap(Copyable):
    def __init__(self) -> None:
        self._voxels = Voxels(((0, 0, 0), 1), Vector3iVector._empty())

    def __len__(self) -> int:
        return len(self._voxels)

    def cpu(self) -> dict[tuple[int, ...], Voxel]:
        """The voxels by their indices."""
        cells, colors = on_host(self._voxels.cells).tolist(), self._voxels.colors
        rows = [_WHITE] * len(cells) if colors is None else on_host(colors)
        return {tuple(cell): Voxel(cell, color) for cell, color in zip(cells, rows, strict=True)}


class OnLattice(Geometry3D):
    """Its origin and voxel size place it, so it cannot turn."""

    origin = Small(3)
    voxel_size: float

    def translate(self: _L, translation: Any, relative: bool = True) -> _L:
        shift = numbers("translation", translation, 3) - (0 if relative else self.get_center())
        self.origin = self.origin + shift
        return self

    def scale(self: _L, scale: float, center: bool = True) -> _L:
        """Scales about its own origin, whatever `center` is."""
        self.voxel_size *= scale
        return self

    def _move(self, matrix: Doubles, turns_normals: bool) -> None:
        raise ValueError(f"a {type(self).__name__} cannot turn: use `translate` and `scale`")


class VoxelGrid(OnLattice):
    _type = Geometry3D.Type.VoxelGrid

    def __init__(self, other: VoxelGrid | None = None) -> None:
        self.origin, self.voxel_size, self._voxels = (0, 0, 0), 0.0, DeviceVoxelMap()._voxels
        if other is not None:
            check_type("other", other, VoxelGrid)
            self._assign(other)

    @staticmethod
    def _of(voxels: Voxels) -> VoxelGrid:
        made = VoxelGrid()
        (made.origin, made.voxel_size), made._voxels = voxels.lattice, voxels
        return made

    def _native(self) -> Voxels:
        """A new grid has a voxel size of zero, which no lattice can have."""
        voxel_size = self.voxel_size or (0.0 if self.has_voxels() else 1.0)
        return self._voxels.with_lattice((self.origin.tolist(), voxel_size))

    def _colored(self) -> Voxels:
        voxels = self._native()
        return voxels.painted(_WHITE, None) if voxels.colors is None else voxels

    def _bounds(self) -> Floats:
        return floats(self._native().bounds() or [self.origin, self.origin])

    @property
    def voxels(self) -> DeviceVoxelMap:
        made = DeviceVoxelMap()
        made._voxels = self._voxels
        return made

    @voxels.setter
    def voxels(self, voxels: DeviceVoxelMap) -> None:
        check_type("voxels", voxels, DeviceVoxelMap)
        self._voxels = voxels._voxels

    def __repr__(self) -> str:
        return f"geometry::VoxelGrid with {len(self._voxels)} voxels."

    def __add__(self, other: VoxelGrid) -> VoxelGrid:
        return copy.copy(self).__iadd__(other)

    def __iadd__(self, other: VoxelGrid) -> VoxelGrid:
        if not isinstance(other, VoxelGrid):
            return NotImplemented
        if self.has_voxels():
            self._voxels = self._colored().merged(other._colored())
        else:
            self._assign(other)
        return self

    def is_empty(self) -> bool:
        return not self.has_voxels()

    def has_voxels(self) -> bool:
        return len(self._voxels) > 0

    def has_colors(self) -> bool:
        """Always, since a voxel that has no other colour is white."""
        return True

    def get_center(self) -> Floats:
        spread = self._native().centers().spread()
        return floats(spread[0] if spread else self.origin)

    def get_voxel(self, point: Any) -> NDArray[numpy.int32]:
        if not self.voxel_size > 0:
            raise ValueError(f"`voxel_size` must be positive, not {self.voxel_size}")
        cell = numpy.floor(numpy.subtract(listed("point", point), self.origin) / self.voxel_size)
        return numpy.array(cell, numpy.int32)

    def check_if_included(self, queries: Any) -> list[bool]:
        points = Cloud(Vector3fVector._take("queries", queries))
        found: list[bool] = on_host(self._native().contains(points)).tolist()
        return found

    def _paint(self, color: Any, selection: Selection | None) -> VoxelGrid:
        self._voxels = self._voxels.painted(listed("color", color), selection)
        return self

    def paint_uniform_color(self, color: Any) -> VoxelGrid:
        return self._paint(color, None)

    def paint_indexed_color(self, indices: ULongVector, color: Any) -> VoxelGrid:
        chosen = Selection.from_indices(ULongVector._take("indices", indices), len(self._voxels))
        return self._paint(color, chosen)

    def carve_depth_map(
        self,
        depth_map: Image,
        camera_params: PinholeCameraParameters,
        keep_voxels_outside_image: bool = False,
    ) -> VoxelGrid:
        return self._carve(depth_map, True, camera_params, keep_voxels_outside_image)

    def carve_silhouette(
        self,
        silhouette_mask: Image,
        camera_params: PinholeCameraParameters,
        keep_voxels_outside_image: bool = False,
    ) -> VoxelGrid:
        return self._carve(silhouette_mask, False, camera_params, keep_voxels_outside_image)

    def _carve(
        self, image: Image, is_depth: bool, camera: PinholeCameraParameters, keeps_unseen: bool
    ) -> VoxelGrid:
        check_type("depth_map" if is_depth else "silhouette_mask", image, Image)
        check_type("camera_params", camera, PinholeCameraParameters)
        samples = image._native().converted("float32", 1, 0).samples
        lens, pose = _lens(camera.intrinsic), _pose(camera.extrinsic)
        self._voxels = self._native().carved(samples, is_depth, lens, pose, keeps_unseen)
        return self

    @staticmethod
    def create_dense(origin: Any, voxel_size: float, width: float, height: float, depth: float) -> VoxelGrid:
        shape = fit_region((0, 0, 0), (width, height, depth), voxel_size)
        return VoxelGrid._of(Voxels.dense(home().queue, (listed("origin", origin), voxel_size, shape)))

    @staticmethod
    def create_from_point_cloud(input: PointCloud, voxel_size: float) -> VoxelGrid:
        check_type("input", input, PointCloud)
        low, high = input._bounds()
        return VoxelGrid.create_from_point_cloud_within_bounds(input, voxel_size, low - voxel_size / 2, high)

    @staticmethod
    def create_from_point_cloud_within_bounds(
        input: PointCloud, voxel_size: float, min_bound: Any, max_bound: Any
    ) -> VoxelGrid:
        """`min_bound` is the origin. As in cupoch, points outside the bounds get voxels too."""
        check_type("input", input, PointCloud)
        return VoxelGrid._of(Voxels.from_cloud(input._native(), voxel_size, listed("min_bound", min_bound)))

    @staticmethod
    def create_from_triangle_mesh(input: TriangleMesh, voxel_size: float) -> VoxelGrid:
        check_type("input", input, TriangleMesh)
        return VoxelGrid._of(Voxels.from_mesh(input._native(), voxel_size, None))

    @staticmethod
    def create_from_triangle_mesh_within_bounds(
        input: TriangleMesh, voxel_size: float, min_bound: Any, max_bound: Any
    ) -> VoxelGrid:
        check_type("input", input, TriangleMesh)
        box = listed("min_bound", min_bound), listed("max_bound", max_bound)
        return VoxelGrid._of(Voxels.from_mesh(input._native(), voxel_size, box))

    @staticmethod
    def create_from_occupancy_grid(input: OccupancyGrid) -> VoxelGrid:
        from ._dense import OccupancyGrid

        check_type("input", input, OccupancyGrid)
        return VoxelGrid._of(input._occupied())
