//! Finds the box, its outer and its id among the names of a table's columns.

use super::columns::{find, listed, wanted_columns};
use super::names::{self, Rank};
use super::readings::{Families, Reading, keep_best};
use crate::model::{BoxFormat, Domain, Error, Result, message};
use crate::value::Request;

/// Where a row holds a box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoxColumns {
    /// A point has each of its columns twice.
    Columns([usize; 4], BoxFormat),
    /// Four numbers in one cell.
    Packed(usize, BoxFormat),
    Geometry(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FrameColumns {
    Box(BoxColumns),
    /// An image's width and height.
    Size([usize; 2]),
    /// The square from 0 to 1, which needs no columns.
    Unit,
}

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
    /// Whether the box is no more than a list of points.
    pub is_outline: bool,
}

impl FrameColumns {
    pub fn columns(&self) -> &[usize] {
        match self {
            Self::Box(outer) => outer.columns(),
            Self::Size(columns) => columns,
            Self::Unit => &[],
        }
    }
}

impl BoxColumns {
    pub fn columns(&self) -> &[usize] {
        match self {
            Self::Columns(columns, _) => columns,
            Self::Packed(column, _) | Self::Geometry(column) => std::slice::from_ref(column),
        }
    }

    /// Whether it is a box as written, and not a point or an envelope.
    pub fn is_box(&self) -> bool {
        matches!(self, Self::Packed(..)) || matches!(self, Self::Columns([a, _, c, _], _) if a != c)
    }
}

