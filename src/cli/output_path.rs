//! Decides what the `-o` of a rendering command names: a folder, a file, or standard output.

use std::io::IsTerminal;
use std::path::Path;

use super::console::is_standard_stream;
use crate::assets::has_extension;
use crate::farm::naming::Names;
use crate::farm::{JobModel, Namer, OutputPaths};
use crate::output::product::Product;
use crate::scene::{Error, Result};

const VIDEO_EXTENSIONS: [&str; 7] = ["avi", "m4v", "mkv", "mov", "mp4", "ogv", "webm"];
/// The extensions of the picture formats that the `image` crate does not know.
const OTHER_PICTURE_EXTENSIONS: [&str; 9] = ["blp", "gaf", "heic", "jxl", "ktx", "pcx", "pdf", "psd", "svg"];

/// The value of `-o`, and that of `--image-format`.
#[derive(Clone, Copy)]
pub struct OutputPath<'a> {
    pub path: &'a Path,
    pub image_format: Option<&'a str>,
}

impl<'a> OutputPath<'a> {
    /// Fails if the output is standard output, which `what` cannot use.
    pub fn require_files(self, what: &str) -> Result<()> {
        if is_standard_stream(self.path) {
            return Err(Error::invalid_option(format!("{what} needs files, so -o cannot be -")));
        }
        Ok(())
    }

    /// Returns the extension if it is that of any picture format, whether or not polykiln writes it.
    pub fn picture_extension(self) -> Option<&'a str> {
        let extension = self.path.extension()?.to_str()?;
        let is_picture = image::ImageFormat::from_extension(extension).is_some()
            || has_extension(self.path, &OTHER_PICTURE_EXTENSIONS);
        (is_picture && !self.is_folder()).then_some(extension)
    }

    /// Returns the output paths of each model, or `None` for one that is left out.
    pub fn job_outputs(self, namer: &Namer<'_>, models: &[JobModel]) -> Result<Names> {
        let out = self.path;
        let product = namer.product;
        let is_varied = models.iter().any(|model| !model.varied.is_empty());
        let has_one_job = models.len() == 1 && !is_varied || product.combines_models();
        let only = |paths| Names { outputs: vec![Some(paths)], note: None };
        if !is_standard_stream(out) && !self.names_a_file(has_one_job && namer.template.is_none())? {
            let names = if product.combines_models() {
                only(namer.name_combined(&models[0], "all")?)
            } else {
                namer.name_all(models)?
            };
            let outputs = names.outputs.iter().map(|paths| paths.as_ref().map(|paths| paths.below(out))).collect();
            return Ok(Names { outputs, ..names });
        }
        if namer.template.is_some() {
            return Err(Error::invalid_option("--name gives a path below -o, so -o must be a folder"));
        }
        if is_varied {
            return Err(Error::invalid_option("--vary makes several pictures, so -o must be a folder"));
        }
        if product.writes_folder() {
            return Err(Error::invalid_option("numbered frames need a folder for -o: end it with a slash"));
        }
        if !has_one_job {
            let advice = product.file_set().map(|set| format!("; {}", set.combine_advice)).unwrap_or_default();
            let message =
                format!("there are {} models, so -o must be a folder, not `{}`{advice}", models.len(), out.display());
            return Err(Error::invalid_option(message));
        }
        if self.picture_extension().is_none() {
            self.check_unusual_name(product)?;
        }
        if is_standard_stream(out) && std::io::stdout().is_terminal() {
            return Err(Error::invalid_option("standard output is a terminal: redirect it, or give -o a file"));
        }
        let companion = product.preset_naming(&models[0].shot).and_then(|naming| naming.companion);
        let companion =
            companion.filter(|_| !is_standard_stream(out)).map(|name| out.with_file_name(name.file_name(out)));
        Ok(only(OutputPaths { main: out.to_owned(), companion }))
    }

    fn is_folder(self) -> bool {
        self.path.is_dir() || self.path.as_os_str().to_string_lossy().ends_with(std::path::is_separator)
    }

    /// Returns whether the path names a file, not a folder. With one job, any extension means a file.
    fn names_a_file(self, has_one_job: bool) -> Result<bool> {
        if self.is_folder() {
            return Ok(false);
        }
        if has_extension(self.path, &VIDEO_EXTENSIONS) {
            let message = "polykiln writes no video: give `turntable --image-format frames` to ffmpeg";
            return Err(Error::invalid_option(message).in_file(self.path));
        }
        Ok(self.picture_extension().is_some() || self.path.exists() || has_one_job && self.path.extension().is_some())
    }

    /// Fails if a file's extension, which is no picture's, leaves its format to be guessed.
    ///
    /// A file manager that asks for a thumbnail makes an empty file for it first, under any name.
    fn check_unusual_name(self, product: &dyn Product) -> Result<()> {
        if let Some(set) = product.file_set() {
            return Err(Error::invalid_option(set.extension_advice).in_file(self.path));
        }
        let is_placeholder = self.path.metadata().is_ok_and(|file| file.len() == 0);
        if self.path.extension().is_none() || self.image_format.is_some() || is_placeholder {
            return Ok(());
        }
        let message = "this is no picture format's extension: give --image-format to write a picture of this name, or \
                       end the name with a slash to make it a folder";
        Err(Error::invalid_option(message).in_file(self.path))
    }
}
