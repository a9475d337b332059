//! The ten player colours.

use crate::formats::LoadContext;
use crate::scene::Rgba;

pub const COUNT: usize = 10;

/// Each colour is the mean of that player's frame of a stock team texture.
const PLAYERS: [(&str, Rgba); COUNT] = [
    ("blue", [23, 67, 221, 255]),
    ("red", [203, 40, 0, 255]),
    ("white", [245, 245, 245, 255]),
    ("green", [31, 152, 21, 255]),
    ("navy", [7, 30, 118, 255]),
    ("purple", [122, 82, 153, 255]),
    ("yellow", [254, 250, 11, 255]),
    ("black", [36, 36, 36, 255]),
    ("pale-blue", [146, 196, 218, 255]),
    ("tan", [162, 162, 123, 255]),
];

#[derive(Clone, Copy, Debug)]
pub struct Player {
    /// Which frame of a team texture to show. For a free colour, the nearest player's.
    pub frame: usize,
    pub colour: Rgba,
}

pub fn choose(context: &LoadContext) -> Player {
    let crate::formats::TeamColour { index: frame, colour } = context.team_colour(&PLAYERS);
    Player { frame, colour }
}

/// Spring paints the team's colour over magenta texels, by their brightness.
pub fn paint_over_magenta(texel: Rgba, team: Rgba) -> Rgba {
    let [red, green, blue, alpha] = texel;
    if red != blue || green != 0 {
        return texel;
    }
    let brightness = (u32::from(red) * 3 / 2).min(255);
    let [r, g, b, _] = team.map(|channel| (u32::from(channel) * brightness / 255) as u8);
    [r, g, b, alpha]
}
