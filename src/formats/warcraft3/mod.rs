//! Warcraft III models, as binary MDX or text MDL, drawn as the game's viewers draw them.

pub mod document;
mod draw;
mod effects;
mod layers;
mod lights;
mod mdl;
mod mdl_syntax;
mod mdl_tracks;
mod mdx;
mod mdx_nodes;
mod mesh;
mod model;
mod moment;
mod particles;
mod pose;
mod ribbons;
mod rules;
pub mod skeleton;
mod team;
mod textures;
pub mod track;

pub use model::parse;

use super::{Candidate, Confidence, Format, Setting};

pub const FORMAT: Format = Format {
    name: "mdx",
    title: "Warcraft III MDX and MDL",
    extensions: &["mdx", "mdl"],
    // Quake's models and Markdown with JSX have the same ones.
    detect: |Candidate { head, .. }| {
        Confidence::Content.only_if(head.starts_with(mdx::SIGNATURE) || mdl_syntax::recognises(head))
    },
    load: model::load,
    rules: rules::ALL,
    settings: &[&EMITTERS, &DENSITY, &SEED],
};

const EMITTERS: Setting<bool> = Setting::on_by_default("wc3.emitters", "Whether particles and ribbons are drawn");
const DENSITY: Setting<Option<f64>> = Setting::positive_number("wc3.density", "Multiplies the number of particles");
const SEED: Setting<Option<u64>> =
    Setting::whole_number("wc3.seed", "Chooses another run of the particles' random numbers");
