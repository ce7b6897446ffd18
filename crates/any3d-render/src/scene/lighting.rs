//! The chances with which light samples take each light and each emitting primitive.

use std::collections::HashMap;

use any3d_device::linear::Vec3;
use any3d_primitives::{Reduction, exclusive_scan, reduce};
use any3d_ray_kernels::record::Record;
use any3d_render_kernels::light::emitter::{FULL_WEIGHT, FindPowers, WeighPowers};
use any3d_render_kernels::light::{LightRow, Lights, kind};
use any3d_render_kernels::scattering::Look;
use any3d_render_kernels::tables::InstanceRow;
use any3d_runtime::{Buffer, Device, In, Result};
use bytemuck::Zeroable;

use super::Words;
use crate::{KERNELS, Light};

/// The share of the samples that is spread evenly, since a weak light may still be the only one near.
const EVEN_SHARE: f64 = 0.3;

/// The instances that emit.
pub(super) struct Emitters {
    pub weight_sums: Buffer<u64>,
    /// The number of each, the sum of its weights, and its area times its radiance.
    pub instances: Vec<(usize, u64, f64)>,
}

impl Emitters {
    /// `emits` tells whether an instance has a material that does.
    pub fn new(
        device: &Device,
        records: In<Record>,
        looks: In<Look>,
        instances: &[InstanceRow],
        emits: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let emitting: Vec<_> =
            (0..instances.len()).filter(|&at| emits(at) && instances[at].growth > 0.0).collect();
        if emitting.is_empty() {
            return Ok(Self { weight_sums: device.allocate(0)?, instances: Vec::new() });
        }
        let (mut weights, mut greatest_powers) = (device.zeros(records.len() + 1)?, HashMap::new());
        for row in emitting.iter().map(|&at| &instances[at]) {
            if greatest_powers.contains_key(&row.records) {
                continue;
            }
            let own = row.records[0] as usize..row.records[1] as usize;
            let (mut powers, looks) =
                (device.allocate(own.len())?, looks.slice(row.first_surface as usize..looks.len()));
            device.map(
                &KERNELS,
                own.len(),
                FindPowers { records: records.slice(own.clone()), looks, powers: powers.out() },
            )?;
            let greatest = reduce(device, powers.view(), Reduction::Max)?;
            if greatest > 0.0 {
                device.map(
                    &KERNELS,
                    own.len(),
                    WeighPowers { powers: powers.view(), greatest, weights: weights.out().slice(own) },
                )?;
            }
            greatest_powers.insert(row.records, greatest);
        }
        let (weight_sums, _) = exclusive_scan(device, weights.view())?;
        let mut sums = HashMap::new();
        for &position in greatest_powers.keys().flatten() {
            sums.insert(
                position,
                device.download(weight_sums.view().slice(position as usize..position as usize + 1))?[0],
            );
        }
        let weigh = |at: usize| {
            let InstanceRow { records: own @ [first, end], growth, .. } = instances[at];
            let total = sums[&end] - sums[&first];
            let power = total as f64
                * f64::from(greatest_powers[&own] / FULL_WEIGHT)
                * f64::from(growth).powf(2.0 / 3.0);
            (total > 0).then_some((at, total, power))
        };
        Ok(Self { instances: emitting.into_iter().filter_map(weigh).collect(), weight_sums })
    }

    pub fn is_empty(&self) -> bool {
        self.instances.is_empty()
    }
}

pub(super) struct Lighting {
    rows: Buffer<LightRow>,
    starts: Buffer<f32>,
    hittable: u32,
    ambient: Vec3,
    ambient_chance: f32,
}

impl Lighting {
    /// Also writes the chances of the instances that emit. `radius` is the scene's.
    pub fn new<'a>(
        device: &Device,
        lights: &'a [Light],
        emitters: &Emitters,
        instances: &mut [InstanceRow],
        words: &mut Words<'a>,
        radius: f64,
    ) -> Result<Self> {
        let (mut rows, mut ambient, mut ambient_strength) = (Vec::new(), Vec3::ZERO, 0.0);
        for light in lights {
            match (light.row(words, radius)?, light) {
                ((_, strength), Light::Ambient { radiance }) => {
                    (ambient, ambient_strength) =
                        (ambient + Vec3::from(*radiance), ambient_strength + strength);
                }
                ((Some(row), strength), _) if strength > 0.0 || row.kind == kind::SKY => {
                    rows.push((row, strength.min(1e300)))
                }
                _ => {}
            }
        }
        rows.sort_by_key(|(row, _)| row.kind);
        let hittable = rows.partition_point(|(row, _)| row.kind <= kind::QUAD) as u32;
        let first_emitter = rows.len();
        rows.extend(emitters.instances.iter().map(|&(instance, _, power)| {
            let row =
                LightRow { kind: kind::EMITTERS, numbers: [instance as u32, 0, 0], ..LightRow::zeroed() };
            (row, power / (radius * radius))
        }));

        let (count, total) = (rows.len() as f64, rows.iter().map(|(_, strength)| strength).sum::<f64>());
        let (mut starts, mut sum) = (Vec::new(), 0.0);
        for (row, strength) in &mut rows {
            let chance = if total > 0.0 {
                EVEN_SHARE / count + (1.0 - EVEN_SHARE) * *strength / total
            } else {
                1.0 / count
            };
            starts.push(sum as f32);
            (row.chance, sum) = (chance as f32, sum + chance);
        }
        for ((row, _), &(instance, weight, _)) in rows[first_emitter..].iter().zip(&emitters.instances) {
            instances[instance].chance = row.chance / weight as f32;
        }
        let ambient_chance = match (ambient_strength > 0.0, rows.is_empty()) {
            (false, _) => 0.0,
            (true, true) => 1.0,
            (true, false) => (ambient_strength / (ambient_strength + total)).clamp(0.1, 0.9) as f32,
        };
        let rows = device.upload(&rows.iter().map(|&(row, _)| row).collect::<Vec<_>>())?;
        Ok(Self { rows, starts: device.upload(&starts)?, hittable, ambient, ambient_chance })
    }

    pub fn view(&self) -> Lights<'_> {
        let Self { hittable, ambient, ambient_chance, .. } = *self;
        Lights { rows: self.rows.view(), starts: self.starts.view(), hittable, ambient, ambient_chance }
    }
}
