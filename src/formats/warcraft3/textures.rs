//! Finds a model's textures, generates the replaceable ones, and supplies placeholders for those that are missing.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::document::{Bitmap, Document, FilterMode, NodeKind, ParticleEmitter2};
use super::layers::{self, Layers};
use super::rules::{PLACEHOLDER_TEXTURES, TEAM_COLOUR};
use super::team::{self, TeamTexture};
use crate::assets::text::{candidate_names, legacy_name};
use crate::assets::{Asset, FileTree, first_found};
use crate::common::placeholder;
use crate::common::texture_set::TextureSet;
use crate::formats::LoadContext;
use crate::scene::{Result, Rgba, Texture, TextureInfo, WHITE};

/// The extensions to try, in order.
const EXTENSIONS: [&str; 4] = ["blp", "dds", "tga", "png"];

/// The default files of the replaceable ids for cliffs and trees, below `ReplaceableTextures`.
const REPLACEABLE_FILES: [(u32, &str); 8] = [
    (11, "Cliff/Cliff0"),
    (31, "LordaeronTree/LordaeronSummerTree"),
    (32, "AshenvaleTree/AshenTree"),
    (33, "BarrensTree/BarrensTree"),
    (34, "NorthrendTree/NorthTree"),
    (35, "Mushroom/MushroomTree"),
    (36, "RuinsTree/RuinsTree"),
    (37, "OutlandMushroomTree/MushroomTree"),
];

/// A bitmap of the model, resolved to a texture.
#[derive(Clone, Debug)]
pub struct TextureSlot {
    /// The text that `explain` shows.
    pub description: String,
    /// The texture, or `None` if it is missing or cannot be decoded.
    pub texture: Option<Arc<Texture>>,
    /// Whether the texture repeats in u and in v.
    pub wrap: [bool; 2],
    /// The texture is a team colour or a team glow.
    pub is_team: bool,
}

/// All the textures of a model.
pub struct Textures {
    /// One slot for each of the document's bitmaps.
    pub slots: Vec<TextureSlot>,
    pub team_colour: Rgba,
    /// The slots for emitters that give a replaceable id instead of a bitmap.
    team_colour_slot: TextureSlot,
    team_glow_slot: TextureSlot,
    files: TextureSet<FileKey>,
    grey: Arc<Texture>,
    soft_spot: Arc<Texture>,
}

/// Paths that differ only in letter case are one texture, unless they lead to different files.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FileKey {
    lower_case_path: String,
    file: Option<PathBuf>,
}

/// Where a bitmap's texels come from.
enum BitmapSource {
    /// The texture is generated from the shot's team colour.
    Team(TeamTexture),
    /// The texture is generated from the colour of the player whose number is in its path.
    Player(TeamTexture, Rgba),
    File(TexturePath),
    /// The bitmap has no path, or nothing uses it.
    None,
}

/// The path of a texture, with forward slashes.
struct TexturePath {
    /// The reading that messages show.
    name: String,
    /// The reading in each code page in which it is valid.
    candidates: Vec<String>,
}

impl TexturePath {
    fn new(stored: &[u8]) -> Self {
        // The path is decoded first, because the second byte of a character can be a backslash.
        let tidy = |path: String| path.trim().replace('\\', "/");
        Self { name: tidy(legacy_name(stored)), candidates: candidate_names(stored).into_iter().map(tidy).collect() }
    }

    fn search(&self, model_dir: &str, find: impl Fn(&str) -> Option<Asset>) -> Option<Asset> {
        self.candidates.iter().find_map(|path| search(path, model_dir, &find))
    }
}

