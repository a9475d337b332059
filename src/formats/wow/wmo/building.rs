//! A building whose groups, textures and doodads are each read when they are first needed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::group::{Group, GroupFlags, GroupHeader};
use super::meshes::GroupMeshes;
use super::profile::Profile;
use super::root::Root;
use super::rules::HIDE_ANTIPORTALS;
use super::settings::WmoSettings;
use crate::assets::Asset;
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::LoadContext;
use crate::formats::wow::files::{FileName, FoundFile, GameFiles, ModelLocation};
use crate::formats::wow::m2::LoadedM2;
use crate::formats::wow::m2::document::Document;
use crate::formats::wow::textures::GameTexture;
use crate::scene::{Result, Rule, Shading, WarningKind, limits};

/// A value that is loaded on first use. It is `None` if loading failed, which has then been reported as a warning.
type Lazy<T> = OnceLock<Option<Box<T>>>;

/// The same for a doodad's model, which is shared by all the names that lead to its file.
type LazyDoodad = OnceLock<Option<Arc<LoadedM2>>>;

/// The three stages in which a group is loaded.
#[derive(Default)]
struct LazyGroup {
    header: Lazy<GroupHeader>,
    group: Lazy<Group>,
    meshes: Lazy<GroupMeshes>,
}

/// A root file, and the files of its parts that have been read so far.
pub struct Building {
    pub files: Arc<GameFiles>,
    pub root: Root,
    pub settings: WmoSettings,
    groups: Vec<LazyGroup>,
    /// The textures of each material.
    textures: Vec<OnceLock<[Option<GameTexture>; Shading::MAX_STAGES]>>,
    /// The model for each of the root's doodad model names.
    doodad_models: Vec<LazyDoodad>,
    /// The same models by their files.
    doodad_files: Mutex<BTreeMap<PathBuf, Arc<LazyDoodad>>>,
    profile: OnceLock<Profile>,
    /// The number of times that each group file has been read.
    read_counts: Mutex<BTreeMap<PathBuf, usize>>,
}

fn defaults<T: Default>(count: usize) -> Vec<T> {
    std::iter::repeat_with(T::default).take(count).collect()
}

impl Building {
    pub fn new(root: Root, context: &mut LoadContext) -> Result<Self> {
        let textures = root.materials.iter().filter_map(|material| material.textures[0].as_ref());
        Ok(Self {
            files: Arc::new(GameFiles::new(context, textures)?),
            settings: WmoSettings::new(&context.settings),
            groups: defaults(root.groups.len()),
            textures: defaults(root.materials.len()),
            doodad_models: defaults(root.doodad_models.len()),
            doodad_files: Mutex::default(),
            profile: OnceLock::new(),
            read_counts: Mutex::default(),
            root,
        })
    }

    pub fn context(&self) -> &LoadContext {
        &self.files.context
    }

    pub fn is_on(&self, rule: &Rule) -> bool {
        self.context().rules.is_on(rule)
    }

    /// Returns the profile that the user chose, or else the one that suits the building.
    pub fn profile(&self) -> Profile {
        *self.profile.get_or_init(|| self.settings.profile.unwrap_or_else(|| Profile::guess(self)))
    }

    pub fn group_indices(&self) -> Range<usize> {
        0..self.groups.len()
    }

    /// Returns whether the root's entry for a group has any of these flags. It reads no file.
    pub fn has_any_flag(&self, group: usize, flags: GroupFlags) -> bool {
        self.root.groups[group].flags.intersects(flags)
    }

    pub fn is_exterior(&self, group: usize) -> bool {
        self.has_any_flag(group, GroupFlags::EXTERIOR)
    }

    pub fn is_sunlit(&self, group: usize) -> bool {
        self.has_any_flag(group, GroupFlags::SUNLIT)
    }

    /// Returns whether a group is an antiportal. The root may omit that flag, so this also reads the group's header.
    pub fn is_antiportal(&self, group: usize) -> bool {
        self.has_any_flag(group, GroupFlags::ANTIPORTAL)
            || self.header(group).is_some_and(|header| header.flags.contains(GroupFlags::ANTIPORTAL))
    }

    /// Returns whether `wow.groups` includes a group.
    pub fn is_selected(&self, group: usize) -> bool {
        self.settings.groups.as_ref().is_none_or(|selection| selection.contains(group))
    }

    /// Returns whether a group is drawn when it is in view.
    pub fn is_drawable(&self, group: usize) -> bool {
        self.is_selected(group) && !(self.is_antiportal(group) && self.is_on(&HIDE_ANTIPORTALS))
    }

    /// Returns the number of groups that have been read in full.
    pub fn loaded_group_count(&self) -> usize {
        self.groups.iter().filter(|lazy| lazy.group.get().is_some_and(Option::is_some)).count()
    }

