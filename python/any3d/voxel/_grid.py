"""The sparse voxel grid, and its files."""

from __future__ import annotations

from typing import Any, Literal

import numpy
from numpy.typing import NDArray

from any3d._home import Home, Resident, check_type, matrix, numbers
from any3d._native import Voxels
from any3d.cloud import Box, PointCloud
from any3d.cloud._cloud import as_cloud
from any3d.cloud._files import Path
from any3d.cloud._selection import selected
from any3d.image import Image, Intrinsics
from any3d.image._camera import checked
from any3d.image._image import as_image
from any3d.mesh import TriangleMesh
from any3d.voxel._region import Region, corners, extent, lattice


class VoxelGrid(Resident[Voxels]):
    """Cubes on a device, in the order of x, then y, then z, and perhaps with colours. It never changes."""

    __iter__ = None

    def __init__(
        self,
        cells: Any,
        voxel_size: float,
        origin: Any = (0, 0, 0),
        colors: Any = None,
        *,
        device: Any = None,
    ) -> None:
        """Copies arrays to a device.

        Args:
            cells: (N, 3) integers in any order. One that repeats gets the mean of its colours.
            voxel_size: The side of a cube.
            origin: The lowest corner of the cell (0, 0, 0).
            colors: (N, 3), from 0 to 1, or uint8.
            device: Where it lives, as for a `PointCloud`.
        """
        self._home = home = Home("cells", cells, device)
        table = home.indices("cells", cells, 3, lowest=-(2**31))
        self._native = Voxels(lattice(origin, voxel_size), table, home.colors(colors))

    @staticmethod
    def dense(region: Region, *, device: Any = None, like: Any = None) -> VoxelGrid:
        """Every voxel of a region. `device` and `like` are those of `any3d.cloud.read`."""
        home = Home("like", like, device)
        return VoxelGrid._of(Voxels.dense(home.queue, extent(region)), home)

    @staticmethod
    def from_cloud(cloud: PointCloud | Any, voxel_size: float, *, origin: Any = None) -> VoxelGrid:
        """The voxels that hold a finite point, with the mean of their colours.

        With no `origin`, the cloud's lowest corner is the centre of the cell (0, 0, 0).
        """
        cloud = as_cloud("cloud", cloud)
        corner = None if origin is None else numbers("origin", origin, 3).tolist()
        return VoxelGrid._of(Voxels.from_cloud(cloud._native, voxel_size, corner), cloud._home)

    @staticmethod
    def from_mesh(mesh: TriangleMesh, voxel_size: float, *, within: Box | None = None) -> VoxelGrid:
        """The voxels that a face touches, everywhere or in a box. A closed mesh stays hollow."""
        check_type("mesh", mesh, TriangleMesh)
        box = None if within is None else corners("within", within)
        return VoxelGrid._of(Voxels.from_mesh(mesh._native, voxel_size, box), mesh._home)

    def _derived(self, voxels: Voxels) -> VoxelGrid:
        return VoxelGrid._of(voxels, self._home)

    def __len__(self) -> int:
        return len(self._native)

    def __repr__(self) -> str:
        return f"<VoxelGrid of {len(self)} voxels of {self.voxel_size:g} on {self.device}>"

    @property
    def origin(self) -> NDArray[numpy.float64]:
        """The lowest corner of the cell (0, 0, 0)."""
        return numpy.array(self._native.lattice[0])

    @property
    def voxel_size(self) -> float:
        """The side of a cube."""
        return self._native.lattice[1]

    @property
    def cells(self) -> Any:
        """A copy of the (N, 3) int32 cells."""
        return self._home.give(self._native.cells)

    @property
    def colors(self) -> Any:
        """A copy of the (N, 3) float32 colours from 0 to 1, or None."""
        return self._home.give(self._native.colors)

    def to(self, device: Any = None, *, like: Any = None) -> VoxelGrid:
        """As `PointCloud.to`."""
        home, voxels = self._home.changed(device, like), self._native
        if home.queue.device != self.device:
            colors = None if voxels.colors is None else voxels.colors.moved(home.queue)
            voxels = Voxels(voxels.lattice, voxels.cells.moved(home.queue), colors)
        return VoxelGrid._of(voxels, home)

    def with_lattice(self, voxel_size: float, origin: Any) -> VoxelGrid:
        """The same cells, scaled or moved."""
        return self._derived(self._native.with_lattice(lattice(origin, voxel_size)))

    def with_colors(self, colors: Any) -> VoxelGrid:
        """The voxels with these (N, 3) colours from 0 to 1 or as uint8, or with none."""
        return self._derived(self._native.with_colors(self._home.colors(colors)))

    def painted(self, color: Any, selection: Any = None) -> VoxelGrid:
        """The voxels in one colour, or only those of a slice, a mask or an array of indices."""
        chosen = None if selection is None else selected(selection, len(self), self._home)
        return self._derived(self._native.painted(numbers("color", color, 3).tolist(), chosen))

    def __getitem__(self, selection: Any) -> VoxelGrid:
        """The voxels of a `Selection`, a slice, a mask or an array of indices, each once and in order."""
        return self._derived(self._native.select(selected(selection, len(self), self._home)))

    def __add__(self, other: VoxelGrid) -> VoxelGrid:
        """The voxels of two grids with one origin and voxel size. One of both gets the mean colour."""
        if not isinstance(other, VoxelGrid):
            return NotImplemented
        return self._derived(self._native.merged(other._native))

    def centers(self) -> PointCloud:
        """The middle of each voxel in float64, with its colour."""
        return PointCloud._of(self._native.centers(), self._home)

    def bounds(self) -> Box | None:
        """The box around all voxels, if there are any."""
        found = self._native.bounds()
        return None if found is None else Box(*found)

    def find(self, points: PointCloud | Any) -> Any:
        """(N,) int32: the voxel that holds each point, or -1."""
        return self._home.give(self._native.find(as_cloud("points", points, self._home)._native))

    def contains(self, points: PointCloud | Any) -> Any:
        """(N,) bool: whether a voxel holds each point."""
        return self._home.give(self._native.contains(as_cloud("points", points, self._home)._native))

    def carved_by_depth(
        self, depth: Image | Any, intrinsics: Intrinsics, pose: Any = None, *, keep_unseen: bool = False
    ) -> VoxelGrid:
        """The voxels with a corner at or behind the surface that a camera saw.

        Args:
            depth: An image or (H, W), in the grid's unit. Zero means no surface, so its ray is carved.
            intrinsics: The camera that took it.
            pose: 4 x 4, from the camera to the world.
            keep_unseen: Whether a corner that is out of view keeps its voxel.
        """
        return self._carved("depth", depth, intrinsics, pose, keep_unseen)

    def carved_by_silhouette(
        self, mask: Image | Any, intrinsics: Intrinsics, pose: Any = None, *, keep_unseen: bool = False
    ) -> VoxelGrid:
        """The voxels with a corner where an (H, W) mask is positive. See `carved_by_depth`."""
        return self._carved("mask", mask, intrinsics, pose, keep_unseen)

    def _carved(
        self, name: str, image: Any, intrinsics: Intrinsics, pose: Any, keep_unseen: bool
    ) -> VoxelGrid:
        if isinstance(image, Image):
            table = as_image(name, image, self._home)._native.converted("float32", 1, 0).samples
        else:
            table = self._home.take(name, image, "float32")
        camera = checked(intrinsics)
        return self._derived(
            self._native.carved(table, name == "depth", camera, matrix("pose", pose), keep_unseen)
        )


def read(path: Path, *, device: Any = None, like: Any = None) -> VoxelGrid:
    """Reads a PLY file such as Open3D and cupoch write. `device` and `like` are as in `any3d.cloud.read`."""
    home = Home("like", like, device)
    return VoxelGrid._of(Voxels.read(home.queue, path), home)


def write(path: Path, grid: VoxelGrid, *, encoding: Literal["ascii", "binary"] = "binary") -> None:
    """Writes a PLY file that Open3D and cupoch read. Colours keep 8 bits."""
    check_type("grid", grid, VoxelGrid)
    grid._native.write(path, encoding)
