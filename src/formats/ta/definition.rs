//! A unit's FBI file, and how a model finds its own.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::UNIT;
use super::tdf::Section;
use crate::assets::journal::{Index, digest};
use crate::assets::{Asset, Assets, has_extension};
use crate::formats::{Candidate, Confidence, LoadContext};
use crate::scene::{Error, Result, WarningKind};

/// What a picture needs to know of a unit.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Definition {
    pub id: String,
    pub name: Option<String>,
    pub description: Option<String>,
    pub side: Option<String>,
    pub file: String,
    pub is_structure: bool,
    #[serde(skip)]
    pub object: String,
    #[serde(skip)]
    pub flags: Flags,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    pub is_switched_on: bool,
    pub flies: bool,
    pub digs: bool,
    pub floats: bool,
    pub lacks_depth: bool,
    pub lacks_shadow: bool,
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl Definition {
    pub fn parse(file: &[u8], path: &Path) -> Result<Self> {
        let text = Section::parse(file)?;
        let info = text.section("unitinfo").ok_or_else(|| Error::malformed("not a unit: it has no [UNITINFO]"))?;
        let text = |key| info.text(key).map(str::to_owned);
        let flag = |key| info.flag(key) == Some(true);
        let id = text("unitname").unwrap_or_else(|| stem(path));
        Ok(Self {
            object: text("objectname").unwrap_or_else(|| id.clone()),
            id,
            name: text("name"),
            description: text("description"),
            side: text("side"),
            file: path.display().to_string(),
            // Spring has no need of the code, and goes by speed.
            is_structure: !info.flag("bmcode").unwrap_or_else(|| {
                info.text("maxvelocity").is_some_and(|speed| speed.contains(|digit| matches!(digit, '1'..='9')))
            }),
            flags: Flags {
                is_switched_on: flag("activatewhenbuilt"),
                flies: flag("canfly"),
                digs: flag("digger"),
                floats: flag("canhover") || flag("floater"),
                lacks_depth: info.flag("zbuffer") == Some(false),
                lacks_shadow: flag("noshadow"),
            },
        })
    }

    /// The model's name in lower case, without folder or extension. `None` for Spring's other formats.
    fn model(&self) -> Option<String> {
        let name = self.object.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        let is_foreign = has_extension(Path::new(&name), &["s3o", "dae", "obj", "gltf", "glb"]);
        (!is_foreign).then(|| name.strip_suffix(".3do").unwrap_or(&name).to_owned())
    }

    pub fn find_model(&self, assets: &Assets) -> Result<Asset> {
        let id = &self.id;
        let object = &self.object;
        self.model().ok_or_else(|| Error::malformed(format!("the model of {id}, {object}, is no 3DO")))?;
        let path =
            format!("objects3d/{object}{}", if has_extension(Path::new(object), &["3do"]) { "" } else { ".3do" });
        assets.find(&path).ok_or_else(|| {
            Error::malformed(format!(
                "the model of {id}, {path}, is not in {}; point --assets at the game",
                assets.describe_roots()
            ))
        })
    }

    /// The unit that `ta.unit` names, or else the first that uses the model, its namesake before the others.
    pub fn of_model(context: &LoadContext) -> Option<Self> {
        let assets = &context.assets;
        let model = context.assets.model_stem().to_lowercase();
        let read = |file: &Asset| {
            context.ok_or_warn(
                assets
                    .read(file)
                    .and_then(|bytes| Self::parse(&bytes, file.path()).map_err(|error| error.in_file(file.path()))),
            )
        };
        let listed = |key: String| {
            assets.depend_on(&UNITS, &key);
            units_for(&assets.untracked(), &key)
        };
        let namesakes = |name: &str| Vec::from_iter(listed(format!("file {name}")).iter().filter_map(read));
        match context.settings.get(&UNIT).as_deref().unwrap_or("auto") {
            "none" => None,
            "auto" => {
                let namesake = namesakes(&model).into_iter().find(|unit| unit.model().as_ref() == Some(&model));
                namesake.or_else(|| read(listed(format!("model {model}")).first()?))
            }
            name => {
                let by_id = || read(listed(format!("id {}", name.to_lowercase())).first()?);
                let unit = namesakes(name).into_iter().next().or_else(by_id);
                if unit.is_none() && find_script(assets, name).is_none() {
                    let places = assets.describe_roots();
                    context.warnings.add(WarningKind::Fallback, format!("no unit or script `{name}` in {places}"));
                }
                unit
            }
        }
    }
}

