//! Refuses outers that do not fill their envelopes.

use crate::model::{Bounds, Error, NotRectangle, message};
use crate::value::{Number, Tolerance, count_of};

/// The outers that are no rectangles.
#[derive(Default)]
pub struct OddOuters {
    count: u64,
    /// The one that fills the least of its envelope, after its name.
    worst: Option<(String, NotRectangle)>,
}

impl OddOuters {
    /// Notes an outer that is not exactly a rectangle, unless it is one within the tolerance.
    pub fn note(
        &mut self,
        shape: NotRectangle,
        envelope: Bounds,
        tolerance: Tolerance,
        name: impl FnOnce() -> String,
    ) {
        if shape.is_nearly_one(envelope, tolerance.least_room(envelope)) {
            return;
        }
        self.count += 1;
        if self.is_worse(shape) {
            self.worst = Some((name(), shape));
        }
    }

    fn is_worse(&self, shape: NotRectangle) -> bool {
        self.worst.as_ref().is_none_or(|(_, worst)| shape.share < worst.share)
    }

    pub fn add(&mut self, later: Self) {
        self.count += later.count;
        if later.worst.as_ref().is_some_and(|(_, shape)| self.is_worse(*shape)) {
            self.worst = later.worst;
        }
    }

    pub fn are_any(&self) -> bool {
        self.count > 0
    }

    pub fn refusal(&self) -> Option<Error> {
        let (name, shape) = self.worst.as_ref()?;
        let filled = match shape.share {
            share if share > 0.99 => "over 99%".to_owned(),
            share => format!("{:.0}%", share * 100.0),
        };
        let short = |by: f64| Number(format!("{by:.5e}").parse().unwrap_or(by));
        let strays = shape
            .strays_by
            .map(|by| format!(", and strays from its border by up to {}", short(by)));
        let others = match self.count {
            1 => String::new(),
            count => format!(" It is the worst of {} that are none.", count_of(count, "outer")),
        };
        let why = message!(
            "it is not an axis-aligned rectangle: it fills {} of its envelope{}.{} A record could lie \
             in the box around it and still be outside it; give `--outer-envelopes` if those boxes \
             are what you mean",
            filled,
            strays.unwrap_or_default(),
            others
        );
        Some(Error::new(why).coded("not-a-rectangle").within(name))
    }
}
