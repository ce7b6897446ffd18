//! What VTK's XML formats share.

pub(crate) mod array;
mod base64;
mod binary;

use super::{Scalars, Site, Wanted};
use crate::Result;
use crate::error::{bail, quoted};
use crate::io::Input;
use crate::io::xml::{Document, Element};

/// Reads the markup of a file that must hold a dataset of this kind.
pub(crate) fn open(input: &mut Input, kind: &str) -> Result<Document> {
    let document = Document::read(input)?;
    let root = document.root();
    let content = if root.name == "VTKFile" { root.get("type").unwrap_or(kind) } else { &root.name };
    if content != kind {
        bail!(Mislabelled, "the content is {} in XML, not VTK's {kind} as the name says", quoted(content));
    }
    if document.children(root, "AppendedData").next().is_some() {
        array::check_appended_end(input)?;
    }
    Ok(document)
}

pub(crate) fn only_piece<'a>(document: &'a Document, dataset: &'a Element) -> Result<&'a Element> {
    if let Some(second) = document.children(dataset, "Piece").nth(1) {
        bail!(Unsupported, "{}: data in several pieces is not supported; save it as one", second.place());
    }
    document.child(dataset, "Piece")
}

pub(crate) fn scalars<'a>(
    document: &'a Document,
    piece: &'a Element,
    wanted: Wanted,
) -> Result<Scalars<'a, &'a Element>> {
    let mut arrays = Vec::new();
    for (site, tag) in [(Site::Points, "PointData"), (Site::Cells, "CellData")] {
        let Some(section) = document.children(piece, tag).next() else { continue };
        let (active, all) = (section.get("Scalars"), document.children(section, "DataArray"));
        for source in all.filter(|array| {
            matches!(array.get("NumberOfComponents"), None | Some("1")) && array.get("type") != Some("String")
        }) {
            let name = source.get("Name").unwrap_or_default();
            arrays.push(Scalars { name, site, is_active: active == Some(name), source });
        }
    }
    wanted.choose(arrays).map_err(|error| error.at(piece.place()))
}
