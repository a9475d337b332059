//! Estimates the memory that a frame takes, before any of it is allocated.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Target;
use crate::scene::memory::{self, Reservation};
use crate::scene::{DrawList, FaceId, Filter, Result, Rgba};

/// Reserves memory for the frame's buffers, its geometry, and the mip levels that drawing will decode.
pub fn reserve(list: &DrawList, target: &Target) -> Result<Reservation> {
    let bytes = frame_bytes(target) + geometry_bytes(list) + texture_bytes(list);
    memory::reserve(bytes, format_args!("a picture of {}", target.size))
}

fn frame_bytes(target: &Target) -> usize {
    // There must be room for a second copy of the colours, which overlays, passes and encoders make.
    let colour = 2 * size_of::<Rgba>();
    let depth = usize::from(target.aovs.depth) * size_of::<f32>();
    let normals = usize::from(target.aovs.normals) * size_of::<Rgba>();
    let faces = usize::from(target.aovs.faces) * size_of::<Option<FaceId>>();
    target.size.pixels() * (colour + depth + normals + faces)
}

fn geometry_bytes(list: &DrawList) -> usize {
    const BYTES_PER_VERTEX: usize = 32;
    BYTES_PER_VERTEX * list.meshes.iter().map(|mesh| mesh.positions.len()).sum::<usize>()
}

fn texture_bytes(list: &DrawList) -> usize {
    let mut pending = BTreeMap::new();
    for stage in list.draws.iter().flat_map(|draw| &draw.shading.stages) {
        let bytes = stage.texture.pending_bytes(matches!(stage.filter, Filter::BilinearMip | Filter::Trilinear));
        if bytes > 0 {
            pending.insert(Arc::as_ptr(&stage.texture), bytes);
        }
    }
    pending.values().sum()
}
