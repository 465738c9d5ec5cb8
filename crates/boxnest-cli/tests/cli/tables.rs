use serde_json::json;

use crate::{folder, on_file, utf16};

const SCAN: &str = "scan a.csv --outer 0,0,10,10 --json";

#[test]
fn files_as_people_save_them_give_the_same_result() {
    let clean = "id,minx,miny,maxx,maxy\na,1,1,2.5,2\nb,5,5,10.5,6\n";
    let variants = [
        utf16(&clean.replace(',', "\t")),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        clean.replace(',', ";").replace('.', ",").into(),
        clean.replace(',', " | ").into(),
        clean.replace(',', "   ").into(),
        clean.replace("2.5", "\"2,5\"").replace("10.5", "\"10,5\"").into(),
        clean.replace("2.5", "+25E-1").replace(",1,", ", 1.,").into(),
        format!("Zones, in March\n,,,,\n{}\n\n,,,,\n", clean.to_uppercase().replace("B,", "b,"))
            .into(),
        "North,East (°),Id,West,South\n2,2.5,a,1,1\n6,10.5,b,5,5".into(),
        "id,x,y,w,h\na,1,1,1.5,1\nb,5,5,5.5,1\n".into(),
        "id,left,top,right,bottom\na,1,2,2.5,1\nb,5,6,10.5,5\n".into(),
        "id,bbox\na,\"[1, 1, 2.5, 2]\"\nb,\"[5,5,0,10.5,6,99]\"\n".into(),
        "id,WKT\na,\"LINESTRING Z(1 1 0,2.5 2 0)\"\nb,\"SRID=4326;multipoint((5 5),(10.5 6))\"\n"
            .into(),
        b"id,name,minx,miny,maxx,maxy\na,\xe9 12\" pipe,1,1,2.5,2\nb,\"x\ny\",5,5,10.5,6\n".into(),
    ];
    for variant in variants {
        let ran = on_file(SCAN, &variant);
        let text = String::from_utf8_lossy(&variant);
        assert_eq!(ran.counts(), [1, 1, 0, 0], "{text}");
        assert_eq!(
            [&ran.lines()[0]["id"], &ran.lines()[0]["inner"]],
            [&json!("b"), &json!([5, 5, 10.5, 6])],
            "{text}"
        );
    }
}

#[test]
fn a_bad_row_is_named_and_costs_no_other() {
    let text = "id,minx,miny,maxx,maxy\np,8,2,2,8\n\nq,1,1,n/a,2\n\"r,1,1,2,2\ns,,,,\nt,1,1,2,2,9\nu,1,1,2,2\n";
    let ran = on_file(SCAN, text);
    assert_eq!((ran.status, ran.counts()), (2, [1, 0, 4, 1]));
    assert_eq!(
        [&ran.lines()[1]["line"], &ran.lines()[1]["errors"][0]["field"]],
        [&json!(4), &json!("max_x")]
    );
    on_file("filter a.csv --outer 0,0,10,10", text)
        .says(3, &["a.csv:4", "maxx", "1 kept, 5 dropped"]);
}

#[test]
fn what_is_unclear_names_the_flag_that_helps() {
    on_file(SCAN, "p,q,r,s\n1,1,2,2\n").says(2, &["--columns"]);
    on_file(SCAN, "minx,miny,maxx,maxy,x1,y1,x2,y2\n1,1,2,2,1,1,3,3\n")
        .says(2, &["minx,miny", "x1,y1", "--columns"]);
    on_file(SCAN, "x,y\n\"1,234\",1\n").says(2, &["--decimal-comma"]);
    on_file("scan a.csv", "x,y\n1,1\n").says(2, &["--outer"]);
    for nothing in ["", "x,y\n"] {
        on_file(SCAN, nothing).says(2, &["--allow-empty"]);
        assert_eq!(on_file(&format!("{SCAN} --allow-empty"), nothing).status, 0);
    }
}

#[test]
fn text_puts_the_worst_first_and_says_how_to_see_the_rest() {
    let ran = on_file(
        "scan a.csv --outer 0,0,10,10 --top 2",
        "id,x,y\nnear,11,1\nfar,1,-90\nmiddle,15,1\nin,1,1\n",
    );
    ran.says(
        1,
        &[
            "1 of 4 records lies inside; 3 outside",
            "far: bottom (min_y) by 90; disjoint\n  a.csv:4",
            "--all",
        ],
    );
    assert!(!ran.out.contains("near") && !ran.out.contains('\u{1b}'));
}

#[test]
fn ids_cannot_drive_a_terminal() {
    let ran = on_file("scan a.csv --outer 0,0,1,1", "id,x,y\n\u{9b}2J\u{1b}]0;x\u{7},5,5\n");
    ran.says(1, &["\\u009b2J\\u001b]0;x\\u0007"]);
}

