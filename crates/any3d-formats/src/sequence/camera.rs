//! The camera of a sequence.

use std::path::Path;

use super::rows::all_numbers;
use super::{Sequence, SequenceLayout};
use crate::error::{bail, error};
use crate::io::has_suffix;
use crate::{Pinhole, Result, read_pinhole};

const USUAL_SIZE: [u32; 2] = [640, 480];

impl Sequence {
    /// The camera in [`Self::camera`], which is Open3D's JSON, or a text with a matrix or with fx, fy, cx and cy.
    /// Without that file it is the one that the data set suggests, if the images have 640 x 480 pixels.
    pub fn pinhole(&self) -> Result<Pinhole> {
        let (size @ [width, height], first) = (self.size, self.frames.first().map(|frame| &frame.depth));
        let camera = |[fx, fy, cx, cy]: [f64; 4]| Pinhole {
            size,
            focal: [fx, fy],
            centre: [cx, cy],
            world_to_camera: None,
        };
        match &self.camera {
            Some(path) if has_suffix(path, ".json") => match read_pinhole(path)? {
                read if read.size == size => Ok(read),
                Pinhole { size: [across, down], .. } => Err(error!(
                    Invalid,
                    "this camera has {across} x {down} pixels, and the images {width} x {height}"
                )
                .in_file(path)),
            },
            Some(path) => read_text(path).map(camera),
            None if size != USUAL_SIZE => {
                let problem = error!(Invalid, "no file names the camera of these {width} x {height} pixels");
                Err(problem.in_file(first.map_or(Path::new("."), |path| path)))
            }
            None if self.layout == SequenceLayout::SevenScenes => Ok(camera([585.0, 585.0, 320.0, 240.0])),
            None => Ok(camera([525.0, 525.0, 319.5, 239.5])),
        }
    }
}

fn read_text(path: &Path) -> Result<[f64; 4]> {
    parameters(&all_numbers(path)?).map_err(|error| error.in_file(path))
}

fn parameters(numbers: &[f64]) -> Result<[f64; 4]> {
    let ([fx, fy, cx, cy]
    | [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]
    | [fx, 0.0, cx, 0.0, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0]) = *numbers
    else {
        bail!(
            Invalid,
            "a camera is `fx fy cx cy`, or a matrix with the rows `fx 0 cx`, `0 fy cy` and `0 0 1`"
        );
    };
    if !(fx > 0.0 && fy > 0.0 && (fx + fy + cx + cy).is_finite()) {
        bail!(Invalid, "the camera {:?} must be finite, with positive focal lengths", [fx, fy, cx, cy]);
    }
    Ok([fx, fy, cx, cy])
}
