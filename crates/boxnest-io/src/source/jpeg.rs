//! The size of a JPEG and its EXIF, from the segments before its pixels (ITU T.81, annex B).
//!
//! `imagesize` refuses the padding that some cameras leave between segments. A whole decoder takes it,
//! but builds its tables first, which doubles the time of a scan with `--images`.

use std::io::{self, BufRead, BufReader, Read, Seek};

const START_OF_SCAN: u8 = 0xda;
const END_OF_IMAGE: u8 = 0xd9;
const APPLICATION_1: u8 = 0xe1;
const EXIF_TAG: &[u8] = b"Exif\0\0";

pub struct JpegHeader {
    /// The width and the height, as they are stored.
    pub size: [usize; 2],
    /// The first EXIF segment, less its tag. Trainers go by the first of several.
    pub exif: Option<Vec<u8>>,
}

pub fn read(file: &mut BufReader<impl Read + Seek>) -> io::Result<JpegHeader> {
    read_segments(file).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => io::Error::other("it ends before its pixels begin"),
        _ => error,
    })
}

fn read_segments(file: &mut BufReader<impl Read + Seek>) -> io::Result<JpegHeader> {
    let mut size = None;
    let mut exif = None;
    loop {
        match next_marker(file)? {
            START_OF_SCAN => break,
            END_OF_IMAGE => return Err(io::ErrorKind::UnexpectedEof.into()),
            // These markers stand alone, with no segment after them.
            0x01 | 0xd0..=0xd8 => {}
            APPLICATION_1 if exif.is_none() => {
                exif = read_segment(file)?.strip_prefix(EXIF_TAG).map(Vec::from);
            }
            marker if starts_a_frame(marker) => size = size_in(&read_segment(file)?),
            _ => {
                let len = read_length(file)?;
                file.seek_relative(len.into())?;
            }
        }
    }
    let size = size.ok_or_else(|| io::Error::other("it does not give its size"))?;
    Ok(JpegHeader { size, exif })
}

/// Three markers within this range are those of tables, or are reserved.
fn starts_a_frame(marker: u8) -> bool {
    matches!(marker, 0xc0..=0xcf) && !matches!(marker, 0xc4 | 0xc8 | 0xcc)
}

fn size_in(frame: &[u8]) -> Option<[usize; 2]> {
    let &[_precision, height_high, height_low, width_high, width_low] = frame.first_chunk()?;
    let width = u16::from_be_bytes([width_high, width_low]);
    let height = u16::from_be_bytes([height_high, height_low]);
    Some([width.into(), height.into()])
}

/// A marker is the byte after one or more of 0xff, unless that is 0. Anything before it is padding.
fn next_marker(file: &mut impl BufRead) -> io::Result<u8> {
    let mut previous = 0;
    loop {
        let mut byte = [0];
        file.read_exact(&mut byte)?;
        if previous == 0xff && !matches!(byte[0], 0 | 0xff) {
            return Ok(byte[0]);
        }
        previous = byte[0];
    }
}

/// The length of a segment's content. The number in the file counts its own two bytes too.
fn read_length(file: &mut impl Read) -> io::Result<u16> {
    let mut bytes = [0; 2];
    file.read_exact(&mut bytes)?;
    Ok(u16::from_be_bytes(bytes).saturating_sub(2))
}

fn read_segment(file: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut content = vec![0; read_length(file)?.into()];
    file.read_exact(&mut content)?;
    Ok(content)
}

/// Whether the mark that ends an image follows its header. A thumbnail's own mark comes before that.
pub fn is_whole_jpeg(file: &mut BufReader<impl Read + Seek>) -> bool {
    let mut rest = Vec::new();
    let is_read = read(file).is_ok() && file.read_to_end(&mut rest).is_ok();
    is_read && memchr::memmem::rfind(&rest, b"\xff\xd9").is_some()
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use image::codecs::jpeg::{JpegDecoder, JpegEncoder};
    use image::{ExtendedColorType, ImageDecoder};

    use super::*;

    fn segment(marker: u8, content: &[u8]) -> Vec<u8> {
        let len = (content.len() as u16 + 2).to_be_bytes();
        [&[0xff, marker], &len[..], content].concat()
    }

    fn header_of(bytes: &[u8]) -> io::Result<JpegHeader> {
        read(&mut BufReader::new(Cursor::new(bytes)))
    }

    #[test]
    fn it_agrees_with_a_whole_decoder_and_refuses_a_header_that_is_cut() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let width = rng.u32(1..300);
            let height = rng.u32(1..9);
            let mut plain = Vec::new();
            let pixels = vec![7; (width * height) as usize];
            JpegEncoder::new(&mut plain)
                .encode(&pixels, width, height, ExtendedColorType::L8)
                .unwrap();
            let mut extras = [
                segment(APPLICATION_1, b"http://ns.adobe.com/xap/1.0/\0<x/>"),
                segment(APPLICATION_1, b"Exif\0\0II*\0\x08\0\0\0\0\0"),
                // A thumbnail has a frame of its own, which is not the image's.
                segment(0xfe, &segment(0xc0, &[8, 0, 1, 0, 1])),
                [segment(0xfe, b"padded"), vec![0; rng.usize(..5)]].concat(),
                vec![0xff; rng.usize(..5)],
            ];
            rng.shuffle(&mut extras);
            let bytes = [&plain[..2], &extras.concat(), &plain[2..]].concat();

            let header = header_of(&bytes).unwrap();
            let mut decoder = JpegDecoder::new(Cursor::new(&bytes)).unwrap();
            assert_eq!(header.size.map(|side| side as u32), <[u32; 2]>::from(decoder.dimensions()));
            assert_eq!(header.exif, decoder.exif_metadata().unwrap());
            let scan = bytes.windows(2).position(|pair| pair == [0xff, START_OF_SCAN]).unwrap();
            assert!((0..scan + 2).all(|len| header_of(&bytes[..len]).is_err()));
        }
    }
}
