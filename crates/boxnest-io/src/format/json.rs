//! Plain JSON and JSON Lines: objects whose fields are named as a table's columns are.

use boxnest::Role;

use super::geojson;

use crate::decode::geometry::shape::Shape;
use crate::decode::geometry::wkt;
use crate::decode::json::cursor::{Cursor, Step, Syntax};
use crate::decode::json::records::{Layout, first_members};
use crate::decode::table::plan::Plan;
use crate::decode::table::rows::{Row, Wanted, key_of};
use crate::format::interface::{Format, Probe};
use crate::model::{
    Chunk, Code, Decoder, Error, Escape, FileInfo, Problem, Reader, Records, Result, Span, Text,
    limits,
};
use crate::source::Input;
use crate::value::{Request, Value, number, values_in};

pub const FORMAT: Format = Format {
    name: "json",
    extensions: &["json", "jsonl", "ndjson"],
    claims,
    open,
    ..Format::DEFAULT
};

/// The records that are searched for the first box, and the shapes of record that are remembered.
const SAMPLE: usize = 100;

fn claims(probe: &Probe) -> bool {
    let mut json = Cursor::at_start(probe.head);
    // A title such as "[draft] zones" above a table is no array.
    let opens_list = json.eat(b'[')
        && (b"{[]".contains(&json.peek()) || json.number().is_some_and(|_| json.peek() == b','));
    FORMAT.extensions.contains(&probe.extension) || !probe.members.is_empty() || opens_list
}

fn open(mut input: Input, request: &Request) -> Result<Reader> {
    let (list, first) = find_records(&input.window, request);
    let layout = Layout::of(&mut input, &list)?;
    let (plan, is_map) = match first {
        Some(first) => first.map(|(plan, is_map)| (Some(plan), is_map))?,
        None => (None, false),
    };
    let info = plan
        .map_or(FileInfo { has_frames: true, has_boxes: true, ..FileInfo::default() }, |plan| {
            plan.info()
        });
    let cutter = layout.cutter(input);
    Ok(Reader {
        cutter,
        decoder: Box::new(Objects { layout, request: request.clone(), is_map }),
        info,
    })
}

type First = Option<Result<(Plan, bool)>>;

/// The name of the list that holds the records, if they are wrapped, and the plan of the first.
fn find_records(head: &[u8], request: &Request) -> (Vec<u8>, First) {
    let mut json = Cursor::at_start(head);
    let is_wrapped = json.peek() == b'{';
    if is_wrapped {
        for (name, mut list) in first_members(head) {
            let holds_records = list.eat(b'[') && b"{[".contains(&list.peek());
            if let Some(first @ Ok(_)) = holds_records.then(|| first_plan(list, request)).flatten()
            {
                // A line of JSON Lines that has a box of its own is a record, whatever it lists.
                if first_plan(json.clone(), request).is_none_or(|own| own.is_err()) {
                    return (name, Some(first));
                }
            }
        }
    }
    let mut inside = json.clone();
    let is_list = inside.eat(b'[') && inside.clone().number().is_none();
    // No name in JSON has an unescaped quote, so this one matches no list.
    (b"\"".into(), first_plan(if is_list { inside } else { json }, request))
}

/// `None` if the head holds no whole record.
fn first_plan(mut json: Cursor, request: &Request) -> First {
    let (mut fields, mut first) = (Fields::default(), None);
    for _ in 0..SAMPLE {
        match fields.read(&mut json) {
            Err(syntax @ Syntax::TooDeep(_)) => return Some(Err(syntax.into_error(0))),
            Err(_) => break,
            Ok(()) => json.eat(b','),
        };
        match Plan::new(fields.names(), request) {
            Ok(mut plan) => {
                let is_map = plan.orient(&[Object { text: json.text, values: &fields.values }]);
                return Some(Ok((plan, is_map)));
            }
            Err(error) => first.get_or_insert(Err(error.into())),
        };
    }
    first
}

/// A record's values, with those of its nested objects as `parent.name`.
#[derive(Default)]
struct Fields {
    /// Each followed by a zero.
    names: Vec<u8>,
    values: Vec<Span>,
}

impl Fields {
    fn read(&mut self, json: &mut Cursor) -> Step<()> {
        self.names.clear();
        self.values.clear();
        if json.peek() == b'{' {
            self.read_object(json, b"", 0)
        } else {
            self.read_value(json, &[b"bbox"])
        }
    }

