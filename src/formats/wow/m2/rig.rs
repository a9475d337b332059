//! The skeletons of a model, and the `.anim` files of their sequences.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::attachment::Attachment;
use super::chunks::Chunks;
use super::companion::Companion;
use super::document::Document;
use super::rules::{CLOSED_IDLE, SKELETON_FILE};
use super::skeleton::{Bone, Sequence, Skeleton};
use crate::formats::wow::files::{FileName, FoundFile, GameFiles, ModelLocation};
use crate::scene::{RuleSwitches, limits};

pub const STAND: u16 = 0;
const CLOSED: u16 = 147;

/// A model's own skeleton, and those that it inherits sequences from.
pub struct Rig {
    /// The model's own comes first.
    skeletons: Vec<LoadedSkeleton>,
    /// The sequences of the first skeleton, and then those of each parent that its children lack.
    clips: Vec<SequenceIndex>,
}

#[derive(Clone, Copy)]
struct SequenceIndex {
    skeleton: usize,
    sequence: usize,
}

struct LoadedSkeleton {
    skeleton: Arc<Skeleton>,
    /// The place and name that its `.anim` files share.
    location: ModelLocation,
    /// The contents of each sequence's `.anim` file, read on first use.
    animation_files: Vec<OnceLock<Vec<u8>>>,
}

/// The keys of one clip.
#[derive(Clone, Copy)]
pub struct ClipKeys<'m> {
    pub skeleton: &'m Skeleton,
    /// Whether `skeleton` is a parent, whose sequences the model's own tracks know nothing of.
    pub is_inherited: bool,
    /// The index in `skeleton` of the sequence that has the keys.
    pub sequence: usize,
    /// The keys of the model's own tracks, if they are in an `.anim` file.
    pub external_model_keys: Option<&'m [u8]>,
    /// The keys of the bones, if they are in an `.anim` file.
    pub external_bone_keys: Option<&'m [u8]>,
}

impl LoadedSkeleton {
    fn new(skeleton: Arc<Skeleton>, location: ModelLocation) -> Self {
        Self { animation_files: vec![OnceLock::new(); skeleton.sequences.len()], skeleton, location }
    }

    fn read(files: &GameFiles, FoundFile { file, .. }: &FoundFile, location: ModelLocation) -> Option<Self> {
        let skeleton = files.context.ok_or_warn(files.context.assets.decoded(file, Skeleton::parse_file))?;
        Some(Self::new(skeleton, location))
    }

    fn read_parent(&self, files: &GameFiles) -> Option<Self> {
        let name = self.skeleton.parent.as_ref()?;
        let Some(found) = files.find(name, &["skel"], &self.location) else {
            files.warn_of_missing_file("skeleton file", &name.to_string(), files.remedy_for(name));
            return None;
        };
        // The ids of its `.anim` files are in the model's manifest, whose paths start at the model's folder.
        let location = ModelLocation { stem: found.file.stem().into_owned(), ..self.location.clone() };
        Self::read(files, &found, location)
    }

    /// Returns a sequence's `.anim` file, or nothing if it is missing or cannot be read.
    fn read_animation_file(&self, files: &GameFiles, Sequence { id, variation, .. }: Sequence) -> Vec<u8> {
        let mut entries = self.skeleton.animation_file_ids.iter();
        let entry = entries.find(|entry| entry.sequence_id == id && entry.variation == variation);
        let file_id = entry.and_then(|entry| FileName::from_id(entry.file_id));
        let companion = Companion {
            suffix: &format!("{id:04}-{variation:02}"),
            extension: "anim",
            file_id: file_id.as_ref(),
            noun: "animation file",
        };
        let found = companion.find(files, &self.location);
        found.and_then(|found| files.context.ok_or_warn(files.context.assets.read(&found.file))).unwrap_or_default()
    }
}

