//! The names of a sheet's files, animations and frames.

use std::path::{Path, PathBuf};

use super::AtlasFormat;
use crate::sheet::Pass;
use crate::sheet::pass::SheetPass;
use crate::sheet::plan::Animation;
use crate::shot::option_table::Choice;

/// What the names of one sheet are made from.
pub struct Names<'a> {
    /// The first page's file name, without its extension.
    pub stem: String,
    pub extension: String,
    pub models: &'a [String],
    /// Whether the names of animations start with their model's, as those of frames always do.
    pub prefix_animations: bool,
}

impl Names<'_> {
    /// The minimum number of digits in a frame's number.
    pub const FRAME_DIGITS: usize = 3;

    /// Returns the file name, without extension, of one pass of a page.
    pub fn file_stem(&self, page: usize, pass: &SheetPass) -> String {
        let page_suffix = if page == 0 { String::new() } else { format!("-{page}") };
        format!("{}{page_suffix}{}", self.stem, Self::pass_suffix(pass))
    }

    pub fn pass_suffix(pass: &SheetPass) -> String {
        if *pass == Pass::Colour.into() { String::new() } else { format!(".{}", pass.name()) }
    }

    /// Returns the file name of one pass of a page.
    pub fn picture(&self, page: usize, pass: &SheetPass) -> String {
        format!("{}.{}", self.file_stem(page, pass), self.extension)
    }

    pub fn animation(&self, Animation { model, clip, direction, .. }: &Animation) -> String {
        if self.prefix_animations {
            format!("{}/{clip}_{direction}", self.models[*model])
        } else {
            format!("{clip}_{direction}")
        }
    }

    /// Returns a frame's name. It includes the model's, because PixiJS keeps the frames of all sheets in one namespace.
    pub fn frame(&self, animation: &Animation, sprite: usize) -> String {
        let Animation { model, clip, direction, sprites, .. } = animation;
        let number = sprite - sprites.start;
        format!("{}/{clip}_{direction}_{number:0digits$}", self.models[*model], digits = Self::FRAME_DIGITS)
    }

    /// Returns each stem from which a sheet could have derived this file's name.
    pub fn possible_stems(file: &Path) -> Vec<PathBuf> {
        let is_our_suffix = |suffix: &str| {
            [AtlasFormat::Multiatlas.name(), AtlasFormat::Aseprite.name()].contains(&suffix)
                || suffix.starts_with(SheetPass::TEAM_PREFIX)
                || Pass::names().contains(&suffix)
        };
        let mut stems = Vec::new();
        let mut remaining = file.file_stem().and_then(|stem| stem.to_str());
        while let Some(stem) = remaining {
            stems.push(file.with_file_name(stem));
            if let Some((first_page, page)) = stem.rsplit_once('-')
                && page.parse::<u16>().is_ok()
            {
                stems.push(file.with_file_name(first_page));
            }
            remaining = stem.rsplit_once('.').filter(|(_, suffix)| is_our_suffix(suffix)).map(|(rest, _)| rest);
        }
        stems
    }
}
