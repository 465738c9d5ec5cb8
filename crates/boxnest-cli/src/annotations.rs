//! Records in the forms that GitHub and GitLab show on the lines of a pull request.

use std::path::{MAIN_SEPARATOR, Path};

use boxnest_io::{Finding, Outcome, printable};
use serde_json::json;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Host {
    Github,
    Gitlab,
}

/// Writes a workflow command. The escapes are those that GitHub's runner takes back.
pub fn github_line(finding: Finding, lines: &mut Vec<u8>) {
    let as_message = |text: &str| printable(text).replace('%', "%25");
    let file = as_message(&path_of(&finding)).replace(':', "%3A").replace(',', "%2C");
    let line = finding.line.map(|line| format!(",line={line}")).unwrap_or_default();
    let title = check_name(&finding);
    let message = as_message(&finding.describe(1));
    lines.extend(format!("::error file={file}{line},title={title}::{message}\n").bytes());
}

/// Writes an item of a Code Quality report, after a comma.
pub fn gitlab_item(finding: Finding, lines: &mut Vec<u8>) {
    let path = path_of(&finding);
    let name = check_name(&finding);
    let item = json!({
        "description": finding.describe(1),
        "check_name": name,
        // GitLab shows only one of the items that share this.
        "fingerprint": format!("{name}:{path}:{}", finding.record),
        "severity": "major",
        // It demands a line even of a file that has none.
        "location": { "path": path, "lines": { "begin": finding.line.unwrap_or(1) } },
    });
    lines.extend(format!(",{}\n", printable(&item.to_string())).bytes());
}

fn check_name(finding: &Finding) -> &'static str {
    if finding.outcome == Outcome::Invalid { "boxnest-invalid" } else { "boxnest-outside" }
}

/// Both hosts find a file only by its plain path from the repository's root, where a job starts.
fn path_of(finding: &Finding) -> String {
    let path = Path::new(&*finding.file);
    let root = if path.is_absolute() { std::env::current_dir().ok() } else { Some(".".into()) };
    let plain = root.and_then(|root| path.strip_prefix(root).ok()).unwrap_or(path);
    plain.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
