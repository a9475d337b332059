//! Writes M2 models, of any version.

use glam::{Quat, Vec3};

use super::Files;
use super::m2_effects::{Emitter, Ribbon};
use super::wmo::{Mesh, floats, halves, words};

/// For each sequence, the time in milliseconds and the value of each key.
pub type Keys<T> = Vec<Vec<(u32, T)>>;

/// Returns the keys of a value that never changes.
pub fn constant<T>(value: T) -> Keys<T> {
    vec![vec![(0, value)]]
}

#[derive(Clone, Default)]
pub struct Bone {
    pub flags: u32,
    pub parent: Option<u16>,
    pub pivot: Vec3,
    pub translation: Keys<Vec3>,
    pub rotation: Keys<Quat>,
}

#[derive(Clone, Default)]
pub struct Batch {
    pub mesh: Mesh,
    pub geoset_id: u16,
    pub bone: u8,
    pub flags: u16,
    pub blend: u16,
    /// A path, or the number of a replaceable type.
    pub texture: &'static str,
    pub clamped: bool,
    pub sphere_mapped: bool,
    pub second: Option<SecondTexture>,
    /// The shader id, if it is not the one that `second` implies.
    pub shader: Option<u16>,
    pub is_unweighted: bool,
    pub colour: Keys<Vec3>,
    pub weight: Keys<f32>,
    pub texture_translation: Keys<Vec3>,
}

#[derive(Clone, Copy)]
pub struct SecondTexture {
    pub texture: &'static str,
    /// The number of the operation that combines it with the first.
    pub operation: u16,
}

impl Batch {
    pub fn of(mesh: Mesh, texture: &'static str) -> Self {
        Self { mesh, texture, ..Self::default() }
    }
}

/// The sequence flag that puts its keys in the model instead of an `.anim` file.
pub const EMBEDDED_KEYS: u32 = 0x20;

#[derive(Clone, Copy)]
pub struct Sequence {
    pub id: u16,
    /// The length in milliseconds.
    pub length: u32,
    pub flags: u32,
}

impl Sequence {
    pub fn looping(id: u16, length: u32) -> Self {
        Self { id, length, flags: EMBEDDED_KEYS }
    }
}

#[derive(Clone, Default)]
pub struct Model {
    pub version: u32,
    pub sequences: Vec<Sequence>,
    pub bones: Vec<Bone>,
    pub batches: Vec<Batch>,
    pub emitters: Vec<Emitter>,
    pub ribbons: Vec<Ribbon>,
    /// The eye and the target of a scene's camera, in versions up to 264.
    pub scene_camera: Option<[Vec3; 2]>,
}

/// Returns a chunk of the files of later versions.
pub fn chunk(tag: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [tag, &words(&[body.len() as u32])[..], body].concat()
}

/// Appends `count` records to the file, and returns the count and offset that refer to them.
pub fn array(file: &mut Vec<u8>, count: usize, records: &[u8]) -> Vec<u8> {
    file.extend(records);
    words(&[count as u32, (file.len() - records.len()) as u32])
}

pub fn list(file: &mut Vec<u8>, records: Vec<Vec<u8>>) -> Vec<u8> {
    array(file, records.len(), &records.concat())
}

fn lookup(file: &mut Vec<u8>, values: impl Iterator<Item = u16>) -> Vec<u8> {
    list(file, values.map(|value| halves(&[value])).collect())
}

impl Model {
    /// Returns a version 264 model with one bone and no animation.
    pub fn still(batches: Vec<Batch>) -> Self {
        Self {
            version: 264,
            sequences: vec![Sequence::looping(0, 1000)],
            bones: vec![Bone::default()],
            batches,
            ..Self::default()
        }
    }

    pub(super) fn is_old(&self) -> bool {
        self.version < 264
    }

    /// Returns the start of a sequence on the shared timeline of a model before version 264.
    fn start(&self, sequence: usize) -> u32 {
        if self.is_old() { 10_000 * (sequence as u32 + 1) } else { 0 }
    }

