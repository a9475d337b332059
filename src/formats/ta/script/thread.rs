//! One thread of a running script, with its stack.

use super::vm::Lineage;
use crate::scene::{Result, limits};

/// The condition that a suspended thread waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// The thread is ready to run.
    Nothing,
    Ticks(i32),
    /// The end of a turn.
    Turn {
        piece: usize,
        axis: usize,
    },
    /// The end of a move.
    Move {
        piece: usize,
        axis: usize,
    },
    /// The end of the thread in this slot.
    Return {
        slot: usize,
    },
    /// The thread called a function for which no slot was free.
    Forever,
}

/// A running function. Each call in a script gets a thread of its own.
#[derive(Clone, Debug)]
pub struct Thread {
    /// An index into the script's functions.
    pub function: usize,
    /// The program counter: the index in the code of the next instruction.
    pub pc: usize,
    /// The stack, with the local variables at its bottom. A new thread's arguments are there already.
    stack: Vec<i32>,
    /// The stack pointer: the number of slots of `stack` that are in use.
    depth: usize,
    /// A `signal` that shares a bit with this mask ends the thread.
    pub signal_mask: i32,
    pub wait: Wait,
    pub lineage: Lineage,
}

impl Thread {
    pub fn new(function: usize, entry: usize, arguments: Vec<i32>, signal_mask: i32, lineage: Lineage) -> Self {
        Self { function, pc: entry, stack: arguments, depth: 0, signal_mask, wait: Wait::Nothing, lineage }
    }

    /// Pops a value. An empty stack gives 0, because real scripts underflow it and the game carries on.
    pub fn pop(&mut self) -> i32 {
        if self.depth == 0 {
            return 0;
        }
        self.depth -= 1;
        self.stack[self.depth]
    }

    /// Pops several values, and returns them in the order in which they were pushed.
    pub fn pop_many(&mut self, count: i32) -> Result<Vec<i32>> {
        let count = limits::SCRIPT_VALUES.check(count.max(0) as usize)?;
        let mut values: Vec<i32> = (0..count).map(|_| self.pop()).collect();
        values.reverse();
        Ok(values)
    }

    /// Returns a slot counted from the bottom of the stack, which is extended with zeros if it is too short.
    pub fn stack_slot(&mut self, index: usize) -> Result<&mut i32> {
        let length = limits::SCRIPT_VALUES.check(index.saturating_add(1))?;
        if self.stack.len() < length {
            self.stack.resize(length, 0);
        }
        Ok(&mut self.stack[index])
    }

    /// Adds a slot to the stack without writing to it, so that an argument which already lies there is kept.
    pub fn grow_stack(&mut self) -> Result<&mut i32> {
        self.depth += 1;
        self.stack_slot(self.depth - 1)
    }

    pub fn push(&mut self, value: i32) -> Result<()> {
        *self.grow_stack()? = value;
        Ok(())
    }
}
