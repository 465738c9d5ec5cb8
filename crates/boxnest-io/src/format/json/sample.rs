//! What the first records of a JSON file show of how to read it.

use super::fields::Fields;
use super::finder::Finder;
use super::keys::Reach;
use super::lists::{Keyed, Setting};
use super::objects::{image_of, list_name, skip_to_value};
use crate::decode::json::cursor::{Cursor, Syntax};
use crate::decode::json::walker::walk_head;
use crate::decode::table::conventions::Habits;
use crate::decode::table::plan::Plan;
use crate::model::{Key, List, Result, Span};
use crate::value::Request;

const MOST_RECORDS: usize = 100;

pub struct Sample {
    pub plan: Plan,
    pub habits: Habits,
    /// Whether the object around their list describes their image.
    pub has_image: bool,
}

/// Each gives `None` if no whole record can be seen.
impl Sample {
    /// Samples the file's own values, or the items of its array.
    pub fn of_top(head: &[u8], request: &Request) -> Result<Option<Self>> {
        let mut json = Cursor::at_start(head);
        let mut inside = json.clone();
        if inside.eat(b'[') && inside.clone().number().is_none() {
            json = inside;
        }
        let mut records = Vec::new();
        while records.len() < MOST_RECORDS {
            let mut fields = Fields::new(request);
            match fields.read(&mut json) {
                Err(syntax @ Syntax::TooDeep(_)) => return Err(syntax.into_error(0)),
                Err(_) => break,
                Ok(()) => records.push(fields),
            }
            json.eat(b',');
        }
        Self::of(&records, head, "", request)
    }

    /// Samples the first records that the keys lead to.
    pub fn of_keyed(head: &[u8], keys: &[String], request: &Request) -> Result<Option<Self>> {
        let chunk = walk_head(head, Keyed::new(keys, request));
        let mut finder = Finder::new(request);
        let mut lists = chunk.lists.iter().filter(|list| !list.items.is_empty()).peekable();
        let Some(&first) = lists.peek() else { return Ok(None) };
        let mut records = Vec::new();
        let mut has_image = false;
        for list in lists.take(MOST_RECORDS) {
            // A file's own object may be too large to be seen whole, and begin with its image all the same.
            let root = Span::from(Cursor::at_start(head).at..head.len());
            let owner = list.owner.or((list.path.len() == 1).then_some(root));
            let image = image_of(&List { owner, ..list.clone() }, head);
            has_image |= !image.values.is_empty();
            let reach = Reach::of(keys, &list.path);
            let is_deep = reach.is_deep && !reach.is_pointed_at();
            let is_lone = Setting::of_tag(list.tag).is_lone();
            for item in chunk.items[list.items.clone()].iter().take(MOST_RECORDS - records.len()) {
                let mut json = Cursor::new(head, item.start());
                let _ = skip_to_value(&mut json, list);
                let path = if is_lone { &list.path[..] } else { &[Key::Item(0)] };
                let holder = finder.holder(json.clone(), path, true).ok().flatten();
                let mut fields = Fields::new(request);
                let read = match holder {
                    None if is_deep => continue,
                    Some(holder) if is_deep && holder.is_shallow => fields.read_shallow(&mut json),
                    _ => fields.read(&mut json),
                };
                fields.extend(&image);
                records.extend(read.is_ok().then_some(fields));
            }
        }
        let sample = Self::of(&records, head, list_name(first), request)?;
        Ok(sample.map(|sample| Self { has_image, ..sample }))
    }

    fn of(records: &[Fields], text: &[u8], list: &str, request: &Request) -> Result<Option<Self>> {
        let mut plans =
            records.iter().map(|fields| Ok((Plan::new(fields.names(), request)?, fields)));
        let found: Option<Result<_>> = plans.clone().find(Result::is_ok).or_else(|| plans.next());
        let Some((mut plan, first)) = found.transpose()? else { return Ok(None) };
        let alike = records.iter().filter(|fields| fields.names == first.names);
        let rows: Vec<_> = alike.map(|fields| fields.row(text)).collect();
        let habits = plan.learn_from(&rows, list, request)?;
        Ok(Some(Self { plan, habits, has_image: false }))
    }
}