    /// Writes the keys of a track, and returns its header. A sequence without embedded keys writes to its `anim_files`.
    pub(super) fn track<T: Copy>(
        &self,
        file: &mut Vec<u8>,
        anim_files: &mut [Vec<u8>],
        keys: &Keys<T>,
        bytes: impl Fn(T) -> Vec<u8>,
    ) -> Vec<u8> {
        let times = |sequence: usize| {
            Vec::from_iter(keys[sequence].iter().map(|(time, _)| words(&[self.start(sequence) + time])))
        };
        let values = |sequence: usize| Vec::from_iter(keys[sequence].iter().map(|&(_, value)| bytes(value)));
        if self.is_old() {
            let first = |sequence: usize| keys[..sequence].iter().map(Vec::len).sum::<usize>() as u32;
            let ranges = (0..keys.len())
                .map(|sequence| words(&[first(sequence), first(sequence + 1).saturating_sub(1)]))
                .collect();
            let lists = [ranges, (0..keys.len()).flat_map(times).collect(), (0..keys.len()).flat_map(values).collect()];
            return [halves(&[1, u16::MAX]), lists.map(|records| list(file, records)).concat()].concat();
        }
        let mut arrays = |records: &dyn Fn(usize) -> Vec<Vec<u8>>| {
            let mut per_sequence = Vec::new();
            for (i, sequence) in self.sequences.iter().enumerate().take(keys.len()) {
                let destination = if sequence.flags & EMBEDDED_KEYS == 0 { &mut anim_files[i] } else { &mut *file };
                per_sequence.push(list(destination, records(i)));
            }
            list(file, per_sequence)
        };
        [halves(&[1, u16::MAX]), arrays(&times), arrays(&values)].concat()
    }

    /// Writes the lists of the skin profile, and returns its header.
    fn skin_profile(&self, file: &mut Vec<u8>) -> Vec<u8> {
        let mut indices = Vec::new();
        let mut sections = Vec::new();
        let mut batches = Vec::new();
        let mut vertices = 0;
        for (i, Batch { mesh, geoset_id, second, shader, is_unweighted, .. }) in (0..).zip(&self.batches) {
            let centre = mesh.vertices.iter().map(|vertex| vertex.position).sum::<Vec3>() / mesh.vertices.len() as f32;
            let header = [
                *geoset_id,
                0,
                vertices,
                mesh.vertices.len() as u16,
                indices.len() as u16,
                3 * mesh.triangles.len() as u16,
                0,
                0,
                0,
                0,
            ];
            sections.push(
                [halves(&header), floats(&centre.to_array()), vec![0; if self.version < 260 { 0 } else { 16 }]]
                    .concat(),
            );
            let implied = if self.version > 264 { second.map_or(0, |second| second.operation) } else { 2 * i };
            let shader = shader.unwrap_or(implied);
            let flags = if *is_unweighted { 0x40 } else { 0 };
            batches.push(halves(&[
                flags,
                shader,
                i,
                0,
                i,
                i,
                0,
                1 + u16::from(second.is_some()),
                2 * i,
                2 * i,
                i,
                2 * i,
            ]));
            indices.extend(mesh.triangles.as_flattened().iter().map(|index| vertices + index));
            vertices += mesh.vertices.len() as u16;
        }
        [
            lookup(file, 0..vertices),
            lookup(file, indices.into_iter()),
            vec![0; 8],
            list(file, sections),
            list(file, batches),
            vec![0; 4],
        ]
        .concat()
    }

    fn sequence_records(&self) -> Vec<Vec<u8>> {
        let sequence = |(i, &Sequence { id, length, flags }): (usize, &Sequence)| {
            let times = if self.is_old() { words(&[self.start(i), self.start(i) + length]) } else { words(&[length]) };
            [halves(&[id, 0]), times, words(&[0, flags]), vec![0; 48]].concat()
        };
        self.sequences.iter().enumerate().map(sequence).collect()
    }

    /// `empty` is the header of a track without keys.
    fn bone_records(&self, file: &mut Vec<u8>, anim_files: &mut [Vec<u8>], empty: &[u8]) -> Vec<Vec<u8>> {
        let vector = |value: Vec3| floats(&value.to_array());
        let quaternion = |value: Quat| {
            if self.version < 260 {
                floats(&value.to_array())
            } else {
                halves(&value.to_array().map(|part| ((part + 1.) * 32767.).round() as u16))
            }
        };
        let mut bones = Vec::new();
        for bone in &self.bones {
            let header = [
                words(&[u32::MAX, bone.flags]),
                halves(&[bone.parent.unwrap_or(u16::MAX), 0]),
                vec![0; if self.version < 260 { 0 } else { 4 }],
            ];
            bones.push(
                [
                    header.concat(),
                    self.track(file, anim_files, &bone.translation, vector),
                    self.track(file, anim_files, &bone.rotation, quaternion),
                    empty.to_vec(),
                    vector(bone.pivot),
                ]
                .concat(),
            );
        }
        bones
    }

