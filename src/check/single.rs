//! One golden that a test holds a picture to, without a plan.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::VERSION;
use super::case::{Case, Verdict};
use super::cause::ChangeCause;
use super::comparer::{Comparer, Comparison};
use super::manifest::Manifest;
use super::origin::Origin;
use crate::api::{Loader, Picture, Session};
use crate::assets::{ImageSequence, MemoryFolder};
use crate::explain::DifferenceCauses;
use crate::explain::compare::Tolerance;
use crate::farm::PathMapper;
use crate::farm::gate::{Claim, FileKind, Gate};
use crate::scene::{Result, Rgba};
use crate::shot::options::table::{ASSETS, ROOT};
use crate::shot::{OptionValues, Shot, Still, values_by_name};

/// What it takes to render a picture again. It keeps neither the model nor its textures in memory.
#[derive(Clone)]
pub struct Recipe {
    loader: Loader,
    model: PathBuf,
    options: OptionValues,
}

/// A picture that was rendered again, with a record of what it was made from.
struct Replay {
    still: Option<Still>,
    origin: Origin,
    mapper: PathMapper,
    disabled_rules: Vec<String>,
}

impl Recipe {
    pub fn new(loader: &Loader, model: &Path, options: OptionValues) -> Self {
        Self { loader: loader.with_empty_cache(), model: model.to_owned(), options }
    }

    /// Loads the model again, for the palette that a GAF of it takes.
    pub fn game_palette(&self) -> Result<Vec<Rgba>> {
        self.loader.with_empty_cache().open(&self.model, &self.options.build()?)?.renderer().loaded.game_palette()
    }

    fn replay(&self, project_dir: &Path) -> Result<Replay> {
        let shot: Shot = self.options.build()?;
        let session = Session::new(&self.loader.with_empty_cache()).with_journal();
        let still = Still::render_to_explain(&session.open(&self.model, &shot, &Arc::default())?)?;

        let mapper = PathMapper::for_folder(project_dir, self.folders());
        let options = self.options.effective::<Shot>().without(&[&ASSETS.info, &ROOT.info]);
        let options = values_by_name(&options.describe(|path| mapper.to_shared_name(path).into()));
        let origin = Origin { options, ..Origin::of_run(&shot.view_of(session.store()), &mapper) };
        Ok(Replay { still, origin, mapper, disabled_rules: shot.disabled_rules.into_iter().collect() })
    }

    /// Returns the places that its files come from.
    fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let in_memory = self.model.ancestors().find(|folder| MemoryFolder::is_mount_point(folder));
        let of_model = in_memory.or(self.model.parent()).map(Path::to_owned);
        self.options.paths().into_iter().chain(self.loader.search_paths().to_vec()).chain(of_model)
    }
}

/// A golden with a manifest of its own, so that tests can update theirs at the same time.
pub struct SingleGolden {
    pub path: PathBuf,
    /// The folder that the manifest's paths start from.
    pub project_dir: PathBuf,
    pub tolerance: Tolerance,
}

impl SingleGolden {
    /// Compares a picture with the golden. If they differ, the recipe serves to find out why.
    pub fn check(&self, picture: &Picture, recipe: Option<&Recipe>) -> Result<Case> {
        let Comparison { mut case, changes } = self.compare(picture)?;
        let has_changed = matches!(case.result, Verdict::Changed | Verdict::SizeChanged);
        let Some(recipe) = recipe.filter(|_| has_changed) else { return Ok(case) };

        // The difference must be reported even if the model has gone since it was rendered.
        let Ok(Replay { still, origin, mapper, disabled_rules }) = recipe.replay(&self.project_dir) else {
            return Ok(case);
        };
        let manifest = self.manifest()?;
        let recorded = manifest.recorded(&case.name);
        case.golden_version = recorded.other_version.map(str::to_owned);
        case.cause = Some(ChangeCause::find(recorded, &origin, |_| "the test's", |file| mapper.is_deleted(file)));
        case.disabled_rules = disabled_rules;
        if let Some(changes) = changes
            && let Some(still) = still.filter(|still| still.frame.size == picture.frame.size)
        {
            case.causes = Some(DifferenceCauses::find(&still, &changes.differences)?);
        }
        Ok(case)
    }

    /// Makes a picture the golden, unless it passes. Returns whether it did.
    pub fn accept(&self, picture: &Picture, recipe: Option<&Recipe>) -> Result<bool> {
        if self.compare(picture).is_ok_and(|comparison| comparison.case.result == Verdict::Pass) {
            return Ok(false);
        }
        let origin = recipe.and_then(|recipe| recipe.replay(&self.project_dir).ok()).map(|replay| replay.origin);
        let mut manifest = Manifest::default();
        manifest.record(&self.name(), VERSION, origin.as_ref());

        let gate = Gate::default();
        let claim = if self.manifest()?.lists(&self.name()) { Claim::Listed } else { Claim::Kind(FileKind::Picture) };
        gate.write(&self.path, claim, &picture.to_png()?)?;
        manifest.write(&gate, &Manifest::path_beside(&self.path))?;
        Ok(true)
    }

    fn compare(&self, picture: &Picture) -> Result<Comparison> {
        let expected = self.path.exists().then(|| ImageSequence::read(&self.path)).transpose()?;
        let actual = ImageSequence { frames: vec![picture.frame.clone()], durations: Vec::new() };
        Ok(Comparer { tolerance: &self.tolerance }.compare(&self.name(), expected.as_ref(), Some(&actual)))
    }

    fn manifest(&self) -> Result<Manifest> {
        Ok(Manifest::read(&Manifest::path_beside(&self.path))?.unwrap_or_default())
    }

    fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}
