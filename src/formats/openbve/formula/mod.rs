//! The function language of animated objects, compiled to instructions for a stack machine.

mod infix;
pub mod inputs;
mod operations;
pub mod overrides;
mod rpn;
mod variables;

use std::fmt;

use self::inputs::FormulaInputs;
use self::operations::Operation;
use self::variables::Variable;
use crate::common::random::Random;
use crate::scene::{Result, limits};

/// One operation of the stack machine.
#[derive(Clone, Copy, Debug)]
enum Instruction {
    Constant(f64),
    Load(Variable),
    /// Pops an index, and pushes that element of the variable.
    LoadIndexed(Variable),
    Apply(&'static Operation),
    /// Pops a minimum and a maximum, and pushes a random number between them.
    Random {
        is_integer: bool,
        /// A seed that makes the result the same in every update.
        fixed_seed: Option<u64>,
    },
    Duplicate,
    Swap,
}

/// A compiled formula. Its instructions never underflow the stack, and leave exactly one value on it.
#[derive(Clone, Debug)]
pub struct Formula(Vec<Instruction>);

/// A variable that a formula reads. It prints as it would be written, such as `pluginState[3]`.
pub struct VariableUse {
    pub variable: Variable,
    /// The index, if there is one and it is a constant.
    index: Option<f64>,
}

impl fmt::Display for VariableUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.index {
            Some(index) => write!(f, "{}[{index}]", self.variable.name),
            None => f.write_str(self.variable.name),
        }
    }
}

impl Formula {
    pub fn from_infix(text: &str) -> Result<Self> {
        limits::FORMULA_BYTES.check(text.len())?;
        infix::compile(text).map(Self)
    }

    pub fn from_rpn(text: &str) -> Result<Self> {
        limits::FORMULA_BYTES.check(text.len())?;
        rpn::compile(text).map(Self)
    }

    pub fn instruction_count(&self) -> usize {
        self.0.len()
    }

    /// Returns every read of a variable.
    pub fn variables(&self) -> impl Iterator<Item = VariableUse> {
        self.0.iter().enumerate().filter_map(|(position, instruction)| {
            match (*instruction, self.0[..position].last()) {
                (Instruction::LoadIndexed(variable), Some(&Instruction::Constant(index))) => {
                    Some(VariableUse { variable, index: Some(index) })
                }
                (Instruction::Load(variable) | Instruction::LoadIndexed(variable), _) => {
                    Some(VariableUse { variable, index: None })
                }
                _ => None,
            }
        })
    }

    /// Returns whether the result depends on earlier updates.
    pub fn is_stateful(&self) -> bool {
        self.variables().any(|used| used.variable.is_stateful())
            || self.0.iter().any(|instruction| matches!(instruction, Instruction::Random { fixed_seed: None, .. }))
    }

    /// Evaluates the formula, using `stack` as scratch memory.
    pub fn evaluate(&self, inputs: &FormulaInputs<'_>, random: &mut Random, stack: &mut Vec<f64>) -> f64 {
        stack.clear();
        for &instruction in &self.0 {
            let depth = stack.len();
            let (popped, result) = match instruction {
                Instruction::Constant(number) => (0, number),
                Instruction::Load(variable) => (0, inputs.read(variable, None)),
                Instruction::LoadIndexed(variable) => (1, inputs.read(variable, Some(stack[depth - 1]))),
                Instruction::Apply(operation) => {
                    (operation.arity, (operation.apply)(&stack[depth - operation.arity..]))
                }
                Instruction::Random { is_integer, fixed_seed } => {
                    let bits = match fixed_seed {
                        Some(seed) => Random(seed ^ inputs.seed).next_u64(),
                        None => random.next_u64(),
                    };
                    let number = uniform(stack[depth - 2], stack[depth - 1], bits);
                    (2, if is_integer { number.floor() } else { number })
                }
                Instruction::Duplicate => (0, stack[depth - 1]),
                Instruction::Swap => {
                    stack.swap(depth - 2, depth - 1);
                    continue;
                }
            };
            stack.truncate(depth - popped);
            stack.push(result);
        }
        stack.pop().unwrap_or(0.0)
    }
}

/// Maps random bits to a number in `min..max`.
fn uniform(min: f64, max: f64, bits: u64) -> f64 {
    min + (max - min) * (bits >> 11) as f64 / (1u64 << 53) as f64
}
