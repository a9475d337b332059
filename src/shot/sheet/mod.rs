//! The frames of a sprite sheet: which clips, times and directions, and the one cell that holds them all.

mod cell;
mod clips;
mod facing;
mod measure;
mod passes;
mod stage;

use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;

use super::options::{Lens, NamedView, Shot};
use super::renderer::Renderer;
use super::stats::Stats;
use super::still::Timings;
use crate::raster::Samples;
use crate::scene::{Error, Frame, Pose, Result, Size, Team, WarningKind, limits};
pub use cell::Cell;
use clips::Take;
pub use facing::parse_facing;
use measure::{Reach, union};
pub use passes::Pass;
use stage::Stage;

/// Poses in memory at a time.
const BATCH_FRAMES: usize = 32;
/// A sheet with no more poses than this keeps them from measuring for drawing.
const KEPT_FRAMES: usize = 128;

#[derive(Clone, Debug, PartialEq)]
pub struct Sampling {
    pub directions: usize,
    /// In degrees clockwise from facing the viewer. By default, the shot's yaw.
    pub first_facing: Option<f32>,
    pub is_clockwise: bool,
    pub frames: Option<usize>,
    pub fps: f64,
    pub pixels_per_unit: Option<f32>,
    /// The pivot is under the middle of the model, and not at its origin.
    pub stands_on_feet: bool,
    /// The pivot's place in the cell.
    pub anchor: Option<[usize; 2]>,
    /// Those after the colour.
    pub passes: Vec<Pass>,
    pub is_green_down: bool,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            directions: 8,
            first_facing: None,
            is_clockwise: true,
            frames: None,
            fps: 10.0,
            pixels_per_unit: None,
            stands_on_feet: false,
            anchor: None,
            passes: Vec::new(),
            is_green_down: false,
        }
    }
}

impl Shot {
    /// The same with a sheet's defaults. It fails if the shot cannot have one scale and pivot.
    pub(crate) fn for_sheet(&self, has_hard_edges: bool) -> Result<Self> {
        let refused = [
            (self.eye.is_some(), "an exact camera: give it a `view`, or a `pitch`"),
            (matches!(self.lens, Some(Lens::Perspective(_))), "perspective: leave out `fov`"),
            (matches!(self.view, Some(NamedView::Portrait | NamedView::Room(_))), "a model's own camera"),
            (!self.overlays.is_empty(), "overlays"),
        ];
        if let Some((_, what)) = refused.into_iter().find(|&(applies, _)| applies) {
            return Err(Error::invalid_option(format!("a sheet cannot have {what}")));
        }
        let mut shot = Self { samples: if has_hard_edges { Samples::One } else { self.samples }, ..self.clone() };
        // An outline needs to know where the model ends.
        shot.background = if has_hard_edges { [0; 4] } else { self.background };
        if matches!(self.view, None | Some(NamedView::Game)) {
            shot.yaw = self.yaw.or(Some(0.0));
            shot.pitch = self.pitch.or(Some(super::camera::DIMETRIC_PITCH));
        }
        Ok(shot)
    }
}

/// One clip of one model, in one direction.
#[derive(Clone, Debug)]
pub struct Animation {
    /// Its place among the subjects.
    pub model: usize,
    pub clip: String,
    pub direction: String,
    pub fps: f64,
    pub looping: bool,
    pub sprites: Range<usize>,
}

/// Everything about a sheet's frames that is known before one is drawn.
pub struct Storyboard<'s> {
    pub animations: Vec<Animation>,
    pub cell: Cell,
    /// The colour first.
    pub passes: Vec<Pass>,
    stages: Vec<Stage<'s>>,
    /// Each with its stage and its first sprite.
    takes: Vec<(usize, usize, Take)>,
    /// For each take, or for none.
    kept: Vec<Vec<Box<dyn Pose + 's>>>,
    /// For each sprite.
    reaches: Vec<Reach>,
}

