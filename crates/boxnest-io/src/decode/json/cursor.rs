//! A cursor over JSON text, which reads the few values that matter and steps over the rest.
//!
//! It takes what RFC 8259 does, and also the `NaN` and `Infinity` that Python writes, numbers
//! such as `.5` and `+1`, and any bytes in strings.

use std::borrow::Cow;

use crate::decode::vector;
use crate::model::{Error, Escape, Span, Text, limits};
use crate::value::{Value, number};

/// From this many bytes on, a call that searches further at a time is worth its cost.
const LONG_STRING: usize = 64;

#[derive(Clone, Copy, Debug)]
pub enum Syntax {
    Expected(&'static str, usize),
    /// The text ends before the value does.
    Ended,
    TooDeep(usize),
    /// A list that is held whole has too many items.
    TooMany(usize),
    /// Nothing is wrong: a visitor has seen enough, and whoever started the walk goes on.
    Stopped,
}

pub type Step<T> = Result<T, Syntax>;

impl Syntax {
    pub fn into_error(self, text_len: usize) -> Error {
        match self {
            Self::Expected(what, at) => {
                Error::new(format!("this is not JSON: expected {what}")).at(at)
            }
            Self::Ended | Self::Stopped => Error::new(
                "the JSON ends too early: the file is cut short, or a bracket or quote is missing",
            )
            .at(text_len),
            Self::TooDeep(at) => Error::too_deep().at(at),
            Self::TooMany(at) => Error::too_many_regions().at(at),
        }
    }
}

#[derive(Clone)]
pub struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Self {
        Self { text, at }
    }

    /// At the first value of a file.
    pub fn at_start(text: &'a [u8]) -> Self {
        Self::new(text, 0)
    }