impl BitmapSource {
    fn of(bitmap: &Bitmap, is_used: bool) -> Self {
        let path = TexturePath::new(&bitmap.path);
        if let Some(kind) = TeamTexture::from_replaceable_id(bitmap.replaceable_id) {
            Self::Team(kind)
        } else if let Some((kind, colour)) = team::parse_path(&legacy_name(&bitmap.path)) {
            Self::Player(kind, colour)
        } else if !is_used || team::parse_path(&path.name).is_some() {
            Self::None
        } else if !path.name.is_empty() {
            Self::File(path)
        } else if let Some((_, name)) = REPLACEABLE_FILES.iter().find(|(id, _)| *id == bitmap.replaceable_id) {
            Self::File(TexturePath::new(format!("ReplaceableTextures/{name}.blp").as_bytes()))
        } else {
            Self::None
        }
    }
}

impl Textures {
    /// Chooses the asset root, and then finds and decodes every texture that the model may draw.
    pub fn load(document: &Document, context: &mut LoadContext) -> Result<Self> {
        let used = used_bitmaps(document);
        let bitmaps = document.bitmaps.iter().enumerate();
        let sources: Vec<_> = bitmaps.map(|(i, bitmap)| BitmapSource::of(bitmap, used.contains(&i))).collect();
        find_root(&sources, context);

        let team_colour = context.team_colour(&team::PLAYERS).colour;
        let has_hd_material = document.materials.iter().flat_map(|material| &material.layers).any(|layer| layer.is_hd);
        let layers = Layers::new(&context.assets, &context.settings, has_hd_material);
        let files = TextureSet::default();
        let mut slots = Vec::with_capacity(sources.len());
        for (&Bitmap { wrap, .. }, source) in document.bitmaps.iter().zip(sources) {
            slots.push(match source {
                BitmapSource::Team(kind) => team_slot(kind, team_colour, wrap, context)?,
                BitmapSource::Player(kind, colour) => team_slot(kind, colour, wrap, context)?,
                BitmapSource::File(path) => file_slot(&path, wrap, &layers, &files, context),
                BitmapSource::None => TextureSlot {
                    description: "no texture".to_owned(),
                    texture: Some(Texture::white()),
                    wrap,
                    is_team: false,
                },
            });
        }
        files.warn_of_missing(&context.warnings, || {
            let advice = if context.assets.has_installation() {
                "not in this game: point --assets at the map that imports them, or try --set wc3.graphics=hd"
            } else {
                "point --assets at the game's folder, which has Data or war3.mpq, or at the map that imports them"
            };
            format!("looked in {}; {advice}", context.assets.describe_roots())
        });
        Ok(Self {
            slots,
            team_colour,
            team_colour_slot: team_slot(TeamTexture::Colour, team_colour, [false; 2], context)?,
            team_glow_slot: team_slot(TeamTexture::Glow, team_colour, [false; 2], context)?,
            files,
            grey: Texture::flat(placeholder::GREY),
            soft_spot: placeholder::soft_spot()?,
        })
    }

    pub fn infos(&self) -> Vec<TextureInfo> {
        self.files.infos()
    }

    /// Returns the texture of an emitter's particles, or `None` if its id is out of range.
    pub fn of_emitter(&self, emitter: &ParticleEmitter2) -> Option<&TextureSlot> {
        match TeamTexture::from_replaceable_id(emitter.replaceable_id) {
            Some(TeamTexture::Colour) => Some(&self.team_colour_slot),
            Some(TeamTexture::Glow) => Some(&self.team_glow_slot),
            None => self.slots.get(emitter.texture_id),
        }
    }

    /// Returns whether a texture is the placeholder for a glow.
    pub fn is_soft_spot(&self, texture: &Arc<Texture>) -> bool {
        Arc::ptr_eq(texture, &self.soft_spot)
    }

    /// Returns the placeholder that suits a filter mode. `is_card` is true for particles and lone quads.
    pub fn placeholder(&self, filter_mode: FilterMode, is_card: bool) -> Arc<Texture> {
        match filter_mode {
            FilterMode::Modulate => Texture::white(),
            FilterMode::Additive | FilterMode::AddAlpha => Arc::clone(&self.soft_spot),
            FilterMode::Blend | FilterMode::AlphaKey if is_card => Arc::clone(&self.soft_spot),
            _ => Arc::clone(&self.grey),
        }
    }
}

