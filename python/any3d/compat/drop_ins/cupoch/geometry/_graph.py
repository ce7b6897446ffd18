"""The graph."""

from __future__ import annotations

from math import inf
from typing import Any, TypeVar

import numpy

from any3d import _native
from any3d._home import check_type, numbers, on_host
from any3d._native import Cloud, Selection, Table

from .._device import home
from ..utility import FloatVector, ULongVector, Vector2iVector, Vector3fVector
from ..utility._vectors import Member
from ._base import if_complete, or_empty
from ._boxes import AxisAlignedBoundingBox
from ._lines import LineSet
from ._mesh import TriangleMesh
from ._voxels import listed

_G = TypeVar("_G", bound="Graph")


def _both_ways(edges: Any) -> Table:
    """Each edge, and then its way back."""
    pairs = on_host(home().indices("edges", edges, 2))
    return Vector2iVector._take("edges", numpy.hstack([pairs, pairs[:, ::-1]]).reshape(-1, 2))


class Graph(LineSet):
    """Its edges are its lines, each of which leads one way. The methods add and remove both ways."""

    edge_weights, node_colors = Member(FloatVector), Member(Vector3fVector)
    to_edges_dlpack, from_edges_dlpack = LineSet.to_lines_dlpack, LineSet.from_lines_dlpack

    def __init__(self, points: Any = ()) -> None:
        super().__init__()
        self._edge_weights, self._node_colors = FloatVector._empty(), Vector3fVector._empty()
        self._sorted: tuple[Table, Table, _native.Graph] | None = None
        if isinstance(points, Graph):
            self._assign(points)
        else:
            self.points = points

    @property
    def edges(self) -> Vector2iVector:
        return self.lines

    @edges.setter
    def edges(self, edges: Any) -> None:
        self.lines = edges

    def _graph(self) -> _native.Graph:
        """The graph that the members describe. Edges that were assigned are sorted first."""
        nodes = Cloud(self._points, None, if_complete(self._node_colors, self._points))
        lines, colors = self._lines, if_complete(self._colors, self._lines)
        if self._sorted is not None and self._sorted[0] is lines and self._sorted[1] is self._edge_weights:
            return self._sorted[2].with_nodes(nodes).with_edge_colors(colors)
        weights = if_complete(self._edge_weights, lines) or FloatVector(numpy.ones(len(lines)))._table
        graph = _native.Graph(nodes, True).with_edges(lines, weights)
        if colors is not None:
            # Of edges between the same nodes, the last one stays.
            last = numpy.unique(on_host(lines)[::-1], axis=0, return_index=True)[1]
            graph = graph.with_edge_colors(Vector3fVector(on_host(colors)[::-1][last])._table)
        self._become(graph)
        return graph

    def _become(self: _G, graph: _native.Graph) -> _G:
        lines = graph.lines
        self._points, self._node_colors = lines.points.points, or_empty(lines.points.colors)
        self._lines, self._colors, self._edge_weights = lines.lines, or_empty(lines.colors), graph.weights
        self._sorted = self._lines, self._edge_weights, graph
        return self

    def construct_graph(self: _G, set_edge_weights_from_distance: bool = True) -> _G:
        graph = self._graph()
        return self._become(graph.with_weights(None) if set_edge_weights_from_distance else graph)

    def set_edge_weights_from_distance(self: _G) -> _G:
        return self.construct_graph(True)

    def add_edge(self: _G, edge: Any, weight: float = 1.0, lazy_add: bool = False) -> _G:
        return self.add_edges([edge], [weight])

    def add_edges(self: _G, edges: Any, weights: Any = (), lazy_add: bool = False) -> _G:
        """They weigh 1 unless there are weights, and are sorted in at once, whatever `lazy_add` is."""
        pairs, given = _both_ways(edges), numpy.asarray(FloatVector(weights))
        if len(given) not in (0, len(pairs) // 2):
            raise ValueError(f"`weights` has {len(given)} values for {len(pairs) // 2} edges")
        doubled = FloatVector(given.repeat(2) if len(given) else numpy.ones(len(pairs)))
        return self._become(self._graph().with_edges(pairs, doubled._table))

    def remove_edge(self: _G, edge: Any) -> _G:
        return self.remove_edges([edge])

    def remove_edges(self: _G, edges: Any) -> _G:
        return self._become(self._graph().without_edges(_both_ways(edges)))

    def paint_edge_color(self: _G, edge: Any, color: Any) -> _G:
        return self.paint_edges_color([edge], color)

    def paint_edges_color(self: _G, edges: Any, color: Any) -> _G:
        return self._become(self._graph().painted_edges(_both_ways(edges), listed("color", color)))

    def paint_node_color(self: _G, node: int, color: Any) -> _G:
        return self.paint_nodes_color([node], color)

    def paint_nodes_color(self: _G, nodes: Any, color: Any) -> _G:
        chosen = Selection.from_indices(ULongVector._take("nodes", nodes), len(self._points))
        return self._become(self._graph().painted_nodes(chosen, listed("color", color)))

    def dijkstra_path(self, start_node: int, end_node: int) -> tuple[list[int], float]:
        """The nodes on the way and its length, or none and infinity."""
        return self._graph().shortest_path(start_node, end_node) or ([], inf)

    @staticmethod
    def create_from_triangle_mesh(input: TriangleMesh) -> Graph:
        check_type("input", input, TriangleMesh)
        graph = _native.Graph(Cloud(input._vertices), False)
        return Graph()._become(graph.with_edges(input._native().edges(), None))

    @classmethod
    def create_from_axis_aligned_bounding_box(
        cls: type[_G],
        min_bound: Any = None,
        max_bound: Any = None,
        resolutions: Any = None,
        input: Any = None,
    ) -> _G:
        """Takes a box and the resolutions, or two corners and them. Nodes stop a step short of the top."""
        box = min_bound if input is None else input
        if isinstance(box, AxisAlignedBoundingBox):
            resolutions = max_bound if resolutions is None else resolutions
            min_bound, max_bound = box.min_bound, box.max_bound
        made = cls()
        axes = made.dimension()
        low, high, counts = numpy.zeros(3), numpy.zeros(3), numpy.ones(3, int)
        low[:axes], high[:axes] = numbers("min_bound", min_bound, axes), numbers("max_bound", max_bound, axes)
        counts[:axes] = numbers("resolutions", resolutions, axes)
        last = low + (high - low) * (1 - 1 / counts.clip(1))
        graph = _native.Graph.lattice(home().queue, low.tolist(), last.tolist(), counts.tolist())
        return made._become(graph.with_nodes(graph.lines.points.with_precision(False)))
