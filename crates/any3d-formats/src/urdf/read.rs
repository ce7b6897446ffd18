//! From URDF's elements to a robot.

use std::collections::HashMap;
use std::path::Path;

use super::{Urdf, UrdfJoint, UrdfJointKind, UrdfLink, UrdfMimic, UrdfOrigin, UrdfPart, UrdfShape};
use crate::Result;
use crate::error::{bail, quoted};
use crate::io::Input;
use crate::io::xml::{Document, Element};

/// Reads a robot's links and joints, but not its meshes. Xacro must have been expanded.
pub fn read_urdf(path: impl AsRef<Path>) -> Result<Urdf> {
    let path = path.as_ref();
    let read = || Parser::new(&Document::read(&mut Input::open(path)?)?)?.robot(path);
    read().map_err(|error| error.in_file(path))
}

fn text(element: &Element, key: &str) -> Result<String> {
    element
        .get(key)
        .filter(|text| !text.is_empty())
        .map(Into::into)
        .ok_or_else(|| element.is_not(key, "a name"))
}

fn finite<const N: usize>(element: &Element, key: &str, default: Option<[f64; N]>) -> Result<[f64; N]> {
    match element.numbers(key, default)? {
        numbers if numbers.iter().all(|number| number.is_finite()) => Ok(numbers),
        _ => Err(element.is_not(key, "finite")),
    }
}

fn sizes<const N: usize>(element: &Element, key: &str) -> Result<[f64; N]> {
    match finite(element, key, None)? {
        sizes if sizes.iter().all(|&size| size >= 0.0) => Ok(sizes),
        _ => Err(element.is_not(key, "zero or more")),
    }
}

struct Parser<'a> {
    document: &'a Document,
    /// The colour of each material, wherever the file first gives it one.
    colors: HashMap<&'a str, [f32; 4]>,
}

impl<'a> Parser<'a> {
    fn new(document: &'a Document) -> Result<Self> {
        let root = document.root();
        if root.name != "robot" {
            bail!(Mislabelled, "this is not URDF: its root is {}, and not `robot`", quoted(&root.name));
        }
        if let Some(element) = document.elements().find(|element| element.name.starts_with("xacro:")) {
            bail!(Unsupported, "{} is a macro: expand the file with `xacro` first", element.place());
        }
        let mut parser = Self { document, colors: HashMap::new() };
        for material in document.elements().filter(|element| element.name == "material") {
            if let (Some(name), Some(color)) = (material.get("name"), parser.own_color(material)?) {
                parser.colors.entry(name).or_insert(color);
            }
        }
        Ok(parser)
    }

    fn optional(&self, parent: &'a Element, name: &'a str) -> Option<&'a Element> {
        self.document.children(parent, name).next()
    }

    fn each<T>(
        &self,
        parent: &'a Element,
        name: &'a str,
        read: fn(&Self, &'a Element) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.document.children(parent, name).map(|element| read(self, element)).collect()
    }

    fn robot(&self, path: &Path) -> Result<Urdf> {
        let root = self.document.root();
        Ok(Urdf {
            path: std::path::absolute(path)?,
            name: root.get("name").unwrap_or_default().into(),
            links: self.each(root, "link", Self::link)?,
            joints: self.each(root, "joint", Self::joint)?,
        })
    }

    fn link(&self, link: &'a Element) -> Result<UrdfLink> {
        Ok(UrdfLink {
            name: text(link, "name")?,
            visuals: self.each(link, "visual", Self::part)?,
            collisions: self.each(link, "collision", Self::part)?,
        })
    }

    fn part(&self, part: &'a Element) -> Result<UrdfPart> {
        let color = match self.optional(part, "material") {
            Some(material) => {
                self.own_color(material)?.or_else(|| self.colors.get(material.get("name")?).copied())
            }
            None => None,
        };
        Ok(UrdfPart {
            origin: self.origin(part)?,
            shape: self.shape(self.document.child(part, "geometry")?)?,
            color,
        })
    }

    fn own_color(&self, material: &'a Element) -> Result<Option<[f32; 4]>> {
        let color = self.optional(material, "color").map(|color| finite(color, "rgba", None)).transpose()?;
        Ok(color.map(|color| color.map(|share| share.clamp(0.0, 1.0) as f32)))
    }

    fn shape(&self, geometry: &'a Element) -> Result<UrdfShape> {
        let kinds = ["box", "sphere", "cylinder", "capsule", "mesh"];
        let Some(shape) = kinds.into_iter().find_map(|kind| self.optional(geometry, kind)) else {
            bail!(Unsupported, "{} has none of these: {}", geometry.place(), kinds.join(", "));
        };
        let size = |key| sizes(shape, key).map(|[size]| size);
        Ok(match shape.name.as_str() {
            "box" => UrdfShape::Box { size: sizes(shape, "size")? },
            "sphere" => UrdfShape::Sphere { radius: size("radius")? },
            "cylinder" => UrdfShape::Cylinder { radius: size("radius")?, length: size("length")? },
            "capsule" => UrdfShape::Capsule { radius: size("radius")?, length: size("length")? },
            _ => {
                // Some files give one factor for all axes.
                let uniform = finite(shape, "scale", None).map(|[factor]| [factor; 3]);
                let scale = uniform.or_else(|_| finite(shape, "scale", Some([1.0; 3])))?;
                UrdfShape::Mesh { filename: text(shape, "filename")?, scale }
            }
        })
    }

    fn origin(&self, parent: &'a Element) -> Result<UrdfOrigin> {
        let Some(origin) = self.optional(parent, "origin") else { return Ok(UrdfOrigin::default()) };
        Ok(UrdfOrigin {
            xyz: finite(origin, "xyz", Some([0.0; 3]))?,
            rpy: finite(origin, "rpy", Some([0.0; 3]))?,
        })
    }

    fn joint(&self, joint: &'a Element) -> Result<UrdfJoint> {
        const X: [f64; 3] = [1.0, 0.0, 0.0];
        let kind = match joint.get("type") {
            Some("fixed") => UrdfJointKind::Fixed,
            Some("revolute") => UrdfJointKind::Revolute,
            Some("continuous") => UrdfJointKind::Continuous,
            Some("prismatic") => UrdfJointKind::Prismatic,
            Some("planar") => UrdfJointKind::Planar,
            Some("floating") => UrdfJointKind::Floating,
            _ => {
                return Err(
                    joint.is_not("type", "fixed, revolute, continuous, prismatic, planar or floating")
                );
            }
        };
        let limits = match (kind, self.optional(joint, "limit")) {
            (UrdfJointKind::Revolute | UrdfJointKind::Prismatic, Some(limit)) => {
                let bound = |key| limit.numbers(key, Some([0.0])).map(|[bound]| bound);
                Some([bound("lower")?, bound("upper")?])
            }
            _ => None,
        };
        let mimic = |mimic| -> Result<_> {
            let ([multiplier], [offset]) =
                (finite(mimic, "multiplier", Some([1.0]))?, finite(mimic, "offset", Some([0.0]))?);
            Ok(UrdfMimic { joint: text(mimic, "joint")?, multiplier, offset })
        };
        Ok(UrdfJoint {
            name: text(joint, "name")?,
            kind,
            parent: text(self.document.child(joint, "parent")?, "link")?,
            child: text(self.document.child(joint, "child")?, "link")?,
            origin: self.origin(joint)?,
            axis: self.optional(joint, "axis").map_or(Ok(X), |axis| finite(axis, "xyz", Some(X)))?,
            limits,
            mimic: self.optional(joint, "mimic").map(mimic).transpose()?,
        })
    }
}
