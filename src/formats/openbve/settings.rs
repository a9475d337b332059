//! The `bve.*` settings.

use std::path::PathBuf;

use encoding_rs::Encoding;

use super::formula::overrides::{VariableOverride, VariableOverrides};
use super::{encoding, number};
use crate::formats::{AnySetting, Setting, SettingFamily, Settings};

pub const ALL: &[&dyn AnySetting] = &[
    &VARIABLE,
    &CLOCK,
    &SECONDS,
    &STEP,
    &WARMUP,
    &SEED,
    &TRANSPARENCY,
    &BLACK_KEY,
    &HACKS,
    &ENCODING,
    &POSITION,
    &STATION,
    &TRAIN,
    &RIDE,
    &DISTANCE,
];

const VARIABLE: SettingFamily<VariableOverride> = SettingFamily::custom(
    "bve.var.NAME",
    "VALUE|FROM..TO",
    VariableOverride::parse,
    "Sets a variable of the animation functions, to one value or to a range that it sweeps during the clip",
);
const CLOCK: Setting<Option<f64>> = Setting::custom(
    "bve.clock",
    "SECONDS|HH:MM:SS",
    number::parse_time_of_day,
    "The time of day at --time 0 [default: 10:10:30]",
);
const SECONDS: Setting<Option<f64>> =
    Setting::positive_number("bve.seconds", "The length of the clip in seconds [default: 3, or 6 for a route]");
const STEP: Setting<Option<f64>> =
    Setting::positive_number("bve.step", "Seconds between animation updates [default: 1/60]");
const WARMUP: Setting<Option<f64>> = Setting::custom(
    "bve.warmup",
    "SECONDS",
    parse_non_negative,
    "How many seconds the animation has already run at --time 0. Without this setting it runs for 2 seconds with \
     damping turned off, to avoid an initial oscillation",
);
const SEED: Setting<Option<u64>> = Setting::whole_number(
    "bve.seed",
    "The seed for the random numbers of animation functions and of a route's $Rnd and $Include",
);
const TRANSPARENCY: Setting<Transparency> = Setting::choice(
    "bve.transparency",
    &[("quality", Transparency::Quality), ("performance", Transparency::Performance)],
    "How transparent faces are drawn, as in OpenBVE's option. `quality` (the default) draws their opaque texels \
     first and then blends the rest. `performance` draws each face once, so alpha-tested edges are not blended",
);
const BLACK_KEY: Setting<Option<bool>> = Setting::auto_by_default(
    "bve.black-key",
    "Whether black is transparent in the textures of .x files. `auto` is `on` in a route, and otherwise `off`",
);
const HACKS: Setting<Option<bool>> = Setting::auto_by_default(
    "bve.hacks",
    "Whether to forgive what the game forgives: a colour key that is not in a texture's palette, absolute paths and \
     loose spellings. `auto` is `on` for a route or a train, and otherwise `off`",
);
const ENCODING: Setting<Option<&'static Encoding>> = Setting::custom(
    "bve.encoding",
    "NAME|CODE_PAGE",
    encoding::by_label,
    "The text encoding of files without a byte order mark, by name or code page, such as shift_jis or 950",
);
const POSITION: Setting<Option<f64>> = Setting::custom(
    "bve.position",
    "METRES",
    parse_non_negative,
    "How far along a route's track the camera starts [default: the first stop]",
);
pub const STATION: Setting<Option<String>> = Setting::custom(
    "bve.station",
    "NAME|NUMBER",
    |text| Some(text.trim().to_owned()).filter(|name| !name.is_empty()),
    "The station of a route at whose first stop the camera starts. `info` lists them, and `--vary 'bve.station=*'` \
     draws them all",
)
.for_one_model()
.with_values_of_model();
const TRAIN: Setting<Option<PathBuf>> =
    Setting::file("bve.train", "The train.dat of a train to put on a route, with its front at the driver's position");
const RIDE: Setting<Option<f64>> = Setting::custom(
    "bve.ride",
    "METRES",
    parse_non_negative,
    "How far the camera travels along the track during a route's clip [default: 100]",
);
const DISTANCE: Setting<Option<f64>> =
    Setting::positive_number("bve.distance", "How far ahead a route is loaded, in metres [default: 600]");

/// 10:10:30, when the hands of a clock are well apart.
const DEFAULT_CLOCK: f64 = 36_630.0;

fn parse_non_negative(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number| (0.0..=number::MAX_MAGNITUDE).contains(number))
}

/// OpenBVE's transparency mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transparency {
    /// Faces with transparent texels are drawn twice: their opaque texels first, and the rest blended.
    Quality,
    /// Cut-out faces are alpha-tested in the opaque pass, and other transparent faces are blended whole.
    Performance,
}

/// What a model is, on which some defaults depend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelKind {
    Object,
    Route,
    Train,
}

/// The values of the settings for one model.
#[derive(Clone, Debug)]
pub struct BveSettings {
    pub variables: VariableOverrides,
    /// The time of day at the start of the clip, in seconds since midnight.
    pub clock: f64,
    pub clip_seconds: f64,
    pub step_seconds: f64,
    /// `None` asks for a short warm-up, during which damped parts are held at rest.
    pub warmup_seconds: Option<f64>,
    pub seed: u64,
    pub transparency: Transparency,
    /// Whether black is the colour key of the textures of .x files.
    pub black_key: bool,
    pub hacks: bool,
    /// Whether a colour key that is not in a texture's palette stands for the nearest that is. A route may change it.
    pub keys_nearest_colour: bool,
    pub encoding: Option<&'static Encoding>,
    /// The driver's track position at the start of the clip.
    pub position: Option<f64>,
    pub station: Option<String>,
    pub train: Option<PathBuf>,
    pub ride_metres: f64,
    pub load_distance: f64,
}

impl BveSettings {
    pub fn new(settings: &Settings, kind: ModelKind) -> Self {
        let is_route = kind == ModelKind::Route;
        let hacks = settings.get(&HACKS).unwrap_or(kind != ModelKind::Object);
        Self {
            variables: VariableOverrides::new(settings.family(&VARIABLE)),
            clock: settings.get(&CLOCK).unwrap_or(DEFAULT_CLOCK),
            clip_seconds: settings.get(&SECONDS).unwrap_or(if is_route { 6.0 } else { 3.0 }),
            step_seconds: settings.get(&STEP).unwrap_or(1.0 / 60.0),
            warmup_seconds: settings.get(&WARMUP),
            seed: settings.get(&SEED).unwrap_or(0),
            transparency: settings.get(&TRANSPARENCY),
            black_key: settings.get(&BLACK_KEY).unwrap_or(is_route),
            hacks,
            keys_nearest_colour: hacks,
            encoding: settings.get(&ENCODING),
            position: settings.get(&POSITION),
            station: settings.get(&STATION),
            train: settings.get(&TRAIN),
            ride_metres: settings.get(&RIDE).unwrap_or(100.0),
            load_distance: settings.get(&DISTANCE).unwrap_or(600.0),
        }
    }
}
