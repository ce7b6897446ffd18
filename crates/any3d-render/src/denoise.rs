//! Intel's Open Image Denoise, which is loaded when it is asked for and runs on the CPU.
#![allow(unsafe_code)]

use std::ffi::{CStr, OsString, c_char, c_int, c_void};

use any3d_runtime::{Error, Result};
use libloading::Library;

use crate::check;

const NAMES: &[&str] = &["libOpenImageDenoise.so.2", "libOpenImageDenoise.2.dylib", "OpenImageDenoise.dll"];
const CPU: c_int = 1;
const THREE_FLOATS: c_int = 3;

type Handle = *mut c_void;
type SetImage =
    unsafe extern "C" fn(Handle, *const c_char, *mut c_void, c_int, usize, usize, usize, usize, usize);

/// The library, version 2.
#[derive(Debug)]
pub struct Denoiser(Library);

fn failure(problem: impl std::fmt::Display) -> Error {
    Error::argument("denoise", format!("failed in Open Image Denoise: {problem}"))
}

impl Denoiser {
    /// Loads the library that `ANY3D_OIDN` names, or else the one that the system's loader finds.
    pub fn load() -> Result<Self> {
        let named = std::env::var_os("ANY3D_OIDN").filter(|path| !path.is_empty());
        let names = named.map_or_else(|| NAMES.iter().map(OsString::from).collect(), |path| vec![path]);
        // SAFETY: loading it runs its own set-up alone, and the user vouches for a path.
        let library = names.iter().find_map(|name| unsafe { Library::new(name) }.ok());
        library.map(Self).ok_or_else(|| {
            let cure = "Install it (openimagedenoise.org), or set ANY3D_OIDN to the library's file";
            Error::argument(
                "denoise",
                format!("needs Open Image Denoise 2, but {} did not load. {cure}", names[0].display()),
            )
        })
    }

    /// # Safety
    /// `F` is the function's type.
    unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller names the type.
        unsafe { self.0.get::<F>(name) }
            .map(|symbol| *symbol)
            .map_err(|_| failure(format!("it has no {name}")))
    }

    /// Removes the noise from the first three channels of an image in linear light, guided by its albedos and normals.
    pub fn denoise(
        &self,
        size @ [width, height]: [usize; 2],
        pixels: &mut [[f32; 4]],
        guides: Option<[&[[f32; 3]]; 2]>,
    ) -> Result<()> {
        check::len("pixels", pixels.len(), check::product(&size), "that size")?;
        guides
            .iter()
            .flatten()
            .try_for_each(|guide| check::len("guides", guide.len(), Some(pixels.len()), "that size"))?;
        // SAFETY: the types are those of oidn.h. Each image has the size just checked, outlives the filter, and is only
        // written if it is the output. The library takes null handles, and reports them as errors.
        unsafe {
            let new_device: unsafe extern "C" fn(c_int) -> Handle = self.function("oidnNewDevice")?;
            let new_filter: unsafe extern "C" fn(Handle, *const c_char) -> Handle =
                self.function("oidnNewFilter")?;
            let set_flag: unsafe extern "C" fn(Handle, *const c_char, bool) =
                self.function("oidnSetFilterBool")?;
            let set_image: SetImage = self.function("oidnSetSharedFilterImage")?;
            let get_error: unsafe extern "C" fn(Handle, *mut *const c_char) -> c_int =
                self.function("oidnGetDeviceError")?;
            let action = |name| self.function::<unsafe extern "C" fn(Handle)>(name);
            let (commit_device, release_device) = (action("oidnCommitDevice")?, action("oidnReleaseDevice")?);
            let (commit, execute, release) =
                (action("oidnCommitFilter")?, action("oidnExecuteFilter")?, action("oidnReleaseFilter")?);

            let device = new_device(CPU);
            commit_device(device);
            let filter = new_filter(device, c"RT".as_ptr());
            let set = |name: &CStr, data: *mut c_void, stride| {
                set_image(filter, name.as_ptr(), data, THREE_FLOATS, width, height, 0, stride, 0)
            };
            let data = pixels.as_mut_ptr().cast();
            set(c"color", data, 16);
            set(c"output", data, 16);
            for (name, guide) in [c"albedo", c"normal"].into_iter().zip(guides.into_iter().flatten()) {
                set(name, guide.as_ptr().cast_mut().cast(), 12);
            }
            set_flag(filter, c"hdr".as_ptr(), true);
            commit(filter);
            execute(filter);
            let mut message = std::ptr::null();
            let result = match get_error(device, &raw mut message) {
                0 => Ok(()),
                code if message.is_null() => Err(failure(format!("error {code}"))),
                _ => Err(failure(CStr::from_ptr(message).to_string_lossy())),
            };
            release(filter);
            release_device(device);
            result
        }
    }
}
