//! Texture coordinates for environment mapping.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

/// Returns a texture coordinate for each vertex. `uv_from_ray` gets the reflected view ray, in view space.
pub fn reflection_uvs(
    positions: &[Vec3],
    normals: &[Vec3],
    view_from_model: &Mat4,
    uv_from_ray: impl Fn(Vec3) -> Vec2,
) -> Arc<[Vec2]> {
    let inverse_scale = 1.0 / view_from_model.x_axis.length().max(f32::MIN_POSITIVE);
    let uv = |(&position, &normal): (&Vec3, &Vec3)| {
        let ray = view_from_model.transform_point3(position).normalize_or_zero();
        uv_from_ray(ray.reflect(view_from_model.transform_vector3(normal) * inverse_scale))
    };
    positions.iter().zip(normals).map(uv).collect()
}

/// Returns the offset of a reflected ray from the centre of a sphere map, in `-0.5..=0.5`.
pub fn sphere_map_offset(ray: Vec3) -> Vec2 {
    ray.truncate() * 0.5 / (ray + Vec3::Z).length().max(1e-6)
}
