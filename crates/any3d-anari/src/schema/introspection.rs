//! Answers about subtypes and parameters, as the addresses of C data.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::{CHANNELS, Subtype, extensions, find, subtypes};
use crate::lock;
use crate::store::Value;
use crate::types::*;

/// The address of a lasting copy, with a zero word after it. Equal answers share one, so their number is bounded.
fn keep(bytes: &[u8]) -> usize {
    static KEPT: Mutex<BTreeMap<Vec<u8>, Vec<u64>>> = Mutex::new(BTreeMap::new());
    let mut kept = lock(&KEPT);
    let words = kept.entry(bytes.to_vec()).or_insert_with(|| {
        let mut words = vec![0; bytes.len().div_ceil(8) + 1];
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        words
    });
    words.as_ptr() as usize
}

fn string(text: &str) -> usize {
    keep(text.as_bytes())
}

pub fn strings(texts: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    keep(bytemuck::cast_slice(&Vec::from_iter(texts.into_iter().map(|text| string(text.as_ref())))))
}

fn type_list(types: &[Type]) -> usize {
    keep(bytemuck::cast_slice(&Vec::from_iter(types.iter().map(|own| own.0))))
}

fn source_extension(subtype: &Subtype) -> Option<usize> {
    (!subtype.extension.is_empty()).then(|| string(subtype.extension))
}

pub fn subtype_names(kind: Type) -> Option<usize> {
    let named = Vec::from_iter(subtypes().iter().filter(|own| own.kind == kind && !own.name.is_empty()));
    (!named.is_empty()).then(|| strings(named.iter().map(|own| own.name)))
}

pub fn of_object(kind: Type, name: &str, info: &str, wanted: Type) -> Option<usize> {
    let subtype = find(kind, name)?;
    match (info, wanted) {
        ("description", STRING) => Some(string(format!("{} {kind}", subtype.name).trim())),
        ("sourceExtension", STRING) => source_extension(subtype),
        ("extension", STRING_LIST) if matches!(kind, DEVICE | RENDERER) => {
            Some(strings(extensions(name == "mpi")))
        }
        ("channel", STRING_LIST) if kind == FRAME => Some(strings(CHANNELS.map(|(name, ..)| name))),
        ("parameter", PARAMETER_LIST) => {
            let rows = subtype.parameters.iter().flat_map(|parameter| {
                parameter.types.iter().map(|own| [string(parameter.name), own.0 as usize])
            });
            Some(keep(bytemuck::cast_slice(&Vec::from_iter(rows.chain([[0; 2]])))))
        }
        _ => None,
    }
}

pub fn of_parameter(
    (kind, subtype): (Type, &str),
    (name, variant): (&str, Type),
    (info, wanted): (&str, Type),
) -> Option<usize> {
    let subtype = find(kind, subtype)?;
    let parameter = subtype.parameter(name).filter(|parameter| parameter.types.contains(&variant))?;
    let limit = |limit: f64| {
        let (_, len) = variant.scalars().filter(|_| limit.is_finite())?;
        Some(keep(&variant.encode(&vec![limit; len])))
    };
    match (info, wanted) {
        ("description", STRING) => Some(string(parameter.description)),
        ("sourceExtension", STRING) => source_extension(subtype),
        ("required", BOOL) => Some(keep(&BOOL.encode(&[u8::from(parameter.is_required).into()]))),
        ("elementType", DATA_TYPE_LIST) if variant.is_array() => Some(type_list(&parameter.elements)),
        ("value", DATA_TYPE_LIST) if variant == DATA_TYPE => Some(type_list(&parameter.elements)),
        ("value", STRING_LIST) if variant == STRING && !parameter.choices.is_empty() => {
            Some(strings(parameter.choices))
        }
        ("minimum", _) if wanted == variant => limit(parameter.range[0]),
        ("maximum", _) if wanted == variant => limit(parameter.range[1]),
        ("default", _) if wanted == variant && variant == parameter.types[0] => {
            match parameter.default.as_ref()? {
                Value::Numbers(numbers) => Some(keep(&variant.encode(numbers))),
                Value::Text(text) => Some(string(text)),
                _ => None,
            }
        }
        _ => None,
    }
}
