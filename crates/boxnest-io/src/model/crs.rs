//! The coordinate system that a file declares, known just well enough to say that two differ.

use std::fmt;

#[derive(Clone, Debug, Default)]
pub struct Crs {
    /// Such as `EPSG:4326`.
    code: Option<String>,
    name: Option<String>,
}

impl Crs {
    /// Longitude and latitude on WGS 84.
    pub fn wgs84() -> Self {
        Self { code: Some("EPSG:4326".to_owned()), name: Some("WGS 84".to_owned()) }
    }

    pub fn new(code: Option<String>, name: Option<&str>) -> Option<Self> {
        // These differ from EPSG:4326 in the order of the axes, which files do not follow.
        if code.as_ref().is_some_and(|code| code.ends_with("CRS84") || code == "EPSG:4326") {
            return Some(Self::wgs84());
        }
        let name = name.filter(|name| !name.is_empty()).map(str::to_owned);
        (code.is_some() || name.is_some()).then_some(Self { code, name })
    }

    /// Reads `EPSG:3857`, `urn:ogc:def:crs:EPSG::3857`, WKT or PROJJSON.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.starts_with('{') {
            return Self::of_json(&serde_json::from_str(text).ok()?);
        }
        if !text.contains('[') {
            let mut words = text.rsplit([':', '/']);
            let (number, authority) =
                (words.next()?, words.find(|w| w.starts_with(char::is_alphabetic))?);
            return Self::new(Some(format!("{authority}:{number}").to_uppercase()), None);
        }
        // The system's own code is the last thing in it: `AUTHORITY["EPSG","3857"]]`.
        let last = text.rsplit_once('[').filter(|(before, after)| {
            (before.ends_with("AUTHORITY") || before.ends_with("ID"))
                && after.matches(']').count() == 2
        });
        let code = last.map(|(_, id)| id.replace(['"', ']', ' '], "").replace(',', ":"));
        Self::new(code, text.split('"').nth(1))
    }

    pub fn of_json(json: &serde_json::Value) -> Option<Self> {
        if let Some(text) = json.as_str().or(json["properties"]["name"].as_str()) {
            return Self::parse(text).filter(|_| !text.starts_with('{'));
        }
        let code = json["id"]["code"].to_string().replace('"', "");
        let code = json["id"]["authority"].as_str().map(|authority| format!("{authority}:{code}"));
        Self::new(code, json["name"].as_str())
    }

    /// False only on evidence: a bare code and a bare name cannot be compared.
    pub fn is_like(&self, other: &Self) -> bool {
        // Esri spells the same names its own way.
        let plain = |name: &str| {
            let name = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
            let spellings = [
                ("gcs", ""),
                ("northamerican", "nad"),
                ("webmercatorauxiliarysphere", "pseudomercator"),
                ("19", ""),
            ];
            spellings.iter().fold(name, |name, (esri, usual)| name.replace(esri, usual))
        };
        match (
            self.code.as_ref().zip(other.code.as_ref()),
            self.name.as_ref().zip(other.name.as_ref()),
        ) {
            (Some((a, b)), _) => a == b,
            (None, Some((a, b))) => plain(a) == plain(b),
            (None, None) => true,
        }
    }
}

impl fmt::Display for Crs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.code, &self.name) {
            (Some(code), Some(name)) => write!(f, "{code} ({name})"),
            (code, name) => f.write_str(code.as_deref().or(name.as_deref()).unwrap_or_default()),
        }
    }
}
