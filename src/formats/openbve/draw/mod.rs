//! Orders the face groups of a pose into OpenBVE's three passes.
//!
//! The first draws the opaque groups. The second draws the opaque texels of groups with transparent textures, with
//! depth writes. The third blends all that remains, from far to near. A route's sky comes before them.

mod group;
mod lighting;
mod sky;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use self::group::{GroupDrawer, GroupDraws};
pub use self::sky::LABEL as SKY_LABEL;
use self::sky::Sky;
use super::model::BveModel;
use super::rules::{ALPHA_PASSES, FOG, REVERSE_OPAQUE_ORDER};
use super::settings::Transparency;
use super::world::{PosedPart, World};
use crate::scene::{AlphaClass, AlphaTest, AlphaWrite, Blend, Depth, Draw, DrawList, DrawOptions, RenderState, View};

/// In performance mode, the texels of a cut-out texture with at least this alpha are drawn as opaque.
const MIN_CUT_OUT_ALPHA: u8 = 230;

/// Builds the draw list of the parts as they are at a time.
pub fn draw_list(
    model: &BveModel,
    parts: &[PosedPart<'_>],
    seconds: f64,
    view: &View,
    options: &DrawOptions,
) -> DrawList {
    let world = &model.world;
    let mut list = DrawList::default();
    // A camera that frames a stretch of route, or has no perspective, is not under its sky.
    let is_perspective = view.clip_from_view.w_axis.w == 0.0;
    let ride = world.ride.as_ref().filter(|_| !options.is_fitted && is_perspective);
    let fog = ride.and_then(|ride| ride.fog_at(seconds)).filter(|_| world.switches.is_on(&FOG));
    if let Some(background) = ride.and_then(|ride| ride.background_at(seconds)) {
        Sky { model, view, options, fog, clock: world.settings.clock + seconds }.draw(&mut list, background);
    }
    let in_sight = Vec::from_iter(parts.iter().filter(|part| options.is_fitted || is_in_sight(world, part, seconds)));
    let drawer = GroupDrawer::new(model, parts, view, options, fog).at_time(seconds);
    draw_parts(&mut list, world, &drawer, in_sight);
    list
}

/// Returns whether a part is near enough to a riding camera to be drawn. A long ride loads many that are not.
fn is_in_sight(world: &World, part: &PosedPart<'_>, seconds: f64) -> bool {
    const MARGIN_METRES: f64 = 125.0;
    let Some(ride) = world.ride.as_ref().filter(|_| world.eye.is_none() && part.instance.on_train.is_none()) else {
        return true;
    };
    let distance = world.settings.load_distance;
    let behind = distance / 2.0 + world.train.as_ref().map_or(0.0, |train| train.length);
    (-behind - MARGIN_METRES..=distance + MARGIN_METRES)
        .contains(&(part.instance.track_position - ride.position_at(seconds)))
}

fn draw_parts(list: &mut DrawList, world: &World, drawer: &GroupDrawer<'_>, parts: Vec<&PosedPart<'_>>) {
    let switches = &world.switches;
    let is_performance_mode = world.settings.transparency == Transparency::Performance;
    let is_opaque = |group: &GroupDraws| {
        let is_cut_out = is_performance_mode && group.texture_alpha == AlphaClass::CutOut;
        !group.has_translucent_material && (group.texture_alpha == AlphaClass::Opaque || is_cut_out)
    };
    let mut transparent = Vec::new();
    for part in in_draw_order(parts) {
        let (mut opaque, others): (Vec<_>, Vec<_>) = drawer.add_part(list, part).into_iter().partition(is_opaque);
        transparent.extend(others);
        if switches.is_on(&REVERSE_OPAQUE_ORDER) {
            opaque.reverse();
        }
        for group in &opaque {
            let alpha_test = match group.texture_alpha {
                AlphaClass::Opaque => AlphaTest::ALWAYS,
                _ => AlphaTest::at_least(MIN_CUT_OUT_ALPHA),
            };
            push_draws(list, group, RenderState { alpha_test, ..RenderState::default() });
        }
    }

    transparent.sort_by(|a, b| b.distance.total_cmp(&a.distance));
    let has_second_pass = !is_performance_mode && switches.is_on(&ALPHA_PASSES);
    let is_in_second_pass = |group: &GroupDraws| has_second_pass && !group.has_translucent_material;
    for group in transparent.iter().filter(|group| is_in_second_pass(group)) {
        push_draws(list, group, RenderState { alpha_test: AlphaTest::at_least(255), ..RenderState::default() });
    }
    for group in &transparent {
        let alpha_test = AlphaTest { min: 1, max: if is_in_second_pass(group) { 254 } else { 255 } };
        let state = RenderState { depth: Depth::Test, alpha_test, ..RenderState::default() };
        push_draws(list, group, blended(state, group));
    }
}

/// Returns the visible parts in OpenBVE's order.
///
/// Static parts come before animated ones. All instances of a mesh are drawn together, from the last to the first.
fn in_draw_order<'a, 'w>(mut visible: Vec<&'a PosedPart<'w>>) -> Vec<&'a PosedPart<'w>> {
    visible.retain(|part| part.object().is_some());
    visible.sort_by_key(|part| part.instance.part.animation.is_some());
    let mut first_uses = BTreeMap::new();
    let mut keyed = Vec::new();
    for (index, part) in visible.into_iter().enumerate() {
        let first_use = *first_uses.entry(part.object().map(std::ptr::from_ref)).or_insert(index);
        keyed.push(((first_use, Reverse(index)), part));
    }
    keyed.sort_by_key(|&(key, _)| key);
    keyed.into_iter().map(|(_, part)| part).collect()
}

/// Returns `state` with the group's blend mode.
fn blended(state: RenderState, group: &GroupDraws) -> RenderState {
    if group.is_additive {
        RenderState { blend: Blend::ADD, alpha_write: AlphaWrite::Keep, ..state }
    } else {
        RenderState { blend: Blend::OVER, alpha_write: AlphaWrite::Over, ..state }
    }
}

/// Adds a group to a pass. Its night texture follows at once, blended, with the same depth state.
fn push_draws(list: &mut DrawList, group: &GroupDraws, pass_state: RenderState) {
    let state = RenderState { cull: group.day.state.cull, ..pass_state };
    list.draws.push(Draw { state, ..group.day.clone() });
    if let Some(night) = &group.night {
        let state = blended(RenderState { alpha_test: AlphaTest::at_least(1), ..state }, group);
        list.draws.push(Draw { state, ..night.clone() });
    }
}
