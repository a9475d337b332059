//! The game's polygon filler. It walks down the left and right edges of an outline, and fills the span between them.

use glam::IVec2;

const FRACTION_BITS: u32 = 16;

/// The values that are interpolated across a polygon.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interpolants {
    /// The value that the height buffer compares.
    pub height_key: i64,
    /// The row of the SHD table.
    pub shade_row: i64,
    /// The texel's column.
    pub u: i64,
    /// The texel's row.
    pub v: i64,
}

impl Interpolants {
    #[inline(always)]
    fn combine(self, other: Self, operation: impl Fn(i64, i64) -> i64) -> Self {
        Self {
            height_key: operation(self.height_key, other.height_key),
            shade_row: operation(self.shade_row, other.shade_row),
            u: operation(self.u, other.u),
            v: operation(self.v, other.v),
        }
    }

    /// Converts the values from fixed point to integers, rounding down.
    #[inline(always)]
    fn floor(self) -> Self {
        self.combine(self, |value, _| value >> FRACTION_BITS)
    }
}

/// A projected vertex of a polygon.
#[derive(Clone, Copy, Debug)]
pub struct ScreenVertex {
    pub pixel: IVec2,
    pub values: Interpolants,
}

/// The point where an edge crosses a row.
struct Crossing {
    column: i64,
    /// The values in 16.16 fixed point.
    values: Interpolants,
}

/// Calls `plot` for each pixel of a polygon, and returns a measure of the work done.
///
/// A row in which the outline runs counter-clockwise is empty. That is the only culling that the game does.
pub fn fill_polygon(vertices: &[ScreenVertex], mut plot: impl FnMut(IVec2, Interpolants)) -> usize {
    let count = vertices.len();
    let row_of = |&index: &usize| vertices[index].pixel.y;
    // In a tie, both searches give the first vertex.
    let Some(top) = (0..count).min_by_key(row_of) else { return 0 };
    let Some(bottom) = (0..count).rev().max_by_key(row_of) else { return 0 };
    let walk_down = |step: usize| {
        let next = move |index: usize| (index + step) % count;
        let edge_starts = std::iter::successors(Some(top), move |&index| Some(next(index)));
        edge_starts
            .take_while(move |&index| index != bottom)
            .flat_map(move |index| edge_crossings(vertices[index], vertices[next(index)]))
    };
    let left_side = walk_down(count - 1);
    let right_side = walk_down(1);

    let mut work = count;
    for (row, (left, right)) in (row_of(&top)..row_of(&bottom)).zip(left_side.zip(right_side)) {
        let width = right.column - left.column;
        work += 1 + width.max(0) as usize;
        let steps = left.values.combine(right.values, |left, right| (right - left) / width.max(1));
        let mut values = left.values;
        for column in left.column..right.column {
            plot(IVec2::new(column as i32, row), values.floor());
            values = values.combine(steps, |value, step| value + step);
        }
    }
    work
}

/// Returns a crossing for each row that an edge descends through. A level or rising edge has none.
fn edge_crossings(from: ScreenVertex, to: ScreenVertex) -> impl Iterator<Item = Crossing> {
    const ALMOST_ONE: i64 = (1 << FRACTION_BITS) - 1;
    let rows = i64::from(to.pixel.y - from.pixel.y);
    (0..rows).map(move |row| {
        let interpolate = |from: i64, to: i64| (from << FRACTION_BITS) + ((to - from) << FRACTION_BITS) / rows * row;
        Crossing {
            column: (interpolate(from.pixel.x.into(), to.pixel.x.into()) + ALMOST_ONE) >> FRACTION_BITS,
            values: from.values.combine(to.values, interpolate),
        }
    })
}
