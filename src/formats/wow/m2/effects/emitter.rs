//! The record of a particle emitter, in the layouts of all versions.

use bitflags::bitflags;
use glam::{Vec2, Vec3};

use super::life::{LifeCurve, Look, read_fraction};
use super::read_list;
use super::shape::{Shape, Spline};
use crate::assets::reader::Reader;
use crate::common::effects::Atlas;
use crate::formats::wow::blend::BlendMode;
use crate::formats::wow::m2::array::{M2Array, read_array};
use crate::formats::wow::m2::chunks::Chunks;
use crate::formats::wow::m2::track::Track;
use crate::formats::wow::m2::{LONG_EMITTERS, WRATH};
use crate::scene::Result;

bitflags! {
    #[derive(Clone, Copy, Debug)]
    pub struct EmitterFlags: u32 {
        const UNLIT = 0x1;
        /// The head's x axis points against the motion.
        const ALONG_MOTION = 0x4;
        const UNFOGGED = 0x8;
        /// Particles live in the emitter's frame, instead of being placed once at birth.
        const RIDES_BONE = 0x10;
        /// The scale of the bone and of the placement applies to the size too.
        const INHERITS_SCALE = 0x20;
        const INHERITS_VELOCITY = 0x40;
        /// A sphere's particle dies once it moves away from the centre.
        const DIES_OUTBOUND = 0x80;
        const EMITS_UPWARDS = 0x100;
        /// Half the particles spin the other way.
        const SPINS_BOTH_WAYS = 0x200;
        /// A tail does not reach back beyond the birth.
        const TAIL_GROWS = 0x400;
        /// The head lies in the emitter's xy plane.
        const FLAT = 0x1000;
        const BORN_ON_GROUND = 0x2000;
        /// Particles follow a share of the emitter's travel.
        const FOLLOWS = 0x4000;
        const BURSTS = 0x8000;
        const RANDOM_CELL = 0x1_0000;
        const HEAD = 0x2_0000;
        const TAIL = 0x4_0000;
        const SIZES_VARY_APART = 0x8_0000;
        const REFRACTS = 0x10_0000;
        const PACKED_GRAVITY = 0x80_0000;
        const THREE_TEXTURES = 0x1000_0000;
        const THIRD_TEXTURE_TINTS = 0x4000_0000;
    }
}

/// A value that differs between particles.
#[derive(Clone, Copy, Debug, Default)]
pub struct Varied<T> {
    pub middle: T,
    /// The greatest random change, either way.
    pub range: T,
}

#[derive(Debug)]
pub struct ParticleEmitter {
    /// The flags as later versions mean them, whatever the file's version.
    pub flags: EmitterFlags,
    /// The position in model space, at rest.
    pub position: Vec3,
    pub bone: usize,
    /// One or three indices into the model's textures.
    pub textures: Vec<usize>,
    pub emits_models: bool,
    pub blend_mode: BlendMode,
    pub shape: Shape,
    pub priority: i16,
    pub atlas: Atlas,
    pub tracks: EmitterTracks,
    pub look: Look,
    /// The length of a tail, in seconds of travel.
    pub tail_seconds: f32,
    pub twinkle: Twinkle,
    pub inherited_velocity: f32,
    pub drag: f32,
    /// The angle of a head at birth, in radians.
    pub angle: Varied<f32>,
    /// The speed at which a head turns, in radians per second.
    pub spin: Varied<f32>,
    pub wind: Vec3,
    pub follow: Follow,
    pub is_emitting: Track,
    /// The scales of the second and third textures.
    pub scroll_scales: [f32; 2],
    /// The speeds of the second and third textures, in texture widths per second.
    pub scroll_speeds: Varied<[Vec2; 2]>,
    pub extension: Option<Extension>,
    /// The id of the section that it is shown with.
    pub geoset_id: u16,
}

#[derive(Debug)]
pub struct EmitterTracks {
    pub speed: Track,
    /// The greatest random change of the speed, as a fraction of it.
    pub speed_variation: Track,
    pub vertical_range: Track,
    pub horizontal_range: Track,
    pub gravity: Track,
    /// The life span in seconds.
    pub life: Track,
    /// The greatest random change of the life span, in seconds.
    pub life_variation: f32,
    pub rate: Track,
    pub length: Track,
    pub width: Track,
    /// If it is above 0, particles fly away from this height on the emitter's z axis.
    pub z_source: Track,
}

