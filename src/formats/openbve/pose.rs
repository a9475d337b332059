//! An object or route at one time.

use std::sync::OnceLock;

use glam::{Mat4, Vec3};

use super::framing::{self, Framing};
use super::model::BveModel;
use super::world::PosedPart;
use super::{draw, rules};
use crate::scene::{Bounds, Camera, CameraMotion, DrawList, DrawOptions, Pose, Result, View, Viewpoint};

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

    /// Returns the driver's view of a route.
    fn camera(&self, viewpoint: Viewpoint) -> Result<Option<Camera>> {
        const TARGET_DISTANCE: f64 = 100.0;
        let (Some(ride), Viewpoint::Default) = (&self.model.world.ride, viewpoint) else { return Ok(None) };
        let driver = ride.driver_at(ride.position_at(self.seconds));
        Ok(Some(Camera {
            eye: driver.eye.as_vec3(),
            target: (driver.eye + driver.forward * TARGET_DISTANCE).as_vec3(),
            up: Vec3::Y,
            field_of_view: 45.0,
            near: 0.2,
            far: f32::INFINITY,
            motion: CameraMotion::Animated,
        }))
    }

    fn draw(&self, view: &View, options: &DrawOptions) -> Result<DrawList> {
        Ok(draw::draw_list(self.model, &self.parts, view, options))
    }
}
