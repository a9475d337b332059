//! Clips that are made of others: `[NAME=]CLIP[@FROM..TO][+CLIP...]`.

use std::collections::BTreeMap;

use super::clip_lookup::{self, ClipSelection};
use crate::scene::{Clip, Error, Model, PoseRequest, Result, WarningKind, Warnings, limits};

/// A clip that is made of stretches of a model's own clips.
#[derive(Clone, Debug)]
pub struct Cut {
    pub clip: Clip,
    /// There is at least one.
    stretches: Vec<Stretch>,
}

#[derive(Clone, Copy, Debug)]
struct Stretch {
    /// The model's own clip, or `None` for the rest pose.
    source: Option<usize>,
    /// The start in that clip, in seconds.
    from: f64,
    seconds: f64,
    looping: bool,
    is_whole_clip: bool,
}

/// Looks up the clips of one model.
struct Cutter<'a> {
    model: &'a dyn Model,
    /// The text that each of a plan's clip names stands for.
    aliases: &'a BTreeMap<String, String>,
    warnings: &'a Warnings,
}

impl Cut {
    /// Makes the clip that a text, or the alias of that name, describes.
    ///
    /// Returns `None` if it is just the name of one of the model's clips, or if the model lacks a clip that it needs.
    pub fn parse(
        model: &dyn Model,
        written: &str,
        aliases: &BTreeMap<String, String>,
        warnings: &Warnings,
    ) -> Result<Option<Self>> {
        let alias = aliases.get(written);
        let text = alias.map_or(written, String::as_str);
        if !text.contains(['=', '@', '+']) || clip_lookup::find(model, text).is_some() {
            return Ok(None);
        }
        let (name, chain) = text.split_once('=').unwrap_or((text, text));
        let stretches = Cutter { model, aliases, warnings }.chain(chain, &Vec::from_iter(alias.map(|_| written)));
        let Some(stretches) = stretches.map_err(|error| error.context(format!("the clip `{text}`")))? else {
            return Ok(None);
        };
        let clip = Clip {
            name: if alias.is_some() { written } else { name.trim() }.to_owned(),
            seconds: to_nanosecond(stretches.iter().map(|stretch| stretch.seconds).sum()),
            looping: stretches.iter().all(|stretch| stretch.looping),
        };
        Ok(Some(Self { clip, stretches }))
    }

    /// Makes a loop in which the model stands at rest.
    pub(super) fn rest_pose(name: &str, seconds: f64) -> Self {
        let stretch = Stretch { source: None, from: 0.0, seconds, looping: true, is_whole_clip: false };
        Self { clip: Clip { name: name.to_owned(), seconds, looping: true }, stretches: vec![stretch] }
    }

    /// Returns the model's own clip, if this is only another name for it.
    pub fn renamed_clip(&self) -> Option<usize> {
        match self.stretches[..] {
            [Stretch { source, is_whole_clip: true, .. }] => source,
            _ => None,
        }
    }

    /// Returns the requests for the model's own clips that give the poses at some times of this one, in order.
    pub fn requests(&self, times: Vec<f64>) -> Vec<PoseRequest> {
        if let Some(clip) = self.renamed_clip() {
            return vec![PoseRequest { clip: Some(clip), times }];
        }
        let mut requests: Vec<PoseRequest> = Vec::new();
        for time in times {
            let (stretch, time) = self.locate(self.clip.local_time(time));
            match requests.last_mut() {
                Some(request) if request.clip == stretch.source => request.times.push(time),
                _ => requests.push(PoseRequest { clip: stretch.source, times: vec![time] }),
            }
        }
        requests
    }

    /// Returns the stretch that plays at a time, and the time in its source. At a joint, the later one plays.
    fn locate(&self, mut time: f64) -> (Stretch, f64) {
        let mut playing = self.stretches[0];
        for &next in &self.stretches[1..] {
            if to_nanosecond(time - playing.seconds) < 0.0 {
                break;
            }
            time -= playing.seconds;
            playing = next;
        }
        (playing, to_nanosecond(playing.from + time.clamp(0.0, playing.seconds)))
    }
}

