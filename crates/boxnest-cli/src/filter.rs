//! `filter`, and the sentence that says what it did.

use boxnest_io::{Counts, Ending, FilterOptions, Filtered, Footprint, Report, Result, count_of};

use crate::args::Filter;
use crate::html::{self, HtmlReport};
use crate::invalid::{name_invalid_records, name_invalid_records_of_pipes};
use crate::progress::with_progress;
use crate::scan::Summary;
use crate::{Status, terminal, tidy_up_on_signals};

pub fn filter(arguments: &Filter, quiet: bool) -> Result<Status> {
    tidy_up_on_signals();
    let options = &arguments.options;
    let paths = std::slice::from_ref(&arguments.path);
    let how = &arguments.how;
    let mut footprint = Footprint::of(paths, options);
    let html = HtmlReport::create(arguments.html.as_deref(), &mut footprint)?;
    if arguments.json {
        footprint.claim(None)?;
    }
    let depth = html::depth(html.is_some(), 0);
    name_invalid_records_of_pipes(paths, &options.watch);
    let run = || boxnest_io::filter(&arguments.path, options, how, depth, footprint);
    let result = with_progress(paths, &options.watch, !quiet && how.output.is_some(), run);
    let ((report, filtered, pending), html) = HtmlReport::unless_failed(html, paths, result)?;
    let page = html.map(|html| html.write(paths, options, &report)).transpose()?;
    if arguments.json {
        terminal::print_json(&Summary::new(&report, &filtered))?;
    }

    // The files appear last of all, so that a run that fails changes nothing.
    pending.and(page.unwrap_or_default()).commit()?;

    let ending = filtered.ending(&report);
    if ending != Ending::Stopped {
        name_invalid_records(&report, &options.watch);
        // Even --quiet does not drop records in silence.
        terminal::say(counts(&report, &filtered, how));
        terminal::readings(&report).filter(|_| !quiet).for_each(terminal::say);
    }
    terminal::remarks(&report, quiet);
    Ok(ending.into())
}

impl From<Ending> for Status {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Done => Self::Fine,
            Ending::Incomplete => Self::SomeInvalid,
            Ending::Stopped => Self::Failed,
        }
    }
}

/// Why records were dropped. This is `None` if they all were for where they lie.
fn reasons_for_dropping(filtered: &Filtered, how: &FilterOptions) -> Option<String> {
    let others = [
        (filtered.dropped_invalid, "invalid"),
        (filtered.dropped_empty, "empty"),
        (filtered.too_small, "too small"),
        (filtered.dropped_within, "with other elements"),
    ];
    let for_others: u64 = others.iter().map(|(count, _)| count).sum();
    let for_place = filtered.dropped.saturating_sub(for_others);
    let place = if how.names_positions() { "not asked for" } else { "outside" };
    let reasons = [(for_place, place)].into_iter().chain(others).filter(|(count, _)| *count > 0);
    let reasons: Vec<_> =
        reasons.map(|(count, why)| format!("{} {why}", count_of(count, ""))).collect();
    (for_others > 0).then(|| reasons.join(", "))
}

fn counts(report: &Report, filtered: &Filtered, how: &FilterOptions) -> String {
    if how.grow && filtered.dropped == 0 {
        return format!(
            "{} kept, {} grown.",
            count_of(filtered.kept, ""),
            count_of(filtered.grown, "")
        );
    }
    if how.mark && filtered.dropped == 0 {
        return format!("{} marked. {}", count_of(filtered.kept, ""), report.headline());
    }
    let mut text = format!("{} kept, ", count_of(filtered.kept, ""));
    if how.clip {
        text += &format!("{} clipped, ", count_of(filtered.clipped, ""));
    }
    if how.grow {
        text += &format!("{} grown, ", count_of(filtered.grown, ""));
    }
    text += &format!("{} dropped", count_of(filtered.dropped, ""));
    if let Some(reasons) = reasons_for_dropping(filtered, how) {
        text += &format!(" ({reasons})");
    }
    if how.trust_index {
        text += &format!(", {} skipped unread", count_of(filtered.skipped, ""));
    }
    if filtered.emptied_images > 0 {
        text += &format!("; {} left with no label", count_of(filtered.emptied_images, "image"));
    }
    if !filtered.shortened.is_empty() {
        let names: Vec<_> = filtered.shortened.iter().map(String::as_str).collect();
        text += &format!("; the lists {} were shortened too", names.join(", "));
    }
    if how.link_images {
        text += &format!("; {} linked", count_of(filtered.linked_images, "image"));
    }
    let Counts { outside, straddling, disjoint, .. } = report.counts;
    if outside > 0 {
        text += &format!(
            "; of those outside, {} straddling and {} disjoint",
            count_of(straddling, ""),
            count_of(disjoint, "")
        );
    }
    text + "."
}
