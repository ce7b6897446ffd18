"""Graphs, shortest paths, path planning and forward kinematics, with the same results on every device.

>>> from any3d.cloud import Box
>>> from any3d.robot import Graph
>>> floor = Graph.lattice(Box((0, 0, 0), (3, 1, 0)), (4, 2, 1))
>>> floor.shortest_path(0, 6)
Path(nodes=[0, 2, 4, 6], length=3.0)
"""

from any3d.robot._graph import Graph, Path, ShortestPaths
from any3d.robot._kinematics import KinematicChain, LinkMeshes
from any3d.robot._planner import Planner, Route

__all__ = ["Graph", "KinematicChain", "LinkMeshes", "Path", "Planner", "Route", "ShortestPaths"]
