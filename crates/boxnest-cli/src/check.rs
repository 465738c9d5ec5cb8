//! `check` and `tile`: the commands that take their boxes from the command line.

use boxnest::{Aabb, Edge, Relation, Role, Tile, Verdict};
use boxnest_io::{Answer, Error, Number, Problem, Result, has_heights, parse_box, side};

use crate::Status;
use crate::args::{Check, FindTile};
use crate::terminal::{self, BAD, GOOD};

pub fn check(arguments: &Check) -> Result<Status> {
    let rule = &arguments.rule;
    let outer = parse_box(Role::Outer, &arguments.outer, rule.mercator);
    let inner = parse_box(Role::Inner, &arguments.inner, rule.mercator);
    let result = boxnest_io::check(outer, inner, rule.tolerance.unwrap_or_default());
    let has_z = has_heights(&arguments.outer) || has_heights(&arguments.inner);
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
        let (outer, inner) = (Number(verdict.outer(edge)), Number(verdict.inner(edge)));
        let margin =
            verdict.margin(edge).map_or("more than 1e308".into(), |m| Number(m.abs()).to_string());
        let (style, word, signs, room) = match verdict.holds(edge) {
            true => (GOOD, "ok  ", ["≥", "≤"], format!("{margin} to spare")),
            false => (BAD, "FAIL", ["<", ">"], format!("out by {margin}")),
        };
        let (side, sign) = (side(edge, y_down), signs[edge.index() / 2]);
        text += &format!(
            "  {style}{word}{style:#}  {side:6}  {edge}  {inner} {sign} {outer}, {room}\n"
        );
    }
    if has_z { text + "Not checked: z.\n" } else { text }
}

pub fn tile(arguments: &FindTile) -> Result<Status> {
    let inner = parse_box(Role::Inner, &arguments.inner, arguments.mercator);
    let inner = inner.map_err(|problems| Error::new(Problem::join(&problems)))?;
    let inner = Aabb::try_from(inner).map_err(|error| Error::new(error.to_string()))?;
    let find = if arguments.mercator { Tile::containing_mercator } else { Tile::containing };
    let Some(tile) = find(&inner, arguments.max_zoom) else {
        terminal::say(match arguments.mercator {
            true => "No tile contains the box: the web map ends 20,037,508 m from its centre.",
            false => {
                "No tile contains the box: the web map ends at longitude ±180° and latitude ±85.05°. For metres, give --mercator."
            }
        });
        return Ok(Status::Outside);
    };
    terminal::print(&format!("{tile}\n")).map(|()| Status::Fine)
}
