//! Reads `.animated` files.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use super::damping::Damping;
use super::formula::Formula;
use super::library::{Library, is_animated};
use super::number::{lenient, strict};
use super::part::{Effect, Motion, Part};
use super::source::{Source, trimmed};
use crate::scene::{Result, limits};

#[derive(Default)]
struct Section<'t> {
    name: String,
    line: usize,
    /// With their lines. The first of two wins.
    keys: BTreeMap<String, (usize, &'t str)>,
    files: Vec<(usize, &'t str)>,
}

fn folded(name: &str) -> String {
    name.chars().filter(|letter| !letter.is_whitespace()).collect::<String>().to_ascii_lowercase()
}

fn is_known(key: &str) -> bool {
    let endings = ["functionrpn", "function", "script", "direction", "damping"];
    let Some(effect) = endings.iter().find_map(|ending| key.strip_suffix(ending)) else {
        return matches!(key, "states" | "position" | "refreshrate" | "axles" | "textureoverride");
    };
    matches!(effect, "state" | "trackfollower")
        || matches!(effect.strip_suffix(['x', 'y', 'z']), Some("translate" | "rotate" | "scale" | "textureshift"))
}

fn sections(source: &Source) -> Vec<Section<'_>> {
    let mut sections = vec![Section::default()];
    for (line, text) in source.lines().map(|(line, text)| (line, trimmed(text.split(';').next().unwrap_or_default()))) {
        match (
            text.strip_prefix('[').and_then(|name| name.strip_suffix(']')),
            sections.last_mut(),
            text.split_once('='),
        ) {
            (Some(name), ..) => sections.push(Section { name: folded(name), line, ..Section::default() }),
            (_, Some(section), Some((key, value))) => {
                _ = section.keys.entry(folded(key)).or_insert((line, trimmed(value)))
            }
            (_, Some(section), None) if !text.is_empty() => section.files.push((line, text)),
            _ => {}
        }
    }
    sections
}

pub fn read(library: &mut Library, source: &Source) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for section in sections(source) {
        match &*section.name {
            "include" => section.include(library, source, &mut parts)?,
            "object" => parts.extend(section.object(library, source)?),
            _ => {}
        }
        limits::PARTS.check(parts.len())?;
    }
    Ok(parts)
}

impl Section<'_> {
    fn vector(&self, key: &str) -> Option<DVec3> {
        let mut fields = self.keys.get(key)?.1.split(',');
        Some(DVec3::from([(); 3].map(|()| fields.next().and_then(lenient).unwrap_or(0.0))))
    }

    fn include(&self, library: &mut Library, source: &Source, parts: &mut Vec<Part>) -> Result<()> {
        let offset = self.vector("position").unwrap_or_default();
        for (number, &(line, name)) in self.files.iter().enumerate() {
            library.count_include(source, line)?;
            let Some(file) = library.find(&source.file.folder, &source.spellings(name), "object") else {
                if number + 1 < self.files.len() {
                    source.warn(
                        &library.context,
                        line,
                        "as in OpenBVE, the files that are listed after a missing one were left out",
                    );
                }
                break;
            };
            if library.is_open(&file) {
                source.warn(
                    &library.context,
                    line,
                    format!("the includes form a cycle: `{name}` is being read already, and was left out"),
                );
                continue;
            }
            parts.extend(
                library.object(&file)?.into_iter().map(|part| Part { position: part.position + offset, ..part }),
            );
            limits::PARTS.check(parts.len())?;
        }
        Ok(())
    }

    fn object(&self, library: &mut Library, source: &Source) -> Result<Option<Part>> {
        for (_, &(line, _)) in self.keys.iter().filter(|(key, _)| !is_known(key)) {
            source.warn(&library.context, line, "this key is unknown, and was passed over");
        }
        let Some(&(line, names)) = self.keys.get("states") else {
            source.warn(&library.context, self.line, "this object has no States, and was left out");
            return Ok(None);
        };
        let mut states = Vec::new();
        for name in names.split(',').map(trimmed) {
            let folder = &source.file.folder;
            let spellings = source.spellings(name);
            let file = (!name.is_empty()).then(|| library.find(folder, &spellings, "object")).flatten();
            if file.as_ref().is_some_and(is_animated) {
                source.warn(&library.context, line, format!("a state cannot be animated, so `{name}` shows nothing"));
            }
            states.push(file.filter(|file| !is_animated(file)).map(|file| library.still(&file)).transpose()?.flatten());
        }
        let functions = self.functions(library, source);
        let refresh_seconds = self.keys.get("refreshrate").and_then(|(_, text)| lenient(text)).unwrap_or(0.0);
        let motion = (!functions.is_empty()).then(|| Arc::new(Motion { functions, refresh_seconds }));
        Ok(Some(Part { states, position: self.vector("position").unwrap_or_default(), motion }))
    }

    fn functions(&self, library: &Library, source: &Source) -> Vec<(Effect, Formula)> {
        let axes = |name: &'static str, count: usize| {
            (0..count).map(move |axis| (format!("{name}{}", ["x", "y", "z"][axis]), axis))
        };
        let direction = |key: &str, axis: usize| self.vector(&format!("{key}direction")).unwrap_or(DVec3::AXES[axis]);
        // A timetable takes the place of the state function.
        let shows_timetable =
            self.keys.get("textureoverride").is_some_and(|(_, word)| word.eq_ignore_ascii_case("timetable"));
        let mut effects = Vec::from_iter((!shows_timetable).then(|| (Effect::State, "state".to_owned())));
        effects.extend(axes("translate", 3).map(|(key, axis)| (Effect::Translate(direction(&key, axis)), key)));
        effects.push((Effect::Translate(DVec3::Z), "trackfollower".to_owned()));
        effects.extend(
            axes("rotate", 3).map(|(key, axis)| {
                (Effect::Rotate(direction(&key, axis).normalize_or_zero(), self.damping(&key)), key)
            }),
        );
        effects.extend(axes("scale", 3).map(|(key, axis)| (Effect::Scale(axis), key)));
        effects.extend(axes("textureshift", 2).map(|(key, axis)| (Effect::ShiftTexture(direction(&key, axis)), key)));

        let compile = |(effect, key): (Effect, String)| {
            let given = |ending: &str| self.keys.get(&format!("{key}{ending}")).copied();
            if let Some((line, _)) = given("script") {
                source.warn(&library.context, line, "scripts are never run, so this one counts as absent");
            }
            if let Some((line, _)) = given("damping").filter(|_| matches!(effect, Effect::Rotate(_, None))) {
                source.warn(&library.context, line, "damping needs two numbers above 0, so this one counts as absent");
            }
            let infix = given("function").map(|(line, text)| (line, Formula::infix(text)));
            let (line, formula) =
                infix.or_else(|| given("functionrpn").map(|(line, text)| (line, Formula::rpn(text))))?;
            let warn = |error| {
                source.warn(
                    &library.context,
                    line,
                    format!("the function does not parse, and counts as absent: {error}"),
                )
            };
            Some((effect, formula.map_err(warn).ok()?))
        };
        effects.into_iter().filter_map(compile).collect()
    }

    fn damping(&self, key: &str) -> Option<Damping> {
        let (frequency, ratio) = self.keys.get(&format!("{key}damping"))?.1.split_once(',')?;
        let positive = |text| strict(text).filter(|&number| number > 0.0);
        Some(Damping { frequency: positive(frequency)?, ratio: positive(ratio)? })
    }
}
