//! An object or route at one time.

use std::sync::OnceLock;

use glam::{Mat4, Vec3};

use super::framing::{self, Framing};
use super::model::BveModel;
use super::world::PosedPart;
use super::{camera, draw, rules};
use crate::scene::{Bounds, Camera, DrawList, DrawOptions, Pose, Result, View, Viewpoint};

/// The parts of a model at one time.
pub struct BvePose<'m> {
    model: &'m BveModel,
    parts: Vec<PosedPart<'m>>,
    seconds: f64,
    framing_points: OnceLock<Vec<Vec3>>,
}

impl<'m> BvePose<'m> {
    pub fn new(model: &'m BveModel, parts: Vec<PosedPart<'m>>, seconds: f64) -> Self {
        Self { model, parts, seconds, framing_points: OnceLock::new() }
    }
}

impl Pose for BvePose<'_> {
    fn bounds(&self) -> Option<Bounds> {
        let part_bounds = |part: &PosedPart<'_>| {
            let world_from_mesh = part.world_from_mesh();
            Bounds::around(part.object()?.mesh.positions.iter().map(|&point| world_from_mesh.transform_point3(point)))
        };
        self.parts.iter().filter_map(part_bounds).reduce(Bounds::union)
    }

    fn framing_points(&self) -> &[Vec3] {
        let framing = if !self.model.context.rules.is_on(&rules::FRAME_SUBJECT_ONLY) {
            Framing::Everything
        } else if self.model.world.train.is_some() {
            Framing::Train
        } else if self.model.world.is_route() {
            Framing::Route
        } else {
            Framing::Object
        };
        self.framing_points.get_or_init(|| framing::framing_points(&self.parts, framing))
    }

    fn world_from_point(&self, point: usize) -> Option<Mat4> {
        self.parts.get(point).map(PosedPart::world_from_mesh)
    }

    fn camera(&self, viewpoint: Viewpoint) -> Result<Option<Camera>> {
        Ok(camera::camera(&self.model.world, viewpoint, self.seconds))
    }

    fn draw(&self, view: &View, options: &DrawOptions) -> Result<DrawList> {
        Ok(draw::draw_list(self.model, &self.parts, self.seconds, view, options))
    }
}