    /// Returns the `.skel` file of its bones and sequences, followed by that file's animation files.
    pub fn skeleton_files(&self, stem: &str, parent_id: Option<u32>) -> Files {
        let anim_files = &mut vec![Vec::new(); self.sequences.len()];
        let mut bones = vec![0; 16];
        let empty = self.track(&mut bones, anim_files, &Vec::new(), |()| Vec::new());
        let records = self.bone_records(&mut bones, anim_files, &empty);
        let header = list(&mut bones, records);
        bones[..8].copy_from_slice(&header);
        let sequences = [words(&[0, 0, self.sequences.len() as u32, 24, 0, 0]), self.sequence_records().concat()];
        let chunks = [
            chunk(b"SKL1", &[0; 16]),
            chunk(b"SKS1", &sequences.concat()),
            chunk(b"SKB1", &bones),
            parent_id.map_or(Vec::new(), |id| chunk(b"SKPD", &words(&[0, 0, id, 0]))),
        ];
        let animations = self.sequences.iter().zip(anim_files).filter(|(_, keys)| !keys.is_empty());
        let animation_file = |(Sequence { id, .. }, keys): (&Sequence, &mut Vec<u8>)| {
            (format!("{stem}{id:04}-00.anim"), [chunk(b"AFM2", &[0; 16]), chunk(b"AFSB", keys)].concat())
        };
        std::iter::once((format!("{stem}.skel"), chunks.concat())).chain(animations.map(animation_file)).collect()
    }

    /// Returns the model without its bones and sequences, its skin file, and the files of its skeleton.
    pub fn files_with_skeleton(&self, stem: &str, parent_id: Option<u32>) -> Files {
        let mut files = Self { sequences: Vec::new(), bones: Vec::new(), ..self.clone() }.files(stem);
        files[0].1 = [chunk(b"MD21", &files[0].1), chunk(b"SKID", &words(&[1]))].concat();
        [files, self.skeleton_files(stem, parent_id)].concat()
    }

