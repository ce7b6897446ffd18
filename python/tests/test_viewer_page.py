"""`any3d view` in Chromium. Each file has a colour of its own, by which it is found in the picture."""

# Fixtures are imported, and then named as arguments.
# ruff: noqa: F811

import imageio.v3 as iio
import numpy as np
import pytest
from browser import Command, visit  # noqa: F401
from playwright.sync_api import expect

import any3d

RED, GREEN, BLUE = range(3)


def write_ply(path, columns, faces=()):
    header = ["ply", "format ascii 1.0", f"element vertex {len(columns['x'])}"]
    header += [
        f"property {'uchar' if name in ('red', 'green', 'blue') else 'double'} {name}" for name in columns
    ]
    header += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header"]
    rows = [*zip(*columns.values(), strict=True), *((3, *face) for face in faces)]
    path.write_text("\n".join([*header, *(" ".join(map(str, row)) for row in rows), ""]))
    return path


def columns(points, channel):
    colors = np.tile(20 + 220 * np.eye(3, dtype=int)[channel], (len(points), 1))
    return dict(zip(["x", "y", "z", "red", "green", "blue"], [*points.T, *colors.T], strict=True))


def sphere(count):
    points = np.random.default_rng(0).normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """In a square that faces +z: an octahedron and a cloud above, and a volume and splats below."""
    folder, axes = tmp_path_factory.mktemp("files"), np.vstack([np.eye(3), -np.eye(3)])
    faces = [(x, y, z) for x in (0, 3) for y in (1, 4) for z in (2, 5)]
    mesh = write_ply(folder / "mesh.ply", columns(12 * axes + [12, 42, 12], RED), faces)
    ball = sphere(400)
    cloud = write_ply(folder / "cloud.ply", columns(10 * ball + [42, 42, 12], GREEN) | {"heat": ball[:, 1]})
    radius = np.linalg.norm(np.indices((25, 25, 25)) - 12, axis=0)
    np.save(folder / "volume.npy", (12 - radius).clip(0).astype("f4"))
    parts = [9 * ball + [42, 12, 12], np.ones((400, 4)), np.zeros((400, 3)), np.full(400, 3)]
    parts.append(np.tile([-1.6, -1.6, 1.6], (400, 1, 1)))
    any3d.write_splats(folder / "splats.ply", any3d.SplatCloud(*(part.astype("f4") for part in parts)))
    return {"mesh": mesh, "cloud": cloud, "volume": folder / "volume.npy", "splats": folder / "splats.ply"}


def where(picture, channel):
    return picture[..., channel] > 50 + np.delete(picture, channel, axis=-1).max(axis=-1)


def centre(picture, channel):
    """In shares of the picture."""
    rows, across = np.nonzero(where(picture, channel))
    return np.array([across.mean() / picture.shape[1], rows.mean() / picture.shape[0]])


def area(picture):
    """The pixels that differ from the background, which each row starts with."""
    return (abs(picture - picture[:, :1]).max(axis=-1) > 25).sum()


def camera(command):
    found = command.ask("state", {})["camera"]
    return {name: np.array(value) for name, value in found.items()}


def distance(command):
    now = camera(command)
    return np.linalg.norm(now["eye"] - now["target"])


def test_four_kinds_show_together_and_each_can_be_hidden(visit, files):
    with Command("view", *files.values()) as command, visit(command.address) as page:
        whole = page.picture()
        red, green, blue = (centre(whole, channel) for channel in (RED, GREEN, BLUE))
        assert red[0] < green[0] and green[1] < blue[1]
        expect(page.page.locator("#device")).to_contain_text("cpu")
        expect(page.page.locator("#time")).to_contain_text("ms a frame")

        before = whole
        for name in ["volume.npy", "splats.ply", "cloud.ply", "mesh.ply"]:
            page.label(f"Show {name}").click()
            after = page.picture()
            assert area(after) < area(before) - 200, name
            before = after
        assert area(before) == 0
        for path in files.values():
            page.label(f"Show {path.name}").press("Space")
        assert np.array_equal(page.picture(), whole)

        with page.page.expect_download() as download:
            page.label("Save a picture").click()
        assert download.value.suggested_filename == "mesh.png"
        saved = iio.imread(download.value.path(), extension=".png")
        assert saved.shape == whole.shape and abs(saved - whole).mean() < 1.5

        assert command.interrupt() == 0
        expect(page.page.get_by_role("alert")).to_contain_text("has stopped")


def test_the_mouse_and_the_keys_move_the_camera(visit, files):
    with Command("view", files["mesh"], files["cloud"]) as command, visit(command.address) as page:
        first, start, height = page.picture(), camera(command), page.canvas.bounding_box()["height"]
        x, y = page.place(0.1, 0.1)
        page.drag((x, y), (x + height * 2 / 3, y))
        turned, now = page.picture(), camera(command)
        assert centre(first, RED)[0] < centre(first, GREEN)[0]
        assert centre(turned, RED)[0] > centre(turned, GREEN)[0]
        half_turn = (start["eye"] - start["target"]) * [-1, 1, -1]
        np.testing.assert_allclose(now["eye"] - now["target"], half_turn, atol=1)

        page.drag((x, y), (x, y + 0.2 * height), "right")
        assert centre(page.picture(), RED)[1] - centre(turned, RED)[1] == pytest.approx(0.2, abs=0.04)
        page.label("Fit to view").click()
        fitted, far = page.picture(), distance(command)
        assert centre(fitted, RED)[1] == pytest.approx(0.5, abs=0.12)

        page.page.mouse.dblclick(*page.place(*centre(fitted, RED)))
        assert centre(page.picture(), RED) == pytest.approx([0.5, 0.5], abs=0.03)
        assert abs(camera(command)["target"] - [12, 42, 12]).sum() == pytest.approx(12, abs=0.3)

        near, far = page.picture(), distance(command)
        for _ in range(3):
            page.canvas.press("-")
        assert where(page.picture(), RED).sum() < 0.6 * where(near, RED).sum()
        page.page.mouse.move(*page.place(0.5, 0.5))
        page.page.mouse.wheel(0, -300)
        page.page.wait_for_selector('#view[aria-busy="true"]')
        page.picture()
        assert distance(command) == pytest.approx(far / 0.85**3 * np.exp(-0.5))

        page.label("Up axis").select_option("+X")
        page.picture()
        page.canvas.press("f")
        upright = page.picture()
        assert centre(upright, GREEN)[1] < centre(upright, RED)[1] - 0.1


