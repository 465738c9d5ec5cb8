//! Refuses the options that ask a file for something that it cannot give.

use super::{FORMATS, list_of};
use crate::model::{Domain, Error, FileInfo, Message, Offer, Result, message};
use crate::value::{Against, Request};

/// Something that a run may ask of its files.
struct Demand {
    is_made: fn(&Request) -> bool,
    is_met: fn(&FileInfo) -> bool,
    refusal: fn(&FileInfo) -> Message,
}

/// A front end may ask for an outer in place of showing this error.
fn code_of(info: &FileInfo, request: &Request) -> &'static str {
    let lacks_outers = request.against == Against::Own && !info.offers(Offer::OwnOuters);
    if lacks_outers { "no-outer" } else { "unfit-option" }
}

pub fn can_be_sliced(info: &FileInfo) -> bool {
    FORMATS.iter().any(|format| format.name == info.format && format.can_be_sliced)
}

const DEMANDS: &[Demand] = &[
    Demand {
        is_made: |request| request.needs.slice,
        is_met: can_be_sliced,
        refusal: |info| {
            message!(
                "is read as {}, and slice takes only {}; convert it, or leave it out with `--exclude GLOB`",
                info.format,
                list_of(|format| format.can_be_sliced)
            )
        },
    },
    Demand {
        is_made: |request| request.needs.plane,
        is_met: |info| info.domain == Domain::Plane,
        refusal: |_| {
            message!(
                "its boxes lie on images or pages, and not on a map; to cut a data set's images and \
                 labels into windows, use boxnest slice"
            )
        },
    },
    Demand {
        is_made: |request| request.needs.pixels,
        is_met: |info| info.crs.is_none(),
        refusal: |_| message!("a map has no pixels; give the amount in its own units, without px"),
    },
    Demand {
        is_made: |request| request.needs.pixels && !request.reads_images,
        is_met: |info| info.domain.whole_image().is_none(),
        refusal: |_| {
            message!(
                "the labels are shares of their images, so an amount in px needs the images' sizes; \
                 give `--images DIR`"
            )
        },
    },
    Demand {
        is_made: |request| request.needs.pixel_tolerance && request.against != Against::Own,
        is_met: |info| info.domain.whole_image().is_none(),
        refusal: |_| {
            message!(
                "the labels are shares of their images, so a `--tolerance` in px goes only with each \
                 label's own image as its outer; give a share, such as 0.003"
            )
        },
    },
    Demand {
        is_made: |request| request.against == Against::Parent,
        is_met: |info| info.offers(Offer::Nesting),
        refusal: |_| {
            message!("`--against parent` is for hOCR, ALTO, PAGE, Tesseract files and nested JSON")
        },
    },
    Demand {
        is_made: |request| request.against == Against::StoredBbox,
        is_met: |info| info.offers(Offer::StoredBboxes),
        refusal: |_| {
            message!(
                "`--against bbox` is for GeoJSON, GeoParquet with a covering column, COCO and \
                 `--format yolo-pose`"
            )
        },
    },
    Demand {
        is_made: |request| request.reads_images,
        is_met: |info| info.offers(Offer::Images),
        refusal: |_| {
            message!(
                "`--images DIR` is for labels on images, tables with a column of their names, and PAGE"
            )
        },
    },
    Demand {
        is_made: |request| request.against == Against::Own,
        is_met: |info| info.offers(Offer::OwnOuters),
        refusal: |info| {
            message!(
                "its records ({}) have no outer of their own; give one with `--outer BOX` or \
                 `--outers FILE`",
                info.inner
            )
        },
    },
    Demand {
        is_made: |request| !request.read.only.is_empty(),
        is_met: |info| info.offers(Offer::Nesting),
        refusal: |_| message!("`--only` is for hOCR, ALTO, PAGE and Tesseract files"),
    },
    Demand {
        is_made: |request| request.needs.clip,
        is_met: |info| info.offers(Offer::Clipping),
        refusal: |info| {
            message!(
                "`--clip` rewrites boxes that are four numbers, and cannot cut what this {} file holds; leave it \
                 out to drop the records that are outside",
                info.format
            )
        },
    },
    Demand {
        is_made: |request| request.needs.grow,
        is_met: |info| !info.is_binary(),
        refusal: |info| {
            message!("`--grow` rewrites numbers in text, and cannot change a {} file", info.format)
        },
    },
    Demand {
        is_made: |request| request.needs.mark,
        is_met: |info| info.offers(Offer::Marking),
        refusal: |_| {
            message!(
                "`--mark` adds fields only to {}, and a table needs a header for that. Convert the file to one of \
                 those, as with ogr2ogr out.gpkg FILE, or get a table of the verdicts from scan with `--csv` and `--all`",
                list_of(|format| format.can_be_marked)
            )
        },
    },
];

pub fn refuse_unfit_options(info: &FileInfo, request: &Request) -> Result<()> {
    match DEMANDS.iter().find(|demand| (demand.is_made)(request) && !(demand.is_met)(info)) {
        Some(unmet) => Err(Error::new((unmet.refusal)(info))
            .coded(code_of(info, request))
            .within(format_args!("read as {}", info.format))),
        None => Ok(()),
    }
}
