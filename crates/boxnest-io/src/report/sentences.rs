//! What a run found, in words for people.

use boxnest::Edge;

use super::counts::Counts;
use super::summary::Report;
use crate::model::side;
use crate::value::count_of;

impl Report {
    /// What a reader must know beside the counts, since it may make them mean less than they seem to.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.counts.contained + self.counts.outside == 0 {
            warnings.push("Nothing was checked.".to_owned());
        }
        let Some(photos) = &self.photos else { return warnings };
        let faults = [
            (photos.missing().len(), "missing or unreadable"),
            (photos.of_other_sizes().len(), "of another size than the labels say"),
        ];
        for (count, fault) in faults.into_iter().filter(|(count, _)| *count > 0) {
            let verb = if count == 1 { "is" } else { "are" };
            warnings.push(format!("{} {verb} {fault}.", count_of(count as u64, "image")));
        }
        warnings
    }

    /// How the input was understood, line by line.
    pub fn readings(&self) -> impl Iterator<Item = String> {
        self.read_as
            .iter()
            .map(ToString::to_string)
            .chain(self.photos.as_ref().map(ToString::to_string))
    }

    /// What was passed over in folders, in a sentence.
    pub fn passed_over_remark(&self) -> Option<String> {
        let opened = match &self.passed_over_names[..] {
            [] => String::new(),
            names => format!(" Found no boxes in {}.", names.join(", ")),
        };
        (self.passed_over.total() > 0).then(|| format!("Passed over {}.{opened}", self.passed_over))
    }

    /// What people call the side of an edge. It is blank if the files differ in that.
    pub fn side(&self, edge: Edge) -> &'static str {
        let name = side(edge, self.y_down);
        if self.has_both_directions && name != side(edge, !self.y_down) { "" } else { name }
    }

    /// The counts in a sentence.
    pub fn headline(&self) -> String {
        let Counts { total, contained, outside, invalid, empty, .. } = self.counts;
        let mut text = format!("{} of {}", count_of(contained, ""), count_of(total, "record"));
        if self.files > 1 {
            text += &format!(" in {}", count_of(self.files, "file"));
        }
        text += if contained == 1 || total == 1 { " lies inside" } else { " lie inside" };
        let mut others = Vec::new();
        for (count, outcome) in
            [(outside, &*self.words_for_outside()), (invalid, "invalid"), (empty, "empty")]
        {
            if count > 0 {
                others.push(format!("{} {outcome}", count_of(count, "")));
            }
        }
        if !others.is_empty() {
            text += &format!("; {}", others.join(", "));
        }
        if !self.failures.is_empty() {
            text +=
                &format!("; {} could not be read", count_of(self.failures.len() as u64, "file"));
        }
        text + "."
    }

    fn words_for_outside(&self) -> String {
        match self.counts {
            Counts { disjoint: 0, .. } => "outside (straddling)".to_owned(),
            Counts { straddling: 0, .. } => "outside (disjoint)".to_owned(),
            Counts { straddling, disjoint, .. } => format!(
                "outside ({} straddling, {} disjoint)",
                count_of(straddling, ""),
                count_of(disjoint, "")
            ),
        }
    }
}
