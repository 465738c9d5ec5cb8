//! What some programs mean by their columns, where the names alone would be read another way.

use super::names;
use super::place::{BoxColumns, FrameColumns};
use super::plan::Plan;
use super::row::Row;
use crate::model::{Bounds, BoxFormat, Domain, Result};
use crate::value::{Against, Request};

/// What the first rows of a file show.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    /// Top is the lesser y on a screen, and the greater on a map.
    top_is_greater: bool,
    /// Whether width and height equal the size of the corners beside them.
    size_is_own: bool,
    /// The order of four bare numbers, if an area or a polygon shows it.
    order: Option<BoxFormat>,
}

struct Signs<'a> {
    plan: &'a Plan,
    habits: Habits,
    /// The name of the list that the rows are in, if any.
    list: &'a str,
    request: &'a Request,
}

struct Convention {
    /// How `read_as` names it.
    words: &'static str,
    is_shown: fn(&Signs) -> bool,
    follow: fn(&mut Plan),
}

/// Each that is shown is followed, in this order.
const CONVENTIONS: &[Convention] = &[
    Convention {
        words: "top is the greater y",
        is_shown: |signs| {
            signs.habits.top_is_greater && !signs.request.y_down && signs.plan.has_top_and_bottom()
        },
        follow: |plan| {
            let outer = if let Some(FrameColumns::Box(outer)) = &mut plan.frame {
                Some(outer)
            } else {
                None
            };
            for place in outer.into_iter().chain([&mut plan.inner]) {
                if let (true, BoxColumns::Columns(columns, _)) =
                    (is_top_and_bottom(&plan.names, *place), place)
                {
                    columns.swap(1, 3);
                }
            }
        },
    },
    Convention {
        words: "Open Images",
        is_shown: |Signs { plan, .. }| {
            let is_in_order = matches!(plan.inner, BoxColumns::Columns([a, b, c, d], BoxFormat::Xyxy) if [c, b, d] == [a + 1, a + 2, a + 3]);
            is_in_order && plan.has("imageid") && !matches!(plan.frame, Some(FrameColumns::Box(_)))
        },
        follow: |plan| {
            plan.frame = Some(FrameColumns::Unit);
            plan.domain = Domain::Normalised;
        },
    },
    Convention {
        words: "width and height are the box's own, as in pdfplumber",
        is_shown: |signs| signs.plan.loose_size.is_some() && signs.habits.size_is_own,
        follow: |plan| plan.loose_size = None,
    },
    Convention {
        words: "width and height are the image's, as in TensorFlow",
        is_shown: |Signs { plan, .. }| plan.loose_size.is_some() && plan.frame.is_none(),
        follow: |plan| {
            plan.frame = plan.loose_size.map(FrameColumns::Size);
            plan.domain = Domain::Pixels;
        },
    },
    Convention {
        words: "Roboflow",
        is_shown: |signs| {
            let is_prediction = signs.plan.has("confidence") && signs.plan.has("class");
            signs.is_sized("x")
                && (signs.plan.has("detectionid") || (is_prediction && signs.list == "predictions"))
        },
        follow: from_the_centre,
    },
    Convention {
        words: CREATE_ML,
        is_shown: |signs| signs.is_sized("coordinates.x") && signs.plan.has("label"),
        follow: from_the_centre,
    },
    Convention {
        words: "Nominatim: south, north, west, east",
        is_shown: |Signs { plan, request, .. }| {
            matches!(plan.inner, BoxColumns::Packed(column, _) if plan.names[column].ends_with("boundingbox"))
                && request.read.box_format.is_none()
                && ["placeid", "osmid", "osmtype", "displayname", "lat"]
                    .iter()
                    .any(|name| plan.has(name))
        },
        follow: |plan| {
            plan.order = [2, 0, 3, 1];
            plan.assumes_corners = false;
        },
    },
];

/// Its records always lie within those of their images, so they are read with no `--key`.
pub const CREATE_ML: &str = "CreateML";

impl Signs<'_> {
    /// Whether the box is this column, a y and a size, and the user has not said what they mean.
    fn is_sized(&self, x: &str) -> bool {
        let is_x = |column: usize| self.plan.names[column].eq_ignore_ascii_case(x);
        self.request.read.box_format.is_none()
            && matches!(self.plan.inner, BoxColumns::Columns([first, ..], BoxFormat::Xywh) if is_x(first))
    }
}

fn from_the_centre(plan: &mut Plan) {
    if let BoxColumns::Columns(_, format) = &mut plan.inner {
        *format = BoxFormat::Cxcywh;
        plan.domain = Domain::Pixels;
    }
}

