"""The viewer in the browser, and pictures from it that need none."""

from any3d.viewer._camera import Capture, Viewpoint
from any3d.viewer._style import Style
from any3d.viewer._view import view
from any3d.viewer._viewer import Viewer

__all__ = ["Capture", "Style", "Viewer", "Viewpoint", "view"]
