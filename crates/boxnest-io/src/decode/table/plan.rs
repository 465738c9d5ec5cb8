//! Finds the box, its outer and its id among the names of a table's columns.

use super::columns::{find, listed, wanted_columns};
use super::given;
use super::names::{self, Rank};
use super::place::{BoxColumns, FrameColumns};
use super::readings::{Families, Reading, keep_best};
use crate::model::{BoxFormat, Domain, Error, Result, Unchecked, UncheckedSet, message};
use crate::value::Request;

#[derive(Clone, Debug)]
pub struct Plan {
    pub names: Vec<String>,
    pub inner: BoxColumns,
    /// The row's own outer. This is `None` if it has none, or if the run does not use it.
    pub frame: Option<FrameColumns>,
    pub id: Option<usize>,
    /// The place of each field among those that the run wants, and its column.
    pub fields: Vec<(usize, usize)>,
    pub image: Option<usize>,
    pub label: Option<usize>,
    pub domain: Domain,
    /// The least and greatest z. A point has its column twice.
    pub heights: Option<[usize; 2]>,
    /// Columns called just width and height, beside corners.
    pub loose_size: Option<[usize; 2]>,
    /// Where a cell has each of the four numbers.
    pub order: [usize; 4],
    /// Whether four numbers in a cell are read as corners only because nothing says otherwise.
    pub assumes_corners: bool,
    /// The conventions that it follows, in words for people.
    pub conventions: Vec<&'static str>,
    /// Whether the two columns of the box are a width and a height, as an outer's may be.
    pub is_size: bool,
    /// Whether the box is no more than a list of points.
    pub is_outline: bool,
    pub rivals: Rivals,
    /// The columns whose names say that they hold polygons, keypoints or the like.
    pub parts: Vec<(usize, Unchecked)>,
    /// Whether the rows have an image, a class or a score beside their boxes.
    pub has_labels: bool,
    /// Where the box's area is stored, if it may have to change.
    pub area: Option<usize>,
    /// What the rows hold beside their boxes, and gets no verdict.
    pub unchecked: UncheckedSet,
}

/// The other places where a row may hold a box. `rivals.rs` compares them with the one that is read.
#[derive(Clone, Debug, Default)]
pub struct Rivals {
    /// The places whose names say that they hold a box.
    pub named: Vec<BoxColumns>,
    /// The columns whose names say nothing, so that only their cells can tell.
    pub watched: Vec<usize>,
    /// The columns of outers and of parts, which are known to be no rivals.
    pub known: Vec<usize>,
    pub standing: Standing,
}

/// How the box that is read was picked from among its rivals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standing {
    /// Its names are the most telling.
    #[default]
    Best,
    /// Another's names are just as telling.
    Tied,
    /// The user chose it, or the file did.
    Chosen,
}

