//! The time in the clip that each frame of a turntable shows.

use super::TurntableOptions;

/// The length of one turn. It is adjusted to hold whole loops of the clip.
const TURN_SECONDS: f64 = 3.0;
/// A long clip is played faster rather than given more frames than this, unless the options ask for them.
const MAX_DEFAULT_FRAMES: f64 = 600.0;

/// The length of the clip that a turntable plays.
#[derive(Clone, Copy)]
pub struct ClipLength {
    pub seconds: f64,
    pub looping: bool,
}

/// Returns each frame's time in seconds.
///
/// A looping clip plays a whole number of times and stops one step short, so that the last frame leads into the first.
/// Any other clip ends on its last pose.
pub fn frame_times(options: &TurntableOptions, clip: Option<ClipLength>) -> Vec<f64> {
    let clip_seconds = clip.map_or(0.0, |clip| clip.seconds);
    let is_looping = clip.is_none_or(|clip| clip.looping);
    let repeats = options.spin && is_looping && clip_seconds > 0.0;

    let played_seconds = if repeats {
        let wanted_seconds = options.frames.map_or(TURN_SECONDS, |frames| frames as f64 / options.fps);
        (wanted_seconds / clip_seconds).round().max(1.0) * clip_seconds
    } else {
        clip_seconds
    };
    let total_seconds = if options.spin && !repeats { TURN_SECONDS.max(played_seconds) } else { played_seconds };
    let frames =
        options.frames.unwrap_or((total_seconds * options.fps).round().clamp(1.0, MAX_DEFAULT_FRAMES) as usize);
    let steps = if is_looping { frames } else { frames.max(2) - 1 };
    (0..frames).map(|frame| played_seconds * frame as f64 / steps as f64).collect()
}
