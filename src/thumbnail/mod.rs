//! Thumbnails: one still picture of each model.

pub mod presets;

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use crate::output::drawing::with_overlays;
use crate::output::product::{
    FileRole, FormatChoice, OutputFile, PresetNaming, Product, ProductHelp, ProductLog, ProductType, Request,
};
use crate::output::{Encoding, ImageFormat, WriteSeek};
use crate::scene::{Frame, Result, WarningKind};
use crate::shot::option_table::Choice;
use crate::shot::options::Preset;
use crate::shot::{ChosenShot, OptionValues, Renderer, Shot, Stats, Still, timed};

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

    /// Encodes a frame, and hands the file to the request's sink.
    fn send(&self, request: &Request<'_>, renderer: &Renderer, frame: &Frame, output: &Path) -> Result<()> {
        let preset = renderer.shot.finish.preset;
        // A unit's definition may have chosen the output's extension.
        let defined_format = presets::format_of(output).filter(|_| preset == Some(Preset::SpringUnitpic));
        let format = self.format.or(defined_format).unwrap_or(self.format(&renderer.shot));
        let palette = match format {
            ImageFormat::Pcx => presets::palette(renderer)?,
            ImageFormat::Gaf => Some(renderer.loaded.game_palette()?),
            _ => None,
        };
        if let Some(message) = presets::obstacle(renderer, output, format, frame.size) {
            renderer.warnings.add(WarningKind::Appearance, message);
        }
        let quality = self.quality.or(preset.and_then(presets::quality));
        let encoding = Encoding { format, quality, palette: palette.as_deref(), name: &renderer.loaded.unit_name() };
        let content = &mut |stream: &mut dyn WriteSeek| encoding.write(frame, stream);
        (request.sink)(OutputFile { path: output, role: FileRole::PICTURE, content })
    }

    /// Renders and sends the second file of a preset.
    fn send_companion(&self, request: &Request<'_>, path: &Path, log: &mut ProductLog) -> Result<()> {
        let Renderer { loaded, warnings, deadline, .. } = &request.renderers[0];
        let shot = presets::companion_shot(request.shot);
        let renderer = Renderer::new(Arc::clone(loaded), &shot, Arc::clone(warnings), *deadline)?;
        let Some(frame) = Still::render(&renderer, &mut log.timings)?.map(with_overlays) else { return Ok(()) };
        timed(&mut log.timings.encode, || match shot.finish.preset {
            Some(Preset::TaUnitpic) => {
                let gaf = presets::build_menu_gaf(frame, path, &loaded.game_palette()?);
                request.send_bytes(path, FileRole::PICTURE, &gaf)
            }
            _ => self.send(request, &renderer, &frame, path),
        })?;
        log.files.push(path.to_owned());
        Ok(())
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
        timed(&mut log.timings.encode, || self.send(request, renderer, &with_overlays(still), request.output))?;
        log.files.push(request.output.to_owned());
        request.companion.map_or(Ok(()), |path| self.send_companion(request, path, log))
    }

    fn frame_to_explain(&self, renderer: &Renderer, _frame: usize) -> Result<Option<Still>> {
        Still::render_to_explain(renderer)
    }
}
