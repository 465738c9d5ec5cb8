//! COCO annotations and results. The file is first read for its images and categories, which may come last.

mod catalogue;
mod ending;

use std::sync::atomic::{AtomicBool, Ordering};

use boxnest::Role;

use crate::decode::geometry::parts::{Gathered, PartsWanted};
use crate::decode::json::cursor::{Cursor, Step, unquoted};
use crate::decode::json::editor;
use crate::decode::json::named::Named;
use crate::decode::json::records::{Layout, first_members, offer_members};
use crate::decode::table::rows::key_of;
use crate::format::interface::{Format, Probe};
use crate::format::json::holds_shape;
use crate::model::{
    Bounds, BoxFormat, COCO_KEYPOINTS, Chunk, Code, Context, Decoder, DescribedImage, Error,
    ErrorKind, FigureKind, FileInfo, Frame, InFile, Inner, Offer, Parsed, Problem, Reader, Record,
    Records, Result, Span, Text, Unchecked, WrittenBox, excerpt, has_area, message,
};
use crate::source::{Input, Stored};
use crate::value::{Against, Number, Request, Value, four_of};
use catalogue::Catalogue;
pub use catalogue::plain as plain_coco_id;

pub const FORMAT: Format = Format {
    name: "coco",
    can_be_sliced: true,
    extensions: &["json", "jsonl"],
    claims,
    open,
    options: &["--box-format", "--id", "--parts"],
    ..Format::DEFAULT
};

fn claims(probe: &Probe) -> bool {
    let has = |key| probe.member(key).is_some();
    let is_result = has("image_id")
        && (has("category_id") && has("bbox")
            || has("caption")
            || probe.request.read.images.is_some());
    let first_has = |list, key: &[u8]| {
        let first = probe.member(list).map(|json| first_members(&json.text[json.at..]));
        first.is_some_and(|members| members.iter().any(|(name, _)| name == key))
    };
    // The head may end before the annotations begin.
    let is_cut = || Cursor::at_start(probe.head).skip_unchecked().is_err();
    let is_data_set = first_has("annotations", b"image_id")
        || (has("images")
            && (has("annotations") || has("categories") || first_has("images", b"file_name")))
        || (["images", "categories", "licenses"].iter().any(|list| first_has(list, b"id"))
            && is_cut());
    probe.leaves_the_choice()
        && (is_result || (is_data_set && Cursor::at_start(probe.head).peek() == b'{'))
}

fn open(mut input: Input, request: &Request) -> Result<Reader> {
    let is_results = Cursor::at_start(&input.window).peek() == b'['
        || first_members(&input.window).iter().any(|(key, _)| key == b"image_id");
    let mut catalogue = Catalogue::default();
    let mut stored = None;
    let layout = if is_results {
        catalogue.first_fields =
            first_members(&input.window).into_iter().map(|(key, _)| key).collect();
        Layout::of(&mut input, Some("annotations"))?
    } else {
        let file = stored.insert(input.keep()?);
        catalogue = Catalogue::read(input, file.original(), request)?;
        input = Input::open(&file.path, &request.watch)?.into_text(None)?;
        Layout::Lists
    };
    let has = |field: &str| catalogue.first_fields.iter().any(|name| name == field.as_bytes());
    if has("caption") && !has("bbox") {
        return Err(Error::of_kind(ErrorKind::NotLabels, "holds captions, and no boxes"));
    } else if has("segments_info") {
        return Err(Error::new(
            "holds panoptic segments, which are not read; use the file of instances",
        ));
    } else if !is_results && !catalogue.has_annotations {
        return Err(Error::of_kind(ErrorKind::NotLabels, "lists images, and has no annotations"));
    }
    if let Some(path) =
        request.read.images.as_ref().filter(|_| !catalogue.has_images() && !request.reads_images)
    {
        catalogue = Input::open(path, &request.watch)
            .and_then(|input| input.into_text(request.read.encoding))
            .and_then(|input| Catalogue::read(input, None, request))
            .in_file(path)?;
    }
    if request.against == Against::Own
        && !request.reads_images
        && !catalogue.has_images()
        && (request.read.images.is_some() || !catalogue.first_fields.is_empty())
    {
        return Err(Error::new(message!(
            "has no image sizes; name the COCO file that has them with `--images FILE`, or the images with `--images DIR`, or give `--outer`"
        )));
    }
    let lists = Named::new(&["annotations"])
        .known_by(&["bbox", "segmentation"], &["info", "images", "categories"])
        .never_followed_by(catalogue.skipped_annotations.then_some("images"));
    let cutter = layout.cutter(input, lists);
    let format = request.read.box_format.unwrap_or(BoxFormat::Xywh);
    let parts = PartsWanted::of(request);
    let decoder = Box::new(Annotations {
        layout,
        catalogue,
        format,
        id: request.read.id.as_deref().unwrap_or("id").into(),
        wants_frames: request.wants_frames(),
        parts,
        checks_masks: parts.are_read && request.against == Against::Own,
        must_list_images: request.reads_images.into(),
        _stored: stored,
    });
    let inner = parts.describe(&format!("bbox as {}", format.meaning()), "polygons and keypoints");
    let mut info = FileInfo { rewriting: editor::rewriting(), ..FileInfo::of_labels(inner) };
    info.offers.push(Offer::StoredBboxes);
    Ok(Reader { cutter, decoder, info })
}