impl Plan {
    /// The error is of the kind `Unrecognised` where the names hold no box at all.
    pub fn new(names: Vec<String>, request: &Request) -> Result<Self> {
        let planner = Planner::new(&names, request);
        let Pick { inner, is_outline, standing } = planner.inner()?;
        let others = OtherColumns { families: &planner.families, inner };
        let image = others.first("", names::IMAGE_NAMES);
        let image_size = others.image_size().map(FrameColumns::Size);
        let is_given_as_size = request.read.outer_columns.as_ref().is_some_and(|it| it.len() == 2);
        let as_frame = |outer: BoxColumns| match *outer.columns() {
            [width, height, ..] if is_given_as_size => FrameColumns::Size([width, height]),
            _ => FrameColumns::Box(outer),
        };
        let frame = planner.outer(inner)?.map(as_frame).or(image_size);
        let domain = match frame {
            Some(FrameColumns::Size(_)) => Domain::Pixels,
            None if request.reads_images && image.is_some() => Domain::Pixels,
            _ => Domain::Plane,
        };
        let id = match &request.read.id {
            Some(given) => Some(find(&names, given, "--id")?),
            None => others.first("", &["id"]),
        };
        let other_names = names.iter().enumerate().filter(|(it, _)| !inner.columns().contains(it));
        let part = |(column, name): (usize, &String)| Some((column, names::part_in(name)?));
        let mut parts: Vec<_> = other_names.clone().filter_map(part).collect();
        let mut unchecked = UncheckedSet::default();
        if !request.wants_parts() {
            parts.drain(..).for_each(|(_, what)| unchecked.insert(what));
        }
        let has_labels = image.is_some()
            || image_size.is_some()
            || other_names.clone().any(|(_, name)| names::is_of_a_label(name));
        let is_bare = |column: usize| {
            names::words(&names[column]).last().is_none_or(|it| it != "xyxy" && it != "2d")
        };
        let mut plan = Self {
            parts,
            has_labels,
            area: None,
            is_size: request.needs.outers
                && request.read.columns.as_ref().is_some_and(|it| it.len() == 2),
            rivals: planner.rivals(inner, standing),
            unchecked,
            inner,
            frame,
            id,
            image,
            domain,
            is_outline,
            fields: wanted_columns(&names, request),
            label: others.first("", names::LABELS),
            heights: others.heights(),
            loose_size: others.loose_size(),
            order: [0, 1, 2, 3],
            assumes_corners: matches!(inner, BoxColumns::Packed(column, BoxFormat::Xyxy) if is_bare(column))
                && request.read.box_format.is_none(),
            conventions: Vec::new(),
            names,
        };
        plan.area = plan.area_column().filter(|_| request.needs.clip);
        Ok(plan)
    }

    /// Whether some column has this name, in any spelling.
    pub fn has(&self, spelling: &str) -> bool {
        self.names.iter().any(|name| names::words(name).concat() == spelling)
    }

    /// How a box is taken from these columns, for people.
    pub fn describe_box(&self, place: BoxColumns) -> String {
        let name = |&column: &usize| self.names[column].chars().take(40).collect::<String>();
        let list = |columns: &[usize]| columns.iter().map(name).collect::<Vec<_>>().join(", ");
        match place {
            BoxColumns::Corners(columns) => format!("{} as four corners", list(&columns)),
            BoxColumns::Columns(columns, _) if place.is_point() => {
                format!("{} as a point", list(&columns[..2]))
            }
            BoxColumns::Columns(_, format) | BoxColumns::Packed(_, format) => {
                format!("{} as {}", list(place.columns()), format.meaning())
            }
            BoxColumns::Geometry(column) => format!("the envelope of {}", name(&column)),
        }
    }

    /// Every column that holds a bound.
    pub fn box_columns(&self) -> impl Iterator<Item = usize> {
        self.inner
            .columns()
            .iter()
            .chain(self.frame.iter().flat_map(FrameColumns::columns))
            .copied()
    }
}

/// Chooses the columns of the box and of its outer.
struct Planner<'a> {
    names: &'a [String],
    request: &'a Request,
    families: Families,
    inners: Vec<Reading>,
    outers: Vec<Reading>,
}

impl<'a> Planner<'a> {
    fn new(names: &'a [String], request: &'a Request) -> Self {
        let families = Families::of(names);
        let mut readings = families.readings();
        // In a file with no header, `POLYGON ((1 2` is the start of a geometry, and no name.
        readings.retain(|it| it.rank != Rank::Outline || !names[it.columns[0]].contains('('));
        let (outers, inners) = readings.into_iter().partition(Reading::is_outer);
        Self { names, request, families, inners, outers }
    }

