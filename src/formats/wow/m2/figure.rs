//! A loaded M2, with its view and textures.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use glam::Vec2;

use super::document::{Document, Sequence};
use super::skins;
use super::track::{Clock, LAST_OLD_VERSION};
use super::view::{Batch, View};
use crate::assets::reader::Reader;
use crate::common::skinning::{Influences, SkinnedVertices};
use crate::formats::wow::files::{FileName, Files, Skin};
use crate::scene::{Clip, Error, Result, WarningKind, limits};

pub struct Figure {
    pub files: Arc<Files>,
    /// The file's name without its extension, and its folder.
    pub stem: String,
    home: String,
    pub document: Document,
    pub view: View,
    pub skins: Vec<Skin>,
    /// These have an item for each of the view's vertices.
    pub rest: SkinnedVertices,
    pub coordinates: [Arc<[Vec2]>; 2],
    pub influences: Influences,
    pub triangles: Arc<[[u32; 3]]>,
    /// For each sequence.
    animation_files: Vec<OnceLock<Vec<u8>>>,
}

impl Figure {
    pub fn new(files: &Arc<Files>, document: Document, home: &str, stem: &str) -> Result<Self> {
        limits::M2_TEXTURES.check(document.textures.len())?;
        let view = read_view(files, &document, home, stem)?;
        let vertices = || view.vertices.iter().map(|&index| &document.vertices[usize::from(index)]);
        let mut influences = Influences::default();
        for vertex in vertices() {
            let pairs = || {
                vertex
                    .bones
                    .into_iter()
                    .zip(vertex.weights)
                    .filter(|&(bone, weight)| weight > 0 && usize::from(bone) < document.bones.len())
            };
            let total: f32 = pairs().map(|(_, weight)| f32::from(weight)).sum();
            // The bone after the last stands still.
            let unbound = (total == 0.0).then_some((document.bones.len() as u32, 1.0));
            influences.push(pairs().map(|(bone, weight)| (bone.into(), f32::from(weight) / total)).chain(unbound));
        }
        Ok(Self {
            files: Arc::clone(files),
            stem: stem.to_owned(),
            home: home.to_owned(),
            skins: skins::skins(files, &document, home, stem),
            rest: SkinnedVertices {
                positions: vertices().map(|vertex| vertex.position).collect(),
                normals: vertices().map(|vertex| vertex.normal).collect(),
            },
            coordinates: [0, 1].map(|set| vertices().map(|vertex| vertex.coordinates[set]).collect()),
            influences,
            triangles: view.triangles.as_slice().into(),
            animation_files: vec![OnceLock::new(); document.sequences.len()],
            document,
            view,
        })
    }

    /// Those that batches name. The rest are for particles, or left over.
    pub fn used_skins(&self) -> impl Iterator<Item = &Skin> {
        let stages = |batch: &Batch| {
            batch.texture
                ..batch.texture
                    + if self.document.version > LAST_OLD_VERSION { batch.texture_count.clamp(1, 2) } else { 1 }
        };
        let slots =
            self.view.batches.iter().flat_map(stages).filter_map(|lookup| self.document.lookups.textures.get(lookup));
        slots.collect::<BTreeSet<_>>().into_iter().filter_map(|&slot| self.skins.get(usize::from(slot)))
    }

    /// Roughly the work of drawing it once, in triangles.
    pub fn cost(&self) -> usize {
        let sections = self.view.batches.iter().filter_map(|batch| self.view.sections.get(batch.section));
        // A batch may have coordinates and colours of its own, for all the vertices.
        let vertices = self.view.vertices.len() * self.view.batches.len().max(8) / 24;
        sections.map(|section| 1 + section.triangles.len()).sum::<usize>().max(vertices)
    }

    /// Stand, or else the first.
    pub fn idle_sequence(&self) -> Option<usize> {
        let sequences = &self.document.sequences;
        let stands = (0..sequences.len()).filter(|&index| sequences[index].id == 0);
        stands.min_by_key(|&index| sequences[index].variation).or((!sequences.is_empty()).then_some(0))
    }

    /// Without a sequence, colours and weights are those of the idle one's start.
    pub fn clock(&self, sequence: Option<usize>, seconds: f64) -> Clock<'_> {
        const LONGEST_CHAIN: usize = 16;
        let document = &self.document;
        let global = (seconds * 1e9).round() / 1e6;
        let named = sequence.or(self.idle_sequence()).filter(|&index| index < document.sequences.len());
        let aliases = std::iter::successors(named, |&index| {
            document.sequences[index].alias.filter(|&next| next < document.sequences.len())
        });
        let index = aliases.take(LONGEST_CHAIN).last();
        let own = index.map(|index| &document.sequences[index]);
        let within = |own: &Sequence| {
            if sequence.is_some() { Clip::time_within(own.length.into(), own.looping, global) } else { 0.0 }
        };
        let keys = index.zip(own).filter(|(_, own)| own.has_own_file);
        Clock {
            model: &document.bytes,
            keys: keys.map_or(&document.bytes, |(index, own)| {
                self.animation_files[index].get_or_init(|| self.read_animation(own))
            }),
            version: document.version,
            global_loops: &document.global_loops,
            sequence: index.unwrap_or(0),
            local: own.map_or(0.0, |own| f64::from(own.start) + within(own)),
            global,
        }
    }

    fn read_animation(&self, &Sequence { id, variation, .. }: &Sequence) -> Vec<u8> {
        let numbered = self
            .document
            .animation_ids
            .iter()
            .find(|(own, _)| *own == [id, variation])
            .and_then(|&(_, file)| FileName::of_id(file));
        let name = format!("{}{id:04}-{variation:02}.anim", self.stem);
        let bytes = read_beside(&self.files, &self.home, &name, numbered.as_ref(), "animation file")
            .map(|(bytes, _)| bytes)
            .unwrap_or_default();
        if bytes.starts_with(b"AFM2") { bytes.get(8..).unwrap_or_default().to_vec() } else { bytes }
    }
}

fn read_beside(
    files: &Files,
    home: &str,
    name: &str,
    numbered: Option<&FileName>,
    noun: &'static str,
) -> Option<(Vec<u8>, std::path::PathBuf)> {
    let assets = &files.context.assets;
    let extension = name.rsplit('.').next()?;
    let Some(file) = assets.find(&format!("{home}/{name}")).or_else(|| files.find(numbered?, &[extension], home))
    else {
        files.warn_of_missing(WarningKind::MissingFile, noun, name);
        return None;
    };
    Some((files.context.ok_or_warn(assets.read(&file))?, file.path().to_owned()))
}

fn read_view(files: &Files, document: &Document, home: &str, stem: &str) -> Result<View> {
    let parse = |header: Reader<'_>| View::parse(header, document.version, document.vertices.len());
    if document.version <= LAST_OLD_VERSION || document.vertices.is_empty() {
        return document
            .own_view
            .map_or_else(|| Ok(View::default()), |offset| parse(Reader::new(&document.bytes).at(offset)));
    }
    let Some((bytes, path)) =
        read_beside(files, home, &format!("{stem}00.skin"), document.skin_id.as_ref(), "skin file")
    else {
        return Ok(View::default());
    };
    let view = if bytes.starts_with(b"SKIN") {
        parse(Reader::new(&bytes).at(4))
    } else {
        Err(Error::malformed("not a skin file: it does not start with SKIN"))
    };
    view.map_err(|error| error.in_file(&path))
}
