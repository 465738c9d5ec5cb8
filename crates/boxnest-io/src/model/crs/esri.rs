//! Esri's names and numbers for systems. A Shapefile gives no code, and users know systems by theirs.

use std::ops::RangeInclusive;

/// The numbers that Web Mercator had before it was EPSG:3857.
pub const OLD_WEB_MERCATOR: [u32; 4] = [3785, 900_913, 102_100, 102_113];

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

pub fn code_of_name(name: &str) -> Option<u32> {
    let by_zone = |(before, after, zones, base): (&str, &str, RangeInclusive<u32>, u32)| {
        let zone = name.strip_prefix(before)?.strip_suffix(after)?.parse().ok()?;
        zones.contains(&zone).then(|| base + zone)
    };
    let by_name = NAMES.iter().find(|(known, _)| *known == name).map(|(_, code)| *code);
    by_name.or_else(|| ZONES.into_iter().find_map(by_zone))
}
