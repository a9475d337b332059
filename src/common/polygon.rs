//! Polygons as triangles.

use glam::Vec3;

/// The corners of each triangle of a fan from corner 0.
pub fn fan(corners: usize) -> impl Iterator<Item = [usize; 3]> {
    (2..corners).map(|i| [0, i - 1, i])
}

/// By the right-hand rule on the file's numbers, twice the area long. Sound for a bent polygon too.
pub fn area_normal(corners: &[Vec3]) -> Vec3 {
    fan(corners.len()).map(|[a, b, c]| (corners[b] - corners[a]).cross(corners[c] - corners[a])).sum()
}

/// Triangles that fill a concave outline and keep its winding, or `None` if a fan does as well.
pub fn triangulate_concave(corners: &[Vec3]) -> Option<Vec<[usize; 3]>> {
    // Cutting ears is quadratic at worst, and no real face comes near this.
    const MOST_CORNERS: usize = 256;

    let normal = area_normal(corners);
    let turn = |[a, b, c]: [usize; 3]| (corners[b] - corners[a]).cross(corners[c] - corners[a]).dot(normal);
    let rounding = normal.length_squared() / 4096.0;
    if corners.len() > MOST_CORNERS || fan(corners.len()).all(|triangle| turn(triangle) >= -rounding) {
        return None;
    }
    let (x, y) = normal.try_normalize()?.any_orthonormal_pair();
    let mut indices: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(corners.iter().map(|corner| [corner.dot(x), corner.dot(y)]), &[], &mut indices);
    let triangles: Vec<[usize; 3]> =
        indices.as_chunks().0.iter().map(|triangle: &[u32; 3]| triangle.map(|i| i as usize)).collect();
    let triangles: Vec<_> =
        triangles.into_iter().map(|[a, b, c]| if turn([a, b, c]) < 0.0 { [a, c, b] } else { [a, b, c] }).collect();
    // An outline that crosses itself has no inside: its ears add up to another area.
    let excess = triangles.iter().map(|&triangle| turn(triangle)).sum::<f32>() - normal.length_squared();
    (excess.abs() <= 16.0 * rounding).then_some(triangles)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flat(corners: &[(f32, f32)]) -> Vec<Vec3> {
        corners.iter().map(|&(x, y)| Vec3::new(x, y, 1.0)).collect()
    }

    #[test]
    fn an_l_is_filled_without_its_notch() {
        let corners = flat(&[(2., 1.), (1., 1.), (1., 2.), (0., 2.), (0., 0.), (2., 0.)].map(|(x, y)| (y, x))[..]);
        let corners = [&corners[5..], &corners[..5]].concat();
        let areas: Vec<f32> = triangulate_concave(&corners)
            .unwrap()
            .iter()
            .map(|t| area_normal(&t.map(|i| corners[i])).z / -2.0)
            .collect();
        assert!(areas.iter().all(|&area| area >= 0.0));
        assert_eq!(areas.iter().sum::<f32>(), 3.0);
    }

    #[test]
    fn convex_and_self_crossing_outlines_are_left_to_the_fan() {
        assert!(triangulate_concave(&flat(&[(0., 0.), (2., 0.), (3., 1.), (2., 2.), (0., 2.)])).is_none());
        assert!(triangulate_concave(&flat(&[(0., 0.), (4., 0.), (1., 3.), (2., 3.)])).is_none());
    }
}