/// A flicker of a particle's size and visibility.
#[derive(Clone, Copy, Debug)]
pub struct Twinkle {
    /// The number of changes per second.
    pub speed: f32,
    /// The share of the time for which a particle is visible.
    pub share: f32,
    pub min_scale: f32,
    pub max_scale: f32,
}

/// The share of its emitter's travel that a particle follows, at two speeds of the emitter.
#[derive(Clone, Copy, Debug)]
pub struct Follow {
    speeds: [f32; 2],
    shares: [f32; 2],
}

/// An entry of the `EXP2` chunk.
#[derive(Debug)]
pub struct Extension {
    /// It replaces the track of that name.
    pub z_source: f32,
    pub colour_factor: f32,
    pub alpha_factor: f32,
    /// The alpha below which texels are dropped.
    pub min_alpha: LifeCurve<f32>,
}

impl ParticleEmitter {
    pub fn record_size(version: u32, model_flags: u32) -> usize {
        const HAS_LONG_EMITTERS: u32 = 0x200;
        match version {
            ..WRATH => 504,
            WRATH..LONG_EMITTERS if model_flags & HAS_LONG_EMITTERS == 0 => 476,
            _ => 492,
        }
    }

    pub fn read(reader: &mut Reader<'_>, version: u32, record_size: usize) -> Result<Self> {
        const TUMBLE_BYTES: usize = 24;
        let end = reader.offset() + record_size;
        let is_old = version < WRATH;
        let _id = reader.i32()?;
        let mut flags = EmitterFlags::from_bits_truncate(reader.u32()?);
        let position = reader.floats()?.into();
        let bone = reader.u16()?.into();
        let texture = usize::from(reader.u16()?);
        // An empty name may be stored as a lone NUL.
        let emits_models = [M2Array::read(reader)?, M2Array::read(reader)?].iter().any(|name| name.count > 1);
        // The blend mode and the shape shrank from two bytes to one, and converted files have either layout.
        let [blend_mode, short_shape, long_shape, _] = reader.array()?;
        let head_or_tail = reader.array::<2>()?;
        let priority = reader.i16()?;
        let atlas = read_atlas(reader)?;
        let tracks = EmitterTracks::read(reader, version)?;
        let look = if is_old { Look::read_three_keys(reader)? } else { Look::read_curves(reader)? };
        let tail_seconds = reader.float()?;
        let twinkle = Twinkle::read(reader, version)?;
        let [inherited_velocity, drag] = reader.floats()?;
        let [angle, spin] = if is_old {
            [Varied::default(), Varied { middle: reader.float()?, range: 0.0 }]
        } else {
            [reader.floats()?, reader.floats()?].map(|[middle, range]| Varied { middle, range })
        };
        reader.skip(TUMBLE_BYTES)?;
        let wind = reader.floats()?.into();
        let _wind_time = reader.float()?;
        let follow = Follow::read(reader)?;
        let controls = read_list(reader, "a spline", 12, |reader| reader.floats().map(Vec3::from))?;
        let is_emitting = Track::read(reader, version)?;
        let mut scroll_speeds = Varied::default();
        if reader.offset() < end {
            scroll_speeds = Varied { middle: read_scroll_speeds(reader)?, range: read_scroll_speeds(reader)? };
        }

        if is_old {
            let [kind, _] = head_or_tail;
            flags.set(EmitterFlags::HEAD, kind != 1);
            flags.set(EmitterFlags::TAIL, kind == 1 || kind == 2);
            flags.set(EmitterFlags::SPINS_BOTH_WAYS, spin.middle < 0.0);
            flags -= EmitterFlags::PACKED_GRAVITY;
        } else if !flags.contains(EmitterFlags::TAIL) {
            flags |= EmitterFlags::HEAD;
        }
        if version <= WRATH {
            // Converters leave these bits set, and the clients of these versions ignore them.
            flags -= EmitterFlags::REFRACTS | EmitterFlags::THREE_TEXTURES;
        }
        let shape = match if short_shape == 0 { long_shape } else { short_shape } {
            2 => Shape::Sphere { emits_upwards: flags.contains(EmitterFlags::EMITS_UPWARDS) },
            3 => Shape::Spline { spline: Spline::new(&controls), may_rest: is_old },
            _ => Shape::Plane,
        };
        let has_three_textures = flags.contains(EmitterFlags::THREE_TEXTURES);
        Ok(Self {
            flags,
            position,
            bone,
            textures: if has_three_textures {
                [0, 5, 10].map(|shift| texture >> shift & 31).into()
            } else {
                vec![texture]
            },
            emits_models,
            blend_mode: BlendMode::from_m2(blend_mode.into()),
            shape,
            priority,
            atlas,
            tracks,
            look,
            tail_seconds,
            twinkle,
            inherited_velocity,
            drag,
            angle,
            spin,
            wind,
            follow,
            is_emitting,
            scroll_scales: head_or_tail.map(|byte| f32::from(byte) / 32.0),
            scroll_speeds,
            extension: None,
            geoset_id: 0,
        })
    }

