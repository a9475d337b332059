//! Reads little-endian binary files. Every read is checked, and a failure names its byte.

use crate::scene::{Error, Location, Result, limits};

/// A cursor over the bytes of a file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reader<'a> {
    file: &'a [u8],
    offset: usize,
}

macro_rules! numbers {
    ($($name:ident),*) => {$(
        pub fn $name(&mut self) -> Result<$name> {
            self.array().map($name::from_le_bytes)
        }
    )*};
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { file, offset: 0 }
    }

    /// Returns a reader at another offset, which is checked only when it is read.
    pub fn at(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    pub fn offset(self) -> usize {
        self.offset
    }

    /// Returns the bytes from the cursor to the end.
    pub fn rest(self) -> &'a [u8] {
        self.file.get(self.offset..).unwrap_or_default()
    }

    /// Returns a malformed-file error at the cursor.
    pub fn error(self, cause: impl Into<String>) -> Error {
        Error::malformed(cause).at(Location::Byte(self.offset))
    }

    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        let Some(bytes) = self.rest().get(..count) else {
            return Err(self.error(format!("{count} bytes are needed, but the file ends at byte {}", self.file.len())));
        };
        self.offset += count;
        Ok(bytes)
    }

    /// Skips `count` bytes, and returns a reader that is limited to them but keeps the offsets of the whole file.
    pub fn section(&mut self, count: usize) -> Result<Self> {
        let start = self.offset;
        self.skip(count)?;
        Ok(Self { file: &self.file[..self.offset.min(self.file.len())], offset: start })
    }

    pub fn skip(&mut self, count: usize) -> Result<()> {
        self.bytes(count).map(drop)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.bytes(N)?);
        Ok(array)
    }

    numbers!(u8, u16, i16, u32, i32);

    /// Reads a big-endian `u32`.
    pub fn u32_be(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }

    /// Reads floats, and [sanitises](sanitise) each.
    pub fn floats<const N: usize>(&mut self) -> Result<[f32; N]> {
        let words = self.bytes(4 * N)?.as_chunks().0;
        Ok(std::array::from_fn(|i| sanitise(f32::from_le_bytes(words[i]))))
    }

    pub fn float(&mut self) -> Result<f32> {
        self.floats().map(|[value]| value)
    }

    /// Reads a `u32` that is a count or an offset.
    pub fn u32_as_usize(&mut self) -> Result<usize> {
        Ok(self.u32()? as usize)
    }

    /// Returns a reader for each of `count` records of `length` bytes. The count is checked against the file first, so it is
    /// safe to allocate for.
    pub fn records(self, count: usize, length: usize) -> Result<impl ExactSizeIterator<Item = Self>> {
        if count.checked_mul(length).is_none_or(|total| total > self.rest().len()) {
            let end = self.file.len();
            return Err(
                self.error(format!("{count} records of {length} bytes do not fit before the file ends at byte {end}"))
            );
        }
        Ok((0..count).map(move |i| self.at(self.offset + i * length)))
    }

    /// Returns the bytes up to a NUL or the end of the file.
    pub fn name(self) -> Result<&'a [u8]> {
        self.clone().skip(1)?;
        let name = until_nul(self.rest());
        limits::NAME_BYTES.check(name.len()).map_err(|error| error.at(Location::Byte(self.offset)))?;
        Ok(name)
    }
}

/// Clamps a float so that products of it stay finite. NaN becomes 0.
pub fn sanitise(value: f32) -> f32 {
    const HUGE: f32 = 1e12;
    if value.is_nan() { 0.0 } else { value.clamp(-HUGE, HUGE) }
}

/// Returns the bytes before the first NUL.
pub fn until_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}
