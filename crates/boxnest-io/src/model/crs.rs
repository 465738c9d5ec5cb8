//! The coordinate system that a file declares, known just well enough to say that two differ.

use std::fmt;
use std::ops::RangeInclusive;

#[derive(Clone, Debug, Default)]
pub struct Crs {
    /// Such as `EPSG:4326`.
    code: Option<String>,
    name: Option<String>,
    kind: Kind,
}

#[derive(Clone, Debug, Default, PartialEq)]
enum Kind {
    #[default]
    Unknown,
    Geographic,
    /// With the parameters of the projection, less the zeros and ones that some programs leave out.
    Projected(Vec<f64>),
}

impl Kind {
    fn projected(parameters: impl Iterator<Item = f64>) -> Self {
        Self::Projected(parameters.filter(|value| ![0.0, 1.0].contains(value)).collect())
    }

    fn of_wkt(wkt: &str) -> Self {
        let value =
            |rest: &str| rest.split('"').nth(2)?.split([',', ']']).nth(1)?.trim().parse().ok();
        if wkt.contains("PROJCS[") || wkt.contains("PROJCRS[") {
            Self::projected(wkt.split("PARAMETER[").skip(1).filter_map(value))
        } else if wkt.starts_with("GEOG") {
            Self::Geographic
        } else {
            Self::Unknown
        }
    }

    fn of_json(json: &serde_json::Value) -> Self {
        match json["conversion"]["parameters"].as_array() {
            Some(all) => Self::projected(all.iter().filter_map(|one| one["value"].as_f64())),
            None if json["type"] == "GeographicCRS" => Self::Geographic,
            None => Self::Unknown,
        }
    }
}

impl Crs {
    /// Longitude and latitude on WGS 84.
    pub fn wgs84() -> Self {
        Self {
            code: Some("EPSG:4326".to_owned()),
            name: Some("WGS 84".to_owned()),
            kind: Kind::Geographic,
        }
    }

    pub fn new(code: Option<String>, name: Option<&str>) -> Option<Self> {
        // These differ from EPSG:4326 in the order of the axes, which files do not follow.
        if code.as_ref().is_some_and(|code| code.ends_with("CRS84") || code == "EPSG:4326") {
            return Some(Self::wgs84());
        }
        let name = name.filter(|name| !name.is_empty()).map(str::to_owned);
        (code.is_some() || name.is_some()).then_some(Self { code, name, kind: Kind::Unknown })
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
            let authority = words.find(|w| w.starts_with(char::is_alphabetic))?;
            return Self::new(Some(format!("{authority}:{number}").to_uppercase()), None);
        }
        // The system's own code is the last thing in it: `AUTHORITY["EPSG","3857"]]`.
        let last = text.rsplit_once('[').filter(|(before, after)| {
            (before.ends_with("AUTHORITY") || before.ends_with("ID"))
                && after.matches(']').count() == 2
        });
        let code = last.map(|(_, id)| id.replace(['"', ']', ' '], "").replace(',', ":"));
        Some(Self { kind: Kind::of_wkt(text), ..Self::new(code, text.split('"').nth(1))? })
    }

    pub fn of_json(json: &serde_json::Value) -> Option<Self> {
        if let Some(text) = json.as_str().or(json["properties"]["name"].as_str()) {
            return Self::parse(text).filter(|_| !text.starts_with('{'));
        }
        let code = json["id"]["code"].to_string().replace('"', "");
        let code = json["id"]["authority"].as_str().map(|authority| format!("{authority}:{code}"));
        Some(Self { kind: Kind::of_json(json), ..Self::new(code, json["name"].as_str())? })
    }

    /// Such as `EPSG:25832`. A Shapefile gives only a name, so the usual ones are looked up.
    pub fn code(&self) -> Option<String> {
        self.code
            .clone()
            .or_else(|| Some(format!("EPSG:{}", code_of_esri_name(self.name.as_deref()?)?)))
    }

    pub fn is_geographic(&self) -> bool {
        self.kind == Kind::Geographic
    }

    pub fn is_projected(&self) -> bool {
        matches!(self.kind, Kind::Projected(_))
    }

    /// Whether it is degrees or Web Mercator, as tiles are. False only on evidence.
    pub fn suits_tiles(&self) -> bool {
        const WEB_MERCATOR: [u32; 5] = [3857, 3785, 900_913, 102_100, 102_113];
        /// EPSG's codes for systems in degrees, for a file that gives nothing but a code.
        const DEGREES: [RangeInclusive<u32>; 10] = [
            4001..=4025,
            4120..=4327,
            4490..=4490,
            4600..=4646,
            4657..=4765,
            4937..=4937,
            4979..=4979,
            6318..=6319,
            6668..=6668,
            7843..=7844,
        ];
        let name = self.name.as_deref().unwrap_or_default().to_lowercase();
        let is_named_so =
            name.contains("mercator") && (name.contains("pseudo") || name.contains("web"));
        let number = self.code.as_ref().and_then(|code| code.rsplit(':').next()?.parse().ok());
        if is_named_so || number.is_some_and(|number| WEB_MERCATOR.contains(&number)) {
            return true;
        }
        match (&self.kind, number) {
            (Kind::Projected(_), _) => false,
            (Kind::Unknown, Some(number @ 1..)) => {
                DEGREES.iter().any(|codes| codes.contains(&number))
            }
            _ => true,
        }
    }

    /// False only on evidence. Names are none, since Esri has its own for the same systems.
    pub fn is_like(&self, other: &Self) -> bool {
        let covers = |all: &[f64], some: &[f64]| {
            some.iter().all(|a| all.iter().any(|b| (a - b).abs() <= 1e-6 * a.abs()))
        };
        match (self.code.as_ref().zip(other.code.as_ref()), &self.kind, &other.kind) {
            (Some((a, b)), ..) if a == b => true,
            (_, Kind::Projected(a), Kind::Projected(b)) => {
                a.is_empty() == b.is_empty() && (covers(a, b) || covers(b, a))
            }
            (Some(_), ..) => false,
            (None, a, b) => a == b || [a, b].contains(&&Kind::Unknown),
        }
    }
}

