//! Everything about a sheet's frames that is known before any is rendered.

use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;

use super::bounds::SpriteBounds;
use super::camera::SpriteCamera;
use super::cell::{Cell, CellRequest};
use super::clips::{self, ClipSamples};
use super::pass::SheetPass;
use super::{Pass, SheetOptions, facing};
use crate::scene::{Bounds, Error, Model, Pose, Result, WarningKind, limits};
use crate::shot::{ChosenShot, Moment, Renderer, game_view};

/// The number of poses of one model that are in memory at a time.
const BATCH_POSES: usize = 32;
/// A sheet with no more poses than this keeps them between measuring and rendering.
const MAX_CACHED_POSES: usize = 128;

/// One clip of one model, in one direction.
#[derive(Clone, Debug)]
pub struct Animation {
    /// The index of the model in the sheet.
    pub model: usize,
    pub clip: String,
    pub direction: String,
    pub fps: f64,
    pub looping: bool,
    /// The indices of its frames among the sheet's sprites.
    pub sprites: Range<usize>,
}

/// The models, clips and directions of a sheet, with the bounds of every sprite.
///
/// Sprites are numbered by model, then clip, then direction, then frame.
pub struct SheetPlan<'a> {
    pub options: &'a SheetOptions,
    pub animations: Vec<Animation>,
    /// The passes, starting with the colour pass.
    pub passes: Vec<SheetPass>,
    /// The camera of each model.
    pub cameras: Vec<SpriteCamera<'a>>,
    pub bounds: Vec<SpriteBounds>,
    clips: Vec<PlannedClip<'a>>,
}

/// One clip of one model, in all directions.
struct PlannedClip<'a> {
    model: usize,
    first_sprite: usize,
    samples: ClipSamples,
    cached_poses: Option<Vec<Box<dyn Pose + 'a>>>,
}

/// What is needed to measure or render one sprite.
pub struct SpritePose<'a> {
    pub camera: &'a SpriteCamera<'a>,
    pub yaw: f32,
    pub pose: &'a dyn Pose,
    /// The same pose of each variant of the model that was given to [`SheetPlan::map_sprites`].
    pub variant_poses: Vec<&'a dyn Pose>,
}

impl<'a> SheetPlan<'a> {
    /// Samples the clips of some models, and measures every sprite.
    pub fn new(renderers: &'a [Renderer], options: &'a SheetOptions) -> Result<Self> {
        let is_native_size = options.pixels_per_unit.is_none() && renderers.iter().all(game_view::is_native_size);
        let cameras = renderers.iter().map(|renderer| SpriteCamera::new(renderer, options, is_native_size));
        let mut plan = Self {
            options,
            animations: Vec::new(),
            passes: all_passes(options),
            cameras: cameras.collect::<Result<_>>()?,
            bounds: Vec::new(),
            clips: Vec::new(),
        };
        for (model, renderer) in renderers.iter().enumerate() {
            for samples in clips::sample(renderer, options) {
                plan.add_clip(model, samples)?;
            }
        }
        if plan.clips.iter().map(|clip| clip.samples.times.len()).sum::<usize>() <= MAX_CACHED_POSES {
            for clip in &mut plan.clips {
                let renderer = &renderers[clip.model];
                let poses = renderer.model().poses(clip.samples.request()).collect::<Result<_>>();
                clip.cached_poses = Some(poses.map_err(|error| error.in_file(renderer.path()))?);
            }
        }
        plan.bounds = plan.map_sprites(&[], |sprite| SpriteBounds::measure(sprite.camera, sprite.pose, sprite.yaw))?;
        plan.exclude_trailing_particles();
        Ok(plan)
    }

