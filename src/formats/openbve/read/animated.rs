//! Reads .animated files.

use std::sync::Arc;

use glam::DVec3;

use super::ini::{Entry, Section, sections};
use crate::formats::openbve::damping::Damping;
use crate::formats::openbve::encoding::trim;
use crate::formats::openbve::formula::Formula;
use crate::formats::openbve::loader::{ObjectLoader, include_cycle_message};
use crate::formats::openbve::number::{parse_lenient, parse_strict};
use crate::formats::openbve::part::{Animation, Channel, Function, ObjectPart};
use crate::formats::openbve::source::SourceFile;
use crate::formats::openbve::static_object::StaticObject;
use crate::scene::{Result, limits, memory};

/// Returns the parts of an .animated file, including those of the files that it includes.
pub fn read(loader: &mut ObjectLoader, source: &SourceFile) -> Result<Vec<ObjectPart>> {
    const BYTES_PER_LINE: usize = 512;
    memory::check(BYTES_PER_LINE * source.lines().count(), "the file's objects")?;
    let mut reader = AnimatedReader { loader, source, parts: Vec::new() };
    for section in sections(source) {
        match section.name.as_str() {
            "include" => reader.include_section(&section)?,
            "object" => reader.object_section(&section)?,
            _ => {}
        }
        limits::PARTS.check(reader.parts.len())?;
    }
    Ok(reader.parts)
}

/// The state of reading one .animated file.
struct AnimatedReader<'a> {
    loader: &'a mut ObjectLoader,
    source: &'a SourceFile,
    parts: Vec<ObjectPart>,
}

impl AnimatedReader<'_> {
    fn warn(&self, line: usize, cause: impl Into<String>) {
        self.source.warn(&self.loader.context, line, cause);
    }

    fn include_section(&mut self, section: &Section<'_>) -> Result<()> {
        let source = self.source;
        let offset = section.vector("position").unwrap_or_default();
        for (index, &Entry { line, text: name }) in section.file_names.iter().enumerate() {
            self.loader.count_include(source, line)?;
            let Some(file) = self.loader.find_file(&source.file.folder, &source.candidate_names(name), "object") else {
                if index + 1 < section.file_names.len() {
                    self.warn(line, "as in OpenBVE, the files that are listed after a missing one were left out");
                }
                break;
            };
            if self.loader.is_open(&file) {
                self.warn(line, include_cycle_message(name));
                continue;
            }
            for part in self.loader.load_object(&file)? {
                self.parts.push(ObjectPart { position: part.position + offset, ..part });
            }
            limits::PARTS.check(self.parts.len())?;
        }
        Ok(())
    }

    fn object_section(&mut self, section: &Section<'_>) -> Result<()> {
        for (key, entry) in &section.values {
            if !is_known_key(key) {
                self.warn(entry.line, "this key is unknown, and was ignored");
            }
        }
        let Some(Entry { line, text: names }) = section.get("states") else {
            self.warn(section.line, "this object has no States, and was left out");
            return Ok(());
        };
        let states = names.split(',').map(|name| self.load_state(line, trim(name))).collect::<Result<_>>()?;

        let mut functions = Vec::new();
        for (prefix, channel) in channels(section) {
            if let Some(formula) = self.formula(section, prefix, channel) {
                functions.push(Function { channel, formula });
            }
        }
        let refresh_seconds = section.get("refreshrate").and_then(|entry| parse_lenient(entry.text)).unwrap_or(0.0);
        let animation = (!functions.is_empty()).then(|| Arc::new(Animation { functions, refresh_seconds }));
        self.parts.push(ObjectPart { states, position: section.vector("position").unwrap_or_default(), animation });
        Ok(())
    }

    fn load_state(&mut self, line: usize, name: &str) -> Result<Option<Arc<StaticObject>>> {
        if name.is_empty() {
            return Ok(None);
        }
        match self.loader.find_file(&self.source.file.folder, &self.source.candidate_names(name), "object") {
            Some(file) if file.is_animated() => {
                self.warn(line, format!("a state cannot be animated, so `{name}` shows nothing"));
                Ok(None)
            }
            Some(file) => self.loader.load_static_object(&file),
            None => Ok(None),
        }
    }

    /// Compiles the function whose keys start with `prefix`, and warns of those keys that cannot be used.
    fn formula(&self, section: &Section<'_>, prefix: &str, channel: Channel) -> Option<Formula> {
        let get = |suffix: &str| section.get(&format!("{prefix}{suffix}"));
        if let Some(script) = get("script") {
            self.warn(script.line, "scripts are never run, so this one was ignored");
        }
        if let (Some(damping), Channel::Rotate { damping: None, .. }) = (get("damping"), channel) {
            self.warn(damping.line, "damping needs two numbers above 0, so this one was ignored");
        }
        let (line, formula) = if let Some(infix) = get("function") {
            (infix.line, Formula::from_infix(infix.text))
        } else {
            let rpn = get("functionrpn")?;
            (rpn.line, Formula::from_rpn(rpn.text))
        };
        formula.map_err(|error| self.warn(line, format!("the function does not parse, and was ignored: {error}"))).ok()
    }
}

fn is_known_key(key: &str) -> bool {
    const SUFFIXES: [&str; 5] = ["functionrpn", "function", "script", "direction", "damping"];
    let Some(prefix) = SUFFIXES.iter().find_map(|suffix| key.strip_suffix(suffix)) else {
        return matches!(key, "states" | "position" | "refreshrate" | "axles" | "textureoverride");
    };
    matches!(prefix, "state" | "trackfollower")
        || matches!(prefix.strip_suffix(['x', 'y', 'z']), Some("translate" | "rotate" | "scale" | "textureshift"))
}

/// Returns the channels that an `[Object]` may drive, in the order of evaluation, each with the prefix of its keys.
fn channels(section: &Section<'_>) -> Vec<(&'static str, Channel)> {
    let direction =
        |prefix: &str, axis: usize| section.vector(&format!("{prefix}direction")).unwrap_or(DVec3::AXES[axis]);
    let mut channels = Vec::new();
    // A timetable replaces the state function.
    if !section.get("textureoverride").is_some_and(|entry| entry.text.eq_ignore_ascii_case("timetable")) {
        channels.push(("state", Channel::State));
    }
    for (axis, prefix) in ["translatex", "translatey", "translatez"].into_iter().enumerate() {
        channels.push((prefix, Channel::Translate { direction: direction(prefix, axis) }));
    }
    channels.push(("trackfollower", Channel::Translate { direction: DVec3::Z }));
    for (axis, prefix) in ["rotatex", "rotatey", "rotatez"].into_iter().enumerate() {
        let damping = section.get(&format!("{prefix}damping")).and_then(|entry| parse_damping(entry.text));
        channels.push((prefix, Channel::Rotate { axis: direction(prefix, axis).normalize_or_zero(), damping }));
    }
    for (axis, prefix) in ["scalex", "scaley", "scalez"].into_iter().enumerate() {
        channels.push((prefix, Channel::Scale { axis }));
    }
    for (axis, prefix) in ["textureshiftx", "textureshifty"].into_iter().enumerate() {
        channels.push((prefix, Channel::TextureShift { direction: direction(prefix, axis).truncate() }));
    }
    channels
}

fn parse_damping(text: &str) -> Option<Damping> {
    let (frequency, ratio) = text.split_once(',')?;
    let parse_positive = |text| parse_strict(text).filter(|&number| number > 0.0);
    Some(Damping { natural_frequency: parse_positive(frequency)?, ratio: parse_positive(ratio)? })
}
