//! How a draw's fragments get their colour.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::{Light, QuadWarp, Rect, Rgba, Texture, WHITE};

/// A fragment is `screen_light(fog(combiner(stages, tint) + additive))`.
///
/// Every list of per-vertex values is indexed like the positions of the draw's mesh.
#[derive(Clone, Debug, Default)]
pub struct Shading {
    /// At most [`Shading::MAX_STAGES`]. A stage that the combiner reads but the draw lacks is white.
    pub stages: Vec<TextureStage>,
    pub combiner: Combiner,
    /// The material colour and lighting, which the format has already computed.
    pub tint: Tint,
    /// The tint's red, green and blue are multiplied by 2, so that it can also brighten.
    pub modulate_2x: bool,
    /// A per-vertex colour that is added after texturing, like a specular highlight. Its alpha is ignored.
    pub additive: Option<Arc<[Rgba]>>,
    pub fog: Option<Fog>,
    pub screen_light: Option<Arc<ScreenLight>>,
}

impl Shading {
    pub const MAX_STAGES: usize = 4;
}

/// The colour that the combiner multiplies the texels by.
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

/// A texture with its coordinates and sampler state.
#[derive(Clone, Debug)]
pub struct TextureStage {
    pub texture: Arc<Texture>,
    /// One finite texture coordinate per vertex.
    pub uvs: Arc<[Vec2]>,
    /// One warp per triangle of the mesh, when `uvs` come from a [`QuadMap`](super::QuadMap).
    pub quad_warps: Option<Arc<[QuadWarp]>>,
    pub filter: Filter,
    /// The wrap modes for u and v.
    pub wrap: [Wrap; 2],
}

impl TextureStage {
    /// Returns the column and row of the base level's texel at `uv`.
    pub fn texel_at(&self, uv: Vec2) -> [usize; 2] {
        let sides = [self.texture.base().width(), self.texture.base().height()];
        [0, 1].map(|axis| {
            let wrapped = if self.wrap[axis] == Wrap::Repeat { uv[axis].rem_euclid(1.0) } else { uv[axis] };
            ((wrapped * sides[axis] as f32) as usize).min(sides[axis] - 1)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Nearest,
    Bilinear,
    /// Bilinear filtering in the nearest mip level.
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "only the benchmark uses it, to match its peer"))]
    BilinearMip,
    /// Bilinear filtering, blended between the two nearest mip levels.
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
    /// Any other combination.
    Program(CombinerProgram),
    /// Per-pixel lighting from a normal map.
    NormalMapped(Box<NormalMapped>),
    /// Per-pixel lighting with a map of glow and reflectivity.
    Reflective(Box<Reflective>),
}

/// A program for a stack machine whose values are colours. Every result is clamped to `0..=1`.
#[derive(Clone, Debug)]
pub struct CombinerProgram {
    pub ops: Cow<'static, [CombinerOp]>,
    /// Sets of one weight per vertex, in `0..=1`. The [weight](CombinerOp::Weight) of a set that is missing is 1.
    pub weights: Vec<Arc<[f32]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CombinerOp {
    /// Pushes a stage's texel.
    Texel(u8),
    /// Pushes a stage's alpha, in all channels.
    Alpha(u8),
    /// Pushes the interpolated vertex weight of a set.
    Weight(u8),
    /// Pushes a value, in all channels.
    Constant(u8),
    /// Pushes `c`, ignoring [`Shading::modulate_2x`].
    Tint,
    /// Multiplies the top by `c`.
    MultiplyTint,
    /// Replaces the top `a` with `1 - a`.
    OneMinus,
    /// Multiplies the top by 2.
    Double,
    /// Copies the top's alpha to all its channels.
    SplatAlpha,
    /// Replaces all channels of the top with its luma.
    Luma,
    /// Replaces `a b` with `a * b`.
    Multiply,
    /// Replaces `a b` with `a + b`.
    Add,
    /// Replaces `a b` with the colour of `a` and the alpha of `b`.
    WithAlpha,
    /// Replaces `a b k` with `a * (1 - k) + b * k`.
    Mix,
}

/// A normal-mapped material, shaded as `t0 * mix(1, team, t2.a) * c * light(t1) * t2.r + t3 * emission`.
///
/// `t1` holds a tangent-space normal in red and green, and `t2` occlusion in red.
#[derive(Clone, Debug)]
pub struct NormalMapped {
    /// One tangent per vertex, in mesh space. `w` is the sign of the bitangent.
    pub tangents: Arc<[Vec4]>,
    /// The light, in mesh space.
    pub light: Light,
    pub team: Rgba,
    pub emission: Rgba,
}

/// A material that is shaded as `mix(t0, team, t0.a) * c * (mix(light, environment, t1.g) + t1.r)`.
///
/// Only the product is clamped. Its alpha is `t1.a`.
#[derive(Clone, Debug)]
pub struct Reflective {
    /// The light, in mesh space.
    pub light: Light,
    pub team: Rgba,
    pub environment: Vec3,
    pub highlight: Option<Highlight>,
}

/// Adds `4 * t1.g * colour * min(1, h^250 + 0.3 * h^6)`, where `h` is the cosine between the normal and `halfway`.
#[derive(Clone, Copy, Debug)]
pub struct Highlight {
    /// The direction halfway between those to the light and to the eye, in mesh space.
    pub halfway: Vec3,
    pub colour: Vec3,
}

#[derive(Clone, Debug)]
pub struct Fog {
    pub colour: Rgba,
    pub factors: FogFactors,
}

/// Where a fragment's fog factor comes from. 1 keeps its colour, and 0 gives the fog's.
#[derive(Clone, Debug)]
pub enum FogFactors {
    PerVertex(Arc<[f32]>),
    ByDistance(Arc<DistanceFog>),
}

/// A factor that falls linearly from `start` to `end` of a fragment's straight-line distance from the eye.
#[derive(Clone, Copy, Debug)]
pub struct DistanceFog {
    pub eye_from_mesh: Mat4,
    pub start: f32,
    pub end: f32,
}

/// The light at each pixel of the frame, as a light pre-pass computes it.
///
/// A colour `c` is first brightened to `c + exposure * c * (1 - c)`, which never clips. It is then multiplied by the
/// light's red, green and blue, and mixed with white by the light's alpha.
#[derive(Debug)]
pub struct ScreenLight {
    pub exposure: u8,
    /// The pixels that have a light of their own.
    pub rect: Rect,
    /// The light of each pixel of `rect`, top row first.
    pub lights: Vec<Rgba>,
    /// The light of every other pixel.
    pub elsewhere: Rgba,
}

impl ScreenLight {
    #[inline]
    pub fn at(&self, x: usize, y: usize) -> Rgba {
        let rect = self.rect;
        if rect.contains(x, y) { self.lights[(y - rect.y) * rect.width + x - rect.x] } else { self.elsewhere }
    }
}
