//! The one definition of each shot option. The command line, plans and the library all read it.

use std::path::PathBuf;

use super::options::{Lens, NamedView, Shot};
use super::overlay::Overlay;
use super::parse;
use crate::common::spelling::{choose, unknown};
use crate::formats;
use crate::raster::Samples;
use crate::scene::{Error, Filter, Result};

pub struct ShotOption {
    pub name: &'static str,
    /// What stands for the value in help texts.
    pub value: &'static str,
    pub help: &'static str,
    pub takes: Takes,
}

/// What an option is given, and how that changes a shot. The plurals may be repeated.
#[derive(Clone, Copy)]
pub enum Takes {
    Flag(fn(&mut Shot, bool)),
    Text(fn(&mut Shot, &str) -> Result<()>),
    Texts(fn(&mut Shot, &str) -> Result<()>),
    /// Given `true` when it has no value.
    OptionalText(fn(&mut Shot, &str) -> Result<()>),
    Path(fn(&mut Shot, PathBuf)),
    Paths(fn(&mut Shot, PathBuf)),
}

/// An option that parses its text into one field.
macro_rules! field {
    ($field:ident, $parse:expr) => {
        Takes::Text(|shot, text| {
            shot.$field = $parse(text)?.into();
            Ok(())
        })
    };
}

const VIEWS: [(&str, NamedView); 10] = [
    ("three-quarter", NamedView::ThreeQuarter),
    ("front", NamedView::Front),
    ("back", NamedView::Back),
    ("left", NamedView::Left),
    ("right", NamedView::Right),
    ("top", NamedView::Top),
    ("iso", NamedView::Iso),
    ("2:1", NamedView::Dimetric),
    ("game", NamedView::Game),
    ("portrait", NamedView::Portrait),
];
const SAMPLES: [(&str, Samples); 3] = [("1", Samples::One), ("4", Samples::Four), ("16", Samples::Sixteen)];
const FILTERS: [(&str, Filter); 3] =
    [("nearest", Filter::Nearest), ("bilinear", Filter::Bilinear), ("trilinear", Filter::Trilinear)];

const fn option(name: &'static str, value: &'static str, help: &'static str, takes: Takes) -> ShotOption {
    ShotOption { name, value, help, takes }
}

#[rustfmt::skip]
pub const OPTIONS: &[ShotOption] = &[
    option("size", "N|WxH", "Pixels across and down [default: 256]", field!(size, parse::size)),
    option("background", "transparent|RRGGBB", "What lies behind the model [default: transparent]",
        field!(background, parse::background)),
    option("view", "NAME", "three-quarter, front, back, left, right, top, iso, 2:1, game, portrait or room:N [default: three-quarter]",
        field!(view, view)),
    option("yaw", "DEGREES", "How far the camera is round from the model's front, towards its left", field!(yaw, parse::number)),
    option("pitch", "DEGREES", "How far the camera is above the horizon",
        field!(pitch, |text| parse::number_in(text, -90.0..=90.0).map(|degrees| degrees as f32))),
    option("zoom", "FACTOR", "Enlarges the picture about its centre [default: 1]", field!(zoom, parse::positive)),
    option("eye", "X,Y,Z", "Places the camera exactly, in the file's own coordinates", field!(eye, parse::point)),
    option("target", "X,Y,Z", "What an exact camera looks at [default: the model's centre]", field!(target, parse::point)),
    option("up", "X,Y,Z", "Up for an exact camera [default: the model's]", field!(up, parse::direction)),
    option("near", "DISTANCE", "Nothing closer to the camera is drawn", field!(near, parse::number)),
    option("far", "DISTANCE", "Nothing further from the camera is drawn", field!(far, parse::positive)),
    option("fov", "DEGREES", "The vertical field of view [default: 30]",
        field!(lens, |text| parse::number_in(text, 0.01..=179.0).map(|degrees| Lens::Perspective(degrees as f32)))),
    option("ortho", "HALF_HEIGHT", "No perspective. A value fixes half the picture's height, in the file's units",
        Takes::OptionalText(ortho)),
    option("model-up", "AXIS", "The model's up, such as +z [default: the format's habit]", field!(model_up, parse::axis)),
    option("model-front", "AXIS", "Where the model looks, such as -y [default: the format's habit]",
        field!(model_front, parse::axis)),
    option("clip", "NAME|INDEX|none", "The animation to pose the model by [default: its idle one]",
        field!(clip, |text: &str| Ok::<_, Error>(text.to_owned()))),
    option("time", "SECONDS", "The moment of the clip [default: 0, or when an effect shows]", field!(time, |text| parse::number_in(text, 0.0..=parse::HUGE))),
    option("aa", "1|4|16", "Samples a pixel [default: 4]", field!(samples, |text| choose("sample count", text, &SAMPLES))),
    option("filter", "NAME", "nearest, bilinear or trilinear [default: what suits the format]",
        field!(filter, |text| choose("filter", text, &FILTERS))),
    option("unlit", "", "No lighting", Takes::Flag(|shot, on| shot.unlit = on)),
    option("light", "X,Y,Z", "The direction towards the light, in the file's coordinates [default: above the camera]",
        field!(light, parse::direction)),
    option("ambient", "RRGGBB", "The light that reaches every face", field!(ambient, parse::colour)),
    option("diffuse", "RRGGBB", "The colour of the directional light", field!(diffuse, parse::colour)),
    option("team", "INDEX|NAME|RRGGBB", "The player colour [default: 0]", field!(team, parse::team)),
    option("root", "DIR", "The game or mod folder that the model belongs to [default: found from its place]",
        Takes::Path(|shot, path| shot.root = Some(path))),
    option("assets", "PATH", "Also look for textures here, after the root", Takes::Paths(|shot, path| shot.assets.push(path))),
    option("set", "KEY=VALUE", "A format's own setting", Takes::Texts(setting)),
    option("disable-rule", "ID", "Draw without one of the rules that `polykiln rules` lists", Takes::Texts(disable_rule)),
    option("overlay", "NAME,...", "Lines over the picture: wireframe, bounds, axes, skeleton, attachments, collision, portals", Takes::Texts(overlay)),
];

