//! The report of a run as one HTML file, with no script and nothing loaded from elsewhere.

mod overview;
mod picture;
mod settings;

use std::path::{Path, PathBuf};

use boxnest::Edge;
use boxnest_io::{
    Depth, Error, Finding, Number, Options, Output, Pending, Report, Result, count_of, printable,
};

use crate::terminal;

/// These limits keep a report under 2 MB without its thumbnails, whatever the input.
const PICTURES: usize = 60;
const LISTED: usize = 30;
const CHARACTERS: usize = 500;

const STYLE: [&str; 2] = [include_str!("../theme.css"), include_str!("report.css")];

/// What a run must keep for a text that lists `top` records, and perhaps for a page.
pub fn depth(has_page: bool, top: usize) -> Depth {
    Depth { worst: if has_page { top.max(PICTURES) } else { top }, spread: has_page }
}

pub struct HtmlReport(Output);

impl HtmlReport {
    /// Made before the run, so that a bad name does not cost a long one.
    pub fn create(path: Option<&Path>, inputs: &[PathBuf]) -> Result<Option<Self>> {
        let Some(path) = path else { return Ok(None) };
        if path == "-" || inputs.iter().any(|other| other == path) {
            return Err(
                Error::new("--html needs a file of its own; name another").within(path.display())
            );
        }
        Output::create(Some(path), inputs).map(|output| Some(Self(output)))
    }

    pub fn write(
        mut self,
        paths: &[PathBuf],
        options: &Options,
        report: &Report,
    ) -> Result<Pending> {
        self.0.write(page(paths, options, report).as_bytes())?;
        self.0.close()
    }
}

/// Users' text, as text.
fn escape(text: impl ToString) -> String {
    let mut text = printable(&text.to_string());
    if let Some((end, _)) = text.char_indices().nth(CHARACTERS) {
        text.replace_range(end.., "…");
    }
    html_escape::encode_quoted_attribute(&text).into()
}

fn page(paths: &[PathBuf], options: &Options, report: &Report) -> String {
    let names =
        escape(paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", "));
    let counts = &report.counts;
    let tiles = [
        ("contained", counts.contained),
        ("straddling", counts.straddling),
        ("disjoint", counts.disjoint),
        ("invalid", counts.invalid),
        ("empty", counts.empty),
    ];
    let tiles = tiles.map(|(name, count)| {
        let class = if count > 0 { name } else { "none" };
        format!("<li class=\"{class}\"><b>{}</b> {name}</li>", count_of(count, ""))
    });
    let failures = terminal::failures(report)
        .map(|lines| lines.into_iter().map(escape).collect::<Vec<_>>().join("<br>"));
    let invalid =
        report.causes.iter().map(|(first, count)| escape(terminal::describe_alike(first, *count)));
    let unlisted = counts.invalid - report.causes.iter().map(|(_, count)| count - 1).sum::<u64>();
    let checked: Vec<_> = settings::describe(options)
        .into_iter()
        .chain(terminal::readings(report))
        .chain(report.passed_over_remark())
        .map(escape)
        .collect();
    let sections = [
        list("What was checked", checked.iter().cloned(), checked.len() as u64),
        list("Hints", report.hints.iter().map(escape), report.hints.len() as u64),
        list("Files that could not be read", failures, report.failure_causes().len() as u64),
        overview::section(report).unwrap_or_default(),
        charts(report),
        worst(report),
        list("Invalid records", invalid, unlisted),
    ];
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>boxnest: {names}</title><style>{style}</style></head>\n\
         <body><main><header><p class=\"muted\">boxnest report on {names}</p><h1>{headline}</h1></header>\n\
         <ul class=\"counts\">{tiles}</ul>\n{sections}</main></body></html>\n",
        style = STYLE.concat(),
        headline = escape(report.headline()),
        tiles = tiles.concat(),
        sections = sections.concat(),
    )
}

fn left_out(shown: usize, count: u64) -> String {
    match count.saturating_sub(shown as u64) {
        0 => String::new(),
        more => format!(
            "<p class=\"muted\">{} more are left out. <code>boxnest scan --json</code> names them all.</p>",
            count_of(more, "")
        ),
    }
}

fn list(title: &str, items: impl Iterator<Item = String>, count: u64) -> String {
    let items: Vec<_> = items.take(LISTED).map(|item| format!("<li>{item}</li>")).collect();
    if items.is_empty() {
        return String::new();
    }
    format!(
        "<section><h2>{title}</h2><ul>{}</ul>{}</section>\n",
        items.concat(),
        left_out(items.len(), count)
    )
}

fn charts(report: &Report) -> String {
    if report.counts.outside == 0 {
        return String::new();
    }
    let edges = Edge::ALL.map(|edge| format!("{} <code>{edge}</code>", report.side(edge)));
    let power = |exponent: i32| Number(format!("1e{exponent}").parse().unwrap_or(f64::MAX));
    let decades = report
        .spread
        .0
        .iter()
        .map(|(&n, &count)| (format!("{} to {}", power(n), power(n + 1)), count));
    format!(
        "<div class=\"charts\">{}{}</div>\n",
        bars("Failures by edge", edges.into_iter().zip(report.counts.edges.0).collect()),
        bars("Greatest overshoot of each record", decades.collect()),
    )
}

fn bars(title: &str, bars: Vec<(String, u64)>) -> String {
    let most = bars.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
    let rows = bars.iter().map(|(name, count)| {
        let share = (100 * count).div_ceil(most);
        let count = count_of(*count, "");
        format!("<tr><th scope=\"row\">{name}</th><td>{count}</td><td><i style=\"width:{share}%\"></i></td></tr>")
    });
    format!("<section><h2>{title}</h2><table>{}</table></section>", rows.collect::<String>())
}

fn worst(report: &Report) -> String {
    let mut thumbnails = picture::Thumbnails::default();
    let cards: Vec<_> =
        report.worst().take(PICTURES).map(|record| card(record, &mut thumbnails)).collect();
    if cards.is_empty() {
        return String::new();
    }
    let is_nameless = report.worst().any(|record| record.title().is_empty());
    let advice = if is_nameless {
        " Some records have no id: <code>--id name</code>, or another of their fields, gives them one."
    } else {
        ""
    };
    format!(
        "<section><h2>Worst offenders</h2><p class=\"muted\">The dashed box is the outer. Heavy lines are \
         the edges that fail.{advice}</p><div class=\"cards\">{}</div>{}{}</section>\n",
        cards.concat(),
        thumbnails.into_html(),
        left_out(cards.len(), report.counts.outside)
    )
}

fn numbers(bounds: Option<[f64; 4]>) -> String {
    bounds
        .map(|bounds| bounds.map(|bound| Number(bound).to_string()).join(", "))
        .unwrap_or_default()
}

fn card(record: &Finding, thumbnails: &mut picture::Thumbnails) -> String {
    let parent = record.parent.as_ref().map(|parent| format!("in {}<br>", escape(parent)));
    let title = Some(record.title()).filter(|title| !title.is_empty());
    format!(
        "<figure>{}<figcaption><b>{}</b><span>{}</span><small>{}{}<br>inner {}<br>outer {}</small></figcaption></figure>\n",
        picture::draw(record, thumbnails).unwrap_or_default(),
        escape(title.unwrap_or_else(|| format!("record {}", record.record))),
        escape(record.explanation()),
        parent.unwrap_or_default(),
        escape(record.place()),
        numbers(record.inner),
        numbers(record.outer),
    )
}
