//! The borders of the games' icons, drawn from measurements of real ones.

use glam::Vec3;

use crate::scene::{Frame, Rgba, TRANSPARENT, luma, over, rgba, unit_rgb};

/// A game's icon border.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Border {
    /// The bevel of a Warcraft III command button.
    Wc3Button,
    /// The dark edge of a passive ability in Warcraft III.
    Wc3Passive,
    /// The yellow corners of a Warcraft III ability that can cast itself.
    Wc3Autocast,
    /// The dimming of a Warcraft III button that cannot be used.
    Wc3Disabled,
    /// The bevel and rounded corners of a World of Warcraft icon.
    WowIcon,
}

/// The side of the icons that were measured. A larger picture gets a wider border.
const ICON_SIDE: f32 = 64.0;
/// The least side of an icon for Reforged, which dims disabled ones in its own way.
const REFORGED_SIDE: usize = 256;
const BLACK: Rgba = [0, 0, 0, 255];

// The brightness of the picture by the distance from its edge, in an icon's pixels. The last value holds further in.
const BUTTON: &[f32] = &[0.0, 0.0, 0.0, 0.1, 0.35, 0.65, 1.0];
const PASSIVE: &[f32] = &[0.0, 0.0, 0.0, 0.0, 0.22, 0.38, 0.57, 0.75, 0.88, 0.95, 0.98, 1.0];
const DISABLED: &[f32] = &[0.0, 0.0, 0.0, 0.0, 0.15, 0.25, 0.36, 0.44, 0.49, 0.51, 0.52, 0.53];
const REFORGED_DISABLED: &[f32] = &[0.2, 0.26, 0.33, 0.41, 0.49, 0.56, 0.62, 0.66, 0.68];

/// Where a pixel's centre lies in a picture, in an icon's pixels.
struct Place {
    /// The distance to the nearest edge.
    inset: f32,
    /// The distance along that edge to the nearest corner.
    along: f32,
    /// Whether the nearest edge is the top or the left, which face the light.
    is_lit: bool,
}

impl Border {
    pub(super) fn draw(self, frame: &mut Frame) {
        let width = frame.size.width();
        let height = frame.size.height();
        let scale = ICON_SIDE / width.min(height) as f32;
        let is_reforged = width.min(height) >= REFORGED_SIDE;
        for (index, pixel) in frame.colour.iter_mut().enumerate() {
            let left = index % width;
            let top = index / width;
            let right = width - 1 - left;
            let bottom = height - 1 - top;
            let [horizontal, vertical] = [left.min(right), top.min(bottom)].map(|pixels| (pixels as f32 + 0.5) * scale);
            let is_lit = left.min(top) <= right.min(bottom);
            let place = Place { inset: horizontal.min(vertical), along: horizontal.max(vertical), is_lit };
            *pixel = self.pixel(*pixel, &place, is_reforged);
        }
    }

    fn pixel(self, picture: Rgba, place: &Place, is_reforged: bool) -> Rgba {
        const YELLOW: Rgba = [255, 235, 15, 255];
        const CORNER_RADIUS: f32 = 4.0;
        let bevel =
            |lit: u8, shaded: u8| if place.is_lit { [lit, lit, lit, 255] } else { [shaded, shaded, shaded, 255] };
        let dimmed =
            |picture: Rgba, profile: &[f32]| over(rgba(Vec3::ZERO, 1.0 - sample(profile, place.inset)), picture);
        match self {
            Self::Wc3Button if (1.0..3.0).contains(&place.inset) => bevel(205, 105),
            Self::Wc3Autocast if (1.0..5.0).contains(&place.inset) && place.along < 15.0 => YELLOW,
            Self::Wc3Button | Self::Wc3Autocast => dimmed(picture, BUTTON),
            Self::Wc3Passive => dimmed(picture, PASSIVE),
            Self::Wc3Disabled if is_reforged => dimmed(faded(picture), REFORGED_DISABLED),
            Self::Wc3Disabled => dimmed(picture, DISABLED),
            Self::WowIcon => match rounded_inset(place, CORNER_RADIUS) {
                ..0.0 => TRANSPARENT,
                1.0..3.0 => bevel(193, 50),
                ..4.0 => BLACK,
                _ => picture,
            },
        }
    }
}

/// Interpolates a profile, whose values lie at the centres of an icon's pixels.
fn sample(profile: &[f32], inset: f32) -> f32 {
    let position = (inset - 0.5).max(0.0);
    let value = |index: usize| profile[index.min(profile.len() - 1)];
    let before = value(position as usize);
    before + (value(position as usize + 1) - before) * position.fract()
}

/// Returns the distance to the edge of a picture with rounded corners. It is negative outside them.
fn rounded_inset(place: &Place, radius: f32) -> f32 {
    if place.along >= radius {
        return place.inset;
    }
    radius - glam::Vec2::new(radius - place.inset, radius - place.along).length()
}

/// Lowers a colour's saturation and contrast, as Reforged does for a disabled button.
fn faded(colour: Rgba) -> Rgba {
    const SATURATION: f32 = 0.5;
    const CONTRAST: f32 = 0.82;
    let rgb = unit_rgb(colour);
    let desaturated = Vec3::splat(luma(rgb)).lerp(rgb, SATURATION);
    rgba(Vec3::splat(0.5).lerp(desaturated, CONTRAST), f32::from(colour[3]) / 255.0)
}
