//! Renders the frames of a turntable in parallel, a batch at a time.

use rayon::prelude::*;

use super::timing::{ClipLength, frame_times};
use super::{FrameSource, TurntableOptions};
use crate::output::animation::AnimationSpec;
use crate::output::drawing::with_overlays;
use crate::scene::{Error, Frame, Pose, PoseRequest, Result};
use crate::shot::{ChosenShot, Moment, Orbit, Renderer, Stats, Still, Timings, timed, visible_area};

// A batch holds at most this many frames, pixels and vertices, but at least one frame for each thread.
const MAX_BATCH_FRAMES: usize = 64;
const MAX_BATCH_PIXELS: usize = 1 << 20;
const MAX_BATCH_VERTICES: usize = 1 << 19;
/// The poses made for fitting the camera are kept for drawing, if they have no more vertices than this in all.
const MAX_CACHED_VERTICES: usize = 1 << 19;

type Poses<'r> = Vec<Box<dyn Pose + 'r>>;

/// The frames of a turntable, which are rendered on demand.
pub struct Sequence<'r> {
    frames: Frames<'r>,
    fps: f64,
    /// The time spent on the frames that have been rendered.
    pub timings: Timings,
    /// The statistics of the frames that have been rendered.
    pub stats: Stats,
    /// What was chosen for the first frame, once that has been rendered.
    pub first_shot: Option<ChosenShot>,
    /// Whether the model showed in any frame that has been rendered.
    pub is_visible: bool,
}

/// Everything that decides what each frame shows.
struct Frames<'r> {
    renderer: &'r Renderer,
    orbit: Orbit<'r>,
    spin: bool,
    clip: Option<usize>,
    times: Vec<f64>,
    /// This holds one pose if the model does not move. Otherwise it holds a pose for every frame, or is empty.
    cached_poses: Poses<'r>,
    batch_len: usize,
}

/// What the thread that rendered a frame hands back.
struct RenderedFrame<R> {
    result: R,
    timings: Timings,
    stats: Stats,
    shot: Option<ChosenShot>,
    is_visible: bool,
}

impl<'r> Sequence<'r> {
    /// Samples the clip and fits the camera. Returns `None`, with a warning, if the model has nothing to draw.
    pub fn new(renderer: &'r Renderer, options: &TurntableOptions) -> Result<Option<Self>> {
        options.setter_error.check()?;
        let mut timings = Timings::default();
        let Some(frames) = timed(&mut timings.pose, || Frames::new(renderer, options))? else {
            renderer.warn_empty();
            return Ok(None);
        };
        Ok(Some(Self {
            frames,
            fps: options.fps,
            timings,
            stats: Stats::default(),
            first_shot: None,
            is_visible: false,
        }))
    }

    /// Renders one frame with all that is needed to explain it. An index past the end gives the last frame.
    pub fn frame_to_explain(&self, index: usize) -> Result<Still> {
        let frames = &self.frames;
        let index = index.min(frames.times.len() - 1);
        let pose = frames.renderer.pose_at(frames.clip, frames.times[index])?;
        frames.draw(index, &*pose, true, &mut Timings::default())
    }
}

impl FrameSource for Sequence<'_> {
    fn spec(&self) -> AnimationSpec {
        AnimationSpec { size: self.frames.orbit.size(), frame_count: self.frames.times.len(), fps: self.fps }
    }

    fn map_frames<R: Send>(
        &mut self,
        indices: &[usize],
        map: impl Fn(usize, Frame) -> Result<R> + Sync,
        mut consume: impl FnMut(usize, R) -> Result<()>,
    ) -> Result<()> {
        let frames = &self.frames;
        let is_known_visible = self.is_visible;
        let render = |index: usize, pose: &dyn Pose| {
            let mut timings = Timings::default();
            let still = frames.draw(index, pose, false, &mut timings)?;
            let stats = Stats::of_frame(frames.renderer, &still);
            let shot = (index == 0).then(|| frames.chosen_shot(index, &still));
            let is_visible = is_known_visible || frames.shows_model(index, pose, &still)?;
            let result = timed(&mut timings.encode, || map(index, with_overlays(still)))?;
            Ok(RenderedFrame { result, timings, stats, shot, is_visible })
        };
        let collect = |index: usize, frame: RenderedFrame<R>| {
            self.timings += frame.timings;
            self.stats.merge(frame.stats);
            self.first_shot = self.first_shot.take().or(frame.shot);
            self.is_visible |= frame.is_visible;
            timed(&mut self.timings.encode, || consume(index, frame.result))
        };
        frames.map_poses(indices, render, collect, drop)
    }
}

