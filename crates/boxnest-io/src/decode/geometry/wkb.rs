//! Well-known binary: ISO's, and PostGIS's with flags for Z, M and an SRID.
//!
//! Counts are never trusted with an allocation, only checked against the bytes that are there.

use super::shape::{Shape, TooDeep};
use crate::model::{Code, limits};

enum Fault {
    CutShort,
    Kind(u32),
    TooDeep,
}

pub fn read(bytes: &[u8], shape: &mut Shape) -> Result<(), TooDeep> {
    match (Reader { bytes, is_little_endian: true }).geometry(shape, 0) {
        Ok(()) => {}
        Err(Fault::TooDeep) => return Err(TooDeep),
        Err(Fault::CutShort) => {
            shape.reject(Code::Missing, "is WKB that is cut short; export it again")
        }
        Err(Fault::Kind(8)) => shape.reject_arcs(),
        Err(Fault::Kind(_)) => {
            shape.reject(Code::NotANumber, "is not WKB of a known type; export it again")
        }
    }
    Ok(())
}

struct Reader<'a> {
    bytes: &'a [u8],
    is_little_endian: bool,
}

impl<'a> Reader<'a> {
    #[inline]
    fn take(&mut self, len: usize) -> Result<&'a [u8], Fault> {
        self.bytes.split_off(..len).ok_or(Fault::CutShort)
    }

    #[inline]
    fn integer(&mut self) -> Result<u32, Fault> {
        let bytes = *self.take(4)?.first_chunk().ok_or(Fault::CutShort)?;
        Ok(if self.is_little_endian {
            u32::from_le_bytes(bytes)
        } else {
            u32::from_be_bytes(bytes)
        })
    }

    #[inline]
    fn positions(
        &mut self,
        count: u32,
        width: usize,
    ) -> Result<impl Iterator<Item = [f64; 2]> + use<'a>, Fault> {
        let numbers = self.take((count as usize).saturating_mul(8 * width))?.as_chunks::<8>().0;
        let is_little_endian = self.is_little_endian;
        let number = move |bytes| {
            if is_little_endian { f64::from_le_bytes(bytes) } else { f64::from_be_bytes(bytes) }
        };
        Ok(numbers
            .chunks_exact(width)
            .map(move |position| [number(position[0]), number(position[1])]))
    }

    #[inline]
    fn line(&mut self, shape: &mut Shape, width: usize) -> Result<(), Fault> {
        let count = self.integer()?;
        shape.begin_part();
        self.positions(count, width)?.for_each(|[x, y]| shape.vertex(x, y));
        Ok(())
    }

    fn geometry(&mut self, shape: &mut Shape, depth: usize) -> Result<(), Fault> {
        if depth > limits::DEPTH {
            return Err(Fault::TooDeep);
        }
        self.is_little_endian = match self.take(1)? {
            [order @ (0 | 1)] => *order == 1,
            _ => return Err(Fault::Kind(0)),
        };
        let header = self.integer()?;
        let code = header & 0x1fff_ffff;
        let iso_extra = *[0, 1, 1, 2].get(code as usize / 1000).ok_or(Fault::Kind(0))?;
        let width = 2 + (header >> 30).count_ones().max(iso_extra) as usize;
        shape.has_z |= header >> 31 == 1 || code / 1000 % 2 == 1;
        if header & 0x2000_0000 != 0 {
            let _srid = self.integer()?;
        }
        match code % 1000 {
            1 => {
                shape.begin_part();
                // An empty point is NaN, NaN.
                let point = self.positions(1, width)?.filter(|[x, y]| !(x.is_nan() && y.is_nan()));
                point.for_each(|[x, y]| shape.vertex(x, y));
                Ok(())
            }
            2 => self.line(shape, width),
            3 | 17 => {
                shape.cover();
                (0..self.integer()?).try_for_each(|_| self.line(shape, width))
            }
            // From 9 to 12, these are curves only if one of their parts is.
            kind @ (4..=7 | 9..=12 | 15 | 16) => {
                if kind == 10 {
                    shape.cover();
                }
                (0..self.integer()?).try_for_each(|_| self.geometry(shape, depth + 1))
            }
            kind => Err(Fault::Kind(kind)),
        }
    }
}
