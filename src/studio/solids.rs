//! The parts of a model that block light.

use super::{Subject, unseen};
use crate::scene::{AlphaTest, Bounds, Depth, Draw, DrawList, RenderState, Result, Shading};

/// A blended fragment with at least this alpha is solid. Glass, smoke and the edges of leaves have less.
const MIN_SOLID_ALPHA: u8 = 160;

/// A model's solid surfaces, as opaque draws that are shaded only as far as their alpha tests need.
pub struct Solids {
    /// The surfaces as the camera sees them.
    pub surfaces: DrawList,
    /// Those that cast shadows, from either side.
    pub casters: DrawList,
}

impl Solids {
    pub fn of(subject: Subject<'_>) -> Result<Self> {
        /// A draw that is this many times larger than the body is a sky or a backdrop.
        const MAX_CASTER_SIZE: f32 = 1.5;
        let Subject { list, body, .. } = subject;
        let surfaces = list.with_draws(list.draws.iter().filter_map(as_solid));
        let body_size = Bounds::around(body.iter().copied()).map_or(0.0, Bounds::diagonal);
        let casters = surfaces.draws.iter().filter(|draw| size_of_draw(list, draw) <= MAX_CASTER_SIZE * body_size);
        let casters = unseen::remove(casters.cloned().collect(), &surfaces, subject)?;
        Ok(Self { casters: list.with_draws(casters.iter().map(Draw::two_sided)), surfaces })
    }
}

fn as_solid(draw: &Draw) -> Option<Draw> {
    let is_blended = !draw.state.is_opaque();
    if !draw.is_surface() || draw.state.depth == Depth::Off || is_blended && draw.pass_flags.emissive {
        return None;
    }
    let mut alpha_test = draw.state.alpha_test;
    if is_blended {
        alpha_test.min = alpha_test.min.max(MIN_SOLID_ALPHA);
    }
    Some(Draw {
        mesh: draw.mesh,
        triangles: draw.triangles.clone(),
        state: RenderState { cull: draw.state.cull, alpha_test, ..RenderState::default() },
        shading: if alpha_test == AlphaTest::ALWAYS { Shading::default() } else { draw.shading.clone() },
        pass_flags: draw.pass_flags,
        provenance: draw.provenance.clone(),
    })
}

/// Returns the diagonal of a draw's bounding box.
fn size_of_draw(list: &DrawList, draw: &Draw) -> f32 {
    let Some(mesh) = list.meshes.get(draw.mesh) else { return 0.0 };
    let indices = mesh.triangles.get(draw.triangles.clone()).unwrap_or_default().as_flattened();
    let bounds = Bounds::around(indices.iter().filter_map(|&index| mesh.positions.get(index as usize).copied()));
    bounds.map_or(0.0, |bounds| mesh.world_from_mesh.transform_vector3(bounds.max - bounds.min).length())
}
