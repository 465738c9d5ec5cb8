//! What `filter` and `join` write is valid for the next tool.

use serde_json::{Value, json};

use crate::{folder, on_file};

const TEN: &str = "--outer 0,0,10,10";

#[test]
fn lists_that_run_side_by_side_are_not_shrunk() {
    for count in [2, 50_000] {
        let words = vec!["a"; count];
        let boxes = vec![[1, 1, 2, 2]; count - 1];
        let with = |first: [i32; 4]| json!([first].iter().chain(&boxes).collect::<Vec<_>>());
        for name in ["a", "words"] {
            let text = json!({"bboxes": with([1, 1, 20, 2]), name: words}).to_string();
            on_file(&format!("filter a.json {TEN} -o b.json"), text)
                .says(2, &[&format!("list \"{name}\"")]);
        }
        let text = json!({"bboxes": with([1, 1, 3, 2]), "words": words}).to_string();
        assert!(on_file(&format!("filter a.json {TEN}"), &text).out == text);
    }
}

#[test]
fn each_collection_counts_its_own_features() {
    let point =
        |x: usize| json!({"type": "Feature", "geometry": {"type": "Point", "coordinates": [x, 1]}});
    let page = |count: usize| {
        let features: Vec<_> = (0..count).map(|nth| point(20 - nth % 2 * 19)).collect();
        json!({"context": {"returned": count}, "features": features, "numberMatched": 7, "numberReturned": count})
    };
    let ran = on_file(
        &format!("filter a.geojson {TEN}"),
        format!("{}\n{}\n{}\n", page(4), page(40_000), page(1)),
    );
    let counts = |page: &Value| {
        json!([
            page["context"]["returned"],
            page["numberReturned"],
            page["features"].as_array().unwrap().len(),
            page["numberMatched"]
        ])
    };
    assert_eq!(
        json!(ran.lines().iter().map(counts).collect::<Vec<_>>()),
        json!([[2, 2, 2, 7], [20_000, 20_000, 20_000, 7], [0, 0, 0, 7]])
    );
}

#[test]
fn a_filtered_data_set_points_at_itself() {
    let set = folder(&[
        ("set/labels/a.txt", "0 0.5 0.5 0.2 0.2\n"),
        ("set/images/a.jpg", ""),
        ("set/ImageSets/Main/val.txt", "a\n"),
    ]);
    let root = set.0.path().canonicalize().unwrap().display().to_string();
    set.write("set/data.yaml", format!("path: /elsewhere # old\ntrain: train.txt\nval: [{root}/set/images, /other]\nnames: [a] # one\n"));
    set.write("set/train.txt", format!("./images/a.jpg\n{root}/set/images/a.jpg\n/other/b.jpg\n"));
    set.run("filter set -o new").says(0, &[]);
    assert_eq!(
        set.read("new/data.yaml"),
        "train: train.txt\nval: [\"images\", /other]\nnames: [a] # one\n"
    );
    assert_eq!(set.read("new/train.txt"), "./images/a.jpg\n./images/a.jpg\n/other/b.jpg\n");
    assert_eq!(set.read("new/ImageSets/Main/val.txt"), "a\n");
}

#[test]
fn alto_keeps_to_its_schema() {
    let at = |name: &str, x: i32| format!("<{name} HPOS='{x}' VPOS='1' WIDTH='2' HEIGHT='2'");
    let inside = at("String", 1) + "/>";
    let outside = at("String", 9) + "/>";
    let line = at("TextLine", 1) + " ID='l'>";
    let page = |version: u8, lines: &str| {
        format!("<alto xmlns='ns-v{version}#'><Page WIDTH='10' HEIGHT='10'>{lines}</Page></alto>")
    };
    let lines = format!(
        "{line}{outside}<SP/>{inside}<SP/>{outside}{}/>{inside}</TextLine>{line}{outside}<HYP/></TextLine>",
        at("SP", 1)
    );
    let ran = on_file("filter a.xml", page(4, &lines));
    assert_eq!(
        ran.out,
        page(
            4,
            &format!(
                "{line}{inside}<SP/>{inside}</TextLine>{line}<String CONTENT=\"\"/></TextLine>"
            )
        )
    );
    ran.says(0, &["4 kept, 4 dropped (3 outside, 1 with other elements)"]);
    for (version, width) in [(2, "WIDTH='1'"), (4, "WIDTH='1.5'")] {
        on_file("filter a.xml --outer 0,0,10.5,9 --clip", page(version, &outside))
            .says(0, &[width]);
    }
}

