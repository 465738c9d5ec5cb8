use serde_json::json;

use crate::{Ran, folder};

fn run(line: &str) -> Ran {
    folder::<&str>(&[]).run(line)
}

#[test]
fn a_verdict_has_every_edge_with_a_readable_margin() {
    let ran = run("check --outer -25,0,10,10 --inner 2,-1,10.1,8 --json --y-down");
    let answer = &ran.lines()[0];
    assert_eq!((ran.status, &answer["failed"]), (1, &json!(["max_x", "min_y"])));
    assert_eq!(
        answer["edges"]["max_x"],
        json!({"side": "right", "ok": false, "outer": 10, "inner": 10.1, "margin": -0.1})
    );
    assert_eq!(answer["edges"]["min_y"]["side"], "top");
}

#[test]
fn invalid_boxes_get_every_error_and_no_verdict() {
    let ran = run("check --outer 9,0,1,inf --inner 1,x,2 --json");
    let answer = &ran.lines()[0];
    let errors = answer["errors"].as_array().unwrap().iter();
    let errors: Vec<_> = errors
        .map(|e| ["box", "field", "code"].map(|key| e[key].as_str().unwrap()).join(" "))
        .collect();
    assert_eq!(
        errors,
        [
            "outer min_x inverted",
            "outer max_y not_finite",
            "inner min_y not_a_number",
            "inner max_y missing"
        ]
    );
    assert_eq!((ran.status, answer.get("contains")), (2, None));
}

#[test]
fn tolerance_widens_or_demands_room() {
    for (tolerance, status) in
        [("0.1", 0), ("0.09", 1), ("15%", 0), ("14%", 1), ("-1", 1), ("much", 2)]
    {
        let ran =
            run(&format!("check --outer 0,0,0.7,1 --inner 0,0,0.8,1 --tolerance {tolerance}"));
        assert_eq!(ran.status, status, "{tolerance}");
    }
    run("check --outer 0,0,1,1 --inner 0.5,0.5,0.5,0.5 --tolerance -0.6")
        .says(1, &["Not contained"]);
}

#[test]
fn tiles_stand_wherever_boxes_do() {
    run("check --outer quadkey:03 --inner tms:2/1/2").says(0, &["identical"]);
    assert_eq!(run("tile tile:30/5/7 --mercator").out, "30/5/7\n");
    assert_eq!(run("tile -1,51,-0.9,51.1 --max-zoom 3").out, "3/3/2\n");
    run("tile 0,80,1,89").says(1, &["No tile"]);
    run("tile tile:2/4/0").says(2, &["0 to 3"]);
}

#[test]
fn help_and_completions_name_the_flags() {
    run("join --help").says(0, &["--outer-envelopes", "Examples"]);
    run("completions fish").says(0, &["outer-envelopes"]);
}
