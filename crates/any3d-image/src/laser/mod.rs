//! The latest scans of a planar laser range finder.

mod cloud;
mod filter;

use std::collections::VecDeque;
use std::sync::Arc;

use any3d_cloud::{Transform, check};
use any3d_device::Divisor;
use any3d_image_kernels::laser::Beams;
use any3d_runtime::{Buffer, Device, Error, In, Result};

pub use cloud::Slicing;
pub use filter::ShadowFilter;

use crate::convert::copy_scaled;

/// The most ranges that a buffer can have room for.
const MAX_RANGES: usize = 1 << 28;

/// One sweep of the beam.
#[derive(Debug)]
pub struct Scan {
    /// The distance at each step. One that is not finite is no return.
    pub ranges: Buffer<f32>,
    /// The strength of each return.
    pub intensities: Option<Buffer<f32>>,
    /// From the scanner to the world.
    pub origin: Transform,
}

/// A ring of scans on a device, in which a new one displaces the oldest. Clones share memory until one changes.
///
/// A scanner sweeps its plane z = 0 in equal steps, at angles in radians from x toward y.
#[derive(Clone, Debug)]
pub struct LaserScans {
    /// A slot for each scan that there is room for.
    ranges: Arc<Buffer<f32>>,
    intensities: Option<Arc<Buffer<f32>>>,
    origins: VecDeque<Transform>,
    oldest_slot: usize,
    steps: usize,
    angles: [f64; 2],
}

fn room(steps: usize, capacity: usize) -> Result<usize> {
    match check::at_least_one("steps", steps)?.saturating_mul(check::at_least_one("capacity", capacity)?) {
        count @ ..=MAX_RANGES => Ok(count),
        _ => Err(Error::argument(
            "steps",
            format!("is {steps} for each of {capacity} scans, and the limit is 2^28 in all"),
        )),
    }
}

/// A copy of a ring's values, with a factor.
fn scaled(ring: &Buffer<f32>, scale: f32) -> Result<Arc<Buffer<f32>>> {
    let mut copy = ring.device().allocate(ring.len())?;
    copy_scaled(ring.device(), ring.view(), scale, copy.out())?;
    Ok(copy.into())
}

/// Writes into a ring, after copying it if a clone shares it.
fn write(ring: &mut Arc<Buffer<f32>>, start: usize, values: In<f32>) -> Result<()> {
    if Arc::get_mut(ring).is_none() {
        *ring = scaled(ring, 1.0)?;
    }
    let (device, ring) = (ring.device().clone(), Arc::get_mut(ring).expect("a new copy is not shared"));
    copy_scaled(&device, values, 1.0, ring.out().slice(start..start + values.len()))
}

impl LaserScans {
    /// Room for `capacity` scans of `steps` beams, of which the first and the last have these angles.
    pub fn new(device: &Device, steps: usize, capacity: usize, angles: [f64; 2]) -> Result<Self> {
        check::finite("angles", &angles)?;
        let ranges = device.zeros(room(steps, capacity)?)?.into();
        Ok(Self { ranges, intensities: None, origins: VecDeque::new(), oldest_slot: 0, steps, angles })
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.ranges.device()
    }

    /// The number of beams in a scan.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// The most scans that it holds.
    pub fn capacity(&self) -> usize {
        self.ranges.len() / self.steps
    }

    /// The number of scans.
    pub fn len(&self) -> usize {
        self.origins.len()
    }

    /// Whether there are no scans.
    pub fn is_empty(&self) -> bool {
        self.origins.is_empty()
    }

    /// Whether another scan would displace the oldest.
    pub fn is_full(&self) -> bool {
        self.len() == self.capacity()
    }

    /// The angles of the first and the last beam.
    pub fn angles(&self) -> [f64; 2] {
        self.angles
    }

    /// Changes the angles of the first and the last beam.
    pub fn set_angles(&mut self, angles: [f64; 2]) -> Result<()> {
        check::finite("angles", &angles).map(|()| self.angles = angles)
    }

    /// The angle from one beam to the next.
    pub fn angle_increment(&self) -> f64 {
        (self.angles[1] - self.angles[0]) / (self.steps - 1).max(1) as f64
    }

    /// The scanner's pose at each scan, from the oldest.
    pub fn origins(&self) -> impl ExactSizeIterator<Item = &Transform> {
        self.origins.iter()
    }

    /// The same, to move the scans.
    pub fn origins_mut(&mut self) -> impl ExactSizeIterator<Item = &mut Transform> {
        self.origins.iter_mut()
    }

