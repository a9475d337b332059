//! Arranges the figures of a line-up in rows, in pixels from the top left.

use glam::Vec2;

use super::figure::Figure;
use crate::output::text::{GLYPH_WIDTH, LINE_HEIGHT};
use crate::scene::{Error, Result, Size};

/// The space between figures, and round the picture.
const GAP: f32 = 16.0;
const LABEL_GAP: f32 = 6.0;

pub struct Layout {
    pub size: Vec2,
    pub pixels_per_unit: f32,
    /// One place for each figure.
    pub places: Vec<Place>,
}

#[derive(Clone, Copy)]
pub struct Place {
    /// The pixel corner at which the figure's origin is seen.
    pub origin: Vec2,
    /// The top left of its label.
    pub label: Vec2,
}

impl Layout {
    /// Makes the smallest picture that holds the figures at a scale. Each row is centred, and has one baseline.
    pub fn at_scale(figures: &[Figure<'_>], columns: usize, pixels_per_unit: f32) -> Self {
        let label_width = |figure: &Figure<'_>| (figure.label.chars().count() * GLYPH_WIDTH) as f32;
        let cell_width = |figure: &Figure<'_>| {
            ((figure.screen_max.x - figure.screen_min.x) * pixels_per_unit).max(label_width(figure)).ceil() + GAP
        };
        let row_width = |row: &[Figure<'_>]| row.iter().map(cell_width).sum::<f32>();
        let width = figures.chunks(columns).map(row_width).fold(0.0, f32::max) + GAP;

        let mut places = Vec::new();
        let mut top = GAP;
        for row in figures.chunks(columns) {
            let reach = |distance: fn(&Figure<'_>) -> f32| {
                (row.iter().map(distance).fold(0.0, f32::max) * pixels_per_unit).ceil()
            };
            let baseline = top + reach(|figure| figure.screen_max.y);
            let label_top = baseline + reach(|figure| -figure.screen_min.y) + LABEL_GAP;
            let mut left = (width - row_width(row)) / 2.0;
            for figure in row {
                let centre = left + cell_width(figure) / 2.0;
                let origin = centre - (figure.screen_min.x + figure.screen_max.x) / 2.0 * pixels_per_unit;
                // The label is centred under the model and not under its shadow, as far as the cell allows.
                let slack = (cell_width(figure) - GAP - label_width(figure)) / 2.0;
                let label_centre = centre + (origin - centre).min(slack).max(-slack);
                places.push(Place {
                    origin: Vec2::new(origin.round(), baseline),
                    label: Vec2::new((label_centre - label_width(figure) / 2.0).round(), label_top),
                });
                left += cell_width(figure);
            }
            top = label_top + LINE_HEIGHT as f32 + GAP;
        }
        Self { size: Vec2::new(width, top), pixels_per_unit, places }
    }

    /// Finds the greatest scale at which the figures fit a size. `largest_span` is that of the largest figure.
    pub fn fitted(figures: &[Figure<'_>], columns: usize, size: Size, largest_span: f32) -> Self {
        const BISECTIONS: usize = 24;
        let mut too_large = size.as_vec2().max_element() / largest_span;
        let mut fitting = 1.0 / largest_span;
        for _ in 0..BISECTIONS {
            let scale = (fitting + too_large) / 2.0;
            let fits = Self::at_scale(figures, columns, scale).size.cmple(size.as_vec2()).all();
            if fits { fitting = scale } else { too_large = scale }
        }
        Self::at_scale(figures, columns, fitting)
    }

    /// Centres it in a picture of this size, which must be large enough.
    pub fn centred_in(mut self, size: Size) -> Result<Self> {
        let margin = ((size.as_vec2() - self.size) / 2.0).floor();
        if margin.min_element() < 0.0 {
            let Vec2 { x, y } = self.size;
            return Err(Error::limit(format!(
                "the models and their labels need {x}x{y} pixels, which --size must allow"
            )));
        }
        for place in &mut self.places {
            place.origin += margin;
            place.label += margin;
        }
        Ok(Self { size: size.as_vec2(), ..self })
    }
}
