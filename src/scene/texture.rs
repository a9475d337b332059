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
#[derive(Clone, Debug)]
pub struct Level {
    width: usize,
    height: usize,
    bordered: Vec<Rgba>,
}

impl Level {
    fn new(width: usize, height: usize, texels: &[Rgba]) -> Self {
        let mut bordered = Vec::with_capacity((width + 1) * (height + 1));
        for row in texels.chunks_exact(width) {
            bordered.extend_from_slice(row);
            bordered.push(row[0]);
        }
        bordered.extend_from_within(..=width);
        Self { width, height, bordered }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    /// `height + 1` rows of `width + 1` texels.
    pub fn bordered(&self) -> &[Rgba] {
        &self.bordered
    }

    pub fn row(&self, y: usize) -> &[Rgba] {
        &self.bordered[y * (self.width + 1)..][..self.width]
    }

    /// The next smaller level: each texel is the mean of those that it overlaps.
    fn halved(&self) -> Option<Self> {
        if self.width == 1 && self.height == 1 {
            return None;
        }
        let (width, height) = ((self.width / 2).max(1), (self.height / 2).max(1));
        let overlap = |i: usize, from: usize, to: usize| i * from / to..((i + 1) * from).div_ceil(to);
        let columns: Vec<_> = (0..width).map(|x| overlap(x, self.width, width)).collect();
        let mut texels = Vec::with_capacity(width * height);
        for y in 0..height {
            let rows = overlap(y, self.height, height);
            if self.width == 2 * width && rows.len() == 2 {
                let pairs = |y| self.row(y).as_chunks::<2>().0;
                texels.extend(
                    pairs(rows.start).iter().zip(pairs(rows.start + 1)).map(|([a, b], [c, d])| mean([a, b, c, d])),
                );
            } else {
                texels.extend(columns.iter().map(|xs| mean(rows.clone().flat_map(|y| &self.row(y)[xs.clone()]))));
            }
        }
        Some(Self::new(width, height, &texels))
    }
}

#[inline(always)]
fn mean<'a>(texels: impl IntoIterator<Item = &'a Rgba>) -> Rgba {
    let (mut sum, mut count) = ([0u16; 4], 0);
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
    stored_levels: Option<Box<dyn Fn() -> Vec<Texture> + Send + Sync>>,
    alpha: AlphaClass,
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Texture({}x{}, {:?})", self.full.width, self.full.height, self.alpha)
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
        Ok(Self::of_checked_size(width, height, texels))
    }

    fn of_checked_size(width: usize, height: usize, texels: &[Rgba]) -> Self {
        let alpha = if texels.iter().fold(255, |all, texel| all & texel[3]) == 255 {
            AlphaClass::Opaque
        } else if texels.iter().all(|texel| texel[3] == 0) {
            AlphaClass::Clear
        } else if texels.iter().all(|texel| matches!(texel[3], 0 | 255)) {
            AlphaClass::CutOut
        } else {
            AlphaClass::Blended
        };
        Self { full: Level::new(width, height, texels), smaller: OnceLock::new(), stored_levels: None, alpha }
    }

    /// One texel.
    pub fn flat(colour: Rgba) -> Arc<Self> {
        Arc::new(Self::of_checked_size(1, 1, &[colour]))
    }

    pub fn white() -> Arc<Self> {
        Self::flat(WHITE)
    }

    /// Takes its mip levels, if any, from its file when they are first needed, instead of making them.
    pub fn with_stored_levels(self, levels: impl Fn() -> Vec<Texture> + Send + Sync + 'static) -> Self {
        Self { stored_levels: Some(Box::new(levels)), ..self }
    }

    /// A copy with every texel changed.
    pub fn map(&self, change: impl Fn(Rgba) -> Rgba) -> Result<Self> {
        let texels: Vec<Rgba> =
            (0..self.full.height).flat_map(|y| self.full.row(y)).map(|&texel| change(texel)).collect();
        Self::new(self.full.width, self.full.height, &texels)
    }

    /// In memory, once it has its smaller levels.
    pub fn bytes(&self) -> usize {
        size_of_val(self.full.bordered()) * 4 / 3
    }

    pub fn full(&self) -> &Level {
        &self.full
    }

    /// The mip levels after the first: down to one texel, unless its file stores fewer.
    pub fn smaller(&self) -> &[Level] {
        self.smaller.get_or_init(|| match &self.stored_levels {
            Some(levels) => levels().into_iter().map(|level| level.full).collect(),
            None => std::iter::successors(self.full.halved(), Level::halved).collect(),
        })
    }

    pub fn alpha(&self) -> AlphaClass {
        self.alpha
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
