//! Thumbnails: one still picture of each model.

pub mod presets;

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use crate::output::drawing::with_overlays;
use crate::output::product::{
    FileRole, FormatChoice, PresetNaming, Product, ProductHelp, ProductLog, ProductType, Request,
};
use crate::output::{Encoding, ImageFormat};
use crate::scene::{Frame, Result, WarningKind};
use crate::shot::option_table::Choice;
use crate::shot::options::Preset;
use crate::shot::{ChosenShot, OptionValues, Renderer, Shot, Stats, Still, Timings, timed};

pub static PRODUCT: ProductType = ProductType {
    name: "thumb",
    help: ProductHelp {
        about: "Render one picture of each model",
        example: "polykiln thumb units --assets ~/games/warcraft3 --size 512 --html out/index.html",
        heading: "Thumbnail options",
        image_format: "File format: png, png8 (indexed), webp, jpg, or the games' tga, bmp, pcx, dds, blp (Warcraft III), blp2 \
                       (World of Warcraft) or gaf [default: from the output's extension or the preset, or else png]",
        hidden_shot_options: &[],
        reworded_shot_options: &[],
    },
    options: Vec::new,
    effective_options: |_| OptionValues::default(),
    build,
    has_contact_sheet: true,
    can_vary: true,
};

struct Thumbnail {
    format: Option<ImageFormat>,
    quality: Option<u8>,
}

fn build(_: &OptionValues, choice: FormatChoice<'_>) -> Result<Arc<dyn Product>> {
    Ok(Arc::new(Thumbnail { format: choice.name.map(ImageFormat::parse).transpose()?, quality: choice.quality }))
}

impl Thumbnail {
    fn format(&self, shot: &Shot) -> ImageFormat {
        self.format.or(shot.finish.preset.map(presets::format)).unwrap_or_default()
    }

    fn encode(&self, renderer: &Renderer, frame: &Frame, output: &Path) -> Result<Vec<u8>> {
        let preset = renderer.shot.finish.preset;
        // A unit's definition may have chosen the output's extension.
        let defined_format = presets::format_of(output).filter(|_| preset == Some(Preset::SpringUnitpic));
        let format = self.format.or(defined_format).unwrap_or(self.format(&renderer.shot));
        let palette = match format {
            ImageFormat::Pcx if preset != Some(Preset::TaUnitpic) => renderer.model().palette(),
            ImageFormat::Pcx | ImageFormat::Gaf => Some(renderer.loaded.game_palette()?),
            _ => None,
        };
        if let Some(message) = presets::obstacle(renderer, output, format, frame.size) {
            renderer.warnings.add(WarningKind::Appearance, message);
        }
        let quality = self.quality.or(preset.and_then(presets::quality));
        Encoding { format, quality, palette: palette.as_deref(), name: &renderer.loaded.unit_name() }.encode(frame)
    }

    /// Renders and encodes the second file of a preset.
    fn companion(&self, request: &Request<'_>, path: &Path, timings: &mut Timings) -> Result<Option<Vec<u8>>> {
        let Renderer { loaded, warnings, deadline, .. } = &request.renderers[0];
        let shot = presets::companion_shot(request.shot);
        let renderer = Renderer::new(Arc::clone(loaded), &shot, Arc::clone(warnings), *deadline)?;
        let Some(frame) = Still::render(&renderer, timings)?.map(with_overlays) else { return Ok(None) };
        timed(&mut timings.encode, || match shot.finish.preset {
            Some(Preset::TaUnitpic) => Ok(presets::build_menu_gaf(frame, path, &loaded.game_palette()?)),
            _ => self.encode(&renderer, &frame, path),
        })
        .map(Some)
    }
}

impl Product for Thumbnail {
    fn suffix(&self, shot: &Shot) -> String {
        self.format(shot).extension().to_owned()
    }

    fn preset_naming(&self, shot: &Shot) -> Option<PresetNaming> {
        presets::naming(shot, self.format.is_some())
    }

    fn adapt_shot<'s>(&self, shot: &'s Shot) -> Result<Cow<'s, Shot>> {
        let has_one_bit_alpha = matches!(self.format(shot), ImageFormat::IndexedPng | ImageFormat::Gaf);
        Ok(if has_one_bit_alpha { Cow::Owned(shot.for_one_bit_alpha()) } else { Cow::Borrowed(shot) })
    }

    fn produce(&self, request: &Request<'_>, log: &mut ProductLog) -> Result<()> {
        let renderer = &request.renderers[0];
        let Some(still) = Still::render(renderer, &mut log.timings)? else { return Ok(()) };
        log.stats = Stats::of_frame(renderer, &still);
        log.shot = Some(ChosenShot::of_still(renderer, &still));
        timed(&mut log.timings.encode, || {
            let bytes = self.encode(renderer, &with_overlays(still), request.output)?;
            request.send_bytes(request.output, FileRole::PICTURE, &bytes)
        })?;
        log.files.push(request.output.to_owned());
        if let Some(path) = request.companion
            && let Some(bytes) = self.companion(request, path, &mut log.timings)?
        {
            request.send_bytes(path, FileRole::PICTURE, &bytes)?;
            log.files.push(path.to_owned());
        }
        Ok(())
    }

    fn frame_to_explain(&self, renderer: &Renderer, _frame: usize) -> Result<Option<Still>> {
        Still::render_to_explain(renderer)
    }
}
