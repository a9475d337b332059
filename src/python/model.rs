//! The class `Model`, and what is made from several models.

use std::path::Path;

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::errors::wrong_type;
use super::keywords;
use super::picture::Picture;
use super::sheet::Sheet;
use super::source::Source;
use super::turntable::Turntable;
use super::{records, worker};
use crate::api::{self, Member};
use crate::check::Recipe;
use crate::explain::Query;
use crate::explain::compare::Tolerance;
use crate::scene::{Interrupt, Result};
use crate::shot::option_table::{OptionInfo, Options};
use crate::shot::options::table::SIZE;
use crate::shot::{OptionValues, Shot, parse};
use crate::{LineupOptions, SheetOptions, TurntableOptions, raster};

/// A model with its textures, which any number of threads can render. `polykiln.open` makes one.
///
/// Each method takes shot options as keywords. They override those that the model was opened with, for that call.
#[pyclass(frozen, module = "polykiln")]
pub struct Model {
    model: api::Model,
    source: Source,
    /// The options that it was opened with.
    values: OptionValues,
}

/// A model as one call sees it.
struct Call {
    model: api::Model,
    /// The model's options, overridden by the call's.
    values: OptionValues,
    shot: Shot,
}

impl Model {
    pub fn open(py: Python<'_>, source: Source, values: &OptionValues) -> PyResult<Self> {
        let values = source.resolve(values)?;
        let open = |interrupt| source.loader.with_interrupt(interrupt).open(source.only_model()?, &values.build()?);
        let model = worker::run_here(py, |interrupt| open(interrupt).map_err(|error| source.advise(error)))?;
        Ok(Self { model, source, values })
    }

    fn path(&self) -> &Path {
        self.model.renderer().path()
    }

    fn call(&self, overrides: &OptionValues, interrupt: Interrupt) -> Result<Call> {
        self.call_without(&[], overrides, interrupt)
    }

    /// Does the same as [`Model::call`], as if the model had been opened without some options.
    fn call_without(&self, ignored: &[&OptionInfo], overrides: &OptionValues, interrupt: Interrupt) -> Result<Call> {
        let values = self.values_for(ignored, overrides)?;
        Ok(Call { model: self.model.with_interrupt(interrupt), shot: values.build()?, values })
    }

    fn values_for(&self, ignored: &[&OptionInfo], overrides: &OptionValues) -> Result<OptionValues> {
        let mut values = self.values.without(ignored);
        values.override_with(&self.source.resolve(overrides)?);
        Ok(values)
    }
}

