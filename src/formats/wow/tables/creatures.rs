//! The displays of creatures. A display is a model with a choice of skins.

use std::collections::BTreeMap;

use super::characters::CharacterStyle;
use super::wdbc::{Row, Table};
use crate::formats::LoadContext;
use crate::formats::wow::files::{ModelLocation, split_path, without_extension};
use crate::scene::Result;

/// A row of `CreatureDisplayInfo`.
#[derive(Clone, Debug)]
pub struct Display {
    pub id: u32,
    /// The folder in which the tables have its model.
    pub folder: String,
    /// The names of the textures of types 11 to 13, without folder or extension.
    pub skins: [Option<String>; 3],
    /// Each hex digit, from the low end, is the variant of one geoset group from 1 on.
    pub geoset_variants: u32,
    /// The id of its [`NpcLook`], or 0.
    pub extra_id: u32,
}

/// A row of `CreatureDisplayInfoExtra`, which makes a character model one particular person.
pub struct NpcLook {
    pub style: CharacterStyle,
    /// The path of a body texture that has the face and the clothes on it.
    pub baked_texture: Option<String>,
    pub has_equipment: bool,
}

/// A table, with the positions of the rows that have each key.
struct Indexed<K> {
    table: Table,
    positions: BTreeMap<K, Vec<usize>>,
}

impl<K: Ord> Indexed<K> {
    fn new(table: Table, key: impl Fn(Row<'_>) -> K) -> Self {
        let mut positions = BTreeMap::<K, Vec<usize>>::new();
        for (position, row) in table.rows().enumerate() {
            positions.entry(key(row)).or_default().push(position);
        }
        Self { table, positions }
    }

    fn rows(&self, key: &K) -> impl Iterator<Item = Row<'_>> + use<'_, K> {
        self.positions.get(key).into_iter().flatten().map(|&position| self.table.row(position))
    }
}

const ID: usize = 0;
const MODEL_PATH: usize = 2;

/// Parses `CreatureModelData`, by the lower-case stem of each model.
fn parse_models(bytes: Vec<u8>) -> Result<Indexed<String>> {
    let stem = |row: Row<'_>| {
        let path = row.text(MODEL_PATH).unwrap_or_default();
        let (_, name) = split_path(&path);
        without_extension(name).to_lowercase()
    };
    Ok(Indexed::new(Table::parse(bytes, &[16, 24, 28])?, stem))
}

/// Parses `CreatureDisplayInfo`, by model id.
fn parse_displays(bytes: Vec<u8>) -> Result<Indexed<u32>> {
    const MODEL_ID: usize = 1;
    Ok(Indexed::new(Table::parse(bytes, &[12, 14, 16])?, |row| row.number(MODEL_ID)))
}

/// Returns the displays of a model, in the order of their ids.
///
/// They are those of the rows with the model's path. A model that was moved has those of all rows with its name.
pub fn displays_of(context: &LoadContext, location: &ModelLocation) -> Vec<Display> {
    const EXTRA_ID: usize = 3;
    const SKINS: [usize; 3] = [6, 7, 8];
    const GEOSET_VARIANTS: usize = 14;
    let Some(models) = super::load(context, "CreatureModelData", parse_models) else { return Vec::new() };
    let mut folders = BTreeMap::new();
    for row in models.rows(&location.stem.to_lowercase()) {
        let path = row.text(MODEL_PATH).unwrap_or_default();
        let (folder, _) = split_path(&path);
        folders.insert(row.number(ID), folder.replace('\\', "/"));
    }
    let is_own_folder = |folder: &String| folder.eq_ignore_ascii_case(&location.folder);
    if folders.values().any(is_own_folder) {
        folders.retain(|_, folder| is_own_folder(folder));
    }

    let Some(table) = super::load(context, "CreatureDisplayInfo", parse_displays) else { return Vec::new() };
    let mut displays = Vec::new();
    for (model_id, folder) in folders {
        displays.extend(table.rows(&model_id).map(|row| Display {
            id: row.number(ID),
            folder: folder.clone(),
            skins: SKINS.map(|field| row.text(field)),
            geoset_variants: row.number(GEOSET_VARIANTS),
            extra_id: row.number(EXTRA_ID),
        }));
    }
    displays.sort_by_key(|display| display.id);
    displays
}

/// `CreatureDisplayInfoExtra`, by id.
struct NpcLooks(Indexed<u32>);

impl NpcLook {
    pub fn find(context: &LoadContext, id: u32) -> Option<Self> {
        const EQUIPMENT: std::ops::Range<usize> = 8..18;
        let parse = |bytes| Ok(NpcLooks(Indexed::new(Table::parse(bytes, &[19, 21])?, |row| row.number(ID))));
        let NpcLooks(looks) = &*super::load(context, "CreatureDisplayInfoExtra", parse)?;
        let row = looks.rows(&id).next()?;
        let [_, race, sex, skin_colour, face, hair_style, hair_colour, facial_hair] =
            std::array::from_fn(|field| row.number(field));
        Some(Self {
            style: CharacterStyle { race, sex, skin_colour, face, hair_style, hair_colour, facial_hair },
            baked_texture: row
                .text(looks.table.field_count - 1)
                .map(|name| format!("Textures/BakedNpcTextures/{name}")),
            has_equipment: EQUIPMENT.into_iter().any(|field| row.number(field) != 0),
        })
    }
}
