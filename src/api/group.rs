//! Several models that share one output.

use super::Model;
use crate::scene::{Result, Warning};
use crate::shot::{Renderer, Shot};

/// One of the models, and the shot to render it with.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub model: &'a Model,
    pub shot: &'a Shot,
}

/// Gives every model the same shot.
pub(super) fn with_one_shot<'a>(models: &[&'a Model], shot: &'a Shot) -> Vec<Member<'a>> {
    models.iter().map(|&model| Member { model, shot }).collect()
}

/// Returns a renderer for each member's shot as `adapt` changes it. All have the first one's deadline.
pub(super) fn renderers(members: &[Member<'_>], adapt: impl Fn(&Shot) -> Result<Shot>) -> Result<Vec<Renderer>> {
    let deadline = members.first().map(|first| first.model.deadline()).unwrap_or_default();
    let renderer = |Member { model, shot }: &Member<'_>| {
        let mut adapted = adapt(shot)?;
        adapted.composition.is_for_batch = members.len() > 1;
        model.renderer_for(&adapted, deadline)
    };
    members.iter().map(renderer).collect()
}

/// Returns the warnings of all the models. If there are several, each starts with its model's path.
pub(super) fn warnings(renderers: &[Renderer]) -> Vec<Warning> {
    let of_model = |renderer: &Renderer| {
        let model = (renderers.len() > 1).then(|| renderer.path());
        Vec::from_iter(renderer.all_warnings().into_iter().map(|warning| warning.about(model)))
    };
    renderers.iter().flat_map(of_model).collect()
}
