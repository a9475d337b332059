//! The traits that each format implements: a model, and its poses.

use std::borrow::Cow;
use std::path::PathBuf;

use glam::{Mat3, Mat4, Vec3};

use super::{Axes, Bounds, DrawList, DrawOptions, Light, NativeRenderer, Result, Rgba, View};

/// A loaded and validated model.
pub trait Model: Send + Sync {
    fn axes(&self) -> Axes;

    /// Returns whether the front of [`Model::axes`] comes from the game or the model, and is not merely assumed.
    fn has_known_front(&self) -> bool {
        true
    }

    /// Returns the names of the animation clips, in file order.
    fn clip_names(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Returns a clip by its index. A format may have to play the clip to find its length.
    fn clip(&self, _index: usize) -> Option<Clip> {
        None
    }

    /// Returns the clip to show when the shot names none.
    fn idle_clip(&self) -> Option<usize> {
        None
    }

    /// Returns the clip to show in the portrait view when the shot names none.
    fn portrait_clip(&self) -> Option<usize> {
        self.idle_clip()
    }

    /// Returns the time in a clip to show when the shot names none, in seconds.
    fn default_time(&self, _clip: Option<usize>) -> f64 {
        0.0
    }

    /// Returns how the file numbers the frames or ticks of a clip.
    fn frame_numbering(&self, _clip: usize) -> Option<FrameNumbering> {
        None
    }

    /// Returns the names of the points that another model can be attached to. Those made for that come first.
    fn point_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// Returns the names of the game's team colours.
    fn team_names(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// Returns the values that a setting can take for this model, if they depend on the model.
    fn setting_values(&self, _key: &str) -> Vec<String> {
        Vec::new()
    }

    /// Returns the game's fixed parallel projection, from world space to pixels. It may be oblique.
    ///
    /// It is `Some` only if the game has one and the model was loaded for the game's view. Every pose then has a
    /// [native renderer](Pose::native_renderer).
    fn game_projection(&self) -> Option<Mat3> {
        None
    }

    /// Returns whether the model was made to be seen only through its portrait camera, which is then its default view.
    fn is_portrait(&self) -> bool {
        false
    }

    /// Returns whether the model is for a remastered game, whose icons are larger.
    fn is_high_definition(&self) -> bool {
        false
    }

    /// Returns the diagonal of a typical member, if the model is a group of others. Lighting effects have its scale.
    fn member_size(&self) -> Option<f32> {
        None
    }

    /// Returns what the game knows the model as.
    fn identity(&self) -> Identity {
        Identity::default()
    }

    /// Returns the model's default light, or `None` for a light that follows the camera.
    fn light(&self) -> Option<Light> {
        None
    }

    /// Returns the game's palette, if the game draws with one.
    fn palette(&self) -> Option<Vec<Rgba>> {
        None
    }

    /// Returns whether the camera's position decided what was loaded, so that another position needs another load.
    fn depends_on_eye(&self) -> bool {
        false
    }

    fn describe(&self) -> Description;

    /// Returns one pose for each time of the request, in order.
    ///
    /// A format whose poses depend on history simulates it here, once. Costly work that is independent for each pose
    /// belongs in the pose's own methods, which may run in parallel.
    fn poses(&self, request: PoseRequest) -> Poses<'_>;
}

/// The relation between a file's own frame numbers and the time in a clip.
#[derive(Clone, Copy, Debug)]
pub struct FrameNumbering {
    /// The number of the frame at which the clip starts.
    pub first: f64,
    pub per_second: f64,
}

/// What a model is to its game, which names a unit's pictures after it.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    /// The name of the unit that uses the model.
    pub unit: Option<String>,
    /// The file that decides what is shown, if that may be another than the one that was opened.
    pub source: Option<PathBuf>,
    /// The name of the file that the unit's definition gives as its picture.
    pub unit_picture: Option<String>,
    /// Whether the unit lives on or under water.
    pub is_naval: bool,
}

pub type Poses<'m> = Box<dyn Iterator<Item = Result<Box<dyn Pose + 'm>>> + Send + 'm>;

/// A clip and the times at which to sample it.
#[derive(Clone, Debug)]
pub struct PoseRequest {
    /// An index into [`Model::clip_names`], or `None` for the rest pose.
    pub clip: Option<usize>,
    /// The times in seconds from the clip's start. See [`Clip::local_time`].
    pub times: Vec<f64>,
}

/// A model at one time.
pub trait Pose: Send + Sync {
    /// Returns the bounding box of every vertex that a stored face uses, drawn or not.
    fn bounds(&self) -> Option<Bounds>;

