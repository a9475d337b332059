//! Feeds the frames of a turntable to an animation encoder.

use crate::output::WriteSeek;
use crate::output::animation::{
    AnimationFormat, AnimationSpec, CompressedFrame, FrameCompressor, palette_frames, sample_for_palette,
};
use crate::scene::{Frame, Result};

/// The message for a visible model that [encodes to nothing](Encoded::is_blank).
pub const TOO_FAINT_FOR_GIF: &str =
    "the model is too faint for a transparent GIF: give a --background, or write png or webp";

/// The frames of an animation, whether they are rendered on demand or held in memory.
pub trait FrameSource {
    fn spec(&self) -> AnimationSpec;

    /// Runs `map` on some frames in parallel, and hands the results to `consume` in order. `indices` is ascending.
    fn map_frames<R: Send>(
        &mut self,
        indices: &[usize],
        map: impl Fn(usize, Frame) -> Result<R> + Sync,
        consume: impl FnMut(usize, R) -> Result<()>,
    ) -> Result<()>;

    /// Does the same as [`FrameSource::map_frames`] for every frame.
    fn map_all_frames<R: Send>(
        &mut self,
        map: impl Fn(usize, Frame) -> Result<R> + Sync,
        consume: impl FnMut(usize, R) -> Result<()>,
    ) -> Result<()> {
        self.map_frames(&Vec::from_iter(0..self.spec().frame_count), map, consume)
    }
}

/// What encoding found out about an animation.
pub struct Encoded {
    /// The format's one-bit alpha left nothing of any frame.
    pub is_blank: bool,
}

/// Writes an animation file. `quality` makes a WebP lossy.
pub fn encode(
    source: &mut impl FrameSource,
    format: AnimationFormat,
    quality: Option<u8>,
    stream: &mut dyn WriteSeek,
) -> Result<Encoded> {
    let spec = source.spec();
    format.check_fps(spec.fps)?;
    let mut colours = Vec::new();
    if format.needs_palette() {
        let collect = |_, sample: Vec<_>| {
            colours.extend(sample);
            Ok(())
        };
        source.map_frames(&palette_frames(spec.frame_count), |_, frame| Ok(sample_for_palette(&frame)), collect)?;
    }
    let compressor = FrameCompressor::new(format, quality, &colours)?;
    let mut writer = compressor.start_file(spec, stream)?;
    let mut is_blank = true;
    let write = |index: usize, frame: CompressedFrame| {
        is_blank &= frame.is_blank();
        writer.write_frame(index, frame)
    };
    source.map_all_frames(|_, frame| compressor.compress(frame), write)?;
    writer.finish()?;
    Ok(Encoded { is_blank })
}
