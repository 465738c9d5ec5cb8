//! YOLO labels: a file for each image, and on each line a class and numbers from 0 to 1.

mod data_set;
mod description;
mod keypoints;
mod portable;
mod spelling;

use boxnest::Role;

use crate::decode::geometry::parts::{Gathered, PartsWanted};
use crate::decode::lines::{self, CutAt};
use crate::format::interface::{Format, Probe};
use crate::model::{
    BoxFormat, Chunk, Code, Context, Decoder, DescribedImage, Domain, Error, ErrorKind, Escape,
    FigureKind, FileInfo, Frame, Inner, Message, Offer, Problem, Reader, Record, Records, Result,
    Rewriting, Span, Text, Unchecked, WrittenBox, limits, message,
};
use crate::source::{Input, Purpose, is_picture, is_stdin};
use crate::value::{DecimalMark, Request, Value, number};
pub use data_set::folder_for_images;
use description::Description;
pub use description::descriptions_of;
pub use portable::portable_copy;

pub const BOXES: Format = Format {
    name: "yolo",
    can_be_sliced: true,
    extensions: &["txt"],
    claims,
    open: |input, request| open(input, request, LineKind::Boxes),
    purpose: data_set::purpose,
    is_aside,
    options: &["--box-format", "--decimal-comma", "--parts"],
    ..Format::DEFAULT
};
pub const POLYGONS: Format = Format {
    name: "yolo-seg",
    claims: |_| false,
    open: |input, request| open(input, request, LineKind::Polygons),
    purpose: Format::DEFAULT.purpose,
    ..BOXES
};
pub const POSES: Format = Format {
    name: "yolo-pose",
    claims: |_| false,
    open: |input, request| open(input, request, LineKind::Poses),
    purpose: Format::DEFAULT.purpose,
    ..BOXES
};

pub const ORIENTED: Format = Format {
    name: "yolo-obb",
    claims: |_| false,
    open: |input, request| open(input, request, LineKind::Oriented),
    purpose: Format::DEFAULT.purpose,
    ..BOXES
};

fn too_long(is_named: bool) -> Message {
    let mut why = message!(
        "the line has more numbers than a box and a confidence; say what they are with \
         `--format yolo-seg` (a polygon), `--format yolo-obb` (four corners) or \
         `--format yolo-pose` (a box and keypoints)"
    );
    if !is_named {
        why.append(message!(", or `--format yolo` for a box and a track"));
    }
    why
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LineKind {
    Boxes,
    Polygons,
    Poses,
    Oriented,
}

/// The lines that are neither blank nor comments.
fn label_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    lines::each(text)
        .map(|line| &text[line])
        .filter(|line| !line.trim_ascii_start().starts_with(b"#"))
}

/// Spaces part the words. Only in a line that has none do commas, which may else be decimal ones.
fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let line = line.trim_ascii();
    let comma =
        if line.iter().any(u8::is_ascii_whitespace) || line.contains(&b';') { b' ' } else { b',' };
    let words = line.split(move |&byte| byte <= b' ' || byte == b';' || byte == comma);
    words.map(|word| word.strip_suffix(b",").unwrap_or(word)).filter(|word| !word.is_empty())
}

fn value(word: &[u8]) -> Value {
    DecimalMark::Either.read(word)
}

fn lists_images(text: &[u8]) -> bool {
    let is_image = |line: &[u8]| {
        let ending = line.trim_ascii().rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        ending.first().is_some_and(u8::is_ascii_alphabetic)
            && is_picture(&String::from_utf8_lossy(ending).to_lowercase())
    };
    let mut lines = label_lines(text).take(20).peekable();
    lines.peek().is_some() && lines.all(is_image)
}

/// Prose may begin with a date or a version.
fn is_aside(probe: &Probe, purpose: Purpose) -> bool {
    let is_label =
        |line| words(line).take(5).filter(|word| value(word).number().is_some()).count() >= 4;
    purpose == Purpose::Prose && !label_lines(probe.head).any(is_label)
}

fn claims(probe: &Probe) -> bool {
    let request = probe.request;
    let first = label_lines(probe.head).next();
    let is_table = request.read.columns.is_some()
        || request.read.geometry.is_some()
        || request.read.delimiter.is_some();
    let is_label = |line: &[u8], least: usize| {
        let numbers: Vec<_> = words(line).take(5).map(|word| value(word).number()).collect();
        let is_share = |number: &Option<f64>| number.is_some_and(|number| number.abs() < 2.0);
        let has_named_class = || numbers.len() == 5 && numbers[1..].iter().all(is_share);
        numbers.len() >= least && (numbers[..2].iter().all(Option::is_some) || has_named_class())
    };
    match probe.extension {
        _ if is_table => false,
        "txt" => first.is_none_or(|line| is_label(line, 2)) || lists_images(probe.head),
        "" => first.is_some_and(|line| line.contains(&b' ') && is_label(line, 5)),
        _ => false,
    }
}

