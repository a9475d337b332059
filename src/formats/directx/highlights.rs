//! Specular highlights, by the formula of Direct3D's fixed-function pipeline.

use std::sync::Arc;

use glam::Vec3;

use super::document::Specular;
use super::mesh::XMesh;
use super::pose::PosedMesh;
use crate::scene::{DrawOptions, Rgba, TRANSPARENT, View, rgba};

/// Returns the highlight at each vertex, which is added after texturing, or `None` if the light has no specular colour.
pub fn highlights(mesh: &XMesh, posed: &PosedMesh, view: &View, options: &DrawOptions) -> Option<Arc<[Rgba]>> {
    let to_light = options.light.filter(|_| options.specular != Vec3::ZERO)?.direction;
    let eye = view.eye();
    let mut colours = vec![TRANSPARENT; mesh.colours.len()];
    for subset in &mesh.subsets {
        let Specular { power, colour } = subset.material.specular;
        for vertex in subset.vertices.clone() {
            let normal = posed.vertices.normals[vertex];
            if normal.dot(to_light) > 0.0 {
                let halfway =
                    ((eye - posed.vertices.positions[vertex]).normalize_or_zero() + to_light).normalize_or_zero();
                colours[vertex] =
                    rgba(colour * options.specular * libm::powf(normal.dot(halfway).max(0.0), power), 0.0);
            }
        }
    }
    Some(colours.into())
}
