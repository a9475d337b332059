//! Loads a model with its unit, textures, palette and script.

use super::animator::{Animator, ModelPiece};
use super::faces::FaceClassifier;
use super::game::GameStyle;
use super::mesh::{MeshBuilder, PieceMesh};
use super::model::TaModel;
use super::object::{self, Object};
use super::palette::LazyPalette;
use super::s3o::{self, S3oModel};
use super::settings::{Profile, TaSettings};
use super::texture::TaTexture;
use super::texture_files::{self, TextureFiles};
use super::texture_loader::TextureLoader;
use super::unit::{self, ModelFormat, OpenedUnit, Pairing, UnitModel};
use super::{kingdoms, rules};
use crate::formats::LoadContext;
use crate::scene::{Error, Model, Result};

/// Loads a model from the bytes of a 3DO file, or of a unit's definition.
pub fn load(file: &[u8], context: &mut LoadContext) -> Result<Box<dyn Model>> {
    if unit::is_definition(context.assets.model()) && !object::has_valid_root(file, file.len()) {
        return load_unit(file, context);
    }
    let settings = TaSettings::new(&context.settings);
    let object = object::parse(file, &context.warnings)?;
    context.assets.find_root(&["objects3d"], 1, |tree, _| texture_files::has_textures(tree).into());
    let pairing = unit::pair(context, &settings.unit, UnitModel::opened(&context.assets, ModelFormat::ThreeDo));
    Ok(Box::new(assemble(object, context, &settings, pairing)?))
}

/// Loads the model that a unit's definition names, which is a 3DO or an S3O.
pub fn load_unit(definition: &[u8], context: &mut LoadContext) -> Result<Box<dyn Model>> {
    let settings = TaSettings::new(&context.settings);
    let OpenedUnit { model_file, pairing } = unit::open(definition, context, &settings.unit)?;
    let in_model_file = |error: Error| error.in_file(model_file.path());
    let bytes = context.assets.read(&model_file).map_err(in_model_file)?;
    if s3o::FORMAT.matches_extension(model_file.path()) {
        let file = s3o::file::parse(&bytes, &context.warnings).map_err(in_model_file)?;
        Ok(Box::new(S3oModel::new(file, context, &settings, pairing)?))
    } else {
        let object = object::parse(&bytes, &context.warnings).map_err(in_model_file)?;
        Ok(Box::new(assemble(object, context, &settings, pairing)?))
    }
}

fn assemble(object: Object, context: &LoadContext, settings: &TaSettings, pairing: Pairing) -> Result<TaModel> {
    let switches = &context.rules;

    let files = TextureFiles::new(context);
    let side_palette = kingdoms::side_palette(context, pairing.unit.as_ref());
    let profile = match settings.profile {
        Some(profile) => profile,
        None if side_palette.is_some() => Profile::Kingdoms,
        None if files.suggest_spring(&object.texture_names) => Profile::Spring,
        None => Profile::Ta,
    };
    let uses_side_palette = profile == Profile::Kingdoms && switches.is_on(&rules::KINGDOMS_PALETTE);
    let side_palette = if uses_side_palette { side_palette } else { None };
    let palette = LazyPalette::new(context, settings.palette.as_deref(), profile, side_palette)?;

    let mut loader = TextureLoader::new(context, &files, profile, &palette);
    let textures: Vec<_> = object.texture_names.iter().map(|name| loader.load(name)).collect();
    let texture_infos = loader.finish();

    let classifier =
        FaceClassifier { profile, neutral_placeholders: context.neutral_placeholders, switches, textures: &textures };
    let builder = MeshBuilder { object: &object, classifier: &classifier, palette: &palette };
    let meshes: Vec<PieceMesh> = (0..object.pieces.len()).map(|piece| builder.build(piece)).collect();

    let pieces = Vec::from_iter(object.pieces.iter().zip(&meshes).map(|(piece, mesh)| ModelPiece {
        name: &piece.name,
        parent: piece.parent,
        is_visible: mesh.is_visible(),
    }));
    let texture_loop_ticks = common_loop_ticks(textures.iter().flatten());
    let animator = Animator::new(context, settings, pairing, profile, &pieces, texture_loop_ticks);
    let draw_order = if classifier.uses_game_order() {
        animator.binding.piece_order.iter().rev().copied().collect()
    } else {
        (0..meshes.len()).collect()
    };
    let unit = animator.pairing.unit.as_ref();
    let game_style = context.game_view.then(|| GameStyle::new(context, settings, unit, profile, palette.get()));

    Ok(TaModel {
        object,
        meshes,
        textures,
        texture_infos,
        draw_order,
        animator,
        game_style,
        switches: switches.clone(),
        profile,
        palette: palette.into_used(),
    })
}

/// Returns the ticks after which all textures repeat together. Beyond `MAX_TICKS`, the longest loop is used instead.
fn common_loop_ticks<'a>(textures: impl Iterator<Item = &'a TaTexture>) -> usize {
    const MAX_TICKS: usize = 450;
    let least_common_multiple = |a: usize, b: usize| (a..=MAX_TICKS).step_by(a).find(|ticks| ticks % b == 0);
    textures.map(TaTexture::loop_ticks).fold(1, |a, b| least_common_multiple(a, b).unwrap_or(a.max(b)))
}