#[test]
fn filter_never_writes_over_its_input_or_leaves_a_part() {
    let folder = folder(&[
        ("a.csv", "x,y\n1,1\n5,5\n"),
        ("old.csv", "earlier"),
        ("cut.json", "[{\"x\":1,\"y\":1},{\"x"),
    ]);
    for outputs in [
        "-o ./a.csv",
        "-o b.csv --rejects a.csv",
        "-o b.csv --rejects b.csv",
        "-o b.csv --html a.csv",
    ] {
        assert_eq!(
            folder.run(&format!("filter a.csv --outer 0,0,2,2 {outputs}")).status,
            2,
            "{outputs}"
        );
    }
    folder.write("old.json", "earlier");
    folder.run("filter cut.json --outer 0,0,2,2 -o old.json").says(2, &["cut.json:1", "cut short"]);
    assert_eq!(folder.read("old.json"), "earlier");
    assert_eq!([folder.read("a.csv"), folder.read("old.csv")], ["x,y\n1,1\n5,5\n", "earlier"]);
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 4);
}

#[test]
fn gzip_comes_in_and_goes_out_by_name() {
    let folder = folder(&[("a.csv", "x,y\n1,1\n5,5\n")]);
    folder.run("filter a.csv --outer 0,0,2,2 -o b.csv.gz").says(0, &["1 kept"]);
    assert!(std::fs::read(folder.0.path().join("b.csv.gz")).unwrap().starts_with(b"\x1f\x8b"));
    assert_eq!(folder.run("filter b.csv.gz --outer 0,0,2,2").out, "x,y\n1,1\n");
}

#[test]
fn clip_keeps_the_file_s_decimal_mark() {
    let ran = on_file("filter a.csv --outer 0,0,9.5,10 --clip", "x;y;w;h\n1,25;1,0;20;2,50\n");
    assert_eq!(ran.out, "x;y;w;h\n1,25;1,0;8,25;2,50\n");
}

#[test]
fn without_a_header_the_first_row_is_a_record_and_its_cells_are_no_names() {
    for (flags, text) in [
        (" --columns 1,2,3,4", "2,1,4,3\n1,1,20,2\n"),
        (" --columns 2,3,4,5 --id 1", "9;1;1;2;2\n8;1;1;20;2\n"),
        (" --columns 2,3,4,5 --id n", "Zones in 2026\nn,a,b,c,d\n,1,1,2,2\nz,1,1,20,2\n"),
        (" --columns 1,2,3,4", "0,5;1;2,5;2,5\n1,0;1,0;20,0;2,0\n"),
        (" --columns 1,2,3,4", "1 1 2 2\n1  1 20 2\n"),
        (" --columns 0,1,2,3", "0,1,2,3\n1,1,2,2\n1,1,20,2\n"),
        (" --columns 2", "a,\"[1, 1, 2, 2]\"\nb,\"[1, 1, 20, 2]\"\n"),
        (" --geometry 2", "a\tPOINT(1 1)\nb\tLINESTRING(1 1,20 2)\n"),
        (" --geometry 2", "name\tshape\na\tPOINT(1 1)\nb\tLINESTRING(1 1,20 2)\n"),
        ("", "POLYGON((1 1,2 1,2 2,1 1))\nLINESTRING(1 1,20 2)\n"),
    ] {
        let ran = on_file(&format!("{SCAN}{flags}"), text);
        assert_eq!(
            (ran.counts(), &ran.lines()[0]["inner"]),
            ([1, 1, 0, 0], &json!([1, 1, 20, 2])),
            "{text}"
        );
    }
}

#[test]
fn filter_says_that_it_does_not_convert() {
    on_file("filter a.csv --outer 0,0,2,2 -o b.gpkg", "x,y\n1,1\n").says(2, &["does not convert"]);
    assert_eq!(
        on_file("filter a.csv --outer 0,0,2,2 -o b.tsv", "x,y\n1,1\n").err,
        "1 kept, 0 dropped.\nRead as csv, taking x, y as a point. Checked against --outer.\n"
    );
}

#[test]
fn rows_far_behind_a_stray_quote_are_read_and_kept_in_order() {
    let rows = |from| (from..from + 40_000).map(|n| format!("{n:030},1,1\n")).collect::<String>();
    let first = rows(0);
    let second = rows(40_000);
    let ran = on_file(
        "filter a.csv --outer 0,0,2,2",
        format!("id,x,y\n\"a,1,1\n{first}\"b,1,1\n{second}"),
    );
    assert!(ran.out == format!("id,x,y\n{first}{second}"));
    ran.says(3, &["a.csv:2,", "likewise 1 more record", "80,000 kept"]);
}
