//! Rows whose boxes are in lists, at any depth. Each box is a record, and sees its own item of each list
//! beside it, and the fields of all that encloses it.
//!
//! Where the boxes are is known by now, as one key. A [`RowReader`] follows that key through each row:
//! first to learn from a sample how the rows are read, and then to read them.

mod items;
mod plans;
mod reader;
mod sample;
mod shape;

use std::sync::Mutex;

use plans::Learnt;
pub use reader::RowReader;

use super::fields::{Fields, Object};
use super::finder::{Finder, Items};
use crate::decode::json::cursor::Cursor;
use crate::decode::table::beside::Lengths;
use crate::decode::table::conventions::Habits;
use crate::decode::table::plan::Plan;
use crate::model::{FileInfo, Records, Result};
use crate::value::Request;

/// How the rows of one file are read.
pub struct Reading {
    request: Request,
    /// The way from a row to its lists of boxes, as `--key` spells it.
    key: String,
    /// What stands before that in a key that starts at the document.
    prefix: String,
    lengths: Lengths,
    habits: Habits,
    /// The plan for the file's first records. It is `None` only while that is being found.
    usual: Option<Plan>,
    /// What the readers of earlier chunks have worked out, for those of later ones to take over.
    learnt: Mutex<Vec<Learnt>>,
}

/// Whether this text is a list of boxes, and not one shape.
pub fn is_list_of_boxes(text: &[u8], request: &Request) -> bool {
    let list = Cursor::new(text, 0);
    text.starts_with(b"[")
        && !crate::decode::geometry::points::is_list(text, 1)
        && matches!(Finder::new(request).items(list), Ok(Items::Boxes))
}

impl Reading {
    /// `None` unless the key leads to lists of boxes in these rows, and to nothing else.
    pub fn learn(
        text: &[u8],
        rows: &[Fields],
        key: &str,
        prefix: String,
        request: &Request,
    ) -> Result<Option<Self>> {
        let mut reading = Self {
            request: request.clone(),
            key: key.to_owned(),
            prefix,
            lengths: Lengths::new(request.read.beside.as_ref()),
            habits: Habits::default(),
            usual: None,
            learnt: Mutex::default(),
        };
        // Which lists run beside the boxes decides which fields the boxes have, so that comes first.
        let Some(sample) = RowReader::new(&reading, text, &mut Records::default()).sample(rows)
        else {
            return Ok(None);
        };
        reading.lengths = sample.lengths;
        reading.lengths.refuse_unknown()?;
        let Some(sample) = RowReader::new(&reading, text, &mut Records::default()).sample(rows)
        else {
            return Ok(None);
        };
        let (Some(plan), false) = (sample.plan, sample.has_strays) else { return Ok(None) };
        let mut plan = plan?;
        let records: Vec<_> =
            sample.records.iter().map(|values| Object::new(text, values)).collect();
        reading.habits = plan.learn_from(&records, reading.list_name(), request)?;
        reading.usual = Some(plan);
        Ok(Some(reading))
    }

    fn list_name(&self) -> &str {
        self.key.rsplit('.').next().unwrap_or_default()
    }

    pub fn info(&self) -> FileInfo {
        let info = self.usual.as_ref().map(|plan| plan.info(&self.request)).unwrap_or_default();
        FileInfo { beside: Some(self.lengths.names_beside()), ..info }
    }
}
