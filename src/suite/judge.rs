//! Says, rule by rule, whether an engine's screenshots are nearer to the pictures with the rule or without.
//!
//! One missing rule can spoil the scenes of others: an engine that mirrors models does so in all of them. So once a rule
//! is found to be off, the other scenes are drawn again without it, and judged against those pictures.
//!
//! Engines light models differently, so our pictures are first made as bright as the engine's are on the whole.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::measure::{Meter, median};
use super::scene::{self, FORMAT_VERSION, Index, Scene, options_from_flags};
use crate::api::Loader;
use crate::assets::ImageSequence;
use crate::check::pictures_in;
use crate::common::resample::downscale;
use crate::explain::compare::uniform_corners;
use crate::farm::in_parallel;
use crate::scene::{Error, Frame, Result, Rgba, Size, over};
use crate::shot::options::table::SIZE;
use crate::shot::parse;

/// The result of `suite judge`.
#[derive(Serialize)]
pub struct Judgements {
    version: u32,
    pub rules: Vec<Judgement>,
    /// The pictures that are named after no rule.
    pub ignored: Vec<String>,
}

/// What a screenshot shows of one rule.
#[derive(Clone, Debug, Serialize)]
pub struct Judgement {
    pub id: String,
    pub result: RuleResult,
    /// The screenshot's path.
    pub picture: Option<String>,
    /// Its mean distance from each picture, in levels, over the pixels in which the two differ.
    pub distance_to_on: Option<f64>,
    pub distance_to_off: Option<f64>,
    /// What a renderer does that lacks the rule.
    pub naive: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleResult {
    On,
    Off,
    /// The screenshot is not clearly nearer to either picture.
    Neither,
    /// The rule makes no difference while another one is off.
    Hidden,
    /// There is no screenshot.
    Missing,
}

/// A scene and the engine's picture of it.
struct Entry<'a> {
    scene: &'a Scene,
    file: PathBuf,
    screenshot: Frame,
}

struct Judge<'a> {
    suite: &'a Path,
    meter: Meter,
    loader: Loader,
    entries: Vec<Entry<'a>>,
    /// How many times brighter than ours the engine's models are.
    brightness: f32,
}

/// Judges the screenshots below a folder, each of which is named after its rule.
pub fn judge(suite: &Path, screenshots: &Path) -> Result<Judgements> {
    let index = Index::read(suite)?;
    let background = parse::colour(&index.background).map_err(|error| error.in_file(suite))?;
    let files = find_screenshots(&index, screenshots)?;
    let pictures = pictures_in(screenshots).into_iter().map(|name| screenshots.join(name));
    let strays = pictures.filter(|picture| files.iter().all(|(_, file)| file != picture));
    let ignored = strays.map(|picture| picture.display().to_string()).collect();
    let read = |(scene, file): &(&Scene, PathBuf)| read_screenshot(file, suite, scene, background);
    let frames = in_parallel(&files, read).into_iter().collect::<Result<Vec<_>>>()?;
    let entries = files.into_iter().zip(frames).map(|((scene, file), screenshot)| Entry { scene, file, screenshot });
    let mut judge = Judge {
        suite,
        meter: Meter { background },
        loader: Loader::new(),
        entries: entries.collect(),
        brightness: 1.0,
    };
    judge.brightness = judge.measure_brightness()?;

    let rules_off = judge.find_rules_off()?;
    let judged = in_parallel(&judge.entries, |entry| judge.judge(entry, &rules_off));
    let mut judged = judged.into_iter().collect::<Result<Vec<_>>>()?.into_iter().peekable();
    let judgement_of =
        |scene: &Scene| judged.next_if(|next| next.id == scene.id).unwrap_or_else(|| Judgement::missing(scene));
    Ok(Judgements { version: FORMAT_VERSION, rules: index.rules.iter().map(judgement_of).collect(), ignored })
}

