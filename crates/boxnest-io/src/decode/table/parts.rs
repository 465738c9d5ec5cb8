//! The polygons and keypoints that a row holds beside its box, and the other spellings of that box.
//! They count as part of the record, and are cut with it.

use super::place::BoxColumns;
use super::plan::Plan;
use super::rivals::Sight;
use super::row::Row;
use crate::decode::geometry::parts::{Gathered, PartsWanted};
use crate::decode::geometry::points;
use crate::decode::geometry::shape::Shape;
use crate::decode::json::cursor::{Cursor, Step};
use crate::model::{
    Bounds, COCO_KEYPOINTS, FigureKind, Record, Span, Unchecked, greatest_overshoot,
};
use crate::value::Value;

impl Plan {
    #[inline(never)]
    pub(super) fn add_parts(&self, row: &impl Row, wanted: PartsWanted, record: &mut Record) {
        let (Ok(Some(inner)), None) = (&record.inner, &record.parts) else { return };
        let inner = *inner;
        let mut parts = wanted.gather();
        for &(column, what) in &self.parts {
            let cell = row.written(column);
            let is_read = match cell {
                Some((text, span)) => add_named(text, span, what, &mut parts),
                None => what == Unchecked::Polygons && add_stored_polygon(row, column, &mut parts),
            };
            if !is_read {
                record.unchecked.insert(what);
            }
        }
        if wanted.cuts {
            for rival in self.rivals.in_row(row) {
                add_rival(rival, row, inner, &mut parts);
            }
        }
        parts.add_to(record);
    }
}

/// Lets a record be cut whose box is the envelope of a list of points.
pub(super) fn add_own_outline(
    row: &impl Row,
    column: usize,
    wanted: PartsWanted,
    record: &mut Record,
) {
    let Ok(Some(bounds)) = record.inner else { return };
    let cells = row.written(column).map(|(text, span)| numbers(text, span)).unwrap_or_default();
    let mut parts = wanted.gather();
    match cells.len() {
        8 => parts.add(FigureKind::Corners, Span::default(), cells.into_iter()),
        4 => parts.add(FigureKind::Line, Span::default(), cells.into_iter()),
        6.. => parts.add(FigureKind::Polygon, Span::default(), cells.into_iter()),
        _ => parts.add_whole(FigureKind::Fixed(bounds), bounds, &[]),
    }
    record.inner = Ok(None);
    parts.add_to(record);
}

/// A binary format has no text in which to cut a polygon, but it can be checked.
fn add_stored_polygon(row: &impl Row, column: usize, parts: &mut Gathered) -> bool {
    let mut shape = Shape::new(false);
    let envelope = row.geometry(column, &mut shape).ok().and_then(|()| shape.envelope().ok());
    if let Some(Some(bounds)) = envelope {
        parts.add_whole(FigureKind::Fixed(bounds), bounds, &[]);
    }
    envelope.is_some()
}

/// Adds the parts in a field whose name says what they are. Returns whether they could be read.
fn add_named(text: &[u8], span: Span, what: Unchecked, parts: &mut Gathered) -> bool {
    let cell = span.of(text);
    if matches!(cell.trim_ascii(), b"" | b"null" | b"[]") {
        return true;
    }
    let mut json = Cursor::new(&text[..span.end()], span.start());
    let mut inside = json.clone();
    let first = inside.eat(b'[').then(|| inside.peek());
    let is_flat = matches!(first, Some(b'-' | b'0'..=b'9'));
    let read: Step<()> = match what {
        Unchecked::Polygons if points::is_list(cell, 3) => {
            parts.add(FigureKind::Polygon, Span::default(), numbers(text, span).into_iter());
            Ok(())
        }
        Unchecked::Polygons if is_flat => parts.add_array(FigureKind::Polygon, json.at, &mut json),
        Unchecked::Polygons if first == Some(b'[') => parts.add_polygons(&mut json),
        Unchecked::Baselines if points::is_list(cell, 2) => {
            parts.add(FigureKind::Line, Span::default(), numbers(text, span).into_iter());
            Ok(())
        }
        Unchecked::Keypoints => return add_keypoints(text, span, parts),
        _ => return false,
    };
    read.is_ok()
}

/// Keypoints are known by their triples with a visibility, as COCO has them, or by their pairs.
fn add_keypoints(text: &[u8], span: Span, parts: &mut Gathered) -> bool {
    let values = numbers(text, span);
    if points::is_list(span.of(text), 1) {
        let envelope = Shape::around(values.into_iter().map(|(value, _)| value));
        let Ok(Some(bounds)) = envelope else { return false };
        parts.add_whole(FigureKind::Fixed(bounds), bounds, &[]);
        return true;
    }
    let is_visibility =
        |value: &Value| value.number().is_some_and(|it| [0.0, 1.0, 2.0].contains(&it));
    let (triples, rest) = values.as_chunks::<3>();
    let are_triples =
        !triples.is_empty() && rest.is_empty() && triples.iter().all(|it| is_visibility(&it[2].0));
    if are_triples {
        parts.add(FigureKind::Keypoints(&COCO_KEYPOINTS), Span::default(), values.into_iter());
    }
    are_triples
}

/// Adds another spelling of the row's box, or a figure that lies in it.
fn add_rival(rival: BoxColumns, row: &impl Row, inner: Bounds, parts: &mut Gathered) {
    let Some(sight) = Sight::of(rival, row).filter(|sight| sight.agrees_with(inner)) else {
        return;
    };
    let cells = match rival {
        BoxColumns::Packed(column, _) | BoxColumns::Geometry(column) => {
            let is_list = |(text, span): &(&[u8], Span)| matches!(span.of(text), [b'[' | b'(', ..]);
            let written = row.written(column).filter(is_list);
            written.map(|(text, span)| numbers(text, span)).unwrap_or_default()
        }
        _ if row.written(0).is_none() => Vec::new(),
        _ => rival.columns().iter().map(|&column| row.value(column)).collect(),
    };
    match sight {
        Sight::Box(meanings) => {
            let distance = |bounds: &Bounds| {
                greatest_overshoot(&inner, bounds).max(greatest_overshoot(bounds, &inner))
            };
            let nearest =
                meanings.into_iter().min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1)));
            let Some((format, bounds)) = nearest else { return };
            let kind = if cells.len() == 4 {
                FigureKind::Twin(format, bounds)
            } else {
                FigureKind::Fixed(bounds)
            };
            // The verdict is the box's own, so a twin that is rounded otherwise must not widen it.
            parts.add_whole(kind, inner, &cells);
        }
        // Four corners stay four, since programs that write them read no other number.
        Sight::Figure(_) if cells.len() == 8 => {
            parts.add(FigureKind::Corners, Span::default(), cells.into_iter());
        }
        Sight::Figure(_) if cells.len() >= 6 && cells.len() % 2 == 0 => {
            parts.add(FigureKind::Polygon, Span::default(), cells.into_iter());
        }
        Sight::Figure(bounds) => parts.add_whole(FigureKind::Fixed(bounds), inner, &[]),
    }
}

/// Every number in a cell, and where it is written. It has none unless each point has its x first.
fn numbers(text: &[u8], span: Span) -> Vec<(Value, Span)> {
    let words = points::words(span.of(text));
    let mut values = Vec::new();
    for word in words {
        match word {
            b"x" | b"X" if values.len() % 2 == 0 => {}
            b"y" | b"Y" if values.len() % 2 == 1 => {}
            _ if word[0].is_ascii_alphabetic() => return Vec::new(),
            _ => values.push((Value::of_text(word), Span::within(text, word))),
        }
    }
    values
}
