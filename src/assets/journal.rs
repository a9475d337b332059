//! Every question that a job put to the file system, with its answer. If all get the same answers again, so would the job.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::{Assets, FileTree, Store, root};

/// What a question is about: one file, or the roots that are searched in turn.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope {
    pub paths: Vec<PathBuf>,
    /// Each root is followed by the archives at its top.
    pub has_archives: bool,
}

impl Scope {
    pub fn of(path: &Path) -> Self {
        Self { paths: vec![path.to_owned()], has_archives: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Question {
    Content,
    /// So many bytes from the start.
    Start(usize),
    Find(String),
    HasFolder(String),
    /// In a folder, with an extension.
    Files(String, String),
    Folders(String),
    /// Which roots have archives, and which of those are damaged.
    Archives,
    /// Whether an archive belongs to an installed game.
    Game,
    /// How far above a model the first folder with one of these names is.
    Marker(Vec<String>),
    /// An [`Index`] by its name, and a key.
    Index(String, String),
}

/// Something that a format gathers from many files. A job depends on the entries that it asks for, and not on the files.
pub struct Index {
    pub name: &'static str,
    /// It changes whenever the entry does, and holds no path.
    pub answer: fn(&Assets, key: &str) -> String,
}

/// An empty answer says that there is no such thing. None depends on how a path is spelt.
pub type Answers = BTreeMap<Question, String>;

#[derive(Default)]
pub struct Journal(Mutex<BTreeMap<Scope, Answers>>);

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    blake3::hash(bytes.as_ref()).to_hex()[..32].to_owned()
}

impl Journal {
    /// Two answers to one question mean that a file changed under the job. Nothing will match that.
    pub(super) fn note(&self, scope: &Scope, question: Question, answer: String) {
        let mut scopes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let answers = match scopes.get_mut(scope) {
            Some(known) => known,
            None => scopes.entry(scope.clone()).or_default(),
        };
        answers.entry(question).and_modify(|known| known.extend((*known != answer).then_some('?'))).or_insert(answer);
    }

    pub(super) fn take(&self) -> BTreeMap<Scope, Answers> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Puts some questions again, in the way that a job does.
pub fn ask_again<'q>(
    store: &Store,
    scope: &Scope,
    questions: impl Iterator<Item = &'q Question>,
    indexes: &[&Index],
) -> Answers {
    let store = Arc::new(store.with_journal());
    let first = scope.paths.first().map_or(Path::new(""), PathBuf::as_path);
    let tree = std::cell::LazyCell::new(|| FileTree::over(&store, scope.clone()));
    for question in questions {
        match question {
            Question::Content => store.note_content(first),
            Question::Start(most) => _ = store.read_start(first, *most),
            Question::Find(path) => _ = tree.find(path),
            Question::HasFolder(folder) => _ = tree.has_folder(folder),
            Question::Files(folder, extension) => _ = tree.files(folder, extension),
            Question::Folders(folder) => _ = tree.folders(folder),
            Question::Archives => _ = tree.stacks(),
            Question::Game => _ = store.game_of(first),
            Question::Marker(markers) => {
                _ = root::marked(&store, first, &Vec::from_iter(markers.iter().map(String::as_str)))
            }
            Question::Index(name, key) => {
                let assets = Assets::over(tree.clone());
                indexes.iter().filter(|index| index.name == name).for_each(|index| assets.depend_on(index, key));
            }
        }
    }
    store.take_journal().remove(scope).unwrap_or_default()
}
