//! The interface for a format whose game has a fixed view and a software renderer of its own.
//!
//! Only `shot::game_view` calls it. Everything above that draws such a model like any other.

use glam::Vec3;

use super::{DrawList, DrawOptions, Fragment, Frame, IRect, Result, Rgba, View};

/// A pose that can draw itself as its game does. Each `yaw` is the camera's, in degrees from the model's front.
pub trait NativeRenderer {
    /// Returns the rectangle that the game's picture covers, in pixels from the model's origin.
    fn rect(&self, yaw: f32) -> IRect;

    /// Returns the corners of the game's shadow, in world space.
    fn shadow_points(&self, yaw: f32) -> Vec<Vec3>;

    /// Builds a draw list with the game's shading and shadow.
    fn draw_list(&self, camera: GameCamera, view: &View, options: &DrawOptions) -> Result<DrawList>;

    /// Renders the pose with the game's own arithmetic, at the game's own size.
    fn render(&self, target: &NativeTarget<'_>, options: &DrawOptions) -> Result<NativeFrame>;
}

/// The game's camera for one frame.
#[derive(Clone, Copy, Debug)]
pub struct GameCamera {
    pub yaw: f32,
    /// The frame will be made by [`NativeRenderer::render`], not by the rasterizer.
    pub is_native: bool,
}

/// The picture for [`NativeRenderer::render`] to make.
pub struct NativeTarget<'a> {
    pub yaw: f32,
    /// The pixels to make. It contains [`NativeRenderer::rect`].
    pub rect: IRect,
    /// An opaque colour, or all zeros.
    pub background: Rgba,
    /// Whether to apply the game's own anti-aliasing.
    pub antialias: bool,
    /// The same pose as a draw list, which the frame's face ids refer to.
    pub list: &'a DrawList,
    /// A view that matches the picture, which the frame's depths refer to.
    pub view: &'a View,
}

/// The result of [`NativeRenderer::render`].
pub struct NativeFrame {
    /// The picture. It has face ids and depth if [`DrawOptions::explain`] is set.
    pub frame: Frame,
    /// Every fragment in draw order, if [`DrawOptions::explain`] is set.
    pub fragments: Vec<PixelFragment>,
}

/// A fragment and the index of its pixel in the frame.
#[derive(Clone, Copy, Debug)]
pub struct PixelFragment {
    pub pixel: usize,
    pub fragment: Fragment,
}
