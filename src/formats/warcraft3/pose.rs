//! A model at one time of a clip.

use std::sync::{Arc, OnceLock};

use glam::{Mat3, Mat4, Quat, Vec3};

use super::draw;
use super::model::MdxModel;
use super::particles::Particle;
use super::rules::{FINEST_LOD, GEOSET_ANIMATION, GLOBAL_SEQUENCES, SEQUENCE_KEYS};
use super::skeleton::{FRONT_CAMERA, NodeTransform};
use super::track::{Clock, Interval};
use crate::common::effects::{Births, Timeline};
use crate::common::skinning::SkinnedVertices;
use crate::scene::{Bounds, Camera, CameraMotion, Clip, DrawList, DrawOptions, Pose, Result, Rule, View, Viewpoint};

/// A layer or geoset is drawn only if its alpha exceeds this.
pub const MIN_ALPHA: f32 = 0.01;

/// The state that all poses of one clip share.
#[derive(Clone)]
pub struct Playback<'m> {
    pub model: &'m MdxModel,
    pub timeline: Timeline,
    /// The clock at the start of the clip.
    start: Clock<'m>,
    /// The particle births of each node, computed on first use.
    pub births: Arc<[OnceLock<Births>]>,
}

impl<'m> Playback<'m> {
    /// Starts a clip, or the rest pose if `clip` is `None`.
    pub fn new(model: &'m MdxModel, clip: Option<usize>) -> Self {
        const NO_KEYS: Interval = Interval { start: f64::MIN, end: f64::MIN };
        const ALL_KEYS: Interval = Interval { start: -1e9, end: 1e9 };
        let document = &model.document;
        let sequence = clip.map(|clip| &document.sequences[clip]);
        let interval = sequence.map_or(NO_KEYS, |sequence| sequence.interval);
        let looping = sequence.is_none_or(|sequence| sequence.looping);
        let start = Clock {
            interval: if model.switches.is_on(&SEQUENCE_KEYS) { interval } else { ALL_KEYS },
            frame: interval.start,
            global_time: 0.0,
            global_sequences: if model.switches.is_on(&GLOBAL_SEQUENCES) { &document.global_sequences } else { &[] },
        };
        let births = document.nodes.iter().map(|_| OnceLock::new()).collect();
        Self { model, timeline: Timeline { length: interval.length(), looping }, start, births }
    }

    /// Returns the clock at `time` milliseconds from the clip's start. In a looping clip, the time may be negative.
    pub fn clock(&self, time: f64) -> Clock<'m> {
        let local_time = Clip::time_within(self.timeline.length, self.timeline.looping, time);
        Clock { frame: self.start.frame + local_time, global_time: time, ..self.start }
    }
}

/// The colour and alpha that a geoset animation gives its geoset.
#[derive(Clone, Copy, PartialEq)]
pub struct GeosetTint {
    pub colour: Vec3,
    pub alpha: f32,
}

impl GeosetTint {
    pub const WHITE: Self = Self { colour: Vec3::ONE, alpha: 1.0 };
}

/// An [`MdxModel`] at one time. Its costly parts are computed on first use.
pub struct MdxPose<'m> {
    pub playback: Playback<'m>,
    /// The time in milliseconds from the clip's start.
    pub time: f64,
    pub clock: Clock<'m>,
    /// The node transforms for a camera in front of the model.
    front_transforms: OnceLock<Vec<NodeTransform>>,
    /// The vertices of each geoset, skinned with `front_transforms`.
    skinned: Vec<OnceLock<SkinnedVertices>>,
    /// The live particles of each node. They serve for every view, unless the node is billboarded.
    pub particles: Vec<OnceLock<Vec<Particle>>>,
    has_solid_mesh: OnceLock<bool>,
    framing_points: OnceLock<Vec<Vec3>>,
}

impl<'m> MdxPose<'m> {
    pub fn new(playback: Playback<'m>, seconds: f64) -> Self {
        // Rounding to nanoseconds makes a whole number of milliseconds land exactly on its key.
        let time = (seconds * 1e9).round() / 1e6;
        Self {
            clock: playback.clock(time),
            skinned: vec![OnceLock::new(); playback.model.meshes.len()],
            particles: playback.births.iter().map(|_| OnceLock::new()).collect(),
            playback,
            time,
            front_transforms: OnceLock::new(),
            has_solid_mesh: OnceLock::new(),
            framing_points: OnceLock::new(),
        }
    }

