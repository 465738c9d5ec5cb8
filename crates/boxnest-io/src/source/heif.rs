//! The size of a HEIF or AVIF image as it is shown: that of its primary item, cropped and then
//! turned (ISO/IEC 23008-12). `imagesize` takes the largest item, and knows of no crop.

use std::io::Read;

/// The descriptions come before the pixels, and are far shorter than this.
const HEAD_BYTES: u64 = 1 << 20;

/// `None` if the file has no primary item with a size, as a sequence of images may not.
pub fn size(file: impl Read) -> Option<[usize; 2]> {
    let mut head = Vec::new();
    file.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    let meta = find(&head, b"meta")?.get(4..)?;
    let mut primary = find(meta, b"pitm")?;
    let id_len = if number(&mut primary, 4)? >> 24 == 0 { 2 } else { 4 };
    let item = number(&mut primary, id_len)?;
    let properties = find(meta, b"iprp")?;
    let all: Vec<_> = boxes(find(properties, b"ipco")?).collect();
    let mut size = None;
    for place in properties_of(item, find(properties, b"ipma")?)? {
        let Some(&(kind, mut content)) = place.checked_sub(1).and_then(|place| all.get(place))
        else {
            continue;
        };
        match kind {
            b"ispe" => {
                number(&mut content, 4)?;
                size = size.or(Some([number(&mut content, 4)?, number(&mut content, 4)?]));
            }
            b"clap" => size = Some([fraction(&mut content)?, fraction(&mut content)?]),
            b"irot" if number(&mut content, 1)? % 2 == 1 => size.as_mut()?.reverse(),
            _ => {}
        }
    }
    size
}

/// The places of an item's properties in the list of all, counted from 1, in the order in which they apply.
fn properties_of(item: usize, mut table: &[u8]) -> Option<Vec<usize>> {
    let version_and_flags = number(&mut table, 4)?;
    let id_len = if version_and_flags >> 24 == 0 { 2 } else { 4 };
    let place_len = 1 + version_and_flags % 2;
    // The highest bit of a place says whether the property is essential.
    let mask = (1 << (8 * place_len - 1)) - 1;
    for _ in 0..number(&mut table, 4)? {
        let id = number(&mut table, id_len)?;
        let count = number(&mut table, 1)?;
        let places = (0..count).map(|_| Some(number(&mut table, place_len)? & mask));
        let places = places.collect::<Option<_>>()?;
        if id == item {
            return Some(places);
        }
    }
    None
}

/// The kind and the content of each box in some bytes.
fn boxes(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let len = number(&mut bytes, 4)?;
        let kind = bytes.split_off(..4)?;
        Some((kind, bytes.split_off(..len.checked_sub(8)?)?))
    })
}

fn find<'a>(bytes: &'a [u8], wanted: &[u8]) -> Option<&'a [u8]> {
    boxes(bytes).find(|(kind, _)| *kind == wanted).map(|(_, content)| content)
}

fn number(bytes: &mut &[u8], len: usize) -> Option<usize> {
    Some(bytes.split_off(..len)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

fn fraction(bytes: &mut &[u8]) -> Option<usize> {
    let numerator = number(bytes, 4)?;
    let denominator = number(bytes, 4)?;
    numerator.saturating_add(denominator / 2).checked_div(denominator)
}

#[cfg(test)]
mod tests {
    fn boxed(kind: &str, content: &[u8]) -> Vec<u8> {
        [&(content.len() as u32 + 8).to_be_bytes(), kind.as_bytes(), content].concat()
    }

    fn words(kind: &str, numbers: &[u32]) -> Vec<u8> {
        boxed(kind, &numbers.iter().flat_map(|number| number.to_be_bytes()).collect::<Vec<_>>())
    }

    #[test]
    fn the_primary_item_is_cropped_and_then_turned() {
        let properties = [
            words("ispe", &[0, 512, 512]),
            words("ispe", &[0, 64, 64]),
            words("clap", &[61, 1, 90, 2, 0, 1, 0, 1]),
            boxed("irot", &[1]),
        ];
        let size_with = |places: &[u8]| {
            let table = [&[0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 1, 1, 0, 2, places.len() as u8], places];
            let all = [boxed("ipco", &properties.concat()), boxed("ipma", &table.concat())];
            let meta =
                [vec![0; 4], boxed("pitm", &[0, 0, 0, 0, 0, 2]), boxed("iprp", &all.concat())];
            super::size(&[boxed("ftyp", b"heic"), boxed("meta", &meta.concat())].concat()[..])
        };
        assert_eq!(size_with(&[2]), Some([64, 64]));
        assert_eq!(size_with(&[2, 0x83]), Some([61, 45]));
        assert_eq!(size_with(&[2, 0x83, 0x84]), Some([45, 61]));
    }
}
