//! The `ta.*` settings.

use std::path::PathBuf;

use super::script::vm::Engine;
use crate::formats::{AnySetting, Setting, Settings};

pub const ALL: &[&dyn AnySetting] = &[&PROFILE, &UNIT, &ARGUMENTS, &SEED, &PALETTE, &HEADING, &SHADE, &SHADOW, &FRINGE];

const PROFILE: Setting<Option<Profile>> = Setting::choice(
    "ta.profile",
    &[
        ("auto", None),
        ("ta", Some(Profile::Ta)),
        ("spring", Some(Profile::Spring)),
        ("kingdoms", Some(Profile::Kingdoms)),
    ],
    "The engine to imitate: `ta` is Total Annihilation, `spring` the Spring engine, and `kingdoms` TA: Kingdoms. \
     `auto` chooses by the game files that are present",
);
const UNIT: Setting<Option<UnitChoice>> = Setting::custom(
    "ta.unit",
    "auto|none|NAME",
    UnitChoice::parse,
    "The unit whose definition (FBI or Lua file) and script the model uses. `auto` takes the first unit that uses the \
     model, and `none` shows the pose that is stored in the model",
)
.for_one_model();
const ARGUMENTS: Setting<Option<Vec<i32>>> = Setting::custom(
    "ta.arguments",
    "NUMBER,...",
    |text| text.split(',').map(|number| number.trim().parse().ok()).collect(),
    "The arguments of the script function that --clip names, such as the heading and pitch to aim at. Angles are in \
     65536ths of a turn",
)
.for_one_model();
const SEED: Setting<Option<u64>> = Setting::whole_number("ta.seed", "The seed for the script's random numbers");
const PALETTE: Setting<Option<PathBuf>> =
    Setting::file("ta.palette", "A .pal or 256-colour .pcx to use instead of the game's palette");
const HEADING: Setting<Option<u16>> = Setting::custom(
    "ta.heading",
    "0..65535",
    |text| text.parse().ok(),
    "With --view game, the direction that the unit faces: 0 north, 16384 west, 32768 south (the default)",
);
const SHADE: Setting<Option<bool>> = Setting::auto_by_default(
    "ta.shade",
    "With --view game, whether the unit is shaded. `auto` shades structures but not mobile units, as the game does",
);
const SHADOW: Setting<bool> = Setting::on_by_default("ta.shadow", "With --view game, whether the unit has a shadow");
const FRINGE: Setting<bool> = Setting::off_by_default(
    "ta.fringe",
    "With --view game, whether to reproduce the reddish edge that the game's anti-aliasing gives a structure",
);

/// An engine that reads this format. Content made for one has holes or extra faces in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    Ta,
    Spring,
    Kingdoms,
}

impl Profile {
    pub fn engine(self) -> Engine {
        match self {
            Self::Ta => Engine::Original,
            Self::Spring => Engine::Spring,
            Self::Kingdoms => Engine::Kingdoms,
        }
    }
}

/// Which unit's definition and script a model uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UnitChoice {
    /// The first unit that uses the model.
    Auto,
    None,
    Named(String),
}

impl UnitChoice {
    fn parse(text: &str) -> Option<Self> {
        match text {
            "" => None,
            "auto" => Some(Self::Auto),
            "none" => Some(Self::None),
            name => Some(Self::Named(name.to_owned())),
        }
    }
}

/// The values of the settings for one model. A field that is `None` is left to the format.
pub struct TaSettings {
    pub profile: Option<Profile>,
    pub unit: UnitChoice,
    pub arguments: Option<Vec<i32>>,
    pub seed: u64,
    pub palette: Option<PathBuf>,
    pub heading: Option<u16>,
    pub shade: Option<bool>,
    pub shadow: bool,
    pub fringe: bool,
}

impl TaSettings {
    pub fn new(settings: &Settings) -> Self {
        Self {
            profile: settings.get(&PROFILE),
            unit: settings.get(&UNIT).unwrap_or(UnitChoice::Auto),
            arguments: settings.get(&ARGUMENTS),
            seed: settings.get(&SEED).unwrap_or(0),
            palette: settings.get(&PALETTE),
            heading: settings.get(&HEADING),
            shade: settings.get(&SHADE),
            shadow: settings.get(&SHADOW),
            fringe: settings.get(&FRINGE),
        }
    }
}
