//! The coordinate system that a file declares, known well enough to say that two differ.

mod definition;
mod esri;
mod projjson;

use std::fmt;

use serde::{Deserialize, Serialize};

use definition::Definition;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Crs {
    /// Such as `EPSG:4326`.
    code: Option<String>,
    /// Whether the file gives no code, and this is the one that Esri's name for it mostly has.
    is_code_from_name: bool,
    name: Option<String>,
    /// What its code stands for, and what its file spells out. Either may be unknown.
    definitions: Vec<Definition>,
    /// Whether the file names no system, and this one is only its format's default.
    pub is_assumed: bool,
}

impl Crs {
    /// Longitude and latitude on WGS 84.
    pub fn wgs84() -> Self {
        Self::of_epsg(4326, "WGS 84")
    }

    pub fn assumed(self) -> Self {
        Self { is_assumed: true, ..self }
    }

    pub fn web_mercator() -> Self {
        Self::of_epsg(3857, "Web Mercator")
    }

    fn of_epsg(number: u16, name: &str) -> Self {
        Self {
            code: Some(format!("EPSG:{number}")),
            name: Some(name.to_owned()),
            definitions: Vec::from_iter(Definition::of_epsg(number)),
            ..Self::default()
        }
    }

    pub fn new(code: Option<String>, name: Option<&str>) -> Option<Self> {
        // These differ from EPSG:4326 in the order of the axes, which files do not follow.
        let is_wgs84 = |code: &String| code.to_uppercase().contains("CRS84") || code == "EPSG:4326";
        if code.as_ref().is_some_and(is_wgs84) {
            return Some(Self::wgs84());
        }
        let name = name.filter(|name| !name.is_empty()).map(str::to_owned);
        let is_code_from_name = code.is_none();
        let code = code.or_else(|| Some(format!("EPSG:{}", esri::code_of_name(name.as_ref()?)?)));
        let definitions = Vec::from_iter(code.as_deref().and_then(definition_of_code));
        let is_known = code.is_some() || name.is_some();
        is_known.then_some(Self { code, is_code_from_name, name, definitions, is_assumed: false })
    }

    /// Reads `EPSG:3857`, `urn:ogc:def:crs:EPSG::3857`, WKT or PROJJSON.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.starts_with('{') {
            return Self::of_json(&serde_json::from_str(text).ok()?);
        }
        if !text.contains('[') {
            let mut words = text.rsplit([':', '/']);
            let number = words.next()?;
            let authority = words.find(|word| word.starts_with(char::is_alphabetic))?;
            return Self::new(Some(format!("{authority}:{number}").to_uppercase()), None);
        }
        // The system's own code is the last thing in it: `AUTHORITY["EPSG","3857"]]`.
        let last = text.rsplit_once('[').filter(|(before, after)| {
            (before.ends_with("AUTHORITY") || before.ends_with("ID"))
                && after.matches(']').count() == 2
        });
        let code = last.map(|(_, id)| id.replace(['"', ']', ' '], "").replace(',', ":"));
        let mut crs = Self::new(code, text.split('"').nth(1))?;
        crs.definitions.extend(Definition::of_wkt(text));
        Some(crs)
    }

    pub fn of_json(json: &serde_json::Value) -> Option<Self> {
        if let Some(text) = json.as_str().or(json["properties"]["name"].as_str()) {
            return if text.trim_start().starts_with('{') { None } else { Self::parse(text) };
        }
        let number = json["id"]["code"].to_string().replace('"', "");
        let authority = json["id"]["authority"].as_str();
        let code = authority.map(|authority| format!("{authority}:{number}"));
        let name = json["name"].as_str().or(json["source_crs"]["name"].as_str());
        let mut crs = Self::new(code, name)?;
        crs.definitions.extend(projjson::as_wkt(json).and_then(|wkt| Definition::of_wkt(&wkt)));
        Some(crs)
    }

    /// Such as `EPSG:25832`.
    pub fn code(&self) -> Option<&str> {
        self.code.as_deref()
    }

    pub fn is_geographic(&self) -> bool {
        self.definitions.first().is_some_and(Definition::is_geographic)
    }

    pub fn is_projected(&self) -> bool {
        self.definitions.first().is_some_and(|definition| !definition.is_geographic())
    }

    /// Whether the same numbers mean the same place, to about two metres. It is false only on
    /// evidence. Names are none, since Esri has its own for the same systems.
    pub fn is_like(&self, other: &Self) -> bool {
        if self.code.is_some() && self.code == other.code {
            // A system that someone has edited may have kept its name.
            let are_names = self.is_code_from_name && other.is_code_from_name;
            let spelt_out = self.definitions.last().zip(other.definitions.last());
            return !are_names || spelt_out.is_none_or(|(own, theirs)| own.is_like(theirs));
        }
        if self.definitions.is_empty() || other.definitions.is_empty() {
            return self.code.is_none() || other.code.is_none();
        }
        // Definitions that come from the same kind of source are spelt alike, so they go first.
        let pairs = || {
            let each = self.definitions.iter();
            each.flat_map(|own| other.definitions.iter().map(move |theirs| (own, theirs)))
        };
        match pairs().find(|(own, theirs)| own.is_from_a_code() && theirs.is_from_a_code()) {
            Some((own, theirs)) => own.is_like(theirs),
            None => pairs().any(|(own, theirs)| own.is_like(theirs)),
        }
    }
}

fn definition_of_code(code: &str) -> Option<Definition> {
    let (authority, number) = code.split_once(':')?;
    let number: u32 = number.parse().ok()?;
    if esri::OLD_WEB_MERCATOR.contains(&number) {
        return Definition::of_epsg(3857);
    }
    Definition::of_epsg(number.try_into().ok().filter(|_| authority == "EPSG")?)
}

impl fmt::Display for Crs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.code, &self.name) {
            (Some(code), Some(name)) => write!(f, "{code} ({name})"),
            (code, name) => f.write_str(code.as_deref().or(name.as_deref()).unwrap_or_default()),
        }
    }
}
