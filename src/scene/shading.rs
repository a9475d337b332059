//! How a draw's fragments get their colour.

use std::sync::Arc;

use glam::{Vec2, Vec4};

use super::{Light, QuadWarp, Rgba, Texture, WHITE};

/// A fragment is `fog(combiner(layers, tint) + added)`.
///
/// Every list of per-vertex values is indexed like the positions of the draw's shape.
#[derive(Clone, Debug, Default)]
pub struct Shading {
    /// Up to four. One that the combiner reads and the draw lacks is white.
    pub layers: Vec<Layer>,
    pub combiner: Combiner,
    /// Material colour and lighting, which the format has already worked out.
    pub tint: Tint,
    /// The tint's red, green and blue are at half scale, so that it can also brighten.
    pub doubled: bool,
    /// Added after texturing, as a specular highlight is. Its alpha is ignored.
    pub added: Option<Arc<[Rgba]>>,
    pub fog: Option<Fog>,
}

#[derive(Clone, Debug)]
pub enum Tint {
    Flat(Rgba),
    PerVertex(Arc<[Rgba]>),
}

impl Default for Tint {
    fn default() -> Self {
        Self::Flat(WHITE)
    }
}

/// A texture and the way to read it.
#[derive(Clone, Debug)]
pub struct Layer {
    pub texture: Arc<Texture>,
    /// Per vertex, and finite.
    pub coordinates: Arc<[Vec2]>,
    /// Per triangle of the shape, when `coordinates` come from a [`QuadMap`](super::QuadMap).
    pub quads: Option<Arc<[QuadWarp]>>,
    pub filter: Filter,
    /// For u and for v.
    pub wrap: [Wrap; 2],
}

impl Layer {
    /// The column and row of the full-size texel at some coordinates.
    pub fn texel_at(&self, coordinates: Vec2) -> [usize; 2] {
        let sides = [self.texture.full().width(), self.texture.full().height()];
        [0, 1].map(|axis| {
            let wrapped =
                if self.wrap[axis] == Wrap::Repeat { coordinates[axis].rem_euclid(1.0) } else { coordinates[axis] };
            ((wrapped * sides[axis] as f32) as usize).min(sides[axis] - 1)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Nearest,
    Bilinear,
    /// Bilinear in the nearest mip level.
    BilinearMip,
    /// Bilinear in the two nearest mip levels.
    Trilinear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Repeat,
    Clamp,
}

/// How the texels `t0` to `t3` and the tint `c` make one colour. Alpha is `t0.a * c.a` unless stated.
#[derive(Clone, Debug, Default)]
pub enum Combiner {
    /// `t0 * c`: the fast path.
    #[default]
    Single,
    /// `t0 * t1 * c`, alpha too.
    Multiply,
    /// `t0 * c + t1`.
    Add,
    /// Any other mixture.
    Formula(Formula),
    /// Lit per pixel from a normal map.
    Surface(Box<Surface>),
}

/// A colour as steps on a stack of colours. Every result is clamped to `0..=1`.
#[derive(Clone, Debug)]
pub struct Formula {
    pub steps: &'static [Step],
    /// Per vertex, in `0..=1`. [`Step::Weight`] is 1 without them.
    pub weights: Option<Arc<[f32]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Pushes a layer's texel.
    Texel(u8),
    /// Pushes a layer's alpha, in all channels.
    Alpha(u8),
    Weight,
    /// Pushes `c`, not doubled.
    Tint,
    /// Multiplies the top by `c`.
    Tinted,
    Inverse,
    Twice,
    /// Puts the top's alpha in all its channels.
    Spread,
    Times,
    Plus,
    /// Of `a b`, leaves the colour of `a` with the alpha of `b`.
    WithAlpha,
    /// Of `a b k`, leaves `a * (1 - k) + b * k`.
    Mix,
}

/// `t0 * mix(1, team, t2.a) * c * light(t1) * t2.r + t3 * emission`.
///
/// `t1` holds a tangent-space normal in red and green, and `t2` occlusion in red.
#[derive(Clone, Debug)]
pub struct Surface {
    /// Per vertex, in the shape's space. `w` is the sign of the bitangent.
    pub tangents: Arc<[Vec4]>,
    /// In the shape's space.
    pub light: Light,
    pub team: Rgba,
    pub emission: Rgba,
}

#[derive(Clone, Debug)]
pub struct Fog {
    pub colour: Rgba,
    /// Per vertex: 1 leaves the colour, 0 gives the fog's.
    pub clearness: Arc<[f32]>,
}
