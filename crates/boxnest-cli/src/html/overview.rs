//! One picture of all the records that leave one outer.

use boxnest_io::{Overview, Report, count_of};
use maud::{Markup, html};

const CELL: f64 = 8.0;

pub fn section(report: &Report) -> Option<Markup> {
    let outer = report.overview.outer?;
    let cells = &report.overview.cells;
    let aspect = (outer[2] / 2.0 - outer[0] / 2.0) / (outer[3] / 2.0 - outer[1] / 2.0);
    let step = [CELL * if aspect.is_nan() { 1.0 } else { aspect.clamp(0.6, 2.4) }, CELL];
    let [width, height] = step.map(|step| step * f64::from(Overview::CELLS));
    let most = cells.values().copied().max().unwrap_or(1).max(2) as f64;
    let dots = cells.iter().rev().map(|(&(is_disjoint, [column, row]), &count)| {
        let row = if report.y_down { row } else { Overview::CELLS - 1 - row };
        let x = (f64::from(column) + 0.5) * step[0];
        let y = (f64::from(row) + 0.5) * step[1];
        let class = if is_disjoint { "apart" } else { "across" };
        let radius = 2.2 + 2.3 * (count as f64).log(most);
        html! { circle class=(class) cx=(x.round()) cy=(y.round()) r=(format!("{radius:.1}")) {} }
    });
    Some(html! {
        section #overview {
            h2 { "Where they lie" }
            p.muted {
                span.across { "●" } " " (count_of(report.counts.straddling, "")) " straddling and "
                span.apart { "○" } " " (count_of(report.counts.disjoint, "")) " disjoint, around the dashed outer. "
                "A straddler is drawn where it reaches furthest out. A larger dot is more records. "
                "Distances beyond the outer are squeezed, so that all fit."
            }
            svg viewBox=(format!("0 0 {width:.0} {height:.0}")) role="img"
                aria-label="The outer, and the records that leave it" {
                rect.outer x="25%" y="25%" width="50%" height="50%" {}
                @for dot in dots { (dot) }
            }
        }
    })
}
