//! Makes clips by starting a script's functions as the game would.

use std::sync::OnceLock;

use super::TICKS_PER_SECOND;
use super::events::{self, Action, STANDARD_ACTIONS};
use super::measure::{self, MeasuredClip};
use super::values::ACTIVATION;
use super::vm::{Engine, Vm};
use crate::scene::Clip;

const KINGDOMS_MOVE_WATCHER: &str = "MoveWatcher";
const RELOAD_MILLISECONDS: i32 = 3000;
/// The heading and pitch to aim at: an eighth of a turn to the unit's left, and slightly up.
const DEFAULT_AIM: &[i32] = &[8192, 2048];

/// Everything apart from the script that decides what its clips are.
pub struct ClipConfig {
    pub runs_create: bool,
    pub starts_activated: bool,
    /// Whether `Activate` runs before the unit builds, as it does for factories and aircraft.
    pub activates_to_build: bool,
    /// The user's arguments for the function that makes a clip.
    pub arguments: Option<Vec<i32>>,
    /// The script's pieces that move anything visible.
    pub pieces_affecting_visible_faces: Vec<usize>,
    /// For each of the model's pieces that has a visible face, its index in the script if it has one.
    pub visible_piece_script_indices: Vec<Option<usize>>,
    /// The ticks after which all animated textures repeat, or 1 if there are none.
    pub texture_loop_ticks: usize,
}

/// The definition of a clip, which is measured when it is first needed.
struct ScriptClip {
    name: String,
    action: Action,
    /// The functions to try. The first that moves anything is used. The idle clip has none, nor has a walk in
    /// Kingdoms.
    functions: Vec<usize>,
    /// Whether the clip is named after its function, and not a standard action. It then plays once, from its start.
    is_named_after_function: bool,
    measured: OnceLock<MeasuredClip>,
}

impl ScriptClip {
    fn standard(name: &str, action: Action, functions: Vec<usize>) -> Self {
        Self { name: name.to_owned(), action, functions, is_named_after_function: false, measured: OnceLock::new() }
    }
}

/// The clips of one unit.
pub struct ClipSet {
    /// The VM state before any function has run.
    initial: Vm,
    /// The VM state after `Create`.
    pub after_create: Vm,
    /// The VM state after `Create`, and after `Activate` if the unit has `ActivateWhenBuilt`.
    pub idle_start: Vm,
    clips: Vec<ScriptClip>,
    config: ClipConfig,
}

impl ClipSet {
    /// The index of the idle clip, which exists if any clip does.
    pub const IDLE: usize = 0;

    pub fn new(initial: Vm, config: ClipConfig) -> Self {
        let script = &initial.script;
        let mut clips = Vec::new();
        if !script.functions.is_empty() || config.texture_loop_ticks > 1 {
            clips.push(ScriptClip::standard("idle", Action::Idle, Vec::new()));
        }
        for standard in &STANDARD_ACTIONS {
            let functions: Vec<_> = standard.functions.iter().filter_map(|name| script.function_index(name)).collect();
            // In Kingdoms, `Create` starts a thread that watches the unit's speed and calls `walk`.
            let needs_no_call = standard.action == Action::Walk
                && initial.engine == Engine::Kingdoms
                && script.function_index(KINGDOMS_MOVE_WATCHER).is_some();
            if !functions.is_empty() || needs_no_call {
                clips.push(ScriptClip::standard(standard.clip_name, standard.action, functions));
            }
        }
        let standard_count = clips.len();
        for (index, function) in script.functions.iter().enumerate() {
            let name_is_taken = clips[..standard_count].iter().any(|clip| clip.name == function.name);
            clips.push(ScriptClip {
                name: if name_is_taken { format!("script:{}", function.name) } else { function.name.clone() },
                action: Action::of_function(&function.name),
                functions: vec![index],
                is_named_after_function: true,
                measured: OnceLock::new(),
            });
        }

        let mut after_create = initial.clone();
        if config.runs_create {
            events::create(&mut after_create, &config.visible_piece_script_indices);
        }
        let idle_start = if config.starts_activated { events::activated(&after_create) } else { after_create.clone() };
        Self { initial, after_create, idle_start, clips, config }
    }

    pub fn names(&self) -> Vec<&str> {
        self.clips.iter().map(|clip| clip.name.as_str()).collect()
    }

