//! Splits the disassembler's text into a name, operands and modifiers.

use std::collections::VecDeque;

use crate::fault::{Fault, Result, fail};
use crate::launch::Kernel;
use crate::operand::{Operand, Place, Type, integer};
use crate::wave::DISCARD;

/// The parts of an instruction. Decoding takes them one by one, and must leave none.
#[derive(Clone)]
pub(crate) struct Syntax<'a> {
    /// The mnemonic, without the suffix that names its encoding.
    pub name: &'a str,
    pub kernel: &'a Kernel,
    operands: VecDeque<&'a str>,
    modifiers: Vec<&'a str>,
}

impl<'a> Syntax<'a> {
    pub fn new(text: &'a str, kernel: &'a Kernel) -> Self {
        let mut words = text.split_whitespace();
        let mut name = words.next().unwrap_or_default();
        for encoding in ["_dpp", "_sdwa", "_e32", "_e64"] {
            name = name.strip_suffix(encoding).unwrap_or(name);
        }
        let mut operands = VecDeque::new();
        for word in words.by_ref() {
            operands.push_back(word.trim_end_matches(','));
            if !word.ends_with(',') {
                break;
            }
        }
        Self { name, kernel, operands, modifiers: words.collect() }
    }

    pub fn operands_left(&self) -> usize {
        self.operands.len()
    }

    /// The next operand, whose constants are of this type.
    pub fn operand(&mut self, kind: Type) -> Result<Operand> {
        let text = self.operands.pop_front().ok_or_else(|| Fault::new("an operand is missing"))?;
        Operand::parse(text, kind, self.kernel)
    }

    /// The next operand, which is the first of some vector registers.
    pub fn vector(&mut self) -> Result<usize> {
        self.operand(Type::Bits32)?.vector()
    }

    /// The next operand, which is the first of some scalar registers, and whether there are several.
    pub fn scalar_destination(&mut self) -> Result<(u8, bool)> {
        let operand = self.operand(Type::Bits32)?;
        match operand.place {
            Place::Scalar(register) => Ok((register, operand.words > 1)),
            Place::Constant(0) => Ok((DISCARD, false)),
            _ => fail!("a scalar register was expected"),
        }
    }

    /// Takes the modifier `name`.
    pub fn flag(&mut self, name: &str) -> bool {
        let position = self.modifiers.iter().position(|modifier| *modifier == name);
        position.map(|position| self.modifiers.remove(position)).is_some()
    }

    /// Takes the modifier `name:value`.
    pub fn value(&mut self, name: &str) -> Option<&'a str> {
        let value = |modifier: &'a str| modifier.strip_prefix(name)?.strip_prefix(':');
        let position = self.modifiers.iter().position(|modifier| value(modifier).is_some())?;
        value(self.modifiers.remove(position))
    }

    pub fn number(&mut self, name: &str) -> Result<Option<i64>> {
        self.value(name).map(integer).transpose()
    }

    /// Takes the modifier `name:[a,b,c]`.
    pub fn list(&mut self, name: &str) -> Result<Option<Vec<i64>>> {
        self.value(name)
            .map(|list| list.trim_matches(['[', ']']).split(',').map(integer).collect())
            .transpose()
    }

    /// Fails on whatever decoding gave no meaning.
    pub fn finish(self) -> Result<()> {
        if let Some(modifier) = self.modifiers.first() {
            fail!("unknown modifier `{modifier}`");
        }
        if let Some(operand) = self.operands.front() {
            fail!("unexpected operand `{operand}`");
        }
        Ok(())
    }
}
