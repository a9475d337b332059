//! 8-bit colours and their arithmetic.

use glam::Vec3;

/// Red, green, blue and straight alpha, as stored. No gamma conversion is ever applied.
pub type Rgba = [u8; 4];

/// Opaque white, which leaves a texel unchanged when multiplied.
pub const WHITE: Rgba = [255; 4];

/// The colour of a pixel on which nothing was drawn.
pub const TRANSPARENT: Rgba = [0; 4];

/// The colour that a shadow lays over the ground.
pub const SHADOW: Rgba = [0, 0, 0, 128];

/// Converts a pixel that a shadow caster covers to the shadow's colour.
pub fn shadow_from_coverage([.., alpha]: Rgba) -> Rgba {
    [0, 0, 0, alpha.div_ceil(2)]
}

/// Rounds channels in `0..=1` to a colour, clamping values outside that range.
pub fn rgba(rgb: Vec3, alpha: f32) -> Rgba {
    [rgb.x, rgb.y, rgb.z, alpha].map(|channel| (channel * 255.0 + 0.5) as u8)
}

/// Returns the red, green and blue of a colour in `0..=1`.
pub fn unit_rgb([r, g, b, _]: Rgba) -> Vec3 {
    Vec3::new(r.into(), g.into(), b.into()) / 255.0
}

/// Returns the grey that is as bright as a colour, by the weights of Rec. 601.
pub fn luma(rgb: Vec3) -> f32 {
    rgb.dot(Vec3::new(0.299, 0.587, 0.114))
}

/// Composites one straight-alpha colour over another.
pub fn over(top: Rgba, bottom: Rgba) -> Rgba {
    let top_weight = u32::from(top[3]) * 255;
    let bottom_weight = u32::from(bottom[3]) * u32::from(255 - top[3]);
    let alpha = top_weight + bottom_weight;
    let channel = |i: usize| {
        let sum = u32::from(top[i]) * top_weight + u32::from(bottom[i]) * bottom_weight;
        ((sum + alpha / 2) / alpha.max(1)) as u8
    };
    [channel(0), channel(1), channel(2), ((alpha + 127) / 255) as u8]
}

/// Returns the squared distance between two colours, ignoring alpha.
pub fn colour_distance(a: Rgba, b: Rgba) -> u32 {
    (0..3).map(|i| u32::from(a[i].abs_diff(b[i])).pow(2)).sum()
}

/// Parses an opaque colour from six hex digits, which may follow a `#`.
pub fn parse_hex_colour(text: &str) -> Option<Rgba> {
    let digits = text.trim().trim_start_matches('#');
    let is_six_digits = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    u32::from_str_radix(digits, 16).ok().filter(|_| is_six_digits).map(|rgb| (rgb << 8 | 255).to_be_bytes())
}
