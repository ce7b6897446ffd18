"""Forward kinematics from a URDF file."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from any3d._home import matrix
from any3d._native import Chain, Triangles

from ._device import home
from ._values import Copyable, Floats, floats
from .geometry import TriangleMesh
from .io._files import _warn

__all__ = ["KinematicChain"]


class KinematicChain(Copyable):
    def __init__(self, filename: Any) -> None:
        self._chain: Chain = filename._chain if isinstance(filename, KinematicChain) else Chain(filename)
        self._meshes: dict[str, Triangles | None] = {}

    def forward_kinematics(
        self, jmap: Mapping[str, float] | None = None, base: Any = None
    ) -> dict[str, Floats]:
        """Each link's pose by name. A name that is no joint with a position of its own is passed over."""
        positions = [(jmap or {}).get(name, 0.0) for name in self._chain.joint_names]
        poses = floats(self._chain.poses(positions, matrix("base", base)))
        return dict(zip(self._chain.link_names, poses, strict=True))

    def _mesh(self, link: str) -> Triangles | None:
        """A link's shapes, which are read when they are first asked for."""
        if link not in self._chain.link_names:
            raise ValueError(f"`link_pos` names {link!r}, but the links are {self._chain.link_names}")
        if link not in self._meshes:
            self._meshes[link], index = None, self._chain.link_names.index(link)
            try:
                self._meshes[link] = self._chain.link_mesh(home().queue, index, "visual", [])
            except (OSError, ValueError) as error:
                _warn(error)
        return self._meshes[link]

    def get_transformed_visual_geometry_map(self, link_pos: Mapping[str, Any]) -> dict[str, TriangleMesh]:
        """The mesh of each link at its pose, which is empty if it has none."""
        posed = {}
        for link, pose in link_pos.items():
            mesh = self._mesh(link)
            posed[link] = TriangleMesh() if mesh is None else TriangleMesh()._become(mesh).transform(pose)
        return posed
