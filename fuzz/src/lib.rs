//! What the targets share. A fuzzing build cuts tiny chunks, so short inputs reach the splitters.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use boxnest_io::{Against, Depth, FilterOptions, Listing, Options, Report, Show};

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
    let listing = Listing {
        show: Show::All,
        depth: Depth { worst: 3, spread: true },
        render,
        write: &mut |_| Ok(()),
    };
    boxnest_io::scan(&[path.into()], options, listing)
        .ok()
        .filter(|report| report.failures.is_empty())
}

/// Scans and filters a file, with options that its length picks. Each record must be kept or
/// rejected, and what was kept must scan clean, but for the boxes that it says were left uncut.
pub fn exercise(name: &str, formats: &[&str], bytes: &[u8]) {
    let path = save(name, bytes);
    let pick = bytes.len();
    for against in [None, Some(Against::Own), Some(Against::Parent), Some(Against::StoredBbox)] {
        let mut options = Options { threads: NonZeroUsize::new(1), ..Options::default() };
        options.outer.against = against;
        options.outer.outer = against.is_none().then(|| "0,0,10,10".into());
        options.read.format = formats.get(pick / 2 % (2 * formats.len())).map(|&name| name.into());
        options.read.columns = (pick % 7 == 0).then(|| ["2", "3", "4", "5"].map(Into::into).into());
        options.read.parts = pick % 3 == 0;
        let Some(scanned) = scan(&path, &options) else { continue };
        let [output, rejects] =
            ["kept", "rejects"].map(|stem| path.with_file_name(format!("{stem}-{name}")));
        let mut how = FilterOptions { clip: pick % 2 == 1, ..FilterOptions::default() };
        how.output = Some(output.clone());
        how.rejects = Some(rejects);
        let Ok((report, filtered, pending)) =
            boxnest_io::filter(&path, &options, &how, Depth::default())
        else {
            continue;
        };
        pending.commit().unwrap();
        assert_eq!(report.counts, scanned.counts);
        let kept = filtered.kept + filtered.clipped;
        // Outermost elements may be outers and no records, and be dropped when they are emptied.
        assert!(kept + filtered.dropped == report.counts.total || against == Some(Against::Parent));
        // Damaged input is read by guesses, which the rows that are left may not bear out.
        let is_sound = report.counts.invalid + report.counts.empty == 0;
        if is_sound && kept > 0 {
            // What is left of a damaged file may be taken for another format.
            options.read.format = scanned.read_as.first().map(|it| it.format.clone());
            let again = scan(&output, &options).expect("the output can be read").counts;
            // A pose whose keypoints were all cut has nothing left to check in its box.
            let emptied = if against == Some(Against::StoredBbox) { again.empty } else { 0 };
            assert_eq!((again.total, again.contained + emptied), (kept, kept - filtered.unclipped));
        }
    }
}