fn open(mut input: Input, request: &Request, mut kind: LineKind) -> Result<Reader> {
    if lists_images(&input.window) {
        return Err(Error::of_kind(
            ErrorKind::Companion,
            "is a list of images; name the folder of labels",
        ));
    }
    let folder = input.path.parent().filter(|_| !is_stdin(&input.path));
    let description: Description = folder
        .map(|folder| request.folders.get(folder, || description::find(folder, request)))
        .unwrap_or_default();
    let is_declared_pose = request.read.format.is_none() && description.keypoints.is_some();
    if is_declared_pose {
        kind = LineKind::Poses;
    }
    let parts = PartsWanted::of(request);
    let format = request.read.box_format.unwrap_or(BoxFormat::Cxcywh);
    const BOX_WORDS: [&str; 3] = [
        "four numbers as corners",
        "four numbers as origin and size",
        "four numbers as centre and size",
    ];
    let decoder = Box::new(Labels {
        kind,
        format,
        most_words: if request.read.format.is_some() { 7 } else { 6 },
        rewrites: request.needs.rewrite,
        reads_images: request.reads_images,
        parts,
        description,
    });
    let mut offers = vec![Offer::OwnOuters, Offer::Images, Offer::Clipping];
    if kind == LineKind::Poses {
        offers.push(Offer::StoredBboxes);
    }
    let info = FileInfo {
        format: if is_declared_pose { POSES.name } else { "" },
        inner: match kind {
            LineKind::Oriented => "the envelope of four corners".into(),
            LineKind::Polygons => "the envelope of each polygon".into(),
            LineKind::Poses => parts.describe(BOX_WORDS[format as usize], "keypoints").into(),
            LineKind::Boxes => BOX_WORDS[format as usize].into(),
        },
        outer: "0,0,1,1".into(),
        domain: Domain::Normalised,
        is_lines: true,
        offers,
        rewriting: Rewriting::Text(Box::new(spelling::Spelling)),
        ..FileInfo::default()
    };
    // The empty file of an image with no objects still names that image.
    if request.reads_images && !request.needs.rewrite && input.ended && input.window.is_empty() {
        input.window.push(b'\n');
    }
    Ok(Reader { cutter: Box::new(CutAt::new(input, lines::last_boundary)), decoder, info })
}

struct Labels {
    kind: LineKind,
    format: BoxFormat,
    /// How many words the line of a plain box may have.
    most_words: usize,
    rewrites: bool,
    reads_images: bool,
    parts: PartsWanted,
    description: Description,
}

impl Decoder for Labels {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let text = &chunk.text[..];
        let mut cells = Vec::new();
        let mut has_boxes = None;
        let mut first_is_box = None;
        records.common.images.extend(self.reads_images.then(DescribedImage::default));
        for line in label_lines(text) {
            let span = Span::within(text, line);
            cells.clear();
            cells.extend(words(line).take(limits::COLUMNS + 1));
            if cells.len() > limits::COLUMNS {
                return Err(Error::new(format!(
                    "a line has more than the limit of {} numbers",
                    limits::COLUMNS
                ))
                .at(span.start()));
            }
            let Some((class, rest)) = cells.split_first() else { continue };
            let mut record = if self.kind == LineKind::Boxes && cells.len() > self.most_words {
                let is_box = |line| words(line).count() <= self.most_words;
                let is_among_boxes =
                    *has_boxes.get_or_insert_with(|| label_lines(text).any(is_box));
                Record::new(
                    span,
                    self.refuse_long_line(is_among_boxes).map_err(|it| it.at(span.start()))?,
                )
            } else {
                self.read_numbers(span, rest, text)
            };
            // An audit has already made the line's own box its frame.
            record.frame.get_or_insert(Frame::Own(Ok([0.0, 0.0, 1.0, 1.0])));
            let word = |word| Text::new(Span::within(text, word), Escape::Plain);
            record.context = Some(Context { label: word(class), ..Context::default() });
            let index = records.push(record);
            let first_is_box = *first_is_box.get_or_insert(cells.len() == 5);
            let fault =
                self.description.fault_for_trainer(line, &cells, self.has_more_than_a_shape(rest));
            let is_mixed_in =
                first_is_box != (cells.len() == 5) && self.description.classes.is_some();
            let fault = fault.or(is_mixed_in.then_some("a box and a polygon in one file"));
            records.common.unusable.extend(fault.map(|fault| (index, fault)));
            if records.fields.are_wanted() {
                records.fields.offer(index, b"class", word(class));
                if let (LineKind::Boxes, Some(confidence)) = (self.kind, rest.get(4)) {
                    records.fields.offer(index, b"confidence", word(confidence));
                }
            }
        }
        let has_comment = || lines::each(text).count() > label_lines(text).count();
        if records.len() > 0
            && self.description.classes.is_some()
            && text.contains(&b'#')
            && has_comment()
        {
            records.common.unusable.push((0, "a comment line in its file"));
        }
        Ok(())
    }

    fn class_name(&self, label: &str) -> Option<&str> {
        // Programs that save all of a line as floats write the class `3` as `3.0`.
        let class = label.strip_suffix(".0").unwrap_or(label);
        self.description
            .class_names
            .as_ref()?
            .get(class)
            .map(String::as_str)
            .filter(|name| !name.is_empty())
    }
}

