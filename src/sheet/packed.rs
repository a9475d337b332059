//! Renders a sheet's sprites and packs them.

use std::collections::BTreeSet;
use std::path::Path;

use super::cell::{Cell, CellRequest};
use super::options::PaletteSource;
use super::pack::{Page, SpriteInfo};
use super::page_fit::PageFit;
use super::palette::Palette;
use super::pass::SheetPass;
use super::pass_renderer::PassRenderer;
use super::plan::{Animation, SheetPlan, SpritePose};
use super::sprite::{Sprite, touches_edge};
use super::{Pass, SheetOptions};
use crate::assets::{Asset, palette};
use crate::output::product::ProductLog;
use crate::scene::words::unique_name;
use crate::scene::{Error, Frame, Model, Result, Rgba, Team, WarningKind, over};
use crate::shot::{Composed, LoadOptions, LoadedModel, Renderer, Shot, Timings, game_view, timed};

/// A finished sheet in memory. It no longer needs its models.
#[derive(Clone)]
pub struct PackedSheet {
    pub(super) options: SheetOptions,
    /// A distinct name for each model.
    pub(super) model_names: Vec<String>,
    pub(super) animations: Vec<Animation>,
    pub(super) passes: Vec<SheetPass>,
    pub(super) cell: Cell,
    pub(super) sprites: Vec<Sprite>,
    /// The pages. There are none if each frame is a file of its own.
    pub(super) pages: Vec<Page>,
    /// The palette of the colour passes, for pixel art.
    pub(super) palette: Option<Palette>,
}

impl PackedSheet {
    /// Renders a sheet. Returns `None`, with warnings, if no model has anything to draw.
    ///
    /// `renderers` have the [adapted](SheetOptions::adapt_shot) shots, and `shot` is the first one before adapting.
    /// A sheet that does not fit its pages gives an error, which names `error_path` if that is given.
    pub fn render(
        renderers: &[Renderer],
        shot: &Shot,
        options: &SheetOptions,
        error_path: Option<&Path>,
        log: &mut ProductLog,
    ) -> Result<Option<Self>> {
        let given_palette = load_palette(renderers, options)?;
        let plan = timed(&mut log.timings.pose, || SheetPlan::new(renderers, options))?;
        let cell = plan.cell(CellRequest { size: shot.size, pixels_per_unit: options.pixels_per_unit })?;
        plan.warn_if_empty_or_too_small(&cell);
        if plan.is_empty() {
            return Ok(None);
        }
        let with_path = |error: Error| match error_path {
            Some(path) => error.in_file(path),
            None => error,
        };
        let fit = PageFit::new(&plan, &cell, shot);
        fit.check_estimate().map_err(with_path)?;

        let sprite_renderer = SpriteRenderer {
            plan: &plan,
            cell: &cell,
            background: shot.flat_background(),
            trim: fit.trims,
            has_game_shadow: !options.has_pass(Pass::Shadow) && renderers.iter().any(game_view::is_active),
        };
        let mut sprites = sprite_renderer.render_all(log)?;
        log.shot = plan.first_shot(&cell)?;
        if sprites.iter().all(Sprite::is_blank) {
            renderers[0].warn_all_frames_blank();
        }
        let palette = sprite_renderer.reduce_colours(&mut sprites, given_palette)?;
        let infos =
            SpriteInfo::deduplicated(sprites.iter().map(Sprite::size), sprites.iter().map(|sprite| &sprite.passes));
        let pages = fit.pack(&infos).map_err(with_path)?;
        Ok(Some(Self {
            options: options.clone(),
            model_names: model_names(renderers),
            animations: plan.animations,
            passes: plan.passes,
            cell,
            sprites,
            pages,
            palette,
        }))
    }
}

/// Returns the palette that the options name, if any.
fn load_palette(renderers: &[Renderer], options: &SheetOptions) -> Result<Option<Vec<Rgba>>> {
    match (&options.palette, renderers.first()) {
        (Some(PaletteSource::File(file)), Some(renderer)) => {
            Ok(Some(renderer.assets().decoded(&Asset::from_path(file), palette::decode)?.to_vec()))
        }
        (Some(PaletteSource::Game), _) => match renderers.iter().find_map(|renderer| renderer.model().palette()) {
            Some(colours) => Ok(Some(colours)),
            None => Err(Error::invalid_option("this model's game has no palette: give --palette a file")),
        },
        _ => Ok(None),
    }
}

/// Returns each model's file stem, with a number added where two would be the same.
fn model_names(renderers: &[Renderer]) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let name_of = |renderer: &Renderer| {
        let stem = renderer.assets().model_stem().replace(|letter: char| letter.is_control() || letter == '\\', "_");
        unique_name(&stem, |name| taken.insert(name.to_lowercase()))
    };
    renderers.iter().map(name_of).collect()
}

