//! Chooses the clip and the moment that show a model best. The rest pose never does: corpses,
//! scaffolding and upgrades are hidden only by tracks.

use super::document::Document;
use super::model::Figure;
use super::pose::{Playing, Stance};
use crate::scene::Clip;

/// The moments of a clip that are tried, and the clips.
const MOMENTS: u8 = 16;
const CLIPS: usize = 12;

/// Of the sequences whose names hold this word, the one with the fewest other words and the least rarity.
pub fn plainest_named(document: &Document, word: &str) -> Option<usize> {
    let words = |index: usize| {
        document.sequences[index].name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
    };
    let named = (0..document.sequences.len()).filter(|&index| words(index).any(|own| own.eq_ignore_ascii_case(word)));
    named.min_by_key(|&index| (words(index).count(), document.sequences[index].rarity as i64))
}

/// Stand, portrait, birth or the first; but not one in which nothing ever shows.
pub fn idle_clip(figure: &Figure) -> Option<usize> {
    let preferred =
        ["stand", "portrait", "birth"].into_iter().filter_map(|word| plainest_named(&figure.document, word));
    let mut clips = preferred.chain(0..figure.clips.len()).take(CLIPS).peekable();
    let first = *clips.peek()?;
    Some(clips.find(|&clip| figure.showing_time_of(clip).is_some()).unwrap_or(first))
}

/// The start, if the clip loops and something solid shows then; or else when most shows.
pub fn default_time(figure: &Figure, clip: usize) -> Option<f64> {
    let playing = Playing::new(figure, Some(clip));
    let start = Stance::new(playing.clone(), 0.0);
    let Clip { seconds, looping, .. } = figure.clips[clip];
    if looping && start.has_solid_subject() {
        return Some(0.0);
    }
    let times = (0..MOMENTS).map(|step| seconds * f64::from(step) / f64::from(MOMENTS));
    let amounts: Vec<(f64, f32)> = times.map(|time| (time, Stance::new(playing.clone(), time).amount())).collect();
    let most = amounts.iter().map(|moment| moment.1).fold(0.0, f32::max);
    amounts.into_iter().find(|&(_, amount)| amount > 0.0 && amount >= 0.7 * most).map(|(time, _)| time)
}
