//! Straddlers, results as a table, outers by key, and parents that grow.

use serde_json::json;

use crate::{folder, on_file};

const ROWS: &str = "id,note,minx,miny,maxx,maxy\nin,a,1,1,2,2\nfar,b,50,50,60,60\nhalf,@c,8,0,12,4\nsliver,d,9,9,19,19\n";

#[test]
fn straddlers_are_counted_apart_and_listed_first() {
    let ran = on_file("scan a.csv --outer 0,0,10,10", ROWS);
    ran.says(1, &["3 outside (2 straddling, 1 disjoint)", "by 2; 50% inside"]);
    assert!(["sliver", "half", "far"].map(|id| ran.out.find(id)).is_sorted());
    // No outer is left of this one.
    on_file("scan a.csv --outer 0,0,10,10 --tolerance -6", ROWS).says(1, &["4 outside (disjoint)"]);
}

#[test]
fn filter_keeps_what_it_is_asked_to() {
    for (flags, want) in [
        ("--keep straddling,disjoint", "far half sliver"),
        ("--min-inside 50%", "in half"),
        ("--min-inside 1", "in"),
        ("--keep straddling --clip --min-inside 0.2", "half"),
    ] {
        let kept = on_file(&format!("filter a.csv --outer 0,0,10,10 {flags}"), ROWS).out;
        assert_eq!(
            kept.lines()
                .skip(1)
                .map(|row| row.split(',').next().unwrap())
                .collect::<Vec<_>>()
                .join(" "),
            want
        );
    }
    for flags in ["--keep near", "--min-inside -0.1", "--grow"] {
        let ran = on_file(&format!("filter a.csv --outer 0,0,10,10 {flags}"), ROWS);
        assert_eq!((ran.status, &ran.out[..]), (2, ""));
    }
}

#[test]
fn the_table_has_a_row_for_each_fault() {
    let table = on_file("scan a.csv --outer 0,0,10,10 --csv --carry note,id", ROWS).out;
    let rows: Vec<_> = table.lines().collect();
    assert!(rows.len() == 4 && rows[0].ends_with(",error,wkt,note,field_id"));
    assert_eq!(
        rows[2],
        "a.csv,3,4,half,outside,overlaps,0.5,max_x,8,0,12,4,0,0,10,10,0,0,2,0,,,,,,,\"POLYGON ((8 0, 12 0, 12 4, 8 4, 8 0))\",'@c,half"
    );
}

