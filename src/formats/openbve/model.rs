//! An object or a stretch of route as a model.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use glam::{DAffine3, Vec3};
use serde_json::json;

use super::framing::Choice;
use super::groups::Prepared;
use super::library::Library;
use super::mesh::ObjectMesh;
use super::source::{self, Found, Source};
use super::textures::Pictures;
use super::world::{Instance, Shown, Simulation, World};
use super::{BLACK_KEY, draw, framing, route, rules};
use crate::assets::{Asset, has_extension};
use crate::formats::LoadContext;
use crate::scene::{
    Axes, Bounds, Camera, CameraMotion, Clip, Description, DrawList, DrawOptions, Error, Handedness, Light, Model,
    Part, Pose, PoseRequest, Poses, Result, View, Viewpoint, limits,
};

pub struct Scenery {
    pub(super) context: LoadContext,
    pub(super) pictures: Pictures,
    pub(super) world: World,
    front: OnceLock<Vec3>,
}

fn the_model(context: &LoadContext) -> Found {
    Found { asset: Asset::from_path(context.assets.model()), folder: String::new() }
}

/// A static object as it was read, with the file of each picture that its materials number.
pub fn read_mesh(file: &[u8], context: &LoadContext) -> Result<(ObjectMesh, impl Fn(usize) -> Asset + use<>)> {
    let mut library = Library::new(context.clone(), false);
    let mut mesh = library.mesh(&the_model(context), file)?;
    mesh.fill_in_normals();
    Ok((mesh, move |picture| library.pictures.file(picture).clone()))
}

impl Scenery {
    pub fn load(file: &[u8], context: &mut LoadContext) -> Result<Self> {
        let model = the_model(context);
        let is_csv = has_extension(context.assets.model(), &["csv"]);
        let text = if is_csv { source::for_searching(file) } else { String::new() };
        let is_route = is_csv && route::has_track(&text);
        let is_blank = text.lines().all(|line| line.split(';').next().unwrap_or_default().trim().is_empty());
        if is_csv
            && !is_route
            && !is_blank
            && !["meshbuilder", "vertex", "cube", "cylinder"].iter().any(|word| text.contains(word))
        {
            return Err(Error::malformed(
                "this CSV is no OpenBVE object or route: it has neither CreateMeshBuilder nor With Track",
            ));
        }
        let markers: &[&str] = if is_route { &["Railway"] } else { &["Railway", "Train"] };
        context.assets.find_root(markers, usize::from(is_route), |tree, _| {
            route::object_folder(|path| tree.has_folder(path)).is_some().into()
        });
        let keys_black = context.settings.get(&BLACK_KEY).unwrap_or(is_route);
        let mut library = Library::new(context.clone(), keys_black);
        let (instances, ride) = if is_route {
            route::load(&mut library, Source::new(model, file, context))
                .map(|(instances, ride)| (instances, Some(ride)))?
        } else {
            let alone = |part| Instance { part, world_from_object: DAffine3::IDENTITY, track_position: 0.0 };
            (library.object_in(&model, file)?.into_iter().map(alone).collect(), None)
        };
        let sum_of_largest = |size: fn(&Prepared) -> usize| {
            let largest = |instance: &Instance| instance.part.states.iter().flatten().map(|mesh| size(mesh)).max();
            instances.iter().filter_map(largest).sum()
        };
        limits::VERTICES.check(sum_of_largest(|mesh| mesh.shape.positions.len()))?;
        limits::DRAWS.check(sum_of_largest(|mesh| mesh.groups.len()))?;

        let Library { context: own, pictures, .. } = library;
        own.warn_of_missing_textures(&pictures.missing(), || {
            "a path counts from the object that names it; their faces are drawn plain".to_owned()
        });
        context.assets = own.assets.clone();
        Ok(Self { world: World::new(instances, ride, &own), context: own, pictures, front: OnceLock::new() })
    }

    /// Every part, in file order.
    pub fn shown_at(&self, seconds: f64) -> Result<Vec<Shown<'_>>> {
        Simulation::new(&self.world, &self.context.rules).at(seconds)
    }

    /// Whether we choose how to frame it.
    fn is_framed(&self) -> bool {
        self.world.ride.is_none() && self.context.eye.is_none()
    }

    fn clip_name(&self) -> Option<&'static str> {
        let moves = self.world.instances.iter().any(|instance| instance.part.motion.is_some());
        if self.world.ride.is_some() { Some("ride") } else { moves.then_some("play") }
    }
}

impl Model for Scenery {
    fn axes(&self) -> Axes {
        let choose = || {
            self.shown_at(0.0)
                .ok()
                .filter(|_| self.is_framed() && self.context.rules.is_on(&rules::VISIBLE_SIDE))
                .map(|shown| framing::front(&shown))
        };
        Axes {
            handedness: Handedness::Left,
            up: Vec3::Y,
            front: *self.front.get_or_init(|| choose().unwrap_or(Vec3::NEG_Z)),
        }
    }

    fn clip_names(&self) -> Vec<&str> {
        self.clip_name().into_iter().collect()
    }

