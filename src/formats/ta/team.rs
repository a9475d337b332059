//! The ten player colours.

use crate::scene::Rgba;

/// The name and colour of each player. A colour is the mean of that player's frame of a stock team texture.
pub const PLAYERS: [(&str, Rgba); 10] = [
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

pub fn names() -> Vec<&'static str> {
    PLAYERS.iter().map(|&(name, _)| name).collect()
}

/// Replaces a magenta texel with the team's colour, scaled by the texel's brightness, as Spring does.
pub fn replace_magenta(texel: Rgba, team_colour: Rgba) -> Rgba {
    let [red, green, blue, alpha] = texel;
    if red != blue || green != 0 {
        return texel;
    }
    let brightness = (u32::from(red) * 3 / 2).min(255);
    let [r, g, b, _] = team_colour.map(|channel| (u32::from(channel) * brightness / 255) as u8);
    [r, g, b, alpha]
}
