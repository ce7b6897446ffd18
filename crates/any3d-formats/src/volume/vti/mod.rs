//! VTK's XML image data.

mod array;
mod base64;
mod binary;

use std::array::from_fn;

use super::affine::{self, Affine};
use super::{Volume, shape};
use crate::error::{bail, quoted};
use crate::io::Input;
use crate::io::xml::{Document, Element};
use crate::{Result, Values};

pub(super) fn read(mut input: Input) -> Result<Volume> {
    let document = Document::read(&mut input)?;
    let root = document.root();
    let content = if root.name == "VTKFile" { root.get("type").unwrap_or("ImageData") } else { &root.name };
    if content != "ImageData" {
        bail!(Mislabelled, "the content is {} in XML, not VTK image data as the name says", quoted(content));
    }
    if document.children(root, "AppendedData").next().is_some() {
        array::check_appended_end(&mut input)?;
    }
    let image = document.child(root, "ImageData")?;
    let piece = document.child(image, "Piece")?;
    if let Some(second) = document.children(image, "Piece").nth(1) {
        bail!(Unsupported, "{}: images in several pieces are not supported; save it as one", second.place());
    }
    let extent: [i32; 6] = piece.numbers("Extent", None)?;
    let mut size =
        from_fn(|axis| (i64::from(extent[2 * axis + 1]) - i64::from(extent[2 * axis]) + 1).max(0) as usize);
    let mut first = from_fn(|axis| f64::from(extent[2 * axis]));
    if size.contains(&0) {
        return Volume::new(size, Values::U8(Vec::new()));
    }

    let element = if let Some(element) = scalars(&document, piece, "PointData") {
        element
    } else if let Some(element) = scalars(&document, piece, "CellData") {
        // A flat axis has one layer of cells, which lies in the plane of its points.
        for (len, first) in size.iter_mut().zip(&mut first).filter(|(len, _)| **len > 1) {
            *len -= 1;
            *first += 0.5;
        }
        element
    } else {
        bail!(Unsupported, "{} has no point or cell array with one component", piece.place());
    };
    let index_to_world = index_to_world(image, first)?;
    let values = array::read(&mut input, &document, element, shape::sample_count(size)?)?;
    Ok(Volume { index_to_world, ..Volume::new(size, values)? })
}

/// Of the one-component arrays in a section, the active one, or else the first.
fn scalars<'a>(document: &'a Document, piece: &'a Element, section: &'a str) -> Option<&'a Element> {
    let section = document.children(piece, section).next()?;
    let candidates = || {
        document.children(section, "DataArray").filter(|array| {
            matches!(array.get("NumberOfComponents"), None | Some("1"))
                && !matches!(array.get("type"), Some("String"))
                && !matches!(array.get("Name"), Some("vtkGhostType"))
        })
    };
    let active =
        section.get("Scalars").and_then(|name| candidates().find(|array| array.get("Name") == Some(name)));
    active.or_else(|| candidates().next())
}

/// `first` is where the first sample lies in the image's own indices, whose zero is at `Origin`.
fn index_to_world(image: &Element, first: [f64; 3]) -> Result<Affine> {
    let origin = image.numbers("Origin", Some([0.0; 3]))?;
    let spacing = image.numbers("Spacing", Some([1.0; 3]))?;
    let direction: [f64; 9] =
        image.numbers("Direction", Some(from_fn(|i| affine::NO_ROTATION[i / 3][i % 3])))?;
    let mut map = affine::compose(from_fn(|row| from_fn(|axis| direction[3 * row + axis])), spacing, origin);
    for row in &mut map {
        row[3] += row[0] * first[0] + row[1] * first[1] + row[2] * first[2];
    }
    affine::checked(map, &format!("{} `Origin`, `Spacing` and `Direction`", image.place()))
}
