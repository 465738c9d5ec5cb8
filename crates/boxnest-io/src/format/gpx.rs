//! GPX: waypoints, routes and tracks.

use super::xml::features::{self, Vocabulary};
use crate::decode::geometry::shape::Shape;
use crate::decode::layout::value;
use crate::decode::markup::Element;
use crate::format::interface::Format;
use crate::model::{Code, Context, Record, Span, excerpt};
use crate::value::Request;

pub const FORMAT: Format = Format {
    name: "gpx",
    extensions: &["gpx"],
    claims: |probe| probe.has_root("gpx"),
    open: |input, request| {
        Ok(features::open(input, request, &GPX, "the envelope of each waypoint, route and track"))
    },
    options: &["--id"],
    ..Format::DEFAULT
};

const GPX: Vocabulary = Vocabulary {
    roots: &["gpx"],
    features: &["wpt", "rte", "trk"],
    // `bounds` is a stored extent, and no record.
    passed_over: &["metadata", "bounds"],
    is_stray_shape: |element| position(element).is_some() || element.name().contains('='),
    read,
    more_fields: |_, _| Vec::new(),
};

/// Where an element has its longitude and latitude, if it is a point. Extensions have points too, such as
/// those along a route that a satnav has worked out.
fn position(element: Element) -> Option<[Option<Span>; 2]> {
    const NAMES: [&str; 2] = ["lon", "lat"];
    let attributes = element.values(NAMES);
    if attributes != [None; 2] || element.is_among(&["wpt", "rtept", "trkpt"]) {
        return Some(attributes);
    }
    Some(NAMES.map(|name| element.child(name).map(Element::content)))
        .filter(|children| *children != [None; 2])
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
    for element in [feature].into_iter().chain(feature.descendants()) {
        if let Some(position) = position(element) {
            shape.coordinates(position.into_iter().map(|span| value(text, span)));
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
    Record {
        context: Some(Context { kind: feature.kind(), ..Context::default() }),
        ..shape.record(feature.span())
    }
}
