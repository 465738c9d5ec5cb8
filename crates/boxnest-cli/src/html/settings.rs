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
        (_, Some(path), _) if options.many.union => {
            format!("the union of all boxes in {} (--outers, --union)", path.display())
        }
        (_, Some(path), _) => format!("any box in {} (--outers)", path.display()),
        (.., Some(Against::Parent)) => "each element's parent (--against parent)".into(),
        (.., Some(Against::StoredBbox)) => "each record's stored bbox (--against bbox)".into(),
        _ => "each record's own".into(),
    };
    let tolerance = options.rule.tolerance.filter(|tolerance| !tolerance.is_zero());
    let listed = |items: &[String]| (!items.is_empty()).then(|| items.join(", "));
    let allowed: Vec<_> =
        report.remarks.allowed.iter().map(|it| format!("{} ({})", it.code, it.message)).collect();
    let settings = [
        ("Outer", Some(outer_words)),
        ("Units", listed(&Vec::from_iter(report.units.iter().cloned()))),
        ("Matched on", listed(&options.many.on)),
        ("Tolerance", Some(tolerance.map_or("none".into(), |tolerance| tolerance.to_string()))),
        ("Image sizes from", read.images.as_ref().map(|path| path.display().to_string())),
        ("Only", listed(&read.only)),
        ("Lists", listed(&read.key)),
        ("Left out", listed(&read.exclude)),
        ("Other options", listed(&other_options(options))),
        ("The outers were read with", listed(&options.many.read.given)),
        ("Doubts that were allowed", listed(&allowed)),
    ];
    settings.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}.", value?))).collect()
}

/// The further options that can change a verdict, as they are typed.
fn other_options(options: &Options) -> Vec<String> {
    let read = &options.read;
    let switches = [
        ("--outer-envelopes", options.many.outer_envelopes),
        ("--rotated-envelopes", read.rotated_envelopes),
        ("--parts", read.parts),
        ("--no-parts", read.no_parts),
        ("--no-exif", read.no_exif),
        ("--mercator", options.rule.mercator),
        ("--decimal-comma", read.decimal_comma),
        ("--gitignore", read.gitignore),
        ("--allow-empty", options.run.allow_empty),
    ];
    let with_values = [
        ("--format", read.format.clone()),
        ("--layer", read.layer.clone()),
        ("--columns", read.columns.as_ref().map(|names| names.join(","))),
        ("--geometry", read.geometry.clone()),
        ("--box-format", read.box_format.map(|format| format.name().into())),
        ("--delimiter", read.delimiter.map(|byte| byte.escape_ascii().to_string())),
        ("--encoding", read.encoding.map(|encoding| encoding.name().into())),
    ];
    let switches = switches.into_iter().filter(|(_, is_on)| *is_on).map(|(name, _)| name.into());
    let with_values =
        with_values.into_iter().filter_map(|(name, it)| Some(format!("{name} {}", it?)));
    switches.chain(with_values).collect()
}
