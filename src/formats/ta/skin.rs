//! A texture that is ready to draw, with all its frames.

use std::sync::Arc;

use crate::assets::Asset;
use crate::scene::{Rule, Texture};

#[derive(Debug)]
pub struct Skin {
    /// At least one.
    pub frames: Vec<SkinFrame>,
    pub file: Asset,
    pub is_team: bool,
    /// The rules that made a difference to it.
    pub rules: Vec<&'static Rule>,
}

#[derive(Debug)]
pub struct SkinFrame {
    pub texture: Arc<Texture>,
    /// The same in the palette, row by row. A loose image has them only for the game's view.
    pub indices: Vec<u8>,
    /// At least 1.
    pub ticks: usize,
}

impl Skin {
    /// How long its animation lasts, or 1.
    pub fn ticks(&self) -> usize {
        if self.frames.len() > 1 { self.frames.iter().map(|frame| frame.ticks).sum() } else { 1 }
    }

    pub fn frame_at(&self, tick: usize) -> &SkinFrame {
        let tick = tick % self.ticks();
        let mut end = 0;
        let has_not_ended = |frame: &&SkinFrame| {
            end += frame.ticks;
            tick < end
        };
        self.frames.iter().find(has_not_ended).unwrap_or(&self.frames[0])
    }
}
