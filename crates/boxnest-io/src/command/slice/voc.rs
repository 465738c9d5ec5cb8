//! Pascal VOC has a document for each window, which is the whole image's with other numbers.

use std::path::Path;

use super::gather::LabelFile;
use super::layout::{Filled, LabelledImage, Layout, Sliced, name_of_window, place_of_window};
use crate::decode::layout::value;
use crate::decode::markup::{self, Document, Element};
use crate::model::{Edit, Error, Result, Span, WrittenBox};
use crate::sink::{Label, Window, rewritten};

pub struct Voc<'a> {
    file: &'a LabelFile,
    name: Option<Span>,
    /// Where the image's whole path is written.
    path: Option<Span>,
    /// Where the width and the height are written, or else where they can be.
    size: Result<[Span; 2], Span>,
    /// Every element with a box that is no part of another. Some may be invalid.
    objects: Vec<Span>,
    /// The parts of objects, such as a person's hands, and the label of each if it is valid.
    parts: Vec<(Span, Option<Label>)>,
}

impl<'a> Voc<'a> {
    pub fn new(file: &'a LabelFile) -> Result<Self> {
        let document = Document::xml(&file.head)?;
        let roots: Vec<_> = document.elements().filter(|it| it.is("annotation")).collect();
        let [root] = roots[..] else {
            return Err(Error::new("describes several images; give each a file of its own"));
        };
        let content = |parent: Element, name: &str| Some(parent.child(name)?.content());
        let size = root.child("size");
        let sizes = size.and_then(|it| Some([content(it, "width")?, content(it, "height")?]));
        let start = root.content().start();
        let is_object = |it: &Element| it.is("object") || it.child("bndbox").is_some();
        let (parts, objects): (Vec<_>, Vec<_>) = root
            .descendants()
            .filter(is_object)
            .partition(|it| it.ancestors().any(|above| is_object(&above)));
        Ok(Self {
            file,
            name: content(root, "filename").filter(|span| !span.is_empty()),
            path: content(root, "path").filter(|span| !span.is_empty()),
            size: sizes
                .filter(|spans| !spans.iter().any(|span| span.is_empty()))
                .ok_or(size.map_or((start..start).into(), Element::span)),
            objects: objects.into_iter().map(Element::span).collect(),
            parts: parts.into_iter().map(|part| (part.span(), label_of(part, file))).collect(),
        })
    }

    fn edits_of_the_head(&self, image: &Path, window: &Window) -> Vec<Edit> {
        let text = &self.file.head;
        let name = name_of_window(&image.file_name().unwrap_or_default().to_string_lossy(), window);
        let name = quick_xml::escape::escape(name).into_owned();
        let named = self.name.into_iter().chain(self.path);
        let mut edits: Vec<_> = named.map(|span| (span, name.clone())).collect();
        let [width, height] = window.size();
        match self.size {
            Ok(spans) => {
                edits.extend(spans.into_iter().zip([width, height].map(|it| it.to_string())))
            }
            Err(span) => edits.push((
                span,
                format!("<size><width>{width}</width><height>{height}</height></size>"),
            )),
        }
        edits.extend(markup::encoding_label(text).map(|span| (span, "UTF-8".into())));
        edits
    }
}

fn label_of(part: Element, file: &LabelFile) -> Option<Label> {
    let bndbox = part.child("bndbox")?;
    let mut spans = [Span::default(); 4];
    let mut inner = [0.0; 4];
    for (nth, name) in ["xmin", "ymin", "xmax", "ymax"].into_iter().enumerate() {
        spans[nth] = bndbox.child(name)?.content();
        inner[nth] = value(&file.head, Some(spans[nth])).number()?;
    }
    Some(Label {
        text: file.head.clone(),
        span: part.span(),
        image: Span::default(),
        inner,
        written: WrittenBox { spans, is_whole: true, ..WrittenBox::default() },
        parts: None,
        mask: None,
    })
}

impl Layout for Voc<'_> {
    fn images(&self) -> Vec<LabelledImage<'_>> {
        let text = &self.file.head[..];
        let length = |span| value(text, Some(span)).number();
        vec![LabelledImage {
            name: markup::text(self.name).read(text).map(String::from),
            size: self
                .size
                .ok()
                .and_then(|[width, height]| Some([length(width)?, length(height)?])),
            labels: self.file.labels.iter().collect(),
            place: None,
        }]
    }

    fn write(&self, _: usize, image: &Path, windows: &[Filled], output: &Sliced) -> Result<()> {
        let text = &self.file.head[..];
        for Filled { window, labels } in windows {
            let mut edits = self.edits_of_the_head(image, window);
            edits.extend(labels.iter().flat_map(|(_, moved)| moved.edits.iter().cloned()));
            let is_kept = |span: &Span| labels.binary_search_by_key(span, |it| it.0.span).is_ok();
            let gone = self.objects.iter().filter(|span| !is_kept(span));
            edits.extend(gone.map(|&span| (span, String::new())));
            for (span, label) in &self.parts {
                match label.as_ref().and_then(|label| window.take(label, output.keeping, None)) {
                    Some(moved) => edits.extend(moved.edits),
                    None => edits.push((*span, String::new())),
                }
            }
            let document = rewritten(text, (0..text.len()).into(), &edits, None);
            output.tree.write(&place_of_window(&self.file.place(), window), &document)?;
        }
        Ok(())
    }
}
