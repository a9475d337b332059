//! The tables that declare the options of shots and of every product.
//!
//! A declaration holds an option's name, help, parser and relations to other options. Command-line flags, plan keys,
//! shell completions, cache keys and the library's setters all come from it.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::parse;
use crate::common::spelling;
use crate::compose::Attachment;
use crate::formats;
use crate::scene::{Error, ErrorKind, Result};

/// What front ends need to know about an option.
pub struct OptionInfo {
    pub name: &'static str,
    /// The placeholder for the value in help texts.
    pub value_name: &'static str,
    pub help: &'static str,
    pub arity: Arity,
    pub value_kind: ValueKind,
    /// Returns the values that a shell may offer.
    pub completions: fn() -> Vec<&'static str>,
    /// Returns more text for the long form of the help.
    pub details: Option<fn() -> String>,
    /// An option that may not be on the same command line.
    pub conflicts_with: Option<&'static OptionInfo>,
    /// The options that this one cancels if they were given at a lower level, such as in a plan's defaults.
    pub replaces: &'static [&'static OptionInfo],
    /// An environment variable whose list of paths is added to the option's values, outside plans.
    pub env: Option<&'static str>,
}

impl OptionInfo {
    pub fn takes_colour(&self) -> bool {
        self.value_name.contains("RRGGBB") || self.takes_team()
    }

    /// Returns whether a value is a team, which may be a number, a name or a colour.
    pub fn takes_team(&self) -> bool {
        matches!(self.name, "team" | "teams")
    }
}

impl PartialEq for OptionInfo {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// How many values an option takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// The option takes no value on the command line, where it means `true`. Elsewhere it takes `true` or `false`.
    Flag,
    /// The option takes one value, or none to mean `true`.
    Optional,
    One,
    /// The option takes one value each time that it is given, and the values accumulate.
    Repeated,
}

/// The structure of an option's value, where a front end must know it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// Plain text. A plan may write it as an array, whose items are joined with this separator.
    Text { separator: char },
    /// A folder or archive to search for files.
    SearchPath,
    /// A file, unless the value is one of these keywords.
    FileOr { keywords: &'static [&'static str] },
    /// A file, unless the value is a colour or `none`.
    FileOrColour,
    /// A format's setting as `KEY=VALUE`, whose value may be a file.
    Setting,
    /// An [`Attachment`], which names a file.
    Attachment,
}

impl ValueKind {
    /// Returns `value` with the path in it, if there is one, replaced by the result of `map`.
    pub fn map_path(self, value: &OsStr, mut map: impl FnMut(&Path) -> Result<PathBuf>) -> Result<OsString> {
        match self {
            Self::Text { .. } => Ok(value.to_owned()),
            Self::FileOr { keywords } if keywords.iter().any(|keyword| value.eq_ignore_ascii_case(keyword)) => {
                Ok(value.to_owned())
            }
            Self::FileOrColour
                if parse::is_none(&value.to_string_lossy()) || parse::colour(&value.to_string_lossy()).is_ok() =>
            {
                Ok(value.to_owned())
            }
            Self::SearchPath | Self::FileOr { .. } | Self::FileOrColour => Ok(map(Path::new(value))?.into()),
            Self::Attachment => {
                let mut attachment: Attachment = value.to_string_lossy().parse()?;
                attachment.model = map(&attachment.model)?;
                Ok(attachment.to_string().into())
            }
            Self::Setting => match value.to_string_lossy().split_once('=') {
                Some((key, file)) if formats::setting(key.trim())?.is_path() => {
                    Ok(format!("{key}={}", map(Path::new(file))?.display()).into())
                }
                _ => Ok(value.to_owned()),
            },
        }
    }
}

/// The declaration of an option that is stored in a `T`.
pub struct OptionDecl<T> {
    pub info: OptionInfo,
    setter: Setter<T>,
}

/// The function that parses a value into a `T`. Paths are kept apart because they need not be UTF-8.
enum Setter<T> {
    Text(fn(&mut T, &str) -> Result<()>),
    Path(fn(&mut T, &Path)),
}

impl<T> OptionDecl<T> {
    const fn new(name: &'static str, value_name: &'static str, help: &'static str, setter: Setter<T>) -> Self {
        let info = OptionInfo {
            name,
            value_name,
            help,
            arity: Arity::One,
            value_kind: ValueKind::Text { separator: ',' },
            completions: Vec::new,
            details: None,
            conflicts_with: None,
            replaces: &[],
            env: None,
        };
        Self { info, setter }
    }

    /// Declares an option with one text value.
    pub const fn text(
        name: &'static str,
        value_name: &'static str,
        help: &'static str,
        set: fn(&mut T, &str) -> Result<()>,
    ) -> Self {
        Self::new(name, value_name, help, Setter::Text(set))
    }

    /// Declares a flag. `set` gets `true` or `false` as text.
    pub const fn flag(name: &'static str, help: &'static str, set: fn(&mut T, &str) -> Result<()>) -> Self {
        Self::text(name, "", help, set).arity(Arity::Flag)
    }

    /// Declares an option whose value is a folder or archive to search.
    pub const fn path(
        name: &'static str,
        value_name: &'static str,
        help: &'static str,
        set: fn(&mut T, &Path),
    ) -> Self {
        Self::new(name, value_name, help, Setter::Path(set)).value_kind(ValueKind::SearchPath)
    }

