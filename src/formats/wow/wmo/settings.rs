//! The settings of the WMO format.

use std::ops::RangeInclusive;

use super::profile::Profile;
use crate::formats::wow::files::{LISTFILE, PRODUCT};
use crate::formats::{AnySetting, Setting, Settings};

pub const ALL: &[&dyn AnySetting] =
    &[&PROFILE, &PORTALS, &GROUPS, &DOODADS, &LIQUIDS, &FOG, &NIGHT_GLOW, &LISTFILE, &PRODUCT];

const PROFILE: Setting<Option<Profile>> = Setting::choice(
    "wow.profile",
    &[
        ("auto", None),
        ("classic", Some(Profile::Classic)),
        ("wrath", Some(Profile::Wrath)),
        ("modern", Some(Profile::Modern)),
    ],
    "Which game version's lighting to use for WMO buildings: `classic` is the original, `wrath` Wrath of the Lich \
     King, and `modern` the later ones. `auto` guesses from how the building refers to its files, its lighting \
     flags and the brightness of its vertex colours",
);
const PORTALS: Setting<bool> = Setting::on_by_default(
    "wow.portals",
    "Whether to leave out the groups (rooms and other sections) of a building that the camera cannot see through \
     its portals (doorways and windows). With `off`, every group is drawn",
);
const GROUPS: Setting<Option<GroupSelection>> = Setting::custom(
    "wow.groups",
    "N,N-M,!N",
    GroupSelection::parse,
    "The groups (rooms and other sections) of a building to show, by number or range. A ! before one hides it \
     instead",
);
const DOODADS: Setting<Option<DoodadChoice>> = Setting::custom(
    "wow.doodads",
    "0|SET|none",
    DoodadChoice::parse,
    "A set of doodads (furniture and other props) to show in addition to set 0, by number or name. `0` shows only \
     set 0, and `none` no doodads",
);
const LIQUIDS: Setting<bool> = Setting::on_by_default("wow.liquids", "Whether water and lava are drawn");
const FOG: Setting<bool> = Setting::off_by_default("wow.fog", "Whether a camera indoors sees the building's fog");
const NIGHT_GLOW: Setting<bool> =
    Setting::off_by_default("wow.night-glow", "Whether windows glow, as they do at night");

/// The values of the format's settings.
pub struct WmoSettings {
    /// The profile, or `None` to guess it.
    pub profile: Option<Profile>,
    pub portals: bool,
    /// The groups to show, or `None` for all.
    pub groups: Option<GroupSelection>,
    pub doodads: DoodadChoice,
    pub liquids: bool,
    pub fog: bool,
    pub night_glow: bool,
}

impl WmoSettings {
    pub fn new(settings: &Settings) -> Self {
        Self {
            profile: settings.get(&PROFILE),
            portals: settings.get(&PORTALS),
            groups: settings.get(&GROUPS),
            doodads: settings.get(&DOODADS).unwrap_or(DoodadChoice::DefaultSet),
            liquids: settings.get(&LIQUIDS),
            fog: settings.get(&FOG),
            night_glow: settings.get(&NIGHT_GLOW),
        }
    }
}

/// The value of `wow.doodads`.
#[derive(Clone, Debug)]
pub enum DoodadChoice {
    None,
    /// Only set 0 is shown.
    DefaultSet,
    /// Set 0 is shown, and also the set with this number or name.
    Extra(String),
}

impl DoodadChoice {
    fn parse(text: &str) -> Option<Self> {
        match text {
            "" => None,
            "none" => Some(Self::None),
            set => Some(Self::Extra(set.to_owned())),
        }
    }
}

/// The value of `wow.groups`.
#[derive(Clone, Debug, Default)]
pub struct GroupSelection {
    /// The groups to show. If there are none, all are shown.
    shown: Vec<RangeInclusive<usize>>,
    hidden: Vec<RangeInclusive<usize>>,
}

impl GroupSelection {
    /// Parses a list such as `0,2-5,!3`. `-` may replace `!`, because shells treat `!` specially.
    fn parse(text: &str) -> Option<Self> {
        let mut selection = Self::default();
        for item in text.split(',').map(str::trim) {
            match item.strip_prefix(['!', '-']) {
                Some(range) => selection.hidden.push(parse_range(range)?),
                None => selection.shown.push(parse_range(item)?),
            }
        }
        Some(selection)
    }

    pub fn contains(&self, group: usize) -> bool {
        let is_in = |ranges: &[RangeInclusive<usize>]| ranges.iter().any(|range| range.contains(&group));
        (self.shown.is_empty() || is_in(&self.shown)) && !is_in(&self.hidden)
    }

    /// Returns the greatest number at which a range starts.
    pub fn max_start(&self) -> Option<usize> {
        self.shown.iter().chain(&self.hidden).map(|range| *range.start()).max()
    }
}

/// Parses `N` or `N-M`.
fn parse_range(text: &str) -> Option<RangeInclusive<usize>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.parse().ok()?..=last.parse().ok()?;
    (!range.is_empty()).then_some(range)
}
