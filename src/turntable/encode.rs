//! Feeds the frames of a turntable to an animation encoder.

use crate::output::WriteSeek;
use crate::output::animation::{
    AnimationFormat, AnimationSpec, CompressedFrame, FrameCompressor, palette_frames, sample_for_palette,
};
use crate::output::quantise::is_opaque;
use crate::scene::{Frame, Result, Rgba};

/// The message for a visible model that [encodes to nothing](Encoded::is_blank), or to little.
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
    /// The format's one-bit alpha left out most of what the frames show, as it does with a glow.
    pub is_mostly_lost: bool,
}

/// The sum of the alpha of some pixels, and the part of it in pixels that one-bit alpha keeps.
#[derive(Clone, Copy, Default)]
struct AlphaSum {
    whole: u64,
    kept: u64,
}

impl AlphaSum {
    fn of(frame: &Frame) -> Self {
        let alpha = |pixel: &Rgba| u64::from(pixel[3]);
        let kept = frame.colour.iter().filter(|pixel| is_opaque(pixel));
        Self { whole: frame.colour.iter().map(alpha).sum(), kept: kept.map(alpha).sum() }
    }
}

/// What is measured in each of the frames that the palette is made from.
struct FrameSample {
    colours: Vec<Rgba>,
    alpha: AlphaSum,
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
    let mut alpha = AlphaSum::default();
    if format.needs_palette() {
        let sample =
            |_, frame: Frame| Ok(FrameSample { colours: sample_for_palette(&frame), alpha: AlphaSum::of(&frame) });
        let collect = |_, sample: FrameSample| {
            colours.extend(sample.colours);
            alpha.whole += sample.alpha.whole;
            alpha.kept += sample.alpha.kept;
            Ok(())
        };
        source.map_frames(&palette_frames(spec.frame_count), sample, collect)?;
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
    Ok(Encoded { is_blank, is_mostly_lost: alpha.kept * 4 < alpha.whole })
}
