//! Reads the size of an image from its header, and how it is turned. No pixel is decoded.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use image::ImageDecoder;
use imagesize::ImageType;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::model::Photo;

type Fault = Box<dyn std::error::Error>;

/// A size as it is stored, and the EXIF orientation if there is one.
type Header = ([usize; 2], Option<u32>);

/// `exif` is whether the image is turned as it says.
pub fn read_header(path: &Path, exif: bool) -> Result<Photo, Fault> {
    let mut file = BufReader::with_capacity(4096, File::open(path)?);
    let is_jpeg = file.fill_buf()?.starts_with(b"\xff\xd8");
    let (size, orientation) = if is_jpeg { read_jpeg(file)? } else { read_other(file, exif)? };
    let orientation = orientation.filter(|code| exif && (1..=8).contains(code)).unwrap_or(1) as u8;
    let mut size = [u32::try_from(size[0])?, u32::try_from(size[1])?];
    if orientation >= 5 {
        size.reverse();
    }
    if size.contains(&0) {
        return Err("it has no pixels".into());
    }
    Ok(Photo { path: path.into(), file: path.into(), size, orientation })
}

/// Unlike `imagesize`, this decoder takes the padding that some cameras leave between segments.
fn read_jpeg(mut file: BufReader<File>) -> Result<Header, Fault> {
    let options = DecoderOptions::default()
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .set_strict_mode(false);
    let mut decoder = JpegDecoder::new_with_options(&mut file, options);
    decoder.decode_headers()?;
    let size = decoder.dimensions().unwrap_or_default().into();
    if decoder.exif().is_none() {
        return Ok((size, None));
    }
    // The decoder keeps the last of two EXIF segments, and trainers go by the first.
    let len = file.stream_position()?;
    let mut segments = Vec::with_capacity(len.min(1 << 17) as usize);
    file.rewind()?;
    file.take(len).read_to_end(&mut segments)?;
    Ok((size, orientation_in(&mut Cursor::new(segments))))
}

fn read_other(mut file: BufReader<File>, exif: bool) -> Result<Header, Fault> {
    let kind = imagesize::reader_type(&mut file)
        .map_err(|_| "it is not JPEG, PNG, WebP, TIFF, BMP, GIF, AVIF, HEIF, JPEG XL or PNM")?;
    let size = kind.reader_size(&mut file)?;
    file.rewind()?;
    let orientation = match kind {
        _ if !exif => None,
        ImageType::Png | ImageType::Webp => orientation_in(&mut file),
        // The reader of EXIF would load all of a TIFF, which may be huge.
        ImageType::Tiff => {
            let decoder = image::codecs::tiff::TiffDecoder::new(file).ok();
            decoder.and_then(|mut it| it.orientation().ok()).map(|it| it.to_exif().into())
        }
        // The sizes of AVIF, HEIF and JPEG XL come turned already.
        _ => None,
    };
    Ok(([size.width, size.height], orientation))
}

/// A fault in some other tag does not hide the orientation.
fn orientation_in(image: &mut (impl BufRead + Seek)) -> Option<u32> {
    let read = exif::Reader::new().continue_on_error(true).read_from_container(image);
    let tags = read.or_else(|error| error.distill_partial_result(drop)).ok()?;
    tags.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0)
}
