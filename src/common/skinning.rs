//! Moves vertices by a weighted sum of bones. A matrix is two vectors, so a bone costs two multiplications.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4, f32x8};
use fearless_simd_macros::simd;
use glam::{Mat3, Mat4, Vec3};

/// No model is this large, and the square of a distance within it is still finite.
const REACH: f32 = 1e15;

/// Any number of bones for each vertex.
#[derive(Debug, Default)]
pub struct Influences {
    /// Where each vertex's weights end.
    ends: Vec<u32>,
    weights: Vec<(u32, f32)>,
}

impl Influences {
    /// Adds the next vertex, with its bones and their weights.
    pub fn push(&mut self, weights: impl IntoIterator<Item = (u32, f32)>) {
        self.weights.extend(weights);
        self.ends.push(self.weights.len() as u32);
    }
}

/// Posed vertices. All are finite, and each normal is a unit vector or zero.
#[derive(Clone)]
pub struct SkinnedVertices {
    pub positions: Arc<[Vec3]>,
    pub normals: Arc<[Vec3]>,
}

impl SkinnedVertices {
    fn make(count: usize, fill: impl FnOnce(&mut [Vec3], &mut [Vec3])) -> Self {
        let [mut positions, mut normals] =
            [(); 2].map(|()| std::iter::repeat_n(Vec3::ZERO, count).collect::<Arc<[Vec3]>>());
        fill(Arc::make_mut(&mut positions), Arc::make_mut(&mut normals));
        Self { positions, normals }
    }
}

/// `normals` is as long as `positions`. They turn with the blended matrix, as in the games.
pub fn skin(positions: &[Vec3], normals: &[Vec3], influences: &Influences, bones: &[Mat4]) -> SkinnedVertices {
    let bones: Vec<[f32; 16]> = bones.iter().map(Mat4::to_cols_array).collect();
    SkinnedVertices::make(positions.len(), |posed, turned| {
        dispatch!(super::simd::level(), simd => skin_all(simd, [positions, normals], influences, &bones, [posed, turned]));
    })
}

/// Moves all vertices alike. Normals go by the inverse transpose, which is right under any scale.
pub fn transform(positions: &[Vec3], normals: &[Vec3], matrix: &Mat4) -> SkinnedVertices {
    let for_normals = Mat4::from_mat3(Mat3::from_mat4(*matrix).inverse_or_zero().transpose());
    SkinnedVertices::make(positions.len(), |posed, turned| {
        dispatch!(super::simd::level(), simd => transform_all(simd, [positions, normals], [matrix, &for_normals], [posed, turned]));
    })
}

#[simd]
fn skin_all<S: Simd>(
    simd: S,
    [positions, normals]: [&[Vec3]; 2],
    influences: &Influences,
    bones: &[[f32; 16]],
    out: [&mut [Vec3]; 2],
) {
    let [posed, turned] = out;
    let mut start = 0;
    for (((position, normal), &end), (posed, turned)) in
        positions.iter().zip(normals).zip(&influences.ends).zip(posed.iter_mut().zip(turned))
    {
        let mut blend = [f32x8::splat(simd, 0.0); 2];
        for &(bone, weight) in &influences.weights[start..end as usize] {
            let Some(bone) = bones.get(bone as usize) else { continue };
            blend = [
                blend[0] + f32x8::from_slice(simd, &bone[..8]) * weight,
                blend[1] + f32x8::from_slice(simd, &bone[8..]) * weight,
            ];
        }
        start = end as usize;
        *posed = place(blend, *position);
        *turned = turn(blend, *normal);
    }
}

#[simd]
fn transform_all<S: Simd>(
    simd: S,
    [positions, normals]: [&[Vec3]; 2],
    matrices: [&Mat4; 2],
    [posed, turned]: [&mut [Vec3]; 2],
) {
    let matrix = halves(simd, matrices[0]);
    let for_normals = halves(simd, matrices[1]);
    for ((position, normal), (posed, turned)) in positions.iter().zip(normals).zip(posed.iter_mut().zip(turned)) {
        *posed = place(matrix, *position);
        *turned = turn(for_normals, *normal);
    }
}

#[inline(always)]
fn halves<S: Simd>(simd: S, matrix: &Mat4) -> [f32x8<S>; 2] {
    let floats = matrix.to_cols_array();
    [f32x8::from_slice(simd, &floats[..8]), f32x8::from_slice(simd, &floats[8..])]
}

#[inline(always)]
fn product<S: Simd>([xy, zw]: [f32x8<S>; 2], vector: Vec3, w: f32) -> Vec3 {
    let (x_axis, y_axis) = xy.split();
    let (z_axis, w_axis) = zw.split();
    let sum = x_axis * vector.x + y_axis * vector.y + (z_axis * vector.z + w_axis * w);
    let [x, y, z, _] = sum.abs().simd_lt(REACH).select(sum, f32x4::splat(sum.simd, 0.0)).to_array();
    Vec3::new(x, y, z)
}

#[inline(always)]
fn place<S: Simd>(matrix: [f32x8<S>; 2], position: Vec3) -> Vec3 {
    product(matrix, position, 1.0)
}

#[inline(always)]
fn turn<S: Simd>(matrix: [f32x8<S>; 2], normal: Vec3) -> Vec3 {
    // glam's square root is an SSE instruction from `libm`, which takes 100 ns amid AVX ones on some processors.
    let turned = product(matrix, normal, 0.0);
    let scale = 1.0 / turned.length_squared().sqrt();
    if scale.is_finite() && scale > 0.0 { turned * scale } else { Vec3::ZERO }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vertex_is_the_weighted_sum_of_any_number_of_bones() {
        let bones: Vec<_> =
            (0..8u8).map(|i| Mat4::from_translation(Vec3::X * f32::from(i))).chain([Mat4::NAN]).collect();
        let mut influences = Influences::default();
        influences.push((0..8).map(|bone| (bone, 0.125)));
        influences.push([(8, 1.0)]);
        let posed = skin(&[Vec3::ONE; 2], &[Vec3::Y * 3.0; 2], &influences, &bones);
        assert_eq!(
            (&*posed.positions, &*posed.normals),
            (&[Vec3::new(4.5, 1.0, 1.0), Vec3::ZERO][..], &[Vec3::Y, Vec3::ZERO][..])
        );
    }

    #[test]
    fn normals_stay_at_right_angles_under_an_uneven_mirror() {
        let posed = transform(&[Vec3::ONE], &[Vec3::new(1.0, 1.0, 0.0)], &Mat4::from_scale(Vec3::new(-4.0, 3.0, 1.0)));
        assert!(posed.normals[0].abs_diff_eq(Vec3::new(-0.6, 0.8, 0.0), 1e-6));
    }
}
