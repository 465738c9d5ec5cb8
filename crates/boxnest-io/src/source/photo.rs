//! Reads the size of an image from its header, and how it is turned. No pixel is decoded.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;

use image::ImageDecoder;
use imagesize::ImageType;

use super::{heif, jpeg};
use crate::model::Photo;

type Fault = Box<dyn std::error::Error>;

/// A size as it is stored, and the EXIF orientation if there is one.
type Header = ([usize; 2], Option<u32>);

/// `exif` is whether the image is turned as it says.
pub fn read_header(path: &Path, exif: bool) -> Result<Photo, Fault> {
    let file = BufReader::with_capacity(4096, File::open(path)?);
    let (size, orientation) = size_of_image(file, exif)?;
    Ok(Photo { path: path.into(), file: path.into(), size, orientation })
}

/// The size of an image once it is turned, and its EXIF orientation.
pub fn size_of_image(
    mut file: BufReader<impl Read + Seek>,
    exif: bool,
) -> Result<([u32; 2], u8), Fault> {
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
    Ok((size, orientation))
}

fn read_jpeg(mut file: BufReader<impl Read + Seek>) -> Result<Header, Fault> {
    let header = jpeg::read(&mut file)?;
    let orientation = header.exif.and_then(|tags| orientation_in(exif_reader().read_raw(tags)));
    Ok((header.size, orientation))
}

fn read_other(mut file: impl BufRead + Seek, exif: bool) -> Result<Header, Fault> {
    let kind = imagesize::reader_type(&mut file)
        .map_err(|_| "it is not JPEG, PNG, WebP, TIFF, BMP, GIF, AVIF, HEIF, JPEG XL or PNM")?;
    let size = kind.reader_size(&mut file)?;
    file.rewind()?;
    let size = match kind {
        ImageType::Heif(_) => heif::size(&mut file).unwrap_or([size.width, size.height]),
        // A bitmap that is stored from the top has a negative height, and the oldest have other fields.
        ImageType::Bmp => {
            let (width, height) = image::codecs::bmp::BmpDecoder::new(&mut file)?.dimensions();
            [width as usize, height as usize]
        }
        _ => [size.width, size.height],
    };
    let orientation = match kind {
        _ if !exif => None,
        ImageType::Png | ImageType::Webp => {
            orientation_in(exif_reader().read_from_container(&mut file))
        }
        // The reader of EXIF would load all of a TIFF, which may be huge.
        ImageType::Tiff => {
            let decoder = image::codecs::tiff::TiffDecoder::new(file).ok();
            decoder.and_then(|mut it| it.orientation().ok()).map(|it| it.to_exif().into())
        }
        // The sizes of AVIF, HEIF and JPEG XL come turned already.
        _ => None,
    };
    Ok((size, orientation))
}

/// A fault in some other tag does not hide the orientation.
fn exif_reader() -> exif::Reader {
    let mut reader = exif::Reader::new();
    reader.continue_on_error(true);
    reader
}

fn orientation_in(read: Result<exif::Exif, exif::Error>) -> Option<u32> {
    let tags = read.or_else(|error| error.distill_partial_result(drop)).ok()?;
    tags.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0)
}
