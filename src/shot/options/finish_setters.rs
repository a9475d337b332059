//! The library's setters for the options that finish a picture.

use std::path::Path;

use super::{Preset, Shot, table};
use crate::shot::option_table::{Choice, Options};
use crate::shot::parse::hex;
use crate::studio::{Border, Look, Shadow};

impl Shot {
    /// Chooses a set of options for one use of the picture. Every other option overrides it, in whichever order.
    ///
    /// ```
    /// use polykiln::{Border, ImageFormat, Model, Preset, Shot};
    ///
    /// let shot = Shot::default().preset(Preset::Wc3Icon);
    /// let model = Model::open("golden/samples/wc3/brazier.mdl", &shot)?;
    /// let button = model.render()?.encode(ImageFormat::Blp1)?;
    /// let disabled = model.render_with(&shot.border(Border::Wc3Disabled))?.encode(ImageFormat::Blp1)?;
    /// assert_eq!([button.len(), disabled.len()], [6641, 6641]);
    /// # Ok::<(), polykiln::Error>(())
    /// ```
    #[must_use]
    pub fn preset(self, preset: Preset) -> Self {
        self.with(&table::PRESET, preset.name())
    }

    /// Chooses how the model is lit. The studio look implies a soft shadow and twofold supersampling.
    #[must_use]
    pub fn look(self, look: Look) -> Self {
        self.with(&table::LOOK, look.name())
    }

    /// Sets a background that is a gradient from top to bottom.
    #[must_use]
    pub fn background_gradient(self, top: [u8; 3], bottom: [u8; 3]) -> Self {
        self.with(&table::BACKGROUND, format_args!("{}-{}", hex(top), hex(bottom)))
    }

    /// Puts a picture behind the model, scaled to cover the background.
    #[must_use]
    pub fn backdrop(self, file: impl AsRef<Path>) -> Self {
        self.with_os_str(&table::BACKDROP, file.as_ref().as_os_str())
    }

    /// Puts a plain ground under the model, which fades into the background, or with `None` no ground.
    #[must_use]
    pub fn ground(self, rgb: impl Into<Option<[u8; 3]>>) -> Self {
        self.with(&table::GROUND, rgb.into().map_or_else(|| "none".to_owned(), hex))
    }

    /// Puts a ground under the model that is tiled with a picture.
    #[must_use]
    pub fn ground_picture(self, file: impl AsRef<Path>) -> Self {
        self.with_os_str(&table::GROUND, file.as_ref().as_os_str())
    }

    /// Chooses the model's shadow on the ground. It shows without a [`ground`](Shot::ground) too.
    #[must_use]
    pub fn shadow(self, shadow: Shadow) -> Self {
        self.with(&table::SHADOW, shadow.name())
    }

    /// Sets the opacity of the shadow on the ground, from 0 to 1.
    #[must_use]
    pub fn shadow_opacity(self, opacity: f32) -> Self {
        self.with(&table::SHADOW_OPACITY, opacity)
    }

    /// Sets the colour of the light's highlights, for formats whose materials have them.
    #[must_use]
    pub fn specular(self, rgb: [u8; 3]) -> Self {
        self.with(&table::SPECULAR, hex(rgb))
    }

    /// Draws the picture 1 to 4 times larger, and scales it down.
    #[must_use]
    pub fn supersample(self, factor: usize) -> Self {
        self.with(&table::SUPERSAMPLE, factor)
    }

    /// Sets the room on each side of a fitted model, as a fraction of the picture. A negative margin crops.
    #[must_use]
    pub fn margin(self, fraction: f32) -> Self {
        self.with(&table::MARGIN, fraction)
    }

    /// Lays a game's border over the picture, or with `None` no border.
    #[must_use]
    pub fn border(self, border: impl Into<Option<Border>>) -> Self {
        self.with(&table::BORDER, border.into().map_or("none", Border::name))
    }

    /// Lays a picture with alpha over the picture, stretched to its size.
    #[must_use]
    pub fn border_picture(self, file: impl AsRef<Path>) -> Self {
        self.with_os_str(&table::BORDER, file.as_ref().as_os_str())
    }
}
