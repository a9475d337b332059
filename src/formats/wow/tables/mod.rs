//! The client's tables in `DBFilesClient`, of versions 1.12 to 3.3.5. They say what a creature or character wears.

mod characters;
mod creatures;
mod wdbc;

pub use characters::{CharacterStyle, CharacterTables, SectionKind};
pub use creatures::{Display, NpcLook, displays_of};

use std::sync::Arc;

use crate::formats::LoadContext;
use crate::scene::Result;

/// The table that marks a folder as a game's root, for a model whose skins come from the tables.
pub const ROOT_MARKERS: [&str; 2] = ["DBFilesClient/CreatureDisplayInfo.dbc", "DBFilesClient/CharSections.dbc"];

/// Returns a table, which all jobs share. One that cannot be read gives a warning.
fn load<T: Send + Sync + 'static>(
    context: &LoadContext,
    name: &str,
    parse: fn(Vec<u8>) -> Result<T>,
) -> Option<Arc<T>> {
    let file = context.assets.find(&format!("DBFilesClient/{name}.dbc"))?;
    context.ok_or_warn(context.assets.decoded(&file, parse))
}