pub fn option_named(name: &str) -> Result<&'static ShotOption> {
    let option = OPTIONS.iter().find(|option| option.name == name);
    option.ok_or_else(|| unknown("option", name, OPTIONS.iter().map(|option| option.name)))
}

/// The values that a shell may offer for an option, if there is a list of them.
pub fn suggestions(option: &str) -> Vec<&'static str> {
    match option {
        "view" => VIEWS.map(|(name, _)| name).into(),
        "aa" => SAMPLES.map(|(name, _)| name).into(),
        "filter" => FILTERS.map(|(name, _)| name).into(),
        "overlay" => Overlay::NAMES.map(|(name, _)| name).into(),
        "disable-rule" => formats::rules().map(|rule| rule.id).collect(),
        "set" => formats::settings().map(|setting| setting.key()).collect(),
        _ => Vec::new(),
    }
}

fn view(text: &str) -> Result<NamedView> {
    let Some(rest) = text.trim().to_lowercase().strip_prefix("room").map(str::to_owned) else {
        return choose("view", text, &VIEWS);
    };
    let number = rest.strip_prefix(':').and_then(|number| number.parse().ok());
    number.map(NamedView::Room).ok_or_else(|| Error::invalid_option("expected a group's number, as in room:3"))
}

fn overlay(shot: &mut Shot, names: &str) -> Result<()> {
    for name in names.split(',') {
        shot.overlays.insert(choose("overlay", name, &Overlay::NAMES)?);
    }
    Ok(())
}

fn ortho(shot: &mut Shot, text: &str) -> Result<()> {
    shot.lens = match text {
        "true" => Some(Lens::Orthographic(None)),
        "false" => shot.lens.filter(|lens| matches!(lens, Lens::Perspective(_))),
        _ => Some(Lens::Orthographic(Some(parse::positive(text)?))),
    };
    Ok(())
}

fn setting(shot: &mut Shot, text: &str) -> Result<()> {
    let (key, value) = text.split_once('=').ok_or_else(|| Error::invalid_option("expected KEY=VALUE"))?;
    shot.settings.set(key.trim(), value)
}

fn disable_rule(shot: &mut Shot, id: &str) -> Result<()> {
    shot.disabled_rules.insert(formats::rule(id)?.id.to_owned());
    Ok(())
}
