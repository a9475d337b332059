//! OpenBVE's objects and routes, as version 1.13.0.8 draws them.

mod animator;
mod damping;
mod draw;
mod encoding;
pub mod formula;
mod framing;
pub mod load;
mod loader;
pub mod mesh;
pub mod model;
pub mod number;
mod part;
mod paths;
mod pose;
mod primitives;
mod read;
mod route;
mod rules;
mod settings;
mod simulation;
mod source;
pub mod spreadsheet;
mod static_object;
pub mod textures;
pub mod world;

use super::{Candidate, Confidence, Format};
use crate::assets::has_extension;

pub const FORMAT: Format = Format {
    name: "openbve",
    title: "OpenBVE",
    extensions: &["csv", "b3d", "animated", "obj"],
    detect,
    load: |file, context| Ok(Box::new(load::load(file, context)?)),
    rules: rules::ALL,
    settings: settings::ALL,
};

fn detect(Candidate { path, head, length }: Candidate<'_>) -> Confidence {
    if !has_extension(path, &["csv", "b3d", "obj"]) {
        return Confidence::Extension.only_if(has_extension(path, &["animated"]));
    }
    let text = spreadsheet::keyword_text(head);
    let by_content = if has_extension(path, &["obj"]) {
        // OpenBVE's OBJ files are found as states of animated objects, and most others are not meant for it.
        Confidence::Alias.only_if(text.lines().any(|line| line.starts_with("v ")))
    } else {
        Confidence::Content.only_if(text.contains("meshbuilder") || route::is_complete_route(&text))
    };
    let is_whole_file = head.len() == length;
    by_content.max(Confidence::NotAModel.only_if(is_whole_file))
}
