//! Finds a model's textures: as entries of the game's GAF files, or as Spring's loose images.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;

use super::gaf::{Entry, Gaf, Picture};
use super::palette::Palette;
use super::skin::{Skin, SkinFrame};
use super::tables::Matcher;
use super::team::{self, Player};
use super::{PROFILE, Profile, kingdoms, rules};
use crate::assets::journal::{Index, digest};
use crate::assets::{Asset, Assets, FileTree, text};
use crate::formats::LoadContext;
use crate::scene::{AlphaClass, Result, Texture};

const LOOSE_FOLDER: &str = "unittextures/tatex";
const TEAM_FILE: &str = "logos.gaf";

pub fn folder_has_textures(tree: &FileTree) -> bool {
    !tree.files("textures", "gaf").is_empty() || tree.has_folder(LOOSE_FOLDER)
}

/// So that a change to one texture concerns only the models that use it.
pub const GAF_ENTRIES: Index = Index { name: "texture", answer: describe_entries };

fn gaf_files(assets: &Assets) -> Vec<Asset> {
    // The top of a root counts too, for those who give the textures folder itself as `--assets`.
    let mut files = [assets.files("textures", "gaf"), assets.files("", "gaf")].concat();
    files.sort_by_key(|file| file.name().eq_ignore_ascii_case(TEAM_FILE));
    files
}

/// All that a search for a name could come upon.
fn describe_entries(assets: &Assets, name: &str) -> String {
    let files = gaf_files(assets);
    let mut facts = vec![u8::from(files.is_empty())];
    let mut work = 0;
    for file in files {
        let Ok(gaf) = assets.decoded(&file, Gaf::parse) else {
            facts.extend(file.name().bytes());
            continue;
        };
        for entry in gaf.named(name) {
            facts.extend(format!("{} {} {}", file.name(), entry.name, entry.frame_count).bytes());
            for frame in 0..entry.frame_count {
                let Ok(Picture { width, height, origin, ticks, transparent, indices }) =
                    gaf.picture(entry, frame, &mut work)
                else {
                    break;
                };
                facts.extend(format!("{width} {height} {origin:?} {ticks} {transparent} {}", digest(&indices)).bytes());
            }
        }
    }
    digest(facts)
}

pub struct Library<'a> {
    context: &'a LoadContext,
    /// Where the GAF files are read from. A job depends on [`GAF_ENTRIES`] instead.
    shelf: Assets,
    /// In search order, each opened when the search first reaches it.
    gafs: Vec<(Asset, OnceCell<Option<Arc<Gaf>>>)>,
    painted: RefCell<usize>,
    /// `None` if no root has Spring's folder.
    loose_team_names: Option<Arc<TeamNames>>,
}

#[derive(Default)]
struct TeamNames(BTreeSet<String>);

impl<'a> Library<'a> {
    pub fn new(context: &'a LoadContext) -> Self {
        let assets = &context.assets;
        let shelf = assets.untracked();
        let loose_team_names = assets.has_folder(LOOSE_FOLDER).then(|| {
            let parse = |bytes: Vec<u8>| {
                Ok(TeamNames(text::decode(&bytes).split_whitespace().map(str::to_ascii_lowercase).collect()))
            };
            let list = assets.find(&format!("{LOOSE_FOLDER}/teamtex.txt"));
            list.and_then(|file| context.ok_or_warn(assets.decoded(&file, parse))).unwrap_or_default()
        });
        let gafs = gaf_files(&shelf).into_iter().map(|file| (file, OnceCell::new())).collect();
        Self { context, shelf, gafs, painted: 0.into(), loose_team_names }
    }

    /// The one that was asked for, or else that of the game whose files are there.
    pub fn profile(&self, names: &[String], has_side_palette: bool) -> Profile {
        let is_spring = match self.context.settings.get(&PROFILE) {
            Some(Profile::Ta) => false,
            Some(Profile::Spring) => true,
            Some(Profile::Kingdoms) => return Profile::Kingdoms,
            _ if has_side_palette => return Profile::Kingdoms,
            _ if self.loose_team_names.is_none() => false,
            _ => {
                let loose = names.iter().filter(|name| self.loose_file(name).is_some()).count();
                let packed = names.iter().filter(|name| self.gaf_entry(name).is_some()).count();
                loose > packed || loose == packed && self.context.assets.root().has_folder(LOOSE_FOLDER)
            }
        };
        if is_spring { Profile::Spring } else { Profile::Ta }
    }

    /// Where a missing texture was looked for.
    pub fn searched(&self) -> String {
        let places = self.context.assets.describe_roots();
        match (self.gafs.len(), &self.loose_team_names) {
            (0, None) => format!("there is no textures/*.gaf or {LOOSE_FOLDER} in {places}"),
            (0, Some(_)) => format!("looked in {LOOSE_FOLDER} of {places}"),
            (_, None) => format!("looked in textures/*.gaf of {places}"),
            _ => format!("looked in textures/*.gaf and {LOOSE_FOLDER} of {places}"),
        }
    }

    /// From the profile's own kind of source, or else from the other.
    pub fn load(
        &self,
        name: &str,
        profile: Profile,
        player: Player,
        palette: &dyn Fn() -> Arc<Palette>,
    ) -> Option<Skin> {
        let packed = || self.load_packed(name, profile, player, palette);
        let loose = || self.load_loose(name, player, palette);
        match profile {
            Profile::Ta | Profile::Kingdoms => packed().or_else(loose),
            Profile::Spring => loose().or_else(packed),
        }
    }

    fn spelt_well_enough(&self, wanted: &str, found: &str) -> bool {
        wanted == found || self.context.rules.is_on(&rules::CASE_BLIND_NAMES)
    }