    fn clip(&self, index: usize) -> Option<Clip> {
        let name = self.clip_name().filter(|_| index == 0)?.to_owned();
        Some(Clip {
            name,
            seconds: self.world.length,
            looping: self.world.ride.is_none() && !self.world.given.sweeps(),
        })
    }

    fn idle_clip(&self) -> Option<usize> {
        self.clip_name().map(|_| 0)
    }

    /// The route's own, or Object Viewer's by day.
    fn light(&self) -> Option<Light> {
        let day = Vec3::splat(160.0 / 255.0);
        Some(self.world.ride.as_ref().map_or(
            Light { direction: Vec3::new(0.223_607, 0.866_025, -0.447_214), ambient: day, diffuse: day },
            |ride| ride.light,
        ))
    }

    fn describe(&self) -> Description {
        let instances = &self.world.instances;
        let mut seen = BTreeSet::new();
        let meshes = || instances.iter().flat_map(|instance| instance.part.states.iter().flatten());
        let part = |mesh: &std::sync::Arc<super::groups::Prepared>| Part {
            name: mesh.file.name().into_owned(),
            parent: None,
            vertices: mesh.stored_vertices,
            faces: mesh.stored_faces,
        };
        let formulas =
            instances.iter().filter_map(|instance| instance.part.motion.as_ref()).flat_map(|motion| &motion.functions);
        let read = formulas
            .flat_map(|(_, formula)| formula.reads())
            .filter(|(variable, _)| !variable.has_memory() && variable.name != "pi");
        let variables: BTreeSet<_> = read
            .map(|(variable, index)| {
                index.map_or(variable.name.to_owned(), |index| format!("{}[{index}]", variable.name))
            })
            .collect();
        let route = self.world.ride.as_ref().map(|ride| json!({ "position": ride.start, "length": ride.end, "stops": ride.stops, "parts_near": instances.len() }));
        Description {
            triangles: meshes().map(|mesh| mesh.shape.triangles.len()).sum(),
            parts: meshes().filter(|mesh| seen.insert(mesh.file.path())).map(part).collect(),
            textures: self.pictures.uses(),
            details: [("variables".to_owned(), json!(variables)), ("route".to_owned(), json!(route))]
                .into_iter()
                .collect(),
        }
    }

    fn poses(&self, request: PoseRequest) -> Poses<'_> {
        let mut simulation = Simulation::new(&self.world, &self.context.rules);
        // A camera cannot frame an aircraft and its whole flight, so it goes along.
        let follows = self.is_framed() && self.context.rules.is_on(&rules::SUBJECT) && request.times.len() > 1;
        let ends = follows.then(|| self.shown_at(0.0).ok().zip(self.shown_at(self.world.length).ok())).flatten();
        let leader = ends.and_then(|(start, end)| {
            framing::leader(&start, &end).map(|part| (part, start[part].attitude.translation))
        });
        Box::new(request.times.into_iter().map(move |seconds| {
            let mut shown = simulation.at(seconds)?;
            if let Some(travelled) = leader.map(|(part, start)| shown[part].attitude.translation - start) {
                shown.iter_mut().for_each(|part| part.attitude.translation -= travelled);
            }
            Ok(Box::new(Moment { scenery: self, shown, seconds, subject: OnceLock::new() }) as Box<dyn Pose>)
        }))
    }
}

struct Moment<'s> {
    scenery: &'s Scenery,
    shown: Vec<Shown<'s>>,
    seconds: f64,
    subject: OnceLock<Vec<Vec3>>,
}

impl Pose for Moment<'_> {
    fn bounds(&self) -> Option<Bounds> {
        let placed = |shown: &Shown<'_>| {
            let matrix = shown.world_from_mesh();
            Bounds::around(shown.mesh()?.shape.positions.iter().map(|&point| matrix.transform_point3(point)))
        };
        self.shown.iter().filter_map(placed).reduce(Bounds::union)
    }

    fn framing_points(&self) -> &[Vec3] {
        let scenery = self.scenery;
        let choice = match scenery.world.ride {
            _ if !scenery.context.rules.is_on(&rules::SUBJECT) => Choice::All,
            Some(_) => Choice::Lineside,
            None => Choice::Object,
        };
        self.subject.get_or_init(|| framing::subject(&self.shown, choice))
    }

    fn camera(&self, viewpoint: Viewpoint) -> Result<Option<Camera>> {
        let Some((ride, position)) =
            self.scenery.world.ridden(self.seconds).filter(|_| viewpoint == Viewpoint::Default)
        else {
            return Ok(None);
        };
        let (eye, ahead) = ride.driver(position);
        let (eye, target) = (eye.as_vec3(), (eye + ahead * 100.0).as_vec3());
        Ok(Some(Camera {
            eye,
            target,
            up: Vec3::Y,
            field_of_view: 45.0,
            near: 0.2,
            far: f32::INFINITY,
            motion: CameraMotion::Animated,
        }))
    }

    fn draw(&self, view: &View, look: &DrawOptions) -> Result<DrawList> {
        Ok(draw::draw(self.scenery, &self.shown, view, look))
    }
}
