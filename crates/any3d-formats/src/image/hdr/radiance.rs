//! Radiance's RGBE, in which the channels share an exponent.

use super::HdrImage;
use crate::Result;
use crate::error::{bail, error, quoted};
use crate::image::backed_pixel_count;
use crate::io::try_with_capacity;

/// The longest run has 127 pixels, in two bytes for each of four channels.
const MAX_PIXELS_PER_BYTE: u64 = 16;

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| error!(Truncated, "the file is truncated"))
    }

    fn line(&mut self) -> Result<String> {
        let len = self.0.iter().position(|&byte| byte == b'\n').unwrap_or(self.0.len());
        Ok(String::from_utf8_lossy(self.take(len + 1)?).trim().into())
    }

    /// A row is plain, or has runs of each of its four bytes in turn.
    fn row(&mut self, row: &mut [[u8; 4]]) -> Result<()> {
        if !(8..32768).contains(&row.len())
            || !self.0.starts_with(&[2, 2, (row.len() >> 8) as u8, row.len() as u8])
        {
            row.copy_from_slice(self.take(4 * row.len())?.as_chunks().0);
            return Ok(());
        }
        self.take(4)?;
        for channel in 0..4 {
            let mut rest = &mut *row;
            while !rest.is_empty() {
                let code = usize::from(self.take(1)?[0]);
                let (len, bytes) =
                    if code > 128 { (code - 128, self.take(1)?) } else { (code, self.take(code)?) };
                let Some(run) = rest.split_off_mut(..len) else {
                    bail!(Invalid, "a run goes past the end of its row")
                };
                run.iter_mut().zip(bytes.iter().cycle()).for_each(|(pixel, &byte)| pixel[channel] = byte);
            }
        }
        Ok(())
    }
}

pub(super) fn decode(bytes: &[u8]) -> Result<HdrImage> {
    let mut bytes = Bytes(bytes);
    while let line = bytes.line()?
        && !line.is_empty()
    {
        if line.starts_with("FORMAT=") && !line.ends_with("rgbe") {
            bail!(Unsupported, "{} is not read; save the image as RGBE", quoted(&line));
        }
    }
    let line = bytes.line()?;
    let (size, is_from_bottom) = match line.split_whitespace().collect::<Vec<_>>()[..] {
        [order @ ("-Y" | "+Y"), height, "+X", width]
            if let (Ok(width), Ok(height)) = (width.parse(), height.parse()) =>
        {
            ([width, height], order == "+Y")
        }
        _ => bail!(Unsupported, "the size is {}, and not of the form `-Y 512 +X 1024`", quoted(&line)),
    };
    let mut pixels = try_with_capacity(backed_pixel_count(size, bytes.0.len(), MAX_PIXELS_PER_BYTE)?)?;
    let mut row = vec![[0; 4]; size[0] as usize];
    let linear = |&[red, green, blue, exponent]: &[u8; 4]| {
        let scale = if exponent == 0 { 0.0 } else { (f32::from(exponent) - 136.0).exp2() };
        [f32::from(red) * scale, f32::from(green) * scale, f32::from(blue) * scale, 1.0]
    };
    for _ in 0..size[1] {
        bytes.row(&mut row)?;
        pixels.extend(row.iter().map(linear));
    }
    if is_from_bottom {
        pixels.reverse();
        pixels.chunks_exact_mut(row.len()).for_each(<[_]>::reverse);
    }
    Ok(HdrImage::new(size, pixels))
}
