//! The options of `slice`.

use std::path::PathBuf;
use std::str::FromStr;

use boxnest::Windows;
use boxnest::internal::percent_of;
use clap::Args;

use super::headings::OUTPUT_HEADING;
use super::number;
use super::option_values::{Size, parse_share, parse_size};
use super::tolerance::without_px;

/// How `slice` cuts a data set.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "The windows")]
pub struct SliceOptions {
    /// The new folder
    #[arg(short, long, value_name = "DIR", help_heading = OUTPUT_HEADING)]
    pub output: PathBuf,
    /// The size of a window in pixels, as 640 or 640x480
    #[arg(long, value_name = "W|WxH")]
    pub size: WindowSize,
    /// How far neighbours overlap: a share of the size, or pixels
    #[arg(long, value_name = "SHARE|PIXELS", default_value = "20%", allow_hyphen_values = true)]
    pub overlap: Overlap,
    /// Write no images
    #[arg(long, help_heading = OUTPUT_HEADING)]
    pub labels_only: bool,
    /// Leave out the windows that have no label
    #[arg(long)]
    pub drop_empty: bool,
    /// Keep a cut label only if the window holds this share of it, as 0.25 or 25%
    #[arg(long, value_name = "SHARE", value_parser = parse_share, allow_hyphen_values = true)]
    pub min_inside: Option<f64>,
    /// Drop a box whose width or height, after any cut, is at most this, in the file's own units or as 2px
    #[arg(long, value_name = "SIZE", value_parser = parse_size, allow_hyphen_values = true)]
    pub min_size: Option<Size>,
}

/// A width and a height in pixels.
#[derive(Clone, Copy, Debug)]
pub struct WindowSize(pub [u32; 2]);

impl FromStr for WindowSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bare = without_px(text.trim()).unwrap_or(text);
        let (width, height) = bare.split_once(['x', 'X', '×', ',']).unwrap_or((bare, bare));
        match [width, height].map(pixels) {
            [Some(width @ 1..), Some(height @ 1..)] => Ok(Self([width, height])),
            _ => Err(format!("\"{text}\" is no size; give whole pixels, such as 640 or 640x480")),
        }
    }
}

fn pixels(text: &str) -> Option<u32> {
    let number = number::whole(text.trim().as_bytes())?;
    (f64::from(number as u32) == number).then_some(number as u32)
}

#[derive(Clone, Copy, Debug)]
pub enum Overlap {
    Percent(f64),
    Pixels(u32),
}

impl FromStr for Overlap {
    type Err = String;

    /// A fraction of one pixel would mean nothing, so a number below 1 is a share.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if let Some(pixels) = pixels(without_px(text).unwrap_or(text)) {
            return Ok(Self::Pixels(pixels));
        }
        let percent = match text.strip_suffix('%') {
            Some(digits) => number::whole(digits.trim().as_bytes()),
            None => number::whole(text.as_bytes()).map(|share| percent_of(share, 10_000.0)),
        };
        percent.filter(|it| (0.0..100.0).contains(it)).map(Self::Percent).ok_or_else(|| {
            format!(
                "\"{text}\" is no overlap; give a share below 100%, or whole pixels such as 128"
            )
        })
    }
}

impl WindowSize {
    /// The windows of an image of this width and height.
    pub fn windows(self, image: [u32; 2], overlap: Overlap) -> Result<Windows, String> {
        if image.contains(&0) {
            return Err("the image has no pixels".into());
        }
        let overlap = self.0.map(|size| match overlap {
            Overlap::Percent(percent) => percent_of(percent, size.into()) as u32,
            Overlap::Pixels(pixels) => pixels,
        });
        let why = "the overlap must be less than the size, or the windows would never move on";
        Windows::new(image, self.0, overlap).ok_or_else(|| why.into())
    }
}