struct Annotations {
    layout: Layout,
    catalogue: Catalogue,
    format: BoxFormat,
    id: Vec<u8>,
    wants_frames: bool,
    parts: PartsWanted,
    /// A run-length mask covers its whole image, so only that outer can check it.
    checks_masks: bool,
    /// Whether the images have yet to be listed. Any one chunk does that for the whole file.
    must_list_images: AtomicBool,
    _stored: Option<Stored>,
}

#[derive(Default)]
struct Annotation {
    id: Text,
    image_id: Text,
    category_id: Text,
    bbox: Option<Inner>,
    has_z: bool,
    numbers: WrittenBox,
    /// The polygons or mask that it has beside its box, if those are not read.
    outline: Option<Unchecked>,
    has_keypoints: bool,
    /// The width and height of its run-length mask, if the run reads parts.
    mask_size: Option<[f64; 2]>,
    /// Whether it has further boxes, such as that of a face, in fields that COCO does not define.
    has_other_boxes: bool,
    /// Its polygons and keypoints, if the run reads them.
    parts: Option<Box<Gathered>>,
}

impl Decoder for Annotations {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let text = &chunk.text[..];
        if self.must_list_images.swap(false, Ordering::Relaxed) {
            for (name, frame) in self.catalogue.images().filter(|(name, _)| !name.is_empty()) {
                let name = records.store(name.as_bytes());
                records.common.images.push(DescribedImage::new(name, frame));
            }
        }
        let mut annotations = Vec::with_capacity(chunk.items.len());
        let read = self.layout.each_record(
            chunk,
            |json| self.read(json),
            |span, annotation| {
                annotations.push((span, annotation));
                Ok(())
            },
        );
        // Looked up in a loop of their own, the images miss the cache side by side.
        let frame_of =
            |annotation: &Annotation| self.catalogue.frame(annotation.image_id.span.of(text));
        let frames: Vec<_> =
            annotations.iter().map(|(_, read)| frame_of(read.as_ref().ok()?)).collect();
        for ((span, annotation), frame) in annotations.into_iter().zip(frames) {
            match annotation {
                Ok(annotation) => self.push(span, annotation, frame, text, records),
                Err(problems) => drop(records.push(Record::new(span, Err(problems)))),
            }
        }
        read
    }

    fn image_name(&self, id: &[u8]) -> Option<&str> {
        self.catalogue.image_name(id).filter(|name| !name.is_empty())
    }

    fn label_name(&self, id: &[u8]) -> Option<&str> {
        self.catalogue.category(id).filter(|name| !name.is_empty())
    }
}

impl Annotations {
    #[inline]
    fn read(&self, json: &mut Cursor) -> Step<Annotation> {
        let parts = self.parts.are_read.then(|| Box::new(self.parts.gather()));
        let mut annotation = Annotation { parts, ..Annotation::default() };
        json.members(|json, key| {
            if let Some(parts) = &mut annotation.parts
                && read_part(json, key, parts)?
            {
                return Ok(());
            }
            match key {
                b"segmentation" => {
                    let is_mask = json.peek() == b'{';
                    if is_mask && self.checks_masks {
                        annotation.mask_size = size_of_mask(json.clone());
                    }
                    annotation.outline = if is_mask {
                        Some(Unchecked::Masks)
                    } else {
                        has_items(json).then_some(Unchecked::Polygons)
                    };
                    json.skip_unchecked()?;
                }
                b"keypoints" => {
                    annotation.has_keypoints = has_items(json);
                    json.skip_unchecked()?;
                }
                b"bbox" => annotation.bbox = Some(self.read_bbox(json, &mut annotation)?),
                b"area" => annotation.numbers.area = json.text()?.span,
                b"image_id" => annotation.image_id = json.text()?,
                b"category_id" => annotation.category_id = json.text()?,
                _ if key == self.id => annotation.id = json.text()?,
                _ => {
                    let value = json.skip()?;
                    annotation.has_other_boxes |=
                        matches!(value, [b'[' | b'{', ..]) && holds_shape(key, value);
                }
            }
            Ok(())
        })?;
        match &self.id[..] {
            b"image_id" => annotation.id = annotation.image_id,
            b"category_id" => annotation.id = annotation.category_id,
            _ => {}
        }
        Ok(annotation)
    }