    pub fn clip(&self, index: usize) -> Option<Clip> {
        let name = self.clips.get(index)?.name.clone();
        let &MeasuredClip { ticks, looping, .. } = self.measured(index);
        Some(Clip { name, seconds: ticks as f64 / f64::from(TICKS_PER_SECOND), looping })
    }

    /// Returns a clip that is ready to play. The first call plays it once to find its length.
    pub fn measured(&self, index: usize) -> &MeasuredClip {
        let clip = &self.clips[index];
        clip.measured.get_or_init(|| self.measure(clip))
    }

    /// Tries each way to start a clip, and returns the first that moves anything.
    fn measure(&self, clip: &ScriptClip) -> MeasuredClip {
        // A tower's script may start building on `Activate`, and then ignore `StartBuilding`. So the clip is tried
        // both with and without activating the unit first.
        let may_activate = clip.action == Action::Build && self.config.activates_to_build;
        let activations: &[bool] = if may_activate { &[true, false] } else { &[false] };
        let mut attempts = clip.functions.iter().flat_map(|&function| {
            activations.iter().map(move |&activates_first| self.measure_function(clip, function, activates_first))
        });
        let Some(first) = attempts.next() else {
            if clip.action == Action::Walk {
                let mut start = self.idle_start.clone();
                start.values.is_moving = true;
                return measure::walk(start, &self.config.pieces_affecting_visible_faces);
            }
            return measure::idle(
                self.idle_start.clone(),
                &self.config.pieces_affecting_visible_faces,
                self.config.texture_loop_ticks,
            );
        };
        if first.ticks > 0 || !first.faults.is_empty() {
            return first;
        }
        attempts.find(|attempt| attempt.ticks > 0).unwrap_or(first)
    }

    fn measure_function(&self, clip: &ScriptClip, function: usize, activates_first: bool) -> MeasuredClip {
        let start = self.start_function(clip.action, function, activates_first);
        if clip.action == Action::Walk && !clip.is_named_after_function {
            measure::walk(start, &self.config.pieces_affecting_visible_faces)
        } else {
            measure::one_shot(start, clip.action, &self.config.pieces_affecting_visible_faces)
        }
    }

    /// Returns the VM state just after the game has started a function.
    fn start_function(&self, action: Action, function: usize, activates_first: bool) -> Vm {
        let mut vm = match action {
            Action::Create => self.initial.clone(),
            Action::Deactivate => events::activated(&self.after_create),
            Action::Build if activates_first => events::activated(&self.after_create),
            Action::Activate | Action::Build => self.after_create.clone(),
            _ => self.idle_start.clone(),
        };
        // Scripts put their weapons away after the reload time. If none is set, some do so at once.
        if action.uses_weapon() && vm.start_by_name("SetMaxReloadTime", &[RELOAD_MILLISECONDS]) {
            vm.run_without_advancing_time();
        }
        match action {
            Action::Walk => vm.values.is_moving = true,
            // `Activate` is the clip's own function, and is started below.
            Action::Activate => events::activate_with_speed(&mut vm, |_| {}),
            Action::Deactivate => vm.values.set(ACTIVATION, 0),
            Action::Fire => vm = self.aim_before_firing(vm, function),
            _ => {}
        }

        let default_arguments = match action {
            Action::Aim | Action::Build => DEFAULT_AIM,
            // Spring's argument says whether the unit reverses.
            Action::Walk if vm.engine == Engine::Spring && vm.script.functions[function].name == "StartMoving" => &[0],
            Action::Walk => &[1],
            _ => &[],
        };
        vm.start(function, self.config.arguments.as_deref().unwrap_or(default_arguments));
        if action == Action::Create {
            vm.run_without_advancing_time();
        }
        vm
    }

    /// Runs the aiming function of the same weapon, if there is one, until it is on target.
    fn aim_before_firing(&self, mut vm: Vm, fire_function: usize) -> Vm {
        let aim_function = vm.script.functions[fire_function].name.replacen("Fire", "Aim", 1);
        let alias = events::weapon_alias(&aim_function).filter(|_| vm.engine == Engine::Spring);
        if !std::iter::once(aim_function).chain(alias).any(|name| vm.start_by_name(&name, DEFAULT_AIM)) {
            return vm;
        }
        let MeasuredClip { start: mut vm, ticks, faults, .. } =
            measure::one_shot(vm, Action::Aim, &self.config.pieces_affecting_visible_faces);
        vm.run(ticks);
        vm.faults.extend(faults);
        vm
    }
}