impl Cutter<'_> {
    /// Parses clips in a row. Within the text of an alias, which `expanding` lists, its name is the model's own.
    fn chain(&self, text: &str, expanding: &[&str]) -> Result<Option<Vec<Stretch>>> {
        limits::CHAINED_CLIPS.check(expanding.len())?;
        let alias_of = |name: &str| self.aliases.get(name.trim()).filter(|_| !expanding.contains(&name.trim()));
        let mut stretches = Vec::new();
        for item in text.split('+').map(str::trim) {
            if let Some((name, _)) = item.split_once('@')
                && alias_of(name).is_some_and(|alias| alias.contains(['@', '+']))
            {
                return Err(Error::invalid_option(format!("`{name}` is cut already, so cut the model's own clip")));
            }
            let found = match alias_of(item) {
                Some(alias) => self.chain(alias, &[expanding, &[item]].concat())?,
                None => self.stretch(item)?.map(|stretch| vec![stretch]),
            };
            let Some(found) = found else { return Ok(None) };
            stretches.extend(found);
            limits::CHAINED_CLIPS.check(stretches.len())?;
        }
        Ok(Some(stretches))
    }

    fn stretch(&self, text: &str) -> Result<Option<Stretch>> {
        if text.is_empty() {
            return Err(Error::invalid_option("expected a clip on each side of `+`, and after `=`"));
        }
        if let Some(whole) = self.find(text) {
            return Ok(Some(whole));
        }
        let Some((name, range)) = text.rsplit_once('@') else { return Ok(None) };
        let syntax = || Error::invalid_option("expected FROM..TO after `@`, as in @0.5..2 or @235f..259f");
        let (from, to) = range.split_once("..").ok_or_else(syntax)?;
        let whole = match name.trim() {
            "" => self.model.idle_clip().map(|clip| self.whole(ClipSelection::Clip(clip))),
            name => self.find(name),
        };
        let Some(whole) = whole else { return Ok(None) };
        let from = self.time(from, whole.source, 0.0).ok_or_else(syntax)?;
        let to = self.time(to, whole.source, whole.seconds).ok_or_else(syntax)?;
        if !(0.0..=to_nanosecond(whole.seconds)).contains(&from) {
            return Err(Error::invalid_option(format!("it starts outside its clip, {}", self.describe(whole))));
        }
        if to < from {
            return Err(Error::invalid_option("it ends before it starts"));
        }
        if to > to_nanosecond(whole.seconds) {
            let message = format!("`{text}` was cut short at the end of its clip, {}", self.describe(whole));
            self.warnings.add(WarningKind::Fallback, message);
        }
        Ok(Some(Stretch {
            from,
            seconds: to_nanosecond(to.min(whole.seconds) - from).max(0.0),
            is_whole_clip: false,
            ..whole
        }))
    }

    /// Finds a whole clip by the model's name for it, or by an alias of that name.
    fn find(&self, name: &str) -> Option<Stretch> {
        let by_alias = self.aliases.get(name).and_then(|alias| clip_lookup::find(self.model, alias));
        by_alias.or_else(|| clip_lookup::find(self.model, name)).map(|selection| self.whole(selection))
    }

    fn whole(&self, selection: ClipSelection) -> Stretch {
        let source = selection.index();
        let clip = source.and_then(|index| self.model.clip(index));
        let seconds = clip.as_ref().map_or(0.0, |clip| clip.seconds);
        Stretch { source, from: 0.0, seconds, looping: clip.is_none_or(|clip| clip.looping), is_whole_clip: true }
    }

    /// Parses seconds, or with `f` one of the file's own frames. Nothing stands for `default`.
    fn time(&self, text: &str, clip: Option<usize>, default: f64) -> Option<f64> {
        let text = text.trim().to_lowercase();
        let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        match text.strip_suffix('f') {
            Some(frame) => {
                let numbering = self.model.frame_numbering(clip?)?;
                Some(to_nanosecond((number(frame)? - numbering.first) / numbering.per_second))
            }
            None if text.is_empty() => Some(to_nanosecond(default)),
            None => number(text.strip_suffix('s').unwrap_or(&text)),
        }
    }

    /// Says which times and frames a clip has.
    fn describe(&self, whole: Stretch) -> String {
        let frames = whole.source.and_then(|clip| self.model.frame_numbering(clip)).map(|numbering| {
            let last = (numbering.first + whole.seconds * numbering.per_second).round();
            format!(", or {}f..{last}f", numbering.first)
        });
        format!("which has 0..{:.3}{}", whole.seconds, frames.unwrap_or_default())
    }
}

/// Rounds a time, so that a sum such as 0.1 + 0.2 gives the same pose as the time that it stands for.
fn to_nanosecond(seconds: f64) -> f64 {
    (seconds * 1e9).round() / 1e9
}