#[pymethods]
impl Model {
    /// The problems that have been found in the model so far.
    #[getter]
    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        records::warnings(py, &self.model.warnings())
    }

    /// Lists the model's clips, parts, points and textures.
    #[pyo3(signature = (**options))]
    fn info<'py>(&self, py: Python<'py>, options: Option<&Bound<'_, PyDict>>) -> PyResult<Bound<'py, PyAny>> {
        let overrides = keywords::shot_values(options)?;
        let info = worker::run_here(py, |interrupt| {
            let Call { model, shot, .. } = self.call(&overrides, interrupt)?;
            model.with_shot(&shot)?.info()
        })?;
        records::to_python(py, "Info", &info)
    }

    /// Renders a picture.
    #[pyo3(signature = (**options))]
    fn render(&self, py: Python<'_>, options: Option<&Bound<'_, PyDict>>) -> PyResult<Picture> {
        let overrides = keywords::shot_values(options)?;
        let values = self.values_for(&[], &overrides)?;
        let shot: Shot = values.build()?;
        let render = |interrupt| {
            let model = self.model.with_interrupt(interrupt);
            if overrides.is_empty() { model.render() } else { model.render_with(&shot) }
        };
        let is_serial = shot.size_or_default().pixels() < raster::PARALLEL_MIN_PIXELS && !shot.needs_studio();
        let picture = if is_serial { worker::run_here(py, render) } else { worker::run(py, render) }?;
        Ok(Picture::of_model(picture, shot.finish.preset, Recipe::new(&self.source.loader, self.path(), values)))
    }

    /// Renders the model as it turns and plays its clip. It also takes `frames`, `fps` and `no_spin`.
    #[pyo3(signature = (**options))]
    fn turntable(&self, py: Python<'_>, options: Option<&Bound<'_, PyDict>>) -> PyResult<Turntable> {
        let overrides = keywords::product_values::<TurntableOptions>(options)?;
        worker::run(py, |interrupt| {
            let Call { model, values, shot } = self.call(&overrides, interrupt)?;
            model.turntable(&shot, &values.build()?).map(Turntable::from)
        })
    }

    /// Renders a sprite sheet. It also takes the options of `polykiln sheet`.
    #[pyo3(signature = (**options))]
    fn sheet(this: &Bound<'_, Self>, options: Option<&Bound<'_, PyDict>>) -> PyResult<Sheet> {
        sheet(this, options)
    }

    /// Reports which rules drew or dropped each face.
    ///
    /// With `pixel=(x, y)`, it also lists the faces there. With a picture as `against`, it finds what lies under the
    /// pixels that differ by more than `levels`, and the rules that would account for them.
    #[pyo3(signature = (pixel=None, against=None, levels=None, **options))]
    fn explain<'py>(
        &self,
        py: Python<'py>,
        pixel: Option<&Bound<'_, PyAny>>,
        against: Option<&Bound<'_, PyAny>>,
        levels: Option<&Bound<'_, PyAny>>,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let overrides = keywords::shot_values(options)?;
        let pixel = keywords::parsed("pixel", pixel, |text| parse::integers::<2>(text, "(x, y)"))?;
        let tolerance = Tolerance { levels: keywords::levels(levels)?, ..Tolerance::default() };
        let reference = against.map(Picture::from_any).transpose()?;
        let explanation = worker::run(py, |interrupt| {
            let Call { model, shot, .. } = self.call(&overrides, interrupt)?;
            let against = reference.as_ref().map(|reference| reference.picture.as_reference(tolerance));
            model.explain_query(&shot, &Query { pixel, against })
        })?;
        records::to_python(py, "Explanation", &explanation)
    }

    fn __repr__(&self) -> String {
        format!("<polykiln.Model {}>", self.path().display())
    }
}

/// Renders several models into one sprite sheet, at one scale. It takes the options of `polykiln sheet`.
#[pyfunction]
#[pyo3(signature = (models, **options))]
pub fn sheet(models: &Bound<'_, PyAny>, options: Option<&Bound<'_, PyDict>>) -> PyResult<Sheet> {
    render_together::<SheetOptions, _>(models, &[], options, api::Sheet::of_members).map(Sheet::from)
}

/// Renders models side by side, at one scale and with labels. It takes the options of `polykiln lineup`.
#[pyfunction]
#[pyo3(signature = (models, **options))]
pub fn lineup(models: &Bound<'_, PyAny>, options: Option<&Bound<'_, PyDict>>) -> PyResult<Picture> {
    // A model's size is that of a picture of it alone.
    render_together::<LineupOptions, _>(models, &[&SIZE.info], options, api::Picture::lineup_of).map(Picture::from)
}

/// Makes one output of several models. Each keeps the options that it was opened with, except the `ignored` ones.
fn render_together<O: Options, T: Send>(
    models: &Bound<'_, PyAny>,
    ignored: &[&OptionInfo],
    options: Option<&Bound<'_, PyDict>>,
    render: fn(&[Member<'_>], &O) -> Result<T>,
) -> PyResult<T> {
    let overrides = keywords::product_values::<O>(options)?;
    let items = keywords::one_or_many(models)?;
    let as_model =
        |item| Bound::cast::<Model>(item).map(Bound::get).map_err(|_| wrong_type("`models`", "models", item));
    let opened = items.iter().map(as_model).collect::<PyResult<Vec<_>>>()?;
    worker::run(models.py(), |interrupt| {
        let calls = opened
            .iter()
            .map(|model| model.call_without(ignored, &overrides, interrupt))
            .collect::<Result<Vec<_>>>()?;
        let members = Vec::from_iter(calls.iter().map(|Call { model, shot, .. }| Member { model, shot }));
        render(&members, &calls.first().map_or(&overrides, |first| &first.values).build()?)
    })
}
