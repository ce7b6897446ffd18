"""Models and pictures in files, against the command and other readers."""

import subprocess
import sys

import imageio.v3 as imageio
import numpy as np
import pytest

import any3d
from any3d.mesh import shapes
from any3d.render import Camera, Geometry, Light, Material, Model, Scene, Surface

SIZE = 48, 32


@pytest.fixture
def ring(tmp_path):
    any3d.mesh.write(tmp_path / "ring.ply", shapes.torus())
    return tmp_path / "ring.ply"


@pytest.mark.parametrize("name", ["meshes/spot_triangulated.obj", "scenes/BoxTextured.glb"])
def test_a_model_is_drawn_as_the_command_draws_it(data, tmp_path, name):
    options = ["--size", "48x32", "--samples", "4", "--background", "white", "--device", "cpu"]
    command = [sys.executable, "-m", "any3d", "render", data / name, "-o", tmp_path / "wanted.png", *options]
    subprocess.run(command, check=True)
    frame = Model(data / name, device="cpu").render(size=SIZE, samples=4, background=1, max_indirect=10)
    frame.write(tmp_path / "found.png")
    found, wanted = (imageio.imread(tmp_path / f"{stem}.png") for stem in ("found", "wanted"))
    assert found.std() > 10
    np.testing.assert_array_equal(found, wanted)
    np.testing.assert_allclose(frame.srgb[..., :3], found, atol=1)


def test_a_model_mixes_with_other_objects(device, ring):
    ball, model = Geometry.spheres([[0, 0, 0]], 0.3), Model(ring, color=(1, 0, 0), flat=True, device=device)
    found, wanted = (
        Scene([own, ball], [Light.ambient()]).render(
            model.camera(SIZE), SIZE, 4, channels=["depth", "albedo"]
        )
        for own in (model, Surface(Geometry.mesh(shapes.torus()), Material((1, 0, 0))))
    )
    assert 0.1 < np.isfinite(found.depth).mean() < 0.9
    np.testing.assert_allclose(found.depth, wanted.depth, rtol=1e-4)
    np.testing.assert_allclose(found.albedo, wanted.albedo, atol=1e-3)
    assert not model.scene(model.camera(), "own").render(size=SIZE, samples=1).color[..., :3].any()


def test_a_panorama_that_is_written_comes_back_as_a_sky(tmp_path):
    rows, columns = np.mgrid[:16, :32]
    image = np.dstack([1 + rows, 2 + np.sin(columns * np.pi / 16), 0 * rows + 0.5])

    def panorama(sky):
        return Scene([], [Light.sky(sky)]).render(Camera.panoramic((0, 0, 0), (0, 0, -1)), (32, 16))

    panorama(image).write(tmp_path / "sky.exr", exposure=1)
    np.testing.assert_allclose(panorama(tmp_path / "sky.exr").color[2:-2, :, :3], 2 * image[2:-2], rtol=0.02)


def test_transparency_is_written_where_the_format_has_it(ring, tmp_path):
    frame = Model(ring).render(size=SIZE, samples=4)
    frame.write(tmp_path / "ring.png")
    frame.write(tmp_path / "ring.jpg")
    np.testing.assert_allclose(imageio.imread(tmp_path / "ring.png")[..., 3], frame.srgb[..., 3], atol=1)
    assert imageio.imread(tmp_path / "ring.jpg").shape == (32, 48, 3)


def test_errors_name_the_file_or_the_argument(ring, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.obj"):
        Model(tmp_path / "absent.obj")
    with pytest.raises(ValueError, match="`radius` must be"):
        Model(ring, radius=-1)
    with pytest.raises(ValueError, match="`lights` must be one of"):
        Model(ring).scene(Camera((0, 0, 5)), "sun")
    with pytest.raises(ValueError, match="no background but an opaque colour"):
        Model(ring).render(size=SIZE, samples=1, background=np.ones((2, 2, 3))).write(tmp_path / "ring.png")
