//! Decides which parts of a pose a fitted camera keeps in view.
//!
//! A model without effects is framed by its surfaces, because its glows can be far larger. One with a body is framed
//! by that, and by the effects that are close to it, like the flame of a torch. Anything else is itself an effect.

use glam::Vec3;

use super::effects::{Effect, Instance};
use super::pose::M2Pose;
use super::skin_profile::Batch;
use crate::common::polygon::weighted_area;
use crate::formats::wow::blend::BlendMode;
use crate::scene::{Bounds, unit_rgb};

/// A mesh with more opaque triangles than this is never a mere anchor for an effect, however large that effect is.
const MAX_ANCHOR_TRIANGLES: usize = 256;
/// How far beyond a body its effects are kept in view, as a fraction of the body's diagonal.
const EFFECT_REACH: f32 = 0.2;
/// The share of an effect's visible area that may lie outside the frame, on each of the six sides.
const STRAY_SHARE: f32 = 0.01;

/// A corner of an effect's quad, with its quarter of the quad's weighted area.
struct Corner {
    position: Vec3,
    weight: f32,
}

impl M2Pose<'_> {
    fn is_surface(&self, batch: &Batch) -> bool {
        use BlendMode::*;
        matches!(self.blend_mode(batch), Opaque | AlphaKey | Alpha | Premultiplied)
    }

    /// Returns the vertices of the visible batches that are surfaces, as opposed to glows and shadows.
    pub fn surface_points(&self) -> Vec<Vec3> {
        self.points_of(|batch| self.is_surface(batch))
    }

    /// Returns the vertices of the surfaces or, if there are none, of all visible batches.
    pub fn mesh_points(&self) -> Vec<Vec3> {
        let surface_points = self.surface_points();
        if surface_points.is_empty() { self.points_of(|_| true) } else { surface_points }
    }

    fn points_of(&self, is_wanted: impl Fn(&Batch) -> bool) -> Vec<Vec3> {
        let profile = &self.m2.profile;
        let mut is_used = vec![false; self.positions().len()];
        for (batch, section) in profile.draws() {
            if self.tint(batch).is_ok() && is_wanted(batch) {
                for &vertex in profile.triangles[section.triangles.clone()].as_flattened() {
                    is_used[vertex as usize] = true;
                }
            }
        }
        self.positions().iter().zip(is_used).filter_map(|(&point, is_used)| is_used.then_some(point)).collect()
    }

    /// Returns the number of visible triangles that are not blended.
    pub fn solid_triangles(&self) -> usize {
        let is_solid = |batch: &Batch| !self.blend_mode(batch).is_blended() && self.tint(batch).is_ok();
        self.m2.profile.draws().filter(|(batch, _)| is_solid(batch)).map(|(_, section)| section.triangles.len()).sum()
    }

    pub fn has_body(&self) -> bool {
        self.solid_triangles() > MAX_ANCHOR_TRIANGLES
    }

    pub fn framing_points(&self) -> Vec<Vec3> {
        let corners = Vec::from_iter(self.effects(&Instance::ALONE).iter().flat_map(corners));
        // Beside a large glow or a sheet of water, all the particles may be strays. A candle's flame never is one.
        let glow_area = if corners.is_empty() || self.solid_triangles() > 0 { 0.0 } else { self.mesh_area() };
        let allowance = STRAY_SHARE * (glow_area + corners.iter().map(|corner| corner.weight).sum::<f32>());
        let effect_points = without_strays(corners, allowance);
        if effect_points.is_empty() {
            return self.mesh_points();
        }
        let mut points = if self.solid_triangles() > 0 { self.surface_points() } else { self.points_of(|_| true) };
        match Bounds::around(points.iter().copied()).filter(|_| self.has_body()) {
            Some(body) => {
                let reach = EFFECT_REACH * body.diagonal();
                let is_close = |point: &Vec3| point.clamp(body.min, body.max).distance(*point) <= reach;
                points.extend(effect_points.into_iter().filter(is_close));
            }
            None => points.extend(effect_points),
        }
        points
    }

    /// Returns the area of the mesh, weighted by its alpha.
    pub fn mesh_area(&self) -> f32 {
        let profile = &self.m2.profile;
        let areas = profile.draws().filter_map(|(batch, section)| {
            let tint = self.tint(batch).ok()?;
            let strength = strength(tint.colour, tint.alpha, self.blend_mode(batch));
            Some(weighted_area(self.positions(), &profile.triangles[section.triangles.clone()], |_| strength))
        });
        areas.sum()
    }

    /// Returns the area of the particles and ribbons, weighted like [`M2Pose::mesh_area`].
    pub fn effect_area(&self) -> f32 {
        self.effects(&Instance::ALONE).iter().flat_map(corners).map(|corner| corner.weight).sum()
    }
}

/// Returns how clearly a colour shows, from 0 to 1. A dark one adds little light.
fn strength(colour: Vec3, alpha: f32, blend_mode: BlendMode) -> f32 {
    if blend_mode.is_additive() { alpha * colour.max_element() } else { alpha }
}

/// Returns the corners of the quads that are at least an eighth as strong as the effect's strongest.
fn corners(Effect { quads, blend_mode, .. }: &Effect) -> Vec<Corner> {
    let strength_at = |vertex: usize| {
        let colour = quads.colours[vertex];
        strength(unit_rgb(colour), f32::from(colour[3]) / 255.0, *blend_mode)
    };
    let min_strength = (0..quads.colours.len()).map(strength_at).fold(0.0, f32::max) / 8.0;
    let mut corners = Vec::new();
    for (index, triangles) in quads.triangles.chunks_exact(2).enumerate() {
        let weight = weighted_area(&quads.positions, triangles, strength_at) / 4.0;
        if weight > 0.0 && strength_at(4 * index) >= min_strength {
            corners.extend(quads.positions[4 * index..][..4].iter().map(|&position| Corner { position, weight }));
        }
    }
    corners
}

/// Returns the corners without the few that lie far out, such as those of a stray spark.
///
/// On each side, corners are left out as long as their weights sum to less than `allowance`.
fn without_strays(mut corners: Vec<Corner>, allowance: f32) -> Vec<Vec3> {
    let mut kept = Bounds { min: Vec3::MIN, max: Vec3::MAX };
    for axis in 0..3 {
        corners.sort_by(|a, b| a.position[axis].total_cmp(&b.position[axis]));
        let first_kept = |inwards: &mut dyn Iterator<Item = &Corner>| {
            let mut passed = 0.0;
            let mut kept = inwards.skip_while(|corner| {
                passed += corner.weight;
                passed < allowance
            });
            kept.next().map(|corner| corner.position[axis])
        };
        kept.min[axis] = first_kept(&mut corners.iter()).unwrap_or(f32::MAX);
        kept.max[axis] = first_kept(&mut corners.iter().rev()).unwrap_or(f32::MIN);
    }
    let positions = corners.into_iter().map(|corner| corner.position);
    positions.filter(|position| position.cmpge(kept.min).all() && position.cmple(kept.max).all()).collect()
}