    pub fn model(&self) -> &'m MdxModel {
        self.playback.model
    }

    /// Returns the transform of each node, with billboards facing a camera that has these axes.
    pub fn node_transforms(&self, camera: &Mat3) -> Vec<NodeTransform> {
        self.model().skeleton.pose_all(&self.model().document.nodes, &self.clock, camera)
    }

    /// Returns a geoset's vertices. They serve for framing, and for every view unless the geoset is billboarded.
    pub fn skinned(&self, geoset: usize) -> &SkinnedVertices {
        let MdxModel { document, meshes, .. } = self.model();
        self.skinned[geoset].get_or_init(|| meshes[geoset].skin(&document.geosets[geoset], self.front_transforms()))
    }

    fn front_transforms(&self) -> &[NodeTransform] {
        self.front_transforms.get_or_init(|| self.node_transforms(&FRONT_CAMERA))
    }

    /// Returns the positions of the vertices that a geoset's triangles use.
    pub fn geoset_points(&self, geoset: usize) -> impl Iterator<Item = Vec3> {
        let positions = &self.skinned(geoset).positions;
        self.model().meshes[geoset].used_vertices.iter().map(|&index| positions[index as usize])
    }

    /// Returns a geoset's tint, or the rule that hides the geoset.
    pub fn geoset_tint(&self, geoset: usize) -> Result<GeosetTint, &'static Rule> {
        let MdxModel { document, meshes, switches, .. } = self.model();
        if document.geosets[geoset].lod > 0 && switches.is_on(&FINEST_LOD) {
            return Err(&FINEST_LOD);
        }
        let animation = match meshes[geoset].animation {
            Some(index) if switches.is_on(&GEOSET_ANIMATION) => &document.geoset_animations[index],
            _ => return Ok(GeosetTint::WHITE),
        };
        let colour = animation.colour.as_ref().map_or(Vec3::ONE, |colour| colour.vector(&self.clock));
        let alpha = animation.alpha.alpha(&self.clock);
        if alpha > MIN_ALPHA { Ok(GeosetTint { colour, alpha }) } else { Err(&GEOSET_ANIMATION) }
    }

    /// Returns whether the pose has a solid mesh to frame, as opposed to being mainly an effect.
    pub fn has_solid_mesh(&self) -> bool {
        *self.has_solid_mesh.get_or_init(|| self.compute_has_solid_mesh())
    }

    /// Returns the model's first camera.
    fn portrait_camera(&self) -> Option<Camera> {
        // The game's portraits are three quarters as high as the camera's field of view.
        const PORTRAIT_HEIGHT: f32 = 0.75;
        let camera = self.model().document.cameras.first()?;
        let eye = camera.position + camera.translation.vector(&self.clock);
        let target = camera.target + camera.target_translation.vector(&self.clock);
        let roll = Quat::from_axis_angle((target - eye).try_normalize()?, camera.roll.scalar(&self.clock));
        let near = camera.near.max(eye.distance(target) / 1024.0);
        Some(Camera {
            eye,
            target,
            up: roll * Vec3::Z,
            field_of_view: (PORTRAIT_HEIGHT * camera.field_of_view.to_degrees()).clamp(1.0, 170.0),
            near,
            far: camera.far.max(2.0 * near),
            motion: CameraMotion::Orbit,
        })
    }
}

impl Pose for MdxPose<'_> {
    fn bounds(&self) -> Option<Bounds> {
        Bounds::around((0..self.skinned.len()).flat_map(|geoset| self.geoset_points(geoset)))
    }

    fn framing_points(&self) -> &[Vec3] {
        self.framing_points.get_or_init(|| if self.has_solid_mesh() { self.solid_points() } else { self.all_points() })
    }

    fn mesh_framing_points(&self) -> Option<Vec<Vec3>> {
        (!self.has_solid_mesh()).then(|| self.points_without_effects())
    }

    fn world_from_point(&self, point: usize) -> Option<Mat4> {
        let node = self.model().point_nodes().nth(point)?;
        Some(self.front_transforms()[node].matrix * Mat4::from_translation(self.model().skeleton.pivots[node]))
    }

    fn camera(&self, viewpoint: Viewpoint) -> Result<Option<Camera>> {
        Ok(if viewpoint == Viewpoint::Portrait { self.portrait_camera() } else { None })
    }

    fn draw(&self, view: &View, options: &DrawOptions) -> Result<DrawList> {
        Ok(draw::draw_list(self, view, options))
    }
}
