//! The GPU images that a domain embeds.

use crate::{Error, Result, Signature};

/// Includes the images that the crate's build script made with `any3d_kernel_build::build`, as [`Kernels`].
#[macro_export]
macro_rules! include_kernels {
    () => {{
        #[allow(unused_imports)]
        use $crate::{Image, Signature};
        #[allow(unsafe_code)]
        // SAFETY: the kernel build made these images and their lists.
        unsafe {
            $crate::Kernels::new(const { include!(concat!(env!("OUT_DIR"), "/kernels.rs")) })
        }
    }};
}

/// One crate's kernels, compiled for each target. A GPU loads each on its first launch.
pub struct Kernels {
    images: &'static [Image],
}

impl Kernels {
    /// Use [`include_kernels!`](crate::include_kernels).
    ///
    /// # Safety
    /// The images come from the kernel build.
    #[doc(hidden)]
    pub const unsafe fn new(images: &'static [Image]) -> Self {
        Self { images }
    }

    /// The image of each target in this build.
    pub fn images(&self) -> &'static [Image] {
        self.images
    }

    /// The image for `target`, if it has the kernel and was built for the host's `signature` of it.
    pub(crate) fn find(
        &self,
        target: &str,
        name: &'static str,
        signature: Signature,
    ) -> Result<&'static Image> {
        let fail = |problem: String| Error::Kernel { name, problem };
        let image = self.images.iter().find(|image| image.target == target);
        let image = image.ok_or_else(|| fail(format!("this build has no image for {target}")))?;
        match image.kernels.iter().find(|(listed, _)| *listed == name) {
            Some((_, built)) if *built == signature => Ok(image),
            Some(_) => {
                Err(fail(format!("the {target} image was built for other arguments; rebuild the images")))
            }
            None => Err(fail(format!("the {target} image does not have it; rebuild the images"))),
        }
    }
}

/// PTX or an AMD code object.
pub struct Image {
    target: &'static str,
    compressed: &'static [u8],
    kernels: &'static [(&'static str, Signature)],
}

impl Image {
    #[doc(hidden)]
    pub const fn new(
        target: &'static str,
        compressed: &'static [u8],
        kernels: &'static [(&'static str, Signature)],
    ) -> Self {
        Self { target, compressed, kernels }
    }

    /// The target's name, such as `sm_70` or `gfx1100`.
    pub fn target(&self) -> &'static str {
        self.target
    }

    /// Each kernel's entry point and signature.
    pub fn kernels(&self) -> &'static [(&'static str, Signature)] {
        self.kernels
    }

    /// What the driver loads.
    pub fn code(&self) -> Result<Vec<u8>> {
        miniz_oxide::inflate::decompress_to_vec_zlib(self.compressed).map_err(|error| Error::Driver {
            call: "unpacking a GPU image",
            message: format!("the {} image is damaged: {error}", self.target),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_built_for_other_arguments_is_refused() {
        const BUILT: Signature = Signature {
            argument_bytes: 40,
            layout: 7,
            lanes: 256,
            shared_bytes: 0,
            wave64_shared_bytes: 0,
            registers: 0,
        };
        let kernels = Kernels { images: const { &[Image::new("sm_70", &[], &[("scale", BUILT)])] } };
        let refusal =
            |target, name, signature| kernels.find(target, name, signature).err().unwrap().to_string();
        assert!(kernels.find("sm_70", "scale", BUILT).is_ok());
        assert!(refusal("sm_70", "scale", Signature { layout: 8, ..BUILT }).contains("other arguments"));
        assert!(refusal("sm_70", "shift", BUILT).contains("does not have it"));
        assert!(refusal("gfx942", "scale", BUILT).contains("no image for gfx942"));
    }
}
