//! The interface between a kind of output, such as a turntable, and the front ends that offer it.
//!
//! A product's folder declares a [`ProductType`], and `api::PRODUCTS` lists it. Its subcommand, its flags, its plan keys
//! and its caching all follow from that.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Content, Encoding, ImageFormat, write_error};
use crate::scene::Result;
use crate::shot::option_table::{AnyOption, Choice, OptionInfo};
use crate::shot::{ChosenShot, OptionValues, Renderer, Shot, Stats, Still, Timings};

/// The declaration of a kind of output.
pub struct ProductType {
    /// The name of its subcommand, and its `kind` in a plan.
    pub name: &'static str,
    pub help: ProductHelp,
    /// Returns its own options, which come in addition to the shot options.
    pub options: fn() -> Vec<&'static dyn AnyOption>,
    /// Returns those of some option values that affect it. See [`OptionValues::effective`].
    pub effective_options: fn(&OptionValues) -> OptionValues,
    pub build: BuildFn,
    /// Whether its outputs can be laid out together as a contact sheet.
    pub has_contact_sheet: bool,
    /// Whether it takes `--vary`, which gives it an output for each value.
    pub can_vary: bool,
}

/// Builds a product from option values and a choice of file format.
pub type BuildFn = fn(&OptionValues, FormatChoice<'_>) -> Result<Arc<dyn Product>>;

/// The values of `--image-format` and `--quality`, which every product has.
#[derive(Clone, Copy, Default)]
pub struct FormatChoice<'a> {
    /// The name or the extension of an image format.
    pub name: Option<&'a str>,
    pub quality: Option<u8>,
}

impl<'a> FormatChoice<'a> {
    pub fn named(name: &'a str) -> Self {
        Self { name: Some(name), quality: None }
    }

    /// Returns the encoding of a still picture, which is a PNG unless another format is named.
    pub fn still_encoding(self) -> Result<Encoding<'static>> {
        let format = self.name.map(ImageFormat::parse).transpose()?.unwrap_or_default();
        Ok(Encoding { format, quality: self.quality, ..Encoding::default() })
    }
}

/// The help texts of a product's subcommand.
pub struct ProductHelp {
    pub about: &'static str,
    pub example: &'static str,
    /// The heading above its own options.
    pub heading: &'static str,
    pub image_format: &'static str,
    /// The shot options that it refuses or ignores.
    pub hidden_shot_options: &'static [&'static OptionInfo],
    /// The shot options that mean something else for it.
    pub reworded_shot_options: &'static [RewordedOption],
}

/// Another help text for a shot option.
pub struct RewordedOption {
    pub option: &'static OptionInfo,
    pub value_name: &'static str,
    pub help: &'static str,
}

/// A kind of output with its options and image format chosen.
pub trait Product: Send + Sync {
    /// Returns what follows the model's file name in a default output name, such as `turntable.gif`.
    fn suffix(&self, shot: &Shot) -> String;

    /// Returns how the shot's preset names the output, if it has a way of its own.
    fn preset_naming(&self, _shot: &Shot) -> Option<PresetNaming> {
        None
    }

    /// Returns whether the output path names a folder, not a file.
    fn writes_folder(&self) -> bool {
        false
    }

    /// Returns a description of the files, if the output is a set whose members refer to each other by name.
    fn file_set(&self) -> Option<&'static FileSet> {
        None
    }

    /// Returns whether all the models of a job go into one output.
    fn combines_models(&self) -> bool {
        false
    }

    /// Estimates the number of frames per model, so that large jobs can start first.
    fn estimated_frames(&self) -> usize {
        1
    }

    /// Returns the kind of web page that shows the output. It fails if the options rule one out.
    fn preview_page(&self) -> Result<PreviewPage> {
        Ok(PreviewPage::Gallery)
    }

    /// Returns the shot to render with. It fails if the product cannot use this shot.
    fn adapt_shot<'s>(&self, shot: &'s Shot) -> Result<Cow<'s, Shot>> {
        Ok(Cow::Borrowed(shot))
    }

    /// Renders and encodes the output. A model with nothing to draw gives a warning and no file.
    fn produce(&self, request: &Request<'_>, log: &mut ProductLog) -> Result<()>;

    /// Renders one frame of the output again, for explaining it. Returns `None` if that is not possible.
    fn frame_to_explain(&self, _renderer: &Renderer, _frame: usize) -> Result<Option<Still>> {
        Ok(None)
    }

    /// Returns the names of the clips in the output, if it is meant to have them all.
    fn all_clips(&self, _renderer: &Renderer) -> Vec<String> {
        Vec::new()
    }

    /// Returns the clips under the changed pixels of the output, which are those whose entry in `differences` is not 0.
    fn changed_clips(&self, _renderer: &Renderer, _differences: &[u8]) -> Result<Vec<ChangedClip>> {
        Ok(Vec::new())
    }
}

