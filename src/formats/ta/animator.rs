//! Runs a unit's script on the pieces of a model, whether that is a 3DO or an S3O.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::json;

use super::pieces::PosedPieces;
use super::rules::*;
use super::script::binding::PieceBinding;
use super::script::piece::PieceState;
use super::script::vm::{Fault, Vm};
use super::script::{ClipConfig, ClipSet, TICKS_PER_SECOND};
use super::settings::{Profile, TaSettings};
use super::unit::{Pairing, UnitFlags};
use crate::assets::Asset;
use crate::common::rule_log::RuleLog;
use crate::formats::LoadContext;
use crate::scene::{Clip, FrameNumbering, PoseRequest, WarningKind, Warnings};

/// What a script needs to know of one of the model's pieces.
pub struct ModelPiece<'a> {
    pub name: &'a str,
    pub parent: Option<usize>,
    /// Whether it has a face that can be seen.
    pub is_visible: bool,
}

/// The state of each of the model's pieces at one tick of a clip.
pub struct Moment {
    pub states: Vec<PieceState>,
    pub tick: usize,
}

type Moments<'a> = Box<dyn Iterator<Item = Moment> + Send + 'a>;

/// A model's unit and script, and the clips that they give it.
pub struct Animator {
    pub pairing: Pairing,
    pub binding: PieceBinding,
    pub script_file: Option<Asset>,
    clips: ClipSet,
    /// The script runs when a pose is asked for, and may warn then.
    warnings: Arc<Warnings>,
}

impl Animator {
    pub const FRAME_NUMBERING: FrameNumbering = FrameNumbering { first: 0.0, per_second: TICKS_PER_SECOND as f64 };

    /// Loads the script, and runs `Create`. The model's textures repeat after `texture_loop_ticks`.
    pub fn new(
        context: &LoadContext,
        settings: &TaSettings,
        pairing: Pairing,
        profile: Profile,
        pieces: &[ModelPiece<'_>],
        texture_loop_ticks: usize,
    ) -> Self {
        let switches = &context.rules;
        let (script, script_file) = pairing.load_script(context, &settings.unit).unzip();
        let script = script.unwrap_or_default();
        let binding = if switches.is_on(&BIND_PIECES_BY_NAME) {
            PieceBinding::by_name(&script.pieces, &Vec::from_iter(pieces.iter().map(|piece| piece.name)))
        } else {
            PieceBinding::by_index(script.pieces.len(), pieces.len())
        };

        let flags = pairing.flags();
        let visible = pieces.iter().zip(&binding.script_indices).filter(|(piece, _)| piece.is_visible);
        let config = ClipConfig {
            runs_create: switches.is_on(&CREATE_SCRIPT),
            starts_activated: flags.contains(UnitFlags::ACTIVATE_WHEN_BUILT) && switches.is_on(&ACTIVATED_POSE),
            activates_to_build: pairing.unit.as_ref().is_none_or(|unit| unit.is_structure)
                || flags.contains(UnitFlags::CAN_FLY),
            arguments: settings.arguments.clone(),
            pieces_affecting_visible_faces: pieces_affecting_visible_faces(pieces, &binding),
            visible_piece_script_indices: visible.map(|(_, &index)| index).collect(),
            texture_loop_ticks,
        };
        let clips = ClipSet::new(Vm::new(script, profile.engine(), settings.seed), config);
        Self { pairing, binding, script_file, clips, warnings: Arc::clone(&context.warnings) }
    }

    pub fn clip_names(&self) -> Vec<&str> {
        self.clips.names()
    }

    pub fn clip(&self, index: usize) -> Option<Clip> {
        let clip = self.clips.clip(index)?;
        self.warn_of_faults(&self.clips.measured(index).faults);
        Some(clip)
    }

    pub fn idle_clip(&self) -> Option<usize> {
        (!self.clip_names().is_empty()).then_some(ClipSet::IDLE)
    }

    /// Returns one moment for each time of the request.
    pub fn moments(&self, PoseRequest { clip, times }: PoseRequest) -> Moments<'_> {
        match clip {
            None => self.repeat(&self.clips.after_create, times.len()),
            // The start of the idle clip is known without playing it to measure its length.
            Some(ClipSet::IDLE) if !times.iter().any(|&time| time > 0.0) => {
                self.repeat(&self.clips.idle_start, times.len())
            }
            Some(clip) => self.play(clip, times),
        }
    }