    /// Returns the model, followed by its skin and animation files.
    pub fn files(&self, stem: &str) -> Files {
        let file = &mut vec![0; 0x150];
        let anim_files = &mut vec![Vec::new(); self.sequences.len()];
        let vector = |value: Vec3| floats(&value.to_array());
        let fixed16 = |value: f32| halves(&[(value * 32767.) as u16]);
        let mut colours = Vec::new();
        let mut weights = Vec::new();
        let mut texture_transforms = Vec::new();
        let mut textures = Vec::new();
        let empty = self.track(file, anim_files, &Vec::new(), vector);
        let bones = self.bone_records(file, anim_files, &empty);
        for batch in &self.batches {
            colours.push([self.track(file, anim_files, &batch.colour, vector), empty.clone()].concat());
            weights.push(self.track(file, anim_files, &batch.weight, fixed16));
            texture_transforms
                .push([self.track(file, anim_files, &batch.texture_translation, vector), empty.repeat(2)].concat());
            for name in [batch.texture, batch.second.map_or(batch.texture, |second| second.texture)] {
                let texture_type = name.parse().ok();
                let path = if texture_type.is_some() { String::new() } else { format!("{name}\0") };
                textures.push(
                    [
                        words(&[texture_type.unwrap_or(0), if batch.clamped { 0 } else { 3 }]),
                        array(file, path.len(), path.as_bytes()),
                    ]
                    .concat(),
                );
            }
        }
        let mut materials = Vec::from_iter(self.batches.iter().map(|batch| halves(&[batch.flags, batch.blend])));
        let mut add_texture = |file: &mut Vec<u8>, name: &str| {
            textures.push([words(&[0, 0]), array(file, name.len(), name.as_bytes())].concat());
            textures.len() as u16 - 1
        };
        let mut emitters = Vec::new();
        for emitter in &self.emitters {
            let indices = Vec::from_iter(emitter.textures.iter().map(|name| add_texture(file, name)));
            emitters.push(self.emitter(file, anim_files, emitter, indices.first().copied().unwrap_or(0)));
        }
        let mut ribbons = Vec::new();
        for ribbon in &self.ribbons {
            let indices = [add_texture(file, ribbon.texture), materials.len() as u16];
            materials.push(halves(&[0x15, ribbon.blend]));
            ribbons.push(self.ribbon(file, anim_files, ribbon, indices));
        }
        let camera = |[eye, target]: [Vec3; 2]| {
            [
                words(&[u32::MAX]),
                floats(&[1.5, 500., 1.]),
                empty.clone(),
                vector(eye),
                empty.clone(),
                vector(target),
                empty.clone(),
            ]
            .concat()
        };
        let optional_lists = [
            ([0x13C, 0x128], emitters),
            ([0x134, 0x120], ribbons),
            ([0x124, 0x110], Vec::from_iter(self.scene_camera.map(camera))),
        ];
        let vertices = self.batches.iter().flat_map(|batch| {
            let rest =
                |vertex: &super::wmo::Vertex| [vector(vertex.normal), floats(&vertex.uv.to_array()).repeat(2)].concat();
            batch
                .mesh
                .vertices
                .iter()
                .map(move |vertex| [vector(vertex.position), words(&[255, batch.bone.into()]), rest(vertex)].concat())
        });
        let batches = || self.batches.iter();
        let count = self.batches.len() as u16;
        let skin_profile = if self.is_old() { self.skin_profile(file) } else { Vec::new() };
        // Each header field has its offset before version 264, its offset from then on, and its bytes.
        let fields = [
            ([0, 0], [b"MD20".to_vec(), words(&[self.version, 0, 0, 8])].concat()),
            ([0x1C, 0x1C], list(file, self.sequence_records())),
            ([0x34, 0x2C], list(file, bones)),
            ([0x44, 0x3C], list(file, vertices.collect())),
            ([0x4C, 0x44], if self.is_old() { array(file, 1, &skin_profile) } else { words(&[1]) }),
            ([0x54, 0x48], list(file, colours)),
            ([0x5C, 0x50], list(file, textures)),
            ([0x64, 0x58], list(file, weights)),
            ([0x74, 0x60], list(file, texture_transforms)),
            ([0x84, 0x70], list(file, materials)),
            ([0x94, 0x80], lookup(file, 0..2 * count)),
            (
                [0x9C, 0x88],
                lookup(file, batches().flat_map(|batch| [if batch.sphere_mapped { u16::MAX } else { 0 }, 1])),
            ),
            ([0xA4, 0x90], lookup(file, 0..count)),
            (
                [0xAC, 0x98],
                lookup(
                    file,
                    (0..).zip(batches()).flat_map(|(i, batch)| {
                        [if batch.texture_translation.is_empty() { u16::MAX } else { i }, u16::MAX]
                    }),
                ),
            ),
            (
                [0x144, 0x130],
                lookup(file, batches().flat_map(|batch| [1, batch.second.map_or(0, |second| second.operation)])),
            ),
        ];
        let present = optional_lists.into_iter().filter(|(_, records)| !records.is_empty());
        let optional_fields = Vec::from_iter(present.map(|(offsets, records)| (offsets, list(file, records))));
        for (offsets, bytes) in fields.into_iter().chain(optional_fields) {
            file[offsets[usize::from(!self.is_old())]..][..bytes.len()].copy_from_slice(&bytes);
        }
        let mut files = vec![(format!("{stem}.m2"), file.clone())];
        if !self.is_old() {
            let mut skin = vec![0; 48];
            let header = [b"SKIN".to_vec(), self.skin_profile(&mut skin)].concat();
            skin[..48].copy_from_slice(&header);
            files.push((format!("{stem}00.skin"), skin));
        }
        let animations = self.sequences.iter().zip(anim_files).filter(|(_, keys)| !keys.is_empty());
        files.extend(animations.map(|(Sequence { id, .. }, keys)| (format!("{stem}{id:04}-00.anim"), keys.clone())));
        files
    }
}
