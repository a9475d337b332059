//! What turns with the camera: billboards and sphere maps.

use std::sync::Arc;

use glam::{Mat3, Mat4, Vec2, Vec3};

/// As columns: towards the camera, to the screen's right, and up.
pub fn camera_axes(view_from_model: &Mat4) -> Mat3 {
    let [right, up, back] = [0, 1, 2].map(|row| view_from_model.row(row).truncate().normalize_or_zero());
    Mat3::from_cols(back, right, up)
}

/// Texture coordinates from each vertex's reflected ray, in view space.
pub fn reflections(
    positions: &[Vec3],
    normals: &[Vec3],
    view_from_model: &Mat4,
    place: impl Fn(Vec3) -> Vec2,
) -> Arc<[Vec2]> {
    let unscaled = 1.0 / view_from_model.x_axis.length().max(f32::MIN_POSITIVE);
    let reflected = |(&position, &normal): (&Vec3, &Vec3)| {
        let ray = view_from_model.transform_point3(position).normalize_or_zero();
        place(ray.reflect(view_from_model.transform_vector3(normal) * unscaled))
    };
    positions.iter().zip(normals).map(reflected).collect()
}

/// Where a ray falls on a mirror ball, from its middle, in `-0.5..=0.5`.
pub fn on_mirror_ball(ray: Vec3) -> Vec2 {
    ray.truncate() * 0.5 / (ray + Vec3::Z).length().max(1e-6)
}
