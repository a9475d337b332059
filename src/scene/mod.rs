//! The contract between the formats and the rasterizer. It depends on nothing else in the crate.
//!
//! A [`Model`] gives [`Pose`]s, a pose seen from a [`View`] gives a [`DrawList`], and a draw list
//! becomes a [`Frame`].

mod deadline;
mod diagnostic;
mod draw;
mod frame;
pub mod limits;
mod look;
mod model;
mod painting;
mod quad;
mod rule;
mod shading;
mod space;
mod state;
mod texture;
pub mod words;

pub use deadline::Deadline;
pub use diagnostic::{Error, Place, Result, Warning, WarningKind, Warnings};
pub use draw::{Draw, DrawList, Groups, Guide, GuideKind, Marks, Shape, Source};
pub use frame::{FaceId, Fate, Fragment, Frame, Indexed, Region, Size};
pub use look::{Light, Look, Team};
pub use model::{Camera, Clip, Description, Model, Mount, Part, Pose, PoseRequest, Poses, TextureUse, Viewpoint};
pub use painting::{Canvas, Extent, GameView, Painter, Painting};
pub use quad::{QuadMap, QuadWarp};
pub(crate) use rule::declare_rules;
pub use rule::{Evidence, Rule, RuleSwitches};
pub use shading::{Combiner, Filter, Fog, Formula, Layer, Shading, Step, Surface, Tint, Wrap};
pub use space::{Axes, Bounds, Handedness, View};
pub use state::{AlphaTest, Blend, Coverage, Cull, Depth, Factor, RenderState};
pub use texture::{AlphaClass, Level, Texture};

/// Red, green, blue and straight alpha, as stored: no gamma conversion is ever applied.
pub type Rgba = [u8; 4];

/// Opaque white, which leaves a texel unchanged.
pub const WHITE: Rgba = [255; 4];

/// What a shadow lays over the ground.
pub const SHADOW: Rgba = [0, 0, 0, 128];

/// Rounds channels in `0..=1` to a colour, clamping what lies outside.
pub fn rgba(rgb: glam::Vec3, alpha: f32) -> Rgba {
    [rgb.x, rgb.y, rgb.z, alpha].map(|channel| (channel * 255.0 + 0.5) as u8)
}

/// The red, green and blue of a colour, in `0..=1`.
pub fn unit_rgb([r, g, b, _]: Rgba) -> glam::Vec3 {
    glam::Vec3::new(r.into(), g.into(), b.into()) / 255.0
}

/// One straight colour over another.
pub fn over(top: Rgba, under: Rgba) -> Rgba {
    let own = u32::from(top[3]) * 255;
    let showing = u32::from(under[3]) * u32::from(255 - top[3]);
    let alpha = own + showing;
    let channel =
        |i: usize| ((u32::from(top[i]) * own + u32::from(under[i]) * showing + alpha / 2) / alpha.max(1)) as u8;
    [channel(0), channel(1), channel(2), ((alpha + 127) / 255) as u8]
}

/// Squared, over red, green and blue.
pub fn colour_distance(a: Rgba, b: Rgba) -> u32 {
    (0..3).map(|i| u32::from(a[i].abs_diff(b[i])).pow(2)).sum()
}
