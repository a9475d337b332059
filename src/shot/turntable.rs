//! The frames of a turning or playing animation: their times, their angles and their one camera.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use glam::{Mat3, Mat4, Vec3};
use rayon::prelude::*;

use super::camera::{self, Bearing};
use super::fit::{Fit, painted_area};
use super::game;
use super::renderer::Renderer;
use super::stats::Stats;
use super::still::{Placement, Still, Timings};
use crate::scene::{
    Bounds, Camera, CameraMotion, Clip, Error, IRect, Pose, PoseRequest, Result, Size, View, WarningKind, limits,
};

/// How long a turn takes, give or take what it needs to hold whole loops of the clip.
const TURN_SECONDS: f64 = 3.0;
/// A long clip plays faster rather than fill more frames than this, unless they are asked for.
const MOST_DEFAULT_FRAMES: f64 = 600.0;
/// Frames in memory at a time are bounded by each of these.
const BATCH_FRAMES: usize = 64;
const BATCH_PIXELS: usize = 1 << 20;
const BATCH_POINTS: usize = 1 << 19;
/// Poses are kept from the fit for the drawing, while their vertices add up to no more.
const KEPT_POINTS: usize = 1 << 19;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub frames: Option<usize>,
    pub fps: f64,
    pub spin: bool,
}

impl Default for Motion {
    fn default() -> Self {
        Self { frames: None, fps: 20.0, spin: true }
    }
}

impl Motion {
    pub fn parse_frames(text: &str) -> Result<usize> {
        limits::FRAMES.check(
            text.parse()
                .ok()
                .filter(|&frames| frames > 0)
                .ok_or_else(|| Error::invalid_option("expected a whole number above 0"))?,
        )
    }

    pub fn parse_fps(text: &str) -> Result<f64> {
        super::parse::number_in(text, 0.1..=240.0)
    }

    /// Each frame's time from the start. A looping clip plays a whole number of times and stops
    /// one step short, so that the last frame leads into the first.
    fn times(self, clip: Option<&Clip>) -> Vec<f64> {
        let (length, looping) = clip.map_or((0.0, true), |clip| (clip.seconds, clip.looping));
        let wanted = self.frames.map_or(TURN_SECONDS, |frames| frames as f64 / self.fps);
        let played =
            if self.spin && looping && length > 0.0 { (wanted / length).round().max(1.0) * length } else { length };
        let seconds = if self.spin && (length == 0.0 || !looping) { TURN_SECONDS.max(played) } else { played };
        let frames = self.frames.unwrap_or((seconds * self.fps).round().clamp(1.0, MOST_DEFAULT_FRAMES) as usize);
        let steps = if looping { frames } else { frames.max(2) - 1 };
        (0..frames).map(|frame| played * frame as f64 / steps as f64).collect()
    }
}

type Batch<'s> = Vec<Box<dyn Pose + 's>>;

pub struct Turntable<'s> {
    subject: &'s Renderer,
    motion: Motion,
    clip: Option<usize>,
    times: Vec<f64>,
    /// The first frame's. The others turn the model about `pivot`.
    first: Placement,
    pivot: Vec3,
    size: Size,
    /// One for a model that stands still, one for each frame, or none.
    kept: Batch<'s>,
    batch_frames: usize,
    stats: Mutex<Stats>,
    has_shown: AtomicBool,
}

impl Renderer {
    /// `None`, with a warning, if the model has nothing to draw.
    pub fn turntable(&self, motion: Motion) -> Result<Option<Turntable<'_>>> {
        let shot = &self.shot;
        let clip = self.clip();
        let first = self.pose()?;
        let playing = clip.and_then(|clip| self.model.clip(clip)).filter(|clip| clip.seconds > 0.0);
        let centre = || Bounds::around(first.framing_points().iter().copied()).map(Bounds::centre);
        let pivot = |own: Camera| if own.motion == CameraMotion::Orbit { own.target } else { own.eye };
        let pivot = |placement: Placement| Some((placement, shot.target.or(placement.own.map(pivot)).or_else(centre)?));
        let Some((placement, pivot)) = self.place(&*first, Bearing::of(shot))?.and_then(pivot) else {
            self.warn_of_emptiness();
            return Ok(None);
        };
        let times = motion.times(playing.as_ref()).into_iter().map(|time| shot.time.unwrap_or(0.0) + time).collect();
        let is_fitted = shot.eye.is_none() && placement.own.is_none();
        // Only a model that plays has a pose for each frame. Asking one that does not could load all of it.
        let points = if playing.is_some() { first.framing_points().len().max(1) } else { 1 };
        let fitting = (BATCH_PIXELS / self.size().pixels()).min(BATCH_POINTS / points);
        let batch_frames = fitting.min(BATCH_FRAMES).max(rayon::current_num_threads());
        let kept = if playing.is_none() { vec![first] } else { Vec::new() };
        let mut turntable = Turntable {
            subject: self,
            motion,
            clip,
            times,
            first: placement,
            pivot,
            size: self.size(),
            kept,
            batch_frames,
            stats: Mutex::default(),
            has_shown: AtomicBool::new(false),
        };
        if let Some(extent) = placement.extent {
            turntable.fit_painted(extent)?;
        } else if is_fitted {
            turntable.fit()?;
        }
        Ok(Some(turntable))
    }
}