    /// Adds the unit and the script to what `info` shows.
    pub fn describe(&self, details: &mut serde_json::Map<String, serde_json::Value>) {
        details.insert("unit".into(), json!(self.pairing.unit));
        if let Some(unit) = &self.pairing.wreck_of {
            details.insert("wreck_of".into(), json!(unit));
        }
        details.insert("script".into(), json!(self.script_file.as_ref().map(|file| file.path().display().to_string())));
    }

    /// Records the rules by which the script moved or hid a piece.
    pub fn log_rules(&self, pieces: &PosedPieces, piece: usize, parent: Option<usize>, log: &mut RuleLog<'_>) {
        let state = &pieces.states[piece];
        let is_hidden = pieces.is_hidden[piece];
        let is_moved = !is_hidden && (state.position() != [0; 3] || state.angles() != [0; 3]);
        let is_from_lua = self.pairing.unit.as_ref().is_some_and(|unit| unit.is_lua());
        log.record_if(&CREATE_SCRIPT, is_hidden);
        log.record_if(&SCRIPT_AXES, is_moved);
        log.record_if(&BIND_PIECES_BY_NAME, is_moved && self.binding.script_indices[piece] != Some(piece));
        log.record_if(&ACTIVATED_POSE, is_moved && self.pairing.flags().contains(UnitFlags::ACTIVATE_WHEN_BUILT));
        log.record_if(&HIDE_SPARES_CHILDREN, !is_hidden && parent.is_some_and(|parent| pieces.is_hidden[parent]));
        log.record_if(&LUA_UNITS, is_from_lua && (is_hidden || is_moved));
    }

    fn warn_of_faults(&self, faults: &BTreeSet<Fault>) {
        let Some(file) = &self.script_file else { return };
        for Fault { offset, function, cause } in faults {
            let message = format!("{}: byte {offset}: `{function}` was stopped: {cause}", file.path().display());
            self.warnings.add(WarningKind::Damaged, message);
        }
    }

    fn moment(&self, vm: &Vm, tick: usize) -> Moment {
        self.warn_of_faults(&vm.faults);
        Moment { states: self.binding.model_states(&vm.pieces), tick }
    }

    fn repeat<'a>(&'a self, vm: &'a Vm, count: usize) -> Moments<'a> {
        Box::new((0..count).map(|_| self.moment(vm, 0)))
    }

    fn play(&self, clip: usize, times: Vec<f64>) -> Moments<'_> {
        let clip = self.clips.measured(clip);
        self.warn_of_faults(&clip.faults);
        let mut vm = clip.start.clone();
        let mut current_tick = 0;
        Box::new(times.into_iter().map(move |time| {
            let tick = clip.tick_at(time);
            if tick < current_tick {
                vm = clip.start.clone();
                current_tick = 0;
            }
            vm.run(tick - current_tick);
            current_tick = tick;
            self.moment(&vm, tick)
        }))
    }
}

/// Returns the script pieces that move anything visible: their own faces, or those of a descendant.
fn pieces_affecting_visible_faces(pieces: &[ModelPiece<'_>], binding: &PieceBinding) -> Vec<usize> {
    // Each one costs memory for every tick that is recorded. No real unit comes near this.
    const MAX_PIECES: usize = 512;
    let mut moves_faces = Vec::from_iter(pieces.iter().map(|piece| piece.is_visible));
    for (index, piece) in pieces.iter().enumerate().rev() {
        if let Some(parent) = piece.parent {
            moves_faces[parent] |= moves_faces[index];
        }
    }
    let watched = (0..pieces.len()).filter(|&piece| moves_faces[piece]);
    watched.filter_map(|piece| binding.script_indices[piece]).take(MAX_PIECES).collect()
}
