//! Fast paths for the short decimal numbers that make up nearly all of a text file. They test eight bytes at a time.

/// A number at the start of a text.
pub struct Prefix<T> {
    pub value: T,
    pub length: usize,
}

/// Parses up to eight decimal digits. The length is 0 if there are none.
#[inline(always)]
pub fn integer(text: [u8; 8]) -> Prefix<u64> {
    const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(text) ^ (EACH_BYTE * 0x30);
    // Adding 0x76 sets the top bit of each byte that is 10 or more.
    let non_digits = (digits.wrapping_add(EACH_BYTE * 0x76) | digits) & (EACH_BYTE * 0x80);
    let count = non_digits.trailing_zeros() / 8;
    // Neighbouring digits are combined into numbers of two, four and then eight digits.
    let aligned = digits.unbounded_shl(64 - 8 * count);
    let pairs = (aligned.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Prefix { value: fours.wrapping_mul(10_000 << 32 | 1) >> 32, length: count as usize }
}

/// Parses a number with at most seven digits on each side of the point.
///
/// Both operands of its division are exact, so it rounds as a full parser does.
#[inline(always)]
pub fn decimal(text: &[u8; 24]) -> Option<Prefix<f64>> {
    const POWERS_OF_TEN: [u64; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];
    // The length is found apart from the value, so that the processor can start on the next number meanwhile.
    let length = numeric_length(*text.first_chunk()?);
    let sign = usize::from(text[0] == b'-');
    let whole = integer(*text[sign..].first_chunk()?);
    let mut value = whole.value as i64 as f64;
    let mut parsed = sign + whole.length;
    if text[parsed] == b'.' {
        let fraction = integer(*text[parsed + 1..].first_chunk()?);
        let power = *POWERS_OF_TEN.get(fraction.length)?;
        value = (whole.value * power + fraction.value) as i64 as f64 / power as i64 as f64;
        parsed += 1 + fraction.length;
    }
    let value = f64::from_bits(value.to_bits() | (sign as u64) << 63);
    ((1..8).contains(&whole.length) && parsed >= length).then_some(Prefix { value, length })
}

/// Counts the leading bytes in the range from `-` to `9`, which holds the point and the digits.
#[inline(always)]
fn numeric_length(text: [u8; 16]) -> usize {
    const EACH_BYTE: u128 = u128::from_le_bytes([1; 16]);
    let bytes = u128::from_le_bytes(text);
    let below = bytes.wrapping_sub(EACH_BYTE * u128::from(b'-'));
    let above = bytes.wrapping_add(EACH_BYTE * u128::from(0x7f - b'9'));
    ((below | above) & (EACH_BYTE * 0x80)).trailing_zeros() as usize / 8
}
