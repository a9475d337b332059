//! An M2 together with its skin profile, textures and animation files.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use glam::Vec2;

use super::document::{Document, Sequence, TextureDefinition, Vertex};
use super::skin_profile::{Batch, SkinProfile};
use super::track::Clock;
use super::{WRATH, replaceable};
use crate::assets::Asset;
use crate::assets::reader::Reader;
use crate::common::skinning::{Influences, SkinnedVertices};
use crate::formats::wow::files::{FileName, GameFiles, ModelLocation, Remedy};
use crate::formats::wow::textures::GameTexture;
use crate::scene::{Clip, Error, Result, RuleSwitches, limits};

/// An M2 that is ready to pose, either as a model or as a doodad.
///
/// Its per-vertex lists are indexed like the vertices of the skin profile.
pub struct LoadedM2 {
    pub files: Arc<GameFiles>,
    pub location: ModelLocation,
    pub document: Document,
    pub profile: SkinProfile,
    /// One texture for each of the document's.
    pub textures: Vec<GameTexture>,
    pub rest_vertices: SkinnedVertices,
    pub uv_sets: [Arc<[Vec2]>; 2],
    /// The bone weights. The index after the last bone stands for no bone.
    pub influences: Influences,
    pub triangles: Arc<[[u32; 3]]>,
    /// The contents of each sequence's `.anim` file, read on first use.
    animation_files: Vec<OnceLock<Vec<u8>>>,
}

impl LoadedM2 {
    /// Reads the skin profile of a parsed model, and looks for its textures.
    pub fn new(files: &Arc<GameFiles>, document: Document, folder: &str, stem: &str) -> Result<Self> {
        limits::M2_TEXTURES.check(document.textures.len())?;
        let location = ModelLocation { folder: folder.to_owned(), stem: stem.to_owned() };
        let profile = read_skin_profile(files, &document, &location)?;
        let vertices = || profile.vertices.iter().map(|&index| &document.vertices[usize::from(index)]);
        let mut influences = Influences::default();
        for vertex in vertices() {
            add_influences(vertex, document.bones.len(), &mut influences);
        }
        let find_texture = |texture: &TextureDefinition| match &texture.name {
            Some(name) if !texture.is_replaceable() => files.find_texture(name, folder),
            _ => {
                let guess = || replaceable::guess_file(&files.context, &document, &location, texture.texture_type);
                files.replaceable_texture(texture.texture_type, guess)
            }
        };
        Ok(Self {
            files: Arc::clone(files),
            textures: document.textures.iter().map(find_texture).collect(),
            rest_vertices: SkinnedVertices {
                positions: vertices().map(|vertex| vertex.position).collect(),
                normals: vertices().map(|vertex| vertex.normal).collect(),
            },
            uv_sets: std::array::from_fn(|set| vertices().map(|vertex| vertex.uvs[set]).collect()),
            influences,
            triangles: profile.triangles.as_slice().into(),
            animation_files: vec![OnceLock::new(); document.sequences.len()],
            location,
            document,
            profile,
        })
    }

    pub fn switches(&self) -> &RuleSwitches {
        &self.files.context.rules
    }

    /// Returns the index of the texture in a stage of a batch, or `None` if that is out of range.
    pub fn texture_index(&self, batch: &Batch, stage: usize) -> Option<usize> {
        let index = usize::from(*self.document.lookups.textures.get(batch.texture_lookup + stage)?);
        (index < self.textures.len()).then_some(index)
    }

    /// Returns the textures that batches use. The others belong to particles, or to nothing.
    pub fn used_textures(&self) -> impl Iterator<Item = &GameTexture> {
        let mut used = BTreeSet::new();
        for batch in &self.profile.batches {
            let count = if self.document.version >= WRATH { batch.texture_count.clamp(1, 2) } else { 1 };
            used.extend((0..count).filter_map(|stage| self.texture_index(batch, stage)));
        }
        used.into_iter().map(|index| &self.textures[index])
    }

    /// Returns an estimate of the work of drawing the model once, measured in triangles.
    pub fn draw_cost(&self) -> usize {
        let triangles: usize = self.profile.draws().map(|(_, section)| 1 + section.triangles.len()).sum();
        // Each batch may compute its own UVs and colours for all the vertices.
        let vertex_work = self.profile.vertices.len() * self.profile.batches.len().max(8) / 24;
        triangles.max(vertex_work)
    }

    /// Returns the index of the first variation of Stand, or else of the first sequence.
    pub fn idle_sequence(&self) -> Option<usize> {
        const STAND: u16 = 0;
        let sequences = &self.document.sequences;
        let stands = (0..sequences.len()).filter(|&index| sequences[index].id == STAND);
        stands.min_by_key(|&index| sequences[index].variation).or((!sequences.is_empty()).then_some(0))
    }

