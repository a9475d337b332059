//! Warcraft III models, in binary MDX or text MDL, drawn as the game's model viewers draw them.

mod debug_lines;
mod defaults;
pub mod document;
mod draw;
mod effects;
mod framing;
mod layers;
mod lights;
mod load;
mod material;
mod mdl;
mod mdx;
mod mesh;
mod model;
pub mod particles;
mod portrait;
mod pose;
mod rules;
pub mod skeleton;
mod team;
mod textures;
pub mod track;

#[cfg(feature = "internals")]
pub use load::parse;

use super::{Candidate, Confidence, Format, Setting, Settings};

pub const FORMAT: Format = Format {
    name: "mdx",
    title: "Warcraft III MDX and MDL",
    extensions: &["mdx", "mdl"],
    // The extension alone proves nothing: Quake's models are `.mdl`, and Markdown with JSX is `.mdx`.
    detect: |Candidate { head, .. }| {
        Confidence::Content.only_if(head.starts_with(mdx::SIGNATURE) || mdl::has_mdl_header(head))
    },
    load: load::load,
    rules: rules::ALL,
    settings: &[&EMITTERS, &DENSITY, &SEED, &layers::GRAPHICS, &layers::TILESET],
};

const EMITTERS: Setting<bool> = Setting::on_by_default("wc3.emitters", "Whether particles and ribbons are drawn");
const DENSITY: Setting<Option<f64>> = Setting::positive_number("wc3.density", "Multiplies the number of particles");
const SEED: Setting<Option<u64>> = Setting::whole_number("wc3.seed", "Random seed for the particles");

/// The values of the format's settings.
struct MdxSettings {
    emitters: bool,
    density: f64,
    seed: u64,
}

impl MdxSettings {
    fn new(settings: &Settings) -> Self {
        Self {
            emitters: settings.get(&EMITTERS),
            density: settings.get(&DENSITY).unwrap_or(1.0),
            seed: settings.get(&SEED).unwrap_or(0),
        }
    }
}
