//! The names that people give to the columns of a box.

use crate::model::{BoxFormat, Unchecked};

use BoxFormat::{Cxcywh, Xywh, Xyxy};

/// The ways to hold a box, from the most telling to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Bounds,
    Packed,
    Geometry,
    Point,
    /// A list of points.
    Outline,
}

/// Columns that hold a box together, each with its spellings.
pub struct Pattern {
    pub rank: Rank,
    pub format: BoxFormat,
    pub columns: &'static [&'static [&'static str]],
}

const MIN_X: &[&str] =
    &["minx", "xmin", "west", "westbc", "westx", "swx", "xsw", "llx", "xll", "xtl"];
const MIN_Y: &[&str] =
    &["miny", "ymin", "south", "southbc", "southy", "swy", "ysw", "lly", "yll", "ytl"];
const MAX_X: &[&str] =
    &["maxx", "xmax", "east", "eastbc", "eastx", "nex", "xne", "urx", "xur", "xbr"];
const MAX_Y: &[&str] =
    &["maxy", "ymax", "north", "northbc", "northy", "ney", "yne", "ury", "yur", "ybr"];
const X: &[&str] = &["x", "left", "minx", "xmin", "x0", "x1", "hpos"];
const Y: &[&str] = &["y", "top", "miny", "ymin", "y0", "y1", "vpos"];
pub const CENTRE_X: &[&str] = &["cx", "xc", "xcenter", "centerx", "xcentre", "centrex"];
pub const CENTRE_Y: &[&str] = &["cy", "yc", "ycenter", "centery", "ycentre", "centrey"];
pub const WIDTH: &[&str] = &["width", "w"];
pub const HEIGHT: &[&str] = &["height", "h"];

const fn bounds(format: BoxFormat, columns: &'static [&'static [&'static str]]) -> Pattern {
    Pattern { rank: Rank::Bounds, format, columns }
}

/// Within one family of columns, a pattern that shares a column with an earlier one does not count.
pub const PATTERNS: &[Pattern] = &[
    bounds(Xyxy, &[MIN_X, MIN_Y, MAX_X, MAX_Y]),
    bounds(Xyxy, &[&["x0"], &["y0"], &["x1"], &["y1"], &["x2"], &["y2"], &["x3"], &["y3"]]),
    bounds(Xyxy, &[&["x1"], &["y1"], &["x2"], &["y2"], &["x3"], &["y3"], &["x4"], &["y4"]]),
    bounds(Xyxy, &[&["x0"], &["y0"], &["x1"], &["y1"]]),
    bounds(Xyxy, &[&["x1"], &["y1"], &["x2"], &["y2"]]),
    bounds(Xyxy, &[&["left", "x0"], &["top"], &["right", "x1"], &["bottom"]]),
    bounds(Xyxy, &[&["l"], &["t"], &["r"], &["b"]]),
    bounds(Xywh, &[X, Y, WIDTH, HEIGHT]),
    bounds(Cxcywh, &[CENTRE_X, CENTRE_Y, WIDTH, HEIGHT]),
    Pattern {
        rank: Rank::Packed,
        format: Xyxy,
        columns: &[&["xyxy", "bbox2d", "bbox", "box", "bounds", "extent", ""]],
    },
    Pattern { rank: Rank::Packed, format: Xywh, columns: &[&["xywh"]] },
    Pattern { rank: Rank::Packed, format: BoxFormat::Yxyx, columns: &[&["yxyx", "box2d"]] },
    Pattern {
        rank: Rank::Geometry,
        format: Xyxy,
        columns: &[&["wkt", "ewkt", "geometry", "geom", "wkb"]],
    },
    Pattern { rank: Rank::Point, format: Xyxy, columns: &[&["x"], &["y"]] },
    Pattern { rank: Rank::Outline, format: Xyxy, columns: &[OUTLINE_WORDS] },
];

/// The two ends on a third axis.
pub const HEIGHTS: &[[&str; 2]] = &[["minz", "maxz"], ["zmin", "zmax"], ["z0", "z1"], ["z1", "z2"]];
pub const OUTER_FAMILIES: &[&str] = &["outer", "frame", "container", "viewport"];
pub const IMAGE_FAMILIES: &[&str] =
    &["image", "img", "frame", "page", "size", "imagesize", "pagesize"];
pub const IMAGE_NAMES: &[&str] =
    &["filename", "imageid", "imagename", "imagepath", "imagefilename", "image", "file"];
pub const LABELS: &[&str] = &["label", "class", "labelname", "classname", "category"];

/// Words in the names of fields that a label has beside its box: its image, its class or its score.
const LABEL_WORDS: &[&str] = &[
    "image",
    "img",
    "filename",
    "class",
    "classes",
    "cls",
    "label",
    "labels",
    "category",
    "categories",
    "score",
    "scores",
    "conf",
    "confidence",
    "prob",
    "probability",
];

/// Whether a field's name says that the box beside it is a label on an image.
pub fn is_of_a_label(name: &str) -> bool {
    let words = words(name);
    words.iter().chain([&words.concat()]).any(|word| LABEL_WORDS.contains(&word.as_str()))
}

/// The last words of names that say that a cell holds a box, such as `pred_bbox`.
pub const BOX_WORDS: &[&str] =
    &["box", "bbox", "bounds", "extent", "rect", "rectangle", "xyxy", "xywh"];

/// The names of a list of points.
pub const OUTLINE_WORDS: &[&str] = &["points", "polygon", "poly", "quad", "vertices"];

/// The name of one item of a list, as the list's own name gives it: `bboxes` has a `bbox` in each.
pub fn singular(name: &str) -> &str {
    let own = name.rsplit('.').next().unwrap_or(name);
    let ends_so = |ending: &str| own.len() > ending.len() && own.to_lowercase().ends_with(ending);
    match () {
        () if ends_so("xes") || ends_so("sses") => &own[..own.len() - 2],
        () if ends_so("s")
            && !ends_so("ss")
            && !["bounds", "points", "vertices", "keypoints", "landmarks"].contains(&own) =>
        {
            &own[..own.len() - 1]
        }
        () => own,
    }
}

/// Whether a field's name says that it holds a box, or with an `s` a list of them.
pub fn is_box_name(name: &str) -> bool {
    let words = words(singular(name));
    let last = words.iter().rev().find(|word| *word != "2d");
    last.is_some_and(|word| BOX_WORDS.contains(&word.as_str()))
}

/// Whether four or more of these columns are the members of a field that is called a box.
pub fn has_unreadable_box(names: &[String]) -> bool {
    let fields = names.iter().filter_map(|name| Some(name.rsplit_once('.')?.0));
    let boxes: Vec<_> = fields
        .filter(|field| !field.contains('.') && is_box_name(field) && singular(field) == *field)
        .collect();
    boxes.chunk_by(|a, b| a == b).any(|members| members.len() >= 4)
}

/// Whether a column's name says that its numbers are places on a map.
pub fn is_of_a_map(name: &str) -> bool {
    const STARTS: [&str; 10] =
        ["lon", "lng", "lat", "west", "south", "east", "north", "min", "bounds", "extent"];
    let name = name.to_lowercase();
    STARTS.iter().any(|start| name.starts_with(start)) || name.contains("lon")
}

/// Words in the names of fields that hold a label's parts.
pub const PARTS: &[(&str, Unchecked)] = &[
    ("keypoints", Unchecked::Keypoints),
    ("landmarks", Unchecked::Keypoints),
    ("segmentation", Unchecked::Polygons),
    ("mask", Unchecked::Masks),
    ("rle", Unchecked::Masks),
    ("baseline", Unchecked::Baselines),
];

/// Words in the names of fields whose four numbers are known to be no box, and whose boxes are no inners.
const NOT_INNERS: &[&str] = &[
    "color",
    "colors",
    "colour",
    "colours",
    "rgba",
    "cmyk",
    "fill",
    "stroke",
    "tint",
    "padding",
    "margin",
    "margins",
    "border",
    "quaternion",
    "rotation",
    "orientation",
    "matrix",
    "transform",
    "score",
    "scores",
    "confidences",
    "probs",
    "probabilities",
    "logits",
    "weights",
    "embedding",
    "ids",
    "indices",
    "labels",
    "classes",
    "tokens",
    "counts",
    "category",
    "categories",
    "label",
    "class",
    "id",
    "area",
    "areas",
    "iscrowd",
    "tags",
    "version",
    "outer",
    "container",
    "viewport",
    "size",
    "dims",
];

/// Whether a field's name says that what looks like a box in it is none.
pub fn is_no_inner(name: &str) -> bool {
    words(name).last().is_some_and(|word| NOT_INNERS.contains(&word.as_str()))
}

/// What a field holds, if its name is that of a label's part.
pub fn part_in(name: &str) -> Option<Unchecked> {
    let first_name = name.split('.').next().unwrap_or(name);
    let last_word = words(first_name).pop()?;
    PARTS.iter().find(|(word, _)| *word == last_word).map(|&(_, part)| part)
}

/// A column's name as lower-case words, without a unit in brackets: `minLon (°)` is `min`, `x`.
pub fn words(name: &str) -> Vec<String> {
    let name = name.split(['(', '[']).find(|part| !part.trim().is_empty()).unwrap_or_default();
    let mut words = Vec::<String>::new();
    let mut last = ' ';
    for c in name.chars().take(200) {
        let starts_word = !last.is_alphanumeric() || (last.is_lowercase() && c.is_uppercase());
        if c.is_alphanumeric() {
            words.extend(starts_word.then(String::new));
            words.last_mut().into_iter().for_each(|word| word.extend(c.to_lowercase()));
        }
        last = c;
    }
    words
}

/// One spelling for longitudes, eastings and x, and one for their like on y.
pub fn plain(spelling: &str) -> String {
    const SYNONYMS: [(&str, &str); 12] = [
        ("longitude", "x"),
        ("latitude", "y"),
        ("easting", "x"),
        ("northing", "y"),
        ("long", "x"),
        ("lon", "x"),
        ("lng", "x"),
        ("lat", "y"),
        ("minimum", "min"),
        ("maximum", "max"),
        ("bounding", ""),
        ("tbound", "t"),
    ];
    let spelling = spelling.replace("hbound", "h");
    SYNONYMS.iter().fold(spelling, |spelling, (long, short)| spelling.replace(long, short))
}

/// Each way to read a name as a family and a spelling: `inner_min_x` is `minx` of `inner`.
pub fn splits(name: &str) -> Vec<(String, String)> {
    let words = words(name);
    let mut splits = vec![(String::new(), plain(&words.concat()))];
    for at in 1..words.len() {
        let before = words[..at].concat();
        let after = words[at..].concat();
        splits.extend([(before.clone(), plain(&after)), (after, plain(&before))]);
    }
    // A column called just `outer` holds the whole box.
    if matches!(&words[..], [only] if ["inner", "outer"].contains(&only.as_str())) {
        splits.push((words.concat(), String::new()));
    }
    splits.retain(|(family, spelling)| !(family.is_empty() && spelling.is_empty()));
    splits
}
