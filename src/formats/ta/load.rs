//! Gathers a model's files: its unit, textures, palette and script.

use std::cell::OnceCell;
use std::sync::Arc;

use super::definition::{self, Definition};
use super::game::Style;
use super::mesh::{Builder, PieceMesh};
use super::model::Unit;
use super::parse::{self, Object};
use super::script::cob::Script;
use super::script::machine::{GAME_THREADS, Machine, SPRING_THREADS};
use super::script::{Binding, Repertoire, Setup};
use super::skin::Skin;
use super::textures::{self, Library};
use super::verdict::Judge;
use super::{ARGUMENTS, Profile, SEED, UNIT, kingdoms, palette, rules, team};
use crate::assets::{Asset, FileTree, has_extension};
use crate::formats::LoadContext;
use crate::scene::{Model, Result, WarningKind};

pub fn load(file: &[u8], context: &mut LoadContext) -> Result<Box<dyn Model>> {
    let (object, definition) = object_and_unit(file, context)?;
    let context = &*context;
    let library = Library::new(context);
    let side_palette = kingdoms::side_palette(context, definition.as_ref());
    let profile = library.profile(&object.texture_names, side_palette.is_some());
    let player = team::choose(context);
    let side_palette =
        side_palette.filter(|_| profile == Profile::Kingdoms && context.rules.is_on(&rules::KINGDOMS_PALETTE));

    // Many Spring models use no palette, and must not be warned for lacking one.
    let found = palette::chosen(context)?.map_or_else(OnceCell::new, OnceCell::from);
    let find_palette = || found.get_or_init(|| palette::find(context, profile, side_palette.as_deref()));
    let palette = || Arc::clone(&find_palette().palette);
    let skins: Vec<_> = object.texture_names.iter().map(|name| library.load(name, profile, player, &palette)).collect();

    let judge = Judge { profile, switches: &context.rules, skins: &skins };
    let builder = Builder { object: &object, judge: &judge, palette: &palette };
    let pieces = object.pieces.iter().enumerate();
    let meshes: Vec<PieceMesh> = pieces.map(|(i, piece)| builder.mesh(piece, &judge.verdicts(piece, i == 0))).collect();

    let (script, script_file) = script(context, definition.as_ref()).unzip();
    let script = script.unwrap_or_default();
    let names = Vec::from_iter(object.pieces.iter().map(|piece| &*piece.name));
    let binding = if context.rules.is_on(&rules::PIECE_NAMES) {
        Binding::by_name(&script.pieces, &names)
    } else {
        Binding::by_number(script.pieces.len(), names.len())
    };
    let drawn =
        binding.joints.iter().zip(&meshes).filter(|(_, mesh)| !mesh.visible.is_empty()).map(|(&joint, _)| joint);
    let setup = setup(context, definition.as_ref(), watched(&object, &meshes, &binding), drawn.collect(), &skins);
    let unit = Unit {
        order: if judge.reorders() {
            binding.order.iter().rev().copied().collect()
        } else {
            (0..meshes.len()).collect()
        },
        repertoire: Repertoire::new(machine(context, script, profile), setup),
        game: context.game_view.then(|| Style::new(context, definition.as_ref(), profile, find_palette())),
        palette: found.into_inner(),
        switches: context.rules.clone(),
        warnings: Arc::clone(&context.warnings),
        object,
        meshes,
        skins,
        binding,
        definition,
        script_file,
        profile,
    };

    let textures = unit.textures();
    let missing: Vec<_> = textures.iter().filter(|texture| !texture.found).map(|texture| &*texture.name).collect();
    context.warn_of_missing_textures(&missing, || format!("{}; point --assets at the game", library.searched()));
    Ok(Box::new(unit))
}

