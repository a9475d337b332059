//! The values that the user gives to variables with `bve.var.NAME`.

use std::collections::BTreeMap;

use super::variables::Variable;
use crate::common::spelling;
use crate::formats::openbve::number::parse_strict;
use crate::scene::{Error, Result};

/// A value that changes linearly during the clip. A constant has the same value at both ends.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub start: f64,
    pub end: f64,
}

/// One `bve.var.NAME` setting.
#[derive(Clone, Copy, Debug)]
pub struct VariableOverride {
    target: Target,
    sweep: Sweep,
}

/// The variable, or element of one, that a setting names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Target {
    name: &'static str,
    /// The one element that is set, or `None` for all of them.
    index: Option<i64>,
}

impl VariableOverride {
    /// Parses a name such as `leftDoors` or `pluginState[3]`, and a value such as `0.5` or `0..1`.
    pub fn parse(name: &str, value: &str) -> Result<Self> {
        let (name, index) = match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
            Some((name, index)) => (name, Some(index)),
            None => (name, None),
        };
        let Some(variable) = Variable::by_name(name) else {
            return Err(spelling::unknown("variable", name, Variable::all().map(|variable| variable.name)));
        };

        let (start, end) = value.split_once("..").unwrap_or((value, value));
        let (Some(start), Some(end)) = (parse_strict(start), parse_strict(end)) else {
            return Err(Error::invalid_option(format!("{name} needs a number, or two to sweep between, as in 0..1")));
        };

        let parse_index = |text: &str| match text.trim().parse() {
            Ok(index) if variable.accepts_index_count(1) => Ok(index),
            _ => Err(Error::invalid_option(format!("{name} has no index {text}"))),
        };
        let target = Target { name: variable.name, index: index.map(parse_index).transpose()? };
        Ok(Self { target, sweep: Sweep { start, end } })
    }
}

/// All variables that the user has set.
#[derive(Clone, Debug, Default)]
pub struct VariableOverrides(BTreeMap<Target, Sweep>);

impl VariableOverrides {
    pub fn new(overrides: impl Iterator<Item = VariableOverride>) -> Self {
        Self(overrides.map(|VariableOverride { target, sweep }| (target, sweep)).collect())
    }

    /// Returns whether any variable changes during the clip.
    pub fn any_sweeps(&self) -> bool {
        self.0.values().any(|sweep| sweep.start != sweep.end)
    }

    /// Returns the value given for this element of a variable, or else for the whole variable.
    pub fn get(&self, name: &'static str, index: Option<i64>) -> Option<Sweep> {
        self.0.get(&Target { name, index }).or_else(|| self.0.get(&Target { name, index: None })).copied()
    }
}