impl<'s> Storyboard<'s> {
    pub fn new(subjects: &'s [Renderer], sampling: &'s Sampling, has_hard_edges: bool) -> Result<Self> {
        let is_painted = sampling.pixels_per_unit.is_none() && subjects.iter().all(Renderer::is_painted);
        let stages: Vec<_> =
            subjects.iter().map(|own| Stage::new(own, sampling, is_painted, has_hard_edges)).collect::<Result<_>>()?;
        let mut takes = Vec::new();
        let mut animations = Vec::new();
        let mut count = 0;
        for (model, stage) in stages.iter().enumerate() {
            for take in clips::takes(stage.subject, sampling) {
                let first = count;
                let frames = take.times.len();
                count = limits::SPRITES.check(first + frames * stage.yaws.len())?;
                let names = facing::names(&stage.yaws);
                animations.extend(names.into_iter().enumerate().map(|(number, direction)| Animation {
                    model,
                    clip: take.name.clone(),
                    direction,
                    fps: take.fps,
                    looping: take.looping,
                    sprites: first + number * frames..first + (number + 1) * frames,
                }));
                takes.push((model, first, take));
            }
        }
        let glows = sampling.passes.iter().filter_map(|pass| match pass {
            Pass::InTeam(name, team) if sampling.passes.contains(&Pass::Glow) => {
                Some(Pass::GlowInTeam(name.clone(), team.clone()))
            }
            _ => None,
        });
        let passes = [Pass::Colour].into_iter().chain(sampling.passes.iter().cloned()).chain(glows).collect();
        let is_short = takes.iter().map(|(.., take)| take.times.len()).sum::<usize>() <= KEPT_FRAMES;
        let pose = |&(model, _, ref take): &(usize, usize, Take)| {
            let subject = &subjects[model];
            subject.model.poses(take.request()).collect::<Result<_>>().map_err(|error| error.in_file(&subject.path))
        };
        let kept = takes.iter().filter(|_| is_short).map(pose).collect::<Result<_>>()?;
        let mut own = Self { animations, cell: Cell::default(), passes, stages, takes, kept, reaches: Vec::new() };
        own.reaches = own.each_sprite(|_| &[], |stage, poses, yaw| measure::reach(stage, poses[0], yaw))?;
        own.treat_remains_as_effects();
        own.cell = own.cell_for(subjects.first().and_then(|lead| lead.shot.size), sampling.pixels_per_unit)?;
        Ok(own)
    }

    /// A model's sprites follow one another.
    fn sprites_of(&self, model: usize) -> Range<usize> {
        let own = self.animations.iter().filter(|own| own.model == model).map(|own| own.sprites.clone());
        own.reduce(|first, last| first.start..last.end).unwrap_or_default()
    }

    /// Sparks that outlive a figure get no more room than they had beside it.
    fn treat_remains_as_effects(&mut self) {
        for model in (0..self.stages.len()).filter(|&model| self.stages[model].is_figure) {
            let sprites = self.sprites_of(model);
            let reaches = &mut self.reaches[sprites];
            if reaches.iter().any(|reach| reach.figure.is_some()) {
                reaches.iter_mut().for_each(|own| (own.body, own.effects) = (own.figure, union(own.body, own.effects)));
            }
        }
    }

    /// What the cell would be with these two options.
    pub fn cell_for(&self, size: Option<Size>, pixels_per_unit: Option<f32>) -> Result<Cell> {
        let lead = self.stages.first().ok_or_else(|| Error::internal("a sheet has no model"))?;
        let sampling = Sampling { pixels_per_unit, ..lead.sampling.clone() };
        Cell::around(&self.reaches, lead.subject, size, &sampling, lead.is_painted)
    }

    /// If so, a smaller cell cuts the models instead of shrinking them.
    pub fn has_given_scale(&self) -> bool {
        self.stages.iter().any(|stage| stage.is_painted || stage.sampling.pixels_per_unit.is_some())
    }

    pub fn warn_of_cutting(&self) {
        let message =
            "some frames are cut off at the edge of their cell: give --pixels-per-unit without --size or --anchor";
        self.stages.iter().take(1).for_each(|stage| stage.subject.warnings.add(WarningKind::Fallback, message));
    }

    /// Models of different games have different units.
    pub fn warn_of_dwarfs(&self) {
        const SHARE: f32 = 16.0;
        let span = |model: usize| {
            let bodies = self.reaches[self.sprites_of(model)].iter().filter_map(|reach| reach.body);
            bodies.map(|body| (body.max - body.min).truncate().max_element() * self.cell.scale).reduce(f32::max)
        };
        let spans = Vec::from_iter((0..self.stages.len()).map(span));
        let largest = spans.iter().flatten().copied().fold(0.0, f32::max);
        for (stage, _) in
            self.stages.iter().zip(spans).filter(|(_, span)| span.is_some_and(|own| own < 8.0 && own * SHARE < largest))
        {
            let message = "at the scale that the models share it is only a few pixels: give each a `height` in a plan's [[model]]";
            stage.subject.warnings.add(WarningKind::Fallback, message);
        }
    }

