//! The parts that every object consists of, and the functions that animate them.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::damping::Damping;
use super::formula::Formula;
use super::static_object::StaticObject;

/// One `[Object]` section of an .animated file, or a whole static object.
#[derive(Clone, Debug)]
pub struct ObjectPart {
    /// The meshes that the state function chooses among. One that is unnamed, missing or itself animated is `None`.
    pub states: Vec<Option<Arc<StaticObject>>>,
    pub position: DVec3,
    /// The part's functions, or `None` if it has none.
    pub animation: Option<Arc<Animation>>,
}

impl ObjectPart {
    pub fn from_static(object: Arc<StaticObject>) -> Self {
        Self { states: vec![Some(object)], position: DVec3::ZERO, animation: None }
    }

    /// Returns the meshes of all states.
    pub fn objects(&self) -> impl Iterator<Item = &StaticObject> {
        self.states.iter().filter_map(Option::as_deref)
    }

    pub fn functions(&self) -> &[Function] {
        self.animation.as_ref().map_or(&[], |animation| &animation.functions)
    }

    /// Estimates the work of placing the part once, to be counted against the limit on loading.
    pub fn load_cost(&self) -> usize {
        let instructions: usize = self.functions().iter().map(|function| function.formula.instruction_count()).sum();
        size_of_val(self.states.as_slice()) + instructions
    }
}

/// The functions of a part.
#[derive(Debug)]
pub struct Animation {
    /// The functions in the order of evaluation, which is that of [`Channel`]'s variants.
    pub functions: Vec<Function>,
    /// The `RefreshRate`: the minimum time between updates.
    pub refresh_seconds: f64,
}

/// A formula, and the property of a part that it drives.
#[derive(Debug)]
pub struct Function {
    pub channel: Channel,
    pub formula: Formula,
}

/// A property of a part that a function can drive.
#[derive(Clone, Copy, Debug)]
pub enum Channel {
    State,
    Translate {
        direction: DVec3,
    },
    Rotate {
        /// A unit vector, or zero for a rotation that does nothing.
        axis: DVec3,
        damping: Option<Damping>,
    },
    Scale {
        axis: usize,
    },
    TextureShift {
        direction: DVec2,
    },
}

impl Channel {
    pub fn is_damped(self) -> bool {
        matches!(self, Self::Rotate { damping: Some(_), .. })
    }
}

impl Animation {
    /// Returns whether an update depends on earlier ones, so that every step up to a time must be simulated.
    pub fn is_stateful(&self) -> bool {
        self.refresh_seconds > 0.0
            || self.functions.iter().any(|function| function.channel.is_damped() || function.formula.is_stateful())
    }

    /// Returns whether any function drives a matching channel.
    pub fn drives(&self, matches: impl Fn(Channel) -> bool) -> bool {
        self.functions.iter().any(|function| matches(function.channel))
    }

    /// Returns, for u and v, whether a function shifts the texture along that axis.
    pub fn shifted_texture_axes(&self) -> [bool; 2] {
        std::array::from_fn(|axis| {
            self.drives(|channel| matches!(channel, Channel::TextureShift { direction } if direction[axis] != 0.0))
        })
    }
}