    /// The next byte that is not white space, or 0 at the end.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        // Nearly always there is no space, or one.
        match self.text.get(self.at..self.at + 2) {
            Some(&[byte, _]) if byte > b' ' => byte,
            Some(&[b' ', byte]) if byte > b' ' => {
                self.at += 1;
                byte
            }
            _ => self.peek_further(),
        }
    }

    #[inline]
    fn peek_further(&mut self) -> u8 {
        loop {
            match self.text.get(self.at) {
                Some(&byte) if byte > b' ' => return byte,
                Some(b' ' | b'\n' | b'\r' | b'\t' | b'\x1e') => self.at += 1,
                other => return other.copied().unwrap_or(0),
            }
        }
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.text.get(self.at) == Some(&byte) || self.peek() == byte;
        if is_next {
            self.at += 1;
        }
        is_next
    }

    pub fn is_at_end(&mut self) -> bool {
        self.peek();
        self.at >= self.text.len()
    }

    #[cold]
    pub fn expected(&self, what: &'static str) -> Syntax {
        // A word or number that runs into the end may go on beyond it.
        let rest = &self.text[self.at.min(self.text.len())..];
        let is_cut =
            rest.len() < 10 && rest.iter().all(|b| b.is_ascii_alphanumeric() || b"+-.".contains(b));
        if is_cut { Syntax::Ended } else { Syntax::Expected(what, self.at) }
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8, what: &'static str) -> Step<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(what)) }
    }

    /// Moves past the string at the cursor. Returns whether it has escapes.
    #[inline(always)]
    fn string(&mut self) -> Step<bool> {
        let mut at = self.at + 1;
        let mut has_escapes = false;
        loop {
            let rest = self.text.get(at..).ok_or(Syntax::Ended)?;
            if let Some(bytes) = rest.first_chunk() {
                let before = vector::before_quote_or_backslash(bytes);
                at += before;
                if before == bytes.len() {
                    if at - self.at > LONG_STRING {
                        at +=
                            memchr::memchr2(b'"', b'\\', &self.text[at..]).ok_or(Syntax::Ended)?;
                    }
                    continue;
                }
            }
            match self.text.get(at).ok_or(Syntax::Ended)? {
                b'"' => break,
                b'\\' => {
                    has_escapes = true;
                    at += 2;
                }
                _ => at += 1,
            }
        }
        self.at = at + 1;
        Ok(has_escapes)
    }

    /// Reads a member's name and its colon.
    #[inline(always)]
    pub fn key(&mut self) -> Step<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a name in double quotes"));
        }
        let start = self.at;
        let has_escapes = self.string()?;
        let quoted = &self.text[start..self.at];
        self.expect(b':', "a colon")?;
        Ok(if has_escapes { unescape(quoted) } else { quoted[1..quoted.len() - 1].into() })
    }

    /// Calls `member` at each value of the object at the cursor. It must move past that value.
    #[inline(always)]
    pub fn members(&mut self, mut member: impl FnMut(&mut Self, &[u8]) -> Step<()>) -> Step<()> {
        self.expect(b'{', "an object")?;
        if self.eat(b'}') {
            return Ok(());
        }
        loop {
            let key = self.key()?;
            member(self, &key)?;
            if !self.eat(b',') {
                return self.expect(b'}', "a comma or }");
            }
        }
    }

    /// As [`Self::members`], for an array.
    #[inline(always)]
    pub fn elements(&mut self, mut element: impl FnMut(&mut Self) -> Step<()>) -> Step<()> {
        self.expect(b'[', "an array")?;
        if self.eat(b']') {
            return Ok(());
        }
        loop {
            element(self)?;
            if !self.eat(b',') {
                return self.expect(b']', "a comma or ]");
            }
        }
    }

    /// Moves past an array, or `null`. Gives a cursor at each item, and the bytes that go with it, which
    /// include the comma before it.
    pub fn items(&mut self) -> Step<Vec<(Self, Span)>> {
        let mut items = Vec::new();
        if self.peek() == b'n' {
            return self.skip().map(|_| items);
        }
        let mut start = self.at + 1;
        self.elements(|json| {
            if items.len() >= limits::REGIONS {
                return Err(Syntax::TooMany(json.at));
            }
            let item = json.clone();
            json.skip_unchecked()?;
            items.push((item, (std::mem::replace(&mut start, json.at)..json.at).into()));
            Ok(())
        })?;
        Ok(items)
    }

    /// Moves past an object, and gives a cursor at each of these members. Any other value has none.
    pub fn fields<const N: usize>(&mut self, names: [&str; N]) -> Step<[Option<Self>; N]> {
        let mut found = [const { None }; N];
        if self.peek() != b'{' {
            return self.skip().map(|_| found);
        }
        self.members(|json, key| {
            if let Some(nth) = names.iter().position(|name| name.as_bytes() == key) {
                found[nth] = Some(json.clone());
            }
            json.skip_unchecked()
        })?;
        Ok(found)
    }

    /// Reads a number, if one is next.
    #[inline(always)]
    pub fn number(&mut self) -> Option<f64> {
        self.peek();
        let (value, end) = number::prefix(self.text, self.at)?;
        self.at = end;
        Some(value)
    }

    /// Reads what should be a number, and says where it is written. One in quotes will do.
    #[inline(always)]
    pub fn value(&mut self) -> Step<(Value, Span)> {
        self.peek();
        let start = self.at;
        if let Some(value) = self.number() {
            return Ok((Value::Number(value), (start..self.at).into()));
        }
        let written = match self.skip()? {
            b"null" => b"",
            [b'"', inside @ .., b'"'] => inside,
            other => other,
        };
        Ok((Value::of_text(written), Span::within(self.text, written)))
    }

    /// The same for each number of `[1, 2, 3, 4]` or `[[1, 2], [3, 4]]`. `null` has none.
    pub fn values(&mut self) -> Step<Vec<(Value, Span)>> {
        let mut values = Vec::with_capacity(4);
        let mut add = |json: &mut Self| {
            json.value().map(|value| values.extend((values.len() < 9).then_some(value)))
        };
        match self.peek() {
            b'[' => self.elements(|json| {
                if json.peek() == b'[' { json.elements(&mut add) } else { add(json) }
            })?,
            b'n' => drop(self.skip()?),
            _ => add(self)?,
        }
        Ok(values)
    }

    /// Reads `[1, 2, 3, 4]` as [`Self::values`] does, with no allocation. After anything else the cursor is
    /// of no more use.
    #[inline(always)]
    pub fn four_numbers(&mut self) -> Option<([f64; 4], [Span; 4])> {
        self.four_close_numbers().or_else(|| self.four_numbers_in_turn())
    }

    /// Finding the commas first lets the processor read the four numbers side by side. This moves the
    /// cursor only if each comma follows its number directly, and has at most one space after it.
    #[inline(always)]
    fn four_close_numbers(&mut self) -> Option<([f64; 4], [Span; 4])> {
        if self.peek() != b'[' {
            return None;
        }
        let text = self.text;
        let window: &[u8; 64] = text[self.at..].first_chunk()?;
        let mut commas = vector::commas(window);
        let mut numbers = [0.0; 4];
        let mut spans = [Span::default(); 4];
        let mut start = self.at + 1;
        for nth in 0..4 {
            let (number, end) = number::prefix(text, start)?;
            numbers[nth] = number;
            spans[nth] = (start..end).into();
            if nth < 3 {
                let comma = self.at + commas.trailing_zeros() as usize;
                if commas == 0 || comma != end {
                    return None;
                }
                commas &= commas - 1;
                start = comma + 1 + usize::from(text.get(comma + 1) == Some(&b' '));
            }
        }
        let end = spans[3].end();
        (text.get(end) == Some(&b']')).then(|| self.at = end + 1)?;
        Some((numbers, spans))
    }

    #[inline(never)]
    fn four_numbers_in_turn(&mut self) -> Option<([f64; 4], [Span; 4])> {
        let mut numbers = [0.0; 4];
        let mut spans = [Span::default(); 4];
        for (nth, before) in b"[,,,".iter().enumerate() {
            self.eat(*before).then(|| self.peek())?;
            let start = self.at;
            numbers[nth] = self.number()?;
            spans[nth] = (start..self.at).into();
        }
        self.eat(b']').then_some((numbers, spans))
    }

    /// Moves past any value, to print it later.
    #[inline(always)]
    pub fn text(&mut self) -> Step<Text> {
        self.skip().map(|value| Text::new(Span::within(self.text, value), Escape::Json))
    }

    /// Moves past any value, checking its syntax, and returns it as written.
    #[inline(always)]
    pub fn skip(&mut self) -> Step<&'a [u8]> {
        self.peek();
        let start = self.at;
        self.skip_at_depth(0)?;
        Ok(&self.text[start..self.at])
    }

    #[inline(always)]
    fn skip_at_depth(&mut self, depth: usize) -> Step<()> {
        match self.peek() {
            b'"' => self.string().map(drop),
            b'{' | b'[' => self.skip_nested(depth + 1),
            _ => self.skip_word(),
        }
    }

    fn skip_nested(&mut self, depth: usize) -> Step<()> {
        match self.peek() {
            _ if depth > limits::DEPTH => Err(Syntax::TooDeep(self.at)),
            b'{' => self.members(|json, _| json.skip_at_depth(depth)),
            _ => self.elements(|json| json.skip_at_depth(depth)),
        }
    }

    #[inline(always)]
    fn skip_word(&mut self) -> Step<()> {
        let rest = &self.text[self.at..];
        let len = match number::plain_length(rest) {
            Some(len) => Some(len),
            _ if rest.starts_with(b"null") || rest.starts_with(b"true") => Some(4),
            _ if rest.starts_with(b"false") => Some(5),
            _ => fast_float2::parse_partial::<f64, _>(rest).ok().map(|(_, len)| len),
        };
        self.at += len.ok_or_else(|| self.expected("a value"))?;
        Ok(())
    }

    /// Moves past any value several times faster than [`Self::skip`], checking only its brackets.
    #[inline]
    pub fn skip_unchecked(&mut self) -> Step<()> {
        match self.peek() {
            b'{' | b'[' => {
                self.at = vector::closing_bracket(self.text, self.at).ok_or(Syntax::Ended)?
            }
            _ => drop(self.skip()?),
        }
        Ok(())
    }
}

