//! The virtual machine that schedules a script's threads, one tick at a time.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::cob::Script;
use super::instructions::Flow;
use super::piece::PieceState;
use super::thread::{Thread, Wait};
use super::values::UnitValues;
use crate::common::random::Random;
use crate::scene::{Error, Result, limits};

/// The engine whose script semantics are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Total Annihilation.
    Original,
    Kingdoms,
    Spring,
}

impl Engine {
    fn max_threads(self) -> usize {
        match self {
            Self::Original | Self::Kingdoms => 8,
            // Spring has no limit, and some of its scripts need more than 8.
            Self::Spring => 64,
        }
    }
}

/// A thread's relation to the function last passed to [`Vm::start`], ordered from unrelated to closest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lineage {
    Unrelated,
    /// That function started the thread, directly or indirectly.
    Descendant,
    /// The thread runs that function.
    Root,
}

/// An error that ended a thread.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    /// The byte offset of the instruction in the file.
    pub offset: usize,
    pub function: String,
    pub cause: String,
}

/// The complete state of a running script. A clone is a snapshot that can be run on its own.
#[derive(Clone, Debug)]
pub struct Vm {
    pub(super) script: Arc<Script>,
    pub(super) engine: Engine,
    /// The state of each of the script's pieces.
    pub pieces: Vec<PieceState>,
    /// The first fault of each function that has had one.
    pub faults: BTreeSet<Fault>,
    pub(super) values: UnitValues,
    pub(super) statics: Vec<i32>,
    pub(super) random: Random,
    /// The thread slots. In each tick, they are run from the lowest to the highest.
    threads: Vec<Option<Thread>>,
    instructions_executed: usize,
}

impl Vm {
    pub fn new(script: Arc<Script>, engine: Engine, seed: u64) -> Self {
        Self {
            engine,
            pieces: vec![PieceState::default(); script.pieces.len()],
            faults: BTreeSet::new(),
            values: UnitValues::default(),
            statics: vec![0; script.static_count],
            random: Random(seed),
            threads: Vec::new(),
            instructions_executed: 0,
            script,
        }
    }

    /// Starts a function as the game does. It first runs in the next tick.
    pub fn start(&mut self, function: usize, arguments: &[i32]) {
        const INITIAL_SIGNAL_MASK: i32 = 1;
        for thread in self.threads.iter_mut().flatten() {
            thread.lineage = Lineage::Unrelated;
        }
        if let Some(entry) = self.script.functions.get(function).map(|function| function.entry) {
            self.add_thread(Thread::new(function, entry, arguments.to_vec(), INITIAL_SIGNAL_MASK, Lineage::Root), None);
        }
    }

    /// Starts the function with this name, and returns whether there is one.
    pub fn start_by_name(&mut self, name: &str, arguments: &[i32]) -> bool {
        let Some(function) = self.script.function_index(name) else { return false };
        self.start(function, arguments);
        true
    }

    /// Puts a thread in the lowest free slot and returns that slot, or drops the thread if there is none.
    ///
    /// `running_slot` is the slot of the current thread, which looks free while that thread runs.
    pub(super) fn add_thread(&mut self, thread: Thread, running_slot: Option<usize>) -> Option<usize> {
        let is_free = |&slot: &usize| Some(slot) != running_slot && self.threads.get(slot).is_none_or(Option::is_none);
        let slot = (0..self.engine.max_threads()).find(is_free)?;
        if slot >= self.threads.len() {
            self.threads.resize(slot + 1, None);
        }
        self.threads[slot] = Some(thread);
        Some(slot)
    }

    /// Frees a slot, and wakes the thread that was waiting for it to return.
    fn end_thread(&mut self, slot: usize) {
        self.threads[slot] = None;
        for thread in self.threads.iter_mut().flatten() {
            if thread.wait == (Wait::Return { slot }) {
                thread.wait = Wait::Nothing;
            }
        }
    }

    /// Ends every suspended thread whose signal mask shares a bit with `mask`.
    pub(super) fn signal(&mut self, mask: i32) {
        for slot in 0..self.threads.len() {
            if self.threads[slot].as_ref().is_some_and(|thread| thread.signal_mask & mask != 0) {
                self.end_thread(slot);
            }
        }
    }

    /// Returns whether a thread with this lineage, or a closer one, has not yet ended.
    pub fn has_thread(&self, min_lineage: Lineage) -> bool {
        self.threads.iter().flatten().any(|thread| thread.lineage >= min_lineage)
    }

    pub fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.run_ready_threads(1);
            for piece in &mut self.pieces {
                piece.advance();
            }
            self.values.tick = self.values.tick.wrapping_add(1);
        }
    }

    /// Runs the threads that are ready, without letting any time pass.
    pub fn run_without_advancing_time(&mut self) {
        self.run_ready_threads(0);
    }

    fn run_ready_threads(&mut self, elapsed_ticks: i32) {
        // A thread may add slots as it runs, and those are run in the same tick.
        let mut slot = 0;
        while let Some(entry) = self.threads.get_mut(slot) {
            if let Some(thread) = entry.take_if(|thread| poll(&mut thread.wait, elapsed_ticks, &self.pieces)) {
                self.resume(slot, thread);
            }
            slot += 1;
        }
    }

    /// Runs a thread until it is suspended, ends or fails.
    fn resume(&mut self, slot: usize, mut thread: Thread) {
        for instructions_in_a_row in 1.. {
            let pc = thread.pc;
            match self.count_instruction(instructions_in_a_row).and_then(|()| self.execute(slot, &mut thread)) {
                Ok(Flow::Continue) => {}
                Ok(Flow::Suspend(wait)) => {
                    thread.wait = wait;
                    self.threads[slot] = Some(thread);
                    return;
                }
                Ok(Flow::End) => break,
                Err(error) => {
                    self.record_fault(thread.function, pc, &error);
                    break;
                }
            }
        }
        self.end_thread(slot);
    }

    fn count_instruction(&mut self, instructions_in_a_row: usize) -> Result<()> {
        self.instructions_executed += 1;
        limits::SCRIPT_STEPS_AT_ONCE
            .check(instructions_in_a_row)
            .and_then(|_| limits::SCRIPT_STEPS.check(self.instructions_executed))
            .map_err(|error| error.context("probable infinite loop"))?;
        Ok(())
    }

    fn record_fault(&mut self, function: usize, pc: usize, error: &Error) {
        // Once the total limit is passed, every thread fails. Only the first of those failures is recorded.
        let limit_was_reported = self.instructions_executed > limits::SCRIPT_STEPS.max + 1;
        let function = &self.script.functions[function].name;
        if !limit_was_reported && self.faults.iter().all(|fault| fault.function != *function) {
            let offset = self.script.code_offset.saturating_add(pc.saturating_mul(4));
            self.faults.insert(Fault { offset, function: function.clone(), cause: error.to_string() });
        }
    }
}

/// Counts down a sleep, and returns whether a wait is over.
fn poll(wait: &mut Wait, elapsed_ticks: i32, pieces: &[PieceState]) -> bool {
    match wait {
        Wait::Nothing => true,
        Wait::Ticks(remaining) => {
            *remaining -= elapsed_ticks;
            *remaining <= 0
        }
        Wait::Turn { piece, axis } => !pieces[*piece].rotations[*axis].is_moving(),
        Wait::Move { piece, axis } => !pieces[*piece].translations[*axis].is_moving(),
        Wait::Return { .. } | Wait::Forever => false,
    }
}
