//! Finds out by experiment why another picture of a model differs from ours.
//!
//! Each experiment draws the model with one rule off, or with one of the [usual mistakes](super::mistakes). It is
//! ranked by how much of the difference that removes.

use rayon::prelude::*;
use serde::Serialize;

use super::compare::{compare, uniform_corners};
use super::mistakes::{self, Mistake};
use super::{Reference, Subject};
use crate::formats;
use crate::scene::{ErrorKind, Frame, Result, Rgba, Rule};
use crate::shot::{Renderer, Shot, Still, Timings};
use crate::studio::Background;

/// An experiment that removes less of the difference than this is no suspect.
const MIN_SHARE: f64 = 0.05;

/// A rule that the other picture may lack, or a mistake that its renderer may have made.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Suspect {
    /// The rule's id, or the mistake's, such as `flipped-v`.
    pub id: &'static str,
    /// Which of the two it is.
    pub kind: SuspectKind,
    /// The share of the difference that it accounts for, from 0 to 1. It is 1 only if no difference is left.
    pub share: f64,
    /// What the other renderer does, if this is the cause.
    pub summary: &'static str,
}

/// What a [`Suspect`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SuspectKind {
    /// A draw rule, which the other picture seems to be drawn without.
    Rule,
    /// A mistake that is common in a new engine.
    Mistake,
}

/// Returns the suspects, the likeliest first. `ours` is the picture of the subject's shot, which differs from the
/// reference. Of rules that remove equally much, those that are earlier in `hints` come first.
pub(super) fn find(
    subject: &Subject<'_>,
    ours: &Still,
    reference: &Reference<'_>,
    hints: &[&str],
) -> Result<Vec<Suspect>> {
    // A screenshot's background is rarely ours, and would outweigh all else. So the experiments are drawn over it.
    let mut shot = Shot { size: subject.renderer.shot.size, ..subject.shot.clone() };
    let mut renderer = subject.renderer.clone();
    if let Some(theirs) = uniform_corners(reference.frame)
        && uniform_corners(&ours.frame).is_some_and(|ours| ours != theirs)
    {
        shot.background = Some(Background::Flat(theirs));
        renderer = (subject.open)(&shot)?;
    }
    let Some(baseline) = Still::render(&renderer, &mut Timings::default())? else { return Ok(Vec::new()) };
    let scorer = Scorer::new(reference, &baseline.frame, shot.flat_background());
    if scorer.baseline == 0 {
        return Ok(vec![mistake_suspect(&mistakes::BACKGROUND, 1.0)]);
    }

    let mut rules = applicable_rules(&renderer);
    rules.sort_by_key(|rule| hints.iter().position(|&id| id == rule.id).unwrap_or(usize::MAX));
    let try_rule = |&rule: &&'static Rule| {
        let mut shot = shot.clone();
        shot.disabled_rules.insert(rule.id.to_owned());
        let frames = (subject.open)(&shot).and_then(|without| draw_both_ways(&without, &baseline));
        Ok(Suspect { id: rule.id, kind: SuspectKind::Rule, share: scorer.best_share(frames)?, summary: rule.naive })
    };
    let mut suspects: Vec<_> = rules.par_iter().with_max_len(1).map(try_rule).collect::<Result<_>>()?;
    if suspects.iter().all(|suspect| suspect.share < 1.0) {
        let pose = renderer.pose()?;
        let scene = mistakes::Scene { renderer: &renderer, pose: &*pose, still: &baseline };
        let try_mistake = |mistake| Ok(mistake_suspect(mistake, scorer.best_share(mistake.draw(&scene))?));
        suspects.extend(mistakes::ALL.par_iter().with_max_len(1).map(try_mistake).collect::<Result<Vec<_>>>()?);
    }
    suspects.retain(|suspect| suspect.share >= MIN_SHARE);
    suspects.sort_by(|a, b| b.share.total_cmp(&a.share));
    Ok(suspects)
}

fn mistake_suspect(mistake: &Mistake, share: f64) -> Suspect {
    Suspect { id: mistake.id, kind: SuspectKind::Mistake, share, summary: mistake.summary }
}

/// Returns the rules that were looked at while the model was loaded and drawn. No other can change its picture.
fn applicable_rules(renderer: &Renderer) -> Vec<&'static Rule> {
    let was_consulted = |rule: &Rule| renderer.loaded.with_attached().any(|loaded| loaded.rules.was_consulted(rule));
    formats::rules().filter(|rule| was_consulted(rule) && !renderer.shot.disabled_rules.contains(rule.id)).collect()
}

/// Draws a changed model with a camera that is fitted to it, and with the baseline's, since the other picture may
/// have either.
fn draw_both_ways(renderer: &Renderer, baseline: &Still) -> Result<Vec<Frame>> {
    let timings = &mut Timings::default();
    let mut stills = Vec::from_iter(Still::render(renderer, timings)?);
    if stills.iter().all(|still| still.camera.view != baseline.camera.view) {
        stills.push(Still::draw(renderer, &*renderer.pose()?, baseline.camera, false, timings)?);
    }
    Ok(stills.into_iter().map(|still| still.frame).collect())
}

/// Measures how much nearer to the reference a picture is than the baseline.
struct Scorer<'a> {
    reference: &'a Reference<'a>,
    /// The baseline's distance from the reference.
    baseline: u64,
    /// The distance of a picture that shows nothing.
    blank: u64,
}

impl<'a> Scorer<'a> {
    fn new(reference: &'a Reference<'a>, baseline: &Frame, background: Rgba) -> Self {
        let distance = |frame: &Frame| compare(reference.frame, frame, &reference.tolerance).total();
        let blank = Frame::from_colour(baseline.size, vec![background; baseline.size.pixels()]);
        Self { reference, baseline: distance(baseline), blank: distance(&blank) }
    }

    /// Returns the share of the difference that the best of an experiment's pictures removes.
    ///
    /// A model that cannot be drawn without a rule was not drawn without it, so such a failure only clears the rule.
    fn best_share(&self, frames: Result<Vec<Frame>>) -> Result<f64> {
        let frames = match frames {
            Ok(frames) => frames,
            Err(error) if error.kind() == ErrorKind::Timeout || error.is_out_of_memory() => return Err(error),
            Err(_) => return Ok(0.0),
        };
        let Reference { frame: theirs, tolerance, .. } = self.reference;
        let comparable = frames.iter().filter(|frame| frame.size == theirs.size);
        let left = comparable.map(|frame| compare(theirs, frame, tolerance).total()).min();
        // Drawing less is always nearer to a picture of something else, and explains nothing.
        let left = left.filter(|&left| left < self.blank || left == 0);
        Ok(left.map_or(0.0, |left| 1.0 - left as f64 / self.baseline as f64))
    }
}
