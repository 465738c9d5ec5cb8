//! The pixels of an image, to be written again window by window in the image's own format.

use std::io::{BufReader, Cursor};

use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageDecoder, ImageFormat, ImageReader};

use crate::model::{Photo, limits};
use crate::source::is_whole_jpeg;

type Fault = Box<dyn std::error::Error>;

const JPEG_QUALITY: u8 = 95;

const WRITTEN: [ImageFormat; 6] = [
    ImageFormat::Jpeg,
    ImageFormat::Png,
    ImageFormat::Tiff,
    ImageFormat::WebP,
    ImageFormat::Bmp,
    ImageFormat::Gif,
];

pub struct Raster {
    /// They are turned as the image is shown.
    pixels: DynamicImage,
    format: ImageFormat,
    /// The profile that says what its colours mean.
    colours: Option<Vec<u8>>,
    /// It is set for a PNG with a palette, or with under eight bits. Each pixel then has its own
    /// number in one byte, since in a map of classes those numbers are the data.
    numbered: Option<png::Info<'static>>,
}

impl Raster {
    /// The error says why the image cannot be sliced, as the end of a sentence.
    pub fn of(photo: &Photo) -> Result<Self, String> {
        if u64::from(photo.size[0]) * u64::from(photo.size[1]) > limits::SLICED_PIXELS {
            return Err(format!("it has more than the limit of {} pixels", limits::SLICED_PIXELS));
        }
        let mut raster = Self::read(photo).map_err(|why| why.to_string())?;
        let turn = Orientation::from_exif(photo.orientation);
        raster.pixels.apply_orientation(turn.unwrap_or(Orientation::NoTransforms));
        if [raster.pixels.width(), raster.pixels.height()] != photo.size {
            return Err("its pixels have another size than its header says".into());
        }
        Ok(raster)
    }

    fn read(photo: &Photo) -> Result<Self, Fault> {
        let bytes = std::fs::read(&photo.file)?;
        let format = image::guess_format(&bytes).ok().filter(|it| WRITTEN.contains(it));
        let format = format.ok_or("only JPEG, PNG, TIFF, WebP, BMP and GIF can be written")?;
        // The decoder would fill in with grey what is missing.
        if format == ImageFormat::Jpeg && !is_whole_jpeg(&mut BufReader::new(Cursor::new(&bytes))) {
            return Err("it is cut short".into());
        }
        if format == ImageFormat::Png
            && let Some((numbers, info)) = read_numbered(&bytes)?
        {
            return Ok(Self {
                pixels: numbers.into(),
                format,
                colours: None,
                numbered: Some(info),
            });
        }
        let mut reader = ImageReader::with_format(Cursor::new(&bytes), format);
        reader.no_limits();
        let mut decoder = reader.into_decoder()?;
        // A profile for print does not describe the pixels once they are decoded.
        let is_for_screens = |profile: &Vec<u8>| profile.get(16..20) != Some(b"CMYK");
        let colours = decoder.icc_profile()?.filter(is_for_screens);
        Ok(Self { pixels: DynamicImage::from_decoder(decoder)?, format, colours, numbered: None })
    }

    /// The file of one window.
    pub fn encode(&self, [left, top, right, bottom]: [u32; 4]) -> Result<Vec<u8>, Fault> {
        let part = self.crop(left, top, right - left, bottom - top);
        let mut file = Vec::new();
        match (self.format, &self.numbered) {
            (_, Some(info)) => write_numbered(&part, info, &mut file)?,
            (ImageFormat::Jpeg, _) => self.write_jpeg(&part, &mut file)?,
            _ => part.write_to(Cursor::new(&mut file), self.format)?,
        }
        Ok(file)
    }

    /// The library copies a pixel at a time, which for a photo is a sixth of all the work.
    fn crop(&self, left: u32, top: u32, width: u32, height: u32) -> DynamicImage {
        let Some(whole) = self.pixels.as_rgb8() else {
            return self.pixels.crop_imm(left, top, width, height);
        };
        let mut part = image::RgbImage::new(width, height);
        let rows = whole.chunks_exact(3 * whole.width() as usize).skip(top as usize);
        for (target, row) in part.chunks_exact_mut(3 * width as usize).zip(rows) {
            target.copy_from_slice(&row[3 * left as usize..][..target.len()]);
        }
        part.into()
    }

    fn write_jpeg(&self, part: &DynamicImage, file: &mut Vec<u8>) -> Result<(), Fault> {
        let colours = match part {
            DynamicImage::ImageLuma8(_) => jpeg_encoder::ColorType::Luma,
            DynamicImage::ImageRgb8(_) => jpeg_encoder::ColorType::Rgb,
            _ => return Err("JPEG has no room for its kind of pixel".into()),
        };
        let mut encoder = jpeg_encoder::Encoder::new(file, JPEG_QUALITY);
        // Cameras, Pillow and OpenCV all keep colour at half the resolution.
        encoder.set_sampling_factor(jpeg_encoder::SamplingFactor::R_4_2_0);
        if let Some(profile) = &self.colours {
            encoder.add_icc_profile(profile)?;
        }
        let width = part.width().try_into()?;
        Ok(encoder.encode(part.as_bytes(), width, part.height().try_into()?, colours)?)
    }
}

/// `None` if the PNG has neither a palette nor under eight bits.
fn read_numbered(bytes: &[u8]) -> Result<Option<(GrayImage, png::Info<'static>)>, Fault> {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info()?;
    let stored = reader.info();
    let bits = stored.bit_depth as usize;
    if stored.color_type != png::ColorType::Indexed && bits >= 8 {
        return Ok(None);
    }
    let mut info = png::Info::default();
    info.color_type = stored.color_type;
    info.bit_depth = stored.bit_depth;
    info.palette = stored.palette.clone().filter(|_| stored.color_type == png::ColorType::Indexed);
    info.trns = stored.trns.clone().filter(|_| info.palette.is_some());
    let mut packed = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut packed)?;
    let numbers = GrayImage::from_fn(frame.width, frame.height, |x, y| {
        let bit = x as usize * bits;
        let byte = packed[y as usize * frame.line_size + bit / 8];
        [byte << (bit % 8) >> (8 - bits)].into()
    });
    Ok(Some((numbers, info)))
}

fn write_numbered(part: &DynamicImage, info: &png::Info, file: &mut Vec<u8>) -> Result<(), Fault> {
    let bits = info.bit_depth as usize;
    let pack = |numbers: &[u8]| {
        let placed = numbers.iter().zip(1..).map(|(number, nth)| number << (8 - nth * bits));
        placed.fold(0, |byte, number| byte | number)
    };
    let rows = part.as_bytes().chunks_exact(part.width() as usize);
    let packed: Vec<u8> = rows.flat_map(|row| row.chunks(8 / bits).map(pack)).collect();
    let mut info = info.clone();
    info.width = part.width();
    info.height = part.height();
    let mut writer = png::Encoder::with_info(file, info)?.write_header()?;
    writer.write_image_data(&packed)?;
    Ok(writer.finish()?)
}
