//! The picture of poses as a product of the command line and of plans.

use std::borrow::Cow;
use std::sync::Arc;

use super::PosesOptions;
use crate::output::Encoding;
use crate::output::product::{
    ChangedClip, FileRole, FormatChoice, Product, ProductHelp, ProductLog, ProductType, Request, RewordedOption,
};
use crate::scene::Result;
use crate::shot::option_table::Options;
use crate::shot::options::table::{
    BACKDROP, BORDER, CLIP, GROUND, LOOK, MARGIN, OVERLAY, PRESET, SHADOW, SHADOW_OPACITY, SIZE, SUPERSAMPLE, TIME,
};
use crate::shot::{OptionValues, Renderer, Shot, timed};

pub static PRODUCT: ProductType = ProductType {
    name: "poses",
    help: ProductHelp {
        about: "Render one small picture of each model with a row for every clip, for golden tests",
        example: "polykiln poses footman.mdx --frames 8",
        heading: "Poses options",
        image_format: "File format, as for thumb [default: from the output's extension, or else png]",
        hidden_shot_options: &[
            &CLIP.info,
            &TIME.info,
            &PRESET.info,
            &LOOK.info,
            &BACKDROP.info,
            &GROUND.info,
            &SHADOW.info,
            &SHADOW_OPACITY.info,
            &SUPERSAMPLE.info,
            &MARGIN.info,
            &BORDER.info,
            &OVERLAY.info,
        ],
        reworded_shot_options: &[RewordedOption {
            option: &SIZE.info,
            value_name: "N|WxH",
            help: "Size of each pose in pixels [default: 64]",
        }],
    },
    options: PosesOptions::table,
    effective_options: OptionValues::effective::<PosesOptions>,
    build,
    has_contact_sheet: false,
    can_vary: true,
};

struct PosesProduct {
    options: PosesOptions,
    encoding: Encoding<'static>,
}

fn build(values: &OptionValues, choice: FormatChoice<'_>) -> Result<Arc<dyn Product>> {
    let encoding = choice.still_encoding()?;
    Ok(Arc::new(PosesProduct { options: values.build()?, encoding }))
}

impl Product for PosesProduct {
    fn suffix(&self, _: &Shot) -> String {
        format!("poses.{}", self.encoding.format.extension())
    }

    fn estimated_frames(&self) -> usize {
        200
    }

    fn adapt_shot<'s>(&self, shot: &'s Shot) -> Result<Cow<'s, Shot>> {
        super::adapt_shot(shot).map(Cow::Owned)
    }

    fn produce(&self, request: &Request<'_>, log: &mut ProductLog) -> Result<()> {
        let renderer = &request.renderers[0];
        if self.options.animated_only && renderer.model().clip_names().is_empty() {
            return Ok(());
        }
        let Some(frame) = super::render(renderer, request.shot, &self.options, log)? else { return Ok(()) };
        let bytes = timed(&mut log.timings.encode, || self.encoding.encode(&frame))?;
        request.send_bytes(request.output, FileRole::PICTURE, &bytes)?;
        log.files.push(request.output.to_owned());
        Ok(())
    }

    fn all_clips(&self, renderer: &Renderer) -> Vec<String> {
        renderer.model().clip_names().into_iter().map(str::to_owned).collect()
    }

    fn changed_clips(&self, renderer: &Renderer, differences: &[u8]) -> Result<Vec<ChangedClip>> {
        super::changed_clips(renderer, &self.options, differences)
    }
}
