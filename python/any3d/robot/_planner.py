"""Shortest ways for a ball among obstacles."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from any3d import _native
from any3d._home import Resident, check_type, numbers
from any3d.robot._graph import Graph
from any3d.voxel._bodies import Bodies, Geometry, as_bodies


class Route(NamedTuple):
    """A way through space."""

    points: NDArray[numpy.float64]
    """(K, 3): the start, the nodes on the way, and the goal."""
    length: float
    """The sum of the edges' weights, where the first and the last weigh their lengths."""


class Planner(Resident[_native.Planner]):
    """A graph and the obstacles in its space. It never changes."""

    def __init__(self, graph: Graph, object_radius: float = 0.1, max_edge_distance: float = 1.0) -> None:
        """Plans along a graph's edges.

        Args:
            graph: The ways that there are with no obstacles.
            object_radius: That of the ball that moves.
            max_edge_distance: How far the start and the goal may be from the nodes that they are joined to.
        """
        check_type("graph", graph, Graph)
        self._native = _native.Planner(graph._native, object_radius, max_edge_distance)
        self._home = graph._home

    def __repr__(self) -> str:
        return f"<Planner over {self.graph!r}>"

    @property
    def graph(self) -> Graph:
        """The graph, with an infinite weight on each edge along which the ball would touch an obstacle."""
        return Graph._of(self._native.graph, self._home)

    def with_obstacle(self, obstacle: Bodies | Geometry) -> Planner:
        """The planner with one more obstacle, which is anything that `any3d.voxel.Bodies` takes."""
        bodies = as_bodies("obstacle", obstacle, self._home)
        return Planner._of(self._native.with_obstacle(bodies), self._home)

    def find_path(self, start: Any, goal: Any) -> Route | None:
        """The shortest free way between two places, if there is one."""
        found = self._native.find_path(numbers("start", start, 3).tolist(), numbers("goal", goal, 3).tolist())
        return None if found is None else Route(numpy.array(found[0]), found[1])
