//! Loads a model of any format.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;

use super::Shot;
use super::options::View;
use crate::assets::archive::{self, Archive};
use crate::assets::{Assets, Store};
use crate::formats::{self, Candidate, Format, LoadContext, Settings};
use crate::scene::{Error, Model, Result, Rgba, RuleSwitches, Team, WarningKind, Warnings, memory};
use crate::studio::Look;

/// An estimate of the memory that parsing takes for each byte of a model's file.
const BYTES_PER_FILE_BYTE: usize = 4;

/// The shot options that affect loading. Every other option can change from one render to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadOptions {
    pub root: Option<PathBuf>,
    pub assets: Vec<PathBuf>,
    pub settings: Settings,
    pub disabled_rules: BTreeSet<String>,
    pub team: Team,
    pub game_view: bool,
    pub portrait_view: bool,
    pub cab_view: bool,
    pub neutral_placeholders: bool,
    /// The camera's position, which matters only to a model that [depends on it](Model::depends_on_eye).
    pub eye: Option<Vec3>,
    /// The files of the models to attach.
    pub attached: Vec<PathBuf>,
}

impl LoadOptions {
    pub fn of(shot: &Shot) -> Self {
        Self {
            root: shot.root.clone(),
            assets: shot.assets.clone(),
            settings: shot.settings.clone(),
            disabled_rules: shot.disabled_rules.clone(),
            team: shot.team.clone(),
            game_view: shot.view == Some(View::Game),
            portrait_view: shot.view == Some(View::Portrait) || shot.prefers_portrait(),
            cab_view: shot.view == Some(View::Cab),
            neutral_placeholders: shot.finish.preset.is_some() || shot.finish.look() == Look::Studio,
            eye: shot.eye,
            attached: shot.composition.attachments.iter().map(|attachment| attachment.model.clone()).collect(),
        }
    }

    /// Returns the options of an attached model. It finds its own files first, and then those of its host's game.
    fn for_attached_model(&self, host_root: &Path) -> Self {
        Self {
            root: None,
            assets: std::iter::once(host_root.to_owned()).chain(self.assets.iter().cloned()).collect(),
            settings: self.settings.for_attached_model(),
            game_view: false,
            portrait_view: false,
            cab_view: false,
            eye: None,
            attached: Vec::new(),
            ..self.clone()
        }
    }

    fn context(&self, assets: Assets, warnings: &Arc<Warnings>) -> LoadContext {
        LoadContext {
            assets,
            settings: self.settings.clone(),
            rules: RuleSwitches::without(self.disabled_rules.iter().cloned()),
            team: self.team.clone(),
            eye: self.eye,
            game_view: self.game_view,
            portrait_view: self.portrait_view,
            cab_view: self.cab_view,
            neutral_placeholders: self.neutral_placeholders,
            warnings: Arc::clone(warnings),
        }
    }
}

/// A model with the files, options and warnings that it was loaded with.
pub struct LoadedModel {
    pub path: PathBuf,
    pub format: &'static Format,
    pub model: Arc<dyn Model>,
    /// One model for each of [`LoadOptions::attached`].
    pub attached: Vec<LoadedModel>,
    pub assets: Assets,
    pub options: LoadOptions,
    /// The switches that the model was given.
    pub rules: RuleSwitches,
    /// The format's warnings. It may add more when it loads a file lazily.
    pub warnings: Arc<Warnings>,
}

impl LoadedModel {
    /// Detects a file's format and loads it. The caller owns `warnings`, and so keeps them even if loading fails.
    pub fn open(path: &Path, options: LoadOptions, store: &Arc<Store>, warnings: &Arc<Warnings>) -> Result<Self> {
        let in_folder = formats::model_of_folder(store, path);
        let path = in_folder.as_deref().unwrap_or(path);
        Self::load(path, options, store, warnings).map_err(|error| error.in_file(path))
    }

