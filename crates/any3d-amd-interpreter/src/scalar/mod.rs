//! Instructions that a wave runs once for all its lanes.

mod arithmetic;
mod control;

use half::f16;

use crate::fault::{Result, unknown_instruction};
use crate::operand::{Operand, Place, Type};
use crate::step::{Step, register_step};
use crate::syntax::Syntax;
use crate::vector::{self, Predicate};
use crate::wave::{EXEC, M0};

/// `end` is the address after the instruction.
pub(crate) fn decode(syntax: &mut Syntax, end: u64) -> Result<Step> {
    let name = syntax.name.trim_start_matches("s_");
    if let Some(step) = control::decode(name, syntax, end)? {
        return Ok(step);
    }
    let (stem, suffix) = name.rsplit_once('_').ok_or_else(unknown_instruction)?;
    let kind = match suffix {
        "f16" => Type::Float16,
        "i64" => Type::Signed64,
        "b64" | "u64" => Type::Bits64,
        _ => Type::Bits32,
    };
    if stem.starts_with("cmp") || stem.starts_with("bitcmp") {
        compare(stem, suffix, kind, syntax)
    } else if stem.ends_with("exec") {
        update_exec(stem, kind, syntax)
    } else if stem.starts_with("movrel") {
        move_relative(stem, kind, syntax)
    } else if name.contains("f32") || name.contains("f16") {
        vector::decode_scalar_float(name, syntax)
    } else {
        compute(name, kind, syntax)
    }
}

fn compute(name: &str, kind: Type, syntax: &mut Syntax) -> Result<Step> {
    let function = arithmetic::find(name).ok_or_else(unknown_instruction)?;
    let (destination, wide) = syntax.scalar_destination()?;
    let first = syntax.operand(kind)?;
    // An instruction with one source gets the destination's old value as its second.
    let second = match syntax.operands_left() {
        0 => Operand::new(Place::Scalar(destination), 1 + usize::from(wide)),
        _ => syntax.operand(kind)?,
    };
    Ok(register_step(move |wave| {
        let value = function(first.uniform(wave), second.uniform(wave), &mut wave.scc);
        wave.set_scalar(destination, wide, value);
    }))
}

fn compare(stem: &str, suffix: &str, kind: Type, syntax: &mut Syntax) -> Result<Step> {
    let (first, mut second) = (syntax.operand(kind)?, syntax.operand(kind)?);
    if let Some(wanted) = stem.strip_prefix("bitcmp") {
        let (wanted, last_bit) = (u64::from(wanted == "1"), u64::from(kind.bits() - 1));
        return Ok(register_step(move |wave| {
            wave.scc = first.uniform(wave) >> (second.uniform(wave) & last_bit) & 1 == wanted;
        }));
    }
    let (family, predicate) = stem.split_once('_').ok_or_else(unknown_instruction)?;
    let predicate = Predicate::parse(predicate).ok_or_else(unknown_instruction)?;
    if let ("cmpk", "i32", Place::Constant(short)) = (family, suffix, second.place) {
        second.place = Place::Constant(short as i16 as u64);
    }
    let holds: fn(Predicate, u64, u64) -> bool = match suffix {
        "i32" => |predicate, a, b| predicate.holds(a as i32, b as i32),
        "u32" => |predicate, a, b| predicate.holds(a as u32, b as u32),
        "u64" => |predicate, a, b| predicate.holds(a, b),
        "f16" => |predicate, a, b| predicate.holds(f16::from_bits(a as u16), f16::from_bits(b as u16)),
        "f32" => |predicate, a, b| predicate.holds(f32::from_bits(a as u32), f32::from_bits(b as u32)),
        _ => return Err(unknown_instruction()),
    };
    Ok(register_step(move |wave| wave.scc = holds(predicate, first.uniform(wave), second.uniform(wave))))
}

/// `s_and_saveexec` and its like keep the old mask, and `s_andn2_wrexec` and its like the new one.
fn update_exec(stem: &str, kind: Type, syntax: &mut Syntax) -> Result<Step> {
    let (logic, keeps) = stem.rsplit_once('_').ok_or_else(unknown_instruction)?;
    let function = arithmetic::find(&format!("{logic}_b{}", kind.bits())).ok_or_else(unknown_instruction)?;
    let (keeps_old, wide) = (keeps == "saveexec", kind.bits() == 64);
    let (destination, source) = (syntax.scalar_destination()?.0, syntax.operand(kind)?);
    Ok(register_step(move |wave| {
        let old = wave.scalar(EXEC, wide);
        let new = function(source.uniform(wave), old, &mut wave.scc);
        wave.set_scalar(EXEC, wide, new);
        wave.set_scalar(destination, wide, if keeps_old { old } else { new });
    }))
}

/// Moves from or to the register that lies M0 further on.
fn move_relative(stem: &str, kind: Type, syntax: &mut Syntax) -> Result<Step> {
    let ((destination, wide), source) = (syntax.scalar_destination()?, syntax.operand(kind)?);
    match (stem, source.place) {
        ("movrels", Place::Scalar(first)) => Ok(register_step(move |wave| {
            let value = wave.scalar(first.wrapping_add(wave.scalar(M0, false) as u8), wide);
            wave.set_scalar(destination, wide, value);
        })),
        ("movreld", _) => Ok(register_step(move |wave| {
            wave.set_scalar(
                destination.wrapping_add(wave.scalar(M0, false) as u8),
                wide,
                source.uniform(wave),
            );
        })),
        _ => Err(unknown_instruction()),
    }
}
