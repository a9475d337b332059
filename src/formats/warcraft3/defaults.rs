//! Chooses the default clip and time.
//!
//! The rest pose is never a good default, because corpses, scaffolding and upgrades are hidden only by tracks.

use super::document::Document;
use super::model::MdxModel;
use super::pose::{MdxPose, Playback};
use crate::scene::Clip;

/// The most clips to search for one that shows something. If none of them does, the first is used.
const MAX_CLIPS_TRIED: usize = 12;
/// The number of evenly spaced times at which a clip is sampled.
const SAMPLES_PER_CLIP: u8 = 16;
/// The fraction of a clip's greatest visible area that its default time must show.
const MIN_AREA_FRACTION: f32 = 0.7;

/// Finds the sequence whose name has this word, preferring the fewest other words and then the lowest rarity.
pub fn find_sequence(document: &Document, wanted: &str) -> Option<usize> {
    let sequences = &document.sequences;
    let words =
        |index: usize| sequences[index].name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    (0..sequences.len())
        .filter(|&index| words(index).any(|word| word.eq_ignore_ascii_case(wanted)))
        .min_by_key(|&index| (words(index).count(), sequences[index].rarity as i64))
}

/// Returns Stand, Portrait, Birth or else the first clip, skipping clips in which nothing is ever visible.
pub fn idle_clip(model: &MdxModel) -> Option<usize> {
    let preferred = ["stand", "portrait", "birth"].into_iter().filter_map(|word| find_sequence(&model.document, word));
    let mut clips = preferred.chain(0..model.clips.len()).take(MAX_CLIPS_TRIED).peekable();
    let first = *clips.peek()?;
    Some(clips.find(|&clip| model.best_time(clip).is_some()).unwrap_or(first))
}

/// Returns the time in seconds that shows a clip best, or `None` if nothing is ever visible in it.
///
/// That is the start, if the clip loops and has a solid mesh then. Otherwise it is the first time at which nearly
/// the greatest area is visible.
pub fn best_time(model: &MdxModel, clip: usize) -> Option<f64> {
    let playback = Playback::new(model, Some(clip));
    let Clip { seconds, looping, .. } = model.clips[clip];
    if looping && MdxPose::new(playback.clone(), 0.0).has_solid_mesh() {
        return Some(0.0);
    }
    let times: Vec<f64> =
        (0..SAMPLES_PER_CLIP).map(|step| seconds * f64::from(step) / f64::from(SAMPLES_PER_CLIP)).collect();
    let areas: Vec<f32> = times.iter().map(|&time| MdxPose::new(playback.clone(), time).visible_area()).collect();
    let max_area = areas.iter().copied().fold(0.0, f32::max);
    let best = areas.iter().position(|&area| area > 0.0 && area >= MIN_AREA_FRACTION * max_area)?;
    Some(times[best])
}
