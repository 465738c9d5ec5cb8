//! A box in a list sees the fields of all that encloses it, the nearest first.

use super::columns::{find, position, wanted_columns};
use super::given;
use super::names::{self, Rank};
use super::place::{BoxColumns, FrameColumns};
use super::plan::{OtherColumns, Plan, Standing};
use super::readings::{Families, Reading};
use crate::model::{BoxFormat, Domain, Result};
use crate::value::Request;

/// What the first of a record's own columns is.
#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    /// The list's item is the box itself, and the other columns come from lists beside it.
    Bare,
    /// The item has named fields, among which the box is to be found.
    Named,
}

impl Plan {
    /// The plan for a record with these `own` columns. Each of `levels` is the columns of something that
    /// encloses it, and they are numbered on from its own. Only its own can hold its box.
    pub fn enclosed(
        own: Vec<String>,
        item: Item,
        levels: &[Vec<String>],
        request: &Request,
    ) -> Result<Self> {
        let mut plan = Self::new(
            own.clone(),
            &request.with(|read| {
                read.id = None;
                read.outer_columns
                    .take_if(|given| given.iter().any(|it| position(&own, it).is_none()));
                if item == Item::Bare && !read.names_the_box() {
                    read.columns = Some(vec!["1".into()]);
                }
            }),
        )?;
        if item == Item::Bare {
            plan.rivals.standing = Standing::Chosen;
        }
        for level in levels {
            plan.add_level(level, request);
        }
        if let Some(id) = &request.read.id {
            plan.id = Some(find(&plan.names, id, "--id")?);
        }
        if let Some(given) = request.read.outer_columns.as_ref().filter(|_| request.wants_frames())
        {
            let place = given::place(&plan.names, given, "--outer-columns", None)?;
            plan.frame = Some(match *place.columns() {
                [width, height, ..] if given.len() == 2 => FrameColumns::Size([width, height]),
                _ => FrameColumns::Box(place),
            });
        }
        plan.fields = wanted_columns(&plan.names, request);
        let is_on_an_image = match plan.frame {
            Some(frame) => matches!(frame, FrameColumns::Size(_)),
            None => request.reads_images && plan.image.is_some(),
        };
        if is_on_an_image {
            plan.domain = Domain::Pixels;
        }
        Ok(plan)
    }

    /// Takes from an enclosing level what nothing nearer has given.
    fn add_level(&mut self, level: &[String], request: &Request) {
        let first = self.names.len();
        self.names.extend_from_slice(level);
        let families = Families::of(level);
        let others = OtherColumns { families: &families, inner: BoxColumns::Geometry(usize::MAX) };
        let image = others.first("", names::IMAGE_NAMES);
        let frame = frame_in(level, &others);
        self.has_labels |= image.is_some() || matches!(frame, Some(FrameColumns::Size(_)));
        self.image = self.image.or(image.map(|column| first + column));
        let is_wanted =
            |frame: &FrameColumns| request.wants_frames() || matches!(frame, FrameColumns::Size(_));
        if self.frame.is_none() && frame.is_some() {
            self.frame = frame.filter(is_wanted).map(|frame| frame.moved_by(first));
        }
    }
}

/// The size, or the box of the image, that an enclosing level gives.
fn frame_in(level: &[String], others: &OtherColumns) -> Option<FrameColumns> {
    let readings = others.families.readings();
    // Beside an x and a y, a width and a height are those of the level's own box.
    let is_free = |size: &[usize; 2]| {
        !readings.iter().any(|it| it.rank == Rank::Bounds && it.columns.contains(&size[0]))
    };
    let plain = others.pair("", names::WIDTH, names::HEIGHT).filter(is_free);
    let of_image =
        others.first("image", &["bbox"]).map(|it| BoxColumns::Packed(it, BoxFormat::Xyxy));
    let is_outer = |reading: &&Reading| reading.is_outer() && !level[reading.columns[0]].is_empty();
    let named = || readings.iter().find(is_outer)?.place(None).filter(BoxColumns::is_box);
    let size = others.image_size().filter(is_free).or(plain).map(FrameColumns::Size);
    size.or(of_image.or_else(named).map(FrameColumns::Box))
}

/// The columns in which a level has a box of its own, or that of its image. They run beside no list.
pub fn columns_of_boxes(level: &[String]) -> Vec<usize> {
    let readings = Families::of(level).readings();
    let named = (0..level.len())
        .filter(|&it| names::is_box_name(&level[it]) && names::singular(&level[it]) == level[it]);
    readings.into_iter().flat_map(|reading| reading.columns).chain(named).collect()
}
