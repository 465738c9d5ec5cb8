//! What the targets share. A fuzzing build cuts tiny chunks, so short inputs reach the splitters.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use boxnest_io::{
    Against, Counts, Depth, ErrorKind, FilterOptions, Filtered, Listing, Options, Report, Show,
    SliceOptions, SplitOptions, WindowSize, parse_keep,
};

thread_local!(static FOLDER: tempfile::TempDir = tempfile::tempdir().unwrap());

pub fn save(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.with(|folder| folder.path().join(name));
    std::fs::write(&path, bytes).unwrap();
    path
}

/// What `filter` is asked to do.
#[derive(Clone, Copy, PartialEq)]
enum Task {
    Drop,
    Clip,
    Grow,
    KeepOutside,
    Mark,
}

/// Two outers, which together are the one that the other runs use.
const OUTERS: &[u8] = b"id,minx,miny,maxx,maxy\nwest,0,0,5,10\neast,5,0,10,10\n";

/// Scans and filters a file in each way that there is, with options that its length picks.
pub fn exercise(name: &str, formats: &[&str], bytes: &[u8]) {
    let path = save(name, bytes);
    let pick = bytes.len();
    for against in [None, Some(Against::Own), Some(Against::Parent), Some(Against::StoredBbox)] {
        let mut options = on_one_thread();
        options.run.allow_empty = true;
        options.outer.against = against;
        options.outer.outer = against.is_none().then(|| "0,0,10,10".into());
        options.rule.tolerance = pick.is_multiple_of(5).then(|| "0.5".parse().unwrap());
        options.read.format = formats.get(pick / 2 % (2 * formats.len())).map(|&name| name.into());
        options.read.columns =
            pick.is_multiple_of(7).then(|| ["2", "3", "4", "5"].map(Into::into).into());
        options.read.parts = pick.is_multiple_of(3);
        options.read.key.extend(["**", "a", "*.a"].get(pick / 3 % 16).map(|&key| key.into()));
        if against.is_none() && pick % 11 < 3 {
            options.outer.outer = None;
            options.many.outers = Some(save("outers.csv", OUTERS));
        }
        let Some(scanned) = scan(&path, &options) else { continue };
        let can_grow = matches!(against, Some(Against::Parent | Against::StoredBbox));
        let rarer = if can_grow { Task::Grow } else { Task::KeepOutside };
        let task = [Task::Drop, Task::Clip, Task::Mark, rarer][pick / 5 % 4];
        filter_and_compare(&path, &options, task, &scanned);
        if options.many.outers.is_some() {
            split_and_compare(&path, &options, &scanned);
        }
        if against == Some(Against::Own) && pick.is_multiple_of(2) {
            slice_and_compare(&path);
        }
    }
}

/// A folder for an output, which does not exist yet.
fn new_folder(path: &Path) -> PathBuf {
    let folder = path.with_file_name("folder");
    let _ = std::fs::remove_dir_all(&folder);
    folder
}

/// With `--best`, each record is in exactly one file.
fn split_and_compare(path: &Path, options: &Options, scanned: &Report) {
    let how = SplitOptions { output: new_folder(path), best: true, ..SplitOptions::default() };
    let footprint = boxnest_io::Footprint::of(&[path.into()], options);
    let Ok((report, files, pending)) = boxnest_io::split(path, options, &how, footprint) else {
        return;
    };
    if report.remarks.doubts.is_empty() {
        pending.commit().unwrap();
        assert_eq!(files.iter().map(|file| file.records).sum::<u64>(), scanned.counts.total);
    }
}

/// No label of a sliced data set leaves its window.
fn slice_and_compare(path: &Path) {
    let mut options = on_one_thread();
    options.run.allow_empty = true;
    let how = SliceOptions {
        output: new_folder(path),
        size: WindowSize([300, 300]),
        overlap: "0".parse().unwrap(),
        labels_only: true,
        drop_empty: true,
        min_inside: None,
        min_size: None,
    };
    let footprint = boxnest_io::Footprint::of(&[path.into()], &options);
    let Ok((report, slices, pending)) = boxnest_io::slice(path, &options, &how, false, footprint)
    else {
        return;
    };
    if report.remarks.doubts.is_empty() && slices.written > 0 {
        pending.commit().unwrap();
        let again = scan(&how.output, &options).expect("the windows can be read").counts;
        assert_eq!((again.outside, again.invalid), (0, 0));
    }
}

pub fn scan_in_one_outer(name: &str, bytes: &[u8]) {
    let mut options = on_one_thread();
    options.outer.outer = Some("0,0,10,10".into());
    scan(&save(name, bytes), &options);
}

fn scan(path: &Path, options: &Options) -> Option<Report> {
    let render = |finding: boxnest_io::Finding, lines: &mut Vec<String>| {
        lines.push(finding.title() + &finding.explanation())
    };
    let listing = Listing {
        show: Show::All,
        depth: Depth { worst: 3, spread: true },
        render,
        write: &mut |_| Ok(()),
    };
    let report = boxnest_io::scan(&[path.into()], options, listing).ok()?;
    report.failures.is_empty().then_some(report)
}

