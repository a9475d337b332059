//! Chooses the camera and the time of a preset, where its shot does not give them.

use super::camera::Angles;
use super::close_up::Coverage;
use super::options::{Preset, View};
use super::{FrameCamera, Renderer, Shot, Still, Timings};
use crate::scene::{Bounds, Draw, FaceId, Pose, PoseRequest, Result, Size, TRANSPARENT, Viewpoint};

/// This is steep enough to keep the horizon out of the picture.
const UNIT_PICTURE: Angles = Angles { yaw: 35.0, pitch: 33.0 };
/// This shows the face of a figure, a sign or a signal, which a higher camera would hide under its brow or hood.
const UPRIGHT: Angles = Angles { yaw: 20.0, pitch: 10.0 };
const FLAT: Angles = Angles { yaw: 35.0, pitch: 50.0 };
/// Another side or time is taken only if it shows this many times as much.
const MIN_GAIN: f32 = 1.5;

/// Gives the renderer's shot a portrait view, or default angles that suit the model.
pub(super) fn choose(renderer: &mut Renderer, preset: Preset) -> Result<()> {
    if preset.is_unit_picture() {
        renderer.shot.default_angles = Some(UNIT_PICTURE);
    } else if renderer.shot.places_camera() {
        return Ok(());
    } else if preset.prefers_portrait()
        && let Some(zoom) = portrait_zoom(renderer)?
    {
        renderer.shot.view = Some(View::Portrait);
        renderer.shot.zoom.get_or_insert(zoom);
    } else if !preset.prefers_portrait() && renderer.model().is_portrait() {
        renderer.shot.view = Some(View::Portrait);
    } else {
        choose_fitted(renderer)?;
    }
    Ok(())
}

fn choose_fitted(renderer: &mut Renderer) -> Result<()> {
    if renderer.idle_pose()?.camera(Viewpoint::Default)?.is_some() {
        return Ok(());
    }
    let angles = angles_for_shape(renderer)?.unwrap_or(Angles::THREE_QUARTER);
    let mut probe = Probe::new(renderer)?;
    if renderer.shot.time.is_none() {
        probe.renderer.shot.default_time = probe.fullest_time(angles)?;
    }
    renderer.shot.default_angles = Some(probe.fullest_side(angles)?);
    renderer.shot.default_time = probe.renderer.shot.default_time;
    Ok(())
}

/// Makes tiny pictures of a model, to measure how much of it shows.
struct Probe {
    renderer: Renderer,
}

impl Probe {
    fn new(renderer: &Renderer) -> Result<Self> {
        let shot = Shot { size: Some(Size::new(48, 48)?), background: None, zoom: None, ..renderer.shot.clone() };
        Ok(Self { renderer: Renderer { shot, warnings: Default::default(), ..renderer.clone() } })
    }

    fn draw(&self, pose: &dyn Pose, angles: Angles) -> Result<Option<Still>> {
        let camera = FrameCamera::for_pose(&self.renderer, pose, angles)?;
        camera.map(|camera| Still::draw_bare(&self.renderer, pose, camera, false, &mut Timings::default())).transpose()
    }

    fn coverage(&self, pose: &dyn Pose, angles: Angles) -> Result<f32> {
        Ok(self.draw(pose, angles)?.map_or(0.0, |still| Coverage::of(&still.frame, TRANSPARENT).share()))
    }

