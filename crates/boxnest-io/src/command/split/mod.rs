//! Writes to a file for each tile or outer the records that `tile` or `join` would list for it.

mod destinations;
mod parts;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;

use super::fields::find_fields;
use super::job::prepare;
use super::join::refuse_unfit_pairing;
use super::tile::prepare_for_tiles;
use crate::check::{Batch, Pairing, Search, SourceFile};
use crate::format;
use crate::model::{Bounds, Content, Error, InFile, Result, Share, limits, message};
use crate::report::{Depth, Report};
use crate::run::{Job, Receiver, Spill, for_each};
use crate::sink::{COMMON_LANE, Dealer, Footprint, Pending, Portion, Spool, Tree, Turn};
use crate::value::{Needs, Options, SplitOptions, count_of};
use destinations::{Destination, Destinations};
use parts::Parts;

/// Each file that is being written may have several open, and a system may allow only 64.
const MOST_WRITERS: usize = 8;

/// One file that was written.
#[derive(Debug)]
pub struct SplitFile {
    pub file: PathBuf,
    /// The tile, or the id of the outer. It is empty for the rest.
    pub outer: String,
    pub records: u64,
    pub extent: Option<Bounds>,
}

/// The folder does not appear until it is committed, and if a doubt stands in the way there is none.
pub fn split(
    path: &Path,
    options: &Options,
    how: &SplitOptions,
    mut footprint: Footprint,
) -> Result<(Report, Vec<SplitFile>, Pending)> {
    let pairing = Pairing { min_inside: how.min_inside, best: how.best };
    let job = prepare_split(options, how, pairing)?;
    let tree = Tree::open(path, footprint.claim(Some(&how.output))?)?;
    let paths = [PathBuf::from(path)];
    find_fields(&job, &paths)?;
    let destinations = Destinations::new(&job, how, pairing, options.rule.mercator);
    let mut gatherer = Gatherer::new(tree.spool());
    let deal = |batch: &Batch, piece: &mut Piece, spill: &mut Spill<Piece>| {
        deal(batch, &destinations, piece, spill)
    };
    let report = job.run(&paths, &deal, &mut gatherer)?;
    if report.remarks.obstacle(false).is_some() {
        return Ok((report, Vec::new(), Pending::default()));
    }
    if report.files == 0 {
        let why = message!("the folder has no files of boxes; check the path, or give `--format`");
        return Err(Error::new(why)).in_file(path);
    }
    let files = gatherer.write_files(&tree, &destinations, &job)?;
    Ok((report, files, tree.finish()?))
}

fn prepare_split(options: &Options, how: &SplitOptions, pairing: Pairing) -> Result<Job> {
    how.validate(options)?;
    refuse_unfit_pairing(options, pairing)?;
    let needs = Needs { rewrite: true, plane: true, ..Needs::default() };
    match options.many.outers {
        Some(_) => prepare(options, needs, Search::First, Depth::default()),
        None => prepare_for_tiles(options, needs),
    }
}

/// Some of the portions of one batch.
#[derive(Default)]
struct Piece {
    portions: Vec<(Destination, Portion)>,
    /// The last piece of a batch has what goes to all other outputs.
    common: Option<Portion>,
    is_header: bool,
}

fn deal(
    batch: &Batch,
    destinations: &Destinations,
    piece: &mut Piece,
    spill: &mut Spill<Piece>,
) -> Result<()> {
    *piece = Piece { is_header: batch.chunk.content == Content::Header, ..Piece::default() };
    let dealer = Dealer::new(batch, parts::is_lines_of_a_part(batch.source))?;
    let mut lists = destinations.of(batch)?.into_iter().peekable();
    while lists.peek().is_some() {
        // Where records are copied to many outputs, only about two copies are made at a time.
        let mut dealt = 0;
        let mut has_room = |list: &[u32]| {
            let had_room = dealt < 2 * batch.records.len();
            dealt += list.len();
            had_room
        };
        let (some, indexes): (Vec<_>, Vec<_>) =
            std::iter::from_fn(|| lists.next_if(|(_, list)| has_room(list))).unzip();
        piece.portions = some.into_iter().zip(dealer.deal(&indexes)?).collect();
        if lists.peek().is_some() {
            let bytes = piece.portions.iter().map(|(_, portion)| portion.bytes.len()).sum();
            if spill(piece, bytes).is_break() {
                return Ok(());
            }
        }
    }
    piece.common = dealer.deal(&[Vec::new()])?.pop();
    Ok(())
}

