//! Holds the portions of many outputs until the input has ended, so that each output can then be
//! written from start to end. Memory and open files are bounded, however many outputs there are.
//!
//! Portions wait in memory, output by output. When too many wait, each output's go to the end of one
//! file, as a run that begins with the place of the output's run before it.

use std::fs::File;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use super::portion::Portion;
use crate::model::{Error, NO_BOX, Result, Share, is_box};

const WAITING_BYTES: usize = 48 << 20;

/// Where a portion comes in the input.
#[derive(Clone, Copy, Default)]
pub struct Turn {
    /// The number of its chunk.
    pub chunk: u64,
    pub records_before: u64,
}

/// The start and the length of a run in the file.
type Run = [u64; 2];

/// The portions of one output.
#[derive(Default)]
struct Lane {
    waiting: Vec<u8>,
    last_run: Run,
}

pub struct Spool {
    path: PathBuf,
    file: Option<BufWriter<File>>,
    file_len: u64,
    lanes: Vec<Lane>,
    waiting_bytes: usize,
}

/// The numbers that stand before each portion.
const HEADER_WORDS: usize = 10;

impl Spool {
    /// The file at `path` is made only if it is needed.
    pub fn new(path: PathBuf) -> Self {
        Self { path, file: None, file_len: 0, lanes: Vec::new(), waiting_bytes: 0 }
    }

    /// Lanes are numbered from 0, with no gaps.
    pub fn add(&mut self, lane: usize, turn: Turn, portion: &Portion) -> Result<()> {
        self.lanes.resize_with(self.lanes.len().max(lane + 1), Lane::default);
        let waiting = &mut self.lanes[lane].waiting;
        let room_before = waiting.capacity();
        let pauses = match portion.pauses.is_empty() {
            true => Vec::new(),
            false => serde_json::to_vec(&portion.pauses).map_err(std::io::Error::from)?,
        };
        let Share { read, written, extent } = portion.share;
        let [a, b, c, d] = extent.unwrap_or(NO_BOX).map(f64::to_bits);
        let header: [u64; HEADER_WORDS] = [
            turn.chunk,
            turn.records_before,
            read,
            written,
            a,
            b,
            c,
            d,
            pauses.len() as u64,
            portion.bytes.len() as u64,
        ];
        waiting.extend_from_slice(header.map(u64::to_ne_bytes).as_flattened());
        waiting.extend_from_slice(&pauses);
        waiting.extend_from_slice(&portion.bytes);
        self.waiting_bytes += waiting.capacity() - room_before;
        if self.waiting_bytes > WAITING_BYTES { self.write_runs() } else { Ok(()) }
    }

    fn write_runs(&mut self) -> Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(BufWriter::with_capacity(1 << 18, File::create(&self.path)?)),
        };
        for lane in self.lanes.iter_mut().filter(|lane| !lane.waiting.is_empty()) {
            let waiting = std::mem::take(&mut lane.waiting);
            file.write_all(lane.last_run.map(u64::to_ne_bytes).as_flattened())?;
            file.write_all(&waiting)?;
            lane.last_run = [self.file_len, (size_of::<Run>() + waiting.len()) as u64];
            self.file_len += lane.last_run[1];
        }
        self.waiting_bytes = 0;
        Ok(file.flush()?)
    }

    /// Reads a lane's portions again, in order. Any number of threads may do so at once.
    pub fn read(&self, lane: usize) -> Result<Portions<'_>> {
        let (waiting, mut run) =
            self.lanes.get(lane).map_or((&[][..], [0; 2]), |it| (&it.waiting, it.last_run));
        let mut file = (run[1] > 0).then(|| File::open(&self.path)).transpose()?;
        let mut runs = Vec::new();
        while let Some(file) = file.as_mut().filter(|_| run[1] > 0) {
            runs.push(run);
            let mut before = [[0; 8]; 2];
            file.seek(SeekFrom::Start(run[0]))?;
            file.read_exact(before.as_flattened_mut())?;
            run = before.map(u64::from_ne_bytes);
        }
        Ok(Portions { file, runs, waiting, current: Vec::new(), at: 0 })
    }
}

pub struct Portions<'a> {
    file: Option<File>,
    /// Those that have yet to be read, from the last to the first.
    runs: Vec<Run>,
    /// What follows the last run.
    waiting: &'a [u8],
    current: Vec<u8>,
    at: usize,
}

impl Portions<'_> {
    pub fn take_next(&mut self) -> Result<Option<(Turn, Portion)>> {
        if self.at == self.current.len()
            && let Some(([start, len], file)) = self.runs.pop().zip(self.file.as_mut())
        {
            self.current.resize(len as usize, 0);
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut self.current)?;
            self.at = size_of::<Run>();
        }
        let is_in_a_run = self.at < self.current.len();
        let mut rest = if is_in_a_run { &self.current[self.at..] } else { self.waiting };
        if rest.is_empty() {
            return Ok(None);
        }
        let portion =
            unpack(&mut rest).ok_or_else(|| Error::new("a temporary file has been changed"))?;
        if is_in_a_run {
            self.at = self.current.len() - rest.len();
        } else {
            self.waiting = &self.waiting[self.waiting.len() - rest.len()..];
        }
        Ok(Some(portion))
    }
}

fn unpack(rest: &mut &[u8]) -> Option<(Turn, Portion)> {
    let words: &[[u8; 8]; HEADER_WORDS] =
        rest.split_off(..8 * HEADER_WORDS)?.as_chunks().0.first_chunk()?;
    let [chunk, records_before, read, written, a, b, c, d, pauses_len, len] =
        words.map(u64::from_ne_bytes);
    let extent = Some([a, b, c, d].map(f64::from_bits)).filter(|&extent| is_box(extent));
    let pauses = match rest.split_off(..pauses_len as usize)? {
        [] => Vec::new(),
        json => serde_json::from_slice(json).ok()?,
    };
    let bytes = rest.split_off(..len as usize)?.into();
    Some((
        Turn { chunk, records_before },
        Portion { output: 0, bytes, pauses, share: Share { read, written, extent } },
    ))
}
