//! The view of a format's own game: at any size through the rasterizer, or at its own by its painter.

use glam::{Mat3, Mat4, Vec2};

use super::camera::{self, Bearing};
use super::options::Lens;
use super::renderer::Renderer;
use super::still::{Placement, Still, Timings};
use crate::raster::{self, Aovs, Samples, Target};
use crate::scene::{DrawList, DrawOptions, Error, Frame, IRect, NativeTarget, Pose, Result, Size, View, limits, over};

/// How far above and below the origin the depth of a painted picture is recorded, in pixels.
const PAINTED_DEPTH: f32 = 1024.0;

pub fn size_of(extent: IRect) -> Result<Size> {
    let sides = (extent.max - extent.min).as_uvec2();
    let checked = limits::GAME_PICTURE_SIDE.check(sides.max_element() as usize);
    checked.map_err(|error| error.context("give a --size"))?;
    Size::new(sides.x as usize, sides.y as usize)
}

impl Renderer {
    /// The turn into view space, which the game's view may also shear.
    pub(super) fn orientation(&self, bearing: Bearing) -> Mat3 {
        match self.model.game_projection() {
            Some(game) => game * camera::turn(self.axes(), bearing.yaw),
            None => bearing.view_from_world(self.axes()),
        }
    }

    /// Whether the shot asks for the game's picture at the game's own size.
    pub fn is_painted(&self) -> bool {
        let shot = &self.shot;
        self.model.game_projection().is_some()
            && (shot.size, shot.zoom, shot.lens) == (None, None, Some(Lens::Orthographic(None)))
    }

    /// One pixel to the unit, with the origin where `extent` has it.
    pub(super) fn painted_placement(&self, extent: IRect, yaw: f32) -> Placement {
        let half = (extent.max - extent.min).as_vec2() / 2.0;
        let centre = (extent.max + extent.min).as_vec2() / 2.0;
        let shift = Mat4::from_translation((centre * Vec2::new(-1.0, 1.0)).extend(0.0));
        let view = View {
            view_from_world: shift * Mat4::from_mat3(self.orientation(Bearing { yaw, pitch: 0.0 })),
            clip_from_view: camera::orthographic(half, -PAINTED_DEPTH, PAINTED_DEPTH),
        };
        Placement { view, yaw, extent: Some(extent), own: None }
    }

    pub(super) fn paint(
        &self,
        pose: &dyn Pose,
        (extent, view, yaw): (IRect, View, f32),
        list: DrawList,
        look: &DrawOptions,
        timings: &mut Timings,
    ) -> Result<Still> {
        self.assets.store().deadline.check()?;
        let painter = pose.native_renderer().ok_or_else(|| Error::internal("the game's view has no painter"))?;
        let background = self.shot.background;
        let smooth = self.shot.samples != Samples::One;
        let aovs = Aovs { faces: look.explain, depth: look.explain, ..Aovs::default() };
        let target = Target { background, aovs, ..Target::new(size_of(extent)?, Samples::One) };
        let canvas = NativeTarget { yaw, rect: extent, background, antialias: smooth, list: &list, view: &view };
        let painting = Timings::measure(&mut timings.raster, || painter.render(&canvas, look))?;
        Ok(Still { frame: painting.frame, list, view, target, strokes: Vec::new(), painted: Some(painting.fragments) })
    }
}

pub fn draw_list(
    pose: &dyn Pose,
    view: &View,
    camera: crate::scene::GameCamera,
    options: &DrawOptions,
) -> Result<DrawList> {
    match pose.native_renderer() {
        Some(native) => Ok(native.draw_list(camera, options)),
        None => pose.draw(view, options),
    }
}

/// Renders a list over its shadows. They are drawn apart, so that two which overlap are no darker than one.
pub fn render_with_shadows(list: &DrawList, view: &View, target: &Target) -> Result<Frame> {
    if list.shadows.is_empty() {
        return raster::render(list, view, target);
    }
    let clear = Target { background: [0; 4], ..*target };
    let shadows = DrawList { meshes: list.meshes.clone(), draws: list.shadows.clone(), ..DrawList::default() };
    let shade = raster::render(&shadows, view, &Target { aovs: Aovs::default(), ..clear })?;
    let mut frame = raster::render(list, view, &clear)?;
    for (pixel, shade) in frame.colour.iter_mut().zip(&shade.colour) {
        let ground = over([0, 0, 0, shade[3].div_ceil(2)], target.background);
        *pixel = over(*pixel, ground);
    }
    Ok(frame)
}
