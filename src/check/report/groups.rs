//! Groups failures by their causes, so that 200 with one cause read as one.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Results;
use crate::check::Case;
use crate::scene::words::counted;

/// The failures that have one change as a cause.
pub struct Group<'a> {
    pub change: &'a str,
    pub cases: Vec<&'a Case>,
}

impl Group<'_> {
    /// Returns a line such as ``200 pictures: `grass.png` changed``.
    pub fn describe(&self) -> String {
        format!("{}: {}", counted(self.cases.len(), "picture"), self.change)
    }
}

impl<'a> Results<'a> {
    /// Returns the changes that caused more than one failure, with the most failures first.
    pub fn groups(&self) -> Vec<Group<'a>> {
        let mut by_change = BTreeMap::<&str, Vec<&Case>>::new();
        for case in self.failures() {
            for change in case.changes() {
                by_change.entry(change).or_default().push(case);
            }
        }
        let mut groups = Vec::from_iter(by_change.into_iter().map(|(change, cases)| Group { change, cases }));
        groups.retain(|group| group.cases.len() > 1);
        groups.sort_by_key(|group| Reverse(group.cases.len()));
        groups
    }

    /// Returns the failures in the order in which to use limited room: the worst of each cause, then the next, and so on.
    pub fn failures_by_turns(&self) -> Vec<&'a Case> {
        let mut seen = BTreeMap::<&[String], usize>::new();
        let mut turn_of = |case: &'a Case| match case.changes() {
            [] => 0,
            changes => *seen.entry(changes).and_modify(|turn| *turn += 1).or_default(),
        };
        let mut failures = Vec::from_iter(self.failures().map(|case| (turn_of(case), case)));
        failures.sort_by_key(|&(turn, _)| turn);
        failures.into_iter().map(|(_, case)| case).collect()
    }
}
