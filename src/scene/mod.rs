//! The contract between the formats and the rasterizer. It depends on nothing else in the crate.
//!
//! A [`Model`] gives [`Pose`]s, a pose seen from a [`View`] gives a [`DrawList`], and a draw list
//! becomes a [`Frame`].

mod colour;
mod deadline;
mod draw;
mod draw_options;
mod error;
mod frame;
pub mod limits;
pub mod memory;
mod model;
mod native;
mod quad;
mod rect;
mod rule;
mod shading;
mod space;
mod state;
mod texture;
mod warning;
pub mod words;

pub use colour::{
    Rgba, SHADOW, TRANSPARENT, WHITE, colour_distance, luma, over, parse_hex_colour, rgba, shadow_from_coverage,
    unit_rgb,
};
pub use deadline::{Deadline, DeadlinePoll, Interrupt};
pub use draw::{DebugLine, DebugLineKind, Draw, DrawList, GroupStats, Mesh, PassFlags, Provenance};
pub use draw_options::{DrawOptions, Light, Team};
pub use error::{Error, ErrorKind, Location, Result};
pub use frame::{FaceId, Fragment, FragmentResult, Frame, Indexed, Size};
pub use model::{
    Camera, CameraMotion, Clip, Description, FrameNumbering, Identity, Model, Part, Pose, PoseRequest, Poses,
    TextureInfo, Viewpoint,
};
pub use native::{GameCamera, NativeFrame, NativeRenderer, NativeTarget, PixelFragment};
pub use quad::{QuadMap, QuadWarp};
pub use rect::{IRect, Rect};
pub(crate) use rule::declare_rules;
pub use rule::{Evidence, Rule, RuleSwitches};
pub use shading::{
    Combiner, CombinerOp, CombinerProgram, DistanceFog, Filter, Fog, FogFactors, Highlight, NormalMapped, Reflective,
    ScreenLight, Shading, TextureStage, Tint, Wrap,
};
pub use space::{Axes, Bounds, Handedness, View};
pub use state::{AlphaTest, AlphaWrite, Blend, BlendFactor, Cull, Depth, RenderState};
pub use texture::{AlphaClass, MipLevel, Texture};
pub use warning::{Warning, WarningKind, Warnings};
