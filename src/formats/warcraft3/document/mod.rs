//! The contents of an MDX or MDL file. Colours are in RGB order, and every number is finite.

mod nodes;

use bitflags::bitflags;
use glam::{Vec2, Vec3, Vec4};

use super::track::{Interval, Track};
pub use nodes::*;

/// A parsed model. Its indices have not been checked.
#[derive(Debug, Default)]
pub struct Document {
    pub version: u32,
    pub name: String,
    pub sequences: Vec<Sequence>,
    /// The duration of each global sequence, in milliseconds.
    pub global_sequences: Vec<f64>,
    pub bitmaps: Vec<Bitmap>,
    pub materials: Vec<Material>,
    pub texture_animations: Vec<TransformTracks>,
    pub geosets: Vec<Geoset>,
    pub geoset_animations: Vec<GeosetAnimation>,
    pub nodes: Vec<Node>,
    /// The pivot point of each node, indexed by object id.
    pub pivots: Vec<Vec3>,
    pub cameras: Vec<Camera>,
}

impl Document {
    /// The version of the original game, which is assumed if a file gives none.
    pub const CLASSIC_VERSION: u32 = 800;
}

/// An animation clip.
#[derive(Debug, Default)]
pub struct Sequence {
    pub name: String,
    /// The part of the shared timeline that it plays.
    pub interval: Interval,
    pub looping: bool,
    /// A higher rarity makes the game choose it less often than other sequences of the same name.
    pub rarity: f32,
}

/// An entry of the model's texture list.
#[derive(Debug, Default)]
pub struct Bitmap {
    /// The path, in the code page of the author's system.
    pub path: Vec<u8>,
    /// The id of a texture that the game supplies, such as the team colour, or 0.
    pub replaceable_id: u32,
    /// Whether the texture repeats in u and in v.
    pub wrap: [bool; 2],
}

#[derive(Debug, Default)]
pub struct Material {
    /// Blended layers of a lower priority plane are drawn first.
    pub priority_plane: i32,
    pub layers: Vec<Layer>,
}

impl Material {
    /// Merges the layers into one. Up to version 1000, each layer of an HD material holds one texture of one surface.
    pub fn merge_hd_layers(&mut self, is_two_sided: bool) {
        let mut layers = std::mem::take(&mut self.layers).into_iter();
        let Some(mut merged) = layers.next() else { return };
        for (slot, mut layer) in merged.texture_ids[1..].iter_mut().zip(layers) {
            *slot = layer.texture_ids[0].take();
        }
        merged.is_hd = true;
        if is_two_sided {
            merged.flags |= LayerFlags::TWO_SIDED;
        }
        self.layers.push(merged);
    }
}

/// A blend mode. Blended layers are drawn in the order of the variants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum FilterMode {
    #[default]
    None,
    Transparent,
    Blend,
    Additive,
    AddAlpha,
    Modulate,
    Modulate2x,
    /// Blends what passes the alpha test. Only particles have this mode.
    AlphaKey,
}

impl FilterMode {
    /// The modes of layers, as MDX numbers them.
    pub const OF_LAYERS: [Self; 7] =
        [Self::None, Self::Transparent, Self::Blend, Self::Additive, Self::AddAlpha, Self::Modulate, Self::Modulate2x];
    /// The modes of particle emitters, as MDX numbers them.
    pub const OF_EMITTERS: [Self; 5] = [Self::Blend, Self::Additive, Self::Modulate, Self::Modulate2x, Self::AlphaKey];

    /// Returns the mode's keyword in MDL, which `explain` also shows.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::None => "None",
            Self::Transparent => "Transparent",
            Self::Blend => "Blend",
            Self::Additive => "Additive",
            Self::AddAlpha => "AddAlpha",
            Self::Modulate => "Modulate",
            Self::Modulate2x => "Modulate2x",
            Self::AlphaKey => "AlphaKey",
        }
    }

    /// Returns whether the mode mixes with what is behind it, instead of replacing it.
    pub fn is_blended(self) -> bool {
        !matches!(self, Self::None | Self::Transparent)
    }

    pub fn is_additive(self) -> bool {
        matches!(self, Self::Additive | Self::AddAlpha)
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub struct LayerFlags: u32 {
        const UNSHADED = 0x1;
        const SPHERE_ENV_MAP = 0x2;
        const TWO_SIDED = 0x10;
        const NO_DEPTH_TEST = 0x40;
        const NO_DEPTH_SET = 0x80;
        /// Treated like `UNSHADED`.
        const UNLIT = 0x100;
    }
}

/// One pass of a material.
#[derive(Debug, Default)]
pub struct Layer {
    pub filter_mode: FilterMode,
    pub flags: LayerFlags,
    /// The bitmap index of the diffuse texture and, in an HD layer, of the normal, ORM and emissive textures.
    pub texture_ids: [Option<Track>; 4],
    /// The layer uses the HD shader of Reforged.
    pub is_hd: bool,
    pub texture_animation: Option<usize>,
    /// The index of the geoset's UV set.
    pub coord_id: usize,
    pub alpha: Track,
    pub emissive_gain: Track,
}

/// Returns whether a shader name, such as `Shader_HD_DefaultUnit`, is that of an HD shader.
pub fn is_hd_shader_name(name: &str) -> bool {
    name.contains("_HD_")
}

/// Returns whether a shader id is that of the HD shader or the HD crystal shader.
pub fn is_hd_shader_id(id: usize) -> bool {
    matches!(id, 1 | 24)
}

/// The animated transform of a node or a texture.
#[derive(Debug, Default)]
pub struct TransformTracks {
    pub translation: Track,
    pub rotation: Track,
    pub scaling: Track,
}

impl TransformTracks {
    pub fn tracks(&self) -> [&Track; 3] {
        [&self.translation, &self.rotation, &self.scaling]
    }
}

/// A mesh with one material.
#[derive(Debug, Default)]
pub struct Geoset {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec4>,
    pub uv_sets: Vec<Vec<Vec2>>,
    pub indices: Vec<u32>,
    /// The index of each vertex's matrix group.
    pub vertex_groups: Vec<u32>,
    /// For each group, the object ids of the nodes whose matrices it averages.
    pub matrix_groups: Vec<Vec<u32>>,
    /// The weights of each vertex. If there are any, they replace the matrix groups.
    pub skin_weights: Vec<SkinWeights>,
    pub material: usize,
    pub lod: i32,
    /// The position in the file, for warnings.
    pub offset: usize,
}

/// The bones of one vertex of a Reforged geoset.
#[derive(Clone, Copy, Debug, Default)]
pub struct SkinWeights {
    pub object_ids: [u16; 4],
    /// The weights, where 255 stands for 1.
    pub weights: [u16; 4],
}

impl From<[u16; 8]> for SkinWeights {
    fn from(row: [u16; 8]) -> Self {
        Self { object_ids: std::array::from_fn(|i| row[i]), weights: std::array::from_fn(|i| row[4 + i]) }
    }
}

/// The animated alpha and colour of a geoset.
#[derive(Debug, Default)]
pub struct GeosetAnimation {
    pub geoset: usize,
    pub alpha: Track,
    pub colour: Option<Track>,
}
