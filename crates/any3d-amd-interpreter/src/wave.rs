//! The state of one wave.

use crate::POISON;

/// Lanes are computed this many at a time, so a wave of 64 has two rows to a register.
pub(crate) const ROW: usize = 32;
pub(crate) type Row = [u32; ROW];

// Places in the scalar register file.
pub(crate) const FLAT_SCRATCH: u8 = 102;
pub(crate) const VCC: u8 = 106;
pub(crate) const TTMP: u8 = 108;
pub(crate) const M0: u8 = 124;
pub(crate) const EXEC: u8 = 126;
/// Takes what is written to `null`.
pub(crate) const DISCARD: u8 = 128;

pub(crate) struct Wave {
    /// The wave's number in its group.
    pub index: usize,
    pub rows: usize,
    pub scalars: [u32; 256],
    pub scc: bool,
    pub vectors: Vec<Row>,
    /// Each lane's bytes, one lane after another.
    pub scratch: Vec<u8>,
    pub scratch_per_lane: usize,
    /// How many barriers the wave has arrived at.
    pub arrivals: u64,
}

/// Makes `bytes` hold `len` poisoned bytes.
pub(crate) fn poison(bytes: &mut Vec<u8>, len: usize) {
    bytes.resize(len.next_multiple_of(4), 0);
    bytes.as_chunks_mut().0.fill(POISON.to_le_bytes());
    bytes.truncate(len);
}

/// The lanes of a mask, lowest first.
#[inline(always)]
pub(crate) fn lanes(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

impl Wave {
    pub fn new(index: usize) -> Self {
        Self {
            index,
            rows: 0,
            scalars: [POISON; 256],
            scc: false,
            vectors: Vec::new(),
            scratch: Vec::new(),
            scratch_per_lane: 0,
            arrivals: 0,
        }
    }

    /// Forgets the last group's values.
    pub fn reset(&mut self, width: usize, registers: usize, scratch_per_lane: usize) {
        self.rows = width / ROW;
        self.scalars.fill(POISON);
        self.vectors.clear();
        self.vectors.resize(registers * self.rows, [POISON; ROW]);
        poison(&mut self.scratch, scratch_per_lane * self.rows * ROW);
        (self.scratch_per_lane, self.arrivals) = (scratch_per_lane, 0);
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.rows * ROW
    }

    /// One scalar register, or a pair if `wide`.
    #[inline(always)]
    pub fn scalar(&self, register: u8, wide: bool) -> u64 {
        let high = if wide { self.scalars[usize::from(register.wrapping_add(1))] } else { 0 };
        u64::from(self.scalars[usize::from(register)]) | u64::from(high) << 32
    }

    #[inline(always)]
    pub fn set_scalar(&mut self, register: u8, wide: bool, value: u64) {
        self.scalars[usize::from(register)] = value as u32;
        if wide {
            self.scalars[usize::from(register.wrapping_add(1))] = (value >> 32) as u32;
        }
    }

    /// A bit for each lane.
    #[inline(always)]
    pub fn mask(&self, register: u8) -> u64 {
        self.scalar(register, self.rows == 2)
    }

    #[inline(always)]
    pub fn set_mask(&mut self, register: u8, mask: u64) {
        self.set_scalar(register, self.rows == 2, mask);
    }

    #[inline(always)]
    pub fn exec(&self) -> u64 {
        self.mask(EXEC)
    }

    #[inline(always)]
    pub fn row(&self, register: usize, row: usize) -> &Row {
        &self.vectors[register.wrapping_mul(self.rows).wrapping_add(row)]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, register: usize, row: usize) -> &mut Row {
        &mut self.vectors[register.wrapping_mul(self.rows).wrapping_add(row)]
    }

    #[inline(always)]
    pub fn lane(&self, register: usize, lane: usize) -> u32 {
        self.row(register, lane / ROW)[lane % ROW]
    }

    /// One lane of a register, or of a pair if `wide`.
    #[inline(always)]
    pub fn lane_value(&self, register: usize, wide: bool, lane: usize) -> u64 {
        let high = if wide { self.lane(register + 1, lane) } else { 0 };
        u64::from(self.lane(register, lane)) | u64::from(high) << 32
    }

    #[inline(always)]
    pub fn lane_mut(&mut self, register: usize, lane: usize) -> &mut u32 {
        &mut self.row_mut(register, lane / ROW)[lane % ROW]
    }
}
