//! What the first records of a JSON file show of how to read it.

use super::enclosing::{Enclosing, objects_around};
use super::fields::Fields;
use super::finder::Finder;
use super::keys::Reach;
use super::lists::{Held, Steering};
use super::objects::{image_of, list_name, skip_to_value};
use super::setting::Setting;
use super::walk::{Around, Verdict, Walk};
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
    pub held: Held,
}

/// A record's own fields, and the objects around it.
type Sampled = (Fields, Enclosing);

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
                Ok(()) => records.push((fields, Enclosing::default())),
            }
            json.eat(b',');
        }
        Self::of(&records, head, "", request)
    }

    /// Samples the first records that the keys lead to. With `looks_around`, they see what encloses them.
    pub fn of_keyed(
        head: &[u8],
        keys: &[String],
        looks_around: bool,
        request: &Request,
    ) -> Result<Option<Self>> {
        let chunk = walk_head(head, Steering::by_keys(keys, request).for_sample());
        let mut finder = Finder::new(request);
        let mut lists = chunk.lists.iter().filter(|list| !list.items.is_empty()).peekable();
        let Some(&first) = lists.peek() else { return Ok(None) };
        let mut found = Vec::new();
        let mut held = Held::default();
        for list in lists.take(MOST_RECORDS) {
            // A file's own object may be too large to be seen whole, and begin with its image all the same.
            let root = Span::from(0..head.len());
            let owner = list.owner.or((list.path.len() == 1).then_some(root));
            let image = image_of(&List { owner, ..list.clone() }, head);
            held.owners |= !image.values.is_empty();
            for item in chunk.items[list.items.clone()].iter().take(MOST_RECORDS - found.len()) {
                let json = Cursor::new(head, item.start());
                let Some(mut fields) = read(json, list, keys, &mut finder, request) else {
                    continue;
                };
                fields.extend(&image);
                found.push((fields, list));
            }
        }
        if looks_around {
            held.from_depth = depth_to_hold(&found, head, request);
        }
        let mut enclosing = Enclosing::default();
        let with_enclosing = |(fields, list): (Fields, &List)| {
            enclosing.move_to(head, &objects_around(list, held.from_depth));
            (fields, enclosing.clone())
        };
        let records: Vec<_> = found.into_iter().map(with_enclosing).collect();
        let sample = Self::of(&records, head, list_name(first), request)?;
        Ok(sample.map(|sample| Self { held, ..sample }))
    }

    fn of(records: &[Sampled], text: &[u8], list: &str, request: &Request) -> Result<Option<Self>> {
        let mut plans = records.iter().map(|it| Ok((it.1.plan(&it.0, request)?, it)));
        let found: Option<Result<_>> = plans.clone().find(Result::is_ok).or_else(|| plans.next());
        let Some((mut plan, first)) = found.transpose()? else { return Ok(None) };
        let mut alike = Vec::new();
        for (own, enclosing) in records {
            if own.names == first.0.names && enclosing.names == first.1.names {
                let mut fields = own.clone();
                fields.values.extend(enclosing.values());
                alike.push(fields);
            }
        }
        let rows: Vec<_> = alike.iter().map(|fields| fields.row(text)).collect();
        let habits = plan.learn_from(&rows, list, request)?;
        Ok(Some(Self { plan, habits, held: Held::default() }))
    }
}

/// The fields of what the cutter has given as an item of this list. `None` if it is no sound record.
fn read(
    mut json: Cursor,
    list: &List,
    keys: &[String],
    finder: &mut Finder,
    request: &Request,
) -> Option<Fields> {
    skip_to_value(&mut json, list).ok()?;
    let mut fields = Fields::new(request);
    let reach = Reach::of(keys, &list.path);
    if !reach.is_deep || reach.is_pointed_at() {
        return fields.read(&mut json).ok().map(|()| fields);
    }
    let is_lone = Setting::of_tag(list.tag).is_lone();
    let path = if is_lone { &list.path[..] } else { &[Key::Item(0)] };
    let verdict = Walk::new(finder, keys, path).decide(&json, reach, Around::nothing(true));
    let Ok(Verdict::Record(holder)) = verdict else { return None };
    let read =
        if holder.is_shallow { fields.read_shallow(&mut json) } else { fields.read(&mut json) };
    read.ok().map(|()| fields)
}

/// The depth in the document of the furthest object of which these records need a field.
fn depth_to_hold(records: &[(Fields, &List)], head: &[u8], request: &Request) -> Option<usize> {
    let mut enclosing = Enclosing::default();
    let first_of_each_list = records.chunk_by(|a, b| a.1.serial == b.1.serial).map(|it| &it[0]);
    let depth = |(fields, list): &(Fields, &List)| {
        enclosing.move_to(head, &objects_around(list, Some(0)));
        let start = enclosing.furthest_needed(fields, request)?;
        list.enclosing.iter().find(|it| it.start == start).map(|it| it.depth)
    };
    first_of_each_list.filter_map(depth).min()
}
