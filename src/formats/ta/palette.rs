//! Finds the palette of 256 colours that flat faces and GAF textures index, and the lookup tables that go with it.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use super::settings::{Profile, TaSettings};
use super::stand_in_palette;
use super::tables::{BLEND_ROWS, ColourMatcher, SHADE_ROWS};
use crate::assets::{self, Asset};
use crate::formats::LoadContext;
use crate::scene::{Error, Result, Rgba, WarningKind};

/// The index of the amber that fills a face whose texture is missing.
pub const MISSING_TEXTURE_INDEX: u8 = 0xD1;

const GAME_PAL: &str = "palettes/palette.pal";
const GAME_PCX: &str = "palettes/palette.pcx";
const SPRING_PAL: &str = "unittextures/tatex/palette.pal";

static STAND_IN: LazyLock<Arc<Palette>> = LazyLock::new(|| Arc::new(Palette::new(stand_in_palette::colours())));

/// A lookup table with 256 palette indices in each row.
pub type Table = Arc<Vec<u8>>;

/// A palette, which all models of a game share.
#[derive(Debug)]
pub struct Palette {
    pub colours: [Rgba; 256],
    computed_shade_table: OnceLock<Table>,
    computed_blend_table: OnceLock<Table>,
}

impl Palette {
    fn new(colours: [Rgba; 256]) -> Self {
        Self { colours, computed_shade_table: OnceLock::new(), computed_blend_table: OnceLock::new() }
    }

    /// Reads a PAL file, or the palette at the end of a 256-colour PCX.
    fn parse(file: Vec<u8>) -> Result<Self> {
        match assets::palette::decode_table(&file) {
            Some(colours) => Ok(Self::new(colours)),
            None => Err(Error::unsupported("not a palette: expected a PAL of 1024 bytes or a 256-colour PCX")),
        }
    }

    pub fn colour(&self, index: u8) -> Rgba {
        self.colours[usize::from(index)]
    }
}

/// A palette and its file. The stand-in has no file.
pub struct LoadedPalette {
    pub palette: Arc<Palette>,
    pub file: Option<Asset>,
}

impl LoadedPalette {
    fn read(context: &LoadContext, file: Asset) -> Result<Self> {
        Ok(Self { palette: context.assets.decoded(&file, Palette::parse)?, file: Some(file) })
    }

    /// Returns the SHD table, from the game's file or computed.
    pub fn shade_table(&self, context: &LoadContext) -> Table {
        let compute = || Arc::new(ColourMatcher::new(&self.palette.colours).shade_table());
        self.read_table(context, "palettes/palette.shd", SHADE_ROWS)
            .unwrap_or_else(|| Arc::clone(self.palette.computed_shade_table.get_or_init(compute)))
    }

    /// Returns the ALP table, from the game's file or computed.
    pub fn blend_table(&self, context: &LoadContext) -> Table {
        let compute = || Arc::new(ColourMatcher::new(&self.palette.colours).blend_table());
        self.read_table(context, "palettes/palette.alp", BLEND_ROWS)
            .unwrap_or_else(|| Arc::clone(self.palette.computed_blend_table.get_or_init(compute)))
    }

    /// Reads one of the game's tables. They are valid only for the game's own palette.
    fn read_table(&self, context: &LoadContext, path: &str, rows: usize) -> Option<Table> {
        let assets = &context.assets;
        let palette_file = self.file.as_ref()?;
        if ![GAME_PAL, GAME_PCX].iter().any(|path| assets.find(path).as_ref() == Some(palette_file)) {
            return None;
        }
        let file = assets.find(path)?;
        let check_size = |table: Table| {
            let expected = rows * 256;
            if table.len() == expected {
                return Ok(table);
            }
            Err(Error::malformed(format!("the table has {} bytes, not {expected}", table.len())).in_file(file.path()))
        };
        context.ok_or_warn(assets.decoded(&file, Ok).and_then(check_size))
    }
}

