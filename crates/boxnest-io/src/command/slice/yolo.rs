//! YOLO has a file of lines for each window.

use std::path::Path;

use super::gather::LabelFile;
use super::layout::{Filled, LabelledImage, Layout, Sliced, place_of_window};
use crate::model::Result;
use crate::sink::rewritten;

pub struct Yolo<'a>(pub &'a LabelFile);

impl Layout for Yolo<'_> {
    fn images(&self) -> Vec<LabelledImage<'_>> {
        vec![LabelledImage { labels: self.0.labels.iter().collect(), ..LabelledImage::default() }]
    }

    fn write(&self, _: usize, image: &Path, windows: &[Filled], output: &Sliced) -> Result<()> {
        // Trainers look for the labels under the image's own stem.
        let mut name = image.file_stem().unwrap_or_default().to_owned();
        name.push(".txt");
        let place = self.0.place().with_file_name(name);
        for Filled { window, labels } in windows {
            let mut lines = Vec::new();
            for (label, moved) in labels {
                let line = rewritten(&label.text, label.span, &moved.edits, None);
                lines.extend(line.trim_ascii());
                lines.push(b'\n');
            }
            output.tree.write(&place_of_window(&place, window), &lines)?;
        }
        Ok(())
    }
}
