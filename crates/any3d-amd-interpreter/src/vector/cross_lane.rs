//! Instructions that move values between lanes or between registers.

use crate::fault::{Result, fail, unknown_instruction};
use crate::operand::Type;
use crate::step::{Flow, Step, register_step};
use crate::syntax::Syntax;
use crate::wave::{M0, Wave, lanes};

/// Gives each active lane a value, all of which are computed first.
#[inline(always)]
fn assign(wave: &mut Wave, destination: usize, value: impl Fn(&Wave, usize) -> Option<u32>) {
    let mut values = [0; 64];
    for lane in lanes(wave.exec()) {
        values[lane] = value(wave, lane).unwrap_or_else(|| wave.lane(destination, lane));
    }
    for lane in lanes(wave.exec()) {
        *wave.lane_mut(destination, lane) = values[lane];
    }
}

#[inline(always)]
fn if_active(wave: &Wave, register: usize, lane: usize) -> Option<u32> {
    (wave.exec() >> lane & 1 == 1).then(|| wave.lane(register, lane))
}

pub(super) fn decode(name: &str, syntax: &mut Syntax) -> Result<Option<Step>> {
    Ok(Some(match name {
        "readfirstlane_b32" => {
            let ((destination, _), source) = (syntax.scalar_destination()?, syntax.operand(Type::Bits32)?);
            register_step(move |wave| {
                let lane = lanes(wave.exec()).next().unwrap_or(0);
                wave.set_scalar(destination, false, source.value(wave, lane));
            })
        }
        "readlane_b32" => {
            let (destination, _) = syntax.scalar_destination()?;
            let (source, lane) = (syntax.operand(Type::Bits32)?, syntax.operand(Type::Bits32)?);
            register_step(move |wave| {
                let lane = lane.uniform(wave) as usize & (wave.width() - 1);
                wave.set_scalar(destination, false, source.value(wave, lane));
            })
        }
        "writelane_b32" => {
            let destination = syntax.vector()?;
            let (source, lane) = (syntax.operand(Type::Bits32)?, syntax.operand(Type::Bits32)?);
            register_step(move |wave| {
                let lane = lane.uniform(wave) as usize & (wave.width() - 1);
                *wave.lane_mut(destination, lane) = source.uniform(wave) as u32;
            })
        }
        "permlane16_b32" | "permlanex16_b32" => permute_rows(name.contains('x'), syntax)?,
        "movrels_b32" | "movreld_b32" | "movrelsd_b32" => move_relative(name, syntax)?,
        _ => return Ok(None),
    }))
}

/// Each lane picks one of the 16 in its own row, or in the neighbouring row.
fn permute_rows(crosses: bool, syntax: &mut Syntax) -> Result<Step> {
    let (destination, source) = (syntax.vector()?, syntax.vector()?);
    let (low, high) = (syntax.operand(Type::Bits32)?, syntax.operand(Type::Bits32)?);
    let options = syntax.list("op_sel")?.unwrap_or_default();
    let [reads_inactive, reads_zero] = [0, 1].map(|index| options.get(index) == Some(&1));
    Ok(register_step(move |wave| {
        let selectors = low.uniform(wave) & 0xffff_ffff | high.uniform(wave) << 32;
        assign(wave, destination, |wave, lane| {
            let origin =
                (lane & !15 ^ usize::from(crosses) << 4) | (selectors >> (lane % 16 * 4)) as usize & 15;
            match reads_inactive {
                true => Some(wave.lane(source, origin)),
                false => if_active(wave, source, origin).or(reads_zero.then_some(0)),
            }
        });
    }))
}

/// Moves from or to the register that lies M0 further on.
fn move_relative(name: &str, syntax: &mut Syntax) -> Result<Step> {
    let (moves_source, moves_destination) = (name.starts_with("movrels"), name.ends_with("d_b32"));
    let (destination, source) = (syntax.vector()?, syntax.operand(Type::Bits32)?);
    let first_source = moves_source.then(|| source.vector()).transpose()?;
    let count = syntax.kernel.vector_registers;
    Ok(Box::new(move |wave, _| {
        let offset = wave.scalar(M0, false) as usize;
        let destination = destination + if moves_destination { offset } else { 0 };
        let origin = first_source.map(|first| first + offset);
        if destination.max(origin.unwrap_or(0)) >= count {
            fail!("M0 is {offset}, which leads beyond the descriptor's {count} vector registers");
        }
        assign(wave, destination, |wave, lane| {
            Some(origin.map_or_else(|| source.value(wave, lane) as u32, |origin| wave.lane(origin, lane)))
        });
        Ok(Flow::Next)
    }))
}

/// The exchanges that go through the LDS unit but touch no memory. An inactive lane gives zero.
pub(crate) fn decode_exchange(syntax: &mut Syntax, code: &[u8]) -> Result<Step> {
    // The text spells a swizzle's offset in many ways, so it is read from the encoding.
    syntax.value("offset");
    let offset = usize::from(u16::from_le_bytes([code[0], code[1]]));
    let (destination, first) = (syntax.vector()?, syntax.vector()?);
    if syntax.name == "ds_swizzle_b32" {
        return swizzle(destination, first, offset);
    }
    let data = syntax.vector()?;
    // RDNA exchanges within 32 lanes, whatever the width.
    let span = if syntax.kernel.family.is_cdna() { 63 } else { 31 };
    let partner = move |wave: &Wave, lane: usize| {
        lane & !span | ((wave.lane(first, lane) as usize + offset) / 4) & span
    };
    match syntax.name {
        "ds_bpermute_b32" => Ok(register_step(move |wave| {
            assign(wave, destination, |wave, lane| if_active(wave, data, partner(wave, lane)).or(Some(0)));
        })),
        "ds_permute_b32" => Ok(register_step(move |wave| {
            let mut received = [0; 64];
            // The highest sender wins.
            for lane in lanes(wave.exec()) {
                received[partner(wave, lane)] = wave.lane(data, lane);
            }
            assign(wave, destination, |_, lane| Some(received[lane]));
        })),
        _ => Err(unknown_instruction()),
    }
}

fn swizzle(destination: usize, source: usize, pattern: usize) -> Result<Step> {
    if pattern >= 0xc000 {
        fail!("the rotating and FFT swizzles are not modelled");
    }
    let origin = move |lane: usize| match pattern >> 15 {
        1 => lane & !3 | pattern >> (lane % 4 * 2) & 3,
        _ => lane & 32 | ((lane & pattern | pattern >> 5) ^ pattern >> 10) & 31,
    };
    Ok(register_step(move |wave| {
        assign(wave, destination, |wave, lane| if_active(wave, source, origin(lane)).or(Some(0)));
    }))
}
