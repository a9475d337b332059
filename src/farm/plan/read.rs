//! Reads the tables and keys of a plan file.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::node::{Node, with_document};
use super::{JobEntry, ModelEntry, Plan, ProductChoice};
use crate::api::PRODUCTS;
use crate::assets::journal::digest;
use crate::common::spelling::choose;
use crate::explain::compare::Tolerance;
use crate::farm::NameTemplate;
use crate::farm::paths::{self, Glob};
use crate::farm::vary::{self, Variation};
use crate::output::product::{FormatChoice, ProductType};
use crate::scene::{Error, Location, Result};
use crate::shot::option_table::{AnyOption, Arity, Options, ValueKind};
use crate::shot::{OptionValues, Shot, parse};

const VERSION: &str = "1";
const TOP_KEYS: [&str; 6] = ["version", "out", "golden", "defaults", "job", "model"];
const JOB_KEYS: [&str; 6] = ["name", "kind", "inputs", "exclude", "base", "vary"];
const MODEL_KEYS: [&str; 3] = ["match", "height", "clips"];
/// The flags that users try as keys, but that only the command line has.
const COMMAND_LINE_KEYS: [&str; 12] = [
    "strict",
    "allow",
    "quiet",
    "report",
    "html",
    "junit",
    "only",
    "shard",
    "memory",
    "timeout",
    "cache-dir",
    "no-cache",
];

pub fn parse(file: &Path, text: &str) -> Result<Plan> {
    let reader = Reader { plan_dir: file.parent().unwrap_or(Path::new("")) };
    with_document(text, |top| reader.plan(file, digest(text), &top.entries()?))
}

fn product_options() -> impl Iterator<Item = &'static dyn AnyOption> {
    PRODUCTS.iter().flat_map(|product| (product.options)())
}

/// Returns the keys that both `[defaults]` and a job may have, besides the shot options.
fn output_keys() -> Vec<&'static str> {
    ["image-format", "quality", "tolerance"]
        .into_iter()
        .chain(product_options().map(|option| option.info().name))
        .collect()
}

/// The values of the [`output_keys`].
#[derive(Clone, Default)]
struct OutputKeys<'a> {
    /// The format is checked later, since the valid ones depend on the job's kind.
    image_format: Option<Node<'a>>,
    quality: Option<u8>,
    /// The options of all products. Each product takes those that it has.
    product_values: OptionValues,
    tolerance: Tolerance,
}

struct Reader<'a> {
    plan_dir: &'a Path,
}

