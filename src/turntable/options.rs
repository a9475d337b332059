//! The options of a turntable.

use crate::scene::Result;
use crate::shot::option_table::{OptionDecl, Options, SetterError, declare_options, field};
use crate::shot::parse;

/// The length, frame rate and motion of a turntable.
///
/// By default the model turns once in about three seconds, at 20 frames per second, while it plays the shot's clip.
/// As with [`Shot`](crate::Shot), an invalid value given to a typed setter is reported when the options are used.
#[derive(Clone, Debug, PartialEq)]
pub struct TurntableOptions {
    pub(crate) frames: Option<usize>,
    pub(crate) fps: f64,
    pub(crate) spin: bool,
    pub(crate) setter_error: SetterError,
}

impl Default for TurntableOptions {
    fn default() -> Self {
        Self { frames: None, fps: 20.0, spin: true, setter_error: SetterError::default() }
    }
}

declare_options! {
    TurntableOptions;

    FRAMES = OptionDecl::text("frames", "N",
        "Number of frames [default: about three seconds' worth, in whole loops of the clip]",
        field!(frames, parse::frame_count));
    FPS = OptionDecl::text("fps", "RATE", "Frames per second [default: 20]", field!(fps, parse::fps));
    NO_SPIN = OptionDecl::flag("no-spin", "Play the clip once without turning the model", field!(spin, parse::negated_flag));
}

impl TurntableOptions {
    /// Sets an option as `--name=value` would on the command line. A flag takes `true` or `false`.
    ///
    /// # Errors
    ///
    /// Fails if there is no such option, or it cannot have that value.
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        self.set_by_name(name, value)
    }

    /// Sets the number of frames. The default lasts about three seconds, in whole loops of the clip.
    #[must_use]
    pub fn frames(self, count: usize) -> Self {
        self.with(&FRAMES, count)
    }

    /// Sets the frames per second. The default is 20.
    #[must_use]
    pub fn fps(self, fps: f64) -> Self {
        self.with(&FPS, fps)
    }

    /// Sets whether the model turns. Without turning, the clip plays once. The default is `true`.
    #[must_use]
    pub fn spin(self, spin: bool) -> Self {
        self.with(&NO_SPIN, !spin)
    }
}
