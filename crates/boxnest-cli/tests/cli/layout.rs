use crate::{on_file, utf16};

fn alto(blocks: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?><a:alto xmlns:a="a"><a:Page WIDTH="100" HEIGHT="100">{blocks}</a:Page></a:alto>"#
    )
}

fn element(name: &str, more: &str, [x, width]: [u32; 2], inside: &str) -> String {
    format!(r#"<a:{name}{more} HPOS="{x}" VPOS="0" WIDTH="{width}" HEIGHT="9">{inside}</a:{name}>"#)
}

#[test]
fn what_is_inside_a_dropped_element_goes_with_it_and_so_do_references() {
    let word = element("String", r#" CONTENT="é""#, [90, 5], "");
    let stays = |next| element("TextBlock", next, [0, 50], &word);
    let text =
        alto(&(stays(r#" IDNEXT="b""#) + &element("TextBlock", r#" ID="b""#, [90, 20], &word)));
    let ran = on_file("filter a.xml", &text);
    assert_eq!(ran.out, alto(&stays("")));
    ran.says(0, &["2 kept, 2 dropped (1 outside, 1 with other elements)"]);
    assert_eq!(on_file("filter a.xml", utf16(&text.replace("UTF-8", "UTF-16"))).out, ran.out);
    on_file("scan a.xml --against parent --only string", &text)
        .says(1, &["1 of 2", "String \"é\""]);
}

#[test]
fn clipping_a_parent_clips_its_children() {
    let text = |width| {
        alto(&element("TextLine", "", [90, width], &element("String", "", [90, width], "")))
    };
    assert_eq!(on_file("filter a.xml --against parent --clip", text(20)).out, text(10));
}

#[test]
fn page_loses_groups_and_relations_that_a_drop_breaks() {
    let page = |order: &str, rest: &str| {
        format!(
            r#"<PcGts><Page imageWidth="9" imageHeight="9"><ReadingOrder><UnorderedGroup id="g"><RegionRef regionRef="a"/>{order}</UnorderedGroup></ReadingOrder><TextRegion id="a"><Coords><Point x="1" y="1"/></Coords></TextRegion>{rest}</Page></PcGts>"#
        )
    };
    let order =
        r#"<OrderedGroup id="h"><RegionRefIndexed index="0" regionRef="b"/></OrderedGroup>"#;
    let rest = r#"<Relations><Relation><SourceRegionRef regionRef="a"/><TargetRegionRef regionRef="b"/></Relation></Relations><TextRegion id="b"><Coords points="1,1 10,2"/></TextRegion>"#;
    assert_eq!(on_file("filter a.xml", page(order, rest)).out, page("", ""));
}

#[test]
fn hocr_is_html_with_many_pages() {
    let page = |width| {
        format!(
            "<div class='ocr_page' title='image \"a; bbox 9.png\"; bbox 0 0 {width} 50'><div class=ocr_photo title='bbox 0 0 5 5'/><p class='ocr_par' title='bbox 1 1 60 9'>a<br>&nbsp;<p class='x ocr_par' title='x_bbox 1; bbox 1 1 9 9'><b>b</div>\n"
        )
    };
    let text = format!(
        "<html><title/><script>if (a<b) c('</div>')</script><body>{}</body></html>",
        (page(50) + &page(60)).repeat(1500)
    );
    assert_eq!(on_file("scan a.html --json --summary", &text).counts(), [7500, 1500, 0, 0]);
    let kept = on_file("filter a.html --against parent", &text).out;
    assert_eq!(on_file("scan a.html --json", kept).counts(), [7500, 0, 0, 0]);
    on_file("scan a.html", &text[..text.len() - 30]).says(2, &["cut short"]);
}

#[test]
fn tesseract_rows_nest_by_their_numbers() {
    let rows = "1 1 0 0 0 0 0 0 99 99 -1 \n2 1 1 0 0 0 0 0 50 50 -1 \n4 1 1 1 1 0 0 0 60 9 -1 \n5 1 1 1 1 1 0 0 9 9 96 \"a\n5 1 1 1 2 1 0 0 9 9 96 b\n";
    let header =
        "level page_num block_num par_num line_num word_num left top width height conf text\n";
    for text in [
        rows.replace(' ', "\t"),
        format!("{header}{rows}").replace(' ', "\t"),
        format!("{header}{rows}").replace(' ', ","),
    ] {
        on_file("filter a.tsv --against parent", text)
            .says(0, &["2 kept, 2 dropped (1 outside, 1 with"]);
    }
}

#[test]
fn tesseract_s_columns_are_found_by_name_after_a_data_frame_or_a_spreadsheet() {
    let header = ",text,Level,Page Num,Block Num,Par Num,Line Num,Word Num,left,top,height,width";
    let text =
        format!("{header}\n0,,1,1,0,0,0,0,0,0,50,\"1,200\"\n1,\"a,b\",5,1,1,1,1,1,10,10,9,1300\n");
    on_file("scan a.csv", &text).says(1, &["word \"a,b\"", "right (max_x) by 110"]);
    on_file("scan a.csv", text.replace("1300", "1.300")).says(2, &["thousands"]);
}
