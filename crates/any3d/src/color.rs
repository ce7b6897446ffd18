//! Colours on the host, whose parts run from 0 to 1.

/// The nearest level, of those that a byte has.
pub(crate) fn byte(share: f32) -> u8 {
    (share * 255.0 + 0.5) as u8
}

/// Light above 1 is white.
pub(crate) fn linear_to_srgb(light: f32) -> f32 {
    if light > 0.003_130_8 { (1.055 * light.powf(1.0 / 2.4) - 0.055).min(1.0) } else { 12.92 * light }
}

/// As `#rrggbb`.
pub(crate) fn hex(color: [f32; 3]) -> String {
    let [red, green, blue] = color.map(byte);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// From `#rrggbb`, in either case.
pub(crate) fn from_hex(text: &str) -> Option<[f32; 3]> {
    let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6)?;
    let word = u32::from_str_radix(digits, 16).ok()?;
    Some([16, 8, 0].map(|shift| (word >> shift & 255) as f32 / 255.0))
}
