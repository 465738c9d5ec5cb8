//! Bars of the edges that fail, and of how far records stick out.

use boxnest::Edge;
use boxnest_io::{Number, Report, count_of};
use maud::{Markup, html};

pub fn section(report: &Report) -> Markup {
    let edges = Edge::ALL.map(|edge| html! { (report.side(edge)) " " code { (edge) } });
    let by_edge = edges.into_iter().zip(report.counts.edges.0);
    let power = |exponent: i32| Number(format!("1e{exponent}").parse().unwrap_or(f64::MAX));
    let decade = |exponent: i32| html! { (power(exponent)) " to " (power(exponent + 1)) };
    let by_decade = report.spread.0.iter().map(|(&exponent, &count)| (decade(exponent), count));
    html! {
        @if report.counts.outside > 0 {
            div.charts {
                (bars("Failures by edge", by_edge.collect()))
                (bars("Greatest overshoot of each record", by_decade.collect()))
            }
        }
    }
}

fn bars(title: &str, bars: Vec<(Markup, u64)>) -> Markup {
    let most = bars.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
    html! {
        section {
            h2 { (title) }
            table {
                @for (name, count) in bars {
                    tr {
                        th scope="row" { (name) }
                        td { (count_of(count, "")) }
                        td { i style={ "width:" ((100 * count).div_ceil(most)) "%" } {} }
                    }
                }
            }
        }
    }
}
