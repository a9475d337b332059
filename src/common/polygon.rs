//! Triangulation and areas of polygons.

use glam::Vec3;

/// Returns the vertex indices of a triangle fan around vertex 0.
pub fn fan(vertex_count: usize) -> impl Iterator<Item = [usize; 3]> {
    (2..vertex_count).map(|i| [0, i - 1, i])
}

/// Returns the right-handed normal whose length is twice the polygon's area. The polygon need not be planar.
pub fn area_normal(vertices: &[Vec3]) -> Vec3 {
    fan(vertices.len()).map(|[a, b, c]| (vertices[b] - vertices[a]).cross(vertices[c] - vertices[a])).sum()
}

/// Triangulates a concave polygon, keeping its winding.
///
/// Returns `None` if a fan fills it correctly, or if it cannot be triangulated.
pub fn triangulate_concave(vertices: &[Vec3]) -> Option<Vec<[usize; 3]>> {
    // Ear clipping is quadratic at worst, and no real face comes near this limit.
    const MAX_VERTICES: usize = 256;

    let normal = area_normal(vertices);
    let signed_area = |[a, b, c]: [usize; 3]| (vertices[b] - vertices[a]).cross(vertices[c] - vertices[a]).dot(normal);
    let tolerance = normal.length_squared() / 4096.0;
    if vertices.len() > MAX_VERTICES || fan(vertices.len()).all(|triangle| signed_area(triangle) >= -tolerance) {
        return None;
    }
    let (x, y) = normal.try_normalize()?.any_orthonormal_pair();
    let mut indices: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(vertices.iter().map(|vertex| [vertex.dot(x), vertex.dot(y)]), &[], &mut indices);
    let mut triangles = Vec::new();
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| index as usize);
        triangles.push(if signed_area([a, b, c]) < 0.0 { [a, c, b] } else { [a, b, c] });
    }
    // A self-intersecting polygon has no inside, which shows as triangles that do not add up to its area.
    let excess = triangles.iter().map(|&triangle| signed_area(triangle)).sum::<f32>() - normal.length_squared();
    (excess.abs() <= 16.0 * tolerance).then_some(triangles)
}

/// Returns twice the total area of some triangles, each multiplied by the `weight` of its first vertex.
pub fn weighted_area(positions: &[Vec3], triangles: &[[u32; 3]], weight: impl Fn(usize) -> f32) -> f32 {
    // The cap on each term keeps the sum finite.
    const MAX_AREA: f32 = 1e20;
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| positions[index as usize]);
        ((b - a).cross(c - a).length() * weight(triangle[0] as usize)).min(MAX_AREA)
    };
    triangles.iter().map(area).sum()
}