def test_pages_share_styles_but_not_cameras_and_a_reload_keeps_the_view(visit, files):
    with Command("view", files["mesh"], files["cloud"]) as command, visit(command.address) as page:
        first = page.picture()
        with visit(command.address) as other:
            other.picture()
            other.drag(other.place(0.1, 0.1), other.place(0.3, 0.3))
            moved = other.picture()
            other.page.reload()
            assert np.array_equal(other.picture(), moved)
            other.label("Show mesh.ply").click()
            expect(page.label("Show mesh.ply")).to_have_attribute("aria-pressed", "false")
        now = page.picture()
        assert not where(now, RED).any()
        assert centre(now, GREEN) == pytest.approx(centre(first, GREEN), abs=0.005)
        assert centre(now, GREEN) != pytest.approx(centre(moved, GREEN), abs=0.02)


def test_touch_on_a_phone(visit, files):
    phone = {"size": (300, 340), "device_scale_factor": 1.5, "has_touch": True, "is_mobile": True}
    with Command("view", files["mesh"]) as command, visit(command.address, **phone) as page:
        first, start, far = page.picture(), camera(command), distance(command)
        assert first.shape[1] == 450

        page.touch([(0.2, 0.5), (0.35, 0.5)], [(0.8, 0.5), (0.65, 0.5)])
        small = page.picture()
        assert distance(command) == pytest.approx(2 * far, rel=0.02)
        assert where(small, RED).sum() == pytest.approx(where(first, RED).sum() / 4, rel=0.25)

        page.touch([(0.3, 0.4), (0.3, 0.6)], [(0.7, 0.4), (0.7, 0.6)])
        assert centre(page.picture(), RED) - centre(small, RED) == pytest.approx([0, 0.2], abs=0.03)
        before = camera(command)
        page.touch([(0.5, 0.5), (0.5, 0.65)])
        page.picture()
        now = camera(command)
        assert (
            np.array_equal(now["target"], before["target"])
            and now["eye"][1] > before["eye"][1] > start["eye"][1]
        )

        page.page.get_by_role("button", name="Controls").tap()
        expect(page.label("Show mesh.ply")).to_be_in_viewport()
        expect(page.page.locator("#time")).to_be_in_viewport(ratio=1)
        assert page.page.evaluate("document.documentElement.scrollWidth") == 300


def test_the_level_and_the_transfer_function_change_a_volume(visit, files):
    with Command("view", files["volume"]) as command, visit(command.address) as page:
        first = page.picture()
        assert area(first) > 1000 and not where(first, GREEN).any()
        plot = page.page.locator(".plot").bounding_box()
        low = plot["x"] + 0.04 * plot["width"]
        page.drag((low, plot["y"] + 50), (low, plot["y"] + 1))
        page.label("Stop colour").fill("#00ff00")
        assert where(page.picture(), GREEN).sum() > area(first)
        page.label("Remove the stop").click()
        assert abs(page.picture() - first).mean() < 0.5

        page.label("Show as").select_option("Iso-surface")
        slider, areas = page.label("Iso level", exact=True).bounding_box(), []
        place = [(slider["x"] + share * slider["width"], slider["y"] + 10) for share in (0.5, 0.25, 0.75)]
        page.page.mouse.move(*place[0])
        page.page.mouse.down()
        for end in place[1:]:
            page.page.mouse.move(*end, steps=3)
            radius = 12 - float(page.label("Iso level, exactly").input_value())
            # A ball's outline, for a camera at this distance. The button is still down.
            areas.append((area(page.picture()), radius**2 / (distance(command) ** 2 - radius**2)))
        (large, large_wanted), (small, small_wanted) = areas
        assert large > 5 * small and large / small == pytest.approx(large_wanted / small_wanted, rel=0.15)


def test_points_take_a_size_and_colours_and_names_stay_text(visit, files, tmp_path):
    name = "<img src=x onerror=alert(1)> &amp; <b>.ply"
    (tmp_path / name).write_bytes(files["cloud"].read_bytes())
    with Command("view", tmp_path / name, files["mesh"]) as command, visit(command.address) as page:
        expect(page.page.locator("#objects b")).to_have_text([name, "mesh.ply"])
        assert page.page.title().startswith(name) and page.page.locator("img").count() == 0

        first = page.picture()
        page.label("Point size, exactly").fill("6")
        page.page.keyboard.press("Enter")
        assert where(page.picture(), GREEN).sum() > 3 * where(first, GREEN).sum()

        page.label("Colour by").last.select_option("Normal")
        normals = page.picture()[where(first, RED)]
        assert len(np.unique(normals // 64, axis=0)) > 2 and where(normals, RED).mean() < 0.5
        page.label("Show mesh.ply").click()
        page.label("Colour by").first.select_option("heat")
        page.label("Colour map").first.select_option("Coolwarm")
        heat = page.picture()
        assert centre(heat, RED)[1] < centre(heat, BLUE)[1] - 0.1

        page.label("Stop the viewer").click()
        assert command.process.wait(60) == 0
