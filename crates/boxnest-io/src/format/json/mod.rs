//! Plain JSON and JSON Lines: objects whose fields are named as a table's columns are.

mod fields;
mod lists;
mod twins;

use std::cell::RefCell;

use crate::decode::json::cursor::{Cursor, Syntax};
use crate::decode::json::records::{Layout, each_of, second_line_is_a_record};
use crate::decode::json::walker::{Key, walk_head};
use crate::decode::table::conventions::{CREATE_ML, Habits};
use crate::decode::table::plan::Plan;
use crate::decode::table::rows::Wanted;
use crate::format::interface::{Format, Probe};
use crate::model::{
    Chunk, Code, Decoder, Error, FileInfo, List, Offer, Problem, Reader, Record, Records, Result,
    Rewriting, Span, Unchecked, limits,
};
use crate::source::{Input, Purpose};
use crate::value::Request;
use boxnest::Role;
use fields::{Fields, Object};
use lists::{EveryList, Finder, Keyed, keys_to, lie_deeper};

pub const FORMAT: Format = Format {
    name: "json",
    extensions: &["json", "jsonl", "ndjson"],
    claims,
    is_aside,
    open,
    ..Format::DEFAULT
};

/// The records that show how the file is to be read, and the shapes of record that are remembered.
const SAMPLE: usize = 100;

fn claims(probe: &Probe) -> bool {
    let mut json = Cursor::at_start(probe.head);
    // A title such as "[draft] zones" above a table is no array.
    let opens_list = json.eat(b'[')
        && (b"{[]".contains(&json.peek()) || json.number().is_some_and(|_| json.peek() == b','));
    FORMAT.extensions.contains(&probe.extension) || !probe.members.is_empty() || opens_list
}

/// The results of a scan.
fn is_aside(probe: &Probe, _: Purpose) -> bool {
    probe.head.starts_with(b"{\"type\":\"record\",\"file\":")
}

fn open(mut input: Input, request: &Request) -> Result<Reader> {
    let mut finder = Finder::new(request);
    let mut keys = request.read.key.clone();
    let (own, ways) = loop {
        let mut json = Cursor::at_start(&input.window);
        let own = own_sample(json.clone(), request);
        let ways = finder.search(&[], json.clone());
        // The boxes may come after a long list of something else.
        let is_cut = json.peek() == b'{' && matches!(json.skip_unchecked(), Err(Syntax::Ended));
        if input.ended || !is_cut || !ways.is_empty() || second_line_is_a_record(&input.window) {
            break (own, ways);
        }
        input.grow()?;
    };
    let in_lists = |keys: &[String]| list_sample(&input.window, keys, request);
    let all_keys = keys_to(ways.clone());
    let is_array = Cursor::at_start(&input.window).peek() == b'[';
    let has_own_box = own.as_ref().is_some_and(|own| {
        let is_list = |plan: &Plan| {
            ways.iter().any(|way| Key::spell(way) == plan.names[plan.inner.columns()[0]])
        };
        own.as_ref().is_ok_and(|own| {
            is_array || ways.is_empty() || !(own.plan.is_outline || is_list(&own.plan))
        })
    });
    let has_lists = !keys.is_empty() || (!has_own_box && ways.iter().any(|way| !way.is_empty()));
    let sample =
        if has_lists { in_lists(if keys.is_empty() { &all_keys } else { &keys }) } else { own };
    let sample = sample.transpose()?;
    if has_lists && keys.is_empty() && (is_array || ways.iter().any(|way| way.len() > 1)) {
        if !sample.as_ref().is_some_and(|it| it.plan.conventions.contains(&CREATE_ML)) {
            return Err(lie_deeper(ways));
        }
        keys.clone_from(&all_keys);
    }

    let layout = if has_lists { Layout::Lists } else { Layout::of(&mut input, None)? };
    let unknown = || FileInfo {
        inner: "each record's own fields".into(),
        outer: "its outer".into(),
        offers: vec![Offer::OwnOuters, Offer::StoredBboxes, Offer::Clipping],
        ..FileInfo::default()
    };
    let info = FileInfo {
        rewriting: Rewriting::Text(Box::new(twins::TwinGuard::default())),
        is_lines: layout.is_lines(),
        ..sample.as_ref().map_or_else(unknown, |it| it.plan.info(request))
    };
    let (habits, needs_owners) = sample.map(|it| (it.habits, it.has_image)).unwrap_or_default();
    let cutter = match keys.is_empty() {
        true => layout.cutter(input, EveryList::new(request, needs_owners)),
        false => layout.cutter(input, Keyed::new(keys, all_keys, needs_owners)),
    };
    Ok(Reader {
        cutter,
        decoder: Box::new(Objects { layout, request: request.clone(), habits }),
        info,
    })
}

/// What the first records show.
struct Sample {
    plan: Plan,
    habits: Habits,
    /// Whether the object around their list describes their image.
    has_image: bool,
}

/// Of the file's own values, or the items of its array.
fn own_sample(json: Cursor, request: &Request) -> Option<Result<Sample>> {
    let mut inside = json.clone();
    let is_list = inside.eat(b'[') && inside.clone().number().is_none();
    sample(if is_list { inside } else { json }, &Fields::default(), "", request)
}

