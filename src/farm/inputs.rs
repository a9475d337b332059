//! Turns files, folders and globs into a sorted list of models.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::in_parallel;
use super::paths::{Glob, join_ignoring_case, normalised};
use super::probe::{Found, Probe};
use crate::assets::archive::casc::Storage;
use crate::assets::path::ancestors;
use crate::assets::{Store, archive};
use crate::formats;
use crate::scene::{Error, Result};

/// A search skips a folder that holds one of these files. Build tools, such as cargo, write the second.
const SKIP_MARKERS: [&str; 2] = [".polykiln-ignore", "CACHEDIR.TAG"];

/// A model to render, or a path that should have led to models and did not.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its path from the working folder.
    pub path: PathBuf,
    /// Its path below the search's base folder. Its outputs get the same path below the output folder.
    pub relative: PathBuf,
    /// Why it cannot be rendered, if the search already knows.
    pub error: Option<Error>,
}

/// What to search, and what to leave out.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// The files, folders and globs to search.
    pub patterns: Vec<PathBuf>,
    /// The globs to leave out. One that matches a folder leaves out all that is in it.
    pub exclude: Vec<Glob>,
    /// Only the part of a path below this folder is matched against `exclude`.
    pub exclude_base: PathBuf,
    /// The folder that [`Input::relative`] starts from. By default it is the one that the patterns have in common.
    pub base: Option<PathBuf>,
    /// The folders that are never searched.
    pub output_dirs: Vec<PathBuf>,
}

impl Search {
    /// Returns the inputs, sorted by path and without duplicates. The archives that it opens stay in the store's cache.
    pub fn run(&self, store: &Store) -> Result<Vec<Input>> {
        let output_dirs = self.output_dirs.iter().map(|folder| normalised(folder)).collect();
        let walker = Walker { probe: Probe::new(store.clone()), output_dirs };
        let mut by_absolute_path = BTreeMap::new();
        let mut common_base: Option<PathBuf> = None;
        for pattern in &self.patterns {
            let Expansion { base, found } = self.expand(pattern, &walker)?;
            // A pattern that found no model, such as a misspelt path, is left out of the common base. Otherwise it
            // would change the output paths of all the other models.
            if found.iter().any(|found| found.error.is_none()) {
                let base = normalised(&base);
                common_base = Some(common_prefix(common_base.as_ref().unwrap_or(&base), &base));
            }
            for found in found {
                by_absolute_path.entry(normalised(&found.path)).or_insert(found);
            }
        }
        let base = self.base.as_deref().map(normalised).or(common_base).unwrap_or_default();
        let to_input = |(absolute, Found { path, error }): (PathBuf, Found)| {
            let rest = absolute.strip_prefix(common_prefix(&base, &absolute)).unwrap_or(&absolute);
            let relative = rest.components().filter(|name| matches!(name, Component::Normal(_))).collect();
            Input { path, relative, error }
        };
        Ok(by_absolute_path.into_iter().map(to_input).collect())
    }

    /// Finds the models of one pattern: a file, a folder, an archive, a path into an archive, or a glob.
    fn expand(&self, pattern: &Path, walker: &Walker) -> Result<Expansion> {
        let is_in_archive = walker.probe.store.container_of(pattern).is_some_and(|container| container != pattern);
        let first_wildcard = pattern.ancestors().filter(|path| ends_in_wildcard(path)).last();
        let found = match std::fs::metadata(pattern) {
            Ok(metadata) if metadata.is_dir() => return Ok(self.expand_folder(pattern, pattern.into(), None, walker)),
            Ok(metadata) if metadata.is_file() && Probe::is_archive(pattern) => walker.archive_models(pattern),
            Ok(_) => vec![Found::model(pattern)],
            // A file in memory.
            Err(_) if walker.probe.store.file_system().is_file(pattern) => {
                match archive::has_archive_extension(pattern) {
                    true => walker.archive_models(pattern),
                    false => vec![Found::model(pattern)],
                }
            }
            Err(_) if first_wildcard.is_some() => {
                let base = first_wildcard.and_then(Path::parent).unwrap_or(pattern);
                let glob = Glob::new(&pattern.strip_prefix(base).unwrap_or(pattern).to_string_lossy())?;
                let base = if base.as_os_str().is_empty() || base.exists() || is_in_archive {
                    base.to_owned()
                } else {
                    join_ignoring_case(Path::new(""), &base.to_string_lossy())
                };
                return Ok(self.expand_folder(pattern, base, Some(&glob), walker));
            }
            Err(error) if !is_in_archive => vec![Found::failure(pattern, Error::io("read", pattern, error))],
            Err(_) if archive::is_map(pattern) => walker.archive_models(pattern),
            Err(_) if is_inner_folder(pattern) => {
                return Ok(self.expand_folder(pattern, pattern.into(), None, walker));
            }
            Err(_) => vec![Found::model(pattern)],
        };
        Ok(Expansion { base: pattern.parent().unwrap_or(pattern).to_owned(), found: self.without_excluded(found) })
    }

