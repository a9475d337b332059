//! Remembers what each task depended on and what it wrote, so that it need not run again until one of those changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::paths::{normalised, relative, slashed};
use super::places::{Output, Record};
use super::plan::{Plan, Task};
use super::write::{self, remove_file, write_file, write_output};
use super::{BUILD, JobReport, Places, Status};
use crate::api::Session;
use crate::assets::journal::{Lookup, Scope, digest, replay};
use crate::assets::{Store, path_components, read_file};
use crate::formats;
use crate::scene::{Error, Result};

pub const DEFAULT_FOLDER: &str = ".polykiln-cache";
/// Another layout gets another folder.
const VERSION: &str = "v1";

/// A file for each task, so that runs and shards that share a cache, or are killed, need no lock.
pub struct Cache<'a> {
    top: PathBuf,
    folder: PathBuf,
    places: &'a Places,
    plan: String,
    way: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    task: String,
    /// From the cache, which several plans may share.
    plan: String,
    /// The last names along the path to the plan's folder. A search from a root above the plan goes through them.
    way: Vec<String>,
    build: String,
    options: String,
    inputs: Vec<Asked>,
    record: Record,
    /// What earlier runs of the task wrote, and the last did not.
    leftovers: Vec<Output>,
}

#[derive(Serialize, Deserialize)]
struct Asked {
    paths: Vec<String>,
    archives: bool,
    answers: Vec<(Lookup, String)>,
}

/// A digest comes first, so that any damage is noticed.
fn read(file: &Path) -> Option<Entry> {
    let bytes = read_file(file).ok()?;
    let (check, json) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n')?);
    (check == digest(json).as_bytes()).then(|| serde_json::from_slice(json).ok())?
}

fn write(file: &Path, entry: &Entry) -> Result<()> {
    let json =
        format!("\n{}\n", serde_json::to_string(entry).map_err(|error| Error::invalid_option(error.to_string()))?);
    write_file(file, (digest(&json) + &json).as_bytes())
}

fn change(scope: &Scope, question: &Lookup, was: &str, is: &str) -> String {
    let place = scope.paths.first().map(|path| path.display().to_string()).unwrap_or_default();
    let what = match question {
        Lookup::Content | Lookup::Prefix(_) => place,
        Lookup::Find(path) | Lookup::HasFolder(path) => path.trim_start_matches('/').to_owned(),
        Lookup::Files(folder, extension) => return format!("the {extension} files in {place}/{folder} changed"),
        Lookup::Folders(folder) => return format!("the folders in {place}/{folder} changed"),
        Lookup::Archives | Lookup::Game => return format!("the archives of {place} changed"),
        Lookup::Marker(_) => return "the model's root changed".to_owned(),
        Lookup::Index(name, key) => format!("{name} `{key}`"),
    };
    format!(
        "{what} {}",
        if was.is_empty() {
            "is there now"
        } else if is.is_empty() {
            "is gone"
        } else {
            "changed"
        }
    )
}

impl<'a> Cache<'a> {
    pub fn new(top: Option<&Path>, plan: &Plan, places: &'a Places) -> Self {
        let top = top.map_or_else(|| plan.dir().join(DEFAULT_FOLDER), Path::to_owned);
        let mut way = Vec::from_iter(
            normalised(plan.dir()).iter().rev().take(8).map(|name| name.to_string_lossy().to_lowercase()),
        );
        way.reverse();
        let folder = top.join(VERSION).join(plan.file.file_stem().unwrap_or_default());
        Self { plan: slashed(&relative(&plan.file, &top)), folder, top, places, way }
    }

    /// Before anything is written. The folder is kept out of git and of backups.
    pub fn create(&self) -> Result<()> {
        let marks = [(".gitignore", "*\n"), ("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n")];
        let folder = self.top.join(VERSION);
        let lacking = marks.into_iter().filter(|(name, _)| !folder.join(name).exists());
        let mut written = lacking.map(|(name, text)| write_file(&folder.join(name), text.as_bytes()));
        written.try_for_each(|result| result.map_err(|error| error.context("give another --cache-dir, or --no-cache")))
    }

    fn file(&self, task: &str) -> PathBuf {
        let name = digest(task);
        self.folder.join(&name[..2]).join(&name[2..])
    }

    /// Deletes the temporary files that killed runs left beside the entries of these tasks.
    pub fn sweep_temporaries(&self, tasks: &[&Task], run_start: SystemTime) {
        write::sweep_temporaries(tasks.iter().map(|task| self.file(&task.name)), run_start);
    }

    fn options(&self, task: &Task) -> String {
        digest(task.fingerprint(|path| self.places.portable(path).into()))
    }

    /// What an earlier run made of a task, or why it must run.
    pub fn look_up(&self, task: &Task, store: &Store) -> Result<Record, String> {
        let file = self.file(&task.name);
        let entry = read(&file)
            .filter(|entry| entry.task == task.name && task.job.members().all(|own| own.input.fault.is_none()));
        let entry = entry.ok_or_else(|| {
            if file.exists() { "its entry in the cache is damaged" } else { "it is not in the cache" }
        })?;
        if entry.build != BUILD {
            return Err(format!("polykiln was {}, and is {BUILD}", entry.build));
        }
        if entry.options != self.options(task) {
            return Err("its options changed".to_owned());
        }
        for Asked { paths, archives, answers } in &entry.inputs {
            let scope =
                Scope { paths: paths.iter().map(|path| self.places.local(path)).collect(), has_archives: *archives };
            let moved = self
                .after_a_move(paths, answers, &entry.way)
                .ok_or("its root is above the plan, whose folder has another name")?;
            let answers = Vec::from_iter(answers.iter().chain(&moved));
            let now = replay(store, &scope, answers.iter().map(|(question, _)| question), formats::INDEXES);
            if let Some((question, was)) = answers.iter().find(|(question, was)| now.get(question) != Some(was)) {
                return Err(change(&scope, question, was, now.get(question).map_or("", String::as_str)));
            }
        }
        entry
            .record
            .outputs()
            .try_for_each(|output| output.read_from(&self.places.out).map(drop))
            .map_err(|error| error.to_string())?;
        Ok(entry.record)
    }

