//! Instances of trees.

use std::collections::HashMap;
use std::sync::Arc;

use any3d_cloud::Transform;
use any3d_device::linear::{Mat3, Vec3};
use any3d_ray_kernels::aabb::{Aabb, is_in_range};
use any3d_ray_kernels::instances::{MoveTree, OpenPortals, Portal};
use any3d_ray_kernels::node::SLACK;
use any3d_runtime::{Device, Result};

use crate::topology::check_count;
use crate::{Bvh, Forest, KERNELS, Topology};

/// Trees that are placed by transforms. Each tree is stored once, however many instances it has.
///
/// Cloning shares the memory.
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) forest: Arc<Forest>,
    first_records: Vec<u32>,
}

fn single(vector: [f64; 3]) -> Vec3 {
    Vec3::from(vector.map(|part| part as f32))
}

/// An instance's box and its way in. The box is empty if the transform flattens the tree or takes it out of range.
fn place(bounds: Aabb, transform: &Transform) -> (Aabb, Portal) {
    let inverse = transform.inverse().ok().map(|inverse| inverse.linear().map(single));
    let inverse = inverse.filter(|rows| rows.iter().all(|&row| is_in_range(row)));
    let [x, y, z] = inverse.unwrap_or(Transform::IDENTITY.linear().map(single));
    let portal =
        Portal { inverse: Mat3::from_rows(x, y, z), translation: single(transform.translation()), root: 0 };

    let (ends, linear) = ([bounds.low().to_array(), bounds.high().to_array()], transform.linear());
    let corners = (0..8).map(|corner| {
        let corner: [f64; 3] = std::array::from_fn(|axis| ends[corner >> axis & 1][axis].into());
        // Rounding in the way in grows with the lengths that it takes the difference of.
        let reach: f64 =
            linear.iter().flat_map(|row| row.iter().zip(corner)).map(|(a, b)| (a * b).abs()).sum();
        Aabb::around(single(transform.apply(corner)), SLACK * reach as f32 + f32::MIN_POSITIVE)
    });
    let is_valid = |corner: Aabb| is_in_range(corner.low()) && is_in_range(corner.high());
    match inverse.is_some() && corners.clone().all(is_valid) {
        true => (corners.fold(Aabb::empty(), Aabb::union), portal),
        false => (Aabb::empty(), Portal { translation: Vec3::ZERO, ..portal }),
    }
}

impl World {
    /// Builds the tree over the instances. One whose transform has no inverse is never hit.
    pub fn new(device: &Device, instances: &[(&Bvh, Transform)]) -> Result<Self> {
        check_count("instances", instances.len())?;
        instances.iter().try_for_each(|(bvh, _)| device.check_owns("instances", &bvh.forest.nodes.view()))?;
        match instances {
            [] => Ok(Self { forest: Bvh::of_shapes(device, &[])?.forest, first_records: Vec::new() }),
            [(only, Transform::IDENTITY)] => Ok(Self { forest: only.forest.clone(), first_records: vec![0] }),
            _ => Self::join(device, instances),
        }
    }

    fn join(device: &Device, instances: &[(&Bvh, Transform)]) -> Result<Self> {
        let (boxes, mut portals): (Vec<_>, Vec<_>) =
            instances.iter().map(|(bvh, transform)| place(bvh.forest.bounds, transform)).unzip();
        let boxes_on_device = device.upload(&boxes)?;
        let topology = Topology::build(device, boxes_on_device.view(), true)?;
        let (top, bounds) = topology.fit(boxes_on_device.view())?;

        // After the top comes an empty node, for the instances that are never hit.
        let (mut trees, mut places, mut first_records) = (Vec::new(), HashMap::new(), Vec::new());
        let mut ends = (top.len() + 1, 0);
        for (((bvh, _), portal), bounds) in instances.iter().zip(&mut portals).zip(&boxes) {
            let (root, first_record) = *places.entry(Arc::as_ptr(&bvh.forest)).or_insert_with(|| {
                let starts = (ends.0 as u32, ends.1 as u32);
                trees.push((&bvh.forest, starts));
                ends = (ends.0 + bvh.forest.nodes.len(), ends.1 + bvh.len());
                starts
            });
            portal.root = if bounds.is_empty() { top.len() as u32 } else { root };
            first_records.push(first_record);
        }
        check_count("instances", ends.0.max(ends.1))?;
        let (mut nodes, mut records) = (device.allocate(ends.0)?, device.allocate(ends.1)?);
        device.clear(nodes.out().slice(top.len()..top.len() + 1))?;
        for &(tree, (first_node, first_record)) in &trees {
            let kernel = MoveTree {
                nodes: tree.nodes.view(),
                records: tree.records.view(),
                first_node,
                first_record,
                all_nodes: nodes.out(),
                all_records: records.out(),
            };
            device.map(&KERNELS, tree.nodes.len().max(tree.records.len()), kernel)?;
        }
        let portals = device.upload(&portals)?;
        device.map(
            &KERNELS,
            top.len(),
            OpenPortals { top: top.view(), portals: portals.view(), nodes: nodes.out() },
        )?;
        let depth = topology.depth() + trees.iter().map(|(tree, _)| tree.depth).max().unwrap_or(0);
        let forest = Forest { nodes, records, bounds, depth, is_plain: false, has_instances: true };
        Ok(Self { forest: Arc::new(forest), first_records })
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.forest.nodes.device()
    }

    /// Its nodes and primitives, for a renderer.
    pub fn forest(&self) -> &Arc<Forest> {
        &self.forest
    }

    /// For each instance, the position of its tree's first record.
    pub fn first_records(&self) -> &[u32] {
        &self.first_records
    }

    /// The lowest and the highest corner of a box around all instances, if there are any.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        self.forest.bounds()
    }
}
