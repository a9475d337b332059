//! The faces that rules kept out of a picture, as a draw list of their own.

use std::sync::Arc;

use crate::scene::{Cull, Draw, DrawList, Provenance, RenderState};

/// Returns untextured draws of the culled back faces and of the dropped faces.
pub fn removed_faces(list: &DrawList) -> DrawList {
    let dropped = list.dropped.iter().map(|draw| untextured(draw, Cull::None, Arc::clone(&draw.provenance)));
    list.with_draws(list.draws.iter().filter_map(culled_side).chain(dropped))
}

/// Returns a draw of the side that `draw` culls, attributed to its culling rule.
fn culled_side(draw: &Draw) -> Option<Draw> {
    let opposite = Some(draw.state.cull.opposite()).filter(|&cull| cull != Cull::None)?;
    let rules = draw.provenance.cull_rule.into_iter().collect();
    Some(untextured(draw, opposite, Arc::new(Provenance { rules, ..(*draw.provenance).clone() })))
}

fn untextured(draw: &Draw, cull: Cull, provenance: Arc<Provenance>) -> Draw {
    let state = RenderState { cull, ..RenderState::default() };
    Draw { mesh: draw.mesh, triangles: draw.triangles.clone(), state, provenance, ..Draw::default() }
}
