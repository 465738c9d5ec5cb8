//! Deals the records of a batch out to many outputs. Its work grows with the records that are dealt,
//! and not with the outputs that there are.

use std::ops::Range;

use super::portion::{Portion, pauses_of};
use super::sorter::refuse_unsure_lists;
use super::splice::splice_out;
use crate::check::Batch;
use crate::model::{Changes, Editor, Result, Rewriting, Share, Span, is_box, union};

pub struct Dealer<'a> {
    batch: &'a Batch<'a>,
    /// The text that is in no record, and so goes to every output.
    common: Vec<Span>,
    /// The bytes of each record, with any blanks before them.
    spans: Vec<Span>,
    /// Whether each record is a line, which must end before that of another file follows it.
    ends_lines: bool,
}

impl<'a> Dealer<'a> {
    /// With `is_a_part`, the file is one of several whose lines are put together.
    pub fn new(batch: &'a Batch<'a>, is_a_part: bool) -> Result<Self> {
        let mut dealer =
            Self { batch, common: Vec::new(), spans: Vec::new(), ends_lines: is_a_part };
        let none = vec![false; batch.records.len()];
        refuse_unsure_lists(batch, &none)?;
        if let Rewriting::Text(editor) = &batch.source.info.rewriting {
            editor.refuse_dropping(batch.chunk, &none)?;
            dealer.find_common_text();
        }
        Ok(dealer)
    }

    fn find_common_text(&mut self) {
        let text = &self.batch.chunk.text[..];
        let records = self.batch.records;
        self.spans = records.spans.to_vec();
        let mut end = 0;
        // Blanks between records would add up, were each output to get them all.
        for span in &mut self.spans {
            if span.start() > end && text[end..span.start()].trim_ascii().is_empty() {
                *span = (end..span.end()).into();
            }
            end = span.end();
        }
        let mut owned = self.spans.clone();
        owned.extend(records.common.beside.iter().map(|(_, item)| *item));
        owned.sort();
        let mut end = 0;
        for span in owned.into_iter().chain([Span::from(text.len()..text.len())]) {
            if span.start() > end {
                self.common.push((end..span.start()).into());
            }
            end = span.end();
        }
    }

    /// Makes a portion for each list of record indexes. An empty list gives what every output needs.
    pub fn deal(&self, lists: &[Vec<u32>]) -> Result<Vec<Portion>> {
        let Batch { decoded, .. } = self.batch;
        let all = 0..decoded.records.len();
        match &decoded.source.info.rewriting {
            Rewriting::Text(editor) => {
                Ok(lists.iter().map(|list| self.text(&**editor, list)).collect())
            }
            Rewriting::Binary(rewriter) => {
                let changes = Vec::from_iter(
                    lists.iter().map(|_| Changes { drops_empty_rows: true, edits: Vec::new() }),
                );
                let make = rewriter
                    .as_ref()
                    .map(|it| it.parcels(decoded.chunk, decoded.records, lists, &changes, &[]));
                let parcels = make.transpose()?.unwrap_or_default().into_iter().zip(lists);
                let portion = |(bytes, list): (_, &Vec<u32>)| Portion {
                    bytes,
                    share: self.share(list, all.clone()),
                    ..Portion::default()
                };
                Ok(parcels.map(portion).collect())
            }
        }
    }

    /// What a list has of some of the batch's records.
    fn share(&self, list: &[u32], records: Range<usize>) -> Share {
        let before = |record: usize| list.partition_point(|&index| (index as usize) < record);
        let list = &list[before(records.start)..before(records.end)];
        let boxes = list.iter().map(|&index| self.batch.records.inners[index as usize]);
        let extent = boxes.filter(|&inner| is_box(inner)).reduce(union);
        Share { read: records.len() as u64, written: list.len() as u64, extent }
    }

    fn text(&self, editor: &dyn Editor, list: &[u32]) -> Portion {
        let beside = &self.batch.records.common.beside;
        let mut kept: Vec<_> = list.iter().map(|&index| self.spans[index as usize]).collect();
        for &index in list.iter().filter(|_| !beside.is_empty()) {
            let from_here = &beside[beside.partition_point(|(record, _)| *record < index)..];
            kept.extend(from_here.iter().take_while(|(record, _)| *record == index).map(|it| it.1));
        }
        if !(self.common.is_empty() && beside.is_empty())
            && (!self.ends_lines || self.spans.is_empty())
        {
            kept.extend(&self.common);
            kept.sort();
        }
        let pauses = pauses_of(self.batch, |records| self.share(list, records));
        let noted: Vec<_> = pauses.iter().map(|(place, _)| *place).collect();
        let mut bytes = Vec::with_capacity(kept.iter().map(|span| span.len()).sum());
        let places = splice_out(
            &self.batch.chunk.text,
            kept.into_iter(),
            &noted,
            editor.list_marks(),
            &mut bytes,
        );
        if self.ends_lines && bytes.last().is_some_and(|last| !b"\r\n".contains(last)) {
            bytes.push(b'\n');
        }
        let found = places.into_iter().zip(pauses);
        let pauses = found.filter_map(|(place, (_, pause))| Some((place?, pause))).collect();
        Portion { bytes, pauses, share: self.share(list, 0..self.spans.len()), output: 0 }
    }
}
