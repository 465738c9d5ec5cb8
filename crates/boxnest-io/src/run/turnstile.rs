//! Lets workers through one at a time, in the order of their tickets.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::model::lock;

/// As much as a main thread has, so that input at the limit of nesting fits whichever thread gets it.
const STACK_BYTES: usize = 8 << 20;

pub struct Turnstile<T> {
    state: Mutex<State<T>>,
    moved: Condvar,
}

struct State<T> {
    /// The ticket whose turn it is. `None` once the turnstile is closed.
    turn: Option<usize>,
    /// How many workers are asleep. Waking them is a system call, which is spared if there are none.
    sleepers: usize,
    value: T,
}

impl<T> Turnstile<T> {
    pub fn new(value: T) -> Self {
        let state = State { turn: Some(0), sleepers: 0, value };
        Self { state: Mutex::new(state), moved: Condvar::new() }
    }

    /// Waits for the ticket's turn, runs `action`, and gives the turn to the next ticket. Returns
    /// `None` if the turnstile closes first.
    pub fn pass<R>(&self, ticket: usize, action: impl FnOnce(&mut T) -> R) -> Option<R> {
        let mut state = self.wait_for(ticket)?;
        let result = action(&mut state.value);
        self.move_on(state, Some(ticket + 1));
        Some(result)
    }

    /// As [`Self::pass`], but it stays the ticket's turn.
    pub fn visit<R>(&self, ticket: usize, action: impl FnOnce(&mut T) -> R) -> Option<R> {
        let mut state = self.wait_for(ticket)?;
        Some(action(&mut state.value))
    }

    pub fn close(&self) {
        self.move_on(lock(&self.state), None);
    }

    pub fn into_inner(self) -> T {
        self.state.into_inner().unwrap_or_else(PoisonError::into_inner).value
    }

    fn wait_for(&self, ticket: usize) -> Option<MutexGuard<'_, State<T>>> {
        let mut state = lock(&self.state);
        while state.turn? != ticket {
            state.sleepers += 1;
            state = self.moved.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.sleepers -= 1;
        }
        Some(state)
    }

    fn move_on(&self, mut state: MutexGuard<State<T>>, turn: Option<usize>) {
        state.turn = turn;
        let has_sleepers = state.sleepers > 0;
        drop(state);
        if has_sleepers {
            self.moved.notify_all();
        }
    }
}

/// Runs `work` on this thread with `memory`, and on `threads - 1` others with memory of their own.
/// If one panics, `wake_others` must send away those that wait for it.
pub fn on_workers<M: Default>(
    threads: usize,
    memory: &mut M,
    work: impl Fn(&mut M) + Sync,
    wake_others: impl Fn() + Sync,
) {
    if threads == 1 {
        return work(memory);
    }
    let worker = |memory: &mut M| {
        if let Err(cause) = panic::catch_unwind(AssertUnwindSafe(|| work(memory))) {
            wake_others();
            panic::resume_unwind(cause);
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // A thread that the system refuses leaves its share to the others.
            let thread = thread::Builder::new().stack_size(STACK_BYTES);
            let _ = thread.spawn_scoped(scope, || worker(&mut M::default()));
        }
        worker(memory);
    });
}
