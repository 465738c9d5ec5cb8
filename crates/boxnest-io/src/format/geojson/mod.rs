//! GeoJSON and STAC: collections, sequences, bare arrays, and lone features or geometries.

pub mod geometry;
mod stamps;

use boxnest::Role;
use geometry::{Members, depth_of};

use crate::decode::geometry::shape::Shape;
use crate::decode::json::cursor::{Cursor, Step};
use crate::decode::json::named::Named;
use crate::decode::json::records::{Layout, first_members, offer_members};
use crate::format::interface::{Format, Probe};
use crate::model::{
    BoxFormat, Chunk, Code, Crs, Decoder, Error, ErrorKind, FileInfo, Frame, Offer, Parsed,
    Problem, Reader, Record, Records, Result, Rewriting, Span, Text, Unchecked, WrittenBox,
};
use crate::source::Input;
use crate::value::{Against, Request, four_of};

pub const FORMAT: Format = Format {
    name: "geojson",
    can_be_marked: true,
    extensions: &["geojson", "geojsonl", "geojsons", "geojsonseq", "json", "jsonl", "ndjson"],
    claims,
    is_aside: |probe, _| is_stac_index(probe.head),
    open,
    options: &["--key", "--id"],
    ..Format::DEFAULT
};

/// The members of a collection that describe it, or the search that it answers.
const ABOUT_A_COLLECTION: [&str; 8] =
    ["properties", "metadata", "links", "query", "geometry", "center", "centroid", "extent"];

fn claims(probe: &Probe) -> bool {
    let kind = probe.member("type").and_then(|mut json| json.skip().ok()).unwrap_or_default();
    let is_geojson_type = depth_of(kind).is_some()
        || [&b"\"Feature\""[..], b"\"FeatureCollection\"", b"\"GeometryCollection\""]
            .contains(&kind);
    let has = |key| probe.member(key).is_some();
    let has_features =
        probe.member("features").is_some_and(|mut json| json.eat(b'[') && json.peek() == b'{');
    let names_columns = probe.request.read.columns.is_some()
        || (!probe.request.read.key.is_empty() && probe.request.read.key != ["features"]);
    !names_columns
        && (probe.extension.starts_with("geojson")
            || is_geojson_type
            || has_features
            || has("stac_version")
            || (has("geometry") && has("properties"))
            || (probe.members.len() == 1
                && (has("coordinates") || has("geometry") || has("geometries"))))
}

/// A catalogue or a collection, which has links to items and no geometry.
fn is_stac_index(head: &[u8]) -> bool {
    let members = first_members(head);
    let value = |name: &[u8]| members.iter().find(|(key, _)| key == name)?.1.clone().skip().ok();
    let is_index = |kind: &[u8]| kind == b"\"Catalog\"" || kind == b"\"Collection\"";
    // Before version 1.0 they had no type.
    value(b"stac_version").is_some()
        && value(b"type").map_or(value(b"description").is_some(), is_index)
}