/// Pairs scenes with the files that are named after them, in any letter case, subfolder and picture format.
fn find_screenshots<'a>(index: &'a Index, folder: &Path) -> Result<Vec<(&'a Scene, PathBuf)>> {
    std::fs::read_dir(folder).map_err(|error| Error::io("read", folder, error))?;
    let mut by_stem = BTreeMap::<_, Vec<_>>::new();
    for file in pictures_in(folder).into_iter().map(|name| folder.join(name)) {
        by_stem.entry(file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()).or_default().push(file);
    }
    let mut found = Vec::new();
    for scene in &index.rules {
        match by_stem.get(&scene.id).map(Vec::as_slice) {
            Some([only]) => found.push((scene, only.clone())),
            Some([first, second, ..]) => {
                let message = format!("{} and {} are both named after {}", first.display(), second.display(), scene.id);
                return Err(Error::invalid_option(message));
            }
            _ => {}
        }
    }
    if found.is_empty() {
        let example = index.rules.first().map(|scene| format!(", such as {}.png", scene.id)).unwrap_or_default();
        return Err(Error::not_found(format!("no picture here is named after a rule{example}")).in_file(folder));
    }
    Ok(found)
}

/// Reads a screenshot, gives it the suite's background, and scales it down if it is larger than the scene's pictures.
fn read_screenshot(file: &Path, suite: &Path, scene: &Scene, background: Rgba) -> Result<Frame> {
    let mut frame = read_frame(file)?.map_pixels(|pixel| over(pixel, background));
    if let Some(theirs) = uniform_corners(&frame)
        && uniform_corners(&read_frame(&suite.join(&scene.on))?) == Some(background)
    {
        frame = frame.map_pixels(|pixel| if pixel == theirs { background } else { pixel });
    }
    let size = Size::new(scene.size[0], scene.size[1])?;
    // A game's own picture is cropped to the model, so its size depends on the rules.
    if frame.size == size || !options_from_flags(&scene.shot.args)?.has(SIZE.info.name) {
        return Ok(frame);
    }
    if frame.size.width() > size.width() && frame.size.width() * size.height() == frame.size.height() * size.width() {
        return Ok(downscale(&frame, size));
    }
    Err(Error::invalid_option(format!("the screenshot is {}, but its scene is {size}", frame.size)).in_file(file))
}

fn read_frame(file: &Path) -> Result<Frame> {
    Ok(ImageSequence::read(file)?.frames.swap_remove(0))
}

impl<'a> Judge<'a> {
    /// Returns the median brightness of the scenes, so that those of rules about light do not sway it.
    fn measure_brightness(&self) -> Result<f32> {
        /// Pictures that are darker than this are black, and would match any that are made as dark.
        const MIN_BRIGHTNESS: f32 = 0.2;
        let of_entry =
            |entry: &Entry<'_>| Ok(self.meter.brightness(&entry.screenshot, &self.read_pictures(entry.scene)?));
        let by_scene = in_parallel(&self.entries, of_entry).into_iter().collect::<Result<Vec<_>>>()?;
        Ok(median(by_scene.into_iter().flatten().collect())
            .filter(|&brightness| brightness > MIN_BRIGHTNESS)
            .unwrap_or(1.0))
    }

    /// Returns the suite's pictures of a scene, with its rule and without.
    fn read_pictures(&self, Scene { on, off, .. }: &Scene) -> Result<[Frame; 2]> {
        let read = |name: &str| Ok(self.meter.brightened(read_frame(&self.suite.join(name))?, self.brightness));
        Ok([read(on)?, read(off)?])
    }

