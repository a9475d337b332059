//! The commands outside a route's `Track` namespace: its object files, its cycles, its light and its block length.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::commands::Command;
use crate::assets::Assets;
use crate::formats::openbve::loader::ObjectLoader;
use crate::formats::openbve::paths::FoundFile;
use crate::scene::{Error, Light, Result, WarningKind};

const DEFAULT_BLOCK_LENGTH: f64 = 25.0;
const MIN_BLOCK_LENGTH: f64 = 0.01;
const DEFAULT_LIGHT_COLOUR: Vec3 = Vec3::splat(178.0 / 255.0);
/// The default pitch of `Route.LightDirection`, in degrees.
const DEFAULT_LIGHT_THETA: f64 = 60.0;
/// The default yaw of `Route.LightDirection`, in degrees.
const DEFAULT_LIGHT_PHI: f64 = -26.565;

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
    pub light: Light,
    /// The candidate decodings of each structure's file name.
    file_names: BTreeMap<StructureId, Vec<String>>,
    /// The folder of the objects, relative to the route's.
    folder: String,
    /// The structure indices in each cycle, by the cycle's kind and index.
    cycles: BTreeMap<(RepeatingKind, i64), Vec<i64>>,
}

impl Structures {
    pub fn new(commands: &[Command<'_>], assets: &Assets) -> Result<Self> {
        let path_to_root = "../".repeat(assets.model_dir().split_terminator('/').count());
        let mut structures = Self {
            block_length: DEFAULT_BLOCK_LENGTH,
            light: Light {
                direction: direction_to_light(DEFAULT_LIGHT_THETA, DEFAULT_LIGHT_PHI),
                ambient: DEFAULT_LIGHT_COLOUR,
                diffuse: DEFAULT_LIGHT_COLOUR,
            },
            file_names: BTreeMap::new(),
            folder: object_folder(|path| assets.has_folder(path))
                .map(|folder| path_to_root + folder)
                .unwrap_or_default(),
            cycles: BTreeMap::new(),
        };
        for command in commands {
            structures.apply(command)?;
        }
        Ok(structures)
    }

    fn apply(&mut self, command: &Command<'_>) -> Result<()> {
        match command.name.split_once('.').unwrap_or((&command.name, "")) {
            ("structure", kind) => self.declare_structure(kind, command),
            ("signal", "") if command.text(0).to_ascii_lowercase().ends_with(".animated") => {
                self.declare_structure("signal", command);
            }
            ("cycle", "ground") => self.declare_cycle(RepeatingKind::Ground, command),
            ("cycle", "rail") => self.declare_cycle(RepeatingKind::Rail, command),
            ("route", "ambientlight") => self.light.ambient = light_colour(command),
            ("route", "directionallight") => self.light.diffuse = light_colour(command),
            ("route", "lightdirection") => {
                let theta = command.number(0).unwrap_or(DEFAULT_LIGHT_THETA);
                let phi = command.number(1).unwrap_or(DEFAULT_LIGHT_PHI);
                self.light.direction = direction_to_light(theta, phi);
            }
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

    fn declare_structure(&mut self, kind: &str, command: &Command<'_>) {
        let mut id = StructureId::new(kind, &command.indices);
        id.indices.resize(if kind == "pole" { 2 } else { 1 }, 0);
        self.file_names.insert(id, command.source.candidate_names(command.text(0)));
    }

    fn declare_cycle(&mut self, kind: RepeatingKind, command: &Command<'_>) {
        if let Some(&index) = command.indices.first() {
            let members = (0..command.arguments.len()).map(|argument| command.integer(argument).unwrap_or(0));
            self.cycles.insert((kind, index), members.collect());
        }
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

/// Converts the angles of `Route.LightDirection`, in degrees, to a vector towards the light.
fn direction_to_light(theta: f64, phi: f64) -> Vec3 {
    let (sin_theta, cos_theta) = libm::sincos(theta.to_radians());
    let (sin_phi, cos_phi) = libm::sincos(phi.to_radians());
    DVec3::new(-cos_theta * sin_phi, sin_theta, -cos_theta * cos_phi).as_vec3()
}

fn light_colour(command: &Command<'_>) -> Vec3 {
    let channel = |index| command.integer(index).unwrap_or(255).clamp(0, 255) as f32 / 255.0;
    Vec3::new(channel(0), channel(1), channel(2))
}
