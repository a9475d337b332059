//! What each instruction does.

use super::TICKS_PER_SECOND;
use super::joint::Joint;
use super::machine::{Flow, Kin, Machine, Thread, Wait};
use crate::scene::{Error, Result, limits};

/// The low bits of a push or pop.
const CONSTANT: i32 = 1;
const LOCAL: i32 = 2;

impl Thread {
    /// Real scripts pop an empty stack, and the game reads on.
    fn pop(&mut self) -> i32 {
        let Some(top) = self.top.checked_sub(1) else { return 0 };
        self.top = top;
        self.stack[top]
    }

    /// In the order in which they were pushed.
    fn pop_many(&mut self, count: i32) -> Result<Vec<i32>> {
        let mut values: Vec<i32> =
            (0..limits::SCRIPT_VALUES.check(count.max(0) as usize)?).map(|_| self.pop()).collect();
        values.reverse();
        Ok(values)
    }

    fn slot(&mut self, index: usize) -> Result<&mut i32> {
        let length = limits::SCRIPT_VALUES.check(index.saturating_add(1))?;
        self.stack.resize(self.stack.len().max(length), 0);
        Ok(&mut self.stack[index])
    }

    /// Raises the top without writing, so that an argument which lies there stays.
    fn grow(&mut self) -> Result<&mut i32> {
        self.top += 1;
        self.slot(self.top - 1)
    }

    fn push(&mut self, value: impl Into<i32>) -> Result<()> {
        self.grow().map(|slot| *slot = value.into())
    }
}

fn index(word: i32) -> usize {
    word as u32 as usize
}

/// The number of words that follow an instruction, or `None` if there is no such instruction.
fn inline_words(operation: i32) -> Option<usize> {
    Some(match operation {
        0x01..=0x04 | 0x0B | 0x0C | 0x11 | 0x12 | 0x61..=0x63 | 0x73 => 2,
        0x05..=0x0A | 0x0D..=0x0F | 0x21 | 0x23 | 0x64 | 0x66 | 0x71 | 0x72 => 1,
        0x13 | 0x22 | 0x24 | 0x31..=0x38 | 0x41..=0x45 | 0x51..=0x5A | 0x65 | 0x67 | 0x68 | 0x82..=0x84 => 0,
        _ => return None,
    })
}

fn combine(operation: i32, variant: i32, a: i32, b: i32) -> i32 {
    match operation {
        0x31 => a.wrapping_add(b),
        0x32 => a.wrapping_sub(b),
        0x33 => a.wrapping_mul(b),
        0x34 if variant == 1 => a.checked_rem(b).unwrap_or(0),
        0x34 => a.checked_div(b).unwrap_or(0),
        0x35 => a & b,
        0x36 => a | b,
        0x51 => (a < b).into(),
        0x52 => (a <= b).into(),
        0x53 => (a > b).into(),
        0x54 => (a >= b).into(),
        0x55 => (a == b).into(),
        0x56 => (a != b).into(),
        0x57 => (a != 0 && b != 0).into(),
        0x58 => (a != 0 || b != 0).into(),
        0x59 if variant == 1 => ((a != 0) != (b != 0)).into(),
        _ => a ^ b,
    }
}