/// So that a change to one unit concerns only its own model.
pub const UNITS: Index = Index {
    name: "unit",
    answer: |assets, key| {
        let place =
            |file: &Asset| assets.locate(file.path()).map(|(_, path)| path.to_string_lossy().replace('\\', "/"));
        units_for(assets, key)
            .iter()
            .map(|file| format!("{:?}{:?}", place(file), assets.read(file).ok().map(digest)))
            .collect()
    },
};

/// A key is `file NAME`, `model NAME` or `id NAME`. Only the last two open every unit of the game, once for all jobs.
fn units_for(assets: &Assets, key: &str) -> Vec<Asset> {
    match key.strip_prefix("file ") {
        Some(name) => unit_folders(assets).filter_map(|folder| assets.find(&format!("{folder}/{name}.fbi"))).collect(),
        None => Vec::from_iter(assets.shared(Roster::gather).ok().and_then(|roster| roster.0.get(key).cloned())),
    }
}

pub fn find_script(assets: &Assets, unit: &str) -> Option<Asset> {
    assets.find(&format!("scripts/{unit}.cob"))
}

/// A search finds a unit through its model, unless it borrows a model of another name.
pub fn detect(Candidate { path, head, length }: Candidate<'_>) -> Confidence {
    if !has_extension(path, &["fbi"]) || head.len() < length {
        return Confidence::None;
    }
    match Definition::parse(head, path).map(|unit| unit.model()) {
        Ok(Some(model)) if model != stem(path).to_lowercase() => Confidence::Content,
        Ok(Some(_)) => Confidence::Alias,
        _ => Confidence::NotAModel,
    }
}

/// Mods rename `units`.
pub fn is_unit_folder(name: &str) -> bool {
    name.starts_with("unit") && !name.starts_with("unitpic") && !name.starts_with("unittextures")
}

fn unit_folders(assets: &Assets) -> impl Iterator<Item = String> {
    assets.folders("").into_iter().filter(|name| is_unit_folder(name))
}

/// The FBI files of a game, by their [keys](units_for) in lower case.
#[derive(Default)]
struct Roster(BTreeMap<String, Asset>);

impl Roster {
    fn gather(assets: &Assets) -> (Self, usize) {
        // Spring games sort their units into folders.
        const DEEPEST: usize = 5;
        let mut roster = Self::default();
        let mut folders = Vec::from_iter(unit_folders(assets));
        for _ in 0..DEEPEST {
            for file in folders.iter().flat_map(|folder| assets.files(folder, "fbi")) {
                let Ok(unit) = assets.read(&file).and_then(|bytes| Definition::parse(&bytes, file.path())) else {
                    continue;
                };
                if let Some(model) = unit.model() {
                    let is_namesake = file.stem().to_lowercase() == model;
                    let first = roster.0.entry(format!("model {model}")).or_insert_with(|| file.clone());
                    if is_namesake && first.stem().to_lowercase() != model {
                        *first = file.clone();
                    }
                }
                roster.0.entry(format!("id {}", unit.id.to_lowercase())).or_insert(file);
            }
            let below =
                |folder: &String| Vec::from_iter(assets.folders(folder).iter().map(|name| format!("{folder}/{name}")));
            folders = folders.iter().flat_map(below).collect();
        }
        let bytes = 256 * roster.0.len();
        (roster, bytes)
    }
}