impl<'s> Turntable<'s> {
    pub fn frames(&self) -> usize {
        self.times.len()
    }

    /// Of all the frames that have been drawn.
    pub fn stats(&self) -> Stats {
        self.stats.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// For when all frames have been drawn.
    pub fn warn_if_blank(&self) {
        if !self.has_shown.load(Ordering::Relaxed) {
            self.subject
                .warnings
                .add(WarningKind::Empty, "nothing of the model shows in any frame: try another --pitch");
        }
    }

    /// For an encoder that could keep nothing of the frames.
    pub fn warn_if_lost(&self, cause: &str) {
        if self.has_shown.load(Ordering::Relaxed) {
            self.subject.warnings.add(WarningKind::Empty, cause);
        }
    }

    pub fn fps(&self) -> f64 {
        self.motion.fps
    }

    pub fn size(&self) -> Size {
        self.size
    }

    fn degrees(&self, frame: usize) -> f32 {
        if self.motion.spin { 360.0 * frame as f32 / self.frames() as f32 } else { 0.0 }
    }

    fn turn(&self, frame: usize) -> Mat3 {
        camera::turn(self.subject.axes(), self.degrees(frame))
    }

    fn place(&self, frame: usize, pose: &dyn Pose) -> Result<Placement> {
        if self.first.own.is_none_or(|own| own.motion != CameraMotion::Animated) {
            return Ok(self.placement(frame));
        }
        Ok(self.subject.place(pose, Bearing::of(&self.subject.shot))?.unwrap_or(self.first))
    }

    fn placement(&self, frame: usize) -> Placement {
        let first = self.first;
        let yaw = self.first.yaw + self.degrees(frame);
        if frame == 0 || !self.motion.spin {
            return first;
        }
        if let Some(extent) = first.extent {
            return self.subject.painted_placement(extent, yaw);
        }
        let turned = Mat4::from_translation(self.pivot)
            * Mat4::from_mat3(self.turn(frame))
            * Mat4::from_translation(-self.pivot);
        Placement { view: View { view_from_world: first.view.view_from_world * turned, ..first.view }, yaw, ..first }
    }

    /// One picture that holds the game's own of every frame, with the origin in one place.
    fn fit_painted(&mut self, mut whole: IRect) -> Result<()> {
        let extent =
            |frame, pose: &dyn Pose| Ok(pose.native_renderer().map(|painter| painter.rect(self.placement(frame).yaw)));
        let merge = |extent: Option<IRect>| {
            whole = extent.into_iter().fold(whole, IRect::union);
            Ok(())
        };
        self.each_pose(&Vec::from_iter(0..self.frames()), extent, merge, drop)?;
        self.first = self.subject.painted_placement(whole, self.first.yaw);
        self.size = game::size_of(whole)?;
        Ok(())
    }

    fn fit(&mut self) -> Result<()> {
        let shot = &self.subject.shot;
        let frames = Vec::from_iter(0..self.frames());
        let rotation = self.subject.orientation(Bearing::of(shot));
        let blank = Fit::new(shot, self.subject.size().aspect(), self.pivot);
        let fit_frame = |frame: usize, pose: &dyn Pose| {
            let mut fit = blank;
            fit.include(rotation * self.turn(frame), &self.subject.framed(pose, self.placement(frame).yaw));
            Ok(fit)
        };
        let mut whole = blank;
        let mut kept = Vec::new();
        let mut points = 0;
        let keep = |poses: Batch<'s>| {
            points += poses.iter().map(|pose| pose.framing_points().len()).sum::<usize>();
            if points <= KEPT_POINTS { kept.extend(poses) } else { kept.clear() }
        };
        let merge = |fit| {
            whole.merge(&fit);
            Ok(())
        };
        self.each_pose(&frames, fit_frame, merge, keep)?;
        self.first.view = whole.view(shot, rotation).unwrap_or(self.first.view);
        self.kept.extend(kept);
        Ok(())
    }

