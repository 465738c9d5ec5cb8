//! Finds the box, its outer and its id among the names of a table's columns.

use std::collections::BTreeMap;

use super::names::{self, Rank};
use crate::model::{BoxFormat, Domain, Error, Result, excerpt, message};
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
pub enum Frame {
    Box(BoxColumns),
    /// An image's width and height.
    Size([usize; 2]),
    /// From 0 to 1.
    Unit,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub names: Vec<String>,
    pub inner: BoxColumns,
    /// `None` also where the run does not use it.
    pub frame: Option<Frame>,
    pub id: Option<usize>,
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
    /// The conventions that it follows, for people.
    pub conventions: Vec<&'static str>,
    /// Whether the box is no more than a list of points.
    pub is_outline: bool,
}

/// One way that some columns hold a box.
#[derive(Clone)]
struct Reading {
    family: String,
    rank: Rank,
    format: BoxFormat,
    columns: Vec<usize>,
}

/// The columns of each family, by spelling.
type Families = BTreeMap<String, BTreeMap<String, Vec<usize>>>;

impl Frame {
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
        let mut families = Families::new();
        for (column, name) in names.iter().enumerate() {
            for (family, spelling) in names::splits(name) {
                families.entry(family).or_default().entry(spelling).or_default().push(column);
            }
        }
        let (outers, inners): (Vec<_>, Vec<_>) = readings(&families)
            .into_iter()
            // The start of a geometry in WKT is no name.
            .filter(|r| r.rank != Rank::Outline || !names[r.columns[0]].contains('('))
            .partition(|r| names::OUTER_FAMILIES.contains(&&r.family[..]));
        let own_outer = request.read.outer_columns.as_ref().filter(|_| request.wants_frames());
        let own_outer =
            own_outer.map(|given| named(&names, given, "--outer-columns", BoxFormat::Xyxy));

        let mut is_outline = false;
        let inner = if let Some(given) = &request.read.columns {
            named(&names, given, "--columns", request.read.box_format.unwrap_or_default())?
        } else if let Some(given) = &request.read.geometry {
            BoxColumns::Geometry(find(&names, given, "--geometry")?)
        } else {
            let taken =
                own_outer.iter().flatten().flat_map(BoxColumns::columns).collect::<Vec<_>>();
            // Where the columns are all the outer's, they are the file's boxes.
            let mut inners =
                if inners.is_empty() && !request.wants_frames() { outers.clone() } else { inners };
            inners.retain(|reading| !reading.columns.iter().any(|column| taken.contains(&column)));
            is_outline = inners.iter().all(|reading| reading.rank == Rank::Outline);
            choose(&names, inners, "--columns", request.read.box_format)?
                .ok_or_else(|| no_box(&names))?
        };

        let column_named = |family: &str, spellings: &[&str]| {
            let mut columns =
                spellings.iter().filter_map(|&s| families.get(family)?.get(s)).flatten();
            columns.find(|column| !inner.columns().contains(column)).copied()
        };
        let size = |family| {
            Some([column_named(family, names::WIDTH)?, column_named(family, names::HEIGHT)?])
        };
        let is_corners =
            matches!(inner, BoxColumns::Columns(_, BoxFormat::Xyxy) | BoxColumns::Packed(..));
        let loose_size = size("").filter(|_| is_corners && inner.is_box());
        let size = names::IMAGE_FAMILIES.iter().find_map(|family| size(family)).or_else(|| {
            Some([column_named("", &["imagewidth"])?, column_named("", &["imageheight"])?])
        });
        let own_families = families
            .iter()
            .filter(|(_, columns)| columns.values().flatten().any(|&c| c == inner.columns()[0]));
        let heights = own_families.filter(|_| matches!(inner, BoxColumns::Columns(..))).find_map(
            |(family, _)| {
                let ends = if inner.is_box() { names::HEIGHTS } else { &[["z", "z"]] };
                ends.iter().find_map(|[min, max]| {
                    Some([column_named(family, &[min])?, column_named(family, &[max])?])
                })
            },
        );

