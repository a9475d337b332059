//! OpenBVE's objects, routes and trains, as version 1.13.0.8 draws them.

mod animator;
mod built_in;
mod camera;
mod colour_key;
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
mod train;
pub mod world;
mod xml;

use super::{Candidate, Confidence, Format};
use crate::assets::has_extension;
pub use train::FILE_NAMES as TRAIN_FILE_NAMES;

pub const FORMAT: Format = Format {
    name: "openbve",
    title: "OpenBVE",
    extensions: &["csv", "b3d", "animated", "obj", "rw"],
    detect,
    load: |file, context| Ok(Box::new(load::load(file, context)?)),
    rules: rules::ALL,
    settings: settings::ALL,
};

fn detect(Candidate { path, head, length }: Candidate<'_>) -> Confidence {
    if train::is_train_file(path) {
        // A search takes a train's first file for the model.
        return if has_extension(path, &["dat"]) { Confidence::Content } else { Confidence::Alias };
    }
    if is_bve5(head) {
        return Confidence::NotAModel;
    }
    if !has_extension(path, &["csv", "b3d", "obj", "rw"]) {
        return Confidence::Extension.only_if(has_extension(path, &["animated"]));
    }
    let text = spreadsheet::keyword_text(head);
    let by_content = if has_extension(path, &["obj"]) {
        // OpenBVE's OBJ files are found as states of animated objects, and most others are not meant for it.
        Confidence::Alias.only_if(text.lines().any(|line| line.starts_with("v ")))
    } else if has_extension(path, &["rw"]) {
        Confidence::Content.only_if(route::is_route_or_fragment(&text))
    } else {
        Confidence::Content.only_if(text.contains("meshbuilder") || route::is_complete_route(&text))
    };
    let is_whole_file = head.len() == length;
    by_content.max(Confidence::NotAModel.only_if(is_whole_file))
}

/// Returns whether a file starts like one of BVE5's, as in `BveTs Map 2.02`.
fn is_bve5(bytes: &[u8]) -> bool {
    const HEAD_BYTES: usize = 16;
    encoding::lowercase_ascii(&bytes[..bytes.len().min(HEAD_BYTES)]).starts_with("bvets ")
}
