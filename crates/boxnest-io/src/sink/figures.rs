//! Cuts the parts of a record, and writes them again as the file spells them.

use std::collections::HashMap;

use boxnest::internal::clamp;

use super::polygon::{self, Point, envelope};
use super::subject::Subject;
use crate::model::{
    Bounds, BoxFormat, Edit, Figure, FigureKind, Keypoints, Parts, Span, failed_bits,
    rounded_inward, union_of_any,
};

/// What is left of a record's parts.
pub struct CutParts {
    pub edits: Vec<Edit>,
    pub extent: Option<Bounds>,
    /// This is set if any polygon was cut.
    pub polygons: Option<CutPolygons>,
}

/// All the polygons of a record together.
#[derive(Clone, Copy)]
pub struct CutPolygons {
    /// The envelope of the polygons before the cut. The next field has it after the cut.
    pub before: Bounds,
    pub after: Bounds,
    /// The area of the polygons after the cut.
    pub area: f64,
}

/// Returns `None` if nothing is left of the thing itself.
pub fn cut_parts(subject: &Subject, parts: &Parts, frame: Bounds) -> Option<CutParts> {
    let mut knife = Knife { subject, frame, left: Left::default() };
    for figure in &parts.figures {
        match figure.kind {
            FigureKind::Rigid(bounds) => knife.keep_or_drop(figure, bounds),
            FigureKind::Twin(format, bounds) => knife.cut_twin(figure, format, bounds),
            FigureKind::Fixed(_) => {}
            FigureKind::Keypoints(style) => knife.cut_keypoints(figure, style, parts.count),
            FigureKind::Corners => knife.move_corners(figure),
            FigureKind::Polygon | FigureKind::ListedPolygon { .. } => knife.cut_polygon(figure),
            FigureKind::Line | FigureKind::Points => _ = knife.cut_path(figure),
        }
    }
    let left = knife.left;
    let mut polygons = None;
    if left.has_cut_polygon {
        let before = left.polygons_before?;
        polygons = Some(CutPolygons { before, after: left.polygons_after?, area: left.area });
    }
    let is_anything_left = parts.own.is_some() || left.extent.is_some();
    is_anything_left.then_some(CutParts { edits: left.edits, extent: left.extent, polygons })
}

/// Cuts the figures of one record.
struct Knife<'a> {
    subject: &'a Subject<'a>,
    frame: Bounds,
    left: Left,
}

/// What is left of the figures so far.
#[derive(Default)]
struct Left {
    edits: Vec<Edit>,
    extent: Option<Bounds>,
    polygons_before: Option<Bounds>,
    polygons_after: Option<Bounds>,
    area: f64,
    has_cut_polygon: bool,
}