    /// If the folders between a root and the plan have other names now, what was sought through them must be missing under the
    /// new names too. `None` if it was found there.
    fn after_a_move(
        &self,
        roots: &[String],
        answers: &[(Lookup, String)],
        old_way: &[String],
    ) -> Option<Vec<(Lookup, String)>> {
        let mut moved = Vec::new();
        for root in roots.iter().filter(|root| old_way != self.way && root.split('/').all(|step| step == "..")) {
            let [old, new] = [old_way, &self.way].map(|way| &way[way.len().saturating_sub(root.split('/').count())..]);
            for (question, was) in answers {
                let mut question = question.clone();
                let (Lookup::Find(path) | Lookup::HasFolder(path) | Lookup::Files(path, _) | Lookup::Folders(path)) =
                    &mut question
                else {
                    continue;
                };
                let steps = Vec::from_iter(path_components(path).into_iter().flatten().map(str::to_lowercase));
                let shared = steps.iter().zip(old).take_while(|(step, name)| step == name).count();
                if old[..shared] != *new.get(..shared)? {
                    *path = [&new[..shared], &steps[shared..]].concat().join("/");
                    moved.push(was.is_empty().then_some((question, String::new()))?);
                }
            }
        }
        Some(moved)
    }

    /// Runs a task and remembers it, last of all. One that fails is tried again next time.
    pub fn run(&self, task: &Task, session: &Session) -> JobReport {
        let session = session.with_journal();
        let mut report = task.job.run(&session, &write_output);
        if report.status == Status::Error && report.outputs.is_empty() {
            return report;
        }
        let file = self.file(&task.name);
        let record = self.places.record(&report).into_cached();
        let now = BTreeSet::from_iter(record.outputs().map(|output| output.name));
        let earlier = read(&file)
            .into_iter()
            .flat_map(|old| Vec::from_iter(old.record.outputs()).into_iter().chain(old.leftovers));
        let asked = |(scope, answers): (Scope, crate::assets::journal::Answers)| Asked {
            paths: scope.paths.iter().map(|path| self.places.portable(path)).collect(),
            archives: scope.has_archives,
            answers: answers.into_iter().collect(),
        };
        let entry = Entry {
            task: task.name.clone(),
            plan: self.plan.clone(),
            way: self.way.clone(),
            build: BUILD.to_owned(),
            options: if report.status == Status::Error { String::new() } else { self.options(task) },
            inputs: session.store().take_journal().into_iter().map(asked).collect(),
            leftovers: earlier.filter(|output| !now.contains(&output.name)).collect(),
            record,
        };
        if let Err(error) = write(&file, &entry) {
            report.status = Status::Error;
            report.error = report.error.or(Some(error.to_string()));
        }
        report
    }

    /// The files that earlier runs wrote, that none of the plan's `tasks` makes any more, and that nobody has altered.
    /// Unless it is a `dry_run` they are deleted, and forgotten.
    pub fn prune(&self, tasks: &[Task], dry_run: bool) -> Result<Vec<PathBuf>> {
        let wanted = BTreeSet::from_iter(tasks.iter().map(|task| &*task.name));
        let files =
            walkdir::WalkDir::new(self.top.join(VERSION)).min_depth(3).sort_by_file_name().into_iter().flatten();
        let mut current = BTreeSet::from_iter(wanted.iter().map(|&name| name.to_owned()));
        let mut outdated = Vec::new();
        for (file, mut entry) in files.filter_map(|file| Some((file.path().to_owned(), read(file.path())?))) {
            let is_foreign = !file.starts_with(&self.folder)
                || entry.plan != self.plan && normalised(&self.top.join(&entry.plan)).is_file();
            // A link that leads nowhere is likelier a share that is not mounted than a model that was deleted.
            let is_out_of_reach =
                || self.places.local(entry.record.input()).ancestors().any(|path| path.is_symlink() && !path.exists());
            let is_wanted = is_foreign || wanted.contains(&*entry.task) || is_out_of_reach();
            entry.leftovers.retain(|_| !is_foreign);
            current.extend(entry.record.outputs().filter(|_| is_wanted).map(|output| output.name));
            let mut stale = std::mem::take(&mut entry.leftovers);
            stale.extend(entry.record.outputs().filter(|_| !is_wanted));
            outdated.extend((!is_wanted || !stale.is_empty()).then_some((entry, is_wanted, stale)));
        }
        let out = &self.places.out;
        let mut pruned = Vec::new();
        let folded = BTreeSet::from_iter(current.iter().map(|name| name.to_lowercase()));
        for (entry, is_wanted, stale) in outdated {
            // Where the file system ignores case, an old name may be that of a new output.
            let is_current = |name: &str| {
                current.contains(name)
                    || folded.contains(&name.to_lowercase()) && out.join(name.to_uppercase()).exists()
            };
            for output in stale.iter().filter(|output| !is_current(&output.name) && output.read_from(out).is_ok()) {
                pruned.push(out.join(&output.name));
                (!dry_run).then(|| remove_file(&out.join(&output.name), out)).transpose()?;
            }
            match (dry_run, is_wanted) {
                (true, _) => {}
                (false, true) => write(&self.file(&entry.task), &entry)?,
                (false, false) => remove_file(&self.file(&entry.task), &self.folder)?,
            }
        }
        pruned.sort();
        Ok(pruned)
    }
}
