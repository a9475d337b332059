//! Chooses the camera and the time of a preset, where its shot does not give them.

use glam::Vec3;

use super::Renderer;
use super::camera::Angles;
use super::options::{Preset, Projection, View};
use super::probe::{Glimpse, Probe};
use crate::scene::{Axes, Bounds, Draw, Pose, PoseRequest, Result, Viewpoint};

/// This is steep enough to keep the horizon out of the picture.
const UNIT_PICTURE: Angles = Angles { yaw: 35.0, pitch: 33.0 };
/// This shows the face of a figure, a sign or a signal, which a higher camera would hide under its brow or hood.
const UPRIGHT: Angles = Angles { yaw: 20.0, pitch: 10.0 };
/// This shows the face and the flank of a tall animal.
const TALL_AND_LONG: Angles = Angles { yaw: 45.0, pitch: 10.0 };
const FLAT: Angles = Angles { yaw: 35.0, pitch: 50.0 };
/// This shows the blade of an axe, or whatever else is thin from the front.
const BROADSIDE: Angles = Angles { yaw: 70.0, pitch: 10.0 };
/// This looks under the hoods of lamps, and along a row of small parts.
const NEARLY_HEAD_ON: Angles = Angles { yaw: 10.0, pitch: 5.0 };
/// Another camera or time is taken only if it shows this many times as much.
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
    } else if renderer.idle_pose()?.camera(Viewpoint::Default)?.is_none() {
        choose_fitted(renderer)?;
    }
    Ok(())
}

fn choose_fitted(renderer: &mut Renderer) -> Result<()> {
    let shape = Shape::of(&*renderer.idle_pose()?, renderer.axes());
    let mut probe = Probe::new(renderer)?;
    let mut angles = shape.angles();
    if shape.may_be_figure() && !renderer.model().has_known_front() && renderer.shot.model_front.is_none() {
        angles.yaw += facing_yaw(renderer)?;
    }
    if renderer.shot.time.is_none() {
        probe.renderer.shot.default_time = fullest_time(&probe, angles)?;
    }
    let shot = &mut renderer.shot;
    shot.default_time = probe.renderer.shot.default_time;
    shot.default_angles = Some(best_angles(&probe, angles)?);
    if shot.zoom.is_none() && shot.composition.focus.is_empty() {
        shot.zoom = zoom_for_glow(probe, angles)?;
    }
    Ok(())
}

/// The extent of a model along its own axes.
struct Shape {
    height: f32,
    depth: f32,
    width: f32,
}

impl Shape {
    fn of(pose: &dyn Pose, Axes { up, front, .. }: Axes) -> Self {
        let extent =
            Bounds::around(pose.framing_points().iter().copied()).map_or(Vec3::ZERO, |bounds| bounds.max - bounds.min);
        let [height, depth, width] = [up, front, up.cross(front)].map(|axis| extent.dot(axis).abs());
        Self { height, depth, width }
    }

    fn may_be_figure(&self) -> bool {
        self.height > 0.7 * self.width.max(self.depth)
    }

    fn angles(&self) -> Angles {
        let Self { height, depth, width } = *self;
        if width < 0.3 * height.min(depth) {
            BROADSIDE
        } else if height > 1.1 * width.max(depth) {
            if depth > (1.25 * width).max(0.7 * height) { TALL_AND_LONG } else { UPRIGHT }
        } else if height < 0.1 * width.min(depth) {
            FLAT
        } else {
            Angles::THREE_QUARTER
        }
    }
}

/// Guesses the yaw from which a figure is seen from its front: it is symmetric from there, and has more detail.
fn facing_yaw(renderer: &Renderer) -> Result<f32> {
    const CLEARLY_ASYMMETRIC: f32 = 0.08;
    const CLEARLY_MORE_DETAIL: f32 = 1.2;
    let mut probe = Probe::new(renderer)?;
    probe.renderer.shot.projection = Some(Projection::FITTED_ORTHOGRAPHIC);
    let pose = probe.renderer.pose_at(None, 0.0)?;
    let from = |yaw: f32| probe.glimpse(&*pose, Angles::level(yaw));
    let asymmetry = from(0.0)?.asymmetry();
    let yaw = if asymmetry > CLEARLY_ASYMMETRIC && from(90.0)?.asymmetry() < asymmetry / 3.0 { 90.0 } else { 0.0 };
    let is_behind = from(yaw + 180.0)?.detail_at_top() > CLEARLY_MORE_DETAIL * from(yaw)?.detail_at_top();
    Ok(if is_behind { yaw + 180.0 } else { yaw })
}

