//! Which sections of a model are shown. A section's id is 100 times its group, plus its variant.

use std::collections::{BTreeMap, BTreeSet};

use crate::formats::wow::m2::WRATH;
use crate::formats::wow::m2::document::Document;
use crate::formats::wow::m2::rules::{CREATURE_VARIANTS, DEFAULT_VARIANTS, TABLE_SKIN};
use crate::formats::wow::m2::skin_profile::SkinProfile;
use crate::scene::{Rule, RuleSwitches};

pub const HAIR_GROUP: u16 = 0;
const EARS: u16 = 7;
const GLOWING_EYES: u16 = 17;
const HEAD: u16 = 32;
const PIERCINGS: u16 = 35;
/// No section has this variant.
const NO_VARIANT: u32 = 100;

/// The one variant that is shown of each group that has a choice. Other groups are shown whole.
pub struct Geosets(BTreeMap<u16, Choice>);

struct Choice {
    variant: u32,
    rule: &'static Rule,
}

impl Geosets {
    pub fn new(document: &Document, profile: &SkinProfile, is_character: bool, switches: &RuleSwitches) -> Self {
        let mut groups = BTreeMap::<u16, BTreeSet<u32>>::new();
        for section in profile.sections.iter().filter(|section| section.id != 0) {
            groups.entry(section.id / 100).or_default().insert((section.id % 100).into());
        }
        let choose = |(group, variants): (u16, BTreeSet<u32>)| {
            let choice = if is_character {
                Choice { variant: bare_variant(group)?, rule: &DEFAULT_VARIANTS }
            } else {
                // Older files with several variants are posed figures, which wear them all.
                let has_alternatives = document.version > WRATH && group != HAIR_GROUP && group != HEAD;
                let first = variants.iter().copied().find(|&variant| variant > 0);
                Choice { variant: first.filter(|_| has_alternatives && variants.len() > 1)?, rule: &CREATURE_VARIANTS }
            };
            switches.is_on(choice.rule).then_some((group, choice))
        };
        Self(groups.into_iter().filter_map(choose).collect())
    }

    /// Shows another variant of a character's group.
    pub fn replace(&mut self, group: u16, variant: u32, rule: &'static Rule) {
        if let Some(choice) = self.0.get_mut(&group) {
            *choice = Choice { variant, rule };
        }
    }

    /// Shows the variants that a display gives, unless it gives none.
    pub fn use_display(&mut self, digits: u32) {
        if digits != 0 {
            let choice = |group: u16| Choice { variant: digits >> (4 * (group - 1)) & 0xF, rule: &TABLE_SKIN };
            self.0.extend((1..=8).map(|group| (group, choice(group))));
        }
    }

    /// Returns the rule that hides the sections with this id, or `None` if they are shown.
    pub fn hidden_by(&self, id: u16) -> Option<&'static Rule> {
        let choice = self.0.get(&(id / 100)).filter(|_| id != 0)?;
        (choice.variant != u32::from(id % 100)).then_some(choice.rule)
    }
}

/// Returns the variant that a character with no equipment shows of a group, or `None` if it shows them all.
fn bare_variant(group: u16) -> Option<u32> {
    match group {
        // The first variant of the ears is the one for under a helmet.
        EARS => Some(2),
        GLOWING_EYES | PIERCINGS => Some(NO_VARIANT),
        // These are the neck and the face.
        HEAD => None,
        _ => Some(1),
    }
}
