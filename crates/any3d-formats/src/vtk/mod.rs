//! VTK's two containers, and the choice of one among the arrays that they hold.

pub(crate) mod legacy;
pub(crate) mod xml;

use crate::Result;
use crate::error::{bail, quoted};

/// What an array has a value for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Site {
    Points,
    Cells,
}

/// An array of numbers with one component.
pub(crate) struct Scalars<'a, Source> {
    pub name: &'a str,
    pub site: Site,
    pub is_active: bool,
    pub source: Source,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Wanted<'a> {
    pub name: Option<&'a str>,
    pub cells_only: bool,
}

impl Wanted<'_> {
    /// Points come before cells, and of either the active array before the first.
    pub fn choose<'a, Source>(self, mut arrays: Vec<Scalars<'a, Source>>) -> Result<Scalars<'a, Source>> {
        arrays
            .retain(|array| array.name != "vtkGhostType" && (array.site == Site::Cells || !self.cells_only));
        arrays.sort_by_key(|array| (array.site, !array.is_active));
        if let Some(at) = arrays.iter().position(|array| self.name.is_none_or(|name| name == array.name)) {
            return Ok(arrays.swap_remove(at));
        }
        let sites = if self.cells_only { "cell" } else { "point or cell" };
        let missing = missing(self.name, arrays.iter().map(|array| array.name));
        bail!(Unsupported, "there is no {sites} array with one component{missing}")
    }
}

/// The end of a message that says which name was not found among which.
pub(crate) fn missing<'a>(name: Option<&str>, names: impl Iterator<Item = &'a str>) -> String {
    const SHOWN: usize = 20;
    let names: Vec<_> = names.take(SHOWN).map(quoted).collect();
    let named = name.map_or(String::new(), |name| format!(" named {}", quoted(name)));
    if names.is_empty() { named } else { format!("{named}; the file has {}", names.join(", ")) }
}
