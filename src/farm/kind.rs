//! What a job makes, and what its outputs are called.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::sheet::{PaletteSource, Sheet};
use crate::common::spelling::choose;
use crate::output::sheet::Layout;
use crate::output::{AnimationFormat, ImageFormat};
use crate::scene::Result;
use crate::shot::{Motion, Shot};

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Thumb(ImageFormat),
    /// One animated file, or with `None` a folder of numbered PNG frames.
    Turntable(Motion, Option<AnimationFormat>),
    Sheet(Arc<Sheet>),
}

impl Kind {
    pub fn thumb() -> Self {
        Self::Thumb(ImageFormat::default())
    }

    pub fn turntable(motion: Motion) -> Self {
        Self::Turntable(motion, Some(AnimationFormat::default()))
    }

    /// The same in the file format of this name or extension.
    pub fn in_format(&self, name: &str) -> Result<Self> {
        let motion = match self {
            Self::Thumb(_) => return name.parse().map(Self::Thumb),
            Self::Sheet(sheet) => {
                let formats = [("png", ImageFormat::Png), ("webp", ImageFormat::WebP)];
                return Ok(Self::Sheet(Arc::new(Sheet {
                    format: choose("image format", name, &formats)?,
                    ..(**sheet).clone()
                })));
            }
            Self::Turntable(motion, _) => *motion,
        };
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

    /// With each of its paths put through `change`.
    pub fn with_paths(&self, change: &dyn Fn(&Path) -> PathBuf) -> Self {
        let mut own = self.clone();
        if let Self::Sheet(sheet) = &mut own
            && let Some(PaletteSource::File(file)) = &mut Arc::make_mut(sheet).palette
        {
            *file = change(file);
        }
        own
    }

    /// A shot as this kind takes it, unless it cannot.
    pub fn suited<'s>(&self, shot: &'s Shot) -> Result<Cow<'s, Shot>> {
        match self {
            Self::Sheet(sheet) => shot.for_sheet(sheet.pixel_art.is_some()).map(Cow::Owned),
            _ => Ok(Cow::Borrowed(shot)),
        }
    }

    pub fn makes_a_folder(&self) -> bool {
        match self {
            Self::Sheet(sheet) => sheet.packing.layout == Layout::Frames,
            _ => matches!(self, Self::Turntable(_, None)),
        }
    }

    /// Whether all its models go into one output.
    pub fn combines(&self) -> bool {
        matches!(self, Self::Sheet(sheet) if sheet.is_combined)
    }

    /// What follows the model's own name in the output's.
    pub fn ending(&self) -> String {
        match self {
            Self::Thumb(format) => format.extension().to_owned(),
            Self::Turntable(_, Some(format)) => format!("turntable.{}", format.extension()),
            Self::Turntable(_, None) => "turntable".to_owned(),
            Self::Sheet(_) if self.makes_a_folder() => "sheet".to_owned(),
            Self::Sheet(sheet) => format!("sheet.{}", sheet.format.extension()),
        }
    }
}

pub fn numbered_frame(folder: &Path, frame: usize) -> PathBuf {
    folder.join(format!("{frame:04}.png"))
}
