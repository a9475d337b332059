//! The textures and geosets that belong to each choice on the character creation screen.

use std::sync::Arc;

use super::wdbc::{Row, Table};
use crate::formats::LoadContext;
use crate::formats::wow::files::split_path;
use crate::scene::Result;

/// The choices that make up a character. Each is the tables' own number.
#[derive(Clone, Copy, Debug, Default)]
pub struct CharacterStyle {
    pub race: u32,
    pub sex: u32,
    pub skin_colour: u32,
    pub face: u32,
    pub hair_style: u32,
    pub hair_colour: u32,
    pub facial_hair: u32,
}

/// What a row of `CharSections` holds. The comments name its textures.
#[derive(Clone, Copy)]
pub enum SectionKind {
    /// The body, and fur.
    Skin = 0,
    /// The lower face, and the upper face.
    Face = 1,
    /// The lower face, and the upper face.
    FacialHair = 2,
    /// The hair, the lower face, and the upper face.
    Hair = 3,
    /// The pelvis, and the torso.
    Underwear = 4,
}

/// `CharSections`, with the numbers of the fields that moved in 3.3.5.
struct Sections {
    table: Table,
    variation: usize,
    colour: usize,
    first_texture: usize,
}

const RACE: usize = 1;
const SEX: usize = 2;
const KIND: usize = 3;

impl Sections {
    fn parse(bytes: Vec<u8>) -> Result<Self> {
        let table = Table::parse(bytes, &[10])?;
        // Both layouts have ten fields. A skin always has its first texture, and no third texture or variation.
        let is_skin = |row: &Row<'_>| row.number(KIND) == SectionKind::Skin as u32;
        let count_set = |field| table.rows().filter(is_skin).filter(|row| row.number(field) != 0).count();
        Ok(if count_set(4) > count_set(6) {
            Self { table, first_texture: 4, variation: 8, colour: 9 }
        } else {
            Self { table, variation: 4, colour: 5, first_texture: 6 }
        })
    }
}

struct HairGeosets(Table);

struct FacialHairStyles(Table);

pub struct CharacterTables {
    sections: Arc<Sections>,
    hair: Option<Arc<HairGeosets>>,
    facial_hair: Option<Arc<FacialHairStyles>>,
}

impl CharacterTables {
    /// Returns the tables, or `None` without `CharSections`.
    pub fn load(context: &LoadContext) -> Option<Self> {
        let parse_hair = |bytes| Table::parse(bytes, &[6]).map(HairGeosets);
        let parse_facial_hair = |bytes| Table::parse(bytes, &[8, 9, 11]).map(FacialHairStyles);
        Some(Self {
            sections: super::load(context, "CharSections", Sections::parse)?,
            hair: super::load(context, "CharHairGeosets", parse_hair),
            facial_hair: super::load(context, "CharacterFacialHairStyles", parse_facial_hair),
        })
    }

    /// Returns the first skin of the race and sex whose skins are named after a model, as `OrcMaleSkin00_00.blp` is.
    pub fn style_of_model(&self, stem: &str) -> Option<CharacterStyle> {
        let Sections { table, colour, first_texture, .. } = &*self.sections;
        let prefix = format!("{stem}skin").to_lowercase();
        let is_own = |row: &Row<'_>| {
            let path = row.text(*first_texture).unwrap_or_default();
            let (_, name) = split_path(&path);
            name.to_lowercase().starts_with(&prefix)
        };
        let skins = table.rows().filter(|row| row.number(KIND) == SectionKind::Skin as u32);
        let row = skins.filter(is_own).min_by_key(|row| [row.number(RACE), row.number(*colour)])?;
        let skin_colour = row.number(*colour);
        Some(CharacterStyle { race: row.number(RACE), sex: row.number(SEX), skin_colour, ..CharacterStyle::default() })
    }

    /// Returns the paths of the textures that a style has for one kind of section.
    pub fn textures(&self, style: &CharacterStyle, kind: SectionKind) -> [Option<String>; 3] {
        let Sections { table, variation, colour, first_texture } = &*self.sections;
        let wanted = match kind {
            SectionKind::Skin | SectionKind::Underwear => [0, style.skin_colour],
            SectionKind::Face => [style.face, style.skin_colour],
            SectionKind::FacialHair => [style.facial_hair, style.hair_colour],
            SectionKind::Hair => [style.hair_style, style.hair_colour],
        };
        let row = table.rows().find(|row| {
            [RACE, SEX, KIND].map(|field| row.number(field)) == [style.race, style.sex, kind as u32]
                && [*variation, *colour].map(|field| row.number(field)) == wanted
        });
        std::array::from_fn(|index| row?.text(first_texture + index))
    }

    /// Returns the variant of geoset group 0 that is a style's hair.
    pub fn hair_variant(&self, style: &CharacterStyle) -> Option<u32> {
        const STYLE: usize = 3;
        const VARIANT: usize = 4;
        let HairGeosets(table) = &**self.hair.as_ref()?;
        let wanted = [style.race, style.sex, style.hair_style];
        let row = table.rows().find(|row| [RACE, SEX, STYLE].map(|field| row.number(field)) == wanted)?;
        Some(row.number(VARIANT).max(1))
    }

    /// Returns the geoset groups that a style's facial hair decides, each with its variant.
    pub fn facial_variants(&self, style: &CharacterStyle) -> Vec<(u16, u32)> {
        const GROUPS: [u16; 5] = [1, 3, 2, 16, 17];
        let Some(FacialHairStyles(table)) = self.facial_hair.as_deref() else { return Vec::new() };
        // Before 3.3.5, three unused fields come first.
        let fields = if table.field_count == 8 { 3..8 } else { 6..table.field_count };
        let wanted = [style.race, style.sex, style.facial_hair];
        let row = table.rows().find(|row| [0, 1, 2].map(|field| row.number(field)) == wanted);
        row.map_or_else(Vec::new, |row| GROUPS.into_iter().zip(fields.map(|field| row.number(field))).collect())
    }
}
