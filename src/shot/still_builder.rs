//! Renders a still, and renders it again if a fitted camera turns out to show the model badly.
//!
//! Thin and faint parts show at some sizes and not at others. So what the picture is of, its subject, is always decided
//! at the reference size.

use super::camera::Angles;
use super::close_up::{Coverage, contrast};
use super::fit::{self, NdcRect};
use super::framing::CameraSource;
use super::overlay::Overlay;
use super::{FrameCamera, PreparedFrame, Renderer, Still, Timings, timed};
use crate::scene::{DrawOptions, Frame, Pose, Result, Rgba, Size, TRANSPARENT, View, WarningKind};

pub(super) struct StillBuilder<'a> {
    pub renderer: &'a Renderer,
    pub explain: bool,
    pub timings: &'a mut Timings,
}

/// One try at a still, without the studio.
struct Attempt {
    still: Still,
    camera: FrameCamera,
    /// The area that the model covers, or `None` if nothing of it shows.
    visible: Option<NdcRect>,
}

impl StillBuilder<'_> {
    pub fn render(mut self) -> Result<Option<Still>> {
        let renderer = self.renderer;
        let pose = timed(&mut self.timings.pose, || renderer.pose())?;
        let still = self.render_pose(&*pose).map_err(|error| error.in_file(renderer.path()))?;
        if still.is_none() {
            renderer.warn_empty();
        }
        Ok(still)
    }

    fn render_pose(&mut self, pose: &dyn Pose) -> Result<Option<Still>> {
        let Renderer { shot, warnings, .. } = self.renderer;
        let Some(camera) = self.camera(pose, Angles::of(shot))? else { return Ok(None) };
        let attempt = match camera.source {
            CameraSource::Fitted => {
                let whole = self.frame_subject(pose, camera)?;
                self.close_up_if_sparse(pose, whole)?
            }
            _ => self.attempt(pose, camera)?,
        };
        if attempt.visible.is_none() {
            warnings.add(WarningKind::Empty, "nothing of the model shows in this view");
        } else if camera.is_fitted() && self.may_crop() && is_speck(&attempt.still.frame, shot.flat_background()) {
            let message = "the model is hard to see, since it is very thin or faint, or its parts are small and far apart: \
                           --eye and --target can show a part of it";
            warnings.add(WarningKind::Appearance, message);
        }
        if self.renderer.studio.is_none() && shot.finish.margin.is_none() {
            return Ok(Some(attempt.still));
        }
        let camera = attempt.camera.with_margin(shot);
        drop(attempt);
        Still::draw(self.renderer, pose, camera, self.explain, self.timings).map(Some)
    }

    /// Renders with a fitted camera, which is turned and cropped as it would be at the reference size.
    fn frame_subject(&mut self, pose: &dyn Pose, camera: FrameCamera) -> Result<Attempt> {
        let size = camera.size;
        let reference_size = reference_size(size)?;
        let first = self.attempt(pose, camera)?;
        if size == reference_size {
            return self.improve(pose, first);
        }
        let reference = self.attempt(pose, FrameCamera { size: reference_size, ..camera })?;
        let reference = self.improve(pose, reference)?;
        if reference.visible.is_some() && reference.camera.view == camera.view {
            return Ok(first);
        }
        // A crop that is measured at the picture's own size fits its pixels better, if it finds the same subject.
        let own = self.improve(pose, first)?;
        if reference.visible.is_none() || fit::frames_alike(&own.camera.view, &reference.camera.view) {
            return Ok(own);
        }
        drop(own);
        self.attempt(pose, FrameCamera { size, ..reference.camera })
    }

    /// Renders again from another side if nothing shows, and with a cropped view if little does.
    fn improve(&mut self, pose: &dyn Pose, mut attempt: Attempt) -> Result<Attempt> {
        // A model of a few pixels is measured too roughly for one crop to be right.
        const MAX_CROPS: usize = 2;
        let camera = attempt.camera;
        if attempt.visible.is_none() && !self.renderer.shot.has_direction() {
            attempt = self.try_other_sides(pose, camera.size)?.unwrap_or(attempt);
        }
        if !self.may_crop() {
            return Ok(attempt);
        }
        for _ in 0..MAX_CROPS {
            let Some(view) = attempt.visible.and_then(|area| fit::crop_to(&attempt.still.camera.view, area)) else {
                break;
            };
            // Two large frames need not fit in memory at once.
            drop(attempt);
            attempt = self.attempt(pose, FrameCamera { view, ..camera })?;
        }
        Ok(attempt)
    }

    /// Gives a preset a close-up of the densest part, if the whole model would leave its picture all but blank.
    fn close_up_if_sparse(&mut self, pose: &dyn Pose, whole: Attempt) -> Result<Attempt> {
        const MAX_SPARSE_COVERAGE: f32 = 0.011;
        const WANTED_COVERAGE: f32 = 0.02;
        /// Each step doubles the scale. That doubles the coverage of a line, but not that of a faint haze.
        const MIN_GAIN: f32 = 1.5;
        const MAX_STEPS: usize = 6;
        let Renderer { shot, warnings, .. } = self.renderer;
        if shot.finish.preset.is_none() || !self.may_crop() {
            return Ok(whole);
        }
        let size = reference_size(whole.camera.size)?;
        let mut measure = |view: View| -> Result<Coverage> {
            let camera = FrameCamera { view, size, ..whole.camera };
            let still = Still::draw_bare(self.renderer, pose, camera, false, self.timings)?;
            Ok(Coverage::of(&still.frame, shot.flat_background()))
        };
        let mut view = whole.camera.view;
        let mut coverage = measure(view)?;
        if coverage.share() > MAX_SPARSE_COVERAGE {
            return Ok(whole);
        }
        for _ in 0..MAX_STEPS {
            let Some(closer) = fit::crop_to(&view, coverage.densest_quarter()) else { break };
            let closer_coverage = measure(closer)?;
            if coverage.share() >= WANTED_COVERAGE || closer_coverage.share() <= MIN_GAIN * coverage.share() {
                break;
            }
            view = closer;
            coverage = closer_coverage;
        }
        if view == whole.camera.view {
            return Ok(whole);
        }
        let message = "the model is very thin, or its parts are small and far apart, so the picture is a close-up: \
                       --zoom 1 shows all of it";
        warnings.add(WarningKind::Appearance, message);
        let close_up = self.attempt(pose, FrameCamera { view, ..whole.camera })?;
        self.improve(pose, close_up)
    }

    fn may_crop(&self) -> bool {
        let shot = &self.renderer.shot;
        shot.zoom.is_none() && shot.fixed_half_height().is_none() && !shot.overlays.contains(&Overlay::Bounds)
    }

    /// Returns a direction from which the shot shows something, if there is one.
    pub fn find_visible_side(mut self) -> Option<Angles> {
        let pose = self.renderer.pose().ok()?;
        let mut sides = std::iter::once(Angles::THREE_QUARTER).chain(other_sides(Angles::THREE_QUARTER));
        sides.find(|&angles| self.visible_attempt(&*pose, angles, Size::DEFAULT).is_ok_and(|found| found.is_some()))
    }

    fn try_other_sides(&mut self, pose: &dyn Pose, size: Size) -> Result<Option<Attempt>> {
        let sides = other_sides(Angles::of(&self.renderer.shot));
        sides.into_iter().find_map(|angles| self.visible_attempt(pose, angles, size).transpose()).transpose()
    }

    /// Renders from a direction, and returns the attempt if something shows.
    fn visible_attempt(&mut self, pose: &dyn Pose, angles: Angles, size: Size) -> Result<Option<Attempt>> {
        let Some(camera) = self.camera(pose, angles)? else { return Ok(None) };
        let attempt = self.attempt(pose, FrameCamera { size, ..camera })?;
        Ok(attempt.visible.is_some().then_some(attempt))
    }

    fn camera(&mut self, pose: &dyn Pose, angles: Angles) -> Result<Option<FrameCamera>> {
        timed(&mut self.timings.pose, || FrameCamera::for_pose(self.renderer, pose, angles))
    }

    fn attempt(&mut self, pose: &dyn Pose, camera: FrameCamera) -> Result<Attempt> {
        let still = Still::draw_bare(self.renderer, pose, camera, self.explain, self.timings)?;
        let mut visible = fit::visible_area(&still.frame, self.renderer.shot.flat_background());
        if let Some(area) = visible.filter(|area| area.is_small())
            && let Some(shadow) = self.shadow_area(pose, camera)?
        {
            visible = Some(area.union(shadow));
        }
        Ok(Attempt { still, camera, visible })
    }

    /// Returns the area of the studio's ground shadow, which a crop must keep.
    fn shadow_area(&mut self, pose: &dyn Pose, camera: FrameCamera) -> Result<Option<NdcRect>> {
        let renderer = self.renderer;
        if renderer.shadow_studio().is_none() {
            return Ok(None);
        }
        let prepared =
            PreparedFrame::new(renderer, pose, camera, renderer.light(&camera.view), DrawOptions::default())?;
        let shadow = timed(&mut self.timings.raster, || prepared.render_studio_shadow())?;
        Ok(shadow.and_then(|frame| fit::visible_area(&frame, TRANSPARENT)))
    }
}