    fn add_clip(&mut self, model: usize, samples: ClipSamples) -> Result<()> {
        let first_sprite = self.animations.last().map_or(0, |last| last.sprites.end);
        let frames = samples.times.len();
        let yaws = &self.cameras[model].yaws;
        limits::SPRITES.check(first_sprite + frames * yaws.len())?;
        for (index, direction) in facing::names(yaws).into_iter().enumerate() {
            let start = first_sprite + index * frames;
            self.animations.push(Animation {
                model,
                clip: samples.name.clone(),
                direction,
                fps: samples.fps,
                looping: samples.looping,
                sprites: start..start + frames,
            });
        }
        self.clips.push(PlannedClip { model, first_sprite, samples, cached_poses: None });
        Ok(())
    }

    fn sprites_of(&self, model: usize) -> Range<usize> {
        let ranges = self
            .animations
            .iter()
            .filter(|animation| animation.model == model)
            .map(|animation| animation.sprites.clone());
        ranges.reduce(|first, last| first.start..last.end).unwrap_or_default()
    }

    fn bodies_of(&self, model: usize) -> impl Iterator<Item = Bounds> {
        self.bounds[self.sprites_of(model)].iter().filter_map(|sprite| sprite.body)
    }

    /// Counts particles as effects, even in frames where they outlive the mesh. They would otherwise shrink the model.
    fn exclude_trailing_particles(&mut self) {
        for model in 0..self.cameras.len() {
            let range = self.sprites_of(model);
            let sprites = &mut self.bounds[range];
            if self.cameras[model].has_idle_mesh && sprites.iter().any(|sprite| sprite.mesh.is_some()) {
                for sprite in sprites {
                    sprite.effects = Bounds::union_of(sprite.body, sprite.effects);
                    sprite.body = sprite.mesh;
                }
            }
        }
    }

    /// Returns the cell that the sheet has with this size and scale.
    pub fn cell(&self, request: CellRequest) -> Result<Cell> {
        let camera = self.cameras.first().ok_or_else(|| Error::invalid_option("a sheet needs at least one model"))?;
        Cell::around(&self.bounds, camera, request)
    }

    /// Returns whether the scale is fixed, so that a smaller cell would cut the models off instead of shrinking them.
    pub fn has_fixed_scale(&self) -> bool {
        self.options.pixels_per_unit.is_some() || self.cameras.iter().any(|camera| camera.is_native_size)
    }

    /// Returns whether no model has anything to draw.
    pub fn is_empty(&self) -> bool {
        self.bounds.iter().all(|sprite| sprite.body.is_none())
    }

    /// Warns about each model that has nothing to draw, or that is tiny beside the others because its units differ.
    pub fn warn_if_empty_or_too_small(&self, cell: &Cell) {
        const MIN_PIXELS: f32 = 8.0;
        const MAX_RATIO: f32 = 16.0;
        const TOO_SMALL: &str =
            "at the scale that the models share it is only a few pixels: give each a `height` in a plan's [[model]]";
        let span_of = |model: usize| {
            self.bodies_of(model)
                .map(|body| (body.max - body.min).truncate().max_element() * cell.scale)
                .reduce(f32::max)
        };
        let spans: Vec<_> = (0..self.cameras.len()).map(span_of).collect();
        let largest = spans.iter().flatten().copied().fold(0.0, f32::max);
        for (camera, span) in self.cameras.iter().zip(spans) {
            match span {
                None => camera.renderer.warn_empty(),
                Some(span) if span < MIN_PIXELS && span * MAX_RATIO < largest => {
                    camera.renderer.warnings.add(WarningKind::Fallback, TOO_SMALL);
                }
                Some(_) => {}
            }
        }
    }

    /// Returns an upper bound on each sprite's width and height in pixels.
    pub fn max_sprite_sizes(&self, scale: f32) -> impl Iterator<Item = [usize; 2]> {
        self.bounds.iter().map(move |sprite| {
            let sides = sprite.all.map_or(Vec2::ZERO, |all| (all.max - all.min).truncate() * scale);
            sides.ceil().to_array().map(|side| side.min(1e9) as usize + 1)
        })
    }

