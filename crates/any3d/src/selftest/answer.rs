//! What a check's work gives, and how two devices' are compared.

use bytemuck::{NoUninit, cast_slice};

/// For sums whose order varies, as a share of the largest magnitude among them.
const TOLERANCE: f32 = 1e-5;

/// Named arrays.
#[derive(Default)]
pub(super) struct Answer(Vec<(&'static str, Values)>);

enum Values {
    Exact(Vec<u8>),
    Rounded(Vec<f32>),
}

impl Answer {
    /// Adds values that are the same, bit for bit, on every device.
    pub fn exact<T: NoUninit>(&mut self, name: &'static str, values: &[T]) {
        self.0.push((name, Values::Exact(cast_slice(values).to_vec())));
    }

    /// Adds values that agree to rounding error.
    pub fn rounded(&mut self, name: &'static str, values: Vec<f32>) {
        self.0.push((name, Values::Rounded(values)));
    }

    /// The first difference from the CPU's answer to the same work.
    pub fn difference_from(&self, on_cpu: &Self) -> Option<String> {
        self.0.iter().zip(&on_cpu.0).find_map(|((name, got), (_, wanted))| {
            let difference = match (got, wanted) {
                (Values::Exact(got), Values::Exact(wanted)) => difference("byte", got, wanted, |a, b| a == b),
                (Values::Rounded(got), Values::Rounded(wanted)) => {
                    let limit =
                        TOLERANCE * wanted.iter().fold(0.0, |largest, value| value.abs().max(largest));
                    difference("value", got, wanted, |a, b| (a - b).abs() <= limit)
                }
                _ => unreachable!("the same work gives the same kinds of values"),
            };
            difference.map(|difference| format!("{name}: {difference}"))
        })
    }
}

fn difference<T: Copy + std::fmt::Display>(
    unit: &str,
    got: &[T],
    wanted: &[T],
    agree: impl Fn(T, T) -> bool,
) -> Option<String> {
    if got.len() != wanted.len() {
        return Some(format!("{} {unit}s, but {} on the CPU", got.len(), wanted.len()));
    }
    let at = got.iter().zip(wanted).position(|(&got, &wanted)| !agree(got, wanted))?;
    Some(format!("{unit} {at} of {} is {}, but {} on the CPU", got.len(), got[at], wanted[at]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn against_the_cpu(faces: &[u8], sum: f32) -> Option<String> {
        let [got, wanted] = [(faces, sum), (&[1, 2], 100.0)].map(|(faces, sum)| {
            let mut answer = Answer::default();
            answer.exact("faces", faces);
            answer.rounded("sums", vec![sum]);
            answer
        });
        got.difference_from(&wanted)
    }

    #[test]
    fn only_rounding_error_in_sums_passes() {
        assert_eq!(against_the_cpu(&[1, 2], 100.0001), None);
        assert_eq!(against_the_cpu(&[1, 3], 100.0).unwrap(), "faces: byte 1 of 2 is 3, but 2 on the CPU");
        assert_eq!(against_the_cpu(&[1, 2, 3], 100.0).unwrap(), "faces: 3 bytes, but 2 on the CPU");
        for sum in [100.01, f32::NAN] {
            assert!(against_the_cpu(&[1, 2], sum).unwrap().starts_with("sums: value 0"));
        }
    }
}
