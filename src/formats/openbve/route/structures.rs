//! What a route says outside its track: which files its numbers stand for, and its light.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::commands::Command;
use super::object_folder;
use crate::assets::Assets;
use crate::formats::openbve::library::Library;
use crate::formats::openbve::source::Found;
use crate::scene::{Light, Result, WarningKind};

pub struct Structures {
    pub block_length: f64,
    /// The spellings of each file, by its kind in lower case and its indices.
    files: BTreeMap<(String, Vec<i64>), Vec<String>>,
    /// Where they are, from the route's own folder.
    folder: String,
    pub ground_cycles: BTreeMap<i64, Vec<i64>>,
    pub rail_cycles: BTreeMap<i64, Vec<i64>>,
    pub light: Light,
}

fn towards_the_sun(theta: f64, phi: f64) -> Vec3 {
    let (sin_theta, cos_theta) = libm::sincos(theta.to_radians());
    let (sin_phi, cos_phi) = libm::sincos(phi.to_radians());
    DVec3::new(-cos_theta * sin_phi, sin_theta, -cos_theta * cos_phi).as_vec3()
}

fn folder_of_objects(assets: &Assets) -> String {
    let to_root = "../".repeat(assets.model_dir().split_terminator('/').count());
    object_folder(|path| assets.has_folder(path)).map(|folder| to_root + folder).unwrap_or_default()
}

impl Structures {
    /// It warns if the number stands for a file that is missing.
    pub fn file(&self, library: &mut Library, kind: &str, indices: &[i64]) -> Option<Found> {
        let spellings = self.files.get(&(kind.to_owned(), indices.to_vec()));
        // Other kinds are used whether or not a route has them, or have built-in objects.
        if spellings.is_none() && kind == "freeobj" {
            let name = format!("FreeObj({})", indices.first().unwrap_or(&0));
            library.context.warnings.add_missing(
                WarningKind::Damaged,
                "structure",
                &name,
                "the track places it, but the route names no file for it".to_owned(),
            );
        }
        library.find(&self.folder, spellings?, "object")
    }

    /// Whether a rail or the ground can be given this type: it is a cycle, or its file exists.
    pub fn has_type(&self, library: &mut Library, kind: &str, index: i64) -> bool {
        let cycles = if kind == "ground" { &self.ground_cycles } else { &self.rail_cycles };
        cycles.contains_key(&index) || self.file(library, kind, &[index]).is_some()
    }

    pub fn new(commands: &[Command<'_>], assets: &Assets) -> Result<Self> {
        const SUN: [f64; 2] = [60.0, -26.565];
        let plain = Vec3::splat(178.0 / 255.0);
        let light = Light { direction: towards_the_sun(SUN[0], SUN[1]), ambient: plain, diffuse: plain };
        let mut own = Self {
            block_length: 25.0,
            files: BTreeMap::new(),
            folder: folder_of_objects(assets),
            ground_cycles: BTreeMap::new(),
            rail_cycles: BTreeMap::new(),
            light,
        };
        for command in commands {
            let colour = || {
                Vec3::from([0, 1, 2].map(|channel| command.whole(channel).unwrap_or(255).clamp(0, 255) as f32 / 255.0))
            };
            let cycle = || {
                command.indices.first().map(|&index| {
                    (index, (0..command.arguments.len()).map(|item| command.whole(item).unwrap_or(0)).collect())
                })
            };
            let mut bind = |kind: &str| {
                let mut indices = command.indices.clone();
                indices.resize(if kind == "pole" { 2 } else { 1 }, 0);
                own.files.insert((kind.to_owned(), indices), command.source.spellings(command.text(0)))
            };
            match command.name.split_once('.').unwrap_or((&command.name, "")) {
                ("structure", kind) => _ = bind(kind),
                ("signal", "") if command.text(0).to_ascii_lowercase().ends_with(".animated") => _ = bind("signal"),
                ("cycle", "ground") => own.ground_cycles.extend(cycle()),
                ("cycle", "rail") => own.rail_cycles.extend(cycle()),
                ("route", "ambientlight") => own.light.ambient = colour(),
                ("route", "directionallight") => own.light.diffuse = colour(),
                ("route", "lightdirection") => {
                    own.light.direction =
                        towards_the_sun(command.number(0).unwrap_or(SUN[0]), command.number(1).unwrap_or(SUN[1]))
                }
                ("options", "blocklength") => {
                    let too_short = || command.source.error(command.line, "a block must be at least 0.01 m long");
                    own.block_length = Some(command.length(0).unwrap_or(25.0))
                        .filter(|&metres| metres >= 0.01)
                        .ok_or_else(too_short)?;
                }
                _ => {}
            }
        }
        Ok(own)
    }
}
