//! What Total Annihilation: Kingdoms keeps differently. No real file has been tried.

use super::definition::Definition;
use super::tdf::Section;
use crate::formats::LoadContext;

/// The index that its textures use for holes.
pub const CUT_OUT_INDEX: u8 = 5;

/// The palette that the game's list of sides gives this unit, without its extension. The first game
/// has the same list, without palettes.
pub fn side_palette(context: &LoadContext, unit: Option<&Definition>) -> Option<String> {
    let file = context.assets.find("gamedata/sidedata.tdf")?;
    let list = context.ok_or_warn(context.assets.decoded(&file, |bytes| Section::parse(&bytes)))?;
    let name = unit.and_then(|unit| unit.side.clone()).unwrap_or_else(|| context.assets.model_stem().into_owned());
    let is_its_side = |side: &&Section| {
        let mut names = ["nameprefix", "name"].into_iter().filter_map(|key| side.text(key));
        names.any(|own| name.to_lowercase().starts_with(&own.to_lowercase()))
    };
    let sides = || list.sections.iter().filter(|side| side.text("palette").is_some());
    let palette = sides().find(is_its_side).or_else(|| sides().next())?.text("palette")?;
    Some(format!("palettes/{}", palette.rsplit_once('.').map_or(palette, |(stem, _)| stem)))
}
