//! Where a worker leaves the results of its group of files.
//!
//! Groups must reach the collector in order. Until it is a group's turn, its outlet holds what it is
//! given. Once the turn has come, everything goes straight through.

use std::ops::ControlFlow;

use super::collector::{Collector, Notice};
use super::turnstile::Turnstile;
use crate::report::Tally;

/// How many bytes of input and output an outlet holds before its worker must wait for its turn.
const HELD_BYTES: u64 = 4 << 20;

/// The line of groups in front of the collector.
pub type Queue<'c, P> = Turnstile<Collector<'c, P>>;

enum Held<'a, P> {
    Notice(Notice<'a>),
    Piece(Option<Box<Tally>>, P),
}

/// Each method that hands something on returns whether the run goes on.
pub struct Outlet<'q, 'c, P> {
    queue: &'q Queue<'c, P>,
    ticket: usize,
    held: Vec<Held<'q, P>>,
    bytes_left: u64,
    has_turn: bool,
}

impl<'q, 'c, P: Default> Outlet<'q, 'c, P> {
    pub fn new(queue: &'q Queue<'c, P>, ticket: usize) -> Self {
        Self { queue, ticket, held: Vec::new(), bytes_left: HELD_BYTES, has_turn: false }
    }

    /// Makes sure that this many more bytes can be taken: either there is room to hold them, or this
    /// waits for the turn. `None` is a number that is not known.
    pub fn make_room(&mut self, bytes: Option<u64>) -> ControlFlow<()> {
        match bytes.and_then(|bytes| self.bytes_left.checked_sub(bytes)) {
            Some(left) => {
                self.bytes_left = left;
                ControlFlow::Continue(())
            }
            None => self.wait_for_turn(),
        }
    }

    /// Waits until all earlier groups are done, and hands on what has been held.
    pub fn wait_for_turn(&mut self) -> ControlFlow<()> {
        self.has_turn = true;
        let held = std::mem::take(&mut self.held);
        self.with_collector(|collector| {
            held.into_iter().try_for_each(|item| match item {
                Held::Notice(notice) => collector.take_notice(notice),
                Held::Piece(tally, mut piece) => {
                    collector.take_piece(tally.map(|t| *t), &mut piece)
                }
            })
        })
    }

    /// Whether no group comes before this one, so that its turn costs no waiting.
    pub fn is_first(&self) -> bool {
        self.ticket == 0
    }

    pub fn has_turn(&self) -> bool {
        self.has_turn
    }

    pub fn notice(&mut self, notice: Notice<'q>) -> ControlFlow<()> {
        if self.has_turn {
            return self.with_collector(|collector| collector.take_notice(notice));
        }
        self.held.push(Held::Notice(notice));
        ControlFlow::Continue(())
    }

    /// A piece has no tally if more of its chunk's output is to come.
    pub fn piece(&mut self, tally: Option<Tally>, piece: &mut P) -> ControlFlow<()> {
        if self.has_turn {
            return self.with_collector(|collector| collector.take_piece(tally, piece));
        }
        self.held.push(Held::Piece(tally.map(Box::new), std::mem::take(piece)));
        ControlFlow::Continue(())
    }

    /// Hands on all that is left, and gives the turn to the next group.
    pub fn close(mut self) -> ControlFlow<()> {
        self.wait_for_turn()?;
        self.queue.pass(self.ticket, |_| ());
        ControlFlow::Continue(())
    }

    fn with_collector(
        &self,
        action: impl FnOnce(&mut Collector<'c, P>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let flow = self.queue.visit(self.ticket, action);
        let flow = flow.unwrap_or(ControlFlow::Break(()));
        if flow.is_break() {
            self.queue.close();
        }
        flow
    }
}
