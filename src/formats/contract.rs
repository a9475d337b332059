//! What a format declares about itself, and what it is given to load a model.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;

use super::settings::{AnySetting, Settings};
use crate::assets::{Assets, has_extension};
use crate::scene::{Deadline, Model, Result, Rgba, Rule, RuleSwitches, Team, WarningKind, Warnings, colour_distance};

/// A function that turns the bytes of a file into a model.
pub type LoadFn = fn(&[u8], &mut LoadContext) -> Result<Box<dyn Model>>;

/// A file format that polykiln reads.
pub struct Format {
    /// The short name that `info` and the reports use.
    pub name: &'static str,
    /// The full name, for messages.
    pub title: &'static str,
    pub extensions: &'static [&'static str],
    /// Returns how likely it is that a file is a model of this format.
    pub detect: fn(Candidate<'_>) -> Confidence,
    pub load: LoadFn,
    pub rules: &'static [&'static Rule],
    pub settings: &'static [&'static dyn AnySetting],
}

impl Format {
    /// Returns whether the path ends in one of the format's extensions.
    pub fn matches_extension(&self, path: &Path) -> bool {
        has_extension(path, self.extensions)
    }
}

/// A file whose format is to be detected.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub path: &'a Path,
    /// The first bytes of the file, or all of them.
    pub head: &'a [u8],
    /// The length of the whole file in bytes.
    pub length: usize,
}

/// How sure a format is that a file is one of its models, from least to most. The surest format loads the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// The file has nothing to do with the format.
    None,
    /// The file belongs to the format but is no model, like a WMO group. Searches skip it, and loading it says why.
    NotAModel,
    /// The file only refers to a model that a search finds anyway, as an FBI file does to its 3DO. A search skips the
    /// file unless a glob names its extension.
    Alias,
    /// Only the extension matches. No other format has that extension, so the file is reported as damaged, not skipped.
    Extension,
    /// The contents match.
    Content,
}

impl Confidence {
    /// Returns `self` if the condition holds, and otherwise [`Confidence::None`].
    pub fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::None }
    }
}

/// Everything that loading a model depends on, apart from the model's bytes.
#[derive(Clone)]
pub struct LoadContext {
    pub assets: Assets,
    pub settings: Settings,
    pub rules: RuleSwitches,
    pub team: Team,
    /// Whether the shot asks for the game's own view, which may need more files.
    pub game_view: bool,
    /// Whether the shot asks for the portrait view, for which a game may have another file.
    pub portrait_view: bool,
    /// Whether the shot asks for the view from a train's cab, which has files of its own.
    pub cab_view: bool,
    /// Whether a missing texture should be a neutral grey, even where the game shows a garish colour.
    pub neutral_placeholders: bool,
    /// The position of the camera, if the shot gives one. A route loads the scenery around it.
    pub eye: Option<Vec3>,
    pub warnings: Arc<Warnings>,
}

/// The requested team, resolved against a game's list of player colours.
#[derive(Clone, Copy, Debug)]
pub struct TeamColour {
    /// The position in the game's list. For a custom colour, it is that of the nearest player colour.
    pub index: usize,
    pub colour: Rgba,
}

impl LoadContext {
    /// Returns the deadline. A parser may stop early when it passes, since the caller then discards the model.
    pub fn deadline(&self) -> Deadline {
        self.assets.store().deadline()
    }

    /// Resolves the requested team against a game's named player colours. An unknown team warns and gives the first.
    pub fn team_colour(&self, players: &[(&str, Rgba)]) -> TeamColour {
        let index = match &self.team {
            &Team::Colour(colour) => {
                let nearest = (0..players.len()).min_by_key(|&index| colour_distance(colour, players[index].1));
                return TeamColour { index: nearest.unwrap_or(0), colour };
            }
            &Team::Index(index) => (index < players.len()).then_some(index),
            Team::Name(name) => players.iter().position(|(player, _)| player == name),
        };
        let index = index.unwrap_or_else(|| {
            self.warn_of_unknown_team(players);
            0
        });
        TeamColour { index, colour: players[index].1 }
    }

    fn warn_of_unknown_team(&self, players: &[(&str, Rgba)]) {
        let names: Vec<_> = players.iter().map(|(name, _)| *name).collect();
        let first = names[0];
        let last = names.len() - 1;
        let message = format!("no such team, so {first} was used; the teams are 0 to {last}: {}", names.join(", "));
        self.warnings.add(WarningKind::Fallback, message);
    }

    /// Returns the asset, or turns its error into a warning so that the model can be drawn without it.
    pub fn ok_or_warn<T>(&self, asset: Result<T>) -> Option<T> {
        asset.map_err(|error| self.warnings.add(WarningKind::UnreadableAsset, error.to_string())).ok()
    }
}
