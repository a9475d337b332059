//! The library's setters for the shot options.

use std::fmt::Display;
use std::path::Path;

use super::{Axis, Shot, TextureFilter, View, table};
use crate::scene::Result;
use crate::shot::Overlay;
use crate::shot::option_table::{Choice, Options};
use crate::shot::parse::hex;

fn vector([x, y, z]: [f32; 3]) -> String {
    format!("{x},{y},{z}")
}

impl Shot {
    /// Sets an option as `--name=value` would on the command line. A flag takes `true` or `false`.
    ///
    /// ```
    /// let mut shot = polykiln::Shot::default();
    /// shot.set("size", "320x200")?.set("unlit", "true")?.set("set", "ta.shadow=off")?;
    /// assert!(shot.set("aa", "3").is_err());
    /// # Ok::<(), polykiln::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if there is no such option, or it cannot have that value.
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        self.set_by_name(name, value)
    }

    /// Sets the picture's size in pixels.
    #[must_use]
    pub fn size(self, width: usize, height: usize) -> Self {
        self.with(&table::SIZE, format_args!("{width}x{height}"))
    }

    /// Sets an opaque background colour, or with `None` a transparent background.
    #[must_use]
    pub fn background(self, rgb: impl Into<Option<[u8; 3]>>) -> Self {
        self.with(&table::BACKGROUND, rgb.into().map_or_else(|| "transparent".to_owned(), hex))
    }

    /// Chooses a named camera, in place of an earlier [`eye`](Shot::eye).
    #[must_use]
    pub fn view(self, view: View) -> Self {
        let shot = self.without_exact_camera();
        match view {
            View::Room(group) => shot.with(&table::VIEW, format_args!("room:{group}")),
            _ => shot.with(&table::VIEW, view.name()),
        }
    }

    /// Sets the camera's angle around the model: 0 is its front, and 90 its left. It replaces an earlier `eye`.
    #[must_use]
    pub fn yaw(self, degrees: f32) -> Self {
        self.without_exact_camera().with(&table::YAW, degrees)
    }

    /// Sets the camera's angle above the horizon, from -90 to 90. It replaces an earlier `eye`.
    #[must_use]
    pub fn pitch(self, degrees: f32) -> Self {
        self.without_exact_camera().with(&table::PITCH, degrees)
    }

    /// Magnifies the picture about its centre.
    #[must_use]
    pub fn zoom(self, factor: f32) -> Self {
        self.with(&table::ZOOM, factor)
    }

    /// Places the camera exactly, in the model file's coordinates. It replaces an earlier `view`, `yaw` or `pitch`.
    #[must_use]
    pub fn eye(self, position: [f32; 3]) -> Self {
        Self { view: None, yaw: None, pitch: None, ..self }.with(&table::EYE, vector(position))
    }

    /// Sets the point that the camera at [`eye`](Shot::eye) looks at. The default is the model's centre.
    #[must_use]
    pub fn target(self, position: [f32; 3]) -> Self {
        self.with(&table::TARGET, vector(position))
    }

    /// Sets the up vector of the camera at [`eye`](Shot::eye). The default is the model's up axis.
    #[must_use]
    pub fn up(self, direction: [f32; 3]) -> Self {
        self.with(&table::UP, vector(direction))
    }

    /// Sets the distance to the near clipping plane.
    #[must_use]
    pub fn near(self, distance: f32) -> Self {
        self.with(&table::NEAR, distance)
    }

    /// Sets the distance to the far clipping plane.
    #[must_use]
    pub fn far(self, distance: f32) -> Self {
        self.with(&table::FAR, distance)
    }

    /// Uses a perspective projection with this vertical field of view.
    #[must_use]
    pub fn fov(self, degrees: f32) -> Self {
        self.with(&table::FOV, degrees)
    }

    /// Uses an orthographic projection, with half the picture's height in the file's units, or `None` to fit the model.
    #[must_use]
    pub fn ortho(self, half_height: impl Into<Option<f32>>) -> Self {
        match half_height.into() {
            Some(half_height) => self.with(&table::ORTHO, half_height),
            None => self.with(&table::ORTHO, true),
        }
    }

    /// Overrides the format's up axis.
    #[must_use]
    pub fn model_up(self, axis: Axis) -> Self {
        self.with(&table::MODEL_UP, axis.name())
    }

    /// Overrides the axis that the format's models face.
    #[must_use]
    pub fn model_front(self, axis: Axis) -> Self {
        self.with(&table::MODEL_FRONT, axis.name())
    }

    /// Chooses the animation clip by its name, the start of its name, or its index. `none` is the rest pose.
    ///
    /// A sheet takes a list with commas, which may hold globs.
    #[must_use]
    pub fn clip(self, clip: impl AsRef<str>) -> Self {
        self.with(&table::CLIP, clip.as_ref())
    }

    /// Sets the time in the clip.
    #[must_use]
    pub fn time(self, seconds: f64) -> Self {
        self.with(&table::TIME, seconds)
    }

    /// Sets the anti-aliasing (MSAA) samples per pixel: 1, 4 or 16.
    #[must_use]
    pub fn aa(self, samples: usize) -> Self {
        self.with(&table::AA, samples)
    }

    /// Overrides the format's texture filter.
    #[must_use]
    pub fn filter(self, filter: TextureFilter) -> Self {
        self.with(&table::FILTER, filter.name())
    }

    /// Turns lighting off, or on again.
    #[must_use]
    pub fn unlit(self, unlit: bool) -> Self {
        self.with(&table::UNLIT, unlit)
    }

    /// Sets the direction towards the light, in the model file's coordinates.
    #[must_use]
    pub fn light(self, direction: [f32; 3]) -> Self {
        self.with(&table::LIGHT, vector(direction))
    }

    /// Sets the colour of the ambient light.
    #[must_use]
    pub fn ambient(self, rgb: [u8; 3]) -> Self {
        self.with(&table::AMBIENT, hex(rgb))
    }

    /// Sets the colour of the directional light.
    #[must_use]
    pub fn diffuse(self, rgb: [u8; 3]) -> Self {
        self.with(&table::DIFFUSE, hex(rgb))
    }

    /// Chooses the team colour by the game's player number, counted from 0.
    #[must_use]
    pub fn team(self, index: u8) -> Self {
        self.with(&table::TEAM, index)
    }

    /// Chooses the team colour by the game's name for it, such as `blue`.
    #[must_use]
    pub fn team_name(self, name: impl AsRef<str>) -> Self {
        self.with(&table::TEAM, name.as_ref())
    }

    /// Sets any team colour. A game with fixed team textures uses its nearest one.
    #[must_use]
    pub fn team_colour(self, rgb: [u8; 3]) -> Self {
        self.with(&table::TEAM, hex(rgb))
    }

    /// Sets the game or mod folder that the model belongs to. By default it is detected from the model's path.
    #[must_use]
    pub fn root(self, path: impl AsRef<Path>) -> Self {
        self.with_os_str(&table::ROOT, path.as_ref().as_os_str())
    }

    /// Adds a folder or archive to search for textures and other files, after the root.
    #[must_use]
    pub fn assets(self, path: impl AsRef<Path>) -> Self {
        self.with_os_str(&table::ASSETS, path.as_ref().as_os_str())
    }

    /// Sets a setting of one format, as `--set key=value` does.
    #[must_use]
    pub fn setting(self, key: &str, value: impl Display) -> Self {
        self.with(&table::SET, format_args!("{key}={value}"))
    }

    /// Turns off one of the draw rules that [`rules`](crate::rules) lists.
    #[must_use]
    pub fn disable_rule(self, id: &str) -> Self {
        self.with(&table::DISABLE_RULE, id)
    }

    /// Adds debug lines to draw over the picture.
    #[must_use]
    pub fn overlay(self, overlay: Overlay) -> Self {
        self.with(&table::OVERLAY, overlay.name())
    }

    fn without_exact_camera(self) -> Self {
        Self { eye: None, target: None, up: None, ..self }
    }
}