impl<'r> Frames<'r> {
    fn new(renderer: &'r Renderer, options: &TurntableOptions) -> Result<Option<Self>> {
        let clip = renderer.clip();
        let moving_clip = clip.and_then(|clip| renderer.model().clip(clip)).filter(|clip| clip.seconds > 0.0);
        let length = moving_clip.as_ref().map(|clip| ClipLength { seconds: clip.seconds, looping: clip.looping });
        let start_time = renderer.shot.time.unwrap_or(0.0);
        let times = Vec::from_iter(frame_times(options, length).into_iter().map(|time| start_time + time));

        let first_pose = renderer.pose()?;
        let mut orbit = Orbit::new(renderer, &*first_pose)?;
        // An effect may have nothing to aim at until later in its clip.
        let mut later_times = times.iter().filter(|_| moving_clip.is_some());
        while orbit.is_none()
            && let Some(&time) = later_times.next()
        {
            renderer.deadline.check()?;
            orbit = Orbit::new(renderer, &*renderer.pose_at(clip, time)?)?;
        }
        let Some(orbit) = orbit else { return Ok(None) };

        let mut batch_len = MAX_BATCH_FRAMES.min(MAX_BATCH_PIXELS / renderer.shot.size_or_default().pixels());
        let mut cached_poses = Vec::new();
        if moving_clip.is_some() {
            batch_len = batch_len.min(MAX_BATCH_VERTICES / first_pose.framing_points().len().max(1));
        } else {
            // The pose's vertices are not counted, since counting could make a building load all of its groups.
            cached_poses.push(first_pose);
        }
        let batch_len = batch_len.max(rayon::current_num_threads());
        let mut frames = Self { renderer, orbit, spin: options.spin, clip, times, cached_poses, batch_len };
        frames.fit_camera()?;
        Ok(Some(frames))
    }

    /// Returns how far the camera has turned at a frame.
    fn degrees(&self, index: usize) -> f32 {
        if self.spin { 360.0 * index as f32 / self.times.len() as f32 } else { 0.0 }
    }

    fn draw(&self, index: usize, pose: &dyn Pose, explain: bool, timings: &mut Timings) -> Result<Still> {
        Still::draw(self.renderer, pose, self.orbit.camera(pose, self.degrees(index))?, explain, timings)
    }

    fn chosen_shot(&self, index: usize, Still { camera, .. }: &Still) -> ChosenShot {
        let moment = Moment { clip: self.clip, time: self.times[index] };
        ChosenShot::of_frame(self.renderer, camera, self.renderer.light(&camera.view), moment)
    }

    /// Returns whether anything of the model shows in a frame, whose finished picture is `still`.
    fn shows_model(&self, index: usize, pose: &dyn Pose, still: &Still) -> Result<bool> {
        let is_visible = |still: &Still| visible_area(&still.frame, self.renderer.shot.flat_background()).is_some();
        if self.renderer.studio.is_none() {
            return Ok(is_visible(still));
        }
        let camera = self.orbit.camera(pose, self.degrees(index))?;
        Ok(is_visible(&Still::draw_bare(self.renderer, pose, camera, false, &mut Timings::default())?))
    }

    /// Fits the camera to all frames, unless it is fixed.
    fn fit_camera(&mut self) -> Result<()> {
        let Some(mut extent) = self.orbit.initial_extent() else { return Ok(()) };
        let mut poses = Vec::new();
        let mut vertices = 0;
        let cache = |batch: Poses<'r>| {
            vertices += batch.iter().map(|pose| pose.framing_points().len()).sum::<usize>();
            if vertices <= MAX_CACHED_VERTICES { poses.extend(batch) } else { poses.clear() }
        };
        let measure = |index: usize, pose: &dyn Pose| self.orbit.measure(pose, self.degrees(index));
        let merge = |_, frame_extent| {
            extent.merge(&frame_extent);
            Ok(())
        };
        self.map_poses(&Vec::from_iter(0..self.times.len()), measure, merge, cache)?;
        self.cached_poses.extend(poses);
        self.orbit.fit(&extent)
    }

    /// Runs `map` on the poses of some frames in parallel, and hands the results to `consume` in order.
    ///
    /// Each batch of poses that had to be made goes to `on_batch_done` afterwards.
    fn map_poses<R: Send>(
        &self,
        indices: &[usize],
        map: impl Fn(usize, &dyn Pose) -> Result<R> + Sync,
        mut consume: impl FnMut(usize, R) -> Result<()>,
        mut on_batch_done: impl FnMut(Poses<'r>),
    ) -> Result<()> {
        let uncached = if self.cached_poses.is_empty() { indices } else { &[] };
        let times = uncached.iter().map(|&index| self.times[index]).collect();
        let mut new_poses = self.renderer.model().poses(PoseRequest { clip: self.clip, times });
        for batch in indices.chunks(self.batch_len) {
            self.renderer.deadline.check()?;
            let poses: Poses<'r> = new_poses.by_ref().take(batch.len()).collect::<Result<_>>()?;
            let map_frame = |(position, &index): (usize, &usize)| {
                let pose = poses.get(position).or(self.cached_poses.get(index)).or(self.cached_poses.first());
                map(index, &**pose.ok_or_else(|| Error::internal("a frame has no pose"))?)
            };
            let results: Vec<_> = batch.par_iter().with_max_len(1).enumerate().map(map_frame).collect();
            for (&index, result) in batch.iter().zip(results) {
                consume(index, result?)?;
            }
            on_batch_done(poses);
        }
        Ok(())
    }
}