    /// Returns the fewest rules that account for the screenshots that look as if their rule were off.
    fn find_rules_off(&self) -> Result<Vec<&'a str>> {
        let weigh = |entry: &'_ Entry<'a>| -> Result<Option<i64>> {
            let is_off = self.judge(entry, &[])?.result == RuleResult::Off;
            is_off.then(|| self.gain_without(&entry.scene.id)).transpose()
        };
        let gains = in_parallel(&self.entries, weigh).into_iter().collect::<Result<Vec<_>>>()?;
        let mut candidates = Vec::from_iter(self.entries.iter().zip(gains).filter(|&(_, gain)| gain > Some(0)));
        candidates.sort_by_key(|&(_, gain)| std::cmp::Reverse(gain));
        let mut rules_off = Vec::new();
        for (entry, _) in candidates {
            if self.judge(entry, &rules_off)?.result == RuleResult::Off {
                rules_off.push(&*entry.scene.id);
            }
        }
        Ok(rules_off)
    }

    /// Returns how much nearer to the screenshots all the scenes of a rule's format come without it.
    fn gain_without(&self, id: &str) -> Result<i64> {
        let mut gain = 0;
        for entry in self.entries.iter().filter(|entry| format_of(&entry.scene.id) == format_of(id)) {
            gain += self.meter.total_distance(&entry.screenshot, &self.read_pictures(entry.scene)?[0]) as i64;
            gain -= self.meter.total_distance(&entry.screenshot, &self.draw(entry.scene, &[id])?) as i64;
        }
        Ok(gain)
    }

    fn draw(&self, scene: &Scene, rules_off: &[&str]) -> Result<Frame> {
        let options = options_from_flags(&scene.shot.args)?;
        let drawn = scene::draw(&self.loader, self.suite, &self.suite.join(&scene.model), &options, rules_off)?;
        Ok(self.meter.brightened(drawn.frame, self.brightness))
    }

    /// Judges one screenshot, given that the engine lacks these rules.
    fn judge(&self, Entry { scene, file, screenshot }: &Entry<'_>, rules_off: &[&str]) -> Result<Judgement> {
        let is_other = |id: &&str| *id != scene.id && format_of(id) == format_of(&scene.id);
        let others = Vec::from_iter(rules_off.iter().copied().filter(is_other));
        let mut pictures = self.read_pictures(scene)?;
        if !others.is_empty() {
            let redrawn = [self.draw(scene, &others)?, self.draw(scene, &[&others[..], &[&scene.id]].concat())?];
            let distance =
                |pair: &[Frame; 2]| pair.iter().map(|picture| self.meter.total_distance(screenshot, picture)).min();
            // The engine may lack those rules only in part.
            if distance(&redrawn) <= distance(&pictures) {
                pictures = redrawn;
            }
        }
        let distances = self.meter.distances(screenshot, &pictures);
        let result = match distances {
            Some(distances) if self.meter.shows_scene(screenshot, &pictures) => nearer(distances),
            Some(_) => RuleResult::Neither,
            None if rules_off.contains(&&*scene.id) => RuleResult::Off,
            None => RuleResult::Hidden,
        };
        let [distance_to_on, distance_to_off] = [0, 1].map(|side| Some((distances?[side] * 10.0).round() / 10.0));
        let picture = Some(file.display().to_string());
        Ok(Judgement { result, picture, distance_to_on, distance_to_off, ..Judgement::missing(scene) })
    }
}

impl Judgement {
    fn missing(Scene { id, naive, .. }: &Scene) -> Self {
        let result = RuleResult::Missing;
        Self {
            id: id.clone(),
            result,
            picture: None,
            distance_to_on: None,
            distance_to_off: None,
            naive: naive.clone(),
        }
    }
}

fn format_of(rule: &str) -> Option<&str> {
    rule.split('.').next()
}

fn nearer([to_on, to_off]: [f64; 2]) -> RuleResult {
    /// One distance must be this many times the other.
    const CLEARLY: f64 = 2.0;
    if CLEARLY * to_on < to_off {
        RuleResult::On
    } else if CLEARLY * to_off < to_on {
        RuleResult::Off
    } else {
        RuleResult::Neither
    }
}
