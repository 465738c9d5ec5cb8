//! KML and KMZ: placemarks, and overlays on the ground.

mod entries;
mod geometry;
mod kmz;
mod write;

use boxnest::Role;

use super::xml::features;
use super::xml::vocabulary::Vocabulary;
use crate::decode::geometry::shape::Shape;
use crate::decode::layout::value;
use crate::decode::markup::{self, Element};
use crate::format::interface::Format;
use crate::model::{BoxFormat, Code, Parsed, Problem, Reader, Record, Result, Rewriting, Text};
use crate::source::Input;
use crate::value::{Request, Rotation};

pub const FORMAT: Format = Format {
    name: "kml",
    extensions: &["kml"],
    claims: |probe| {
        probe.has_root("kml")
            || (probe.extension == "kml" && KML.roots.iter().any(|root| probe.has_root(root)))
    },
    open: |input, request| Ok(features::open(input, request, &KML, INNER)),
    archive: Some(("kmz", "doc.kml")),
    options: &["--id", "--rotated-envelopes"],
    ..Format::DEFAULT
};

pub const PACKED: Format = Format {
    extensions: &["kmz"],
    is_binary: true,
    is_packed_form: true,
    claims: |probe| {
        probe.head.starts_with(b"PK")
            && (probe.extension == "kmz" || probe.request.read.format.is_some())
    },
    open: open_packed,
    ..FORMAT
};

const KML: Vocabulary = Vocabulary {
    // Some programs leave the `kml` element out.
    roots: &["kml", "Document", "Folder", "Placemark"],
    features: &["Placemark", "GroundOverlay", "PhotoOverlay", "NetworkLink"],
    passed_over: geometry::NO_SHAPES,
    // In a tour, this attribute makes an element refer to a feature, in place of being one.
    reference_attribute: Some("targetId"),
    extent: None,
    foreign: None,
    is_stray_shape: |element| {
        !element.is_among(&["kml", "Document", "Folder"]) && geometry::looks_like_a_shape(element)
    },
    read,
    more_fields: extended_data,
};

const INNER: &str = "the envelope of each placemark and overlay";

fn open_packed(input: Input, request: &Request) -> Result<Reader> {
    let kmz = kmz::Kmz::open(input, request)?;
    let mut info = features::info(INNER);
    info.rewriting = Rewriting::Binary(Some(Box::new(kmz.clone())));
    let cutter = Box::new(kmz::Documents::new(kmz.clone(), request));
    Ok(Reader { cutter, decoder: Box::new(kmz::Placemarks::new(kmz, request)), info })
}

fn read(feature: Element, text: &[u8], request: &Request) -> Record {
    let invalid = |field, why| {
        Record::new(feature.span(), Err(Problem::of_record(Code::Missing, Role::Inner, field, why)))
    };
    if feature.is("NetworkLink") {
        return invalid(
            "record",
            "a NetworkLink is followed only within a KMZ, so what it leads to was not checked; save that as a file of its own, and take the link out",
        );
    }
    let mut shape = Shape::new(request.needs.rectangles);
    for child in feature.children() {
        if !child.is("LatLonBox") {
            geometry::trace(child, text, &mut shape);
            continue;
        }
        match overlay_box(child, text, request) {
            Ok(([west, south, east, north], is_upright)) => {
                shape.begin_part();
                shape.vertices(&[[west, south], [east, south], [east, north], [west, north]]);
                if is_upright {
                    shape.cover();
                }
            }
            Err(problems) => return Record::new(feature.span(), Err(problems)),
        }
    }
    match shape.envelope() {
        Ok(None) if feature.is("GroundOverlay") => {
            invalid("geometry", "the overlay has no LatLonBox and no LatLonQuad; add one")
        }
        _ => shape.record(feature.span()),
    }
}

/// The box, or its envelope if it is rotated, and whether it is upright.
fn overlay_box(
    element: Element,
    text: &[u8],
    request: &Request,
) -> Result<([f64; 4], bool), Vec<Problem>> {
    const SIDES: [&str; 4] = ["west", "south", "east", "north"];
    let value_of = |name| value(text, element.child(name).map(Element::content));
    let upright: Parsed = BoxFormat::Xyxy.read_named(Role::Inner, &SIDES.map(value_of), SIDES);
    let upright = upright?;
    match Rotation::of(&value_of("rotation"), request.read.rotated_envelopes)? {
        Some(rotation) => Ok((rotation.of_rectangle(upright, Rotation::centre(upright))?, false)),
        None => Ok((upright, true)),
    }
}

fn extended_data<'a>(feature: Element<'a>, text: &'a [u8]) -> Vec<(&'a [u8], Text)> {
    let field = |element: Element| {
        let value = if element.is("Data") {
            element.child("value")
        } else {
            element.is("SimpleData").then_some(element)
        };
        Some((element.values(["name"])[0]?.of(text), markup::text(Some(value?.content()))))
    };
    feature
        .child("ExtendedData")
        .into_iter()
        .flat_map(Element::descendants)
        .filter_map(field)
        .collect()
}