    /// The ranges of all scans, from the oldest.
    pub fn ranges(&self) -> Result<Buffer<f32>> {
        self.oldest(&self.ranges, self.len())
    }

    /// Their intensities.
    pub fn intensities(&self) -> Result<Option<Buffer<f32>>> {
        self.oldest_intensities(self.len())
    }

    /// Adds a scan, in place of the oldest if it is full.
    pub fn push(&mut self, ranges: In<f32>, intensities: Option<In<f32>>, origin: Transform) -> Result<()> {
        for (name, values) in [("ranges", Some(ranges)), ("intensities", intensities)] {
            let Some(values) = values else { continue };
            self.device().check_owns(name, &values)?;
            if values.len() != self.steps {
                let problem = format!("has {} values, but a scan has {} steps", values.len(), self.steps);
                return Err(Error::argument(name, problem));
            }
        }
        if intensities.is_some() != self.intensities.is_some() {
            if !self.is_empty() {
                return Err(Error::argument("intensities", "must be given for all scans or for none"));
            }
            self.intensities =
                intensities.map(|_| self.device().zeros(self.ranges.len())).transpose()?.map(Arc::new);
        }
        let start = (self.oldest_slot + self.len()) % self.capacity() * self.steps;
        write(&mut self.ranges, start, ranges)?;
        if let Some((ring, values)) = self.intensities.as_mut().zip(intensities) {
            write(ring, start, values)?;
        }
        if self.is_full() {
            self.forget_oldest();
        }
        self.origins.push_back(origin);
        Ok(())
    }

    /// Takes the oldest scan out.
    pub fn pop(&mut self) -> Result<Option<Scan>> {
        let Some(&origin) = self.origins.front() else { return Ok(None) };
        let scan =
            Scan { ranges: self.oldest(&self.ranges, 1)?, intensities: self.oldest_intensities(1)?, origin };
        self.forget_oldest();
        Ok(Some(scan))
    }

    /// Adds each scan of another buffer with the same beams, as [`push`](Self::push) does.
    pub fn extend(&mut self, other: &Self) -> Result<()> {
        if (other.steps, other.angles) != (self.steps, self.angles) {
            let problem = format!(
                "has {} beams over {:?}, not {} over {:?}",
                other.steps, other.angles, self.steps, self.angles
            );
            return Err(Error::argument("other", problem));
        }
        for (scan, &origin) in other.origins().enumerate() {
            let start = (other.oldest_slot + scan) % other.capacity() * other.steps;
            let slot = start..start + other.steps;
            let intensities = other.intensities.as_ref().map(|ring| ring.view().slice(slot.clone()));
            self.push(other.ranges.view().slice(slot), intensities, origin)?;
        }
        Ok(())
    }

    /// Takes all scans out.
    pub fn clear(&mut self) {
        self.origins.clear();
    }

    /// The same scans with their ranges times a factor. The origins stay.
    pub fn scaled(&self, factor: f64) -> Result<Self> {
        Ok(Self { ranges: scaled(&self.ranges, check::positive("factor", factor)? as f32)?, ..self.clone() })
    }

    fn forget_oldest(&mut self) {
        self.origins.pop_front();
        self.oldest_slot = (self.oldest_slot + 1) % self.capacity();
    }

    /// The values of the oldest scans, in order.
    fn oldest(&self, ring: &Buffer<f32>, scans: usize) -> Result<Buffer<f32>> {
        let (start, count) = (self.oldest_slot * self.steps, scans * self.steps);
        let (unwrapped, mut values) = (count.min(ring.len() - start), self.device().allocate(count)?);
        for (from, to) in [(start, 0..unwrapped), (0, unwrapped..count)] {
            copy_scaled(
                self.device(),
                ring.view().slice(from..from + to.len()),
                1.0,
                values.out().slice(to),
            )?;
        }
        Ok(values)
    }

    fn oldest_intensities(&self, scans: usize) -> Result<Option<Buffer<f32>>> {
        self.intensities.as_ref().filter(|_| scans > 0).map(|ring| self.oldest(ring, scans)).transpose()
    }

    fn beams<'a>(&self, ranges: In<'a, f32>) -> Beams<'a> {
        let (first_angle, increment) = (self.angles[0] as f32, self.angle_increment() as f32);
        Beams { ranges, steps: Divisor::new(self.steps as u32), first_angle, increment }
    }
}