    fn expand_folder(&self, pattern: &Path, base: PathBuf, glob: Option<&Glob>, walker: &Walker) -> Expansion {
        let found = walker.walk(&base, glob);
        if !found.is_empty() {
            return Expansion { base, found: self.without_excluded(found) };
        }
        let message = if glob.is_some() { "no model matches this" } else { "no model was found in this folder" };
        let error = Error::not_found([message, walker.advice_for(&base)].concat()).in_file(pattern);
        Expansion { base, found: vec![Found::failure(pattern, error)] }
    }

    fn without_excluded(&self, mut found: Vec<Found>) -> Vec<Found> {
        found.retain(|Found { path, .. }| {
            let path = path.strip_prefix(&self.exclude_base).unwrap_or(path);
            !self.exclude.iter().any(|glob| glob.matches_within(path))
        });
        found
    }
}

/// The result of expanding one pattern.
struct Expansion {
    /// The folder that the pattern starts from.
    base: PathBuf,
    found: Vec<Found>,
}

/// Returns whether a path's last name is a glob. The name of an existing folder never is, whatever brackets it has.
fn ends_in_wildcard(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains(['*', '?', '[', '{'])) && !path.is_dir()
}

/// Returns whether a path into an archive names a folder. A file id has no extension, and a layer has one.
fn is_inner_folder(path: &Path) -> bool {
    let is_file_id = path.file_name().and_then(|name| archive::casc::file_id(name.to_str()?)).is_some();
    path.extension().is_none() && !is_file_id || archive::is_layer(path)
}

fn is_like_folder(path: &Path) -> bool {
    path.extension().is_none() && !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Returns a path in lower case and without `.`, as the members of an archive are compared.
fn comparable(path: &Path) -> PathBuf {
    let names = path.components().filter(|name| *name != Component::CurDir);
    PathBuf::from_iter(names).to_string_lossy().to_lowercase().into()
}

fn common_prefix(a: &Path, b: &Path) -> PathBuf {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|(name, _)| name).collect()
}

/// Lists the models in folders and archives.
struct Walker {
    probe: Probe,
    /// The absolute paths of the folders to skip.
    output_dirs: Vec<PathBuf>,
}

impl Walker {
    fn archive_models(&self, archive: &Path) -> Vec<Found> {
        let found = self.probe.archive_members(archive, &|_| true);
        if found.is_empty() {
            let error = Error::not_found("no model was found in this archive").in_file(archive);
            return vec![Found::failure(archive, error)];
        }
        found
    }

