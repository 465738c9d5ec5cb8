//! From the names that the user gives with `--columns` to a place, and back.

use super::columns::{find, position};
use super::names::{self, CENTRE_X, CENTRE_Y, HEIGHT, WIDTH};
use super::place::BoxColumns;
use super::readings::{Families, keep_best};
use crate::model::{BoxFormat, Choice, Error, Result, message};

/// The place that `flag` names. Without a `format` from the user, the columns' names decide.
pub fn place(
    names: &[String],
    given: &[String],
    flag: &str,
    format: Option<BoxFormat>,
) -> Result<BoxColumns> {
    if let [field] = given
        && let Some(place) = within_field(names, field.trim(), format)
    {
        return Ok(place);
    }
    let columns = given.iter().map(|name| find(names, name, flag)).collect::<Result<Vec<_>>>()?;
    let own_names: Vec<_> = columns.iter().map(|&column| &names[column][..]).collect();
    let format = format.unwrap_or_else(|| format_shown_by(&own_names));
    BoxColumns::of(&columns, format).ok_or_else(|| {
        Error::new(message!(
            "`{}` takes four columns, or two for a point, or eight for four corners, or one that \
             holds the whole box",
            flag
        ))
    })
}

/// The box in an object, whose members are the columns `field.x` and so on. In a flat table, those
/// are `field_x` and so on.
fn within_field(names: &[String], field: &str, format: Option<BoxFormat>) -> Option<BoxColumns> {
    if names.iter().any(|name| name.eq_ignore_ascii_case(field)) {
        return None;
    }
    let member = |name: &String| {
        let (start, rest) = name.split_at_checked(field.len())?;
        let rest = rest.strip_prefix(['.', '_'])?;
        start.eq_ignore_ascii_case(field).then(|| rest.to_owned())
    };
    let members: Vec<_> = names.iter().map(|name| member(name).unwrap_or_default()).collect();
    let mut readings = Families::of(&members).readings();
    keep_best(&mut readings);
    let [only] = &readings[..] else { return None };
    only.place(format)
}

fn format_shown_by(names: &[&str]) -> BoxFormat {
    let is_spelt = |name: &str, spellings: &[&str]| {
        names::splits(name).iter().any(|(_, spelling)| spellings.contains(&spelling.as_str()))
    };
    match *names {
        [x, y, width, height] if is_spelt(width, WIDTH) && is_spelt(height, HEIGHT) => {
            let is_centre = is_spelt(x, CENTRE_X) && is_spelt(y, CENTRE_Y);
            if is_centre { BoxFormat::Cxcywh } else { BoxFormat::Xywh }
        }
        [packed] => {
            let words = names::words(packed);
            if words.ends_with(&["box".into(), "2d".into()]) {
                return BoxFormat::Yxyx;
            }
            let last_word = words.last().cloned().unwrap_or_default();
            last_word.parse().unwrap_or_default()
        }
        _ => BoxFormat::Xyxy,
    }
}

/// The shortest options that make a run read this place.
pub fn choice(names: &[String], wanted: BoxColumns) -> Choice {
    let spell = |&column: &usize| {
        let name = &names[column];
        let is_usable = !name.contains(',') && !name.starts_with('-');
        let is_found = position(names, name) == Some(column);
        if is_usable && is_found { name.clone() } else { (column + 1).to_string() }
    };
    let columns = if wanted.is_point() { &wanted.columns()[..2] } else { wanted.columns() };
    let listed: Vec<_> = columns.iter().map(spell).collect();
    if let BoxColumns::Geometry(_) = wanted {
        return Choice::of("geometry", &listed[0]);
    }
    let reads_it = |given: &[String]| place(names, given, "", None).is_ok_and(|it| it == wanted);
    let object = listed[0].rsplit_once('.').map(|(object, _)| [object.to_owned()]);
    if let Some(object) = object.filter(|object| reads_it(object)) {
        return Choice::of("columns", &object[0]);
    }
    let choice = Choice::of("columns", listed.join(","));
    if reads_it(&listed) { choice } else { choice.and("box-format", wanted.format().name()) }
}
