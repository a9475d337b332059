//! Makes clips by starting a script's functions as the game would, and watching what follows.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::TICKS_PER_SECOND;
use super::cycle::{self, Cycle};
use super::joint::Joint;
use super::machine::{Fault, Kin, Machine};
use super::values::ACTIVATION;
use crate::scene::Clip;

const SECOND: usize = TICKS_PER_SECOND as usize;
/// Any door or panel has opened by then.
const LONGEST_ACTION: usize = 10 * SECOND;
const WATCHED_FOR_LOOPS: usize = 30 * SECOND;
const RELOAD_MILLISECONDS: i32 = 3000;
/// An eighth of a turn to the unit's left, and a little up.
const AIM: &[i32] = &[8192, 2048];

/// What besides the script decides its clips.
pub struct Setup {
    pub runs_create: bool,
    pub is_switched_on: bool,
    /// Factories and aircraft are opened before they build.
    pub opens_to_build: bool,
    /// In place of the usual ones, for the function that makes a clip.
    pub arguments: Option<Vec<i32>>,
    /// The script's pieces that carry anything visible.
    pub watched: Vec<usize>,
    /// For each of the model's pieces that has a face, its joint if it has one.
    pub drawn: Vec<Option<usize>>,
    /// When the animated textures all repeat, or 1.
    pub texture_ticks: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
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

/// Each clip's name, and the functions that can make it, in the games' order: the first, Spring, Kingdoms.
const ACTIONS: [(&str, Action, &[&str]); 6] = [
    ("walk", Action::Walk, &["StartMoving", "MoveRate"]),
    ("activate", Action::Activate, &["Activate"]),
    ("deactivate", Action::Deactivate, &["Deactivate"]),
    ("aim", Action::Aim, &["AimPrimary", "AimWeapon1", "AimWeapon", "AimSecondary", "AimTertiary"]),
    ("fire", Action::Fire, &["FirePrimary", "FireWeapon1", "FireWeapon", "FireSecondary", "FireTertiary"]),
    ("build", Action::Build, &["StartBuilding"]),
];

struct Role {
    name: String,
    action: Action,
    /// The first of these that moves anything is used. Idle has none.
    functions: Vec<usize>,
    /// Whether it is a function as such, which plays from its start and does not loop.
    is_plain: bool,
    take: OnceLock<Take>,
}

/// A clip, ready to play.
pub struct Take {
    pub start: Machine,
    pub ticks: usize,
    pub looping: bool,
    /// Met while it was measured. One may be the reason that the clip is over at once.
    pub faults: BTreeSet<Fault>,
}

impl Take {
    pub fn tick_at(&self, seconds: f64) -> usize {
        // Times are rounded decimals of whole ticks.
        let tick = (seconds * f64::from(TICKS_PER_SECOND) + 0.02).floor();
        Clip::time_within(self.ticks as f64, self.looping, tick) as usize
    }
}

pub struct Repertoire {
    unstarted: Machine,
    /// A second after `Create` was started, or when it has ended.
    pub created: Machine,
    /// The same, and switched on if it is so in play.
    pub standing: Machine,
    roles: Vec<Role>,
    setup: Setup,
}

impl Repertoire {
    pub fn new(unstarted: Machine, setup: Setup) -> Self {
        let script = &unstarted.script;
        let role = |name: &str, action, functions, is_plain| Role {
            name: name.to_owned(),
            action,
            functions,
            is_plain,
            take: OnceLock::new(),
        };
        let has_idle = !script.functions.is_empty() || setup.texture_ticks > 1;
        let mut roles = Vec::from_iter(has_idle.then(|| role("idle", Action::Idle, Vec::new(), false)));
        for (name, action, functions) in ACTIONS {
            let functions: Vec<_> = functions.iter().filter_map(|function| script.function(function)).collect();
            roles.extend((!functions.is_empty()).then(|| role(name, action, functions, false)));
        }
        let made = roles.len();
        for (number, function) in script.functions.iter().enumerate() {
            let is_taken = roles[..made].iter().any(|role| role.name == function.name);
            let name = format!("{}{}", if is_taken { "script:" } else { "" }, function.name);
            roles.push(role(&name, action_of(&function.name), vec![number], true));
        }

        let mut created = unstarted.clone();
        if setup.runs_create && call(&mut created, "Create", &[]) {
            created.run_at_once();
            created.run(SECOND);
            // Some scripts end by hiding the whole unit, or start so until the game tells them more.
            let shows = |machine: &Machine| {
                setup.drawn.iter().any(|joint| joint.is_none_or(|joint| machine.joints[joint].shown != Some(false)))
            };
            created = settled(&created).filter(shows).unwrap_or(created);
            if !shows(&created) {
                created.joints.iter_mut().for_each(|joint| joint.shown = None);
            }
        }
        let standing = if setup.is_switched_on { activated(&created) } else { created.clone() };
        Self { unstarted, created, standing, roles, setup }
    }

