//! The options of a picture of poses.

use crate::shot::option_table::{OptionDecl, SetterError, declare_options, field};
use crate::shot::parse;

#[derive(Clone, Debug, PartialEq)]
pub struct PosesOptions {
    /// The number of cells in a row.
    pub frames: usize,
    /// The number of poses that each second of a clip is sampled with.
    pub fps: f64,
    pub animated_only: bool,
    setter_error: SetterError,
}

impl Default for PosesOptions {
    fn default() -> Self {
        Self { frames: 6, fps: 30.0, animated_only: false, setter_error: SetterError::default() }
    }
}

declare_options! {
    PosesOptions;

    FRAMES = OptionDecl::text("frames", "N", "Number of pictures in each clip's row [default: 6]",
        field!(frames, parse::frame_count));
    FPS = OptionDecl::text("fps", "RATE",
        "Poses per second. Those between the pictures are drawn as faint trails [default: 30]",
        field!(fps, parse::fps));
    ANIMATED_ONLY = OptionDecl::flag("animated-only", "Make no picture of a model that has no clip",
        field!(animated_only, parse::flag));
}
