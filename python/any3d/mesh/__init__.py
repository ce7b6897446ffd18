"""Triangle meshes and line sets, with the same results on every device.

>>> from any3d.mesh import shapes
>>> brick = shapes.cuboid(1, 2, 3)
>>> brick.area(), brick.volume(), len(brick.sample(1000))
(22.0, 6.0, 1000)
"""

from any3d.mesh import shapes
from any3d.mesh._files import read, read_lines, write
from any3d.mesh._lines import LineSet
from any3d.mesh._mesh import TriangleMesh

__all__ = ["LineSet", "TriangleMesh", "read", "read_lines", "shapes", "write"]
