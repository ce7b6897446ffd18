//! The dispatch packet, the kernel descriptor, and the registers that a wave starts with.
//!
//! The layouts are those of the HSA specification and of LLVM's AMDGPU guide.

use crate::POISON;
use crate::fault::{Result, fail};
use crate::memory::{Global, SCRATCH_DESCRIPTOR, SCRATCH_WAVE_OFFSET};
use crate::target::Family;
use crate::wave::{EXEC, TTMP, Wave};

const MAX_GROUP_LANES: u64 = 1024;
const MAX_LDS_BYTES: usize = 1 << 16;
const MAX_SCRATCH_BYTES: usize = 1 << 18;
/// A kernel that preloads arguments opens with this much code for firmware that cannot.
const PRELOAD_PROLOGUE_BYTES: u64 = 256;

/// What decoding needs to know of a kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Kernel {
    pub family: Family,
    pub entry: u64,
    pub wave_width: usize,
    pub vector_registers: usize,
    /// Where `a0` lies among the vector registers.
    pub first_accumulator: usize,
    pub flushes_inputs: bool,
    pub flushes_outputs: bool,
}

pub(crate) struct Launch {
    pub descriptor_address: u64,
    pub kernel: Kernel,
    pub lds_bytes: usize,
    scratch_bytes: usize,
    group_size: [u64; 3],
    grid_size: [u64; 3],
    user_registers: Vec<u32>,
    /// `COMPUTE_PGM_RSRC2`, which asks for the system's registers.
    requests: u64,
}

