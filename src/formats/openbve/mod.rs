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

use super::{Claim, Format, Sample, Setting, SettingKind};
use crate::assets::has_extension;

pub const FORMAT: Format = Format {
    name: "openbve",
    title: "OpenBVE",
    extensions: &["csv", "b3d", "animated", "obj"],
    claim,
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

fn claim(Sample { path, head, length }: Sample<'_>) -> Claim {
    if !has_extension(path, &["csv", "b3d", "obj"]) {
        return Claim::Name.when(has_extension(path, &["animated"]));
    }
    let text = source::for_searching(head);
    let claim = if has_extension(path, &["obj"]) {
        // These are states of animated objects, and most other OBJ files are not meant for OpenBVE.
        Claim::Alias.when(text.lines().any(|line| line.starts_with("v ")))
    } else {
        Claim::Content.when(text.contains("meshbuilder") || route::is_whole(&text))
    };
    claim.max(Claim::Part.when(head.len() == length))
}

fn is_not_negative(text: &str) -> bool {
    text.parse().is_ok_and(|number: f64| (0.0..=1e9).contains(&number))
}

const VARIABLE: Setting = Setting {
    key: "bve.var.NAME",
    kind: SettingKind::Family("VALUE|FROM..TO", formula::variables::check),
    help: "A variable of the animation functions, fixed or swept through the clip",
};
const CLOCK: Setting = Setting {
    key: "bve.clock",
    kind: SettingKind::Text("SECONDS|HH:MM:SS", |text| number::time_of_day(text).is_some()),
    help: "The time of day at --time 0 [default: 10:10:30]",
};
const SECONDS: Setting = Setting {
    key: "bve.seconds",
    kind: SettingKind::Positive,
    help: "The length of the clip [default: 3, or 6 for a route]",
};
const STEP: Setting =
    Setting { key: "bve.step", kind: SettingKind::Positive, help: "Seconds between updates [default: a sixtieth]" };
const WARMUP: Setting = Setting {
    key: "bve.warmup",
    kind: SettingKind::Text("SECONDS", is_not_negative),
    help: "How long the animation has run before --time 0 [default: 2, with damped parts settled]",
};
const SEED: Setting =
    Setting { key: "bve.seed", kind: SettingKind::Whole, help: "Chooses another run of the random numbers" };
const TRANSPARENCY: Setting = Setting {
    key: "bve.transparency",
    kind: SettingKind::Choice(&["quality", "performance"]),
    help: "OpenBVE's option of that name",
};
const BLACK_KEY: Setting = Setting {
    key: "bve.black-key",
    kind: SettingKind::Choice(&["auto", "on", "off"]),
    help: "Whether black is transparent in the textures of .x files. `auto` is `on` in a route",
};
const ENCODING: Setting = Setting {
    key: "bve.encoding",
    kind: SettingKind::Text("NAME|CODE_PAGE", |label| source::encoding_named(label).is_some()),
    help: "The encoding of files without a byte order mark, such as shift_jis or 950",
};
const POSITION: Setting = Setting {
    key: "bve.position",
    kind: SettingKind::Text("METRES", is_not_negative),
    help: "Where on a route the driver is [default: the first stop]",
};
const RIDE: Setting = Setting {
    key: "bve.ride",
    kind: SettingKind::Text("METRES", is_not_negative),
    help: "How far a route's clip rides [default: 100]",
};
const DISTANCE: Setting = Setting {
    key: "bve.distance",
    kind: SettingKind::Positive,
    help: "How far ahead a route is loaded, in metres [default: 600]",
};
