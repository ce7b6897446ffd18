//! How each kind of instruction forms its lanes' addresses.

use crate::fault::{Result, fail};
use crate::operand::{Operand, Place};
use crate::wave::{ROW, Wave, lanes};

/// A flat address in one of these windows means LDS or scratch memory. No host address is as high.
pub(crate) const SHARED_APERTURE: u64 = 0x1000 << 48;
pub(crate) const PRIVATE_APERTURE: u64 = 0x2000 << 48;
pub(crate) const APERTURE_BYTES: u64 = 1 << 32;

/// A gfx90a kernel adds this to its descriptor's base. It is not zero, so that a kernel which forgets is caught.
pub(crate) const SCRATCH_WAVE_OFFSET: u64 = 0x4000_0000;
const SWIZZLE: u32 = 1 << 31;
const INDEX_STRIDE_64: u32 = 3 << 21;
const ADD_LANE_ID: u32 = 1 << 23;
pub(crate) const SCRATCH_DESCRIPTOR: [u32; 4] = [0, SWIZZLE, u32::MAX, INDEX_STRIDE_64 | ADD_LANE_ID];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Space {
    Global,
    Lds,
    Scratch,
    /// Any of the others, by the address.
    Flat,
}

impl Space {
    /// The memory that an address lies in.
    #[inline(always)]
    pub fn of(self, address: u64) -> Self {
        match (self, address & !(APERTURE_BYTES - 1)) {
            (Self::Flat, SHARED_APERTURE) => Self::Lds,
            (Self::Flat, PRIVATE_APERTURE) => Self::Scratch,
            (Self::Flat, _) => Self::Global,
            _ => self,
        }
    }
}

/// The sum of a part for each lane, a uniform part and a constant. LDS and scratch use its low 32 bits.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub space: Space,
    pub varying: Operand,
    pub uniform: Operand,
    pub offset: i64,
    /// The first register of a buffer descriptor, which then decides the space.
    pub descriptor: Option<u8>,
}

impl Address {
    /// Fills in each lane's address.
    #[inline(always)]
    pub fn compute(&self, wave: &Wave, addresses: &mut [[u64; ROW]; 2]) -> Result<Space> {
        let (space, base) = match self.descriptor {
            None => (self.space, self.uniform.uniform(wave)),
            Some(descriptor) => self.buffer_base(wave, descriptor)?,
        };
        let base = base.wrapping_add_signed(self.offset);
        for (row, addresses) in addresses.iter_mut().enumerate().take(wave.rows) {
            let (low, high) = match self.varying.place {
                Place::Vector(first) if self.varying.words > 1 => {
                    (wave.row(first, row), wave.row(first + 1, row))
                }
                Place::Vector(register) => (wave.row(register, row), &[0; ROW]),
                _ => (&[0; ROW], &[0; ROW]),
            };
            for lane in 0..ROW {
                addresses[lane] = base.wrapping_add(u64::from(low[lane]) | u64::from(high[lane]) << 32);
            }
        }
        Ok(space)
    }

    fn buffer_base(&self, wave: &Wave, descriptor: u8) -> Result<(Space, u64)> {
        let words = &wave.scalars[descriptor.into()..][..4];
        let uniform = u64::from(self.uniform.uniform(wave) as u32);
        if words[1..] != SCRATCH_DESCRIPTOR[1..] {
            if words[1] >> 16 != 0 || words[3] & ADD_LANE_ID != 0 {
                fail!("the buffer descriptor {words:x?} is neither raw nor that of scratch memory");
            }
            // A card would drop such an access in silence.
            let is_beyond = |&lane: &usize| {
                self.varying.value(wave, lane).wrapping_add_signed(self.offset) >= words[2].into()
            };
            if let Some(lane) = lanes(wave.exec()).find(is_beyond) {
                fail!("an access is outside the buffer's {} bytes, in lane {lane}", words[2]);
            }
            return Ok((Space::Global, wave.scalar(descriptor, true) + uniform));
        }
        // Lanes' words are interleaved, so the uniform part counts the bytes of a whole wave.
        let wave_bytes = u64::from(words[0]) + uniform;
        Ok((Space::Scratch, wave_bytes.wrapping_sub(SCRATCH_WAVE_OFFSET) / wave.width() as u64))
    }
}
