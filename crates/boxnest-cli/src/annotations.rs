//! Records in the forms that GitHub and GitLab show on the lines of a pull request.

use std::path::{MAIN_SEPARATOR, Path};

use boxnest_io::{Finding, Outcome, Remark, Spelling, printable};
use serde_json::json;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Host {
    Github,
    Gitlab,
}

/// What a host shows, and where.
struct Annotation {
    file: String,
    line: Option<u64>,
    name: String,
    message: String,
    /// What tells it from the others of its name in the file.
    number: u64,
}

impl Annotation {
    fn of(finding: &Finding) -> Self {
        Self {
            file: path_of(Path::new(&*finding.file)),
            line: finding.line,
            name: check_name(finding).to_owned(),
            message: finding.describe(1),
            number: finding.record,
        }
    }

    /// Writes a workflow command. The escapes are those that GitHub's runner takes back.
    fn for_github(&self, lines: &mut Vec<u8>) {
        let as_message = |text: &str| printable(text).replace('%', "%25");
        let file = as_message(&self.file).replace(':', "%3A").replace(',', "%2C");
        let line = self.line.map(|line| format!(",line={line}")).unwrap_or_default();
        let title = &self.name;
        let message = as_message(&self.message);
        lines.extend(format!("::error file={file}{line},title={title}::{message}\n").bytes());
    }

    /// Writes an item of a Code Quality report, after a comma.
    fn for_gitlab(&self, lines: &mut Vec<u8>) {
        let Self { file, line, name, message, number } = self;
        let item = json!({
            "description": message,
            "check_name": name,
            // GitLab shows only one of the items that share this.
            "fingerprint": format!("{name}:{file}:{number}"),
            "severity": "major",
            // It demands a line even of a file that has none.
            "location": { "path": file, "lines": { "begin": line.unwrap_or(1) } },
        });
        lines.extend(format!(",{}\n", printable(&item.to_string())).bytes());
    }
}

pub fn github_line(finding: Finding, lines: &mut Vec<u8>) {
    Annotation::of(&finding).for_github(lines);
}

pub fn gitlab_item(finding: Finding, lines: &mut Vec<u8>) {
    Annotation::of(&finding).for_gitlab(lines);
}

impl Host {
    /// A doubt is about the whole run, so it is shown on the input.
    pub fn write_doubt(self, doubt: &Remark, input: &Path, lines: &mut Vec<u8>) {
        let annotation = Annotation {
            file: path_of(input),
            line: None,
            name: format!("boxnest-{}", doubt.code),
            message: doubt.lines(Spelling::Flags).join(" "),
            number: 0,
        };
        match self {
            Self::Github => annotation.for_github(lines),
            Self::Gitlab => annotation.for_gitlab(lines),
        }
    }
}

fn check_name(finding: &Finding) -> &'static str {
    if finding.outcome == Outcome::Invalid { "boxnest-invalid" } else { "boxnest-outside" }
}

/// Both hosts find a file only by its plain path from the repository's root, where a job starts.
fn path_of(path: &Path) -> String {
    let root = if path.is_absolute() { std::env::current_dir().ok() } else { Some(".".into()) };
    let plain = root.and_then(|root| path.strip_prefix(root).ok()).unwrap_or(path);
    plain.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
