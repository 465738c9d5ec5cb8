//! Plain JSON and JSON Lines: objects whose fields are named as a table's columns are.

pub mod boxes_in_rows;
mod editor;
mod enclosing;
pub mod fields;
mod finder;
mod keys;
mod lists;
mod objects;
mod rows;
mod sample;
mod setting;
mod survey;
mod walk;

use std::cell::RefCell;

use crate::decode::json::cursor::{Cursor, Syntax};
use crate::decode::json::records::{Layout, second_line_is_a_record};
use crate::decode::table::conventions::CREATE_ML;
use crate::format::interface::{Format, Probe};
use crate::model::{FileInfo, Key, Offer, Reader, Result, Rewriting};
use crate::source::{Input, Purpose};
use crate::value::{Against, Request};
use finder::Finder;
use lists::Steering;
use objects::Objects;
use sample::Sample;
use survey::Survey;

pub const FORMAT: Format = Format {
    name: "json",
    extensions: &["json", "jsonl", "ndjson"],
    claims,
    is_aside,
    open,
    options: &["--key", "--columns", "--geometry", "--box-format", "--id", "--parts"],
    ..Format::DEFAULT
};

/// How much of a file is surveyed for the error that lists its places.
const SURVEYED_BYTES: usize = 16 << 20;

fn claims(probe: &Probe) -> bool {
    FORMAT.extensions.contains(&probe.extension) || starts_as_json(probe)
}

pub fn starts_as_json(probe: &Probe) -> bool {
    let mut json = Cursor::at_start(probe.head);
    // A title such as "[draft] zones" above a table is no array.
    let opens_list = json.eat(b'[')
        && (b"{[]".contains(&json.peek()) || json.number().is_some_and(|_| json.peek() == b','));
    !probe.members.is_empty() || opens_list
}

/// The results of a scan.
fn is_aside(probe: &Probe, _: Purpose) -> bool {
    probe.head.starts_with(b"{\"type\":\"record\",\"file\":")
}

/// Where a file's records are.
enum Route {
    /// They are its own values, or the items of its array.
    Top,
    /// They are in the lists that are members of its object.
    OwnLists,
    /// They are where these keys lead.
    Keys(Vec<String>),
}

fn open(input: Input, request: &Request) -> Result<Reader> {
    if request.against != Against::Parent {
        return open_as(input, request, false);
    }
    // Every level is read, and the outers come from the records themselves.
    let every_level = request.with(|read| read.key = vec![keys::EVERYWHERE.to_owned()]);
    let mut reader = open_as(input, &Request { against: Against::Given, ..every_level }, true)?;
    reader.info.offers.push(Offer::Nesting);
    Ok(reader)
}

fn open_as(mut input: Input, request: &Request, is_against_parents: bool) -> Result<Reader> {
    let survey = survey(&mut input, request)?;
    if let Some(rows) = rows::Rows::find(&mut input, &survey, request)? {
        return rows.open(input, request);
    }
    let Some(route) = route(&survey, &input.window, request) else {
        input.fill(SURVEYED_BYTES)?;
        return Err(survey_head(&input.window, request).refusal());
    };
    if !matches!(route, Route::Top) && !survey.has_several_documents {
        input.fill(rows::WHOLE_BYTES)?;
    }
    let of_keys = |keys| Sample::of_keyed(&input.window, keys, !is_against_parents, request);
    let own_keys = survey.keys();
    let sample = match &route {
        Route::Top => Sample::of_top(&input.window, request)?,
        Route::OwnLists => of_keys(&own_keys)?,
        Route::Keys(keys) => of_keys(keys)?,
    };
    let layout = if let Route::Top = route { Layout::of(&mut input, None)? } else { Layout::Lists };
    let is_one_document = input.extension() == "json" && !survey.has_several_documents;
    let is_lone_record = is_one_document && layout != Layout::Lists;
    let when_emptied = if is_lone_record { "[]\n" } else { "" };
    let info = FileInfo {
        rewriting: Rewriting::Text(Box::new(editor::Guard::new(when_emptied))),
        is_lines: layout.is_lines(),
        ..sample.as_ref().map_or_else(info_without_sample, |it| it.plan.info(request))
    };
    let habits = sample.as_ref().map(|it| it.habits).unwrap_or_default();
    let held = sample.map(|it| it.held).unwrap_or_default();
    let mut steering = match &route {
        Route::Keys(keys) => Steering::by_keys(keys, request),
        _ => Steering::to_own_lists(survey.has_several_documents, request),
    };
    steering.known = own_keys;
    steering.held = held;
    let cutter = layout.cutter(input, steering);
    let usual_reading = info.inner.to_string();
    let decoder = Box::new(Objects {
        layout,
        request: request.clone(),
        habits,
        usual_reading,
        held_from: held.from_depth,
        is_against_parents,
    });
    Ok(Reader { cutter, decoder, info })
}

fn info_without_sample() -> FileInfo {
    FileInfo {
        inner: "each record's own fields".into(),
        outer: "its outer".into(),
        offers: vec![Offer::OwnOuters, Offer::StoredBboxes, Offer::Clipping],
        ..FileInfo::default()
    }
}

/// Surveys the head of the file. The boxes may come after a long list of something else, so the head
/// grows until it shows some.
fn survey(input: &mut Input, request: &Request) -> Result<Survey> {
    loop {
        let survey = survey_head(&input.window, request);
        let mut json = Cursor::at_start(&input.window);
        let is_cut = json.peek() == b'{' && matches!(json.skip_unchecked(), Err(Syntax::Ended));
        let shows_lists = !survey.is_all_on_top();
        if input.ended || !is_cut || shows_lists || second_line_is_a_record(&input.window) {
            return Ok(survey);
        }
        input.grow()?;
    }
}

fn survey_head(head: &[u8], request: &Request) -> Survey {
    let mut survey = Survey::of_head(head, &mut Finder::new(request));
    if request.read.names_the_box() {
        survey.forget_nested();
    }
    survey
}

/// `None` if no one reading takes every box, so that the user must choose.
fn route(survey: &Survey, head: &[u8], request: &Request) -> Option<Route> {
    if !request.read.key.is_empty() {
        return Some(Route::Keys(request.read.key.clone()));
    }
    if survey.is_all_on_top() {
        return Some(Route::Top);
    }
    if survey.is_all_in_own_lists() {
        return Some(Route::OwnLists);
    }
    let keys = survey.keys();
    let sample = Sample::of_keyed(head, &keys, false, request).ok()??;
    let is_create_ml = keys.len() == 1 && sample.plan.conventions.contains(&CREATE_ML);
    is_create_ml.then_some(Route::Keys(keys))
}

/// Whether the value of a member that a named format does not define has a box anywhere in it.
#[cold]
pub fn holds_shape(name: &[u8], value: &[u8]) -> bool {
    thread_local!(static FINDER: RefCell<Finder> = RefCell::new(Finder::new(&Request::default())));
    if !value.iter().any(u8::is_ascii_digit) {
        return false;
    }
    let path = [Key::Item(0), Key::named(name)];
    FINDER.with_borrow_mut(|finder| {
        !Survey::of_value(Cursor::new(value, 0), &path, finder).is_empty()
    })
}