fn code_of_esri_name(name: &str) -> Option<u32> {
    const NAMES: [(&str, u32); 10] = [
        ("GCS_WGS_1984", 4326),
        ("GCS_ETRS_1989", 4258),
        ("GCS_North_American_1983", 4269),
        ("WGS_1984_Web_Mercator_Auxiliary_Sphere", 3857),
        ("ETRS_1989_LAEA", 3035),
        ("British_National_Grid", 27700),
        ("RGF_1993_Lambert_93", 2154),
        ("RD_New", 28992),
        ("CH1903+_LV95", 2056),
        ("NZGD_2000_New_Zealand_Transverse_Mercator", 2193),
    ];
    /// What stands before and after the number of a zone, the zones that there are, and the code of zone 0.
    const ZONES: [(&str, &str, RangeInclusive<u32>, u32); 6] = [
        ("WGS_1984_UTM_Zone_", "N", 1..=60, 32600),
        ("WGS_1984_UTM_Zone_", "S", 1..=60, 32700),
        ("ETRS_1989_UTM_Zone_", "N", 28..=37, 25800),
        ("NAD_1983_UTM_Zone_", "N", 1..=23, 26900),
        ("GDA_1994_MGA_Zone_", "", 48..=58, 28300),
        ("GDA2020_MGA_Zone_", "", 46..=59, 7800),
    ];
    let by_zone = |(before, after, zones, base): (&str, &str, RangeInclusive<u32>, u32)| {
        let zone = name.strip_prefix(before)?.strip_suffix(after)?.parse().ok()?;
        zones.contains(&zone).then(|| base + zone)
    };
    NAMES
        .iter()
        .find(|known| known.0 == name)
        .map(|known| known.1)
        .or_else(|| ZONES.into_iter().find_map(by_zone))
}

impl fmt::Display for Crs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.code(), &self.name) {
            (Some(code), Some(name)) => write!(f, "{code} ({name})"),
            (code, name) => f.write_str(code.as_deref().or(name.as_deref()).unwrap_or_default()),
        }
    }
}
