//! Writes the client tables of World of Warcraft.

use super::Files;
use super::wmo::words;

#[derive(Clone, Copy)]
pub enum Field<'a> {
    Number(u32),
    Text(&'a str),
}
use Field::*;

/// Returns a table's file. Each row is padded with zeros to `field_count` fields.
pub fn table(name: &str, field_count: usize, rows: &[Vec<Field<'_>>]) -> (String, Vec<u8>) {
    let mut strings = vec![0];
    let mut fields = Vec::new();
    for row in rows {
        fields.extend((0..field_count).map(|index| match row.get(index) {
            None | Some(Text("")) => 0,
            Some(&Number(number)) => number,
            Some(Text(text)) => {
                strings.extend(text.bytes().chain([0]));
                (strings.len() - text.len() - 1) as u32
            }
        }));
    }
    let header = [rows.len(), field_count, 4 * field_count, strings.len()].map(|number| number as u32);
    (format!("DBFilesClient/{name}.dbc"), [b"WDBC".to_vec(), words(&header), words(&fields), strings].concat())
}

fn numbers(values: &[u32]) -> Vec<Field<'static>> {
    values.iter().copied().map(Number).collect()
}

/// The versions of the client, whose tables differ.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Client {
    Classic,
    BurningCrusade,
    Wrath,
}

#[derive(Clone, Copy, Default)]
pub struct Display<'a> {
    pub id: u32,
    pub model: &'a str,
    pub skins: [&'a str; 3],
    pub extra_id: u32,
    pub geoset_variants: u32,
}

/// One row of `CharSections`, of race 1 and sex 0.
#[derive(Clone, Copy)]
pub struct Section<'a> {
    pub kind: u32,
    pub variation: u32,
    pub colour: u32,
    pub textures: [&'a str; 3],
}

impl Client {
    pub const ALL: [Self; 3] = [Self::Classic, Self::BurningCrusade, Self::Wrath];

    pub fn creature_tables(self, displays: &[Display<'_>]) -> Files {
        let mut models = Vec::new();
        let mut rows = Vec::new();
        for display in displays {
            models.push(vec![Number(display.id + 1000), Number(0), Text(display.model)]);
            let start = numbers(&[display.id, display.id + 1000, 0, display.extra_id, 0, 255]);
            rows.push(
                [start, display.skins.map(Text).into(), numbers(&[0, 0, 0, 0, 0, display.geoset_variants])].concat(),
            );
        }
        vec![
            table("CreatureModelData", [16, 24, 28][self as usize], &models),
            table("CreatureDisplayInfo", [12, 14, 16][self as usize], &rows),
        ]
    }

    /// Returns tables in which hair style N is variant N + 1, and facial hair N is variant N + 1 of group 1.
    pub fn character_tables(self, sections: &[Section<'_>]) -> Files {
        let is_wrath = self == Self::Wrath;
        let mut rows = Vec::new();
        for &Section { kind, variation, colour, textures } in sections {
            let [choice, textures] = [numbers(&[variation, colour]), textures.map(Text).into()];
            let rest = if is_wrath { [textures, numbers(&[17]), choice] } else { [choice, textures, Vec::new()] };
            rows.push([numbers(&[rows.len() as u32, 1, 0, kind]), rest.concat()].concat());
        }
        let hair = [0, 1, 2].map(|style| numbers(&[style, 1, 0, style, style + 1]));
        let unused: &[u32] = if is_wrath { &[] } else { &[0xCCCC_CCCC; 3] };
        let facial_hair = [0, 1].map(|style| numbers(&[&[1, 0, style], unused, &[style + 1]].concat()));
        vec![
            table("CharSections", 10, &rows),
            table("CharHairGeosets", 6, &hair),
            table("CharacterFacialHairStyles", [9, 11, 8][self as usize], &facial_hair),
        ]
    }

    /// Returns a table with one person. `style` is the skin, face, hair style, hair colour and facial hair.
    pub fn npc_table(self, id: u32, style: [u32; 5], baked_texture: &str) -> (String, Vec<u8>) {
        let field_count = if self == Self::Classic { 19 } else { 21 };
        let mut row = numbers(&[&[id, 1, 0], &style[..]].concat());
        row.resize(field_count - 1, Number(0));
        row.push(Text(baked_texture));
        table("CreatureDisplayInfoExtra", field_count, &[row])
    }
}
