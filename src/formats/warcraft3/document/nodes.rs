//! The nodes of a model, and its cameras.

use bitflags::bitflags;
use glam::Vec3;

use super::{FilterMode, TransformTracks};
use crate::common::effects::Atlas;
use crate::formats::warcraft3::particles::LifeCurve;
use crate::formats::warcraft3::track::Track;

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

impl Node {
    /// Returns what `explain` calls the draws of an emitter, or `None` for a node that draws nothing.
    pub fn effect_label(&self) -> Option<String> {
        match self.kind {
            NodeKind::ParticleEmitter2(_) => Some(format!("emitter {}", self.name)),
            NodeKind::RibbonEmitter(_) => Some(format!("ribbon {}", self.name)),
            _ => None,
        }
    }
}