impl Reader<'_> {
    /// Resolves a path that is written in the plan.
    fn path(&self, written: &str) -> Result<PathBuf> {
        if written == "~" || written.starts_with("~/") {
            return Err(Error::invalid_option("`~` is not expanded: write the path from the plan's folder"));
        }
        Ok(paths::join_ignoring_case(self.plan_dir, written))
    }

    fn plan(&self, file: &Path, digest: String, entries: &[Node<'_>]) -> Result<Plan> {
        let find = |key: &str| entries.iter().copied().find(|node| node.key == key);
        let tables = |key: &str| find(key).map(Node::items).unwrap_or_default();
        // A plan of another version may have other keys, so the version is checked first.
        if let Some(version) = find("version")
            && !version.text().is_ok_and(|text| text == VERSION)
        {
            return Err(version
                .locate_error(Error::invalid_option(format!("this polykiln reads plans of version {VERSION} only"))));
        }
        if let Some(&stray) = entries.iter().find(|node| !TOP_KEYS.contains(&node.key)) {
            return Err(misplaced(stray).unwrap_or_else(|| stray.unknown_key(TOP_KEYS)));
        }

        let mut defaults = OptionValues::default();
        let mut default_outputs = OutputKeys::default();
        for node in find("defaults").map_or(Ok(Vec::new()), Node::entries)? {
            if !self.read_output_key(node, &mut default_outputs)? {
                self.read_shot_option(node, &output_keys(), &mut defaults)?;
            }
        }
        let mut jobs = Vec::new();
        for table in tables("job") {
            let job = self.job(table, default_outputs.clone())?;
            check_own_folder(&job, &jobs)?;
            jobs.push(job);
        }
        if jobs.is_empty() {
            return Err(Error::invalid_option("the plan has no [[job]]"));
        }
        // Each folder's default name is its key.
        let folder = |key: &str| find(key).map_or_else(|| self.path(key), |node| node.parsed(|text| self.path(text)));
        Ok(Plan {
            file: file.to_owned(),
            digest,
            output_dir: folder("out")?,
            golden_dir: folder("golden")?,
            defaults,
            jobs,
            models: tables("model").into_iter().map(|table| self.model(table)).collect::<Result<_>>()?,
        })
    }

    fn job<'n>(&self, table: Node<'n>, mut outputs: OutputKeys<'n>) -> Result<JobEntry> {
        let line = table.line();
        let mut name = JobName::default();
        let mut kind = PRODUCTS[0];
        let mut inputs = Vec::new();
        let mut exclude = Vec::new();
        let mut base = self.plan_dir.to_owned();
        let mut shot_values = OptionValues::default();
        let mut variations = Vec::new();
        for node in table.entries()? {
            match node.key {
                "vary" => variations = self.variations(node)?,
                "name" => name = node.parsed(JobName::parse)?,
                "kind" => kind = node.parsed(parse_kind)?,
                "inputs" => inputs = node.parse_each(|text| self.path(text))?,
                "base" => base = node.parsed(|text| self.path(text))?,
                "exclude" => exclude = node.parse_each(Glob::new)?,
                _ if self.read_output_key(node, &mut outputs)? => {}
                _ => self.read_shot_option(node, &[&JOB_KEYS[..], &output_keys()].concat(), &mut shot_values)?,
            }
        }
        if inputs.is_empty() {
            return Err(Error::invalid_option("this [[job]] needs `inputs`").at(Location::Line(line)));
        }

        if !variations.is_empty() && !kind.can_vary {
            return Err(Error::invalid_option(format!("a {} takes no `vary`", kind.name)).at(Location::Line(line)));
        }

        let image_format = outputs.image_format.map(Node::text).transpose()?;
        if let Some(node) = outputs.image_format {
            // Trying the format without the other options shows whether this key is at fault.
            node.parsed(|format| (kind.build)(&OptionValues::default(), FormatChoice::named(format)))?;
        }
        let product = (kind.build)(
            &outputs.product_values,
            FormatChoice { name: image_format.as_deref(), quality: outputs.quality },
        );
        let values = (kind.effective_options)(&outputs.product_values);
        Ok(JobEntry {
            line,
            name: name.folder.unwrap_or_else(|| kind.name.to_owned()),
            template: name.template,
            product: product.map_err(|error| error.at(Location::Line(line)))?,
            product_choice: Arc::new(ProductChoice { kind, image_format, quality: outputs.quality, values }),
            inputs,
            exclude,
            base,
            shot_values,
            variations,
            tolerance: Arc::new(outputs.tolerance),
        })
    }

    /// Reads `vary`, which can be written `["yaw=0..360/8", "team=red,blue"]` or `{ team = ["red", "blue"] }`.
    fn variations(&self, node: Node<'_>) -> Result<Vec<Variation>> {
        let parse = |text: &str| Variation::parse(text, |path| self.path(&path.to_string_lossy()));
        let of_entry = |entry: Node<'_>| entry.parsed(|values| parse(&format!("{}={values}", entry.key)));
        let variations =
            if node.is_table() { node.entries()?.into_iter().map(of_entry).collect() } else { node.parse_each(parse) }?;
        vary::check(&variations).map_err(|error| node.locate_error(error))?;
        Ok(variations)
    }

    fn model(&self, table: Node<'_>) -> Result<ModelEntry> {
        let mut model = ModelEntry { line: table.line(), ..ModelEntry::default() };
        for node in table.entries()? {
            match node.key {
                "match" => model.globs = node.parse_each(Glob::new)?,
                "height" => model.height = Some(node.parsed(parse::positive)?),
                "clips" => {
                    for alias in node.entries()? {
                        model.clip_aliases.insert(alias.key.to_owned(), alias.text()?);
                    }
                }
                _ => self.read_shot_option(node, &MODEL_KEYS, &mut model.shot_values)?,
            }
        }
        if model.globs.is_empty() {
            return Err(Error::invalid_option("this [[model]] needs `match`").at(Location::Line(model.line)));
        }
        Ok(model)
    }

    /// Reads a key if it is one of the [`output_keys`], and returns whether it is.
    fn read_output_key<'n>(&self, node: Node<'n>, outputs: &mut OutputKeys<'n>) -> Result<bool> {
        match node.key {
            "image-format" => outputs.image_format = Some(node),
            "quality" => outputs.quality = Some(node.parsed(parse::quality)?),
            "tolerance" => read_tolerance(node, &mut outputs.tolerance)?,
            key => match product_options().find(|option| option.info().name == key) {
                Some(option) => self.read_option(node, option, &mut outputs.product_values)?,
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    /// Reads a shot option. `other_keys` are the table's other valid keys, to suggest for a misspelt one.
    fn read_shot_option(&self, node: Node<'_>, other_keys: &[&'static str], values: &mut OptionValues) -> Result<()> {
        let Some(option) = Shot::find(node.key) else {
            let valid_keys = other_keys.iter().copied().chain(Shot::TABLE.iter().map(|option| option.info.name));
            return Err(misplaced(node).unwrap_or_else(|| node.unknown_key(valid_keys)));
        };
        self.read_option(node, option, values)
    }

    fn read_option(&self, node: Node<'_>, option: &'static dyn AnyOption, values: &mut OptionValues) -> Result<()> {
        let items = if option.info().arity == Arity::Repeated { node.items() } else { vec![node] };
        for item in items {
            match option.info().value_kind {
                ValueKind::Setting => self.read_settings(item, "", option, values)?,
                ValueKind::Text { separator } => {
                    item.parsed(|text| self.push(option, &text.replace(',', &separator.to_string()), values))?;
                }
                ValueKind::SearchPath | ValueKind::FileOr { .. } | ValueKind::FileOrColour | ValueKind::Attachment => {
                    item.parsed(|text| self.push(option, text, values))?
                }
            }
        }
        Ok(())
    }

    /// Adds a value, with any path in it resolved from the plan's folder.
    fn push(&self, option: &'static dyn AnyOption, text: &str, values: &mut OptionValues) -> Result<()> {
        let resolve = |path: &Path| self.path(&path.to_string_lossy());
        values.push(option, option.info().value_kind.map_path(OsStr::new(text), resolve)?)
    }

    /// Reads format settings, which can be written `"ta.profile" = "ta"`, `ta.profile = "ta"` or `"ta.profile=ta"`.
    ///
    /// TOML makes the second form a table in a table, and `key` is the path of keys to `node`.
    fn read_settings(
        &self,
        node: Node<'_>,
        key: &str,
        option: &'static dyn AnyOption,
        values: &mut OptionValues,
    ) -> Result<()> {
        if node.is_table() {
            for inner in node.entries()? {
                let inner_key = if key.is_empty() { inner.key.to_owned() } else { format!("{key}.{}", inner.key) };
                self.read_settings(inner, &inner_key, option, values)?;
            }
            return Ok(());
        }
        let text = node.text()?;
        let assignment = if key.is_empty() { text } else { format!("{key}={text}") };
        if !assignment.contains('=') {
            return Err(node.expected("a table of settings"));
        }
        self.push(option, &assignment, values).map_err(|error| error.at(Location::Line(node.line())))
    }
}

