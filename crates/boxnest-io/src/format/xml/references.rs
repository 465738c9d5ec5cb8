//! The markup in ALTO and PAGE that refers to other elements, or may not stand without them.

use rustc_hash::FxHashMap;

use crate::decode::layout::RecordOf;
use crate::decode::markup::{Document, Element};
use crate::model::{Link, Span};

const ATTRIBUTES: [&str; 3] = ["regionRef", "REF", "IDNEXT"];

/// Elements that the schemas do not allow to be empty.
fn is_group(name: &str) -> bool {
    name.trim_end_matches("Indexed").ends_with("rderedGroup")
        || ["ReadingOrder", "Layers", "Layer", "Relations"].contains(&name)
}

/// Elements that are nothing but a reference.
fn is_reference(name: &str) -> bool {
    name.trim_end_matches("Indexed").ends_with("Ref")
}

pub fn links(document: &Document, text: &[u8], record_of: &RecordOf) -> Vec<Link> {
    let named = |element: Element| Some((element.values(["id"])[0]?.of(text), record_of(element)?));
    let records: FxHashMap<_, _> = document.elements().filter_map(named).collect();
    let mut links = Vec::new();
    let mut add = |span, targets, group| {
        links.push(Link { span, targets, group, ..Link::default() });
        Some(links.len() as u32 - 1)
    };
    let mut groups = FxHashMap::default();
    for element in document.elements() {
        let name = element.name();
        let group = element.parent().and_then(|parent| groups.get(&parent.index).copied());
        if is_group(name) {
            groups.extend(add(element.span(), Vec::new(), group).map(|link| (element.index, link)));
        } else if name == "Relation" {
            let ends = element
                .children()
                .filter_map(|end| records.get(end.values(["regionRef"])[0]?.of(text)));
            add(element.span(), ends.copied().collect(), group);
        }
        for attribute in
            element.attributes().filter(|attribute| ATTRIBUTES.contains(&attribute.name))
        {
            // An attribute may list several ids, and goes with the last of them.
            let list = match is_reference(name) {
                true => add(element.span(), Vec::new(), group),
                false => add(attribute.whole, Vec::new(), None),
            };
            for id in
                attribute.value.of(text).split(u8::is_ascii_whitespace).filter(|id| !id.is_empty())
            {
                add(Span::within(text, id), records.get(id).copied().into_iter().collect(), list);
            }
        }
    }
    document.elements().for_each(|element| link_members(element, record_of, &mut links));
    links
}

/// ALTO's line needs a word, and its space the word before it. PAGE's `Graphemes` needs any child.
fn link_members(element: Element, record_of: &RecordOf, links: &mut Vec<Link>) {
    let is_member: fn(&Element) -> bool = match element.name() {
        "TextLine" if element.child("String").is_some() => |child| child.is("String"),
        "Graphemes" => |_| true,
        _ => return,
    };
    let own = |element: Element| {
        record_of(element).filter(|&record| element.parent().and_then(record_of) != Some(record))
    };
    let group = Some(links.len() as u32);
    let mut before = Vec::new();
    links.push(match element.child("String") {
        // The line is a record of its own, so it stays, with a blank word.
        Some(word) => Link {
            span: (word.span().start()..word.span().start()).into(),
            stand_in: format!("<{} CONTENT=\"\"/>", word.full_name()),
            ..Link::default()
        },
        None => Link { span: element.span(), ..Link::default() },
    });
    for child in element.children() {
        if is_member(&child) {
            before = Vec::from_iter(own(child));
            links.push(Link { targets: before.clone(), group, ..Link::default() });
        } else if child.is("SP") || child.is("HYP") {
            links.push(Link {
                span: child.span(),
                targets: before.clone(),
                record: own(child),
                ..Link::default()
            });
        }
    }
}
