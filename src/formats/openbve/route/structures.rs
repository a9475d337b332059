//! The commands outside a route's `Track` namespace: its files, its cycles and its block length.

use std::collections::BTreeMap;

use super::background::{self, Layout};
use super::commands::Command;
use super::rw::Dialect;
use crate::assets::Assets;
use crate::formats::openbve::loader::ObjectLoader;
use crate::formats::openbve::paths::{FoundFile, path_to_root};
use crate::scene::{Error, Result, WarningKind};

const DEFAULT_BLOCK_LENGTH: f64 = 25.0;
const MIN_BLOCK_LENGTH: f64 = 0.01;
/// The kind of structure that the second object of a BVE4 signal is.
pub const GLOW_KIND: &str = "signal glow";

/// The name by which the track refers to an object, such as `FreeObj(3)`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StructureId {
    /// The name of the `Structure` command in lower case, such as `freeobj`.
    kind: String,
    /// The indices. A pole has two, and anything else has one.
    indices: Vec<i64>,
}

impl StructureId {
    pub fn new(kind: impl Into<String>, indices: &[i64]) -> Self {
        Self { kind: kind.into(), indices: indices.to_vec() }
    }

    pub fn kind(&self) -> &str {
        &self.kind
    }

    pub fn indices(&self) -> &[i64] {
        &self.indices
    }
}

/// A kind of structure that repeats in every block, and that can be a cycle of several objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RepeatingKind {
    Ground,
    Rail,
}

impl RepeatingKind {
    fn structure(self, index: i64) -> StructureId {
        match self {
            Self::Ground => StructureId::new("ground", &[index]),
            Self::Rail => StructureId::new("rail", &[index]),
        }
    }
}

/// What a route declares outside its track.
pub struct Structures {
    pub block_length: f64,
    pub dialect: Dialect,
    /// The candidate decodings of each structure's file name.
    file_names: BTreeMap<StructureId, Vec<String>>,
    /// The folder of the objects, relative to the route's.
    pub folder: String,
    background_layouts: BTreeMap<i64, Layout>,
    /// The structure indices in each cycle, by the cycle's kind and index.
    cycles: BTreeMap<(RepeatingKind, i64), Vec<i64>>,
}

impl Structures {
    pub fn new(commands: &[Command<'_>], dialect: Dialect, assets: &Assets) -> Result<Self> {
        let mut structures = Self {
            block_length: DEFAULT_BLOCK_LENGTH,
            dialect,
            file_names: BTreeMap::new(),
            folder: object_folder(|path| assets.has_folder(path))
                .map(|folder| path_to_root(assets) + folder)
                .unwrap_or_default(),
            background_layouts: BTreeMap::new(),
            cycles: BTreeMap::new(),
        };
        for command in commands {
            structures.apply(command)?;
        }
        Ok(structures)
    }

    fn apply(&mut self, command: &Command<'_>) -> Result<()> {
        match command.name.split_once('.').unwrap_or((&command.name, "")) {
            _ if background::is_declaration(command) && !command.is_main_value() => {
                self.background_layouts.entry(command.first_index()).or_default().apply(command);
            }
            _ if background::is_declaration(command) => self.declare_structure(background::KIND, command, 0),
            ("signal", "") | ("structure", "signal") => {
                self.declare_structure("signal", command, 0);
                if !command.text(1).is_empty() {
                    self.declare_structure(GLOW_KIND, command, 1);
                }
            }
            ("structure", kind) => self.declare_structure(kind, command, 0),
            ("cycle", "ground") => self.declare_cycle(RepeatingKind::Ground, command),
            ("cycle", "rail") => self.declare_cycle(RepeatingKind::Rail, command),
            ("options", "blocklength") => {
                self.block_length = command.length(0).unwrap_or(DEFAULT_BLOCK_LENGTH);
                if self.block_length < MIN_BLOCK_LENGTH {
                    let message = format!("a block must be at least {MIN_BLOCK_LENGTH} m long");
                    return Err(command.locate(Error::malformed(message)));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Declares a structure whose file is the argument with this index. An object's extension may be left out.
    fn declare_structure(&mut self, kind: &str, command: &Command<'_>, argument: usize) {
        const OBJECT_EXTENSIONS: [&str; 3] = ["x", "csv", "b3d"];
        let mut id = StructureId::new(kind, &command.indices);
        id.indices.resize(if kind == "pole" { 2 } else { 1 }, 0);
        if self.dialect == Dialect::Rw && kind.starts_with("roof") && id.indices[0] == 0 {
            id.indices[0] = 1;
        }
        let mut names = command.source.candidate_names(command.text(argument));
        let lacks_extension = |name: &&String| !name.rsplit(['/', '\\']).next().unwrap_or_default().contains('.');
        let completed = names
            .iter()
            .filter(lacks_extension)
            .flat_map(|name| OBJECT_EXTENSIONS.map(|extension| format!("{name}.{extension}")));
        names.extend(Vec::from_iter(completed));
        self.file_names.insert(id, names);
    }

    fn declare_cycle(&mut self, kind: RepeatingKind, command: &Command<'_>) {
        if let Some(&index) = command.indices.first() {
            let members = (0..command.arguments.len()).map(|argument| command.integer(argument).unwrap_or(0));
            self.cycles.insert((kind, index), members.collect());
        }
    }

    /// Returns the index of the block that holds a track position.
    pub fn block_at(&self, position: f64) -> usize {
        (position / self.block_length + 0.001) as usize
    }

    /// Returns the track position at which the block of another starts.
    pub fn block_start(&self, position: f64) -> f64 {
        self.block_at(position) as f64 * self.block_length
    }

    pub fn background_layout(&self, index: i64) -> Layout {
        self.background_layouts.get(&index).copied().unwrap_or_default()
    }

    /// Returns the names that a structure's file may have, or `None` if the route does not declare it.
    pub fn file_names(&self, id: &StructureId) -> Option<&[String]> {
        self.file_names.get(id).map(Vec::as_slice)
    }

    /// Returns the file of a structure, and warns if it is missing.
    pub fn find_file(&self, loader: &mut ObjectLoader, id: &StructureId) -> Option<FoundFile> {
        if let Some(candidate_names) = self.file_names.get(id) {
            return loader.find_file(&self.folder, candidate_names, "object");
        }
        // Only an undeclared free object is a mistake. Other kinds are optional, or are built into OpenBVE.
        if id.kind == "freeobj" {
            let name = format!("FreeObj({})", id.indices.first().unwrap_or(&0));
            let advice = "the track places it, but the route names no file for it".to_owned();
            loader.context.warnings.add_missing(WarningKind::Damaged, "structure", &name, advice);
        }
        None
    }

    /// Returns whether a rail or ground index can be used: it is a cycle, or its file exists.
    pub fn exists(&self, loader: &mut ObjectLoader, kind: RepeatingKind, index: i64) -> bool {
        self.cycles.contains_key(&(kind, index)) || self.find_file(loader, &kind.structure(index)).is_some()
    }

    /// Returns the structure for a rail or ground index. If that is a cycle, `step` selects the member.
    pub fn in_cycle(&self, kind: RepeatingKind, index: i64, step: usize) -> StructureId {
        match self.cycles.get(&(kind, index)) {
            Some(cycle) if !cycle.is_empty() => kind.structure(cycle[step % cycle.len()]),
            _ => kind.structure(index),
        }
    }
}

/// Returns the folder of a route's objects, relative to the asset root.
pub fn object_folder(has_folder: impl Fn(&str) -> bool) -> Option<&'static str> {
    ["Railway/Object", "Object"].into_iter().find(|folder| has_folder(folder))
}