    pub fn names(&self) -> Vec<&str> {
        self.roles.iter().map(|role| &*role.name).collect()
    }

    pub fn clip(&self, index: usize) -> Option<Clip> {
        let name = self.roles.get(index)?.name.clone();
        let take = self.take(index);
        Some(Clip { name, seconds: take.ticks as f64 / f64::from(TICKS_PER_SECOND), looping: take.looping })
    }

    pub fn take(&self, index: usize) -> &Take {
        let role = &self.roles[index];
        role.take.get_or_init(|| {
            // A tower may take being opened for the order to build, and then ignore the real one.
            let openings: &[bool] =
                if role.action == Action::Build && self.setup.opens_to_build { &[true, false] } else { &[false] };
            let tries =
                role.functions.iter().flat_map(|&function| openings.iter().map(move |&opens| (function, opens)));
            let mut takes = tries.map(|(function, opens)| self.play(role, function, opens));
            let Some(first) = takes.next() else { return self.idle() };
            if first.ticks > 0 || !first.faults.is_empty() {
                first
            } else {
                takes.find(|take| take.ticks > 0).unwrap_or(first)
            }
        })
    }

    fn play(&self, role: &Role, function: usize, opens: bool) -> Take {
        let start = self.started(role.action, function, opens);
        if role.action != Action::Walk || role.is_plain {
            return self.action(start, role.action);
        }
        let (cycle, mut take) = self.watch_for_loop(start);
        if cycle.ticks > 1 {
            take.start.run(cycle.start);
            take.ticks = cycle.ticks;
            take.looping = true;
        }
        take
    }

    /// The machine just after the game has started a function.
    fn started(&self, action: Action, function: usize, opens: bool) -> Machine {
        let name = &self.unstarted.script.functions[function].name;
        let mut machine = match action {
            Action::Create => self.unstarted.clone(),
            Action::Activate => self.created.clone(),
            Action::Deactivate => activated(&self.created),
            Action::Build if opens => activated(&self.created),
            Action::Build => self.created.clone(),
            _ => self.standing.clone(),
        };
        // Scripts put their weapons away by this, and some at once without it.
        if matches!(action, Action::Aim | Action::Fire)
            && call(&mut machine, "SetMaxReloadTime", &[RELOAD_MILLISECONDS])
        {
            machine.run_at_once();
        }
        match action {
            Action::Walk => machine.values.is_moving = true,
            Action::Activate => switch_on(&mut machine, |_| ()),
            Action::Deactivate => machine.values.set(ACTIVATION, 0),
            Action::Fire if call(&mut machine, &name.replacen("Fire", "Aim", 1), AIM) => {
                let aim = self.action(machine, Action::Aim);
                machine = aim.start;
                machine.run(aim.ticks);
                machine.faults.extend(aim.faults);
            }
            _ => {}
        }
        let usual = match action {
            Action::Aim | Action::Build => AIM,
            Action::Walk => &[1],
            _ => &[],
        };
        machine.start(function, self.setup.arguments.as_deref().unwrap_or(usual));
        if action == Action::Create {
            machine.run_at_once();
        }
        machine
    }

    fn watched(&self, machine: &Machine) -> Vec<Joint> {
        self.setup.watched.iter().map(|&joint| machine.joints[joint]).collect()
    }

    /// With a take of what comes before the loop.
    fn watch_for_loop(&self, start: Machine) -> (Cycle, Take) {
        let mut machine = start.clone();
        let tick = |_| {
            let joints = self.watched(&machine);
            machine.run(1);
            joints
        };
        let cycle = cycle::find(&Vec::from_iter((0..WATCHED_FOR_LOOPS).map(tick)));
        (cycle, Take { start, ticks: cycle.start, looping: false, faults: machine.faults })
    }

