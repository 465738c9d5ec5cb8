//! What one format of maps in XML is made of.

use crate::decode::markup::Element;
use crate::model::{Record, Text};
use crate::value::Request;

pub struct Vocabulary {
    /// The first is the usual one.
    pub roots: &'static [&'static str],
    /// The elements that are records.
    pub features: &'static [&'static str],
    /// The elements that are known to hold no shapes.
    pub passed_over: &'static [&'static str],
    /// The element that holds other programs' own data. Shapes in it are named as not checked.
    pub foreign: Option<&'static str>,
    /// The attribute of an element that only refers to another, and so holds no shape of its own.
    pub reference_attribute: Option<&'static str>,
    /// The element that stores the extent of all records.
    pub extent: Option<&'static str>,
    /// Whether an element outside any feature is a shape, and so a record that is invalid.
    pub is_stray_shape: fn(Element) -> bool,
    pub read: fn(Element, &[u8], &Request) -> Record,
    /// A feature's fields, beyond its own attributes and children.
    pub more_fields: for<'a> fn(Element<'a>, &'a [u8]) -> Vec<Field<'a>>,
}

/// A name and a value.
pub type Field<'a> = (&'a [u8], Text);

impl Vocabulary {
    pub fn is_reference(&self, element: Element) -> bool {
        self.reference_attribute.is_some_and(|name| element.values([name]) != [None])
    }

    pub fn is_feature(&self, element: Element) -> bool {
        element.is_among(self.features) && !self.is_reference(element)
    }
}
