//! The hierarchy of nodes, with their cameras and lights.

use std::array::from_fn;
use std::collections::HashSet;
use std::f64::consts::FRAC_PI_4;

use super::{Document, Reader};
use crate::error::{bail, quoted};
use crate::io::Fields;
use crate::scene::Affine;
use crate::scene::material::factor;
use crate::{Result, SceneCamera, SceneLight, SceneNode};

const IDENTITY: Affine = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
const NO_TURN: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
const MAX_INSTANCES: usize = 1 << 24;

fn product(outer: Affine, inner: Affine) -> Affine {
    let own = |row: [f64; 4], column: usize| (0..3).map(|at| row[at] * inner[at][column]).sum::<f64>();
    outer.map(|row| from_fn(|column| own(row, column) + if column == 3 { row[3] } else { 0.0 }))
}

fn composed(shift: [f64; 3], [x, y, z, w]: [f64; 4], scale: [f64; 3]) -> Affine {
    let twice = 2.0 / (x * x + y * y + z * z + w * w).max(1e-30);
    let turn = [
        [-y * y - z * z, x * y - w * z, x * z + w * y],
        [x * y + w * z, -x * x - z * z, y * z - w * x],
        [x * z - w * y, y * z + w * x, -x * x - y * y],
    ];
    from_fn(|row| {
        from_fn(
            |at| if at == 3 { shift[row] } else { (IDENTITY[row][at] + twice * turn[row][at]) * scale[at] },
        )
    })
}

fn local_map(node: Fields) -> Result<Affine> {
    if node.has("matrix") {
        let columns = node.array("matrix", [0.0; 16])?;
        return Ok(from_fn(|row| from_fn(|column| columns[4 * column + row])));
    }
    let turn = node.array("rotation", NO_TURN)?;
    Ok(composed(node.array("translation", [0.0; 3])?, turn, node.array("scale", [1.0; 3])?))
}

/// The maps of a node's copies, within the node.
fn copies(document: &Document, node: Fields) -> Result<Vec<Affine>> {
    fn rows<const N: usize>(document: &Document, attributes: Fields, name: &str) -> Result<Vec<[f64; N]>> {
        let rows =
            attributes.index(name)?.map_or(Ok(Vec::new()), |accessor| document.floats::<N>(accessor))?;
        Ok(rows.into_iter().map(|row| row.map(f64::from)).collect())
    }
    let own = node.child("extensions").child("EXT_mesh_gpu_instancing").child("attributes");
    let (shifts, turns) = (rows(document, own, "TRANSLATION")?, rows(document, own, "ROTATION")?);
    let scales = rows(document, own, "SCALE")?;
    let copy = |at| {
        let shift = *shifts.get(at).unwrap_or(&[0.0; 3]);
        composed(shift, *turns.get(at).unwrap_or(&NO_TURN), *scales.get(at).unwrap_or(&[1.0; 3]))
    };
    Ok((0..shifts.len().max(turns.len()).max(scales.len()).max(1)).map(copy).collect())
}

fn camera(own: Fields, map: Affine) -> Result<SceneCamera> {
    let is_orthographic = own.text("type")? == Some("orthographic");
    let height = match is_orthographic {
        true => own.child("orthographic").number("ymag")?.map(|half| 2.0 * half.abs()),
        false => own.child("perspective").number("yfov")?,
    };
    let Some(height) = height else { bail!(Invalid, "it has no `yfov` or `ymag`") };
    let (position, direction, up) = (map.map(|row| row[3]), map.map(|row| -row[2]), map.map(|row| row[1]));
    Ok(SceneCamera { position, direction, up, height, is_orthographic })
}

fn light(own: Fields, map: Affine) -> Result<SceneLight> {
    let (kind, spot, intensity) =
        (own.text("type")?, own.child("spot"), own.number("intensity")?.unwrap_or(1.0));
    let cone =
        [spot.number("innerConeAngle")?.unwrap_or(0.0), spot.number("outerConeAngle")?.unwrap_or(FRAC_PI_4)];
    Ok(SceneLight {
        position: (kind != Some("directional")).then(|| map.map(|row| row[3])),
        direction: map.map(|row| -row[2]),
        strength: own.array("color", [1.0; 3])?.map(|part| factor(part * intensity)),
        cone: (kind == Some("spot")).then(|| cone.map(factor)),
    })
}

/// The nodes of the default scene, or without scenes all that have no parent.
fn roots(root: Fields) -> Result<Vec<usize>> {
    if root.list("scenes")?.len() > 0 {
        return root.with_item("scenes", root.index("scene")?.unwrap_or(0), |scene| scene.indices("nodes"));
    }
    let children = root.list("nodes")?.map(|node| node.indices("children")).collect::<Result<Vec<_>>>()?;
    let taken: HashSet<_> = children.iter().flatten().collect();
    Ok((0..children.len()).filter(|node| !taken.contains(node)).collect())
}

impl Reader<'_> {
    pub(super) fn add_nodes(&mut self) -> Result<()> {
        let (root, mut seen) = (self.document.root(), HashSet::new());
        let mut stack = Vec::from_iter(roots(root)?.into_iter().rev().map(|node| (node, IDENTITY)));
        while let Some((index, parent)) = stack.pop() {
            root.with_item("nodes", index, |node| {
                if !seen.insert(index) {
                    bail!(Invalid, "it has two parents, or is its own ancestor");
                }
                let map = product(parent, local_map(node)?);
                stack.extend(node.indices("children")?.into_iter().rev().map(|child| (child, map)));
                self.add_node(node, map)
            })?;
        }
        Ok(())
    }

    fn add_node(&mut self, node: Fields, map: Affine) -> Result<()> {
        let root = self.document.root();
        if let Some(mesh) = node.index("mesh")? {
            let (mesh, copies) = (self.mesh(mesh)?, copies(self.document, node)?);
            if self.scene.nodes.len() + copies.len() > MAX_INSTANCES {
                bail!(Limit, "the scene has more than the limit of {MAX_INSTANCES} instances");
            }
            self.scene
                .nodes
                .extend(copies.into_iter().map(|copy| SceneNode { mesh, to_world: product(map, copy) }));
        }
        if let Some(index) = node.index("camera")? {
            self.scene.cameras.push(root.with_item("cameras", index, |own| camera(own, map))?);
        }
        let [lights, usage] =
            [root, node].map(|owner| owner.child("extensions").child("KHR_lights_punctual"));
        if let Some(index) = usage.index("light")? {
            lights.with_item("lights", index, |own| {
                match own.text("type")?.unwrap_or_default() {
                    "directional" | "point" | "spot" => self.scene.lights.push(light(own, map)?),
                    other => self.scene.warn(format!("a light of the type {} is left out", quoted(other))),
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}
