"""One camera at a time: where a point lands in the image, and which ray a pixel sees."""

import math

import numpy as np
import torch


def polynomial(coefficients, x):
    return sum(coefficient * x**power for power, coefficient in enumerate(coefficients))


def invert(coefficients, y, guess):
    """Solves polynomial(x) = y by Newton's method."""
    slope = [power * coefficient for power, coefficient in enumerate(coefficients)][1:]
    for _ in range(20):
        guess = guess - (polynomial(coefficients, guess) - y) / polynomial(slope, guess)
    return guess


def length(vectors):
    return vectors.norm(dim=-1, keepdim=True).clamp(min=1e-30)


def with_z(xy, z):
    return torch.cat([xy, torch.full_like(xy[..., :1], z)], -1)


def cross_matrix(vector):
    return torch.linalg.cross(torch.eye(3, dtype=vector.dtype), vector[..., None, :].expand(3, 3))


def pixel_centres(width, height, dtype):
    rows, columns = torch.meshgrid(torch.arange(height), torch.arange(width), indexing="ij")
    return torch.stack([columns, rows], -1).flatten(0, 1).to(dtype) + 0.5


class Ortho:
    """A lens has `image`, giving pixels and their validity, and `rays`: origins, directions, validity."""

    def __init__(self, K):
        self.focal, self.centre = K.diagonal()[:2], K[:2, 2]

    def image(self, points):
        return points[..., :2] * self.focal + self.centre, torch.ones_like(points[..., 0], dtype=torch.bool)

    def rays(self, pixels):
        xy = (pixels - self.centre) / self.focal
        return with_z(xy, 0), with_z(0 * xy, 1), torch.ones(len(pixels), dtype=torch.bool)


class Pinhole:
    """OpenCV's model: rational radial, tangential and thin-prism terms."""

    def __init__(self, K, radial, tangential, prism):
        self.focal, self.centre = K.diagonal()[:2], K[:2, 2]
        self.radial, self.tangential, self.prism = radial or [0] * 6, tangential or [0] * 2, prism or [0] * 4

    def distortion(self, xy):
        """A factor and a shift."""
        r2 = xy.square().sum(-1, keepdim=True)
        factor = polynomial([1, *self.radial[:3]], r2) / polynomial([1, *self.radial[3:]], r2)
        lean, prism = xy.new_tensor(self.tangential[::-1]), xy.new_tensor(self.prism)
        return factor, 2 * xy * (xy @ lean)[..., None] + r2 * (lean + prism[::2] + r2 * prism[1::2])

    def image(self, points):
        xy, ahead = points[..., :2] / points[..., 2:], points[..., 2:] > 0
        factor, shift = self.distortion(xy)
        pixels = (factor * xy + shift) * self.focal + self.centre
        return torch.where(ahead, pixels, 0), (ahead & (factor > 0.8))[..., 0]

    def rays(self, pixels):
        xy = seen = (pixels - self.centre) / self.focal
        for _ in range(40):
            factor, shift = self.distortion(xy)
            xy = (seen - shift) / factor
        return with_z(0 * xy, 0), with_z(xy, 1), (factor * xy + shift - seen).norm(dim=-1) < 1e-5


class Angular:
    """A lens whose distance from the centre depends on the angle to the axis alone.

    As in gsplat, a point beyond `max_angle` is moved onto that angle, and stays valid.
    """

    def image(self, points):
        xy, ahead = points[..., :2], points[..., 2:] > 0
        angle = torch.atan2(length(xy), points[..., 2:]).clamp(max=self.max_angle)
        pixels = (self.distance(angle) * xy / length(xy)) @ self.stretch.T + self.centre
        return torch.where(ahead, pixels, 0), ahead[..., 0]

    def rays(self, pixels):
        xy = (pixels - self.centre) @ self.stretch.inverse().T
        angle = self.angle(length(xy))
        directions = torch.cat([angle.sin() * xy / length(xy), angle.cos()], -1)
        return with_z(0 * xy, 0), directions, angle[..., 0] < self.widest_ray


class Fisheye(Angular):
    def __init__(self, K, radial, size):
        self.stretch, self.centre = K.diagonal()[:2].diag(), K[:2, 2]
        self.terms = [term for k in [1, *(radial or [])] for term in (0, k)]
        roots = np.polynomial.Polynomial(self.terms).deriv().roots()
        folds = [root.real for root in roots if abs(root.imag) < 1e-9 and root.real > 0]
        corner = torch.maximum(self.centre, size - self.centre).norm() / K.diagonal()[:2].min()
        self.max_angle = self.widest_ray = min([corner.item(), *folds])

    def distance(self, angle):
        return polynomial(self.terms, angle)

    def angle(self, distance):
        return invert(self.terms, distance, distance)