#[test]
fn page_keeps_to_its_schema_and_stale_texts_are_counted() {
    let item = |name: &str, x: i32, within: &str| {
        format!(
            "<{name}><Coords points='1,1 {x},2'/>{within}<TextEquiv><Unicode>a</Unicode></TextEquiv></{name}>"
        )
    };
    let glyph = item("Glyph", 2, &format!("<Graphemes>{}</Graphemes>", item("Grapheme", 20, "")));
    let lines = item("TextLine", 2, &item("Word", 20, "")) + &item("TextLine", 2, "") + &glyph;
    let ran = on_file(
        "filter a.xml",
        format!("<PcGts><Page imageWidth='9' imageHeight='9'>{lines}</Page></PcGts>"),
    );
    ran.says(0, &["2 kept elements is stale"]);
    assert!(!ran.out.contains("Graphemes"));
}

#[test]
fn what_is_clipped_passes_the_same_scan() {
    for tolerance in ["-1", "-10%", "0.5", "-6"] {
        let files = folder(&[("a.csv", "x,y,w,h\n1,1,20,2\n0.3,0.3,9.6,9.6\n")]);
        files
            .run(&format!("filter a.csv {TEN} --tolerance {tolerance} --clip -o b.csv"))
            .says(0, &[]);
        let want = if tolerance == "-6" { 0 } else { 2 };
        assert_eq!(
            files.run(&format!("scan b.csv {TEN} --tolerance {tolerance} --json")).counts(),
            [want, 0, 0, 0]
        );
    }
}

#[test]
fn join_writes_every_pair_in_order_under_a_name_that_fits() {
    let rows = |count: usize, row: &str| "minx,miny,maxx,maxy\n".to_owned() + &row.repeat(count);
    let files = folder(&[
        ("s/a.csv", rows(900, "1,1,2,2\n")),
        ("s/b.csv", rows(100, "1,1,2,2\n")),
        ("o.csv", rows(700, "0,0,9,9\n")),
    ]);
    let pairs = |count, file| {
        (1..=count).flat_map(move |inner| {
            (1..=700).map(move |outer| format!("{inner},{outer},s/{file}.csv"))
        })
    };
    let ran = files.run("join s --outers o.csv");
    assert!(
        ran.out.lines().skip(1).eq(pairs(900, "a").chain(pairs(100, "b")))
            && ran.err.contains("700,000 pairs")
    );
    for flags in ["-o p.gpkg", "-o p.json", "-o p.csv --json"] {
        files.run(&format!("join s --outers o.csv {flags}")).says(2, &["name a ."]);
    }
}

#[test]
fn curve_types_with_only_straight_segments_are_geometries() {
    let rows = "MULTISURFACE(((1 1,2 1,2 2,1 1)),CURVEPOLYGON(COMPOUNDCURVE((1 1,20 1),(20 1,1 1))))\nMULTICURVE((1 1,2 2),LINESTRING(1 1,3 3))\nCOMPOUNDCURVE((0 0,1 1),CIRCULARSTRING(1 1,2 2,3 1))\n";
    assert_eq!(on_file(&format!("scan a.wkt {TEN} --json"), rows).counts(), [1, 1, 1, 0]);
}

#[test]
fn polygons_with_decimal_commas_are_cut_after_a_line_that_has_none() {
    let labels = "0 0 0 1 0 1 1\n1 0,5 0,25 1,5 0,25 1,5 0,75 0,5 0,75\n";
    let with_commas = on_file("filter a.txt --format yolo-seg --clip", labels);
    let with_points = on_file("filter a.txt --format yolo-seg --clip", labels.replace(',', "."));
    assert!(with_points.out.contains("1 0.75") && !with_points.out.contains("1.5"));
    assert_eq!(with_commas.out, with_points.out.replace('.', ","));
}