/// Fails if a job's output folder is the same as an earlier job's, is inside it, or contains it.
fn check_own_folder(job: &JobEntry, earlier: &[JobEntry]) -> Result<()> {
    let folder_of = |job: &JobEntry| PathBuf::from(job.name.to_lowercase());
    let overlaps = |other: &&JobEntry| {
        folder_of(job).starts_with(folder_of(other)) || folder_of(other).starts_with(folder_of(job))
    };
    let Some(other) = earlier.iter().find(overlaps) else { return Ok(()) };
    let message =
        format!("job `{}` would share a folder with the one on line {}; give it another `name`", job.name, other.line);
    Err(Error::invalid_option(message).at(Location::Line(job.line)))
}

/// Returns an error that says where a key belongs, if it is a known key in the wrong table.
fn misplaced(node: Node<'_>) -> Option<Error> {
    let advice = match node.key {
        key if COMMAND_LINE_KEYS.contains(&key) => "this is an option of the command line, not of a plan",
        key if Shot::find(key).is_some() => "a shot option belongs under [defaults], [[job]] or [[model]]",
        key if output_keys().contains(&key) => "this belongs under [defaults] or [[job]]",
        key if JOB_KEYS.contains(&key) => "this belongs under [[job]]",
        key if MODEL_KEYS.contains(&key) => "this belongs under [[model]]",
        key if TOP_KEYS.contains(&key) => "this belongs at the top of the plan, before any table",
        _ if node.entries().is_ok_and(|keys| keys.iter().any(|inner| inner.key == "inputs")) => {
            "start each job with [[job]], and give it a `name`"
        }
        _ => return None,
    };
    Some(node.locate_error(Error::invalid_option(advice)))
}

