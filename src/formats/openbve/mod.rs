//! OpenBVE's objects and routes, as version 1.13.0.8 draws them.

mod animated;
mod damping;
mod draw;
pub mod formula;
mod framing;
pub mod groups;
mod library;
pub mod mesh;
pub mod model;
mod motion;
mod number;
mod part;
mod read;
mod route;
mod rules;
mod source;
mod textures;
pub mod world;

use super::{Candidate, Confidence, Format, Setting, SettingFamily};
use crate::assets::has_extension;

pub const FORMAT: Format = Format {
    name: "openbve",
    title: "OpenBVE",
    extensions: &["csv", "b3d", "animated", "obj"],
    detect,
    load: |file, context| Ok(Box::new(model::Scenery::load(file, context)?)),
    rules: rules::ALL,
    settings: &[
        &VARIABLE,
        &CLOCK,
        &SECONDS,
        &STEP,
        &WARMUP,
        &SEED,
        &TRANSPARENCY,
        &BLACK_KEY,
        &ENCODING,
        &POSITION,
        &RIDE,
        &DISTANCE,
    ],
};

fn detect(Candidate { path, head, length }: Candidate<'_>) -> Confidence {
    if !has_extension(path, &["csv", "b3d", "obj"]) {
        return Confidence::Extension.only_if(has_extension(path, &["animated"]));
    }
    let text = source::for_searching(head);
    let claim = if has_extension(path, &["obj"]) {
        // These are states of animated objects, and most other OBJ files are not meant for OpenBVE.
        Confidence::Alias.only_if(text.lines().any(|line| line.starts_with("v ")))
    } else {
        Confidence::Content.only_if(text.contains("meshbuilder") || route::is_whole(&text))
    };
    claim.max(Confidence::NotAModel.only_if(head.len() == length))
}

fn not_negative(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number| (0.0..=1e9).contains(number))
}

const VARIABLE: SettingFamily<formula::variables::Assignment> = SettingFamily::custom(
    "bve.var.NAME",
    "VALUE|FROM..TO",
    formula::variables::parse,
    "A variable of the animation functions, fixed or swept through the clip",
);
const CLOCK: Setting<Option<f64>> = Setting::custom(
    "bve.clock",
    "SECONDS|HH:MM:SS",
    number::time_of_day,
    "The time of day at --time 0 [default: 10:10:30]",
);
const SECONDS: Setting<Option<f64>> =
    Setting::positive_number("bve.seconds", "The length of the clip [default: 3, or 6 for a route]");
const STEP: Setting<Option<f64>> =
    Setting::positive_number("bve.step", "Seconds between updates [default: a sixtieth]");
const WARMUP: Setting<Option<f64>> = Setting::custom(
    "bve.warmup",
    "SECONDS",
    not_negative,
    "How long the animation has run before --time 0 [default: 2, with damped parts settled]",
);
const SEED: Setting<Option<u64>> = Setting::whole_number("bve.seed", "Chooses another run of the random numbers");
const TRANSPARENCY: Setting<bool> =
    Setting::choice("bve.transparency", &[("quality", false), ("performance", true)], "OpenBVE's option of that name");
const BLACK_KEY: Setting<Option<bool>> = Setting::auto_by_default(
    "bve.black-key",
    "Whether black is transparent in the textures of .x files. `auto` is `on` in a route",
);
const ENCODING: Setting<Option<&'static encoding_rs::Encoding>> = Setting::custom(
    "bve.encoding",
    "NAME|CODE_PAGE",
    source::encoding_named,
    "The encoding of files without a byte order mark, such as shift_jis or 950",
);
const POSITION: Setting<Option<f64>> =
    Setting::custom("bve.position", "METRES", not_negative, "Where on a route the driver is [default: the first stop]");
const RIDE: Setting<Option<f64>> =
    Setting::custom("bve.ride", "METRES", not_negative, "How far a route's clip rides [default: 100]");
const DISTANCE: Setting<Option<f64>> =
    Setting::positive_number("bve.distance", "How far ahead a route is loaded, in metres [default: 600]");
