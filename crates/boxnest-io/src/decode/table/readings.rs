//! The ways that a table's columns could hold a box, going by their names.
//!
//! A name is split into a family and a spelling: `inner_min_x` is `minx` of the family `inner`.
//! The columns of one box are of one family.

use std::collections::BTreeMap;

use super::names::{self, Pattern, Rank};
use super::place::BoxColumns;
use crate::model::BoxFormat;

/// One way that some columns hold a box.
#[derive(Clone)]
pub struct Reading {
    pub family: String,
    pub rank: Rank,
    pub format: BoxFormat,
    pub columns: Vec<usize>,
}

/// The columns of one family, by spelling.
type Family = BTreeMap<String, Vec<usize>>;

pub struct Families(BTreeMap<String, Family>);

impl Families {
    pub fn of(names: &[String]) -> Self {
        let mut families = BTreeMap::<String, Family>::new();
        for (column, name) in names.iter().enumerate() {
            for (family, spelling) in names::splits(name) {
                families.entry(family).or_default().entry(spelling).or_default().push(column);
            }
        }
        Self(families)
    }

    /// The columns of a family that have any of these spellings.
    pub fn columns(&self, family: &str, spellings: &[&str]) -> impl Iterator<Item = usize> {
        let family = self.0.get(family);
        spellings.iter().filter_map(move |&spelling| family?.get(spelling)).flatten().copied()
    }

    /// The families that a column may belong to.
    pub fn having(&self, column: usize) -> impl Iterator<Item = &str> {
        let has = move |family: &Family| family.values().flatten().any(|&own| own == column);
        self.0.iter().filter(move |(_, family)| has(family)).map(|(name, _)| &name[..])
    }

    pub fn readings(&self) -> Vec<Reading> {
        let mut readings = Vec::new();
        for (name, family) in &self.0 {
            let mut own = Vec::new();
            for pattern in names::PATTERNS {
                add_matches(name, family, pattern, &mut own);
            }
            readings.extend(own.into_iter().filter(Reading::is_likely));
        }
        readings
    }
}

/// Adds to the readings of one family those that fit a pattern.
fn add_matches(name: &str, family: &Family, pattern: &Pattern, readings: &mut Vec<Reading>) {
    let first_spelt = |spellings: &&[&str]| spellings.iter().find_map(|&it| family.get(it));
    let Some(candidates) = pattern.columns.iter().map(first_spelt).collect::<Option<Vec<_>>>()
    else {
        return;
    };
    // A name that occurs twice gives two readings, one with each of its columns.
    let has_twins = candidates.iter().any(|columns| columns.len() > 1);
    for pick in [<[usize]>::first, <[usize]>::last] {
        let columns: Vec<_> = candidates.iter().filter_map(|all| pick(all).copied()).collect();
        let covers = |earlier: &Reading| {
            let is_twin =
                has_twins && earlier.rank == pattern.rank && earlier.format == pattern.format;
            // pdfplumber's characters have one pair of x, and a pair of y from each end of the page.
            let has_other_y = matches!((&earlier.columns[..], &columns[..]), ([a, b, c, d], [e, f, g, h])
                if [a, c] == [e, g] && b != f && d != h && earlier.format == pattern.format);
            earlier.columns == columns
                || (!is_twin && !has_other_y && earlier.columns.contains(&columns[0]))
        };
        if !readings.iter().any(covers) {
            let Pattern { rank, format, .. } = *pattern;
            readings.push(Reading { family: name.into(), rank, format, columns });
        }
    }
}

impl Reading {
    /// `format` is the user's, which goes before what the names say.
    pub fn place(&self, format: Option<BoxFormat>) -> Option<BoxColumns> {
        match self.rank {
            Rank::Geometry | Rank::Outline => Some(BoxColumns::Geometry(self.columns[0])),
            _ => BoxColumns::of(&self.columns, format.unwrap_or(self.format)),
        }
    }

    pub fn overlaps(&self, place: BoxColumns) -> bool {
        self.columns.iter().any(|column| place.columns().contains(column))
    }

    pub fn is_outer(&self) -> bool {
        names::OUTER_FAMILIES.contains(&&self.family[..])
    }

    /// Four bounds are a box in any family. Fewer columns are one only in some: `min_x, min_y` is
    /// no point of a family `min`, and `bbox_x` is no whole box of a family `x`.
    fn is_likely(&self) -> bool {
        let is_among = |families: &[&str]| families.contains(&&self.family[..]);
        match self.rank {
            Rank::Bounds => true,
            Rank::Packed => is_among(&["", "inner"]) || self.is_outer(),
            Rank::Geometry => {
                is_among(&["", "the", "wkt", "wkb", "geom", "geometry", "bbox", "inner"])
            }
            Rank::Outline => is_among(&["", "boundingpoly", "boundingbox"]),
            Rank::Point => {
                is_among(&["", "point", "decimal", "stop", "inner", "location", "position"])
            }
        }
    }
}

/// Keeps the most telling readings.
pub fn keep_best(readings: &mut Vec<Reading>) {
    let order = |reading: &Reading| (reading.family != "inner", reading.rank);
    let best = readings.iter().map(order).min();
    readings.retain(|reading| Some(order(reading)) == best);
    readings.sort_by(|a, b| a.columns.cmp(&b.columns));
    readings.dedup_by(|a, b| a.columns == b.columns);
}
