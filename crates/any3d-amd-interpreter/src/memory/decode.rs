//! Reads the names and operands of memory instructions.

use super::access::{Access, Format};
use super::address::{Address, Space};
use super::atomic;
use crate::fault::{Result, unknown_instruction};
use crate::operand::{Operand, Place, Type};
use crate::step::{Flow, Step};
use crate::syntax::Syntax;

/// The size and the signedness of `b32`, `sshort` or `dwordx2`.
fn element(name: &str) -> Option<(usize, bool)> {
    let bytes = match name {
        "byte" | "ubyte" | "sbyte" => 1,
        "short" | "ushort" | "sshort" => 2,
        "dword" => 4,
        _ => match name.strip_prefix("dwordx") {
            Some(words) => 4 * words.parse::<usize>().ok()?,
            None => name.strip_prefix(['b', 'u', 'i'])?.parse::<usize>().ok()? / 8,
        },
    };
    Some((bytes, name.starts_with('i') || matches!(name, "sbyte" | "sshort")))
}

fn format(name: &str) -> Result<Format> {
    let half = name.contains("d16").then(|| if name.contains("d16_hi") { 16 } else { 0 });
    let name = name.replace("d16_hi", "").replace("d16", "");
    let (bytes, is_signed) = element(name.trim_matches('_')).ok_or_else(unknown_instruction)?;
    Ok(Format { bytes, is_signed, half })
}

/// Takes the cache policy, of which only one thing matters: whether an atomic returns the old value.
fn take_policy(syntax: &mut Syntax) -> bool {
    for flag in ["slc", "dlc", "sc1", "nt", "scc", "nv"] {
        syntax.flag(flag);
    }
    syntax.value("scope");
    syntax.flag("glc") | syntax.flag("sc0") | syntax.value("th").is_some_and(|hint| hint.contains("RETURN"))
}

fn zero() -> Operand {
    Operand::new(Place::Constant(0), 0)
}

pub(crate) fn decode(syntax: &mut Syntax) -> Result<Step> {
    let (unit, rest) = syntax.name.split_once('_').ok_or_else(unknown_instruction)?;
    let (verb, details) = rest.split_once('_').ok_or_else(unknown_instruction)?;
    let space = match unit {
        "ds" => return decode_lds(rest, syntax),
        "buffer" => return decode_buffer(verb, details, syntax),
        "global" => Space::Global,
        "scratch" => Space::Scratch,
        _ => Space::Flat,
    };
    let returns = take_policy(syntax);
    let destination = (verb == "load" || verb == "atomic" && returns).then(|| syntax.vector()).transpose()?;
    let varying = syntax.operand(Type::Bits32)?;
    let access = match (verb, destination) {
        ("load", Some(destination)) => Access::Load { format: format(details)?, destination },
        ("store", _) => Access::Store { format: format(details)?, data: syntax.vector()? },
        ("atomic", _) => {
            let (update, wide) = atomic::find(details).ok_or_else(unknown_instruction)?;
            let first = syntax.vector()?;
            let second = if details.starts_with("cmpswap") { first + 1 + usize::from(wide) } else { first };
            Access::Atomic { update, wide, data: [first, second], destination }
        }
        _ => return Err(unknown_instruction()),
    };
    let uniform = if syntax.operands_left() > 0 { syntax.operand(Type::Bits32)? } else { zero() };
    let offset = syntax.number("offset")?.unwrap_or(0);
    Ok(access.at(Address { space, varying, uniform, offset, descriptor: None }))
}

fn decode_buffer(verb: &str, details: &str, syntax: &mut Syntax) -> Result<Step> {
    let access = match verb {
        "load" => Access::Load { format: format(details)?, destination: syntax.vector()? },
        "store" => Access::Store { format: format(details)?, data: syntax.vector()? },
        _ => return Err(unknown_instruction()),
    };
    take_policy(syntax);
    // The operand is `off` without this.
    syntax.flag("offen");
    Ok(access.at(Address {
        space: Space::Scratch,
        varying: syntax.operand(Type::Bits32)?,
        descriptor: Some(syntax.scalar_destination()?.0),
        uniform: syntax.operand(Type::Bits32)?,
        offset: syntax.number("offset")?.unwrap_or(0),
    }))
}

