//! How much memory a file asks for. Many primitives may name one accessor, and each gets a copy.

use serde_json::Value;

use super::Document;
use super::accessor::MAX_ZERO_ROWS;
use crate::Result;
use crate::io::{Fields, check_expansion};

const ROW_BYTES: u64 = 16;

/// An instance becomes a matrix.
const INSTANCE_BYTES: u64 = 128;

/// Refuses a file before any of its rows is read. What is malformed is left for the reader to name.
pub(super) fn check(document: &Document) -> Result<()> {
    let root = document.root();
    let is_possible = |&count: &usize| count <= MAX_ZERO_ROWS.max(document.stored_bytes as usize);
    let count = |owner: Fields| owner.index("count").ok().flatten().filter(is_possible).unwrap_or(0) as u64;
    let accessors =
        Vec::from_iter(items(root, "accessors").map(|own| count(own).max(count(own.child("sparse")))));
    let rows = |owner: Fields, key: &str| {
        owner.index(key).ok().flatten().and_then(|index| accessors.get(index)).copied().unwrap_or(0)
    };
    let attribute_rows = |owner: Fields| {
        let attributes = owner.child("attributes");
        let names = attributes.0.as_object().into_iter().flat_map(|object| object.keys());
        names.map(|name| rows(attributes, name)).fold(0, u64::saturating_add)
    };
    let primitives = items(root, "meshes").flat_map(|mesh| items(mesh, "primitives"));
    let of_primitives = primitives
        .map(|own| attribute_rows(own).saturating_add(rows(own, "indices")).saturating_mul(ROW_BYTES));
    let instancing =
        items(root, "nodes").map(|node| node.child("extensions").child("EXT_mesh_gpu_instancing"));
    let of_instances = instancing.map(|own| attribute_rows(own).saturating_mul(INSTANCE_BYTES));
    let bytes = of_primitives.chain(of_instances).fold(0, u64::saturating_add);
    check_expansion("the meshes and instances", bytes, document.stored_bytes)
}

fn items<'a>(owner: Fields<'a>, key: &str) -> impl Iterator<Item = Fields<'a>> + use<'a> {
    Value::as_array(&owner.0[key]).into_iter().flatten().map(Fields)
}
