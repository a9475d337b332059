//! Loads a 3DO with its textures and palette.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use serde_json::json;

use super::mesh::{Builder, Mesh};
use super::parse::{self, Object};
use super::pose::Stance;
use super::textures::{self, Library, Skin};
use super::verdict::Judge;
use super::{Profile, palette, rules, team};
use crate::assets::Asset;
use crate::formats::Context;
use crate::scene::{
    Axes, Description, Handedness, Model, Part, Pose, PoseRequest, Poses, Result, RuleSwitches, TextureUse,
};

pub struct Unit {
    pub object: Object,
    /// One for each piece.
    pub meshes: Vec<Mesh>,
    /// One for each texture name.
    pub skins: Vec<Option<Skin>>,
    pub last_piece_first: bool,
    pub switches: RuleSwitches,
    profile: Profile,
    palette_file: Option<Asset>,
}

pub fn load(file: &[u8], context: &mut Context) -> Result<Box<dyn Model>> {
    let object = parse::parse(file, &context.warnings)?;
    context.assets.find_root(&["objects3d"], 1, |tree, _| textures::folder_has_textures(tree).into());
    let context = &*context;
    let library = Library::new(context);
    let (profile, player) = (library.profile(&object.texture_names), team::choose(context));

    // Many Spring models use no palette, and must not be warned for lacking one.
    let found = palette::chosen(context)?.map_or_else(OnceCell::new, OnceCell::from);
    let palette = || Arc::clone(&found.get_or_init(|| palette::find(context, profile)).palette);
    let skins: Vec<_> = object.texture_names.iter().map(|name| library.load(name, profile, player, &palette)).collect();

    let judge = Judge { profile, switches: &context.rules, skins: &skins };
    let builder = Builder { object: &object, judge: &judge, palette: &palette };
    let meshes = object
        .pieces
        .iter()
        .enumerate()
        .map(|(i, piece)| builder.mesh(piece, &judge.verdicts(piece, i == 0)))
        .collect();
    let (last_piece_first, palette_file) = (judge.reorders(), found.into_inner().and_then(|found| found.file));
    let unit = Unit { object, meshes, skins, last_piece_first, switches: context.rules.clone(), profile, palette_file };

    let textures = unit.textures();
    let missing: Vec<_> = textures.iter().filter(|texture| !texture.found).map(|texture| &*texture.name).collect();
    context.warn_of_missing_textures(&missing, || format!("{}; point --assets at the game", library.searched()));
    Ok(Box::new(unit))
}

impl Unit {
    /// Each name once, however it is spelt.
    fn textures(&self) -> Vec<TextureUse> {
        let mut seen = BTreeSet::new();
        let names = self.object.texture_names.iter().zip(&self.skins);
        let file = |skin: &Skin| skin.file.path().display().to_string();
        names
            .filter(|(name, skin)| seen.insert((name.to_ascii_lowercase(), skin.is_some())))
            .map(|(name, skin)| TextureUse { name: name.clone(), found: skin.is_some(), file: skin.as_ref().map(file) })
            .collect()
    }
}

impl Model for Unit {
    fn axes(&self) -> Axes {
        let handedness = if self.switches.on(&rules::LEFT_HANDED) { Handedness::Left } else { Handedness::Right };
        Axes { handedness, up: Vec3::Y, front: Vec3::NEG_Z }
    }

    fn describe(&self) -> Description {
        let pieces = &self.object.pieces;
        let part = |piece: &parse::Piece| Part {
            name: piece.name.clone(),
            parent: piece.parent,
            vertices: piece.vertices.len(),
            faces: piece.primitives.len(),
        };
        let palette = self.palette_file.as_ref().map(|file| file.path().display().to_string());
        Description {
            triangles: pieces
                .iter()
                .flat_map(|piece| &piece.primitives)
                .map(|face| face.stored_corners.saturating_sub(2))
                .sum(),
            parts: pieces.iter().map(part).collect(),
            textures: self.textures(),
            details: [("profile".to_owned(), json!(self.profile)), ("palette".to_owned(), json!(palette))]
                .into_iter()
                .collect(),
        }
    }

    fn poses(&self, request: PoseRequest) -> Poses<'_> {
        Box::new(request.times.into_iter().map(|_| Ok(Box::new(Stance::at_rest(self)) as Box<dyn Pose>)))
    }
}
