//! Textures, laid out for sampling.

use std::sync::{Arc, OnceLock};

use super::memory::{self, Reservation};
use super::{Error, Result, Rgba, WHITE, limits};

/// What a texture's alpha channel holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AlphaClass {
    /// Alpha is 255 everywhere.
    Opaque,
    /// Alpha is only ever 0 or 255.
    CutOut,
    /// Some texels are partly transparent.
    Blended,
    /// Alpha is 0 everywhere.
    Transparent,
}

/// One mip level of a texture.
///
/// A copy of the first column follows the last, and likewise for rows. So the two texels that bilinear filtering
/// reads from a row are always neighbours in memory. At the edge, `Wrap::Repeat` reads the copy, and `Wrap::Clamp`
/// gives the copy a weight of 0.
pub struct MipLevel {
    width: usize,
    height: usize,
    bordered: OnceLock<Vec<Rgba>>,
    /// The decoder of a level that is decoded only when it is first sampled.
    fill: Option<Box<Fill>>,
}

/// Writes the texels of a level, given a buffer and its row stride.
type Fill = dyn Fn(&mut [Rgba], usize) + Send + Sync;

fn bordered(width: usize, height: usize, fill: impl FnOnce(&mut [Rgba], usize)) -> Vec<Rgba> {
    let stride = width + 1;
    let mut texels = vec![[0; 4]; (width + 1) * (height + 1)];
    fill(&mut texels[..stride * height], stride);
    for row in texels.chunks_exact_mut(stride) {
        row[width] = row[0];
    }
    texels.copy_within(..stride, stride * height);
    texels
}

impl MipLevel {
    fn from_rows(width: usize, height: usize, mut fill: impl FnMut(usize, &mut [Rgba])) -> Self {
        let rows = |texels: &mut [Rgba], stride| {
            for (y, row) in texels.chunks_exact_mut(stride).enumerate() {
                fill(y, &mut row[..width]);
            }
        };
        Self { width, height, bordered: bordered(width, height, rows).into(), fill: None }
    }

    /// Makes a level that `fill` decodes when it is first sampled.
    ///
    /// A very large level is decoded at once, while the caller's [reservation](Texture::reserve) still holds.
    pub fn lazy(
        width: usize,
        height: usize,
        fill: impl Fn(&mut [Rgba], usize) + Send + Sync + 'static,
    ) -> Result<Self> {
        const MAX_LAZY_TEXELS: usize = 2048 * 2048;
        if Texture::check_size(width, height)? > MAX_LAZY_TEXELS {
            return Ok(Self { width, height, bordered: bordered(width, height, fill).into(), fill: None });
        }
        Ok(Self { width, height, bordered: OnceLock::new(), fill: Some(Box::new(fill)) })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    /// Returns `height + 1` rows of `width + 1` texels.
    #[inline]
    pub fn bordered(&self) -> &[Rgba] {
        let fill = |texels: &mut [Rgba], stride| {
            if let Some(fill) = &self.fill {
                fill(texels, stride);
            }
        };
        self.bordered.get_or_init(|| bordered(self.width, self.height, fill))
    }

    pub fn row(&self, y: usize) -> &[Rgba] {
        &self.bordered()[y * (self.width + 1)..][..self.width]
    }

    /// Returns the next smaller level, in which each texel is the mean of those that it overlaps.
    fn halved(&self) -> Option<Self> {
        if self.width == 1 && self.height == 1 {
            return None;
        }
        let width = (self.width / 2).max(1);
        let height = (self.height / 2).max(1);
        let overlap = |i: usize, from: usize, to: usize| i * from / to..((i + 1) * from).div_ceil(to);
        let columns: Vec<_> = (0..width).map(|x| overlap(x, self.width, width)).collect();
        Some(Self::from_rows(width, height, |y, out| {
            let rows = overlap(y, self.height, height);
            if self.width == 2 * width && rows.len() == 2 {
                halve_rows(self.row(rows.start), self.row(rows.start + 1), out);
            } else {
                for (out, xs) in out.iter_mut().zip(&columns) {
                    *out = mean(rows.clone().flat_map(|y| &self.row(y)[xs.clone()]));
                }
            }
        }))
    }
}

/// Averages each square of four texels. As a function of its own, it lets the compiler know that no rows overlap.
#[inline(never)]
fn halve_rows(upper: &[Rgba], lower: &[Rgba], out: &mut [Rgba]) {
    for ((out, &[a, b]), &[c, d]) in out.iter_mut().zip(upper.as_chunks().0).zip(lower.as_chunks().0) {
        *out = mean_of_four([a, b, c, d]);
    }
}

/// Averages four texels, two channels at a time, which the compiler vectorises.
#[inline(always)]
fn mean_of_four(texels: [Rgba; 4]) -> Rgba {
    const EVEN: u32 = 0x00ff_00ff;
    let [a, b, c, d] = texels.map(u32::from_le_bytes);
    let half = |shift: u32| {
        ((a >> shift & EVEN) + (b >> shift & EVEN) + (c >> shift & EVEN) + (d >> shift & EVEN) + 0x0002_0002) >> 2
            & EVEN
    };
    (half(0) | half(8) << 8).to_le_bytes()
}

#[inline(always)]
fn mean<'a>(texels: impl IntoIterator<Item = &'a Rgba>) -> Rgba {
    let mut sum = [0u16; 4];
    let mut count = 0;
    for texel in texels {
        sum = std::array::from_fn(|channel| sum[channel] + u16::from(texel[channel]));
        count += 1;
    }
    sum.map(|total| ((total + count / 2) / count) as u8)
}

