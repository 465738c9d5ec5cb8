//! The geometry and the properties of one feature.

use flatgeobuf::{ColumnType, Geometry, GeometryType, size_prefixed_root_as_feature};

use crate::decode::geometry::shape::Shape;
use crate::model::Code;

/// Reads the geometry, which is of the file's `kind` or its own, and returns the properties.
pub fn read<'a>(bytes: &'a [u8], kind: GeometryType, shape: &mut Shape) -> &'a [u8] {
    // The verifier also limits the nesting.
    let Ok(feature) = size_prefixed_root_as_feature(bytes) else {
        shape.reject(Code::NotANumber, "is in a damaged feature; export it again");
        return &[];
    };
    feature.geometry().inspect(|geometry| trace(geometry, kind, shape));
    feature.properties().map_or(&[], |properties| properties.bytes())
}

fn trace(geometry: &Geometry, kind: GeometryType, shape: &mut Shape) {
    let kind = Some(geometry.type_()).filter(|&own| own != GeometryType::Unknown).unwrap_or(kind);
    if matches!(kind, GeometryType::CircularString | GeometryType::Curve | GeometryType::Surface) {
        return shape.reject_arcs();
    }
    let part_kind = if kind == GeometryType::MultiPolygon {
        GeometryType::Polygon
    } else {
        GeometryType::Unknown
    };
    geometry.parts().into_iter().flatten().for_each(|part| trace(&part, part_kind, shape));

    shape.has_z |= geometry.z().is_some();
    let (numbers, _) = geometry.xy().map_or(&[][..], |xy| xy.bytes()).as_chunks::<8>();
    let (points, odd) = numbers.as_chunks::<2>();
    if !odd.is_empty() {
        shape.reject(Code::Missing, "has a position without a y; export it again");
    }
    let mut ends = geometry.ends().into_iter().flatten().peekable();
    for (nth, point) in points.iter().enumerate() {
        if nth == 0 || ends.next_if(|&end| end as usize <= nth).is_some() {
            shape.begin_part();
        }
        match point.map(f64::from_le_bytes) {
            [x, y] if kind == GeometryType::Point && x.is_nan() && y.is_nan() => {}
            [x, y] => shape.vertex(x, y),
        }
    }
    match kind {
        GeometryType::Polygon | GeometryType::CurvePolygon => shape.cover(),
        GeometryType::MultiPoint => shape.scatter(),
        _ => {}
    }
}

/// The text of one column. Each value follows its column's number, and null ones are left out.
pub fn property(mut rest: &[u8], types: &[ColumnType], wanted: usize) -> Option<Vec<u8>> {
    use ColumnType as T;
    loop {
        let column = usize::from(u16::from_le_bytes(*rest.split_off(..2)?.first_chunk()?));
        let kind = *types.get(column)?;
        let len = match kind {
            T::Byte | T::UByte | T::Bool => 1,
            T::Short | T::UShort => 2,
            T::Int | T::UInt | T::Float => 4,
            T::Long | T::ULong | T::Double => 8,
            _ => u32::from_le_bytes(*rest.split_off(..4)?.first_chunk()?) as usize,
        };
        let value = rest.split_off(..len)?;
        if column == wanted {
            let bits = value.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let number = match kind {
                T::Byte | T::Short | T::Int | T::Long => {
                    ((bits << (64 - 8 * len)) as i64 >> (64 - 8 * len)).to_string()
                }
                T::UByte | T::UShort | T::UInt | T::ULong | T::Bool => bits.to_string(),
                T::Float => f32::from_bits(bits as u32).to_string(),
                T::Double => f64::from_bits(bits).to_string(),
                _ => return Some(value.into()),
            };
            return Some(number.into());
        }
    }
}
