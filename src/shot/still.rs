//! Renders one picture of a model.

use super::camera::Angles;
use super::overlay::{self, Strokes};
use super::still_builder::StillBuilder;
use super::{FrameCamera, PreparedFrame, Renderer, Timings, game_view, timed};
use crate::raster::{self, Target};
use crate::scene::{DrawList, DrawOptions, Fragment, Frame, NativeFrame, PixelFragment, Pose, Result};
use crate::studio::Studio;

/// A rendered frame, and what it was made from.
pub struct Still {
    pub frame: Frame,
    pub list: DrawList,
    pub camera: FrameCamera,
    pub target: Target,
    /// The overlay lines to draw over the frame.
    pub strokes: Vec<Strokes>,
    /// The fragments that the game's own renderer recorded, if it made the frame.
    native_fragments: Option<Vec<PixelFragment>>,
}

impl Still {
    /// Renders the shot. Returns `None`, with a warning, if the model has nothing to draw.
    pub fn render(renderer: &Renderer, timings: &mut Timings) -> Result<Option<Self>> {
        StillBuilder { renderer, explain: false, timings }.render()
    }

    /// Renders the shot with face ids, depth and dropped faces. A model whose faces are all dropped is framed by those.
    pub fn render_to_explain(renderer: &Renderer) -> Result<Option<Self>> {
        let timings = &mut Timings::default();
        if let Some(still) = (StillBuilder { renderer, explain: true, timings }).render()? {
            return Ok(Some(still));
        }
        let pose = renderer.pose()?;
        let corners = pose.bounds().map_or_else(Vec::new, |bounds| bounds.corners().to_vec());
        let camera = FrameCamera::for_points(renderer, &corners, Angles::of(&renderer.shot))?;
        camera.map(|camera| Self::draw(renderer, &*pose, camera, true, timings)).transpose()
    }

    /// Renders one pose with one camera. With `explain`, it records what [`Still::render_to_explain`] does.
    pub fn draw(
        renderer: &Renderer,
        pose: &dyn Pose,
        camera: FrameCamera,
        explain: bool,
        timings: &mut Timings,
    ) -> Result<Self> {
        Self::draw_in(renderer.studio.as_deref(), renderer, pose, camera, explain, timings)
    }

    /// Does the same as [`Still::draw`] without the studio, so that the frame shows only the model.
    pub fn draw_bare(
        renderer: &Renderer,
        pose: &dyn Pose,
        camera: FrameCamera,
        explain: bool,
        timings: &mut Timings,
    ) -> Result<Self> {
        Self::draw_in(None, renderer, pose, camera, explain, timings)
    }

    fn draw_in(
        studio: Option<&Studio>,
        renderer: &Renderer,
        pose: &dyn Pose,
        camera: FrameCamera,
        explain: bool,
        timings: &mut Timings,
    ) -> Result<Self> {
        let overlays = &renderer.shot.overlays;
        let options =
            DrawOptions { explain: explain || !overlays.is_empty(), record_dropped: explain, ..DrawOptions::default() };
        let light = renderer.light(&camera.view);
        let prepared = timed(&mut timings.pose, || PreparedFrame::new(renderer, pose, camera, light, options))?;
        let mut still = timed(&mut timings.raster, || Self::from_prepared(prepared, studio))?;
        if !overlays.is_empty() {
            still.strokes = overlay::strokes(overlays, &still, pose.bounds());
        }
        Ok(still)
    }

    fn from_prepared(prepared: PreparedFrame<'_>, studio: Option<&Studio>) -> Result<Self> {
        let mut native_fragments = None;
        let frame = match (game_view::render_native(&prepared)?, studio) {
            (Some(NativeFrame { frame, fragments }), _) => {
                native_fragments = Some(fragments);
                match studio {
                    Some(studio) => studio.finish_flat(frame, &prepared.target())?,
                    None => frame,
                }
            }
            (None, Some(studio)) => {
                let finished = prepared.in_studio(&prepared.list, |subject| studio.render(subject))?;
                // Face ids and depth come from a frame of the picture's own size.
                if prepared.options.explain {
                    Frame { colour: finished.colour, ..prepared.rasterize(&prepared.list, false)? }
                } else {
                    finished
                }
            }
            (None, None) => prepared.rasterize(&prepared.list, true)?,
        };
        let target = prepared.trace_target();
        Ok(Self { frame, list: prepared.list, camera: prepared.camera, target, strokes: Vec::new(), native_fragments })
    }

    /// Returns every fragment at one pixel in draw order, including those that failed a test.
    pub fn trace(&self, [x, y]: [usize; 2]) -> Result<Vec<Fragment>> {
        let Some(recorded) = &self.native_fragments else {
            return raster::trace(&self.list, &self.camera.view, &self.target, [x, y]);
        };
        let pixel = y * self.frame.size.width() + x;
        Ok(recorded.iter().filter(|record| record.pixel == pixel).map(|record| record.fragment).collect())
    }

    /// Returns the position of the model's origin, in pixels from the top left corner, rounded to a sixteenth.
    pub fn origin(&self) -> Option<[f32; 2]> {
        let origin = self.camera.view.clip_from_world().w_axis;
        let size = self.frame.size;
        let to_pixels = |clip: f32, side: usize| ((clip / origin.w + 1.0) * 8.0 * side as f32).round() / 16.0;
        (origin.w > 0.0).then(|| [to_pixels(origin.x, size.width()), to_pixels(-origin.y, size.height())])
    }
}
