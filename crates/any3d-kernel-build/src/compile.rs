//! From a kernel crate's bitcode to one image for each target.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs, thread};

use crate::bitcode::KernelCrate;
use crate::images::{self, Kernel};
use crate::llvm::{Context, Llvm, Machine};
use crate::toolchain::run;
use crate::{Result, Target, Toolchain, Vendor, shim};

/// Inlines from the leaves up, and tidies each function first. Else nested unrolled loops multiply their dead code.
const INLINING: &str = "globaldce,cgscc(inline<only-mandatory>,\
    function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg)),globaldce";

/// Brings the images in `folder` up to date.
pub(crate) fn images(kernels: &KernelCrate, targets: &[Target], folder: &Path) -> Result<()> {
    let toolchain = Toolchain::find()?;
    let llvm = Llvm::load(&toolchain)?;
    for vendor in [Vendor::Nvidia, Vendor::Amd] {
        let targets: Vec<_> = targets.iter().copied().filter(|target| target.vendor() == vendor).collect();
        if targets.is_empty() {
            continue;
        }
        let bitcode = kernels.bitcode(&toolchain, vendor)?;
        let job = Job { toolchain: &toolchain, llvm, bitcode, crate_name: kernels.symbol_name(), folder };
        in_parallel(targets, |target| {
            job.update(target).map_err(|error| format!("{}: {error}", target.name).into())
        })?;
    }
    Ok(())
}

fn in_parallel(targets: Vec<Target>, work: impl Fn(Target) -> Result<()> + Sync) -> Result<()> {
    let threads =
        env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()).unwrap_or(1).min(targets.len());
    let queue = Mutex::new(targets);
    let worker = || std::iter::from_fn(|| queue.lock().ok()?.pop()).try_for_each(&work);
    thread::scope(|scope| {
        // LLVM recurses deeply on large kernels.
        let spawn = |_| thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, worker);
        let workers = (0..threads).map(spawn).collect::<std::io::Result<Vec<_>>>()?;
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().unwrap_or(Err("the kernel build panicked".into())))
    })
}

struct Job<'a> {
    toolchain: &'a Toolchain,
    llvm: &'static Llvm,
    bitcode: Vec<u8>,
    crate_name: String,
    folder: &'a Path,
}

impl Job<'_> {
    fn update(&self, target: Target) -> Result<()> {
        let hash = self.hash(target);
        if images::is_current(self.folder, target, &hash) {
            return Ok(());
        }
        let context = Context::new(self.llvm);
        let mut module = context.parse(&self.bitcode)?;
        let kernels = self.kernels(module.constants("signature_"))?;
        module.link(shim::source(target, &kernels))?;
        module.inline_all_but(&kernels.iter().map(|kernel| kernel.name.as_str()).collect::<Vec<_>>());

        let machine = Machine::new(self.llvm, target)?;
        let last = if target.vendor() == Vendor::Amd { ",amdgpu-attributor" } else { "" };
        module.optimise(&machine, &format!("{INLINING},default<O3>{last}"))?;
        if let Some(name) = module.undefined_function() {
            return Err(format!("a kernel calls {name}, which no GPU has").into());
        }
        let code = module.emit(&machine)?;
        let image = if target.vendor() == Vendor::Amd { self.link_code_object(target, &code)? } else { code };
        images::store(self.folder, target, &hash, &kernels, &image)
    }

    /// Covers all that decides an image, this crate's own source included.
    fn hash(&self, target: Target) -> String {
        let builder = [
            include_str!("compile.rs"),
            include_str!("shim.rs"),
            include_str!("llvm/api.rs"),
            include_str!("llvm/module.rs"),
        ];
        let mut hasher = DefaultHasher::new();
        (&self.bitcode, shim::source(target, &[]), target.features(), builder).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }

    /// The crate's own kernels. Those of the kernel crates that it uses have their own images.
    fn kernels(&self, signatures: Vec<(String, Vec<u8>)>) -> Result<Vec<Kernel>> {
        let own = signatures.iter().filter(|(name, _)| name.starts_with(&self.crate_name));
        own.map(|(name, bytes)| {
            Kernel::new(
                name,
                &bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect::<Vec<_>>(),
            )
        })
        .collect()
    }

    fn link_code_object(&self, target: Target, object: &[u8]) -> Result<Vec<u8>> {
        let [input, output] =
            ["o", "hsaco"].map(|extension| self.folder.join(format!("{}.{extension}", target.name)));
        fs::write(&input, object)?;
        let mut linker = Command::new(self.toolchain.linker());
        run(linker.args(["-flavor", "gnu", "-shared", "--no-undefined"]).arg(&input).arg("-o").arg(&output))?;
        let code_object = fs::read(&output)?;
        [input, output].iter().try_for_each(fs::remove_file)?;
        Ok(code_object)
    }
}