/// Turns the poses of a plan into finished sprites.
struct SpriteRenderer<'a> {
    plan: &'a SheetPlan<'a>,
    cell: &'a Cell,
    background: Rgba,
    trim: bool,
    /// The colour pass includes the game's ground shadow.
    has_game_shadow: bool,
}

/// A sprite, and what it cost.
struct RenderedSprite {
    sprite: Sprite,
    timings: Timings,
    triangles: usize,
}

impl SpriteRenderer<'_> {
    fn render_all(&self, log: &mut ProductLog) -> Result<Vec<Sprite>> {
        let mut teams = Vec::new();
        for team in self.plan.passes.iter().flat_map(SheetPass::teams_needed) {
            if !teams.contains(&team) {
                teams.push(team);
            }
        }
        let team_variants = self.plan.cameras.iter().map(|camera| load_in_teams(camera.renderer, &teams));
        let team_variants = timed(&mut log.timings.load, || team_variants.collect::<Result<Vec<_>>>())?;
        let variants: Vec<Vec<&dyn Model>> =
            team_variants.iter().map(|of_model| of_model.iter().map(|composed| &*composed.model).collect()).collect();

        let rendered = self.plan.map_sprites(&variants, |pose| self.render(pose, &teams))?;
        for camera in &self.plan.cameras {
            camera.renderer.assets().check_memory()?;
        }
        log.stats.origin = Some(self.cell.anchor.as_vec2().into());
        let mut sprites = Vec::with_capacity(rendered.len());
        for RenderedSprite { sprite, timings, triangles } in rendered {
            log.timings += timings;
            log.stats.triangles = log.stats.triangles.max(triangles);
            sprites.push(sprite);
        }
        Ok(sprites)
    }

    fn warn_cut_off(&self) {
        let advice = if self.cell.has_grown_to_fit {
            format!("give --pixels-per-unit with a --size larger than {}", self.cell.size)
        } else {
            "give --pixels-per-unit without --size or --anchor".to_owned()
        };
        let message = format!("some frames are cut off at the edge of their cell: {advice}");
        self.plan.cameras[0].renderer.warnings.add(WarningKind::Fallback, message);
    }

    fn render(&self, pose: SpritePose<'_>, teams: &[Team]) -> Result<RenderedSprite> {
        let mut renderer = PassRenderer::new(pose, teams, self.cell)?;
        let mut frames: Vec<Frame> =
            self.plan.passes.iter().map(|pass| renderer.render(pass)).collect::<Result<_>>()?;
        let has_background = self.background[3] > 0;
        // The edge is tested before the outline is drawn, since the outline may fill the margin.
        let has_focus = !self.plan.cameras[0].renderer.shot.composition.focus.is_empty();
        if !has_background && !has_focus && frames.iter().any(touches_edge) {
            self.warn_cut_off();
        }
        if let Some(style) = &self.plan.options.pixel_art {
            for (frame, pass) in frames.iter_mut().zip(&self.plan.passes) {
                style.apply(frame, pass.kind, self.has_game_shadow);
                if has_background && pass.kind == Pass::Colour {
                    for pixel in &mut frame.colour {
                        *pixel = over(*pixel, self.background);
                    }
                }
            }
        }
        let sprite = Sprite::new(frames, self.trim);
        Ok(RenderedSprite { sprite, timings: renderer.timings, triangles: renderer.triangle_count() })
    }

    /// For pixel art, restricts the colour passes to the given palette or a chosen one, and returns it.
    fn reduce_colours(&self, sprites: &mut [Sprite], given: Option<Vec<Rgba>>) -> Result<Option<Palette>> {
        let Some(style) = &self.plan.options.pixel_art else { return Ok(None) };
        let passes = &self.plan.passes;
        let colour_passes: Vec<_> = (0..passes.len()).filter(|&pass| passes[pass].kind == Pass::Colour).collect();
        let palette = match given {
            Some(colours) => Palette::new(colours, self.has_game_shadow),
            None => Palette::choose(sprites, &colour_passes, self.has_game_shadow)?,
        };
        palette.remap(sprites, &colour_passes, style, self.cell);
        Ok(Some(palette))
    }
}

/// Loads a renderer's model again in each of some teams.
fn load_in_teams(renderer: &Renderer, teams: &[Team]) -> Result<Vec<Composed>> {
    let load = |team: &Team| {
        renderer.deadline.check()?;
        let options = LoadOptions { team: team.clone(), ..renderer.loaded.options.clone() };
        let loaded = LoadedModel::open(renderer.path(), options, renderer.assets().store(), &renderer.warnings)?;
        Composed::new(&loaded, &renderer.shot, &renderer.warnings)
    };
    teams.iter().map(load).collect()
}
