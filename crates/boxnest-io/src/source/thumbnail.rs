//! Small copies of an image, for a report.

use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageReader, Rgb, RgbImage};

use crate::model::{Bounds, Photo, limits};

/// The grey that shows through where an image is transparent. Both dark and light drawings stand out on it.
const BACKGROUND: f32 = 0.8;

/// An image that has been decoded, and turned as it is shown.
pub struct Pixels(DynamicImage);

impl Pixels {
    /// The error says why the image cannot be shown, as the end of a sentence.
    pub fn of(photo: &Photo) -> Result<Self, &'static str> {
        let [width, height] = photo.size.map(u64::from);
        if width * height > limits::THUMBNAIL_PIXELS {
            return Err("it is too large to decode");
        }
        let reader = ImageReader::open(&photo.file).and_then(ImageReader::with_guessed_format);
        let reader = reader.map_err(|_| "it can no longer be read")?;
        // The decoder would fill in with grey what is missing.
        let is_whole = |file| super::is_whole_jpeg(&mut std::io::BufReader::new(file));
        if reader.format() == Some(image::ImageFormat::Jpeg)
            && !std::fs::File::open(&photo.file).is_ok_and(is_whole)
        {
            return Err("its file is damaged, and cut short");
        }
        let decoded = reader.decode();
        let mut image = decoded.map_err(|error| match error {
            image::ImageError::Unsupported(_) => {
                "boxnest reads only the size of this kind of image"
            }
            _ => "its pixels are damaged",
        })?;
        image.apply_orientation(
            Orientation::from_exif(photo.orientation).unwrap_or(Orientation::NoTransforms),
        );
        Ok(Self(image))
    }

    /// A JPEG of some whole pixels of the image, which is at most `side` pixels each way.
    pub fn jpeg(&self, region: Bounds, side: u32) -> Option<Vec<u8>> {
        let [left, top, right, bottom] = region.map(|bound| bound as u32);
        let part = self.0.crop_imm(left, top, right.checked_sub(left)?, bottom.checked_sub(top)?);
        if part.width() == 0 || part.height() == 0 {
            return None;
        }
        let side = side.min(part.width().max(part.height()));
        let mut jpeg = Vec::new();
        let small = for_the_screen(&part.thumbnail(side, side));
        JpegEncoder::new_with_quality(&mut jpeg, 70).encode_image(&small).ok()?;
        Some(jpeg)
    }
}

/// An image of more than eight bits often uses a small part of its range, so that is stretched.
fn for_the_screen(image: &DynamicImage) -> RgbImage {
    let is_deep = image.color().bytes_per_pixel() > image.color().channel_count();
    let pixels = image.to_rgba32f();
    let brightest = || {
        pixels.pixels().flat_map(|pixel| &pixel.0[..3]).fold(f32::MIN_POSITIVE, |a, &b| a.max(b))
    };
    let white = if is_deep { brightest() } else { 1.0 };
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, opacity] = pixels.get_pixel(x, y).0;
        let shown = |channel: f32| channel / white * opacity + BACKGROUND * (1.0 - opacity);
        Rgb([red, green, blue].map(|channel| (shown(channel) * 255.0).round() as u8))
    })
}
