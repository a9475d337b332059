//! What a file says, before any reference is followed or any rule applied.

use std::collections::BTreeMap;

use glam::{Mat4, Quat, Vec2, Vec3, Vec4};

use super::track::Track;

/// Every list is in file order, whatever the nesting.
#[derive(Debug, Default)]
pub struct Document {
    /// What stands at the top level.
    pub roots: Vec<Child>,
    pub frames: Vec<Frame>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub sets: Vec<AnimationSet>,
    /// The first that the file states.
    pub ticks_per_second: Option<f64>,
}

/// How an object, or a reference to one, is known.
#[derive(Clone, Debug, Default)]
pub struct Label {
    pub name: String,
    pub guid: Option<Vec<u8>>,
    /// Where it stands in the file.
    pub offset: usize,
}

#[derive(Clone, Debug)]
pub enum Child {
    Frame(usize),
    Mesh(usize),
    Reference(Label),
}

#[derive(Debug, Default)]
pub struct Frame {
    pub label: Label,
    /// The file's rows are this matrix's columns, so products run the other way round.
    pub parent_from_frame: Mat4,
    pub children: Vec<Child>,
}

/// Lists of indices, end to end.
#[derive(Debug, Default)]
pub struct Polygons {
    pub corners: Vec<u32>,
    pub ends: Vec<usize>,
}

impl Polygons {
    pub fn ranges(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        std::iter::once(0).chain(self.ends.iter().copied()).zip(&self.ends).map(|(start, &end)| start..end)
    }
}

/// By position index. A list may be short, or empty.
#[derive(Debug, Default)]
pub struct Attributes {
    pub normals: Vec<Vec3>,
    pub coordinates: Vec<Vec2>,
    pub colours: Vec<Vec4>,
}

#[derive(Debug, Default)]
pub struct Mesh {
    pub label: Label,
    pub positions: Vec<Vec3>,
    pub faces: Polygons,
    pub attributes: Attributes,
    /// When these match `faces`, they index the normals instead.
    pub normal_faces: Polygons,
    /// From DeclData and FVFData.
    pub extra: Attributes,
    pub face_materials: Vec<u32>,
    pub materials: Vec<MaterialLink>,
    pub bones: Vec<Bone>,
}

#[derive(Debug)]
pub enum MaterialLink {
    Inline(usize),
    Reference(Label),
}

#[derive(Debug, Default)]
pub struct Material {
    pub label: Label,
    pub colour: Vec4,
    pub emissive: Vec3,
    /// As stored, in the author's code page.
    pub texture: Option<Vec<u8>>,
    pub effect_texture: Option<Vec<u8>>,
}

#[derive(Debug, Default)]
pub struct Bone {
    pub frame: Label,
    pub weights: Vec<(u32, f32)>,
    pub bone_from_mesh: Mat4,
}

#[derive(Debug, Default)]
pub struct AnimationSet {
    pub name: String,
    /// The latest that the file states before it.
    pub ticks_per_second: Option<f64>,
    pub animations: Vec<(Label, Keys)>,
}

#[derive(Clone, Debug, Default)]
pub struct Keys {
    /// As stored, but with w last.
    pub rotation: Track<Quat>,
    pub scale: Track<Vec3>,
    pub translation: Track<Vec3>,
    pub matrix: Track<Mat4>,
}

impl Keys {
    pub fn sort(&mut self) {
        self.rotation.sort();
        self.scale.sort();
        self.translation.sort();
        self.matrix.sort();
    }
}

/// Finds objects of one type by GUID, then by name, then by name in any case. The first in the file wins.
#[derive(Default)]
pub struct Index<'a> {
    by_guid: BTreeMap<&'a [u8], usize>,
    by_name: BTreeMap<&'a str, usize>,
    by_folded_name: BTreeMap<String, usize>,
}

impl<'a> Index<'a> {
    pub fn new(labels: impl Iterator<Item = &'a Label>) -> Self {
        let mut index = Self::default();
        for (number, label) in labels.enumerate() {
            if let Some(guid) = &label.guid {
                index.by_guid.entry(guid).or_insert(number);
            }
            if !label.name.is_empty() {
                index.by_name.entry(&label.name).or_insert(number);
                index.by_folded_name.entry(label.name.to_lowercase()).or_insert(number);
            }
        }
        index
    }

    pub fn find_exactly(&self, label: &Label) -> Option<usize> {
        label
            .guid
            .as_deref()
            .and_then(|guid| self.by_guid.get(guid))
            .or_else(|| self.by_name.get(&*label.name))
            .copied()
    }

    pub fn find(&self, label: &Label) -> Option<usize> {
        self.find_exactly(label).or_else(|| self.by_folded_name.get(&label.name.to_lowercase()).copied())
    }
}