    /// If so, the models have been warned of.
    pub fn is_empty(&self) -> bool {
        let has_body = |model: usize| self.reaches[self.sprites_of(model)].iter().any(|own| own.body.is_some());
        let empty = || self.stages.iter().enumerate().filter(|&(model, _)| !has_body(model));
        empty().for_each(|(_, stage)| stage.subject.warn_of_emptiness());
        empty().count() == self.stages.len()
    }

    /// The most pixels that each sprite can cover, across and down.
    pub fn sizes(&self, scale: f32) -> impl Iterator<Item = [usize; 2]> {
        self.reaches.iter().map(move |reach| {
            let sides = reach.whole.map_or(Vec2::ZERO, |whole| (whole.max - whole.min).truncate() * scale);
            sides.ceil().to_array().map(|side| side.min(1e9) as usize + 1)
        })
    }

    /// For each sprite, a key that is the same for those with the same geometry.
    pub fn shapes(&self) -> impl Iterator<Item = u64> {
        self.reaches.iter().map(|reach| reach.shape)
    }

    /// Draws every sprite. Its pictures, one for each pass, go through `work` on the thread that drew them.
    pub fn draw<R: Send>(
        &self,
        timings: &mut Timings,
        stats: &mut Stats,
        work: impl Fn(Vec<Frame>) -> R + Sync,
    ) -> Result<Vec<R>> {
        let teams: Vec<Team> = self.passes.iter().flat_map(Pass::teams).collect();
        let open = |stage: &Stage<'_>| teams.iter().map(|team| stage.subject.in_team(team)).collect::<Result<Vec<_>>>();
        let others = Timings::measure(&mut timings.load, || self.stages.iter().map(open).collect::<Result<Vec<_>>>())?;
        let draw = |stage: &Stage<'_>, poses: &[&dyn Pose], yaw: f32| {
            let mut own = Timings::default();
            let mut triangles = 0;
            let frames = passes::draw(stage, &self.cell, &self.passes, (poses, yaw), &mut own, &mut triangles)?;
            Ok((work(frames), own, triangles))
        };
        let add = |(result, own, triangles): (R, Timings, usize)| {
            *timings += own;
            stats.triangles = stats.triangles.max(triangles);
            result
        };
        let results = self.each_sprite(|model| &others[model], draw)?.into_iter().map(add).collect();
        self.stages
            .iter()
            .map(|stage| stage.subject)
            .chain(others.iter().flatten())
            .try_for_each(|subject| subject.assets.check_memory())?;
        stats.origin = Some(self.cell.anchor.as_vec2().into());
        Ok(results)
    }

    /// The results in the sprites' order. `work` gets the model's pose, and then that of each of its `others`.
    fn each_sprite<'o, R: Send>(
        &self,
        others: impl Fn(usize) -> &'o [Renderer],
        work: impl Fn(&Stage<'s>, &[&dyn Pose], f32) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut results = Vec::new();
        for (number, (model, first, take)) in self.takes.iter().enumerate() {
            let stage = &self.stages[*model];
            let times = &take.times;
            let kept = self.kept.get(number);
            let subjects = kept.is_none().then_some(stage.subject).into_iter().chain(others(*model));
            let mut players: Vec<_> = subjects.map(|subject| subject.model.poses(take.request())).collect();
            for start in (0..times.len()).step_by(BATCH_FRAMES) {
                stage.subject.assets.store().deadline.check()?;
                let batches = players.iter_mut().map(|poses| poses.take(BATCH_FRAMES).collect::<Result<Vec<_>>>());
                let batches =
                    batches.collect::<Result<Vec<_>>>().map_err(|error| error.in_file(&stage.subject.path))?;
                let kept = kept.and_then(|poses| poses.chunks(BATCH_FRAMES).nth(start / BATCH_FRAMES));
                let batches = Vec::from_iter(kept.into_iter().chain(batches.iter().map(Vec::as_slice)));
                let frames = batches.iter().map(|batch| batch.len()).min().unwrap_or(0);
                let sprite = |number: usize| {
                    let direction = number / frames;
                    let frame = number % frames;
                    let poses = Vec::from_iter(batches.iter().map(|batch| &*batch[frame]));
                    let result = work(stage, &poses, stage.yaws[direction]);
                    Ok((first + direction * times.len() + start + frame, result?))
                };
                let done: Vec<Result<_>> = (0..frames * stage.yaws.len()).into_par_iter().map(sprite).collect();
                results.extend(done.into_iter().collect::<Result<Vec<_>>>()?);
            }
        }
        results.sort_by_key(|&(sprite, _)| sprite);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}