    /// Returns the clock at a time of a sequence. Without a sequence, the time is the start of the idle one.
    pub fn clock(&self, sequence: Option<usize>, seconds: f64) -> Clock<'_> {
        let document = &self.document;
        // Rounding to nanoseconds makes a whole number of milliseconds land exactly on its key.
        let time = (seconds * 1e9).round() / 1e6;
        let mut clock = Clock {
            model_bytes: &document.bytes,
            sequence_bytes: &document.bytes,
            version: document.version,
            global_loops: &document.global_loops,
            sequence: 0,
            local_time: 0.0,
            global_time: time,
        };
        let Some(index) = self.resolve_aliases(sequence.or(self.idle_sequence())) else { return clock };
        let playing = &document.sequences[index];
        clock.sequence = index;
        clock.local_time = f64::from(playing.start);
        if sequence.is_some() {
            clock.local_time += Clip::time_within(playing.length.into(), playing.looping, time);
        }
        if playing.is_external {
            clock.sequence_bytes = self.animation_files[index].get_or_init(|| self.read_animation_file(playing));
        }
        clock
    }

    /// Follows a sequence's aliases to the sequence that has the keys. Returns `None` if the index is out of range.
    fn resolve_aliases(&self, sequence: Option<usize>) -> Option<usize> {
        const MAX_CHAIN: usize = 16;
        let sequences = &self.document.sequences;
        let exists = |&index: &usize| index < sequences.len();
        let chain = std::iter::successors(sequence.filter(exists), |&index| sequences[index].alias.filter(exists));
        chain.take(MAX_CHAIN).last()
    }

    /// Returns the keys in a sequence's `.anim` file, or nothing if the file is missing or cannot be read.
    fn read_animation_file(&self, &Sequence { id, variation, .. }: &Sequence) -> Vec<u8> {
        const CHUNK_HEADER_BYTES: usize = 8;
        let mut entries = self.document.animation_file_ids.iter();
        let entry = entries.find(|entry| entry.sequence_id == id && entry.variation == variation);
        let companion = Companion {
            suffix: &format!("{id:04}-{variation:02}"),
            extension: "anim",
            file_id: entry.and_then(|entry| FileName::from_id(entry.file_id)),
            noun: "animation file",
        };
        let Some((_, bytes)) = companion.read(&self.files, &self.location) else { return Vec::new() };
        if bytes.starts_with(b"AFM2") { bytes.get(CHUNK_HEADER_BYTES..).unwrap_or_default().to_vec() } else { bytes }
    }
}

/// Adds the normalised weights of a vertex, ignoring bones that do not exist.
fn add_influences(vertex: &Vertex, bone_count: usize, influences: &mut Influences) {
    let pairs = vertex.bone_indices.into_iter().zip(vertex.bone_weights);
    let valid = pairs.filter(|&(bone, weight)| weight > 0 && usize::from(bone) < bone_count);
    let total: f32 = valid.clone().map(|(_, weight)| f32::from(weight)).sum();
    if total == 0.0 {
        influences.push([(bone_count as u32, 1.0)]);
    } else {
        influences.push(valid.map(|(bone, weight)| (bone.into(), f32::from(weight) / total)));
    }
}

/// A file that holds part of an M2. It lies beside the model and starts with its name, or else is found by its id.
struct Companion<'a> {
    /// The part of its name after the model's.
    suffix: &'a str,
    extension: &'static str,
    file_id: Option<FileName>,
    /// What a warning calls it.
    noun: &'static str,
}

impl Companion<'_> {
    /// Returns the file and its contents. If it is missing or cannot be read, this warns and returns `None`.
    fn read(&self, files: &GameFiles, ModelLocation { folder, stem }: &ModelLocation) -> Option<(Asset, Vec<u8>)> {
        let assets = &files.context.assets;
        let name = format!("{stem}{}.{}", self.suffix, self.extension);
        let find_by_id = || Some(files.find(self.file_id.as_ref()?, &[self.extension], folder)?.file);
        let Some(file) = assets.find(&format!("{folder}/{name}")).or_else(find_by_id) else {
            files.warn_of_missing_file(self.noun, &name, Remedy::BesideModel);
            return None;
        };
        let bytes = files.context.ok_or_warn(assets.read(&file))?;
        Some((file, bytes))
    }
}

/// Reads the most detailed skin profile. If its file is missing, the result is empty.
fn read_skin_profile(files: &GameFiles, document: &Document, location: &ModelLocation) -> Result<SkinProfile> {
    const SIGNATURE: &[u8] = b"SKIN";
    let parse = |bytes: &[u8], offset| {
        SkinProfile::parse(Reader::new(bytes).at(offset), document.version, document.vertices.len())
    };
    if let Some(offset) = document.embedded_skin_offset {
        return parse(&document.bytes, offset);
    }
    if document.version < WRATH || document.vertices.is_empty() {
        return Ok(SkinProfile::default());
    }
    let companion =
        Companion { suffix: "00", extension: "skin", file_id: document.skin_file_id.clone(), noun: "skin file" };
    let Some((file, bytes)) = companion.read(files, location) else { return Ok(SkinProfile::default()) };
    if !bytes.starts_with(SIGNATURE) {
        return Err(Error::unsupported("not a skin file: it does not start with SKIN").in_file(file.path()));
    }
    parse(&bytes, SIGNATURE.len()).map_err(|error| error.in_file(file.path()))
}
