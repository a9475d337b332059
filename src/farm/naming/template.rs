//! The templates of `--name`, such as `{dir}/BTN{stem:lower}`.

use std::path::PathBuf;
use std::str::FromStr;

use super::portable;
use crate::farm::vary::Variation;
use crate::scene::{Error, Result};
use crate::shot::option_table::Choice;

/// A path below the output folder, without its extension, that differs from model to model.
#[derive(Clone, Debug, PartialEq)]
pub struct NameTemplate(Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(String),
    Value { placeholder: Placeholder, case: Option<Case> },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Placeholder {
    Key(Key),
    /// The value of a varied shot option or setting.
    Varied(String),
}

impl Placeholder {
    fn parse(text: &str) -> Result<Self> {
        Key::parse(text)
            .map(Self::Key)
            .or_else(|error| if Variation::is_key(text) { Ok(Self::Varied(text.to_owned())) } else { Err(error) })
    }
}

/// What a placeholder stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Dir,
    Stem,
    Extension,
    Unit,
    Clip,
    Team,
    Hash,
}

impl Choice for Key {
    const NOUN: &str = "placeholder";
    const CHOICES: &[(&str, Self)] = &[
        ("dir", Self::Dir),
        ("stem", Self::Stem),
        ("ext", Self::Extension),
        ("unit", Self::Unit),
        ("clip", Self::Clip),
        ("team", Self::Team),
        ("hash", Self::Hash),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Case {
    Lower,
    Upper,
}

impl Choice for Case {
    const NOUN: &str = "letter case";
    const CHOICES: &[(&str, Self)] = &[("lower", Self::Lower), ("upper", Self::Upper)];
}

impl FromStr for NameTemplate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.replace('\\', "/");
        if text.starts_with('/') || text.split('/').any(|name| name == ".." || name.ends_with(':')) {
            return Err(Error::invalid_option("expected a path below the output folder"));
        }
        if text.is_empty() || text.ends_with('/') {
            return Err(Error::invalid_option("expected a file's name at the end, such as {stem}"));
        }
        let unpaired = || Error::invalid_option("each { needs one }, as in {stem}");
        let literal = |text: &str| if text.contains('}') { Err(unpaired()) } else { Ok(Piece::Text(text.to_owned())) };
        let mut parts = text.split('{');
        let mut pieces = vec![literal(parts.next().unwrap_or_default())?];
        for part in parts {
            let (placeholder, rest) = part.split_once('}').ok_or_else(unpaired)?;
            pieces.extend([parse_placeholder(placeholder)?, literal(rest)?]);
        }
        Ok(Self(pieces))
    }
}

fn parse_placeholder(text: &str) -> Result<Piece> {
    Ok(match text.split_once(':') {
        Some((key, case)) => Piece::Value { placeholder: Placeholder::parse(key)?, case: Some(Case::parse(case)?) },
        None => Piece::Value { placeholder: Placeholder::parse(text)?, case: None },
    })
}

impl NameTemplate {
    /// Returns the offset of the first known placeholder in a text.
    pub fn first_placeholder(text: &str) -> Option<usize> {
        let is_known = |&start: &usize| {
            text[start + 1..].split(['}', ':']).next().is_some_and(|key| Placeholder::parse(key).is_ok())
        };
        text.match_indices('{').map(|(start, _)| start).find(is_known)
    }

    pub fn uses(&self, wanted: Key) -> bool {
        self.placeholders().any(|placeholder| *placeholder == Placeholder::Key(wanted))
    }

    pub fn placeholders(&self) -> impl Iterator<Item = &Placeholder> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Value { placeholder, .. } => Some(placeholder),
            Piece::Text(_) => None,
        })
    }

    /// Returns the template with a hyphen and the value of each of some varied keys at its end.
    pub fn with_varied<'k>(mut self, keys: impl Iterator<Item = &'k str>) -> Self {
        for key in keys {
            let value = Piece::Value { placeholder: Placeholder::Varied(key.to_owned()), case: None };
            self.0.extend([Piece::Text("-".to_owned()), value]);
        }
        self
    }

    /// Returns the path, with `extension` added unless the template ends in it. It never leads out of its folder.
    pub fn expand(&self, value_of: impl Fn(&Placeholder) -> String, extension: Option<&str>) -> PathBuf {
        let expand = |piece: &Piece| match *piece {
            Piece::Text(ref text) => text.clone(),
            Piece::Value { ref placeholder, case } => {
                // A name from a model's file cannot add a folder.
                let value = value_of(placeholder);
                let value = if *placeholder == Placeholder::Key(Key::Dir) { value } else { value.replace('/', "%2F") };
                match case {
                    Some(Case::Lower) => value.to_lowercase(),
                    Some(Case::Upper) => value.to_uppercase(),
                    None => value,
                }
            }
        };
        let mut path: String = self.0.iter().map(expand).collect();
        if let Some(ending) = extension.map(|extension| format!(".{extension}"))
            && !matches!(self.0.last(), Some(Piece::Text(text)) if text.ends_with(&ending))
        {
            path += &ending;
        }
        path.split('/').filter(|name| !matches!(*name, "" | ".")).map(|name| portable(name.as_ref())).collect()
    }
}
