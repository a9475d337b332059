//! Fits a camera to points: as close as keeps them all in the picture, and centred on them.

use glam::{Mat3, Mat4, Vec2, Vec3};

use super::camera;
use super::options::{Lens, Shot};
use crate::scene::{Bounds, Frame, Rect, Rgba, View};

/// The share of the picture's width or height that the subject spans.
const FILL: f32 = 0.94;

/// Gathers points, from any number of poses and bearings, for one camera that suits them all.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    lens: Lens,
    aspect: f32,
    /// Points are measured from here, and the camera turns about it.
    pivot: Vec3,
    /// How fast the sides of the view spread with distance, less the margin. Zero without perspective.
    spread: Vec2,
    /// How far out the points push the left and bottom sides of the view, and the right and top.
    pushed: [Vec2; 2],
    in_view_space: Option<Bounds>,
}

impl Fit {
    pub fn new(shot: &Shot, aspect: f32, pivot: Vec3) -> Self {
        let lens = camera::lens(shot);
        let spread = match lens {
            Lens::Perspective(degrees) => Vec2::new(aspect, 1.0) * camera::half_tangent(degrees) * FILL,
            Lens::Orthographic(_) => Vec2::ZERO,
        };
        Self { lens, aspect, pivot, spread, pushed: [Vec2::MIN; 2], in_view_space: None }
    }

    pub fn include(&mut self, view_from_world: Mat3, points: &[Vec3]) {
        for &point in points {
            let point = view_from_world * (point - self.pivot);
            let nearness = self.spread * point.z;
            self.pushed =
                [self.pushed[0].max(nearness - point.truncate()), self.pushed[1].max(nearness + point.truncate())];
            let alone = Bounds { min: point, max: point };
            self.in_view_space = Some(self.in_view_space.map_or(alone, |bounds| bounds.union(alone)));
        }
    }

    /// Only maxima are taken, so the order of merging cannot matter.
    pub fn merge(&mut self, other: &Self) {
        self.pushed = [0, 1].map(|side| self.pushed[side].max(other.pushed[side]));
        self.in_view_space = self.in_view_space.into_iter().chain(other.in_view_space).reduce(Bounds::union);
    }

    /// `None` if no point was included.
    pub fn view(&self, shot: &Shot, view_from_world: Mat3) -> Option<View> {
        let bounds = self.in_view_space?;
        let size = Some(bounds.diagonal()).filter(|&size| size > 1e-9).unwrap_or(1.0);
        let centre = (self.pushed[1] - self.pushed[0]) / 2.0;
        let half = (self.pushed[1] + self.pushed[0]) / 2.0;
        let shape = Vec2::new(self.aspect, 1.0) / shot.zoom.unwrap_or(1.0);
        // The depth range is generous, because glows and effects reach beyond the subject.
        let (back, clip_from_view) = match self.lens {
            Lens::Perspective(degrees) => {
                let back = (half / self.spread).max_element().max(bounds.max.z + size / 16.0);
                let (near, far) = camera::depth_range(shot, (back - bounds.max.z) / 16.0, f32::INFINITY);
                (back, camera::perspective(shape * camera::half_tangent(degrees), near, far))
            }
            Lens::Orthographic(half_height) => {
                let fitted = (half.y.max(half.x / self.aspect) / FILL).max(size / 1024.0);
                let (near, far) = camera::depth_range(shot, 0.0, 8.0 * size);
                (bounds.max.z + 2.0 * size, camera::orthographic(shape * half_height.unwrap_or(fitted), near, far))
            }
        };
        let turned = Mat4::from_mat3(view_from_world) * Mat4::from_translation(-self.pivot);
        Some(View { view_from_world: Mat4::from_translation(-centre.extend(back)) * turned, clip_from_view })
    }
}

/// The box of the pixels that differ from the background, in clip coordinates.
pub fn painted_area(frame: &Frame, background: Rgba) -> Option<[Vec2; 2]> {
    let Rect { x, y, width, height } = Rect::around_masked(frame, |pixel| pixel ^ u32::from_le_bytes(background))?;
    let size = Vec2::new(frame.size.width() as f32, frame.size.height() as f32);
    let clip = |x: usize, y: usize| (Vec2::new(x as f32, y as f32) / size * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
    Some([clip(x, y + height), clip(x + width, y)])
}

/// A view cropped to the painted area, if that falls well short of the picture. It does when the
/// subject's outer faces are turned away, too thin to show, or transparent.
pub fn tightened(view: &View, [min, max]: [Vec2; 2]) -> Option<View> {
    const SHORT: f32 = 0.75;
    let span = (max - min).max_element() / 2.0;
    let crop = Mat4::from_scale(Vec2::splat(FILL / span).extend(1.0))
        * Mat4::from_translation(((min + max) / -2.0).extend(0.0));
    (span < SHORT).then(|| View { clip_from_view: crop * view.clip_from_view, ..*view })
}
