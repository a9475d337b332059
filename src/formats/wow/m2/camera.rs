//! The camera through which the game shows a model's portrait.

use glam::Vec3;

use super::CATACLYSM;
use super::array::read_array;
use super::track::{Clock, Track};
use crate::assets::reader::Reader;
use crate::scene::{Camera, CameraMotion, Result};

#[derive(Clone, Copy, Debug)]
pub struct CameraRecord {
    /// It is neither for a portrait nor for a whole figure.
    pub is_for_scene: bool,
    /// The diagonal field of view in radians, which later versions animate instead.
    field_of_view: f32,
    field_of_view_track: Track,
    near: f32,
    far: f32,
    eye: MovingPoint,
    target: MovingPoint,
}

#[derive(Clone, Copy, Debug)]
struct MovingPoint {
    offset: Track,
    base: Vec3,
}

impl MovingPoint {
    fn read(reader: &mut Reader<'_>, version: u32) -> Result<Self> {
        Ok(Self { offset: Track::read(reader, version)?, base: reader.floats()?.into() })
    }

    fn at(&self, clock: &Clock<'_>) -> Vec3 {
        self.base + self.offset.spline_value(clock).map_or(Vec3::ZERO, Vec3::from)
    }
}

impl CameraRecord {
    /// Reads the portrait camera or, for a scene, which has none, its first camera.
    pub fn read_portrait(cameras: Reader<'_>, lookup: Reader<'_>, version: u32) -> Result<Option<Self>> {
        const BYTES_WITHOUT_TRACKS: usize = 36;
        let field_of_view_size = if version < CATACLYSM { 4 } else { Track::size(version) };
        let size = BYTES_WITHOUT_TRACKS + 3 * Track::size(version) + field_of_view_size;
        let cameras = read_array(cameras, "cameras", size, |reader| Self::read(reader, version))?;
        let lookup = read_array(lookup, "the camera lookup", 2, Reader::u16)?;
        Ok(lookup.first().and_then(|&index| cameras.get(usize::from(index))).or(cameras.first()).copied())
    }

    fn read(reader: &mut Reader<'_>, version: u32) -> Result<Self> {
        let is_for_scene = reader.i32()? < 0;
        let field_of_view = if version < CATACLYSM { reader.float()? } else { 0.0 };
        let far = reader.float()?;
        let near = reader.float()?;
        let eye = MovingPoint::read(reader, version)?;
        let target = MovingPoint::read(reader, version)?;
        let _roll = Track::read(reader, version)?;
        let field_of_view_track = if version < CATACLYSM { Track::default() } else { Track::read(reader, version)? };
        Ok(Self { is_for_scene, field_of_view, field_of_view_track, near, far, eye, target })
    }

    /// Returns the camera, or `None` if its values make no sense.
    pub fn at(&self, clock: &Clock<'_>) -> Option<Camera> {
        let [diagonal] = self.field_of_view_track.spline_value(clock).unwrap_or([self.field_of_view]);
        let eye = self.eye.at(clock);
        let target = self.target.at(clock);
        // A scene is built to fill a screen of 4:3, and ends just above it.
        let diagonal_per_height = if self.is_for_scene { 5.0 / 3.0 } else { std::f32::consts::SQRT_2 };
        let camera = Camera {
            eye,
            target,
            up: Vec3::Z,
            field_of_view: (diagonal / diagonal_per_height).to_degrees(),
            // Exporters write the same near plane for every model, and it cuts the nose off a small one.
            near: self.near.min(eye.distance(target) / 16.0),
            far: self.far,
            motion: CameraMotion::Orbit,
        };
        let has_volume = (1.0..179.0).contains(&camera.field_of_view) && 0.0 < camera.near && camera.near < camera.far;
        (has_volume && (eye - target).try_normalize().is_some()).then_some(camera)
    }
}
