//! Finds a model's textures, makes the replaceable ones, and stands in for those that are missing.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::document::{Bitmap, Document, FilterMode, Role};
use super::rules::{STAND_INS, TEAM_COLOUR};
use super::team;
use crate::assets::{Asset, FileTree, first_found};
use crate::common::placeholder;
use crate::formats::LoadContext;
use crate::scene::{Result, Rgba, Rule, Texture, TextureInfo, WHITE};

const EXTENSIONS: [&str; 4] = ["blp", "dds", "tga", "png"];
const STOCK: [(u32, &str); 8] = [
    (11, "Cliff/Cliff0"),
    (31, "LordaeronTree/LordaeronSummerTree"),
    (32, "AshenvaleTree/AshenTree"),
    (33, "BarrensTree/BarrensTree"),
    (34, "NorthrendTree/NorthTree"),
    (35, "Mushroom/MushroomTree"),
    (36, "RuinsTree/RuinsTree"),
    (37, "OutlandMushroomTree/MushroomTree"),
];

#[derive(Clone, Debug)]
pub struct Skin {
    pub name: String,
    /// `None` if it is missing.
    pub texture: Option<Arc<Texture>>,
    pub wrap: [bool; 2],
    pub is_team: bool,
}

pub struct Skins {
    /// One for each of the document's bitmaps.
    pub of_bitmaps: Vec<Skin>,
    /// The team's colour and its glow.
    pub replaceable: [Skin; 2],
    pub team: Rgba,
    pub uses: Vec<TextureInfo>,
    /// Grey, and a soft spot. `None` if that rule is off.
    stand_ins: Option<[Arc<Texture>; 2]>,
}

fn path_of(bitmap: &Bitmap) -> Option<String> {
    let stock = || {
        STOCK
            .iter()
            .find(|(id, _)| *id == bitmap.replaceable)
            .map(|(_, name)| format!("ReplaceableTextures/{name}.blp"))
    };
    let path = Some(bitmap.path.trim().replace('\\', "/")).filter(|path| !path.is_empty()).or_else(stock);
    path.filter(|path| !matches!(bitmap.replaceable, 1 | 2) && fixed_team(path).is_none())
}

/// For a path such as `ReplaceableTextures/TeamGlow/TeamGlow03.blp`: whether it is a glow, and the team.
fn fixed_team(path: &str) -> Option<(bool, usize)> {
    let lower = path.replace('\\', "/").to_ascii_lowercase();
    let name = lower.strip_prefix("replaceabletextures/")?.rsplit('/').next()?.split('.').next()?;
    let (is_glow, number) = name
        .strip_prefix("teamglow")
        .map(|rest| (true, rest))
        .or_else(|| Some((false, name.strip_prefix("teamcolor")?)))?;
    Some((is_glow, number.parse().ok()?))
}

/// From the root, then from each folder between it and the model, and then by its bare name beside the model.
fn search(path: &str, home: &str, find: impl Fn(&str) -> Option<Asset>) -> Option<Asset> {
    let folders =
        std::iter::once("").chain(std::iter::successors(Some(home), |folder| Some(folder.rsplit_once('/')?.0)));
    let bare = format!("{home}/{}", path.rsplit('/').next().unwrap_or(path));
    let paths: Vec<String> = folders.map(|folder| format!("{folder}/{path}")).chain([bare]).collect();
    first_found(&paths, &EXTENSIONS, find)
}

/// The bitmaps that something may draw. Reforged models list reflection maps, which nothing here reads.
fn used_bitmaps(document: &Document) -> BTreeSet<usize> {
    let layers = document.materials.iter().flat_map(|material| &material.layers);
    let of_layers =
        layers.flat_map(|layer| layer.textures.iter().flatten()).flat_map(|track| track.values()).map(|id| id as usize);
    let of_emitters = document
        .nodes
        .iter()
        .filter_map(|node| if let Role::Emitter(emitter) = &node.role { Some(emitter.bitmap) } else { None });
    of_layers.chain(of_emitters).collect()
}

