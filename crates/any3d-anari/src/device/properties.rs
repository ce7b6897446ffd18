//! The properties of anything but a frame.

use super::State;
use crate::schema::{self, introspection};
use crate::status::Outcome;
use crate::store::Handle;
use crate::types::*;

impl State {
    /// Unlike the library's list, it leaves out what this machine lacks.
    fn extensions(&mut self) -> Vec<u8> {
        let has_mpi = self.subtype == "mpi" || self.team.as_ref().is_some_and(|team| team.mpi.is_some());
        let can_denoise = self.denoiser().is_ok();
        let mut names = schema::extensions(has_mpi);
        names.retain(|name| can_denoise || !name.ends_with(schema::DENOISE));
        introspection::strings(names).to_ne_bytes().into()
    }

    fn own_property(&mut self, name: &str, wanted: Type) -> Outcome<Option<Vec<u8>>> {
        let number = |number: usize| Some(wanted.encode(&[number as f64]));
        let version = [
            env!("CARGO_PKG_VERSION_MAJOR"),
            env!("CARGO_PKG_VERSION_MINOR"),
            env!("CARGO_PKG_VERSION_PATCH"),
        ];
        let [major, minor, patch] = version.map(|part| part.parse().unwrap_or(0));
        let text = |text: &str| Some([text.as_bytes(), &[0]].concat());
        Ok(match (name, wanted) {
            ("version", INT32) => number(10_000 * major + 100 * minor + patch),
            ("version.major", INT32) => number(major),
            ("version.minor", INT32) => number(minor),
            ("version.patch", INT32) => number(patch),
            ("version.name", STRING) => text(concat!("any3d ", env!("CARGO_PKG_VERSION"))),
            ("anariVersion.major" | "anariVersion.minor", INT32) => number(1),
            ("geometryMaxIndex", UINT64) => number(u32::MAX as usize - 1),
            ("objectCount", UINT64) => number(self.store.count() - 1),
            ("device", STRING) => {
                self.open()?;
                text(&Vec::from_iter(self.stages.iter().map(|stage| stage.device.info().id())).join(","))
            }
            ("peakMemory", UINT64) => {
                number(self.stages.iter().map(|stage| stage.device.take_peak_memory()).sum())
            }
            _ => None,
        })
    }

    /// Its bytes, if the object has one of that name and type.
    pub fn property(&mut self, handle: Handle, name: &str, wanted: Type) -> Outcome<Option<Vec<u8>>> {
        match (self.store.view(handle)?.kind(), name.strip_suffix(".size"), wanted) {
            (DEVICE | RENDERER, _, STRING_LIST) if name == "extension" => Ok(Some(self.extensions())),
            (DEVICE, Some(name), UINT64) => {
                Ok(self.own_property(name, STRING)?.map(|text| UINT64.encode(&[text.len() as f64])))
            }
            (DEVICE, ..) => self.own_property(name, wanted),
            (GROUP | INSTANCE | WORLD, _, FLOAT32_BOX3) if name == "bounds" => {
                self.open()?;
                Ok(Some(bytemuck::bytes_of(&self.stages[0].bounds(self.store.view(handle)?)?).into()))
            }
            _ => Ok(None),
        }
    }
}
