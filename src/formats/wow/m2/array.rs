//! The count and offset pairs by which an M2 refers to its lists.

use crate::assets::reader::{Reader, sanitise};
use crate::scene::Result;

/// A reference to `count` records that start at `offset` in a file.
#[derive(Clone, Copy, Debug, Default)]
pub struct M2Array {
    pub count: usize,
    pub offset: usize,
}

impl M2Array {
    /// The size of the reference itself.
    pub const BYTES: usize = 8;

    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(Self { count: reader.u32_as_usize()?, offset: reader.u32_as_usize()? })
    }

    /// Returns the bytes of all the records, or `None` if they do not fit in the file.
    pub fn bytes(self, file: &[u8], record_size: usize) -> Option<&[u8]> {
        file.get(self.offset..)?.get(..self.count.checked_mul(record_size)?)
    }
}

/// Reads the [`M2Array`] at `field`, and then its records. `what` names the list in errors.
pub fn read_array<'a, T>(
    mut field: Reader<'a>,
    what: &str,
    record_size: usize,
    read_record: impl Fn(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let records = M2Array::read(&mut field).and_then(|array| field.at(array.offset).records(array.count, record_size));
    let items = records.and_then(|records| records.map(|mut record| read_record(&mut record)).collect());
    items.map_err(|error| error.context(what))
}

/// Converts the first `4 * N` bytes, which must exist, to finite floats.
pub fn to_floats<const N: usize>(bytes: &[u8]) -> [f32; N] {
    let words = bytes.as_chunks().0;
    std::array::from_fn(|i| sanitise(f32::from_le_bytes(words[i])))
}
