//! What a format declares, and what it is given to load a model with.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::assets::Assets;
use crate::common::spelling;
use crate::scene::{Error, Model, Result, Rule, RuleSwitches, Team, Warnings};

type Loader = fn(&[u8], &mut Context) -> Result<Box<dyn Model>>;

pub struct Format {
    /// As `info` gives it.
    pub name: &'static str,
    pub title: &'static str,
    /// Those that nothing but this format uses.
    pub extensions: &'static [&'static str],
    /// Given the start of a file and its whole length.
    pub recognises: fn(&[u8], usize) -> bool,
    pub load: Loader,
    pub rules: &'static [&'static Rule],
    pub settings: &'static [&'static Setting],
}

/// Everything besides its bytes that decides what a model becomes.
pub struct Context {
    pub assets: Assets,
    pub settings: Settings,
    pub rules: RuleSwitches,
    pub team: Team,
    pub warnings: Arc<Warnings>,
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
}

impl Setting {
    /// The values that it takes, for help texts.
    pub fn values(&self) -> String {
        match self.kind {
            SettingKind::Choice(choices) => choices.join("|"),
            SettingKind::File => "FILE".to_owned(),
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
        };
        self.0.insert(setting.key, value.to_owned());
        Ok(())
    }

    pub fn get(&self, setting: &Setting) -> Option<&str> {
        self.0.get(setting.key).map(String::as_str)
    }

    pub fn file(&self, setting: &Setting) -> Option<&Path> {
        self.get(setting).map(Path::new)
    }
}
