//! Lets workers through one at a time, in the order of their tickets.

use crate::model::lock;
use std::sync::{Condvar, Mutex, PoisonError};

pub struct Turnstile<T> {
    state: Mutex<State<T>>,
    moved: Condvar,
}

struct State<T> {
    /// The ticket whose turn it is. `None` once closed.
    turn: Option<usize>,
    value: T,
}

impl<T> Turnstile<T> {
    pub fn new(value: T) -> Self {
        Self { state: Mutex::new(State { turn: Some(0), value }), moved: Condvar::new() }
    }

    /// Waits for the ticket's turn and runs `action`. `None` if the turnstile closes first.
    pub fn pass<R>(&self, ticket: usize, action: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.in_turn(ticket, |state| {
            state.turn = Some(ticket + 1);
            action(&mut state.value)
        })
        .inspect(|_| self.moved.notify_all())
    }

    /// The same, but it stays the ticket's turn.
    pub fn visit<R>(&self, ticket: usize, action: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.in_turn(ticket, |state| action(&mut state.value))
    }

    fn in_turn<R>(&self, ticket: usize, action: impl FnOnce(&mut State<T>) -> R) -> Option<R> {
        let waiting = |state: &mut State<T>| state.turn.is_some_and(|turn| turn != ticket);
        let state = self.moved.wait_while(lock(&self.state), waiting);
        let mut state = state.unwrap_or_else(PoisonError::into_inner);
        state.turn.map(|_| action(&mut state))
    }

    pub fn close(&self) {
        lock(&self.state).turn = None;
        self.moved.notify_all();
    }
}

/// Runs `work` on this many threads. If one fails or panics, `stop` must wake the others.
pub fn on_workers<E: Send>(
    threads: usize,
    work: impl Fn() -> Result<(), E> + Sync,
    stop: impl Fn() + Sync,
) -> Result<(), E> {
    let worker = || {
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(&work));
        if !matches!(result, Ok(Ok(()))) {
            stop();
        }
        result
    };
    std::thread::scope(|scope| {
        // A thread that the system refuses leaves its share to the others.
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, worker).ok();
        let others: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut results = std::iter::once(worker()).chain(others.into_iter().map(|t| t.join()?));
        results
            .try_for_each(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
