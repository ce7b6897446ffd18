//! Tells what fields mean by their names.

use std::collections::HashSet;

use super::Field;
use crate::Result;
use crate::error::{bail, quoted};

const POSITION: [[&str; 3]; 1] = [["x", "y", "z"]];
const NORMAL: [[&str; 3]; 2] = [["nx", "ny", "nz"], ["normalx", "normaly", "normalz"]];
const COLOR: [[&str; 3]; 4] = [
    ["red", "green", "blue"],
    ["r", "g", "b"],
    ["diffusered", "diffusegreen", "diffuseblue"],
    ["rf", "gf", "bf"],
];
const UV: [[&str; 2]; 3] = [["s", "t"], ["textureu", "texturev"], ["textures", "texturet"]];

pub(super) struct Roles {
    pub position: [Field; 3],
    pub normal: Option<[Field; 3]>,
    /// Red, green and blue.
    pub color: Option<[Field; 3]>,
    /// The name of each attribute, and the fields of one type that make it up.
    pub attributes: Vec<(String, Vec<Field>)>,
}

impl Roles {
    pub fn of(mut fields: Vec<Field>) -> Result<Self> {
        let Some(position) = take(&mut fields, &POSITION) else {
            let names = Vec::from_iter(fields.iter().map(|field| field.name.as_str())).join(" ");
            bail!(Invalid, "the vertices have no x, y and z among their fields {}", quoted(&names));
        };
        let normal = take(&mut fields, &NORMAL);
        let separate = take(&mut fields, &COLOR);
        let packed = if separate.is_none() { unpack_color(&mut fields) } else { None };
        let mut attributes = Vec::new();
        match take(&mut fields, &UV) {
            Some([u, v]) if u.sample == v.sample => attributes.push(("uv".to_owned(), vec![u, v])),
            other => fields.extend(other.into_iter().flatten()),
        }
        attributes.splice(..0, group(fields));
        let mut taken = HashSet::from(POSITION[0].map(String::from));
        for (index, (name, _)) in attributes.iter_mut().enumerate() {
            while !taken.insert(name.clone()) {
                *name += &format!("-{}", index + 1);
            }
        }
        Ok(Self { position, normal, color: separate.or(packed), attributes })
    }
}

/// A name without its case and punctuation, so that `Normal X` is `normal_x`.
pub(in crate::geometry) fn plain_name(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Removes the first set of fields of which all are there.
fn take<const N: usize>(fields: &mut Vec<Field>, spellings: &[[&str; N]]) -> Option<[Field; N]> {
    let names = Vec::from_iter(fields.iter().map(|field| plain_name(&field.name)));
    let find = |name: &str| {
        let is_exact = |&at: &usize| fields[at].name == name;
        let mut found = (0..fields.len()).filter(|&at| names[at] == name && fields[at].count == 1);
        found.clone().find(is_exact).or_else(|| found.next())
    };
    let found =
        spellings.iter().find_map(|set| set.iter().map(|name| find(name)).collect::<Option<Vec<_>>>())?;
    let taken = std::array::from_fn(|part| fields[found[part]].clone());
    let mut indices = 0..;
    fields.retain(|_| indices.next().is_some_and(|at| !found.contains(&at)));
    Some(taken)
}

/// PCL keeps blue, green, red and alpha in the four bytes of one number, whatever its type.
fn unpack_color(fields: &mut Vec<Field>) -> Option<[Field; 3]> {
    let is_packed = |field: &Field| matches!(&*field.name, "rgb" | "rgba") && field.size() == 4;
    let at = fields.iter().position(is_packed)?;
    let packed = fields.remove(at);
    let byte = |name: &str, byte: usize| Field {
        offset: packed.offset + byte,
        stride: packed.stride,
        ..Field::new(name, crate::SampleType::U8, 1)
    };
    if packed.name == "rgba" {
        fields.insert(at, byte("alpha", 3));
    }
    Some([byte("red", 2), byte("green", 1), byte("blue", 0)])
}

/// Joins `name_0`, `name_1` and so on into one attribute.
fn group(fields: Vec<Field>) -> Vec<(String, Vec<Field>)> {
    let mut groups = Vec::<(String, Vec<Field>)>::new();
    for field in fields {
        if let Some((name, parts)) = groups.last_mut()
            && let Some(stem) = parts[0].name.strip_suffix("_0").filter(|stem| !stem.is_empty())
            && field.name == format!("{stem}_{}", parts.len())
            && (field.sample, field.count, parts[0].count) == (parts[0].sample, 1, 1)
        {
            *name = stem.to_owned();
            parts.push(field);
        } else {
            groups.push((field.name.clone(), vec![field]));
        }
    }
    groups
}
