//! What each rank's part of a scene knows of the whole: its bounds, and the shapes of all that emits.

use std::collections::HashMap;
use std::sync::Arc;

use any3d_device::Element;
use any3d_ray::World;
use any3d_ray_kernels::aabb::Aabb;
use any3d_ray_kernels::record::Record;
use any3d_render_kernels::tables::{InstanceRow, Tables};
use any3d_runtime::{Buffer, Device, Error, In, Result};

use super::lighting::Emitters;
use super::{Scene, world_of};
use crate::{Instance, Light, Ranks};

/// What a rank has worked out of its own instances, before the lights.
pub(super) struct Own<'a> {
    pub records: In<'a, Record>,
    pub instances: &'a [InstanceRow],
    pub emitters: &'a Emitters,
    pub bounds: Aabb,
}

/// The emitters of one rank, with none of the primitives that are dark.
#[derive(Default)]
struct Offer {
    /// Their ranges are of `records`, and their ids are their numbers.
    instances: Vec<InstanceRow>,
    powers: Vec<f64>,
    records: Vec<Record>,
    weights: Vec<u64>,
    positions: Vec<u32>,
}

impl Offer {
    fn new(device: &Device, own: &Own) -> Result<Self> {
        let (mut offer, mut ranges) = (Self::default(), HashMap::new());
        for &(number, _, power) in &own.emitters.instances {
            let row = own.instances[number];
            let records = match ranges.get(&row.records) {
                Some(&known) => known,
                None => offer.add_group(device, own, row.records)?,
            };
            ranges.insert(row.records, records);
            offer.instances.push(InstanceRow { records, id: number as u32, ..row });
            offer.powers.push(power);
        }
        Ok(offer)
    }

    fn add_group(&mut self, device: &Device, own: &Own, [first, end]: [u32; 2]) -> Result<[u32; 2]> {
        let records = device.download(own.records.slice(first as usize..end as usize))?;
        let sums =
            device.download(own.emitters.weight_sums.view().slice(first as usize..end as usize + 1))?;
        let start = self.records.len() as u32;
        for ((position, record), sums) in (first..).zip(records).zip(sums.windows(2)) {
            if sums[1] > sums[0] {
                self.records.push(record);
                self.weights.push(sums[1] - sums[0]);
                self.positions.push(position);
            }
        }
        Ok([start, self.records.len() as u32])
    }
}

/// The same as [`Own`], for all ranks.
pub(super) struct Whole {
    pub instances: Vec<InstanceRow>,
    pub emitters: Emitters,
    pub bounds: Aabb,
    ranks: Arc<dyn Ranks>,
    first_instances: Vec<u32>,
    records: Buffer<Record>,
    positions: Buffer<u32>,
}

/// Where each list would start if they were joined, and where the last would end.
fn starts<T>(lists: &[Vec<T>]) -> Result<Vec<u32>> {
    let mut starts = vec![0_u32];
    for list in lists {
        let end =
            u32::try_from(starts[starts.len() - 1] as usize + list.len()).ok().filter(|&end| end < 1 << 31);
        starts.push(
            end.ok_or_else(|| Error::argument("instances", "have 2^31 primitives that emit, or more"))?,
        );
    }
    Ok(starts)
}

impl Whole {
    fn gather(ranks: &Arc<dyn Ranks>, device: &Device, offer: &Offer, bounds: Aabb) -> Result<Self> {
        fn joined<T: Element>(ranks: &Arc<dyn Ranks>, own: &[T]) -> Result<Vec<T>> {
            Ok(ranks.gather(own)?.concat())
        }
        let bounds = joined(ranks, &[bounds])?.into_iter().fold(Aabb::empty(), Aabb::union);
        let (mut instances, records) = (ranks.gather(&offer.instances)?, ranks.gather(&offer.records)?);
        let (powers, weights) = (joined(ranks, &offer.powers)?, joined(ranks, &offer.weights)?);
        let positions = joined(ranks, &offer.positions)?;

        for (rows, start) in instances.iter_mut().zip(starts(&records)?) {
            rows.iter_mut().for_each(|row| row.records = row.records.map(|own| start + own));
        }
        let (first_instances, instances, mut sums) = (starts(&instances)?, instances.concat(), vec![0]);
        weights.iter().for_each(|weight| sums.push(sums[sums.len() - 1] + weight));
        let weigh = |(number, (row, power)): (usize, (&InstanceRow, f64))| {
            (number, sums[row.records[1] as usize] - sums[row.records[0] as usize], power)
        };
        let weighed = instances.iter().zip(powers).enumerate().map(weigh).collect();
        Ok(Self {
            instances,
            emitters: Emitters { weight_sums: device.upload(&sums)?, instances: weighed },
            bounds,
            ranks: ranks.clone(),
            first_instances,
            records: device.upload(&records.concat())?,
            positions: device.upload(&positions)?,
        })
    }

