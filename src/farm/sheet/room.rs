//! Whether a sheet's frames fit its pages, and if not, what would.

use std::ops::Range;

use super::Sheet;
use crate::output::sheet::{AtlasFormat, Item, Layout, Packing, Page};
use crate::scene::words::counted;
use crate::scene::{Error, Result, Size, limits};
use crate::shot::{Cell, Shot, Storyboard};

pub struct Room<'a> {
    sheet: &'a Sheet,
    shot: &'a Shot,
    board: &'a Storyboard<'a>,
    animations: Vec<Range<usize>>,
    packing: Packing,
}

impl<'a> Room<'a> {
    pub fn new(sheet: &'a Sheet, shot: &'a Shot, board: &'a Storyboard<'a>) -> Self {
        let most_pages = if sheet.atlases.contains(&AtlasFormat::Aseprite) { 1 } else { sheet.packing.most_pages };
        let animations = board.animations.iter().map(|own| own.sprites.clone()).collect();
        Self { sheet, shot, board, animations, packing: Packing { most_pages, ..sheet.packing } }
    }

    pub fn trims(&self) -> bool {
        self.packing.trims() && self.shot.background[3] == 0
    }

    /// Before anything is drawn. Frames of the same shape are trusted to be the same picture.
    pub fn check(&self) -> Result<()> {
        let items = Item::all(self.sizes(&self.board.cell, 0).zip(self.board.shapes()));
        limits::SHEET_PIXELS.check(self.pixels(&items)).map_err(|error| self.with_advice(&error.to_string()))?;
        self.pages(&items).map(drop)
    }

    /// There are none for loose frames.
    pub fn pages(&self, items: &[Item]) -> Result<Vec<Page>> {
        // Shelves can come out worse for smaller sprites, and then those of the largest that they could be are used.
        let with_slack = || {
            let largest = self.largest(&self.board.cell);
            let holds = |(slot, item): (&Item, &Item)| slot.size[0] >= item.size[0] && slot.size[1] >= item.size[1];
            self.packed(&self.packing, &largest).filter(|_| largest.iter().zip(items).all(holds))
        };
        self.packed(&self.packing, items).or_else(with_slack).ok_or_else(|| {
            let condition = if self.sheet.atlases.contains(&AtlasFormat::Aseprite) {
                ", which is all that Aseprite's file can have"
            } else {
                " with each animation on one"
            };
            self.with_advice(&format!(
                "{} of {} will not fit {} of {} pixels{condition}",
                counted(items.len(), "frame"),
                self.board.cell.size,
                counted(self.packing.most_pages, "page"),
                self.packing.page_side,
            ))
        })
    }

    fn packed(&self, packing: &Packing, items: &[Item]) -> Option<Vec<Page>> {
        if packing.layout == Layout::Frames { Some(Vec::new()) } else { packing.pages(&self.animations, items) }
    }

    fn pixels(&self, items: &[Item]) -> usize {
        items.iter().map(|item| item.size[0] * item.size[1] * self.board.passes.len()).sum()
    }

    /// Of the sprites as they would be packed, if each had a `rim` of so many more pixels.
    fn sizes(&self, cell: &Cell, rim: usize) -> impl Iterator<Item = [usize; 2]> {
        let whole = [cell.size.width(), cell.size.height()];
        let within_cell = move |size: [usize; 2]| [0, 1].map(|axis| (size[axis] + 2 * rim).min(whole[axis]));
        self.board.sizes(cell.scale).map(move |size| if self.trims() { within_cell(size) } else { whole })
    }

    /// Advice must work the first time, so it counts on no two frames being the same.
    fn largest(&self, cell: &Cell) -> Vec<Item> {
        let outline = usize::from(self.sheet.pixel_art.is_some_and(|style| style.outline.is_some()));
        self.sizes(cell, outline).enumerate().map(|(original, size)| Item { size, original }).collect()
    }

    fn surely_fits(&self, cell: &Cell, packing: &Packing) -> bool {
        let items = self.largest(cell);
        limits::SHEET_PIXELS.check(self.pixels(&items)).is_ok() && self.packed(packing, &items).is_some()
    }

    fn with_advice(&self, trouble: &str) -> Error {
        let smaller = if self.board.has_given_scale() { self.smaller_scale() } else { None };
        let ways = Vec::from_iter(smaller.or_else(|| self.smaller_size()).into_iter().chain(self.larger_pages()));
        let ways = if ways.is_empty() { "only fewer frames".to_owned() } else { ways.join(" or ") };
        Error::invalid_option(format!("{trouble}; {ways} would fit"))
    }

    fn smaller_scale(&self) -> Option<String> {
        let present = self.sheet.sampling.pixels_per_unit.unwrap_or(1.0);
        // What is tried is what will be typed.
        let scale = |share: f32| format!("{:.2e}", present * share).parse().unwrap_or(present);
        let share = self.largest_share(|share| self.board.cell_for(self.shot.size, Some(scale(share))))?;
        Some(format!("--pixels-per-unit {}", scale(share)))
    }

    fn smaller_size(&self) -> Option<String> {
        let present = [self.board.cell.size.width(), self.board.cell.size.height()];
        let sides = |share: f32| present.map(|side| ((side as f32 * share) as usize).max(1));
        let share = self.largest_share(|share| {
            let [width, height] = sides(share);
            self.board.cell_for(Some(Size::new(width, height)?), self.sheet.sampling.pixels_per_unit)
        })?;
        let [width, height] = sides(share);
        Some(if width == height { format!("--size {width}") } else { format!("--size {width}x{height}") })
    }

    fn largest_share(&self, cell_at: impl Fn(f32) -> Result<Cell>) -> Option<f32> {
        let fits = |&share: &f32| cell_at(share).is_ok_and(|cell| self.surely_fits(&cell, &self.packing));
        let shares = Vec::from_iter((1..1000).map(|thousandths| thousandths as f32 / 1000.0));
        shares[..shares.partition_point(fits)].last().copied().filter(fits)
    }

    fn larger_pages(&self) -> Option<String> {
        let mut sides = (self.packing.page_side.ilog2() + 1..=limits::PICTURE_SIDE.max.ilog2()).map(|power| 1 << power);
        let side = sides.find(|&page_side| self.surely_fits(&self.board.cell, &Packing { page_side, ..self.packing }));
        side.map(|side| format!("--page-size {side}"))
    }
}
