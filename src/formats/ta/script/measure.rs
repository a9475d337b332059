//! Finds the length of a clip by playing it. A script stores no lengths.

use std::collections::BTreeSet;

use super::cycle::{self, Cycle};
use super::events::{Action, MAX_ACTION_TICKS};
use super::piece::PieceState;
use super::vm::{Fault, Lineage, Vm};
use super::{SECOND, TICKS_PER_SECOND};
use crate::scene::Clip;

/// The ticks that are recorded to find a loop.
const LOOP_SEARCH_TICKS: usize = 30 * SECOND;

/// A clip that is ready to play.
pub struct MeasuredClip {
    /// The machine at the clip's first tick.
    pub start: Vm,
    pub ticks: usize,
    pub looping: bool,
    /// The faults that occurred while it was measured. One may be the reason why the clip ends at once.
    pub faults: BTreeSet<Fault>,
}

impl MeasuredClip {
    pub fn tick_at(&self, seconds: f64) -> usize {
        // A time is often a whole tick that was rounded to a few decimals, and may lie just before it.
        const TOLERANCE_TICKS: f64 = 0.02;
        let tick = (seconds * f64::from(TICKS_PER_SECOND) + TOLERANCE_TICKS).floor();
        Clip::time_within(self.ticks as f64, self.looping, tick) as usize
    }
}

fn piece_states(vm: &Vm, pieces_affecting_visible_faces: &[usize]) -> Vec<PieceState> {
    pieces_affecting_visible_faces.iter().map(|&piece| vm.pieces[piece]).collect()
}

/// Returns the loop that the machine falls into, and a clip of what comes before the loop.
fn find_loop(start: Vm, pieces_affecting_visible_faces: &[usize]) -> (Cycle, MeasuredClip) {
    let mut vm = start.clone();
    let mut recording = Vec::with_capacity(LOOP_SEARCH_TICKS);
    for _ in 0..LOOP_SEARCH_TICKS {
        recording.push(piece_states(&vm, pieces_affecting_visible_faces));
        vm.run(1);
    }
    let cycle = cycle::find(&recording);
    (cycle, MeasuredClip { start, ticks: cycle.start, looping: false, faults: vm.faults })
}

/// Measures one cycle of a walk, without the steps that lead into it.
pub fn walk(start: Vm, pieces_affecting_visible_faces: &[usize]) -> MeasuredClip {
    let (cycle, mut clip) = find_loop(start, pieces_affecting_visible_faces);
    if cycle.ticks > 1 {
        clip.start.run(cycle.start);
        clip.ticks = cycle.ticks;
        clip.looping = true;
    }
    clip
}

/// Measures one loop of whatever keeps moving, extended if possible so that the animated textures loop with it.
pub fn idle(start: Vm, pieces_affecting_visible_faces: &[usize], texture_loop_ticks: usize) -> MeasuredClip {
    let (cycle, lead_in) = find_loop(start, pieces_affecting_visible_faces);
    let comes_to_rest = cycle.ticks == 1;
    if comes_to_rest && (cycle.start > 0 || texture_loop_ticks == 1) {
        return MeasuredClip { looping: cycle.start == 0, ..lead_in };
    }
    let mut multiples = (cycle.ticks..=LOOP_SEARCH_TICKS / 2).step_by(cycle.ticks);
    let ticks = multiples.find(|ticks| ticks % texture_loop_ticks == 0).unwrap_or(cycle.ticks.max(texture_loop_ticks));
    MeasuredClip { ticks, looping: true, ..lead_in }
}

/// The first and last tick in which anything moved.
#[derive(Clone, Copy)]
struct Movement {
    first_tick: usize,
    last_tick: usize,
}

/// Measures an action that plays once, until the unit comes to rest.
///
/// A weapon's clip ends with its function instead, before the weapon is put away again.
pub fn one_shot(mut start: Vm, action: Action, pieces_affecting_visible_faces: &[usize]) -> MeasuredClip {
    // A factory waits some seconds before it closes, in case there is more to build. That wait is skipped.
    let skipped_ticks =
        |first_tick: usize| if action == Action::Deactivate && first_tick > SECOND { first_tick - 1 } else { 0 };
    let awaited_threads = if action == Action::Aim { Lineage::Root } else { Lineage::Descendant };

    let mut vm = start.clone();
    let mut movement: Option<Movement> = None;
    let mut weapon_end_tick = None;
    for tick in 1..=2 * MAX_ACTION_TICKS + SECOND {
        let before = piece_states(&vm, pieces_affecting_visible_faces);
        vm.run(1);
        let after = piece_states(&vm, pieces_affecting_visible_faces);

        let first_tick = movement.map_or(tick, |movement| movement.first_tick);
        let has_moved = before.iter().zip(&after).any(|(before, after)| has_changed(before, after));
        if has_moved && tick <= skipped_ticks(first_tick) + MAX_ACTION_TICKS {
            movement = Some(Movement { first_tick, last_tick: tick });
        }

        if action.uses_weapon() && weapon_end_tick.is_none() {
            let function_is_done = !vm.has_thread(awaited_threads) || action == Action::Fire && tick >= 2 * SECOND;
            // A function may only set a flag for another thread, so a unit that has not moved yet is given a second.
            let is_at_rest = !after.iter().any(PieceState::is_settling) && (movement.is_some() || tick >= SECOND);
            if function_is_done && is_at_rest {
                weapon_end_tick = Some(movement.map_or(0, |movement| movement.last_tick));
            }
        }
    }

    let start_tick = movement.map_or(0, |movement| skipped_ticks(movement.first_tick));
    let end_tick = weapon_end_tick.unwrap_or(movement.map_or(0, |movement| movement.last_tick));
    start.run(start_tick);
    MeasuredClip { start, ticks: end_tick - start_tick, looping: false, faults: vm.faults }
}

/// Returns whether anything changed in one tick, apart from the angle of a steady spin.
fn has_changed(before: &PieceState, after: &PieceState) -> bool {
    let mut only_spun = *before;
    only_spun.advance();
    before.is_settling() || only_spun != *after
}
