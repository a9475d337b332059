//! Chooses the camera of a preset whose shot does not place one.

use super::camera::Angles;
use super::options::{Preset, View};
use super::{Renderer, Shot, Still};
use crate::scene::{Bounds, Draw, FaceId, Result, Size, Viewpoint};

/// This is steep enough to keep the horizon out of the picture.
const UNIT_PICTURE: Angles = Angles { yaw: 35.0, pitch: 33.0 };
/// This shows the face of a figure, a sign or a signal, which a higher camera would hide under its brow or hood.
const UPRIGHT: Angles = Angles { yaw: 20.0, pitch: 10.0 };
const FLAT: Angles = Angles { yaw: 35.0, pitch: 50.0 };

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
        renderer.shot.default_angles = angles_for_shape(renderer)?;
    }
    Ok(())
}

fn angles_for_shape(renderer: &Renderer) -> Result<Option<Angles>> {
    let pose = renderer.idle_pose()?;
    if pose.camera(Viewpoint::Default)?.is_some() {
        return Ok(None);
    }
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

    let coverage = frame.colour.iter().map(|pixel| f32::from(pixel[3]) / 255.0).sum::<f32>() / size.pixels() as f32;
    let is_body = |draw: &Draw| draw.is_surface() && draw.triangles.len() > MAX_BACKDROP_TRIANGLES;
    let shows_body = |face: &&FaceId| is_body(&list.draws[face.draw as usize]);
    let body_coverage = frame.faces.iter().flatten().filter(shows_body).count() as f32 / size.pixels() as f32;
    Ok((coverage >= MIN_COVERAGE).then_some(if body_coverage > MAX_BODY_COVERAGE { PULLED_BACK } else { 1.0 }))
}
