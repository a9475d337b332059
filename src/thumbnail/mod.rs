//! Thumbnails: one still picture of each model.

use std::sync::Arc;

use crate::output::drawing::with_overlays;
use crate::output::product::{FileRole, Product, ProductHelp, ProductLog, ProductType, Request};
use crate::output::{ImageFormat, encode};
use crate::scene::Result;
use crate::shot::option_table::Choice;
use crate::shot::{OptionValues, Renderer, Stats, Still, timed};

pub static PRODUCT: ProductType = ProductType {
    name: "thumb",
    help: ProductHelp {
        about: "Render one picture of each model",
        example: "polykiln thumb units --assets ~/games/warcraft3 --size 512 --html out/index.html",
        heading: "Thumbnail options",
        image_format: "File format: png, png8 (indexed), webp or jpg [default: from the output's extension, or else png]",
        hidden_shot_options: &[],
        reworded_shot_options: &[],
    },
    options: Vec::new,
    effective_options: |_| OptionValues::default(),
    build,
    has_contact_sheet: true,
};

struct Thumbnail {
    format: ImageFormat,
}

fn build(_: &OptionValues, image_format: Option<&str>) -> Result<Arc<dyn Product>> {
    let format = image_format.map(ImageFormat::parse).transpose()?.unwrap_or_default();
    Ok(Arc::new(Thumbnail { format }))
}

impl Product for Thumbnail {
    fn suffix(&self) -> String {
        self.format.extension().to_owned()
    }

    fn produce(&self, request: &Request<'_>, log: &mut ProductLog) -> Result<()> {
        let renderer = &request.renderers[0];
        let Some(still) = Still::render(renderer, &mut log.timings)? else { return Ok(()) };
        log.stats = Stats::of_frame(renderer, &still);
        timed(&mut log.timings.encode, || {
            request.send_bytes(request.output, FileRole::PICTURE, &encode(&with_overlays(still), self.format)?)
        })?;
        log.files.push(request.output.to_owned());
        Ok(())
    }

    fn frame_to_explain(&self, renderer: &Renderer, _frame: usize) -> Result<Option<Still>> {
        Still::render_to_explain(renderer)
    }
}
