//! Branches, calls, barriers and the end of a wave.

use crate::fault::{Result, fail};
use crate::operand::{Place, Type};
use crate::step::{Flow, Step, register_step};
use crate::syntax::Syntax;
use crate::wave::{VCC, Wave};

fn immediate(syntax: &mut Syntax) -> Result<i16> {
    match syntax.operand(Type::Bits32)?.place {
        Place::Constant(value) => Ok(value as i16),
        _ => fail!("a constant was expected"),
    }
}

fn target(syntax: &mut Syntax, end: u64) -> Result<u64> {
    Ok(end.wrapping_add_signed(4 * i64::from(immediate(syntax)?)))
}

fn branch(target: u64, is_taken: impl Fn(&Wave) -> bool + Send + 'static) -> Step {
    Box::new(move |wave, _| Ok(if is_taken(wave) { Flow::Branch(target) } else { Flow::Next }))
}

fn expect_group_barrier(syntax: &mut Syntax) -> Result<()> {
    match immediate(syntax)? {
        -1 => Ok(()),
        other => fail!("barrier {other} is not the group's, and no other is modelled"),
    }
}

/// `end` is the address after the instruction.
pub(super) fn decode(name: &str, syntax: &mut Syntax, end: u64) -> Result<Option<Step>> {
    Ok(Some(match name {
        "endpgm" => Box::new(|_, _| Ok(Flow::End)),
        "trap" => fail!("the kernel trapped"),
        "sleep" => {
            immediate(syntax)?;
            Box::new(|_, _| Ok(Flow::Sleep))
        }
        "branch" => branch(target(syntax, end)?, |_| true),
        "cbranch_scc0" => branch(target(syntax, end)?, |wave| !wave.scc),
        "cbranch_scc1" => branch(target(syntax, end)?, |wave| wave.scc),
        "cbranch_vccz" => branch(target(syntax, end)?, |wave| wave.mask(VCC) == 0),
        "cbranch_vccnz" => branch(target(syntax, end)?, |wave| wave.mask(VCC) != 0),
        "cbranch_execz" => branch(target(syntax, end)?, |wave| wave.exec() == 0),
        "cbranch_execnz" => branch(target(syntax, end)?, |wave| wave.exec() != 0),
        "getpc_b64" => {
            let (destination, _) = syntax.scalar_destination()?;
            register_step(move |wave| wave.set_scalar(destination, true, end))
        }
        "setpc_b64" => {
            let address = syntax.operand(Type::Bits64)?;
            Box::new(move |wave, _| Ok(Flow::Jump(address.uniform(wave))))
        }
        "swappc_b64" => {
            let ((link, _), address) = (syntax.scalar_destination()?, syntax.operand(Type::Bits64)?);
            Box::new(move |wave, _| {
                let address = address.uniform(wave);
                wave.set_scalar(link, true, end);
                Ok(Flow::Jump(address))
            })
        }
        "barrier" => Box::new(|wave, _| {
            wave.arrivals += 1;
            Ok(Flow::Wait)
        }),
        "barrier_signal" => {
            expect_group_barrier(syntax)?;
            register_step(|wave| wave.arrivals += 1)
        }
        "barrier_wait" => {
            expect_group_barrier(syntax)?;
            Box::new(|_, _| Ok(Flow::Wait))
        }
        _ => return Ok(None),
    }))
}