    /// Returns a group's header, reading only the start of its file.
    ///
    /// If that fails, it reads the whole file, which reports what is wrong.
    pub fn header(&self, index: usize) -> Option<&GroupHeader> {
        let lazy = &self.groups[index];
        if lazy.group.get().is_none()
            && let Some(header) = lazy.header.get_or_init(|| self.read_header(index).map(Box::new))
        {
            return Some(header);
        }
        Some(&self.group(index)?.header)
    }

    pub fn group(&self, index: usize) -> Option<&Group> {
        self.groups[index].group.get_or_init(|| self.read_group(index).map(Box::new)).as_deref()
    }

    /// Returns a group in the form that is drawn.
    pub fn meshes(&self, index: usize) -> Option<&GroupMeshes> {
        let build = || Some(Box::new(GroupMeshes::new(self, self.group(index)?)));
        self.groups[index].meshes.get_or_init(build).as_deref()
    }

    /// Returns the textures of a material, or `None` if its index is out of range.
    pub fn textures(&self, material: usize) -> Option<&[Option<GameTexture>; Shading::MAX_STAGES]> {
        let find =
            |name: &Option<FileName>| name.as_ref().map(|name| self.files.find_texture(name, &self.files.own_location));
        Some(self.textures.get(material)?.get_or_init(|| self.root.materials[material].textures.each_ref().map(find)))
    }

    /// Returns the model with this index in [`Root::doodad_models`].
    pub fn doodad_model(&self, index: usize) -> Option<&LoadedM2> {
        self.doodad_models[index].get_or_init(|| self.read_doodad_model(index)).as_deref()
    }

    /// Finds a group's file by its name or its id, and warns if it is missing.
    fn find_group_file(&self, index: usize) -> Option<Asset> {
        let LoadContext { assets, warnings, .. } = self.context();
        let location = &self.files.own_location;
        let name = format!("{}_{index:03}.wmo", location.stem);
        let find_by_id = || {
            let id = self.root.groups[index].file_id.as_ref()?;
            Some(self.files.find(id, &["wmo"], location)?.file)
        };
        let file = assets.find(&format!("{}/{name}", location.folder)).or_else(find_by_id);
        if file.is_none() {
            let advice = "groups belong beside their root".to_owned();
            warnings.add_missing(WarningKind::MissingFile, "group file", &name, advice);
        }
        file
    }

    /// Reads a group file, unless it has been read too often.
    ///
    /// Each name for a file gets its own copy, so without a limit a small building could fill the memory.
    fn read_file(&self, file: &Asset) -> Result<Vec<u8>> {
        let mut counts = self.read_counts.lock().unwrap_or_else(PoisonError::into_inner);
        let count = counts.entry(file.path().to_owned()).or_default();
        // A refused read is not counted, so that all refusals have the same message and make one warning.
        *count = limits::REUSES.check(*count + 1)?;
        drop(counts);
        self.context().assets.read(file)
    }

    fn read_header(&self, index: usize) -> Option<GroupHeader> {
        let head = self.context().assets.read_prefix(&self.find_group_file(index)?, GroupHeader::END_OFFSET).ok()?;
        GroupHeader::parse(&head).ok()
    }

    fn read_group(&self, index: usize) -> Option<Group> {
        let file = self.find_group_file(index)?;
        let mut warnings = ParseWarnings::default();
        let result = self.read_file(&file).and_then(|bytes| Group::parse(&bytes, &mut warnings));
        if let Ok(group) = &result {
            if self.root.lacks_portal_refs(&group.header) {
                let cause = "the group names portal references that the root lacks, which were ignored";
                warnings.add(cause, GroupHeader::PORTAL_REFS_OFFSET);
            }
            if group.batches.iter().any(|batch| batch.material >= self.root.materials.len()) {
                warnings.add("a batch names a material that the root lacks, and is grey", GroupHeader::END_OFFSET);
            }
        }
        warnings.report_in(file.path(), &self.context().warnings);
        self.context().ok_or_warn(result.map_err(|error| error.in_file(file.path())))
    }

    fn read_doodad_model(&self, index: usize) -> Option<Arc<LoadedM2>> {
        let name = &self.root.doodad_models[index];
        let Some(FoundFile { file, folder }) = self.files.find(name, &["m2"], &self.files.own_location) else {
            self.files.warn_of_missing_file("doodad", &name.to_string(), self.files.remedy_for(name));
            return None;
        };
        let load = || {
            let context = self.context();
            // All buildings share the parsed file.
            let document = context.assets.decoded(&file, |bytes| Document::parse(&bytes));
            let location = ModelLocation::new(context, &folder, &file.stem());
            let model = document.and_then(|document| LoadedM2::new(&self.files, document, location, None));
            context.ok_or_warn(model.map_err(|error| error.in_file(file.path()))).map(Arc::new)
        };
        let mut by_file = self.doodad_files.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = Arc::clone(by_file.entry(file.path().to_owned()).or_default());
        drop(by_file);
        cell.get_or_init(load).clone()
    }
}