    fn idle(&self) -> Take {
        let (cycle, lead_in) = self.watch_for_loop(self.standing.clone());
        let textures = self.setup.texture_ticks;
        if cycle.ticks == 1 && (cycle.start > 0 || textures == 1) {
            return Take { looping: cycle.start == 0, ..lead_in };
        }
        let mut multiples = (cycle.ticks..=WATCHED_FOR_LOOPS / 2).step_by(cycle.ticks);
        Take {
            ticks: multiples.find(|ticks| ticks % textures == 0).unwrap_or(cycle.ticks.max(textures)),
            looping: true,
            ..lead_in
        }
    }

    /// Until the unit comes to rest. A weapon's clip ends with its function instead, before it is put away again.
    fn action(&self, mut start: Machine, action: Action) -> Take {
        let mut machine = start.clone();
        let mut stirring = None::<[usize; 2]>;
        let mut finished = None;
        let kin = if action == Action::Aim { Kin::Itself } else { Kin::Descendant };
        // A factory waits some seconds before it closes, in case there is more to build.
        let waited = |stirring: Option<[usize; 2]>| {
            stirring
                .filter(|&[first, _]| action == Action::Deactivate && first > SECOND)
                .map_or(0, |[first, _]| first - 1)
        };
        for tick in 1..=2 * LONGEST_ACTION + SECOND {
            let before = self.watched(&machine);
            machine.run(1);
            let after = self.watched(&machine);
            if before.iter().zip(&after).any(|(before, after)| stirred(before, after))
                && tick <= waited(stirring.or(Some([tick; 2]))) + LONGEST_ACTION
            {
                stirring = Some([stirring.map_or(tick, |[first, _]| first), tick]);
            }
            // A function may only leave word for another thread, so stillness counts after a while.
            let has_acted = !machine.has_thread(kin) || action == Action::Fire && tick >= 2 * SECOND;
            let is_still = !after.iter().any(Joint::is_settling) && (stirring.is_some() || tick >= SECOND);
            if finished.is_none() && has_acted && is_still && matches!(action, Action::Aim | Action::Fire) {
                finished = Some(stirring);
            }
        }
        start.run(waited(stirring));
        let end = finished.unwrap_or(stirring).map_or(0, |[_, last]| last);
        Take { start, ticks: end - waited(stirring), looping: false, faults: machine.faults }
    }
}

/// Whether anything changed but the angle of a steady spin.
fn stirred(before: &Joint, after: &Joint) -> bool {
    let mut spun = *before;
    spun.advance();
    before.is_settling() || spun != *after
}

fn action_of(function: &str) -> Action {
    match function {
        "Create" => Action::Create,
        name if name.starts_with("Aim") && !name.starts_with("AimFrom") => Action::Aim,
        name if name.starts_with("Fire") => Action::Fire,
        name => ACTIONS
            .iter()
            .find(|(.., functions)| functions.contains(&name))
            .map_or(Action::Other, |&(_, action, _)| action),
    }
}

fn call(machine: &mut Machine, name: &str, arguments: &[i32]) -> bool {
    machine.script.function(name).map(|function| machine.start(function, arguments)).is_some()
}

/// Extractors are told their speed before `activate` runs, and wind generators after.
fn switch_on(machine: &mut Machine, activate: impl FnOnce(&mut Machine)) {
    const BREEZE: i32 = 16384;
    const GOOD_DEPOSIT: i32 = 400;
    let speed = if machine.script.function("SetDirection").is_some() { BREEZE } else { GOOD_DEPOSIT };
    machine.values.set(ACTIVATION, 1);
    call(machine, "SetSpeed", &[speed]);
    activate(machine);
    if speed == BREEZE {
        call(machine, "SetSpeed", &[speed]);
    }
}

fn activated(created: &Machine) -> Machine {
    let mut machine = created.clone();
    switch_on(&mut machine, |machine| {
        call(machine, "Activate", &[]);
        machine.run(SECOND);
    });
    machine.run(LONGEST_ACTION - SECOND);
    machine
}

/// Some units arrive with a show, and do nothing else until `Create` has ended.
fn settled(created: &Machine) -> Option<Machine> {
    const LONGEST_ARRIVAL: usize = 60;
    let mut later = created.clone();
    for _ in 0..LONGEST_ARRIVAL {
        if !later.has_thread(Kin::Itself) {
            return Some(later);
        }
        later.run(SECOND);
    }
    None
}
