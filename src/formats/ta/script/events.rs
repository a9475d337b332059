//! The calls that the game makes into a script when a unit is created, activated or given an order.

use super::SECOND;
use super::values::ACTIVATION;
use super::vm::{Lineage, Vm};

/// The longest that one action may last, in ticks. That is enough for any door or panel to open.
pub const MAX_ACTION_TICKS: usize = 10 * SECOND;

/// Something that a unit does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Create,
    Idle,
    Walk,
    Activate,
    Deactivate,
    Aim,
    Fire,
    Build,
    Other,
}

/// An action that has a clip with a standard name.
pub struct StandardAction {
    pub clip_name: &'static str,
    pub action: Action,
    /// The functions that may perform it, in order of preference. Total Annihilation's name is first.
    pub functions: &'static [&'static str],
}

pub const STANDARD_ACTIONS: [StandardAction; 6] = [
    StandardAction { clip_name: "walk", action: Action::Walk, functions: &["StartMoving", "MoveRate"] },
    StandardAction { clip_name: "activate", action: Action::Activate, functions: &["Activate"] },
    StandardAction { clip_name: "deactivate", action: Action::Deactivate, functions: &["Deactivate"] },
    StandardAction {
        clip_name: "aim",
        action: Action::Aim,
        // `AimWeapon1` is Spring's name, and `AimWeapon` that of Kingdoms.
        functions: &["AimPrimary", "AimWeapon1", "AimWeapon", "AimSecondary", "AimTertiary"],
    },
    StandardAction {
        clip_name: "fire",
        action: Action::Fire,
        functions: &["FirePrimary", "FireWeapon1", "FireWeapon", "FireSecondary", "FireTertiary"],
    },
    StandardAction { clip_name: "build", action: Action::Build, functions: &["StartBuilding"] },
];

impl Action {
    /// Returns the action for which the game calls the function with this name.
    pub fn of_function(name: &str) -> Self {
        if name == "Create" {
            Self::Create
        } else if name.starts_with("Aim") && !name.starts_with("AimFrom") {
            Self::Aim
        } else if name.starts_with("Fire") {
            Self::Fire
        } else {
            let standard = STANDARD_ACTIONS.iter().find(|standard| standard.functions.contains(&name));
            standard.map_or(Self::Other, |standard| standard.action)
        }
    }

    pub fn uses_weapon(self) -> bool {
        matches!(self, Self::Aim | Self::Fire)
    }
}

/// Returns the other name that Spring accepts for a weapon's function, such as `AimWeapon1` for `AimPrimary`.
pub fn weapon_alias(function: &str) -> Option<String> {
    const NAMES: [[&str; 2]; 3] = [["Primary", "Weapon1"], ["Secondary", "Weapon2"], ["Tertiary", "Weapon3"]];
    let swap = |from: &str, to: &str| function.strip_suffix(from).map(|verb| format!("{verb}{to}"));
    NAMES.into_iter().find_map(|[old, new]| swap(old, new).or_else(|| swap(new, old)))
}

/// Runs `Create` until it ends. If that takes over a minute or hides the whole unit, only its first second is kept.
///
/// `visible_piece_script_indices` has the script index, if any, of each piece of the model that has a visible face.
pub fn create(vm: &mut Vm, visible_piece_script_indices: &[Option<usize>]) {
    if !vm.start_by_name("Create", &[]) {
        return;
    }
    vm.run_without_advancing_time();
    vm.run(SECOND);
    // Some scripts end by hiding the whole unit, and others keep it hidden until the game tells them more.
    let shows_anything = |vm: &Vm| {
        visible_piece_script_indices.iter().any(|index| index.is_none_or(|index| !vm.pieces[index].is_hidden()))
    };
    if let Some(finished) = after_create_ends(vm).filter(shows_anything) {
        *vm = finished;
    } else if !shows_anything(vm) {
        for piece in &mut vm.pieces {
            piece.is_shown = None;
        }
    }
}

/// Runs a copy of the machine until `Create` ends. Some units play an arrival animation before anything else.
fn after_create_ends(vm: &Vm) -> Option<Vm> {
    const MAX_SECONDS: usize = 60;
    let mut later = vm.clone();
    for _ in 0..MAX_SECONDS {
        if !later.has_thread(Lineage::Root) {
            return Some(later);
        }
        later.run(SECOND);
    }
    None
}

/// Activates the unit, and calls `SetSpeed`. `call_activate` runs at the point where the game calls `Activate`.
///
/// Metal extractors need their speed before that point, and wind generators after it.
pub fn activate_with_speed(vm: &mut Vm, call_activate: impl FnOnce(&mut Vm)) {
    const WIND_SPEED: i32 = 16384;
    const EXTRACTOR_SPEED: i32 = 400;
    let is_wind_generator = vm.script.function_index("SetDirection").is_some();
    let speed = if is_wind_generator { WIND_SPEED } else { EXTRACTOR_SPEED };
    vm.values.set(ACTIVATION, 1);
    vm.start_by_name("SetSpeed", &[speed]);
    call_activate(vm);
    if is_wind_generator {
        vm.start_by_name("SetSpeed", &[speed]);
    }
}

/// Returns a copy of the machine in which the unit has been activated, and has had time to open.
pub fn activated(after_create: &Vm) -> Vm {
    let mut vm = after_create.clone();
    activate_with_speed(&mut vm, |vm| {
        vm.start_by_name("Activate", &[]);
        vm.run(SECOND);
    });
    vm.run(MAX_ACTION_TICKS - SECOND);
    vm
}
