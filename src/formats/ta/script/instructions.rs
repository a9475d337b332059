//! Executes COB instructions.

use super::TICKS_PER_SECOND;
use super::cob::to_index;
use super::opcode::{BinaryOp, Instruction, Opcode, PieceOp};
use super::piece::PieceState;
use super::thread::{Thread, Wait};
use super::vm::{Engine, Lineage, Vm};
use crate::scene::{Error, Result};

/// What happens to a thread after an instruction.
pub enum Flow {
    Continue,
    Suspend(Wait),
    End,
}

impl Vm {
    /// Executes a thread's next instruction. The thread has been taken out of `slot` while it runs.
    pub(super) fn execute(&mut self, slot: usize, thread: &mut Thread) -> Result<Flow> {
        let Instruction { opcode, operands: [first, second], length } = match self.script.code.get(thread.pc..) {
            Some([word, following @ ..]) => Instruction::decode(*word, following)?,
            // Some real scripts lack their last return.
            Some([]) => return Ok(Flow::End),
            None => return Err(Error::malformed("it starts outside the code")),
        };
        thread.pc += length;

        match opcode {
            Opcode::Piece(operation) => return Ok(self.animate(operation, to_index(first), to_index(second), thread)),
            Opcode::Binary(operation) => {
                let b = thread.pop();
                let a = thread.pop();
                thread.push(evaluate(operation, a, b, self.engine))?;
            }
            Opcode::Sleep => {
                let milliseconds = thread.pop();
                return Ok(Flow::Suspend(Wait::Ticks(milliseconds.saturating_mul(TICKS_PER_SECOND) / 1000)));
            }
            Opcode::PushConstant => thread.push(first)?,
            Opcode::PushLocal => {
                let value = *thread.stack_slot(to_index(first))?;
                thread.push(value)?;
            }
            Opcode::PushStatic => thread.push(self.statics.get(to_index(first)).copied().unwrap_or(0))?,
            Opcode::NewLocal => {
                thread.grow_stack()?;
            }
            Opcode::PopLocal => {
                let value = thread.pop();
                *thread.stack_slot(to_index(first))? = value;
            }
            Opcode::PopStatic => {
                let value = thread.pop();
                if let Some(variable) = self.statics.get_mut(to_index(first)) {
                    *variable = value;
                }
            }
            Opcode::BitNot => {
                let value = thread.pop();
                thread.push(!value)?;
            }
            Opcode::LogicalNot => {
                let value = thread.pop();
                thread.push((value == 0).into())?;
            }
            Opcode::Rand => {
                let max = i64::from(thread.pop());
                let min = i64::from(thread.pop());
                let choices = (max - min + 1).max(1) as u64;
                thread.push((min + (self.random.next_u64() % choices) as i64) as i32)?;
            }
            Opcode::GetValue => {
                let id = thread.pop();
                thread.push(self.values.get(id, 0, 0, self.engine))?;
            }
            Opcode::GetWithArguments => {
                // There are four arguments, but no value that we answer uses the last two.
                thread.pop();
                thread.pop();
                let b = thread.pop();
                let a = thread.pop();
                let id = thread.pop();
                thread.push(self.values.get(id, a, b, self.engine))?;
            }
            Opcode::SetValue => {
                let value = thread.pop();
                let id = thread.pop();
                self.values.set(id, value);
            }
            Opcode::StartScript => {
                self.start_script(slot, thread, first, second)?;
            }
            Opcode::CallScript => return self.start_script(slot, thread, first, second),
            Opcode::Jump => self.jump(thread, first)?,
            Opcode::JumpIfZero => {
                if thread.pop() == 0 {
                    self.jump(thread, first)?;
                }
            }
            Opcode::Return => return Ok(Flow::End),
            Opcode::Signal => {
                let mask = thread.pop();
                self.signal(mask);
                if thread.signal_mask & mask != 0 {
                    return Ok(Flow::End);
                }
            }
            Opcode::SetSignalMask => thread.signal_mask = thread.pop(),
            Opcode::Ignored { pops, pushes_zero } => ignore(thread, pops, pushes_zero)?,
            Opcode::IgnoredWithCount { pushes_zero } => ignore(thread, second, pushes_zero)?,
        }
        Ok(Flow::Continue)
    }

