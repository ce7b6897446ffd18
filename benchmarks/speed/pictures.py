"""The path tracer, directly and through ANARI, and the viewer."""

import os
from collections.abc import Iterator
from importlib.metadata import version

import numpy as np

import any3d
from any3d.render import Camera, Field, Frame, Geometry, Group, Light, Material, Scene, Surface, Volume
from harness import Absent, figure
from inputs import gyroid
from speed.bench import Bench, Limit, Peer, Row, matches, require

WIDTH, HEIGHT = 1920, 1080
# What a frame must read of each: a splat's shape, a position, and a face with half of a vertex.
VIEWED_BYTES = {"splats": 44, "points": 12, "triangles": 18}
TRACED_BYTES = {"terrain": 18 * 2_000_000, "spheres": 12 * 1_000_000, "volume": 4 * 256**3}


def terrain() -> Geometry:
    side = 1001
    y, x = np.mgrid[-2 : 2 : side * 1j, -2 : 2 : side * 1j]
    z = 0.15 * np.sin(9 * x) * np.sin(11 * y) + 0.02 * np.sin(70 * x + 50 * y)
    cells = side * np.arange(side - 1)[:, None] + np.arange(side - 1)
    faces = cells.reshape(-1, 1, 1) + np.array([[0, 1, side], [1, side + 1, side]])
    return Geometry.mesh(np.dstack([x, y, z]).reshape(-1, 3), faces.reshape(-1, 3))


def spheres() -> Geometry:
    centers = np.random.default_rng(0).uniform((-2, -2, -0.5), (2, 2, 0.3), (1_000_000, 3))
    return Geometry.spheres(centers, 0.006)


def haze() -> Volume:
    values = gyroid(np.linspace(-8, 8, 256, dtype="f4")).T / 3 + 0.5
    ramp = np.linspace(0, 1, 64)
    colors = np.column_stack([ramp, np.full(64, 0.6), 1 - ramp])
    opacities = np.maximum(0.9 * (4 * ramp - 3), 0)
    field = Field.regular(values, spacing=2 / 255, origin=(-1, -1, -1.5))
    return Volume(field, colors, -np.log1p(-opacities) / 0.1, range=(0, 1))


def samples(bench: Bench) -> int:
    """A CPU has no peer here, and would take minutes over each frame of 64."""
    return 1 if bench.on_cpu else 64


def rate(bench: Bench, ms: float) -> str:
    return f"{figure(WIDTH * HEIGHT * samples(bench) / ms / 1e3)} M paths/s at {samples(bench)} a pixel"


def frame_limit(bench: Bench, scene: str) -> Limit | None:
    return bench.moving(TRACED_BYTES[scene] + 4 * WIDTH * HEIGHT, "the scene read, a frame written")


def path_tracing(bench: Bench) -> Iterator[Row]:
    """The scenes of `anari_scenes.py`. A frame's time includes reading it back."""
    lights = [Light.directional((-1, -1, -1.5), 2.0), Light.ambient(0.3)]
    matte = Material.matte((0.8, 0.6, 0.4))
    shown = {"terrain": Surface(terrain(), matte), "spheres": Surface(spheres(), matte), "volume": haze()}
    for name, thing in shown.items():

        def build(thing: Surface | Volume = thing) -> Scene:
            return Scene([Group([thing])], lights, device=bench.device)

        yield bench.row(
            f"render {name}: build the scene", build, limit=bench.moving(TRACED_BYTES[name], "the scene read")
        )
        scene = build()
        for bounces, words in {1: "one bounce", 4: "four bounces"}.items():
            frame = Frame(scene, Camera((0, 0, 2.5)), (WIDTH, HEIGHT), bounces=bounces, background=0.0)
            row = bench.row(
                f"render {name}: {words}",
                lambda frame=frame: frame.restart().accumulate(samples(bench)).srgb,
                {"barney": None} if bounces == 1 and not bench.on_cpu else {},
                limit=frame_limit(bench, name),
            )
            row.result = rate(bench, row.ms)
            yield row


def through_anari(bench: Bench) -> Iterator[Row]:
    require("pynari", "PIL")
    script, folder = bench.script("anari_scenes.py"), any3d.anari_library_dir()
    if not (folder / "libanari_library_any3d.so").exists():
        raise Absent("this build of any3d has no ANARI library")
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, [str(folder), os.getenv("LD_LIBRARY_PATH")]))

    def frames(library: str) -> list[tuple[str, str, str]]:
        output = bench.python(script, library, WIDTH, HEIGHT, samples(bench))
        return matches(r"^(\w+) +first frame +(\d+) ms +later +([\d.]+) ms", output)

    ours = frames("any3d")
    # Later wheels of pynari have no barney that runs on a GPU.
    has_barney = not bench.on_cpu and version("pynari") == "1.2.9"
    theirs = {scene: float(ms) for scene, _, ms in frames("barney")} if has_barney else {}
    for scene, first, ms in ours:
        peers = [] if bench.on_cpu else [Peer("barney", theirs.get(scene))]
        result = f"{rate(bench, float(ms))}, first frame {first} ms"
        yield Row(f"ANARI: {scene}", float(ms), peers, frame_limit(bench, scene), result)


def viewer_frames(bench: Bench) -> Iterator[Row]:
    for found in bench.own_workloads("--viewer"):
        kind, count = found["kind"], found["count"]
        limit = bench.moving(VIEWED_BYTES[kind] * count + 3 * 1920 * 1080, "the shapes read, a frame written")
        steps = ", ".join(f"{it} {figure(found[f'{it}_ms'])} ms" for it in ("render", "download", "encode"))
        yield Row(f"viewer: {count:,} {kind}", found["call_ms"], limit=limit, result=steps)
