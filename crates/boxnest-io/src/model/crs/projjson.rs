//! Spells a system of PROJJSON as WKT, which is the form that the library of definitions reads.

use serde_json::Value;

const DEGREE: f64 = 0.017_453_292_519_943_295;

pub fn as_wkt(mut json: &Value) -> Option<String> {
    // A height, or a way to another datum, may be wrapped around the system itself.
    while let Some(within) = json.get("source_crs").or(json["components"].get(0)) {
        json = within;
    }
    let Some(base) = json.get("base_crs") else { return geographic("GEOGCRS", json) };
    let conversion = &json["conversion"];
    let method = &conversion["method"];
    let mut parts = vec![format!("METHOD[{}{}]", name(method), id(method))];
    for parameter in conversion["parameters"].as_array()? {
        let value = parameter["value"].as_f64()?;
        let unit = unit(&parameter["unit"])?;
        parts.push(format!("PARAMETER[{},{value},{unit}{}]", name(parameter), id(parameter)));
    }
    Some(format!(
        "PROJCRS[{},{},CONVERSION[{},{}],CS[Cartesian,2],{}]",
        name(json),
        geographic("BASEGEOGCRS", base)?,
        name(conversion),
        parts.join(","),
        unit(&json["coordinate_system"]["axis"][0]["unit"])?
    ))
}

fn geographic(keyword: &str, json: &Value) -> Option<String> {
    let datum = json.get("datum").or(json.get("datum_ensemble"))?;
    let ellipsoid = &datum["ellipsoid"];
    let major = metres(&ellipsoid["semi_major_axis"]).or(metres(&ellipsoid["radius"]))?;
    let by_minor = metres(&ellipsoid["semi_minor_axis"]).map(|minor| major / (major - minor));
    let inverse_flattening = ellipsoid["inverse_flattening"].as_f64().or(by_minor);
    let inverse_flattening = inverse_flattening.filter(|it| it.is_finite()).unwrap_or(0.0);
    let longitude = &datum["prime_meridian"]["longitude"];
    let meridian = longitude.as_f64().or(longitude["value"].as_f64()).unwrap_or(0.0);
    let meridian_unit = unit(longitude.get("unit").unwrap_or(&"degree".into()))?;
    Some(format!(
        "{keyword}[{},DATUM[{},ELLIPSOID[{},{major},{inverse_flattening}]],PRIMEM[\"\",{meridian},{meridian_unit}]]",
        name(json),
        name(datum),
        name(ellipsoid),
    ))
}

/// A length is a number of metres, or a value with its unit.
fn metres(length: &Value) -> Option<f64> {
    let with_unit =
        || Some(length["value"].as_f64()? * length["unit"]["conversion_factor"].as_f64()?);
    length.as_f64().or_else(with_unit)
}

fn name(json: &Value) -> String {
    format!("\"{}\"", json["name"].as_str().unwrap_or_default().replace('"', ""))
}

fn id(json: &Value) -> String {
    let code = json["id"]["code"].as_u64().filter(|_| json["id"]["authority"] == "EPSG");
    code.map(|code| format!(",ID[\"EPSG\",{code}]")).unwrap_or_default()
}

fn unit(json: &Value) -> Option<String> {
    let (keyword, factor) = match json.as_str().or(json["type"].as_str())? {
        "degree" => ("ANGLEUNIT", DEGREE),
        "metre" => ("LENGTHUNIT", 1.0),
        "unity" => ("SCALEUNIT", 1.0),
        "AngularUnit" => ("ANGLEUNIT", json["conversion_factor"].as_f64()?),
        "LinearUnit" => ("LENGTHUNIT", json["conversion_factor"].as_f64()?),
        _ => ("SCALEUNIT", json["conversion_factor"].as_f64()?),
    };
    let name = json.as_str().or(json["name"].as_str()).unwrap_or_default().replace('"', "");
    Some(format!("{keyword}[\"{name}\",{factor}]"))
}
