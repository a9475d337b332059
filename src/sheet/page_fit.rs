//! Checks that a sheet's frames fit its pages and, if they do not, finds options with which they would.

use std::ops::Range;

use super::cell::{Cell, CellRequest};
use super::pack::{Packing, Page, SpriteInfo};
use super::plan::SheetPlan;
use super::{AtlasFormat, Layout};
use crate::scene::words::counted;
use crate::scene::{Error, Result, Size, limits};
use crate::shot::Shot;

/// A sheet's frames, measured against its pages.
pub struct PageFit<'a> {
    plan: &'a SheetPlan<'a>,
    cell: &'a Cell,
    /// The size that the shot asks for.
    shot_size: Option<Size>,
    /// The sprites of each animation.
    animations: Vec<Range<usize>>,
    packing: Packing,
    /// Whether sprites are trimmed. An opaque background leaves nothing to trim.
    pub trims: bool,
}

impl<'a> PageFit<'a> {
    pub fn new(plan: &'a SheetPlan<'a>, cell: &'a Cell, shot: &Shot) -> Self {
        let mut packing = plan.options.packing;
        if plan.options.atlases.contains(&AtlasFormat::Aseprite) {
            packing.max_pages = 1;
        }
        let animations = plan.animations.iter().map(|animation| animation.sprites.clone()).collect();
        let trims = packing.trim && packing.layout == Layout::Packed && shot.flat_background()[3] == 0;
        Self { plan, cell, shot_size: shot.size, animations, packing, trims }
    }

    /// Checks the fit before anything is rendered. Frames with the same geometry are assumed to be identical.
    pub fn check_estimate(&self) -> Result<()> {
        let hashes = self.plan.bounds.iter().map(|sprite| sprite.geometry_hash);
        let infos = SpriteInfo::deduplicated(self.estimated_sizes(self.cell, 0), hashes);
        limits::SHEET_PIXELS.check(self.total_pixels(&infos)).map_err(|error| self.with_advice(&error.to_string()))?;
        self.pack(&infos).map(drop)
    }

    /// Packs the sprites, or fails with advice.
    pub fn pack(&self, infos: &[SpriteInfo]) -> Result<Vec<Page>> {
        if let Some(pages) = self.packing.pack(&self.animations, infos).or_else(|| self.pack_worst_case(infos)) {
            return Ok(pages);
        }
        let frames = counted(infos.len(), "frame");
        let pages = counted(self.packing.max_pages, "page");
        let condition = if self.plan.options.atlases.contains(&AtlasFormat::Aseprite) {
            ", which is all that Aseprite's file can have"
        } else {
            " without splitting an animation across pages"
        };
        let page_size = self.packing.page_size;
        Err(self.with_advice(&format!(
            "{frames} of {} will not fit {pages} of {page_size} pixels{condition}",
            self.cell.size
        )))
    }

    /// Packs the sprites as if each had its largest possible size.
    ///
    /// Shelf packing can fail for small sprites where it succeeds for larger ones. The options that an error suggests
    /// are tested with the largest sizes, so this fallback makes sure that those options work.
    fn pack_worst_case(&self, infos: &[SpriteInfo]) -> Option<Vec<Page>> {
        let slots = self.worst_case_infos(self.cell);
        let holds =
            |(slot, info): (&SpriteInfo, &SpriteInfo)| slot.size[0] >= info.size[0] && slot.size[1] >= info.size[1];
        if slots.iter().zip(infos).all(holds) { self.packing.pack(&self.animations, &slots) } else { None }
    }

    fn total_pixels(&self, infos: &[SpriteInfo]) -> usize {
        infos.iter().map(|info| info.size[0] * info.size[1] * self.plan.passes.len()).sum()
    }

