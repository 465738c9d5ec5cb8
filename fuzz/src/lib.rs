//! What the targets share. A fuzzing build cuts tiny chunks, so short inputs reach the splitters.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use boxnest_io::{
    Against, Counts, Depth, ErrorKind, FilterOptions, Filtered, Listing, Options, Report, Show,
    parse_keep,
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
}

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
        let Some(scanned) = scan(&path, &options) else { continue };
        let can_grow = matches!(against, Some(Against::Parent | Against::StoredBbox));
        let rarer = if can_grow { Task::Grow } else { Task::KeepOutside };
        let task = [Task::Drop, Task::Clip, Task::Drop, rarer][pick % 4];
        filter_and_compare(&path, &options, task, &scanned);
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
    how.rejects = (task != Task::Grow).then(|| rejects.clone());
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
    pending.commit().unwrap();
    assert_eq!(report.counts, scanned.counts);
    assert_eq!(filtered.kept + filtered.clipped + filtered.dropped, report.counts.total);

    // Damaged input is read by guesses, which the rows that are left may not bear out.
    if report.counts.invalid + report.counts.empty > 0 {
        return;
    }
    let mut options = options.clone();
    options.read.format = scanned.read_as.first().map(|it| it.format.clone());
    let counts_of = |path| scan(path, &options).expect("the output can be read").counts;
    if filtered.kept + filtered.clipped > 0 {
        compare_output(&report.counts, &counts_of(&output), &filtered, task);
    }
    // The rejects of nested layout also hold the elements around those that were dropped.
    if filtered.dropped > 0 && options.outer.against.is_none() && task == Task::Drop {
        let rejected = counts_of(&rejects);
        assert!(rejected.total >= filtered.dropped);
        assert_eq!(rejected.outside, report.counts.outside);
    }
}

fn compare_output(before: &Counts, again: &Counts, filtered: &Filtered, task: Task) {
    let written = filtered.kept + filtered.clipped;
    assert_eq!(again.invalid, 0);
    // A dropped shape of a track may leave an end mark, and a pose whose keypoints were all cut has
    // nothing left to check in its box. Nothing else becomes empty.
    let end_marks = again.total.checked_sub(written).expect("no record is lost");
    assert!(end_marks <= filtered.dropped.min(again.empty));
    assert!(again.empty - end_marks <= filtered.clipped);
    match task {
        Task::Drop | Task::Clip => assert_eq!(again.outside, filtered.unclipped),
        Task::Grow => assert!(again.outside == 0 || filtered.not_grown > 0),
        // In nested layout, a contained element stays if one within it is kept.
        Task::KeepOutside => {
            assert_eq!(again.outside, before.outside);
            assert_eq!(again.contained, written - before.outside);
        }
    }
}

fn on_one_thread() -> Options {
    let mut options = Options::default();
    options.run.threads = NonZeroUsize::new(1);
    options
}
