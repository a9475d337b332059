//! The sprite sheet as a command and as a job of a plan.

use std::borrow::Cow;
use std::sync::Arc;

use super::atlas::Names;
use super::{AtlasFormat, Layout, PackedSheet, SheetOptions, parse_page_format};
use crate::output::Encoding;
use crate::output::product::{
    FileSet, FormatChoice, PreviewPage, Product, ProductHelp, ProductLog, ProductType, Request, RewordedOption,
};
use crate::scene::{Error, Result};
use crate::shot::option_table::Options;
use crate::shot::options::table::{BACKDROP, BORDER, CLIP, EYE, FOV, GROUND, OVERLAY, PRESET, SIZE, TARGET, UP, VIEW};
use crate::shot::{OptionValues, Shot};

pub static PRODUCT: ProductType = ProductType {
    name: "sheet",
    help: ProductHelp {
        about: "Render a sprite sheet of each model, with atlas files for game engines",
        example: "polykiln sheet footman.mdx --directions 8 --clip idle,walk,attack --atlas json,godot",
        heading: "Sheet options",
        image_format: "File format: png, webp, tga or dds [default: from the output's extension, or else png]",
        hidden_shot_options: &[
            &EYE.info,
            &TARGET.info,
            &UP.info,
            &FOV.info,
            &OVERLAY.info,
            &PRESET.info,
            &BACKDROP.info,
            &GROUND.info,
            &BORDER.info,
        ],
        reworded_shot_options: &[
            RewordedOption {
                option: &SIZE.info,
                value_name: "N|WxH",
                help: "Size of each frame in pixels, before its transparent border is trimmed [default: 128]",
            },
            RewordedOption {
                option: &VIEW.info,
                value_name: "NAME",
                help: "Named camera: 2:1 (the dimetric view of many 2D games), iso (isometric), three-quarter, \
                       front, back, left, right, top or game (Total Annihilation's own view) [default: from the \
                       front, 30 degrees above the horizon]",
            },
            RewordedOption {
                option: &CLIP.info,
                value_name: "LIST",
                help: "Animation clips by name, index or glob, such as idle,walk,attack* [default: idle]",
            },
        ],
    },
    options: SheetOptions::table,
    effective_options: OptionValues::effective::<SheetOptions>,
    build,
    has_contact_sheet: false,
    can_vary: false,
};

static FILE_SET: FileSet = FileSet {
    extensions: &["png", "webp", "tga", "dds", "json", "tres"],
    possible_stems: Names::possible_stems,
    extension_advice: "-o names a sheet's picture, so it must end in .png, .webp, .tga or .dds",
    combine_advice: "--combine puts them into one atlas",
};

struct SheetProduct {
    options: SheetOptions,
    encoding: Encoding<'static>,
}

fn build(values: &OptionValues, choice: FormatChoice<'_>) -> Result<Arc<dyn Product>> {
    let format = choice.name.map(parse_page_format).transpose()?.unwrap_or_default();
    let encoding = Encoding { format, quality: choice.quality, ..Encoding::default() };
    Ok(Arc::new(SheetProduct { options: values.build()?, encoding }))
}

impl Product for SheetProduct {
    fn suffix(&self, _: &Shot) -> String {
        if self.writes_folder() { "sheet".to_owned() } else { format!("sheet.{}", self.encoding.format.extension()) }
    }

    fn writes_folder(&self) -> bool {
        self.options.packing.layout == Layout::Frames
    }

    fn file_set(&self) -> Option<&'static FileSet> {
        Some(&FILE_SET)
    }

    fn combines_models(&self) -> bool {
        self.options.combine
    }

    fn estimated_frames(&self) -> usize {
        self.options.directions * self.options.frames.unwrap_or(10)
    }

    fn preview_page(&self) -> Result<PreviewPage> {
        if self.writes_folder() || !self.options.atlases.contains(&AtlasFormat::Json) {
            return Err(Error::invalid_option(
                "--html plays the json atlas, so it needs that among --atlas, and a --layout with pages",
            ));
        }
        Ok(PreviewPage::SpritePlayer)
    }

    fn adapt_shot<'s>(&self, shot: &'s Shot) -> Result<Cow<'s, Shot>> {
        self.options.adapt_shot(shot).map(Cow::Owned)
    }

    fn produce(&self, request: &Request<'_>, log: &mut ProductLog) -> Result<()> {
        // If a combined sheet does not fit, no single model is at fault.
        let error_path = self.options.combine.then_some(request.output);
        let Some(sheet) = PackedSheet::render(request.renderers, request.shot, &self.options, error_path, log)? else {
            return Ok(());
        };
        sheet.write(request.output, self.encoding, &mut |path, role, bytes| request.send_bytes(path, role, bytes), log)
    }
}
