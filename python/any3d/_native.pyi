from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, TypeAlias, TypeVar, final

_Capsule: TypeAlias = object
_Placement: TypeAlias = tuple[Sequence[Sequence[float]], float, float]
_Settings: TypeAlias = tuple[float, bool, bool, bool]
_Images: TypeAlias = tuple[_Capsule, bool]
_Slice: TypeAlias = tuple[_Capsule, _Capsule, _Capsule | None, _Capsule | None]
_A = TypeVar("_A")
_SplatFields: TypeAlias = tuple[_A, _A, _A, _A, _A, Any, Any]

VERSION: str

class DeviceError(RuntimeError): ...

@final
class Array:
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> str: ...
    @property
    def _allocation(self) -> Any: ...
    @property
    def __array_interface__(self) -> dict[str, Any]: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any: ...

@final
class Queue:
    @staticmethod
    def private(device: str, arrays_on_host: bool) -> Queue: ...
    @staticmethod
    def adopted(
        device: str, stream: int, allocate: Callable[[tuple[int, ...], str], tuple[object, int]]
    ) -> Queue: ...
    @staticmethod
    def device_at(kind: int, index: int) -> str: ...
    @property
    def device(self) -> str: ...
    @property
    def stream(self) -> int | None: ...
    def release_cached_memory(self) -> None: ...

def run_command(arguments: Sequence[str]) -> int: ...
def survey() -> tuple[list[tuple[str, str, str, int | None, bool]], list[tuple[str, str, str, bool]]]: ...
def read_volume(path: str | PathLike[str]) -> tuple[Array, _Placement]: ...
def write_mesh(
    path: str | PathLike[str], vertices: _Capsule, faces: _Capsule, normals: _Capsule | None
) -> None: ...
def read_splats(path: str | PathLike[str]) -> _SplatFields[Array]: ...
def write_splats(path: str | PathLike[str], fields: _SplatFields[_Capsule]) -> list[str]: ...
def train_splats(
    request: dict[str, object], device: str | None, progress: Callable[[int, int, int, float | None], object]
) -> tuple[
    _SplatFields[Array], float | None, float | None, int, tuple[float, float, float], float, float
]: ...
def marching_cubes(
    queue: Queue, volume: _Capsule, placement: _Placement, settings: _Settings, normals: bool, edges: bool
) -> tuple[list[tuple[Array, Array, Array | None, Array | None]], bool]: ...
def marching_cubes_backward(
    queue: Queue,
    volume: _Capsule,
    placement: _Placement,
    settings: _Settings,
    edges: _Capsule,
    gradients: _Capsule,
) -> Array: ...
def sample(
    queue: Queue, volume: _Capsule, points: _Capsule, placement: _Placement, channels_last: bool
) -> Array: ...
def sample_backward(
    queue: Queue,
    volume: _Capsule,
    points: _Capsule,
    placement: _Placement,
    channels_last: bool,
    gradients: _Capsule,
    to_points: bool,
) -> Array: ...
def ssim_forward(
    queue: Queue,
    images: _Images,
    targets: _Images,
    weights: _Images | None,
    is_valid: bool,
    constants: tuple[float, float],
    wanted: tuple[bool, bool],
) -> tuple[Array, Array | None, Array | None]: ...
def ssim_backward(
    queue: Queue, images: _Images, targets: _Images, is_valid: bool, derivatives: _Capsule, upstream: _Capsule
) -> Array: ...
def bilateral_slice(queue: Queue, inputs: _Slice) -> Array: ...
def bilateral_slice_backward(
    queue: Queue, inputs: _Slice, gradients: _Capsule, wanted: Sequence[bool]
) -> list[Array | None]: ...
def total_variation(queue: Queue, grids: _Capsule) -> Array: ...
def total_variation_backward(queue: Queue, grids: _Capsule, upstream: _Capsule) -> Array: ...
def adam(
    queue: Queue,
    param: _Capsule,
    gradient: _Capsule,
    first: _Capsule,
    second: _Capsule,
    valid: _Capsule | None,
    settings: tuple[float, float, float, float],
) -> None: ...
def relocate(
    queue: Queue, opacities: _Capsule, scales: _Capsule, ratios: _Capsule, max_copies: int
) -> tuple[Array, Array]: ...
def add_position_noise(
    queue: Queue,
    means: _Capsule,
    quats: _Capsule,
    log_scales: _Capsule,
    logits: _Capsule,
    noise: _Capsule,
    strength: float,
) -> None: ...

# The stages of splatting. crates/any3d-python/src/splat says what each tuple holds.
_Tuple: TypeAlias = Sequence[Any]
_Shape: TypeAlias = Sequence[int]

def splat_project(queue: Queue, scene: _Tuple, settings: _Tuple, dense: _Shape) -> list[Array | None]: ...
def splat_project_backward(
    queue: Queue,
    scene: _Tuple,
    settings: _Tuple,
    visibility: _Tuple,
    by: _Tuple,
    shapes: Sequence[_Shape | None],
    is_sparse: bool,
) -> list[Array | None]: ...
def splat_harmonics(queue: Queue, arrays: _Tuple, terms: int, degree: int, shape: _Shape) -> Array: ...
def splat_harmonics_backward(
    queue: Queue, arrays: _Tuple, terms: int, degree: int, shape: _Shape
) -> tuple[Array, Array]: ...
def splat_intersect(
    queue: Queue, boxes: _Tuple, images: int, size: _Shape, settings: tuple[int, bool], shape: _Shape
) -> list[Array]: ...
def splat_tile_starts(queue: Queue, keys: _Capsule, images: int, size: _Shape) -> Array: ...
def splat_blend(
    queue: Queue, layers: _Tuple, boxes: _Tuple | None, keeps_trace: bool
) -> list[Array | None]: ...
def splat_blend_backward(
    queue: Queue, layers: _Tuple, kept: _Tuple, by: _Tuple, wants: tuple[bool, bool, bool], shape: _Shape
) -> tuple[Array, list[tuple[int, int] | None], list[Array | None]]: ...
def splat_hits(queue: Queue, layers: _Tuple, part: tuple[int, int], lights: _Capsule) -> list[Array]: ...