/// A value as written, less the quotes of a string.
pub fn unquoted(value: &[u8]) -> &[u8] {
    if let [b'"', inside @ .., b'"'] = value { inside } else { value }
}

#[cold]
fn unescape(quoted: &[u8]) -> Cow<'_, [u8]> {
    serde_json::from_slice::<String>(quoted).map_or(quoted.into(), |key| key.into_bytes().into())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn random_value(rng: &mut fastrand::Rng, depth: u32) -> Value {
        let string = |rng: &mut fastrand::Rng| -> String {
            let long = "a".repeat(rng.usize(..200));
            (0..rng.usize(..70))
                .map(|_| ["a", "\"", "\\", "\\", "]", "{", "é", "\n", &long][rng.usize(..9)])
                .collect()
        };
        match rng.u8(if depth == 0 {
            4..6
        } else if depth < 4 {
            0..6
        } else {
            0..4
        }) {
            0 => json!([null, true, false])[rng.usize(..3)].clone(),
            1 => json!(rng.i32(..)),
            2 => json!((rng.f64() - 0.5) * 10_f64.powi(rng.i32(-30..30))),
            3 => json!(string(rng)),
            4 => (0..rng.usize(..5)).map(|_| random_value(rng, depth + 1)).collect(),
            _ => (0..rng.usize(..5)).map(|_| (string(rng), random_value(rng, depth + 1))).collect(),
        }
    }

    #[test]
    fn four_numbers_are_those_of_serde_json_however_they_are_spaced() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut read = 0;
        for _ in 0..5000 {
            let count = [4, 4, 4, 3, 5][rng.usize(..5)];
            let mut item = || {
                let [before, after] =
                    [12, 60].map(|odds| ["\n ", " ", ""][rng.usize(..odds).min(2)]);
                match rng.usize(..40) {
                    odd @ ..3 => format!("{before}{}{after}", ["null", "1e2", "[1]"][odd]),
                    pick => format!("{before}{:.*}{after}", pick % 20, (rng.f64() - 0.3) * 1e3),
                }
            };
            let list = format!("[{}]", Vec::from_iter((0..count).map(|_| item())).join(","));
            let text = format!("{list}{}", ", 1".repeat(rng.usize(..30)));
            let mut json = Cursor::new(text.as_bytes(), 0);
            let got = json.four_numbers().map(|(numbers, _)| (numbers, json.at));
            let want = serde_json::from_str::<[f64; 4]>(&list).ok().map(|it| (it, list.len()));
            assert_eq!(got, want, "{text}");
            read += usize::from(got.is_some());
        }
        assert!(read > 2000, "{read}");
    }

    #[test]
    fn both_ways_to_skip_end_where_serde_json_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let value = random_value(&mut rng, 0);
            let written = if rng.bool() { format!("{value:#}") } else { value.to_string() };
            let text = format!("{written}, [\"]}}");
            let mut skipper = Cursor::new(text.as_bytes(), 0);
            let mut unchecked = Cursor::new(text.as_bytes(), 0);
            assert_eq!(skipper.skip().unwrap(), written.as_bytes());
            unchecked.skip_unchecked().unwrap();
            assert_eq!(unchecked.at, written.len(), "{written}");

            let start = &text.as_bytes()[..rng.usize(..written.len())];
            assert!(
                matches!(Cursor::new(start, 0).skip(), Err(Syntax::Ended)),
                "{written} {}",
                start.len()
            );
            assert!(Cursor::new(start, 0).skip_unchecked().is_err());
        }
    }
}
