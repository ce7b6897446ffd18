"""Shortest ways for a ball among obstacles."""

from __future__ import annotations

import copy
from typing import Any

from any3d._home import check_type
from any3d._native import Planner

from ._values import Copyable, Floats, floats
from .collision._intersection import Collider
from .geometry import Graph
from .geometry._voxels import listed

__all__ = ["Pos3DPlanner"]


class Pos3DPlanner(Copyable):
    def __init__(self, graph: Any, object_radius: float = 0.1, max_edge_distance: float = 1.0) -> None:
        if isinstance(graph, Pos3DPlanner):
            self._assign(graph)
            return
        check_type("graph", graph, Graph)
        self.object_radius, self.max_edge_distance = object_radius, max_edge_distance
        self._graph: Graph = copy.copy(graph)
        self._obstacles: list[Any] = []

    def _native(self) -> Planner:
        """As in cupoch, edges weigh their lengths, and obstacles count as they are at each call."""
        planner = Planner(self._graph._graph().with_weights(None), self.object_radius, self.max_edge_distance)
        for obstacle in self._obstacles:
            planner = planner.with_obstacle(Collider("obstacle", obstacle).bodies)
        return planner

    def add_obstacle(self, obstacle: Any) -> Pos3DPlanner:
        self._obstacles.append(obstacle)
        return self

    def update_graph(self) -> Pos3DPlanner:
        """Gives an infinite weight to each edge of `get_graph` that an obstacle blocks."""
        self._graph = Graph()._become(self._native().graph)
        return self

    def get_graph(self) -> Graph:
        return copy.copy(self._graph)

    def find_path(self, start: Any, goal: Any) -> list[Floats]:
        """The start, the nodes on the way and the goal, or nothing if there is no way."""
        found = self._native().find_path(listed("start", start), listed("goal", goal))
        return [] if found is None else list(floats(found[0]))
