//! Particles and ribbons. Like those of the [shared code](crate::common::effects), they depend on the time alone.

mod draw;
mod emitter;
mod life;
mod particle_cache;
mod particles;
mod ribbons;
mod shape;

pub use draw::EffectDraws;
pub use emitter::ParticleEmitter;
pub use particle_cache::ParticleCache;
pub use ribbons::RibbonEmitter;

use glam::{Mat3, Mat4, Vec2, Vec3};

use super::array::{M2Array, read_array};
use super::loaded::LoadedM2;
use super::pose::M2Pose;
use super::rules::{PARTICLES, RIBBONS};
use crate::assets::reader::Reader;
use crate::common::effects::{Budget, EmitterTransform, Quads};
use crate::formats::Setting;
use crate::formats::wow::blend::BlendMode;
use crate::scene::{Result, Rule, limits};

pub const EMITTERS: Setting<bool> = Setting::on_by_default("wow.emitters", "Whether particles and ribbons are drawn");
pub const SEED: Setting<Option<u64>> = Setting::whole_number("wow.seed", "Random seed for the particles");

/// An emitter, by its index in the model's list of its kind.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    Particles(usize),
    Ribbon(usize),
}

impl Source {
    /// Returns what `explain` and `--hide` call it.
    pub fn label(self) -> String {
        match self {
            Self::Particles(index) => format!("emitter {index}"),
            Self::Ribbon(index) => format!("ribbon {index}"),
        }
    }
}

/// What one emitter shows at one time, in model space.
pub struct Effect {
    pub source: Source,
    pub quads: Quads,
    /// One entry for each quad of a particle emitter.
    details: Vec<QuadDetails>,
    /// The place of the emitter, by which it is sorted.
    origin: Vec3,
    pub blend_mode: BlendMode,
    /// The rules that shaped it.
    rules: Vec<&'static Rule>,
}

/// What only the particles of later versions have.
#[derive(Clone, Copy)]
struct QuadDetails {
    /// The offsets of the second and third textures.
    scroll: [Vec2; 2],
    /// Texels whose alpha is below this are dropped.
    min_alpha: u8,
}

/// One copy of a model, as far as its effects differ from those of another.
#[derive(Clone, Copy)]
pub struct Instance {
    /// The [camera's axes](crate::common::billboard::camera_axes) in model space.
    pub camera: Mat3,
    /// A rotation, a translation and a uniform scale.
    pub world_from_model: Mat4,
    /// A number that gives it particles of its own.
    pub number: usize,
}

impl Instance {
    /// A model that stands alone, seen from the front.
    pub const ALONE: Self = Self { camera: Mat3::IDENTITY, world_from_model: Mat4::IDENTITY, number: 0 };
}

impl LoadedM2 {
    /// Returns the emitters that are drawn: particles first, then ribbons.
    pub fn emitters(&self) -> impl Iterator<Item = Source> + use<> {
        let count = |length: usize, rule| {
            if length > 0 && self.files.context.settings.get(&EMITTERS) && self.switches().is_on(rule) {
                length
            } else {
                0
            }
        };
        let particles = (0..count(self.document.particle_emitters.len(), &PARTICLES)).map(Source::Particles);
        particles.chain((0..count(self.document.ribbon_emitters.len(), &RIBBONS)).map(Source::Ribbon))
    }

    /// Returns the indices of the textures that the emitters use. They may be out of range.
    pub fn emitter_textures(&self) -> impl Iterator<Item = usize> {
        self.emitters().flat_map(|source| match source {
            Source::Particles(index) => self.document.particle_emitters[index].textures.clone(),
            Source::Ribbon(index) => {
                self.document.ribbon_emitters[index].passes.iter().map(|pass| pass.texture).collect()
            }
        })
    }
}

impl M2Pose<'_> {
    /// Builds the effects that have something to show.
    pub fn effects(&self, instance: &Instance) -> Vec<Effect> {
        let budget = Budget::shared_by(self.m2.emitters().count());
        let build = |source| match source {
            Source::Particles(index) => particles::build(self, instance, index, budget),
            Source::Ribbon(index) => Some(ribbons::build(self, instance, index, budget)),
        };
        self.m2.emitters().filter_map(build).filter(|effect| effect.quads.count() > 0).collect()
    }

    fn emitter_transform(&self, instance: &Instance, bone: usize, origin: Vec3, time: f64) -> EmitterTransform {
        let world_from_node = self.playback.bone_matrix(bone, time, &instance.camera);
        EmitterTransform { world_from_node, origin, scale: Vec3::ONE }
    }
}

/// Reads a list that belongs to an emitter. Many emitters may point to one list, so its length is limited.
fn read_list<'a, T>(
    reader: &mut Reader<'a>,
    what: &str,
    record_size: usize,
    read_record: impl Fn(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let field = *reader;
    let array = M2Array::read(reader)?;
    // A list that does not fit in the file is damaged, however long it claims to be.
    let fits = field.at(array.offset).records(array.count, record_size);
    fits.and_then(|_| limits::EMITTER_KEYS.check(array.count)).map_err(|error| error.context(what))?;
    read_array(field, what, record_size, read_record)
}