impl Rig {
    /// Reads the model's `.skel` files, if it has any. Without them, it keeps its stored pose.
    pub fn new(files: &GameFiles, document: &Document, location: &ModelLocation) -> Self {
        let file_id = document.skeleton_file_id.as_ref().filter(|_| files.context.rules.is_on(&SKELETON_FILE));
        let companion = Companion { suffix: "", extension: "skel", file_id, noun: "skeleton file" };
        let own = file_id
            .and_then(|_| LoadedSkeleton::read(files, &companion.find(files, location)?, location.clone()))
            .unwrap_or_else(|| LoadedSkeleton::new(Arc::clone(&document.skeleton), location.clone()));

        let mut skeletons = vec![own];
        while let Some(parent) = skeletons.last().and_then(|child| child.read_parent(files)) {
            if files.context.ok_or_warn(limits::SKELETONS.check(skeletons.len() + 1)).is_none() {
                break;
            }
            skeletons.push(parent);
        }

        let mut clips = Vec::new();
        let mut overridden = BTreeSet::new();
        for (skeleton, loaded) in skeletons.iter().enumerate() {
            let names = || loaded.skeleton.sequences.iter().map(|sequence| [sequence.id, sequence.variation]);
            let new = names().enumerate().filter(|(_, name)| !overridden.contains(name));
            clips.extend(new.map(|(sequence, _)| SequenceIndex { skeleton, sequence }));
            overridden.extend(names());
        }
        Self { skeletons, clips }
    }

    pub fn own_skeleton(&self) -> &Skeleton {
        &self.skeletons[0].skeleton
    }

    /// Returns a list of the first skeleton in which it is not empty.
    fn first_list<T>(&self, list: impl Fn(&Skeleton) -> &[T]) -> &[T] {
        self.skeletons.iter().map(|loaded| list(&loaded.skeleton)).find(|list| !list.is_empty()).unwrap_or_default()
    }

    pub fn bones(&self) -> &[Bone] {
        self.first_list(|skeleton| &skeleton.bones)
    }

    pub fn attachments(&self) -> &[Attachment] {
        self.first_list(|skeleton| &skeleton.attachments)
    }

    /// Returns the sequence of each clip.
    pub fn sequences(&self) -> impl Iterator<Item = &Sequence> {
        self.clips.iter().map(|index| &self.skeletons[index.skeleton].skeleton.sequences[index.sequence])
    }

    /// Returns the clip that is the first variation of a kind of animation.
    pub fn find_clip(&self, id: u16) -> Option<usize> {
        let matching = self.sequences().enumerate().filter(|(_, sequence)| sequence.id == id);
        matching.min_by_key(|(_, sequence)| sequence.variation).map(|(clip, _)| clip)
    }

    /// Returns Stand, or else Closed, in which a door or a chest waits, or else the first clip.
    pub fn idle_clip(&self, switches: &RuleSwitches) -> Option<usize> {
        let closed = || self.find_clip(CLOSED).filter(|_| switches.is_on(&CLOSED_IDLE));
        self.find_clip(STAND).or_else(closed).or((!self.clips.is_empty()).then_some(0))
    }

    /// Follows a clip's aliases to the sequence that has the keys. Returns `None` if there is no such clip.
    pub fn keys(&self, files: &GameFiles, clip: usize) -> Option<ClipKeys<'_>> {
        const MAX_ALIASES: usize = 16;
        let index = self.clips.get(clip)?;
        let loaded = &self.skeletons[index.skeleton];
        let sequences = &loaded.skeleton.sequences;
        let alias = |&sequence: &usize| sequences[sequence].alias.filter(|&alias| alias < sequences.len());
        let sequence = std::iter::successors(Some(index.sequence), alias).take(MAX_ALIASES).last()?;

        let read = || loaded.read_animation_file(files, sequences[sequence]);
        let file = sequences[sequence].is_external.then(|| &loaded.animation_files[sequence].get_or_init(read)[..]);
        Some(ClipKeys {
            skeleton: &loaded.skeleton,
            is_inherited: index.skeleton > 0,
            sequence,
            external_model_keys: file.map(|file| animation_keys(file, &[b"AFM2"])),
            external_bone_keys: file.map(|file| animation_keys(file, &[b"AFSB", b"AFM2"])),
        })
    }
}

/// Returns the first of these chunks that an `.anim` file has, or the whole of a file that has no chunks.
fn animation_keys<'a>(file: &'a [u8], tags: &[&[u8; 4]]) -> &'a [u8] {
    if ![b"AFM2", b"AFSB", b"AFSA"].iter().any(|tag| file.starts_with(*tag)) {
        return file;
    }
    tags.iter().find_map(|tag| Chunks(file).find(tag)).unwrap_or_default()
}