impl Labels {
    /// Among boxes, a long line is one bad record. But it may be a sound polygon, so it ends a run
    /// that would drop it.
    fn refuse_long_line(&self, is_among_boxes: bool) -> Result<Inner> {
        let why = too_long(self.most_words > 6);
        if self.rewrites || !is_among_boxes {
            return Err(Error::new(why));
        }
        Ok(Err(Problem::of_record(Code::NotANumber, Role::Inner, "record", why)))
    }

    /// Reads the words that follow the class.
    #[inline(always)]
    fn read_numbers(&self, span: Span, words: &[&[u8]], text: &[u8]) -> Record {
        let spans = [0, 1, 2, 3]
            .map(|nth| words.get(nth).map_or(Span::default(), |word| Span::within(text, word)));
        let read = |nth: usize| match number::in_cell(text, spans[nth], b'.') {
            Some(number) => Value::Number(number),
            None => words.get(nth).map_or(Value::Missing, |word| value(word)),
        };
        let is_polygon = (self.kind == LineKind::Polygons && words.len() >= 6)
            || self.kind == LineKind::Oriented;
        let inner = if is_polygon {
            Ok(None)
        } else {
            self.format.read(Role::Inner, &[0, 1, 2, 3].map(read)).map(Some)
        };
        let mut record = Record::new(span, inner);
        if let Some(parts) = self.parts_of(words, text) {
            parts.add_to(&mut record);
        }
        let has_mask = self.kind == LineKind::Poses && words.len() > 5 && !self.parts.are_read;
        if has_mask {
            record.unchecked.insert(Unchecked::Keypoints);
        }
        record.written =
            Some(WrittenBox { spans, format: self.format, has_mask, ..WrittenBox::default() });
        record
    }

    /// Whether the words after the class end with a number that is no part of the shape.
    fn has_more_than_a_shape(&self, words: &[&[u8]]) -> bool {
        match (self.kind, self.description.keypoints) {
            (LineKind::Boxes, _) => words.len() > 4,
            (LineKind::Polygons, _) => words.len() % 2 == 1,
            (LineKind::Oriented, _) => words.len() > 8,
            (LineKind::Poses, Some([count, stride])) => {
                words.len() > 4 + count.saturating_mul(stride)
            }
            (LineKind::Poses, None) => false,
        }
    }

    /// What a line has beyond a box.
    #[inline]
    fn parts_of(&self, words: &[&[u8]], text: &[u8]) -> Option<Gathered> {
        let figure = match self.kind {
            // An odd number at the end is a confidence.
            LineKind::Polygons if words.len() >= 6 => {
                Ok((FigureKind::Polygon, &words[..words.len() & !1]))
            }
            LineKind::Oriented if (8..=10).contains(&words.len()) => {
                Ok((FigureKind::Corners, &words[..8]))
            }
            LineKind::Oriented => {
                Err(format!("{} numbers follow the class, and four corners are 8", words.len()))
            }
            LineKind::Poses if words.len() > 4 => {
                match keypoints::find(&words[4..], self.description.keypoints) {
                    Ok(found) if self.parts.are_read => Ok(found),
                    // Only what is declared can be contradicted.
                    Err(why)
                        if self.parts.are_read
                            || (self.description.keypoints.is_some() && words.len() > 6) =>
                    {
                        Err(why)
                    }
                    _ => return None,
                }
            }
            LineKind::Poses if self.parts.are_read => return Some(self.parts.gather()),
            _ => return None,
        };
        let mut parts = self.parts.gather();
        match figure {
            Ok((kind, numbers)) => {
                let values = numbers.iter().map(|word| (value(word), Span::within(text, word)));
                parts.add(kind, Span::default(), values);
            }
            Err(why) => parts.reject(why),
        }
        Some(parts)
    }
}