fn lds_address(varying: Operand, offset: i64) -> Address {
    Address { space: Space::Lds, varying, uniform: zero(), offset, descriptor: None }
}

fn decode_lds(name: &str, syntax: &mut Syntax) -> Result<Step> {
    let name = name.replace("_2addr_stride64", "2st64").replace("_2addr", "2");
    let name = name.replace("read", "load").replace("write", "store");
    let (verb, details) = name.split_once('_').ok_or_else(unknown_instruction)?;
    if verb.starts_with("load2") || verb.starts_with("store2") {
        return decode_lds_pair(verb, format(details)?, syntax);
    }
    let destination = (verb == "load" || name.contains("_rtn")).then(|| syntax.vector()).transpose()?;
    let varying = syntax.operand(Type::Bits32)?;
    let access = match (verb, destination) {
        ("load", Some(destination)) => Access::Load { format: format(details)?, destination },
        ("store", _) => Access::Store { format: format(details)?, data: syntax.vector()? },
        _ => {
            let (update, wide) = atomic::find(&name).ok_or_else(unknown_instruction)?;
            let first = syntax.vector()?;
            let second = if syntax.operands_left() > 0 { syntax.vector()? } else { first };
            Access::Atomic { update, wide, data: [first, second], destination }
        }
    };
    Ok(access.at(lds_address(varying, syntax.number("offset")?.unwrap_or(0))))
}

/// Two accesses from one address register, with offsets that count elements.
fn decode_lds_pair(verb: &str, format: Format, syntax: &mut Syntax) -> Result<Step> {
    let stride = format.bytes as i64 * if verb.ends_with("st64") { 64 } else { 1 };
    let offsets =
        [syntax.number("offset0")?, syntax.number("offset1")?].map(|offset| stride * offset.unwrap_or(0));
    let destination = verb.starts_with("load").then(|| syntax.vector()).transpose()?;
    let varying = syntax.operand(Type::Bits32)?;
    let mut steps = Vec::new();
    for (index, offset) in offsets.into_iter().enumerate() {
        let access = match destination {
            Some(first) => Access::Load { format, destination: first + index * format.bytes / 4 },
            None => Access::Store { format, data: syntax.vector()? },
        };
        steps.push(access.at(lds_address(varying, offset)));
    }
    // The load that overwrites the address must come last.
    let address = varying.vector()?;
    if destination.is_some_and(|first| (first..first + format.bytes / 4).contains(&address)) {
        steps.reverse();
    }
    Ok(Box::new(move |wave, context| steps[0](wave, context).and_then(|_| steps[1](wave, context))))
}

pub(crate) fn decode_scalar_load(syntax: &mut Syntax) -> Result<Step> {
    let Format { bytes: len, is_signed, .. } = format(syntax.name.trim_start_matches("s_load_"))?;
    take_policy(syntax);
    let (destination, _) = syntax.scalar_destination()?;
    let (base, index) = (syntax.operand(Type::Bits64)?, syntax.operand(Type::Bits32)?);
    let offset = syntax.number("offset")?.unwrap_or(0);
    Ok(Box::new(move |wave, context| {
        let address = base.uniform(wave).wrapping_add(index.uniform(wave)).wrapping_add_signed(offset);
        let mut bytes = [0; 64];
        // The scalar unit ignores the low bits of an address.
        context.global.read_into(address & !(len.min(4) as u64 - 1), &mut bytes[..len])?;
        if is_signed && bytes[len - 1] >= 0x80 {
            bytes[len..].fill(0xff);
        }
        let registers = &mut wave.scalars[destination.into()..][..len.div_ceil(4)];
        for (register, word) in registers.iter_mut().zip(bytes.as_chunks().0) {
            *register = u32::from_le_bytes(*word);
        }
        Ok(Flow::Next)
    }))
}
