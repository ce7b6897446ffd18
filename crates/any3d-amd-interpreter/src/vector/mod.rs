//! Instructions that each lane runs: a table gives the operation, and all share the handling of operands.

mod compare;
mod cross_lane;
mod destination;
mod division;
mod dpp;
mod execute;
mod float;
mod integer;
mod operation;
mod packed;
mod source;

pub(crate) use compare::Predicate;
pub(crate) use cross_lane::decode_exchange;
use destination::{Destination, Finish, Rest};
use dpp::Dpp;
use execute::Part;
pub(crate) use execute::Workspace;
pub(crate) use float::Float;
use operation::Operation;
pub(crate) use operation::{Inputs, Outputs};
use source::{Field, Source};

use crate::fault::{Result, unknown_instruction};
use crate::operand::{Operand, Place, Type};
use crate::step::{Flow, Step};
use crate::syntax::Syntax;
use crate::wave::VCC;

/// Takes `clamp` if it makes the operation saturate.
fn find(name: &str, syntax: &mut Syntax) -> Result<Operation> {
    let name = name.replace("_nc_", "_");
    let operation = match name.strip_prefix("cmp_").or(name.strip_prefix("cmpx_")) {
        Some(comparison) => compare::find(comparison),
        None => integer::find_saturating(&name)
            .filter(|_| syntax.flag("clamp"))
            .or_else(|| integer::find(&name))
            .or_else(|| float::find(&name)),
    };
    operation.ok_or_else(unknown_instruction)
}

pub(crate) fn decode(syntax: &mut Syntax) -> Result<Step> {
    let (name, width) = (&syntax.name["v_".len()..], syntax.kernel.wave_width);
    if let Some(step) = cross_lane::decode(name, syntax)? {
        Ok(step)
    } else if let Some(name) = name.strip_prefix("s_") {
        decode_scalar_float(name, syntax)
    } else if let Some(name) = name.strip_prefix("pk_") {
        Ok(execute::instruction(packed::decode(name, syntax)?, width))
    } else if name.starts_with("swap_") {
        Ok(execute::instruction(decode_swap(name, syntax)?, width))
    } else if name.starts_with("fma_mix") {
        Ok(execute::instruction([packed::decode_mixed(name, syntax)?], width))
    } else {
        Ok(execute::instruction([decode_part(name, syntax)?], width))
    }
}

/// Two operations that are issued together.
pub(crate) fn decode_dual([first, second]: [Syntax; 2]) -> Result<Step> {
    let width = first.kernel.wave_width;
    let decode_half = |mut syntax: Syntax| {
        let part = decode_part(syntax.name.trim_start_matches("v_dual_"), &mut syntax)?;
        syntax.finish().map(|()| part)
    };
    Ok(execute::instruction([decode_half(first)?, decode_half(second)?], width))
}

/// Two moves that cross.
fn decode_swap(name: &str, syntax: &mut Syntax) -> Result<[Part; 2]> {
    let (first, second) = (syntax.operand(Type::Bits32)?, syntax.operand(Type::Bits32)?);
    let mut part = |to: Operand, from: Operand| {
        let operation = find(&name.replace("swap", "mov"), syntax)?;
        let destination = decode_destination(&operation, to, false, syntax)?;
        let field = if operation.result.bits() == 16 { Field::half(from.is_high_half) } else { Field::WHOLE };
        let source = Source::new(from, operation.result, field, syntax.kernel);
        Ok(Part::simple(operation.run, [Some(source), None, None], Some(destination)))
    };
    Ok([part(first, second)?, part(second, first)?])
}