struct OutputFile {
    destination: Destination,
    share: Share,
}

/// Takes the portions into the spool, in the order of the input.
struct Gatherer {
    spool: Spool,
    /// Each is in the lane after its place here.
    outputs: Vec<OutputFile>,
    places: FxHashMap<Destination, usize>,
    turn: Turn,
    parts: Parts,
}

impl Gatherer {
    fn new(spool: Spool) -> Self {
        Self {
            spool,
            outputs: Vec::new(),
            places: FxHashMap::default(),
            turn: Turn::default(),
            parts: Parts::default(),
        }
    }

    fn write_files(
        &self,
        tree: &Tree,
        destinations: &Destinations,
        job: &Job,
    ) -> Result<Vec<SplitFile>> {
        let Some(source) = self.parts.model() else { return Ok(Vec::new()) };
        let ending = format::extension_for(source.info.format, source.info.is_lines, &source.path);
        let place_of = |output: &OutputFile| {
            PathBuf::from(format!("{}.{ending}", destinations.file_name(output.destination)))
        };
        let lanes: Vec<_> = (COMMON_LANE + 1..).zip(&self.outputs).collect();
        let watch = &job.request.watch;
        for_each(&lanes, job.threads.min(MOST_WRITERS), watch, |(lane, output)| {
            tree.write_lane(
                &place_of(output),
                source,
                (&self.spool, *lane),
                self.turn.records_before,
            )?;
            watch.files_written.fetch_add(1, Ordering::Relaxed);
            Ok(())
        })?;
        let file = |output: &OutputFile| SplitFile {
            file: tree.name_of(&place_of(output)),
            outer: destinations.name(output.destination),
            records: output.share.written,
            extent: output.share.extent,
        };
        let mut files: Vec<_> = self.outputs.iter().map(file).collect();
        files.sort_by(|a, b| a.file.as_os_str().cmp(b.file.as_os_str()));
        Ok(files)
    }
}

fn too_many_outputs() -> Error {
    Error::new(message!(
        "this would write more than the limit of {}; give a lower `--zoom` or `--max-zoom`, or fewer outers",
        count_of(limits::OUTPUTS as u64, "file")
    ))
}

impl Receiver<Piece> for Gatherer {
    fn begin(&mut self, source: &Arc<SourceFile>) -> Result<()> {
        self.parts.begin(source)
    }

    fn take(&mut self, piece: &mut Piece) -> Result<()> {
        for (destination, portion) in piece.portions.drain(..) {
            let place = *self.places.entry(destination).or_insert(self.outputs.len());
            if place >= limits::OUTPUTS {
                return Err(too_many_outputs());
            } else if place == self.outputs.len() {
                self.outputs.push(OutputFile { destination, share: Share::default() });
            }
            self.outputs[place].share.add(portion.share);
            self.parts.note_records();
            self.spool.add(COMMON_LANE + 1 + place, self.turn, &portion)?;
        }
        let Some(common) = piece.common.take() else { return Ok(()) };
        let has_content = !(common.bytes.is_empty() && common.pauses.is_empty());
        if has_content && self.parts.takes_common_text(&common.bytes, piece.is_header)? {
            self.spool.add(COMMON_LANE, self.turn, &common)?;
        }
        self.turn.chunk += 1;
        self.turn.records_before += common.share.read;
        Ok(())
    }

    fn fail(&mut self, error: &Error) -> Result<()> {
        Err(error.clone())
    }
}