        let outer = match own_outer {
            Some(outer) => Some(outer?),
            None if request.wants_frames() => choose(
                &names,
                outers,
                "--outer-columns",
                request.read.box_format.filter(|_| matches!(inner, BoxColumns::Packed(..))),
            )?,
            None => None,
        };
        let (frame, domain) =
            match (outer.filter(|outer| !matches!(outer, BoxColumns::Geometry(_))), size) {
                (Some(outer), _) => (Some(Frame::Box(outer)), Domain::Plane),

                (None, Some(size)) => (Some(Frame::Size(size)), Domain::Pixels),
                (None, None)
                    if request.reads_images && column_named("", names::IMAGE_NAMES).is_some() =>
                {
                    (None, Domain::Pixels)
                }
                (None, None) => (None, Domain::Plane),
            };
        let id = match &request.read.id {
            Some(given) => Some(find(&names, given, "--id")?),
            None => column_named("", &["id"]),
        };
        let image = column_named("", names::IMAGE_NAMES);
        let label = column_named("", names::LABELS);
        let order = [0, 1, 2, 3];
        let conventions = Vec::new();
        let fields = wanted_columns(&names, request);
        Ok(Self {
            fields,
            names,
            inner,
            frame,
            id,
            image,
            label,
            domain,
            heights,
            loose_size,
            order,
            conventions,
            is_outline,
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
        self.inner.columns().iter().chain(self.frame.iter().flat_map(Frame::columns)).copied()
    }
}

fn readings(families: &Families) -> Vec<Reading> {
    let mut readings = Vec::<Reading>::new();
    for (family, columns) in families {
        let first = readings.len();
        for pattern in names::PATTERNS {
            let all = |spellings: &[&str]| {
                spellings
                    .iter()
                    .find_map(|&spelling| columns.get(spelling))
                    .cloned()
                    .unwrap_or_default()
            };
            let candidates: Vec<_> =
                pattern.columns.iter().map(|spellings| all(spellings)).collect();
            // A name that occurs twice gives two readings.
            for pick in [<[usize]>::first, <[usize]>::last] {
                let picked: Option<Vec<_>> =
                    candidates.iter().map(|all| pick(all).copied()).collect();
                let Some(columns) = picked else { continue };
                let rank = pattern.rank;
                let format = pattern.format;
                let is_covered = |earlier: &Reading| {
                    let is_twin = (earlier.rank, earlier.format) == (rank, format)
                        && candidates.iter().any(|all| all.len() > 1);
                    earlier.columns == columns
                        || (!is_twin && earlier.columns.contains(&columns[0]))
                };
                if !readings[first..].iter().any(is_covered) {
                    readings.push(Reading { family: family.clone(), rank, format, columns });
                }
            }
        }
    }
    // `min_x, min_y` is no point of a family `min`, and `bbox_x` no packed box of a family `x`.
    readings.retain(|reading| match reading.rank {
        Rank::Bounds => true,
        Rank::Packed => {
            ["", "inner"].iter().chain(names::OUTER_FAMILIES).any(|f| *f == reading.family)
        }
        Rank::Geometry => ["", "the", "wkt", "wkb", "geom", "geometry", "bbox", "inner"]
            .contains(&&reading.family[..]),
        Rank::Outline => reading.family.is_empty(),
        Rank::Point => ["", "point", "decimal", "stop", "inner", "location", "position"]
            .contains(&&reading.family[..]),
    });
    readings
}

/// The one best reading, if there is any.
fn choose(
    names: &[String],
    mut readings: Vec<Reading>,
    flag: &'static str,
    format: Option<BoxFormat>,
) -> Result<Option<BoxColumns>, PlanError> {
    let order = |reading: &Reading| (reading.family != "inner", reading.rank);
    let best = readings.iter().map(order).min();
    readings.retain(|reading| Some(order(reading)) == best);
    readings.sort_by(|a, b| a.columns.cmp(&b.columns));
    readings.dedup_by(|a, b| a.columns == b.columns);
    if readings.len() > 1 && readings.iter().any(|reading| Some(reading.format) == format) {
        readings.retain(|reading| Some(reading.format) == format);
    }
    let list = |reading: &Reading| {
        reading.columns.iter().map(|&c| &names[c][..]).collect::<Vec<_>>().join(",")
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

/// For each of the run's fields that is among these columns: its place among the fields, and its column.
pub fn wanted_columns(names: &[String], request: &Request) -> Vec<(usize, usize)> {
    request
        .fields
        .iter()
        .enumerate()
        .filter_map(|(nth, field)| Some((nth, find(names, field, "").ok()?)))
        .collect()
}

/// The column with this name, in any case, or else with this number.
pub fn find(names: &[String], given: &str, flag: &str) -> Result<usize> {
    let given = given.trim();
    let by = |is_it: &dyn Fn(&String) -> bool| names.iter().position(is_it);
    by(&|name| name == given)
        .or_else(|| by(&|name| name.to_lowercase() == given.to_lowercase()))
        .or_else(|| {
            by(&|name| name.strip_suffix(given).is_some_and(|parent| parent.ends_with('.')))
        })
        .or_else(|| {
            given.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < names.len())
        })
        .ok_or_else(|| {
            Error::unrecognised(message!(
                "`{}` names \"{}\", which is not among {}",
                flag,
                given,
                listed(names)
            ))
        })
}

fn no_box(names: &[String]) -> Error {
    Error::unrecognised(message!(
        "found no box among {}; name its columns with `--columns A,B,C,D`, by name or by number",
        listed(names)
    ))
}

fn listed(names: &[String]) -> String {
    let first: Vec<_> = names.iter().take(12).map(|name| excerpt(name.as_bytes())).collect();
    format!("the columns {}{}", first.join(", "), if names.len() > 12 { ", …" } else { "" })
}
