//! Textures, laid out for sampling.

use std::sync::{Arc, OnceLock};

use super::{Error, Result, Rgba, WHITE, limits};

/// What a texture's alpha channel holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AlphaClass {
    /// 255 everywhere.
    Opaque,
    /// Only 0 and 255.
    CutOut,
    Blended,
    /// 0 everywhere.
    Clear,
}

/// One size of a texture.
///
/// A copy of the first column follows the last, and likewise for rows. So the two texels of a
/// bilinear row are always neighbours in memory: repeating reads the copy, and clamping gives it
/// no weight.
pub struct Level {
    width: usize,
    height: usize,
    bordered: OnceLock<Vec<Rgba>>,
    /// For one that is decoded only if a picture needs it.
    fill: Option<Box<Fill>>,
}

/// Writes the texels of a level, whose rows start so many apart.
type Fill = dyn Fn(&mut [Rgba], usize) + Send + Sync;

fn bordered(width: usize, height: usize, fill: impl FnOnce(&mut [Rgba], usize)) -> Vec<Rgba> {
    let stride = width + 1;
    let mut texels = vec![[0; 4]; (width + 1) * (height + 1)];
    fill(&mut texels[..stride * height], stride);
    texels.chunks_exact_mut(stride).for_each(|row| row[width] = row[0]);
    texels.copy_within(..stride, stride * height);
    texels
}

impl Level {
    fn from_rows(width: usize, height: usize, mut fill: impl FnMut(usize, &mut [Rgba])) -> Self {
        let rows = |texels: &mut [Rgba], stride| {
            texels.chunks_exact_mut(stride).enumerate().for_each(|(y, row)| fill(y, &mut row[..width]))
        };
        Self { width, height, bordered: bordered(width, height, rows).into(), fill: None }
    }

    pub fn on_demand(
        width: usize,
        height: usize,
        fill: impl Fn(&mut [Rgba], usize) + Send + Sync + 'static,
    ) -> Result<Self> {
        Texture::check_size(width, height).map(|_| Self {
            width,
            height,
            bordered: OnceLock::new(),
            fill: Some(Box::new(fill)),
        })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    /// `height + 1` rows of `width + 1` texels.
    #[inline]
    pub fn bordered(&self) -> &[Rgba] {
        let fill = |texels: &mut [Rgba], stride| self.fill.iter().for_each(|fill| fill(texels, stride));
        self.bordered.get_or_init(|| bordered(self.width, self.height, fill))
    }

    pub fn row(&self, y: usize) -> &[Rgba] {
        &self.bordered()[y * (self.width + 1)..][..self.width]
    }

    /// The next smaller level: each texel is the mean of those that it overlaps.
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
                let pairs = |y| self.row(y).as_chunks::<2>().0;
                for ((out, &[a, b]), &[c, d]) in out.iter_mut().zip(pairs(rows.start)).zip(pairs(rows.start + 1)) {
                    *out = mean_of_four([a, b, c, d]);
                }
            } else {
                for (out, xs) in out.iter_mut().zip(&columns) {
                    *out = mean(rows.clone().flat_map(|y| &self.row(y)[xs.clone()]));
                }
            }
        }))
    }
}

/// Two channels at a time, which the compiler turns into vectors.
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

/// A picture to sample from, with straight alpha and (0, 0) at its top left. Never empty.
pub struct Texture {
    full: Level,
    /// Made on first use, since only trilinear filtering reads them.
    smaller: OnceLock<Vec<Level>>,
    stored_levels: Option<Box<dyn Fn() -> Vec<Level> + Send + Sync>>,
    alpha: OnceLock<AlphaClass>,
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Texture({}x{})", self.full.width, self.full.height)
    }
}

impl Texture {
    /// Checks a size before any memory is taken for it, and returns the number of texels.
    pub fn check_size(width: usize, height: usize) -> Result<usize> {
        if width == 0 || height == 0 {
            return Err(Error::new(format!("a texture of {width}x{height} texels is empty")));
        }
        limits::TEXTURE_SIDE.check(width.max(height))?;
        limits::TEXTURE_TEXELS.check(width * height)
    }

    /// From rows of texels, top first.
    pub fn new(width: usize, height: usize, texels: &[Rgba]) -> Result<Self> {
        if Self::check_size(width, height)? != texels.len() {
            return Err(Error::new(format!("{} texels do not make a texture of {width}x{height}", texels.len())));
        }
        Self::from_rows(width, height, |y, row| row.copy_from_slice(&texels[y * width..][..width]))
    }