    #[inline(always)]
    fn push(
        &self,
        span: Span,
        annotation: Annotation,
        frame: Option<&Parsed>,
        text: &[u8],
        records: &mut Records,
    ) {
        let image_id = annotation.image_id.span.of(text);
        let context = Context {
            label: annotation.category_id,
            image: annotation.image_id,
            image_key: key_of(image_id),
            ..Context::default()
        };
        let mask_frame = annotation.mask_size.map(|[width, height]| [0.0, 0.0, width, height]);
        let mut record = annotation.into_record(span, self.format);
        record.context = Some(context);
        match (mask_frame, frame) {
            (Some(mask), Some(Ok(image))) if mask != *image && has_area(image) => {
                record.inner = Err(mask_of_another_size(mask, *image));
            }
            // Where only the image's own file has its size, the mask's is compared with that.
            (Some(mask), None) if !self.catalogue.has_images() => {
                record.frame = Some(Frame::Shared(Ok(mask)))
            }
            _ => {}
        }
        // An audit has already made the annotation's own bbox its frame.
        if self.wants_frames && record.frame.is_none() {
            record.frame = Some(match frame {
                Some(frame) => Frame::Shared(frame.clone()),
                None => Frame::Own(Err(unknown_image(image_id))),
            });
        }
        offer_members(text, span, records.push(record), records);
    }

    #[inline(always)]
    fn read_bbox(&self, json: &mut Cursor, annotation: &mut Annotation) -> Step<Inner> {
        let mut ahead = json.clone();
        if let Some((numbers, spans)) = ahead.four_numbers()
            && let Ok(valid) = self.format.to_box(numbers)
        {
            *json = ahead;
            annotation.numbers.spans = spans;
            return Ok(Ok(Some(valid.to_array())));
        }
        let values = json.values()?;
        annotation.has_z = values.len() == 6;
        Ok(self.inner(values, &mut annotation.numbers))
    }

    fn inner(&self, bbox: Vec<(Value, Span)>, numbers: &mut WrittenBox) -> Inner {
        if bbox.is_empty() {
            return Ok(None);
        }
        let cells = four_of(Role::Inner, bbox, self.format, |cell| cell.0)?;
        numbers.spans = cells.each_ref().map(|(_, span)| *span);
        self.format.read(Role::Inner, &cells.map(|(value, _)| value)).map(Some)
    }
}

impl Annotation {
    #[inline(always)]
    fn into_record(self, span: Span, format: BoxFormat) -> Record {
        let why = "the annotation has no bbox; add it";
        let no_bbox = || Err(Problem::of_record(Code::Missing, Role::Inner, "bbox", why));
        let mut record = Record::new(span, self.bbox.unwrap_or_else(no_bbox));
        record.id = self.id;
        let outline = self.outline.filter(|_| self.mask_size.is_none());
        if let Some(outline) = outline {
            record.unchecked.insert(outline);
        }
        if self.has_keypoints {
            record.unchecked.insert(Unchecked::Keypoints);
        }
        if self.has_other_boxes {
            record.unchecked.insert(Unchecked::OtherBoxes);
        }
        if self.has_z {
            record.unchecked.insert(Unchecked::Z);
        }
        let has_mask = outline.is_some() || self.has_keypoints;
        record.written = Some(WrittenBox { format, has_mask, ..self.numbers });
        if let Some(parts) = self.parts {
            parts.add_to(&mut record);
        }
        record
    }
}

/// Returns whether the member is one about parts, and so has been read.
#[inline(never)]
fn read_part(json: &mut Cursor, key: &[u8], parts: &mut Gathered) -> Step<bool> {
    let mut inside = json.clone();
    match (key, inside.eat(b'[').then(|| inside.peek())) {
        (b"num_keypoints", _) => parts.count = json.text()?.span,
        (b"keypoints", Some(_)) => {
            parts.add_array(FigureKind::Keypoints(&COCO_KEYPOINTS), json.at, json)?
        }
        (b"segmentation", Some(b'[')) => parts.add_polygons(json)?,
        // Some tools leave out the list around a lone polygon.
        (b"segmentation", Some(b'-' | b'0'..=b'9' | b']')) => {
            parts.add_array(FigureKind::Polygon, json.at, json)?
        }
        _ => return Ok(false),
    }
    Ok(true)
}

/// A run-length mask gives its `size` as a height and a width.
fn size_of_mask(mut mask: Cursor) -> Option<[f64; 2]> {
    let [size] = mask.fields(["size"]).ok()?;
    let [(height, _), (width, _)] = &size?.values().ok()?[..] else { return None };
    Some([width.number()?, height.number()?])
}

#[cold]
fn mask_of_another_size(mask: Bounds, image: Bounds) -> Vec<Problem> {
    let size = |frame: Bounds| format!("{}×{}", Number(frame[2]), Number(frame[3]));
    let why = format!(
        "the mask is {}, and its image is {}; encode the mask again at the image's size",
        size(mask),
        size(image)
    );
    Problem::of_record(Code::NotANumber, Role::Inner, "segmentation", why)
}

fn has_items(json: &Cursor) -> bool {
    let mut inside = json.clone();
    inside.eat(b'[') && inside.peek() != b']'
}

#[cold]
fn unknown_image(id: &[u8]) -> Vec<Problem> {
    let why = match id {
        [] => "the annotation has no image_id; add it".to_owned(),
        _ => format!(
            "no image has the id {}; add the image, or correct image_id",
            excerpt(unquoted(id))
        ),
    };
    Problem::of_record(Code::Missing, Role::Outer, "image_id", why)
}
