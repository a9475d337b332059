//! Runs a script's threads, a tick at a time.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::cob::Script;
use super::joint::Joint;
use super::values::Values;
use crate::common::random::Random;
use crate::scene::limits;

pub const GAME_THREADS: usize = 8;
/// Spring has no limit, and some of its scripts need more.
pub const SPRING_THREADS: usize = 64;

#[derive(Clone, Debug)]
pub struct Machine {
    pub(super) script: Arc<Script>,
    /// For each of the script's piece names.
    pub joints: Vec<Joint>,
    pub values: Values,
    pub faults: BTreeSet<Fault>,
    pub(super) statics: Vec<i32>,
    pub(super) random: Random,
    pub(super) threads: Vec<Option<Thread>>,
    most_threads: usize,
    steps: usize,
}

/// Why a thread was ended.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    /// In the file.
    pub offset: usize,
    pub function: String,
    pub cause: String,
}

#[derive(Clone, Debug)]
pub(super) struct Thread {
    pub function: usize,
    pub next: usize,
    /// Locals lie at its bottom. Arguments are there before `top` has passed them.
    pub stack: Vec<i32>,
    pub top: usize,
    pub mask: i32,
    pub wait: Wait,
    pub kin: Kin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wait {
    Nothing,
    Ticks(i32),
    /// A piece and an axis.
    Turn(usize, usize),
    Move(usize, usize),
    /// For the thread in this slot to end.
    Call(usize),
    Ever,
}

/// How a thread is related to the last one that the game started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kin {
    Stranger,
    Descendant,
    Itself,
}

/// What an instruction does to its thread.
pub(super) enum Flow {
    Next,
    Pause(Wait),
    End,
}

impl Machine {
    pub fn new(script: Arc<Script>, most_threads: usize, seed: u64) -> Self {
        Self {
            joints: vec![Joint::default(); script.pieces.len()],
            values: Values::default(),
            faults: BTreeSet::new(),
            statics: vec![0; script.statics],
            random: Random(seed),
            threads: Vec::new(),
            most_threads,
            steps: 0,
            script,
        }
    }

    /// Starts a function as the game does. It first runs in the next tick.
    pub fn start(&mut self, function: usize, arguments: &[i32]) {
        self.threads.iter_mut().flatten().for_each(|thread| thread.kin = Kin::Stranger);
        self.spawn(function, arguments.to_vec(), 1, Kin::Itself, None);
    }

    /// In the lowest free slot, if there is one. `busy` is the slot of a thread that is out running.
    pub(super) fn spawn(
        &mut self,
        function: usize,
        stack: Vec<i32>,
        mask: i32,
        kin: Kin,
        busy: Option<usize>,
    ) -> Option<usize> {
        let next = self.script.functions.get(function)?.entry;
        let is_free = |&slot: &usize| Some(slot) != busy && self.threads.get(slot).is_none_or(Option::is_none);
        let slot = (0..self.most_threads).find(is_free)?;
        self.threads.resize(self.threads.len().max(slot + 1), None);
        self.threads[slot] = Some(Thread { function, next, stack, top: 0, mask, wait: Wait::Nothing, kin });
        Some(slot)
    }

    pub(super) fn end(&mut self, slot: usize) {
        self.threads[slot] = None;
        for caller in self.threads.iter_mut().flatten().filter(|thread| thread.wait == Wait::Call(slot)) {
            caller.wait = Wait::Nothing;
        }
    }

    pub fn has_thread(&self, least: Kin) -> bool {
        self.threads.iter().flatten().any(|thread| thread.kin >= least)
    }

    pub fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.visit_threads(1);
            self.joints.iter_mut().for_each(Joint::advance);
        }
    }

    /// Runs the threads that are ready, without letting time pass.
    pub fn run_at_once(&mut self) {
        self.visit_threads(0);
    }

    fn visit_threads(&mut self, elapsed: i32) {
        let mut slot = 0;
        while let Some(place) = self.threads.get_mut(slot) {
            let is_ready = place.as_mut().is_some_and(|thread| match &mut thread.wait {
                Wait::Nothing => true,
                Wait::Ticks(left) => {
                    *left -= elapsed;
                    *left <= 0
                }
                Wait::Turn(piece, axis) => !self.joints[*piece].hinges[*axis].is_moving(),
                Wait::Move(piece, axis) => !self.joints[*piece].slides[*axis].is_moving(),
                Wait::Call(_) | Wait::Ever => false,
            });
            if let Some(thread) = place.take_if(|_| is_ready) {
                self.resume(slot, thread);
            }
            slot += 1;
        }
    }

    fn resume(&mut self, slot: usize, mut thread: Thread) {
        for step in 1.. {
            let at = thread.next;
            self.steps += 1;
            let budget = limits::SCRIPT_STEPS_AT_ONCE.check(step).and(limits::SCRIPT_STEPS.check(self.steps));
            match budget
                .map_err(|error| error.context("it seems endless"))
                .and_then(|_| self.execute(slot, &mut thread))
            {
                Ok(Flow::Next) => continue,
                Ok(Flow::Pause(wait)) => return self.threads[slot] = Some(Thread { wait, ..thread }),
                Ok(Flow::End) => {}
                // Past the whole budget every thread fails, and one of them says all.
                Err(_) if self.steps > limits::SCRIPT_STEPS.max + 1 => {}
                Err(error) => {
                    let function = self.script.functions[thread.function].name.clone();
                    let offset = self.script.code_offset.saturating_add(at.saturating_mul(4));
                    if self.faults.iter().all(|known| known.function != function) {
                        self.faults.insert(Fault { offset, function, cause: error.to_string() });
                    }
                }
            }
            return self.end(slot);
        }
    }
}
