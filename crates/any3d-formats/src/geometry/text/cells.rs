//! Splits a line into cells, and reads the numbers in them.

/// What stands between cells. A space stands for any run of white space.
pub(super) type Separator = u8;

/// Where two of them read a line equally well, the first is taken.
pub(super) const SEPARATORS: [Separator; 5] = *b";,| \t";

/// The cells of a line, without their quotes and the space around them.
pub(super) fn cells(line: &str, separator: Separator) -> impl Iterator<Item = &str> {
    let mut left = Some(line);
    std::iter::from_fn(move || {
        let rest = left.take()?;
        let is_gap = |byte: &u8| byte.is_ascii_whitespace() && (*byte != b'\t' || separator != b'\t');
        let rest = &rest[rest.bytes().take_while(is_gap).count()..];
        if separator == b' ' && (rest.is_empty() || is_comment(rest)) {
            return None;
        }
        let mut is_quoted = false;
        let may_quote = rest.starts_with('"');
        let end = rest.bytes().position(|byte| {
            is_quoted ^= may_quote && byte == b'"';
            !is_quoted && (byte == separator || separator == b' ' && byte.is_ascii_whitespace())
        });
        left = end.map(|end| &rest[end + 1..]);
        let cell = rest[..end.unwrap_or(rest.len())].trim_ascii_end();
        let inner = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
        Some(inner.map_or(cell, str::trim_ascii))
    })
}

/// A spreadsheet's error value is a bad cell, not a comment.
pub(super) fn is_comment(line: &str) -> bool {
    const ERRORS: [&str; 6] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"];
    line.starts_with("//")
        || line.starts_with(['#', '%']) && !ERRORS.iter().any(|error| line.starts_with(error))
}

/// Whether a line has nothing but separators, as a spreadsheet's empty row does.
pub(super) fn is_blank(line: &str) -> bool {
    line.bytes().all(|byte| byte.is_ascii_whitespace() || byte == b'"' || SEPARATORS.contains(&byte))
}

pub(super) fn is_missing(cell: &str) -> bool {
    ["", "NA", "N/A", "#N/A", "null", "None"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// A number with a decimal point or a decimal comma.
#[inline]
pub(super) fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| {
        let mut buffer = [0; 64];
        let digits = buffer.get_mut(..cell.len())?;
        digits.copy_from_slice(cell.as_bytes());
        *digits.iter_mut().find(|byte| **byte == b',')? = b'.';
        str::from_utf8(digits).ok()?.parse().ok()
    })
}

/// The count that PTS puts before each scan, alone on its line.
pub(super) fn lone_count(line: &str) -> Option<usize> {
    line.trim_matches(|c: char| c == '"' || c.is_ascii() && SEPARATORS.contains(&(c as u8))).parse().ok()
}
