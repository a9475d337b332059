//! Chooses the clips of a sheet, and the times of their frames.

use super::SheetOptions;
use crate::compose::clip_lookup::{self, ClipSelection};
use crate::scene::words::unique_name;
use crate::scene::{Model, PoseRequest, WarningKind, limits};
use crate::shot::Renderer;

/// The frames of one clip, which every direction shares.
pub struct ClipSamples {
    /// The clip's name in the atlas.
    pub name: String,
    pub clip: Option<usize>,
    pub times: Vec<f64>,
    /// The frame rate. It plays the frames at the clip's own speed, unless both it and their number were given.
    pub fps: f64,
    pub looping: bool,
}

impl ClipSamples {
    pub fn request(&self) -> PoseRequest {
        PoseRequest { clip: self.clip, times: self.times.clone() }
    }
}

/// A clip that the shot asks for, and its name in the atlas.
struct NamedClip {
    name: String,
    selection: ClipSelection,
}

impl NamedClip {
    /// Names a clip as the model does.
    fn with_model_name(model: &dyn Model, selection: ClipSelection) -> Self {
        let name = match selection {
            ClipSelection::RestPose => "rest".to_owned(),
            ClipSelection::Clip(index) => slug(model.clip_names()[index]),
        };
        Self { name, selection }
    }
}

/// Samples each clip that the shot asks for.
pub fn sample(renderer: &Renderer, options: &SheetOptions) -> Vec<ClipSamples> {
    let mut all: Vec<ClipSamples> = Vec::new();
    for NamedClip { name, selection } in requested_clips(renderer) {
        let is_repeat = all.iter().any(|samples| samples.clip == selection.index() && samples.name == name);
        if !is_repeat {
            let name = unique_name(&name, |candidate| all.iter().all(|samples| samples.name != candidate));
            all.push(sample_clip(renderer, options, name, selection.index()));
        }
    }
    all
}

/// Samples one clip. A loop stops one step short of its end, and any other clip ends on its last pose.
fn sample_clip(renderer: &Renderer, options: &SheetOptions, name: String, index: Option<usize>) -> ClipSamples {
    let start_time = renderer.shot.time.unwrap_or(0.0);
    let Some(clip) = index.and_then(|index| renderer.model().clip(index)).filter(|clip| clip.seconds > 0.0) else {
        return ClipSamples {
            name,
            clip: index,
            times: vec![start_time],
            fps: options.fps_or_default(),
            looping: true,
        };
    };
    let closing_frames = usize::from(!clip.looping);
    let default_steps =
        (clip.seconds * options.fps_or_default()).round().clamp(1.0, limits::SPRITES.max as f64) as usize;
    let frames = options.frames.unwrap_or(default_steps + closing_frames);
    let steps = (frames - closing_frames).max(1) as f64;
    let times = (0..frames).map(|frame| clip.seconds * frame as f64 / steps + start_time).collect();
    let fps = options.fps.filter(|_| options.frames.is_some()).unwrap_or(steps / clip.seconds);
    ClipSamples { name, clip: index, times, fps, looping: clip.looping }
}

/// Returns the clips in the shot's list, or the idle clip if the model has none of them.
fn requested_clips(renderer: &Renderer) -> Vec<NamedClip> {
    let model = renderer.model();
    let mut requested = Vec::new();
    for written in renderer.shot.clip.iter().flat_map(|list| list.split(',')).map(str::trim) {
        if let Some(cut) = renderer.composed.cut(written) {
            requested.push(NamedClip::with_model_name(model, ClipSelection::Clip(cut)));
            continue;
        }
        let wanted = renderer.shot.resolve_clip_alias(written);
        let matches = matching_clips(model, written, wanted);
        if matches.is_empty() {
            let message =
                format!("no clip `{wanted}`, so the sheet lacks it; {}", clip_lookup::describe_available(model));
            renderer.warnings.add(WarningKind::Fallback, message);
        }
        requested.extend(matches);
    }
    if requested.is_empty() {
        let idle = NamedClip::with_model_name(model, ClipSelection::idle(model));
        if renderer.shot.clip.is_some() {
            renderer.warnings.add(WarningKind::Fallback, format!("the sheet has `{}` instead", idle.name));
        }
        requested.push(idle);
    }
    requested
}

/// Returns the clips that match `written`, one item of `--clip`. `wanted` is that item with a plan's alias resolved.
///
/// A clip that is asked for by name keeps the name as written, so that models of different games can share names.
fn matching_clips(model: &dyn Model, written: &str, wanted: &str) -> Vec<NamedClip> {
    if clip_lookup::is_glob(wanted) {
        return clip_lookup::matching(model.clip_names(), wanted)
            .into_iter()
            .map(|(index, name)| NamedClip { name: slug(name), selection: ClipSelection::Clip(index) })
            .collect();
    }
    let Some(selection) = clip_lookup::find(model, wanted) else { return Vec::new() };
    if written == clip_lookup::REST_POSE || written.parse::<usize>().is_ok() {
        vec![NamedClip::with_model_name(model, selection)]
    } else {
        vec![NamedClip { name: slug(written), selection }]
    }
}

/// Returns a name in lower case with hyphens between its words: `Attack - 1` becomes `attack-1`.
fn slug(name: &str) -> String {
    let words: Vec<_> = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "clip".to_owned() } else { words.join("-").to_lowercase() }
}
