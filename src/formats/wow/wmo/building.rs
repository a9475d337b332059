//! A building, each of whose groups, textures and doodads is read when it is first needed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::group::{Group, HEAD_BYTES, Header};
use super::light::Profile;
use super::room::Room;
use super::root::{Root, group_flag};
use super::selection::Selection;
use super::{GROUPS, PROFILE, rules};
use crate::assets::Asset;
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::LoadContext;
use crate::formats::wow::files::{Files, Skin};
use crate::formats::wow::m2::Figure;
use crate::formats::wow::m2::document::Document;
use crate::scene::{Result, Rule, WarningKind, limits};

#[derive(Default)]
struct Slot {
    header: OnceLock<Option<Header>>,
    group: OnceLock<Option<Box<Group>>>,
    room: OnceLock<Option<Box<Room>>>,
}

pub struct Building {
    pub files: Arc<Files>,
    pub root: Root,
    pub selection: Option<Selection>,
    slots: Vec<Slot>,
    /// For each material.
    skins: Vec<OnceLock<[Option<Skin>; 3]>>,
    /// For each of the root's doodad models.
    figures: Vec<OnceLock<Option<Box<Figure>>>>,
    profile: OnceLock<Profile>,
    reads: Mutex<BTreeMap<PathBuf, usize>>,
}

fn unset<T: Default>(count: usize) -> Vec<T> {
    std::iter::repeat_with(T::default).take(count).collect()
}

impl Building {
    pub fn new(root: Root, context: &mut LoadContext) -> Result<Self> {
        let textures = root.materials.iter().filter_map(|material| material.textures[0].as_ref());
        Ok(Self {
            files: Arc::new(Files::new(context, textures)?),
            selection: context.settings.get(&GROUPS),
            slots: unset(root.groups.len()),
            skins: unset(root.materials.len()),
            figures: unset(root.doodad_models.len()),
            profile: OnceLock::new(),
            reads: Mutex::default(),
            root,
        })
    }

    pub fn context(&self) -> &LoadContext {
        &self.files.context
    }

    pub fn on(&self, rule: &Rule) -> bool {
        self.context().rules.is_on(rule)
    }

    /// Whether the root's entry for a group has any of these flags.
    pub fn is(&self, group: usize, flags: u32) -> bool {
        self.root.groups[group].flags & flags != 0
    }

    pub fn all_groups(&self) -> std::ops::Range<usize> {
        0..self.slots.len()
    }

    /// The root repeats only some of a group's flags.
    pub fn is_antiportal(&self, group: usize) -> bool {
        self.is(group, group_flag::ANTIPORTAL)
            || self.header(group).is_some_and(|header| header.flags & group_flag::ANTIPORTAL != 0)
    }

    /// Whether `wow.groups` has it.
    pub fn is_chosen(&self, group: usize) -> bool {
        self.selection.as_ref().is_none_or(|selection| selection.shows(group))
    }

    /// Whether it is drawn once it is in sight.
    pub fn shows(&self, group: usize) -> bool {
        self.is_chosen(group) && !(self.is_antiportal(group) && self.on(&rules::ANTIPORTALS))
    }

    pub fn groups_loaded(&self) -> usize {
        self.slots.iter().filter(|slot| slot.group.get().is_some_and(Option::is_some)).count()
    }

    fn group_file(&self, group: usize) -> Option<Asset> {
        let assets = &self.context().assets;
        let name = format!("{}_{group:03}.wmo", assets.model_stem());
        let numbered = || self.files.find(self.root.groups[group].file_id.as_ref()?, &["wmo"], assets.model_dir());
        let file = assets.find(&format!("{}/{name}", assets.model_dir())).or_else(numbered);
        if file.is_none() {
            self.context().warnings.add_missing(
                WarningKind::MissingFile,
                "group file",
                &name,
                "groups belong beside their root".to_owned(),
            );
        }
        file
    }

    /// Reads only the start of its file, unless that is damaged: reading all of it says how.
    pub fn header(&self, group: usize) -> Option<&Header> {
        let slot = &self.slots[group];
        let peek =
            || Header::parse(&self.context().assets.read_prefix(&self.group_file(group)?, HEAD_BYTES).ok()?).ok();
        let peeked = slot.group.get().is_none().then(|| slot.header.get_or_init(peek).as_ref()).flatten();
        peeked.or_else(|| Some(&self.group(group)?.header))
    }

    /// Each group and doodad has a copy of its own, so a small building could otherwise fill the memory with one file.
    fn read(&self, file: &Asset) -> Result<Vec<u8>> {
        let mut reads = self.reads.lock().unwrap_or_else(PoisonError::into_inner);
        let count = reads.entry(file.path().to_owned()).or_default();
        // A refusal is not counted, so all of them read the same and make one warning.
        *count = limits::REUSES.check(*count + 1)?;
        drop(reads);
        self.context().assets.read(file)
    }

    pub fn group(&self, group: usize) -> Option<&Group> {
        let read = || {
            let context = self.context();
            let file = self.group_file(group)?;
            let mut parse_warnings = ParseWarnings::default();
            let parsed = self.read(&file).and_then(|bytes| Group::parse(&bytes, &mut parse_warnings));
            if let Ok(own) = &parsed {
                if own.header.links.end > self.root.links.len() && !own.header.links.is_empty() {
                    parse_warnings.add("the group names doorways that the root lacks, which stay shut", 0x38);
                }
                if own.batches.iter().any(|batch| batch.material >= self.root.materials.len()) {
                    parse_warnings.add("a batch names a material that the root lacks, and is grey", HEAD_BYTES);
                }
            }
            parse_warnings.report_in(file.path(), &context.warnings);
            context.ok_or_warn(parsed.map(Box::new).map_err(|error| error.in_file(file.path())))
        };
        self.slots[group].group.get_or_init(read).as_deref()
    }

    /// The group, ready to draw.
    pub fn room(&self, group: usize) -> Option<&Room> {
        self.slots[group].room.get_or_init(|| Some(Box::new(Room::new(self, self.group(group)?)))).as_deref()
    }

    pub fn skins(&self, material: usize) -> Option<&[Option<Skin>; 3]> {
        let skin = |name: &Option<_>| Some(self.files.skin(name.as_ref()?, self.context().assets.model_dir()));
        Some(self.skins.get(material)?.get_or_init(|| self.root.materials[material].textures.each_ref().map(skin)))
    }

    pub fn figure(&self, model: usize) -> Option<&Figure> {
        let read = || {
            let context = self.context();
            let name = &self.root.doodad_models[model];
            let Some((file, home)) = self.files.find_path(name, &["m2"], context.assets.model_dir()) else {
                self.files.warn_of_missing(WarningKind::MissingFile, "doodad", &name.to_string());
                return None;
            };
            let document = self.read(&file).and_then(|bytes| Document::parse(&bytes));
            let figure = document.and_then(|document| Figure::new(&self.files, document, &home, &file.stem()));
            context.ok_or_warn(figure.map(Box::new).map_err(|error| error.in_file(file.path())))
        };
        self.figures[model].get_or_init(read).as_deref()
    }

    pub fn profile(&self) -> Profile {
        *self.profile.get_or_init(|| self.context().settings.get(&PROFILE).unwrap_or_else(|| Profile::guess(self)))
    }
}
