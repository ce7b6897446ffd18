"""Meshes a scan on a virtual AMD GPU, in the ways that its values can arrive: `rocm_jobs.py JOB SCAN OUTPUT`.

These stand in for a ROCm build of PyTorch, which loads its own copy of the HIP runtime first, fills memory on
its own stream, and hands over DLPack capsules of the ROCm type. The virtual GPU's memory is the host's too,
which lets NumPy and a CPU PyTorch describe it.
"""

import ctypes
import dataclasses
import math
import os
import shutil
import sys
import time
from pathlib import Path

import numpy as np

import any3d

ROCM = 10
NON_BLOCKING = 1


class Producer:
    """A bundled HIP runtime, and a stream of it."""

    def __init__(self, folder):
        installed = Path(os.environ["ROCM_PATH"]) / "lib"
        # As in a wheel, the runtime is a file of its own, with what it needs beside it.
        (folder / "bundle").mkdir()
        for library in installed.glob("*.so*"):
            if not library.name.startswith("libamdhip64"):
                (folder / "bundle" / library.name).symlink_to(library)
        self.path = shutil.copy(next(installed.glob("libamdhip64.so*")), folder / "bundle" / "libamdhip64.so")
        self.runtime = ctypes.CDLL(str(self.path))
        self.stream = self.create("hipStreamCreateWithFlags", NON_BLOCKING)

    def call(self, function, *arguments):
        status = getattr(self.runtime, function)(*arguments)
        assert status == 0, f"{function} gave {status}"

    def create(self, function, *arguments):
        handle = ctypes.c_void_p()
        self.call(function, ctypes.byref(handle), *arguments)
        return handle

    def empty(self, shape, dtype):
        size = math.prod(shape) * np.dtype(dtype).itemsize
        address = self.create("hipMalloc", ctypes.c_size_t(size)).value
        return np.frombuffer((ctypes.c_char * size).from_address(address), dtype).reshape(shape)

    def arriving_late(self, values):
        """Device memory that only work in this stream's order finds filled."""
        array = self.empty(values.shape, values.dtype)

        def fill(_):
            time.sleep(1)
            array[...] = values

        self.callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(fill)
        self.call("hipLaunchHostFunc", self.stream, self.callback, None)
        return array

    def download(self, address, shape, dtype):
        result = np.empty(shape, dtype)
        pointers = ctypes.c_void_p(result.ctypes.data), ctypes.c_void_p(address)
        self.call("hipMemcpyDtoHAsync", *pointers, ctypes.c_size_t(result.nbytes), self.stream)
        self.call("hipStreamSynchronize", self.stream)
        return result

    def assert_is_the_only_runtime(self):
        mapped = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
        assert {path for path in mapped if "libamdhip64" in path} == {str(self.path.resolve())}


class Header(ctypes.Structure):
    """The start of a DLTensor."""

    _fields_ = (("data", ctypes.c_void_p), ("device_type", ctypes.c_int32))


def header(capsule):
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return Header.from_address(get(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor"))


def as_rocm(capsule):
    header(capsule).device_type = ROCM
    return capsule


def host_arrays(scan, _):
    return any3d.marching_cubes(scan, 150.5, device="hip")


def rocm_array(scan, folder):
    """An array of a library that any3d does not know, which keeps to the DLPack protocol."""
    producer = Producer(folder)

    class RocmArray:
        def __dlpack_device__(self):
            return ROCM, 0

        def __dlpack__(self, *, stream):
            assert stream > 2, "1 and 2 are not streams on ROCm"
            values, filled = producer.arriving_late(scan.values), producer.create("hipEventCreate")
            producer.call("hipEventRecord", filled, producer.stream)
            producer.call("hipStreamWaitEvent", ctypes.c_void_p(stream), filled, 0)
            return as_rocm(values.__dlpack__())

    def download(part):
        capsule = part.__dlpack__(stream=producer.stream.value)
        assert header(capsule).device_type == ROCM
        return producer.download(header(capsule).data, part.shape, part.dtype)

    mesh = any3d.marching_cubes(dataclasses.replace(scan, values=RocmArray()), 150.5)
    producer.assert_is_the_only_runtime()
    return any3d.Mesh(*map(download, mesh))


def rocm_pytorch(scan, folder):
    """A tensor that calls its device "cuda", with its current stream and its allocator."""
    producer = Producer(folder)
    import torch

    from any3d._libraries import pytorch

    class OnGpu(torch.Tensor):
        is_cuda = True

        def get_device(self):
            return 0

    to_dlpack = pytorch.to_dlpack
    torch.version.hip = "6.3.0"
    torch.empty = lambda shape, dtype, device: torch.from_numpy(
        producer.empty(shape, str(dtype).split(".")[1])
    )
    pytorch._current_stream = lambda _: producer.stream.value
    pytorch.to_dlpack = lambda tensor: as_rocm(to_dlpack(tensor))

    values = torch.from_numpy(producer.arriving_late(scan.values)).as_subclass(OnGpu)
    mesh = any3d.marching_cubes(dataclasses.replace(scan, values=values), 150.5)
    producer.assert_is_the_only_runtime()
    return any3d.Mesh(*(producer.download(part.data_ptr(), part.shape, part.numpy().dtype) for part in mesh))


if __name__ == "__main__":
    job, scan, output = sys.argv[1:]
    any3d.write_mesh(output, globals()[job](any3d.read_volume(scan), Path(output).parent))
