//! The view of a format's own game: at any size through the rasterizer, or at its own by its painter.

use glam::{Mat3, Mat4, Vec2};

use super::camera::{self, Bearing};
use super::options::Lens;
use super::still::{Placement, Still, Timings};
use super::subject::Subject;
use crate::raster::{self, Records, Samples, Target};
use crate::scene::{Canvas, DrawList, Error, Extent, Frame, Look, Pose, Result, Size, View, limits, over};

/// How far above and below the origin the depth of a painted picture is recorded, in pixels.
const PAINTED_DEPTH: f32 = 1024.0;

pub fn size_of(extent: Extent) -> Result<Size> {
    let sides = (extent.max - extent.min).as_uvec2();
    let checked = limits::GAME_PICTURE_SIDE.check(sides.max_element() as usize);
    checked.map_err(|error| error.context("give a --size"))?;
    Size::new(sides.x as usize, sides.y as usize)
}

impl Subject {
    /// The turn into view space, which the game's view may also shear.
    pub(super) fn orientation(&self, bearing: Bearing) -> Mat3 {
        match self.model.game_view() {
            Some(game) => game.view_from_world * camera::turn(self.axes(), bearing.yaw),
            None => bearing.view_from_world(self.axes()),
        }
    }

    /// Whether the shot asks for the game's picture at the game's own size.
    pub fn is_painted(&self) -> bool {
        let shot = &self.shot;
        self.model.game_view().is_some()
            && (shot.size, shot.zoom, shot.lens) == (None, None, Some(Lens::Orthographic(None)))
    }

    /// One pixel to the unit, with the origin where `extent` has it.
    pub(super) fn painted_placement(&self, extent: Extent, yaw: f32) -> Placement {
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
        (extent, view): (Extent, View),
        list: DrawList,
        look: &Look,
        timings: &mut Timings,
    ) -> Result<Still> {
        self.assets.store().deadline.check()?;
        let painter = pose.painter().ok_or_else(|| Error::new("internal error: the game's view has no painter"))?;
        let background = self.shot.background;
        let smooth = self.shot.samples != Samples::One;
        let records = Records { faces: look.explain, depth: look.explain, ..Records::default() };
        let target = Target { background, records, ..Target::new(size_of(extent)?, Samples::One) };
        let canvas = Canvas { extent, background, smooth, list: &list, view: &view };
        let painting = Timings::measure(&mut timings.raster, || painter.paint(&canvas, look))?;
        Ok(Still { frame: painting.frame, list, view, target, strokes: Vec::new(), painted: Some(painting.fragments) })
    }
}

/// Renders a list over its shadows. They are drawn apart, so that two which overlap are no darker than one.
pub fn render_with_shadows(list: &DrawList, view: &View, target: &Target) -> Result<Frame> {
    if list.shadows.is_empty() {
        return raster::render(list, view, target);
    }
    let clear = Target { background: [0; 4], ..*target };
    let shadows = DrawList { shapes: list.shapes.clone(), draws: list.shadows.clone(), ..DrawList::default() };
    let shade = raster::render(&shadows, view, &Target { records: Records::default(), ..clear })?;
    let mut frame = raster::render(list, view, &clear)?;
    for (pixel, shade) in frame.colour.iter_mut().zip(&shade.colour) {
        let ground = over([0, 0, 0, shade[3].div_ceil(2)], target.background);
        *pixel = over(*pixel, ground);
    }
    Ok(frame)
}
