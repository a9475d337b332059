//! Loads the things that a route places, each only once.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::signals::{self, Bve4Layer};
use super::stretch::Gap;
use super::structures::{GLOW_KIND, StructureId, Structures};
use crate::formats::openbve::built_in;
use crate::formats::openbve::loader::ObjectLoader;
use crate::formats::openbve::mesh::ObjectMesh;
use crate::formats::openbve::part::ObjectPart;
use crate::formats::openbve::paths::FoundFile;
use crate::formats::openbve::rules::{BUILT_IN_SIGNALS, BUILT_IN_SIGNS, BVE4_SIGNALS, CRACKS, PLATFORM_MIDDLES};
use crate::scene::{Result, Rule};

/// Something that a route places.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    /// A structure that the route declares. An undeclared signal or pole may be a built-in one.
    Declared(StructureId),
    /// A structure that is mirrored in x, as a pole on the other side of the track is.
    Mirrored(StructureId),
    /// A structure that is stretched to another rail.
    Stretched(StructureId, Gap),
    /// A file of the `Compatibility` folder.
    BuiltIn(&'static str),
    /// The digits of a speed limit.
    Digits(u16),
    /// An entry of the built-in signal set.
    SetSignal(usize),
}

/// The parts of an item, and the rule by which it is there.
#[derive(Default)]
pub struct LoadedItem {
    pub parts: Vec<ObjectPart>,
    pub rule: Option<&'static Rule>,
}

pub struct Library<'a> {
    structures: &'a Structures,
    loaded: BTreeMap<Item, LoadedItem>,
}

impl<'a> Library<'a> {
    pub fn new(structures: &'a Structures) -> Self {
        Self { structures, loaded: BTreeMap::new() }
    }

    /// Returns an item. One that has no file has no parts.
    pub fn get(&mut self, loader: &mut ObjectLoader, item: Item) -> Result<&LoadedItem> {
        Ok(match self.loaded.entry(item) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                loader.is_mirroring = matches!(entry.key(), Item::Mirrored(_));
                let loaded = load(loader, self.structures, entry.key());
                loader.is_mirroring = false;
                entry.insert(loaded?)
            }
        })
    }
}

/// Loads the parts of an item, unless its rule is off.
fn by_rule<P: IntoIterator<Item = ObjectPart>>(
    loader: &mut ObjectLoader,
    rule: &'static Rule,
    load: impl FnOnce(&mut ObjectLoader) -> Result<P>,
) -> Result<LoadedItem> {
    let parts = if loader.context.rules.is_on(rule) { Vec::from_iter(load(loader)?) } else { Vec::new() };
    Ok(LoadedItem { parts, rule: Some(rule) })
}

fn load(loader: &mut ObjectLoader, structures: &Structures, item: &Item) -> Result<LoadedItem> {
    match item {
        Item::Declared(id) | Item::Mirrored(id) => load_structure(loader, structures, id),
        Item::Stretched(id, gap) => {
            by_rule(loader, if id.kind().starts_with("crack") { &CRACKS } else { &PLATFORM_MIDDLES }, |loader| {
                let file = structures.find_file(loader, id);
                edited(loader, file, |_, mesh| {
                    mesh.generate_normals();
                    gap.stretch(mesh);
                })
            })
        }
        Item::BuiltIn(name) => load_built_in(loader, name),
        Item::Digits(speed) => by_rule(loader, &BUILT_IN_SIGNS, |loader| digits(loader, *speed)),
        Item::SetSignal(entry) => by_rule(loader, &BUILT_IN_SIGNALS, |loader| signals::from_set(loader, *entry)),
    }
}

fn load_structure(loader: &mut ObjectLoader, structures: &Structures, id: &StructureId) -> Result<LoadedItem> {
    if structures.file_names(id).is_none() {
        match (id.kind(), id.indices()) {
            ("signal", &[entry @ 0..=8]) => return load(loader, structures, &Item::SetSignal(entry as usize)),
            ("pole", &[rails @ 0..=3, 0]) => return load_built_in(loader, &format!("Poles/pole_{}.csv", rails + 1)),
            _ => {}
        }
    }
    let Some(file) = structures.find_file(loader, id) else { return Ok(LoadedItem::default()) };
    if id.kind() != "signal" || file.is_animated() {
        return Ok(LoadedItem { parts: loader.load_object(&file)?, rule: None });
    }
    by_rule(loader, &BVE4_SIGNALS, |loader| {
        let base = signals::from_images(loader, &file, Bve4Layer::Base)?;
        let glow_file = structures.find_file(loader, &StructureId::new(GLOW_KIND, id.indices()));
        let glow = glow_file.map(|file| signals::from_images(loader, &file, Bve4Layer::Glow)).transpose()?.flatten();
        Ok(base.into_iter().chain(glow))
    })
}

fn load_built_in(loader: &mut ObjectLoader, name: &str) -> Result<LoadedItem> {
    by_rule(loader, if name.starts_with("Signals/") { &BUILT_IN_SIGNALS } else { &BUILT_IN_SIGNS }, |loader| {
        built_in::find(loader, name).map_or(Ok(Vec::new()), |file| loader.load_object(&file))
    })
}

/// Loads the object that has one face for each digit, and gives each face its digit's image.
fn digits(loader: &mut ObjectLoader, speed: u16) -> Result<Option<ObjectPart>> {
    let digits = speed.to_string();
    let name = if digits.len() == 1 { "limit_1_digit".to_owned() } else { format!("limit_{}_digits", digits.len()) };
    let file = built_in::find(loader, &format!("Limits/{name}.csv"));
    let folder = file.as_ref().map(|file| file.folder.clone()).unwrap_or_default();
    edited(loader, file, |loader, mesh| {
        for (face, digit) in mesh.faces.iter_mut().zip(digits.chars()) {
            face.material.day_texture = loader.find_texture(&folder, &[format!("Graphics/limit_{digit}.png")]);
        }
    })
}

/// Loads a static object, and changes its mesh.
fn edited(
    loader: &mut ObjectLoader,
    file: Option<FoundFile>,
    edit: impl FnOnce(&mut ObjectLoader, &mut ObjectMesh),
) -> Result<Option<ObjectPart>> {
    let Some(file) = file else { return Ok(None) };
    let Some(mut mesh) = loader.load_mesh(&file) else { return Ok(None) };
    edit(loader, &mut mesh);
    Ok(Some(ObjectPart::from_static(loader.build_static_object(&file, mesh)?)))
}
