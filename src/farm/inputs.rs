//! Turns files, folders and globs into a sorted list of models.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::paths::{Glob, below, normalised};
use super::probe::{Entry, Probe};
use crate::assets::{Store, archive};
use crate::formats;
use crate::scene::{Error, Result};

/// A model to render, or a place that should have held some.
#[derive(Clone, Debug)]
pub struct Input {
    /// Usable from the working folder.
    pub path: PathBuf,
    /// Its place below the search's base, which outputs mirror.
    pub relative: PathBuf,
    /// Why it cannot be rendered, if the search already knows.
    pub fault: Option<Error>,
}

/// What to search, and what to leave out.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// Files, folders and globs.
    pub patterns: Vec<PathBuf>,
    /// One that matches a folder leaves out all that is in it.
    pub exclude: Vec<Glob>,
    /// Names in this folder's own path are not matched against `exclude`.
    pub home: PathBuf,
    /// What [`Input::relative`] starts from. By default, the folder that the patterns have in common.
    pub base: Option<PathBuf>,
    /// Output folders, which are never searched.
    pub avoid: Vec<PathBuf>,
}

impl Search {
    pub fn run(&self) -> Result<Vec<Input>> {
        let walker = Walker {
            search: self,
            probe: Probe::default(),
            avoid: self.avoid.iter().map(|folder| normalised(folder)).collect(),
        };
        let mut found: BTreeMap<_, _> = BTreeMap::new();
        let mut common: Option<PathBuf> = None;
        for pattern in &self.patterns {
            let (base, entries) = walker.expand(pattern)?;
            let base = normalised(&base);
            // A mistyped path must not move the outputs of the others.
            if entries.iter().any(|(_, fault)| fault.is_none()) {
                common = Some(shared_start(common.as_ref().unwrap_or(&base), &base));
            }
            for entry in entries {
                found.entry(normalised(&entry.0)).or_insert(entry);
            }
        }
        let base = self.base.as_deref().map(normalised).or(common).unwrap_or_default();
        let input = |(whole, (path, fault)): (PathBuf, Entry)| {
            let below = whole.strip_prefix(shared_start(&base, &whole)).unwrap_or(&whole);
            Input {
                path,
                relative: below.components().filter(|name| matches!(name, Component::Normal(_))).collect(),
                fault,
            }
        };
        Ok(found.into_iter().map(input).collect())
    }
}

fn shared_start(a: &Path, b: &Path) -> PathBuf {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|(name, _)| name).collect()
}

struct Walker<'a> {
    search: &'a Search,
    probe: Probe,
    avoid: Vec<PathBuf>,
}

impl Walker<'_> {
    /// The folder that a pattern starts from, and what it stands for.
    fn expand(&self, pattern: &Path) -> Result<(PathBuf, Vec<Entry>)> {
        // A folder that exists is meant as it is written, whatever brackets its name has.
        let is_wild = |head: &&Path| {
            head.file_name().is_some_and(|name| name.to_string_lossy().contains(['*', '?', '[', '{'])) && !head.is_dir()
        };
        let is_in_a_file = pattern.ancestors().skip(1).any(Path::is_file);
        let first_wild = pattern.ancestors().filter(is_wild).last();
        let (base, glob): (PathBuf, _) = match std::fs::metadata(pattern) {
            Ok(found) if found.is_dir() => (pattern.to_owned(), None),
            Err(_) if first_wild.is_some() => {
                let base = first_wild.and_then(Path::parent).unwrap_or(pattern);
                let glob = Glob::new(&pattern.strip_prefix(base).unwrap_or(pattern).to_string_lossy())?;
                let is_as_written = base.as_os_str().is_empty() || base.exists() || is_in_a_file;
                (
                    if is_as_written { base.to_owned() } else { below(Path::new(""), &base.to_string_lossy()) },
                    Some(glob),
                )
            }
            Err(_) if is_in_a_file && pattern.extension().is_none() => (pattern.to_owned(), None),
            found => {
                let mut entries = match found {
                    Ok(found) if found.is_file() && Probe::is_archive(pattern) => self.probe.members(pattern),
                    Err(error) if !is_in_a_file => {
                        vec![(pattern.to_owned(), Some(Error::io("read", pattern, error)))]
                    }
                    _ => vec![(pattern.to_owned(), None)],
                };
                if entries.is_empty() {
                    entries.push((
                        pattern.to_owned(),
                        Some(Error::invalid_option("no model was found in this archive").in_file(pattern)),
                    ));
                }
                entries.retain(|(path, _)| !self.excludes(path));
                return Ok((pattern.parent().unwrap_or(pattern).to_owned(), entries));
            }
        };
        let mut entries = self.walk(&base, glob.as_ref());
        if entries.is_empty() {
            let cause = if glob.is_some() { "no model matches this" } else { "no model was found in this folder" };
            entries.push((
                pattern.to_owned(),
                Some(
                    Store::default().casc_error(&base).unwrap_or_else(|| Error::invalid_option(cause).in_file(pattern)),
                ),
            ));
        } else {
            entries.retain(|(path, _)| !self.excludes(path));
        }
        Ok((base, entries))
    }

    fn excludes(&self, path: &Path) -> bool {
        self.search.exclude.iter().any(|glob| glob.matches_within(path.strip_prefix(&self.search.home).unwrap_or(path)))
    }

    fn walk(&self, base: &Path, glob: Option<&Glob>) -> Vec<Entry> {
        let start = if base.as_os_str().is_empty() { Path::new(".") } else { base };
        let spelt = |path: &Path| base.join(path.strip_prefix(start).unwrap_or(path));
        // A folder that a glob matches is searched like one that was named.
        let wanted = |path: &Path| glob.is_none_or(|glob| glob.matches_start(path.strip_prefix(start).unwrap_or(path)));
        let probe = self.probe.for_glob(glob);
        if let Some(archive) = start.ancestors().find(|place| place.is_file()) {
            let folded = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
            let below = |(path, fault): Entry| {
                let rest: PathBuf = path.components().skip(start.components().count()).collect();
                let is_wanted = folded(&path).starts_with(folded(start)) && wanted(&start.join(rest));
                (is_wanted || path == archive).then_some((path, fault))
            };
            return probe.members(archive).into_iter().filter_map(below).collect();
        }
        let may_hold_wanted = |path: &Path| wanted(path) || archive::has_archive_extension(path);
        let searchable = |entry: &walkdir::DirEntry| {
            let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.depth() == 0
                || !(hidden || entry.file_type().is_dir() && self.avoid.contains(&normalised(entry.path())))
        };
        let mut files = Vec::new();
        let mut faults = Vec::new();
        for entry in WalkDir::new(start).follow_links(true).into_iter().filter_entry(searchable) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && may_hold_wanted(entry.path()) => {
                    files.push(spelt(entry.path()))
                }
                Ok(_) => {}
                Err(error) => {
                    // A folder that may not be read can hide models, and so can a dangling link that is named like one.
                    if let Some(path) = error.path().map(Path::to_owned)
                        && let Some(cause) = error.into_io_error()
                        && (cause.kind() == std::io::ErrorKind::PermissionDenied
                            || wanted(&path) && formats::has_model_extension(&path))
                    {
                        faults.push((spelt(&path), Some(Error::io("read", &path, cause))));
                    }
                }
            }
        }
        super::in_parallel(&files, |path| probe.models_in(path))
            .into_iter()
            .flatten()
            .filter(|(path, _)| wanted(path))
            .chain(faults)
            .collect()
    }
}
