//! `check`, which takes its boxes from the command line.

use boxnest::{Edge, Relation, Role, Verdict};
use boxnest_io::{Answer, Heights, Number, Result, heights_of, parse_box, side};

use crate::Status;
use crate::args::Check;
use crate::terminal::{self, BAD, GOOD};

pub fn check(arguments: &Check) -> Result<Status> {
    let rule = &arguments.rule;
    let outer = parse_box(Role::Outer, &arguments.outer, rule.mercator);
    let inner = parse_box(Role::Inner, &arguments.inner, rule.mercator);
    let tolerance = rule.tolerance.unwrap_or_default();
    let heights =
        Heights { outer: heights_of(&arguments.outer), inner: heights_of(&arguments.inner) };
    let result =
        boxnest_io::check(outer, inner, tolerance).and_then(|it| heights.vet(it, tolerance));
    let has_z = heights.are_any();
    let status = match &result {
        Ok(verdict) if verdict.contains() => Status::Fine,
        Ok(_) => Status::Outside,
        Err(_) => Status::Failed,
    };
    match result {
        _ if arguments.json => terminal::print_json(&Answer::new(result, rule.y_down, has_z))?,
        Ok(verdict) => terminal::print(&explain(&verdict, rule.y_down, has_z))?,
        Err(problems) => problems.iter().for_each(terminal::error),
    }
    Ok(status)
}

fn explain(verdict: &Verdict, y_down: bool, has_z: bool) -> String {
    let how = match verdict.relation() {
        Relation::Identical => "the boxes are identical",
        Relation::Inside => "the inner lies inside the outer",
        Relation::Encloses => "the inner encloses the outer",
        Relation::Disjoint => "the boxes are disjoint",
        Relation::Touches => "the inner only touches the outer",
        Relation::Overlaps => "the inner overlaps the outer",
    };
    let (style, answer) =
        if verdict.contains() { (GOOD, "Contained") } else { (BAD, "Not contained") };
    let mut text = format!("{style}{answer}{style:#}: {how}.\n");
    for edge in Edge::ALL {
        let outer = Number(verdict.outer(edge));
        let inner = Number(verdict.inner(edge));
        let margin =
            verdict.margin(edge).map_or("more than 1e308".into(), |m| Number(m.abs()).to_string());
        let (style, word, signs, room) = match verdict.holds(edge) {
            true => (GOOD, "ok  ", ["≥", "≤"], format!("{margin} to spare")),
            false => (BAD, "FAIL", ["<", ">"], format!("out by {margin}")),
        };
        let side = side(edge, y_down);
        let sign = signs[edge.index() / 2];
        text += &format!(
            "  {style}{word}{style:#}  {side:6}  {edge}  {inner} {sign} {outer}, {room}\n"
        );
    }
    if has_z { text + "Not checked: z.\n" } else { text }
}
