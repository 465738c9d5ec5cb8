//! Lists the readings of a file that has several. Each is tried, so that its count is what the user
//! will get.

use crate::model::{
    Bounds, Choice, Chunk, Error, Mark, Message, Reader, Records, Result, is_box, message,
};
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

/// Puts an error's choices into its message. `is_whole` says whether `reopen` gives all of the file.
pub fn list_with_counts(
    mut error: Error,
    request: &Request,
    reopen: &Reopen,
    is_whole: bool,
) -> Error {
    let mut tried = Vec::new();
    // The choice of everything comes last, and is listed however many go before it.
    let mut choices = error.choices.clone();
    if choices.len() > MOST_LISTED {
        choices.drain(MOST_LISTED - 1..choices.len() - 1);
    }
    for choice in choices {
        match try_out(&choice, request, reopen) {
            Ok(trial) => tried.extend(trial.map(|trial| (choice, trial))),
            // The records of this place have several boxes each.
            Err(further) => {
                for within in further.choices.into_iter().take(MOST_LISTED) {
                    let both = Choice { keys: choice.keys.clone(), ..within };
                    let trial = try_out(&both, request, reopen).ok().flatten();
                    tried.extend(trial.map(|trial| (both, trial)));
                }
            }
        }
    }
    if tried.is_empty() {
        return list_without_counts(error);
    }
    let width = |choice: &Choice| choice.flags().to_string().chars().count();
    let widest = tried.iter().map(|(choice, _)| width(choice)).max().unwrap_or(0).min(60);
    error.message.append(":".into());
    for (choice, trial) in &tried {
        begin_line(&mut error.message, choice);
        error.message.append(" ".repeat(widest.saturating_sub(width(choice)) + 3).into());
        error.message.append(describe(choice, trial, is_whole));
    }
    error.with_choices(Vec::new())
}

/// For a fault that shows only once the file is being read, when it is too late to try each reading.
pub fn list_without_counts(mut error: Error) -> Error {
    error.message.append(":".into());
    for choice in std::mem::take(&mut error.choices).iter().take(MOST_LISTED) {
        begin_line(&mut error.message, choice);
    }
    error
}

fn begin_line(message: &mut Message, choice: &Choice) {
    message.break_line();
    message.append(" ".into());
    message.append(choice.flags());
}

fn describe(choice: &Choice, trial: &Trial, is_whole: bool) -> Message {
    let at_least = if is_whole && trial.is_complete { "" } else { "at least " };
    if choice.keys == ["**"] && choice.columns.is_empty() {
        return message!(
            "all {}{}",
            if at_least.is_empty() { "" } else { "of at least " },
            count_of(trial.count, "")
        );
    }
    let first = trial.first.map(|bound| Number(bound).to_string()).join(",");
    message!(
        "{}{}, {}; the first is {}",
        at_least,
        count_of(trial.count, "box"),
        trial.reading,
        first
    )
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
        count += (records.len() - records.marked(Mark::Uncounted).count()) as u64;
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
    if !choice.keys.is_empty() {
        read.key.clone_from(&choice.keys);
    }
    if !choice.columns.is_empty() {
        read.columns = Some(choice.columns.clone());
    }
    read.geometry = choice.geometry.clone().or(read.geometry);
    read.box_format = choice.box_format.or(read.box_format);
    Request { read, against: Against::Given, needs: Needs::default(), ..Request::default() }
}
