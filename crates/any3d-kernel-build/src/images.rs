//! A folder of images, and the Rust source that embeds it.
//!
//! For each target the folder holds `TARGET.image`, compressed with zlib, and `TARGET.kernels`. That file's
//! first line is a hash of what the image was made from, and each later line is a [`Kernel`].

use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::{Result, Target};

/// A kernel's name, and its `any3d_device::Signature` as the GPU compiler saw it.
pub(crate) struct Kernel {
    pub name: String,
    pub argument_bytes: u64,
    pub layout: u64,
    pub lanes: u64,
    pub shared_bytes: u64,
    pub wave64_shared_bytes: u64,
    pub registers: u64,
}

impl Kernel {
    pub fn new(name: &str, signature: &[u64]) -> Result<Self> {
        let &[argument_bytes, layout, lanes, shared_bytes, wave64_shared_bytes, registers] = signature else {
            return Err(format!("the signature of the kernel {name} is malformed").into());
        };
        Ok(Self {
            name: name.to_owned(),
            argument_bytes,
            layout,
            lanes,
            shared_bytes,
            wave64_shared_bytes,
            registers,
        })
    }

    fn parse(line: &str) -> Result<Self> {
        let (name, numbers) = line.split_once(' ').unwrap_or((line, ""));
        Self::new(name, &numbers.split(' ').map_while(|number| number.parse().ok()).collect::<Vec<_>>())
    }
}

pub(crate) fn is_current(folder: &Path, target: Target, hash: &str) -> bool {
    let list = fs::read_to_string(folder.join(format!("{}.kernels", target.name)));
    list.is_ok_and(|list| list.lines().next() == Some(hash))
}

pub(crate) fn store(
    folder: &Path,
    target: Target,
    hash: &str,
    kernels: &[Kernel],
    image: &[u8],
) -> Result<()> {
    let mut list = format!("{hash}\n");
    for Kernel { name, argument_bytes, layout, lanes, shared_bytes, wave64_shared_bytes, registers } in
        kernels
    {
        writeln!(
            list,
            "{name} {argument_bytes} {layout} {lanes} {shared_bytes} {wave64_shared_bytes} {registers}"
        )?;
    }
    // The list vouches for the image, so an interrupted build must leave it empty.
    let list_path = folder.join(format!("{}.kernels", target.name));
    fs::write(&list_path, "")?;
    fs::write(
        folder.join(format!("{}.image", target.name)),
        miniz_oxide::deflate::compress_to_vec_zlib(image, 9),
    )?;
    Ok(fs::write(list_path, list)?)
}

/// Copies the images to `out`, with the `kernels.rs` that `include_kernels!` reads.
pub(crate) fn embed(folder: &Path, targets: &[Target], out: &Path) -> Result<()> {
    let mut source = String::from("&[\n");
    for Target { name: target } in targets {
        let missing = |error| format!("{} has no image for {target}: {error}", folder.display());
        let list = fs::read_to_string(folder.join(format!("{target}.kernels"))).map_err(missing)?;
        let image = format!("{target}.image");
        fs::write(out.join(&image), fs::read(folder.join(&image)).map_err(missing)?)?;
        writeln!(source, "Image::new({target:?}, include_bytes!({image:?}), &[")?;
        for line in list.lines().skip(1) {
            let Kernel { name, argument_bytes, layout, lanes, shared_bytes, wave64_shared_bytes, registers } =
                Kernel::parse(line)?;
            writeln!(
                source,
                "({name:?}, Signature {{ argument_bytes: {argument_bytes}, layout: {layout}, lanes: {lanes}, \
                 shared_bytes: {shared_bytes}, wave64_shared_bytes: {wave64_shared_bytes}, registers: {registers} }}),"
            )?;
        }
        source += "]),\n";
    }
    Ok(fs::write(out.join("kernels.rs"), source + "]\n")?)
}
