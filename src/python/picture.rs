//! The class `Picture`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{IntoPyDict, PyByteArray, PyDict, PyTuple};
use serde::{Deserialize, Serialize};

use super::errors::wrong_type;
use super::saving::{self, Writer};
use super::source::bytes_of;
use super::{keywords, records, worker};
use crate::api::{self, Difference, PictureDetails};
use crate::assets::ImageSequence;
use crate::check::Recipe;
use crate::output::{Encoding, ImageFormat};
use crate::scene::{Error, Frame, Result, Size};
use crate::shot::option_table::Choice;
use crate::shot::options::Preset;
use crate::thumbnail::presets;

/// The `typestr` of unsigned bytes in the array interface.
const BYTE_TYPE: &str = "|u1";

/// Rows of red, green, blue and straight alpha. `numpy.asarray` and `PIL.Image.fromarray` take it as it is.
///
/// `Picture(source)` reads a file or its bytes, or copies a Pillow image or an array of RGB or RGBA bytes.
#[pyclass(frozen, module = "polykiln")]
#[derive(Clone)]
pub struct Picture {
    pub picture: Arc<api::Picture>,
    /// The preset that it was rendered with, which gives the default format and quality.
    preset: Option<Preset>,
    pub recipe: Option<Recipe>,
}

/// What a pickle holds besides the pixels.
#[derive(Serialize, Deserialize)]
struct Pickled {
    width: usize,
    height: usize,
    details: PictureDetails,
    preset: Option<String>,
}

impl From<api::Picture> for Picture {
    fn from(picture: api::Picture) -> Self {
        Self { picture: Arc::new(picture), preset: None, recipe: None }
    }
}

impl Picture {
    pub fn of_model(picture: api::Picture, preset: Option<Preset>, recipe: Recipe) -> Self {
        Self { preset, recipe: Some(recipe), ..picture.into() }
    }

    fn default_format(&self) -> ImageFormat {
        self.preset.map(presets::format).unwrap_or_default()
    }

    /// Returns the format of a file's extension. Where several formats have it, the preset's comes first.
    fn format_for(&self, path: &Path) -> Result<ImageFormat> {
        let named: ImageFormat = saving::format_of_extension(path)?;
        Ok(if named.extension() == self.default_format().extension() { self.default_format() } else { named })
    }

    fn to_file(&self, format: ImageFormat, quality: Option<u8>) -> Result<Vec<u8>> {
        let quality = quality.or(self.preset.and_then(presets::quality));
        let encoding = Encoding { quality, ..self.picture.encoding(format) };
        let lacks_palette = format == ImageFormat::Gaf && encoding.palette.is_none();
        let palette = self.recipe.as_ref().filter(|_| lacks_palette).map(Recipe::game_palette).transpose()?;
        Encoding { palette: encoding.palette.or(palette.as_deref()), ..encoding }.encode(&self.picture.frame)
    }
}

#[pymethods]
impl Picture {
    #[new]
    pub fn from_any(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(picture) = source.cast::<Self>() {
            return Ok(picture.get().clone());
        }
        if let Ok(path) = source.extract::<PathBuf>() {
            return worker::run_here(source.py(), |_| api::Picture::open(path)).map(Self::from);
        }
        let frame = match bytes_of(source)? {
            Some(file) => worker::run_here(source.py(), |_| ImageSequence::decode(&file))?.frames.swap_remove(0),
            // Only Pillow knows the colours of an image with a palette, or in CMYK.
            None if source.hasattr("convert")? => frame_of_array(&source.call_method1("convert", ("RGBA",))?)?,
            None => frame_of_array(source)?,
        };
        Ok(api::Picture::new(frame, PictureDetails::default()).into())
    }

    /// The width and the height.
    #[getter]
    fn size(&self) -> (usize, usize) {
        (self.width(), self.height())
    }

    /// The width in pixels.
    #[getter]
    fn width(&self) -> usize {
        self.picture.width()
    }

    /// The height in pixels.
    #[getter]
    fn height(&self) -> usize {
        self.picture.height()
    }