    fn jump(&self, thread: &mut Thread, target: i32) -> Result<()> {
        let length = self.script.code.len();
        if to_index(target) > length {
            return Err(Error::malformed(format!(
                "a jump to word {target} leads outside the code, which has {length}"
            )));
        }
        thread.pc = to_index(target);
        Ok(())
    }

    /// Executes an instruction on a piece. If the piece or the axis does not exist, it only pops its arguments.
    fn animate(&mut self, operation: PieceOp, piece: usize, axis: usize, thread: &mut Thread) -> Flow {
        let exists = piece < self.pieces.len() && axis < 3;
        let mut dummy = PieceState::default();
        let (state, axis) = if exists { (&mut self.pieces[piece], axis) } else { (&mut dummy, 0) };
        let translation = &mut state.translations[axis];
        let rotation = &mut state.rotations[axis];
        match operation {
            PieceOp::Move => {
                let target = thread.pop();
                let speed = thread.pop();
                translation.move_to(target, speed);
            }
            PieceOp::Turn => {
                let target = thread.pop();
                let speed = thread.pop();
                rotation.turn_to(target, speed);
            }
            PieceOp::Spin => {
                let speed = thread.pop();
                let acceleration = thread.pop();
                rotation.spin(speed, acceleration);
            }
            PieceOp::StopSpin => rotation.spin(0, thread.pop().saturating_neg()),
            PieceOp::MoveNow => translation.set(thread.pop()),
            PieceOp::TurnNow => rotation.set(thread.pop()),
            PieceOp::Show => state.is_shown = Some(true),
            PieceOp::Hide => state.is_shown = Some(false),
            PieceOp::Cache => state.dont_cache = false,
            PieceOp::DontCache => state.dont_cache = true,
            PieceOp::Shade => state.dont_shade = false,
            PieceOp::DontShade => state.dont_shade = true,
            PieceOp::WaitForTurn if exists => return Flow::Suspend(Wait::Turn { piece, axis }),
            PieceOp::WaitForMove if exists => return Flow::Suspend(Wait::Move { piece, axis }),
            PieceOp::WaitForTurn | PieceOp::WaitForMove => {}
        }
        Flow::Continue
    }

    /// Starts a function in a new thread, and returns what the caller must do if it is to wait for the function's end.
    fn start_script(
        &mut self,
        caller_slot: usize,
        caller: &mut Thread,
        function: i32,
        argument_count: i32,
    ) -> Result<Flow> {
        let arguments = caller.pop_many(argument_count)?;
        let Some(callee) = self.script.functions.get(to_index(function)) else {
            return Err(Error::malformed(format!("it calls function {function}, which the script lacks")));
        };
        // Spring passes these calls to the game's Lua code.
        if callee.name.starts_with("lua_") {
            return Ok(Flow::Continue);
        }
        let lineage = caller.lineage.min(Lineage::Descendant);
        let thread = Thread::new(to_index(function), callee.entry, arguments, caller.signal_mask, lineage);
        let wait = self.add_thread(thread, Some(caller_slot)).map_or(Wait::Forever, |slot| Wait::Return { slot });
        Ok(Flow::Suspend(wait))
    }
}

fn ignore(thread: &mut Thread, pops: i32, pushes_zero: bool) -> Result<()> {
    thread.pop_many(pops)?;
    if pushes_zero {
        thread.push(0)?;
    }
    Ok(())
}

fn evaluate(operation: BinaryOp, a: i32, b: i32, engine: Engine) -> i32 {
    match operation {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Subtract => a.wrapping_sub(b),
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide => a.checked_div(b).unwrap_or(0),
        BinaryOp::Remainder => a.checked_rem(b).unwrap_or(0),
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::Xor if engine == Engine::Spring => ((a != 0) != (b != 0)).into(),
        BinaryOp::BitXor | BinaryOp::Xor => a ^ b,
        BinaryOp::Less => (a < b).into(),
        BinaryOp::LessOrEqual => (a <= b).into(),
        BinaryOp::Greater => (a > b).into(),
        BinaryOp::GreaterOrEqual => (a >= b).into(),
        BinaryOp::Equal => (a == b).into(),
        BinaryOp::NotEqual => (a != b).into(),
        BinaryOp::LogicalAnd => (a != 0 && b != 0).into(),
        BinaryOp::LogicalOr => (a != 0 || b != 0).into(),
    }
}
