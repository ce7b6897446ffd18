//! The files that a run writes.

use std::path::{Path, PathBuf};

use crate::formats::{self, Camera, DepthFormat};

pub(super) struct Frames<'a> {
    output: &'a Path,
    depth: Option<(&'a Path, DepthFormat)>,
    is_numbered: bool,
    count: usize,
    size: [u32; 2],
    farthest: f32,
    /// Whether no frame has shown anything yet.
    pub is_blank: bool,
}

impl<'a> Frames<'a> {
    pub fn new(output: &'a Path, depth: Option<(&'a Path, DepthFormat)>, is_numbered: bool) -> Self {
        Self { output, depth, is_numbered, count: 0, size: [0; 2], farthest: 0.0, is_blank: true }
    }

    pub fn expect(&mut self, cameras: &[Camera]) {
        (self.count, self.size) = (cameras.len(), cameras.first().map_or([0; 2], |camera| camera.size));
    }

    pub fn picture(&self, frame: usize) -> PathBuf {
        self.name(self.output, frame)
    }

    /// Finds and writes a frame's depths, if they are wanted.
    pub fn write_depth(
        &mut self,
        frame: usize,
        camera: &Camera,
        find: impl FnOnce() -> crate::Result<Vec<f32>>,
    ) -> crate::Result<()> {
        let Some((path, format)) = self.depth else { return Ok(()) };
        let depths = find()?;
        self.farthest = depths.iter().copied().fold(self.farthest, f32::max);
        Ok(formats::write_depth(self.name(path, frame), format, camera, &depths)?)
    }

    /// Shows any warnings, and says what was written.
    pub fn finish(self, inputs: &[PathBuf]) -> String {
        let Self { count, size: [width, height], farthest, .. } = self;
        if self.is_blank {
            let names = Vec::from_iter(inputs.iter().map(|path| path.display().to_string()));
            eprintln!("warning: nothing of {} is in view", names.join(", "));
        }
        if let Some(limit) =
            self.depth.map(|(_, format)| format.max_depth()).filter(|&limit| f64::from(farthest) > limit)
        {
            eprintln!(
                "warning: depths reach {farthest}, and those past {limit} are written as 0: lower `--depth-scale`"
            );
        }
        match count {
            0 | 1 => format!("{}: {width} x {height} pixels", self.picture(0).display()),
            _ => format!(
                "{} to {}: {count} frames",
                self.picture(0).display(),
                self.picture(count - 1).display()
            ),
        }
    }

    /// The path with a number before its extension, of a width that keeps the frames in order.
    fn name(&self, path: &Path, frame: usize) -> PathBuf {
        if !self.is_numbered {
            return path.to_owned();
        }
        let digits = self.count.saturating_sub(1).to_string().len().max(4);
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{frame:0digits$}."));
        name.push(path.extension().unwrap_or_default());
        path.with_file_name(name)
    }
}
