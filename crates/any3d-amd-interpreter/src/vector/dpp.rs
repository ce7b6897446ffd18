//! Data-parallel primitives: the first source comes from another lane.

use crate::fault::Result;
use crate::operand::Operand;
use crate::syntax::Syntax;
use crate::wave::{ROW, Row, Wave};

/// What DPP calls a row: 16 lanes, in four banks.
const SPAN: usize = 16;

pub(super) struct Dpp {
    /// The lane that each lane reads, if it has one.
    origins: Vec<Option<usize>>,
    /// The lanes that the row and bank masks leave.
    enabled: u64,
    /// Whether a lane with no valid origin reads zero. Otherwise it is not written.
    reads_zero: bool,
    reads_inactive: bool,
}

type Pattern = Box<dyn Fn(usize) -> Option<usize>>;

fn take_pattern(syntax: &mut Syntax, width: usize) -> Result<Option<Pattern>> {
    for name in ["quad_perm", "dpp8"] {
        if let Some(list) = syntax.list(name)? {
            let len = list.len();
            return Ok(Some(Box::new(move |lane| Some(lane / len * len + list[lane % len] as usize))));
        }
    }
    for (name, flipped) in [("row_mirror", 15), ("row_half_mirror", 7)] {
        if syntax.flag(name) {
            return Ok(Some(Box::new(move |lane| Some(lane ^ flipped))));
        }
    }
    // Each takes the place in a span, the modifier's value and the span's length, and gives a place.
    type Shift = fn(usize, usize, usize) -> Option<usize>;
    let left: Shift = |place, count, len| Some(place + count).filter(|&place| place < len);
    let right: Shift = |place, count, _| place.checked_sub(count);
    let rotate_right: Shift = |place, count, len| Some((place + len - count) % len);
    let shifts: [(&str, usize, Shift); 11] = [
        ("row_shl", SPAN, left),
        ("row_shr", SPAN, right),
        ("row_ror", SPAN, rotate_right),
        ("row_share", SPAN, |_, chosen, _| Some(chosen)),
        ("row_newbcast", SPAN, |_, chosen, _| Some(chosen)),
        ("row_xmask", SPAN, |place, mask, _| Some(place ^ mask)),
        ("wave_shl", width, left),
        ("wave_shr", width, right),
        ("wave_rol", width, |place, count, len| Some((place + count) % len)),
        ("wave_ror", width, rotate_right),
        // Lane 15 of each row goes to the next row, or lane 31 to the upper half.
        ("row_bcast", width, |place, last, _| (place & !last).checked_sub(1)),
    ];
    for (name, len, shift) in shifts {
        if let Some(value) = syntax.number(name)? {
            return Ok(Some(Box::new(move |lane| {
                Some(lane / len * len + shift(lane % len, value as usize, len)?)
            })));
        }
    }
    Ok(None)
}

impl Dpp {
    pub fn take(syntax: &mut Syntax) -> Result<Option<Self>> {
        let width = syntax.kernel.wave_width;
        let Some(pattern) = take_pattern(syntax, width)? else { return Ok(None) };
        // DPP8 has no masks, and always reads zero from an inactive lane.
        let (rows, banks) = (syntax.number("row_mask")?, syntax.number("bank_mask")?.unwrap_or(15));
        let is_enabled =
            |lane: &usize| rows.unwrap_or(15) >> (lane / SPAN) & banks >> (lane / 4 % 4) & 1 == 1;
        Ok(Some(Self {
            origins: (0..width).map(pattern).collect(),
            enabled: (0..width).filter(is_enabled).map(|lane| 1 << lane).sum(),
            reads_zero: syntax.value("bound_ctrl").is_some() || rows.is_none(),
            reads_inactive: syntax.flag("fi:1"),
        }))
    }

    /// Fetches a row of the operand, and returns the lanes that may be written.
    pub fn gather(&self, wave: &Wave, operand: &Operand, row: usize, words: &mut [Row; 2]) -> u32 {
        let readable = if self.reads_inactive { u64::MAX } else { wave.exec() };
        let mut writable = 0;
        for (lane, origin) in self.origins[row * ROW..][..ROW].iter().enumerate() {
            let origin = origin.filter(|origin| readable >> origin & 1 == 1);
            let value = origin.map_or(0, |origin| operand.value(wave, origin));
            (words[0][lane], words[1][lane]) = (value as u32, (value >> 32) as u32);
            writable |= u32::from(origin.is_some() || self.reads_zero) << lane;
        }
        writable & (self.enabled >> (row * ROW)) as u32
    }
}
