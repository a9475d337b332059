//! The client's pixel shaders, as combiner programs.
//!
//! In the formulas, `t0` to `t3` are the texels, `C` is the lit vertex colour, and `w` is the vertex's blend weight.
//! A term that is not multiplied by `C` is a glow or a reflection, and is not lit.

use UvSource::*;

use super::root::Material;
use crate::scene::CombinerOp::{self, *};

/// The id of the shader that mixes two textures by the blend weight.
pub const COMPOSITE: u32 = 6;
/// The id of the shader that shifts layers by the view.
const PARALLAX: u32 = 22;
/// The id of the shader that blends four layers. Its first texture is a reflection, and is skipped.
pub const FOUR_LAYERS: u32 = 23;

/// Where the texture coordinates of a stage come from.
#[derive(Clone, Copy)]
pub enum UvSource {
    /// The group's UV set with this index.
    Set(usize),
    /// The x and y of the reflected view ray.
    Reflection,
    SphereMap,
    /// The x and y of the position, as if the texture were projected from above.
    Planar,
}

/// A shader with more than one texture.
pub struct Shader {
    pub id: u32,
    /// The source of the UVs of each texture after the first.
    pub extra_uvs: &'static [UvSource],
    pub ops: &'static [CombinerOp],
}

const T0: CombinerOp = Texel(0);
const T1: CombinerOp = Texel(1);
const T2: CombinerOp = Texel(2);
const T3: CombinerOp = Texel(3);
const W: CombinerOp = Weight(0);

/// The program for `C t0` with the alpha of `C` alone.
pub const WITHOUT_TEXTURE_ALPHA: &[CombinerOp] = &[T0, MultiplyTint, Tint, WithAlpha];
/// The program of [`COMPOSITE`] in modern clients: `C mix(mix(t0, t1, t1.a), t0, w)`.
pub const MODERN_COMPOSITE: &[CombinerOp] = &[T0, T1, Alpha(1), Mix, T0, W, Mix, T0, WithAlpha, MultiplyTint];

const fn shader(id: u32, extra_uvs: &'static [UvSource], ops: &'static [CombinerOp]) -> Shader {
    Shader { id, extra_uvs, ops }
}