    /// Runs `work` on the poses of some frames in parallel, a batch at a time, and hands the results
    /// to `take` in order. Poses that had to be made for it go to `keep`.
    fn each_pose<R: Send>(
        &self,
        frames: &[usize],
        work: impl Fn(usize, &dyn Pose) -> Result<R> + Sync,
        mut take: impl FnMut(R) -> Result<()>,
        mut keep: impl FnMut(Batch<'s>),
    ) -> Result<()> {
        let times =
            if self.kept.is_empty() { frames.iter().map(|&frame| self.times[frame]).collect() } else { Vec::new() };
        let mut poses = self.subject.model.poses(PoseRequest { clip: self.clip, times });
        for frames in frames.chunks(self.batch_frames) {
            self.subject.assets.store().deadline.check()?;
            let made: Batch<'s> = poses.by_ref().take(frames.len()).collect::<Result<_>>()?;
            let pose = |i: usize, frame: usize| made.get(i).or(self.kept.get(frame)).or(self.kept.first());
            let on_frame =
                |(i, &frame)| work(frame, &**pose(i, frame).ok_or_else(|| Error::internal("a frame has no pose"))?);
            frames
                .par_iter()
                .with_max_len(1)
                .enumerate()
                .map(on_frame)
                .collect::<Vec<_>>()
                .into_iter()
                .try_for_each(|result| take(result?))?;
            keep(made);
        }
        Ok(())
    }

    /// Draws some frames, in ascending order. Each goes through `work` on the thread that drew it,
    /// and then to `take` in order, so that only a batch of them is ever in memory.
    pub fn draw<R: Send>(
        &self,
        frames: &[usize],
        timings: &mut Timings,
        work: impl Fn(usize, Still) -> Result<R> + Sync,
        mut take: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        let draw = |frame: usize, pose: &dyn Pose| {
            let mut own = Timings::default();
            let still = self.subject.draw(pose, self.place(frame, pose)?, false, &mut own)?;
            self.stats.lock().unwrap_or_else(PoisonError::into_inner).count(self.subject, frame, &still);
            if !self.has_shown.load(Ordering::Relaxed)
                && painted_area(&still.frame, self.subject.shot.background).is_some()
            {
                self.has_shown.store(true, Ordering::Relaxed);
            }
            Timings::measure(&mut own.encode, || work(frame, still)).map(|result| (result, own))
        };
        let add = |(result, own): (R, Timings)| {
            *timings += own;
            Timings::measure(&mut timings.encode, || take(result))
        };
        self.each_pose(frames, draw, add, drop)
    }

    pub fn still_to_explain(&self, frame: usize) -> Result<Option<Still>> {
        let mut found = None;
        let draw =
            |frame, pose: &dyn Pose| self.subject.draw(pose, self.place(frame, pose)?, true, &mut Timings::default());
        let take = |still| {
            found = Some(still);
            Ok(())
        };
        self.each_pose(&[frame.min(self.frames() - 1)], draw, take, drop)?;
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clip_plays_whole_loops_and_a_one_shot_ends_on_its_last_pose() {
        let clip = |seconds, looping| Clip { name: String::new(), seconds, looping };
        let motion = |frames, spin| Motion { frames, fps: 2.0, spin };
        assert_eq!(motion(None, false).times(Some(&clip(2.0, true))), [0.0, 0.5, 1.0, 1.5]);
        assert_eq!(motion(None, true).times(Some(&clip(1.25, true))), [0.0, 0.5, 1.0, 1.5, 2.0]);
        assert_eq!(motion(Some(4), true).times(Some(&clip(0.75, true))), [0.0, 0.5625, 1.125, 1.6875]);
        assert_eq!(motion(Some(3), false).times(Some(&clip(2.0, false))), [0.0, 1.0, 2.0]);
        assert_eq!(motion(None, true).times(None), [0.0; 6]);
    }
}
