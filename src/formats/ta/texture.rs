//! A decoded texture with all its frames.

use std::sync::Arc;

use crate::scene::{Rule, Texture};

/// A texture that is ready to draw.
#[derive(Debug)]
pub struct TaTexture {
    /// The frames of its animation. There is at least one.
    pub frames: Vec<TextureFrame>,
    pub is_team_coloured: bool,
    /// The rules that affected the texture.
    pub rules: Vec<&'static Rule>,
}

/// One frame of a texture.
#[derive(Debug)]
pub struct TextureFrame {
    pub texture: Arc<Texture>,
    /// The texels as palette indices, row by row. For a loose image, they are computed only for the game's view.
    pub indices: Vec<u8>,
    /// How long the frame is shown. This is at least 1.
    pub ticks: usize,
}

impl TaTexture {
    /// Returns the length of the animation, or 1 if there is none.
    pub fn loop_ticks(&self) -> usize {
        if self.frames.len() > 1 { self.frames.iter().map(|frame| frame.ticks).sum() } else { 1 }
    }

    pub fn frame_at(&self, tick: usize) -> &TextureFrame {
        let mut remaining = tick % self.loop_ticks();
        for frame in &self.frames {
            if remaining < frame.ticks {
                return frame;
            }
            remaining -= frame.ticks;
        }
        &self.frames[0]
    }
}
