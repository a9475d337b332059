//! Loads a model with its unit, textures, palette and script.

use std::sync::Arc;

use super::faces::FaceClassifier;
use super::fbi::{UnitFlags, UnitInfo};
use super::game::GameStyle;
use super::mesh::{MeshBuilder, PieceMesh};
use super::model::TaModel;
use super::object::{self, Object};
use super::palette::LazyPalette;
use super::script::binding::PieceBinding;
use super::script::vm::{Engine, Vm};
use super::script::{ClipConfig, ClipSet};
use super::settings::{Profile, TaSettings, UnitChoice};
use super::texture::TaTexture;
use super::texture_files::{self, TextureFiles};
use super::texture_loader::TextureLoader;
use super::{kingdoms, rules, units};
use crate::assets::{FileTree, has_extension};
use crate::formats::LoadContext;
use crate::scene::{Model, Result};

/// Loads a model from the bytes of a 3DO file, or of an FBI file that names one.
pub fn load(file: &[u8], context: &mut LoadContext) -> Result<Box<dyn Model>> {
    let settings = TaSettings::new(&context.settings);
    let is_fbi = has_extension(context.assets.model(), &["fbi"]) && !object::has_valid_root(file, file.len());
    let (object, unit) = if is_fbi {
        load_from_fbi(file, context, &settings.unit)?
    } else {
        load_from_3do(file, context, &settings.unit)?
    };
    let context = &*context;
    let switches = &context.rules;

    let files = TextureFiles::new(context);
    let side_palette = kingdoms::side_palette(context, unit.as_ref());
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

    let (script, script_file) = units::load_script(context, &settings.unit, unit.as_ref()).unzip();
    let script = script.unwrap_or_default();
    let piece_names: Vec<&str> = object.pieces.iter().map(|piece| piece.name.as_str()).collect();
    let binding = if switches.is_on(&rules::BIND_PIECES_BY_NAME) {
        PieceBinding::by_name(&script.pieces, &piece_names)
    } else {
        PieceBinding::by_index(script.pieces.len(), piece_names.len())
    };
    let draw_order = if classifier.uses_game_order() {
        binding.piece_order.iter().rev().copied().collect()
    } else {
        (0..meshes.len()).collect()
    };

    let flags = unit.as_ref().map(|unit| unit.flags).unwrap_or_default();
    let clip_config = ClipConfig {
        runs_create: switches.is_on(&rules::CREATE_SCRIPT),
        starts_activated: flags.contains(UnitFlags::ACTIVATE_WHEN_BUILT) && switches.is_on(&rules::ACTIVATED_POSE),
        activates_to_build: unit.as_ref().is_none_or(|unit| unit.is_structure) || flags.contains(UnitFlags::CAN_FLY),
        arguments: settings.arguments.clone(),
        pieces_affecting_visible_faces: pieces_affecting_visible_faces(&object, &meshes, &binding),
        visible_piece_script_indices: visible_piece_script_indices(&meshes, &binding),
        texture_loop_ticks: common_loop_ticks(textures.iter().flatten()),
    };
    let engine = if profile == Profile::Spring { Engine::Spring } else { Engine::Original };
    let clips = ClipSet::new(Vm::new(script, engine, settings.seed), clip_config);
    let game_style =
        context.game_view.then(|| GameStyle::new(context, &settings, unit.as_ref(), profile, palette.get()));

    Ok(Box::new(TaModel {
        object,
        meshes,
        textures,
        texture_infos,
        draw_order,
        binding,
        clips,
        game_style,
        switches: switches.clone(),
        warnings: Arc::clone(&context.warnings),
        profile,
        unit,
        script_file,
        palette: palette.into_used(),
    }))
}

/// Parses a 3DO file, and finds the game's root and the model's unit.
fn load_from_3do(file: &[u8], context: &mut LoadContext, choice: &UnitChoice) -> Result<(Object, Option<UnitInfo>)> {
    let object = object::parse(file, &context.warnings)?;
    context.assets.find_root(&["objects3d"], 1, |tree, _| texture_files::has_textures(tree).into());
    Ok((object, units::find_unit(context, choice)))
}

/// Parses an FBI file, and finds the game's root and the unit's model.
fn load_from_fbi(file: &[u8], context: &mut LoadContext, choice: &UnitChoice) -> Result<(Object, Option<UnitInfo>)> {
    let unit = UnitInfo::parse(file, context.assets.model())?;
    let is_game_root = |tree: &FileTree, fbi_folder: &str| {
        usize::from(tree.has_folder("objects3d") || units::is_unit_folder(&fbi_folder.to_lowercase()))
    };
    context.assets.find_root(&[], 1, is_game_root);
    let model = unit.find_model(&context.assets)?;
    let object = context
        .assets
        .read(&model)
        .and_then(|bytes| object::parse(&bytes, &context.warnings))
        .map_err(|error| error.in_file(model.path()))?;
    Ok((object, if *choice == UnitChoice::Auto { Some(unit) } else { units::find_unit(context, choice) }))
}

/// Returns the script pieces that move anything visible: their own faces, or those of a descendant.
fn pieces_affecting_visible_faces(object: &Object, meshes: &[PieceMesh], binding: &PieceBinding) -> Vec<usize> {
    // Each one costs memory for every tick that is recorded. No real unit comes near this.
    const MAX_PIECES: usize = 512;
    let mut moves_faces: Vec<bool> = meshes.iter().map(PieceMesh::is_visible).collect();
    for (index, piece) in object.pieces.iter().enumerate().rev() {
        if let Some(parent) = piece.parent {
            moves_faces[parent] |= moves_faces[index];
        }
    }
    let watched = (0..meshes.len()).filter(|&piece| moves_faces[piece]);
    watched.filter_map(|piece| binding.script_indices[piece]).take(MAX_PIECES).collect()
}

/// Returns, for each piece that has a visible face, its index in the script if it has one.
fn visible_piece_script_indices(meshes: &[PieceMesh], binding: &PieceBinding) -> Vec<Option<usize>> {
    (0..meshes.len()).filter(|&piece| meshes[piece].is_visible()).map(|piece| binding.script_indices[piece]).collect()
}

/// Returns the ticks after which all textures repeat together. Beyond `MAX_TICKS`, the longest loop is used instead.
fn common_loop_ticks<'a>(textures: impl Iterator<Item = &'a TaTexture>) -> usize {
    const MAX_TICKS: usize = 450;
    let least_common_multiple = |a: usize, b: usize| (a..=MAX_TICKS).step_by(a).find(|ticks| ticks % b == 0);
    textures.map(TaTexture::loop_ticks).fold(1, |a, b| least_common_multiple(a, b).unwrap_or(a.max(b)))
}