    /// Loads a model that outlives the store's deadline, which then applies to this call only.
    pub fn open_to_keep(path: &Path, options: LoadOptions, store: Store) -> Result<Self> {
        let store = Arc::new(store);
        let loaded = Self::open(path, options, &store, &Arc::default())?;
        store.cancel_deadline();
        Ok(loaded)
    }

    fn load(path: &Path, options: LoadOptions, store: &Arc<Store>, warnings: &Arc<Warnings>) -> Result<Self> {
        let store = &Arc::new(store.for_game(formats::casc_options(&options.settings)));
        let bytes = read_model_file(path, store)?;
        let candidate = Candidate { path, head: &bytes, length: bytes.len() };
        // An empty file would be a valid object in a text format, but it is far more often one that has lost its content.
        let detected = formats::detect(candidate).filter(|_| !bytes.is_empty());
        let (format, _) = detected.ok_or_else(|| formats::unrecognised(&bytes))?;
        memory::check(bytes.len().saturating_mul(BYTES_PER_FILE_BYTE), "loading the model")?;
        let mut context =
            options.context(Assets::new(store, path, options.root.as_deref(), &options.assets)?, warnings);
        let model = formats::load_fn(format, &options.settings)(&bytes, &mut context);
        // To a format, these two look like damage or the end of a file, and it may carry on with part of the model.
        store.deadline().check()?;
        store.check_memory()?;
        let model = model?;
        for error in context.assets.damaged_archives() {
            warnings.add(WarningKind::UnreadableAsset, error.to_string());
        }
        let LoadContext { assets, rules, warnings, .. } = context;
        let open_attached = |file: &PathBuf| {
            Self::open(file, options.for_attached_model(assets.root().path()), store, &warnings.linked(file))
        };
        let attached = options.attached.iter().map(open_attached).collect::<Result<_>>()?;
        Ok(Self { path: path.to_owned(), format, model: model.into(), attached, assets, options, rules, warnings })
    }

    /// Returns itself and the models that are attached to it.
    pub fn with_attached(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.attached)
    }

    /// Returns the name of the model's unit, or else its file's name without the extension.
    pub fn unit_name(&self) -> String {
        self.model.identity().unit.unwrap_or_else(|| self.assets.model_stem().into_owned())
    }

    /// Returns the palette of the model's game or, if that has none, the one that the games' paletted files are for.
    pub fn game_palette(&self) -> Result<Vec<Rgba>> {
        let search = || formats::game_palette(&self.options.context(self.assets.clone(), &self.warnings));
        self.model.palette().map_or_else(search, Ok)
    }

    /// Returns whether loading the file again with `options` would give the same model.
    pub fn matches(&self, options: &LoadOptions) -> bool {
        let eye = if self.model.depends_on_eye() { options.eye } else { self.options.eye };
        self.options == LoadOptions { eye, ..options.clone() }
    }
}

/// Reads a file, with advice if it is a game's folder or an archive instead of a model.
fn read_model_file(path: &Path, store: &Store) -> Result<Vec<u8>> {
    let bytes = match store.read(path) {
        Ok(bytes) => bytes,
        Err(_) if store.is_installation(path) => return Err(archive_is_not_a_model(&*store.archive(path)?)),
        Err(error) => return Err(error),
    };
    if archive::has_signature(&bytes) || archive::has_archive_extension(path) {
        return Err(archive_is_not_a_model(&*store.archive(path)?));
    }
    Ok(bytes)
}

fn archive_is_not_a_model(archive: &Archive) -> Error {
    let member = archive.names_where(|name| formats::has_model_extension(Path::new(name))).into_iter().next();
    let example = archive.path().join(member.as_deref().unwrap_or("FOLDER/MODEL"));
    Error::unsupported(format!("this is an archive: name one of its models, as in {}", example.display()))
}

impl Shot {
    /// Returns a store that reads installed games as this shot's settings say.
    pub(crate) fn view_of(&self, store: &Store) -> Store {
        store.for_game(formats::casc_options(&self.settings))
    }
}