impl Machine {
    /// Runs the next instruction of the thread, which has been taken out of `slot`.
    pub(super) fn execute(&mut self, slot: usize, thread: &mut Thread) -> Result<Flow> {
        let code = &self.script.code;
        let word = match code.get(thread.next) {
            Some(&word) => word,
            // Some real scripts lack their last return.
            None if thread.next == code.len() => return Ok(Flow::End),
            None => return Err(Error::malformed("it starts outside the code")),
        };
        let operation = word >> 12 & 0xFF;
        let variant = word & 7;
        let count = inline_words(operation).filter(|_| word >> 20 == 0x100);
        let count = count.ok_or_else(|| Error::malformed(format!("instruction {word:#010x} is unknown")))?;
        let inline = code.get(thread.next + 1..thread.next + 1 + count);
        let inline = inline.ok_or_else(|| Error::malformed("the code ends inside an instruction"))?;
        let [first, second] = [0, 1].map(|i| inline.get(i).copied().unwrap_or(0));
        thread.next += 1 + count;

        match operation {
            0x01..=0x12 => return Ok(self.animate(operation, index(first), index(second), thread)),
            0x13 => return Ok(Flow::Pause(Wait::Ticks(thread.pop().saturating_mul(TICKS_PER_SECOND) / 1000))),
            0x21 => {
                let value = match variant {
                    CONSTANT => first,
                    LOCAL => *thread.slot(index(first))?,
                    _ => self.statics.get(index(first)).copied().unwrap_or(0),
                };
                thread.push(value)?;
            }
            0x22 => _ = thread.grow()?,
            0x23 => {
                let value = thread.pop();
                let place = if variant == LOCAL {
                    Some(thread.slot(index(first))?)
                } else {
                    self.statics.get_mut(index(first))
                };
                place.into_iter().for_each(|place| *place = value);
            }
            0x38 | 0x5A => {
                let value = thread.pop();
                thread.push(if operation == 0x38 { !value } else { (value == 0).into() })?;
            }
            0x31..=0x37 | 0x51..=0x59 => {
                let b = thread.pop();
                let a = thread.pop();
                let variant = if operation == 0x59 { self.values.is_spring.into() } else { variant };
                thread.push(combine(operation, variant, a, b))?;
            }
            0x41 => {
                let high = i64::from(thread.pop());
                let low = i64::from(thread.pop());
                thread.push((low + (self.random.next_u64() % (high - low + 1).max(1) as u64) as i64) as i32)?;
            }
            0x42 | 0x43 => {
                let [.., b, a] = [(); 4].map(|()| if operation == 0x43 { thread.pop() } else { 0 });
                let id = thread.pop();
                thread.push(self.values.get(id, a, b))?;
            }
            0x82 => {
                let value = thread.pop();
                let id = thread.pop();
                self.values.set(id, value);
            }
            0x61 | 0x62 => return self.launch(slot, thread, [first, second], operation == 0x62),
            0x64 | 0x66 => {
                if operation == 0x64 || thread.pop() == 0 {
                    let length = self.script.code.len();
                    if index(first) > length {
                        return Err(Error::malformed(format!(
                            "a jump to word {first} leads outside the code, which has {length}"
                        )));
                    }
                    thread.next = index(first);
                }
            }
            0x65 => return Ok(Flow::End),
            0x67 => {
                let mask = thread.pop();
                for other in 0..self.threads.len() {
                    if self.threads[other].as_ref().is_some_and(|other| other.mask & mask != 0) {
                        self.end(other);
                    }
                }
                return Ok(if thread.mask & mask != 0 { Flow::End } else { Flow::Next });
            }
            0x68 => thread.mask = thread.pop(),
            // The rest concern the battle, not the model: only the stack is kept in step.
            _ => {
                let (pops, answers) = match operation {
                    0x45 => (0, true),
                    0x44 | 0x72 => (1, true),
                    0x73 => (second, true),
                    0x63 => (second, false),
                    0x83 => (3, false),
                    _ => (1, false),
                };
                thread.pop_many(pops)?;
                answers.then(|| thread.push(0)).transpose()?;
            }
        }
        Ok(Flow::Next)
    }

    /// An instruction for a piece or an axis that does not exist has no effect.
    fn animate(&mut self, operation: i32, piece: usize, axis: usize, thread: &mut Thread) -> Flow {
        let mut spare = Joint::default();
        let exists = piece < self.joints.len() && axis < 3;
        let (joint, axis) = if exists { (&mut self.joints[piece], axis) } else { (&mut spare, 0) };
        let slide = &mut joint.slides[axis];
        let hinge = &mut joint.hinges[axis];
        match operation {
            0x01 => slide.head_for(thread.pop(), thread.pop()),
            0x02 => hinge.head_for(thread.pop(), thread.pop()),
            0x03 => hinge.spin(thread.pop(), thread.pop()),
            0x04 => hinge.spin(0, thread.pop().saturating_neg()),
            0x05 | 0x06 => joint.shown = Some(operation == 0x05),
            0x07 | 0x08 => joint.uncached = operation == 0x08,
            0x09 => _ = (thread.pop(), thread.pop()),
            0x0B => slide.set(thread.pop()),
            0x0C => hinge.set(thread.pop()),
            0x0D | 0x0E => joint.unshaded = operation == 0x0E,
            0x0F => _ = thread.pop(),
            0x11 if exists => return Flow::Pause(Wait::Turn(piece, axis)),
            0x12 if exists => return Flow::Pause(Wait::Move(piece, axis)),
            _ => {}
        }
        Flow::Next
    }

    fn launch(&mut self, slot: usize, thread: &mut Thread, [function, count]: [i32; 2], waits: bool) -> Result<Flow> {
        let arguments = thread.pop_many(count)?;
        let missing = || Error::malformed(format!("it calls function {function}, which the script lacks"));
        // Spring hands these to the game's Lua.
        if self.script.functions.get(index(function)).ok_or_else(missing)?.name.starts_with("lua_") {
            return Ok(Flow::Next);
        }
        let started = self.spawn(index(function), arguments, thread.mask, thread.kin.min(Kin::Descendant), Some(slot));
        Ok(if waits { Flow::Pause(started.map_or(Wait::Ever, Wait::Call)) } else { Flow::Next })
    }
}