    /// `fill` is given each row in turn, from the top.
    pub fn from_rows(width: usize, height: usize, fill: impl FnMut(usize, &mut [Rgba])) -> Result<Self> {
        Self::check_size(width, height).map(|_| Level::from_rows(width, height, fill).into())
    }

    /// One texel.
    pub fn flat(colour: Rgba) -> Arc<Self> {
        Arc::new(Level::from_rows(1, 1, |_, row| row.fill(colour)).into())
    }

    pub fn white() -> Arc<Self> {
        Self::flat(WHITE)
    }

    /// Takes its mip levels, if any, from its file when they are first needed, instead of making them.
    pub fn with_stored_levels(self, levels: impl Fn() -> Vec<Level> + Send + Sync + 'static) -> Self {
        Self { stored_levels: Some(Box::new(levels)), ..self }
    }

    /// A copy with every texel changed, in row order.
    pub fn map(&self, mut change: impl FnMut(Rgba) -> Rgba) -> Result<Self> {
        let fill =
            |y, row: &mut [Rgba]| row.iter_mut().zip(self.full.row(y)).for_each(|(out, &texel)| *out = change(texel));
        Self::from_rows(self.full.width, self.full.height, fill)
    }

    pub fn into_full(self) -> Level {
        self.full
    }

    /// In memory, once it has its smaller levels.
    pub fn bytes(&self) -> usize {
        size_of::<Rgba>() * (self.full.width + 1) * (self.full.height + 1) * 4 / 3
    }

    pub fn full(&self) -> &Level {
        &self.full
    }

    /// The mip levels after the first: down to one texel, unless its file stores fewer.
    pub fn smaller(&self) -> &[Level] {
        self.smaller.get_or_init(|| match &self.stored_levels {
            Some(levels) => levels(),
            None => std::iter::successors(self.full.halved(), Level::halved).collect(),
        })
    }

    pub fn alpha(&self) -> AlphaClass {
        *self.alpha.get_or_init(|| {
            let alphas = self.full.bordered().iter().map(|&texel| u32::from_le_bytes(texel) >> 24);
            // Adding 1 leaves no middle bit set in 0 and 255 alone.
            match alphas
                .fold((255, 0, 0), |(all, any, partly), alpha| (all & alpha, any | alpha, partly | (alpha + 1) & 254))
            {
                (255, ..) => AlphaClass::Opaque,
                (_, 0, _) => AlphaClass::Clear,
                (.., 0) => AlphaClass::CutOut,
                _ => AlphaClass::Blended,
            }
        })
    }
}

impl From<Level> for Texture {
    fn from(full: Level) -> Self {
        Self { full, smaller: OnceLock::new(), stored_levels: None, alpha: OnceLock::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn greys(width: usize, height: usize, values: &[u8]) -> Texture {
        Texture::new(width, height, &values.iter().map(|&v| [v, v, v, 255]).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn mips_are_box_means_down_to_one_texel() {
        let texture = greys(4, 2, &[0, 10, 100, 200, 20, 30, 100, 200]);
        let reds: Vec<Vec<u8>> = texture.smaller().iter().map(|l| l.row(0).iter().map(|t| t[0]).collect()).collect();
        assert_eq!(reds, [vec![15, 150], vec![83]]);
    }

    #[test]
    fn an_odd_side_loses_no_texel() {
        assert_eq!(greys(3, 1, &[0, 0, 90]).smaller()[0].row(0), [[30, 30, 30, 255]]);
    }

    #[test]
    fn alpha_is_classified() {
        let class = |alphas: [u8; 2]| Texture::new(2, 1, &alphas.map(|a| [0, 0, 0, a])).unwrap().alpha();
        assert_eq!(
            [[255, 255], [0, 255], [254, 255]].map(class),
            [AlphaClass::Opaque, AlphaClass::CutOut, AlphaClass::Blended]
        );
    }

    #[test]
    fn impossible_sizes_are_refused() {
        assert!(Texture::new(0, 4, &[]).is_err());
        assert!(Texture::new(2, 2, &[[0; 4]]).is_err());
        assert!(Texture::check_size(1 << 20, 1).unwrap_err().to_string().contains("limit of 16384"));
    }
}
