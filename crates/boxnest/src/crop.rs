//! The rules for cutting an image into windows, and for the boxes that a window holds.

use crate::{Aabb, decimal, rule};

/// The windows that cover an image, row by row.
///
/// Along each axis they start at 0 and step by the size less the overlap. The last is moved back to
/// end at the edge. Along an axis where the image is smaller than the size, there is one window.
///
/// ```
/// use boxnest::Windows;
///
/// let windows = Windows::new([100, 30], [40, 40], [10, 10]).unwrap();
/// assert!(windows.iter().eq([[0, 0, 40, 30], [30, 0, 70, 30], [60, 0, 100, 30]]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Windows {
    across: Axis,
    down: Axis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Axis {
    size: u32,
    step: u32,
    last_start: u32,
}

impl Axis {
    fn new(length: u32, size: u32, overlap: u32) -> Option<Self> {
        let step = size.checked_sub(overlap).filter(|&step| step > 0 && length > 0)?;
        let size = size.min(length);
        Some(Self { size, step, last_start: length - size })
    }

    fn count(self) -> u32 {
        self.last_start.div_ceil(self.step) + 1
    }

    fn starts(self) -> impl Iterator<Item = u32> {
        (0..self.count()).map(move |nth| nth.saturating_mul(self.step).min(self.last_start))
    }
}

impl Windows {
    /// Each argument is a width and a height in pixels. It is `None` if the image has no pixels, or
    /// the overlap is not less than the size.
    pub fn new(image: [u32; 2], size: [u32; 2], overlap: [u32; 2]) -> Option<Self> {
        let across = Axis::new(image[0], size[0], overlap[0])?;
        let down = Axis::new(image[1], size[1], overlap[1])?;
        Some(Self { across, down })
    }

    /// How many windows there are.
    pub fn count(&self) -> u64 {
        u64::from(self.across.count()) * u64::from(self.down.count())
    }

    /// Each window, as `[min_x, min_y, max_x, max_y]`.
    pub fn iter(&self) -> impl Iterator<Item = [u32; 4]> + use<> {
        let Self { across, down } = *self;
        let row = move |y| across.starts().map(move |x| [x, y, x + across.size, y + down.size]);
        down.starts().flat_map(row)
    }
}

impl Aabb {
    /// The part of `inner` that lies in this window, measured from the window's own min corner.
    ///
    /// It is `None` if the box sticks out and has no area inside, or has less than the share
    /// `min_inside` there.
    ///
    /// ```
    /// use boxnest::Aabb;
    ///
    /// let window = Aabb::new(100.0, 100.0, 200.0, 200.0)?;
    /// let label = Aabb::new(180.0, 110.0, 220.0, 120.0)?;
    /// assert_eq!(window.crop(&label, 0.25).unwrap().to_array(), [80.0, 10.0, 100.0, 20.0]);
    /// assert_eq!(window.crop(&label, 0.75), None);
    /// # Ok::<(), boxnest::InvalidBox>(())
    /// ```
    #[inline]
    pub fn crop(&self, inner: &Self, min_inside: f64) -> Option<Self> {
        let window = self.to_array();
        if !self.keeps(inner, min_inside) {
            return None;
        }
        let part = rule::clamp(window, inner.to_array());
        let shift = |bound: f64, origin: f64| match origin == 0.0 {
            true => bound,
            false => decimal::add(bound, -origin),
        };
        let shifted = [0, 1, 2, 3].map(|nth| shift(part[nth], window[nth % 2]));
        let frame = [0.0, 0.0, shift(window[2], window[0]), shift(window[3], window[1])];
        // Each difference is rounded on its own, which could leave one a step beyond another.
        let [min_x, min_y, max_x, max_y] = rule::clamp(frame, shifted);
        Self::new(min_x, min_y, max_x.max(min_x), max_y.max(min_y)).ok()
    }

    /// Whether [`Self::crop`] keeps any of `inner`.
    #[inline]
    pub fn keeps(&self, inner: &Self, min_inside: f64) -> bool {
        let part = rule::clamp(self.to_array(), inner.to_array());
        let has_area = (part[0] < part[2]) & (part[1] < part[3]);
        let has_enough =
            || min_inside == 0.0 || rule::is_enough(self.check(inner).inside_share(), min_inside);
        self.contains(inner) || (has_area && has_enough())
    }

    /// Whether this window may have cut off the object that was found as `inner`. That is so if the
    /// box comes within `margin` of an edge of the window that is not also an edge of `frame`, which
    /// is the whole image. All three boxes are measured from the same origin.
    ///
    /// ```
    /// use boxnest::Aabb;
    ///
    /// let image = Aabb::new(0.0, 0.0, 1000.0, 1000.0)?;
    /// let window = Aabb::new(0.0, 0.0, 640.0, 640.0)?;
    /// assert!(window.cuts_off(&Aabb::new(600.0, 9.0, 639.0, 50.0)?, &image, 2.0));
    /// assert!(!window.cuts_off(&Aabb::new(0.0, 0.0, 39.0, 50.0)?, &image, 2.0));
    /// # Ok::<(), boxnest::InvalidBox>(())
    /// ```
    #[inline]
    pub fn cuts_off(&self, inner: &Self, frame: &Self, margin: f64) -> bool {
        let window = self.to_array();
        let inner = inner.to_array();
        let frame = frame.to_array();
        let safe = decimal::widen(window, [-margin; 2]);
        let at_min = |nth: usize| (window[nth] > frame[nth]) & (inner[nth] <= safe[nth]);
        let at_max = |nth: usize| (window[nth] < frame[nth]) & (inner[nth] >= safe[nth]);
        at_min(0) | at_min(1) | at_max(2) | at_max(3)
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::*;

    #[test]
    fn windows_cover_the_image_and_none_repeats() {
        for (length, size, overlap) in (1..40).flat_map(|length| {
            (1..12).flat_map(move |size| (0..size).map(move |overlap| (length, size, overlap)))
        }) {
            let windows = Windows::new([length, 1], [size; 2], [overlap; 2]).unwrap();
            let all: Vec<_> = windows.iter().collect();
            assert_eq!(all.len() as u64, windows.count());
            assert_eq!([all[0][0], all[all.len() - 1][2]], [0, length]);
            assert!(all.iter().all(|it| it[2] - it[0] == size.min(length)));
            assert!(all.windows(2).all(|it| it[0][0] < it[1][0] && it[1][0] + overlap <= it[0][2]));
        }
    }

    #[test]
    fn there_are_no_windows_without_a_step_or_a_pixel() {
        assert_eq!(Windows::new([9, 9], [4, 4], [4, 0]), None);
        assert_eq!(Windows::new([9, 0], [4, 4], [0, 0]), None);
        assert_eq!(
            Windows::new([u32::MAX; 2], [u32::MAX - 1; 2], [0; 2]).unwrap().iter().count(),
            4
        );
    }

    #[test]
    fn a_box_that_only_touches_is_not_kept_and_a_point_inside_is() {
        let window = Aabb::new(10.0, 10.0, 20.0, 20.0).unwrap();
        assert_eq!(window.crop(&Aabb::new(20.0, 12.0, 25.0, 15.0).unwrap(), 0.0), None);
        let point = window.crop(&Aabb::new(10.1, 20.0, 10.1, 20.0).unwrap(), 1.0);
        assert_eq!(point.unwrap().to_array(), [0.1, 10.0, 0.1, 10.0]);
    }
}
