//! A route's backgrounds. The one that shows depends on the camera's track position, and perhaps on the clock.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::DAffine3;

use super::commands::Command;
use super::keys::Key;
use super::structures::{StructureId, Structures};
use crate::formats::openbve::loader::ObjectLoader;
use crate::formats::openbve::part::ObjectPart;
use crate::formats::openbve::rules::OBJECT_SKY;
use crate::formats::openbve::textures::TextureId;
use crate::formats::openbve::world::PartInstance;
use crate::formats::openbve::xml::{Element, XmlFile, parse_time};
use crate::scene::Result;

/// The kind of structure that a background is.
pub const KIND: &str = "background";
const DEFAULT_REPEATS: f64 = 6.0;
const DEFAULT_FADE_SECONDS: f64 = 0.8;

pub enum Background {
    /// Images on a cylinder round the eye, in the order of their times.
    Cylinders(Vec<Cylinder>),
    /// An object whose origin is at the eye. Its distances are multiplied by `fog_scale` for fog.
    Object { instance: Box<PartInstance>, fog_scale: f64 },
}

#[derive(Clone, Copy)]
pub struct Cylinder {
    pub texture: TextureId,
    /// How often the image repeats round the circle.
    pub repeats: f64,
    /// Whether the cylinder's height keeps the image's shape.
    pub keeps_aspect: bool,
    /// The time of day at which it starts to fade in.
    pub time: f64,
    pub fade_seconds: f64,
}

/// The backgrounds of a stretch of track, each from the position at which it starts.
pub struct Backgrounds(Vec<Key<Arc<Background>>>);

impl Backgrounds {
    /// Loads the backgrounds that a camera sees from some track positions. One that cannot be loaded is ignored.
    pub fn load(
        commands: &[Command<'_>],
        structures: &Structures,
        positions: RangeInclusive<f64>,
        loader: &mut ObjectLoader,
    ) -> Result<Self> {
        let mut declared = commands.iter().filter(|command| is_declaration(command) && command.is_main_value());
        let initial = [declared.next().map(Command::first_index), Some(0)];
        let mut choices = Vec::from_iter(initial.into_iter().flatten().map(|value| Key { position: f64::MIN, value }));
        for command in
            commands.iter().filter(|command| matches!(command.name.as_str(), "track.back" | "track.background"))
        {
            choices.push(Key {
                position: structures.block_start(command.position),
                value: command.integer(0).unwrap_or(0),
            });
        }

        let mut loaded = BTreeMap::new();
        let mut keys = Vec::new();
        for choice in choices.iter().rev().filter(|choice| choice.position <= *positions.end()) {
            if let Entry::Vacant(entry) = loaded.entry(choice.value) {
                entry.insert(load(choice.value, structures, loader)?.map(Arc::new));
            }
            let Some(Some(background)) = loaded.get(&choice.value) else { continue };
            keys.push(Key { position: choice.position, value: Arc::clone(background) });
            if choice.position <= *positions.start() {
                break;
            }
        }
        keys.reverse();
        Ok(Self(keys))
    }

    pub fn at(&self, position: f64) -> Option<&Background> {
        self.0.iter().rfind(|key| key.position <= position).map(|key| &*key.value)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Returns whether a command declares a background, or a property of one.
pub fn is_declaration(command: &Command<'_>) -> bool {
    matches!(command.name.as_str(), "texture.background" | "texture.back" | "structure.background" | "structure.back")
}

/// The properties that commands give an image.
#[derive(Clone, Copy)]
pub struct Layout {
    repeats: f64,
    keeps_aspect: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self { repeats: DEFAULT_REPEATS, keeps_aspect: false }
    }
}

impl Layout {
    /// Applies a command that ends in `.X` or `.Aspect`.
    pub fn apply(&mut self, command: &Command<'_>) {
        match (command.suffix.as_str(), command.integer(0)) {
            ("x", Some(repeats)) if repeats != 0 => self.repeats = repeats as f64,
            ("aspect", Some(aspect)) => self.keeps_aspect = aspect == 1,
            _ => {}
        }
    }
}

fn load(index: i64, structures: &Structures, loader: &mut ObjectLoader) -> Result<Option<Background>> {
    let id = StructureId::new(KIND, &[index]);
    let Some(names) = structures.file_names(&id) else { return Ok(None) };
    if names.iter().any(|name| name.to_ascii_lowercase().ends_with(".xml")) {
        let Some(file) = structures.find_file(loader, &id) else { return Ok(None) };
        return XmlFile::read(loader, file)?.map_or(Ok(None), |file| load_xml(&file, loader));
    }
    let Layout { repeats, keeps_aspect } = structures.background_layout(index);
    let cylinder = |texture| Cylinder { texture, repeats, keeps_aspect, time: 0.0, fade_seconds: 0.0 };
    Ok(loader.find_texture(&structures.folder, names).map(|texture| Background::Cylinders(vec![cylinder(texture)])))
}

fn load_xml(file: &XmlFile, loader: &mut ObjectLoader) -> Result<Option<Background>> {
    let entries = || file.root.children_named("background");
    if let Some(entry) = entries().find(|entry| entry.text_of("object").is_some()) {
        let Some(found) = file.find(loader, entry.text_of("object").unwrap_or_default(), "object") else {
            return Ok(None);
        };
        let Some(object) = loader.load_static_object(&found)? else { return Ok(None) };
        let instance = PartInstance {
            rule: Some(&OBJECT_SKY),
            ..PartInstance::new(ObjectPart::from_static(object), DAffine3::IDENTITY)
        };
        let viewing_distance = loader.settings.load_distance;
        let fog_distance = entry.number_of("fogdistance").filter(|&metres| metres > 0.0).unwrap_or(viewing_distance);
        return Ok(Some(Background::Object {
            instance: Box::new(instance),
            fog_scale: 2.0 * fog_distance / viewing_distance,
        }));
    }

    let cylinder = |entry: &Element| {
        let names = file.source.candidate_names(entry.text_of("texture")?);
        let fades = !entry.text_of("mode").is_some_and(|mode| mode.eq_ignore_ascii_case("none"));
        Some(Cylinder {
            texture: loader.find_texture(&file.source.file.folder, &names)?,
            repeats: entry.number_of("repetitions").filter(|&repeats| repeats != 0.0).unwrap_or(DEFAULT_REPEATS),
            keeps_aspect: false,
            time: entry.text_of("time").and_then(parse_time).unwrap_or(0.0),
            fade_seconds: if fades { entry.number_of("transitiontime").unwrap_or(DEFAULT_FADE_SECONDS) } else { 0.0 },
        })
    };
    let mut cylinders = Vec::from_iter(entries().filter_map(cylinder));
    cylinders.sort_by(|a, b| a.time.total_cmp(&b.time));
    Ok((!cylinders.is_empty()).then_some(Background::Cylinders(cylinders)))
}
