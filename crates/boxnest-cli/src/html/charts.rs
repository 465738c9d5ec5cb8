//! Bars of the edges that fail, and of how far records stick out.

use boxnest::Edge;
use boxnest_io::{Number, Report, count_of};

pub fn section(report: &Report) -> String {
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
