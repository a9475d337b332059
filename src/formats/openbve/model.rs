//! A loaded object or stretch of route.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use glam::Vec3;
use serde_json::json;

use super::framing::{self, TravelCanceller};
use super::pose::BvePose;
use super::rules;
use super::simulation::Simulation;
use super::textures::BveTextures;
use super::world::{PartInstance, PosedPart, World};
use crate::formats::LoadContext;
use crate::scene::{
    Axes, Clip, Description, FrameNumbering, Handedness, Light, Model, Part, Pose, PoseRequest, Poses, Result,
};

/// Object Viewer's light by day.
const OBJECT_VIEWER_LIGHT: Light = Light {
    direction: Vec3::new(0.223_607, 0.866_025, -0.447_214),
    ambient: Vec3::splat(160.0 / 255.0),
    diffuse: Vec3::splat(160.0 / 255.0),
};

/// An OpenBVE object or route.
pub struct BveModel {
    /// The context is kept because textures are decoded when they are first drawn.
    pub(super) context: LoadContext,
    pub(super) textures: BveTextures,
    pub(super) world: World,
    front_axis: OnceLock<Vec3>,
}

impl BveModel {
    pub(super) fn new(context: LoadContext, textures: BveTextures, world: World) -> Self {
        Self { context, textures, world, front_axis: OnceLock::new() }
    }

    /// Returns every part at a time, in file order.
    pub fn parts_at(&self, seconds: f64) -> Result<Vec<PosedPart<'_>>> {
        Simulation::new(&self.world, &self.context.rules).parts_at(seconds)
    }

    /// Returns whether the camera is fitted to the model, which it is unless the shot or a route's driver places it.
    fn has_fitted_camera(&self) -> bool {
        !self.world.is_route() && self.world.eye.is_none()
    }

    fn choose_front_axis(&self) -> Vec3 {
        if self.has_fitted_camera()
            && self.context.rules.is_on(&rules::MOST_VISIBLE_SIDE_IS_FRONT)
            && let Ok(parts) = self.parts_at(0.0)
        {
            return framing::front_axis(&parts);
        }
        Vec3::NEG_Z
    }

    /// Returns a canceller if the whole object travels far. A camera cannot frame an aircraft and its entire flight.
    fn travel_canceller(&self) -> Option<TravelCanceller> {
        if !self.has_fitted_camera() || !self.context.rules.is_on(&rules::FRAME_SUBJECT_ONLY) {
            return None;
        }
        TravelCanceller::new(&self.parts_at(0.0).ok()?, &self.parts_at(self.world.settings.clip_seconds).ok()?)
    }

    /// Returns the name of the model's only clip, or `None` if nothing moves.
    fn clip_name(&self) -> Option<&'static str> {
        if self.world.is_route() {
            return Some("ride");
        }
        self.world.instances.iter().any(|instance| instance.part.animation.is_some()).then_some("play")
    }

    /// Returns the variables that the functions read and that a user may want to set.
    fn variable_names(&self) -> BTreeSet<String> {
        let functions = self.world.instances.iter().flat_map(|instance| instance.part.functions());
        functions
            .flat_map(|function| function.formula.variables())
            .filter(|used| used.variable.is_external())
            .map(|used| used.to_string())
            .collect()
    }
}

impl Model for BveModel {
    fn axes(&self) -> Axes {
        let front = *self.front_axis.get_or_init(|| self.choose_front_axis());
        Axes { handedness: Handedness::Left, up: Vec3::Y, front }
    }

    /// The camera's position chooses the part of a route to load, feeds animation functions, and fixes the front axis.
    fn depends_on_eye(&self) -> bool {
        true
    }

    fn clip_names(&self) -> Vec<&str> {
        self.clip_name().into_iter().collect()
    }

    fn clip(&self, index: usize) -> Option<Clip> {
        let name = self.clip_names().get(index)?.to_string();
        let settings = &self.world.settings;
        let looping = !self.world.is_route() && !settings.variables.any_sweeps();
        Some(Clip { name, seconds: settings.clip_seconds, looping })
    }

    fn idle_clip(&self) -> Option<usize> {
        self.clip_name().map(|_| 0)
    }

    /// Frames are the steps of the animation functions.
    fn frame_numbering(&self, _clip: usize) -> Option<FrameNumbering> {
        Some(FrameNumbering { first: 0.0, per_second: 1.0 / self.world.settings.step_seconds })
    }

    /// Each part of an object is a point, named after its first file. Later parts of that file get `~2`, `~3` and so on.
    fn point_names(&self) -> Vec<String> {
        let instances = if self.world.is_route() { &[][..] } else { &self.world.instances };
        let mut uses = BTreeMap::new();
        let name_of = |instance: &PartInstance| {
            let Some(object) = instance.part.objects().next() else { return String::new() };
            let name = object.file.name().into_owned();
            let count = *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1_usize);
            if count == 1 { name } else { format!("{name}~{count}") }
        };
        instances.iter().map(name_of).collect()
    }

    fn light(&self) -> Option<Light> {
        Some(self.world.ride.as_ref().map_or(OBJECT_VIEWER_LIGHT, |ride| ride.light))
    }

    fn describe(&self) -> Description {
        let instances = &self.world.instances;
        let mut triangles = 0;
        let mut parts = Vec::new();
        let mut listed_files = BTreeSet::new();
        for object in instances.iter().flat_map(|instance| instance.part.objects()) {
            triangles += object.mesh.triangles.len();
            if listed_files.insert(object.file.path()) {
                parts.push(Part {
                    vertices: object.stored_vertex_count,
                    faces: object.stored_face_count,
                    label: object.label(),
                    ..Part::new(object.file.name(), None)
                });
            }
        }

        let route = self.world.ride.as_ref().map(|ride| {
            json!({
                "position": ride.start_position,
                "length": ride.route_length,
                "stops": ride.stops,
                "parts_near": instances.len(),
            })
        });
        let mut details = serde_json::Map::new();
        details.insert("variables".into(), json!(self.variable_names()));
        details.insert("route".into(), json!(route));
        Description { triangles, parts, unlisted_parts: Vec::new(), textures: self.textures.infos(), details }
    }

    fn poses(&self, request: PoseRequest) -> Poses<'_> {
        let mut simulation = Simulation::new(&self.world, &self.context.rules);
        let travel_canceller = if request.times.len() > 1 { self.travel_canceller() } else { None };
        Box::new(request.times.into_iter().map(move |seconds| {
            let mut parts = simulation.parts_at(seconds)?;
            if let Some(travel_canceller) = &travel_canceller {
                travel_canceller.cancel_travel(&mut parts);
            }
            Ok(Box::new(BvePose::new(self, parts, seconds)) as Box<dyn Pose>)
        }))
    }
}