fn parse_kind(name: &str) -> Result<&'static ProductType> {
    choose("kind", name, &Vec::from_iter(PRODUCTS.iter().map(|&product| (product.name, product))))
}

/// A job's `name`: its folder, and perhaps a template for the names in that folder, as in `icons/BTN{stem}`.
#[derive(Default)]
struct JobName {
    folder: Option<String>,
    template: Option<NameTemplate>,
}

impl JobName {
    fn parse(text: &str) -> Result<Self> {
        let Some(first_placeholder) = NameTemplate::first_placeholder(text) else {
            return Ok(Self { folder: Some(parse_job_folder(text)?), template: None });
        };
        Ok(match text[..first_placeholder].rfind(['/', '\\']) {
            Some(slash) => {
                Self { folder: Some(parse_job_folder(&text[..slash])?), template: Some(text[slash + 1..].parse()?) }
            }
            None => Self { folder: None, template: Some(text.parse()?) },
        })
    }
}

fn parse_job_folder(text: &str) -> Result<String> {
    let name = text.replace('\\', "/").trim_end_matches('/').to_owned();
    if !paths::stays_inside(Path::new(&name)) {
        return Err(Error::invalid_option("expected the name of a folder, without `.` or `..`"));
    }
    Ok(name)
}

fn read_tolerance(table: Node<'_>, tolerance: &mut Tolerance) -> Result<()> {
    let parse_levels = |text: &str| text.parse().map_err(|_| Error::invalid_option("expected 0 to 255"));
    for node in table.entries()? {
        match node.key {
            "levels" => tolerance.levels = node.parsed(parse_levels)?,
            "pixels" => [tolerance.pixels] = node.parsed(|text| parse::integers(text, "a count of pixels"))?,
            // A single rectangle may be written without a list around it.
            "ignore" => {
                tolerance.ignore =
                    node.parsed(parse::rect).map(|rect| vec![rect]).or_else(|_| node.parse_each(parse::rect))?
            }
            _ => return Err(node.unknown_key(["levels", "pixels", "ignore"])),
        }
    }
    Ok(())
}
