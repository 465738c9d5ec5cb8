//! Lists the readings of a file that has several. Each is tried, so that its count is what the user
//! will get.

use crate::model::{Bounds, Choice, Chunk, Error, Reader, Records, Result, Special, is_box};
use crate::value::{Against, Needs, Number, Request, count_of};

/// The readings that an error lists, and how much text each is tried on.
const MOST_LISTED: usize = 8;
const TRIED_BYTES: usize = 64 << 20;

/// Opens the file anew, with other options.
pub type Reopen<'a> = dyn Fn(&Request) -> Result<Reader> + 'a;

/// What a choice gives.
struct Trial {
    count: u64,
    /// Whether the count is that of the whole file.
    is_complete: bool,
    reading: String,
    first: Bounds,
}

/// Says what each of an error's choices gives. `is_whole` says whether `reopen` gives all of the file.
pub fn list_with_counts(
    mut error: Error,
    request: &Request,
    reopen: &Reopen,
    is_whole: bool,
) -> Error {
    let mut tried = Vec::new();
    let mut add = |choice: Choice, trial: Option<Trial>| {
        tried.extend(
            trial.map(|trial| Choice { about: describe(&choice, &trial, is_whole), ..choice }),
        );
    };
    error = list_without_counts(error);
    for choice in &error.choices {
        match try_out(choice, request, reopen) {
            Ok(trial) => add(choice.clone(), trial),
            // The records of this place have several boxes each.
            Err(further) => {
                for within in further.choices.iter().take(MOST_LISTED) {
                    let keys = choice.options.iter().filter(|(name, _)| name == "key");
                    let options = keys.chain(&within.options).cloned().collect();
                    let both = Choice { options, ..Choice::default() };
                    let trial = try_out(&both, request, reopen).ok().flatten();
                    add(both, trial);
                }
            }
        }
    }
    if !tried.is_empty() {
        error.choices = tried;
    }
    error
}

/// For a fault that shows only once the file is being read, when it is too late to try each reading.
pub fn list_without_counts(mut error: Error) -> Error {
    // The choice of everything comes last, and is listed however many go before it.
    let count = error.choices.len();
    if count > MOST_LISTED {
        error.choices.drain(MOST_LISTED - 1..count - 1);
    }
    error
}

fn describe(choice: &Choice, trial: &Trial, is_whole: bool) -> String {
    let at_least = if is_whole && trial.is_complete { "" } else { "at least " };
    if *choice == Choice::of("key", "**") {
        let of = if at_least.is_empty() { "" } else { "of at least " };
        return format!("all {of}{}", count_of(trial.count, ""));
    }
    let first = trial.first.map(|bound| Number(bound).to_string()).join(",");
    format!("{at_least}{}, {}; the first is {first}", count_of(trial.count, "box"), trial.reading)
}

/// `None` if the choice gives no valid box.
fn try_out(choice: &Choice, request: &Request, reopen: &Reopen) -> Result<Option<Trial>> {
    let Reader { mut cutter, decoder, info } = reopen(&with_choice(request, choice))?;
    let mut chunk = Chunk::default();
    let mut records = Records::default();
    let mut count = 0;
    let mut first = None;
    let mut bytes = 0;
    let is_complete = loop {
        chunk.clear();
        records.clear();
        match cutter.cut(&mut chunk) {
            Ok(true) if bytes < TRIED_BYTES => {}
            ended => break matches!(ended, Ok(false)),
        }
        let decoded = decoder.decode(&chunk, &mut records);
        count += (records.len() - records.with_special(Special::Uncounted).count()) as u64;
        first = first.or_else(|| records.inners.iter().copied().find(|&inner| is_box(inner)));
        // A chunk of a binary file has no text, and its rows stand for that.
        bytes += chunk.text.len().max(records.len() * 16);
        if decoded.is_err() {
            break false;
        }
    };
    Ok(first.map(|first| Trial { count, is_complete, reading: info.inner.into(), first }))
}

/// The user's options with the choice added, and without what only the real run needs.
fn with_choice(request: &Request, choice: &Choice) -> Request {
    let mut read = request.read.clone();
    let value_of = |option| choice.values_of(option).next();
    if value_of("key").is_some() {
        read.key = choice.values_of("key").cloned().collect();
    }
    if let Some(columns) = value_of("columns") {
        read.columns = Some(columns.split(',').map(String::from).collect());
    }
    read.geometry = value_of("geometry").cloned().or(read.geometry);
    read.box_format = value_of("box-format").and_then(|name| name.parse().ok()).or(read.box_format);
    Request { read, against: Against::Given, needs: Needs::default(), ..Request::default() }
}
