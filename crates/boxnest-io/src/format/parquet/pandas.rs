//! A `RangeIndex`, which pandas stores as three numbers. With rows left out it must become a column.

use serde_json::{Value as Json, json};

pub struct RangeIndex {
    /// The name of its column.
    pub column: String,
    start: i64,
    step: i64,
    /// What pandas' metadata becomes.
    pub metadata: String,
}

impl RangeIndex {
    /// `None` unless the metadata describes one, of as many rows as the file has.
    pub fn find(metadata: &str, rows: i64, is_taken: impl Fn(&str) -> bool) -> Option<Self> {
        let mut pandas: Json = serde_json::from_str(metadata).ok()?;
        let [range] = &pandas["index_columns"].as_array()?[..] else { return None };
        let [start, stop, step] = ["start", "stop", "step"].map(|key| range[key].as_i64());
        let start = start?;
        let step = step.filter(|&step| step != 0)?;
        let name = range["name"].clone();
        let len = (i128::from(stop?) - i128::from(start) + i128::from(step - step.signum()))
            / i128::from(step);
        let column =
            name.as_str().filter(|name| !is_taken(name)).unwrap_or("__index_level_0__").to_owned();
        if len != rows.into() || is_taken(&column) {
            return None;
        }
        let about = json!({"name": name, "field_name": column, "pandas_type": "int64", "numpy_type": "int64", "metadata": null});
        pandas.get_mut("columns")?.as_array_mut()?.push(about);
        pandas["index_columns"] = json!([column]);
        Some(Self { column, start, step, metadata: pandas.to_string() })
    }

    pub fn label(&self, row: usize) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(row as i64))
    }
}
