//! A card for each of the records that stick out furthest.

use boxnest::Relation;
use boxnest_io::{Finding, Number, Report, end_of_path};

use maud::{Markup, html};

use super::photos::Photos;
use super::picture;
use super::text::{left_out, lines, list, numbers, shown};

pub const MOST: usize = 60;

/// The records that have no outer and are named. They have nothing to draw.
const MOST_WITHOUT_OUTER: usize = 10;

pub fn section(report: &Report) -> Markup {
    let without_outer = report.without_outer().take(MOST_WITHOUT_OUTER);
    let without_outer: Vec<_> = without_outer.map(|record| shown(record.describe(1))).collect();
    let named = without_outer.len();
    let records: Vec<_> = report.worst(MOST).filter(|record| record.outer.is_some()).collect();
    html! {
        @if !records.is_empty() { (drawn(report, &records)) }
        (list("No outer has their key", without_outer.into_iter(), named as u64))
        (left_out(records.len() + named, report.counts.outside))
    }
}

fn is_disjoint(record: &Finding) -> bool {
    matches!(record.relation(), Some((Relation::Disjoint, _)))
}

/// Where the cards are under two headings, the furthest of all may be far down the page.
fn link_to_furthest(records: &[&Finding]) -> Option<Markup> {
    let out_by = |record: &Finding| record.overshoots().map(|(_, by)| by).fold(0.0, f64::max);
    let numbered = records.iter().enumerate().rev();
    let (nth, record) = numbered.max_by(|a, b| out_by(a.1).total_cmp(&out_by(b.1)))?;
    Some(html! {
        p {
            "Furthest out: " a href={ "#card" (nth) } { (shown(title_of(record))) }
            ", " (shown(record.explanation())) "."
        }
    })
}

fn title_of(record: &Finding) -> String {
    let title = Some(record.title()).filter(|title| !title.is_empty());
    title.unwrap_or_else(|| format!("record {}", record.record))
}

fn drawn(report: &Report, records: &[&Finding]) -> Markup {
    let mut photos = Photos::default();
    let mut cards_of = |heading: Option<&str>, is_wanted: fn(&Finding) -> bool| {
        let wanted = records.iter().enumerate().filter(|(_, record)| is_wanted(record));
        let cards: Vec<_> = wanted.map(|(nth, record)| card(nth, record, &mut photos)).collect();
        html! {
            @if !cards.is_empty() {
                @if let Some(heading) = heading { h3 { (heading) } }
                div.cards { @for card in cards { (card) } }
            }
        }
    };
    let cards = html! {
        @if report.has_own_outers {
            (cards_of(None, |_| true))
        } @else {
            (link_to_furthest(records).unwrap_or_default())
            (cards_of(Some("Straddling: partly outside"), |record| !is_disjoint(record)))
            (cards_of(Some("Disjoint: wholly outside"), is_disjoint))
        }
    };
    html! {
        section {
            h2 { "Worst offenders" }
            p.muted {
                "The dashed box is the outer. Heavy lines are the edges that fail."
                @if report.worst(MOST).any(|record| record.title().is_empty()) {
                    " Some records have no id: " code { "--id name" }
                    ", or another of their fields, gives them one."
                }
            }
            (cards)
            (photos.definitions())
        }
    }
}

fn card(nth: usize, record: &Finding, photos: &mut Photos) -> Markup {
    let drawing = picture::draw(record, photos).unwrap_or_default();
    let short_file = Finding { file: end_of_path(&record.file, 60).into(), ..record.clone() };
    let mut facts = Vec::new();
    facts.extend(record.parent.as_ref().map(|parent| format!("in {parent}")));
    facts.extend(record.page.map(|page| format!("on page {page}")));
    if let (Some((photo, _)), Some([width, height])) = (&record.photo, record.declared_size) {
        facts.push(format!(
            "The image is {}×{}, and its labels say {}×{}, so it may have been resized.",
            photo.size[0],
            photo.size[1],
            Number(width),
            Number(height)
        ));
    }
    facts.extend(record.fields.iter().map(|(name, value)| format!("{name}: {value}")));
    facts.push(short_file.place().to_string());
    facts.push(format!("inner {}", numbers(record.inner)));
    facts.push(format!("outer {}", numbers(record.outer)));
    facts.extend(drawing.why_no_photo.map(|why| format!("The photo is left out: {why}.")));
    html! {
        figure id={ "card" (nth) } {
            @for view in drawing.views { (view) }
            figcaption {
                b { (shown(title_of(record))) }
                span { (shown(record.explanation())) }
                small { (lines(facts)) }
            }
        }
    }
}
