//! The options that belong to one format and are given with `--set KEY=VALUE`.
//!
//! A format declares each as a constant [`Setting<T>`], and reads its value as a `T` with [`Settings::get`].

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::common::spelling;
use crate::scene::{Error, Result};

/// The declaration of a setting whose value is a `T`.
///
/// A choice defaults to its first value. Every other setting is an `Option`, which is `None` unless it was given.
pub struct Setting<T: 'static> {
    key: &'static str,
    help: &'static str,
    parser: Parser<T>,
    is_for_one_model: bool,
    has_values_of_model: bool,
}

enum Parser<T: 'static> {
    /// The value is one of these, given by its name.
    Choice(&'static [(&'static str, T)]),
    /// The value is parsed from free text. `T` is an `Option`, which `parse` makes `None` for invalid text.
    Text { syntax: Syntax, parse: fn(&str) -> T, is_some: fn(&T) -> bool, none: fn() -> T },
}

/// A description of the text that a setting accepts.
#[derive(Clone, Copy)]
struct Syntax {
    /// The placeholder in help texts, such as `NUMBER`.
    placeholder: &'static str,
    /// The end of the error message "KEY needs ...".
    expected: &'static str,
    is_path: bool,
}

impl Syntax {
    const FILE: Self = Self { placeholder: "FILE", expected: "a file", is_path: true };

    const fn number(expected: &'static str) -> Self {
        Self { placeholder: "NUMBER", expected, is_path: false }
    }

    const fn custom(placeholder: &'static str) -> Self {
        Self { placeholder, expected: placeholder, is_path: false }
    }

    fn error(self, key: &str) -> Error {
        Error::invalid_option(format!("{key} needs {}", self.expected))
    }
}

impl<T> Setting<T> {
    /// Declares a choice among named values, of which the first is the default.
    pub const fn choice(key: &'static str, choices: &'static [(&'static str, T)], help: &'static str) -> Self {
        assert!(!choices.is_empty());
        Self { key, help, parser: Parser::Choice(choices), is_for_one_model: false, has_values_of_model: false }
    }

    /// Marks a setting that describes one model, and so is not passed on to those that are attached to it.
    pub const fn for_one_model(mut self) -> Self {
        self.is_for_one_model = true;
        self
    }

    /// Marks a setting whose values [each model lists](crate::scene::Model::setting_values). It must also take `auto`.
    pub const fn with_values_of_model(mut self) -> Self {
        self.has_values_of_model = true;
        self
    }
}

impl Setting<bool> {
    /// Declares a switch that is on unless it is set to `off`.
    pub const fn on_by_default(key: &'static str, help: &'static str) -> Self {
        Self::choice(key, &[("on", true), ("off", false)], help)
    }

    /// Declares a switch that is off unless it is set to `on`.
    pub const fn off_by_default(key: &'static str, help: &'static str) -> Self {
        Self::choice(key, &[("off", false), ("on", true)], help)
    }
}

impl Setting<Option<bool>> {
    /// Declares a switch whose default, `auto`, is `None` and leaves the decision to the format.
    pub const fn auto_by_default(key: &'static str, help: &'static str) -> Self {
        Self::choice(key, &[("auto", None), ("on", Some(true)), ("off", Some(false))], help)
    }
}

impl<T> Setting<Option<T>> {
    /// Declares a setting with its own parser. `syntax` shows the form of a value in help texts and errors.
    pub const fn custom(
        key: &'static str,
        syntax: &'static str,
        parse: fn(&str) -> Option<T>,
        help: &'static str,
    ) -> Self {
        Self::text(key, Syntax::custom(syntax), parse, help)
    }

    const fn text(key: &'static str, syntax: Syntax, parse: fn(&str) -> Option<T>, help: &'static str) -> Self {
        Self {
            key,
            help,
            parser: Parser::Text { syntax, parse, is_some: Option::is_some, none: || None },
            is_for_one_model: false,
            has_values_of_model: false,
        }
    }
}

impl Setting<Option<f64>> {
    /// Declares a number from 1e-6 to 1e12.
    pub const fn positive_number(key: &'static str, help: &'static str) -> Self {
        let parse = |text: &str| text.parse().ok().filter(|number| (1e-6..=1e12).contains(number));
        Self::text(key, Syntax::number("a number above 0, from 1e-6 to 1e12"), parse, help)
    }
}

impl Setting<Option<u64>> {
    /// Declares an integer that is not negative.
    pub const fn whole_number(key: &'static str, help: &'static str) -> Self {
        Self::text(key, Syntax::number("a whole number"), |text| text.parse().ok(), help)
    }
}

impl Setting<Option<PathBuf>> {
    /// Declares the path of a file.
    pub const fn file(key: &'static str, help: &'static str) -> Self {
        Self::text(key, Syntax::FILE, |text| (!text.is_empty()).then(|| text.into()), help)
    }
}

/// The declaration of a group of settings whose keys differ in their last part, such as `bve.var.NAME`.
pub struct SettingFamily<T> {
    /// The key, with a placeholder in capitals as its last part.
    key: &'static str,
    help: &'static str,
    syntax: Syntax,
    /// Parses the last part of a key together with its value.
    parse: fn(&str, &str) -> Result<T>,
}

impl<T> SettingFamily<T> {
    /// Declares a family whose parser is given the last part of the key and the value.
    pub const fn custom(
        key: &'static str,
        syntax: &'static str,
        parse: fn(&str, &str) -> Result<T>,
        help: &'static str,
    ) -> Self {
        Self { key, help, syntax: Syntax::custom(syntax), parse }
    }

    /// Returns the part of `key` that replaces the placeholder, if the key belongs to the family.
    fn member_name<'a>(&self, key: &'a str) -> Option<&'a str> {
        let prefix = self.key.trim_end_matches(|letter: char| letter.is_ascii_uppercase());
        key.strip_prefix(prefix).filter(|name| !name.is_empty())
    }
}

