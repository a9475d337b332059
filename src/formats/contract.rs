//! What a format declares, and what it is given to load a model with.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::assets::{Assets, has_extension};
use crate::common::spelling;
use crate::scene::{Error, Model, Result, Rgba, Rule, RuleSwitches, Team, WarningKind, Warnings};

type Loader = fn(&[u8], &mut Context) -> Result<Box<dyn Model>>;

pub struct Format {
    /// As `info` gives it.
    pub name: &'static str,
    pub title: &'static str,
    pub extensions: &'static [&'static str],
    /// Whether nothing else uses them, so that any file which has one is meant as a model.
    pub trusts_extension: bool,
    /// Given the start of a file and its whole length.
    pub recognises: fn(&[u8], usize) -> bool,
    pub load: Loader,
    pub rules: &'static [&'static Rule],
    pub settings: &'static [&'static Setting],
}

impl Format {
    pub fn names(&self, path: &Path) -> bool {
        has_extension(path, self.extensions)
    }
}

/// Everything besides its bytes that decides what a model becomes.
pub struct Context {
    pub assets: Assets,
    pub settings: Settings,
    pub rules: RuleSwitches,
    pub team: Team,
    pub warnings: Arc<Warnings>,
}

impl Context {
    /// The team's place among a game's `players`, and its colour. A free colour takes the nearest one's place.
    pub fn player(&self, players: &[(&str, Rgba)]) -> (usize, Rgba) {
        let place = match &self.team {
            Team::Colour(colour) => {
                let distance =
                    |other: Rgba| (0..3).map(|i| u32::from(colour[i].abs_diff(other[i])).pow(2)).sum::<u32>();
                return ((0..players.len()).min_by_key(|&i| distance(players[i].1)).unwrap_or(0), *colour);
            }
            Team::Index(index) => Some(*index).filter(|&index| index < players.len()),
            Team::Name(name) => players.iter().position(|(known, _)| known == name),
        };
        let place = place.unwrap_or_else(|| {
            let names: Vec<_> = players.iter().map(|(name, _)| *name).collect();
            let (first, last, names) = (names[0], names.len() - 1, names.join(", "));
            self.warnings.add(
                WarningKind::Fallback,
                format!("no such team, so {first} was used; the teams are 0 to {last}: {names}"),
            );
            0
        });
        (place, players[place].1)
    }

    /// One warning for all that a model lacks. `advice` says where they were looked for, and what to do.
    pub fn warn_of_missing_textures(&self, names: &[&str], advice: impl FnOnce() -> String) {
        if !names.is_empty() {
            let (count, names) = (spelling::counted(names.len(), "missing texture"), spelling::listed(names));
            self.warnings.add(WarningKind::MissingTexture, format!("{count} ({names}): {}", advice()));
        }
    }

    /// An asset that cannot be used is a warning, and the model goes without it.
    pub fn usable<T>(&self, asset: Result<T>) -> Option<T> {
        asset.map_err(|error| self.warnings.add(WarningKind::UnreadableAsset, error.to_string())).ok()
    }
}

/// A format's own option, given with `--set`.
#[derive(Debug)]
pub struct Setting {
    pub key: &'static str,
    pub kind: SettingKind,
    pub help: &'static str,
}

#[derive(Debug)]
pub enum SettingKind {
    /// The first is the default.
    Choice(&'static [&'static str]),
    File,
    Positive,
    Whole,
}

impl Setting {
    /// The values that it takes, for help texts.
    pub fn values(&self) -> String {
        match self.kind {
            SettingKind::Choice(choices) => choices.join("|"),
            SettingKind::File => "FILE".to_owned(),
            SettingKind::Positive | SettingKind::Whole => "NUMBER".to_owned(),
        }
    }
}

/// The settings that were given. Each value has been checked against its kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings(BTreeMap<&'static str, String>);

impl Settings {
    pub fn set(&mut self, setting: &'static Setting, value: &str) -> Result<()> {
        let value = match setting.kind {
            SettingKind::Choice(choices) => {
                let choices: Vec<_> = choices.iter().map(|&choice| (choice, choice)).collect();
                spelling::choose(setting.key, value, &choices)?
            }
            SettingKind::File if value.is_empty() => return Err(Error::new(format!("{} needs a file", setting.key))),
            SettingKind::File => value,
            SettingKind::Positive if value.parse().is_ok_and(|number: f64| (1e-6..=1e12).contains(&number)) => value,
            SettingKind::Positive => return Err(Error::new(format!("{} needs a number above 0", setting.key))),
            SettingKind::Whole if value.parse::<u64>().is_ok() => value,
            SettingKind::Whole => return Err(Error::new(format!("{} needs a whole number", setting.key))),
        };
        self.0.insert(setting.key, value.to_owned());
        Ok(())
    }

    pub fn get(&self, setting: &Setting) -> Option<&str> {
        self.0.get(setting.key).map(String::as_str)
    }

    pub fn number(&self, setting: &Setting) -> Option<f64> {
        self.get(setting)?.parse().ok()
    }

    pub fn file(&self, setting: &Setting) -> Option<&Path> {
        self.get(setting).map(Path::new)
    }
}
