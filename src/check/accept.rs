//! The only code that writes or deletes a golden.

use std::collections::BTreeMap;
use std::path::Path;

use super::VERSION;
use super::case::{Case, Verdict};
use super::goldens::Goldens;
use super::manifest::Manifest;
use super::pictures::pictures_in;
use crate::assets::ImageSequence;
use crate::assets::read_file;
use crate::farm::plan::Task;
use crate::farm::write::{remove_file, write_file};
use crate::scene::{Error, Result};

/// What an `accept` did, by the goldens' names.
#[derive(Debug, Default)]
pub struct Accepted {
    pub added: Vec<String>,
    pub updated: Vec<String>,
    pub unchanged: usize,
    pub pruned: Vec<String>,
    /// Stale, but the run was not fit to decide that.
    pub spared: Vec<String>,
    /// In an adopted folder, but left there by an earlier run than its last.
    pub passed_over: Vec<String>,
}

impl Goldens<'_> {
    /// Takes the pictures of a check that did not pass. `rendered` says whether a picture was written
    /// in this run, since one whose golden cannot be read is an error that accepting mends.
    pub fn accept(mut self, cases: &[Case], rendered: impl Fn(&Path) -> bool, may_prune: bool) -> Result<Accepted> {
        let before = self.manifest.clone();
        let mut accepted = Accepted::default();
        for case in cases {
            let picture = self.plan.out.join(&case.name);
            match case.result {
                Verdict::Pass => self.keep(&case.name, &mut accepted),
                Verdict::Stale if may_prune => self.prune(&case.name, &mut accepted)?,
                Verdict::Stale => accepted.spared.push(case.name.clone()),
                _ if rendered(&picture) => {
                    self.take(&case.name, &read_file(&picture)?, Some(VERSION), &mut accepted)?
                }
                _ => {}
            }
        }
        self.finish(&before).map(|()| accepted)
    }

    /// Takes the tasks' pictures from a folder that `check` or `run` wrote elsewhere, without rendering.
    pub fn adopt(mut self, tasks: &[Task], folder: &Path) -> Result<Accepted> {
        std::fs::read_dir(folder).map_err(|error| Error::io("read", folder, error))?;
        let before = self.manifest.clone();
        let mut accepted = Accepted::default();
        let theirs = Manifest::read(self.plan, folder)?;
        let tasks: BTreeMap<_, _> = tasks.iter().map(|task| (Path::new(&task.name), task)).collect();
        // All are read first, so that one damaged download changes nothing.
        let mut pictures = Vec::new();
        for name in pictures_in(folder) {
            // The other pages and passes of a sheet go by its first.
            let first_page = name
                .rsplit_once(".sheet")
                .zip(name.rsplit_once('.'))
                .map(|((stem, _), (_, ending))| format!("{stem}.sheet.{ending}"));
            if let Some(task) = Path::new(&name)
                .ancestors()
                .chain(first_page.as_deref().map(Path::new))
                .find_map(|head| tasks.get(head))
            {
                if theirs.as_ref().is_some_and(|theirs| !theirs.made_by.contains_key(&name)) {
                    accepted.passed_over.push(name);
                    continue;
                }
                ImageSequence::read(&folder.join(&name))?;
                pictures.push((name, task));
            }
        }
        if pictures.is_empty() {
            let example = tasks.keys().next().map(|name| format!(", such as {}", name.display())).unwrap_or_default();
            return Err(Error::invalid_option(format!("this folder holds none of the plan's pictures{example}"))
                .in_file(folder));
        }
        for (name, task) in pictures {
            let file = read_file(&folder.join(&name))?;
            if self.compare(&name, &file, &task.tolerance).is_ok_and(|(case, _)| case.result == Verdict::Pass) {
                accepted.unchanged += 1;
            } else {
                self.take(&name, &file, theirs.as_ref().map(|theirs| &*theirs.made_by[&name]), &mut accepted)?;
            }
        }
        self.finish(&before).map(|()| accepted)
    }

    /// A golden that came without a record is known, from now on, to be what this version makes.
    fn keep(&mut self, name: &str, accepted: &mut Accepted) {
        self.manifest.made_by.entry(name.to_owned()).or_insert_with(|| VERSION.to_owned());
        accepted.unchanged += 1;
    }

    fn take(&mut self, name: &str, file: &[u8], version: Option<&str>, accepted: &mut Accepted) -> Result<()> {
        let golden = self.plan.golden.join(name);
        (if golden.exists() { &mut accepted.updated } else { &mut accepted.added }).push(name.to_owned());
        match version {
            Some(version) => self.manifest.made_by.insert(name.to_owned(), version.to_owned()),
            None => self.manifest.made_by.remove(name),
        };
        write_file(&golden, file)
    }

    fn prune(&mut self, name: &str, accepted: &mut Accepted) -> Result<()> {
        remove_file(&self.plan.golden.join(name), &self.plan.golden)?;
        accepted.pruned.push(name.to_owned());
        Ok(())
    }

    fn finish(mut self, before: &Manifest) -> Result<()> {
        self.manifest.made_by.retain(|name, _| self.plan.golden.join(name).exists());
        if self.manifest == *before { Ok(()) } else { self.manifest.write(self.plan, &self.plan.golden) }
    }
}
