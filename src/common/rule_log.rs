//! The record of which rules affected a draw.

use crate::scene::{Provenance, Rule, RuleSwitches};

/// Checks whether rules are on, and records each one that is applied: once, in the order of first use.
///
/// A format keeps one log while it builds a draw, and then turns it into the draw's [`Provenance`].
#[derive(Clone, Debug)]
pub struct RuleLog<'a> {
    switches: &'a RuleSwitches,
    applied: Vec<&'static Rule>,
}

impl<'a> RuleLog<'a> {
    pub fn new(switches: &'a RuleSwitches) -> Self {
        Self { switches, applied: Vec::new() }
    }

    /// Returns whether a rule is on, without recording it.
    pub fn is_on(&self, rule: &Rule) -> bool {
        self.switches.is_on(rule)
    }

    /// Returns whether a rule is on, and records it if so.
    pub fn apply(&mut self, rule: &'static Rule) -> bool {
        self.apply_if(rule, true)
    }

    /// Returns whether `condition` holds and the rule is on, and records the rule if so.
    #[must_use]
    pub fn apply_if(&mut self, rule: &'static Rule, condition: bool) -> bool {
        let applies = condition && self.is_on(rule);
        if applies {
            self.record(rule);
        }
        applies
    }

    /// Records a rule if `condition` holds and the rule is on. It is for rules that take effect elsewhere.
    pub fn record_if(&mut self, rule: &'static Rule, condition: bool) {
        let _ = self.apply_if(rule, condition);
    }

    /// Records a rule that is already known to have been applied.
    pub fn record(&mut self, rule: &'static Rule) {
        if !self.applied.iter().any(|known| known.id == rule.id) {
            self.applied.push(rule);
        }
    }

    /// Records rules that were applied earlier, such as while the model was loaded.
    pub fn record_all(&mut self, rules: &[&'static Rule]) {
        for rule in rules {
            self.record(rule);
        }
    }

    /// Returns the recorded rules, to be kept for a later log.
    pub fn into_rules(self) -> Vec<&'static Rule> {
        self.applied
    }

    /// Makes a draw's provenance. `cull_rule` is the rule that chose its culling, and is left out if it is off.
    pub fn into_provenance(self, part: String, material: String, cull_rule: Option<&'static Rule>) -> Provenance {
        let cull_rule = cull_rule.filter(|rule| self.is_on(rule));
        Provenance { part, material, rules: self.applied, cull_rule }
    }
}