/// The float instructions of gfx12 that have a scalar result. They compute as the vector ones do.
pub(crate) fn decode_scalar_float(name: &str, syntax: &mut Syntax) -> Result<Step> {
    let operation = find(&name.replace("cvt_hi_", "cvt_"), syntax)?;
    let (register, _) = syntax.scalar_destination()?;
    let accumulator = Operand::new(Place::Scalar(register), 1);
    let high_halves = [i64::from(name.starts_with("cvt_hi_"))];
    let sources = decode_sources(name, &operation, Some(accumulator), &high_halves, syntax)?;
    let (kind, finish) = (operation.result, Finish::take(syntax, operation.result));
    let part = Part::simple(operation.run, sources, None);
    Ok(Box::new(move |wave, context| {
        let words = execute::compute_uniform(&part, wave, context.workspace);
        finish.run(kind, words);
        wave.set_scalar(register, false, words[0][0].into());
        Ok(Flow::Next)
    }))
}

fn decode_part(name: &str, syntax: &mut Syntax) -> Result<Part> {
    let operation = find(name, syntax)?;
    let is_cdna = syntax.kernel.family.is_cdna();
    // It has an entry for each source, and a last one for the result.
    let high_halves = match operation.sources.iter().chain([&operation.result]).any(|kind| kind.bits() == 16)
    {
        true => syntax.list("op_sel")?.unwrap_or_default(),
        false => Vec::new(),
    };
    let result = (operation.result != Type::Absent).then(|| syntax.operand(operation.result)).transpose()?;
    let writes_exec = name.starts_with("cmpx_");
    let names_mask = operation.gives_mask && (is_cdna || !writes_exec);
    let output_mask =
        names_mask.then(|| syntax.scalar_destination()).transpose()?.map(|(register, _)| register);
    let sources = decode_sources(name, &operation, result, &high_halves, syntax)?;
    let input_mask = match (operation.takes_mask, syntax.operands_left()) {
        (false, _) => None,
        (true, 0) => Some(Operand::new(Place::Scalar(VCC), 2)),
        // The disassembler names one register on RDNA, even where a wave has 64 lanes.
        (true, _) => Some(Operand { words: 2, ..syntax.operand(Type::Bits64)? }),
    };
    let is_high = high_halves.last() == Some(&1);
    let destination =
        result.map(|result| decode_destination(&operation, result, is_high, syntax)).transpose()?;
    let dpp = Dpp::take(syntax)?;
    Ok(Part { run: operation.run, sources, dpp, input_mask, destination, output_mask, writes_exec })
}

fn decode_sources(
    name: &str,
    operation: &Operation,
    result: Option<Operand>,
    high_halves: &[i64],
    syntax: &mut Syntax,
) -> Result<[Option<Source>; 3]> {
    let accumulator = result.filter(|_| name.starts_with("fmac_") || name.starts_with("mac_"));
    let mut sources = [None, None, None];
    for (index, &kind) in operation.sources.iter().enumerate().filter(|(_, kind)| **kind != Type::Absent) {
        let operand = match accumulator {
            Some(accumulator) if index == 2 => accumulator,
            _ => syntax.operand(kind)?,
        };
        let field = match syntax.value(&format!("src{index}_sel")) {
            Some(selector) => Field::parse(selector)?,
            None if kind.bits() == 16 => {
                Field::half(operand.is_high_half || high_halves.get(index) == Some(&1))
            }
            None if operand.is_high_half => Field::half(true),
            None => Field::WHOLE,
        };
        sources[index] = Some(Source::new(operand, kind, field, syntax.kernel));
    }
    Ok(sources)
}

fn decode_destination(
    operation: &Operation,
    operand: Operand,
    is_high: bool,
    syntax: &mut Syntax,
) -> Result<Destination> {
    let kind = operation.result;
    let (field, rest) = match (syntax.value("dst_sel"), syntax.value("dst_unused")) {
        (Some(selector), Some(rest)) => (Field::parse(selector)?, Rest::parse(rest)?),
        _ if kind.bits() == 16 => {
            // On CDNA only the instructions with three sources leave the other half alone.
            let zeroes = syntax.kernel.family.is_cdna() && operation.sources[2] == Type::Absent && !is_high;
            (Field::half(operand.is_high_half || is_high), if zeroes { Rest::Zeroed } else { Rest::Kept })
        }
        _ => (Field::WHOLE, Rest::Zeroed),
    };
    Ok(Destination::new(operand.vector()?, kind, field, rest, Finish::take(syntax, kind)))
}
