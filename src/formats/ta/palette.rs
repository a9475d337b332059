//! The 256 colours that flat faces and GAF textures index.

use std::sync::{Arc, LazyLock, OnceLock};

use crate::assets::Asset;
use crate::formats::LoadContext;
use crate::scene::{Error, Result, Rgba, WarningKind};

use super::Profile;
use super::tables::{Matcher, SHADE_ROWS};

/// The amber that a face is filled with when its texture is missing.
pub const MISSING_TEXTURE_INDEX: u8 = 0xD1;

const GAME_FILES: [&str; 2] = ["palettes/palette.pal", "palettes/palette.pcx"];
const SPRING_FILE: &str = "unittextures/tatex/palette.pal";

static STAND_IN: LazyLock<Arc<Palette>> = LazyLock::new(|| Arc::new(Palette::placeholder()));

#[derive(Debug)]
pub struct Palette {
    pub colours: [Rgba; 256],
    computed_shades: OnceLock<Arc<Vec<u8>>>,
    computed_blends: OnceLock<Arc<Vec<u8>>>,
}

/// A palette, and the file that it came from unless it is the stand-in.
pub struct Found {
    pub palette: Arc<Palette>,
    pub file: Option<Asset>,
}

impl Palette {
    pub fn colour(&self, index: u8) -> Rgba {
        self.colours[usize::from(index)]
    }

    fn new(colours: [Rgba; 256]) -> Self {
        Self { colours, computed_shades: OnceLock::new(), computed_blends: OnceLock::new() }
    }

    /// From a PAL file, or from the end of a 256-colour PCX.
    fn parse(file: Vec<u8>) -> Result<Self> {
        let colours = crate::assets::palette::binary(&file);
        colours
            .map(Self::new)
            .ok_or_else(|| Error::malformed("not a palette: expected a PAL of 1024 bytes or a 256-colour PCX"))
    }

    /// Ramps of our own choosing, in the hues that models expect at each index. The game's palette
    /// is not ours to ship.
    fn placeholder() -> Self {
        // The first index of each ramp, and its light, middle and dark colour.
        const RAMPS: [(usize, [u32; 3]); 20] = [
            (0, [0x000000, 0x606060, 0x909090]),
            (10, [0x000000, 0x000000, 0x000000]),
            (16, [0xf8e0e8, 0x783840, 0x180808]),
            (32, [0x70f8d8, 0x106838, 0x001008]),
            (48, [0xe0f0f8, 0x606048, 0x080808]),
            (64, [0xf8f8d8, 0x484828, 0x080800]),
            (80, [0xf8f8f8, 0x828282, 0x101010]),
            (96, [0xe8f0f8, 0x3850e0, 0x000830]),
            (112, [0xe0f0f8, 0x304860, 0x081020]),
            (128, [0xd8f0f8, 0x286090, 0x000818]),
            (144, [0xf8e8f8, 0x583078, 0x080010]),
            (160, [0xd0f8a0, 0x307018, 0x081000]),
            (176, [0xf8e0a0, 0x504010, 0x180800]),
            (192, [0xf8f8a0, 0xe06810, 0x501000]),
            (208, [0xffe800, 0xf03800, 0x580000]),
            (216, [0xe0c8f8, 0x704890, 0x180820]),
            (224, [0xd0d8f8, 0x1038d0, 0x000038]),
            (232, [0x78f878, 0x189010, 0x082000]),
            (240, [0x000000, 0x000000, 0x000000]),
            (246, [0xf8f8f8, 0x909090, 0xf8f8f8]),
        ];
        let mut colours = [[0, 0, 0, 255]; 256];
        let ends = RAMPS.iter().skip(1).map(|&(start, _)| start).chain([256]);
        for (&(start, keys), end) in RAMPS.iter().zip(ends) {
            let last = end - start - 1;
            for (step, colour) in colours[start..end].iter_mut().enumerate() {
                let half = usize::from(2 * step > last);
                let along = 2 * step - half * last;
                let [from, to] = [keys[half], keys[half + 1]].map(u32::to_be_bytes);
                for channel in 0..3 {
                    colour[channel] = ((usize::from(from[channel + 1]) * (last - along)
                        + usize::from(to[channel + 1]) * along)
                        / last) as u8;
                }
            }
        }
        // The pure colours that every 256-colour Windows palette ends with.
        for (colour, bits) in colours[249..].iter_mut().zip(1u8..) {
            *colour = [bits & 1, bits >> 1 & 1, bits >> 2, 1].map(|bit| bit * 255);
        }
        colours[usize::from(MISSING_TEXTURE_INDEX)] = [255, 191, 0, 255];
        Self::new(colours)
    }
}