/// Returns a better time than the default for an effect, which may have faded out or not yet begun.
fn fullest_time(probe: &Probe, angles: Angles) -> Result<Option<f64>> {
    const SAMPLES: u32 = 8;
    let model = probe.renderer.model();
    let clip = probe.renderer.clip();
    let Some(seconds) = clip.and_then(|clip| model.clip(clip)).map(|clip| clip.seconds) else { return Ok(None) };
    let usual = probe.glimpse(&*probe.renderer.pose()?, angles)?;
    if !is_effect(&usual) {
        return Ok(None);
    }
    let times = Vec::from_iter((0..SAMPLES).map(|index| seconds * (f64::from(index) + 0.5) / f64::from(SAMPLES)));
    let poses = model.poses(PoseRequest { clip, times: times.clone() });
    let coverages = poses.map(|pose| Ok(probe.glimpse(&*pose?, angles)?.coverage())).collect::<Result<Vec<_>>>()?;
    Ok(much_fuller(usual.coverage(), &coverages).map(|index| times[index]))
}

fn is_effect(glimpse: &Glimpse) -> bool {
    glimpse.coverage_of(|draw| draw.state.is_opaque() || draw.is_surface() && !draw.pass_flags.emissive) == 0.0
}

/// Returns the usual angles, unless others show much more of the model or of its lamps.
fn best_angles(probe: &Probe, usual: Angles) -> Result<Angles> {
    const MAX_SPARSE_COVERAGE: f32 = 0.02;
    /// A row of parts gains this much when it is seen from one end. A single long part gains less.
    const MIN_ROW_GAIN: f32 = 3.0;
    let pose = probe.renderer.pose()?;
    let glimpse = probe.glimpse(&*pose, usual)?;
    let mut others = Vec::new();
    // A one-sided model may face any of the other three corners.
    if glimpse.two_sided_coverage()? > MIN_GAIN * glimpse.coverage() {
        others.extend([-usual.yaw, 180.0 - usual.yaw, 180.0 + usual.yaw].map(|yaw| Angles { yaw, ..usual }));
    }
    if is_effect(&glimpse) {
        others.push(FLAT);
    }
    let coverages = others.iter().map(|&other| Ok(probe.glimpse(&*pose, other)?.coverage()));
    if let Some(index) = much_fuller(glimpse.coverage(), &coverages.collect::<Result<Vec<_>>>()?) {
        return Ok(others[index]);
    }
    let head_on = probe.glimpse(&*pose, NEARLY_HEAD_ON)?;
    if glimpse.coverage() < MAX_SPARSE_COVERAGE && head_on.coverage() > MIN_ROW_GAIN * glimpse.coverage() {
        return Ok(NEARLY_HEAD_ON);
    }
    let lamp_share = |glimpse: &Glimpse| {
        glimpse.coverage_of(|draw| draw.pass_flags.emissive && draw.is_surface())
            / glimpse.coverage_of(Draw::is_surface)
    };
    let has_hidden_lamps = lamp_share(&head_on) > 0.01 + 1.2 * lamp_share(&glimpse);
    // A train has lamps too, but its side is what shows it.
    let keeps_size = head_on.coverage() < MIN_GAIN * glimpse.coverage();
    Ok(if has_hidden_lamps && keeps_size { NEARLY_HEAD_ON } else { usual })
}

/// Returns the index of the first coverage that is nearly the greatest, if that is much greater than the usual one.
fn much_fuller(usual: f32, others: &[f32]) -> Option<usize> {
    const NEARLY: f32 = 0.9;
    let greatest = others.iter().copied().fold(0.0, f32::max);
    others.iter().position(|&coverage| coverage >= NEARLY * greatest).filter(|_| greatest > MIN_GAIN * usual)
}

/// Returns a zoom that takes in a glow, if that would flood the picture of the model that it surrounds.
fn zoom_for_glow(mut probe: Probe, angles: Angles) -> Result<Option<f32>> {
    const FLOODED: f32 = 0.5;
    const CLEAR: f32 = 0.2;
    for (zoom, max_edge_coverage) in [(None, FLOODED), (Some(0.7), CLEAR), (Some(0.5), CLEAR), (Some(0.35), CLEAR)] {
        probe.renderer.shot.zoom = zoom;
        if probe.glimpse(&*probe.renderer.pose()?, angles)?.edge_coverage() < max_edge_coverage {
            return Ok(zoom);
        }
    }
    // It is a sky, or some other backdrop.
    Ok(None)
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
    let mut probe = Probe::new(renderer)?;
    probe.renderer.shot.view = Some(View::Portrait);
    let glimpse = probe.glimpse(&*probe.renderer.pose()?, Angles::THREE_QUARTER)?;
    let body_coverage = glimpse.coverage_of(|draw| draw.is_surface() && draw.triangles.len() > MAX_BACKDROP_TRIANGLES);
    Ok((glimpse.coverage() >= MIN_COVERAGE).then_some(if body_coverage > MAX_BODY_COVERAGE {
        PULLED_BACK
    } else {
        1.0
    }))
}
