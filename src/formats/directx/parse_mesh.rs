//! A mesh and the objects inside it.

use glam::{Vec2, Vec3, Vec4};

use super::document::{Bone, Label, MaterialLink, Mesh, Polygons};
use super::parse::{Item, LONGEST_LIST, Parser};
use super::tokens::Tokens;
use super::vertex_data;
use crate::assets::text::legacy_name;
use crate::scene::{Result, limits};

impl<'a, T: Tokens<'a>> Parser<T> {
    pub fn mesh(&mut self, label: Label) -> Result<usize> {
        let mut mesh = Mesh { label, positions: self.vectors(), faces: self.polygons(), ..Mesh::default() };
        limits::VERTICES.check(mesh.positions.len())?;
        let triangles = mesh.faces.corners.len().saturating_sub(2 * mesh.faces.ends.len());
        self.triangles = limits::TRIANGLES.check(self.triangles + triangles.max(mesh.faces.ends.len()))?;
        self.each_child(|parser, kind| parser.mesh_child(kind, &mut mesh))?;
        self.document.meshes.push(mesh);
        Ok(limits::PARTS.check(self.document.meshes.len())? - 1)
    }

    fn mesh_child(&mut self, kind: &str, mesh: &mut Mesh) -> Result<()> {
        match kind {
            "meshnormals" => {
                (mesh.attributes.normals, mesh.normal_faces) =
                    self.leaf(|parser| (parser.vectors(), parser.polygons()))?
            }
            "meshtexturecoords" if mesh.attributes.coordinates.is_empty() => {
                mesh.attributes.coordinates =
                    self.leaf(|parser| parser.list(|parser| parser.floats().map(Vec2::from)))?;
            }
            "meshvertexcolors" => mesh.attributes.colours = self.leaf(|parser| parser.colours(mesh.positions.len()))?,
            "meshmateriallist" => self.material_list(mesh)?,
            "skinweights" => mesh.bones.push(self.leaf(Self::bone)?),
            "decldata" => {
                let element =
                    |parser: &mut Self| Some([parser.index()?, parser.index()?, parser.index()?, parser.index()?]);
                let (elements, words) = self.leaf(|parser| (parser.list(element), parser.list(Self::index)))?;
                vertex_data::declared(&elements, &words, mesh.positions.len(), &mut mesh.extra);
            }
            "fvfdata" => {
                let (format, words) = self.leaf(|parser| (parser.index().unwrap_or(0), parser.list(Self::index)))?;
                vertex_data::flexible(format, &words, mesh.positions.len(), &mut mesh.extra);
            }
            _ => self.skip()?,
        }
        Ok(())
    }

    fn vectors(&mut self) -> Vec<Vec3> {
        self.list(|parser| parser.floats().map(Vec3::from))
    }

    fn polygons(&mut self) -> Polygons {
        let mut corners = Vec::new();
        let ends = self.list(|parser| {
            for _ in 0..(parser.index()? as usize).min(LONGEST_LIST - corners.len()) {
                corners.push(parser.index()?);
            }
            Some(corners.len())
        });
        Polygons { corners, ends }
    }

    /// The list is sparse, and vertices that it leaves out are white.
    fn colours(&mut self, vertices: usize) -> Vec<Vec4> {
        let listed = self.list(|parser| parser.index().zip(parser.floats()));
        let mut colours = vec![Vec4::ONE; if listed.is_empty() { 0 } else { vertices }];
        for (vertex, colour) in listed {
            if let Some(slot) = colours.get_mut(vertex as usize) {
                *slot = colour.into();
            }
        }
        colours
    }

    fn material_list(&mut self, mesh: &mut Mesh) -> Result<()> {
        let _declared_materials = self.index();
        mesh.face_materials = self.list(Self::index);
        mesh.materials.clear();
        while let Some(item) = self.item()? {
            match item {
                Item::Object(kind, label) if kind == "material" => {
                    mesh.materials.push(MaterialLink::Inline(self.material(label)?))
                }
                Item::Object(..) => self.skip()?,
                Item::Reference(label) => mesh.materials.push(MaterialLink::Reference(label)),
            }
        }
        Ok(())
    }

    fn bone(&mut self) -> Bone {
        let frame =
            Label { offset: self.tokens.offset(), name: legacy_name(self.string().unwrap_or_default()), guid: None };
        let vertices = self.list(Self::index);
        let weights = self.items(vertices.len(), |parser| parser.floats().map(|[weight]| weight));
        Bone { frame, weights: vertices.into_iter().zip(weights).collect(), bone_from_mesh: self.matrix() }
    }
}
