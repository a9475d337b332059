//! What every object is made of: parts, each with its states and the functions that move it.

use std::sync::Arc;

use glam::DVec3;

use super::damping::Damping;
use super::formula::Formula;
use super::groups::Prepared;

#[derive(Clone, Debug)]
pub struct Part {
    /// One that is empty, missing or itself animated shows nothing.
    pub states: Vec<Option<Arc<Prepared>>>,
    pub position: DVec3,
    /// `None` if it has no function.
    pub motion: Option<Arc<Motion>>,
}

impl Part {
    pub fn fixed(mesh: Arc<Prepared>, position: DVec3) -> Self {
        Self { states: vec![Some(mesh)], position, motion: None }
    }

    /// Roughly the work of placing it once.
    pub fn weight(&self) -> usize {
        let functions = self.motion.iter().flat_map(|motion| &motion.functions);
        size_of_val(&*self.states) + functions.map(|(_, formula)| formula.steps()).sum::<usize>()
    }
}

/// What a function does with its result. They are evaluated in this order.
#[derive(Clone, Copy, Debug)]
pub enum Effect {
    State,
    Translate(DVec3),
    Rotate(DVec3, Option<Damping>),
    Scale(usize),
    /// Only x and y count.
    ShiftTexture(DVec3),
}

#[derive(Debug)]
pub struct Motion {
    pub functions: Vec<(Effect, Formula)>,
    pub refresh_seconds: f64,
}
