//! A card for each of the records that stick out furthest.

use boxnest_io::{Finding, Report, end_of_path};

use super::photos::Photos;
use super::picture;
use super::text::{escape, left_out, numbers};

pub const MOST: usize = 60;

pub fn section(report: &Report) -> String {
    let mut photos = Photos::default();
    let cards: Vec<_> = report.worst(MOST).map(|record| card(record, &mut photos)).collect();
    if cards.is_empty() {
        return String::new();
    }
    let is_nameless = report.worst(MOST).any(|record| record.title().is_empty());
    let advice = if is_nameless {
        " Some records have no id: <code>--id name</code>, or another of their fields, gives them one."
    } else {
        ""
    };
    format!(
        "<section><h2>Worst offenders</h2><p class=\"muted\">The dashed box is the outer. Heavy lines are \
         the edges that fail.{advice}</p><div class=\"cards\">{}</div>{}{}</section>\n",
        cards.concat(),
        photos.into_html(),
        left_out(cards.len(), report.counts.outside)
    )
}

fn card(record: &Finding, photos: &mut Photos) -> String {
    let drawing = picture::draw(record, photos).unwrap_or_default();
    let title = Some(record.title()).filter(|title| !title.is_empty());
    let short_file = Finding { file: end_of_path(&record.file, 60).into(), ..record.clone() };
    let mut facts = Vec::new();
    facts.extend(record.parent.as_ref().map(|parent| format!("in {parent}")));
    facts.extend(record.fields.iter().map(|(name, value)| format!("{name}: {value}")));
    facts.push(short_file.place().to_string());
    facts.push(format!("inner {}", numbers(record.inner)));
    facts.push(format!("outer {}", numbers(record.outer)));
    facts.extend(drawing.why_no_photo.map(|why| format!("The photo is left out: {why}.")));
    format!(
        "<figure>{}<figcaption><b>{}</b><span>{}</span><small>{}</small></figcaption></figure>\n",
        drawing.svg,
        escape(title.unwrap_or_else(|| format!("record {}", record.record))),
        escape(record.explanation()),
        facts.into_iter().map(escape).collect::<Vec<_>>().join("<br>"),
    )
}