    /// Adds what the chunks of later versions say about a model's emitters.
    pub fn extend_all(emitters: &mut [Self], chunks: Chunks<'_>) -> Result<()> {
        const EXTENSION_BYTES: usize = 28;
        if let Some(chunk) = chunks.find(b"PGD1") {
            let ids = read_array(Reader::new(chunk), "the PGD1 chunk", 2, Reader::u16)?;
            emitters.iter_mut().zip(ids).for_each(|(emitter, id)| emitter.geoset_id = id);
        }
        if let Some(chunk) = chunks.find(b"EXP2") {
            let records = read_array(Reader::new(chunk), "the EXP2 chunk", EXTENSION_BYTES, |record| Ok(*record))?;
            for (emitter, mut record) in emitters.iter_mut().zip(records) {
                let [z_source, colour_factor, alpha_factor] = record.floats()?;
                let min_alpha = LifeCurve::read(&mut record, 2, read_fraction)?;
                emitter.extension = Some(Extension { z_source, colour_factor, alpha_factor, min_alpha });
            }
        }
        Ok(())
    }
}

impl EmitterTracks {
    fn read(reader: &mut Reader<'_>, version: u32) -> Result<Self> {
        let track = |reader: &mut Reader<'_>| Track::read(reader, version);
        let variation = |reader: &mut Reader<'_>| if version < WRATH { Ok(0.0) } else { reader.float() };
        let speed = track(reader)?;
        let speed_variation = track(reader)?;
        let vertical_range = track(reader)?;
        let horizontal_range = track(reader)?;
        let gravity = track(reader)?;
        let life = track(reader)?;
        let life_variation = variation(reader)?;
        let rate = track(reader)?;
        // The game draws this anew for each frame, so it averages out.
        let _rate_variation = variation(reader)?;
        Ok(Self {
            speed,
            speed_variation,
            vertical_range,
            horizontal_range,
            gravity,
            life,
            life_variation,
            rate,
            length: track(reader)?,
            width: track(reader)?,
            z_source: track(reader)?,
        })
    }
}

impl Twinkle {
    fn read(reader: &mut Reader<'_>, version: u32) -> Result<Self> {
        let [speed, share, min_scale, max_scale] = reader.floats()?;
        let is_unscaled = min_scale == max_scale && (version < WRATH || min_scale == 0.0);
        let [min_scale, max_scale] = if is_unscaled { [1.0; 2] } else { [min_scale, max_scale] };
        // A share of 0 would hide every particle for good, so it is taken for a field that was left unset.
        Ok(Self { speed, share: if share > 0.0 { share } else { 1.0 }, min_scale, max_scale })
    }
}

impl Follow {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let [first_speed, first_share, second_speed, second_share] = reader.floats()?;
        Ok(Self { speeds: [first_speed, second_speed], shares: [first_share, second_share] })
    }

    pub fn share_at(self, speed: f32) -> f32 {
        let Self { speeds, shares } = self;
        let slope = if speeds[0] == speeds[1] { 0.0 } else { (shares[1] - shares[0]) / (speeds[1] - speeds[0]) };
        (shares[0] + slope * (speed - speeds[0])).clamp(0.0, 1.0)
    }
}

/// Reads the rows and columns of a texture. Unless both are powers of two, the texture is one cell.
pub fn read_atlas(reader: &mut Reader<'_>) -> Result<Atlas> {
    let atlas = Atlas { rows: reader.u16()?.into(), columns: reader.u16()?.into() };
    Ok(if atlas.rows.is_power_of_two() && atlas.columns.is_power_of_two() { atlas } else { Atlas::WHOLE })
}

/// Reads two vectors whose components have a sign bit, six whole bits and nine fractional ones.
fn read_scroll_speeds(reader: &mut Reader<'_>) -> Result<[Vec2; 2]> {
    let mut component = || {
        let bits = reader.u16()?;
        Result::Ok(f32::from(bits & 0x7FFF) / if bits & 0x8000 == 0 { 512.0 } else { -512.0 })
    };
    Ok([Vec2::new(component()?, component()?), Vec2::new(component()?, component()?)])
}