#[rustfmt::skip]
const MULTI_TEXTURE_SHADERS: &[Shader] = &[
    // Env: C t0 + t0.a t1
    shader(3, &[Reflection], &[T0, MultiplyTint, T1, Alpha(0), Multiply, Add, Tint, WithAlpha]),
    // EnvMetal: C t0 + t0 t0.a t1
    shader(5, &[Reflection], &[T0, MultiplyTint, T0, Alpha(0), Multiply, T1, Multiply, Add, Tint, WithAlpha]),
    // Composite: C mix(t1, t0, w)
    shader(COMPOSITE, &[Set(1)], &[T1, T0, W, Mix, MultiplyTint]),
    // C m + m m.a t2, where m = mix(t1, t0, w)
    shader(7, &[Set(1), Reflection], &[
        T1, T0, W, Mix, MultiplyTint,
        T1, T0, W, Mix, T1, T0, W, Mix, SplatAlpha, Multiply, T2, Multiply, Add,
        T0, MultiplyTint, WithAlpha,
    ]),
    // C mix(t1, t0, w)
    shader(8, &[Planar], &[T1, T0, W, Mix, T0, WithAlpha, MultiplyTint]),
    // C t0 + t1 t1.a w
    shader(9, &[Set(1)], &[
        T0, MultiplyTint, T1, Alpha(1), Multiply, W, Multiply, Add,
        T0, MultiplyTint, WithAlpha,
    ]),
    // C mix(mix(2 t0 t1, t2, t2.a w), t0, t0.a)
    shader(11, &[SphereMap, Set(1)], &[
        T0, T1, Multiply, Double, T2, Alpha(2), W, Multiply, Mix,
        T0, Alpha(0), Mix, T0, WithAlpha, MultiplyTint,
    ]),
    // C t0 + t0 t0.a t1 + t2 t2.a w
    shader(12, &[SphereMap, Set(1)], &[
        T0, MultiplyTint, T0, Alpha(0), Multiply, T1, Multiply, Add,
        T2, Alpha(2), Multiply, W, Multiply, Add,
        T0, MultiplyTint, WithAlpha,
    ]),
    // C mix(t1, t0, w), opaque
    shader(13, &[Set(1)], &[T1, T0, W, Mix, MultiplyTint, Tint, WithAlpha]),
    // C mix(t1 (1 - t1.a), t0, w) + t1 t1.a (1 - w)
    shader(15, &[Set(1)], &[
        T1, Alpha(1), OneMinus, Multiply, T0, W, Mix, MultiplyTint,
        T1, Alpha(1), Multiply, W, OneMinus, Multiply, Add,
        T0, MultiplyTint, WithAlpha,
    ]),
    // C mix(2 t0 t1 + t2 t2.a w, t0, t0.a), opaque
    shader(17, &[SphereMap, Set(1)], &[
        T0, T1, Multiply, Double, T2, Alpha(2), Multiply, W, Multiply, Add,
        T0, Alpha(0), Mix, MultiplyTint, Tint, WithAlpha,
    ]),
    // C 2 t2 mix(mix(t0, t1, t1.a), t0, w)
    shader(18, &[Set(1), Set(2)], &[
        T0, T1, Alpha(1), Mix, T0, W, Mix, T2, Multiply, Double, T0, WithAlpha, MultiplyTint,
    ]),
    // C mix(t0, 2 t0 t1, w)
    shader(19, &[Set(1)], &[T0, T0, T1, Multiply, Double, W, Mix, T0, WithAlpha, MultiplyTint]),
    // C 2 t2 mix(mix(t0, t1, t1.a), t0, t2.a)
    shader(20, &[Set(1), Set(2)], &[
        T0, T1, Alpha(1), Mix, T0, Alpha(2), Mix, T2, Multiply, Double, T0, WithAlpha, MultiplyTint,
    ]),
    // C mix(t2, t0, w)
    shader(PARALLAX, &[Set(1), Set(2)], &[T2, T0, W, Mix, T0, WithAlpha, MultiplyTint]),
    // C (t0 w0 + t1 w1 + t2 w2 + t3 w3), opaque
    shader(FOUR_LAYERS, &[Set(1), Set(2), Set(3)], &[
        T0, Weight(0), Multiply, T1, Weight(1), Multiply, Add, T2, Weight(2), Multiply, Add, T3, Weight(3), Multiply, Add,
        MultiplyTint, Tint, WithAlpha,
    ]),
];

impl Shader {
    /// Returns whether its textures are layers, of which it may leave some unnamed.
    pub fn is_layered(&self) -> bool {
        matches!(self.id, PARALLAX | FOUR_LAYERS)
    }

    /// Returns the third texel with which the shader gives the same result as with no third texture.
    pub fn neutral_third_texel(&self) -> [u8; 4] {
        // Shaders 18 and 20 multiply by twice the third texture, and the others add it.
        if matches!(self.id, 18 | 20) { [128, 128, 128, 0] } else { [0; 4] }
    }
}

/// Returns the shader with this id, if it has more than one texture.
pub fn multi_texture_shader(id: u32) -> Option<&'static Shader> {
    MULTI_TEXTURE_SHADERS.iter().find(|shader| shader.id == id)
}

/// Returns the number of textures that are drawn for a shader.
pub fn texture_count(id: u32) -> usize {
    1 + multi_texture_shader(id).map_or(0, |shader| shader.extra_uvs.len())
}

/// Says what is not drawn of a material's shader, in words that follow its name, or returns `None` if all of it is.
pub fn shortfall(material: &Material) -> Option<&'static str> {
    match material.shader {
        10 | 14 => Some("is a window on water, of which only the first texture was drawn"),
        PARALLAX => Some("was drawn without its parallax"),
        FOUR_LAYERS if material.has_layer_extras => Some("was drawn without its height maps and its reflection"),
        ..PARALLAX | FOUR_LAYERS => None,
        _ => Some("is not known, so only its first texture was drawn"),
    }
}

/// Returns whether a shader's result is opaque, whatever the alpha of its textures.
pub fn ignores_texture_alpha(id: u32) -> bool {
    matches!(id, 1..=5 | 13 | 17)
}
