//! Lines up two pictures that were cropped differently.

use crate::explain::compare::pixel_difference;
use crate::scene::{Frame, Rect, Result, Rgba, Size};

/// Pixels of the smaller picture that are tried at each offset.
const PROBES: usize = 1024;

/// The colour of the four corners if they agree, and else clear.
fn background(frame: &Frame) -> Rgba {
    let width = frame.size.width();
    let pixels = frame.size.pixels();
    let corners = [0, width - 1, pixels - width, pixels - 1].map(|i| frame.colour[i]);
    if corners.iter().all(|&corner| pixel_difference(corner, corners[0]) == 0) { corners[0] } else { [0; 4] }
}

fn at(frame: &Frame, [x, y]: [isize; 2], outside: Rgba) -> Rgba {
    let inside = (0..frame.size.width() as isize).contains(&x) && (0..frame.size.height() as isize).contains(&y);
    if inside { frame.colour[y as usize * frame.size.width() + x as usize] } else { outside }
}

/// Both pictures on one canvas, placed where they agree best. What a crop left out counts as
/// background, so a missing part still shows as a difference.
pub fn align(a: &Frame, b: &Frame) -> Result<[Frame; 2]> {
    if a.size.pixels() < b.size.pixels() {
        return align(b, a).map(|[b, a]| [a, b]);
    }
    let outside = background(a);
    let offset = best_offset(a, b, outside);
    let sides = |frame: &Frame| [frame.size.width() as isize, frame.size.height() as isize];
    let start = offset.map(|offset| offset.min(0));
    let [width, height] = [0, 1].map(|axis| (sides(a)[axis].max(offset[axis] + sides(b)[axis]) - start[axis]) as usize);
    let size = Size::new(width, height)?;
    Ok([(a, [0, 0]), (b, offset)].map(|(frame, corner)| {
        let place =
            |i: usize| [(i % width) as isize + start[0] - corner[0], (i / width) as isize + start[1] - corner[1]];
        Frame::from_colour(size, (0..size.pixels()).map(|i| at(frame, place(i), outside)).collect())
    }))
}

/// Where the corner of `small` goes in `large`. Every offset at which their subjects overlap
/// well is tried, and each is given up as soon as it is worse than the best so far.
fn best_offset(large: &Frame, small: &Frame, outside: Rgba) -> [isize; 2] {
    let subject = |frame: &Frame| Rect::around(frame.size, |i| pixel_difference(frame.colour[i], outside) > 0);
    let (Some(there), Some(here)) = (subject(large), subject(small)) else { return [0, 0] };
    // A prime stride scatters the probes, so that a wrong offset fails early.
    let area = here.width * here.height;
    let place = |i: usize| [(here.x + i % here.width) as isize, (here.y + i / here.width) as isize];
    let probes: Vec<_> = (0..PROBES.min(area))
        .map(|i| place(i * 1_000_003 % area))
        .map(|place| (place, at(small, place, outside)))
        .collect();
    let range = |there: (usize, usize), here: (usize, usize)| {
        let starts_meet = there.0 as isize - here.0 as isize;
        let ends_meet = (there.0 + there.1) as isize - (here.0 + here.1) as isize;
        starts_meet.min(ends_meet) - 2..=starts_meet.max(ends_meet) + 2
    };
    let across = range((there.x, there.width), (here.x, here.width));
    let down = range((there.y, there.height), (here.y, here.height));
    let starts_meet = [there.x as isize - here.x as isize, there.y as isize - here.y as isize];
    let mut best = (u32::MAX, [0, 0]);
    for offset in [starts_meet].into_iter().chain(down.flat_map(|y| across.clone().map(move |x| [x, y]))) {
        let cost = probes.iter().try_fold(0, |sum, &([x, y], pixel)| {
            Some(sum + u32::from(pixel_difference(pixel, at(large, [x + offset[0], y + offset[1]], outside))))
                .filter(|&sum| sum < best.0)
        });
        best = cost.map_or(best, |cost| (cost, offset));
    }
    best.1
}
