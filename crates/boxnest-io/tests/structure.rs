//! The shape that ARCHITECTURE.md describes, held against the source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const LAYERS: [&str; 10] =
    ["model", "value", "source", "decode", "format", "check", "report", "sink", "run", "command"];

/// The source of each crate, from the folder of this one.
const SOURCES: [&str; 5] =
    ["src", "../boxnest/src", "../boxnest-cli/src", "../../python/src", "../../js/wasm/src"];

/// Each module's path, and its source less its tests and comments.
fn modules(source: &str) -> BTreeMap<Vec<String>, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let module = |file: std::path::PathBuf| {
        let name = file.strip_prefix(&root).unwrap().with_extension("");
        let path = name.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|p| p != "mod");
        let text = std::fs::read_to_string(&file).unwrap();
        let lines = text.split("#[cfg(test)]").next().unwrap().split_inclusive('\n');
        (path.collect(), lines.filter(|line| !line.trim_start().starts_with("//")).collect())
    };
    files.filter(|file| file.is_file() && *file != root.join("lib.rs")).map(module).collect()
}

/// Every path from `crate` or `super` in a module, each of a `{…}` list apart.
fn imports(module: &[String], text: &str) -> BTreeSet<Vec<String>> {
    let mut found = BTreeSet::new();
    for (start, base) in [("crate::", &[][..]), ("super::", &module[..module.len() - 1])] {
        for rest in text.split(start).skip(1) {
            let end = rest.find(|c: char| !(c.is_alphanumeric() || "_:".contains(c))).unwrap();
            let list = rest[end..].strip_prefix('{').map_or("", |l| l.split('}').next().unwrap());
            for item in list.split(',') {
                let path = format!("{}{}", &rest[..end], item.trim());
                found
                    .insert(base.iter().cloned().chain(path.split("::").map(Into::into)).collect());
            }
        }
    }
    found
}

#[test]
fn imports_run_one_way() {
    let layer = |path: &[String]| LAYERS.iter().position(|layer| *layer == path[0]);
    for (module, text) in modules("src") {
        let own = layer(&module).unwrap_or_else(|| panic!("{module:?} is in no layer"));
        for import in imports(&module, &text) {
            assert!(layer(&import).is_some_and(|used| used <= own), "{module:?} uses {import:?}");
        }
    }
}

#[test]
fn no_crate_has_a_circle() {
    SOURCES.map(modules).iter().for_each(assert_no_circle);
}

fn assert_no_circle(modules: &BTreeMap<Vec<String>, String>) {
    // What a folder's own `mod.rs` shares with its files is no circle.
    let uses = |module: &Vec<String>| -> Vec<_> {
        let home = |path: Vec<String>| modules.keys().rfind(|known| path.starts_with(known));
        let homes = imports(module, &modules[module]).into_iter().filter_map(home);
        homes.filter(|home| !module.starts_with(home)).collect()
    };
    let mut left: BTreeMap<_, _> = modules.keys().map(|module| (module, uses(module))).collect();
    while let Some((&free, _)) = left.iter().find(|m| !m.1.iter().any(|to| left.contains_key(to))) {
        left.remove(free);
    }
    assert!(left.is_empty(), "a circle is among {:?}", left.keys());
}
