//! The library's setters for the sheet options.

use std::fmt::Display;
use std::path::Path;

use super::{Pivot, SheetOptions, Turn, table};
use crate::scene::Result;
use crate::sheet::{AtlasFormat, Layout, Pass};
use crate::shot::option_table::{Choice, Options};
use crate::shot::parse::hex;

impl SheetOptions {
    /// Sets an option as `--name=value` would on the command line. A flag takes `true` or `false`.
    ///
    /// # Errors
    ///
    /// Fails if there is no such option, or it cannot have that value.
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        self.set_by_name(name, value)
    }

    /// Sets how many directions the model is shown facing. The default is 8.
    #[must_use]
    pub fn directions(self, count: usize) -> Self {
        self.with(&table::DIRECTIONS, count)
    }

    /// Sets the first direction, in degrees clockwise from facing the viewer.
    #[must_use]
    pub fn first_facing(self, degrees: f32) -> Self {
        self.with(&table::FIRST_FACING, degrees)
    }

    /// Sets the order of the directions.
    #[must_use]
    pub fn turn(self, turn: Turn) -> Self {
        self.with(&table::TURN, turn.name())
    }

    /// Sets the frames per second of each clip. The default is 10.
    #[must_use]
    pub fn fps(self, fps: f64) -> Self {
        self.with(&table::FPS, fps)
    }

    /// Sets the number of frames of each clip, whatever its length.
    #[must_use]
    pub fn frames(self, count: usize) -> Self {
        self.with(&table::FRAMES, count)
    }

    /// Fixes the scale. By default the model fills the shot's size, which for a sheet is 128 pixels.
    #[must_use]
    pub fn pixels_per_unit(self, scale: f32) -> Self {
        self.with(&table::PIXELS_PER_UNIT, scale)
    }

    /// Chooses the point that the model turns about and is placed by.
    #[must_use]
    pub fn pivot(self, pivot: Pivot) -> Self {
        self.with(&table::PIVOT, pivot.name())
    }

    /// Places the pivot in the cell, in pixels from the top left. By default the model is centred.
    #[must_use]
    pub fn anchor(self, x: usize, y: usize) -> Self {
        self.with(&table::ANCHOR, format_args!("{x},{y}"))
    }

    /// Prefixes each animation's name with its model's, as always happens with several models.
    #[must_use]
    pub fn combine(self, combine: bool) -> Self {
        self.with(&table::COMBINE, combine)
    }

    /// Adds a pass: another picture with the same layout.
    #[must_use]
    pub fn pass(self, pass: Pass) -> Self {
        self.with(&table::PASSES, pass.name())
    }

    /// Adds a colour picture for a team, given by its number, its name or six hex digits.
    #[must_use]
    pub fn team(self, team: impl Display) -> Self {
        self.with(&table::TEAMS, team)
    }

    /// Makes green point down in the normal pass, as DirectX expects.
    #[must_use]
    pub fn flip_green(self, flip: bool) -> Self {
        self.with(&table::FLIP_GREEN, flip)
    }

    /// Chooses how the frames are arranged.
    #[must_use]
    pub fn layout(self, layout: Layout) -> Self {
        self.with(&table::LAYOUT, layout.name())
    }

    /// Sets whether packed frames lose their transparent borders. The default is `true`.
    #[must_use]
    pub fn trim(self, trim: bool) -> Self {
        self.with(&table::NO_TRIM, !trim)
    }

    /// Sets the space between frames. The default is 2 pixels, or 0 in a grid.
    #[must_use]
    pub fn padding(self, pixels: usize) -> Self {
        self.with(&table::PADDING, pixels)
    }

    /// Repeats each frame's edge pixels outwards.
    #[must_use]
    pub fn extrude(self, pixels: usize) -> Self {
        self.with(&table::EXTRUDE, pixels)
    }

    /// Sets the maximum width and height of a page. The default is 4096 pixels.
    #[must_use]
    pub fn page_size(self, pixels: usize) -> Self {
        self.with(&table::PAGE_SIZE, pixels)
    }

    /// Sets the maximum number of pages. The default is 8.
    #[must_use]
    pub fn max_pages(self, count: usize) -> Self {
        self.with(&table::MAX_PAGES, count)
    }

    /// Rounds each side of a page up to a power of two.
    #[must_use]
    pub fn power_of_two(self, enabled: bool) -> Self {
        self.with(&table::POWER_OF_TWO, enabled)
    }

    /// Chooses the atlas files to make, if any. The default is [`AtlasFormat::Json`].
    #[must_use]
    pub fn atlas(self, formats: &[AtlasFormat]) -> Self {
        let names: Vec<_> = formats.iter().map(|format| format.name()).collect();
        self.with(&table::ATLAS, if names.is_empty() { table::NO_ATLAS.to_owned() } else { names.join(",") })
    }

    /// Makes pixel art: no anti-aliasing, one-bit alpha and indexed colour.
    #[must_use]
    pub fn pixel_art(self, enabled: bool) -> Self {
        self.with(&table::PIXEL_ART, enabled)
    }

    /// Makes pixel art in the palette of a file, or with the name `game` in that of the model's game.
    #[must_use]
    pub fn palette(self, path: impl AsRef<Path>) -> Self {
        self.with_os_str(&table::PALETTE, path.as_ref().as_os_str())
    }

    /// Makes pixel art with ordered dithering.
    #[must_use]
    pub fn dither(self, enabled: bool) -> Self {
        self.with(&table::DITHER, enabled)
    }

    /// Makes pixel art with a one-pixel outline of this colour.
    #[must_use]
    pub fn outline(self, rgb: [u8; 3]) -> Self {
        self.with(&table::OUTLINE, hex(rgb))
    }
}
