//! What a format declares, and what it is given to load a model with.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use glam::Vec3;

use crate::assets::{Assets, has_extension};
use crate::common::spelling;
use crate::scene::{Error, Model, Result, Rgba, Rule, RuleSwitches, Team, WarningKind, Warnings, colour_distance};

pub type Loader = fn(&[u8], &mut Context) -> Result<Box<dyn Model>>;

pub struct Format {
    /// As `info` gives it.
    pub name: &'static str,
    pub title: &'static str,
    pub extensions: &'static [&'static str],
    pub claim: fn(Sample<'_>) -> Claim,
    pub load: Loader,
    pub rules: &'static [&'static Rule],
    pub settings: &'static [&'static Setting],
}

/// A file that may be a model.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub path: &'a Path,
    /// Its start, or all of it.
    pub head: &'a [u8],
    pub length: usize,
}

/// How far a format takes a file for its own. The strongest claim wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    None,
    /// Loading it will say why it is no model. Searches pass over it.
    Part,
    /// Another way to name a model that a search finds anyway. Only a glob for its extension takes it.
    Alias,
    /// Nothing else has its extension, so a damaged one is reported, not passed over.
    Name,
    Content,
}

impl Claim {
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::None }
    }
}

impl Format {
    pub fn names(&self, path: &Path) -> bool {
        has_extension(path, self.extensions)
    }
}

/// Everything besides its bytes that decides what a model becomes.
#[derive(Clone)]
pub struct Context {
    pub assets: Assets,
    pub settings: Settings,
    pub rules: RuleSwitches,
    pub team: Team,
    /// Whether the shot asks for the [game's view](Model::game_view), which may need more files.
    pub game_view: bool,
    /// The shot's exact camera, for what depends on it before anything is drawn.
    pub eye: Option<Vec3>,
    pub warnings: Arc<Warnings>,
}

impl Context {
    /// The team's place among a game's `players`, and its colour. A free colour takes the nearest one's place.
    pub fn player(&self, players: &[(&str, Rgba)]) -> (usize, Rgba) {
        let place = match &self.team {
            Team::Colour(colour) => {
                return (
                    (0..players.len()).min_by_key(|&i| colour_distance(*colour, players[i].1)).unwrap_or(0),
                    *colour,
                );
            }
            Team::Index(index) => Some(*index).filter(|&index| index < players.len()),
            Team::Name(name) => players.iter().position(|(known, _)| known == name),
        };
        let place = place.unwrap_or_else(|| {
            let names: Vec<_> = players.iter().map(|(name, _)| *name).collect();
            let first = names[0];
            let last = names.len() - 1;
            let names = names.join(", ");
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
            let advice = advice();
            names.iter().for_each(|name| {
                self.warnings.add_missing(WarningKind::MissingTexture, "texture", name, advice.clone())
            });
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
    /// A last part in capitals stands for any name.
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
    /// Its form, for help texts, and whether a value has it.
    Text(&'static str, fn(&str) -> bool),
    /// The same for a key with a free part, which is checked together with the value.
    Family(&'static str, fn(&str, &str) -> Result<()>),
}

impl Setting {
    /// What comes before the free part of its key, if it has one.
    fn family(&self) -> Option<&'static str> {
        self.key.strip_suffix(
            self.key.rsplit('.').next().filter(|last| last.bytes().all(|letter| letter.is_ascii_uppercase()))?,
        )
    }

    pub fn answers_to(&self, key: &str) -> bool {
        self.family().map_or(self.key == key, |family| key.len() > family.len() && key.starts_with(family))
    }

    /// The values that it takes, for help texts.
    pub fn values(&self) -> String {
        match self.kind {
            SettingKind::Choice(choices) => choices.join("|"),
            SettingKind::File => "FILE".to_owned(),
            SettingKind::Text(form, _) | SettingKind::Family(form, _) => form.to_owned(),
            SettingKind::Positive | SettingKind::Whole => "NUMBER".to_owned(),
        }
    }
}

/// The settings that were given. Each value has been checked against its kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    /// `key` is one that the setting answers to.
    pub fn set(&mut self, setting: &Setting, key: &str, value: &str) -> Result<()> {
        let needs = |what: &str| Err(Error::invalid_option(format!("{key} needs {what}")));
        let value = match setting.kind {
            SettingKind::Choice(choices) => {
                let choices: Vec<_> = choices.iter().map(|&choice| (choice, choice)).collect();
                spelling::choose(key, value, &choices)?
            }
            SettingKind::File if value.is_empty() => return needs("a file"),
            SettingKind::Positive if !value.parse().is_ok_and(|number: f64| (1e-6..=1e12).contains(&number)) => {
                return needs("a number above 0, from 1e-6 to 1e12");
            }
            SettingKind::Whole if value.parse::<u64>().is_err() => return needs("a whole number"),
            SettingKind::Text(form, is_valid) if !is_valid(value) => return needs(form),
            SettingKind::Family(_, check) => {
                check(&key[setting.family().map_or(0, str::len)..], value).map(|()| value)?
            }
            _ => value,
        };
        self.0.insert(key.to_owned(), value.to_owned());
        Ok(())
    }

    /// The free part of each key that was given for the setting, and its value.
    pub fn family<'a>(&'a self, setting: &'a Setting) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.iter().filter_map(|(key, value)| Some((key.strip_prefix(setting.family()?)?, &**value)))
    }

    /// With each file that is named put through `change`.
    pub fn with_files(&self, change: &dyn Fn(&Path) -> std::path::PathBuf) -> Self {
        let names_a_file =
            |key: &str| super::setting(key).is_ok_and(|setting| matches!(setting.kind, SettingKind::File));
        let changed = |(key, value): (&String, &String)| {
            (
                key.clone(),
                if names_a_file(key) { change(Path::new(value)).display().to_string() } else { value.clone() },
            )
        };
        Self(self.0.iter().map(changed).collect())
    }

    pub fn is(&self, setting: &Setting, value: &str) -> bool {
        self.get(setting) == Some(value)
    }

    pub fn get(&self, setting: &Setting) -> Option<&str> {
        self.0.get(setting.key).map(String::as_str)
    }

    pub fn number(&self, setting: &Setting) -> Option<f64> {
        self.get(setting)?.parse().ok()
    }

    pub fn whole(&self, setting: &Setting) -> Option<u64> {
        self.get(setting)?.parse().ok()
    }

    pub fn file(&self, setting: &Setting) -> Option<&Path> {
        self.get(setting).map(Path::new)
    }
}
