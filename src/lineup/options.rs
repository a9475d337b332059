//! The options of a line-up.

use crate::scene::{Result, limits};
use crate::shot::option_table::{Choice, OptionDecl, Options, SetterError, declare_options, field};
use crate::shot::parse;

/// The order, rows and scale of a line-up.
///
/// As with [`Shot`](crate::Shot), an invalid value given to a typed setter is reported when the options are used.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LineupOptions {
    pub(super) sort: LineupOrder,
    pub(super) columns: Option<usize>,
    pub(super) pixels_per_unit: Option<f32>,
    pub(super) setter_error: SetterError,
}

/// The order of the models in a line-up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineupOrder {
    /// By their labels, whatever the letter case.
    #[default]
    Name,
    /// From the shortest to the tallest.
    Height,
}

impl Choice for LineupOrder {
    const NOUN: &str = "order";
    const CHOICES: &[(&str, Self)] = &[("name", Self::Name), ("height", Self::Height)];
}

declare_options! {
    LineupOptions;

    SORT = OptionDecl::<LineupOptions>::text("sort", "name|height", "Order of the models [default: name]",
        field!(sort, LineupOrder::parse))
        .completions(LineupOrder::names);
    COLUMNS = OptionDecl::text("columns", "N", "Number of models in a row [default: one row for up to eight models]",
        field!(columns, parse_columns));
    PIXELS_PER_UNIT = OptionDecl::text("pixels-per-unit", "SCALE",
        "Pixels for each unit of length in the model files [default: the scale that fills --size, or else that gives \
         the largest model 256 pixels]",
        field!(pixels_per_unit, parse::positive));
}

fn parse_columns(text: &str) -> Result<usize> {
    parse::integer_in(text, 1..=limits::LINEUP_MODELS.max)
}

impl LineupOptions {
    /// Sets an option as `--name=value` would on the command line.
    ///
    /// # Errors
    ///
    /// Fails if there is no such option, or it cannot have that value.
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        self.set_by_name(name, value)
    }

    /// Chooses the order of the models. The default is by name.
    #[must_use]
    pub fn sort(self, order: LineupOrder) -> Self {
        self.with(&SORT, order.name())
    }

    /// Sets the number of models in a row.
    #[must_use]
    pub fn columns(self, count: usize) -> Self {
        self.with(&COLUMNS, count)
    }

    /// Sets the scale. By default it fills the shot's size or, without one, gives the largest model 256 pixels.
    #[must_use]
    pub fn pixels_per_unit(self, scale: f32) -> Self {
        self.with(&PIXELS_PER_UNIT, scale)
    }
}
