//! Numbers as spreadsheets spell them: with decimal commas, and marks between the thousands.
//!
//! This only takes the marks out. `fast-float2` reads what is left.

use super::field::Value;
use super::number;
use crate::model::{excerpt, limits};

/// What a file's decimal mark is known to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
    /// Either, but never a mark between thousands where it stands alone.
    Either,
    Unknown,
}

/// Whether `1,234` or `1.234` could be a whole number with its thousands marked.
fn may_be_grouped(text: &str, mark: char) -> bool {
    let mut groups = text.trim_start_matches(['-', '+']).split(mark);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    groups.next().is_some_and(|first| {
        (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0')
    }) && groups.all(|group| group.len() == 3 && is_digits(group))
}

impl DecimalMark {
    /// The mark of a number that needs no second look.
    #[inline]
    pub fn point(self) -> u8 {
        if self == Self::Comma { b',' } else { b'.' }
    }

    /// What one cell proves, if anything.
    pub fn shown_by(cell: &[u8]) -> Option<Self> {
        let text = std::str::from_utf8(cell).ok().filter(|_| cell.len() <= limits::NUMBER_CHARS)?;
        let mark = text.chars().rfind(|c| ['.', ','].contains(c))?;
        let is_proof = !may_be_grouped(text, mark) && Self::Either.read(cell).number().is_some();
        is_proof.then_some(if mark == '.' { Self::Point } else { Self::Comma })
    }

    pub fn read(self, cell: &[u8]) -> Value {
        if cell.is_empty() {
            return Value::Missing;
        } else if cell.len() > limits::NUMBER_CHARS {
            return Value::not_a_number(cell);
        }
        if let Some(value) = number::whole(cell).filter(|_| self != Self::Comma) {
            return Value::Number(value);
        }
        let text = String::from_utf8_lossy(cell).trim().replace('−', "-");
        let marks = text.matches(['.', ',']).count();
        let Some(last) = text.chars().rfind(|c| ['.', ','].contains(c)) else {
            return ungrouped(&text, "").unwrap_or_else(|| Value::not_a_number(cell));
        };
        let is_grouped = match (self, last) {
            _ if !may_be_grouped(&text, last) => false,
            _ if marks > 1 => true,
            (Self::Point, ',') => true,
            (Self::Comma, '.') | (Self::Unknown, ',') => {
                let why = format!(
                    "is {}, where the mark may be a decimal one or stand between thousands; save \
                     the numbers without thousands marks, and give --decimal-comma if they have commas",
                    excerpt(cell)
                );
                return Value::Bad(why.into());
            }
            _ => false,
        };
        let (whole, fraction) =
            text.rsplit_once(last).filter(|_| !is_grouped).unwrap_or((&text, ""));
        ungrouped(whole, fraction).unwrap_or_else(|| Value::not_a_number(cell))
    }
}

fn ungrouped(whole: &str, fraction: &str) -> Option<Value> {
    let whole = match whole.chars().find(|c| ",.'’ \u{a0}\u{202f}".contains(*c)) {
        Some(mark) => may_be_grouped(whole, mark).then(|| whole.replace(mark, ""))?,
        None => whole.to_owned(),
    };
    let point = if fraction.is_empty() { "" } else { "." };
    number::whole(format!("{whole}{point}{fraction}").as_bytes()).map(Value::Number)
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::*;

    #[test]
    fn reads_what_is_plain_and_refuses_what_is_ambiguous() {
        for (mark, text, want) in [
            (Unknown, "0,25", Some(0.25)),
            (Unknown, "−1,5e2", Some(-150.0)),
            (Unknown, "1,234.5", Some(1234.5)),
            (Unknown, "1.234,5", Some(1234.5)),
            (Unknown, "1\u{a0}234\u{a0}567,5", Some(1_234_567.5)),
            (Unknown, "1,234,567", Some(1_234_567.0)),
            (Unknown, "1,234", None),
            (Point, "1,234", Some(1234.0)),
            (Either, "1,234", Some(1.234)),
            (Comma, "1,234", Some(1.234)),
            (Comma, "1.234", None),
            (Comma, "1.5", Some(1.5)),
            (Comma, "12,34,5", None),
            (Point, "1 2", None),
        ] {
            assert_eq!(mark.read(text.as_bytes()).number(), want, "{text} with {mark:?}");
        }
    }
}
