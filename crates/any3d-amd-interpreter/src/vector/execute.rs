//! Runs the arithmetic of a vector instruction: all is read before anything is written.

use super::destination::Destination;
use super::dpp::Dpp;
use super::operation::{Inputs, Outputs};
use super::source::Source;
use crate::operand::Operand;
use crate::step::{Flow, RowFunction, Step, step};
use crate::wave::{EXEC, ROW, Row, Wave};

/// Room for the values that lie in no register.
#[derive(Default)]
pub(crate) struct Workspace {
    sources: [[Row; 2]; 3],
    /// For each part and each row.
    results: [[Outputs; 2]; 2],
    /// The lanes to write, likewise.
    active: [[u32; 2]; 2],
}

/// One operation with its operands. Dual and packed instructions have two.
pub(super) struct Part {
    pub run: RowFunction,
    pub sources: [Option<Source>; 3],
    pub dpp: Option<Dpp>,
    pub input_mask: Option<Operand>,
    pub destination: Option<Destination>,
    pub output_mask: Option<u8>,
    pub writes_exec: bool,
}

#[inline(always)]
fn read<'a>(source: &'a Option<Source>, wave: &'a Wave, row: usize, spare: &'a mut [Row; 2]) -> [&'a Row; 2] {
    match source {
        Some(source) => source.read(wave, row, spare),
        None => [&[0; ROW]; 2],
    }
}

impl Part {
    /// A part with no masks and no DPP.
    pub fn simple(run: RowFunction, sources: [Option<Source>; 3], destination: Option<Destination>) -> Self {
        Self { run, sources, destination, dpp: None, input_mask: None, output_mask: None, writes_exec: false }
    }

    /// Computes one row, and returns the lanes of it that may be written.
    #[inline(always)]
    pub fn compute(&self, wave: &Wave, row: usize, spare: &mut [[Row; 2]; 3], outputs: &mut Outputs) -> u32 {
        let [first, second, third] = spare;
        let (writable, first) = match (&self.dpp, &self.sources[0]) {
            (Some(dpp), Some(source)) => {
                (dpp.gather(wave, &source.operand, row, first), source.finish(first))
            }
            (_, source) => (u32::MAX, read(source, wave, row, first)),
        };
        let sources =
            [first, read(&self.sources[1], wave, row, second), read(&self.sources[2], wave, row, third)];
        let mask = match &self.input_mask {
            Some(mask) => (mask.uniform(wave) >> (row * ROW)) as u32,
            None => 0,
        };
        (self.run)(&Inputs { sources, mask, first_lane: (row * ROW) as u32 }, outputs);
        writable
    }

    #[inline(always)]
    fn commit<const ROWS: usize>(&self, wave: &mut Wave, results: &mut [Outputs; 2], active: [u32; 2]) {
        let mut mask = 0;
        for row in 0..ROWS {
            if active[row] != 0
                && let Some(destination) = &self.destination
            {
                destination.write(wave, row, &mut results[row].words, active[row]);
            }
            // An inactive lane's bit is zero.
            mask |= u64::from(results[row].mask & active[row]) << (row * ROW);
        }
        if let Some(register) = self.output_mask {
            wave.set_scalar(register, ROWS == 2, mask);
        }
        if self.writes_exec {
            wave.set_scalar(EXEC, ROWS == 2, mask);
        }
    }
}

fn with_rows<const ROWS: usize, const PARTS: usize>(parts: [Part; PARTS]) -> Step {
    step(
        #[inline(always)]
        move |wave, context| {
            let Workspace { sources, results, active } = context.workspace;
            for (index, part) in parts.iter().enumerate() {
                for row in 0..ROWS {
                    active[index][row] = match wave.scalars[usize::from(EXEC) + row] {
                        0 => 0,
                        exec => exec & part.compute(wave, row, sources, &mut results[index][row]),
                    };
                }
            }
            for (index, part) in parts.iter().enumerate() {
                part.commit::<ROWS>(wave, &mut results[index], active[index]);
            }
            Ok(Flow::Next)
        },
    )
}

pub(super) fn instruction<const PARTS: usize>(parts: [Part; PARTS], wave_width: usize) -> Step {
    if wave_width == ROW { with_rows::<1, PARTS>(parts) } else { with_rows::<2, PARTS>(parts) }
}

/// Runs a part whose sources are uniform, and returns the words of its result.
pub(super) fn compute_uniform<'a>(
    part: &Part,
    wave: &Wave,
    workspace: &'a mut Workspace,
) -> &'a mut [Row; 2] {
    let outputs = &mut workspace.results[0][0];
    part.compute(wave, 0, &mut workspace.sources, outputs);
    &mut outputs.words
}
