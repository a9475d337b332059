//! Decides which parts of a pose a fitted camera keeps in view.
//!
//! If the pose has a solid mesh, only that is framed, because glows and particles can be far larger. Otherwise the
//! model is an effect, and everything visible is framed.

use glam::Vec3;

use super::document::{FilterMode, Layer};
use super::effects::{self, Effect};
use super::pose::{MIN_ALPHA, MdxPose};
use super::skeleton::FRONT_CAMERA;
use crate::common::polygon::weighted_area;
use crate::scene::Bounds;

/// Geometry with more triangles than this is never a mere anchor for an effect, however large that effect is.
const MAX_ANCHOR_TRIANGLES: usize = 256;

/// A geoset that is not hidden.
struct VisibleGeoset<'m> {
    index: usize,
    /// The layers that are visible. There is at least one.
    layers: Vec<&'m Layer>,
    /// The geoset's alpha, times that of its most opaque layer.
    alpha: f32,
}

fn diagonal(points: impl IntoIterator<Item = Vec3>) -> f32 {
    Bounds::around(points).map_or(0.0, Bounds::diagonal)
}

impl<'m> MdxPose<'m> {
    fn visible_geosets(&self) -> impl Iterator<Item = VisibleGeoset<'m>> {
        let document = &self.model().document;
        document.geosets.iter().enumerate().filter_map(|(index, geoset)| {
            let tint = self.geoset_tint(index).ok()?;
            let material = document.materials.get(geoset.material)?;
            let layer_alpha = |layer: &Layer| layer.alpha.alpha(&self.clock);
            let layers: Vec<_> = material.layers.iter().filter(|layer| layer_alpha(layer) > MIN_ALPHA).collect();
            let max_layer_alpha = layers.iter().map(|layer| layer_alpha(layer)).reduce(f32::max)?;
            Some(VisibleGeoset { index, layers, alpha: tint.alpha * max_layer_alpha })
        })
    }

    fn triangle_count(&self, geoset: usize) -> usize {
        self.model().meshes[geoset].triangles.len()
    }

    fn points_of(&self, geosets: &[usize]) -> impl Iterator<Item = Vec3> {
        geosets.iter().flat_map(|&geoset| self.geoset_points(geoset))
    }

    fn effects(&self) -> Vec<Effect> {
        effects::build(self, &FRONT_CAMERA)
    }

    /// Returns the visible geosets that are solid.
    ///
    /// A card, which is a geoset of only a few quads, counts only if it is opaque and smaller than the rest. Large
    /// cards are shadows, auras or backdrops. Additive geosets count only if they are a [body](Self::is_glowing_body).
    fn solid_geosets(&self) -> Vec<usize> {
        let mut solid = Vec::new();
        let mut cards = Vec::new();
        let mut glowing = Vec::new();
        for VisibleGeoset { index, layers, .. } in self.visible_geosets() {
            let is_card = self.model().meshes[index].is_card();
            let is_opaque = layers.iter().any(|layer| !layer.filter_mode.is_blended());
            let is_translucent = layers.iter().any(|layer| layer.filter_mode == FilterMode::Blend);
            if is_card && is_opaque {
                cards.push(index);
            } else if !is_card && (is_opaque || is_translucent) {
                solid.push(index);
            } else if !is_card {
                glowing.push(index);
            }
        }
        if self.is_glowing_body(&glowing, &solid) {
            solid.extend(glowing);
        }
        let solid_size = diagonal(self.points_of(&solid));
        cards.retain(|&card| solid_size == 0.0 || diagonal(self.geoset_points(card)) < solid_size);
        solid.extend(cards);
        solid
    }

    /// Returns whether glowing geosets are the model's body, as a ghost's are, and the solid ones only a detail of it.
    fn is_glowing_body(&self, glowing: &[usize], solid: &[usize]) -> bool {
        const MIN_RELATIVE_SIZE: f32 = 3.0;
        let triangles = |geosets: &[usize]| geosets.iter().map(|&geoset| self.triangle_count(geoset)).sum::<usize>();
        !solid.is_empty()
            && triangles(glowing) > triangles(solid)
            && diagonal(self.points_of(glowing)) > MIN_RELATIVE_SIZE * diagonal(self.points_of(solid))
    }

    /// Computes [`MdxPose::has_solid_mesh`].
    ///
    /// A tiny mesh of a few triangles is often only an anchor for an effect. The more triangles the solid geosets have,
    /// the larger the effect around them may be.
    pub(super) fn compute_has_solid_mesh(&self) -> bool {
        let solid = self.solid_geosets();
        let size = diagonal(self.points_of(&solid));
        let triangles: usize = solid.iter().map(|&geoset| self.triangle_count(geoset)).sum();
        let max_effect_size = (triangles as f32 / 8.0).max(2.0) * size;
        size > 0.0 && (triangles > MAX_ANCHOR_TRIANGLES || max_effect_size > diagonal(self.all_points()))
    }

    /// Returns the vertices of the solid geosets.
    pub(super) fn solid_points(&self) -> Vec<Vec3> {
        self.points_of(&self.solid_geosets()).collect()
    }

    /// Returns the vertices of all visible geosets, particles and ribbons.
    pub(super) fn all_points(&self) -> Vec<Vec3> {
        let mut points: Vec<_> = self.visible_geosets().flat_map(|geoset| self.geoset_points(geoset.index)).collect();
        for effect in self.effects() {
            points.extend(effect.quads.framing_points());
        }
        points
    }

    /// Returns the vertices of all visible geosets, or none if they have few enough triangles to be an effect's anchor.
    pub(super) fn points_without_effects(&self) -> Vec<Vec3> {
        let geosets: Vec<usize> = self.visible_geosets().map(|geoset| geoset.index).collect();
        let triangles: usize = geosets.iter().map(|&geoset| self.triangle_count(geoset)).sum();
        if triangles > MAX_ANCHOR_TRIANGLES { self.points_of(&geosets).collect() } else { Vec::new() }
    }

    /// Returns a measure of how much there is to see: the area of everything, weighted by its alpha.
    pub(super) fn visible_area(&self) -> f32 {
        let geoset_area = |VisibleGeoset { index, alpha, .. }| {
            let triangles = &self.model().meshes[index].triangles;
            weighted_area(&self.skinned(index).positions, triangles, |_| 1.0) * alpha.min(1.0)
        };
        let effect_areas = self.effects().into_iter().map(|effect| effect.quads.visible_area());
        self.visible_geosets().map(geoset_area).chain(effect_areas).sum()
    }
}
