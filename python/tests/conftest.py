"""Runs a test for each array library on each device that it can reach here."""

import importlib
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import torch

import any3d

TORCH_DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]


def skip(reason):
    """Skips a test that needs something which CI must have."""
    (pytest.fail if "CI" in os.environ else pytest.skip)(reason)


@dataclass
class Arrays:
    make: object
    to_numpy: object


def _arrays(name):
    if name == "numpy":
        return Arrays(np.asarray, np.asarray)
    if name == "cupy":
        cupy = pytest.importorskip("cupy")
        return Arrays(cupy.asarray, cupy.asnumpy)
    if name == "jax":
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        return Arrays(importlib.import_module("jax.numpy").asarray, np.asarray)
    device = name.removeprefix("torch-")
    return Arrays(lambda array: torch.tensor(array, device=device), lambda tensor: tensor.cpu().numpy())


_LIBRARIES = ["numpy", "jax", *(f"torch-{device}" for device in TORCH_DEVICES)]


@pytest.fixture(params=_LIBRARIES + ["cupy"] * torch.cuda.is_available())
def arrays(request):
    return _arrays(request.param)


@pytest.fixture(params=TORCH_DEVICES)
def device(request):
    return request.param


@pytest.fixture
def cph():
    """The cupoch drop-in."""
    any3d.compat.install()
    return importlib.import_module("cupoch")


@pytest.fixture
def data():
    """The folder of real data."""
    folder = Path(os.environ.get("ANY3D_DATA", Path(__file__).resolve().parents[3] / "shared" / "data"))
    if not folder.exists():
        skip(f"{folder} is missing")
    return folder


@pytest.fixture
def pynari(capfd):
    """The ANARI library through pynari, which prints its errors and warnings. There must be none."""
    yield importlib.import_module("anari_clients").Pynari()
    errors = capfd.readouterr().err
    assert "[ERROR" not in errors and "[WARN" not in errors, errors


@pytest.fixture
def anari():
    """The same through the stock loader. A test must take all its complaints."""
    client = importlib.import_module("anari_clients").Loader()
    yield client
    complaints = client.complaints()
    client("Release", client.device)
    assert complaints == []
