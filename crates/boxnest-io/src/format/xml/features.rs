//! Maps in XML, in degrees. They may be large, so they are cut into chunks between their features.

use super::cutter::FeatureCutter;
use super::vocabulary::Vocabulary;
use crate::decode::markup::{self, Document, Element, Extent};
use crate::model::{
    Chunk, Crs, Cutter, Decoder, Error, FileInfo, Problem, Reader, Record, Records, Result,
    Unchecked,
};
use crate::source::Input;
use crate::value::Request;

pub fn open(
    input: Input,
    request: &Request,
    vocabulary: &'static Vocabulary,
    inner: &'static str,
) -> Reader {
    let decoder = Box::new(Features { vocabulary, request: request.clone() });
    Reader { cutter: cutter(input, vocabulary), decoder, info: info(inner) }
}

pub fn cutter(input: Input, vocabulary: &'static Vocabulary) -> Box<dyn Cutter> {
    Box::new(FeatureCutter::new(input, vocabulary))
}

pub fn info(inner: &'static str) -> FileInfo {
    FileInfo { inner: inner.into(), crs: Some(Crs::wgs84()), ..FileInfo::default() }
}

pub struct Features {
    pub vocabulary: &'static Vocabulary,
    pub request: Request,
}

impl Decoder for Features {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        self.decode_but(chunk, records, |_| false)
    }
}

impl Features {
    /// Leaves out the features that `is_no_record` names.
    pub fn decode_but(
        &self,
        chunk: &Chunk,
        records: &mut Records,
        is_no_record: impl Fn(Element) -> bool,
    ) -> Result<()> {
        let vocabulary = self.vocabulary;
        let has_features =
            |it: Element| it.descendants().any(|within| vocabulary.is_feature(within));
        let extent = if chunk.is_last { Extent::LastStretch } else { Extent::Stretch };
        let document = Document::xml_stretch(&chunk.text, extent)?;
        let mut next = 0;
        while let Some(element) = document.element(next) {
            next = element.index_after();
            if vocabulary.is_feature(element) {
                if !element.is_closed() || has_features(element) {
                    let why = format!(
                        "this {} has another feature within it; close it first",
                        element.name()
                    );
                    return Err(Error::new(why).at(element.span().start()));
                }
                if !is_no_record(element) {
                    self.push(element, &chunk.text, records);
                }
            } else if element.is_among(vocabulary.passed_over) || vocabulary.is_reference(element) {
                if has_features(element) {
                    next = element.index + 1;
                }
            } else if vocabulary.foreign.is_some_and(|it| element.is(it)) && !has_features(element)
            {
                if element.descendants().any(vocabulary.is_stray_shape) {
                    records.common.unchecked.insert(Unchecked::OtherBoxes);
                }
            } else if element.is_closed() && (vocabulary.is_stray_shape)(element) {
                records.push(Record::new(
                    element.span(),
                    Err(Problem::unknown_kind(element.name().as_bytes())),
                ));
            } else {
                next = element.index + 1;
            }
        }
        Ok(())
    }

    fn push(&self, feature: Element, text: &[u8], records: &mut Records) {
        let mut record = (self.vocabulary.read)(feature, text, &self.request);
        let wanted_id = self.request.read.id.as_deref();
        let name = wanted_id.unwrap_or("name");
        let own = feature.child(name).map(Element::content).or_else(|| feature.values([name])[0]);
        let needs_more = own.is_none() || records.fields.are_wanted();
        let more =
            if needs_more { (self.vocabulary.more_fields)(feature, text) } else { Vec::new() };
        let further = more.iter().find(|(known, _)| name.as_bytes().eq_ignore_ascii_case(known));
        record.id =
            further.filter(|_| own.is_none()).map_or(markup::text(own), |(_, value)| *value);
        let index = records.push(record);
        for (name, value) in more {
            records.fields.offer(index, name, value);
        }
        feature.offer_fields(index, records);
    }
}
