//! What an MDX or MDL file says. Colours are red, green, blue, and every number is finite.

use glam::{Vec2, Vec3, Vec4};

use super::track::Track;

#[derive(Debug, Default)]
pub struct Document {
    pub version: u32,
    pub name: String,
    pub sequences: Vec<Sequence>,
    /// Their lengths in milliseconds.
    pub global_sequences: Vec<f64>,
    pub bitmaps: Vec<Bitmap>,
    pub materials: Vec<Material>,
    pub texture_animations: Vec<Transform>,
    pub geosets: Vec<Geoset>,
    pub geoset_animations: Vec<GeosetAnimation>,
    pub nodes: Vec<Node>,
    /// By object id.
    pub pivots: Vec<Vec3>,
    pub cameras: Vec<Camera>,
}

#[derive(Debug, Default)]
pub struct Sequence {
    pub name: String,
    /// On the shared timeline, in milliseconds.
    pub window: [f64; 2],
    pub looping: bool,
    pub rarity: f32,
}

#[derive(Debug, Default)]
pub struct Bitmap {
    pub path: String,
    pub replaceable: u32,
    pub wrap: [bool; 2],
}

#[derive(Debug, Default)]
pub struct Material {
    pub priority: i32,
    pub layers: Vec<Layer>,
}

/// In the order in which blended layers are drawn.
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
    /// Particles only: blends what passes the alpha test.
    AlphaKey,
}

impl FilterMode {
    /// As MDX numbers them for layers, and for emitters.
    pub const OF_LAYERS: [Self; 7] =
        [Self::None, Self::Transparent, Self::Blend, Self::Additive, Self::AddAlpha, Self::Modulate, Self::Modulate2x];
    pub const OF_EMITTERS: [Self; 5] = [Self::Blend, Self::Additive, Self::Modulate, Self::Modulate2x, Self::AlphaKey];
}

pub mod layer_flag {
    pub const UNSHADED: u32 = 0x1 | 0x100;
    pub const SPHERE_MAP: u32 = 0x2;
    pub const TWO_SIDED: u32 = 0x10;
    pub const NO_DEPTH_TEST: u32 = 0x40;
    pub const NO_DEPTH_SET: u32 = 0x80;
}

#[derive(Debug, Default)]
pub struct Layer {
    pub mode: FilterMode,
    pub flags: u32,
    /// Colour, and for a Reforged layer also normals, occlusion with team mask, and emission.
    pub textures: [Option<Track>; 4],
    pub is_hd: bool,
    pub texture_animation: Option<usize>,
    pub coordinate_set: usize,
    pub alpha: Track,
    pub emissive_gain: Track,
}

impl Material {
    /// Up to version 1000, the layers of a Reforged material are the textures of one.
    pub fn merge_hd_layers(&mut self, two_sided: bool) {
        let mut layers = std::mem::take(&mut self.layers).into_iter();
        self.layers.extend(layers.next().map(|mut first| {
            first.textures[1..].iter_mut().zip(layers).for_each(|(slot, mut layer)| *slot = layer.textures[0].take());
            Layer { is_hd: true, flags: first.flags | if two_sided { layer_flag::TWO_SIDED } else { 0 }, ..first }
        }));
    }
}

#[derive(Debug, Default)]
pub struct Transform {
    pub translation: Track,
    pub rotation: Track,
    pub scale: Track,
}

#[derive(Debug, Default)]
pub struct Geoset {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec4>,
    pub coordinate_sets: Vec<Vec<Vec2>>,
    pub indices: Vec<u32>,
    /// For each vertex, its group.
    pub vertex_groups: Vec<u32>,
    /// The object ids whose matrices each group averages.
    pub groups: Vec<Vec<u32>>,
    /// For each vertex, four object ids and four weights out of 255.
    pub skin: Vec<[u16; 8]>,
    pub material: usize,
    pub level_of_detail: i32,
    /// Where it stands in the file.
    pub offset: usize,
}

#[derive(Debug, Default)]
pub struct GeosetAnimation {
    pub geoset: usize,
    pub alpha: Track,
    pub colour: Option<Track>,
}

pub mod node_flag {
    pub const OWN_TRANSLATION: u32 = 0x1;
    pub const OWN_SCALE: u32 = 0x2;
    pub const OWN_ROTATION: u32 = 0x4;
    pub const BILLBOARDED: u32 = 0x8;
    pub const LOCK_X: u32 = 0x10;
    pub const LOCK_Y: u32 = 0x20;
    pub const LOCK_Z: u32 = 0x40;
    pub const FAR_TO_NEAR: u32 = 0x1_0000;
    pub const LINE_EMITTER: u32 = 0x2_0000;
    pub const MODEL_SPACE: u32 = 0x8_0000;
    pub const XY_QUAD: u32 = 0x10_0000;
}

#[derive(Debug, Default)]
pub struct Node {
    pub name: String,
    pub object_id: u32,
    pub parent_id: Option<u32>,
    pub flags: u32,
    pub transform: Transform,
    pub visibility: Track,
    pub role: Role,
    pub offset: usize,
}

#[derive(Debug, Default)]
pub enum Role {
    /// Also a helper.
    Bone,
    Attachment,
    Light(Box<Light>),
    Emitter(Box<Emitter>),
    Ribbon(Box<Ribbon>),
    Collision(Collision),
    /// Events, and emitters of other models or of PopcornFX.
    #[default]
    Undrawn,
}

#[derive(Debug)]
pub enum Collision {
    Box([Vec3; 2]),
    Sphere(Vec3, f32),
}

#[derive(Debug, Default)]
pub struct Light {
    /// 0 omnidirectional, 1 directional, 2 ambient.
    pub kind: u32,
    pub attenuation_start: Track,
    pub attenuation_end: Track,
    pub colour: Track,
    pub intensity: Track,
    pub ambient_colour: Track,
    pub ambient_intensity: Track,
}

#[derive(Debug, Default)]
pub struct Emitter {
    pub speed: Track,
    pub variation: Track,
    /// In degrees.
    pub latitude: Track,
    pub gravity: Track,
    pub rate: Track,
    pub length: Track,
    pub width: Track,
    /// In seconds.
    pub life_span: f32,
    pub mode: FilterMode,
    /// Rows and columns.
    pub atlas: [u32; 2],
    pub has_head: bool,
    pub has_tail: bool,
    pub tail_length: f32,
    /// The share of its life at which a particle has the middle look.
    pub middle: f32,
    /// At birth, in the middle and at death.
    pub colours: [Vec4; 3],
    pub scales: [f32; 3],
    /// First cell, last cell and repeats: for the head before and after the middle, then for the tail.
    pub cells: [[u32; 3]; 4],
    pub bitmap: usize,
    pub replaceable: u32,
    pub squirts: bool,
    pub priority: i32,
}

#[derive(Debug, Default)]
pub struct Ribbon {
    pub above: Track,
    pub below: Track,
    pub alpha: Track,
    pub colour: Track,
    pub cell: Track,
    pub life_span: f32,
    pub rate: f32,
    pub atlas: [u32; 2],
    pub material: usize,
    pub gravity: f32,
}

#[derive(Debug, Default)]
pub struct Camera {
    pub eye: Vec3,
    pub target: Vec3,
    /// In radians.
    pub field_of_view: f32,
    pub near: f32,
    pub far: f32,
    pub eye_moves: Track,
    pub target_moves: Track,
    pub roll: Track,
}