/// The input is either of the two, and leads to the other.
fn object_and_unit(file: &[u8], context: &mut LoadContext) -> Result<(Object, Option<Definition>)> {
    let path = context.assets.model().to_owned();
    if !has_extension(&path, &["fbi"]) || parse::recognises(file, file.len()) {
        let object = parse::parse(file, &context.warnings)?;
        context.assets.find_root(&["objects3d"], 1, |tree, _| textures::folder_has_textures(tree).into());
        return Ok((object, Definition::of_model(context)));
    }
    let unit = Definition::parse(file, &path)?;
    let is_game =
        |tree: &FileTree, home: &str| tree.has_folder("objects3d") || definition::is_unit_folder(&home.to_lowercase());
    context.assets.find_root(&[], 1, |tree, home| is_game(tree, home).into());
    let model = unit.find_model(&context.assets)?;
    let object = context.assets.read(&model).and_then(|bytes| parse::parse(&bytes, &context.warnings));
    let unit = if context.settings.get(&UNIT).is_none_or(|name| name == "auto") {
        Some(unit)
    } else {
        Definition::of_model(context)
    };
    Ok((object.map_err(|error| error.in_file(model.path()))?, unit))
}

/// It is named after the unit. Where there is no FBI, as in newer Spring games, the model's name serves.
fn script(context: &LoadContext, unit: Option<&Definition>) -> Option<(Arc<Script>, Asset)> {
    let find = |name: &str| definition::find_script(&context.assets, name);
    let file = match (context.settings.get(&UNIT).as_deref().unwrap_or("auto"), unit) {
        ("none", _) => None,
        (_, Some(unit)) => find(&unit.id).or_else(|| find(&definition::stem(unit.file.as_ref()))).or_else(|| {
            let advice =
                format!("looked in {}; without it, spare parts and flashes show", context.assets.describe_roots());
            context.warnings.add_missing(
                WarningKind::MissingFile,
                "script",
                &format!("scripts/{}.cob", unit.id),
                advice,
            );
            None
        }),
        ("auto", None) => find(&context.assets.model_stem()),
        (name, None) => find(name),
    }?;
    Some((context.ok_or_warn(context.assets.decoded(&file, |bytes| Script::parse(&bytes)))?, file))
}

fn machine(context: &LoadContext, script: Arc<Script>, profile: Profile) -> Machine {
    let seed = context.settings.get(&SEED);
    let is_spring = profile == Profile::Spring;
    let mut machine = Machine::new(script, if is_spring { SPRING_THREADS } else { GAME_THREADS }, seed.unwrap_or(0));
    machine.values.is_spring = is_spring;
    machine
}

fn setup(
    context: &LoadContext,
    unit: Option<&Definition>,
    watched: Vec<usize>,
    drawn: Vec<Option<usize>>,
    skins: &[Option<Skin>],
) -> Setup {
    const LONGEST_LOOP: usize = 450;
    let together = |a: usize, b: usize| (a..=LONGEST_LOOP).step_by(a).find(|ticks| ticks % b == 0).unwrap_or(a.max(b));
    Setup {
        runs_create: context.rules.is_on(&rules::CREATE_SCRIPT),
        is_switched_on: unit.is_some_and(|unit| unit.flags.is_switched_on) && context.rules.is_on(&rules::SWITCHED_ON),
        opens_to_build: unit.is_none_or(|unit| unit.is_structure || unit.flags.flies),
        arguments: context.settings.get(&ARGUMENTS),
        watched,
        drawn,
        texture_ticks: skins.iter().flatten().map(Skin::ticks).fold(1, together),
    }
}

/// The joints of the pieces that have, or carry, a drawn face.
fn watched(object: &Object, meshes: &[PieceMesh], binding: &Binding) -> Vec<usize> {
    // Each costs memory for every tick that is recorded, and no real unit comes near this.
    const MOST: usize = 512;
    let mut matters: Vec<bool> = meshes.iter().map(|mesh| !mesh.visible.is_empty()).collect();
    for (index, piece) in object.pieces.iter().enumerate().rev() {
        if let Some(parent) = piece.parent {
            matters[parent] |= matters[index];
        }
    }
    binding.joints.iter().zip(matters).filter_map(|(joint, matters)| joint.filter(|_| matters)).take(MOST).collect()
}