#[test]
fn every_text_format_carries_its_fields() {
    let corners = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox>";
    for (name, field, text) in [
        ("a.jsonl", "score", "{\"x\":1,\"y\":1}\n".repeat(30_000) + r#"{"x":1,"y":1,"score":0.5}"#),
        (
            "a.geojson",
            "type",
            r#"{"type":"Feature","properties":{"type":0.5},"geometry":null}"#.into(),
        ),
        (
            "a.json",
            "score",
            r#"[{"image_id":1,"category_id":1,"bbox":[1,1,2,2],"score":0.5}]"#.into(),
        ),
        ("a.txt", "confidence", "0 0.5 0.5 0.2 0.2 0.5\n".into()),
        (
            "a.xml",
            "pose",
            format!("<annotation><object><pose>0.5</pose>{corners}</object></annotation>"),
        ),
        (
            "a.xml",
            "WC",
            "<alto><Page><String WC='0.5' HPOS='1' VPOS='1' WIDTH='1' HEIGHT='1'/></Page></alto>"
                .into(),
        ),
        ("a.hocr", "x_wconf", "<i class='ocrx_word' title='bbox 1 1 2 2; x_wconf 0.5'></i>".into()),
        (
            "a.tsv",
            "conf",
            "1\t1\t0\t0\t0\t0\t0\t0\t9\t9\t-1\t\n5\t1\t1\t1\t1\t1\t1\t1\t2\t2\t0.5\ta\n".into(),
        ),
    ] {
        let scan = |field: &str| {
            on_file(&format!("scan {name} --outer 0,0,10,10 --json --all --carry {field}"), &text)
        };
        assert_eq!(
            scan(field).lines().iter().rev().nth(1).unwrap()["fields"],
            json!({field: "0.5"}),
            "{name}"
        );
        let refused = scan("nothing");
        assert!(
            refused.status == 2
                && refused.lines()[0]["type"] == "error"
                && refused.err.contains("\"nothing\"")
        );
    }
}

#[test]
fn a_join_by_key_equals_a_plain_scan() {
    let mut rng = fastrand::Rng::with_seed(1);
    // Low keys have enough outers for an index, and high ones few or none.
    let mut rows = |count: usize, size: u8| -> Vec<[u8; 5]> {
        let row = |_| {
            [
                rng.u8(..12).min(rng.u8(..12)),
                rng.u8(..20),
                rng.u8(..20),
                rng.u8(..size),
                rng.u8(..size),
            ]
        };
        (0..count).map(row).map(|[key, x, y, w, h]| [key, x, y, x + w, y + h]).collect()
    };
    let outers = rows(300, 12);
    let inners = rows(500, 3);
    let table = |key: &str, end: &str, rows: &[[u8; 5]]| {
        rows.iter().fold(format!("{key},x1,y1,x2,y2\n"), |text, [k, a, b, c, d]| {
            text + &format!("{k}{end},{a},{b},{c},{d}\n")
        })
    };
    let files =
        folder(&[("a.csv", table("day", "", &inners)), ("o.csv", table("open", ".0", &outers))]);
    let holds = |o: &[u8; 5], i: &[u8; 5]| {
        o[0] == i[0] && o[1] <= i[1] && o[2] <= i[2] && i[3] <= o[3] && i[4] <= o[4]
    };
    let pairs = inners.iter().zip(1..).flat_map(|(i, n)| {
        outers.iter().zip(1..).filter(|(o, _)| holds(o, i)).map(move |(_, m)| format!("{n},{m}"))
    });
    assert!(files.run("join a.csv --outers o.csv --on day=open").out.lines().skip(1).eq(pairs));
    let meets = |o: &[u8; 5], i: &[u8; 5]| {
        o[0] == i[0] && o[1] <= i[3] && o[2] <= i[4] && i[1] <= o[3] && i[2] <= o[4]
    };
    let disjoint = inners.iter().filter(|i| !outers.iter().any(|o| meets(o, i))).count();
    assert_eq!(
        files.run("scan a.csv --outers o.csv --on day=open --json --summary").lines()[0]["disjoint"],
        disjoint
    );
}

#[test]
fn pages_are_counted_across_chunks_and_files_match_by_name() {
    let page = "<div class='ocr_page' title='bbox 0 0 9 9'><i class='ocrx_word' title='bbox 1 1 2 2'>a</i></div>\n";
    let files = folder(&[
        ("s/a.v1.hocr", page.repeat(6000)),
        ("s/a.v2.hocr", page.into()),
        ("o.csv", "page,file,x1,y1,x2,y2\n5999,x/a.v2.png,0,0,9,9\n7000,b,0,0,9,9\n".into()),
    ]);
    assert_eq!(
        files.run("join s --outers o.csv --on page").out,
        "inner,outer,file\n5999,1,s/a.v1.hocr\n"
    );
    assert_eq!(
        files.run("join s --outers o.csv --on file").out,
        "inner,outer,file\n1,1,s/a.v2.hocr\n"
    );
    files.run("scan s --outers o.csv").says(2, &["--on page"]);
}

#[test]
fn only_rectangles_grow_and_never_a_page() {
    let region = |points: &str, word: &str| {
        format!(
            "<TextRegion><Coords points='{points}'/><Word><Coords points='{word}'/></Word></TextRegion>"
        )
    };
    let page = |rectangle: &str| {
        format!(
            "<PcGts><Page imageWidth='9' imageHeight='9'>{}{}</Page></PcGts>",
            region(rectangle, "2,2 12,3"),
            region("1,1 5,1 3,5", "2,2 6,3")
        )
    };
    let ran = on_file("filter a.xml --against parent --grow", page("1,1 5,1 5,5 1,5"));
    assert_eq!(ran.out, page("1,1 12,1 12,5 1,5"));
    ran.says(0, &["4 kept, 1 grown", "1 parent could not grow", "1 element left outside the page"]);
}

#[test]
fn a_crop_that_loses_words_with_their_line_points_to_only() {
    let text = "<div class='ocr_page' title='bbox 0 0 99 99'><p class='ocr_line' title='bbox 1 1 50 2'><i class='ocrx_word' title='bbox 1 1 2 2'>a</i></p></div>";
    on_file("filter a.hocr --outer 0,0,9,9", text).says(0, &["--only ocrx_word"]);
}
