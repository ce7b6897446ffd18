"""Graphs and shortest paths."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import Any, NamedTuple

from any3d import _native
from any3d._home import Home, Resident, check_type, numbers
from any3d.cloud import Box, PointCloud, Selection
from any3d.cloud._cloud import as_cloud
from any3d.cloud._selection import selected
from any3d.mesh import LineSet, TriangleMesh
from any3d.mesh._mesh import placed
from any3d.voxel._region import corners, three_counts


class Path(NamedTuple):
    """A way through a graph."""

    nodes: list[int]
    """From the start to the goal."""
    length: float
    """The sum of the edges' weights."""


class ShortestPaths(NamedTuple):
    """The shortest paths from one node to all."""

    distances: Any
    """(N,) float64, which are infinite where there is no path."""
    predecessors: Any
    """(N,) int32: the node before each on its path, or -1."""


class Graph(Resident[_native.Graph]):
    """Points on a device, and weighted edges between them. It never changes.

    Edges are in ascending order, at most one from a node to another. An undirected graph has each both ways.
    """

    def __init__(
        self,
        nodes: PointCloud | Any,
        edges: Any = None,
        weights: Any = None,
        *,
        directed: bool = False,
        device: Any = None,
    ) -> None:
        """Copies arrays to a device.

        Args:
            nodes: A cloud, or (N, 3). A planar graph lies at z = 0.
            edges: (E, 2) node numbers.
            weights: (E,), zero or more. By default an edge weighs its length. Infinity closes it.
            directed: Whether an edge counts only from its first node to its second.
            device: Where it lives, as for a `PointCloud`.
        """
        cloud = placed(nodes, device)
        self._native, self._home = _native.Graph(cloud._native, directed), cloud._home
        if edges is not None:
            self._native = self.with_edges(edges, weights)._native
        elif weights is not None:
            raise ValueError("`weights` needs `edges`")

    @staticmethod
    def from_lines(lines: LineSet) -> Graph:
        """The undirected graph of some lines, weighted by their lengths."""
        check_type("lines", lines, LineSet)
        graph = _native.Graph(lines._native.points, False).with_edges(lines._native.lines, None)
        return Graph._of(graph, lines._home)

    @staticmethod
    def from_mesh(mesh: TriangleMesh) -> Graph:
        """The undirected graph of a mesh's edges, weighted by their lengths."""
        return Graph.from_lines(LineSet.from_mesh(mesh))

    @staticmethod
    def lattice(box: Box, counts: Sequence[int], *, device: Any = None, like: Any = None) -> Graph:
        """Nodes from corner to corner of a box, z running fastest, each joined to the up to 26 around it.

        `device` and `like` are those of `any3d.cloud.read`.
        """
        home, (low, high) = Home("like", like, device), corners("box", box)
        return Graph._of(_native.Graph.lattice(home.queue, low, high, three_counts("counts", counts)), home)

    def _derived(self, graph: _native.Graph) -> Graph:
        return Graph._of(graph, self._home)

    def _pairs(self, edges: Any) -> _native.Table:
        return self._home.indices("edges", edges, 2)

    def __repr__(self) -> str:
        return f"<Graph of {len(self.nodes)} nodes and {len(self.lines)} edges on {self.device}>"

    @property
    def directed(self) -> bool:
        """Whether an edge that is added, removed or changed counts only from its first node to its second."""
        return self._native.is_directed

    @property
    def nodes(self) -> PointCloud:
        """The nodes, with their colours and attributes."""
        return self.lines.cloud

    @property
    def edges(self) -> Any:
        """A copy of the (E, 2) int32 nodes that each edge leaves and enters."""
        return self.lines.lines

    @property
    def weights(self) -> Any:
        """A copy of the (E,) float32 weights."""
        return self._home.give(self._native.weights)

    @property
    def lines(self) -> LineSet:
        """The nodes and edges, with the edges' colours."""
        return LineSet._of(self._native.lines, self._home)

    def to(self, device: Any = None, *, like: Any = None) -> Graph:
        """As `PointCloud.to`."""
        lines, graph = self.lines.to(device, like=like), self._native
        if lines.device != self.device:
            moved, weights = lines._native, graph.weights.moved(lines._home.queue)
            graph = _native.Graph(moved.points, self.directed).with_edges(moved.lines, None)
            graph = graph.with_weights(weights).with_edge_colors(moved.colors)
        return Graph._of(graph, lines._home)

    def with_nodes(self, nodes: PointCloud | Any) -> Graph:
        """The same edges and weights between other nodes, which may be more."""
        return self._derived(self._native.with_nodes(as_cloud("nodes", nodes, self._home)._native))

    def with_edges(self, edges: Any, weights: Any = None) -> Graph:
        """The graph with more (E, 2) edges, which replace any between the same nodes. All are sorted."""
        table = None if weights is None else self._home.take("weights", weights, "float32")
        return self._derived(self._native.with_edges(self._pairs(edges), table))

    def with_nearest_edges(self, count: int, radius: float = inf) -> Graph:
        """The graph with edges from each node to its `count` nearest others, of those within `radius`."""
        return self._derived(self._native.with_nearest_edges(radius, count))

    def with_joined_node(self, point: Any, reach: float = inf) -> Graph:
        """The graph with one more node, which is joined both ways to each within `reach`."""
        return self._derived(self._native.with_joined_node(numbers("point", point, 3).tolist(), reach))

    def without_edges(self, edges: Any) -> Graph:
        """The graph without the edges between (E, 2) pairs of nodes."""
        return self._derived(self._native.without_edges(self._pairs(edges)))

    def find_edges(self, edges: Any) -> Selection:
        """Which of the graph's edges lie between (E, 2) pairs of nodes."""
        return Selection._of(self._native.find_edges(self._pairs(edges)), self._home)

    def with_weights(self, weights: Any) -> Graph:
        """The graph with a weight for each of its `edges`. The way back may weigh otherwise."""
        return self._derived(self._native.with_weights(self._home.take("weights", weights, "float32")))

    def with_length_weights(self) -> Graph:
        """The graph with each edge weighing its length."""
        return self._derived(self._native.with_weights(None))

    def with_weight_at(self, edges: Any, weight: float) -> Graph:
        """The graph with one weight for the edges between (E, 2) pairs of nodes. Infinity closes them."""
        return self._derived(self._native.with_weight_at(self._pairs(edges), weight))

    def with_edge_colors(self, colors: Any) -> Graph:
        """The graph with a colour for each of its `edges`, from 0 to 1 or as uint8, or with none."""
        return self._derived(self._native.with_edge_colors(self._home.colors(colors)))

    def painted_edges(self, color: Any, edges: Any) -> Graph:
        """The graph with a colour for the edges between (E, 2) pairs. Others that had none are white."""
        rgb = numbers("color", color, 3).tolist()
        return self._derived(self._native.painted_edges(self._pairs(edges), rgb))

    def painted_nodes(self, color: Any, selection: Any) -> Graph:
        """The graph with a colour for the nodes of a `Selection`, a slice, a mask or an array of indices."""
        chosen = selected(selection, len(self.nodes), self._home)
        return self._derived(self._native.painted_nodes(chosen, numbers("color", color, 3).tolist()))

    def shortest_paths(self, start: int) -> ShortestPaths:
        """The shortest paths from a node to all."""
        return ShortestPaths(*map(self._home.give, self._native.shortest_paths(start)))

    def shortest_path(self, start: int, goal: int) -> Path | None:
        """The shortest path between two nodes, if there is one. It looks no farther than it must."""
        found = self._native.shortest_path(start, goal)
        return None if found is None else Path(*found)
