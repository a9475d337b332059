//! The game's polygon filler: down both sides of an outline, and then along each row.

use glam::IVec2;

/// What is interpolated: the height key, the shade row, and the texel's column and row.
pub type Attributes = [i64; 4];

#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub pixel: IVec2,
    pub values: Attributes,
}

/// Where a side crosses a row. The attributes are 16.16.
type Crossing = (i64, Attributes);

/// Calls `plot` with each pixel and its attributes, and returns how much work that was. A row on
/// which the outline runs counter-clockwise is empty, which is all the culling that the game does.
pub fn fill(corners: &[Corner], mut plot: impl FnMut(IVec2, Attributes)) -> usize {
    let rows = || corners.iter().map(|corner| corner.pixel.y).enumerate();
    let (Some((top, first_row)), Some((bottom, end_row))) =
        (rows().min_by_key(|&(_, row)| row), rows().rev().max_by_key(|&(_, row)| row))
    else {
        return 0;
    };
    let side = |step: usize| {
        let next = move |corner: usize| (corner + step) % corners.len();
        let starts = std::iter::successors(Some(top), move |&corner| Some(next(corner)))
            .take_while(move |&corner| corner != bottom);
        starts.flat_map(move |corner| crossings(corners[corner], corners[next(corner)]))
    };
    let mut work = corners.len();
    for (row, ((left, mut values), (right, last))) in (first_row..end_row).zip(side(corners.len() - 1).zip(side(1))) {
        work += 1 + (right - left).max(0) as usize;
        let steps: Attributes = std::array::from_fn(|i| (last[i] - values[i]) / (right - left).max(1));
        for column in left..right {
            plot(IVec2::new(column as i32, row), values.map(|value| value >> 16));
            values = std::array::from_fn(|i| values[i] + steps[i]);
        }
    }
    work
}

/// An edge that does not descend has none.
fn crossings(from: Corner, to: Corner) -> impl Iterator<Item = Crossing> {
    let rows = i64::from(to.pixel.y - from.pixel.y);
    let walk = move |from: i64, to: i64, row: i64| (from << 16) + ((to - from) << 16) / rows * row;
    (0..rows).map(move |row| {
        let column = (walk(from.pixel.x.into(), to.pixel.x.into(), row) + 0xFFFF) >> 16;
        (column, std::array::from_fn(|i| walk(from.values[i], to.values[i], row)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(corners: &[(i32, i32, i64)]) -> Vec<(i32, i32, i64)> {
        let corners =
            Vec::from_iter(corners.iter().map(|&(x, y, value)| Corner { pixel: IVec2::new(x, y), values: [value; 4] }));
        let mut pixels = Vec::new();
        fill(&corners, |pixel, values| pixels.push((pixel.x, pixel.y, values[0])));
        pixels
    }

    #[test]
    fn the_right_and_bottom_edges_are_left_out_and_so_is_a_face_that_is_turned_away() {
        let mut triangle = [(0, 0, 0), (3, 0, 9), (0, 2, 0)];
        assert_eq!(filled(&triangle), [(0, 0, 0), (1, 0, 3), (2, 0, 6), (0, 1, 0), (1, 1, 2)]);
        triangle.reverse();
        assert_eq!(filled(&triangle), []);
    }
}
