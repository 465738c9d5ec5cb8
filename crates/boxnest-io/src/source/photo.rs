//! What is read of an image file: its header, and for a report a small copy. Neither changes it.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{ImageDecoder, ImageFormat, ImageReader};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::model::{Photo, limits};

type Fault = Box<dyn std::error::Error>;

/// Reads no more than the header. `exif` is whether the image is turned as it says.
pub fn read_header(path: &Path, exif: bool) -> Result<Photo, Fault> {
    let mut file = BufReader::with_capacity(4096, File::open(path)?);
    let format = image::guess_format(file.fill_buf()?)
        .map_err(|_| "it is not JPEG, PNG, WebP, TIFF, BMP or GIF")?;
    let (mut size, orientation) = if format == ImageFormat::Jpeg {
        // The `image` crate would read all of a JPEG before it gave it to this decoder.
        let options = DecoderOptions::default()
            .set_max_width(usize::MAX)
            .set_max_height(usize::MAX)
            .set_strict_mode(false);
        let mut decoder = JpegDecoder::new_with_options(file, options);
        decoder.decode_headers()?;
        let (width, height) = decoder.dimensions().unwrap_or_default();
        (
            [width as u32, height as u32],
            decoder.exif().and_then(|chunk| Orientation::from_exif_chunk(chunk)),
        )
    } else {
        let mut decoder = ImageReader::with_format(file, format).into_decoder()?;
        (decoder.dimensions().into(), decoder.orientation().ok())
    };
    let orientation = orientation.filter(|_| exif).map_or(1, Orientation::to_exif);
    if orientation >= 5 {
        size.reverse();
    }
    if size.contains(&0) {
        Err("it has no pixels".into())
    } else {
        Ok(Photo { path: path.into(), size, orientation })
    }
}

/// A JPEG that is at most `side` pixels each way. `None` for an image that is huge or damaged.
pub fn thumbnail(photo: &Photo, side: u32) -> Option<Vec<u8>> {
    let [width, height] = photo.size;
    let is_small_enough = u64::from(width) * u64::from(height) <= limits::THUMBNAIL_PIXELS;
    let reader =
        is_small_enough.then(|| ImageReader::open(&photo.path)?.with_guessed_format())?.ok()?;
    let side = side.min(width.max(height));
    let mut jpeg = Vec::new();
    let mut small = reader.decode().ok()?.thumbnail(side, side);
    small.apply_orientation(Orientation::from_exif(photo.orientation)?);
    JpegEncoder::new_with_quality(&mut jpeg, 70).encode_image(&small.into_rgb8()).ok()?;
    Some(jpeg)
}
