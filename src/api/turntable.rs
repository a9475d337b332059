//! A rendered turntable.

use std::io::Write;

use rayon::prelude::*;

use super::Picture;

use crate::output::animation::{AnimationFormat, AnimationSpec};
use crate::output::{collect_bytes, write_error};
use crate::scene::{Deadline, Error, Frame, Result, TRANSPARENT, Warning, limits};
use crate::shot::{Renderer, parse, visible_area};
use crate::turntable::{FrameSource, Sequence, TOO_FAINT_FOR_GIF, TurntableOptions, encode};

/// The frames of a looping animation, which [`Model::turntable`](crate::Model::turntable) renders.
///
/// ```
/// use polykiln::{AnimationFormat, Model, Shot, TurntableOptions};
///
/// let shot = Shot::default().size(64, 64);
/// let model = Model::open("golden/samples/x/koi.x", &shot)?;
/// let turntable = model.turntable(&shot, &TurntableOptions::default().frames(12))?;
/// assert_eq!(turntable.frames().len(), 12);
///
/// let mut gif = Vec::new();
/// turntable.encode(AnimationFormat::Gif, &mut gif)?;
/// assert!(gif.starts_with(b"GIF89a"));
/// # Ok::<(), polykiln::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Turntable {
    frames: Vec<Picture>,
    fps: f64,
    warnings: Vec<Warning>,
}

impl Turntable {
    pub(super) fn render(renderer: &Renderer, options: &TurntableOptions) -> Result<Self> {
        let mut frames = Vec::new();
        let mut add_frame = |frame: Frame| frames.push(Picture::rendered(frame, Vec::new()));
        if let Some(mut sequence) = Sequence::new(renderer, options)? {
            let spec = sequence.spec();
            limits::ANIMATION_PIXELS.check(spec.frame_count.saturating_mul(spec.size.pixels()))?;
            // Overlays leave depth and face ids in a frame, which would triple its size.
            let colour_only = |_, frame: Frame| Ok(Frame { depth: Vec::new(), faces: Vec::new(), ..frame });
            sequence.map_all_frames(colour_only, |_, frame| {
                add_frame(frame);
                Ok(())
            })?;
            if !sequence.is_visible {
                renderer.warn_all_frames_blank();
            }
        } else {
            add_frame(renderer.shot.blank_frame());
        }
        Ok(Self { frames, fps: options.fps, warnings: renderer.all_warnings() })
    }

    /// Returns the frames, which all have the same size. A model with nothing to draw gives one blank frame.
    pub fn frames(&self) -> &[Picture] {
        &self.frames
    }

    /// Returns the number of frames per second.
    pub fn fps(&self) -> f64 {
        self.fps
    }

    /// Returns the problems that were found in the model and the shot.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Writes the animation as a file.
    ///
    /// # Errors
    ///
    /// Fails if `out` does, or if the frame rate is too high for the format. A GIF also fails if its one-bit alpha
    /// would leave nothing of a faint model.
    pub fn encode(&self, format: AnimationFormat, out: impl Write) -> Result<()> {
        self.write(format, None, out)
    }

    /// Writes the animation as a lossy WebP, with a quality from 1 to 100.
    ///
    /// # Errors
    ///
    /// Fails as [`Turntable::encode`] does, or if the quality is out of range.
    pub fn encode_lossy_webp(&self, quality: u8, out: impl Write) -> Result<()> {
        self.write(AnimationFormat::WebP, Some(parse::quality(&quality.to_string())?), out)
    }

    fn write(&self, format: AnimationFormat, quality: Option<u8>, mut out: impl Write) -> Result<()> {
        out.write_all(&self.to_bytes(format, quality, Deadline::default())?).map_err(write_error)
    }

    pub(crate) fn to_bytes(&self, format: AnimationFormat, quality: Option<u8>, deadline: Deadline) -> Result<Vec<u8>> {
        let is_visible = |picture: &Picture| visible_area(&picture.frame, TRANSPARENT).is_some();
        let mut source = StoredFrames { turntable: self, deadline };
        collect_bytes(&mut |stream| {
            if encode(&mut source, format, quality, stream)?.is_blank && self.frames.iter().any(is_visible) {
                return Err(Error::invalid_option(TOO_FAINT_FOR_GIF));
            }
            Ok(())
        })
    }
}

struct StoredFrames<'a> {
    turntable: &'a Turntable,
    deadline: Deadline,
}

impl FrameSource for StoredFrames<'_> {
    fn spec(&self) -> AnimationSpec {
        let Turntable { frames, fps, .. } = self.turntable;
        AnimationSpec { size: frames[0].frame.size, frame_count: frames.len(), fps: *fps }
    }

    fn map_frames<R: Send>(
        &mut self,
        indices: &[usize],
        map: impl Fn(usize, Frame) -> Result<R> + Sync,
        mut consume: impl FnMut(usize, R) -> Result<()>,
    ) -> Result<()> {
        let map_frame = |&index: &usize| {
            self.deadline.check()?;
            map(index, self.turntable.frames[index].frame.clone())
        };
        let results: Vec<_> = indices.par_iter().map(map_frame).collect();
        indices.iter().zip(results).try_for_each(|(&index, result)| consume(index, result?))
    }
}
