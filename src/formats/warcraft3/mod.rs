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

use super::{Claim, Format, Sample, Setting, SettingKind};

pub const FORMAT: Format = Format {
    name: "mdx",
    title: "Warcraft III MDX and MDL",
    extensions: &["mdx", "mdl"],
    // Quake's models and Markdown with JSX have the same ones.
    claim: |Sample { head, .. }| Claim::Content.when(head.starts_with(mdx::SIGNATURE) || mdl_syntax::recognises(head)),
    load: model::load,
    rules: rules::ALL,
    settings: &[&EMITTERS, &DENSITY, &SEED],
};

const EMITTERS: Setting = Setting {
    key: "wc3.emitters",
    kind: SettingKind::Choice(&["on", "off"]),
    help: "Whether particles and ribbons are drawn",
};
const DENSITY: Setting =
    Setting { key: "wc3.density", kind: SettingKind::Positive, help: "Multiplies the number of particles" };
const SEED: Setting =
    Setting { key: "wc3.seed", kind: SettingKind::Whole, help: "Chooses another run of the particles' random numbers" };