    /// Returns a better time than the default for an effect, which may have faded out or not yet begun.
    fn fullest_time(&self, angles: Angles) -> Result<Option<f64>> {
        const SAMPLES: u32 = 8;
        let model = self.renderer.model();
        let clip = self.renderer.clip();
        let Some(seconds) = clip.and_then(|clip| model.clip(clip)).map(|clip| clip.seconds) else { return Ok(None) };
        let pose = self.renderer.pose()?;
        if self.draw(&*pose, angles)?.is_some_and(|still| still.list.draws.iter().any(|draw| draw.state.is_opaque())) {
            return Ok(None);
        }
        let times = Vec::from_iter((0..SAMPLES).map(|index| seconds * (f64::from(index) + 0.5) / f64::from(SAMPLES)));
        let poses = model.poses(PoseRequest { clip, times: times.clone() });
        let coverages = poses.map(|pose| self.coverage(&*pose?, angles)).collect::<Result<Vec<_>>>()?;
        Ok(much_fuller(self.coverage(&*pose, angles)?, &coverages).map(|index| times[index]))
    }

    /// Returns the angles, or their mirror image from another corner if a one-sided model faces that way.
    fn fullest_side(&self, angles: Angles) -> Result<Angles> {
        let pose = self.renderer.pose()?;
        let others = [-angles.yaw, 180.0 - angles.yaw, 180.0 + angles.yaw].map(|yaw| Angles { yaw, ..angles });
        let coverages = others.iter().map(|&other| self.coverage(&*pose, other)).collect::<Result<Vec<_>>>()?;
        Ok(much_fuller(self.coverage(&*pose, angles)?, &coverages).map_or(angles, |index| others[index]))
    }
}

/// Returns the index of the first coverage that is nearly the greatest, if that is much greater than the usual one.
fn much_fuller(usual: f32, others: &[f32]) -> Option<usize> {
    const NEARLY: f32 = 0.9;
    let greatest = others.iter().copied().fold(0.0, f32::max);
    others.iter().position(|&coverage| coverage >= NEARLY * greatest).filter(|_| greatest > MIN_GAIN * usual)
}

fn angles_for_shape(renderer: &Renderer) -> Result<Option<Angles>> {
    let pose = renderer.idle_pose()?;
    let Some(bounds) = Bounds::around(pose.framing_points().iter().copied()) else { return Ok(None) };
    let axes = renderer.axes();
    let extent = bounds.max - bounds.min;
    let [height, depth, width] = [axes.up, axes.front, axes.up.cross(axes.front)].map(|axis| extent.dot(axis).abs());
    Ok(if height > 1.1 * width.max(depth) { Some(UPRIGHT) } else { (height < 0.1 * width.min(depth)).then_some(FLAT) })
}

/// Returns the zoom for the model's portrait camera, or `None` if it has none that shows much of it.
///
/// Authors often leave another model's camera in, which is too far from this one or too close.
fn portrait_zoom(renderer: &Renderer) -> Result<Option<f32>> {
    const MIN_COVERAGE: f32 = 0.12;
    const MAX_BODY_COVERAGE: f32 = 0.85;
    const PULLED_BACK: f32 = 0.55;
    /// A draw with no more triangles than this may be the backdrop of a portrait.
    const MAX_BACKDROP_TRIANGLES: usize = 16;
    if renderer.idle_pose()?.camera(Viewpoint::Portrait)?.is_none() {
        return Ok(None);
    }
    let size = Size::new(32, 32)?;
    let mut probe = Renderer { warnings: Default::default(), ..renderer.clone() };
    probe.shot = Shot { view: Some(View::Portrait), size: Some(size), background: None, zoom: None, ..probe.shot };
    let Some(Still { frame, list, .. }) = Still::render_to_explain(&probe)? else { return Ok(None) };

    let coverage = Coverage::of(&frame, TRANSPARENT).share();
    let is_body = |draw: &Draw| draw.is_surface() && draw.triangles.len() > MAX_BACKDROP_TRIANGLES;
    let shows_body = |face: &&FaceId| is_body(&list.draws[face.draw as usize]);
    let body_coverage = frame.faces.iter().flatten().filter(shows_body).count() as f32 / size.pixels() as f32;
    Ok((coverage >= MIN_COVERAGE).then_some(if body_coverage > MAX_BODY_COVERAGE { PULLED_BACK } else { 1.0 }))
}