    /// Returns the points that a fitted camera must keep in view: the vertices of what is visible.
    fn framing_points(&self) -> &[Vec3];

    /// Returns the framing points without particles, if particles were included because nothing opaque is visible.
    fn mesh_framing_points(&self) -> Option<Vec<Vec3>> {
        None
    }

    /// Returns the vertices of the whole model without its effects, which stand on the ground and cast its shadow.
    fn body_points(&self) -> Cow<'_, [Vec3]> {
        self.mesh_framing_points().map_or_else(|| self.framing_points().into(), Cow::Owned)
    }

    /// Returns the matrix of one of the [points](Model::point_names), or `None` if it is not there at this time.
    fn world_from_point(&self, _point: usize) -> Option<Mat4> {
        None
    }

    /// Returns whether the pose may draw glows or particles outside its framing points.
    fn has_effects(&self) -> bool {
        true
    }

    /// Returns the model's own camera for a viewpoint, or `None` to have one fitted.
    fn camera(&self, _viewpoint: Viewpoint) -> Result<Option<Camera>> {
        Ok(None)
    }

    fn draw(&self, view: &View, options: &DrawOptions) -> Result<DrawList>;

    /// Returns the game's own renderer, if the model has a [game projection](Model::game_projection).
    fn native_renderer(&self) -> Option<&dyn NativeRenderer> {
        None
    }
}

/// The camera that a shot asks a model for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewpoint {
    /// The shot names no view.
    Default,
    Portrait,
    /// A camera inside the group of a building with this index.
    Room(usize),
    /// The driver's seat of a train or on a route.
    Cab,
}

/// How a turntable moves a model's own camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CameraMotion {
    /// The camera orbits its target.
    Orbit,
    /// The camera turns on the spot.
    Pan,
    /// Each pose gives its own camera.
    Animated,
}

/// A camera that a model stores or computes.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub eye: Vec3,
    pub target: Vec3,
    pub up: Vec3,
    /// The vertical field of view, in degrees.
    pub field_of_view: f32,
    pub near: f32,
    pub far: f32,
    pub motion: CameraMotion,
}

/// An animation clip of a model.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Clip {
    /// The name, as the model spells it.
    pub name: String,
    /// The length in seconds.
    pub seconds: f64,
    /// Whether the clip repeats.
    pub looping: bool,
}

impl Clip {
    /// Maps a time to the clip. A time equal to the length gives the last pose; later times wrap if the clip loops.
    pub(crate) fn local_time(&self, seconds: f64) -> f64 {
        Self::time_within(self.seconds, self.looping, seconds)
    }

    /// Does the same as [`Clip::local_time`] for a `length` and a `time` in any one unit.
    pub(crate) fn time_within(length: f64, looping: bool, time: f64) -> f64 {
        if looping && length > 0.0 && !(0.0..=length).contains(&time) {
            time.rem_euclid(length)
        } else {
            time.clamp(0.0, length)
        }
    }
}

/// The contents of a model, as `info` shows them.
#[derive(Clone, Debug, Default)]
pub struct Description {
    /// The number of triangles in the stored faces, with each polygon counted as a fan.
    pub triangles: usize,
    pub parts: Vec<Part>,
    /// The parts that `explain` names but that are too many to list, such as a building's doodads.
    pub unlisted_parts: Vec<Part>,
    pub textures: Vec<TextureInfo>,
    /// Facts that are particular to the format.
    pub details: serde_json::Map<String, serde_json::Value>,
}

/// A named part of a model, such as a piece, frame, geoset or group.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Part {
    /// The name of the part.
    pub name: String,
    /// The index of the parent in the same list.
    pub parent: Option<usize>,
    /// The number of vertices.
    pub vertices: usize,
    /// The number of polygons.
    pub faces: usize,
    /// The [name of its draws](super::Provenance::part), up to any detail that follows `, ` or ` at `.
    #[serde(skip)]
    pub(crate) label: String,
    /// For each vertex of a skinned part's draws, the index of the part that moves it most.
    #[serde(skip)]
    pub(crate) vertex_bones: Vec<Option<usize>>,
}

impl Part {
    /// Makes a part that has no faces.
    pub(crate) fn new(name: impl Into<String>, parent: Option<usize>) -> Self {
        Self { name: name.into(), parent, vertices: 0, faces: 0, label: String::new(), vertex_bones: Vec::new() }
    }
}

/// A texture that a model names.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct TextureInfo {
    /// The name, as the model spells it.
    pub name: String,
    /// Whether the texture was found.
    pub found: bool,
    /// The path of the file that it was found in.
    pub file: Option<String>,
}