/// The file of `--set ta.palette`, if one was given.
pub fn chosen(context: &LoadContext) -> Result<Option<Found>> {
    let read = |file: Asset| Ok(Found { palette: context.assets.decoded(&file, Palette::parse)?, file: Some(file) });
    context.settings.get(&super::PALETTE).as_deref().map(Asset::from_path).map(read).transpose()
}

impl Found {
    pub fn shades(&self, context: &LoadContext) -> Arc<Vec<u8>> {
        let computed =
            || self.palette.computed_shades.get_or_init(|| Arc::new(Matcher::new(&self.palette.colours).shades()));
        self.table_file(context, "shd", SHADE_ROWS).unwrap_or_else(|| Arc::clone(computed()))
    }

    pub fn blends(&self, context: &LoadContext) -> Arc<Vec<u8>> {
        let computed =
            || self.palette.computed_blends.get_or_init(|| Arc::new(Matcher::new(&self.palette.colours).blends()));
        self.table_file(context, "alp", 256).unwrap_or_else(|| Arc::clone(computed()))
    }

    /// The game's tables go only with the game's palette.
    fn table_file(&self, context: &LoadContext, extension: &str, rows: usize) -> Option<Arc<Vec<u8>>> {
        let is_the_games =
            |file: &&Asset| GAME_FILES.iter().any(|path| context.assets.find(path).as_ref() == Some(file));
        self.file.as_ref().filter(is_the_games)?;
        let file = context.assets.find(&format!("palettes/palette.{extension}"))?;
        let checked = context.assets.decoded(&file, Ok).and_then(|table| match table.len() {
            length if length == rows * 256 => Ok(table),
            length => {
                Err(Error::malformed(format!("the table has {length} bytes, not {}", rows * 256)).in_file(file.path()))
            }
        });
        context.ok_or_warn(checked)
    }
}

/// Its side's; or else the game's; or else the one in its build pictures; or else the stand-in.
pub fn find(context: &LoadContext, profile: Profile, side_palette: Option<&str>) -> Found {
    let assets = &context.assets;
    let usual = match profile {
        Profile::Ta | Profile::Kingdoms => [GAME_FILES[0], GAME_FILES[1], SPRING_FILE],
        Profile::Spring => [SPRING_FILE, GAME_FILES[0], GAME_FILES[1]],
    };
    let own = side_palette.into_iter().flat_map(|stem| ["pal", "pcx"].map(|extension| format!("{stem}.{extension}")));
    let paths: Vec<String> = own.chain(usual.map(String::from)).collect();
    for file in paths.iter().filter_map(|path| assets.find(path)) {
        if let Some(palette) = context.ok_or_warn(assets.decoded(&file, Palette::parse)) {
            return Found { palette, file: Some(file) };
        }
    }
    in_build_pictures(context).unwrap_or_else(|| {
        let message = format!(
            "no palette, so colours are approximate: looked for {} and unitpic*/*.pcx in {}; \
             point --assets at the game, or use --set ta.palette=FILE",
            paths.join(", "),
            assets.describe_roots()
        );
        context.warnings.add(WarningKind::MissingPalette, message);
        Found { palette: Arc::clone(&STAND_IN), file: None }
    })
}

/// Paint programs reorder palettes, so the one that most of the first few pictures share is taken.
fn in_build_pictures(context: &LoadContext) -> Option<Found> {
    const VOTERS: usize = 15;
    let assets = &context.assets;
    let folders = assets.folders("").into_iter().filter(|name| name.starts_with("unitpic"));
    let pictures = folders.flat_map(|folder| assets.files(&folder, "pcx"));
    let votes: Vec<_> =
        pictures.filter_map(|file| Some((assets.decoded(&file, Palette::parse).ok()?, file))).take(VOTERS).collect();
    let winner = votes
        .iter()
        .rev()
        .max_by_key(|(palette, _)| votes.iter().filter(|(other, _)| other.colours == palette.colours).count());
    winner.map(|(palette, file)| Found { palette: Arc::clone(palette), file: Some(file.clone()) })
}