impl Skins {
    pub fn load(document: &Document, context: &mut LoadContext) -> Result<Self> {
        let used = used_bitmaps(document);
        let paths: Vec<_> = document
            .bitmaps
            .iter()
            .enumerate()
            .map(|(i, bitmap)| path_of(bitmap).filter(|_| used.contains(&i)))
            .collect();
        let named: Vec<_> = paths.iter().flatten().take(16).collect();
        let found_in = |tree: &FileTree, home: &str| {
            named.iter().filter(|path| search(path, home, |path| tree.find(path)).is_some()).count()
        };
        context.assets.find_root(&["war3mapImported"], named.len(), found_in);

        let assets = &context.assets;
        let colour = context.team_colour(&team::PLAYERS).colour;
        let team_skin = |is_glow: bool, colour: Rgba, wrap| -> Result<Skin> {
            let texture = Some(if is_glow { team::glow(colour)? } else { Texture::flat(colour) })
                .filter(|_| context.rules.is_on(&TEAM_COLOUR));
            Ok(Skin {
                name: format!("team {}", if is_glow { "glow" } else { "colour" }),
                is_team: texture.is_some(),
                texture,
                wrap,
            })
        };
        let mut of_bitmaps = Vec::new();
        let mut uses = Vec::<TextureInfo>::new();
        for (bitmap, path) in document.bitmaps.iter().zip(paths) {
            of_bitmaps.push(match (bitmap.replaceable, fixed_team(&bitmap.path), path) {
                (id @ (1 | 2), ..) => team_skin(id == 2, colour, bitmap.wrap)?,
                (_, Some((is_glow, team)), _) => {
                    team_skin(is_glow, team::PLAYERS[team.min(team::PLAYERS.len() - 1)].1, bitmap.wrap)?
                }
                (.., None) => Skin {
                    name: "no texture".to_owned(),
                    texture: Some(Texture::white()),
                    wrap: bitmap.wrap,
                    is_team: false,
                },
                (.., Some(path)) => {
                    let file = search(&path, assets.model_dir(), |path| assets.find(path));
                    let texture = file.as_ref().and_then(|file| context.ok_or_warn(assets.texture(file)));
                    if uses.iter().all(|known| !known.name.eq_ignore_ascii_case(&path)) {
                        uses.push(TextureInfo {
                            name: path.clone(),
                            found: texture.is_some(),
                            file: file.map(|file| file.path().display().to_string()),
                        });
                    }
                    let plain = plain_colour(&path).filter(|_| context.rules.is_on(&STAND_INS)).map(Texture::flat);
                    Skin {
                        name: format!("{}texture {path}", if texture.is_some() { "" } else { "missing " }),
                        texture: texture.or(plain),
                        wrap: bitmap.wrap,
                        is_team: false,
                    }
                }
            });
        }
        let missing: Vec<_> =
            uses.iter().filter(|texture| texture.file.is_none()).map(|texture| &*texture.name).collect();
        context.warn_of_missing_textures(&missing, || {
            format!("looked in {}; point --assets at the game or its MPQ files", assets.describe_roots())
        });
        let stand_ins = Some([Texture::flat(placeholder::GREY), placeholder::soft_spot()?])
            .filter(|_| context.rules.is_on(&STAND_INS));
        let replaceable = [team_skin(false, colour, [false; 2])?, team_skin(true, colour, [false; 2])?];
        Ok(Self { of_bitmaps, replaceable, team: colour, uses, stand_ins })
    }

    /// The texture, or what suits a layer that lacks it. `is_card` is for a particle or a lone quad.
    pub fn texture(
        &self,
        skin: Option<&Skin>,
        mode: FilterMode,
        is_card: bool,
        rules: &mut Vec<&'static Rule>,
    ) -> Arc<Texture> {
        rules.extend(skin.filter(|skin| skin.is_team).map(|_| &TEAM_COLOUR));
        skin.and_then(|skin| skin.texture.clone()).unwrap_or_else(|| {
            let Some([grey, spot]) = &self.stand_ins else { return Texture::white() };
            rules.push(&STAND_INS);
            match mode {
                FilterMode::Modulate => Texture::white(),
                FilterMode::Additive | FilterMode::AddAlpha => Arc::clone(spot),
                FilterMode::Blend | FilterMode::AlphaKey if is_card => Arc::clone(spot),
                _ => Arc::clone(grey),
            }
        })
    }
}

/// Stock textures whose names say all that there is to them.
fn plain_colour(path: &str) -> Option<Rgba> {
    match &*path.rsplit('/').next()?.split('.').next()?.to_ascii_lowercase() {
        "black32" => Some([0, 0, 0, 255]),
        "white" => Some(WHITE),
        _ => None,
    }
}
