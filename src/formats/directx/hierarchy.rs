//! Follows the references, which makes the frames a tree of nodes with meshes placed on them.

use glam::Mat4;

use super::document::{Child, Document, Index, Label};
use super::rules::INSTANCING;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{Result, RuleSwitches, limits};

/// A frame at one of its places.
#[derive(Debug)]
pub struct Node {
    pub name: String,
    pub frame: usize,
    /// Always earlier in the list.
    pub parent: Option<usize>,
    pub parent_from_node: Mat4,
}

/// A mesh at one of its places.
#[derive(Debug)]
pub struct Placement {
    pub mesh: usize,
    pub node: Option<usize>,
    pub by_reference: bool,
}

#[derive(Debug, Default)]
pub struct Hierarchy {
    pub nodes: Vec<Node>,
    pub placements: Vec<Placement>,
    /// For each frame.
    pub first_node: Vec<Option<usize>>,
}

#[derive(Clone, Copy)]
enum Target {
    Frame(usize),
    Mesh(usize),
}

struct Expander<'a> {
    document: &'a Document,
    /// For each frame, its children and whether each is there by reference.
    children: Vec<Vec<(Target, Option<&'a Label>)>>,
    path: Vec<usize>,
    steps: usize,
    parse_warnings: &'a mut ParseWarnings,
    out: Hierarchy,
}

impl Hierarchy {
    pub fn new(
        document: &Document,
        frames: &Index<'_>,
        switches: &RuleSwitches,
        parse_warnings: &mut ParseWarnings,
    ) -> Result<Self> {
        let meshes = Index::new(document.meshes.iter().map(|mesh| &mesh.label));
        let mut frame_is_referred_to = vec![false; document.frames.len()];
        let mut mesh_is_referred_to = vec![false; document.meshes.len()];
        let mut resolve = |child| match child {
            &Child::Frame(frame) => Some((Target::Frame(frame), None)),
            &Child::Mesh(mesh) => Some((Target::Mesh(mesh), None)),
            Child::Reference(_) if !switches.is_on(&INSTANCING) => None,
            // A frame often has the name of the mesh that it refers to.
            Child::Reference(label) => {
                let exact = meshes
                    .find_exactly(label)
                    .map(Target::Mesh)
                    .or_else(|| frames.find_exactly(label).map(Target::Frame));
                let target = exact
                    .or_else(|| meshes.find(label).map(Target::Mesh))
                    .or_else(|| frames.find(label).map(Target::Frame));
                match target {
                    Some(Target::Frame(frame)) => frame_is_referred_to[frame] = true,
                    Some(Target::Mesh(mesh)) => mesh_is_referred_to[mesh] = true,
                    None => parse_warnings.add("a frame refers to a mesh or frame that the file lacks", label.offset),
                }
                target.map(|target| (target, Some(label)))
            }
        };
        let children =
            document.frames.iter().map(|frame| frame.children.iter().filter_map(&mut resolve).collect()).collect();
        let roots: Vec<_> = document.roots.iter().filter_map(&mut resolve).map(|(target, _)| target).collect();

        let out = Self { first_node: vec![None; document.frames.len()], ..Self::default() };
        let mut expander = Expander { document, children, path: Vec::new(), steps: 0, parse_warnings, out };
        for &root in &roots {
            let referred_to = match root {
                Target::Frame(frame) => frame_is_referred_to[frame],
                Target::Mesh(mesh) => mesh_is_referred_to[mesh],
            };
            if !referred_to {
                expander.place(root, None, false)?;
            }
        }
        // Frames that refer only to each other have not been reached.
        for root in roots {
            if matches!(root, Target::Frame(frame) if expander.out.first_node[frame].is_none()) {
                expander.place(root, None, false)?;
            }
        }
        Ok(expander.out)
    }
}

impl Expander<'_> {
    fn place(&mut self, target: Target, parent: Option<usize>, by_reference: bool) -> Result<()> {
        let frame = match target {
            Target::Frame(frame) => frame,
            Target::Mesh(mesh) => {
                self.out.placements.push(Placement { mesh, node: parent, by_reference });
                return Ok(());
            }
        };
        let node = self.out.nodes.len();
        let source = &self.document.frames[frame];
        self.out.nodes.push(Node {
            name: source.label.name.clone(),
            frame,
            parent,
            parent_from_node: source.parent_from_frame,
        });
        self.out.first_node[frame].get_or_insert(node);
        self.path.push(frame);
        limits::NESTING.check(self.path.len())?;
        for i in 0..self.children[frame].len() {
            // References can multiply without end, and cut cycles cost time too.
            self.steps =
                limits::PARTS.check(self.steps + 1).map_err(|error| error.context("with its references followed"))?;
            match self.children[frame][i] {
                (Target::Frame(child), label) if self.path.contains(&child) => {
                    self.parse_warnings.add(
                        "frames refer to each other in a cycle, which was cut",
                        label.unwrap_or(&source.label).offset,
                    );
                }
                (child, label) => self.place(child, Some(node), by_reference || label.is_some())?,
            }
        }
        self.path.pop();
        Ok(())
    }
}