    /// Describes the first sprite.
    pub fn first_shot(&self, cell: &Cell) -> Result<Option<ChosenShot>> {
        let Some(PlannedClip { model, samples, .. }) = self.clips.first() else { return Ok(None) };
        let moment = Moment { clip: samples.clip, time: samples.times.first().copied().unwrap_or(0.0) };
        self.cameras[*model].chosen_shot(moment, cell).map(Some)
    }

    /// Runs `map` on every sprite in parallel, and returns the results in the sprites' order.
    ///
    /// `variants` lists, for each model, copies loaded in other team colours, which are posed too. It may be empty.
    pub fn map_sprites<R: Send>(
        &self,
        variants: &[Vec<&dyn Model>],
        map: impl Fn(SpritePose<'_>) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut results = Vec::new();
        for clip in &self.clips {
            let variants = variants.get(clip.model).map_or(&[][..], Vec::as_slice);
            self.map_clip(clip, variants, &map, &mut results)?;
        }
        results.sort_by_key(|&(sprite, _)| sprite);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Runs `map` on the sprites of one clip, and appends each result with its sprite's index.
    fn map_clip<R: Send>(
        &self,
        clip: &PlannedClip<'a>,
        variants: &[&dyn Model],
        map: &(impl Fn(SpritePose<'_>) -> Result<R> + Sync),
        results: &mut Vec<(usize, R)>,
    ) -> Result<()> {
        let camera = &self.cameras[clip.model];
        let renderer = camera.renderer;
        let frame_count = clip.samples.times.len();
        let mut uncached = clip.cached_poses.is_none().then(|| renderer.model().poses(clip.samples.request()));
        let mut variant_streams: Vec<_> = variants.iter().map(|model| model.poses(clip.samples.request())).collect();

        for start in (0..frame_count).step_by(BATCH_POSES) {
            renderer.deadline.check()?;
            let batch_len = BATCH_POSES.min(frame_count - start);
            let in_file = |error: Error| error.in_file(renderer.path());
            let new_poses =
                uncached.as_mut().map(|stream| next_batch(stream, batch_len)).transpose().map_err(in_file)?;
            let poses = match &clip.cached_poses {
                Some(cached) => &cached[start..start + batch_len],
                None => new_poses.as_deref().unwrap_or_default(),
            };
            let variant_batches = variant_streams.iter_mut().map(|stream| next_batch(stream, batch_len));
            let variant_batches = variant_batches.collect::<Result<Vec<_>>>().map_err(in_file)?;

            let map_sprite = |index: usize| {
                let direction = index / batch_len;
                let frame = index % batch_len;
                let result = map(SpritePose {
                    camera,
                    yaw: camera.yaws[direction],
                    pose: &*poses[frame],
                    variant_poses: variant_batches.iter().map(|batch| &*batch[frame] as &dyn Pose).collect(),
                })?;
                Ok((clip.first_sprite + direction * frame_count + start + frame, result))
            };
            // Collecting every result first makes the reported error independent of the threads.
            let batch: Vec<Result<_>> = (0..batch_len * camera.yaws.len()).into_par_iter().map(map_sprite).collect();
            for result in batch {
                results.push(result?);
            }
        }
        Ok(())
    }
}

/// Takes exactly `len` poses from a stream.
fn next_batch<T>(stream: &mut impl Iterator<Item = Result<T>>, len: usize) -> Result<Vec<T>> {
    (0..len).map(|_| stream.next().unwrap_or_else(|| Err(Error::internal("a frame has no pose")))).collect()
}

/// Returns the colour pass, the extra passes, and with a glow pass also the glow of each extra team.
fn all_passes(options: &SheetOptions) -> Vec<SheetPass> {
    let mut passes = vec![Pass::Colour.into()];
    passes.extend_from_slice(&options.extra_passes);
    if options.has_pass(Pass::Glow) {
        let teams = options.extra_passes.iter().filter_map(|pass| pass.team.clone());
        passes.extend(teams.map(|team| SheetPass { kind: Pass::Glow, team: Some(team) }));
    }
    passes
}
