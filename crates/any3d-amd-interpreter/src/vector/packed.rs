//! Instructions on two values a lane, and those that mix `f16` with `f32`.

use super::destination::{Destination, Finish, Rest};
use super::execute::Part;
use super::operation::Operation;
use super::source::{Field, Source};
use crate::fault::{Result, unknown_instruction};
use crate::operand::{Operand, Place, Type};
use crate::syntax::Syntax;

/// Takes a modifier that has a bit for each source.
fn flags(syntax: &mut Syntax, name: &str, default: bool) -> Result<[bool; 3]> {
    let list = syntax.list(name)?.unwrap_or_default();
    Ok([0, 1, 2].map(|index| list.get(index).map_or(default, |&bit| bit == 1)))
}

/// One word of a 64-bit operand.
fn word(operand: Operand, is_high: bool) -> Operand {
    let place = match operand.place {
        Place::Vector(register) => Place::Vector(register + usize::from(is_high)),
        Place::Scalar(register) => Place::Scalar(register + u8::from(is_high)),
        Place::Constant(value) if is_high => Place::Constant(value >> 32),
        other => other,
    };
    Operand { place, words: 1, ..operand }
}

/// The parts for the low and for the high result.
pub(super) fn decode(name: &str, syntax: &mut Syntax) -> Result<[Part; 2]> {
    // Both parts must see `clamp`, which finding an operation may take.
    let (low, high) = (super::find(name, &mut syntax.clone())?, super::find(name, syntax)?);
    let (kind, is_move) = (low.result, name == "mov_b32");
    let register = syntax.vector()?;
    let operands = (0..syntax.operands_left()).map(|_| syntax.operand(kind)).collect::<Result<Vec<_>>>()?;
    if !is_move && operands.len() != low.sources.iter().filter(|kind| **kind != Type::Absent).count() {
        return Err(unknown_instruction());
    }
    let selects = [flags(syntax, "op_sel", false)?, flags(syntax, "op_sel_hi", true)?];
    let negates = [flags(syntax, "neg_lo", false)?, flags(syntax, "neg_hi", false)?];
    let finish = Finish::take(syntax, kind);

    let part = |half: usize, operation: Operation| {
        let sources = [0, 1, 2].map(|index| {
            // A move takes each result from a source of its own.
            let (origin, is_high) =
                if is_move { (half, selects[0][half]) } else { (index, selects[half][index]) };
            let operand = operands.get(origin).filter(|_| operation.sources[index] != Type::Absent)?;
            let operand = Operand { negate: negates[half][index], ..*operand };
            Some(match kind.bits() {
                16 => Source::new(operand, kind, Field::half(is_high), syntax.kernel),
                _ => Source::new(word(operand, is_high), kind, Field::WHOLE, syntax.kernel),
            })
        });
        let (register, field) = match kind.bits() {
            16 => (register, Field::half(half == 1)),
            _ => (register + half, Field::WHOLE),
        };
        Part::simple(
            operation.run,
            sources,
            Some(Destination::new(register, kind, field, Rest::Kept, finish)),
        )
    };
    Ok([part(0, low), part(1, high)])
}

/// `op_sel_hi` says which sources are `f16`, and `op_sel` which half they lie in.
pub(super) fn decode_mixed(name: &str, syntax: &mut Syntax) -> Result<Part> {
    let (kind, field) = match name {
        "fma_mix_f32" => (Type::Float32, Field::WHOLE),
        "fma_mixlo_f16" => (Type::Float16, Field::half(false)),
        "fma_mixhi_f16" => (Type::Float16, Field::half(true)),
        _ => return Err(unknown_instruction()),
    };
    let destination = Destination::new(syntax.vector()?, kind, field, Rest::Kept, Finish::take(syntax, kind));
    let (is_high, is_half) = (flags(syntax, "op_sel", false)?, flags(syntax, "op_sel_hi", false)?);
    let mut sources = [None, None, None];
    for (index, source) in sources.iter_mut().enumerate() {
        let (kind, field) = match is_half[index] {
            true => (Type::Float16, Field::half(is_high[index])),
            false => (Type::Float32, Field::WHOLE),
        };
        *source = Some(Source::new(syntax.operand(kind)?, kind, field, syntax.kernel));
    }
    Ok(Part::simple(super::find("fma_f32", syntax)?.run, sources, Some(destination)))
}