/// Returns the views from behind, from below, and from both, since a one-sided model may face away from the camera.
fn other_sides(Angles { yaw, pitch }: Angles) -> [Angles; 3] {
    let behind = yaw + 180.0;
    [Angles { yaw: behind, pitch }, Angles { yaw, pitch: -pitch }, Angles { yaw: behind, pitch: -pitch }]
}

/// Returns the size of the same shape whose longer side is that of the default size.
fn reference_size(size: Size) -> Result<Size> {
    let longer = size.width().max(size.height());
    let scaled = |side: usize| (side * Size::DEFAULT.width()).div_ceil(longer);
    Size::new(scaled(size.width()), scaled(size.height()))
}

/// Returns whether a model covers so little of a picture that one could overlook it.
fn is_speck(frame: &Frame, background: Rgba) -> bool {
    /// The least share of the picture that a model must cover, if it contrasts fully with the background.
    const MIN_COVERAGE: f32 = 0.005;
    let mut missing = (MIN_COVERAGE * 255.0 * frame.size.pixels() as f32) as usize;
    // The search starts in the middle, where the model is, and so it usually ends within a few rows.
    let (top, bottom) = frame.colour.split_at(frame.colour.len() / 2);
    bottom.iter().chain(top).all(|&pixel| {
        missing = missing.saturating_sub(contrast(pixel, background).into());
        missing > 0
    })
}
