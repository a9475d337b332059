//! The contents of an MDX or MDL file. Colours are in RGB order, and every number is finite.

use bitflags::bitflags;
use glam::{Vec2, Vec3, Vec4};

use super::track::{Interval, Track};
use crate::common::effects::{Atlas, LifeCurve};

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
    pub path: String,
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

bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub struct NodeFlags: u32 {
        const DONT_INHERIT_TRANSLATION = 0x1;
        const DONT_INHERIT_SCALING = 0x2;
        const DONT_INHERIT_ROTATION = 0x4;
        const BILLBOARDED = 0x8;
        const BILLBOARDED_LOCK_X = 0x10;
        const BILLBOARDED_LOCK_Y = 0x20;
        const BILLBOARDED_LOCK_Z = 0x40;
        const SORT_PRIMS_FAR_Z = 0x1_0000;
        const LINE_EMITTER = 0x2_0000;
        const MODEL_SPACE = 0x8_0000;
        const XY_QUAD = 0x10_0000;

        /// The three flags that stop inheritance.
        const ANY_DONT_INHERIT = 0x7;
        /// The four kinds of billboard.
        const ANY_BILLBOARD = 0x78;
    }
}

/// An object in the model's hierarchy, such as a bone, light or emitter.
#[derive(Debug, Default)]
pub struct Node {
    pub name: String,
    pub object_id: u32,
    pub parent_id: Option<u32>,
    pub flags: NodeFlags,
    pub transform: TransformTracks,
    pub visibility: Track,
    pub kind: NodeKind,
    /// The position in the file, for warnings.
    pub offset: usize,
}

#[derive(Debug, Default)]
pub enum NodeKind {
    /// A bone or a helper.
    Bone,
    Attachment,
    Light(Box<Light>),
    ParticleEmitter2(Box<ParticleEmitter2>),
    RibbonEmitter(Box<RibbonEmitter>),
    CollisionShape(CollisionShape),
    /// An event object, or an emitter of models or of PopcornFX effects. These are not drawn.
    #[default]
    Other,
}

#[derive(Debug)]
pub enum CollisionShape {
    /// A box with these opposite corners. Planes and cylinders are also read as boxes.
    Box([Vec3; 2]),
    Sphere {
        centre: Vec3,
        radius: f32,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum LightKind {
    Omnidirectional,
    Directional,
    Ambient,
}

#[derive(Debug)]
pub struct Light {
    pub kind: LightKind,
    pub attenuation_start: Track,
    pub attenuation_end: Track,
    pub colour: Track,
    pub intensity: Track,
    pub ambient_colour: Track,
    pub ambient_intensity: Track,
}

/// An emitter of textured quads.
#[derive(Debug)]
pub struct ParticleEmitter2 {
    pub speed: Track,
    /// The greatest random change of the speed, as a fraction of it.
    pub variation: Track,
    /// The half angle of the emission cone, in degrees.
    pub latitude: Track,
    pub gravity: Track,
    pub emission_rate: Track,
    pub length: Track,
    pub width: Track,
    /// The life span in seconds.
    pub life_span: f32,
    pub filter_mode: FilterMode,
    pub atlas: Atlas,
    pub has_head: bool,
    pub has_tail: bool,
    pub tail_length: f32,
    pub life_curve: LifeCurve,
    /// The index of a bitmap.
    pub texture_id: usize,
    pub replaceable_id: u32,
    /// Each key of the emission rate is a burst of that many particles.
    pub squirt: bool,
    pub priority_plane: i32,
}

/// An emitter of a strip that trails behind its node.
#[derive(Debug)]
pub struct RibbonEmitter {
    pub height_above: Track,
    pub height_below: Track,
    pub alpha: Track,
    pub colour: Track,
    /// The index of a cell of the atlas.
    pub texture_slot: Track,
    /// The life span in seconds.
    pub life_span: f32,
    pub emission_rate: f32,
    pub atlas: Atlas,
    pub material: usize,
    pub gravity: f32,
}

#[derive(Debug, Default)]
pub struct Camera {
    pub position: Vec3,
    pub target: Vec3,
    /// The field of view in radians.
    pub field_of_view: f32,
    pub near: f32,
    pub far: f32,
    pub translation: Track,
    pub target_translation: Track,
    pub roll: Track,
}
