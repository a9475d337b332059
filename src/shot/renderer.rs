//! A model opened for a shot.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::options::{Lens, NamedView, Shot};
use crate::assets::{Assets, Store, archive, casc_storage};
use crate::formats::{self, Candidate, Format, LoadContext};
use crate::scene::words::listed;
use crate::scene::{Axes, Bounds, Error, Model, Pose, PoseRequest, Result, RuleSwitches, Team, WarningKind, Warnings};

pub struct Renderer {
    pub path: PathBuf,
    pub format: &'static Format,
    pub model: Box<dyn Model>,
    pub assets: Assets,
    pub warnings: Arc<Warnings>,
    pub shot: Shot,
    /// How many of the model's units make one of the shot's.
    pub unit: f32,
}

impl Renderer {
    /// `warnings` belongs to the caller, who keeps them even if loading fails.
    pub fn open(path: &Path, shot: &Shot, store: &Arc<Store>, warnings: &Arc<Warnings>) -> Result<Self> {
        let load = || {
            shot.validate()?;
            let bytes =
                store.read(path).map_err(|error| casc_storage(path).filter(|_| path.is_dir()).unwrap_or(error))?;
            if archive::recognises(&bytes) || archive::is_named_like_one(path) {
                return Err(not_a_model(&*store.archive(path)?));
            }
            let sample = Candidate { path, head: &bytes, length: bytes.len() };
            let (format, _) = formats::detect(sample).ok_or_else(formats::unsupported_format)?;
            let mut context = LoadContext {
                assets: Assets::new(store, path, shot.root.as_deref(), &shot.assets)?,
                settings: shot.settings.clone(),
                rules: RuleSwitches::without(shot.disabled_rules.iter().cloned()),
                team: shot.team.clone(),
                eye: shot.eye,
                game_view: shot.view == Some(NamedView::Game),
                warnings: Arc::clone(warnings),
            };
            let model = formats::load_fn(format, &shot.settings)(&bytes, &mut context)?;
            for error in context.assets.damaged_archives() {
                warnings.add(WarningKind::UnreadableAsset, error.to_string());
            }
            let mut shot = shot.clone();
            if model.game_projection().is_some() {
                shot.yaw = shot.yaw.or(Some(0.0));
                shot.pitch = Some(0.0);
                shot.lens =
                    shot.lens.filter(|lens| matches!(lens, Lens::Orthographic(_))).or(Some(Lens::Orthographic(None)));
            }
            let subject = Self {
                path: path.to_owned(),
                format,
                model,
                assets: context.assets,
                warnings: context.warnings,
                shot,
                unit: 1.0,
            };
            subject.scaled()
        };
        load().map_err(|error: Error| error.in_file(path))
    }

    /// Scaling a model to the shot's height is the same as scaling the shot's lengths to the model.
    fn scaled(mut self) -> Result<Self> {
        let Some(height) = self.shot.height else { return Ok(self) };
        let at_rest =
            self.model.poses(PoseRequest { clip: self.model.idle_clip(), times: vec![0.0] }).next().transpose()?;
        let bounds = at_rest.and_then(|pose| Bounds::around(pose.framing_points().iter().copied()));
        let own_height = bounds.map(|bounds| (bounds.max - bounds.min).dot(self.axes().up).abs());
        self.unit = own_height.filter(|&own| own > 0.0).map_or(1.0, |own| own / height);
        self.shot.scale_lengths(self.unit);
        Ok(self)
    }

    /// The same model, loaded again.
    pub(super) fn in_team(&self, team: &Team) -> Result<Self> {
        let shot = Shot { team: team.clone(), height: None, ..self.shot.clone() };
        Self::open(&self.path, &shot, self.assets.store(), &self.warnings)
    }

    pub fn axes(&self) -> Axes {
        self.model.axes().with_overrides(self.shot.model_up, self.shot.model_front)
    }

    /// The clip that the shot names.
    pub fn clip(&self) -> Option<usize> {
        let Some(wanted) = self.shot.clip.as_deref() else {
            return if self.shot.view == Some(NamedView::Portrait) {
                self.model.portrait_clip()
            } else {
                self.model.idle_clip()
            };
        };
        let wanted = self.shot.clip_names.get(wanted).map_or(wanted, String::as_str);
        self.clip_named(wanted).unwrap_or_else(|| {
            let message = format!("no clip `{wanted}`, so the default pose was used; {}", self.known_clips());
            self.warnings.add(WarningKind::Fallback, message);
            self.model.idle_clip()
        })
    }

    /// Exactly, by number, or by the start of its name in any case. `none` is no clip, and `idle` is the default one by any name.
    pub(super) fn clip_named(&self, wanted: &str) -> Option<Option<usize>> {
        if wanted == "none" {
            return Some(None);
        }
        let clips = self.model.clip_names();
        let folded = wanted.to_lowercase();
        let named = |matches: &dyn Fn(&str) -> bool| clips.iter().position(|name| matches(name));
        (wanted.parse().ok().filter(|&index: &usize| index < clips.len()))
            .or_else(|| named(&|name| name == wanted))
            .or_else(|| named(&|name| name.to_lowercase() == folded))
            .or_else(|| named(&|name| name.to_lowercase().starts_with(&folded)))
            .map(Some)
            .or_else(|| (folded == "idle").then(|| self.model.idle_clip()))
    }

    pub(super) fn known_clips(&self) -> String {
        let clips = self.model.clip_names();
        let names: Vec<_> = clips.iter().enumerate().map(|(index, name)| format!("{index} `{name}`")).collect();
        let listed = if names.len() > 64 { listed(&names) } else { names.join(", ") };
        format!("the model has {}", if names.is_empty() { "none" } else { &listed })
    }

    /// The pose at the shot's clip and time.
    pub fn pose(&self) -> Result<Box<dyn Pose + '_>> {
        let clip = self.clip();
        let time = self.shot.time.unwrap_or_else(|| self.model.default_time(clip));
        let mut poses = self.model.poses(PoseRequest { clip, times: vec![time] });
        poses.next().unwrap_or_else(|| Err(Error::internal("the model gave no pose")))
    }
}

fn not_a_model(archive: &archive::Archive) -> Error {
    let model = archive.names().into_iter().find(|name| formats::has_model_extension(Path::new(name)));
    let example = archive.path().join(model.as_deref().unwrap_or("units/a.mdx"));
    Error::invalid_option(format!("this is an archive: name one of its models, as in {}", example.display()))
}
