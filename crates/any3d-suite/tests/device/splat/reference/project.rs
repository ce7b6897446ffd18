//! From a splat and a camera to a footprint.

use std::array::from_fn;

use any3d::splat::{CameraModel, Method, Projector, SigmaPoints};

use super::camera::Camera;
use super::linear::*;
use super::tape::Real;
use crate::splat::case::Case;

pub const FAINTEST: f64 = 1.0 / 255.0;
const WIDEST: f64 = 3.33;

pub struct Splat {
    pub mean: Vector,
    pub quat: [Real; 4],
    pub scale: Vector,
    pub covariance: Option<[Real; 6]>,
    pub opacity: Real,
}

impl Splat {
    pub fn new(case: &Case, index: usize) -> Self {
        Self {
            mean: case.means[index].map(Real::variable),
            quat: case.quats.get(index).unwrap_or(&[1.0; 4]).map(Real::variable),
            scale: case.scales.get(index).unwrap_or(&[1.0; 3]).map(Real::variable),
            covariance: case.covariances.get(index).map(|upper| upper.map(Real::variable)),
            opacity: Real::variable(case.opacities[index]),
        }
    }

    fn is_sound(&self) -> bool {
        let parts = [&self.mean[..], &unit(self.quat), &self.scale, &[self.opacity]].concat();
        parts.iter().chain(self.covariance.iter().flatten()).all(|part| part.value.is_finite())
    }

    fn scaled_axes(&self) -> Matrix {
        let axes = axes(self.quat);
        from_fn(|axis| scaled(axes[axis], self.scale[axis]))
    }

    pub fn covariance_matrix(&self) -> Matrix {
        match self.covariance {
            Some([xx, xy, xz, yy, yz, zz]) => [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]],
            None => product(transposed(self.scaled_axes()), self.scaled_axes()),
        }
    }
}

#[derive(Default)]
pub struct Footprint {
    pub radii: [f64; 2],
    pub centre: [Real; 2],
    pub depth: Real,
    pub opacity: Real,
    /// The conic, or a surfel's normal in the world.
    pub vector: Vector,
    /// From a surfel's plane to homogeneous pixels.
    pub map: Matrix,
}

/// The footprint, if the camera sees the splat.
pub fn project(projector: &Projector, camera: &Camera, splat: &Splat) -> Option<Footprint> {
    splat.is_sound().then_some(())?;
    let footprint = match projector.method {
        Method::Ewa => blurred(projector, linearised(camera, splat), splat.opacity),
        Method::Unscented(points) => blurred(projector, unscented(camera, splat, points)?, splat.opacity),
        _ => Some(surfel(camera, splat)),
    }?;
    let (Footprint { radii, centre, depth, .. }, [near, far]) = (&footprint, projector.depths.map(f64::from));
    let reaches = |axis: usize| {
        (centre[axis].value - camera.size[axis] / 2.0).abs() < camera.size[axis] / 2.0 + radii[axis]
    };
    let is_large = radii[0].max(radii[1]) > projector.min_radius.into();
    ((near..=far).contains(&depth.value) && reaches(0) && reaches(1) && is_large).then_some(footprint)
}

/// A Gaussian in the image.
struct Flat {
    centre: [Real; 2],
    depth: Real,
    covariance: Vector,
}

fn blurred(
    projector: &Projector,
    Flat { centre, depth, covariance }: Flat,
    opacity: Real,
) -> Option<Footprint> {
    let ([xx, xy, yy], blur) = (covariance, f64::from(projector.blur));
    let determinant = (xx + blur) * (yy + blur) - xy * xy;
    let dimmed = opacity * ((xx * yy - xy * xy) / determinant).max(1e-30).sqrt();
    let opacity = if projector.is_antialiased { dimmed } else { opacity };
    // 3DGUT sizes the box by the dimmed opacity even without antialiasing.
    let peak = if matches!(projector.method, Method::Ewa) { opacity } else { dimmed }.value;
    let extent = WIDEST.min((2.0 * (peak / FAINTEST).ln()).sqrt());
    (peak >= FAINTEST && determinant.value > 0.0).then(|| Footprint {
        radii: [xx, yy].map(|variance| (extent * (variance.value + blur).sqrt()).ceil()),
        centre,
        depth,
        opacity,
        vector: [yy + blur, -xy, xx + blur].map(|part| part / determinant),
        ..Footprint::default()
    })
}

