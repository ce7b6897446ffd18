"""Forward kinematics."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal

import numpy
from numpy.typing import NDArray

from any3d import _native
from any3d._home import Home, Resident, matrix, numbers
from any3d.cloud._files import Path
from any3d.mesh import TriangleMesh


class KinematicChain:
    """A robot's links and joints, which are posed on the host in float64. It never changes."""

    def __init__(self, path: Path) -> None:
        """Reads a URDF file, but not its meshes."""
        self._native = _native.Chain(path)

    def __deepcopy__(self, memo: object) -> KinematicChain:
        return self

    def __repr__(self) -> str:
        return f"<KinematicChain {self.name!r} of {len(self.link_names)} links>"

    @property
    def name(self) -> str:
        """The robot's name in the file."""
        return self._native.name

    @property
    def link_names(self) -> list[str]:
        """All links, in the file's order."""
        return self._native.link_names

    @property
    def root(self) -> str:
        """The link that is no joint's child."""
        return self.link_names[self._native.root]

    @property
    def joint_names(self) -> list[str]:
        """The joints that take a position, in the file's order: those that move, and mimic no other."""
        return self._native.joint_names

    @property
    def limits(self) -> NDArray[numpy.float64]:
        """(J, 2): the lowest and highest position of each of those, or infinities. They are not enforced."""
        known = dict(self._native.limits)
        return numpy.reshape([known.get(name, (-numpy.inf, numpy.inf)) for name in self.joint_names], (-1, 2))

    def poses(
        self, positions: Mapping[str, float] | Any = None, base: Any = None
    ) -> dict[str, NDArray[numpy.float64]]:
        """The 4 x 4 map from each link's frame to the world, by name.

        Args:
            positions: Radians or metres, as (J,) in the order of `joint_names`, or some by name and the
                others zero.
            base: The 4 x 4 pose of the root.
        """
        if positions is None or isinstance(positions, Mapping):
            values = self._native.positions(list((positions or {}).items()))
        else:
            values = numbers("positions", positions, len(self.joint_names)).tolist()
        poses = numpy.array(self._native.poses(values, matrix("base", base)))
        return dict(zip(self.link_names, poses, strict=True))

    def meshes(
        self,
        purpose: Literal["visual", "collision"] = "visual",
        *,
        packages: Sequence[Path] | Path = (),
        device: Any = None,
        like: Any = None,
    ) -> LinkMeshes:
        """Loads the links' shapes. `packages` are further folders in which to look for `package://` paths.

        `device` and `like` are those of `any3d.cloud.read`.
        """
        home = Home("like", like, device)
        folders = [packages] if isinstance(packages, str | PathLike) else list(packages)
        made = LinkMeshes._of(self._native.meshes(home.queue, purpose, folders), home)
        made._links = self.link_names
        return made


class LinkMeshes(Resident[_native.LinkMeshes]):
    """A robot's meshes on a device. It never changes."""

    _links: list[str]

    def __init__(self) -> None:
        raise TypeError("LinkMeshes come from `KinematicChain.meshes`")

    def __repr__(self) -> str:
        return f"<LinkMeshes of {len(self.unposed)} links on {self.device}>"

    @property
    def unposed(self) -> dict[str, TriangleMesh]:
        """The mesh of each link that has one, in the link's frame."""
        meshes = zip(self._links, self._native.unposed, strict=True)
        return {link: TriangleMesh._of(mesh, self._home) for link, mesh in meshes if mesh is not None}

    def posed(self, poses: Mapping[str, Any]) -> dict[str, TriangleMesh]:
        """The same at the poses that `KinematicChain.poses` gives."""
        return {link: mesh.transformed(_pose(poses, link)) for link, mesh in self.unposed.items()}

    def posed_whole(self, poses: Mapping[str, Any]) -> TriangleMesh:
        """The whole robot at those poses, as one mesh."""
        matrices = [_pose(poses, link) for link in self._links]
        return TriangleMesh._of(self._native.posed_whole(matrices), self._home)


def _pose(poses: Mapping[str, Any], link: str) -> Any:
    if not isinstance(poses, Mapping) or link not in poses:
        raise ValueError(f"`poses` must map each link's name to its pose, but has no {link!r}")
    return matrix("poses", poses[link])
