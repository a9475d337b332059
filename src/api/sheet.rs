//! A rendered sprite sheet.

use std::fmt;
use std::path::{Path, PathBuf};

use super::group::{self, Member};
use super::{Model, Picture};
use crate::output::Encoding;
use crate::output::product::ProductLog;
use crate::scene::{Error, Result, Warning};
use crate::sheet::{PackedSheet, Pass, SheetOptions, parse_page_format};
use crate::shot::Shot;

/// A sprite sheet in memory: its pages, and the atlas files that describe them.
///
/// ```
/// use polykiln::{AtlasFormat, Model, Sheet, SheetOptions, Shot};
///
/// let shot = Shot::default().size(48, 48).clip("walk");
/// let model = Model::open("golden/samples/ta/objects3d/stoker.3do", &shot)?;
/// let options = SheetOptions::default().directions(4).atlas(&[AtlasFormat::Json, AtlasFormat::Godot]);
/// let sheet = Sheet::render(&[&model], &shot, &options)?;
///
/// let files = sheet.files("stoker.png")?;
/// let names: Vec<_> = files.iter().filter_map(|file| file.path.to_str()).collect();
/// assert_eq!(names, ["stoker.png", "stoker.json", "stoker.tres"]);
/// # Ok::<(), polykiln::Error>(())
/// ```
#[derive(Clone)]
pub struct Sheet {
    /// The sheet, unless no model had anything to draw.
    packed: Option<PackedSheet>,
    warnings: Vec<Warning>,
}

/// One file of a [`Sheet`]. Nothing has been written to the disk.
#[derive(Clone)]
#[non_exhaustive]
pub struct SheetFile {
    /// The path that the file should be saved at, for the atlas files to find the pictures.
    pub path: PathBuf,
    /// The file's content.
    pub bytes: Vec<u8>,
}

impl fmt::Debug for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sheet").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}

impl fmt::Debug for SheetFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SheetFile({}, {} bytes)", self.path.display(), self.bytes.len())
    }
}

impl Sheet {
    /// Renders one or more models into one sheet, at one scale.
    ///
    /// The shot's `clip` lists the clips, and its `size` is that of a frame before trimming. The timeout is that of the
    /// first model's loader. If no model has anything to draw, the sheet has no files, and a warning.
    ///
    /// # Errors
    ///
    /// Fails if the shot or the options are invalid, or if the shot has perspective, an exact camera or overlays. If
    /// the frames do not fit the pages, the error's kind is `Limit` and its message names a size that would fit.
    pub fn render(models: &[&Model], shot: &Shot, options: &SheetOptions) -> Result<Self> {
        Self::of_members(&group::with_one_shot(models, shot), options)
    }

    /// Does the same as [`Sheet::render`] with a shot for each model. The first one's gives the size.
    pub(crate) fn of_members(members: &[Member<'_>], options: &SheetOptions) -> Result<Self> {
        let first = members.first().ok_or_else(|| Error::invalid_option("a sheet needs at least one model"))?;
        let renderers = group::renderers(members, |shot| options.adapt_shot(shot))?;
        let packed = PackedSheet::render(&renderers, first.shot, options, None, &mut ProductLog::default())?;
        Ok(Self { packed, warnings: group::warnings(&renderers) })
    }

    /// Returns the picture of each page in one pass. There are none for loose frames, or for a pass not asked for.
    ///
    /// # Errors
    ///
    /// Fails if a page is over the size limit of a picture.
    pub fn pages(&self, pass: Pass) -> Result<Vec<Picture>> {
        let Some(packed) = &self.packed else { return Ok(Vec::new()) };
        Ok(packed.page_frames(pass)?.into_iter().map(|frame| Picture::rendered(frame, Vec::new())).collect())
    }

    /// Encodes every page and atlas file, as `polykiln sheet -o first_page` would write them.
    ///
    /// The extension of `first_page`, `png`, `webp`, `tga` or `dds`, chooses the format, and the other files are named after it.
    /// Loose frames go into a folder of that name without the extension.
    ///
    /// # Errors
    ///
    /// Fails if the extension is none of those.
    pub fn files(&self, first_page: impl AsRef<Path>) -> Result<Vec<SheetFile>> {
        let first_page = first_page.as_ref();
        let extension = first_page.extension().unwrap_or_default().to_string_lossy();
        let format = parse_page_format(&extension).map_err(|error| error.in_file(first_page))?;
        let mut files = Vec::new();
        let Some(packed) = &self.packed else { return Ok(files) };
        let output = if packed.is_loose_frames() { first_page.with_extension("") } else { first_page.to_owned() };
        let mut keep = |path: &Path, _, bytes: &[u8]| {
            files.push(SheetFile { path: path.to_owned(), bytes: bytes.to_vec() });
            Ok(())
        };
        packed.write(&output, Encoding { format, ..Encoding::default() }, &mut keep, &mut ProductLog::default())?;
        Ok(files)
    }

    /// Returns the problems that were found. With several models, each message starts with its model's path.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