/// Each record must be kept or rejected, and each output must hold what `filter` says that it does.
fn filter_and_compare(path: &Path, options: &Options, task: Task, scanned: &Report) {
    let name = path.file_name().unwrap().display();
    let output = path.with_file_name(format!("kept-{name}"));
    let rejects = path.with_file_name(format!("rejects-{name}"));
    let mut how = FilterOptions { output: Some(output.clone()), ..FilterOptions::default() };
    how.rejects = (task != Task::Grow && task != Task::Mark).then(|| rejects.clone());
    how.mark = task == Task::Mark;
    how.clip = task == Task::Clip;
    how.grow = task == Task::Grow;
    if task == Task::KeepOutside {
        how.keep = ["straddling", "disjoint"].map(|word| parse_keep(word).unwrap()).into();
    }
    let footprint = boxnest_io::Footprint::of(&[path.into()], options);
    let (report, filtered, pending) =
        match boxnest_io::filter(path, options, &how, Depth::default(), footprint) {
            Ok(done) => done,
            Err(error) => {
                // A file that `scan` has read may be refused as a whole, but no place in it can turn
                // out to be damaged.
                assert!(error.kind == ErrorKind::Input && error.offset.is_none(), "{error}");
                return;
            }
        };
    if !report.remarks.doubts.is_empty() {
        return;
    }
    pending.commit().unwrap();
    // Among many outers, `filter` does not look for the one that a record misses by least.
    let edges =
        if options.many.outers.is_some() { scanned.counts.edges } else { report.counts.edges };
    assert_eq!(Counts { edges, ..report.counts }, scanned.counts);
    // An element that is not counted as a record is among the dropped if it goes with one that is.
    let sorted = filtered.kept + filtered.clipped + filtered.dropped;
    let uncounted = sorted.checked_sub(report.counts.total).expect("each record goes somewhere");
    assert!(uncounted <= filtered.dropped_within);

    let mut options = options.clone();
    options.read.format = scanned.read_as.first().map(|it| it.format.clone());
    let is_damaged = report.counts.invalid + report.counts.empty > 0;
    // Numbers of columns fit any delimiter, so what is left may be split at another. Marks fill up a
    // short row with blanks, which changes what is wrong with it.
    if is_damaged && (options.read.columns.is_some() || task == Task::Mark) {
        return;
    }
    // What is left of a damaged file may be read in another way, or be too little to be read at all.
    // Wherever it is read as the input was, it is compared.
    let counts_of = |path| {
        let again = scan(path, &options);
        assert!(again.is_some() || is_damaged, "the output can be read");
        again
            .filter(|again| !is_damaged || readings(again) == readings(scanned))
            .map(|it| it.counts)
    };
    if filtered.kept + filtered.clipped > 0
        && let Some(again) = counts_of(&output)
    {
        compare_output(&report.counts, &again, &filtered, task);
    }
    // The rejects of nested layout also hold the elements around those that were dropped.
    if filtered.dropped > 0
        && options.outer.against.is_none()
        && task == Task::Drop
        && let Some(rejected) = counts_of(&rejects)
    {
        assert!(rejected.total >= filtered.dropped || is_damaged);
        assert!(rejected.outside >= report.counts.outside);
        assert!(rejected.outside == report.counts.outside || is_damaged);
    }
}

fn readings(report: &Report) -> Vec<String> {
    report.read_as.iter().map(ToString::to_string).collect()
}

fn compare_output(before: &Counts, again: &Counts, filtered: &Filtered, task: Task) {
    let written = filtered.kept + filtered.clipped;
    let is_damaged = before.invalid + before.empty > 0;
    assert!(again.invalid <= before.invalid);
    // A dropped shape of a track may leave an end mark, and a pose whose keypoints were all cut has
    // nothing left to check in its box. Nothing else becomes empty.
    let end_marks = again.total.checked_sub(written).expect("no record is lost");
    assert!(end_marks <= filtered.dropped.min(again.empty + again.invalid));
    assert!(again.empty <= before.empty + end_marks + filtered.clipped);
    match task {
        Task::Drop | Task::Clip => assert_eq!(again.outside, filtered.unclipped),
        Task::Grow => assert!(again.outside == 0 || filtered.not_grown > 0),
        // In nested layout, a contained element stays if one within it is kept.
        Task::KeepOutside => {
            assert_eq!(again.outside, before.outside);
            assert!(is_damaged || again.contained == written - before.outside);
        }
        Task::Mark => {
            assert_eq!((again.contained, again.outside), (before.contained, before.outside))
        }
    }
}

fn on_one_thread() -> Options {
    let mut options = Options::default();
    options.run.threads = NonZeroUsize::new(1);
    options
}
