"""A scene in three parts, and the programs that draw it in processes of their own."""

import ctypes as c
import os
import sys

import anari_clients as a
import numpy as np
from anari_clients import SQUARE, Typed

BALLS = np.float32(np.random.default_rng(0).uniform((-0.9, -0.9, 0.3), (0.9, 0.9, 0.6), (9000, 3)))


def frame_of(client, parts, side=16, samples=64):
    """Each part has a third of some balls. The first also has their floor, and the last a lamp."""
    surfaces = []
    for part in parts:
        balls = client.surface("sphere", vertex_position=BALLS[part::3], radius=0.008)
        surfaces.append(client.update(balls, id=part))
    if 0 in parts:
        surfaces.append(client.update(client.surface(), id=10))
    if 2 in parts:
        glow = client.make("Material", "physicallyBased", metallic=0.0, emissive=(0, 3, 0))
        lamp = client.surface("quad", glow, vertex_position=SQUARE + np.float32([2.1, 0, 1]))
        surfaces.append(client.update(lamp, id=11))
    sun = client.make("Light", "directional", direction=(0.3, 0.2, -1), irradiance=3.0)
    return client.frame({"surface": surfaces, "light": [sun]}, side=side, pixelSamples=samples)


def channels(client, frame):
    return {name: client.read(frame, name, 16, kind) for name, kind in a.CHANNELS.items()}


def held_memory(client):
    client.count("peakMemory")
    return client.count("peakMemory")


def ranks(folder):
    """Draws through the subtype `mpi`, through communicators that split the ranks, and through pynari."""
    rank, client = int(os.environ["OMPI_COMM_WORLD_RANK"]), a.Loader("mpi")
    frame = frame_of(client, [rank])
    client.render(frame)
    assert client.messages[0][1].endswith(f"as rank {rank} of 3")
    np.savez(f"{folder}/all{rank}", memory=held_memory(client), **channels(client, frame))
    if rank == 1:
        client("UnsetParameter", frame, "camera")
        client.commit(frame)
    client.render(frame)
    assert ["`camera` is not set" in text for text in client.complaints()] == [True]

    mpi, own = c.CDLL("libmpi.so.40"), c.c_void_p()
    assert mpi.MPI_Comm_split(mpi.ompi_mpi_comm_world, rank // 2, rank, c.byref(own)) == 0
    pair = a.Loader()
    pair.update(pair.device, mpiCommunicator=Typed(a.VOID_POINTER, c.addressof(own)))
    frame = frame_of(pair, [rank])
    pair.render(frame)
    np.savez(f"{folder}/split{rank}", **channels(pair, frame))

    frame = frame_of(client, [rank])
    for name, address in [("frame", c.addressof(own)), ("again", None)]:
        client.update(frame, mpiCommunicator=Typed(a.VOID_POINTER, address))
        client.render(frame)
        np.savez(f"{folder}/{name}{rank}", **channels(client, frame))

    os.environ["ANY3D_ANARI_SUBTYPE"] = "mpi"
    pynari = a.Pynari()
    frame = frame_of(pynari, [rank])
    pynari.render(frame)
    np.savez(f"{folder}/pynari{rank}", **channels(pynari, frame))


def deserter(_):
    client = a.Loader("mpi")
    client.commit(client.device)
    if os.environ["OMPI_COMM_WORLD_RANK"] != "1":
        client.render(frame_of(client, [0]))


def gpus(folder):
    client = a.Loader("hip:0,hip:1")
    world = {"surface": [client.surface(), client.surface("sphere", vertex_position=BALLS[:3], radius=0.3)]}
    np.savez(f"{folder}/gpus", **client.draw(world))
    assert client.property(client.device, "device", a.STRING, "S64") == b"hip:0,hip:1"


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2])
