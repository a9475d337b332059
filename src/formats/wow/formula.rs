//! Writes a pixel shader as a formula, from which its combiner program follows.

use std::ops::{Add, Mul};

use crate::scene::{Combiner, CombinerOp, CombinerProgram};

/// A colour with alpha. Each step of its computation is clamped to `0..=1`.
#[derive(Clone, Debug)]
pub struct Formula(Vec<CombinerOp>);

/// Returns the texel of a stage.
pub fn t(stage: u8) -> Formula {
    Formula(vec![CombinerOp::Texel(stage)])
}

/// Returns the alpha of a stage's texel, in all channels.
pub fn a(stage: u8) -> Formula {
    Formula(vec![CombinerOp::Alpha(stage)])
}

pub fn constant(value: f32) -> Formula {
    Formula(vec![CombinerOp::Constant((value * 255.0).round() as u8)])
}

/// Returns `from * (1 - share) + to * share`.
pub fn mix(from: Formula, to: Formula, share: Formula) -> Formula {
    Formula([from.0, to.0, share.0].concat()).then(CombinerOp::Mix)
}

impl Formula {
    fn then(mut self, op: CombinerOp) -> Self {
        self.0.push(op);
        self
    }

    fn join(self, other: Self, op: CombinerOp) -> Self {
        Self([self.0, other.0].concat()).then(op)
    }

    /// Multiplies it by the draw's tint, which includes the light.
    pub fn lit(self) -> Self {
        self.then(CombinerOp::MultiplyTint)
    }

    pub fn doubled(self) -> Self {
        self.then(CombinerOp::Double)
    }

    pub fn one_minus(self) -> Self {
        self.then(CombinerOp::OneMinus)
    }

    pub fn luma(self) -> Self {
        self.then(CombinerOp::Luma)
    }

    pub fn with_alpha_of(self, other: Self) -> Self {
        self.join(other, CombinerOp::WithAlpha)
    }

    pub fn into_combiner(self) -> Combiner {
        Combiner::Program(CombinerProgram { ops: self.0.into(), weights: Vec::new() })
    }
}

impl Add for Formula {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.join(other, CombinerOp::Add)
    }
}

impl Mul for Formula {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.join(other, CombinerOp::Multiply)
    }
}