/// One coordinate of a point's image and its gradient by the point, both before the focal length applies.
fn first_order(camera: &Camera, point: Vector, axis: usize) -> (Real, Vector) {
    let ([x, y, z], own) = (point, point[axis]);
    let (along, forward) = (constants(from_fn(|at| u8::from(at == axis))), constants([0, 0, 1]));
    match camera.model {
        CameraModel::Orthographic => (own, along),
        CameraModel::Pinhole => {
            let limit = |share: f64| (share * camera.size[axis] - camera.centre[axis]) / camera.focal[axis];
            let limited = (own / z).max(limit(-0.15)).min(limit(1.15));
            (own / z, minus(along, scaled(forward, limited)).map(|part| part / z))
        }
        _ => {
            let (length, square) = ((x * x + y * y).sqrt(), dot(point, point));
            let (outward, around) = ([x / length, y / length, Real::default()], length.atan2(z) / length);
            let radial = scaled(outward, outward[axis] * (z / square - around));
            (around * own, minus(plus(scaled(along, around), radial), scaled(forward, own / square)))
        }
    }
}

fn linearised(camera: &Camera, splat: &Splat) -> Flat {
    let (point, covariance) = (apply(camera.pose, splat.mean), splat.covariance_matrix());
    let [(x, across), (y, down)] = [0, 1].map(|axis| {
        let ((image, slope), focal) = (first_order(camera, point, axis), camera.focal[axis]);
        (
            image * focal + camera.centre[axis],
            scaled(times(transposed(linear_part(camera.pose)), slope), focal),
        )
    });
    let covariance =
        [(across, across), (across, down), (down, down)].map(|(a, b)| dot(a, times(covariance, b)));
    Flat { centre: [x, y], depth: point[2], covariance }
}

/// Fits a Gaussian to the images of seven points, all of which must be seen. It has no gradient.
fn unscented(camera: &Camera, splat: &Splat, points: SigmaPoints) -> Option<Flat> {
    let [alpha, beta, kappa, margin] =
        [points.alpha, points.beta, points.kappa, points.margin].map(f64::from);
    let reach = alpha * alpha * (3.0 + kappa);
    let mut samples = vec![(camera.pixel(splat.mean, margin)?, 1.0 - 3.0 / reach)];
    for axis in splat.scaled_axes() {
        for step in [reach.sqrt(), -reach.sqrt()] {
            samples.push((camera.pixel(plus(splat.mean, scaled(axis, step)), margin)?, 0.5 / reach));
        }
    }
    let centre: [f64; 2] = from_fn(|axis| samples.iter().map(|(pixel, weight)| weight * pixel[axis]).sum());
    samples[0].1 += 1.0 - alpha * alpha + beta;
    let covariance = [(0, 0), (0, 1), (1, 1)].map(|(a, b)| {
        samples
            .iter()
            .map(|(pixel, weight)| weight * (pixel[a] - centre[a]) * (pixel[b] - centre[b]))
            .sum::<f64>()
    });
    let depth = camera.local(splat.mean, 0.5)[2].into();
    Some(Flat { centre: constants(centre), depth, covariance: constants(covariance) })
}

fn surfel(camera: &Camera, splat: &Splat) -> Footprint {
    let (rotation, point) = (linear_part(camera.pose), apply(camera.pose, splat.mean));
    let [first, second, _] = splat.scaled_axes().map(|axis| times(rotation, axis));
    let disc = transposed([first, second, point]);
    let rows =
        [0, 1].map(|axis| plus(scaled(disc[axis], camera.focal[axis]), scaled(disc[2], camera.centre[axis])));
    // The dual conic of the unit circle's image gives its centre and its box.
    let dual = |a: Vector, b: Vector| a[0] * b[0] + a[1] * b[1] - a[2] * b[2];
    let centre = rows.map(|row| dual(row, disc[2]) / dual(disc[2], disc[2]));
    let spread = |axis: usize| centre[axis].squared() - dual(rows[axis], rows[axis]) / dual(disc[2], disc[2]);
    let normal = times(rotation, axes(splat.quat)[2]);
    Footprint {
        radii: from_fn(|axis| (WIDEST * spread(axis).value.max(1e-4).sqrt()).ceil()),
        centre,
        depth: point[2],
        opacity: splat.opacity,
        vector: times(linear_part(inverse(camera.pose)), scaled(normal, -dot(normal, point).value.signum())),
        map: [rows[0], rows[1], disc[2]],
    }
}
