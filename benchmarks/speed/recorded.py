"""The peers' times under driver 580 and PyTorch 2.11, by peer and by work. Most are from `baselines.md`."""

CARD = "NVIDIA H100 80GB HBM3"

_FIELDS = ("blob 256³", "blob 512³", "gyroid 256³", "gyroid 512³")
_GARDENS = ("111,785", "1,006,065", "5,477,465")
# Forward, and with the backward pass.
_SPLATTING = {
    "3DGS": [(1.36, 3.51), (1.89, 5.29), (3.57, 9.54)],
    "3DGS, packed": [(1.49, 4.04), (2.14, 6.04), (3.98, 11.2)],
    "2DGS": [(3.57, 11.2), (14.9, 35.8), (26.4, 62.8)],
    "3DGUT": [(1.77, 6.62), (2.67, 9.83), (4.81, 17.1)],
}


def _meshing(*times: float) -> dict[str, float]:
    pairs = list(zip(_FIELDS, times, strict=True))
    return {f"{way}: {field}": ms for way in ("marching cubes", "torchmcubes drop-in") for field, ms in pairs}


MILLISECONDS = {
    "diso": _meshing(0.397, 2.01, 0.756, 3.70),
    "torchmcubes": _meshing(1.51, 9.61, 3.98, 18.5),
    "torch.sort": {"sort 16,777,216 pairs": 0.95},
    # 1.5.3
    "gsplat": {
        **{
            f"{method}: {count} splats, {passes}": ms
            for method, gardens in _SPLATTING.items()
            for count, times in zip(_GARDENS, gardens, strict=True)
            for passes, ms in zip(("forward", "with backward"), times, strict=True)
        },
        "any3d train: mcmc, 7,000 steps": 56_500,
        "any3d train: mcmc, 30,000 steps": 333_500,
        "gsplat drop-in: mcmc, 7,000 steps": 56_500,
        "gsplat drop-in: default, 7,000 steps": 52_100,
    },
    # 0.2.11
    "cupoch": {
        "hills 1M: voxel_down_sample(0.02)": 1.12,
        "hills 1M: estimate_normals, 30 neighbours": 26.9,
        "hills 1M: remove_statistical_outlier(20, 2.0)": 18.2,
        "hills 1M: remove_radius_outlier(10, 0.02)": 11.2,
        "hills 1M: point-to-point ICP, 30 iterations": 54.7,
        "hills 1M: point-to-plane ICP, 30 iterations": 50.3,
        "lidar 65k: estimate_normals, 30 neighbours": 6.66,
        "lidar 65k: point-to-point ICP, 30 iterations": 32.6,
        "lidar 65k: point-to-plane ICP, 30 iterations": 40.3,
        "lidar 65k: cluster_dbscan(0.3, 10)": 741,
        "rgbd: integrate one frame, 512^3": 0.73,
        "rgbd: extract_triangle_mesh, 512^3": 3.93,
    },
    # That of pynari 1.2.9, on OptiX.
    "barney": {
        work: ms
        for scene, ms in {"terrain": 1008, "spheres": 845, "volume": 133}.items()
        for work in (f"render {scene}: one bounce", f"ANARI: {scene}")
    },
}