/// A palette that is searched for on first use.
///
/// Many Spring models need none, and must not get a warning for lacking it.
pub struct LazyPalette<'a> {
    context: &'a LoadContext,
    profile: Profile,
    /// The path of the palette of the unit's side in Kingdoms, without its extension.
    side_palette: Option<String>,
    loaded: OnceCell<LoadedPalette>,
}

impl<'a> LazyPalette<'a> {
    /// Prepares to load the palette on first use.
    ///
    /// `chosen` is the user's palette. It is read at once, and failing to read it is an error.
    pub fn new(
        context: &'a LoadContext,
        chosen: Option<&Path>,
        profile: Profile,
        side_palette: Option<String>,
    ) -> Result<Self> {
        let loaded = match chosen {
            Some(path) => OnceCell::from(LoadedPalette::read(context, Asset::from_path(path))?),
            None => OnceCell::new(),
        };
        Ok(Self { context, profile, side_palette, loaded })
    }

    pub fn get(&self) -> &LoadedPalette {
        self.loaded.get_or_init(|| self.search())
    }

    /// Returns the palette if it was chosen or has been needed.
    pub fn into_used(self) -> Option<LoadedPalette> {
        self.loaded.into_inner()
    }

    /// Returns the side's palette, or else the game's, or else that of the build pictures, or else the stand-in.
    fn search(&self) -> LoadedPalette {
        let context = self.context;
        let mut paths = Vec::new();
        if let Some(stem) = &self.side_palette {
            paths.extend([format!("{stem}.pal"), format!("{stem}.pcx")]);
        }
        let standard_paths = match self.profile {
            Profile::Ta | Profile::Kingdoms => [GAME_PAL, GAME_PCX, SPRING_PAL],
            Profile::Spring => [SPRING_PAL, GAME_PAL, GAME_PCX],
        };
        paths.extend(standard_paths.map(String::from));

        let mut files = paths.iter().filter_map(|path| context.assets.find(path));
        let found = files.find_map(|file| context.ok_or_warn(LoadedPalette::read(context, file)));
        found.or_else(|| from_build_pictures(context)).unwrap_or_else(|| {
            let message = format!(
                "no palette, so colours are approximate: looked for {} and unitpic*/*.pcx in {}; \
                 point --assets at the game, or use --set ta.palette=FILE",
                paths.join(", "),
                context.assets.describe_roots()
            );
            context.warnings.add(WarningKind::MissingPalette, message);
            LoadedPalette { palette: Arc::clone(&STAND_IN), file: None }
        })
    }
}

/// Returns the most common palette of the first few build pictures. In some, a paint program has reordered it.
fn from_build_pictures(context: &LoadContext) -> Option<LoadedPalette> {
    const MAX_PICTURES: usize = 15;
    let assets = &context.assets;
    let folders = assets.folders("").into_iter().filter(|name| name.starts_with("unitpic"));
    let pictures = folders.flat_map(|folder| assets.files(&folder, "pcx"));
    let mut palettes: Vec<_> =
        pictures.filter_map(|file| LoadedPalette::read(context, file).ok()).take(MAX_PICTURES).collect();
    let occurrences = |&index: &usize| {
        palettes.iter().filter(|other| other.palette.colours == palettes[index].palette.colours).count()
    };
    // The search runs backwards so that the earlier picture wins a tie.
    let most_common = (0..palettes.len()).rev().max_by_key(occurrences)?;
    Some(palettes.swap_remove(most_common))
}

/// Returns the game's palette for any model, as the settings and the asset roots give it.
pub fn game_palette(context: &LoadContext) -> Result<Vec<Rgba>> {
    let settings = TaSettings::new(&context.settings);
    let palette = LazyPalette::new(context, settings.palette.as_deref(), Profile::Ta, None)?;
    Ok(palette.get().palette.colours.to_vec())
}
