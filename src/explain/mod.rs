//! Explains a picture: which rules drew or dropped each face, what made one pixel, and what lies under a difference.

pub mod compare;
mod difference;
mod faces;
mod mistakes;
mod pixel;
mod removed;
mod suspects;

use std::path::Path;

use serde::Serialize;

use crate::scene::{Error, Frame, Provenance, Result, Warning};
use crate::shot::{Renderer, Shot, Still, game_view};
use compare::{Tolerance, compare};
pub use difference::{Cause, DifferenceCauses, RuleCount};
pub use faces::{FaceGroup, FaceStatus, PartFaces};
pub use pixel::{FaceHit, HitStatus, PixelTrace, Texel};
pub use suspects::{Suspect, SuspectKind};

/// The reasons why a picture looks as it does. It serialises to the JSON of `polykiln explain --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The model's path.
    pub input: String,
    /// The picture's width and height.
    pub size: [usize; 2],
    /// What happened to the faces of each part.
    pub parts: Vec<PartFaces>,
    /// The faces at the pixel that was asked about.
    pub pixel: Option<PixelTrace>,
    /// What lies under the pixels that differ from the reference picture, if one was given.
    pub against: Option<DifferenceCauses>,
    /// The rules and mistakes that would account for that difference, the likeliest first.
    pub suspects: Vec<Suspect>,
    /// The problems that were found.
    pub warnings: Vec<Warning>,
}

/// The model and shot to explain.
pub struct Subject<'a> {
    pub renderer: Renderer,
    /// The renderer's shot, as the user gave it.
    pub shot: &'a Shot,
    /// Returns a renderer of the same model for another shot.
    pub open: &'a (dyn Fn(&Shot) -> Result<Renderer> + Sync),
}

/// What to explain besides the faces.
#[derive(Default)]
pub struct Query<'a> {
    pub pixel: Option<[usize; 2]>,
    pub against: Option<Reference<'a>>,
}

/// A picture to compare the render with.
pub struct Reference<'a> {
    pub frame: &'a Frame,
    /// The file that it came from, for error messages.
    pub path: Option<&'a Path>,
    pub tolerance: Tolerance,
}

/// Renders the shot and explains it. A shot without a size takes that of the reference picture.
pub fn explain(mut subject: Subject<'_>, query: &Query<'_>) -> Result<Explanation> {
    if let Some(reference) = &query.against
        && !game_view::is_native_size(&subject.renderer)
    {
        subject.renderer.shot.size.get_or_insert(reference.frame.size);
    }
    let renderer = &subject.renderer;
    let no_faces = || Error::unsupported("the model has no faces to explain").in_file(renderer.path());
    let still = Still::render_to_explain(renderer)?.ok_or_else(no_faces)?;
    let size = still.frame.size;
    let mut against = None;
    let mut suspects = Vec::new();
    if let Some(reference) = &query.against {
        let causes = against.insert(explain_difference(&still, reference)?);
        if causes.pixels > 0 {
            let hints = Vec::from_iter(causes.rules.iter().map(|rule| &*rule.id));
            suspects = suspects::find(&subject, &still, reference, &hints)?;
        }
    }
    Ok(Explanation {
        input: renderer.path().display().to_string(),
        size: [size.width(), size.height()],
        parts: faces::classify(&still),
        pixel: query.pixel.map(|pixel| pixel::trace(&still, pixel)).transpose()?,
        against,
        suspects,
        warnings: renderer.all_warnings(),
    })
}

fn explain_difference(still: &Still, reference: &Reference<'_>) -> Result<DifferenceCauses> {
    if reference.frame.size != still.frame.size {
        let message = format!("the picture is {}, but the shot is {}", reference.frame.size, still.frame.size);
        let error = Error::invalid_option(message);
        return Err(match reference.path {
            Some(path) => error.in_file(path),
            None => error,
        });
    }
    DifferenceCauses::find(still, &compare(reference.frame, &still.frame, &reference.tolerance).differences)
}

fn rule_ids(provenance: &Provenance) -> Vec<&'static str> {
    provenance.rules.iter().map(|rule| rule.id).collect()
}

/// Describes some faces, as in `piece turret, texture ArmV3b, rule ta.missing-texture-fill`.
fn describe_faces(part: &str, material: &str, rules: &[impl AsRef<str>], removed: bool) -> String {
    let verb = if removed { "removed by " } else { "" };
    let rules: Vec<_> = rules.iter().map(AsRef::as_ref).collect();
    match rules[..] {
        [] if removed => format!("{part}, {material}, left out as damaged"),
        [] => format!("{part}, {material}"),
        [rule] => format!("{part}, {material}, {verb}rule {rule}"),
        _ => format!("{part}, {material}, {verb}rules {}", rules.join(", ")),
    }
}