class FTheta(Angular):
    """One polynomial defines the lens. The other is only a first guess at its inverse."""

    widest_ray = math.inf

    def __init__(self, K, coeffs):
        c, d, e = coeffs.linear_cde
        self.stretch, self.centre = K.new_tensor([[c, d], [e, 1]]), K[:2, 2] + 0.5
        self.to_angle, self.to_distance = coeffs.pixeldist_to_angle_poly, coeffs.angle_to_pixeldist_poly
        self.angle_defines = coeffs.reference_poly.name == "PIXELDIST_TO_ANGLE"
        self.max_angle = coeffs.max_angle

    def distance(self, angle):
        guess = polynomial(self.to_distance, angle)
        return invert(self.to_angle, angle, guess) if self.angle_defines else guess

    def angle(self, distance):
        guess = polynomial(self.to_angle, distance)
        return guess if self.angle_defines else invert(self.to_distance, distance, guess)


class Camera:
    """A lens that moves from the pose `start` to the pose `end` while the shutter rolls."""

    def __init__(self, lens, size, start, end, shutter):
        self.lens, self.size, self.start, self.end, self.shutter = lens, size, start, end, shutter

    def pose(self, times):
        """Rotations and translations: a steady turn about one axis, and a straight line."""
        rotation, translation = self.start[:3, :3], self.start[:3, 3]
        if self.shutter == "GLOBAL":
            return rotation, translation
        turn = self.end[:3, :3] @ rotation.T
        spin = (turn - turn.T) / 2
        sine = (spin.norm() / math.sqrt(2)).clamp(min=1e-30)
        angles = times[..., None, None] * torch.atan2(sine, (turn.trace() - 1) / 2)
        axis = spin / sine
        part = torch.eye(3, dtype=axis.dtype) + angles.sin() * axis + (1 - angles.cos()) * (axis @ axis)
        return part @ rotation, translation + times[..., None] * (self.end[:3, 3] - translation)

    def times(self, pixels):
        axis = 1 if "TOP" in self.shutter else 0
        at, count = pixels[..., axis], self.size[axis]
        return (count - at.ceil() if self.shutter.endswith(("TOP", "LEFT")) else at.floor()) / (count - 1)

    def local(self, points, times):
        rotation, translation = self.pose(torch.as_tensor(times, dtype=points.dtype))
        return (rotation @ points[..., None])[..., 0] + translation

    def image(self, points, margin):
        def at(times):
            pixels, valid = self.lens.image(self.local(points, times))
            inside = (pixels >= -margin * self.size) & (pixels < (1 + margin) * self.size)
            return pixels, valid & inside.all(-1)

        first, seen_first = at(0)
        if self.shutter == "GLOBAL":
            return first, seen_first
        last, seen_last = at(1)
        pixels = torch.where(seen_first[..., None], first, last)
        for _ in range(10):
            pixels = at(self.times(pixels))[0]
        valid = seen_first | seen_last
        return torch.where(valid[..., None], pixels, last), valid

    def rays(self, pixels):
        origins, directions, valid = self.lens.rays(pixels)
        rotation, translation = self.pose(self.times(pixels))
        to_world = rotation.transpose(-1, -2)
        origins, directions = to_world @ (origins - translation)[..., None], to_world @ directions[..., None]
        return origins[..., 0], directions[..., 0], valid


def cameras(
    viewmats,
    Ks,
    width,
    height,
    camera_model="pinhole",
    radial_coeffs=None,
    tangential_coeffs=None,
    thin_prism_coeffs=None,
    ftheta_coeffs=None,
    rolling_shutter=None,
    viewmats_rs=None,
):
    """The cameras that gsplat's arguments describe, by their index (..., C)."""
    size = Ks.new_tensor([width, height])
    shutter = "GLOBAL" if rolling_shutter is None else rolling_shutter.name
    found = {}
    for at in np.ndindex(viewmats.shape[:-2]):
        radial, tangential, prism = (
            None if terms is None else terms[at].tolist()
            for terms in (radial_coeffs, tangential_coeffs, thin_prism_coeffs)
        )
        if camera_model == "pinhole":
            lens = Pinhole(Ks[at], radial, tangential, prism)
        elif camera_model == "fisheye":
            lens = Fisheye(Ks[at], radial, size)
        else:
            lens = Ortho(Ks[at]) if camera_model == "ortho" else FTheta(Ks[at], ftheta_coeffs)
        found[at] = Camera(
            lens, size, viewmats[at], None if viewmats_rs is None else viewmats_rs[at], shutter
        )
    return found
