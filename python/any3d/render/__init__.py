"""A path tracer for surfaces and volumes. Colours are linear, and angles are in radians.

>>> from any3d import render
>>> ball = render.Surface(render.Geometry.spheres([[0, 0, 0]]), render.Material.matte(0.5))
>>> frame = render.Scene([ball], [render.Light.ambient(1)]).render(size=(32, 32), samples=16)
>>> [round(part, 3) for part in frame.color[16, 16].tolist()]
[0.5, 0.5, 0.5, 1.0]
"""

from any3d.render._camera import Camera
from any3d.render._field import Field
from any3d.render._frame import Channel, Frame, Picture
from any3d.render._geometry import Geometry
from any3d.render._group import Group, Instance, Isosurface, Surface, Volume
from any3d.render._light import Light
from any3d.render._material import Material, Texture
from any3d.render._model import Model
from any3d.render._scene import Scene

__all__ = [
    "Camera",
    "Channel",
    "Field",
    "Frame",
    "Geometry",
    "Group",
    "Instance",
    "Isosurface",
    "Light",
    "Material",
    "Model",
    "Picture",
    "Scene",
    "Surface",
    "Texture",
    "Volume",
]
