//! What is typed or pasted into the fields of the page with two boxes.

use boxnest::Role;
use serde::Serialize;

use super::copied::{as_typed_by_hand, with_plain_minus};
use super::decimal_mark::DecimalMark;
use super::field::Value;
use super::number::Number;
use super::typed_box::{heights_of, parse_box, split_numbers};
use crate::model::{Code, Problem, excerpt};

/// What the text of one field stands for.
#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Pasted {
    /// It is for this field alone.
    Alone(bool),
    /// It is a whole box, and these are the texts of its four fields.
    Fields([String; 4]),
    Errors(Vec<Problem>),
}

/// One number in a field of its own.
pub fn read_field(text: &str) -> Value {
    if text.is_ascii() {
        Value::of_text(text.as_bytes())
    } else {
        Value::of_text(with_plain_minus(text).as_bytes())
    }
}

pub fn read_pasted(role: Role, text: &str) -> Pasted {
    let plain = as_typed_by_hand(text);
    let parts = split_numbers(plain.as_bytes());
    let has_prefix = plain.contains(':');
    if !has_prefix && parts.len() < 4 {
        return Pasted::Alone(true);
    }
    let text = with_plain_minus(text);
    let words: Vec<_> =
        text.split([' ', '\t', '\r', '\n', ';']).filter(|word| !word.is_empty()).take(13).collect();
    if words.iter().any(|word| word.contains(',')) && are_numbers(&words, 3) {
        let why = format!(
            "{} could be a whole box, or fewer numbers with their own commas; put a box in brackets, and write a number as 5312345.67",
            excerpt(text.as_bytes())
        );
        return Pasted::Errors(Problem::of_record(Code::NotANumber, role, "box", why));
    }
    if heights_of(&text).is_some() {
        let why = "the box has heights, and this page checks two axes; paste four numbers";
        return Pasted::Errors(Problem::of_record(Code::NotANumber, role, "box", why));
    }
    match &parts[..] {
        // The numbers go into the fields as they are, so that each fault stands beside its own.
        [a, b, c, d] if !has_prefix => {
            Pasted::Fields([a, b, c, d].map(|part| plain[part.clone()].to_owned()))
        }
        _ => parse_box(role, &text, false).map_or_else(Pasted::Errors, |bounds| {
            Pasted::Fields(bounds.map(|it| Number(it).to_string()))
        }),
    }
}

/// Whether these words can be read as no more than so many numbers, as spreadsheets spell them.
fn are_numbers(words: &[&str], most: usize) -> bool {
    let is_number = |words: &[&str]| {
        let cell = words.join(" ");
        let has_one_comma =
            cell.matches(',').count() <= 1 && !cell.ends_with(',') && !cell.starts_with(',');
        has_one_comma && DecimalMark::Either.read(cell.as_bytes()).number().is_some()
    };
    words.is_empty()
        || (most > 0
            && (1..=words.len())
                .any(|len| is_number(&words[..len]) && are_numbers(&words[len..], most - 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_box_is_told_from_numbers_with_commas() {
        let boxes = [
            "-2,2,12,8",
            "-2 2 12 8",
            "−2, 2, 12, 8",
            "-2\t2\t12\t8",
            "-2,2 : 12,8",
            "Extent: (-2, 2) - (12, 8)",
            "\"bbox\": [-2, 2, 12, 8],",
            "&bbox=-2%2C2%2C12%2C8",
            "[-2,2 12,8]",
            "xywh:-2,2,14,6",
        ];
        for text in boxes {
            assert_eq!(
                read_pasted(Role::Inner, text),
                Pasted::Fields(["-2", "2", "12", "8"].map(Into::into)),
                "{text}"
            );
            assert_eq!(parse_box(Role::Inner, text, false), Ok([-2.0, 2.0, 12.0, 8.0]), "{text}");
        }
        assert!(matches!(read_pasted(Role::Inner, "100,200,300,400"), Pasted::Fields(_)));
        for text in [
            "5 312 345,670",
            "312,5\t345,67",
            "1.234,5 2.345,6",
            "1,234.5\n2,345.6",
            "5 312,5; 6 312,5",
            "2,5,2,5 : 12,5,8,5",
        ] {
            assert!(matches!(read_pasted(Role::Inner, text), Pasted::Errors(_)), "{text}");
        }
        assert_eq!(read_pasted(Role::Inner, "10,5"), Pasted::Alone(true));
    }
}
