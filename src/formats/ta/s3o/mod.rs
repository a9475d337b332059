//! S3O, the model format of the Spring and Recoil engines. It shares units, scripts and clips with 3DO.

mod draw;
pub mod file;
mod material;
mod mesh;
mod model;
mod rules;

use super::settings::TaSettings;
use super::unit::{self, ModelFormat, UnitModel};
use crate::assets::{FileTree, has_extension};
use crate::formats::{Candidate, Confidence, Format, LoadContext};
use crate::scene::{Model, Result};
pub use model::S3oModel;

pub const FORMAT: Format = Format {
    name: "s3o",
    title: "Spring S3O",
    extensions: &["s3o"],
    detect,
    load,
    rules: rules::ALL,
    settings: &[&material::ENVIRONMENT],
};

fn detect(file: Candidate<'_>) -> Confidence {
    if file.head.starts_with(file::SIGNATURE) {
        Confidence::Content
    } else if has_extension(file.path, FORMAT.extensions) {
        Confidence::Extension
    } else {
        unit::detect(file, ModelFormat::S3o)
    }
}

/// Loads a model from the bytes of an S3O file, or of a unit definition that names one.
fn load(bytes: &[u8], context: &mut LoadContext) -> Result<Box<dyn Model>> {
    if !bytes.starts_with(file::SIGNATURE) && unit::is_definition(context.assets.model()) {
        return super::load::load_unit(bytes, context);
    }
    let settings = TaSettings::new(&context.settings);
    let file = file::parse(bytes, &context.warnings)?;
    let has_texture = |tree: &FileTree, _: &str| {
        usize::from(material::paths(&file.texture_names[0]).iter().any(|path| tree.find(path).is_some()))
    };
    context.assets.find_root(&["objects3d"], 1, has_texture);
    let model = UnitModel::opened(&context.assets, ModelFormat::S3o);
    let pairing = unit::pair(context, &settings.unit, model);
    Ok(Box::new(S3oModel::new(file, context, &settings, pairing)?))
}
