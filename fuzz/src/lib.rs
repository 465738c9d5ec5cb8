//! What the targets share. A fuzzing build cuts tiny chunks, so short inputs reach the splitters.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use boxnest_io::{Against, FilterOptions, Listing, Options, Report, Show};

thread_local!(static FOLDER: tempfile::TempDir = tempfile::tempdir().unwrap());

pub fn save(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.with(|folder| folder.path().join(name));
    std::fs::write(&path, bytes).unwrap();
    path
}

fn scan(path: &Path, options: &Options) -> Option<Report> {
    let render = |finding: boxnest_io::Finding, lines: &mut Vec<String>| {
        lines.push(finding.title() + &finding.explanation())
    };
    let listing =
        Listing { show: Show::All, worst: 3, spread: true, render, write: &mut |_| Ok(()) };
    boxnest_io::scan(&[path.into()], options, listing)
        .ok()
        .filter(|report| report.failures.is_empty())
}

/// Scans and filters a file, with options that its length picks. Both must see the same records.
pub fn exercise(name: &str, formats: &[&str], bytes: &[u8]) {
    let (path, pick) = (save(name, bytes), bytes.len());
    let outers =
        [Against::Box([0.0, 0.0, 10.0, 10.0]), Against::Own, Against::Parent, Against::StoredBbox];
    let format = formats.get(pick / 2 % (2 * formats.len())).map(|&format| format.into());
    for against in outers {
        let options = Options {
            against,
            format: format.clone(),
            columns: (pick % 7 == 0).then(|| ["2", "3", "4", "5"].map(Into::into).into()),
            threads: NonZeroUsize::new(1),
            ..Options::default()
        };
        let Some(scanned) = scan(&path, &options) else { continue };
        let [output, rejects] =
            ["kept", "rejects"].map(|stem| Some(path.with_file_name(format!("{stem}-{name}"))));
        let how = FilterOptions { output, rejects, clip: pick % 2 == 1, worst: 0 };
        if let Ok((report, filtered)) = boxnest_io::filter(&path, &options, &how) {
            assert_eq!(report.counts, scanned.counts);
            assert!(filtered.kept + filtered.clipped + filtered.dropped >= report.counts.total);
        }
    }
}
