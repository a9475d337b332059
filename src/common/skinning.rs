//! Linear blend skinning.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4, f32x8};
use fearless_simd_macros::simd;
use glam::{Mat3, Mat4, Vec3};

use super::simd::level;

/// The bound on a posed coordinate. No model is this large, and a squared distance within it is still finite.
const MAX_COORDINATE: f32 = 1e15;

/// The bone weights of a mesh. A vertex may have any number of them.
#[derive(Debug, Default)]
pub struct Influences {
    /// The index in `weights` at which each vertex's weights end.
    ends: Vec<u32>,
    weights: Vec<BoneWeight>,
}

#[derive(Clone, Copy, Debug)]
struct BoneWeight {
    bone: u32,
    weight: f32,
}

impl Influences {
    /// Adds the next vertex, given the index and weight of each of its bones.
    pub fn push(&mut self, weights: impl IntoIterator<Item = (u32, f32)>) {
        self.weights.extend(weights.into_iter().map(|(bone, weight)| BoneWeight { bone, weight }));
        self.ends.push(self.weights.len() as u32);
    }

    /// Returns the bone with the most weight on each vertex.
    pub fn main_bones(&self) -> impl Iterator<Item = Option<usize>> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| {
            let weights = &self.weights[start as usize..end as usize];
            weights.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).map(|heaviest| heaviest.bone as usize)
        })
    }
}

/// Posed vertices. All are finite, and each normal is a unit vector or zero.
#[derive(Clone)]
pub struct SkinnedVertices {
    pub positions: Arc<[Vec3]>,
    pub normals: Arc<[Vec3]>,
}

impl SkinnedVertices {
    fn zeroed(count: usize) -> Self {
        let zeros = || std::iter::repeat_n(Vec3::ZERO, count).collect();
        Self { positions: zeros(), normals: zeros() }
    }

    /// Returns the position and normal of each vertex, for writing.
    #[inline(always)]
    fn iter_mut(&mut self) -> impl Iterator<Item = (&mut Vec3, &mut Vec3)> {
        Arc::make_mut(&mut self.positions).iter_mut().zip(Arc::make_mut(&mut self.normals))
    }
}

/// Skins vertices. `normals` is as long as `positions`, and is transformed by the blended matrix, as in the games.
pub fn skin(positions: &[Vec3], normals: &[Vec3], influences: &Influences, bones: &[Mat4]) -> SkinnedVertices {
    let bones: Vec<[f32; 16]> = bones.iter().map(Mat4::to_cols_array).collect();
    let mut out = SkinnedVertices::zeroed(positions.len());
    dispatch!(level(), simd => skin_all(simd, positions, normals, influences, &bones, &mut out));
    out
}

/// Transforms all vertices by one matrix. Normals use its inverse transpose, which is correct under any scale.
pub fn transform(positions: &[Vec3], normals: &[Vec3], matrix: &Mat4) -> SkinnedVertices {
    let normal_matrix = Mat4::from_mat3(Mat3::from_mat4(*matrix).inverse_or_zero().transpose());
    let mut out = SkinnedVertices::zeroed(positions.len());
    dispatch!(level(), simd => transform_all(simd, positions, normals, matrix, &normal_matrix, &mut out));
    out
}

/// A matrix as two vectors of two columns each, so that weighting it costs two multiplications.
type SimdMatrix<S> = [f32x8<S>; 2];

#[simd]
fn skin_all<S: Simd>(
    simd: S,
    positions: &[Vec3],
    normals: &[Vec3],
    influences: &Influences,
    bones: &[[f32; 16]],
    out: &mut SkinnedVertices,
) {
    let vertices = positions.iter().zip(normals).zip(&influences.ends);
    let mut start = 0;
    for (((position, normal), &end), (out_position, out_normal)) in vertices.zip(out.iter_mut()) {
        let mut blended = [f32x8::splat(simd, 0.0); 2];
        for &BoneWeight { bone, weight } in &influences.weights[start..end as usize] {
            let Some(bone) = bones.get(bone as usize) else { continue };
            let bone = load_matrix(simd, bone);
            blended = [blended[0] + bone[0] * weight, blended[1] + bone[1] * weight];
        }
        start = end as usize;
        *out_position = transform_point(blended, *position);
        *out_normal = transform_normal(blended, *normal);
    }
}

#[simd]
fn transform_all<S: Simd>(
    simd: S,
    positions: &[Vec3],
    normals: &[Vec3],
    matrix: &Mat4,
    normal_matrix: &Mat4,
    out: &mut SkinnedVertices,
) {
    let matrix = load_matrix(simd, &matrix.to_cols_array());
    let normal_matrix = load_matrix(simd, &normal_matrix.to_cols_array());
    for ((position, normal), (out_position, out_normal)) in positions.iter().zip(normals).zip(out.iter_mut()) {
        *out_position = transform_point(matrix, *position);
        *out_normal = transform_normal(normal_matrix, *normal);
    }
}

#[inline(always)]
fn load_matrix<S: Simd>(simd: S, columns: &[f32; 16]) -> SimdMatrix<S> {
    [f32x8::from_slice(simd, &columns[..8]), f32x8::from_slice(simd, &columns[8..])]
}

/// Multiplies `(vector, w)` by a matrix. A component that is too large, or not a number, becomes 0.
#[inline(always)]
fn multiply<S: Simd>([xy, zw]: SimdMatrix<S>, vector: Vec3, w: f32) -> Vec3 {
    let (x_axis, y_axis) = xy.split();
    let (z_axis, w_axis) = zw.split();
    let sum = x_axis * vector.x + y_axis * vector.y + (z_axis * vector.z + w_axis * w);
    let [x, y, z, _] = sum.abs().simd_lt(MAX_COORDINATE).select(sum, f32x4::splat(sum.simd, 0.0)).to_array();
    Vec3::new(x, y, z)
}

#[inline(always)]
fn transform_point<S: Simd>(matrix: SimdMatrix<S>, position: Vec3) -> Vec3 {
    multiply(matrix, position, 1.0)
}

#[inline(always)]
fn transform_normal<S: Simd>(matrix: SimdMatrix<S>, normal: Vec3) -> Vec3 {
    let normal = multiply(matrix, normal, 0.0);
    // glam's `normalize` uses an SSE square root from `libm`, which takes 100 ns amid AVX code on some processors.
    let scale = 1.0 / normal.length_squared().sqrt();
    if scale.is_finite() && scale > 0.0 { normal * scale } else { Vec3::ZERO }
}