/// A clip that differs from its golden. The times are in seconds.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct ChangedClip {
    pub clip: String,
    /// The time at which it differs most.
    pub time: f64,
    /// The start of the stretch that differs.
    pub from: f64,
    pub to: f64,
    pub pixels: usize,
}

/// Where a game looks for the files of a preset.
#[derive(Clone, Copy)]
pub struct PresetNaming {
    /// The default of `--name`.
    pub template: &'static str,
    pub companion: Option<CompanionName>,
    /// Whether the game shows such a picture only for a unit, and not for a wreck or a missile.
    pub is_for_units_only: bool,
    /// Returns the path of a picture that a unit's definition names. That path overrides the template.
    pub defined_path: Option<fn(file_name: &str) -> Option<PathBuf>>,
}

/// The name of a second file, which the game derives from that of the first.
#[derive(Clone, Copy)]
pub struct CompanionName {
    /// Its folder below the output folder.
    pub folder: &'static str,
    pub prefix: &'static str,
    /// What takes the place of the first file's extension, if anything does.
    pub ending: Option<&'static str>,
}

impl CompanionName {
    /// Returns the companion's file name, given the path of the first file.
    pub fn file_name(&self, first: &Path) -> OsString {
        let mut name = OsString::from(self.prefix);
        name.push(if self.ending.is_some() { first.file_stem() } else { first.file_name() }.unwrap_or_default());
        name.push(self.ending.unwrap_or_default());
        name
    }
}

/// What a front end must know about an output that is a set of files.
pub struct FileSet {
    /// The extensions that the files can have.
    pub extensions: &'static [&'static str],
    /// Returns the output names, without extension, whose set a file of this name could belong to.
    pub possible_stems: fn(file: &Path) -> Vec<PathBuf>,
    /// The message for an output name that lacks a picture's extension.
    pub extension_advice: &'static str,
    /// The advice for someone who names one output file for several models.
    pub combine_advice: &'static str,
}

/// A kind of web page that shows the outputs of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PreviewPage {
    /// A grid with each job's first picture.
    Gallery,
    /// A player for the animations of JSON atlases.
    SpritePlayer,
}

/// The models to render, and where the files go.
pub struct Request<'a> {
    /// One renderer, or several if the product combines models. Each has the [adapted](Product::adapt_shot) shot.
    pub renderers: &'a [Renderer],
    /// The first model's shot, as the user gave it.
    pub shot: &'a Shot,
    /// The path of the main file, or of the folder.
    pub output: &'a Path,
    /// The path of the [second file](PresetNaming::companion) of a preset.
    pub companion: Option<&'a Path>,
    pub sink: Sink<'a>,
}

/// The receiver of a product's files. It may be called from several threads.
pub type Sink<'a> = &'a (dyn Fn(OutputFile<'_>) -> Result<()> + Sync);

/// A file that a product hands to its sink.
pub struct OutputFile<'a> {
    pub path: &'a Path,
    pub role: FileRole,
    pub content: Content<'a>,
}

/// What an output file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// A picture or an animation, which starts with this frame of the output.
    Picture { first_frame: usize },
    /// A description of the pictures, such as an atlas file.
    Metadata,
}

impl FileRole {
    pub const PICTURE: Self = Self::Picture { first_frame: 0 };
}

impl Request<'_> {
    /// Hands a file that is already in memory to the sink.
    pub fn send_bytes(&self, path: &Path, role: FileRole, bytes: &[u8]) -> Result<()> {
        (self.sink)(OutputFile { path, role, content: &mut |stream| stream.write_all(bytes).map_err(write_error) })
    }
}

/// What a product has done so far. A job's report keeps it even if the product then fails.
#[derive(Default)]
pub struct ProductLog {
    pub timings: Timings,
    pub stats: Stats,
    /// What was chosen for the first frame.
    pub shot: Option<ChosenShot>,
    /// The files that the sink accepted, with the main one first.
    pub files: Vec<PathBuf>,
    /// The runs of numbered files among them. Higher numbers left by an earlier run would be played as part of these.
    pub sequences: Vec<NumberedFiles>,
}

impl ProductLog {
    /// Adds what was done for a later output of the same job.
    pub fn merge(&mut self, later: Self) {
        self.timings += later.timings;
        self.stats.merge(later.stats);
        self.shot = self.shot.take().or(later.shot);
        self.files.extend(later.files);
        self.sequences.extend(later.sequences);
    }
}

/// A run of files whose names differ only in a number.
pub struct NumberedFiles {
    /// The path up to the number.
    pub prefix: OsString,
    /// The minimum number of digits.
    pub digits: usize,
    pub suffix: String,
    pub count: usize,
}

impl NumberedFiles {
    pub fn path(&self, number: usize) -> PathBuf {
        let mut path = self.prefix.clone();
        path.push(format!("{number:0digits$}{}", self.suffix, digits = self.digits));
        path.into()
    }
}
