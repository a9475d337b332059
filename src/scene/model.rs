//! What every format's model can answer.

use glam::Vec3;

use super::{Axes, Bounds, DrawList, GameView, Light, Look, Painter, Result, Rgba, View};

/// A loaded and validated model.
pub trait Model: Send + Sync {
    fn axes(&self) -> Axes;

    /// In file order.
    fn clip_names(&self) -> Vec<&str> {
        Vec::new()
    }

    /// One of those. Its length may have to be found by playing it.
    fn clip(&self, _index: usize) -> Option<Clip> {
        None
    }

    /// The clip to show when none is asked for.
    fn idle_clip(&self) -> Option<usize> {
        None
    }

    /// The same for the portrait view.
    fn portrait_clip(&self) -> Option<usize> {
        self.idle_clip()
    }

    /// The moment of a clip to show when none is asked for, in seconds.
    fn showing_time(&self, _clip: Option<usize>) -> f64 {
        0.0
    }

    /// How the format's game looks at a model, if it has one fixed way and the shot asked for it.
    fn game_view(&self) -> Option<GameView> {
        None
    }

    /// What lights the model unless the shot says otherwise. `None` is a lamp that goes with the camera.
    fn light(&self) -> Option<Light> {
        None
    }

    /// The colours that the format's game draws with, if it has so few.
    fn palette(&self) -> Option<Vec<Rgba>> {
        None
    }

    fn describe(&self) -> Description;

    /// One pose for each time of the request, in order. A format whose poses depend on history
    /// steps it here, once; what is costly and independent waits for the pose's own methods.
    fn poses(&self, request: PoseRequest) -> Poses<'_>;
}

pub type Poses<'m> = Box<dyn Iterator<Item = Result<Box<dyn Pose + 'm>>> + Send + 'm>;

#[derive(Clone, Debug)]
pub struct PoseRequest {
    /// An index into [`Model::clip_names`], or `None` for the model at rest.
    pub clip: Option<usize>,
    /// Seconds from the clip's start. See [`Clip::local_time`].
    pub times: Vec<f64>,
}

/// A model at one moment.
pub trait Pose: Send + Sync {
    /// The box around every vertex that a stored face uses, drawn or not.
    fn bounds(&self) -> Option<Bounds>;

    /// The points that a fitted camera must keep in view: the corners of what is visible.
    fn subject(&self) -> &[Vec3];

    /// If its subject takes in particles for lack of anything solid: the points that make a figure, which may be none.
    fn figure_among_effects(&self) -> Option<Vec<Vec3>> {
        None
    }

    /// Whether it may draw glows or particles that lie outside its subject.
    fn has_effects(&self) -> bool {
        true
    }

    /// `None` leaves it to a fitted camera.
    fn camera(&self, _viewpoint: Viewpoint) -> Result<Option<Camera>> {
        Ok(None)
    }

    fn draw(&self, view: &View, look: &Look) -> Result<DrawList>;

    /// For a model with a [game view](Model::game_view).
    fn painter(&self) -> Option<&dyn Painter> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewpoint {
    /// The shot names none.
    Usual,
    Portrait,
    Room(usize),
}

/// What a turntable does with a model's own camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mount {
    /// Turns the model about its target.
    Aimed,
    /// Turns it on the spot.
    Standing,
    /// Leaves it to each pose to say where the camera is.
    Riding,
}

/// A camera that a model stores, or places itself.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub eye: Vec3,
    pub target: Vec3,
    pub up: Vec3,
    /// Vertical, in degrees.
    pub field_of_view: f32,
    pub near: f32,
    pub far: f32,
    pub mount: Mount,
}

/// A named stretch of animation.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Clip {
    pub name: String,
    pub seconds: f64,
    pub looping: bool,
}

impl Clip {
    /// A time equal to the length is the last pose. Later ones wrap if the clip loops.
    pub fn local_time(&self, seconds: f64) -> f64 {
        Self::time_within(self.seconds, self.looping, seconds)
    }

    /// The same for a `length` and a `time` in any one unit.
    pub fn time_within(length: f64, looping: bool, time: f64) -> f64 {
        if looping && length > 0.0 && !(0.0..=length).contains(&time) {
            time.rem_euclid(length)
        } else {
            time.clamp(0.0, length)
        }
    }
}

/// What `info` shows of a model.
#[derive(Clone, Debug, Default)]
pub struct Description {
    /// Stored faces, counted as fans.
    pub triangles: usize,
    pub parts: Vec<Part>,
    pub textures: Vec<TextureUse>,
    /// The format's own facts.
    pub details: serde_json::Map<String, serde_json::Value>,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Part {
    pub name: String,
    /// An index into the same list.
    pub parent: Option<usize>,
    pub vertices: usize,
    pub faces: usize,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct TextureUse {
    /// As the model spells it.
    pub name: String,
    pub found: bool,
    /// The file that it came from.
    pub file: Option<String>,
}
