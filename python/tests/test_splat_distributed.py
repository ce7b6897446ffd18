"""Two ranks, each with a share of the splats and of the cameras, against one process with all of both."""

import datetime
import os
import sys

import pytest
import torch
from splat_reference.compare import SPLATS, TRAINED, assert_images, assert_near, loss, render
from splat_reference.scenes import only, scene, with_backgrounds

from any3d import splat

RANKS, CAMERAS_EACH = 2, 2
SHARDS = slice(0, 23), slice(23, None)
PER_CAMERA = ("viewmats", "Ks", "backgrounds")
CASES = [f"{layout}-{kind}" for layout in ("unpacked", "packed") for kind in ("plain", "harmonics", "hidden")]


def whole(case):
    layout, kind = case.split("-")
    colors = (9, 3) if kind == "harmonics" else (3,)
    arguments = with_backgrounds(scene(70, RANKS * CAMERAS_EACH, colors=colors))
    if kind == "harmonics":
        arguments |= {"sh_degree": 2, "render_mode": "RGB+ED", "rasterize_mode": "antialiased"}
    if kind == "hidden":
        # The first rank has nothing to send.
        arguments["opacities"][SHARDS[0]] = 0
    return arguments | {"packed": layout == "packed"}


def cameras_of(rank):
    return slice(rank * CAMERAS_EACH, (rank + 1) * CAMERAS_EACH)


def share(arguments, rank):
    cameras = {name: arguments[name][cameras_of(rank)] for name in PER_CAMERA}
    return only(arguments, SHARDS[rank]) | cameras | {"distributed": True}


def run_rank(rank, device, folder):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    torch.distributed.init_process_group(
        "gloo", (folder / "store").as_uri(), datetime.timedelta(seconds=120), RANKS, rank
    )
    results = {}
    for case in CASES:
        found = render(splat.rasterization, share(whole(case), rank), device, (*TRAINED, "viewmats"))
        loss(*found.images).backward()
        results[case] = {name: found.inputs[name].grad for name in (*SPLATS, "viewmats", "backgrounds")}
        results[case]["images"] = [image.detach() for image in found.images]
        results[case]["means2d"] = found.rows(found.meta["means2d"].grad)
        results[case]["n_cameras"] = found.meta["n_cameras"]
    with pytest.raises(ValueError, match="absgrad"):
        render(splat.rasterization, share(whole(CASES[0]), rank) | {"absgrad": True}, device)
    torch.save(results, folder / f"{rank}.pt")
    torch.distributed.destroy_process_group()


def test_two_ranks_match_one_process(device, tmp_path):
    torch.multiprocessing.spawn(run_rank, (device, tmp_path), nprocs=RANKS)
    results = [torch.load(tmp_path / f"{rank}.pt") for rank in range(RANKS)]
    for case in CASES:
        expected = render(
            splat.rasterization, whole(case) | {"packed": False}, device, (*TRAINED, "viewmats")
        )
        images = [[image[cameras_of(rank)] for image in expected.images] for rank in range(RANKS)]
        sum(loss(*each) for each in images).backward()
        for rank, shard in enumerate(SHARDS):
            found, label = results[rank][case], f"{case}, rank {rank}"
            assert_images(found["images"], images[rank])
            for name in SPLATS:
                assert_near(found[name], expected.inputs[name].grad[shard], f"{label}: {name}")
            for name in ("viewmats", "backgrounds"):
                assert_near(found[name], expected.inputs[name].grad[cameras_of(rank)], f"{label}: {name}")
            # Densification needs each rank's own splats, as every rank's cameras see them.
            visible = (expected.meta["radii"][:, shard] > 0).all(-1)
            assert_near(
                found["means2d"], expected.meta["means2d"].grad[:, shard][visible], f"{label}: means2d"
            )
            assert found["n_cameras"] == CAMERAS_EACH
