//! Finds the files that a model names, after they were renamed, converted or moved between systems.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::Capture;
use crate::error::quoted;

/// What tools append to `images` and `masks` for smaller copies, from the largest.
pub(super) const COPY_SUFFIXES: [&str; 4] = ["", "_2", "_4", "_8"];
const IMAGE_EXTENSIONS: [&str; 4] = ["jpeg", "jpg", "png", "webp"];

/// Lists each folder once, and only if a name is not there as written.
#[derive(Default)]
pub(super) struct Finder {
    listings: HashMap<PathBuf, Listing>,
}

/// A folder's entries by their names in lower case, and its images by their stems.
#[derive(Default)]
struct Listing {
    by_name: HashMap<String, PathBuf>,
    by_stem: HashMap<String, PathBuf>,
}

impl Finder {
    /// The image at `name` under `folder`, in any case and with any extension.
    pub fn image(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        let exact = folder.join(name);
        let (parents, file) = name.rsplit_once('/').unwrap_or(("", name));
        let file = file.to_lowercase();
        let (stem, is_readable) = split_extension(&file);
        if is_readable && exact.is_file() {
            return Some(exact);
        }
        let mut folder = if name.starts_with('/') { PathBuf::from("/") } else { folder.to_owned() };
        for part in parents.split('/').filter(|part| !part.is_empty()) {
            folder = self.subfolder(&folder, part)?;
        }
        let listing = self.listing(&folder);
        let named = listing.by_name.get(&file).filter(|path| path.is_file());
        // A converted copy wins over an original that cannot be read.
        let readable = named.filter(|_| is_readable).or(listing.by_stem.get(&file));
        readable.or(listing.by_stem.get(stem)).or(named).cloned()
    }

    /// The folder `name` in `folder`, in any case.
    pub fn subfolder(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        let exact = Some(folder.join(name)).filter(|path| path.is_dir());
        exact.or_else(|| {
            self.listing(folder).by_name.get(&name.to_lowercase()).filter(|path| path.is_dir()).cloned()
        })
    }

    /// Gives the views that have no mask theirs from the project's `masks` folder, if there is one.
    pub fn add_masks(&mut self, project: &Path, capture: &mut Capture) {
        let mut folders =
            COPY_SUFFIXES.iter().filter_map(|suffix| self.subfolder(project, &format!("masks{suffix}")));
        let Some(folder) = folders.next() else { return };
        let mut unmasked = Vec::new();
        for view in capture.views.iter_mut().filter(|view| view.mask.is_none()) {
            let name = view.name.strip_prefix("images/").unwrap_or(&view.name);
            let on_disk = Path::new(name).with_file_name(view.photo.file_name().unwrap_or_default());
            let names = [format!("{name}.png"), format!("{}.png", on_disk.display()), name.to_owned()];
            view.mask = names.iter().find_map(|name| self.image(&folder, name));
            // An absolute name leads back to the photo.
            view.mask.take_if(|mask| *mask == view.photo);
            if view.mask.is_none() {
                unmasked.push(view.name.clone());
            }
        }
        if !unmasked.is_empty() {
            let (count, all, names) = (unmasked.len(), capture.views.len(), some_of(&unmasked));
            capture
                .warnings
                .push(format!("{}: no mask for {count} of {all} photos: {names}", folder.display()));
        }
    }

    fn listing(&mut self, folder: &Path) -> &Listing {
        self.listings.entry(folder.to_owned()).or_insert_with(|| {
            let mut listing = Listing::default();
            for path in entries(folder).into_iter().filter(|path| path.exists()) {
                let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
                if let (stem, true) = split_extension(&name) {
                    listing.by_stem.entry(stem.to_owned()).or_insert_with(|| path.clone());
                }
                listing.by_name.entry(name).or_insert(path);
            }
            listing
        })
    }
}

/// A folder's entries in order; none if it cannot be listed.
pub(super) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The stem, and whether the extension is that of an image that is read. `frame.001` has no extension.
fn split_extension(name: &str) -> (&str, bool) {
    match name.rsplit_once('.') {
        Some((stem, extension)) if extension.starts_with(char::is_alphabetic) => {
            (stem, IMAGE_EXTENSIONS.contains(&extension))
        }
        _ => (name, false),
    }
}

/// A name from a model, with forward slashes and no leading `./`.
pub(super) fn normalized(name: &str) -> String {
    name.replace('\\', "/").trim_start_matches("./").to_owned()
}

pub(super) fn using_copies(folder: &Path) -> String {
    format!("{}: using these smaller copies, since the photos themselves are missing", folder.display())
}

/// The warning for photos that were not found.
pub(super) fn skipped(place: &Path, missing: &[String], found: usize) -> Option<String> {
    let (count, all, names) = (missing.len(), missing.len() + found, some_of(missing));
    (count > 0)
        .then(|| format!("{}: skipped {count} of {all} photos, which are missing: {names}", place.display()))
}

fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 3;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| quoted(name)).collect();
    shown.join(", ") + if names.len() > SHOWN { ", ..." } else { "" }
}
