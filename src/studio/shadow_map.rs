//! The model's shadow on itself: the depth of its casters as the key light sees them.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec3Swizzles};

use super::Subject;
use super::g_buffer::{GBuffer, Surface};
use crate::raster::{self, Aovs, Samples, Target};
use crate::scene::{Bounds, DrawList, Result, Size, View};

/// The depth range of the map, on each side of the visible surfaces, as a multiple of its width.
const HALF_DEPTH: f32 = 16.0;

/// A square depth map that covers the surfaces which the camera sees.
///
/// Map space is measured in texels: x to the right, y down, and z towards the light.
pub struct ShadowMap {
    /// The map's rotation from view space.
    rotation: Mat3,
    map_from_view: Mat4,
    side: usize,
    /// The width of one model, in texels.
    model_width: f32,
    /// The z of the caster nearest to the light, at each texel.
    heights: Vec<f32>,
}

impl ShadowMap {
    /// Renders the map of a light whose direction is given in view space.
    pub fn render(
        casters: &DrawList,
        subject: Subject<'_>,
        g_buffer: &GBuffer,
        to_light: Vec3,
        detail: f32,
    ) -> Result<Option<Self>> {
        const SIDES: std::ops::RangeInclusive<usize> = 256..=2048;
        let (x, y) = to_light.any_orthonormal_pair();
        let rotation = Mat3::from_cols(x, y, to_light).transpose();
        let receivers = Bounds::around(g_buffer.surfaces.iter().map(|surface| rotation * surface.position));
        let Some(receivers) = receivers.filter(|bounds| bounds.diagonal().is_normal()) else { return Ok(None) };
        let width = (receivers.max - receivers.min).max_element();
        let side = g_buffer.rect.width.max(g_buffer.rect.height).clamp(*SIDES.start(), *SIDES.end());

        let centred_from_view = Mat4::from_translation(-receivers.centre()) * Mat4::from_mat3(rotation);
        let view = View {
            view_from_world: centred_from_view * subject.view.view_from_world,
            clip_from_view: Mat4::from_translation(Vec3::Z * 0.5)
                * Mat4::from_scale(Vec3::new(2.0, -2.0, 0.5 / HALF_DEPTH) / width),
        };
        let aovs = Aovs { depth: true, ..Aovs::default() };
        let target = Target { size: Size::new(side, side)?, samples: Samples::One, aovs, ..*subject.target };
        let mut heights = raster::render(casters, &view, &target)?.depth;
        for height in &mut heights {
            *height = (*height - 0.5) * 2.0 * HALF_DEPTH * side as f32;
        }
        let map_from_view = Mat4::from_translation(Vec2::splat(side as f32 / 2.0).extend(0.0))
            * Mat4::from_scale(Vec3::splat(side as f32 / width))
            * centred_from_view;
        Ok(Some(Self { rotation, map_from_view, side, model_width: side as f32 * detail, heights }))
    }

    /// Returns the share of some samples round a surface that are in shadow. `pattern` lies in the unit disc.
    pub fn occlusion(&self, surface: &Surface, pattern: &[Vec2]) -> f32 {
        // These are fractions of the model's width.
        const PENUMBRA_RADIUS: f32 = 0.012;
        const BIAS: f32 = 0.006;
        /// Steeper faces get no light anyway.
        const MIN_FACING: f32 = 0.15;
        let side = self.model_width;
        // Lifting the point off the surface keeps the facets of a smooth shape from shadowing each other.
        let centre =
            self.map_from_view.transform_point3(surface.position) + self.rotation * surface.normal * BIAS * side;
        // The samples lie in the plane of the face, so it cannot shadow itself.
        let face_normal = self.rotation * surface.face_normal;
        let slope = -face_normal.xy() / face_normal.z.max(MIN_FACING);
        // A texel's height was measured at its centre, up to a texel away.
        let bias = BIAS * side + slope.abs().element_sum();
        let is_shadowed = |&&offset: &&Vec2| {
            let offset = offset * PENUMBRA_RADIUS * side;
            let texel = (centre.xy() + offset).as_uvec2().as_usizevec2().min(glam::USizeVec2::splat(self.side - 1));
            self.heights[texel.y * self.side + texel.x] > centre.z + slope.dot(offset).max(0.0) + bias
        };
        pattern.iter().filter(is_shadowed).count() as f32 / pattern.len() as f32
    }
}
