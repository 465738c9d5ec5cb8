//! Well-known text, with PostGIS's `SRID=…;` and `BOX(…)`, and WKB in hexadecimal.

use super::shape::{Shape, TooDeep};
use super::wkb;
use crate::model::{Code, excerpt, limits};
use crate::value::number;

enum Fault {
    Expected(&'static str),
    Arcs,
    TooDeep,
}

type Step = Result<(), Fault>;

/// Each kind with the brackets around its vertices. No name comes before a longer one that it starts.
const KINDS: [(&str, usize); 17] = [
    ("POLYGON", 2),
    ("POINT", 1),
    ("MULTIPOLYGON", 3),
    ("LINESTRING", 1),
    ("MULTILINESTRING", 2),
    ("MULTIPOINT", 1),
    ("GEOMETRYCOLLECTION", 0),
    ("LINEARRING", 1),
    ("TRIANGLE", 2),
    ("POLYHEDRALSURFACE", 3),
    ("TIN", 3),
    ("BOX", 1),
    ("CIRCULARSTRING", 1),
    ("COMPOUNDCURVE", 2),
    ("CURVEPOLYGON", 2),
    ("MULTICURVE", 2),
    ("MULTISURFACE", 3),
];

pub fn read(text: &[u8], shape: &mut Shape) -> Result<(), TooDeep> {
    let text = text.trim_ascii();
    if [&b""[..], b"null", b"\\N", b"NA", b"None"]
        .iter()
        .any(|none| text.eq_ignore_ascii_case(none))
    {
        return Ok(());
    }
    if let Some(bytes) = from_hex(text.strip_prefix(b"\\x").unwrap_or(text)) {
        return wkb::read(&bytes, shape);
    }
    let mut reader = Reader { text, at: 0, shape, has_only_m: false };
    if reader.word("SRID") {
        reader.at = memchr::memchr(b';', text).map_or(0, |end| end + 1);
    }
    let at_end =
        |reader: &mut Reader| reader.peek().map_or(Ok(()), |_| Err(Fault::Expected("the end")));
    match reader.geometry(0).and_then(|()| at_end(&mut reader)) {
        Ok(()) => {}
        Err(Fault::TooDeep) => return Err(TooDeep),
        Err(Fault::Arcs) => shape.reject_arcs(),
        Err(Fault::Expected(what)) => {
            let at = reader.at + 1;
            let rest = excerpt(&text[reader.at..]);
            shape.reject(
                Code::NotANumber,
                format!("is not WKT: expected {what} at character {at}, {rest}"),
            );
        }
    }
    Ok(())
}

fn from_hex(text: &[u8]) -> Option<Vec<u8>> {
    let (pairs, []) = text.as_chunks::<2>() else { return None };
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let bytes = pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8));
    matches!(pairs.first()?, b"00" | b"01").then(|| bytes.collect())?
}

struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    shape: &'a mut Shape,
    /// Whether a third number is a measure, and no height.
    has_only_m: bool,
}

impl Reader<'_> {
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        while self.text.get(self.at)?.is_ascii_whitespace() {
            self.at += 1;
        }
        Some(self.text[self.at])
    }

    #[inline]
    fn word(&mut self, word: &str) -> bool {
        self.peek();
        let next = self.text.get(self.at..self.at + word.len());
        let is_next = next.is_some_and(|next| next.eq_ignore_ascii_case(word.as_bytes()));
        self.at += if is_next { word.len() } else { 0 };
        is_next
    }

    fn geometry(&mut self, depth: usize) -> Step {
        if depth > limits::DEPTH {
            return Err(Fault::TooDeep);
        }
        let Some(&(kind, brackets)) = KINDS.iter().find(|(kind, _)| self.word(kind)) else {
            return Err(Fault::Expected("a type such as POLYGON"));
        };
        self.has_only_m =
            ["ZM", "Z", "M", "2D", "3D"].into_iter().find(|tag| self.word(tag)) == Some("M");
        match kind {
            "GEOMETRYCOLLECTION" => self.list(|reader| reader.geometry(depth + 1)),
            "CIRCULARSTRING" => Err(Fault::Arcs),
            // Their parts are straight, unless they name another type.
            "COMPOUNDCURVE" | "CURVEPOLYGON" | "MULTICURVE" | "MULTISURFACE" => {
                if matches!(kind, "CURVEPOLYGON" | "MULTISURFACE") {
                    self.shape.cover();
                }
                self.list(|reader| match reader.peek() {
                    Some(b'(' | b'E' | b'e') => reader.vertices(brackets - 1),
                    _ => reader.geometry(depth + 1),
                })
            }
            "BOX" => self.corners(),
            "POINT" | "MULTIPOINT" => self.list(|reader| {
                reader.shape.begin_part();
                match reader.peek() {
                    Some(b'(' | b'E' | b'e') => reader.list(Self::point),
                    _ => reader.point(),
                }
            }),
            _ => {
                if !kind.contains("LINE") {
                    self.shape.cover();
                }
                self.vertices(brackets)
            }
        }
    }

    #[inline]
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Step) -> Step {
        if !self.word("(") {
            return if self.word("EMPTY") { Ok(()) } else { Err(Fault::Expected("( or EMPTY")) };
        }
        loop {
            item(self)?;
            if !self.word(",") {
                return if self.word(")") { Ok(()) } else { Err(Fault::Expected("a comma or )")) };
            }
        }
    }

    fn vertices(&mut self, brackets: usize) -> Step {
        if brackets > 1 {
            return self.list(|reader| reader.vertices(brackets - 1));
        }
        self.shape.begin_part();
        self.list(|reader| reader.position().map(|[x, y]| reader.shape.vertex(x, y)))
    }

    /// NaN, NaN is how many programs write an empty point.
    fn point(&mut self) -> Step {
        let [x, y] = self.position()?;
        if !(x.is_nan() && y.is_nan()) {
            self.shape.vertex(x, y);
        }
        Ok(())
    }

    fn corners(&mut self) -> Step {
        let mut corners = Vec::new();
        self.list(|reader| reader.position().map(|corner| corners.push(corner)))?;
        match corners[..] {
            [] => {}
            [[x0, y0], [x1, y1]] if x0 > x1 || y0 > y1 => {
                self.shape.reject(Code::Inverted, "is a box whose min is greater than its max");
            }
            [[x0, y0], [x1, y1]] => {
                self.shape.begin_part();
                self.shape.cover();
                [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
                    .iter()
                    .for_each(|&(x, y)| self.shape.vertex(x, y));
            }
            _ => return Err(Fault::Expected("two corners")),
        }
        Ok(())
    }

    #[inline]
    fn position(&mut self) -> Result<[f64; 2], Fault> {
        let position = [self.number()?, self.number()?];
        for _z_and_m in 0..2 {
            if !matches!(self.peek(), Some(b',' | b')') | None) {
                self.number()?;
                self.shape.has_z |= !self.has_only_m;
            }
        }
        Ok(position)
    }

    #[inline]
    fn number(&mut self) -> Result<f64, Fault> {
        self.peek();
        let ends_there =
            |end: usize| self.text.get(end).is_none_or(|byte| b" ,)\t\r\n".contains(byte));
        let found = number::prefix(self.text, self.at).filter(|&(_, end)| ends_there(end));
        let (value, end) = found.ok_or(Fault::Expected("a number"))?;
        self.at = end;
        Ok(value)
    }
}
