//! Notices a face colour that darkens a texture, and that its author probably never saw.
//!
//! Modelling programs show a texture in place of the material's colour, so exporters write whatever colour was left
//! there. Direct3D multiplies the two, and so does polykiln.

use glam::Vec3;

use super::mesh::{Subset, XMesh};
use super::rules::FACE_COLOUR_TINT;
use crate::scene::{Texture, WarningKind, Warnings};

/// A tint is strong if it leaves less than this of some channel.
const MAX_STRONG_CHANNEL: f32 = 0.35;

/// Warns if a strong tint covers most of the model's triangles.
pub fn warn_of_leftover_colour(meshes: &[XMesh], warnings: &Warnings) {
    let subsets = || meshes.iter().flat_map(|mesh| &mesh.subsets);
    let tinted: Vec<_> = subsets().filter(|subset| is_leftover(subset)).collect();
    let tinted_triangles: usize = tinted.iter().map(|subset| subset.triangles.len()).sum();
    let Some(largest) = tinted.iter().max_by_key(|subset| subset.triangles.len()) else { return };
    if 2 * tinted_triangles > subsets().map(|subset| subset.triangles.len()).sum() {
        let Vec3 { x: red, y: green, z: blue } = largest.material.colour.truncate();
        let message = format!(
            "the texture is tinted by the face colour {red:.2}, {green:.2}, {blue:.2}, as in Direct3D; if the exporter \
             left that colour behind, --disable-rule {} shows the texture alone",
            FACE_COLOUR_TINT.id
        );
        warnings.add(WarningKind::Appearance, message);
    }
}

fn is_leftover(Subset { material, has_vertex_colours, .. }: &Subset) -> bool {
    let Some(texture) = material.texture.as_ref().filter(|_| !has_vertex_colours) else { return false };
    let tint = material.colour.truncate() + material.emissive;
    // A grey texture is made to be given a colour, though not a nearly black one.
    tint.max_element() < MAX_STRONG_CHANNEL || tint.min_element() < MAX_STRONG_CHANNEL && has_colours(texture)
}

fn has_colours(texture: &Texture) -> bool {
    const SAMPLES_PER_SIDE: usize = 16;
    const MAX_GREY_SPREAD: u8 = 24;
    let level = texture.base();
    let rows = (0..level.height()).step_by(level.height().div_ceil(SAMPLES_PER_SIDE)).map(|y| level.row(y));
    let mut samples = rows.flat_map(|row| row.iter().step_by(row.len().div_ceil(SAMPLES_PER_SIDE)));
    samples.any(|&[r, g, b, alpha]| alpha > 0 && r.max(g).max(b) - r.min(g).min(b) > MAX_GREY_SPREAD)
}
