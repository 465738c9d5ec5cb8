//! The table of cases that every front end is given, put to the Rust library.

use boxnest::batch::{self, Select};
use boxnest::{Aabb, Index, InnerIndex, InvalidBox};
use serde_json::{Value, json};

fn cases(kind: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../../../../tests/cases.json")).unwrap();
    all[kind].as_array().unwrap().clone()
}

fn read(numbers: &Value, format: &Value) -> Result<Aabb, InvalidBox> {
    let number = |it: &Value| it.to_string().trim_matches('"').parse().unwrap();
    let numbers: Vec<f64> = numbers.as_array().unwrap().iter().map(number).collect();
    match (format.as_str(), &numbers[..]) {
        (Some("point"), &[x, y]) => Aabb::new(x, y, x, y),
        (Some("xywh"), &[a, b, c, d]) => Aabb::from_xywh(a, b, c, d),
        (Some("cxcywh"), &[a, b, c, d]) => Aabb::from_cxcywh(a, b, c, d),
        _ => Aabb::try_from(<[f64; 4]>::try_from(numbers).unwrap()),
    }
}

fn corners(numbers: &Value) -> Aabb {
    read(numbers, &Value::Null).unwrap()
}

fn list(boxes: &Value) -> Vec<Aabb> {
    boxes.as_array().unwrap().iter().map(corners).collect()
}

#[test]
fn pairs() {
    // The library has no tolerance by share, and no outer of which nothing is left.
    for case in cases("pairs").iter().filter(|case| !case["tolerance"].is_string()) {
        let Ok(outer) = corners(&case["outer"]).widen(case["tolerance"].as_f64().unwrap_or(0.0))
        else {
            assert_eq!(case["failed"].as_array().unwrap().len(), 4);
            continue;
        };
        let verdict = outer.check(&read(&case["inner"], &case["format"]).unwrap());
        let failed: Vec<_> = verdict.failed().map(|edge| edge.name()).collect();
        let wanted = json!([case["failed"], case["relation"]]);
        assert_eq!(json!([failed, verdict.relation().name()]), wanted, "{case}");
    }
}

#[test]
fn invalid_boxes() {
    for case in cases("invalid") {
        assert_eq!(read(&case["outer"], &Value::Null).is_err(), case["box"] == "outer");
        assert_eq!(read(&case["inner"], &case["format"]).is_err(), case["box"] == "inner");
    }
}

#[test]
fn fences() {
    for case in cases("fences").iter().filter(|case| case["tolerance"].is_null()) {
        let index = Index::new(list(&case["outers"])).unwrap();
        let places = list(&case["inners"]).into_iter().map(|inner| index.locate(&inner));
        let (outers, nearest): (Vec<_>, Vec<_>) = places.map(|it| (it.outers, it.nearest)).unzip();
        assert_eq!(json!([outers, nearest]), json!([case["containing"], case["nearest"]]));
    }
}

#[test]
fn viewports() {
    for case in cases("viewports") {
        let inners = list(&case["inners"]);
        let index = InnerIndex::new(inners.clone()).unwrap();
        let viewport = corners(&case["viewport"]);
        let sorted = |search: &dyn Fn(&mut Vec<u32>)| {
            let mut found = Vec::new();
            search(&mut found);
            found.sort_unstable();
            json!(found)
        };
        assert_eq!(sorted(&|found| index.within(&viewport, found)), case["within"]);
        assert_eq!(sorted(&|found| index.straddling(&viewport, found)), case["straddling"]);
        let before = [corners(&case["before"])];
        let new = sorted(&|found| index.newly_within(&before, &[viewport], found));
        assert_eq!(new, case["newly_within"]);
        assert_eq!(
            sorted(&|found| index.intersecting(&viewport, found)),
            sorted(&|found| _ = batch::select(&viewport, &inners[..], Select::Intersecting, found))
        );
    }
}
