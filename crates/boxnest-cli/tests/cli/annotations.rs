//! `scan --annotations`.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{folder, on_file};

const TABLE: &str =
    "id,minx,miny,maxx,maxy\nin,1,1,2,2\n\"50%\r\n::warning::x\",1,1,20,2\nbad,5,1,2,2\n";

#[test]
fn github_gets_one_command_for_each_fault() {
    let ran = on_file("scan ./a,b.csv --outer 0,0,10,10 --annotations github", TABLE);
    ran.says(2, &["1 of 3 records"]);
    let lines: Vec<_> = ran.out.split(['\r', '\n']).collect();
    let [outside, invalid, ""] = lines[..] else { panic!("{lines:?}") };
    assert!(outside.starts_with("::error file=a%2Cb.csv,line=3,title=boxnest-outside::"));
    assert!(outside.contains("id 50%25") && outside.ends_with("47%25 inside"), "{outside}");
    assert!(invalid.starts_with("::error file=a%2Cb.csv,line=5,title=boxnest-invalid::"));
}

#[test]
fn standard_error_starts_no_command_either() {
    let ran = on_file("scan a.csv --annotations github", "##[group]x,::b\n1,2\n");
    ran.says(2, &["group"]);
    assert!(!ran.err.contains("##[") && ran.err.lines().all(|it| !it.trim().starts_with("::")));
}

#[test]
fn gitlab_gets_one_array_for_any_number_of_faults() {
    for count in [0, 1, 30_000] {
        let rows = "1,1,2,2\n".repeat(50_000) + &"1,1,20.000000001,2\n".repeat(count);
        let folder = folder(&[("a.csv", format!("minx,miny,maxx,maxy\n{rows}"))]);
        let whole_path = folder.0.path().canonicalize().unwrap().join("a.csv");
        let line = format!("scan {} --outer 0,0,9,9 --annotations gitlab", whole_path.display());
        let items: Vec<Value> = serde_json::from_str(&folder.run(&line).out).unwrap();
        let fingerprints: HashSet<_> = items.iter().map(|item| &item["fingerprint"]).collect();
        assert_eq!((items.len(), fingerprints.len()), (count, count));
        if let Some(first) = items.first() {
            assert_eq!(first["location"], json!({"path": "a.csv", "lines": {"begin": 50_002}}));
        }
    }
}