fn is_top_and_bottom(names: &[String], place: BoxColumns) -> bool {
    let is_called = |column: usize, word: &str| {
        names::words(&names[column]).iter().any(|own| own == word || own[..] == word[..1])
    };
    matches!(place, BoxColumns::Columns([_, b, _, d], BoxFormat::Xyxy) if is_called(b, "top") && is_called(d, "bottom"))
}

impl Plan {
    fn tops_and_bottoms(&self) -> impl Iterator<Item = BoxColumns> {
        let outer =
            if let Some(FrameColumns::Box(outer)) = self.frame { Some(outer) } else { None };
        outer.into_iter().chain([self.inner]).filter(|&place| is_top_and_bottom(&self.names, place))
    }

    fn has_top_and_bottom(&self) -> bool {
        self.tops_and_bottoms().next().is_some()
    }

    /// Whether the boxes are labels on images, or the column of their lesser y is called their top.
    pub fn is_y_down(&self) -> bool {
        let is_on_a_map =
            self.inner.columns().iter().any(|&it| names::is_of_a_map(&self.names[it]));
        let is_upside_down = self.conventions.contains(&CONVENTIONS[0].words);
        if self.has_labels
            && (self.inner.is_box() || self.is_outline)
            && !is_on_a_map
            && !is_upside_down
        {
            return true;
        }
        let BoxColumns::Columns([_, min_y, ..], _) = self.inner else { return false };
        names::words(&self.names[min_y]).iter().any(|word| word == "top")
    }

    /// Whether anything is still to be learnt from the first rows.
    pub fn depends_on_rows(&self) -> bool {
        self.loose_size.is_some()
            || self.has_top_and_bottom()
            || self.rivals.are_any()
            || self.assumes_corners
    }

    /// Settles what the first rows of a file show, and refuses it if they show several readings. This
    /// is the one step between making a plan and using it. `list` is the name of the rows' list.
    pub fn learn_from(
        &mut self,
        rows: &[impl Row],
        list: &str,
        request: &Request,
    ) -> Result<Habits> {
        let habits = self.habits(rows);
        self.follow_conventions(habits, list, request);
        self.weigh_rivals(rows)?;
        Ok(habits)
    }

    pub fn habits(&self, rows: &[impl Row]) -> Habits {
        fn most(votes: impl Iterator<Item = bool>) -> bool {
            votes.map(|is_for| if is_for { 1_i64 } else { -1 }).sum::<i64>() > 0
        }
        let heights = self
            .tops_and_bottoms()
            .flat_map(|place| rows.iter().filter_map(move |row| numbers(row, place)));
        let sizes = rows.iter().filter_map(|row| {
            let [width, height] = self.loose_size?;
            let corners = numbers(row, self.inner)?;
            let size = [row.value(width).0.number()?, row.value(height).0.number()?];
            // Each may have been rounded to print it.
            let is_own = |axis: usize| {
                ((corners[axis + 2] - corners[axis]).abs() - size[axis]).abs() <= 0.16
            };
            // A box that fills its image has the image's size too.
            (corners[..2] != [0.0; 2]).then(|| is_own(0) && is_own(1))
        });
        let top_is_greater = most(heights.filter(|n| n[1] != n[3]).map(|n| n[1] > n[3]));
        Habits { top_is_greater, size_is_own: most(sizes), order: self.order_shown(rows) }
    }

    /// The last step before rows are read.
    pub fn follow_conventions(&mut self, habits: Habits, list: &str, request: &Request) {
        if let (BoxColumns::Packed(_, format), Some(shown), true) =
            (&mut self.inner, habits.order, self.assumes_corners)
        {
            *format = shown;
            self.assumes_corners = false;
            self.conventions
                .extend((shown != BoxFormat::Xyxy).then_some("as its area or polygon shows"));
        }
        for convention in CONVENTIONS {
            if (convention.is_shown)(&Signs { plan: self, habits, list, request }) {
                (convention.follow)(self);
                self.conventions.push(convention.words);
            }
        }
        self.frame.take_if(|_| request.against != Against::Own);
        if self.domain == Domain::Plane {
            self.image = None;
            self.label = None;
        }
    }
}

fn numbers(row: &impl Row, place: BoxColumns) -> Option<Bounds> {
    let values = match place {
        BoxColumns::Columns(columns, _) => columns.map(|column| row.value(column)),
        BoxColumns::Packed(column, BoxFormat::Xyxy) => row.values(column).try_into().ok()?,
        _ => return None,
    };
    let [a, b, c, d] = values.map(|(value, _)| value.number());
    Some([a?, b?, c?, d?])
}
