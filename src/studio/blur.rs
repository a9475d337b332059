//! An approximate Gaussian blur, made of three box blurs.

const PASSES: usize = 3;

/// Returns how far a blur of this box radius spreads a value.
pub const fn reach(radius: usize) -> usize {
    PASSES * radius
}

/// Blurs rows of 16-bit values. Everything outside them counts as 0.
pub fn blur(mut values: Vec<u32>, mut width: usize, radius: usize) -> Vec<u32> {
    let mut transposed = vec![0; values.len()];
    for _ in 0..2 * PASSES {
        blur_rows_into_columns(&values, width, radius, &mut transposed);
        std::mem::swap(&mut values, &mut transposed);
        width = values.len() / width;
    }
    values
}

fn blur_rows_into_columns(values: &[u32], width: usize, radius: usize, out: &mut [u32]) {
    const FRACTION_BITS: u32 = 16;
    let height = values.len() / width;
    let weight = (1 << FRACTION_BITS) / (2 * radius as u64 + 1);
    for (y, row) in values.chunks_exact(width).enumerate() {
        let mut sum: u32 = row.iter().take(radius).sum();
        for x in 0..width {
            sum += row.get(x + radius).unwrap_or(&0);
            out[x * height + y] = ((u64::from(sum) * weight) >> FRACTION_BITS) as u32;
            sum -= row.get(x.wrapping_sub(radius)).unwrap_or(&0);
        }
    }
}
