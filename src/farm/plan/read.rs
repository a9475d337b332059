//! The keys of a plan file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::node::{Node, with_document};
use super::{JobEntry, ModelEntry, Plan, Tolerance};
use crate::assets::journal::digest;
use crate::assets::{read_file, text};
use crate::common::spelling::choose;
use crate::farm::Kind;
use crate::farm::paths::{self, Glob};
use crate::farm::sheet::{PaletteSource, SHEET_OPTIONS, Sheet};
use crate::formats;
use crate::scene::{Error, Location, Result};
use crate::shot::{Motion, OPTIONS, OptionLayer, ShotOption, Takes, option_named, parse};

const VERSION: &str = "1";
const TOP_KEYS: [&str; 6] = ["version", "out", "golden", "defaults", "job", "model"];
const JOB_KEYS: [&str; 5] = ["name", "kind", "inputs", "exclude", "base"];
const MODEL_KEYS: [&str; 3] = ["match", "height", "clips"];

/// What both `[defaults]` and a job may hold besides shot options.
fn output_keys() -> Vec<&'static str> {
    ["image-format", "tolerance", "no-spin"].into_iter().chain(SHEET_OPTIONS.iter().map(|option| option.name)).collect()
}

pub fn read(file: &Path) -> Result<Plan> {
    let reader = Reader { home: file.parent().unwrap_or(Path::new("")) };
    let text = text::decode(&read_file(file)?);
    Ok(Plan { digest: digest(&text), ..with_document(&text, |top| reader.plan(file, &top.entries()?))? })
}

struct Reader<'a> {
    home: &'a Path,
}

/// The values of [`output_keys`].
#[derive(Clone, Default)]
struct Outputs<'a> {
    /// What it may be depends on the job's kind.
    format: Option<Node<'a>>,
    motion: Motion,
    sheet: Sheet,
    tolerance: Tolerance,
}

