//! Answers as JSON, with the keys of the command's. No text in them needs escaping, and serde would be a
//! third of the module.

use std::fmt::{self, Display};

use boxnest::{Edge, InvalidBox, Reason, Role, Verdict};

use crate::host::number;

fn write(json: impl Display, bytes: &mut Vec<u8>) {
    *bytes = json.to_string().into_bytes();
}

/// The items with commas between them.
fn listed<T>(items: impl Iterator<Item = T>, spell: impl Fn(T) -> String) -> String {
    items.map(spell).collect::<Vec<_>>().join(",")
}

fn spell_verdict(verdict: Verdict, y_down: bool) -> impl Display {
    let edge = |edge: Edge| {
        let side = if y_down { edge.side_y_down() } else { edge.side() };
        let [outer, inner] = [verdict.outer(edge), verdict.inner(edge)].map(number);
        let margin =
            verdict.margin(edge).map_or("null".to_owned(), |margin| number(margin).to_string());
        format!(
            r#""{edge}":{{"side":"{side}","ok":{},"outer":{outer},"inner":{inner},"margin":{margin}}}"#,
            verdict.holds(edge)
        )
    };
    let edges = listed(Edge::ALL.into_iter(), edge);
    let failed = listed(verdict.failed(), |edge| format!(r#""{edge}""#));
    fmt::from_fn(move |f| {
        write!(
            f,
            r#"{{"contains":{},"relation":"{}","failed":[{failed}],"edges":{{{edges}}}}}"#,
            verdict.contains(),
            verdict.relation()
        )
    })
}

pub fn verdict(verdict: Verdict, y_down: bool, bytes: &mut Vec<u8>) {
    write(spell_verdict(verdict, y_down), bytes);
}

pub fn nearest(nearest: Option<(usize, Verdict)>, bytes: &mut Vec<u8>) {
    match nearest {
        Some((number, verdict)) => write(
            format_args!(r#"{{"nearest":{number},"verdict":{}}}"#, spell_verdict(verdict, false)),
            bytes,
        ),
        None => write(r#"{"nearest":null,"verdict":null}"#, bytes),
    }
}

pub fn errors(boxes: &[(Role, InvalidBox)], row: Option<usize>, bytes: &mut Vec<u8>) {
    let faults = boxes
        .iter()
        .flat_map(|&(role, invalid)| invalid.faults().map(move |fault| (role, invalid, fault)));
    let errors = listed(faults, |(role, invalid, (edge, reason))| {
        let code = if reason == Reason::Inverted { "inverted" } else { "not_finite" };
        format!(
            r#"{{"code":"{code}","box":"{role}","field":"{edge}","message":"{}"}}"#,
            invalid.with_role(role)
        )
    });
    let row = row.map_or("null".to_owned(), |row| row.to_string());
    write(format_args!(r#"{{"row":{row},"errors":[{errors}]}}"#), bytes);
}