    fn gaf_entry(&self, name: &str) -> Option<(&Asset, &Gaf, &Entry)> {
        self.context.assets.depend_on(&GAF_ENTRIES, name);
        self.gafs.iter().find_map(|(file, gaf)| {
            let gaf = gaf.get_or_init(|| self.context.ok_or_warn(self.shelf.decoded(file, Gaf::parse))).as_deref()?;
            Some((file, gaf, gaf.named(name).find(|entry| self.spelt_well_enough(name, &entry.name))?))
        })
    }

    fn load_packed(
        &self,
        name: &str,
        profile: Profile,
        player: Player,
        palette: &dyn Fn() -> Arc<Palette>,
    ) -> Option<Skin> {
        let (file, gaf, entry) = self.gaf_entry(name)?;
        self.context.assets.mark_read(file);
        let switches = &self.context.rules;
        let is_kingdoms = profile == Profile::Kingdoms;
        let has_teams =
            entry.frame_count == team::COUNT && (is_kingdoms || file.name().eq_ignore_ascii_case(TEAM_FILE));
        let is_team = has_teams && switches.is_on(&rules::TEAM_COLOUR);
        let numbers = match () {
            () if is_team => player.frame..player.frame + 1,
            () if has_teams || !switches.is_on(&rules::ANIMATED_TEXTURES) => 0..1,
            () => 0..entry.frame_count,
        };
        let opaque = switches.is_on(&rules::OPAQUE_TEXTURES);
        let cut_out = is_kingdoms && switches.is_on(&rules::KINGDOMS_CUT_OUTS);
        let mut has_holes = false;
        let decode = |number| {
            let picture = gaf.picture(entry, number, &mut self.painted.borrow_mut())?;
            let palette = palette();
            has_holes |= picture.indices.contains(&picture.transparent);
            let hole = if cut_out { Some(kingdoms::CUT_OUT_INDEX) } else { (!opaque).then_some(picture.transparent) };
            let texel = |&index: &u8| if Some(index) == hole { [0; 4] } else { palette.colour(index) };
            let texture =
                Texture::new(picture.width, picture.height, &Vec::from_iter(picture.indices.iter().map(texel)))?;
            Ok(SkinFrame { texture: Arc::new(texture), indices: picture.indices, ticks: picture.ticks.max(1).into() })
        };
        let frames = numbers.map(decode).collect::<Result<Vec<_>>>();
        let frames = self
            .context
            .ok_or_warn(frames.map_err(|error| error.context(format!("entry `{name}`")).in_file(file.path())))?;
        let mut skin = skin(frames, file.clone(), is_team, has_holes && opaque, entry.name != name);
        if cut_out && skin.frames[0].texture.alpha() != AlphaClass::Opaque {
            skin.rules.push(&rules::KINGDOMS_CUT_OUTS);
        }
        Some(skin)
    }

    /// The file, whether it is a team texture, and whether its name is spelt in another case.
    fn loose_file(&self, name: &str) -> Option<(Asset, bool, bool)> {
        let team_names = &self.loose_team_names.as_ref()?.0;
        let listed = |name: &str| team_names.contains(&name.to_ascii_lowercase());
        // Other textures keep the frame number that they had in the GAF. Some games list them with it.
        let stem = if listed(name) { name.to_owned() } else { format!("{name}00") };
        let is_team = listed(&stem);
        let file = ["tga", "bmp"]
            .iter()
            .find_map(|extension| self.context.assets.find(&format!("{LOOSE_FOLDER}/{stem}.{extension}")))?;
        let recased = file.stem() != stem;
        self.spelt_well_enough(&stem, &file.stem()).then_some((file, is_team, recased))
    }

    fn load_loose(&self, name: &str, player: Player, palette: &dyn Fn() -> Arc<Palette>) -> Option<Skin> {
        let (file, is_team, recased) = self.loose_file(name)?;
        let mut texture = self.context.ok_or_warn(self.context.assets.texture(&file))?;
        let is_team = is_team && self.context.rules.is_on(&rules::TEAM_COLOUR);
        // To Spring, alpha is reflectivity.
        let made_opaque = texture.alpha() != AlphaClass::Opaque && self.context.rules.is_on(&rules::OPAQUE_TEXTURES);
        if is_team || made_opaque {
            let changed = texture.map(|texel| {
                let [r, g, b, alpha] = if is_team { team::paint_over_magenta(texel, player.colour) } else { texel };
                [r, g, b, if made_opaque { 255 } else { alpha }]
            });
            texture = Arc::new(self.context.ok_or_warn(changed)?);
        }
        let indices = if self.context.game_view { in_palette(&texture, &palette()) } else { Vec::new() };
        Some(skin(vec![SkinFrame { texture, indices, ticks: 1 }], file, is_team, made_opaque, recased))
    }
}

fn in_palette(texture: &Texture, palette: &Palette) -> Vec<u8> {
    let matcher = Matcher::new(&palette.colours);
    let full = texture.base();
    (0..full.height()).flat_map(|y| full.row(y)).map(|&texel| matcher.nearest(texel)).collect()
}

fn skin(frames: Vec<SkinFrame>, file: Asset, is_team: bool, made_opaque: bool, recased: bool) -> Skin {
    let applied =
        [(is_team, &rules::TEAM_COLOUR), (made_opaque, &rules::OPAQUE_TEXTURES), (recased, &rules::CASE_BLIND_NAMES)];
    Skin {
        frames,
        file,
        is_team,
        rules: applied.into_iter().filter_map(|(applies, rule)| applies.then_some(rule)).collect(),
    }
}