    fn inner(&self) -> Result<Pick> {
        let read = &self.request.read;
        let chosen = |inner| Pick { inner, is_outline: false, standing: Standing::Chosen };
        if let Some(columns) = &read.columns {
            return given::place(self.names, columns, "--columns", read.box_format).map(chosen);
        }
        if let Some(column) = &read.geometry {
            return find(self.names, column, "--geometry").map(BoxColumns::Geometry).map(chosen);
        }
        // Where the only boxes are named as outers and none is needed, they are the file's boxes.
        let takes_outers = self.inners.is_empty() && !self.request.wants_frames();
        let mut readings = if takes_outers { self.outers.clone() } else { self.inners.clone() };
        if let Ok(Some(outer)) = self.named_outer() {
            readings.retain(|reading| !reading.overlaps(outer));
        }
        keep_best(&mut readings);
        let is_narrowed = keep_in_format(&mut readings, read.box_format);
        let best = readings.first().ok_or_else(|| no_box(self.names))?;
        let standing = if readings.len() > 1 {
            Standing::Tied
        } else if is_narrowed || best.family == "inner" {
            Standing::Chosen
        } else {
            Standing::Best
        };
        let inner = best.place(read.box_format).ok_or_else(|| no_box(self.names))?;
        Ok(Pick { inner, is_outline: best.rank == Rank::Outline, standing })
    }

    fn named_outer(&self) -> Result<Option<BoxColumns>> {
        let columns = self.request.read.outer_columns.as_ref();
        let columns = columns.filter(|_| self.request.wants_frames());
        columns.map(|it| given::place(self.names, it, "--outer-columns", None)).transpose()
    }

    /// The columns of each row's own outer, if the run needs one.
    fn outer(&self, inner: BoxColumns) -> Result<Option<BoxColumns>> {
        if let Some(outer) = self.named_outer()? {
            return Ok(Some(outer));
        }
        if !self.request.wants_frames() {
            return Ok(None);
        }
        // Two cells of four numbers each are taken to be in the same format.
        let is_packed = matches!(inner, BoxColumns::Packed(..));
        let format = self.request.read.box_format.filter(|_| is_packed);
        let mut readings = self.outers.clone();
        readings.retain(|reading| !reading.overlaps(inner));
        keep_best(&mut readings);
        keep_in_format(&mut readings, format);
        if let [first, second, ..] = &readings[..] {
            return Err(Error::new(message!(
                "two readings fit, {} and {}; choose one with `--outer-columns`, by name or by number",
                joined(self.names, &first.columns),
                joined(self.names, &second.columns),
            )));
        }
        let outer = readings.first().and_then(|only| only.place(format));
        Ok(outer.filter(|outer| outer.is_box() || outer.is_point()))
    }

    fn rivals(&self, inner: BoxColumns, standing: Standing) -> Rivals {
        let mut is_taken = vec![false; self.names.len()];
        let named_outer = self.named_outer().ok().flatten();
        let (frames, outers): (Vec<_>, Vec<_>) =
            self.outers.iter().partition(|outer| self.may_be_inner(outer, inner));
        let outer_columns = outers.iter().flat_map(|outer| &outer.columns);
        let given_columns = named_outer.iter().flat_map(BoxColumns::columns);
        for &column in inner.columns().iter().chain(outer_columns).chain(given_columns) {
            is_taken[column] = true;
        }
        let is_known =
            |&column: &usize| is_taken[column] || names::part_in(&self.names[column]).is_some();
        let known = (0..self.names.len()).filter(is_known).collect();
        let mut readings: Vec<_> = self.inners.iter().chain(frames).collect();
        readings.sort_by_key(|reading| reading.rank);
        let mut named = Vec::from_iter(self.with_size(inner));
        for reading in readings {
            let is_part = names::part_in(&self.names[reading.columns[0]]).is_some();
            if !is_part && reading.columns.iter().any(|&column| !is_taken[column]) {
                reading.columns.iter().for_each(|&column| is_taken[column] = true);
                named.extend(reading.place(None));
            }
        }
        let mut watched = Vec::new();
        for (column, name) in self.names.iter().enumerate() {
            if is_taken[column] || names::is_no_inner(name) || names::part_in(name).is_some() {
                continue;
            }
            match names::words(name).last() {
                Some(word) if names::BOX_WORDS.contains(&word.as_str()) => {
                    named.push(BoxColumns::Packed(column, word.parse().unwrap_or_default()));
                }
                _ => watched.push(column),
            }
        }
        Rivals { named, watched, known, standing }
    }

