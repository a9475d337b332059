//! The shot options that decide what is added round a model.

use std::path::PathBuf;

use super::Preset;
use crate::scene::{Error, Result, Rgba};
use crate::shot::option_table::Choice;
use crate::shot::parse;
use crate::studio::{Border, Look, Shadow, Terrain};

/// The options of the studio. Each is `None` unless it was given, so that a preset or the look can supply it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Finish {
    pub preset: Option<Preset>,
    pub look: Option<Look>,
    pub backdrop: Option<PathBuf>,
    pub ground: Option<GroundChoice>,
    pub shadow: Option<Shadow>,
    pub shadow_opacity: Option<f32>,
    pub supersample: Option<usize>,
    /// The room on each side of a fitted model, as a fraction of the picture.
    pub margin: Option<f32>,
    pub border: Option<BorderChoice>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GroundChoice {
    None,
    Colour(Rgba),
    Tile(PathBuf),
    /// The ground of the presets for unit pictures.
    Terrain(Terrain),
}

#[derive(Clone, Debug, PartialEq)]
pub enum BorderChoice {
    None,
    BuiltIn(Border),
    Picture(PathBuf),
}

impl Finish {
    pub fn look(&self) -> Look {
        self.look.unwrap_or(Look::Game)
    }

    pub fn shadow(&self) -> Shadow {
        self.shadow.unwrap_or(if self.look() == Look::Studio { Shadow::Soft } else { Shadow::None })
    }

    pub fn supersample(&self) -> usize {
        self.supersample.unwrap_or(if self.look() == Look::Studio { 2 } else { 1 })
    }

    pub fn has_ground(&self) -> bool {
        self.ground.as_ref().is_some_and(|ground| *ground != GroundChoice::None)
    }

    pub fn has_border(&self) -> bool {
        self.border.as_ref().is_some_and(|border| *border != BorderChoice::None)
    }

    /// Returns whether it takes more than laying pictures behind and over a finished frame.
    pub fn needs_geometry(&self) -> bool {
        self.look() != Look::Game || self.shadow() != Shadow::None || self.supersample() > 1 || self.has_ground()
    }

    /// Takes each option that was not given from `defaults`.
    pub(super) fn or(self, defaults: Self) -> Self {
        Self {
            preset: self.preset,
            look: self.look.or(defaults.look),
            backdrop: self.backdrop.or(defaults.backdrop),
            ground: self.ground.or(defaults.ground),
            shadow: self.shadow.or(defaults.shadow),
            shadow_opacity: self.shadow_opacity.or(defaults.shadow_opacity),
            supersample: self.supersample.or(defaults.supersample),
            margin: self.margin.or(defaults.margin),
            border: self.border.or(defaults.border),
        }
    }
}

pub(super) fn parse_backdrop(text: &str) -> Result<Option<PathBuf>> {
    if parse::is_none(text) { Ok(None) } else { picture_file(text).map(Some) }
}

pub(super) fn parse_ground(text: &str) -> Result<GroundChoice> {
    if parse::is_none(text) {
        return Ok(GroundChoice::None);
    }
    let tile =
        |_| picture_file(text).map_err(|_| Error::invalid_option("expected six hex digits, a picture file or `none`"));
    parse::colour(text).map(GroundChoice::Colour).or_else(|error| tile(error).map(GroundChoice::Tile))
}

pub(super) fn parse_border(text: &str) -> Result<BorderChoice> {
    if parse::is_none(text) {
        return Ok(BorderChoice::None);
    }
    picture_file(text).map(BorderChoice::Picture).or_else(|_| Border::parse(text).map(BorderChoice::BuiltIn))
}

pub(super) fn parse_preset(text: &str) -> Result<Option<Preset>> {
    if parse::is_none(text) { Ok(None) } else { Preset::parse(text).map(Some) }
}

pub(super) fn parse_opacity(text: &str) -> Result<f32> {
    Ok(parse::number_in(text, 0.0..=1.0)? as f32)
}

pub(super) fn parse_supersample(text: &str) -> Result<usize> {
    parse::integer_in(text, 1..=4)
}

pub(super) fn parse_margin(text: &str) -> Result<f32> {
    Ok(parse::number_in(text, -2.0..=0.45)? as f32)
}

/// Parses a path. It must have an extension, so that a misspelt keyword is not taken for a file.
fn picture_file(text: &str) -> Result<PathBuf> {
    let path = Some(PathBuf::from(text)).filter(|path| path.extension().is_some());
    path.ok_or_else(|| Error::invalid_option("expected a picture file, such as sky.png"))
}

impl Choice for Look {
    const NOUN: &str = "look";
    const CHOICES: &[(&str, Self)] = &[("game", Self::Game), ("studio", Self::Studio)];
}

impl Choice for Shadow {
    const NOUN: &str = "shadow";
    const CHOICES: &[(&str, Self)] = &[("none", Self::None), ("hard", Self::Hard), ("soft", Self::Soft)];
}

impl Choice for Border {
    const NOUN: &str = "border";
    const CHOICES: &[(&str, Self)] = &[
        ("wc3-button", Self::Wc3Button),
        ("wc3-passive", Self::Wc3Passive),
        ("wc3-autocast", Self::Wc3Autocast),
        ("wc3-disabled", Self::Wc3Disabled),
        ("wow-icon", Self::WowIcon),
    ];
}

/// The values of `--border` that are no files.
pub(super) const BORDER_KEYWORDS: [&str; Border::CHOICES.len() + 1] = {
    let mut keywords = ["none"; Border::CHOICES.len() + 1];
    let mut index = 0;
    while index < Border::CHOICES.len() {
        keywords[index] = Border::CHOICES[index].0;
        index += 1;
    }
    keywords
};
