"""The log-odds occupancy grid."""

from __future__ import annotations

import enum
from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

from any3d._home import Changing, Home, check_type, numbers
from any3d._native import Occupancy
from any3d.cloud import Box, PointCloud
from any3d.cloud._cloud import as_cloud
from any3d.voxel._grid import VoxelGrid
from any3d.voxel._region import Region, corners, extent


class State(enum.IntEnum):
    """What is known of a voxel."""

    UNKNOWN = 0
    FREE = 1
    OCCUPIED = 2


@dataclass(frozen=True)
class SensorModel:
    """How observations change a voxel's log-odds. The defaults are OctoMap's."""

    hit: float = 0.85
    """What a scan adds where a ray ends."""
    miss: float = -0.4
    """What it adds where rays only pass."""
    min: float = -2.0
    max: float = 3.5
    threshold: float = 0.0
    """Above this a voxel is occupied."""


class KnownVoxels(NamedTuple):
    """Voxels of an occupancy grid."""

    grid: VoxelGrid
    log_odds: Any
    """(N,) float32."""


def _name(state: State) -> str:
    check_type("state", state, State)
    return state.name.lower()


class OccupancyGrid(Changing[Occupancy]):
    """The log-odds that each voxel of a region is occupied. Scans change it in place."""

    def __init__(
        self,
        region: Region,
        log_odds: Any = None,
        *,
        model: SensorModel | None = None,
        device: Any = None,
        like: Any = None,
    ) -> None:
        """Makes a grid on a device.

        Args:
            region: Its voxels.
            log_odds: Values of the region's shape, which are NaN where unknown. By default all are unknown.
            model: How observations change it.
            device: Where it lives, as for a `PointCloud`.
            like: An array of the library and place that results should have. By default, `log_odds`.
        """
        self._home = home = Home("log_odds", log_odds, device) if like is None else Home("like", like, device)
        self._region = region
        if log_odds is None:
            self._native = Occupancy(home.queue, extent(region))
        else:
            self._native = Occupancy.from_log_odds(extent(region), home.take("log_odds", log_odds, "float32"))
        self.model = SensorModel() if model is None else model

    def __repr__(self) -> str:
        return f"<OccupancyGrid of {self._region.shape} voxels on {self.device}>"

    def __copy__(self) -> OccupancyGrid:
        made = super().__copy__()
        made._region, made._model = self._region, self._model
        return made

    @property
    def region(self) -> Region:
        """Its voxels."""
        return self._region

    @property
    def model(self) -> SensorModel:
        """How observations change it. It can be set."""
        return self._model

    @model.setter
    def model(self, model: SensorModel) -> None:
        check_type("model", model, SensorModel)
        self._native.set_model(astuple(model))
        self._model = model

    @property
    def log_odds(self) -> Any:
        """A copy of all float32 values in the region's shape, which are NaN where unknown."""
        return self._home.give(self._native.log_odds())

    def clear(self) -> None:
        """Forgets all."""
        self._native.clear()

    def insert(self, points: PointCloud | Any, viewpoint: Any, *, max_range: float | None = None) -> None:
        """Adds a hit to each voxel that holds a point, and a miss to each other on a ray from `viewpoint`.

        A ray longer than `max_range` is cut there and hits nothing.
        """
        cloud = as_cloud("points", points, self._home)
        self._native.insert(cloud._native, numbers("viewpoint", viewpoint, 3).tolist(), max_range)

    def insert_free_box(self, box: Box) -> None:
        """Adds a miss to each voxel that holds any point of a box."""
        self._native.insert_free_box(*corners("box", box))

    def log_odds_at(self, points: PointCloud | Any) -> Any:
        """(N,) float32, which are NaN where unknown and outside the region."""
        return self._home.give(self._native.log_odds_at(as_cloud("points", points, self._home)._native))

    def states_at(self, points: PointCloud | Any) -> Any:
        """(N,) uint8: the `State` at each point."""
        return self._home.give(self._native.states_at(as_cloud("points", points, self._home)._native))

    def mask(self, state: State = State.OCCUPIED, *others: State) -> Any:
        """Whether each voxel is in any of these states, in the region's shape."""
        return self._home.give(self._native.mask([_name(each) for each in (state, *others)]))

    def voxels(self, state: State = State.OCCUPIED) -> KnownVoxels:
        """The voxels that are in a state."""
        return self._voxels(_name(state))

    def known_voxels(self) -> KnownVoxels:
        """The voxels that are free or occupied."""
        return self._voxels(None)

    def _voxels(self, state: str | None) -> KnownVoxels:
        voxels, log_odds = self._native.voxels(state)
        return KnownVoxels(VoxelGrid._of(voxels, self._home), self._home.give(log_odds))
