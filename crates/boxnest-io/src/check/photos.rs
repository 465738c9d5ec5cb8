//! Gives labels the frames of their images, in place of those that they declare.

use std::borrow::Cow;
use std::sync::Arc;

use super::decoded::SourceFile;
use crate::model::{Chunk, DescribedImage, Photo, Records, Sighting, is_box};
use crate::source::{Lookup, PhotoFolder};
use crate::value::Against;

/// Looks for the image of each record that has a box, and for the other images that the chunk describes.
pub fn look_at_images(
    folder: &PhotoFolder,
    source: &SourceFile,
    chunk: &Chunk,
    records: &mut Records,
) {
    // A frame from 0 to 1 is right for any image, and one that is not the outer does not matter.
    let replaces_frames =
        source.against == Against::Own && source.info.domain.whole_image().is_none();
    if replaces_frames {
        records.forgive_frames();
    }
    let mut sightings = Vec::new();
    for (index, lookup) in find_images(folder, source, chunk, records) {
        let sighting = match lookup {
            Ok(photo) if replaces_frames => replace_frame(photo, index, records),
            Ok(photo) => {
                let declared = source.decoder.image_size(records.spans[index].of(&chunk.text));
                found(photo, declared)
            }
            Err(why) => Sighting::Lost(why),
        };
        sightings.push((index, sighting));
    }
    records.set_sightings(sightings);
    let look = |image: &DescribedImage| {
        let [within, name] = [image.folder, image.name].map(|text| records.read(text, chunk));
        match find(folder, source, within, name) {
            Ok(photo) => found(photo, image.size),
            Err(lost) => Sighting::Lost(lost),
        }
    };
    records.common.sightings = records.common.images.iter().map(look).collect();
}

/// Finds an image by the folder and the name that its file gives it.
fn find(
    folder: &PhotoFolder,
    source: &SourceFile,
    within: Option<Cow<str>>,
    name: Option<Cow<str>>,
) -> Lookup {
    let given = match (within, name) {
        (Some(within), Some(name)) => Some(format!("{within}/{name}").into()),
        (_, name) => name,
    };
    folder.find(given.as_deref(), &source.path, &source.name)
}

fn found(photo: Arc<Photo>, declared: Option<[f64; 2]>) -> Sighting {
    let size = photo.size.map(f64::from);
    Sighting::Found { photo, wrong_size: declared.filter(|declared| *declared != size) }
}

/// Neighbours mostly share an image, which is then looked for once.
fn find_images(
    folder: &PhotoFolder,
    source: &SourceFile,
    chunk: &Chunk,
    records: &Records,
) -> Vec<(usize, Lookup)> {
    let path_of = |index: usize| [records.contexts[index].folder, records.contexts[index].image];
    let name_of = |index: usize| path_of(index).map(|text| records.bytes(text, &chunk.text));
    let boxes: Vec<_> = (0..records.contexts.len()).filter(|&i| records.has_box(i)).collect();
    let mut lookups = Vec::with_capacity(boxes.len());
    for on_one_image in boxes.chunk_by(|&a, &b| name_of(a) == name_of(b)) {
        let first = on_one_image[0];
        let within = records.read(records.contexts[first].folder, chunk);
        let lookup = find(folder, source, within, source.image_name(records, chunk, first));
        lookups.extend(on_one_image.iter().map(|&index| (index, lookup.clone())));
    }
    lookups
}

fn replace_frame(photo: Arc<Photo>, index: usize, records: &mut Records) -> Sighting {
    let [width, height] = photo.size.map(f64::from);
    let old = records.replace_frame(index, [0.0, 0.0, width, height]);
    found(photo, is_box(old).then_some([old[2], old[3]]))
}
