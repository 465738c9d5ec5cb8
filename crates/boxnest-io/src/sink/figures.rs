//! Cuts the parts of a record, and writes them again as the file spells them.

use boxnest::internal::clamp;
use std::collections::HashMap;

use super::polygon::{self, Point, envelope};
use super::splice::Edit;
use crate::check::Batch;
use crate::model::{Bounds, Figure, FigureKind, Parts, Span, failed_bits, is_labelled, union};
use crate::value::DecimalMark;
use crate::value::number::Number;

/// What is left of a record's parts.
#[derive(Default)]
pub struct CutParts {
    pub edits: Vec<Edit>,
    pub extent: Option<Bounds>,
    /// Where a polygon was cut: the envelope of all before, the same after, and their area.
    pub polygons: Option<(Bounds, Bounds, f64)>,
}

/// A figure's numbers, and how each is written.
struct Written<'a> {
    text: &'a [u8],
    words: Vec<Span>,
    numbers: Vec<f64>,
    decimal_comma: bool,
}

impl<'a> Written<'a> {
    fn of(batch: &'a Batch, figure: &Figure) -> Option<Self> {
        let text = &batch.chunk.text[..];
        let decimal_comma = batch.source.info.decimal_comma;
        let is_gap = |byte: &u8| {
            byte.is_ascii_whitespace()
                || b";()[]\"".contains(byte)
                || (*byte == b',' && !decimal_comma)
        };
        let words = figure.numbers.of(text).split(is_gap).filter(|word| !word.is_empty());
        let numbers = words
            .clone()
            .map(|word| DecimalMark::Either.read(word).number())
            .collect::<Option<_>>()?;
        Some(Self {
            text,
            words: words.map(|word| Span::within(text, word)).collect(),
            numbers,
            decimal_comma,
        })
    }

    /// With the file's own marks between the numbers, and its own digits for the points that stay.
    fn spell(&self, points: &[Point]) -> String {
        let piece = |span: Span| String::from_utf8_lossy(span.of(self.text));
        let gap = |nth: usize| {
            self.words
                .get(nth + 1)
                .map(|next| piece((self.words[nth].end()..next.start()).into()))
                .unwrap_or_default()
        };
        let digits: HashMap<_, _> =
            self.numbers.iter().map(|number| number.to_bits()).zip(&self.words).collect();
        let mark = if self.decimal_comma { "," } else { "." };
        let number = |value: f64| {
            digits.get(&value.to_bits()).map_or_else(
                || Number(value).to_string().replace('.', mark),
                |&&word| piece(word).into(),
            )
        };
        points.iter().map(|point| point.map(number).join(&gap(0))).collect::<Vec<_>>().join(&gap(1))
    }
}

/// `None` if nothing is left of the thing itself. `is_whole` is whether new numbers must be whole.
pub fn cut_parts(batch: &Batch, parts: &Parts, frame: Bounds, is_whole: bool) -> Option<CutParts> {
    let mut cut = CutParts::default();
    let mut before = None;
    let mut after = None;
    let mut area = 0.0;
    let mut has_cut = false;
    let grow = |all: &mut Option<Bounds>, more: Option<Bounds>| {
        *all = all.iter().copied().chain(more).reduce(union)
    };
    let is_inside = |&[x, y]: &Point| failed_bits(frame, [x, y, x, y]) == 0;
    for figure in &parts.figures {
        if let FigureKind::Rigid(bounds) = figure.kind {
            if failed_bits(frame, bounds) == 0 {
                grow(&mut cut.extent, Some(bounds))
            } else {
                cut.edits.push((figure.whole, String::new()))
            }
            continue;
        }
        let written = Written::of(batch, figure)?;
        if let FigureKind::Keypoints(stride) = figure.kind {
            let labelled = written
                .numbers
                .chunks_exact(stride)
                .zip(written.words.chunks_exact(stride))
                .filter(|(numbers, _)| is_labelled(numbers));
            let (kept, lost): (Vec<_>, Vec<_>) = labelled
                .map(|(numbers, words)| ([numbers[0], numbers[1]], words))
                .partition(|(point, _)| is_inside(point));
            cut.edits
                .extend(lost.iter().flat_map(|(_, words)| *words).map(|&word| (word, "0".into())));
            cut.edits.extend(
                (!lost.is_empty() && !parts.count.is_empty())
                    .then(|| (parts.count, kept.len().to_string())),
            );
            grow(&mut cut.extent, envelope(kept.iter().map(|(point, _)| point)));
            continue;
        }
        let points = written.numbers.as_chunks().0;
        let is_polygon = matches!(figure.kind, FigureKind::Polygon | FigureKind::ListedPolygon);
        let is_cut = !points.iter().all(is_inside);
        let pieces = if is_cut {
            pieces_of(figure.kind, points, frame, is_whole)
        } else {
            vec![points.into()]
        };
        grow(&mut cut.extent, envelope(pieces.iter().flatten()));
        if is_polygon {
            grow(&mut before, envelope(points));
            grow(&mut after, envelope(pieces.iter().flatten()));
            area = area + pieces.iter().map(|piece| polygon::area(piece)).sum::<f64>();
            has_cut = has_cut | is_cut;
        }
        cut.edits.extend(is_cut.then(|| match figure.kind {
            _ if pieces.is_empty() => (figure.whole, String::new()),
            FigureKind::ListedPolygon => (
                figure.numbers,
                pieces.iter().map(|piece| written.spell(piece)).collect::<Vec<_>>().join("], ["),
            ),
            _ => (figure.numbers, written.spell(&polygon::as_one_ring(&pieces))),
        }));
    }
    if has_cut {
        cut.polygons = Some((before?, after?, area));
    }
    parts.own.or(cut.extent).map(|_| cut)
}

fn pieces_of(kind: FigureKind, points: &[Point], frame: Bounds, is_whole: bool) -> Vec<Vec<Point>> {
    let is_whole = is_whole && points.as_flattened().iter().all(|number| number.fract() == 0.0);
    let frame = if is_whole {
        [frame[0].ceil(), frame[1].ceil(), frame[2].floor(), frame[3].floor()]
    } else {
        frame
    };
    let mut pieces = match kind {
        FigureKind::Line => vec![polygon::cut_line(points, frame)],
        FigureKind::Points => vec![
            points
                .iter()
                .copied()
                .filter(|&[x, y]| failed_bits(frame, [x, y, x, y]) == 0)
                .collect(),
        ],
        _ => polygon::cut_ring(points, frame),
    };
    // New points get fifteen digits on the frame's scale, so that a size between two is exact.
    let magnitude = frame.iter().fold(1.0, |most, bound| bound.abs().max(most));
    let places = if is_whole { 0 } else { (14.0 - f64::log10(magnitude).floor()) as usize };
    for piece in &mut pieces {
        for point in
            piece.iter_mut().filter(|point| (0..4).any(|side| point[side % 2] == frame[side]))
        {
            let [x, y] = point.map(|number| format!("{number:.places$}").parse().unwrap_or(number));
            [point[0], point[1], _, _] = clamp(frame, [x, y, x, y]);
        }
        piece.dedup();
    }
    pieces.retain(|piece| match kind {
        FigureKind::Line => piece.len() > 1,
        FigureKind::Points => !piece.is_empty(),
        _ => polygon::area(piece) > 0.0,
    });
    pieces
}