    /// The problems with the shot, and those that had been found in the model.
    #[getter]
    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        records::warnings(py, self.picture.warnings())
    }

    /// Returns the four bytes of each pixel, top row first.
    fn tobytes(&self) -> &[u8] {
        self.picture.rgba()
    }

    /// Returns the bytes of a file. `format` is one of `--image-format`, by default the preset's or else PNG.
    #[pyo3(signature = (format=None, *, quality=None))]
    fn encode(&self, py: Python<'_>, format: Option<&str>, quality: Option<&Bound<'_, PyAny>>) -> PyResult<Vec<u8>> {
        let format = format.map_or(Ok(self.default_format()), ImageFormat::parse)?;
        let quality = saving::quality(quality)?;
        worker::run_here(py, |_| self.to_file(format, quality))
    }

    /// Writes a file, by default in the format of its extension. Only `overwrite` replaces another program's file.
    #[pyo3(signature = (path, format=None, *, quality=None, overwrite=false))]
    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        format: Option<&str>,
        quality: Option<&Bound<'_, PyAny>>,
        overwrite: bool,
    ) -> PyResult<()> {
        let format = format.map_or_else(|| self.format_for(&path), ImageFormat::parse)?;
        let quality = saving::quality(quality)?;
        worker::run_here(py, |_| Writer::new(overwrite).write(&path, &self.to_file(format, quality)?))
    }

    /// Counts the pixels in which a channel differs by more than `levels`, as `polykiln check` does.
    ///
    /// `other` is anything that `Picture` takes.
    #[pyo3(signature = (other, levels=None))]
    fn compare<'py>(
        &self,
        other: &Bound<'py, PyAny>,
        levels: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = other.py();
        let levels = keywords::levels(levels)?;
        let other = Self::from_any(other)?;
        let Difference { pixels, levels } = worker::run_here(py, |_| self.picture.compare(&other.picture, levels))?;
        records::to_python(py, "Difference", &serde_json::json!({ "pixels": pixels, "levels": levels }))
    }

    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interface = [("version", 3)].into_py_dict(py)?;
        interface.set_item("typestr", BYTE_TYPE)?;
        interface.set_item("shape", (self.height(), self.width(), 4))?;
        // With strides, Pillow calls `tobytes`. Without, it needs the buffer protocol, which Python 3.10's stable ABI lacks.
        interface.set_item("strides", (4 * self.width(), 4, 1))?;
        interface.set_item("data", PyByteArray::new(py, self.picture.rgba()))?;
        Ok(interface)
    }

    /// Returns the number of rows, as for an array. The types of Pillow 12 require it.
    fn __len__(&self) -> usize {
        self.height()
    }

    fn _repr_png_(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.encode(py, Some("png"), None)
    }

    fn __repr__(&self) -> String {
        format!("<polykiln.Picture {}>", self.picture.frame.size)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.picture.frame.size == other.picture.frame.size && self.picture.rgba() == other.picture.rgba()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let preset = self.preset.map(|preset| preset.name().to_owned());
        let details = self.picture.details.clone();
        let pickled = Pickled { width: self.width(), height: self.height(), details, preset };
        let json = serde_json::to_string(&pickled).map_err(Error::internal)?;
        (py.import("polykiln._native")?.getattr("restore_picture")?, (json, self.picture.rgba())).into_pyobject(py)
    }
}

/// Makes a picture from the parts of its pickle.
#[pyfunction]
pub fn restore_picture(json: &str, rgba: &[u8]) -> PyResult<Picture> {
    let Pickled { width, height, details, preset } = serde_json::from_str(json)
        .map_err(|error| Error::malformed(format!("this is no pickle of a picture: {error}")))?;
    let picture = api::Picture::new(frame_of_bytes(Size::new(width, height)?, 4, rgba)?, details);
    Ok(Picture { preset: preset.as_deref().map(Preset::parse).transpose()?, ..picture.into() })
}

fn frame_of_array(array: &Bound<'_, PyAny>) -> PyResult<Frame> {
    let interface = array.getattr_opt("__array_interface__")?;
    let interface = interface.ok_or_else(|| wrong_type("the picture", "a picture, a path or an array", array))?;
    let shape: Vec<usize> = interface.get_item("shape")?.extract()?;
    let item_type: String = interface.get_item("typestr")?.extract()?;
    match shape[..] {
        [height, width, channels @ (3 | 4)] if item_type == BYTE_TYPE => {
            let size = Size::new(width, height)?;
            Ok(frame_of_bytes(size, channels, &array.call_method0("tobytes")?.extract::<PyBackedBytes>()?)?)
        }
        _ => {
            let message = format!("expected rows of RGB or RGBA bytes, and not {item_type} in the shape {shape:?}");
            Err(Error::invalid_option(message).into())
        }
    }
}

fn frame_of_bytes(size: Size, channels: usize, bytes: &[u8]) -> Result<Frame> {
    if bytes.len() != size.pixels() * channels {
        return Err(Error::malformed(format!("{} bytes are no picture of {size}", bytes.len())));
    }
    let to_rgba = |pixel: &[u8]| [pixel[0], pixel[1], pixel[2], pixel.get(3).copied().unwrap_or(u8::MAX)];
    Ok(Frame::from_colour(size, bytes.chunks_exact(channels).map(to_rgba).collect()))
}