    pub const fn arity(mut self, arity: Arity) -> Self {
        self.info.arity = arity;
        self
    }

    pub const fn value_kind(mut self, kind: ValueKind) -> Self {
        self.info.value_kind = kind;
        self
    }

    pub const fn completions(mut self, completions: fn() -> Vec<&'static str>) -> Self {
        self.info.completions = completions;
        self
    }

    pub const fn details(mut self, details: fn() -> String) -> Self {
        self.info.details = Some(details);
        self
    }

    pub const fn conflicts_with(mut self, other: &'static OptionInfo) -> Self {
        self.info.conflicts_with = Some(other);
        self
    }

    pub const fn replaces(mut self, others: &'static [&'static OptionInfo]) -> Self {
        self.info.replaces = others;
        self
    }

    pub const fn env(mut self, variable: &'static str) -> Self {
        self.info.env = Some(variable);
        self
    }

    /// Parses a value and stores it in `options`.
    pub fn apply(&self, options: &mut T, value: &OsStr) -> Result<()> {
        match self.setter {
            Setter::Text(set) => set(options, &value.to_string_lossy()),
            Setter::Path(set) => {
                set(options, Path::new(value));
                Ok(())
            }
        }
    }
}

/// An option of any table.
pub trait AnyOption: Sync {
    fn info(&self) -> &OptionInfo;

    /// Checks that the option can have this value.
    fn check(&self, value: &OsStr) -> Result<()>;
}

impl<T: Default> AnyOption for OptionDecl<T> {
    fn info(&self) -> &OptionInfo {
        &self.info
    }

    fn check(&self, value: &OsStr) -> Result<()> {
        self.apply(&mut T::default(), value)
    }
}

/// A set of options with a table of declarations. [`declare_options`] implements it.
pub trait Options: Default + PartialEq + 'static {
    const TABLE: &[&OptionDecl<Self>];

    fn setter_error(&mut self) -> &mut SetterError;

    /// Returns the table in a form that does not name `Self`.
    fn table() -> Vec<&'static dyn AnyOption> {
        Self::TABLE.iter().map(|&option| option as &dyn AnyOption).collect()
    }

    fn find(name: &str) -> Option<&'static OptionDecl<Self>> {
        Self::TABLE.iter().copied().find(|option| option.info.name == name)
    }

    /// Sets an option as `--name=value` would.
    fn set_by_name(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        let unknown = || spelling::unknown("option", name, Self::TABLE.iter().map(|option| option.info.name));
        let option = Self::find(name).ok_or_else(unknown)?;
        option.apply(self, value.as_ref()).map_err(|error| error.context(format!("`{name}`")))?;
        Ok(self)
    }

    /// Sets an option for a typed setter. The value is parsed as text, so the setter accepts just what the flag does.
    fn with(self, option: &OptionDecl<Self>, value: impl Display) -> Self {
        self.with_os_str(option, value.to_string().as_ref())
    }

    /// Does the same as [`Options::with`] for a value that need not be UTF-8.
    fn with_os_str(mut self, option: &OptionDecl<Self>, value: &OsStr) -> Self {
        if let Err(error) = option.apply(&mut self, value) {
            self.setter_error().record(&error.context(format!("`{}`", option.info.name)));
        }
        self
    }
}

/// The first invalid value that a typed setter was given. Setters chain, so it is reported when the options are used.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SetterError(Option<InvalidValue>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct InvalidValue {
    kind: ErrorKind,
    message: String,
}

impl SetterError {
    fn record(&mut self, error: &Error) {
        self.0.get_or_insert_with(|| InvalidValue { kind: error.kind(), message: error.to_string() });
    }

    pub fn check(&self) -> Result<()> {
        match &self.0 {
            Some(InvalidValue { kind, message }) => Err(Error::new(*kind, message)),
            None => Ok(()),
        }
    }
}

/// An enum whose values an option names.
pub trait Choice: Copy + PartialEq + 'static {
    /// What the values are called in an error message.
    const NOUN: &str;
    /// Each name and its value. A value's first name is its usual one.
    const CHOICES: &[(&str, Self)];

    /// Parses a name, in any letter case.
    fn parse(name: &str) -> Result<Self> {
        spelling::choose(Self::NOUN, name, Self::CHOICES)
    }

    fn name(self) -> &'static str {
        Self::CHOICES.iter().find(|(_, value)| *value == self).map_or("", |(name, _)| name)
    }

    fn names() -> Vec<&'static str> {
        Self::CHOICES.iter().map(|(name, _)| *name).collect()
    }
}

/// Declares each option of a type as a static, and implements [`Options`] with the list of them.
///
/// The type needs a field `setter_error`.
macro_rules! declare_options {
    ($type:ty; $($name:ident = $declaration:expr;)*) => {
        $(pub static $name: $crate::shot::option_table::OptionDecl<$type> = $declaration;)*

        impl $crate::shot::option_table::Options for $type {
            const TABLE: &[&$crate::shot::option_table::OptionDecl<Self>] = &[$(&$name),*];

            fn setter_error(&mut self) -> &mut $crate::shot::option_table::SetterError {
                &mut self.setter_error
            }
        }
    };
}

/// Makes a setter that parses its text into one field.
macro_rules! field {
    ($($field:ident).+, $parse:expr) => {
        |options, text| {
            options.$($field).+ = $parse(text)?.into();
            Ok(())
        }
    };
}

pub(crate) use {declare_options, field};
