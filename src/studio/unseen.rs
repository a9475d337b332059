//! Finds the faces that a picture does not show, so that they cast no shadow.
//!
//! The back of a closed shape is culled too, but it lies behind the front. Only a culled face with nothing in front of
//! it is unseen, as a one-sided wall is from behind.

use glam::{Mat3, Mat4, Vec2, Vec4, Vec4Swizzles};

use super::Subject;
use crate::raster::{self, Aovs, Samples, Target};
use crate::scene::{Cull, Draw, DrawList, Frame, Rect, Result, Size, TRANSPARENT};

/// Walls and cards have few triangles, so a draw with more is not examined.
const MAX_TRIANGLES: usize = 64;
/// The side of the picture in which the silhouette is measured.
const SILHOUETTE_SIDE: usize = 128;

/// Returns the draws of `casters` without their unseen faces. `surfaces` is what the camera sees.
pub fn remove(casters: Vec<Draw>, surfaces: &DrawList, subject: Subject<'_>) -> Result<Vec<Draw>> {
    let clip_from_world = subject.view.clip_from_world();
    let culled = Vec::from_iter(casters.iter().map(|draw| culled_faces(surfaces, draw, &clip_from_world)));
    if culled.iter().all(Vec::is_empty) {
        return Ok(casters);
    }
    let size = Size::new(SILHOUETTE_SIDE, SILHOUETTE_SIDE)?;
    let target =
        Target { size, samples: Samples::Four, background: TRANSPARENT, aovs: Aovs::default(), ..*subject.target };
    let silhouette = raster::render(surfaces, subject.view, &target)?;

    let mut seen = Vec::new();
    for (draw, culled) in casters.into_iter().zip(culled) {
        let mut start = draw.triangles.start;
        for face in culled.iter().filter(|face| is_uncovered(&silhouette, face.centre)) {
            seen.push(Draw { triangles: start..face.triangle, ..draw.clone() });
            start = face.triangle + 1;
        }
        seen.push(Draw { triangles: start..draw.triangles.end, ..draw });
    }
    seen.retain(|draw| !draw.triangles.is_empty());
    Ok(seen)
}

/// A triangle that is in view, but faces away from the camera.
struct CulledFace {
    triangle: usize,
    /// Its centre, in normalised device coordinates.
    centre: Vec2,
}

fn culled_faces(list: &DrawList, draw: &Draw, clip_from_world: &Mat4) -> Vec<CulledFace> {
    if draw.state.cull == Cull::None || draw.triangles.len() > MAX_TRIANGLES {
        return Vec::new();
    }
    let culled_face = |triangle: usize| {
        let corners = list.points_of(draw, triangle..triangle + 1).map(|point| *clip_from_world * point.extend(1.0));
        let [a, b, c]: [Vec4; 3] = Vec::from_iter(corners).try_into().ok()?;
        let is_clockwise = Mat3::from_cols(a.xyw(), b.xyw(), c.xyw()).determinant() < 0.0;
        let centre = a + b + c;
        let is_in_view = centre.xy().abs().max_element() < centre.w;
        (is_clockwise == (draw.state.cull == Cull::Clockwise) && is_in_view)
            .then(|| CulledFace { triangle, centre: centre.xy() / centre.w })
    };
    draw.triangles.clone().filter_map(culled_face).collect()
}

/// Returns whether nothing is drawn at a point or next to it.
fn is_uncovered(silhouette: &Frame, ndc: Vec2) -> bool {
    let pixel = (ndc * Vec2::new(0.5, -0.5) + 0.5) * silhouette.size.as_vec2();
    let near = Rect { x: pixel.x as usize, y: pixel.y as usize, width: 1, height: 1 }.grown_within(silhouette.size);
    let mut rows = silhouette.colour.chunks_exact(silhouette.size.width()).skip(near.y).take(near.height);
    rows.all(|row| row[near.x..][..near.width].iter().all(|&pixel| pixel == TRANSPARENT))
}