/// Returns the bitmaps that a layer or an emitter uses. Reforged models also list reflection maps, which are not drawn.
fn used_bitmaps(document: &Document) -> BTreeSet<usize> {
    let mut used = BTreeSet::new();
    for layer in document.materials.iter().flat_map(|material| &material.layers) {
        for id in layer.texture_ids.iter().flatten() {
            used.extend(id.values().map(|id| id as usize));
        }
    }
    for node in &document.nodes {
        if let NodeKind::ParticleEmitter2(emitter) = &node.kind {
            used.insert(emitter.texture_id);
        }
    }
    used
}

/// Chooses the folder of an extracted map as the root, or else the nearest folder that has the most textures.
fn find_root(sources: &[BitmapSource], context: &mut LoadContext) {
    const MAX_SAMPLES: usize = 16;
    let paths = sources.iter().filter_map(|source| match source {
        BitmapSource::File(path) => Some(path),
        _ => None,
    });
    let samples: Vec<_> = paths.take(MAX_SAMPLES).collect();
    let count_found = |tree: &FileTree, model_dir: &str| {
        samples.iter().filter(|path| path.search(model_dir, |path| tree.find(path)).is_some()).count()
    };
    let markers = if context.assets.is_below(layers::FOLDERS) { layers::FOLDERS } else { &["war3mapImported"] };
    context.assets.find_root(markers, samples.len(), count_found);
}

/// Looks for a path below the root, then below each folder from the model's upwards, then by name beside the model.
fn search(path: &str, model_dir: &str, find: impl Fn(&str) -> Option<Asset>) -> Option<Asset> {
    let ancestors = std::iter::successors(Some(model_dir), |folder| Some(folder.rsplit_once('/')?.0));
    let mut candidates = vec![format!("/{path}")];
    candidates.extend(ancestors.map(|folder| format!("{folder}/{path}")));
    candidates.push(format!("{model_dir}/{}", file_name(path)));
    first_found(&candidates, &EXTENSIONS, find)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn team_slot(kind: TeamTexture, colour: Rgba, wrap: [bool; 2], context: &LoadContext) -> Result<TextureSlot> {
    let is_team = context.rules.is_on(&TEAM_COLOUR);
    let texture = if is_team { Some(kind.generate(colour)?) } else { None };
    Ok(TextureSlot { description: kind.name().to_owned(), texture, wrap, is_team })
}

fn file_slot(
    path: &TexturePath,
    wrap: [bool; 2],
    layers: &Layers<'_>,
    files: &TextureSet<FileKey>,
    context: &LoadContext,
) -> TextureSlot {
    let assets = &context.assets;
    let file = layers.find(&path.candidates, &EXTENSIONS, || path.search(assets.model_dir(), |path| assets.find(path)));
    let path = &path.name;
    let key =
        FileKey { lower_case_path: path.to_ascii_lowercase(), file: file.as_ref().map(|file| file.path().to_owned()) };
    let mut texture = files.find(key, path, || file).decode(assets, &context.warnings);
    let description = if texture.is_some() { format!("texture {path}") } else { format!("missing texture {path}") };
    if texture.is_none() && context.rules.is_on(&PLACEHOLDER_TEXTURES) {
        texture = stock_colour(path).map(Texture::flat);
    }
    TextureSlot { description, texture, wrap, is_team: false }
}

/// Returns the colour of those of the game's textures that are plain black or white.
fn stock_colour(path: &str) -> Option<Rgba> {
    match &*file_name(path).split('.').next()?.to_ascii_lowercase() {
        "black32" => Some([0, 0, 0, 255]),
        "white" => Some(WHITE),
        _ => None,
    }
}
