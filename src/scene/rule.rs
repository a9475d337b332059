//! Named draw rules, and the switches that turn them off.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// A draw rule: one visible decision that a format makes.
#[derive(Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Rule {
    /// The stable identifier, such as `ta.missing-texture-fill`.
    pub id: &'static str,
    /// What the rule does, in a sentence.
    pub summary: &'static str,
    /// How the rule was verified.
    pub evidence: Evidence,
    /// What a general viewer does instead, and so what turning the rule off does.
    pub naive: &'static str,
    /// A hash of the id, which picks its bit in [`RuleSwitches::consulted`].
    #[serde(skip)]
    pub(crate) hash: usize,
}

impl Rule {
    pub(crate) const fn hash_of(id: &str) -> usize {
        let mut hash = 0usize;
        let mut index = 0;
        while index < id.len() {
            hash = hash.wrapping_mul(31).wrapping_add(id.as_bytes()[index] as usize);
            index += 1;
        }
        hash
    }
}

/// How a rule was verified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Evidence {
    /// It was checked against output of the format's own program.
    Program,
    /// It was checked against output of another program that reads the format.
    Peer,
    /// It comes from documents only.
    Documents,
}

impl Evidence {
    /// Returns the phrase that the manual uses for it.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Program => "checked against the real program",
            Self::Peer => "checked against a peer",
            Self::Documents => "from documents only",
        }
    }
}

/// The set of rules that are on. All are, unless they were turned off.
#[derive(Clone, Debug, Default)]
pub struct RuleSwitches {
    disabled: BTreeSet<String>,
    /// A Bloom filter of the rules that this or any clone was asked about. It needs no lock, since faces ask often.
    consulted: Arc<[AtomicU64; 32]>,
}

impl RuleSwitches {
    /// Returns switches in which the rules with these ids are off.
    pub fn without(ids: impl IntoIterator<Item = String>) -> Self {
        Self { disabled: ids.into_iter().collect(), ..Self::default() }
    }

    /// Turns these rules off as well.
    pub fn also_without(mut self, rules: &[&Rule]) -> Self {
        self.disabled.extend(rules.iter().map(|rule| rule.id.to_owned()));
        self
    }

    pub fn is_on(&self, rule: &Rule) -> bool {
        if !self.was_consulted(rule) {
            self.word_of(rule).fetch_or(1 << (rule.hash % 64), Ordering::Relaxed);
        }
        !self.disabled.contains(rule.id)
    }

    /// Returns whether [`RuleSwitches::is_on`] was called for a rule. It is now and then true although it was not.
    pub fn was_consulted(&self, rule: &Rule) -> bool {
        self.word_of(rule).load(Ordering::Relaxed) & 1 << (rule.hash % 64) != 0
    }

    fn word_of(&self, rule: &Rule) -> &AtomicU64 {
        &self.consulted[rule.hash / 64 % self.consulted.len()]
    }
}

/// Declares a format's rules as statics, and `ALL`, the list of them.
macro_rules! declare_rules {
    ($($name:ident = $id:literal, $evidence:ident, $summary:literal, naive: $naive:literal;)*) => {
        $(
            pub static $name: $crate::scene::Rule = $crate::scene::Rule {
                id: $id,
                summary: $summary,
                evidence: $crate::scene::Evidence::$evidence,
                naive: $naive,
                hash: $crate::scene::Rule::hash_of($id),
            };
        )*
        pub const ALL: &[&$crate::scene::Rule] = &[$(&$name),*];
    };
}
pub(crate) use declare_rules;