impl Reader<'_> {
    fn path(&self, written: &str) -> Result<PathBuf> {
        if written == "~" || written.starts_with("~/") {
            return Err(Error::invalid_option("`~` is not expanded: write the path from the plan's folder"));
        }
        Ok(paths::below(self.home, written))
    }

    fn plan(&self, file: &Path, entries: &[Node<'_>]) -> Result<Plan> {
        let find = |key: &str| entries.iter().copied().find(|node| node.key == key);
        // A plan of another version may have other keys, so this comes first.
        if let Some(version) = find("version").filter(|version| version.text().ok().as_deref() != Some(VERSION)) {
            return Err(
                version.blame(Error::invalid_option(format!("this polykiln reads plans of version {VERSION} only")))
            );
        }
        if let Some(stray) = entries.iter().find(|node| !TOP_KEYS.contains(&node.key)) {
            return Err(misplaced(*stray).unwrap_or_else(|| stray.unknown_key(TOP_KEYS)));
        }

        let mut defaults = OptionLayer::default();
        let mut outputs = Outputs::default();
        for node in find("defaults").map_or(Ok(Vec::new()), Node::entries)? {
            if !outputs.read(node)? {
                self.option(node, &output_keys(), &mut defaults)?;
            }
        }
        let mut jobs: Vec<JobEntry> = Vec::new();
        for table in find("job").map(Node::items).unwrap_or_default() {
            let job = self.job(table, outputs.clone())?;
            let folder = |name: &str| PathBuf::from(name.to_lowercase());
            let overlaps = |other: &&JobEntry| {
                folder(&job.name).starts_with(folder(&other.name)) || folder(&other.name).starts_with(folder(&job.name))
            };
            if let Some(other) = jobs.iter().find(overlaps) {
                let cause = format!(
                    "job `{}` would share a folder with the one on line {}; give it another `name`",
                    job.name, other.line
                );
                return Err(Error::invalid_option(cause).at(Location::Line(job.line)));
            }
            jobs.push(job);
        }
        if jobs.is_empty() {
            return Err(Error::invalid_option("the plan has no [[job]]"));
        }
        let models = find("model").map(Node::items).unwrap_or_default().into_iter().map(|table| self.model(table));
        let folder = |key: &str| find(key).map_or_else(|| self.path(key), |node| node.parsed(|text| self.path(text)));
        Ok(Plan {
            file: file.to_owned(),
            digest: String::new(),
            out: folder("out")?,
            golden: folder("golden")?,
            defaults,
            jobs,
            models: models.collect::<Result<_>>()?,
        })
    }

    fn job<'n>(&self, table: Node<'n>, mut outputs: Outputs<'n>) -> Result<JobEntry> {
        let mut name = None;
        let mut kind = "thumb";
        let mut inputs = Vec::new();
        let mut exclude = Vec::new();
        let mut options = OptionLayer::default();
        let mut base = self.home.to_owned();
        for node in table.entries()? {
            match node.key {
                "name" => name = Some(node.parsed(job_name)?),
                "kind" => {
                    kind = node.parsed(|text| {
                        choose("kind", text, &["thumb", "turntable", "sheet"].map(|kind| (kind, kind)))
                    })?
                }
                "inputs" => inputs = node.each(|text| self.path(text))?,
                "base" => base = node.parsed(|text| self.path(text))?,
                "exclude" => exclude = node.each(Glob::new)?,
                _ if outputs.read(node)? => {}
                _ => self.option(node, &[&JOB_KEYS[..], &output_keys()].concat(), &mut options)?,
            }
        }
        if inputs.is_empty() {
            return Err(Error::invalid_option("this [[job]] needs `inputs`").at(Location::Line(table.line())));
        }
        if let Some(PaletteSource::File(file)) = &mut outputs.sheet.palette {
            *file = self.path(&file.to_string_lossy())?;
        }
        let name = name.unwrap_or_else(|| kind.to_owned());
        let kind = match kind {
            "thumb" => Kind::thumb(),
            "turntable" => Kind::turntable(outputs.motion),
            _ => Kind::Sheet(Arc::new(outputs.sheet)),
        };
        let kind = outputs.format.map_or(Ok(kind.clone()), |format| format.parsed(|text| kind.in_format(text)))?;
        let kind = kind.validated().map_err(|error| error.at(Location::Line(table.line())))?;
        Ok(JobEntry {
            line: table.line(),
            name,
            kind,
            inputs,
            exclude,
            base,
            options,
            tolerance: Arc::new(outputs.tolerance),
        })
    }

    fn model(&self, table: Node<'_>) -> Result<ModelEntry> {
        let mut model = ModelEntry {
            line: table.line(),
            globs: Vec::new(),
            options: OptionLayer::default(),
            height: None,
            clip_names: BTreeMap::new(),
        };
        for node in table.entries()? {
            match node.key {
                "match" => model.globs = node.each(Glob::new)?,
                "height" => model.height = Some(node.parsed(parse::positive)?),
                "clips" => {
                    model.clip_names = node
                        .entries()?
                        .into_iter()
                        .map(|clip| Ok((clip.key.to_owned(), clip.text()?)))
                        .collect::<Result<_>>()?
                }
                _ => self.option(node, &MODEL_KEYS, &mut model.options)?,
            }
        }
        if model.globs.is_empty() {
            return Err(Error::invalid_option("this [[model]] needs `match`").at(Location::Line(model.line)));
        }
        Ok(model)
    }

    /// `others` are the keys besides shot options that the table may have.
    fn option(&self, node: Node<'_>, others: &[&'static str], layer: &mut OptionLayer) -> Result<()> {
        let known = || others.iter().copied().chain(OPTIONS.iter().map(|option| option.name));
        let option =
            option_named(node.key).map_err(|_| misplaced(node).unwrap_or_else(|| node.unknown_key(known())))?;
        match option.takes {
            _ if option.name == "set" => {
                node.items().into_iter().try_for_each(|item| self.settings(item, "", option, layer))
            }
            Takes::Path(_) => node.parsed(|text| layer.add_path(option, self.path(text)?)),
            Takes::Paths(_) => node
                .items()
                .into_iter()
                .try_for_each(|item| item.parsed(|text| layer.add_path(option, self.path(text)?))),
            Takes::Texts(_) => {
                node.items().into_iter().try_for_each(|item| item.parsed(|text| layer.add_text(option, text)))
            }
            _ if option.name == "size" => node.parsed(|text| layer.add_text(option, &text.replace(',', "x"))),
            _ => node.parsed(|text| layer.add_text(option, text)),
        }
    }

    /// `"ta.profile" = "ta"`, or the same without quotes, which TOML makes a table in a table, or `"ta.profile=ta"`.
    fn settings(&self, node: Node<'_>, key: &str, option: &'static ShotOption, layer: &mut OptionLayer) -> Result<()> {
        if node.is_table() {
            let joined = |inner: &str| if key.is_empty() { inner.to_owned() } else { format!("{key}.{inner}") };
            return node
                .entries()?
                .into_iter()
                .try_for_each(|inner| self.settings(inner, &joined(inner.key), option, layer));
        }
        let text = node.text()?;
        let (key, value) = if key.is_empty() {
            text.split_once('=').ok_or_else(|| node.expected("a table of settings"))?
        } else {
            (key, &*text)
        };
        let added = formats::setting(key).and_then(|setting| {
            if setting.is_path() {
                layer.add_text(option, &format!("{key}={}", self.path(value)?.display()))
            } else {
                layer.add_text(option, &format!("{key}={value}"))
            }
        });
        added.map_err(|error| error.at(Location::Line(node.line())))
    }
}

