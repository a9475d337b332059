//! Follows the references between frames and meshes, to make a tree of nodes with mesh instances attached.

use glam::Mat4;

use super::document::{Child, Document, ObjectId, ObjectIndex};
use super::rules::INSTANCING;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{Result, RuleSwitches, limits};

/// One occurrence of a frame in the tree. A frame that is referred to several times has several nodes.
#[derive(Debug)]
pub struct Node {
    pub name: String,
    /// An index into [`Document::frames`].
    pub frame: usize,
    /// The parent's index, which is always lower than the node's.
    pub parent: Option<usize>,
    pub parent_from_node: Mat4,
}

/// One occurrence of a mesh in the tree.
#[derive(Debug)]
pub struct MeshInstance {
    /// An index into [`Document::meshes`].
    pub mesh: usize,
    /// The node that holds the mesh, or `None` at the top level.
    pub node: Option<usize>,
    /// Whether a reference was followed on the way to the mesh.
    pub via_reference: bool,
}

/// The frames and meshes of a document, with every reference expanded.
#[derive(Debug, Default)]
pub struct Hierarchy {
    pub nodes: Vec<Node>,
    pub instances: Vec<MeshInstance>,
    /// For each frame, the first of its nodes.
    pub first_node: Vec<Option<usize>>,
}

impl Hierarchy {
    pub fn new(
        document: &Document,
        frames: &ObjectIndex<'_>,
        switches: &RuleSwitches,
        warnings: &mut ParseWarnings,
    ) -> Result<Self> {
        let mut resolver = Resolver {
            frames,
            meshes: ObjectIndex::new(document.meshes.iter().map(|mesh| &mesh.id)),
            follows_references: switches.is_on(&INSTANCING),
            frame_is_referenced: vec![false; document.frames.len()],
            mesh_is_referenced: vec![false; document.meshes.len()],
        };
        let children = document.frames.iter().map(|frame| resolver.resolve_all(&frame.children, warnings)).collect();
        let roots = resolver.resolve_all(&document.roots, warnings);

        let tree = Self { first_node: vec![None; document.frames.len()], ..Self::default() };
        let mut builder =
            TreeBuilder { document, children, ancestors: Vec::new(), children_visited: 0, warnings, tree };
        for root in &roots {
            if !resolver.is_referenced(root.target) {
                builder.add(root.target, None, false)?;
            }
        }
        // Frames that refer only to each other have not been reached yet.
        for root in &roots {
            if matches!(root.target, Target::Frame(frame) if builder.tree.first_node[frame].is_none()) {
                builder.add(root.target, None, false)?;
            }
        }
        Ok(builder.tree)
    }
}

/// A frame or a mesh, by its index in the document.
#[derive(Clone, Copy)]
enum Target {
    Frame(usize),
    Mesh(usize),
}

/// A child whose reference, if it is one, has been looked up.
#[derive(Clone, Copy)]
struct ResolvedChild {
    target: Target,
    /// The byte offset of the reference, or `None` if the child is stored inline.
    reference_offset: Option<usize>,
}

/// Looks up references, and remembers which objects they lead to.
struct Resolver<'a> {
    frames: &'a ObjectIndex<'a>,
    meshes: ObjectIndex<'a>,
    follows_references: bool,
    frame_is_referenced: Vec<bool>,
    mesh_is_referenced: Vec<bool>,
}

impl Resolver<'_> {
    fn resolve_all(&mut self, children: &[Child], warnings: &mut ParseWarnings) -> Vec<ResolvedChild> {
        children.iter().filter_map(|child| self.resolve(child, warnings)).collect()
    }

    fn resolve(&mut self, child: &Child, warnings: &mut ParseWarnings) -> Option<ResolvedChild> {
        let id = match child {
            &Child::Frame(frame) => {
                return Some(ResolvedChild { target: Target::Frame(frame), reference_offset: None });
            }
            &Child::Mesh(mesh) => return Some(ResolvedChild { target: Target::Mesh(mesh), reference_offset: None }),
            Child::Reference(_) if !self.follows_references => return None,
            Child::Reference(id) => id,
        };
        let Some(target) = self.find(id) else {
            warnings.add("a frame refers to a mesh or frame that the file lacks", id.offset);
            return None;
        };
        match target {
            Target::Frame(frame) => self.frame_is_referenced[frame] = true,
            Target::Mesh(mesh) => self.mesh_is_referenced[mesh] = true,
        }
        Some(ResolvedChild { target, reference_offset: Some(id.offset) })
    }

    /// Tries meshes before frames, because a frame often has the same name as the mesh that it refers to.
    fn find(&self, id: &ObjectId) -> Option<Target> {
        self.meshes
            .find_exact(id)
            .map(Target::Mesh)
            .or_else(|| self.frames.find_exact(id).map(Target::Frame))
            .or_else(|| self.meshes.find(id).map(Target::Mesh))
            .or_else(|| self.frames.find(id).map(Target::Frame))
    }

    fn is_referenced(&self, target: Target) -> bool {
        match target {
            Target::Frame(frame) => self.frame_is_referenced[frame],
            Target::Mesh(mesh) => self.mesh_is_referenced[mesh],
        }
    }
}

/// Builds the tree depth first.
struct TreeBuilder<'a> {
    document: &'a Document,
    /// The children of each frame.
    children: Vec<Vec<ResolvedChild>>,
    /// The frames from the root to the one being added, to detect cycles.
    ancestors: Vec<usize>,
    /// The number of children visited so far.
    children_visited: usize,
    warnings: &'a mut ParseWarnings,
    tree: Hierarchy,
}

impl TreeBuilder<'_> {
    fn add(&mut self, target: Target, parent: Option<usize>, via_reference: bool) -> Result<()> {
        match target {
            Target::Frame(frame) => self.add_frame(frame, parent, via_reference),
            Target::Mesh(mesh) => {
                self.tree.instances.push(MeshInstance { mesh, node: parent, via_reference });
                Ok(())
            }
        }
    }

    fn add_frame(&mut self, frame: usize, parent: Option<usize>, via_reference: bool) -> Result<()> {
        let node = self.tree.nodes.len();
        let frame_data = &self.document.frames[frame];
        let name = frame_data.id.name.clone();
        self.tree.nodes.push(Node { name, frame, parent, parent_from_node: frame_data.parent_from_frame });
        self.tree.first_node[frame].get_or_insert(node);

        self.ancestors.push(frame);
        limits::NESTING.check(self.ancestors.len())?;
        for index in 0..self.children[frame].len() {
            // References can multiply the tree exponentially, so count every child, even one skipped as a cycle.
            self.children_visited += 1;
            limits::PARTS
                .check(self.children_visited)
                .map_err(|error| error.context("with its references followed"))?;
            let ResolvedChild { target, reference_offset } = self.children[frame][index];
            if matches!(target, Target::Frame(child) if self.ancestors.contains(&child)) {
                let offset = reference_offset.unwrap_or(frame_data.id.offset);
                self.warnings.add("frames refer to each other in a cycle, which was cut", offset);
            } else {
                self.add(target, Some(node), via_reference || reference_offset.is_some())?;
            }
        }
        self.ancestors.pop();
        Ok(())
    }
}
