//! Option values as a user gave them, before they are parsed into a shot or a product's options.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::option_table::{AnyOption, Arity, OptionInfo, Options, ValueKind};
use super::parse;
use crate::assets::Store;
use crate::scene::Result;

/// A list of valid option values, in the order in which they apply.
#[derive(Clone, Default)]
pub struct OptionValues(Vec<OptionValue>);

#[derive(Clone)]
struct OptionValue {
    option: &'static OptionInfo,
    value: OsString,
}

impl OptionValue {
    /// Returns the path in the value, if it has one.
    fn path(&self) -> Option<PathBuf> {
        let mut found = None;
        self.option.value_kind.map_path(&self.value, |path| Ok(found.insert(path.to_owned()).clone())).ok()?;
        found
    }
}

impl OptionValues {
    /// Checks a value and appends it. A search path must exist on the disk.
    pub fn push(&mut self, option: &'static dyn AnyOption, value: impl Into<OsString>) -> Result<()> {
        let value = value.into();
        if option.info().value_kind == ValueKind::SearchPath {
            Store::default().check_searchable(Path::new(&value))?;
        }
        self.push_without_lookup(option, value)
    }

    /// Checks a value and appends it. A search path that does not exist fails only when a model is loaded.
    pub fn push_without_lookup(&mut self, option: &'static dyn AnyOption, value: OsString) -> Result<()> {
        option.check(&value)?;
        self.0.push(OptionValue { option: option.info(), value });
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns whether the option of this name has a value.
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|entry| entry.option.name == name)
    }

    /// Appends the values of a higher level, and drops those that they [replace](OptionInfo::replaces).
    pub fn override_with(&mut self, overrides: &Self) {
        self.0.retain(|earlier| !overrides.0.iter().any(|later| later.option.replaces.contains(&earlier.option)));
        self.append(overrides);
    }

    pub fn append(&mut self, later: &Self) {
        self.0.extend_from_slice(&later.0);
    }

    /// Returns the values of all other options.
    pub fn without(&self, options: &[&OptionInfo]) -> Self {
        Self(self.0.iter().filter(|entry| !options.contains(&entry.option)).cloned().collect())
    }

    /// Removes the values that name a file, and returns them.
    pub fn take_paths(&mut self) -> Self {
        Self(self.0.extract_if(.., |entry| entry.path().is_some()).collect())
    }

    /// Returns the values with every path replaced by the result of `map_path`.
    pub fn with_paths(&self, map_path: impl Fn(&Path) -> PathBuf) -> Result<Self> {
        let mapped = |&OptionValue { option, ref value }: &OptionValue| {
            Ok(OptionValue { option, value: option.value_kind.map_path(value, |path| Ok(map_path(path)))? })
        };
        self.0.iter().map(mapped).collect::<Result<_>>().map(Self)
    }

    /// Returns the name of each option with its value.
    pub fn pairs(&self) -> impl Iterator<Item = (&'static str, &OsStr)> {
        self.0.iter().map(|entry| (entry.option.name, &*entry.value))
    }

    /// Returns the values as the words of a command line.
    pub fn flags(&self) -> Vec<String> {
        let flag = |OptionValue { option, value }: &OptionValue| match option.arity {
            Arity::Flag => (parse::flag(&value.to_string_lossy()).ok()?).then(|| format!("--{}", option.name)),
            _ => Some(format!("--{}={}", option.name, value.display())),
        };
        self.0.iter().filter_map(flag).collect()
    }

    /// Applies the values to a default `T`. Options that are not in `T`'s table are skipped.
    pub fn build<T: Options>(&self) -> Result<T> {
        let mut options = T::default();
        self.apply_to(&mut options)?;
        Ok(options)
    }

    pub fn apply_to<T: Options>(&self, options: &mut T) -> Result<()> {
        for OptionValue { option, value } in &self.0 {
            if let Some(declaration) = T::find(option.name) {
                declaration.apply(options, value)?;
            }
        }
        Ok(())
    }

    /// Returns only the values that affect a `T`, sorted by name unless their order matters.
    pub fn effective<T: Options>(&self) -> Self {
        let Ok(expected) = self.build::<T>() else { return self.clone() };
        let is_equivalent = |values: &Self| values.build::<T>().is_ok_and(|built| built == expected);
        let mut effective = self.clone();
        for index in (0..self.0.len()).rev() {
            let mut without = effective.clone();
            without.0.remove(index);
            if is_equivalent(&without) {
                effective = without;
            }
        }
        let mut sorted = effective.clone();
        sorted.0.sort_by_key(|entry| entry.option.name);
        if is_equivalent(&sorted) { sorted } else { effective }
    }

    /// Returns each value as `name=value`, with every path replaced by the result of `map_path`.
    pub fn describe(&self, mut map_path: impl FnMut(&Path) -> PathBuf) -> Vec<String> {
        let describe = |OptionValue { option, value }: &OptionValue| {
            let mapped = option.value_kind.map_path(value, |path| Ok(map_path(path)));
            format!("{}={}", option.name, mapped.as_ref().unwrap_or(value).display())
        };
        self.0.iter().map(describe).collect()
    }

    /// Returns the paths among the values.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.iter().filter_map(OptionValue::path).collect()
    }
}

/// Groups assignments of the form `name=value` by name. The values of one name are joined with spaces.
pub fn values_by_name(assignments: &[String]) -> BTreeMap<String, String> {
    let mut by_name = BTreeMap::<String, Vec<&str>>::new();
    for (name, value) in assignments.iter().filter_map(|assignment| assignment.split_once('=')) {
        let values = by_name.entry(name.to_owned()).or_default();
        if !values.contains(&value) {
            values.push(value);
        }
    }
    by_name.into_iter().map(|(name, values)| (name, values.join(" "))).collect()
}