    /// `frame` is the outer of a plain `box`, but in a sprite atlas it is the box itself. So where
    /// the run has no use for outers, it is a rival of any box with a name of its own.
    fn may_be_inner(&self, outer: &Reading, inner: BoxColumns) -> bool {
        let is_plain = |family: &str| ["", "inner", "box", "bbox"].contains(&family);
        let mut same = self.inners.iter().filter(|reading| reading.overlaps(inner));
        outer.family == "frame"
            && !self.request.wants_frames()
            && !same.any(|reading| is_plain(&reading.family))
    }

    /// A point that has a size beside it may be the corner of a box.
    fn with_size(&self, inner: BoxColumns) -> Option<BoxColumns> {
        let &[x, y, ..] = inner.columns() else { return None };
        let others = OtherColumns { families: &self.families, inner };
        let size_in = |family| others.pair(family, names::WIDTH, names::HEIGHT);
        let [width, height] = size_in("").or_else(|| size_in("size"))?;
        let is_frame = self.request.wants_frames();
        let sized = BoxColumns::Columns([x, y, width, height], BoxFormat::Xywh);
        (inner.is_point() && !is_frame).then_some(sized)
    }
}

/// The place that a plan reads its boxes from.
struct Pick {
    inner: BoxColumns,
    is_outline: bool,
    standing: Standing,
}

/// Among equal readings, those in the user's format win. Returns whether any other has lost.
fn keep_in_format(readings: &mut Vec<Reading>, format: Option<BoxFormat>) -> bool {
    let count = readings.len();
    if readings.iter().any(|reading| Some(reading.format) == format) {
        readings.retain(|reading| Some(reading.format) == format);
    }
    readings.len() < count
}

/// The names of some columns, as `--columns` takes them.
pub fn joined(names: &[String], columns: &[usize]) -> String {
    columns.iter().map(|&column| &names[column][..]).collect::<Vec<_>>().join(",")
}

/// Finds what else the columns say, once those of the box are known.
pub(super) struct OtherColumns<'a> {
    pub families: &'a Families,
    pub inner: BoxColumns,
}

impl OtherColumns<'_> {
    pub fn first(&self, family: &str, spellings: &[&str]) -> Option<usize> {
        let mut columns = self.families.columns(family, spellings);
        columns.find(|column| !self.inner.columns().contains(column))
    }

    pub fn pair(&self, family: &str, first: &[&str], second: &[&str]) -> Option<[usize; 2]> {
        Some([self.first(family, first)?, self.first(family, second)?])
    }

    pub fn image_size(&self) -> Option<[usize; 2]> {
        let mut families = names::IMAGE_FAMILIES.iter();
        let size = families.find_map(|family| self.pair(family, names::WIDTH, names::HEIGHT));
        size.or_else(|| self.pair("", &["imagewidth"], &["imageheight"]))
    }

    fn loose_size(&self) -> Option<[usize; 2]> {
        let is_corners =
            matches!(self.inner, BoxColumns::Columns(_, BoxFormat::Xyxy) | BoxColumns::Packed(..));
        self.pair("", names::WIDTH, names::HEIGHT).filter(|_| is_corners && self.inner.is_box())
    }

    /// The ends on a third axis, in the same family as the box.
    fn heights(&self) -> Option<[usize; 2]> {
        let BoxColumns::Columns([first, ..], _) = self.inner else { return None };
        let ends = if self.inner.is_box() { names::HEIGHTS } else { &[["z", "z"]] };
        let in_family =
            |family| ends.iter().find_map(|[min, max]| self.pair(family, &[min], &[max]));
        self.families.having(first).find_map(in_family)
    }
}

fn no_box(names: &[String]) -> Error {
    let mut why = message!(
        "found no box among {}; name its columns with `--columns A,B,C,D`, or two of them for a \
         point, by name or by number, and say what they are with `--box-format` unless they are corners",
        listed(names)
    );
    if names.iter().any(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
        why.append(message!(
            ". The names are not UTF-8: give the file's `--encoding`, such as cp949 or windows-1252"
        ));
    }
    // A field that is called a box is one, so its file must not be passed over as having none.
    if names::has_unreadable_box(names) { Error::new(why) } else { Error::unrecognised(why) }
}
