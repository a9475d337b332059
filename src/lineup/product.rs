//! The line-up as a product of the command line and of plans.

use std::borrow::Cow;
use std::sync::Arc;

use super::LineupOptions;
use crate::output::Encoding;
use crate::output::product::{
    FileRole, FormatChoice, Product, ProductHelp, ProductLog, ProductType, Request, RewordedOption,
};
use crate::scene::Result;
use crate::shot::option_table::Options;
use crate::shot::options::table::{EYE, FAR, FOCUS, FOV, MARGIN, NEAR, ORTHO, SIZE, TARGET, UP, ZOOM};
use crate::shot::{OptionValues, Shot, timed};

pub static PRODUCT: ProductType = ProductType {
    name: "lineup",
    help: ProductHelp {
        about: "Render one labelled picture of all the models, at one scale",
        example: "polykiln lineup 'objects3d/arm*.3do' --sort height --look studio -o arm.png",
        heading: "Line-up options",
        image_format: "File format, as for thumb [default: from the output's extension, or else png]",
        hidden_shot_options: &[
            &EYE.info,
            &TARGET.info,
            &UP.info,
            &NEAR.info,
            &FAR.info,
            &FOV.info,
            &ORTHO.info,
            &ZOOM.info,
            &MARGIN.info,
            &FOCUS.info,
        ],
        reworded_shot_options: &[RewordedOption {
            option: &SIZE.info,
            value_name: "N|WxH",
            help: "Size of the whole picture in pixels [default: as large as the models need]",
        }],
    },
    options: LineupOptions::table,
    effective_options: OptionValues::effective::<LineupOptions>,
    build,
    has_contact_sheet: false,
    can_vary: false,
};

struct LineupProduct {
    options: LineupOptions,
    encoding: Encoding<'static>,
}

fn build(values: &OptionValues, choice: FormatChoice<'_>) -> Result<Arc<dyn Product>> {
    let encoding = choice.still_encoding()?;
    Ok(Arc::new(LineupProduct { options: values.build()?, encoding }))
}

impl Product for LineupProduct {
    fn suffix(&self, _: &Shot) -> String {
        format!("lineup.{}", self.encoding.format.extension())
    }

    fn combines_models(&self) -> bool {
        true
    }

    fn adapt_shot<'s>(&self, shot: &'s Shot) -> Result<Cow<'s, Shot>> {
        super::adapt_shot(shot).map(Cow::Owned)
    }

    fn produce(&self, request: &Request<'_>, log: &mut ProductLog) -> Result<()> {
        let rendered = super::render(request.renderers, request.shot, &self.options, log);
        // No single model is at fault.
        let Some(frame) = rendered.map_err(|error| error.in_file(request.output))? else { return Ok(()) };
        let bytes = timed(&mut log.timings.encode, || self.encoding.encode(&frame))?;
        request.send_bytes(request.output, FileRole::PICTURE, &bytes)?;
        log.files.push(request.output.to_owned());
        Ok(())
    }
}
