//! Matrices as text.

use std::fs::File;
use std::io::Read;

use serde_json::Value;

use crate::cloud::Transform;

/// The most bytes of a file that holds a transform.
const MAX_BYTES: u64 = 1 << 16;

/// Aligned lines with every digit, which survey coordinates need.
pub(super) fn lines(rows: &[[f64; 4]]) -> Vec<String> {
    let cells: Vec<_> = rows.iter().map(|row| row.map(|value| format!("{:?}", value + 0.0))).collect();
    let width = |column: usize| cells.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let line = |row: &[String; 4]| [0, 1, 2, 3].map(|at| format!("{:>1$}", row[at], width(at))).join("  ");
    cells.iter().map(line).collect()
}

/// Or the first word that is no number.
fn numbers(text: &str) -> Result<Vec<f64>, &str> {
    let rows = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words = rows.flat_map(|row| row.split(|c: char| c.is_whitespace() || ",;[]\"\u{feff}".contains(c)));
    words.filter(|word| !word.is_empty()).map(|word| word.parse().map_err(|_| word)).collect()
}

fn numbers_in_file(path: &str) -> Result<Vec<f64>, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| error.to_string())? as u64 > MAX_BYTES {
        return Err(format!("the file has over {MAX_BYTES} bytes, so it is no 4x4 matrix"));
    }
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err("the file is UTF-16 text; save it as UTF-8".into());
    }
    let text = String::from_utf8_lossy(&bytes).replace('\r', "\n");
    let text = match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
        Ok(Value::Object(ref report)) if let Some(rows) = report.get("transform") => rows.to_string(),
        _ => text,
    };
    numbers(&text).map_err(|word| {
        let start = String::from_iter(word.chars().take(20));
        format!("the file holds something other than the numbers of a 4x4 matrix: {start:?}")
    })
}

/// The rows of a 4x4 or 3x4 matrix, or the name of a file with them or with the report of `register --json`.
pub(super) fn transform(text: &str) -> Result<Transform, String> {
    let mut numbers = match numbers(text) {
        Ok(numbers) if numbers.len() > 1 => numbers,
        _ => numbers_in_file(text)?,
    };
    match numbers.len() {
        12 => numbers.extend([0.0, 0.0, 0.0, 1.0]),
        16 => {}
        count => {
            let hint = if count > 12 { "; decimals need a point, not a comma" } else { "" };
            return Err(format!(
                "there are {count} numbers, but a matrix has 16, or 12 with no last row{hint}"
            ));
        }
    }
    let rows = std::array::from_fn(|row| std::array::from_fn(|column| numbers[4 * row + column]));
    let transform = Transform::from_matrix(rows).map_err(|error| error.to_string())?;
    transform.inverse().map(|_| transform).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spreadsheet_gives_the_matrix_or_the_cause() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let read = |first: &str| {
            std::fs::write(&file, format!("{first}\r\n0;1;0;0\r\n0;0;1;0\r\n")).unwrap();
            transform(file.path().to_str().unwrap()).map(|own| own.translation())
        };
        assert_eq!(read(r#""1";"0";"0";"0.5""#), Ok([0.5, 0.0, 0.0]));
        assert!(read("1;0;0;0,5").unwrap_err().contains("not a comma"));
        assert!(read("1;0;0;#REF!").unwrap_err().contains("#REF!"));
    }

    #[test]
    fn any_numbers_give_an_error_or_a_transform_with_an_inverse() {
        let odd = ["0", "-1", "nan", "inf", "1e308", "-1e308", "1e-320", "1e-160", "1,5", ""];
        let (mut random, mut taken) = (fastrand::Rng::with_seed(0), 0);
        for _ in 0..5000 {
            let mut words = Vec::from_iter("0 -1 0 5 1 0 0 6 0 0 1 7 0 0 0 1".split(' '));
            for _ in 0..random.usize(1..4) {
                words[random.usize(..16)] = random.choice(odd).unwrap();
            }
            if let Ok(transform) = transform(&words.join(random.choice([" ", ",", ";", "\r\n"]).unwrap())) {
                let both = [transform, transform.inverse().unwrap()];
                assert!(both.iter().all(|own| own.matrix().as_flattened().iter().all(|v| v.is_finite())));
                taken += 1;
            }
        }
        assert!(taken > 100);
    }
}
