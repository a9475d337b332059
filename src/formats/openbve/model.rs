//! A loaded object, train or stretch of route.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use glam::Vec3;
use serde_json::json;

use super::framing::{self, TravelCanceller};
use super::pose::BvePose;
use super::settings::STATION;
use super::simulation::Simulation;
use super::textures::BveTextures;
use super::world::{PartInstance, PosedPart, World};
use super::{draw, rules};
use crate::formats::{AnySetting, LoadContext};
use crate::scene::{
    Axes, Clip, Description, FrameNumbering, Handedness, Light, Model, Part, Pose, PoseRequest, Poses, Result,
};

/// The clip in which a train opens its doors.
const DOORS_CLIP: &str = "doors";

/// Object Viewer's light by day.
const OBJECT_VIEWER_LIGHT: Light = Light {
    direction: Vec3::new(0.223_607, 0.866_025, -0.447_214),
    ambient: Vec3::splat(160.0 / 255.0),
    diffuse: Vec3::splat(160.0 / 255.0),
};

/// An OpenBVE object, train or route.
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
        Simulation::new(&self.world, false).parts_at(seconds)
    }

    /// Returns whether the model is a lone object, and the camera is fitted to it.
    fn is_fitted_object(&self) -> bool {
        !self.world.is_route() && self.world.train.is_none() && self.world.eye.is_none()
    }

    fn choose_front_axis(&self) -> Vec3 {
        if let Some(train) = &self.world.train {
            // The front is the world's axis that is nearest to the train's heading.
            let heading = self.world.world_from_mount(train.driver_mount, 0.0).z_axis.as_vec3();
            return if heading.x.abs() > heading.z.abs() {
                Vec3::X * heading.x.signum()
            } else {
                Vec3::Z * heading.z.signum()
            };
        }
        if self.is_fitted_object()
            && self.context.rules.is_on(&rules::MOST_VISIBLE_SIDE_IS_FRONT)
            && let Ok(parts) = self.parts_at(0.0)
        {
            return framing::front_axis(&parts);
        }
        Vec3::NEG_Z
    }

    /// Returns a canceller if the whole object travels far. A camera cannot frame an aircraft and its entire flight.
    fn travel_canceller(&self) -> Option<TravelCanceller> {
        if !self.is_fitted_object() || !self.context.rules.is_on(&rules::FRAME_SUBJECT_ONLY) {
            return None;
        }
        TravelCanceller::new(&self.parts_at(0.0).ok()?, &self.parts_at(self.world.settings.clip_seconds).ok()?)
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
        if self.world.is_route() {
            return vec!["ride"];
        }
        let moves = self.world.instances.iter().any(|instance| instance.part.animation.is_some());
        let has_doors = self.world.train.is_some()
            && self.variable_names().iter().any(|name| name.to_lowercase().contains("doors"));
        moves.then_some("play").into_iter().chain(has_doors.then_some(DOORS_CLIP)).collect()
    }

    fn clip(&self, index: usize) -> Option<Clip> {
        let name = self.clip_names().get(index)?.to_string();
        let settings = &self.world.settings;
        let looping = !self.world.is_route() && !settings.variables.any_sweeps() && name != DOORS_CLIP;
        Some(Clip { name, seconds: settings.clip_seconds, looping })
    }

    fn idle_clip(&self) -> Option<usize> {
        (!self.clip_names().is_empty()).then_some(0)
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
        Some(self.world.ride.as_ref().map_or(OBJECT_VIEWER_LIGHT, |ride| ride.light.light))
    }

    fn setting_values(&self, key: &str) -> Vec<String> {
        let Some(ride) = self.world.ride.as_ref().filter(|_| STATION.matches(key)) else { return Vec::new() };
        // A name that comes again, as on a loop, would select its first station.
        let mut seen = BTreeSet::new();
        let name_or_number = |(name, number): (&String, usize)| {
            if seen.insert(name.to_lowercase()) { name.clone() } else { number.to_string() }
        };
        ride.stations.iter().map(|station| &station.name).zip(1..).map(name_or_number).collect()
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
                "stations": ride.stations,
                "parts_near": instances.len(),
            })
        });
        let mut details = serde_json::Map::new();
        details.insert("variables".into(), json!(self.variable_names()));
        details.insert("route".into(), json!(route));
        if let Some(train) = &self.world.train {
            details.insert("train".into(), json!({ "length": train.length, "car_centres": train.car_centres }));
        }
        let has_sky = self.world.ride.as_ref().is_some_and(|ride| ride.has_background());
        let sky = has_sky.then(|| Part { label: draw::SKY_LABEL.to_owned(), ..Part::new(draw::SKY_LABEL, None) });
        Description { triangles, parts, unlisted_parts: Vec::from_iter(sky), textures: self.textures.infos(), details }
    }

    fn poses(&self, request: PoseRequest) -> Poses<'_> {
        let opens_doors = request.clip.is_some_and(|clip| clip > 0 && self.clip_names().get(clip) == Some(&DOORS_CLIP));
        let mut simulation = Simulation::new(&self.world, opens_doors);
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
