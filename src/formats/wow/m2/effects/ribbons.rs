//! The record of a ribbon emitter, and its connection to the shared code for ribbons.

use glam::{Vec2, Vec3, Vec4};

use super::{Effect, Instance, Source, read_list};
use crate::assets::reader::Reader;
use crate::common::effects::{self as shared, *};
use crate::formats::wow::blend::BlendMode;
use crate::formats::wow::m2::WRATH;
use crate::formats::wow::m2::pose::M2Pose;
use crate::formats::wow::m2::rules::RIBBONS;
use crate::formats::wow::m2::track::Track;
use crate::scene::{Result, limits};

#[derive(Debug)]
pub struct RibbonEmitter {
    bone: usize,
    /// The position in model space, at rest.
    position: Vec3,
    pub passes: Vec<RibbonPass>,
    colour: Track,
    alpha: Track,
    height_above: Track,
    height_below: Track,
    edges_per_second: f32,
    /// The life span of an edge, in seconds.
    life: f32,
    /// An edge rises by this times the square of its age.
    gravity: f32,
    atlas: Atlas,
    cell: Track,
    is_visible: Track,
    pub priority: i16,
}

/// One draw of a ribbon. Both fields are indices into the model's lists, and may be out of range.
#[derive(Clone, Copy, Debug)]
pub struct RibbonPass {
    pub texture: usize,
    pub material: usize,
}

impl RibbonEmitter {
    pub fn record_size(version: u32) -> usize {
        if version < WRATH { 220 } else { 176 }
    }

    pub fn read(reader: &mut Reader<'_>, version: u32) -> Result<Self> {
        let read_index = |reader: &mut Reader<'_>| reader.u16().map(usize::from);
        let _id = reader.i32()?;
        let bone = read_index(&mut reader.section(4)?)?;
        let position = reader.floats()?.into();
        let textures = read_list(reader, "a ribbon's textures", 2, read_index)?;
        let materials = read_list(reader, "a ribbon's materials", 2, read_index)?;
        limits::LAYERS.check(materials.len())?;
        let passes = textures.into_iter().zip(materials).map(|(texture, material)| RibbonPass { texture, material });
        Ok(Self {
            bone,
            position,
            passes: passes.collect(),
            colour: Track::read(reader, version)?,
            alpha: Track::read(reader, version)?,
            height_above: Track::read(reader, version)?,
            height_below: Track::read(reader, version)?,
            edges_per_second: reader.float()?,
            life: reader.float()?,
            gravity: reader.float()?,
            atlas: Atlas { rows: reader.u16()?.into(), columns: reader.u16()?.into() },
            cell: Track::read(reader, version)?,
            is_visible: Track::read(reader, version)?,
            priority: if version < WRATH { 0 } else { reader.i16()? },
        })
    }
}

/// A ribbon emitter of one instance of a posed model.
struct Trail<'a> {
    pose: &'a M2Pose<'a>,
    instance: &'a Instance,
    emitter: &'a RibbonEmitter,
}

impl Emitter for Trail<'_> {
    fn is_emitting(&self, time: f64) -> bool {
        self.emitter.is_visible.is_on(&self.pose.playback.clock(time))
    }

    fn transform(&self, time: f64) -> EmitterTransform {
        self.pose.emitter_transform(self.instance, self.emitter.bone, self.emitter.position, time)
    }
}

impl shared::RibbonEmitter for Trail<'_> {
    fn heights(&self, time: f64) -> RibbonHeights {
        let height = |track: &Track| track.scalar(&self.pose.playback.clock(time)).unwrap_or(0.0);
        RibbonHeights { above: height(&self.emitter.height_above), below: height(&self.emitter.height_below) }
    }

    fn colour(&self, birth: f64) -> Vec4 {
        let clock = &self.pose.playback.clock(birth);
        self.emitter.colour.vector(clock).unwrap_or(Vec3::ONE).extend(self.emitter.alpha.alpha(clock))
    }
}

pub fn build(pose: &M2Pose<'_>, instance: &Instance, index: usize, budget: Budget) -> Effect {
    const MIN_LIFE: f32 = 0.25;
    let emitter = &pose.m2.document.ribbon_emitters[index];
    let trail = Trail { pose, instance, emitter };
    let UvRect { min, max } = emitter.atlas.cell(emitter.cell.index(&pose.clock).into());
    let ribbon = Ribbon {
        life_span: emitter.life.max(MIN_LIFE),
        rate: emitter.edges_per_second.ceil(),
        gravity: -2.0 * emitter.gravity,
        // The top of the texture is at the lower edge.
        uvs: UvRect { min: Vec2::new(min.x, max.y), max: Vec2::new(max.x, min.y) },
    };
    let EmitterTransform { world_from_node, origin, .. } = trail.transform(pose.time);
    let first_material = emitter.passes.first().map(|pass| pose.material(pass.material));
    Effect {
        source: Source::Ribbon(index),
        quads: ribbon.quads(&trail, pose.playback.timeline, budget, pose.time),
        details: Vec::new(),
        origin: world_from_node.transform_point3(origin),
        blend_mode: BlendMode::from_m2(first_material.unwrap_or_default().blend_mode),
        rules: vec![&RIBBONS],
    }
}
