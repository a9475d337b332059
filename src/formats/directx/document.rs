//! The objects of a .x file as they are stored, before any reference is followed or any rule applied.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Mat4, Quat, Vec2, Vec3, Vec4};

use super::track::Track;

/// The contents of a file. Each list holds all objects of its type in file order, however they are nested.
#[derive(Debug, Default)]
pub struct Document {
    /// The frames and meshes at the top level.
    pub roots: Vec<Child>,
    pub frames: Vec<Frame>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub animation_sets: Vec<AnimationSet>,
    /// The file's first `AnimTicksPerSecond`.
    pub ticks_per_second: Option<f64>,
}

/// The name and GUID that identify an object, or that a reference asks for.
#[derive(Clone, Debug, Default)]
pub struct ObjectId {
    /// The name, which is empty for an anonymous object.
    pub name: String,
    pub guid: Option<Vec<u8>>,
    /// The byte offset of the object or reference, for warnings.
    pub offset: usize,
}

/// An object inside a frame or at the top level.
#[derive(Clone, Debug)]
pub enum Child {
    /// An index into [`Document::frames`].
    Frame(usize),
    /// An index into [`Document::meshes`].
    Mesh(usize),
    /// A reference to a frame or a mesh.
    Reference(ObjectId),
}

/// A `Frame`: a node of the transform hierarchy.
#[derive(Debug, Default)]
pub struct Frame {
    pub id: ObjectId,
    /// The `FrameTransformMatrix`. The file's rows are its columns, so products run in the opposite order.
    pub parent_from_frame: Mat4,
    pub children: Vec<Child>,
}

/// A list of polygons, with their indices stored end to end.
#[derive(Debug, Default)]
pub struct Polygons {
    pub indices: Vec<u32>,
    /// For each polygon, the position in `indices` where it ends.
    pub ends: Vec<u32>,
}

impl Polygons {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// Returns a polygon's range of `indices`.
    #[inline]
    pub fn range(&self, polygon: usize) -> Range<usize> {
        let start = polygon.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        start as usize..self.ends[polygon] as usize
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.count()).map(|polygon| self.range(polygon))
    }
}

/// Vertex attributes, indexed like the positions. Any list may be too short, or empty.
#[derive(Debug, Default)]
pub struct Attributes {
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub colours: Vec<Vec4>,
}

/// A `Mesh` with the objects inside it.
#[derive(Debug, Default)]
pub struct Mesh {
    pub id: ObjectId,
    pub positions: Vec<Vec3>,
    pub faces: Polygons,
    /// The contents of `MeshNormals`, `MeshTextureCoords` and `MeshVertexColors`.
    pub attributes: Attributes,
    /// The faces of `MeshNormals`. If they have the same sizes as `faces`, they index the normals.
    pub normal_faces: Polygons,
    /// The contents of `DeclData` and `FVFData`.
    pub vertex_data: Attributes,
    /// For each face, an index into `materials`.
    pub face_materials: Vec<u32>,
    pub materials: Vec<MaterialRef>,
    pub skin_weights: Vec<SkinWeights>,
}

/// An entry of a `MeshMaterialList`.
#[derive(Debug)]
pub enum MaterialRef {
    /// An index into [`Document::materials`].
    Inline(usize),
    Reference(ObjectId),
}

/// A `Material`.
#[derive(Debug, Default)]
pub struct Material {
    pub id: ObjectId,
    pub face_colour: Vec4,
    pub specular: Specular,
    pub emissive: Vec3,
    /// The `TextureFilename`, still in the author's code page.
    pub texture: Option<Vec<u8>>,
    /// The name of the colour texture in the `EffectInstance`.
    pub effect_texture: Option<Vec<u8>>,
}

/// The highlight of a material.
#[derive(Clone, Copy, Debug, Default)]
pub struct Specular {
    pub power: f32,
    pub colour: Vec3,
}

/// A `SkinWeights` object: the vertices that one bone moves.
#[derive(Debug, Default)]
pub struct SkinWeights {
    /// The frame that is the bone.
    pub frame: ObjectId,
    pub weights: Vec<VertexWeight>,
    /// The `matrixOffset`.
    pub bone_from_mesh: Mat4,
}

/// The influence of one bone on one vertex.
#[derive(Clone, Copy, Debug)]
pub struct VertexWeight {
    /// An index into [`Mesh::positions`].
    pub vertex: u32,
    pub weight: f32,
}

/// An `AnimationSet`: one clip.
#[derive(Debug, Default)]
pub struct AnimationSet {
    pub name: String,
    /// The last `AnimTicksPerSecond` before the set.
    pub ticks_per_second: Option<f64>,
    pub animations: Vec<Animation>,
}

/// An `Animation`: the keys of one frame.
#[derive(Debug)]
pub struct Animation {
    pub frame: ObjectId,
    pub keys: AnimationKeys,
}

/// The `AnimationKey` objects of a frame, by their type.
#[derive(Clone, Debug, Default)]
pub struct AnimationKeys {
    /// The quaternions as stored, except that w comes last.
    pub rotation: Track<Quat>,
    pub scale: Track<Vec3>,
    pub translation: Track<Vec3>,
    pub matrix: Track<Mat4>,
}

impl AnimationKeys {
    /// Adds the keys of `other`. Call [`AnimationKeys::sort`] after the last have been added.
    pub fn append(&mut self, other: &Self) {
        self.rotation.append(other.rotation.keys());
        self.scale.append(other.scale.keys());
        self.translation.append(other.translation.keys());
        self.matrix.append(other.matrix.keys());
    }

    pub fn sort(&mut self) {
        self.rotation.sort();
        self.scale.sort();
        self.translation.sort();
        self.matrix.sort();
    }
}

/// Resolves references to the objects of one type. Among duplicates, the first in the file wins.
#[derive(Default)]
pub struct ObjectIndex<'a> {
    by_guid: BTreeMap<&'a [u8], usize>,
    by_name: BTreeMap<&'a str, usize>,
    by_lowercase_name: BTreeMap<String, usize>,
}

impl<'a> ObjectIndex<'a> {
    pub fn new(ids: impl Iterator<Item = &'a ObjectId>) -> Self {
        let mut index = Self::default();
        for (position, id) in ids.enumerate() {
            if let Some(guid) = &id.guid {
                index.by_guid.entry(guid).or_insert(position);
            }
            if !id.name.is_empty() {
                index.by_name.entry(&id.name).or_insert(position);
                index.by_lowercase_name.entry(id.name.to_lowercase()).or_insert(position);
            }
        }
        index
    }

    /// Finds an object by its GUID, or else by its exact name.
    pub fn find_exact(&self, id: &ObjectId) -> Option<usize> {
        let by_guid = id.guid.as_deref().and_then(|guid| self.by_guid.get(guid));
        by_guid.or_else(|| self.by_name.get(id.name.as_str())).copied()
    }

    /// Finds an object like [`ObjectIndex::find_exact`], or else by its name in any letter case.
    pub fn find(&self, id: &ObjectId) -> Option<usize> {
        self.find_exact(id).or_else(|| self.by_lowercase_name.get(&id.name.to_lowercase()).copied())
    }
}