/// Of the first list that one of the keys leads to and that has a record.
fn list_sample(head: &[u8], keys: &[String], request: &Request) -> Option<Result<Sample>> {
    let chunk = walk_head(head, Keyed::new(keys.into(), Vec::new(), false));
    chunk.lists.iter().find_map(|list| {
        // A file's own object may be too large to be seen whole, and begin with its image all the same.
        let root =
            (!list.key.contains('.')).then(|| Span::from(Cursor::at_start(head).at..head.len()));
        let list = &List { owner: list.owner.or(root), ..list.clone() };
        let first = chunk.items[list.items.clone()].first()?;
        sample(Cursor::new(head, first.start()), &image_of(list, head), list_name(list), request)
    })
}

fn image_of(list: &List, text: &[u8]) -> Fields {
    list.owner
        .map(|owner| Fields::of_image(&mut Cursor::new(text, owner.start())))
        .unwrap_or_default()
}

fn list_name(list: &List) -> &str {
    list.key.rsplit('.').next().unwrap_or_default()
}

/// `None` if no whole record can be seen.
fn sample(
    mut json: Cursor,
    image: &Fields,
    list: &str,
    request: &Request,
) -> Option<Result<Sample>> {
    let mut records = Vec::new();
    while records.len() < SAMPLE {
        let mut fields = Fields::default();
        match fields.read(&mut json) {
            Err(syntax @ Syntax::TooDeep(_)) => return Some(Err(syntax.into_error(0))),
            Err(_) => break,
            Ok(()) => json.eat(b','),
        };
        fields.extend(image);
        records.push(fields);
    }
    let mut plans = records.iter().map(|fields| Ok((Plan::new(fields.names(), request)?, fields)));
    let found = plans.clone().find(Result::is_ok).or_else(|| plans.next())?;
    Some(found.map(|(mut plan, first)| {
        let alike = records.iter().filter(|fields| fields.names == first.names);
        let rows: Vec<_> =
            alike.map(|fields| Object { text: json.text, values: &fields.values }).collect();
        let habits = plan.habits(&rows);
        plan.follow_conventions(habits, list, request);
        Sample { plan, habits, has_image: !image.values.is_empty() }
    }))
}

struct Objects {
    layout: Layout,
    request: Request,
    habits: Habits,
}

impl Decoder for Objects {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let spans = self.layout.spans(chunk);
        let all = [List { items: 0..spans.len(), ..List::default() }];
        let mut plans = Vec::new();
        let mut finder = Finder::new(&self.request);
        for list in if self.layout == Layout::Lists { &chunk.lists[..] } else { &all } {
            let fields = RefCell::new(Fields::default());
            let image = image_of(list, &chunk.text);
            let read = |json: &mut Cursor| fields.borrow_mut().read(json);
            each_of(chunk, &spans[list.items.clone()], read, |span, read| {
                let mut fields = fields.borrow_mut();
                let wanted = Wanted::of(&self.request);
                if fields.values.len() > limits::COLUMNS {
                    let why =
                        format!("a record has more than the limit of {} fields", limits::COLUMNS);
                    return Err(Error::new(why).at(span.start()));
                }
                fields.extend(&image);
                match read.and_then(|()| self.plan(&fields, list_name(list), &mut plans)) {
                    Ok(plan) => {
                        self.note_nested(&mut finder, plan, &fields, list, &chunk.text, records);
                        plan.push(
                            &Object { text: &chunk.text, values: &fields.values },
                            span,
                            wanted,
                            records,
                        )?;
                    }
                    Err(problems) => drop(records.push(Record::new(span, Err(problems)))),
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// The plan for the records that have these names, in a list of this name.
type Known<'a> = (Vec<u8>, &'a str, Result<Plan>);

impl Objects {
    fn plan<'a, 'b>(
        &self,
        fields: &Fields,
        list: &'a str,
        plans: &'b mut Vec<Known<'a>>,
    ) -> Result<&'b Plan, Vec<Problem>> {
        let known = plans.iter().position(|known| known.0 == fields.names && known.1 == list);
        let known = known.unwrap_or_else(|| {
            // A record that lacks the id which others have is still checked.
            let without_id =
                |_| Plan::new(fields.names(), &self.request.with(|read| read.id = None));
            let mut plan = Plan::new(fields.names(), &self.request).or_else(without_id);
            plan.iter_mut()
                .for_each(|plan| plan.follow_conventions(self.habits, list, &self.request));
            plans.truncate(SAMPLE);
            plans.push((fields.names.clone(), list, plan.map_err(Error::from)));
            plans.len() - 1
        });
        plans[known]
            .2
            .as_ref()
            .map_err(|why| Problem::of_record(Code::Missing, Role::Inner, "box", why))
    }

    fn note_nested(
        &self,
        finder: &mut Finder,
        plan: &Plan,
        fields: &Fields,
        list: &List,
        text: &[u8],
        records: &mut Records,
    ) {
        for (column, value) in fields.values.iter().enumerate() {
            let [b'[' | b'{', inside @ ..] = value.of(text) else { continue };
            if records.common.nested_key.is_some()
                || plan.box_columns().any(|own| own == column)
                || memchr::memchr2(b'[', b'{', inside).is_none()
            {
                continue;
            }
            let mut way =
                Vec::from_iter((!list.key.is_empty()).then(|| Key::Name(list.key.clone())));
            way.extend((self.layout == Layout::Lists).then_some(Key::Item(0)));
            way.push(Key::Name(plan.names[column].clone()));
            records.common.nested_key =
                keys_to(finder.search(&way, Cursor::new(text, value.start()))).into_iter().next();
            if records.common.nested_key.is_some() {
                records.common.unchecked.insert(Unchecked::Nested);
            }
        }
    }
}
