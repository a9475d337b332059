//! Which clips a sheet has, and the times of their frames.

use super::Sampling;
use crate::scene::{Clip, PoseRequest, WarningKind};
use crate::shot::Renderer;

/// One clip, for all directions.
pub struct Take {
    pub name: String,
    pub clip: Option<usize>,
    pub times: Vec<f64>,
    pub fps: f64,
    pub looping: bool,
}

impl Take {
    pub fn request(&self) -> PoseRequest {
        PoseRequest { clip: self.clip, times: self.times.clone() }
    }
}

/// In lower case, with a hyphen for whatever is no letter or digit: `Attack - 1` is `attack-1`.
fn plain(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    Some(Vec::from_iter(words).join("-").to_lowercase()).filter(|name| !name.is_empty()).unwrap_or("clip".to_owned())
}

/// A clip keeps the name that it was asked for by, so that models of different games share their names.
fn chosen(subject: &Renderer) -> Vec<(String, Option<usize>)> {
    let names = subject.model.clip_names();
    let by_own_name = |clip: Option<usize>| (clip.map_or("rest".to_owned(), |clip| plain(names[clip])), clip);
    let mut chosen = Vec::new();
    for wanted in subject.shot.clip.iter().flat_map(|list| list.split(',')).map(str::trim) {
        let own = subject.shot.clip_names.get(wanted).map_or(wanted, String::as_str);
        let glob =
            globset::GlobBuilder::new(own).case_insensitive(true).build().ok().filter(|_| own.contains(['*', '?']));
        let found: Vec<_> = match glob.map(|glob| glob.compile_matcher()) {
            Some(glob) => {
                (0..names.len()).filter(|&clip| glob.is_match(names[clip])).map(Some).map(by_own_name).collect()
            }
            None if wanted == "none" || wanted.parse::<usize>().is_ok() => {
                Vec::from_iter(subject.clip_named(own).map(by_own_name))
            }
            None => Vec::from_iter(subject.clip_named(own).map(|clip| (plain(wanted), clip))),
        };
        if found.is_empty() {
            subject.warnings.add(
                WarningKind::Fallback,
                format!("no clip `{own}`, so the sheet lacks it; {}", subject.known_clips()),
            );
        }
        chosen.extend(found);
    }
    if chosen.is_empty() {
        chosen.push(by_own_name(subject.model.idle_clip()));
        if subject.shot.clip.is_some() {
            subject.warnings.add(WarningKind::Fallback, format!("the sheet has `{}` instead", chosen[0].0));
        }
    }
    chosen
}

pub fn takes(subject: &Renderer, sampling: &Sampling) -> Vec<Take> {
    let mut takes: Vec<Take> = Vec::new();
    for (name, clip) in chosen(subject) {
        if takes.iter().any(|take| take.clip == clip && take.name == name) {
            continue;
        }
        let mut names = (1..).map(|number| if number == 1 { name.clone() } else { format!("{name}~{number}") });
        let name = names.find(|name| takes.iter().all(|take| take.name != *name)).unwrap_or_default();
        let own = clip.and_then(|clip| subject.model.clip(clip)).filter(|own| own.seconds > 0.0);
        let (times, fps) = own.as_ref().map_or((vec![0.0], sampling.fps), |own| times(own, sampling));
        let times = times.into_iter().map(|time| time + subject.shot.time.unwrap_or(0.0)).collect();
        takes.push(Take { name, clip, times, fps, looping: own.is_none_or(|own| own.looping) });
    }
    takes
}

/// A loop stops one step short, and a one-shot ends on its last pose. The rate is that at which they keep the clip's speed.
fn times(clip: &Clip, sampling: &Sampling) -> (Vec<f64>, f64) {
    let last = usize::from(!clip.looping);
    let most = crate::scene::limits::SPRITES.max as f64;
    let frames = sampling.frames.unwrap_or((clip.seconds * sampling.fps).round().clamp(1.0, most) as usize + last);
    let steps = (frames - last).max(1) as f64;
    ((0..frames).map(|frame| clip.seconds * frame as f64 / steps).collect(), steps / clip.seconds)
}
