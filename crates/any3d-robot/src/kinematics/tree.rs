//! From joints that name their links to steps that go from the root outward.

use std::collections::HashMap;

use any3d_cloud::Transform;
use any3d_formats::{Error, ErrorKind, Result, Urdf, UrdfJoint, UrdfJointKind};

use super::placement;

/// What a joint does, about or along a unit axis.
#[derive(Clone, Copy, Debug)]
pub(super) enum Motion {
    Still,
    Turn([f64; 3]),
    Slide([f64; 3]),
}

/// How far a joint moves for the caller's positions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Drive {
    pub position: Option<usize>,
    pub multiplier: f64,
    pub offset: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub parent: usize,
    pub child: usize,
    pub origin: Transform,
    pub motion: Motion,
    pub drive: Drive,
}

#[derive(Clone, Debug)]
pub(super) struct Tree {
    pub root: usize,
    /// Each comes after the one that places its parent.
    pub steps: Vec<Step>,
    /// The joint that each position moves.
    pub driven: Vec<usize>,
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

fn indices<'a>(what: &str, names: impl Iterator<Item = &'a String>) -> Result<HashMap<&'a str, usize>> {
    let mut indices = HashMap::new();
    for (index, name) in names.enumerate() {
        if indices.insert(name.as_str(), index).is_some() {
            return Err(invalid(format!("two {what}s are named `{name}`")));
        }
    }
    Ok(indices)
}

fn motion(joint: &UrdfJoint) -> Result<Motion> {
    let motion = match joint.kind {
        UrdfJointKind::Revolute | UrdfJointKind::Continuous => Motion::Turn,
        UrdfJointKind::Prismatic => Motion::Slide,
        _ => return Ok(Motion::Still),
    };
    match joint.axis.into_iter().fold(0.0, f64::hypot) {
        length if length.is_normal() => Ok(motion(joint.axis.map(|along| along / length))),
        _ => Err(invalid(format!("the axis of the joint `{}` has no direction", joint.name))),
    }
}

/// Each joint's drive. One that mimics another takes that one's, whether or not it mimics a third.
fn drives(joints: &[UrdfJoint], driven: &[usize]) -> Result<Vec<Drive>> {
    let names = indices("joint", joints.iter().map(|joint| &joint.name))?;
    let (mut drives, mut followers, mut known) = (Vec::new(), vec![Vec::new(); joints.len()], Vec::new());
    for (index, joint) in joints.iter().enumerate() {
        drives.push(Drive { position: driven.binary_search(&index).ok(), multiplier: 1.0, offset: 0.0 });
        match joint.mimic.as_ref().map(|mimic| (mimic, names.get(mimic.joint.as_str()))) {
            None => known.push(index),
            Some((mimic, Some(&leader))) => followers[leader].push((index, mimic)),
            Some((mimic, None)) => {
                return Err(invalid(format!(
                    "the joint `{}` mimics `{}`, which is not there",
                    joint.name, mimic.joint
                )));
            }
        }
    }
    while let Some(leader) = known.pop() {
        let Drive { position, multiplier, offset } = drives[leader];
        for (index, mimic) in std::mem::take(&mut followers[leader]) {
            let (multiplier, offset) =
                (mimic.multiplier * multiplier, mimic.multiplier * offset + mimic.offset);
            drives[index] = Drive { position, multiplier, offset };
            known.push(index);
        }
    }
    match followers.iter().flatten().next() {
        Some(&(index, _)) => {
            Err(invalid(format!("the joint `{}` mimics others in a circle", joints[index].name)))
        }
        None => Ok(drives),
    }
}

impl Tree {
    pub fn new(Urdf { links, joints, .. }: &Urdf) -> Result<Self> {
        let names = indices("link", links.iter().map(|link| &link.name))?;
        let motions: Vec<_> = joints.iter().map(motion).collect::<Result<_>>()?;
        let is_driven =
            |&joint: &usize| joints[joint].mimic.is_none() && !matches!(motions[joint], Motion::Still);
        let driven = Vec::from_iter((0..joints.len()).filter(is_driven));

        let (mut outward, mut has_parent) = (vec![Vec::new(); links.len()], vec![false; links.len()]);
        for ((joint, &motion), drive) in joints.iter().zip(&motions).zip(drives(joints, &driven)?) {
            let fault = |problem: String| invalid(format!("the joint `{}`: {problem}", joint.name));
            let link = |name: &str| {
                names.get(name).copied().ok_or_else(|| fault(format!("there is no link `{name}`")))
            };
            let (parent, child) = (link(&joint.parent)?, link(&joint.child)?);
            if std::mem::replace(&mut has_parent[child], true) {
                return Err(fault(format!("the link `{}` has a parent already", joint.child)));
            }
            let origin = placement(&joint.origin).map_err(|error| fault(error.to_string()))?;
            outward[parent].push(Step { parent, child, origin, motion, drive });
        }

        let mut roots = (0..links.len()).filter(|&link| !has_parent[link]);
        let root = roots
            .next()
            .ok_or_else(|| invalid("there is no link without a parent, to be the root".into()))?;
        if let Some(other) = roots.next() {
            return Err(invalid(format!(
                "no joints join the links `{}` and `{}`",
                links[root].name, links[other].name
            )));
        }
        let (mut steps, mut placed) = (Vec::new(), vec![root]);
        while let Some(link) = placed.pop() {
            placed.extend(outward[link].iter().map(|step| step.child));
            steps.append(&mut outward[link]);
        }
        match outward.iter().flatten().next() {
            Some(step) => {
                Err(invalid(format!("the joints above the link `{}` form a loop", links[step.child].name)))
            }
            None => Ok(Self { root, steps, driven }),
        }
    }
}
