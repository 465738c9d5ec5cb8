//! The keypoints of a pose, as Ultralytics reads them.

use super::value;
use crate::model::{FigureKind, Keypoints};
use crate::value::Value;

/// The trainer drops an image for any coordinate that is further than this beyond 0 to 1.
const MARGIN: f64 = 0.01;

/// The third number is a visibility. The trainer checks the place of an invisible one too.
const TRIPLES: Keypoints = Keypoints {
    unlabelled: &["0", "0", "0"],
    is_labelled: |keypoint| keypoint[2] != 0.0,
    is_stray: |keypoint| keypoint[..2].iter().any(|number| !(0.0..=1.0).contains(number)),
};

/// With no visibility, a negative number marks an unlabelled one, and 0,0 is a corner of the image.
const PAIRS: Keypoints = Keypoints {
    unlabelled: &["-0.001", "-0.001"],
    is_labelled: |keypoint| !(keypoint[0] < 0.0 || keypoint[1] < 0.0),
    is_stray: |keypoint| keypoint.iter().any(|number| !(-MARGIN..=1.0).contains(number)),
};

/// Takes the words after a box, and returns those of its keypoints, or why they cannot be told. A
/// confidence and a track's id may follow. `declared` is the count of keypoints, and of numbers in each.
pub fn find<'a, 'w>(
    words: &'a [&'w [u8]],
    declared: Option<[usize; 2]>,
) -> Result<(FigureKind, &'a [&'w [u8]]), String> {
    let fit = |[count, stride]: [usize; 2]| {
        let numbers = words.get(..count.checked_mul(stride)?)?;
        let style = if stride == 3 { &TRIPLES } else { &PAIRS };
        (words.len() <= numbers.len() + 2).then_some((FigureKind::Keypoints(style), numbers))
    };
    declared.or_else(|| guess(words)).and_then(fit).ok_or_else(|| {
        let count = words.len();
        format!("{count} numbers follow the box; say how many keypoints that is with kpt_shape in data.yaml")
    })
}

/// Threes, if every third number is a visibility or they cannot be twos. A confidence may follow threes.
fn guess(words: &[&[u8]]) -> Option<[usize; 2]> {
    let is_flag = |word: &&[u8]| matches!(value(word), Value::Number(0.0 | 1.0 | 2.0));
    match (words.len(), words.iter().skip(2).step_by(3).all(is_flag)) {
        (len, true) if len % 3 < 2 && len != 4 => Some([len / 3, 3]),
        (len, _) if len % 2 == 0 => Some([len / 2, 2]),
        (len, _) => (len % 3 == 0).then_some([len / 3, 3]),
    }
}