impl Knife<'_> {
    fn holds(&self, &[x, y]: &Point) -> bool {
        failed_bits(self.frame, [x, y, x, y]) == 0
    }

    fn note_left(&mut self, bounds: Option<Bounds>) {
        self.left.extent = union_of_any(self.left.extent, bounds);
    }

    fn keep_or_drop(&mut self, figure: &Figure, bounds: Bounds) {
        if failed_bits(self.frame, bounds) == 0 {
            self.note_left(Some(bounds));
        } else {
            self.left.edits.push((figure.whole, String::new()));
        }
    }

    fn cut_twin(&mut self, figure: &Figure, format: BoxFormat, bounds: Bounds) {
        let (changes, _) = format.rewrite(bounds, clamp(self.frame, bounds));
        for (&span, change) in figure.spans.iter().zip(changes) {
            self.left.edits.extend(change.map(|new| (span, self.subject.spell(span, new))));
        }
    }

    /// A keypoint that is outside becomes unlabelled. `count` is where the labelled ones are counted.
    fn cut_keypoints(&mut self, figure: &Figure, style: &Keypoints, count: Span) {
        let stride = style.stride();
        let keypoints = figure.numbers.chunks_exact(stride).zip(figure.spans.chunks_exact(stride));
        let mut kept = Vec::new();
        let mut has_lost = false;
        for (numbers, spans) in keypoints {
            let point = [numbers[0], numbers[1]];
            let is_labelled = (style.is_labelled)(numbers);
            if is_labelled && self.holds(&point) {
                kept.push(point);
            } else if is_labelled || (style.is_stray)(numbers) {
                has_lost = true;
                let blank = spans.iter().zip(style.unlabelled);
                self.left.edits.extend(blank.map(|(&span, &digits)| (span, digits.into())));
            }
        }
        if has_lost && !count.is_empty() {
            self.left.edits.push((count, kept.len().to_string()));
        }
        self.note_left(envelope(&kept));
    }

    /// Moves each corner into the frame. If they would then enclose nothing, as where the shape
    /// crosses the whole frame, it is shortened first.
    fn move_corners(&mut self, figure: &Figure) {
        let move_in = |&[x, y]: &Point| {
            let [x, y, _, _] = clamp(self.frame, [x, y, x, y]);
            [x, y]
        };
        let before = figure.numbers.as_chunks().0;
        let inside = polygon::cut_ring(before, self.frame).concat();
        let mut corners: Vec<_> = before.iter().map(move_in).collect();
        if let (Ok(&four), 0.0) = (<&[Point; 4]>::try_from(before), polygon::area(&corners)) {
            corners = polygon::shortened(four, &inside).iter().map(move_in).collect();
        }
        let is_only_moved = self.subject.is_moved && before.iter().all(|point| self.holds(point));
        if is_only_moved {
            corners = before.into();
        } else if inside.is_empty() || polygon::area(&corners) == 0.0 {
            return;
        }
        let numbers = figure.spans.iter().zip(&figure.numbers).zip(corners.as_flattened());
        for ((&span, old), &new) in numbers {
            if new != *old {
                self.left.edits.push((span, self.subject.spell(span, new)));
            }
        }
        self.note_left(envelope(&corners));
    }

    fn cut_polygon(&mut self, figure: &Figure) {
        let points = figure.numbers.as_chunks().0;
        self.left.has_cut_polygon |= !points.iter().all(|point| self.holds(point));
        let pieces = self.cut_path(figure);
        let left = &mut self.left;
        left.polygons_before = union_of_any(left.polygons_before, envelope(points));
        left.polygons_after = union_of_any(left.polygons_after, envelope(pieces.iter().flatten()));
        left.area += pieces.iter().map(|piece| polygon::area(piece)).sum::<f64>();
    }

    /// Cuts a polygon, a line or a set of points, and returns the pieces that are left.
    fn cut_path(&mut self, figure: &Figure) -> Vec<Vec<Point>> {
        let points = figure.numbers.as_chunks().0;
        if points.iter().all(|point| self.holds(point)) {
            self.note_left(envelope(points));
            return vec![points.into()];
        }
        let wants_whole = self.subject.written.is_whole;
        let pieces = pieces_of(figure.kind, points, self.frame, wants_whole);
        self.note_left(envelope(pieces.iter().flatten()));
        let edit = self.rewrite(figure, &pieces);
        self.left.edits.push(edit);
        pieces
    }

    fn rewrite(&self, figure: &Figure, pieces: &[Vec<Point>]) -> Edit {
        let (Some(first), Some(last), false) =
            (figure.spans.first(), figure.spans.last(), pieces.is_empty())
        else {
            return (figure.whole, String::new());
        };
        let text = match figure.kind {
            FigureKind::ListedPolygon { between } => {
                self.spell_pieces(figure, pieces).join(between)
            }
            _ => self.spell_pieces(figure, &[polygon::as_one_ring(pieces)]).concat(),
        };
        ((first.start()..last.end()).into(), text)
    }

    /// Uses the figure's own marks between the numbers, and its own digits for the points that stay.
    fn spell_pieces(&self, figure: &Figure, pieces: &[Vec<Point>]) -> Vec<String> {
        let text_of = |span: Span| String::from_utf8_lossy(span.of(self.subject.text));
        let gap_after = |nth: usize| match figure.spans.get(nth..nth + 2) {
            Some([this, next]) => text_of((this.end()..next.start()).into()),
            _ => "".into(),
        };
        let within_point = gap_after(0);
        let between_points = gap_after(1);
        let bits = figure.numbers.iter().map(|number| number.to_bits());
        let old_numbers: HashMap<_, _> =
            bits.zip(&figure.spans).filter(|_| !self.subject.is_moved).collect();
        let spell_number = |value: f64| match old_numbers.get(&value.to_bits()) {
            Some(&&span) => text_of(span).into_owned(),
            None => self.subject.spell(figure.spans[0], value),
        };
        let spell_point = |point: &Point| point.map(spell_number).join(&within_point);
        let spell_piece = |piece: &Vec<Point>| {
            piece.iter().map(spell_point).collect::<Vec<_>>().join(&between_points)
        };
        pieces.iter().map(spell_piece).collect()
    }
}

/// `wants_whole` says that a figure of whole numbers must stay one.
fn pieces_of(
    kind: FigureKind,
    points: &[Point],
    frame: Bounds,
    wants_whole: bool,
) -> Vec<Vec<Point>> {
    let is_whole = wants_whole && points.as_flattened().iter().all(|number| number.fract() == 0.0);
    let frame = if is_whole { rounded_inward(frame) } else { frame };
    let is_inside = |&[x, y]: &Point| failed_bits(frame, [x, y, x, y]) == 0;
    let mut pieces = match kind {
        FigureKind::Line => vec![polygon::cut_line(points, frame)],
        FigureKind::Points => vec![points.iter().copied().filter(is_inside).collect()],
        _ => polygon::cut_ring(points, frame),
    };
    // New points get fifteen digits on the frame's scale, so that a size between two is exact.
    let magnitude = frame.iter().fold(1.0, |most, bound| bound.abs().max(most));
    let places = if is_whole { 0 } else { (14.0 - f64::log10(magnitude).floor()) as usize };
    for piece in &mut pieces {
        round_new_points(piece, frame, places);
    }
    pieces.retain(|piece| match kind {
        FigureKind::Line => piece.len() > 1,
        FigureKind::Points => !piece.is_empty(),
        _ => polygon::area(piece) > 0.0,
    });
    pieces
}

/// The points that a cut made are those on the border of the frame.
fn round_new_points(piece: &mut Vec<Point>, frame: Bounds, places: usize) {
    let is_on_border = |point: &Point| (0..4).any(|side| point[side % 2] == frame[side]);
    for point in piece.iter_mut().filter(|point| is_on_border(point)) {
        let [x, y] = point.map(|number| format!("{number:.places$}").parse().unwrap_or(number));
        let [x, y, _, _] = clamp(frame, [x, y, x, y]);
        *point = [x, y];
    }
    piece.dedup();
}
