//! Names of files from users' text.

use rustc_hash::FxHashMap;

/// Well below the 255 bytes that a name may have, so that a number and any extension still fit.
const MOST_BYTES: usize = 150;

/// Windows takes these for devices, whatever follows their first dot.
fn is_a_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_numbered =
        |start: &str| stem.strip_prefix(start).is_some_and(|it| it.chars().count() == 1);
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem)
        || is_numbered("COM")
        || is_numbered("LPT")
}

/// Whether a character could leave the folder, is not allowed on Windows, has a meaning in the names
/// made here, or could make one name look like another.
fn is_unsafe(character: char) -> bool {
    let combines = matches!(character, '\u{300}'..='\u{36f}' | '\u{1160}'..='\u{11ff}' | '\u{3099}' | '\u{309a}');
    let is_invisible = matches!(character, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
    character.is_control() || "/\\:*?\"<>|%~".contains(character) || combines || is_invisible
}

/// The text with its unsafe characters written as in an address, such as `%2F` for a slash.
fn escaped(text: &str) -> String {
    let mut name = String::new();
    for (at, character) in text.char_indices() {
        // A dot hides a file, an underscore hides it from Arrow and Spark, and a dash makes it an option.
        let starts_badly = at == 0 && ("._- ".contains(character) || is_a_device(text));
        if name.len() >= MOST_BYTES {
            break;
        } else if starts_badly || is_unsafe(character) {
            name.extend(
                character.encode_utf8(&mut [0; 4]).bytes().map(|byte| format!("%{byte:02X}")),
            );
        } else {
            name.push(character);
        }
    }
    name
}

/// Gives each different text a name of its own, even on a system that ignores case.
#[derive(Default)]
pub struct FileNames {
    /// How many texts have had each name, in one case.
    taken: FxHashMap<String, u32>,
}

impl FileNames {
    /// The name has no extension yet. Ask once for each text.
    pub fn of(&mut self, text: &str) -> String {
        let name = escaped(text);
        let count = self.taken.entry(name.to_uppercase().to_lowercase()).or_default();
        *count += 1;
        if *count == 1 { name } else { format!("{name}~{count}") }
    }
}
