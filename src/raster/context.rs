//! What the tiles of one frame share.

use std::sync::OnceLock;

use glam::Mat3;

use super::Target;
use super::aov::MeshNormals;
use super::bin::Geometry;
use super::sample::Sampler;
use crate::scene::{DrawList, Mesh, View};

/// The read-only state that all tiles of a frame share.
pub struct FrameContext<'a> {
    pub list: &'a DrawList,
    view: &'a View,
    pub target: &'a Target,
    pub geometry: &'a Geometry,
    /// The samplers of each draw, made when the draw first covers a pixel.
    samplers: Vec<OnceLock<Vec<Sampler<'a>>>>,
}

impl<'a> FrameContext<'a> {
    pub fn new(list: &'a DrawList, view: &'a View, target: &'a Target, geometry: &'a Geometry) -> Self {
        Self { list, view, target, geometry, samplers: list.draws.iter().map(|_| OnceLock::new()).collect() }
    }

    pub fn mesh_normals<'m>(&self, mesh: &'m Mesh) -> Option<MeshNormals<'m>> {
        let normals = mesh.normals.as_deref()?;
        let view_from_mesh = Mat3::from_mat4(self.view.view_from_world * mesh.world_from_mesh);
        Some(MeshNormals { normals, view_from_mesh: view_from_mesh.inverse_or_zero().transpose() })
    }

    pub fn samplers(&self, draw: usize) -> &[Sampler<'a>] {
        self.samplers[draw].get_or_init(|| self.list.draws[draw].shading.stages.iter().map(Sampler::new).collect())
    }
}