impl SettingFamily<(String, PathBuf)> {
    /// Declares a family of files. Each member is the last part of its key and a path.
    pub const fn files(key: &'static str, help: &'static str) -> Self {
        Self { key, help, syntax: Syntax::FILE, parse: |name, path| Ok((name.to_owned(), path.into())) }
    }
}

/// A setting or a family of any value type, as [`Format::settings`](super::Format::settings) lists it.
pub trait AnySetting: Sync {
    /// Returns the key. That of a family ends in a placeholder in capitals.
    fn key(&self) -> &'static str;

    /// Returns the description for `--help`.
    fn help(&self) -> &'static str;

    /// Returns the form of a value, such as `on|off` or `FILE`.
    fn value_syntax(&self) -> String;

    /// Returns whether the value is the path of a file.
    fn is_path(&self) -> bool;

    fn is_for_one_model(&self) -> bool {
        false
    }

    fn has_values_of_model(&self) -> bool {
        false
    }

    /// Returns whether `key` is this setting's key, or that of a member of this family.
    fn matches(&self, key: &str) -> bool;

    /// Checks the value given for a matching key, and returns it in its canonical spelling.
    fn validate<'a>(&self, key: &str, value: &'a str) -> Result<&'a str>;
}

impl<T: Sync> AnySetting for Setting<T> {
    fn key(&self) -> &'static str {
        self.key
    }

    fn help(&self) -> &'static str {
        self.help
    }

    fn value_syntax(&self) -> String {
        match self.parser {
            Parser::Choice(choices) => choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join("|"),
            Parser::Text { syntax, .. } => syntax.placeholder.to_owned(),
        }
    }

    fn is_path(&self) -> bool {
        matches!(self.parser, Parser::Text { syntax, .. } if syntax.is_path)
    }

    fn is_for_one_model(&self) -> bool {
        self.is_for_one_model
    }

    fn has_values_of_model(&self) -> bool {
        self.has_values_of_model
    }

    fn matches(&self, key: &str) -> bool {
        self.key == key
    }

    fn validate<'a>(&self, key: &str, value: &'a str) -> Result<&'a str> {
        match self.parser {
            Parser::Choice(choices) => {
                let names: Vec<_> = choices.iter().map(|&(name, _)| (name, name)).collect();
                spelling::choose(key, value, &names)
            }
            Parser::Text { parse, is_some, .. } if is_some(&parse(value)) => Ok(value),
            Parser::Text { syntax, .. } => Err(syntax.error(key)),
        }
    }
}

impl<T> AnySetting for SettingFamily<T> {
    fn key(&self) -> &'static str {
        self.key
    }

    fn help(&self) -> &'static str {
        self.help
    }

    fn value_syntax(&self) -> String {
        self.syntax.placeholder.to_owned()
    }

    fn is_path(&self) -> bool {
        self.syntax.is_path
    }

    fn matches(&self, key: &str) -> bool {
        self.member_name(key).is_some()
    }

    fn validate<'a>(&self, key: &str, value: &'a str) -> Result<&'a str> {
        if self.syntax.is_path && value.is_empty() {
            return Err(self.syntax.error(key));
        }
        (self.parse)(self.member_name(key).unwrap_or_default(), value)?;
        Ok(value)
    }
}

/// The settings that were given for a shot, of any formats. Every value is valid for its key.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    /// Sets a value from text. Fails if no format has the key, or if the value is invalid.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let value = super::setting(key)?.validate(key, value)?;
        self.0.insert(key.to_owned(), value.to_owned());
        Ok(())
    }

    /// Returns the settings that apply to an attached model too.
    pub fn for_attached_model(&self) -> Self {
        let mut settings = self.clone();
        settings.0.retain(|key, _| super::setting(key).is_ok_and(|setting| !setting.is_for_one_model()));
        settings
    }

    /// Returns the value of a setting, or its default.
    pub fn get<T: Clone>(&self, setting: &Setting<T>) -> T {
        let given = self.0.get(setting.key).map(String::as_str);
        match setting.parser {
            Parser::Choice(choices) => {
                let (_, value) = choices.iter().find(|(name, _)| given == Some(name)).unwrap_or(&choices[0]);
                value.clone()
            }
            Parser::Text { parse, none, .. } => given.map_or_else(none, parse),
        }
    }

    /// Returns the members of a family that were given, in the order of their keys.
    pub fn family<T>(&self, family: &SettingFamily<T>) -> impl Iterator<Item = T> {
        self.iter().filter_map(|(key, value)| (family.parse)(family.member_name(key)?, value).ok())
    }

    /// Returns the key and the text of each setting that was given, in the order of the keys.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }
}
