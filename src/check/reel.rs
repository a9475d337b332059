//! A picture file as frames.

use std::path::Path;

use crate::assets::{image, read_file};
use crate::scene::{Error, Frame, Result, Size};

/// One frame for a still, and several for an animation. Never none.
pub struct Reel {
    pub frames: Vec<Frame>,
    /// How long each frame of an animation shows.
    pub milliseconds: Vec<u32>,
}

impl Reel {
    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(&read_file(path)?).map_err(|error| error.in_file(path))
    }

    pub fn decode(file: &[u8]) -> Result<Self> {
        if file.starts_with(b"version https://git-lfs") {
            return Err(Error::new("this is a Git LFS pointer, not the picture: run `git lfs pull`"));
        }
        let pixels = image::decode_pixels(file, Size::new)?;
        let size = Size::new(pixels.width() as usize, pixels.height() as usize)?;
        Ok(Self { frames: vec![Frame::from_colour(size, pixels.as_chunks().0.to_vec())], milliseconds: Vec::new() })
    }

    pub fn size(&self) -> Size {
        self.frames[0].size
    }

    /// Such as `64x64` or `36 frames of 64x64`.
    pub fn shape(&self) -> String {
        if self.frames.len() == 1 {
            self.size().to_string()
        } else {
            format!("{} frames of {}", self.frames.len(), self.size())
        }
    }
}

pub fn is_picture(path: &Path) -> bool {
    let known = ["png", "webp", "jpg", "jpeg", "bmp", "tga"];
    path.extension().is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// The pictures below a folder, by their paths in it with forward slashes.
pub fn pictures_in(folder: &Path) -> std::collections::BTreeSet<String> {
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| is_picture(entry.path()) && entry.path().is_file());
    files.filter_map(|entry| entry.path().strip_prefix(folder).ok().map(crate::farm::paths::slashed)).collect()
}
