//! Fits a camera to a set of points: centred on them, and as close as keeps them all in the picture.

use glam::{Mat3, Mat4, Vec2, Vec3};

use super::camera::{self, DepthRange};
use super::options::{Projection, Shot};
use crate::scene::{Bounds, Frame, Rect, Rgba, View};

/// The fraction of the picture's width or height that a fitted model spans.
const FILL: f32 = 0.94;
/// A picture is cropped if the model spans less of it than this.
const MIN_SPAN: f32 = 0.75;

/// Accumulates points, from any number of poses and directions, to find one camera that shows them all.
#[derive(Clone, Copy, Debug)]
pub struct CameraFit {
    /// The point that view space is measured from, and that a turntable turns about.
    pivot: Vec3,
    /// The slope of the frustum's sides, less the margin. It is zero for an orthographic projection.
    slope: Vec2,
    /// How far left and down of the pivot the frustum's sides must cross the pivot's plane.
    left_bottom: Vec2,
    /// How far right and up of the pivot the frustum's sides must cross the pivot's plane.
    right_top: Vec2,
    view_space_bounds: Option<Bounds>,
}

impl CameraFit {
    pub fn new(shot: &Shot, pivot: Vec3) -> Self {
        let slope = match camera::projection(shot) {
            Projection::Perspective { fov } => {
                Vec2::new(shot.size_or_default().aspect(), 1.0) * camera::tan_half_fov(fov) * FILL
            }
            Projection::Orthographic { .. } => Vec2::ZERO,
        };
        Self { pivot, slope, left_bottom: Vec2::MIN, right_top: Vec2::MIN, view_space_bounds: None }
    }

    /// Adds points, as seen with this rotation.
    pub fn include(&mut self, view_from_world: Mat3, points: &[Vec3]) {
        for &point in points {
            let point = view_from_world * (point - self.pivot);
            // The frustum is narrower nearer the camera, so a near point pushes its sides further out.
            let narrowing = self.slope * point.z;
            self.left_bottom = self.left_bottom.max(narrowing - point.truncate());
            self.right_top = self.right_top.max(narrowing + point.truncate());
            self.view_space_bounds = Bounds::union_of(self.view_space_bounds, Some(Bounds { min: point, max: point }));
        }
    }

    /// Adds the points of another fit. Only maxima are taken, so the order of merging cannot matter.
    pub fn merge(&mut self, other: &Self) {
        self.left_bottom = self.left_bottom.max(other.left_bottom);
        self.right_top = self.right_top.max(other.right_top);
        self.view_space_bounds = Bounds::union_of(self.view_space_bounds, other.view_space_bounds);
    }

    /// Returns the fitted view, or `None` if there are no points.
    pub fn view(&self, shot: &Shot, view_from_world: Mat3) -> Option<View> {
        let bounds = self.view_space_bounds?;
        let diagonal = if bounds.diagonal() > 1e-9 { bounds.diagonal() } else { 1.0 };
        let centre = (self.right_top - self.left_bottom) / 2.0;
        let half_size = (self.right_top + self.left_bottom) / 2.0;
        let about_pivot = Mat4::from_mat3(view_from_world) * Mat4::from_translation(-self.pivot);
        let view_at = |distance: f32, clip_from_view: Mat4| View {
            view_from_world: Mat4::from_translation(-centre.extend(distance)) * about_pivot,
            clip_from_view,
        };
        // The depth ranges are generous, because glows and particles reach beyond the framing points.
        Some(match camera::projection(shot) {
            Projection::Perspective { fov } => {
                let distance = (half_size / self.slope).max_element().max(bounds.max.z + diagonal / 16.0);
                let depth = DepthRange { near: (distance - bounds.max.z) / 16.0, far: f32::INFINITY };
                let half_size = camera::unit_half_size(shot) * camera::tan_half_fov(fov);
                view_at(distance, camera::perspective(half_size, depth.overridden_by(shot)))
            }
            Projection::Orthographic { half_height } => {
                let aspect = shot.size_or_default().aspect();
                let fitted = (half_size.y.max(half_size.x / aspect) / FILL).max(diagonal / 1024.0);
                let depth = DepthRange { near: 0.0, far: 8.0 * diagonal };
                let half_size = camera::unit_half_size(shot) * half_height.unwrap_or(fitted);
                view_at(bounds.max.z + 2.0 * diagonal, camera::orthographic(half_size, depth.overridden_by(shot)))
            }
        })
    }
}

/// A rectangle in normalised device coordinates.
#[derive(Clone, Copy, Debug)]
pub struct NdcRect {
    pub(super) min: Vec2,
    pub(super) max: Vec2,
}

impl NdcRect {
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns whether [`crop_to`] would crop to it.
    pub fn is_small(self) -> bool {
        self.span() < MIN_SPAN
    }

    /// Returns the fraction of the picture's width or height that it spans, whichever is greater.
    fn span(self) -> f32 {
        (self.max - self.min).max_element() / 2.0
    }
}

/// Returns the bounding box of the pixels that differ from the background.
pub fn visible_area(frame: &Frame, background: Rgba) -> Option<NdcRect> {
    let Rect { x, y, width, height } = Rect::around_masked(frame, |pixel| pixel ^ u32::from_le_bytes(background))?;
    let size = frame.size.as_vec2();
    let to_ndc = |x: usize, y: usize| (Vec2::new(x as f32, y as f32) / size * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
    Some(NdcRect { min: to_ndc(x, y + height), max: to_ndc(x + width, y) })
}

/// Returns the view cropped to `area`, if that is much smaller than the picture.
///
/// That happens when the model's outermost faces are culled, too thin to show, or transparent.
pub fn crop_to(view: &View, area: NdcRect) -> Option<View> {
    let crop = Mat4::from_scale(Vec2::splat(FILL / area.span()).extend(1.0))
        * Mat4::from_translation(((area.min + area.max) / -2.0).extend(0.0));
    area.is_small().then(|| View { clip_from_view: crop * view.clip_from_view, ..*view })
}

/// Returns a fitted view with this fraction of the picture as room on each side of the model.
pub fn with_margin(view: &View, margin: f32) -> View {
    let scale = Mat4::from_scale(Vec2::splat((1.0 - 2.0 * margin) / FILL).extend(1.0));
    View { clip_from_view: scale * view.clip_from_view, ..*view }
}

/// Returns whether two crops of a view show nearly the same rectangle of it.
pub fn frames_alike(a: &View, b: &View) -> bool {
    /// The distance that a corner may move, as a fraction of half the picture.
    const TOLERANCE: f32 = 0.15;
    let b_from_a = b.clip_from_view * a.clip_from_view.inverse();
    let stays = |corner: Vec2| b_from_a.transform_point3(corner.extend(0.0)).truncate().abs_diff_eq(corner, TOLERANCE);
    a.view_from_world == b.view_from_world && stays(Vec2::ONE) && stays(Vec2::NEG_ONE)
}
