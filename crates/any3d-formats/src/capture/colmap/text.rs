//! COLMAP's text tables: a record on each line, with a second line of keypoints for an image.

use std::io::BufRead;
use std::path::Path;

use super::Shot;
use super::cameras::{CameraModel, Cameras};
use crate::error::{bail, error, quoted};
use crate::io::{Input, Signature};
use crate::{Capture, Result};

pub(super) fn cameras(path: &Path) -> Result<Cameras> {
    let mut cameras = Cameras::new();
    for_each_line(path, |mut line| {
        let (id, model) = (line.whole("camera id")?, CameraModel::named(line.word("camera model")?)?);
        let size = [line.whole("width")?, line.whole("height")?].map(u64::from);
        let mut parameters = Vec::new();
        while !line.0.is_empty() && !line.0.starts_with('#') {
            parameters.push(line.number("parameter")?);
        }
        model.add(&mut cameras, id, size, &parameters)
    })?;
    Ok(cameras)
}

pub(super) fn shots(path: &Path, warnings: &mut Vec<String>) -> Result<Vec<Shot>> {
    let mut shots = Vec::new();
    let mut follows_pose = false;
    let stated = for_each_line(path, |mut line| {
        if std::mem::take(&mut follows_pose) && is_keypoints(line.0) {
            return Ok(());
        }
        let (_id, pose, camera) = (line.whole("image id")?, line.numbers("pose")?, line.whole("camera id")?);
        if line.0.is_empty() {
            bail!(Invalid, "the line ends before the photo's name");
        }
        shots.push(Shot::new(line.0, camera, pose));
        follows_pose = true;
        Ok(())
    })?;
    warnings.extend(shortfall(path, stated, shots.len()));
    Ok(shots)
}

/// Told by content, since scripts and editors drop the second line if it is empty.
fn is_keypoints(line: &str) -> bool {
    let words = || line.split_ascii_whitespace();
    words().count() % 3 == 0 && words().next_back().is_some_and(|word| word.parse::<f64>().is_ok())
}

pub(super) fn points(path: &Path, capture: &mut Capture) -> Result<()> {
    let mut count = 0;
    let stated = for_each_line(path, |mut line| {
        let (_id, point, color) =
            (line.number("point id")?, line.numbers("position")?, line.numbers("colour")?);
        if !color.iter().all(|level| (0.0..=255.0).contains(level)) {
            bail!(Invalid, "the colour {color:?} is not between 0 and 255");
        }
        line.number("reprojection error")?;
        capture.add_point(point, color.map(|level| level.round() as u8));
        count += 1;
        Ok(())
    })?;
    capture.warnings.extend(shortfall(path, stated, count));
    Ok(())
}

/// Only a warning, because people delete lines and leave the comment as it was.
fn shortfall(path: &Path, stated: usize, count: usize) -> Option<String> {
    let path = path.display();
    (count < stated).then(|| format!("{path}: the header counts {stated} entries, but the file has {count}"))
}

/// Visits the lines that hold data, and returns the count of records that a comment states, or 0.
fn for_each_line(path: &Path, mut visit: impl FnMut(Line) -> Result<()>) -> Result<usize> {
    let mut input = Input::open(path)?;
    let hint = Signature::hint(input.fill_buf()?);
    let (mut bytes, mut number, mut stated) = (Vec::new(), 0u64, 0);
    while input.read_until(b'\n', &mut bytes)? > 0 {
        let text = String::from_utf8_lossy(&bytes);
        // A lone carriage return ends a line too, or the first comment would swallow the file.
        for line in text.trim_start_matches('\u{feff}').trim_end().split('\r').map(str::trim) {
            number += 1;
            if let Some(comment) = line.strip_prefix("# Number of ") {
                stated =
                    comment.split([':', ',']).nth(1).and_then(|count| count.trim().parse().ok()).unwrap_or(0);
            } else if !line.is_empty() && !line.starts_with('#') {
                visit(Line(line)).map_err(|error| match hint.as_str() {
                    "" => error.at(format_args!("line {number}")),
                    _ => error!(Mislabelled, "the content is not a COLMAP table{hint}"),
                })?;
            }
        }
        bytes.clear();
    }
    Ok(stated)
}

/// What is left of a line.
struct Line<'a>(&'a str);

impl<'a> Line<'a> {
    fn word(&mut self, what: &str) -> Result<&'a str> {
        let (word, rest) = self.0.split_once(char::is_whitespace).unwrap_or((self.0, ""));
        if word.is_empty() {
            bail!(Invalid, "the line ends before the {what} is complete");
        }
        self.0 = rest.trim_start();
        Ok(word)
    }

    fn number(&mut self, what: &str) -> Result<f64> {
        let word = self.word(what)?;
        // Windows prints `-nan(ind)`.
        let number = word.trim_end_matches("(ind)").parse();
        number.map_err(|_| error!(Invalid, "{} is not a number, as the {what} needs", quoted(word)))
    }

    fn numbers<const N: usize>(&mut self, what: &str) -> Result<[f64; N]> {
        let mut values = [0.0; N];
        for value in &mut values {
            *value = self.number(what)?;
        }
        Ok(values)
    }

    fn whole(&mut self, what: &str) -> Result<u32> {
        let value = self.number(what)?;
        if f64::from(value as u32) != value {
            bail!(Invalid, "the {what} is {value:?}, not a whole number from 0 to 2^32 - 1");
        }
        Ok(value as u32)
    }
}