/// The little-endian number of `len` bytes at `offset`.
fn field(bytes: &[u8; 64], offset: usize, len: usize) -> u64 {
    bytes[offset..offset + len].iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

fn bits(word: u64, first: u32, count: u32) -> u64 {
    word >> first & ((1 << count) - 1)
}

impl Kernel {
    fn read(family: Family, address: u64, descriptor: &[u8; 64]) -> Result<Self> {
        let (resources, properties) = (field(descriptor, 48, 4), field(descriptor, 56, 2));
        let wave_width = if bits(properties, 10, 1) == 1 && !family.is_cdna() { 32 } else { 64 };
        let granule = if wave_width == 64 && !family.is_cdna() { 4 } else { 8 };
        if bits(resources, 12, 4) != 0 {
            fail!("the kernel wants a rounding mode other than to nearest");
        }
        let prologue = if bits(field(descriptor, 58, 2), 0, 7) > 0 { PRELOAD_PROLOGUE_BYTES } else { 0 };
        Ok(Self {
            family,
            entry: address.wrapping_add(field(descriptor, 16, 8)).wrapping_add(prologue),
            wave_width,
            vector_registers: granule * (bits(resources, 0, 6) as usize + 1),
            first_accumulator: 4 * (bits(field(descriptor, 44, 4), 0, 6) as usize + 1),
            flushes_inputs: bits(resources, 16, 1) == 0,
            flushes_outputs: bits(resources, 17, 1) == 0,
        })
    }
}

fn user_registers(
    address: u64,
    packet: &[u8; 64],
    descriptor: &[u8; 64],
    global: &mut Global,
) -> Result<Vec<u32>> {
    let pair = |value: u64| [value as u32, (value >> 32) as u32];
    let arguments = field(packet, 40, 8);
    let offered: [&[u32]; 7] = [
        &SCRATCH_DESCRIPTOR,
        &pair(address),
        &[POISON; 2], // The queue, which a packet does not name.
        &pair(arguments),
        &[0; 2], // The dispatch's number.
        &[0; 2], // The base of flat scratch.
        &[field(packet, 24, 4) as u32],
    ];
    let is_wanted = |index: &usize| field(descriptor, 56, 2) >> index & 1 == 1;
    let mut registers: Vec<u32> =
        (0..offered.len()).filter(is_wanted).flat_map(|index| offered[index]).copied().collect();
    let preload = field(descriptor, 58, 2);
    for word in (0..bits(preload, 0, 7)).map(|index| bits(preload, 7, 9) + index) {
        let bytes = global.read(arguments.wrapping_add(4 * word));
        registers.push(u32::from_le_bytes(bytes.map_err(|fault| fault.within("the preloaded arguments"))?));
    }
    registers.resize(bits(field(descriptor, 52, 4), 1, 5) as usize, POISON);
    Ok(registers)
}

impl Launch {
    pub fn read(family: Family, address: u64, packet: &[u8; 64], global: &mut Global) -> Result<Self> {
        let descriptor_address = field(packet, 32, 8);
        let descriptor =
            global.read(descriptor_address).map_err(|fault| fault.within("the kernel descriptor"))?;
        let group_size = [4, 6, 8].map(|offset| field(packet, offset, 2));
        if !(1..=MAX_GROUP_LANES).contains(&group_size.iter().product()) {
            fail!("a group of {group_size:?} lanes is empty or has more than {MAX_GROUP_LANES}");
        }
        let (scratch_bytes, lds_bytes) = (field(packet, 24, 4) as usize, field(packet, 28, 4) as usize);
        if lds_bytes > MAX_LDS_BYTES || scratch_bytes > MAX_SCRATCH_BYTES {
            fail!(
                "{lds_bytes} bytes of LDS a group and {scratch_bytes} of scratch a lane are more than a card has"
            );
        }
        Ok(Self {
            descriptor_address,
            kernel: Kernel::read(family, descriptor_address, &descriptor)?,
            lds_bytes,
            scratch_bytes,
            group_size,
            grid_size: [12, 16, 20].map(|offset| field(packet, offset, 4)),
            user_registers: user_registers(address, packet, &descriptor, global)?,
            requests: field(&descriptor, 52, 4),
        })
    }

    /// The position of each group, with x changing fastest.
    pub fn groups(&self) -> impl Iterator<Item = [u64; 3]> + use<> {
        let [nx, ny, nz] = [0, 1, 2].map(|axis| self.grid_size[axis].div_ceil(self.group_size[axis]));
        (0..nz).flat_map(move |z| (0..ny).flat_map(move |y| (0..nx).map(move |x| [x, y, z])))
    }

    /// The size of a group, which the edge of the grid may cut.
    fn size_of(&self, group: [u64; 3]) -> [u64; 3] {
        [0, 1, 2]
            .map(|axis| self.group_size[axis].min(self.grid_size[axis] - group[axis] * self.group_size[axis]))
    }

    pub fn wave_count(&self, group: [u64; 3]) -> usize {
        (self.size_of(group).iter().product::<u64>() as usize).div_ceil(self.kernel.wave_width)
    }

    pub fn start_wave(&self, wave: &mut Wave, group: [u64; 3]) {
        wave.reset(self.kernel.wave_width, self.kernel.vector_registers, self.scratch_bytes);
        wave.scalars[..self.user_registers.len()].copy_from_slice(&self.user_registers);
        self.set_system_registers(wave, group);

        let [nx, ny, nz] = self.size_of(group).map(|size| size as u32);
        let first = (wave.index * wave.width()) as u32;
        let count = wave.width().min((nx * ny * nz - first) as usize);
        wave.set_mask(EXEC, u64::MAX >> (64 - count));
        // All three coordinates share v0, ten bits each.
        let wanted = (1 << (10 * (bits(self.requests, 11, 2).min(2) + 1))) - 1;
        let (mut x, mut y, mut z) = (first % nx, first / nx % ny, first / nx / ny);
        for lane in 0..count {
            *wave.lane_mut(0, lane) = (x | y << 10 | z << 20) & wanted;
            x += 1;
            if x == nx {
                (x, y, z) = if y + 1 == ny { (0, 0, z + 1) } else { (0, y + 1, z) };
            }
        }
    }

    fn set_system_registers(&self, wave: &mut Wave, group: [u64; 3]) {
        let ([x, y, z], index) = (group, wave.index as u64);
        if self.kernel.family == Family::Rdna4 {
            wave.set_scalar(TTMP + 7, false, y & 0xffff | z << 16);
            wave.set_scalar(TTMP + 8, false, index << 25);
            wave.set_scalar(TTMP + 9, false, x);
            return;
        }
        let is_set = |bit| bits(self.requests, bit, 1) == 1;
        let offered = [
            (is_set(7), x),
            (is_set(8), y),
            (is_set(9), z),
            (is_set(10), u64::from(index == 0) << 31 | self.wave_count(group) as u64),
            (is_set(0) && self.kernel.family == Family::Cdna2, SCRATCH_WAVE_OFFSET),
        ];
        let values = offered.iter().filter(|(is_wanted, _)| *is_wanted);
        for (register, (_, value)) in wave.scalars[self.user_registers.len()..].iter_mut().zip(values) {
            *register = *value as u32;
        }
    }
}
