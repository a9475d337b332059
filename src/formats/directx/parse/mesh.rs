//! Parses `Mesh` objects and their children.

use glam::{Vec2, Vec3, Vec4};

use super::parser::{Item, MAX_LIST_LENGTH, Parser};
use super::tokens::Lexer;
use super::vertex_data::{self, VertexElement};
use crate::assets::text::legacy_name;
use crate::formats::directx::document::{MaterialRef, Mesh, ObjectId, Polygons, SkinWeights, VertexWeight};
use crate::scene::{Error, Result, limits};

impl<'a, L: Lexer<'a>> Parser<L> {
    /// Parses a `Mesh` and returns its index in the document.
    pub fn mesh(&mut self, id: ObjectId) -> Result<usize> {
        if self.lexer.has_decimal_commas() {
            return Err(Error::malformed(
                "the vertices have decimal commas, which cannot be told from the commas of lists: export the model \
                 again with decimal points",
            ));
        }
        let positions = self.vectors();
        let faces = self.polygons();
        limits::VERTICES.check(positions.len())?;
        let fan_triangles = faces.indices.len().saturating_sub(2 * faces.count());
        self.triangle_count = limits::TRIANGLES.check(self.triangle_count + fan_triangles.max(faces.count()))?;

        let mut mesh = Mesh { id, positions, faces, ..Mesh::default() };
        self.for_each_child(|parser, template| parser.mesh_child(template, &mut mesh))?;
        let index = self.document.meshes.len();
        limits::PARTS.check(index + 1)?;
        self.document.meshes.push(mesh);
        Ok(index)
    }

    fn mesh_child(&mut self, template: &str, mesh: &mut Mesh) -> Result<()> {
        let vertex_count = mesh.positions.len();
        match template {
            "meshmateriallist" => return self.material_list(mesh),
            "meshnormals" => {
                mesh.attributes.normals = self.vectors();
                mesh.normal_faces = self.polygons();
            }
            "meshtexturecoords" if mesh.attributes.uvs.is_empty() => {
                mesh.attributes.uvs = self.counted_array(|parser| parser.floats().map(Vec2::from));
            }
            "meshvertexcolors" => mesh.attributes.colours = self.vertex_colours(vertex_count),
            "skinweights" => mesh.skin_weights.push(self.skin_weights()),
            "decldata" => {
                let elements = self.counted_array(Self::vertex_element);
                let data = self.counted_array(Self::dword);
                vertex_data::unpack_decl_data(&elements, &data, vertex_count, &mut mesh.vertex_data);
            }
            "fvfdata" => {
                let fvf = self.dword().unwrap_or(0);
                let data = self.counted_array(Self::dword);
                vertex_data::unpack_fvf_data(fvf, &data, vertex_count, &mut mesh.vertex_data);
            }
            _ => {}
        }
        self.skip_object()
    }

    fn vectors(&mut self) -> Vec<Vec3> {
        self.counted_array(|parser| parser.floats().map(Vec3::from))
    }

    fn polygons(&mut self) -> Polygons {
        let polygon_count = self.dword().unwrap_or(0) as usize;
        let mut indices = self.with_room_for(polygon_count.saturating_mul(3));
        let ends = self.array(polygon_count, |parser| {
            let count = parser.dword()? as usize;
            for _ in 0..count.min(MAX_LIST_LENGTH - indices.len()) {
                indices.push(parser.dword()?);
            }
            Some(indices.len() as u32)
        });
        Polygons { indices, ends }
    }

    /// Reads `MeshVertexColors`. The stored list is sparse, and the vertices that it leaves out are white.
    fn vertex_colours(&mut self, vertex_count: usize) -> Vec<Vec4> {
        let indexed_colours = self.counted_array(|parser| parser.dword().zip(parser.floats()));
        if indexed_colours.is_empty() {
            return Vec::new();
        }
        let mut colours = vec![Vec4::ONE; vertex_count];
        for (vertex, colour) in indexed_colours {
            if let Some(slot) = colours.get_mut(vertex as usize) {
                *slot = colour.into();
            }
        }
        colours
    }

    fn material_list(&mut self, mesh: &mut Mesh) -> Result<()> {
        let _material_count = self.dword();
        mesh.face_materials = self.counted_array(Self::dword);
        mesh.materials.clear();
        while let Some(item) = self.next_item()? {
            match item {
                Item::Object { template, id } if template == "material" => {
                    mesh.materials.push(MaterialRef::Inline(self.material(id)?));
                }
                Item::Object { .. } => self.skip_object()?,
                Item::Reference(id) => mesh.materials.push(MaterialRef::Reference(id)),
            }
        }
        Ok(())
    }

    fn skin_weights(&mut self) -> SkinWeights {
        let offset = self.lexer.offset();
        let frame = ObjectId { name: legacy_name(self.string().unwrap_or_default()), guid: None, offset };
        let vertices = self.counted_array(Self::dword);
        let weights = self.array(vertices.len(), Self::floats::<1>);
        let weights = vertices.into_iter().zip(weights).map(|(vertex, [weight])| VertexWeight { vertex, weight });
        SkinWeights { frame, weights: weights.collect(), bone_from_mesh: self.matrix() }
    }

    fn vertex_element(&mut self) -> Option<VertexElement> {
        let decl_type = self.dword()?;
        let _method = self.dword()?;
        Some(VertexElement { decl_type, usage: self.dword()?, usage_index: self.dword()? })
    }
}
