//! What a job makes, and what its outputs are called.

use std::path::{Path, PathBuf};

use crate::common::spelling::choose;
use crate::output::{AnimationFormat, ImageFormat};
use crate::scene::Result;
use crate::shot::Motion;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Thumb(ImageFormat),
    /// One animated file, or with `None` a folder of numbered PNG frames.
    Turntable(Motion, Option<AnimationFormat>),
}

impl Kind {
    pub fn thumb() -> Self {
        Self::Thumb(ImageFormat::default())
    }

    pub fn turntable(motion: Motion) -> Self {
        Self::Turntable(motion, Some(AnimationFormat::default()))
    }

    /// The same in the file format of this name or extension.
    pub fn in_format(self, name: &str) -> Result<Self> {
        let Self::Turntable(motion, _) = self else { return name.parse().map(Self::Thumb) };
        let formats: Vec<_> = AnimationFormat::NAMES
            .map(|(name, format)| (name, Some(format)))
            .into_iter()
            .chain([("frames", None)])
            .collect();
        choose("image format", name, &formats).map(|format| Self::Turntable(motion, format))
    }

    pub fn validated(self) -> Result<Self> {
        match self {
            Self::Turntable(motion, Some(format)) => format.check_fps(motion.fps).map(|()| self),
            _ => Ok(self),
        }
    }

    pub fn makes_a_folder(self) -> bool {
        matches!(self, Self::Turntable(_, None))
    }

    /// What follows the model's own name in the output's.
    pub fn ending(self) -> String {
        match self {
            Self::Thumb(format) => format.extension().to_owned(),
            Self::Turntable(_, Some(format)) => format!("turntable.{}", format.extension()),
            Self::Turntable(_, None) => "turntable".to_owned(),
        }
    }
}

pub fn numbered_frame(folder: &Path, frame: usize) -> PathBuf {
    folder.join(format!("{frame:04}.png"))
}