/// Why some names give no plan.
pub enum PlanError {
    /// Two readings fit, and this flag would choose.
    Ambiguous(String, &'static str),
    /// It is of the kind `Unrecognised` where the names hold no box at all.
    Other(Error),
}

impl From<Error> for PlanError {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<PlanError> for Error {
    fn from(error: PlanError) -> Self {
        match error {
            PlanError::Ambiguous(both, flag) => Self::new(message!(
                "two readings fit, {}; choose one with `{}`, by name or by number",
                both,
                flag
            )),
            PlanError::Other(error) => error,
        }
    }
}

impl Plan {
    pub fn new(names: Vec<String>, request: &Request) -> Result<Self, PlanError> {
        let planner = Planner::new(&names, request);
        let (inner, is_outline) = planner.inner()?;
        let others = OtherColumns { families: &planner.families, inner };
        let image = others.first("", names::IMAGE_NAMES);
        let image_size = others.image_size().map(FrameColumns::Size);
        let frame = planner.outer(inner)?.map(FrameColumns::Box).or(image_size);
        let domain = match frame {
            Some(FrameColumns::Size(_)) => Domain::Pixels,
            None if request.reads_images && image.is_some() => Domain::Pixels,
            _ => Domain::Plane,
        };
        let id = match &request.read.id {
            Some(given) => Some(find(&names, given, "--id")?),
            None => others.first("", &["id"]),
        };
        Ok(Self {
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
            assumes_corners: matches!(inner, BoxColumns::Packed(_, BoxFormat::Xyxy))
                && request.read.box_format.is_none(),
            conventions: Vec::new(),
            names,
        })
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
            BoxColumns::Columns(columns, _) if !place.is_box() => {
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

    /// The columns of the box, and whether they are no more than a list of points.
    fn inner(&self) -> Result<(BoxColumns, bool), PlanError> {
        let read = &self.request.read;
        if let Some(given) = &read.columns {
            let format = read.box_format.unwrap_or_default();
            return Ok((named(self.names, given, "--columns", format)?, false));
        }
        if let Some(given) = &read.geometry {
            return Ok((BoxColumns::Geometry(find(self.names, given, "--geometry")?), false));
        }
        // Where the only boxes are named as outers and none is needed, they are the file's boxes.
        let takes_outers = self.inners.is_empty() && !self.request.wants_frames();
        let mut readings = if takes_outers { self.outers.clone() } else { self.inners.clone() };
        if let Ok(Some(outer)) = self.named_outer() {
            readings.retain(|it| !it.columns.iter().any(|column| outer.columns().contains(column)));
        }
        let is_outline = readings.iter().all(|reading| reading.rank == Rank::Outline);
        let inner = self.choose(readings, "--columns", read.box_format)?;
        Ok((inner.ok_or_else(|| no_box(self.names))?, is_outline))
    }

    fn named_outer(&self) -> Result<Option<BoxColumns>> {
        let given = self.request.read.outer_columns.as_ref();
        let given = given.filter(|_| self.request.wants_frames());
        given.map(|given| named(self.names, given, "--outer-columns", BoxFormat::Xyxy)).transpose()
    }

    /// The columns of each row's own outer, if the run needs one.
    fn outer(&self, inner: BoxColumns) -> Result<Option<BoxColumns>, PlanError> {
        if let Some(outer) = self.named_outer()? {
            return Ok(Some(outer));
        }
        if !self.request.wants_frames() {
            return Ok(None);
        }
        // Two cells of four numbers each are taken to be in the same format.
        let is_packed = matches!(inner, BoxColumns::Packed(..));
        let format = self.request.read.box_format.filter(|_| is_packed);
        let outer = self.choose(self.outers.clone(), "--outer-columns", format)?;
        Ok(outer.filter(|outer| !matches!(outer, BoxColumns::Geometry(_))))
    }

    /// The one best reading, if there is any. `flag` is how the user would choose.
    fn choose(
        &self,
        mut readings: Vec<Reading>,
        flag: &'static str,
        format: Option<BoxFormat>,
    ) -> Result<Option<BoxColumns>, PlanError> {
        keep_best(&mut readings, format);
        let list = |reading: &Reading| {
            reading.columns.iter().map(|&c| &self.names[c][..]).collect::<Vec<_>>().join(",")
        };
        match &readings[..] {
            [] => Ok(None),
            [only] if matches!(only.rank, Rank::Geometry | Rank::Outline) => {
                Ok(Some(BoxColumns::Geometry(only.columns[0])))
            }
            [only] => Ok(box_columns(&only.columns, format.unwrap_or(only.format))),
            [first, second, ..] => {
                let flag = if first.rank == Rank::Geometry { "--geometry" } else { flag };
                Err(PlanError::Ambiguous(format!("{} and {}", list(first), list(second)), flag))
            }
        }
    }
}

/// Finds what else the columns say, once those of the box are known.
struct OtherColumns<'a> {
    families: &'a Families,
    inner: BoxColumns,
}

impl OtherColumns<'_> {
    fn first(&self, family: &str, spellings: &[&str]) -> Option<usize> {
        let mut columns = self.families.columns(family, spellings);
        columns.find(|column| !self.inner.columns().contains(column))
    }

    fn pair(&self, family: &str, first: &[&str], second: &[&str]) -> Option<[usize; 2]> {
        Some([self.first(family, first)?, self.first(family, second)?])
    }

    fn image_size(&self) -> Option<[usize; 2]> {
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

fn box_columns(columns: &[usize], format: BoxFormat) -> Option<BoxColumns> {
    match *columns {
        [packed] => Some(BoxColumns::Packed(packed, format)),
        [x, y] => Some(BoxColumns::Columns([x, y, x, y], BoxFormat::Xyxy)),
        [a, b, c, d] => Some(BoxColumns::Columns([a, b, c, d], format)),
        _ => None,
    }
}

fn named(names: &[String], given: &[String], flag: &str, format: BoxFormat) -> Result<BoxColumns> {
    let columns = given.iter().map(|name| find(names, name, flag)).collect::<Result<Vec<_>>>()?;
    box_columns(&columns, format).ok_or_else(|| {
        Error::new(message!(
            "`{}` takes four columns, or two for a point, or one that holds four numbers",
            flag
        ))
    })
}

fn no_box(names: &[String]) -> Error {
    Error::unrecognised(message!(
        "found no box among {}; name its columns with `--columns A,B,C,D`, by name or by number",
        listed(names)
    ))
}
