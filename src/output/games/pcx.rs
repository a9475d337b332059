//! PCX with 256 colours, as Total Annihilation's unit pictures are.

use super::palette::{PaletteMap, choose};
use crate::output::quantise::rgb_bytes;
use crate::output::{mark, write_error};
use crate::scene::{Frame, Result, Rgba};

/// Encodes an opaque frame in the game's palette, or without one in a palette that is chosen for it.
pub fn encode(frame: &Frame, game_palette: Option<&[Rgba]>) -> Result<Vec<u8>> {
    const DPI: u16 = 72;
    let chosen;
    let (palette, map) = match game_palette {
        Some(palette) => (palette, PaletteMap::for_total_annihilation(palette)),
        None => {
            chosen = choose(&frame.colour, u8::MAX)?;
            (&chosen[..], PaletteMap::whole(&chosen))
        }
    };
    let mut file = Vec::new();
    let sides = (frame.size.width() as u16, frame.size.height() as u16);
    let mut writer = ::pcx::WriterPaletted::new(&mut file, sides, (DPI, DPI)).map_err(write_error)?;
    for row in map.indices(&frame.colour).chunks_exact(frame.size.width()) {
        writer.write_row(row).map_err(write_error)?;
    }
    writer.write_palette(&rgb_bytes(palette)).map_err(write_error)?;
    mark::PCX.write(&mut file);
    Ok(file)
}
