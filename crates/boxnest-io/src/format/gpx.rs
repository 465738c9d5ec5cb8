//! GPX: waypoints, routes and tracks.

use super::xml::features;
use super::xml::vocabulary::Vocabulary;
use crate::decode::geometry::shape::Shape;
use crate::decode::layout::value;
use crate::decode::markup::Element;
use crate::format::interface::Format;
use crate::model::{
    Code, Context, Editor, Record, Restate, Rewriting, Share, Span, Unchecked, UncheckedSet,
    excerpt,
};
use crate::value::Request;

pub const FORMAT: Format = Format {
    name: "gpx",
    extensions: &["gpx"],
    claims: |probe| probe.has_root("gpx"),
    open: |input, request| {
        let inner = "the envelope of each waypoint, route and track";
        let mut reader = features::open(input, request, &GPX, inner);
        reader.info.rewriting = Rewriting::Text(Box::new(BoundsKeeper));
        Ok(reader)
    },
    options: &["--id"],
    ..Format::DEFAULT
};

const GPX: Vocabulary = Vocabulary {
    roots: &["gpx"],
    features: &["wpt", "rte", "trk"],
    // `bounds` is a stored extent, and no record.
    passed_over: &["metadata", "bounds"],
    foreign: Some("extensions"),
    reference_attribute: None,
    extent: Some("bounds"),
    is_stray_shape: |element| position(element).is_some() || element.name().contains('='),
    read,
    more_fields: |_, _| Vec::new(),
};

struct BoundsKeeper;

impl Editor for BoundsKeeper {
    fn summaries(&self) -> Option<Restate> {
        Some(narrowed_bounds)
    }
}

/// The old bounds would say where the points lay that were dropped.
fn narrowed_bounds(old: &str, share: &Share) -> String {
    if share.is_all() {
        return old.into();
    }
    let Some([west, south, east, north]) = share.extent else { return String::new() };
    let name_end = old.find("bounds").unwrap_or(0);
    let start = &old[..name_end];
    format!(r#"{start}bounds minlat="{south}" minlon="{west}" maxlat="{north}" maxlon="{east}"/>"#)
}

/// Where an element has its longitude and latitude, if it is a point.
fn position(element: Element) -> Option<[Option<Span>; 2]> {
    const NAMES: [&str; 2] = ["lon", "lat"];
    let attributes = element.values(NAMES);
    if attributes != [None; 2] || element.is_among(&["wpt", "rtept", "trkpt"]) {
        return Some(attributes);
    }
    Some(NAMES.map(|name| element.child(name).map(Element::content)))
        .filter(|children| *children != [None; 2])
}

/// Extensions hold all sorts, such as the fields of a table or the start of a lap. Their only points
/// that belong to the feature are those along a route that a satnav has worked out.
fn is_foreign(element: Element) -> bool {
    let mut outward = std::iter::successors(Some(element), |within| within.parent());
    !element.is("rpt") && outward.any(|it| it.is("extensions"))
}

/// A segment holds only points. A route or a track also has text, such as its name.
fn is_unknown_point(element: Element, parent: Element) -> bool {
    let has_no_text = || {
        element.content().is_empty()
            && !element.is_among(&[
                "name", "cmt", "desc", "src", "link", "number", "type", "url", "urlname",
            ])
    };
    !element.is("extensions")
        && (parent.is("trkseg") || (parent.is_among(&["rte", "trk"]) && has_no_text()))
}

fn read(feature: Element, text: &[u8], request: &Request) -> Record {
    let mut shape = Shape::new(request.needs.rectangles);
    let mut unchecked = UncheckedSet::default();
    for element in [feature].into_iter().chain(feature.descendants()) {
        if let Some(position) = position(element) {
            if !is_foreign(element) {
                shape.coordinates(position.into_iter().map(|span| value(text, span)));
            } else if !element.is("extensions") {
                unchecked.insert(Unchecked::OtherBoxes);
            }
        } else if element.is("trkseg") {
            shape.begin_part();
        } else if element.parent().is_some_and(|parent| is_unknown_point(element, parent)) {
            shape.reject(
                Code::NotANumber,
                format!(
                    "has {}, where a point should be; correct it",
                    excerpt(element.name().as_bytes())
                ),
            );
        }
        shape.has_z |= element.is("ele");
    }
    let mut record = shape.record(feature.span());
    record.context = Some(Context { kind: feature.kind(), ..Context::default() });
    record.unchecked.extend(unchecked);
    record
}
