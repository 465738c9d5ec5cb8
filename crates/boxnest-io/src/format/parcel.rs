//! The bytes of a parcel. It never leaves the run that made it, so its numbers are in the
//! processor's own order.

#![allow(dead_code, reason = "each format uses a part, and a build may leave formats out")]

use crate::model::{Error, Parcel, Result};

pub fn put_number(parcel: &mut Parcel, number: usize) {
    parcel.extend_from_slice(&(number as u64).to_ne_bytes());
}

/// Puts bytes after their length, which the limit on records keeps below 4 GiB.
#[inline]
pub fn put_bytes(parcel: &mut Parcel, bytes: &[u8]) {
    parcel.extend_from_slice(&(bytes.len() as u32).to_ne_bytes());
    parcel.extend_from_slice(bytes);
}

pub fn put_bounds(parcel: &mut Parcel, bounds: [f64; 4]) {
    parcel.extend_from_slice(bounds.map(f64::to_ne_bytes).as_flattened());
}

/// Makes a parcel of each list, by putting each of its records.
pub fn parcels_of(
    lists: &[Vec<u32>],
    mut put: impl FnMut(usize, &mut Parcel) -> Result<()>,
) -> Result<Vec<Parcel>> {
    let mut parcels = vec![Parcel::new(); lists.len()];
    for (list, parcel) in lists.iter().zip(&mut parcels) {
        list.iter().try_for_each(|&index| put(index as usize, parcel))?;
    }
    Ok(parcels)
}

/// What is left of a parcel that is being taken apart.
pub struct Unpacker<'a>(pub &'a [u8]);

impl<'a> Unpacker<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.0.split_off(..len).ok_or_else(ended)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.first_chunk().copied().ok_or_else(ended)
    }

    pub fn number(&mut self) -> Result<usize> {
        Ok(u64::from_ne_bytes(self.array()?) as usize)
    }

    #[inline]
    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let len = u32::from_ne_bytes(self.array()?);
        self.take(len as usize)
    }

    pub fn bounds(&mut self) -> Result<[f64; 4]> {
        Ok([self.array()?, self.array()?, self.array()?, self.array()?].map(f64::from_ne_bytes))
    }
}

#[cold]
fn ended() -> Error {
    Error::new("a temporary file changed while it was in use; run the command again")
}
