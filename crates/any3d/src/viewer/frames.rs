//! From a page's wish to the bytes of a frame.

use std::time::{Duration, Instant};

use any3d_web::{Quality, encode_jpeg, encode_png};

use super::handle::{Shared, lock};
use crate::view::{Frame, Viewpoint};
use crate::{Result, formats};

/// How long a pass refines before it is sent. A move of the camera waits for that.
const PASS_TIME: Duration = Duration::from_millis(80);
/// So many pages can refine at once. More take turns, and give up after `MAX_PASSES`.
const MAX_STILLS: usize = 3;
const MAX_PASSES: u64 = 64;
/// The width and height that are enough to find a pivot.
const PICK_SIDE: f64 = 640.0;

/// What a page looks at.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Sight {
    pub viewpoint: Viewpoint,
    /// The frame's pixels in one of the page's, in which points and lines are measured.
    pub scale: f32,
}

/// A frame that is being refined.
pub(super) struct Still {
    sight: Sight,
    revision: u64,
    frame: Frame,
}

pub(crate) struct Encoded {
    pub bytes: Vec<u8>,
    /// To render, to download and to encode.
    pub times: [Duration; 3],
    pub revision: u64,
    /// Whether another pass would be finer.
    pub has_more: bool,
}

impl Shared {
    fn draw(&self, sight: Sight, is_coarse: bool) -> Result<Still> {
        let ((objects, mut look), revision) = {
            let stage = self.stage();
            (stage.contents(), stage.revision)
        };
        (look.pixel_scale, look.is_coarse, look.is_transparent) =
            (look.pixel_scale * sight.scale, is_coarse, false);
        Ok(Still {
            sight,
            revision,
            frame: Frame::draw(&self.device, &objects, &sight.viewpoint.pinhole()?, &look)?,
        })
    }

    /// The JPEG of a moving frame, or of one pass of a still one. The passes after 0 go on from the last.
    pub(crate) fn frame(&self, sight: Sight, pass: Option<u64>) -> Result<Encoded> {
        let (mut stills, start) = (lock(&self.stills), Instant::now());
        let revision = self.stage().revision;
        stills.retain(|still| still.revision == revision);
        let kept = stills.iter().position(|still| still.sight == sight).filter(|_| pass.is_some());
        let mut still = kept.map_or_else(|| self.draw(sight, pass.is_none()), |at| Ok(stills.remove(at)))?;
        self.device.synchronize()?;
        while pass > Some(0) && !still.frame.is_refined() {
            still.frame.refine()?;
            self.device.synchronize()?;
            if start.elapsed() >= PASS_TIME {
                break;
            }
        }
        let rendered = Instant::now();
        let (pixels, downloaded) = (still.frame.pixels().download()?, Instant::now());
        let quality = if pass.is_some() { Quality::Still } else { Quality::Moving };
        let bytes = encode_jpeg(&pixels, sight.viewpoint.size, quality).map_err(formats::Error::from)?;
        let times = [rendered - start, downloaded - rendered, downloaded.elapsed()];

        let (revision, has_more) =
            (still.revision, pass.is_some_and(|pass| pass < MAX_PASSES) && !still.frame.is_refined());
        if has_more {
            stills.truncate(MAX_STILLS - 1);
            stills.insert(0, still);
        }
        self.stage().drawn = Some(revision);
        Ok(Encoded { bytes, times, revision, has_more })
    }

    /// The PNG of a frame that is refined to the end.
    pub(super) fn picture(&self, sight: Sight) -> Result<Vec<u8>> {
        let _turn = lock(&self.stills);
        let mut frame = self.draw(sight, false)?.frame;
        frame.finish()?;
        Ok(encode_png(&frame.pixels().download()?, sight.viewpoint.size).map_err(formats::Error::from)?)
    }

    /// The point at a place in the picture: from its middle, to the right and upward, in heights.
    pub(super) fn pick(&self, mut sight: Sight, [right, up]: [f64; 2]) -> Result<Option<[f64; 3]>> {
        let (_turn, size) = (lock(&self.stills), sight.viewpoint.size.map(f64::from));
        let factor = (PICK_SIDE / size[0].max(size[1])).min(1.0);
        let [width, height] = size.map(|side| (side * factor).ceil());
        (sight.viewpoint.size, sight.scale) = ([width as u32, height as u32], sight.scale * factor as f32);
        let pixel =
            [(width / 2.0 + right * height).min(width - 1.0), ((0.5 - up) * height).min(height - 1.0)];
        Ok(self.draw(sight, false)?.frame.pick(pixel.map(|at| at as u32))?)
    }
}
