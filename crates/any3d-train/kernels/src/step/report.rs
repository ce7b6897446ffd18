//! Tells the host how a step went, and stops all learning once a step has had too little room.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};
use any3d_splat_kernels::binning::Plan;
use bytemuck::{Pod, Zeroable};

/// What the host reads some steps later.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Report {
    /// How like its photo the rendering was.
    pub likeness: f32,
    /// The number of entries that binning needed.
    pub entries: u32,
    /// Zero if the step changes nothing, and must be queued again.
    pub is_running: u32,
}

arguments! {
    /// Takes one index, before anything is updated.
    pub struct FileReport<'a> {
        /// One value.
        pub likeness: In<'a, f32>,
        /// Binning's.
        pub plan: In<'a, Plan>,
        /// One flag, which stays zero until the host sets it again.
        pub is_running: Out<'a, u8>,
        /// The output.
        pub report: Out<'a, Report>,
    }
}

impl MapKernel for FileReport<'_> {
    #[inline(always)]
    fn run(&self, _: usize) {
        let Plan { entries, needed, .. } = self.plan.get(0);
        let is_running = self.is_running.get(0) & (entries == needed) as u8;
        self.is_running.set(0, is_running);
        self.report.set(
            0,
            Report { likeness: self.likeness.get(0), entries: needed, is_running: is_running as u32 },
        );
    }
}

entry_point!(map file_report: FileReport<'_>);
