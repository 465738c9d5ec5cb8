//! What holds across formats and threads, on files of several chunks. The binary formats need other
//! programs to write them, and have the same test in `tests/test_containers.py`.

use crate::{folder, on_file};

const COUNT: usize = 9000;

/// Origin and size in hundredths, often flush with a frame of 100 by 100.
fn boxes() -> Vec<[i32; 4]> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut axis = || {
        let origin = rng.i32(-500..9500);
        [origin, [rng.i32(0..2000), 10_000 - origin, 10_001 - origin, 0][rng.usize(..4)]]
    };
    (0..COUNT).map(|_| [axis(), axis()]).map(|[x, y]| [x[0], y[0], x[1], y[1]]).collect()
}

/// A name, and the text before, of, between and after the records.
const FORMATS: [[&str; 5]; 20] = [
    [
        "a.kml",
        "<kml><Document><Folder>",
        "<Placemark><name>$i</name><description><![CDATA[<Placemark>]]></description><LineString><coordinates>$x,$Y $X,$y</coordinates></LineString></Placemark>",
        "<!-- <Placemark> -->\n</Folder><Folder>",
        "</Folder></Document></kml>",
    ],
    [
        "a.gpx",
        "<gpx>",
        r#"<trk><name>$i</name><trkseg><trkpt lon="$x" lat="$y"/><trkpt lon="$X" lat="$Y"/></trkseg></trk>"#,
        "\n",
        "</gpx>",
    ],
    ["obb.txt", "", "$i $x $y $X $y $X $Y $x $Y\n", "", ""],
    [
        "labelme.json",
        r#"{"imagePath":"a","shapes":["#,
        r#"{"label":"$i","points":[[$X,$y],[$x,$Y]],"shape_type":"rectangle"}"#,
        ",",
        "]}",
    ],
    [
        "cvat.xml",
        "<annotations><image>",
        r#"<box label="$i" xtl="$x" ytl="$y" xbr="$X" ybr="$Y"/>"#,
        "",
        "</image></annotations>",
    ],
    [
        "studio.json",
        "[",
        r#"{"annotations":[{"result":[{"id":"$i","value":{"x":$x,"y":$y,"width":$w,"height":$h}}]}]}"#,
        ",",
        "]",
    ],
    ["yolo.txt", "", "$i $c $d $w $h\n", "", ""],
    ["seg.txt", "", "$i $x $y $X $y $x $Y\n", "", ""],
    ["a.csv", "id,minx,miny,maxx,maxy\n", "\"$i\n\",$x,$y,$X,$Y\n", "", ""],
    ["sized.tsv", "id\tx\ty\twidth\theight\r\n", "$i\t$x\t$y\t$w\t$h\r\n", "", ""],
    ["wkt.csv", "id,wkt\n", "$i,\"LINESTRING($X $y,$x $Y)\"\n", "", ""],
    ["a.jsonl", "", "{\"id\": $i, \"bbox\": [$x, $y, $X, $Y]}\n", "", ""],
    ["a.json", "[", r#"{"id": "$i", "x": $x, "y": $y, "w": $w, "h": $h}"#, ", ", "]"],
    [
        "a.geojson",
        r#"{"type":"FeatureCollection","features":["#,
        r#"{"id":$i,"geometry":{"type":"MultiPoint","coordinates":[[$x,$y],[$X,$Y]]}}"#,
        ",",
        "]}",
    ],
    [
        "coco.json",
        r#"{"annotations":["#,
        r#"{"id":$i,"image_id":1,"bbox":[$x,$y,$w,$h]}"#,
        ",\n",
        r#"],"images":[{"id":1}]}"#,
    ],
    [
        "voc.xml",
        "<annotation>",
        "<object><name>$i</name><bndbox><xmin>$x</xmin><ymin>$y</ymin><xmax>$X</xmax><ymax>$Y</ymax></bndbox></object>",
        "\n",
        "</annotation>",
    ],
    [
        "alto.xml",
        "<alto><Page>",
        r#"<String ID="$i" HPOS="$x" VPOS="$y" WIDTH="$w" HEIGHT="$h"/>"#,
        "",
        "</Page></alto>",
    ],
    [
        "page.xml",
        "<PcGts><Page>",
        r#"<Word id="$i"><Coords points="$x,$y $X,$Y"/></Word>"#,
        "",
        "</Page></PcGts>",
    ],
    [
        "a.hocr",
        "<html>",
        "<div class='ocr_page'><i id='$i' class='ocrx_word' title='bbox $x $y $X $Y'>a</i></div>",
        "",
        "</html>",
    ],
    [
        "ocr.tsv",
        "1\t1\t0\t0\t0\t0\t0\t0\t9\t9\t-1\t\n",
        "5\t1\t1\t1\t1\t1\t$x\t$y\t$w\t$h\t90\t$i\n",
        "",
        "",
    ],
];

fn text(format: [&str; 5]) -> String {
    text_of(format, boxes())
}

fn text_of([_, head, record, between, tail]: [&str; 5], boxes: Vec<[i32; 4]>) -> String {
    let records = boxes.into_iter().enumerate().map(|(id, [x, y, w, h])| {
        let numbers = [("$x", x), ("$y", y), ("$w", w), ("$h", h), ("$X", x + w), ("$Y", y + h)];
        let fill = |text: String, (name, n): (&str, i32)| {
            text.replace(name, &format!("{:.2}", f64::from(n) / 100.0))
        };
        let centre =
            |origin: i32, size: i32| format!("{:.3}", f64::from(2 * origin + size) / 200.0);
        let record = record.replace("$c", &centre(x, w)).replace("$d", &centre(y, h));
        numbers.into_iter().fold(record.replace("$i", &id.to_string()), fill)
    });
    format!("{head}{}{tail}", records.collect::<Vec<_>>().join(between))
}

/// The flags that a file needs. Lines of polygons could be something else.
fn flags(name: &str) -> String {
    let kind = ["seg", "obb"].into_iter().find(|kind| name.ends_with(&format!("{kind}.txt")));
    let format = kind.map(|kind| format!(" --format yolo-{kind}"));
    format!("--outer 0,0,100,100{}", format.unwrap_or_default())
}

#[test]
fn every_format_gives_the_verdicts_of_whole_numbers_on_any_threads() {
    let failed = |[x, y, w, h]: [i32; 4]| {
        let edges = [
            ("min_x", x < 0),
            ("max_x", x + w > 10_000),
            ("min_y", y < 0),
            ("max_y", y + h > 10_000),
        ];
        edges.into_iter().filter(|edge| edge.1).map(|edge| edge.0).collect::<serde_json::Value>()
    };
    let want: Vec<_> = boxes().into_iter().map(failed).collect();
    for format @ [name, ..] in FORMATS {
        let folder = folder(&[(name, text(format))]);
        let scan = |threads| {
            folder.run(&format!("scan {name} {} --json --all --threads {threads}", flags(name)))
        };
        let one = scan(1);
        assert!(
            one.lines().iter().map(|record| &record["failed"]).take(COUNT).eq(&want),
            "{name}: {}",
            one.err
        );
        assert!(one.out == scan(5).out, "{name}");
    }
}

#[test]
fn what_filter_keeps_and_rejects_adds_up_to_its_input() {
    let is_inside = |[x, y, w, h]: [i32; 4]| x >= 0 && y >= 0 && x + w <= 10_000 && y + h <= 10_000;
    for format @ [name, ..] in FORMATS {
        let folder = folder(&[(name, text(format))]);
        folder
            .run(&format!(
                "filter {name} {} -o kept-{name} --rejects other-{name} --threads 3",
                flags(name)
            ))
            .says(0, &[]);
        for (prefix, are_inside) in [("kept", true), ("other", false)] {
            let mut records =
                folder.run(&format!("scan {prefix}-{name} {} --json --all", flags(name))).lines();
            records.pop();
            let id = |record: &serde_json::Value| -> usize {
                record["id"].as_str().or(record["label"].as_str()).unwrap().trim().parse().unwrap()
            };
            let want = boxes()
                .into_iter()
                .enumerate()
                .filter(|(_, b)| is_inside(*b) == are_inside)
                .map(|(id, _)| id);
            assert!(records.iter().map(id).eq(want), "{prefix}-{name}");
        }
    }
}

#[test]
fn a_pipe_that_pauses_gives_what_a_file_gives() {
    let mut rng = fastrand::Rng::with_seed(4);
    for format @ [name, ..] in FORMATS {
        let text = text_of(format, boxes()[..30].into());
        let outers = "file,x1,y1,x2,y2\nother,0,0,100,100\n";
        let folder = folder(&[(name, &text[..]), ("outers.csv", outers)]);
        let summary =
            folder.run(&format!("scan {name} {} --json", flags(name))).lines().pop().unwrap();
        let known = summary["read_as"][0]["format"].as_str().unwrap();
        let (first, rest) = text.as_bytes().split_at(rng.usize(text.len() / 4..text.len() / 2));
        let (second, third) = rest.split_at(rng.usize(..rest.len()));
        for line in [
            "scan $ --outer 0,0,100,100 --json --carry file",
            "scan $ --outers outers.csv --on file --json",
            "filter $ --outer 0,0,100,100",
        ] {
            let line = format!("{line} --format {known}");
            let piped = folder.run_piped(&line.replace('$', "-"), &[first, second, third]);
            let stored = folder.run(&line.replace('$', name));
            assert_eq!(piped.status, stored.status, "{line}: {piped:?}");
            if line.starts_with("filter") {
                assert_eq!(piped.out, stored.out, "{line}");
            } else {
                assert_eq!(piped.counts(), stored.counts(), "{line}");
            }
        }
    }
}

#[test]
fn the_short_cut_for_plain_rows_reads_what_the_general_reader_does() {
    let mut rng = fastrand::Rng::with_seed(2);
    let odd = ["", "-", ".", "5.", "-.5", "1e1", "nan", " 2", "1.2.3", "1-2", "7;7", "-0", "+3"];
    let mut number = |least: f64| match rng.usize(..300) {
        pick if pick < odd.len() => odd[pick].to_owned(),
        pick => format!("{:.*}", pick % 22, least + rng.f64() * 60.0),
    };
    let row = |nth: usize| {
        let cells = [-5.0, -5.0, 50.0, 50.0].map(&mut number);
        let end = ["\n", "\r\n", "\r", "\n\n"][nth % 4];
        format!("{nth};^n{}$;{}{end}", "n".repeat(nth % 150), cells.join(";"))
    };
    let rows: String = (0..5000).map(row).collect();
    for header in ["id;note;x1;y1;x2;y2", "n;note;x;y;w;h", "n;note;a;y;x;id"] {
        // A quote in the middle of a cell sends its row to the general reader.
        let [plain, quoted, general] =
            [["", ""], ["\"", ";\"\"\""], ["", "\""]].map(|[open, close]| {
                let text = format!("{header}\n{}", rows.replace('^', open).replace('$', close));
                on_file("scan a.csv --outer 0,0,100,100 --json --all", text)
            });
        assert!(plain.counts()[..3].iter().all(|&count| count > 100), "{header}");
        assert!(plain.out == general.out && quoted.out == general.out, "{header}");
    }
}

#[test]
fn no_damage_hides_a_box_that_is_outside() {
    // It ends at 777.77, and is 767.77 wide.
    const PLANTED: [i32; 4] = [1000, 1000, 76_777, 1000];
    let mut rng = fastrand::Rng::with_seed(3);
    for format @ [name, head, ..] in FORMATS {
        let folder = folder::<&str>(&[]);
        for _ in 0..60 {
            let mut boxes = vec![[1000, 2000, 3000, 4000]; rng.usize(1..6)];
            let sound = text_of(format, boxes.clone());
            boxes.insert(rng.usize(..=boxes.len()), PLANTED);
            let mut text = text_of(format, boxes);
            let lines: Vec<_> = text.match_indices('\n').map(|(at, _)| at + 1).chain([0]).collect();
            let line = lines[rng.usize(..lines.len())];
            let anywhere = rng.usize(..text.len());
            match rng.u8(..7) {
                0 => text.truncate(anywhere),
                1 => text = text.split_off(line),
                2 => text += &sound,
                3 => text.insert_str(0, &sound),
                4 => text = text.split_off(line) + &sound,
                5 => text.insert_str(line, head),
                _ => {
                    let end = text[line..].find('\n').map_or(text.len(), |len| line + len);
                    let changed = text[line..end]
                        .replace([',', '\t', ' '], [";", "|", "\t", ","][rng.usize(..4)]);
                    text.replace_range(line..end, &changed);
                }
            }
            if text.contains("777.77") || text.contains("767.77") {
                folder.write(name, &text);
                let status = folder.run(&format!("scan {name} {}", flags(name))).status;
                assert!([1, 2].contains(&status), "{text}");
            }
        }
    }
}

/// A file of lines that ends with a whole line cannot be told from a complete one.
#[test]
fn no_document_passes_once_it_is_cut_short() {
    let nested_folders =
        ["b.kml", "<Folder><Folder>", FORMATS[0][2], "</Folder><Folder>", "</Folder></Folder>"];
    let documents =
        FORMATS.into_iter().chain([nested_folders]).filter(|it| it[1].starts_with(['<', '{', '[']));
    let mut rng = fastrand::Rng::with_seed(1);
    for format in documents {
        let name = format[0];
        // The larger text has several chunks.
        for (count, tries) in [(2, usize::MAX), (5000, 3)] {
            let text = text_of(format, vec![[100, 100, 100, 100]; count]);
            let closes = |&end: &usize| text[..end].ends_with(['>', ']', '}']);
            let mut ends: Vec<_> = (1..text.len()).filter(closes).collect();
            let mut cuts = ends.split_off(ends.len().saturating_sub(tries));
            cuts.extend(rng.choice(ends));
            let set = folder(&[(&format!("set/{name}"), text_of(format, vec![[100; 4]]))]);
            for &end in &cuts {
                set.write(&format!("set/{end}-{name}"), &text[..end]);
            }
            let ran = set.run("scan set --outer 0,0,100,100 --json --summary");
            assert_eq!(ran.status, 2, "{name}");
            assert_eq!(ran.lines()[0]["unreadable"], cuts.len(), "{name}: {}", ran.err);
        }
    }
}
