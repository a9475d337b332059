//! Line-ups: one labelled picture of many models, at one scale and on common ground.
//!
//! The models become one [`Group`], which an orthographic camera sees. So the studio lights them together.

mod figure;
mod layout;
mod options;
mod product;

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

use crate::compose::{Group, GroupMember};
use crate::output::drawing::with_overlays;
use crate::output::product::ProductLog;
use crate::output::text;
use crate::scene::{Axes, Error, Frame, Handedness, Result, Size, WarningKind, limits};
use crate::shot::camera::Angles;
use crate::shot::options::{Projection, View};
use crate::shot::{ChosenShot, Moment, Renderer, Shot, Stats, Still, timed};
use figure::Figure;
use layout::{Layout, Place};
pub use options::{LineupOptions, LineupOrder};
pub use product::PRODUCT;

const AXES: Axes = Axes { handedness: Handedness::Right, up: Vec3::Y, front: Vec3::Z };
/// The pixels that the largest model gets by default.
const DEFAULT_SPAN: f32 = 256.0;

/// Returns the shot with which each model is posed. It fails if the models could not share one camera.
pub fn adapt_shot(shot: &Shot) -> Result<Shot> {
    let feature = if shot.eye.is_some() {
        "an exact camera (--eye)"
    } else if matches!(shot.projection, Some(Projection::Perspective { .. })) {
        "perspective (--fov)"
    } else if shot.zoom.is_some() || shot.fixed_half_height().is_some() || shot.finish.margin.is_some() {
        "--zoom, --margin or an --ortho height: give --pixels-per-unit"
    } else if matches!(shot.view, Some(View::Game | View::Portrait | View::Room(_) | View::Cab)) {
        "a camera of a model's own"
    } else if !shot.composition.focus.is_empty() {
        "--focus"
    } else {
        return Ok(Shot { view: shot.view.or(Some(View::ThreeQuarter)), ..shot.clone() });
    };
    Err(Error::invalid_option(format!("a line-up cannot have {feature}")))
}

/// Renders a line-up, or returns `None` if no model has anything to draw. `shot` is the one that was not adapted.
pub fn render(
    renderers: &[Renderer],
    shot: &Shot,
    options: &LineupOptions,
    log: &mut ProductLog,
) -> Result<Option<Frame>> {
    options.setter_error.check()?;
    limits::LINEUP_MODELS.check(renderers.len())?;
    let camera = Camera::new(Angles::of(shot).pitch);
    let figures = timed(&mut log.timings.pose, || sorted_figures(renderers, options.sort, camera.up))?;
    if figures.is_empty() {
        return Ok(None);
    }
    let layout = lay_out(&figures, shot.size, options)?;
    let renderer = group_renderer(&figures, &layout, camera, shot)?;
    let Some(still) = Still::render(&renderer, &mut log.timings)? else { return Ok(None) };
    log.stats = Stats::of_frame(&renderer, &still);
    let light = renderer.light(&still.camera.view);
    log.shot = Some(ChosenShot::of_frame(&renderer, &still.camera, light, Moment { clip: None, time: 0.0 }));
    let mut frame = with_overlays(still);
    for (figure, place) in figures.iter().zip(&layout.places) {
        text::draw_outlined(&mut frame, place.label.as_usizevec2(), &figure.label);
    }
    Ok(Some(frame))
}

fn sorted_figures(renderers: &[Renderer], order: LineupOrder, screen_up: Vec3) -> Result<Vec<Figure<'_>>> {
    let mut figures = Vec::new();
    for renderer in renderers {
        renderer.deadline.check()?;
        match Figure::new(renderer, screen_up)?.filter(|figure| figure.span().is_normal()) {
            Some(figure) => figures.push(figure),
            None => renderer.warn_empty(),
        }
    }
    figures.sort_by_cached_key(|figure| figure.label.to_lowercase());
    if order == LineupOrder::Height {
        figures.sort_by(|a, b| a.height.total_cmp(&b.height));
    }
    Ok(figures)
}

