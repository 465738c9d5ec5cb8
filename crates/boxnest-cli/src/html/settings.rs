//! The options that decide the verdicts, in words, so that a report can be passed on.

use boxnest::Role;
use boxnest_io::{Against, Options, Report, parse_box};

use super::text::numbers;

pub fn describe(options: &Options, report: &Report) -> Vec<String> {
    let outer = &options.outer;
    let read = &options.read;
    let outer_words = match (&outer.outer, &options.many.outers, outer.against) {
        (Some(text), ..) => format!(
            "{} (--outer {text})",
            numbers(parse_box(Role::Outer, text, options.rule.mercator).ok())
        ),
        (_, Some(path), _) => format!("any box in {} (--outers)", path.display()),
        (.., Some(Against::Parent)) => "each element's parent (--against parent)".into(),
        (.., Some(Against::StoredBbox)) => "each record's stored bbox (--against bbox)".into(),
        _ => "each record's own".into(),
    };
    let tolerance = options.rule.tolerance.filter(|tolerance| !tolerance.is_zero());
    let listed = |items: &[String]| (!items.is_empty()).then(|| items.join(", "));
    let settings = [
        ("Outer", Some(outer_words)),
        ("Units", listed(&Vec::from_iter(report.units.iter().cloned()))),
        ("Matched on", listed(&options.many.on)),
        ("Tolerance", Some(tolerance.map_or("none".into(), |tolerance| tolerance.to_string()))),
        ("Image sizes from", read.images.as_ref().map(|path| path.display().to_string())),
        ("Only", listed(&read.only)),
        ("Lists", listed(&read.key)),
        ("Left out", listed(&read.exclude)),
    ];
    settings.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}.", value?))).collect()
}