    /// Once the instances have their chances, which it copies to this rank's own.
    pub fn into_part(self, own: &mut [InstanceRow]) -> Result<Part> {
        let Self { instances, emitters, ranks, first_instances, records, positions, .. } = self;
        let held = first_instances[ranks.rank()] as usize..first_instances[ranks.rank() + 1] as usize;
        instances[held].iter().for_each(|row| own[row.id as usize].chance = row.chance);
        let (instances, weight_sums) = (records.device().upload(&instances)?, emitters.weight_sums);
        Ok(Part { ranks, instances, positions, first_instances, records, weight_sums })
    }
}

/// See the module.
pub(crate) struct Part {
    pub ranks: Arc<dyn Ranks>,
    /// The instances that emit, rank after rank.
    pub instances: Buffer<InstanceRow>,
    /// Of each of the records, in its own part.
    pub positions: Buffer<u32>,
    first_instances: Vec<u32>,
    records: Buffer<Record>,
    weight_sums: Buffer<u64>,
}

impl Part {
    /// The range of a rank's instances.
    pub fn instances_of(&self, rank: usize) -> [u32; 2] {
        [self.first_instances[rank], self.first_instances[rank + 1]]
    }
}

impl Scene {
    /// One rank's part of a scene that several hold. All call this together, each with its own instances, if it has
    /// any, and with the same lights. If it fails on one, it fails on all.
    ///
    /// They then call [`Frame::render`](crate::Frame::render) together too, and each gets the whole picture.
    pub fn part(
        ranks: &Arc<dyn Ranks>,
        device: &Device,
        instances: &[Instance],
        lights: &[Light],
    ) -> Result<Self> {
        match ranks.count() {
            1 => Self::new(device, instances, lights),
            _ => Self::part_in_world(ranks, device, world_of(device, instances), instances, lights),
        }
    }

    pub(super) fn part_in_world(
        ranks: &Arc<dyn Ranks>,
        device: &Device,
        world: Result<World>,
        instances: &[Instance],
        lights: &[Light],
    ) -> Result<Self> {
        let (_watch, mut all_know) = (ranks.watch(), false);
        let meet = |own: Own| {
            let offer = ranks.agree(Offer::new(device, &own)).inspect_err(|_| all_know = true)?;
            Whole::gather(ranks, device, &offer, own.bounds).map(Some)
        };
        let scene = world.and_then(|world| Self::in_world(device, world, instances, lights, meet));
        // A rank that fails before the others meet tells them here.
        let scene = if all_know { scene } else { ranks.agree(scene) }?;
        let chances = ranks.gather(&ranks.agree(device.download(scene.lights().starts))?)?;
        let differs = |own: &Vec<f32>| {
            own.len() != chances[0].len() || own.iter().zip(&chances[0]).any(|(a, b)| (a - b).abs() > 1e-5)
        };
        match chances.iter().position(differs) {
            Some(rank) => Err(Error::argument("lights", format!("differ between rank 0 and rank {rank}"))),
            None => Ok(scene),
        }
    }

    /// The tables from which light samples are drawn. In a part, they have all ranks' emitters and no other shapes.
    pub(crate) fn tables_for_lights(&self) -> Tables<'_> {
        self.part.as_ref().map_or(self.tables(), |part| Tables {
            records: part.records.view(),
            instances: part.instances.view(),
            weight_sums: part.weight_sums.view(),
            ..self.tables()
        })
    }
}