/// An image to sample, with straight alpha and (0, 0) at its top left. It is never empty.
pub struct Texture {
    base: MipLevel,
    /// The smaller levels are made on first use, since only mipmapped filters read them.
    mips: OnceLock<Vec<MipLevel>>,
    stored_mips: Option<Box<dyn Fn() -> Vec<MipLevel> + Send + Sync>>,
    alpha: OnceLock<AlphaClass>,
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Texture({}x{})", self.base.width, self.base.height)
    }
}

impl Texture {
    /// Checks a size before any memory is taken for it, and returns the number of texels.
    pub fn check_size(width: usize, height: usize) -> Result<usize> {
        if width == 0 || height == 0 {
            return Err(Error::malformed(format!("a texture of {width}x{height} texels is empty")));
        }
        limits::TEXTURE_SIDE.check(width.max(height))?;
        limits::TEXTURE_TEXELS.check(width * height)
    }

    /// Checks a size, and reserves memory for a texture of that size and for the `scratch_bytes` that decoding takes.
    pub fn reserve(width: usize, height: usize, scratch_bytes: usize) -> Result<Reservation> {
        let bytes = size_of::<Rgba>() * Self::check_size(width, height)? + scratch_bytes;
        memory::reserve(bytes, format_args!("a texture of {width}x{height}"))
    }

    /// Makes a texture from rows of texels, top row first.
    pub fn new(width: usize, height: usize, texels: &[Rgba]) -> Result<Self> {
        if Self::check_size(width, height)? != texels.len() {
            return Err(Error::internal(format!("{} texels do not make a texture of {width}x{height}", texels.len())));
        }
        Self::from_rows(width, height, |y, row| row.copy_from_slice(&texels[y * width..][..width]))
    }

    /// Makes a texture by calling `fill` for each row, top row first.
    pub fn from_rows(width: usize, height: usize, fill: impl FnMut(usize, &mut [Rgba])) -> Result<Self> {
        Self::check_size(width, height).map(|_| MipLevel::from_rows(width, height, fill).into())
    }

    /// Makes a texture of one texel.
    pub fn flat(colour: Rgba) -> Arc<Self> {
        Arc::new(MipLevel::from_rows(1, 1, |_, row| row.fill(colour)).into())
    }

    pub fn white() -> Arc<Self> {
        Self::flat(WHITE)
    }

    /// Uses the file's own mip levels instead of generating them. `levels` is called when they are first needed.
    pub fn with_stored_mips(self, levels: impl Fn() -> Vec<MipLevel> + Send + Sync + 'static) -> Self {
        Self { stored_mips: Some(Box::new(levels)), ..self }
    }

    /// Declares that every alpha is 255, so that [`Texture::alpha`] need not decode a lazy base level.
    pub fn known_to_be_opaque(self) -> Self {
        Self { alpha: AlphaClass::Opaque.into(), ..self }
    }

    /// Returns a copy with every texel changed, in row order.
    pub fn map(&self, mut change: impl FnMut(Rgba) -> Rgba) -> Result<Self> {
        let fill = |y, row: &mut [Rgba]| {
            for (out, &texel) in row.iter_mut().zip(self.base.row(y)) {
                *out = change(texel);
            }
        };
        Self::from_rows(self.base.width, self.base.height, fill)
    }

    pub fn into_base(self) -> MipLevel {
        self.base
    }

    /// Returns the size in memory, including mip levels.
    pub fn bytes(&self) -> usize {
        size_of::<Rgba>() * (self.base.width + 1) * (self.base.height + 1) * 4 / 3
    }

    /// Returns the memory that the first use of the base level, and perhaps of the mip levels, will allocate.
    pub fn pending_bytes(&self, with_mips: bool) -> usize {
        let base_bytes = size_of::<Rgba>() * self.base.width * self.base.height;
        let for_base = if self.base.bordered.get().is_none() { base_bytes } else { 0 };
        let for_mips = if with_mips && self.mips.get().is_none() { base_bytes / 3 } else { 0 };
        for_base + for_mips
    }

    pub fn base(&self) -> &MipLevel {
        &self.base
    }

    /// Returns the mip levels after the base level: down to one texel, unless its file stores fewer.
    pub fn mips(&self) -> &[MipLevel] {
        self.mips.get_or_init(|| match &self.stored_mips {
            Some(levels) => levels(),
            None => std::iter::successors(self.base.halved(), MipLevel::halved).collect(),
        })
    }

    pub fn alpha(&self) -> AlphaClass {
        *self.alpha.get_or_init(|| {
            let mut alpha_and = 255;
            let mut alpha_or = 0;
            let mut partial = 0;
            for &texel in self.base.bordered() {
                let alpha = u32::from_le_bytes(texel) >> 24;
                alpha_and &= alpha;
                alpha_or |= alpha;
                // After adding 1, only 0 and 255 have none of these bits set.
                partial |= (alpha + 1) & 254;
            }
            if alpha_and == 255 {
                AlphaClass::Opaque
            } else if alpha_or == 0 {
                AlphaClass::Transparent
            } else if partial == 0 {
                AlphaClass::CutOut
            } else {
                AlphaClass::Blended
            }
        })
    }
}

impl From<MipLevel> for Texture {
    fn from(base: MipLevel) -> Self {
        Self { base, mips: OnceLock::new(), stored_mips: None, alpha: OnceLock::new() }
    }
}
