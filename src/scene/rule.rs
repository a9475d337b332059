//! Named draw rules, and the switches that turn them off.

use std::collections::BTreeSet;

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
}

impl RuleSwitches {
    /// Returns switches in which the rules with these ids are off.
    pub fn without(ids: impl IntoIterator<Item = String>) -> Self {
        Self { disabled: ids.into_iter().collect() }
    }

    /// Turns these rules off as well.
    pub fn also_without(mut self, rules: &[&Rule]) -> Self {
        self.disabled.extend(rules.iter().map(|rule| rule.id.to_owned()));
        self
    }

    pub fn is_on(&self, rule: &Rule) -> bool {
        !self.disabled.contains(rule.id)
    }
}

/// Declares a format's rules as statics, and `ALL`, the list of them.
macro_rules! declare_rules {
    ($($name:ident = $id:literal, $evidence:ident, $summary:literal, naive: $naive:literal;)*) => {
        $(
            pub static $name: $crate::scene::Rule =
                $crate::scene::Rule { id: $id, summary: $summary, evidence: $crate::scene::Evidence::$evidence, naive: $naive };
        )*
        pub const ALL: &[&$crate::scene::Rule] = &[$(&$name),*];
    };
}
pub(crate) use declare_rules;
