"""Images, RGB-D frames and laser scans, with the same results on every device.

>>> import numpy
>>> from any3d.image import Image, Intrinsics, Rgbd
>>> millimetres = Image(numpy.array([[2000, 0], [0, 1000]], "uint16"))
>>> Rgbd(millimetres.to_depth(1000)).to_cloud(Intrinsics(2, 2, 1, 1, 0.5, 0.5)).points.tolist()
[[-1.0, -1.0, 2.0], [0.5, 0.5, 1.0]]
"""

from any3d.image._camera import KINECT2_COLOR, KINECT2_DEPTH, PRIME_SENSE, Intrinsics
from any3d.image._files import (
    from_ros,
    read,
    read_camera,
    read_depth,
    read_rgbd,
    to_ros,
    write,
    write_camera,
    write_depth,
)
from any3d.image._image import Bilateral, Image
from any3d.image._rgbd import Rgbd
from any3d.image._scans import LaserScans, Scan, Slicing

__all__ = [
    "KINECT2_COLOR",
    "KINECT2_DEPTH",
    "PRIME_SENSE",
    "Bilateral",
    "Image",
    "Intrinsics",
    "LaserScans",
    "Rgbd",
    "Scan",
    "Slicing",
    "from_ros",
    "read",
    "read_camera",
    "read_depth",
    "read_rgbd",
    "to_ros",
    "write",
    "write_camera",
    "write_depth",
]