    fn read_object(&mut self, json: &mut Cursor, prefix: &[u8], depth: usize) -> Step<()> {
        json.members(|json, key| {
            let is_nested =
                json.peek() == b'{' && depth < 2 && !key.starts_with(b"geom") && key.len() < 200;
            match is_nested {
                true => self.read_object(json, &[prefix, key, b"."].concat(), depth + 1),
                false => self.read_value(json, &[prefix, key]),
            }
        })
    }

    fn read_value(&mut self, json: &mut Cursor, name: &[&[u8]]) -> Step<()> {
        let value = json.text()?.span;
        if self.values.len() <= limits::COLUMNS {
            name.iter().for_each(|part| self.names.extend(part.iter().map(|&byte| byte.max(1))));
            self.names.push(0);
            self.values.push(value);
        }
        Ok(())
    }

    fn names(&self) -> Vec<String> {
        let names = self.names.split(|&byte| byte == 0).take(self.values.len());
        names.map(|name| String::from_utf8_lossy(name).into()).collect()
    }
}

struct Objects {
    layout: Layout,
    request: Request,
    /// Whether a field called top is the greater y.
    is_map: bool,
}

impl Decoder for Objects {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let wanted = Wanted::of(&self.request);
        let fields = std::cell::RefCell::new(Fields::default());
        let mut plans: Vec<(Vec<u8>, Result<Plan>)> = Vec::new();
        self.layout.each_record(
            chunk,
            |json| fields.borrow_mut().read(json),
            |span, read| {
                let fields = fields.borrow();
                if fields.values.len() > limits::COLUMNS {
                    let why =
                        format!("a record has more than the limit of {} fields", limits::COLUMNS);
                    return Err(Error::new(why).at(span.start()));
                }
                let plan = read.and_then(|()| {
                    let known = plans
                        .iter()
                        .position(|(names, _)| *names == fields.names)
                        .unwrap_or_else(|| {
                            plans.truncate(SAMPLE);
                            plans.push((fields.names.clone(), self.plan(&fields)));
                            plans.len() - 1
                        });
                    let no_box =
                        |error| Problem::of_record(Code::Missing, Role::Inner, "box", error);
                    plans[known].1.as_ref().map_err(no_box)
                });
                match plan {
                    Ok(plan) => plan.push(
                        &Object { text: &chunk.text, values: &fields.values },
                        span,
                        wanted,
                        records,
                    )?,
                    Err(problems) => Plan::push_broken(span, problems, wanted, records),
                }
                Ok(())
            },
        )
    }
}

impl Objects {
    fn plan(&self, fields: &Fields) -> Result<Plan> {
        // A record that lacks the id which others have is still checked.
        let without_id = || Plan::new(fields.names(), &self.request.with(|read| read.id = None));
        let mut plan = Plan::new(fields.names(), &self.request).or_else(|_| without_id())?;
        plan.top_and_bottom().filter(|_| self.is_map).for_each(|columns| columns.swap(1, 3));
        Ok(plan)
    }
}

struct Object<'a> {
    text: &'a [u8],
    values: &'a [Span],
}

impl Object<'_> {
    fn at(&self, column: usize) -> Cursor<'_> {
        Cursor::new(self.text, self.values[column].start())
    }
}

impl Row for Object<'_> {
    fn plain_number(&self, column: usize) -> Option<f64> {
        number::prefix(self.text, self.values[column].start()).map(|(value, _)| value)
    }

    fn value(&self, column: usize) -> (Value, Span) {
        self.at(column).value().unwrap_or_default()
    }

    fn values(&self, column: usize) -> Vec<(Value, Span)> {
        let [b'"', inside @ .., b'"'] = self.values[column].of(self.text) else {
            return self.at(column).values().unwrap_or_default();
        };
        values_in(self.text, inside)
    }

    fn geometry(&self, column: usize, shape: &mut Shape) -> Result<()> {
        match self.values[column].of(self.text) {
            [b'"', wkt @ .., b'"'] => Ok(wkt::read(wkt, shape)?),
            _ => geojson::geometry::read_text(&mut self.at(column), shape),
        }
    }

    fn text(&self, column: usize, _: &mut Records) -> Text {
        Text::new(self.values[column], Escape::Json)
    }

    fn key(&self, column: usize) -> u64 {
        key_of(self.values[column].of(self.text))
    }
}