    /// Returns the models below a folder, which may be inside an archive. The paths start with `base`.
    fn walk(&self, base: &Path, glob: Option<&Glob>) -> Vec<Found> {
        let start = if base.as_os_str().is_empty() { Path::new(".") } else { base };
        let from_base = |path: &Path| base.join(path.strip_prefix(start).unwrap_or(path));
        // If the glob matches a folder, every model below that folder is wanted.
        let is_wanted = |path: &Path| {
            glob.is_none_or(|glob| glob.matches_path_or_ancestor(path.strip_prefix(start).unwrap_or(path)))
        };
        let probe = self.probe.for_glob(glob);

        let folder = comparable(start);
        let is_wanted_member =
            |path: &Path| comparable(path).strip_prefix(&folder).is_ok_and(|rest| is_wanted(&start.join(rest)));
        let members_of = |archive: &Path| {
            let mut members = probe.archive_members(archive, &is_wanted_member);
            members.retain(|Found { path, .. }| path == archive || is_wanted_member(path));
            members
        };
        if let Some(archive) = probe.store.container_of(start) {
            return members_of(archive);
        }

        let mut files = Vec::new();
        let mut installations = Vec::new();
        let mut failures = Vec::new();
        for entry in WalkDir::new(start).follow_links(true).into_iter().filter_entry(|entry| !self.skips(entry)) {
            match entry {
                Ok(entry) => {
                    let path = entry.path();
                    if entry.file_type().is_file() && (is_wanted(path) || archive::has_archive_extension(path)) {
                        files.push(from_base(path));
                    } else if self.is_installation(&entry) {
                        installations.push(path.to_owned());
                    }
                }
                Err(error) => {
                    // Only errors that may hide a model are reported: a denied permission, or a broken link that is
                    // named like a model or like a folder, such as a drive that is not mounted.
                    if let Some(path) = error.path().map(Path::to_owned)
                        && let Some(cause) = error.into_io_error()
                        && (cause.kind() == std::io::ErrorKind::PermissionDenied
                            || is_wanted(&path) && (formats::has_model_extension(&path) || is_like_folder(&path)))
                    {
                        failures.push(Found::failure(from_base(&path), Error::io("read", &path, cause)));
                    }
                }
            }
        }
        let models = in_parallel(&files, |path| probe.models_in(path)).into_iter().flatten();
        let mut installed = Vec::from_iter(installations.iter().flat_map(|folder| members_of(folder)));
        // A folder on the disk does not hide the one of the same name in the storage of the game around it.
        if let Some(game) = self.installation_at_or_above(start).filter(|&game| game != start) {
            installed.extend(members_of(game).into_iter().filter(|found| found.path != game));
        }
        models.filter(|found| is_wanted(&found.path)).chain(installed).chain(failures).collect()
    }

    fn installation_at_or_above<'a>(&self, folder: &'a Path) -> Option<&'a Path> {
        ancestors(folder).find(|folder| self.probe.store.is_installation(folder))
    }

    /// Returns the end of the message for a folder without models, if a listfile may be what is lacking.
    fn advice_for(&self, folder: &Path) -> &'static str {
        let game = self.installation_at_or_above(folder).and_then(|game| self.probe.store.archive(game).ok());
        if game.is_some_and(|game| game.storage().is_some_and(Storage::needs_listfile)) {
            ": this game's folders are known only from --set wow.listfile=FILE, whose lines are `id;path`"
        } else {
            ""
        }
    }

    /// Returns whether an entry is an installed game. Below the start of a walk, only its top folder counts.
    fn is_installation(&self, entry: &DirEntry) -> bool {
        let is_installation = |folder: &Path| self.probe.store.is_installation(folder);
        entry.file_type().is_dir()
            && is_installation(entry.path())
            && (entry.depth() == 0 || !entry.path().parent().is_some_and(is_installation))
    }

    /// Returns whether an entry is hidden, or is an output folder, a marked one or a game's storage.
    ///
    /// The start of a walk is never skipped.
    fn skips(&self, entry: &DirEntry) -> bool {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_output_dir = || self.output_dirs.contains(&normalised(entry.path()));
        let is_marked = || SKIP_MARKERS.iter().any(|marker| entry.path().join(marker).exists());
        let is_storage =
            || entry.file_name().eq_ignore_ascii_case("data") && self.probe.store.is_installation(entry.path());
        entry.depth() > 0
            && (is_hidden || entry.file_type().is_dir() && (is_output_dir() || is_marked() || is_storage()))
    }
}
