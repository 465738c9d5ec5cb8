//! Writes each feature's verdict into its properties, and keeps a collection's count and bbox true.

use std::fmt::Write;

use crate::decode::json::cursor::{Cursor, Step};
use crate::decode::json::editor::LIST_MARKS;
use crate::model::{
    Chunk, Edit, Editor, Error, ListMarks, Records, Restate, Result, STAMP_FIELDS, Share, Span,
    Stamp, StampValue, message, stamp_field,
};
use crate::value::Number;

pub struct FeatureEditor {
    pub when_emptied: &'static str,
}

impl Editor for FeatureEditor {
    fn list_marks(&self) -> Option<ListMarks> {
        Some(LIST_MARKS)
    }

    fn when_emptied(&self) -> &'static str {
        self.when_emptied
    }

    fn summaries(&self) -> Option<Restate> {
        Some(restate)
    }

    fn stamp(&self, chunk: &Chunk, records: &Records, stamps: &[Stamp]) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for (span, stamp) in records.spans.iter().zip(stamps) {
            let mut json = Cursor::new(&chunk.text[..span.end()], span.start());
            json.eat(b',');
            let before = edits.len();
            match edit_feature(&mut json, &stamp.values().map(spell), &mut edits) {
                Ok(true) => {}
                Ok(false) => {
                    let why = message!(
                        "`--mark` writes into the properties of features, and this record has no place for them; convert the file with ogr2ogr out.geojson FILE"
                    );
                    return Err(Error::new(why).at(span.start()));
                }
                // A record that is not JSON has been reported as invalid, and stays as it is.
                Err(_) => edits.truncate(before),
            }
        }
        Ok(edits)
    }
}

/// `old` is a count, or the whole member `bbox`, which would say where dropped features lay.
fn restate(old: &str, share: &Share) -> String {
    let Some((name, _)) = old.split_once('[') else { return share.written.to_string() };
    match share.extent {
        _ if share.is_all() => old.into(),
        Some(extent) => format!("{name}[{}]", extent.map(|it| Number(it).to_string()).join(", ")),
        None if name.trim_start().starts_with(',') => String::new(),
        // The comma after a first member is not part of it, and so must have something before it.
        None => format!("{name}null"),
    }
}

fn spell(value: StampValue) -> String {
    match value {
        StampValue::Text(text) => serde_json::Value::from(text).to_string(),
        // A whole number keeps its point, so that GDAL takes the field for a real number in every file.
        StampValue::Number(number) => serde_json::Value::from(number).to_string(),
    }
}

/// Returns false if the object at the cursor is no feature.
fn edit_feature(json: &mut Cursor, values: &[String; 5], edits: &mut Vec<Edit>) -> Step<bool> {
    let all = || format!("{{{}}}", members(values, [false; 5], true));
    let mut is_feature = false;
    let mut has_properties = false;
    let mut has_room = true;
    let mut last_end = 0;
    json.members(|json, key| {
        let is_properties = key == b"properties";
        has_properties |= is_properties;
        if is_properties && json.peek() == b'{' {
            edit_properties(json, values, edits)?;
        } else {
            json.peek();
            let start = json.at;
            json.skip_unchecked()?;
            let value = &json.text[start..json.at];
            is_feature |= key == b"geometry" || (key == b"type" && value == b"\"Feature\"");
            if is_properties {
                // PHP writes an empty object as an empty list.
                has_room &= value == b"null" || value == b"[]";
                edits.push(((start..json.at).into(), all()));
            }
        }
        last_end = json.at;
        Ok(())
    })?;
    if !has_properties {
        edits.push(((last_end..last_end).into(), format!(", \"properties\": {}", all())));
    }
    Ok(is_feature && has_room)
}

fn edit_properties(json: &mut Cursor, values: &[String; 5], edits: &mut Vec<Edit>) -> Step<()> {
    let inside = json.at + 1;
    let mut last_end = inside;
    let mut is_there = [false; 5];
    json.members(|json, key| {
        let old = json.skip()?;
        if let Some(nth) = stamp_field(key) {
            is_there[nth] = true;
            edits.push((Span::within(json.text, old), values[nth].clone()));
        }
        last_end = json.at;
        Ok(())
    })?;
    edits.push(((last_end..last_end).into(), members(values, is_there, last_end == inside)));
    Ok(())
}

/// The fields that are not there yet, each after a comma unless it is the first of its object.
fn members(values: &[String; 5], is_there: [bool; 5], are_first: bool) -> String {
    let mut text = String::new();
    for ((field, value), _) in
        STAMP_FIELDS.iter().zip(values).zip(is_there).filter(|(_, is_there)| !is_there)
    {
        let comma = if are_first && text.is_empty() { "" } else { ", " };
        // Writing to a string cannot fail.
        let _ = write!(text, "{comma}\"{}\": {value}", field.name);
    }
    text
}
