//! Where the files of Total Annihilation: Kingdoms differ.

use super::tdf::Section;
use super::unit::UnitInfo;
use crate::assets::Asset;
use crate::formats::LoadContext;

/// The palette index that makes a hole in a texture.
pub const CUT_OUT_INDEX: u8 = 5;

/// Returns whether a GAF file is one of those that hold the sides' team textures.
pub fn holds_team_textures(file: &Asset) -> bool {
    file.stem().to_lowercase().contains("logo")
}

/// Returns the path, without its extension, of the palette that `sidedata.tdf` gives the unit's side.
///
/// Total Annihilation has the same file, but without palettes.
pub fn side_palette(context: &LoadContext, unit: Option<&UnitInfo>) -> Option<String> {
    let assets = &context.assets;
    let file = assets.find("gamedata/sidedata.tdf")?;
    let side_data = context.ok_or_warn(assets.decoded(&file, |bytes| Section::parse(&bytes)))?;
    // Without a `Side` key, the model's name starts with the prefix of its side.
    let name = match unit.and_then(|unit| unit.side.as_ref()) {
        Some(side) => side.to_lowercase(),
        None => assets.model_stem().to_lowercase(),
    };
    let matches_name = |side: &&Section| {
        let mut prefixes = ["nameprefix", "name"].into_iter().filter_map(|key| side.text(key));
        prefixes.any(|prefix| name.starts_with(&prefix.to_lowercase()))
    };
    let sides = || side_data.sections.iter().filter(|side| side.text("palette").is_some());
    let palette = sides().find(matches_name).or_else(|| sides().next())?.text("palette")?;
    Some(format!("palettes/{}", palette.rsplit_once('.').map_or(palette, |(stem, _)| stem)))
}