fn open(mut input: Input, request: &Request) -> Result<Reader> {
    if is_stac_index(&input.window) && request.needs.outers {
        // The first box of an extent should cover the others, and does not always.
        let extent = request.with(|read| read.key = vec!["extent.spatial.bbox".into()]);
        return (super::json::FORMAT.open)(input, &extent);
    } else if is_stac_index(&input.window) {
        let why = "is a STAC catalogue or collection, whose links are not followed; name its folder, or its items";
        return Err(Error::of_kind(ErrorKind::NotLabels, why));
    }
    let layout = Layout::of(&mut input, Some("features"))?;
    // RFC 7946 dropped `crs`, but GDAL still writes it for projected data.
    let declared = first_members(&input.window).into_iter().find(|(key, _)| key == b"crs");
    let crs =
        match declared.and_then(|(_, mut json)| serde_json::from_slice(json.skip().ok()?).ok()) {
            Some(json) => Crs::of_json(&json),
            None => Some(Crs::wgs84().assumed()),
        };
    let is_sequence = matches!(
        &input.extension()[..],
        "geojsonl" | "geojsons" | "geojsonseq" | "jsonl" | "ndjson"
    );
    let is_lone = matches!(layout, Layout::Lines | Layout::Concatenated) && !is_sequence;
    let when_emptied =
        if is_lone { "{\"type\": \"FeatureCollection\", \"features\": []}\n" } else { "" };
    let audits = request.against == Against::StoredBbox;
    let info = FileInfo {
        inner: "the envelope of each geometry".into(),

        is_lines: layout.is_lines(),
        offers: if audits {
            vec![Offer::OwnOuters, Offer::StoredBboxes, Offer::Marking]
        } else {
            vec![Offer::Marking]
        },
        crs,
        rewriting: Rewriting::Text(Box::new(stamps::FeatureEditor { when_emptied })),
        ..FileInfo::default()
    };
    // The counts are those of OGC's API, and of STAC's before it followed that.
    let summaries = if request.needs.rewrite {
        &["numberReturned", "context.returned", "bbox"][..]
    } else {
        &[]
    };
    let lists = Named::new(&["features"]).summed_up_by(summaries);
    let cutter = layout.cutter(
        input,
        lists.known_by(&["geometry", "coordinates", "features"], &ABOUT_A_COLLECTION),
    );
    let id = request.read.id.clone().map(String::into_bytes);
    let decoder = Box::new(Features {
        layout,
        id,
        audits,
        grows: request.needs.grow,
        rectangles: request.needs.rectangles,
    });
    Ok(Reader { cutter, decoder, info })
}

struct Features {
    layout: Layout,
    /// The property, or member, that the user named as the id.
    id: Option<Vec<u8>>,
    audits: bool,
    grows: bool,
    rectangles: bool,
}

struct Feature<'a> {
    shape: Shape,
    id: Text,
    /// To be searched for an id, should the feature have none.
    id_property: Text,
    bbox: Option<Cursor<'a>>,
    properties: Option<Span>,
    /// The name of a member, other than `geometry`, that holds a geometry.
    second_geometry: Option<Vec<u8>>,
}

impl Decoder for Features {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        self.layout.each_record(
            chunk,
            |json| self.read(json),
            |span, feature| {
                match feature {
                    Ok(feature) => self.push(feature, span, &chunk.text, records),
                    Err(problems) => drop(records.push(Record::new(span, Err(problems)))),
                }
                Ok(())
            },
        )
    }
}

impl Features {
    #[inline(always)]
    fn push(&self, feature: Feature, span: Span, text: &[u8], records: &mut Records) {
        let has_named_property = self.id.is_some() && !feature.id_property.span.is_empty();
        let prefers_property = feature.id.span.is_empty() || has_named_property;
        let id = if prefers_property { feature.id_property } else { feature.id };
        let is_usual = !self.audits && feature.second_geometry.is_none();
        let index = if is_usual && feature.shape.has_vertices() {
            feature.shape.push(span, id, records)
        } else {
            self.push_unusual(&feature, id, span, records)
        };
        // A property goes before a member of the same name, such as `type`.
        if let Some(properties) = feature.properties {
            offer_members(text, properties, index, records);
        }
        offer_members(text, span, index, records);
    }

    #[inline(never)]
    fn push_unusual(
        &self,
        feature: &Feature,
        id: Text,
        span: Span,
        records: &mut Records,
    ) -> usize {
        let mut record = Record { id, ..feature.shape.record(span) };
        if matches!(record.inner, Ok(None)) {
            self.read_without_geometry(feature, &mut record, records);
        } else if feature.second_geometry.is_some() {
            record.unchecked.insert(Unchecked::OtherBoxes);
        }
        if self.audits {
            let (frame, written) = stored_bbox(feature.bbox.clone());
            record.frame = Some(Frame::Own(frame));
            record.written = self.grows.then_some(written);
        }
        records.push(record)
    }

