//! Ribbons: a strip through the places where a node has been.

use glam::{Vec2, Vec3};

use super::document::Ribbon;
use super::effects::{Cards, cell_area};
use super::pose::Stance;
use super::skeleton::Facing;

pub fn cards(stance: &Stance<'_>, node: usize, ribbon: &Ribbon, facing: Facing, most_edges: usize) -> Cards {
    let playing = &stance.playing;
    let mut cards = Cards { node, ..Cards::default() };
    let figure = playing.figure;
    let life = f64::from(ribbon.life_span) * 1000.0;
    if ribbon.rate <= 0.0 || life <= 0.0 {
        return cards;
    }
    // Its top and bottom, unless the ribbon was not being made then.
    let edge = |age: f64| {
        let born = stance.time - age;
        let seconds = (age / 1000.0) as f32;
        let clock = playing.clock(born);
        let was_playing = playing.looping || (0.0..=playing.length()).contains(&born);
        (was_playing && figure.document.nodes[node].visibility.is_visible(&clock)).then(|| {
            let matrix = figure.skeleton.place_one(&figure.document.nodes, node, &clock, facing).matrix;
            let sunk = Vec3::NEG_Z * (ribbon.gravity * seconds * seconds / 2.0);
            [ribbon.above.number(&clock), -ribbon.below.number(&clock)]
                .map(|height| matrix.transform_point3(figure.skeleton.pivots[node] + Vec3::Y * height) + sunk)
        })
    };
    let interval = (1000.0 / f64::from(ribbon.rate)).max(life / most_edges as f64);
    let recorded = (0..=most_edges)
        .map(|i| stance.time.rem_euclid(interval) + i as f64 * interval)
        .filter(|&age| age > 0.0)
        .take_while(|&age| age < life);
    // The node's present edge leads, so that the strip never lags behind it.
    let edges: Vec<_> = std::iter::once(0.0).chain(recorded).map(|age| ((age / life) as f32, edge(age))).collect();

    let clock = &stance.clock;
    let colour = ribbon.colour.vector(clock).extend(ribbon.alpha.number(clock));
    let [min, max] = cell_area(ribbon.atlas, ribbon.cell.stepped(clock).unwrap_or(ribbon.cell.fixed.x) as u32);
    let across = |spent: f32| min.x + (max.x - min.x) * spent;
    for pair in edges.windows(2) {
        if let [(from, Some([top, bottom])), (to, Some([older_top, older_bottom]))] = *pair
            && [top, bottom] != [older_top, older_bottom]
        {
            cards.add(
                [top, older_top, older_bottom, bottom],
                [Vec2::new(across(from), min.y), Vec2::new(across(to), max.y)],
                colour,
            );
        }
    }
    cards
}
