//! Gives labels the frames of their images, in place of those that they declare.

use boxnest::Role;

use super::decoded::SourceFile;
use crate::model::{Chunk, Code, Mark, NO_BOX, Problem, Records, Sighting};
use crate::source::PhotoFolder;
use crate::value::Against;

/// The frames change only where they are the outers. A record whose image is lost is invalid in any case.
pub fn look_at_images(
    folder: &PhotoFolder,
    source: &SourceFile,
    chunk: &Chunk,
    records: &mut Records,
) {
    let is_framed = source.against == Against::Own;
    let whole = source.info.domain.whole_image();
    let is_reframed = is_framed && whole.is_none();
    if is_reframed {
        records.problems.retain(|(_, problem)| problem.role != Role::Outer);
        records.marks.retain(|(_, mark)| *mark != Mark::BadFrame);
    }
    let mut last = None;
    for index in 0..records.details.len() {
        if records.inners[index][0].is_nan() {
            records.sightings.push(None);
            continue;
        }
        let name = records.read(records.details[index].image, chunk);
        let (_, found) = match last.take() {
            Some((known, found)) if Option::as_deref(&known) == name.as_deref() => {
                last.insert((known, found))
            }
            _ => last.insert((
                name.as_deref().map(String::from),
                folder.find(name.as_deref(), &source.path),
            )),
        };
        let sighting = match found {
            Ok(photo) => {
                let size = photo.size.map(f64::from);
                let declared = match is_reframed {
                    true => Some(std::mem::replace(
                        &mut records.frames[index],
                        [0.0, 0.0, size[0], size[1]],
                    ))
                    .map(|frame| [frame[2], frame[3]]),
                    false => records
                        .declared_sizes
                        .binary_search_by_key(&index, |entry| entry.0)
                        .ok()
                        .map(|nth| records.declared_sizes[nth].1),
                };
                Sighting::Found(
                    photo.clone(),
                    declared.filter(|declared| *declared != size && !declared[0].is_nan()),
                )
            }
            Err(why) => {
                records.inners[index] = NO_BOX;
                records.problems.extend(
                    Problem::of_record(Code::Missing, Role::Outer, "image", &why)
                        .into_iter()
                        .map(|problem| (index, problem)),
                );
                Sighting::Lost(why[..].into())
            }
        };
        records.sightings.push(Some(sighting));
    }
    records.problems.sort_by_key(|(record, _)| *record);
}