fn lay_out(figures: &[Figure<'_>], size: Option<Size>, options: &LineupOptions) -> Result<Layout> {
    const MIN_VISIBLE_PIXELS: f32 = 6.0;
    let rows = figures.len().div_ceil(8.max((2 * figures.len()).isqrt()));
    let columns = options.columns.unwrap_or(figures.len().div_ceil(rows));
    let largest_span = figures.iter().map(Figure::span).fold(0.0, f32::max);
    let layout = match (options.pixels_per_unit, size) {
        (None, Some(size)) => Layout::fitted(figures, columns, size, largest_span),
        (scale, _) => Layout::at_scale(figures, columns, scale.unwrap_or(DEFAULT_SPAN / largest_span)),
    };
    let layout = if let Some(size) = size { layout.centred_in(size)? } else { layout };
    for figure in figures.iter().filter(|figure| figure.span() * layout.pixels_per_unit < MIN_VISIBLE_PIXELS) {
        let message = "the model is a speck at the line-up's scale: if its units differ, give it a `height` in a plan";
        figure.renderer.warnings.add(WarningKind::Appearance, message);
    }
    Ok(layout)
}

/// The axes of a camera that looks along -z and down.
#[derive(Clone, Copy)]
struct Camera {
    up: Vec3,
    back: Vec3,
}

impl Camera {
    fn new(pitch: f32) -> Self {
        let rotation = Angles { yaw: 0.0, pitch }.view_from_world(AXES);
        Self { up: rotation.row(1), back: rotation.row(2) }
    }

    /// Returns the point of the ground that is seen this far from the picture's centre, with y up.
    ///
    /// A level camera cannot tell rows on the ground apart, so for it they are stacked.
    fn ground_point(self, offset: Vec2) -> Vec3 {
        const MIN_PITCH_SINE: f32 = 0.08;
        let direction = if self.back.y.abs() < MIN_PITCH_SINE { Vec3::Y } else { Vec3::Z };
        Vec3::X * offset.x + direction * offset.y / direction.dot(self.up)
    }
}

/// Returns a renderer for the figures in their places, whose camera shows exactly the layout.
fn group_renderer(figures: &[Figure<'_>], layout: &Layout, camera: Camera, shot: &Shot) -> Result<Renderer> {
    let size = Size::new(layout.size.x as usize, layout.size.y as usize)
        .map_err(|error| error.context("give fewer --columns or a smaller --pixels-per-unit"))?;
    let position = |place: &Place| {
        camera.ground_point((place.origin - layout.size / 2.0) * Vec2::new(1.0, -1.0) / layout.pixels_per_unit)
    };
    let member = |(figure, place): (&Figure<'_>, &Place)| GroupMember {
        model: Arc::clone(&figure.renderer.composed.model),
        name: figure.label.clone(),
        world_from_model: Mat4::from_translation(position(place)) * figure.upright_from_model,
        handedness: figure.renderer.axes().handedness,
        clip: figure.renderer.clip(),
        time: figure.renderer.time(),
    };
    let mut diagonals = Vec::from_iter(figures.iter().map(|figure| figure.diagonal));
    diagonals.sort_by(f32::total_cmp);
    let reach = layout.places.iter().map(|place| position(place).length()).fold(0.0, f32::max);
    // The ground reaches much further than the models.
    let distance = 8.0 * (reach + diagonals[diagonals.len() - 1]);
    let group =
        Group::new(figures.iter().zip(&layout.places).map(member).collect(), AXES, diagonals[diagonals.len() / 2]);

    let first = &figures[0];
    let shot = Shot {
        size: Some(size),
        eye: Some(camera.back * distance),
        target: Some(Vec3::ZERO),
        up: Some(camera.up),
        projection: Some(Projection::Orthographic { half_height: Some(layout.size.y / 2.0 / layout.pixels_per_unit) }),
        far: Some(2.0 * distance),
        light: shot.light.map(|light| first.upright_from_model.transform_vector3(light).normalize_or(Vec3::Y)),
        ..shot.appearance()
    };
    first.renderer.for_model(Arc::new(group), &shot)
}