    /// Estimates each sprite's packed size, with `border` more pixels on every side.
    fn estimated_sizes(&self, cell: &Cell, border: usize) -> impl Iterator<Item = [usize; 2]> {
        let untrimmed = [cell.size.width(), cell.size.height()];
        let trimmed = move |size: [usize; 2]| [0, 1].map(|axis| (size[axis] + 2 * border).min(untrimmed[axis]));
        self.plan.max_sprite_sizes(cell.scale).map(move |size| if self.trims { trimmed(size) } else { untrimmed })
    }

    /// Returns the sprites at their largest, with no two identical.
    fn worst_case_infos(&self, cell: &Cell) -> Vec<SpriteInfo> {
        let has_outline = self.plan.options.pixel_art.is_some_and(|style| style.outline.is_some());
        self.estimated_sizes(cell, has_outline.into())
            .enumerate()
            .map(|(index, size)| SpriteInfo { size, first_identical: index })
            .collect()
    }

    fn is_sure_to_fit(&self, cell: &Cell, packing: &Packing) -> bool {
        let infos = self.worst_case_infos(cell);
        self.total_pixels(&infos) <= limits::SHEET_PIXELS.max && packing.pack(&self.animations, &infos).is_some()
    }

    /// Returns an error that states the problem and lists options that are sure to solve it.
    fn with_advice(&self, problem: &str) -> Error {
        let smaller_scale = if self.plan.has_fixed_scale() { self.suggest_scale() } else { None };
        let smaller_frames = smaller_scale.or_else(|| self.suggest_size());
        let remedies: Vec<_> = smaller_frames.into_iter().chain(self.suggest_page_size()).collect();
        let remedies = if remedies.is_empty() { "only fewer frames".to_owned() } else { remedies.join(" or ") };
        Error::limit(format!("{problem}; {remedies} would fit"))
    }

    fn suggest_scale(&self) -> Option<String> {
        let current = self.plan.options.pixels_per_unit.unwrap_or(1.0);
        // The scale is rounded before it is tried, so that the number which the user types is the one that was tested.
        let scale_at = |factor: f32| format!("{:.2e}", current * factor).parse().unwrap_or(current);
        let request_at = |factor| Ok(CellRequest { size: self.shot_size, pixels_per_unit: Some(scale_at(factor)) });
        Some(format!("--pixels-per-unit {}", scale_at(self.largest_fitting_factor(request_at)?)))
    }

    fn suggest_size(&self) -> Option<String> {
        let size_at = |factor: f32| {
            let shrink = |side: usize| ((side as f32 * factor) as usize).max(1);
            Size::new(shrink(self.cell.size.width()), shrink(self.cell.size.height()))
        };
        let pixels_per_unit = self.plan.options.pixels_per_unit;
        let factor =
            self.largest_fitting_factor(|factor| Ok(CellRequest { size: Some(size_at(factor)?), pixels_per_unit }))?;
        let size = size_at(factor).ok()?;
        Some(if size.width() == size.height() { format!("--size {}", size.width()) } else { format!("--size {size}") })
    }

    /// Finds the largest factor below 1, in thousandths, whose cell is sure to fit.
    fn largest_fitting_factor(&self, request_at: impl Fn(f32) -> Result<CellRequest>) -> Option<f32> {
        let fits = |&factor: &f32| {
            let cell = request_at(factor).and_then(|request| self.plan.cell(request));
            cell.is_ok_and(|cell| self.is_sure_to_fit(&cell, &self.packing))
        };
        let factors: Vec<_> = (1..1000).map(|thousandths| thousandths as f32 / 1000.0).collect();
        factors[..factors.partition_point(fits)].last().copied().filter(fits)
    }

    fn suggest_page_size(&self) -> Option<String> {
        let mut sizes = (self.packing.page_size.ilog2() + 1..=limits::PICTURE_SIDE.max.ilog2()).map(|power| 1 << power);
        let page_size =
            sizes.find(|&page_size| self.is_sure_to_fit(self.cell, &Packing { page_size, ..self.packing }))?;
        Some(format!("--page-size {page_size}"))
    }
}