    /// A feature with no geometry may have a place all the same.
    #[cold]
    fn read_without_geometry(&self, feature: &Feature, record: &mut Record, records: &mut Records) {
        if let Some(name) = &feature.second_geometry {
            record.inner = Err(Problem::unknown_kind(name));
            return;
        }
        let values =
            feature.bbox.clone().and_then(|mut json| json.values().ok()).unwrap_or_default();
        if values.is_empty() || self.audits {
            return;
        }
        if values.len() == 6 {
            record.unchecked.insert(Unchecked::Z);
        }
        let cells = four_of(Role::Inner, values, BoxFormat::Xyxy, |cell| cell.0);
        let inner =
            cells.and_then(|cells| BoxFormat::Xyxy.read(Role::Inner, &cells.map(|cell| cell.0)));
        record.inner = inner.map(Some);
        records.common.other_readings.insert("the bbox of a feature that has none".into());
    }

    #[inline]
    fn read<'a>(&self, json: &mut Cursor<'a>) -> Step<Feature<'a>> {
        let mut feature = Feature {
            shape: Shape::new(self.rectangles),
            id: Text::default(),
            id_property: Text::default(),
            bbox: None,
            properties: None,
            second_geometry: None,
        };
        if json.peek() != b'{' {
            return geometry::read(json, &mut feature.shape, 0).map(|()| feature);
        }
        let id_key = self.id.as_deref().unwrap_or(b"id");
        // The record may be a geometry itself, and a feature may have foreign members of those names.
        let mut own = Members::default();
        let mut own_shape = Shape::new(self.rectangles);
        let mut has_geometry = false;
        json.members(|json, key| match key {
            b"geometry" => {
                has_geometry = true;
                geometry::read(json, &mut feature.shape, 0)
            }
            b"properties" if json.peek() == b'{' => {
                feature.properties = Some((json.at..json.at).into());
                json.members(|json, key| {
                    let value = json.text()?;
                    if key.eq_ignore_ascii_case(id_key) {
                        feature.id_property = value;
                    }
                    Ok(())
                })
            }
            b"bbox" => {
                feature.bbox = Some(json.clone());
                json.skip().map(drop)
            }
            _ if key == id_key => json.text().map(|id| feature.id = id),
            b"type" | b"coordinates" | b"geometries" => own.read(json, key, &mut own_shape, 0),
            _ => {
                let value = json.skip()?;
                if memchr::memmem::find(value, b"\"coordinates\"").is_some() {
                    feature.second_geometry = Some(key.into());
                }
                Ok(())
            }
        })?;
        match own.kind {
            _ if has_geometry && own_shape.envelope() != Ok(None) => {
                feature.second_geometry = Some(b"coordinates".into());
            }
            _ if has_geometry => {}
            b"\"Feature\"" if feature.bbox.is_some() => {}
            b"\"Feature\"" => {
                feature.shape.reject(Code::Missing, "is missing; add it, or write null")
            }
            _ => {
                own.finish(&mut own_shape);
                feature.shape = own_shape;
            }
        }
        Ok(feature)
    }
}

fn stored_bbox(bbox: Option<Cursor>) -> (Parsed, WrittenBox) {
    let values = bbox.and_then(|mut json| json.values().ok()).filter(|values| !values.is_empty());
    let cells = values
        .ok_or_else(Problem::no_stored_bbox)
        .and_then(|values| four_of(Role::Outer, values, BoxFormat::Xyxy, |cell| cell.0));
    let spans = cells.as_ref().map(|cells| cells.each_ref().map(|cell| cell.1)).unwrap_or_default();
    let frame =
        cells.and_then(|cells| BoxFormat::Xyxy.read(Role::Outer, &cells.map(|cell| cell.0)));
    (frame, WrittenBox { spans, ..WrittenBox::default() })
}
