//! From Python's keywords to options. Each of the command's flags is a keyword, and a row here.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use boxnest_io::{
    FilterOptions, Options, format_names, parse_delimiter, parse_encoding, parse_keep, parse_share,
    parse_size,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::value_error;

pub type Keywords = BTreeMap<String, Given>;

/// The value of a keyword. Python has turned numbers and paths into text.
#[derive(FromPyObject)]
pub enum Given {
    Switch(bool),
    Text(String),
    List(Vec<String>),
}

pub fn options(keywords: Keywords) -> PyResult<Options> {
    let mut given = Reader { keywords, known: Vec::new() };
    let mut options = Options { ignores_pointless: true, ..Options::default() };
    options.threads = given.value("threads")?;
    options.allow_empty = given.switch("allow_empty")?;
    let allowed = given.list("allow")?.unwrap_or_default();
    options.allow =
        allowed.iter().map(|code| code.parse().map_err(value_error)).collect::<PyResult<_>>()?;

    let outer = &mut options.outer;
    outer.outer = given.value("outer")?;
    outer.outers = given.value("outers")?;
    outer.against = given.value("against")?;
    outer.outer_id = given.value("outer_id")?;
    outer.outer_layer = given.value("outer_layer")?;
    outer.on = given.value("on")?;
    outer.outer_envelopes = given.switch("outer_envelopes")?;
    outer.union = given.switch("union")?;
    outer.all_outers = given.switch("all_outers")?;

    let rule = &mut options.rule;
    rule.tolerance = given.value("tolerance")?;
    rule.y_down = given.switch("y_down")?;
    rule.mercator = given.switch("mercator")?;

    let read = &mut options.read;
    read.outer_columns = given.list("outer_columns")?;
    read.images = given.value("images")?;
    read.no_exif = given.switch("no_exif")?;
    read.no_parts = matches!(given.keywords.get("parts"), Some(Given::Switch(false)));
    read.parts = given.switch("parts")?;
    read.rotated_envelopes = given.switch("rotated_envelopes")?;
    read.format = given.parsed("format", parse_format)?;
    read.columns = given.list("columns")?;
    read.box_format = given.value("box_format")?;
    read.geometry = given.value("geometry")?;
    read.id = given.value("id")?;
    read.carry = given.list("carry")?.unwrap_or_default();
    read.delimiter = given.parsed("delimiter", parse_delimiter)?;
    read.decimal_comma = given.switch("decimal_comma")?;
    read.encoding = given.parsed("encoding", parse_encoding)?;
    read.key = given.texts("key")?;
    read.exclude = given.texts("exclude")?;
    read.gitignore = given.switch("gitignore")?;
    read.layer = given.value("layer")?;
    read.only = given.list("only")?.unwrap_or_default();
    given.refuse_the_rest()?;
    Ok(options)
}

pub fn filter_options(keywords: Keywords) -> PyResult<FilterOptions> {
    let mut given = Reader { keywords, known: Vec::new() };
    let keep = given.list("keep")?.unwrap_or_default();
    let how = FilterOptions {
        output: given.value("output")?,
        rejects: given.value("rejects")?,
        overwrite: given.switch("overwrite")?,
        keep: keep
            .iter()
            .map(|word| parse_keep(word).map_err(value_error))
            .collect::<PyResult<_>>()?,
        min_inside: given.parsed("min_inside", parse_share)?,
        min_size: given.parsed("min_size", parse_size)?,
        grow: given.switch("grow")?,
        clip: given.switch("clip")?,
        mark: given.switch("mark")?,
        trust_index: given.switch("trust_index")?,
        link_images: given.switch("link_images")?,
    };
    given.refuse_the_rest()?;
    Ok(how)
}

fn parse_format(name: &str) -> Result<String, String> {
    if format_names().any(|known| known.eq_ignore_ascii_case(name)) {
        return Ok(name.to_owned());
    }
    Err(format!("format is none of {}", format_names().collect::<Vec<_>>().join(", ")))
}

/// Takes keywords one by one, so that any that remain are known to be wrong.
struct Reader {
    keywords: Keywords,
    known: Vec<&'static str>,
}

impl Reader {
    fn take(&mut self, name: &'static str) -> Option<Given> {
        self.known.push(name);
        self.keywords.remove(name)
    }

    fn switch(&mut self, name: &'static str) -> PyResult<bool> {
        match self.take(name) {
            None => Ok(false),
            Some(Given::Switch(is_on)) => Ok(is_on),
            Some(_) => Err(wrong_type(name)),
        }
    }

    /// One text, or several.
    fn texts(&mut self, name: &'static str) -> PyResult<Vec<String>> {
        match self.take(name) {
            None => Ok(Vec::new()),
            Some(Given::Text(text)) => Ok(vec![text]),
            Some(Given::List(items)) => Ok(items),
            Some(Given::Switch(_)) => Err(wrong_type(name)),
        }
    }

    /// A list, or a text with commas between the items, as on the command line.
    fn list(&mut self, name: &'static str) -> PyResult<Option<Vec<String>>> {
        match self.take(name) {
            None => Ok(None),
            Some(Given::Text(text)) => Ok(Some(text.split(',').map(String::from).collect())),
            Some(Given::List(items)) => Ok(Some(items).filter(|items| !items.is_empty())),
            Some(Given::Switch(_)) => Err(wrong_type(name)),
        }
    }

    fn parsed<T, E: Display>(
        &mut self,
        name: &'static str,
        parse: fn(&str) -> Result<T, E>,
    ) -> PyResult<Option<T>> {
        match &self.texts(name)?[..] {
            [] => Ok(None),
            [text] => parse(text).map(Some).map_err(value_error),
            _ => Err(value_error(format!("{name} takes one value, and not several"))),
        }
    }

    fn value<T: FromStr<Err: Display>>(&mut self, name: &'static str) -> PyResult<Option<T>> {
        self.parsed(name, str::parse)
    }

    fn refuse_the_rest(self) -> PyResult<()> {
        let Some(name) = self.keywords.keys().next() else { return Ok(()) };
        let why = format!("unexpected keyword '{name}'; expected {}", self.known.join(", "));
        Err(PyTypeError::new_err(why))
    }
}

fn wrong_type(name: &str) -> PyErr {
    PyTypeError::new_err(format!("{name} has a value of the wrong type"))
}
