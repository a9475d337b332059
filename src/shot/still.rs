//! Renders one picture of a model.

use super::camera::Angles;
use super::fit::{self, NdcRect};
use super::framing::CameraSource;
use super::overlay::{self, Overlay, Strokes};
use super::{FrameCamera, PreparedFrame, Renderer, Timings, game_view, timed};
use crate::raster::{self, Target};
use crate::scene::{DrawList, DrawOptions, Fragment, Frame, PixelFragment, Pose, Result, View, WarningKind};

/// A rendered frame, and what it was made from.
pub struct Still {
    pub frame: Frame,
    pub list: DrawList,
    pub view: View,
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
        let overlays = &renderer.shot.overlays;
        let options = DrawOptions {
            explain: explain || !overlays.is_empty(),
            record_dropped: explain,
            ..PreparedFrame::draw_options(renderer, &camera, None)
        };
        let prepared = timed(&mut timings.pose, || PreparedFrame::new(renderer, pose, camera, options))?;
        let mut still = timed(&mut timings.raster, || Self::from_prepared(prepared))?;
        if !overlays.is_empty() {
            still.strokes = overlay::strokes(overlays, &still, pose.bounds());
        }
        Ok(still)
    }

    fn from_prepared(prepared: PreparedFrame<'_>) -> Result<Self> {
        let mut native_fragments = None;
        let frame = match game_view::render_native(&prepared)? {
            Some(native) => {
                native_fragments = Some(native.fragments);
                native.frame
            }
            None => prepared.rasterize(&prepared.list, true)?,
        };
        let target = prepared.trace_target();
        Ok(Self {
            frame,
            list: prepared.list,
            view: prepared.camera.view,
            target,
            strokes: Vec::new(),
            native_fragments,
        })
    }

    /// Returns every fragment at one pixel in draw order, including those that failed a test.
    pub fn trace(&self, [x, y]: [usize; 2]) -> Result<Vec<Fragment>> {
        let Some(recorded) = &self.native_fragments else {
            return raster::trace(&self.list, &self.view, &self.target, [x, y]);
        };
        let pixel = y * self.frame.size.width() + x;
        Ok(recorded.iter().filter(|record| record.pixel == pixel).map(|record| record.fragment).collect())
    }

    /// Returns the position of the model's origin, in pixels from the top left corner, rounded to a sixteenth.
    pub fn origin(&self) -> Option<[f32; 2]> {
        let origin = self.view.clip_from_world().w_axis;
        let size = self.frame.size;
        let to_pixels = |clip: f32, side: usize| ((clip / origin.w + 1.0) * 8.0 * side as f32).round() / 16.0;
        (origin.w > 0.0).then(|| [to_pixels(origin.x, size.width()), to_pixels(-origin.y, size.height())])
    }
}

/// Renders a still, and renders it again if a default camera turns out to show the model badly.
struct StillBuilder<'a> {
    renderer: &'a Renderer,
    explain: bool,
    timings: &'a mut Timings,
}

/// One try at a still.
struct Attempt {
    still: Still,
    /// The area that the model covers, or `None` if nothing of it shows.
    visible: Option<NdcRect>,
}

impl StillBuilder<'_> {
    fn render(mut self) -> Result<Option<Still>> {
        let renderer = self.renderer;
        let pose = timed(&mut self.timings.pose, || renderer.pose())?;
        let still = self.render_pose(&*pose).map_err(|error| error.in_file(renderer.path()))?;
        if still.is_none() {
            renderer.warn_empty();
        }
        Ok(still)
    }

    fn render_pose(&mut self, pose: &dyn Pose) -> Result<Option<Still>> {
        // A model of a few pixels is measured too roughly for one crop to be right.
        const MAX_CROPS: usize = 2;

        let shot = &self.renderer.shot;
        let Some(camera) = self.camera(pose, Angles::of(shot))? else { return Ok(None) };
        let is_fitted = matches!(camera.source, CameraSource::Fitted);
        let mut attempt = self.attempt(pose, camera)?;
        if attempt.visible.is_none() && is_fitted && !shot.has_direction() {
            attempt = self.try_other_sides(pose)?.unwrap_or(attempt);
        }
        if attempt.visible.is_none() {
            self.renderer.warnings.add(WarningKind::Empty, "nothing of the model shows in this view");
        }

        let has_fixed_scale = shot.zoom.is_some() || shot.fixed_half_height().is_some();
        if is_fitted && !has_fixed_scale && !shot.overlays.contains(&Overlay::Bounds) {
            for _ in 0..MAX_CROPS {
                let Some(view) = attempt.visible.and_then(|area| fit::crop_to(&attempt.still.view, area)) else {
                    break;
                };
                attempt = self.attempt(pose, FrameCamera { view, ..camera })?;
            }
        }
        Ok(Some(attempt.still))
    }

    /// Looks from behind, from below, and from both, since a one-sided model may face away from the default view.
    fn try_other_sides(&mut self, pose: &dyn Pose) -> Result<Option<Attempt>> {
        let Angles { yaw, pitch } = Angles::of(&self.renderer.shot);
        let behind = yaw + 180.0;
        for angles in
            [Angles { yaw: behind, pitch }, Angles { yaw, pitch: -pitch }, Angles { yaw: behind, pitch: -pitch }]
        {
            let Some(camera) = self.camera(pose, angles)? else { continue };
            let attempt = self.attempt(pose, camera)?;
            if attempt.visible.is_some() {
                return Ok(Some(attempt));
            }
        }
        Ok(None)
    }

    fn camera(&mut self, pose: &dyn Pose, angles: Angles) -> Result<Option<FrameCamera>> {
        timed(&mut self.timings.pose, || FrameCamera::for_pose(self.renderer, pose, angles))
    }

    fn attempt(&mut self, pose: &dyn Pose, camera: FrameCamera) -> Result<Attempt> {
        let still = Still::draw(self.renderer, pose, camera, self.explain, self.timings)?;
        Ok(Attempt { visible: fit::visible_area(&still.frame, self.renderer.shot.background), still })
    }
}
