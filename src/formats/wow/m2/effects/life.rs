//! A particle's colour, size and texture cell over its life.

use std::ops::{Add, Mul, Sub};

use glam::{Vec2, Vec3, Vec4};

use super::read_list;
use crate::assets::reader::Reader;
use crate::scene::Result;

/// A value that runs linearly from key to key. A time is a fraction of the life span.
#[derive(Clone, Debug, Default)]
pub struct LifeCurve<T> {
    times: Vec<f32>,
    /// There are as many values as times.
    values: Vec<T>,
}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> LifeCurve<T> {
    /// Reads the arrays of times and values that versions from 264 on have.
    pub fn read<'a>(
        reader: &mut Reader<'a>,
        value_size: usize,
        read_value: impl Fn(&mut Reader<'a>) -> Result<T>,
    ) -> Result<Self> {
        let mut times = read_list(reader, "a life curve", 2, read_fraction)?;
        let mut values = read_list(reader, "a life curve", value_size, read_value)?;
        times.truncate(values.len());
        values.truncate(times.len());
        Ok(Self { times, values })
    }

    /// Returns the value at a time, or `None` if there are no keys. Beyond either end, the end key holds.
    pub fn at(&self, time: f32) -> Option<T> {
        let next = self.times.partition_point(|&key| key <= time);
        let from = next.saturating_sub(1);
        let to = next.min(self.times.len().checked_sub(1)?);
        let span = self.times[to] - self.times[from];
        let share = if span > 0.0 { ((time - self.times[from]) / span).clamp(0.0, 1.0) } else { 0.0 };
        Some(self.values[from] + (self.values[to] - self.values[from]) * share)
    }
}

/// Reads a 16-bit number of which 32767 is 1.
pub fn read_fraction(reader: &mut Reader<'_>) -> Result<f32> {
    Ok(f32::from(reader.u16()?) / 32767.0)
}

/// The texture cells that a head or a tail shows over its life.
#[derive(Clone, Debug)]
pub enum Cells {
    /// One range for the time before `middle`, and one for the time after.
    Ranges {
        middle: f32,
        ranges: [CellRange; 2],
    },
    Curve(LifeCurve<f32>),
}

/// A flip-book animation, which plays backwards if it ends before it begins.
#[derive(Clone, Copy, Debug)]
pub struct CellRange {
    begin: f32,
    end: f32,
    repeats: f32,
}

impl CellRange {
    fn read(reader: &mut Reader<'_>, has_repeats: bool) -> Result<Self> {
        let begin = reader.u16()?.into();
        let end = reader.u16()?.into();
        Ok(Self { begin, end, repeats: if has_repeats { reader.u16()?.max(1).into() } else { 1.0 } })
    }

    fn at(self, share: f32) -> f32 {
        let Self { begin, end, repeats } = self;
        let share = (share.clamp(0.005, 0.995) * repeats).fract();
        if end < begin { begin + 1.0 + (end - begin - 1.0) * share } else { begin + (end - begin + 1.0) * share }
    }
}

impl Cells {
    /// Returns the cell at a fraction of the life span, or `None` if the file gives none.
    pub fn at(&self, time: f32) -> Option<u32> {
        let cell = match *self {
            Self::Ranges { middle, ranges: [first, _] } if time < middle => first.at(time / middle),
            Self::Ranges { middle, ranges: [_, second] } => second.at((time - middle) / (1.0 - middle).max(1e-6)),
            Self::Curve(ref curve) => curve.at(time)?,
        };
        Some(cell as u32)
    }
}

#[derive(Clone, Debug)]
pub struct Look {
    colour: LifeCurve<Vec3>,
    alpha: LifeCurve<f32>,
    half_size: LifeCurve<Vec2>,
    /// The greatest random change of the width and of the height, as fractions of them.
    pub size_variation: Vec2,
    pub head_cells: Cells,
    pub tail_cells: Cells,
}

impl Look {
    /// Reads the layout before version 264, which has three keys: at birth, in the middle, and at death.
    pub fn read_three_keys(reader: &mut Reader<'_>) -> Result<Self> {
        let middle = reader.float()?.clamp(0.0, 1.0);
        let times = || vec![0.0, middle, 1.0];
        let bgra = [reader.array::<4>()?, reader.array()?, reader.array()?];
        let colours = bgra.map(|[b, g, r, a]| Vec4::from([r, g, b, a].map(f32::from)) / 255.0);
        let half_sizes = reader.floats::<3>()?.map(Vec2::splat);
        let head_ranges = [CellRange::read(reader, true)?, CellRange::read(reader, true)?];
        let tail_ranges = [CellRange::read(reader, false)?, CellRange::read(reader, false)?];
        Ok(Self {
            colour: LifeCurve { times: times(), values: colours.map(Vec4::truncate).into() },
            alpha: LifeCurve { times: times(), values: colours.map(|colour| colour.w).into() },
            half_size: LifeCurve { times: times(), values: half_sizes.into() },
            size_variation: Vec2::ZERO,
            head_cells: Cells::Ranges { middle, ranges: head_ranges },
            tail_cells: Cells::Ranges { middle, ranges: tail_ranges },
        })
    }

    /// Reads the layout from version 264 on.
    pub fn read_curves(reader: &mut Reader<'_>) -> Result<Self> {
        let read_cell = |reader: &mut Reader<'_>| reader.u16().map(f32::from);
        Ok(Self {
            colour: LifeCurve::read(reader, 12, |reader| Ok(Vec3::from(reader.floats()?) / 255.0))?,
            alpha: LifeCurve::read(reader, 2, |reader| Ok(f32::from(reader.i16()?) / 32767.0))?,
            half_size: LifeCurve::read(reader, 8, |reader| reader.floats().map(Vec2::from))?,
            size_variation: reader.floats()?.into(),
            head_cells: Cells::Curve(LifeCurve::read(reader, 2, read_cell)?),
            tail_cells: Cells::Curve(LifeCurve::read(reader, 2, read_cell)?),
        })
    }

    pub fn colour(&self, time: f32) -> Vec4 {
        self.colour.at(time).unwrap_or(Vec3::ONE).extend(self.alpha.at(time).unwrap_or(1.0))
    }

    /// Returns half the width and half the height.
    pub fn half_size(&self, time: f32) -> Vec2 {
        self.half_size.at(time).unwrap_or(Vec2::ONE)
    }
}