/// Says where a key belongs, if it is known but stands in the wrong place.
fn misplaced(node: Node<'_>) -> Option<Error> {
    let advice = match node.key {
        "strict" | "allow" | "quiet" | "report" | "html" | "junit" | "only" | "shard" | "memory" | "timeout"
        | "cache-dir" | "no-cache" => "this is an option of the command line, not of a plan",
        key if option_named(key).is_ok() => "a shot option belongs under [defaults], [[job]] or [[model]]",
        key if output_keys().contains(&key) => "this belongs under [defaults] or [[job]]",
        key if JOB_KEYS.contains(&key) => "this belongs under [[job]]",
        key if MODEL_KEYS.contains(&key) => "this belongs under [[model]]",
        key if TOP_KEYS.contains(&key) => "this belongs at the top of the plan, before any table",
        _ if node.entries().is_ok_and(|keys| keys.iter().any(|inner| inner.key == "inputs")) => {
            "start each job with [[job]], and give it a `name`"
        }
        _ => return None,
    };
    Some(node.blame(Error::invalid_option(advice)))
}

fn job_name(text: &str) -> Result<String> {
    let name = text.replace('\\', "/").trim_end_matches('/').to_owned();
    paths::stays_inside(Path::new(&name))
        .then_some(name)
        .ok_or_else(|| Error::invalid_option("expected the name of a folder, without `.` or `..`"))
}

impl<'a> Outputs<'a> {
    /// Whether the key was one of its own.
    fn read(&mut self, node: Node<'a>) -> Result<bool> {
        let of_sheets = SHEET_OPTIONS.iter().find(|option| option.name == node.key);
        of_sheets.map(|option| node.parsed(|text| (option.apply)(&mut self.sheet, text))).transpose()?;
        match node.key {
            "image-format" => self.format = Some(node),
            "frames" => self.motion.frames = Some(node.parsed(Motion::parse_frames)?),
            "fps" => self.motion.fps = node.parsed(Motion::parse_fps)?,
            "no-spin" => self.motion.spin = !node.parsed(parse::flag)?,
            "tolerance" => node.entries()?.into_iter().try_for_each(|limit| self.read_limit(limit))?,
            _ => return Ok(of_sheets.is_some()),
        }
        Ok(true)
    }

    fn read_limit(&mut self, node: Node<'_>) -> Result<()> {
        match node.key {
            "levels" => {
                self.tolerance.levels =
                    node.parsed(|text| text.parse().map_err(|_| Error::invalid_option("expected 0 to 255")))?
            }
            "pixels" => {
                [self.tolerance.pixels] = node.parsed(|text| parse::whole_numbers(text, "a count of pixels"))?
            }
            // One region may stand alone, without a list around it.
            "ignore" => {
                self.tolerance.ignore =
                    node.parsed(parse::region).map(|only| vec![only]).or_else(|_| node.each(parse::region))?
            }
            _ => return Err(node.unknown_key(["levels", "pixels", "ignore"])),
        }
        Ok(())
    }
}
