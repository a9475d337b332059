//! Texturing a quad as one piece, so that a trapezoid shows no kink along its diagonal.
//!
//! A point's affine coordinates are measured from one corner of the quad, along the two edges that meet there. The
//! point with texture coordinates `(s, t)` has the affine coordinates `(s, t) + bend * s * t`. Affine coordinates
//! interpolate across both triangles like any attribute, and the rasterizer then solves for `(s, t)`.

use glam::{Vec2, Vec3};

/// The inverse bilinear map from a quad's affine coordinates to texture coordinates. The default is the identity.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct QuadWarp {
    /// How far the fourth corner is from completing a parallelogram.
    pub bend: Vec2,
    /// The UV of the corner that the affine coordinates are measured from. A component of 1 reverses that axis.
    pub origin: Vec2,
}

/// The attributes that lay a whole texture over a quad, from its top left and clockwise.
#[derive(Clone, Copy, Debug)]
pub struct QuadMap {
    pub uvs: [Vec2; 4],
    pub warp: QuadWarp,
}

impl QuadMap {
    /// The plain mapping, as two separate triangles.
    pub const TRIANGLES: Self = Self {
        uvs: [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y],
        warp: QuadWarp { bend: Vec2::ZERO, origin: Vec2::ZERO },
    };

    /// Returns the bilinear mapping of a quad, or `None` if it is concave, twisted or degenerate.
    pub fn new(corners: [Vec3; 4]) -> Option<Self> {
        // A concavity this small is only rounding error, as when a triangle is stored as a quad.
        const CONCAVITY_TOLERANCE: f32 = 1.0 / 256.0;

        let normal = (corners[2] - corners[0]).cross(corners[3] - corners[1]).try_normalize()?;
        let area = |a: Vec3, b: Vec3| a.cross(b).dot(normal);
        // The cross product of the two edges at each corner is negative where the quad is concave.
        let corner_areas: [f32; 4] =
            std::array::from_fn(|i| area(corners[(i + 1) % 4] - corners[i], corners[(i + 3) % 4] - corners[i]));
        // The corner with the largest cross product gives a stable basis, even when two other corners coincide.
        let base = (1..4).fold(0, |best, i| if corner_areas[i] > corner_areas[best] { i } else { best });
        if corner_areas[base] <= 0.0
            || corner_areas.iter().any(|&corner_area| corner_area < -CONCAVITY_TOLERANCE * corner_areas[base])
        {
            return None;
        }

        let along_u = base ^ 1;
        let along_v = 3 - base;
        let opposite = base ^ 2;
        let u = corners[along_u] - corners[base];
        let v = corners[along_v] - corners[base];
        let diagonal = corners[opposite] - corners[base];
        let opposite_coords = (Vec2::new(area(diagonal, v), area(u, diagonal)) / area(u, v)).max(Vec2::ZERO);
        let mut uvs = [Vec2::ZERO; 4];
        uvs[along_u] = Vec2::X;
        uvs[along_v] = Vec2::Y;
        uvs[opposite] = opposite_coords;
        let warp = QuadWarp { bend: opposite_coords - Vec2::ONE, origin: Self::TRIANGLES.uvs[base] };
        opposite_coords.is_finite().then_some(Self { uvs, warp })
    }
}
