//! The function language of animated objects, compiled to steps on a stack.

mod infix;
mod operations;
mod rpn;
pub mod variables;

use crate::common::random::Random;
use crate::scene::Result;
use operations::Operation;
use variables::{Moment, Variable};

#[derive(Clone, Copy, Debug)]
enum Step {
    Number(f64),
    Read(Variable),
    /// Takes the index from the stack.
    ReadIndexed(Variable),
    Apply(&'static Operation),
    /// From the first of two numbers up to the second. With a seed, it is always the same.
    Random {
        is_whole: bool,
        seed: Option<u64>,
    },
    Duplicate,
    Swap,
}

/// It leaves exactly one value.
#[derive(Clone, Debug)]
pub struct Formula(Vec<Step>);

impl Formula {
    pub fn infix(text: &str) -> Result<Self> {
        infix::compile(text).map(Self)
    }

    pub fn rpn(text: &str) -> Result<Self> {
        rpn::compile(text).map(Self)
    }

    pub fn steps(&self) -> usize {
        self.0.len()
    }

    /// Each variable that it reads, with the index if that is a plain number.
    pub fn reads(&self) -> impl Iterator<Item = (Variable, Option<f64>)> {
        self.0.iter().enumerate().filter_map(|(at, step)| {
            match (step, at.checked_sub(1).map(|before| self.0[before])) {
                (&Step::ReadIndexed(variable), Some(Step::Number(index))) => Some((variable, Some(index))),
                (&(Step::Read(variable) | Step::ReadIndexed(variable)), _) => Some((variable, None)),
                _ => None,
            }
        })
    }

    /// Whether its result depends on earlier updates.
    pub fn has_memory(&self) -> bool {
        self.reads().any(|(variable, _)| variable.has_memory())
            || self.0.iter().any(|step| matches!(step, Step::Random { seed: None, .. }))
    }

    /// `stack` is scratch memory.
    pub fn evaluate(&self, moment: &Moment<'_>, random: &mut Random, stack: &mut Vec<f64>) -> f64 {
        stack.clear();
        for &step in &self.0 {
            let top = stack.len();
            let (taken, value) = match step {
                Step::Number(number) => (0, number),
                Step::Read(variable) => (0, moment.read(variable, None)),
                Step::ReadIndexed(variable) => (1, moment.read(variable, Some(stack[top - 1]))),
                Step::Apply(operation) => (operation.arity, (operation.apply)(&stack[top - operation.arity..])),
                Step::Random { is_whole, seed } => {
                    let bits = seed.map_or_else(|| random.next_u64(), |seed| Random(seed ^ moment.seed).next_u64());
                    let value =
                        stack[top - 2] + (stack[top - 1] - stack[top - 2]) * (bits >> 11) as f64 / (1u64 << 53) as f64;
                    (2, if is_whole { value.floor() } else { value })
                }
                Step::Duplicate => (0, stack[top - 1]),
                Step::Swap => {
                    stack.swap(top - 2, top - 1);
                    continue;
                }
            };
            stack.truncate(top - taken);
            stack.push(value);
        }
        stack.pop().unwrap_or(0.0)
    }
}
