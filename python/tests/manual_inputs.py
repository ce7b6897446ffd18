"""Small stand-ins for the files and the variables that the manual's examples take as given."""

import gzip
import json
import re
import struct
import zipfile
from pathlib import Path

import clouds
import frames
import numpy as np
import test_training
import torch

import any3d
from any3d import cloud, image, mesh


def ball(shape):
    """A density that falls from 1 in the middle to 0 at the faces."""
    squares = sum(axis**2 for axis in np.meshgrid(*(np.linspace(-1, 1, n) for n in shape), indexing="ij"))
    return (1 - squares).clip(0).astype("f4")


def nifti(path):
    header = bytearray(352)
    struct.pack_into("<i36x8h14x2h2x9f", header, 0, 348, 3, 16, 16, 16, 1, 1, 1, 1, 16, 32, *[1] * 8, 352)
    header[344:347] = b"n+1"
    path.write_bytes(gzip.compress(header + (500 * ball([16] * 3)).tobytes()))


def sky(path):
    path.write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + bytes([100, 120, 160, 128]) * 8)


def capture(folder):
    folder.mkdir()
    poses = {f"{nth}.png": test_training.camera_to_world(nth) for nth in range(test_training.PHOTOS)}
    for name, pose in poses.items():
        image.write(folder / name, test_training.photo(pose))
    views = [{"file_path": name, "transform_matrix": pose.tolist()} for name, pose in poses.items()]
    (folder / "transforms.json").write_text(json.dumps({"fl_x": test_training.FOCAL, "frames": views}))


def splats(path, **fields):
    """On the ball that the capture shows."""
    means = np.random.default_rng(0).normal(size=(1000, 3))
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    quats = np.stack([1 + means[:, 2], -means[:, 1], means[:, 0], np.zeros(1000)], axis=1)
    parts = means, quats, np.full((1000, 3), -2.3), np.full(1000, 4), means[:, None]
    any3d.write_splats(path, any3d.SplatCloud(*(part.astype("f4") for part in parts), **fields))


def sog(path):
    codebook = np.linspace(-3, 1, 256).tolist()
    meta = {name: {"files": ["pixels.png"] * 2, "codebook": codebook} for name in ("quats", "scales", "sh0")}
    meta |= {"version": 2, "count": 16, "means": {"files": ["pixels.png"] * 2, "mins": -1, "maxs": 1}}
    pixels = np.random.default_rng(0).integers([64, 64, 64, 252], [192, 192, 192, 256], (4, 4, 4))
    image.write(path.with_name("pixels.png"), pixels.astype("u1"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("meta.json", json.dumps(meta))
        archive.write(path.with_name("pixels.png"), "pixels.png")


def recording(folder):
    """Three frames of a room's corner, in Redwood's layout."""
    log = ""
    for nth in range(3):
        pose = clouds.pose([0, 0.3 * nth, 0], [0.004 * nth, 0, 0])
        depth, color = frames.corner(pose)
        for part in ("depth", "color"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        image.write_depth(folder / f"depth/{nth}.png", depth)
        image.write(folder / f"color/{nth}.jpg", color)
        log += f"{nth} {nth} {nth + 1}\n" + "".join(" ".join(map(str, row)) + "\n" for row in pose)
    (folder / "trajectory.log").write_text(log)
    image.write_camera(folder / "camera.json", frames.CAMERA)


def arm(path):
    path.write_text("""<robot name="panda"><link name="base"/>
        <link name="panda_hand"><collision><geometry><box size="0.2 0.2 0.2"/></geometry></collision></link>
        <joint name="panda_joint4" type="continuous"><parent link="base"/><child link="panda_hand"/></joint>
        </robot>""")


def ground(path, pose=clouds.NEAR, offset=0):
    cloud.write(path, clouds.undone(clouds.hills(3000, noise=0.002), pose) + offset)


PROGRAM = "import cupoch\nassert cupoch.geometry.TriangleMesh.create_box().get_surface_area() == 6\n"

# A pattern for the names, and what writes such a file.
FILES = {
    r"scan\.nii\.gz": nifti,
    r"head\.raw": lambda path: (3000 * ball([93, 64, 64])).astype("<u2").tofile(path),
    r"scan\.(ply|pcd|csv)": lambda path: cloud.write(path, clouds.hills(3000) * np.float32([2.5, 2.5, 0.5])),
    r"(target|probe)\.ply": ground,
    r"source\.ply": lambda path: ground(path, clouds.FAR),
    r"(scan|survey|target)\.laz": lambda path: ground(path, offset=clouds.SURVEY),
    r"source\.laz": lambda path: ground(path, clouds.FAR, clouds.SURVEY),
    r"\w+\.(glb|obj|stl)|(bone|city)\.ply": lambda path: mesh.write(path, mesh.shapes.torus()),
    r"\w+\.hdr": sky,
    r"garden|capture": capture,
    r"scene\.(ply|spz)": splats,
    r"surfels\.ply": lambda path: splats(path, kind="surfels"),
    r"scene\.sog": sog,
    r"office|recording": recording,
    r"camera\.json": lambda path: recording(path.parent),
    r"left\.png": lambda path: image.write(path, np.roll(wall(), 5, axis=1)),
    r"right\.png": lambda path: image.write(path, wall()),
    r"panda\.urdf": arm,
    r"program\.py": lambda path: path.write_text(PROGRAM),
}


def wall():
    return np.random.default_rng(0).integers(0, 256, (480, 640), "u1")


def write_files(code):
    """Makes those that the code names and that do not exist yet, in the working directory."""
    for name in sorted(set(re.findall(r"[\w.]+", code))):
        for pattern, write in FILES.items():
            if re.fullmatch(pattern, name) and not Path(name).exists():
                write(Path(name).absolute())


def variables(page):
    if page == "README.md":
        means = torch.rand(50, 3) + torch.tensor([0, 0, 4])
        return {
            "any3d": any3d,
            "volume": ball([16] * 3),
            **{"means": means, "quats": torch.rand(50, 4), "scales": torch.rand(50, 3) / 5},
            **{"opacities": torch.rand(50), "colors": torch.rand(50, 3), "w": 32, "h": 24},
            **{"viewmats": torch.eye(4)[None], "Ks": torch.tensor([[[30.0, 0, 16], [0, 30, 12], [0, 0, 1]]])},
            **{"origins": [[7.3, 7.4, -1], [30, 0, 0]], "directions": [0, 0, 1]},
        }
    if page == "docs/python-rgbd.md":
        millimetres = np.full((480, 640), 1500, "u2")
        last_frame = image.Rgbd(millimetres / 1000, wall(), device="auto")
        poses = {"pose": np.eye(4), "last_pose": np.eye(4)}
        return {"millimetres": millimetres, "rgb": np.dstack([wall()] * 3), "last_frame": last_frame, **poses}
    return {}
