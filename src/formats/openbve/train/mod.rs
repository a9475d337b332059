//! Whole trains: the files that describe one, and the cars, bogies, couplers and cab that they place.

mod cab;
mod dat;
mod extensions;
mod layout;
mod mount;
mod train_xml;

use std::path::Path;

use glam::{DAffine3, DVec3};

use self::layout::{Axles, Layout, Vehicle};
pub use self::mount::Mount;
use super::built_in;
use super::loader::ObjectLoader;
use super::mesh::Transform;
use super::part::ObjectPart;
use super::paths::{FoundFile, find_file};
use super::rules::{BOGIES, COUPLER_GAPS};
use super::world::PartInstance;
use super::xml::XmlFile;
use crate::scene::{Error, Result, Rule, WarningKind, limits};

/// The files that make a folder a train. The first is the one that a search takes for the model.
pub const FILE_NAMES: [&str; 3] = ["train.dat", "extensions.cfg", "train.xml"];

/// Returns whether a file is one of those that describe a train.
pub fn is_train_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| FILE_NAMES.iter().any(|known| name.eq_ignore_ascii_case(known)))
}

/// What is known of a train apart from its objects.
pub struct Train {
    /// Where the middle of each car is, from the train's front.
    pub car_centres: Vec<f64>,
    pub length: f64,
    /// The driver's car.
    pub driver_mount: Mount,
    /// The driver's eye, in the space of that car.
    pub eye: DVec3,
    /// Whether the camera is in the cab, so that the exterior was not loaded.
    pub is_seen_from_cab: bool,
}

/// How a part belongs to a train.
#[derive(Clone, Copy, Debug)]
pub struct OnTrain {
    /// The car whose variables it reads, from 0 at the front.
    pub car: usize,
    pub mount: Mount,
    pub is_reversed: bool,
    pub is_cab: bool,
}

/// A train with the instances of its parts.
pub struct LoadedTrain {
    pub train: Train,
    pub instances: Vec<PartInstance>,
}

/// Loads the train in the folder of the loader's model.
pub fn load(loader: &mut ObjectLoader, is_on_route: bool) -> Result<LoadedTrain> {
    let layout = read_layout(loader)?;
    let car_centres = layout.car_centres(loader.context.rules.is_on(&COUPLER_GAPS));
    let driver_car = layout.driver_car.min(layout.cars.len() - 1);
    let driver_mount = Mount::new(car_centres[driver_car], layout.cars[driver_car].body.axles);

    // A train that has nothing but a cab is shown from there.
    let has_exterior = layout.cars.iter().any(|car| car.body.object.is_some());
    let wants_cab = loader.context.cab_view || !has_exterior && !is_on_route;
    let cab = if wants_cab { cab::load(loader, layout.interior.clone())? } else { Vec::new() };
    let is_seen_from_cab = !cab.is_empty() || wants_cab && is_on_route;
    if cab.is_empty() && loader.context.cab_view && is_on_route {
        loader.context.warnings.add(WarningKind::Fallback, "the train has no 3D cab, and flat panels are not drawn");
    }

    let mut placer = Placer { loader, instances: Vec::new() };
    if is_seen_from_cab {
        placer.add(cab, OnTrain { car: driver_car, mount: driver_mount, is_reversed: false, is_cab: true }, None)?;
    } else {
        placer.add_exterior(&layout, &car_centres)?;
    }
    let length = layout.cars.last().zip(car_centres.last()).map_or(0.0, |(car, centre)| car.length / 2.0 - centre);
    let train = Train { car_centres, length, driver_mount, eye: layout.eye, is_seen_from_cab };
    Ok(LoadedTrain { train, instances: placer.instances })
}

fn find_in_folder(loader: &mut ObjectLoader, name: &str) -> Option<FoundFile> {
    find_file(&mut loader.context.assets, "", &[name.to_owned()])
}

/// Reads `train.dat`, and then `train.xml` or failing that `extensions.cfg`.
fn read_layout(loader: &mut ObjectLoader) -> Result<Layout> {
    let [dat_file, extensions_file, xml_file] = FILE_NAMES.map(|name| find_in_folder(loader, name));
    let mut layout = match dat_file {
        Some(file) => dat::read(&loader.decode_text(file.clone(), &loader.context.assets.read(&file.asset)?))?,
        None if extensions_file.is_none() && xml_file.is_none() => {
            let error = Error::not_found("this is not a train: its folder has no train.dat");
            return Err(error.in_file(loader.context.assets.model()));
        }
        None => {
            let advice = "OpenBVE needs it; the cars were counted from the other files".to_owned();
            loader.context.warnings.add_missing(WarningKind::MissingFile, "file", FILE_NAMES[0], advice);
            Layout::open_ended()
        }
    };
    if let Some(file) = xml_file.map(|file| XmlFile::read(loader, file)).transpose()?.flatten() {
        train_xml::apply(&file, &mut layout, loader)?;
    } else if let Some(file) = extensions_file
        && let Some(bytes) = loader.read_included(&file)?
    {
        extensions::apply(&loader.decode_text(file, &bytes), &mut layout, loader);
    }
    Ok(layout)
}

/// Collects the instances of a train's parts.
struct Placer<'a> {
    loader: &'a mut ObjectLoader,
    instances: Vec<PartInstance>,
}

impl Placer<'_> {
    fn add(&mut self, parts: Vec<ObjectPart>, on_train: OnTrain, rule: Option<&'static Rule>) -> Result<()> {
        let instance =
            |part| PartInstance { on_train: Some(on_train), rule, ..PartInstance::new(part, DAffine3::IDENTITY) };
        self.instances.extend(parts.into_iter().map(instance));
        limits::DRAWS.check(self.instances.len()).map(drop)
    }

    fn add_vehicle(&mut self, vehicle: &Vehicle, car: usize, mount: Mount, rule: &'static Rule) -> Result<()> {
        let Some(file) = &vehicle.object else { return Ok(()) };
        let parts = self.loader.load_object(file)?;
        self.add(parts, OnTrain { car, mount, is_reversed: vehicle.is_reversed, is_cab: false }, Some(rule))
    }

    fn add_exterior(&mut self, layout: &Layout, centres: &[f64]) -> Result<()> {
        let mounts = Vec::from_iter(
            layout.cars.iter().zip(centres).map(|(car, &centre)| Mount::new(centre, car.body.facing_axles())),
        );
        for (index, (car, &mount)) in layout.cars.iter().zip(&mounts).enumerate() {
            if car.body.object.is_some() {
                self.add_vehicle(&car.body, index, mount, &COUPLER_GAPS)?;
            } else {
                let parts = self.built_in_car(DVec3::new(layout.width, layout.height, car.length))?;
                self.add(parts, OnTrain { car: index, mount, is_reversed: false, is_cab: false }, None)?;
            }
            for (bogie, axle) in car.bogies.iter().zip([mount.front_axle, mount.rear_axle]) {
                let centre = if self.loader.context.rules.is_on(&BOGIES) { axle } else { centres[index] };
                self.add_vehicle(bogie, index, Mount::new(centre, bogie.facing_axles()), &BOGIES)?;
            }
            if let Some(next) = mounts.get(index + 1) {
                let half = (mount.rear_axle - next.front_axle) / 2.0;
                let coupler_mount = Mount::new(next.front_axle + half, Axles { rear: -half, front: half });
                self.add_vehicle(&car.coupler, index, coupler_mount, &COUPLER_GAPS)?;
            }
        }
        Ok(())
    }

    /// Returns the box that OpenBVE shows for a car without an object.
    fn built_in_car(&mut self, size: DVec3) -> Result<Vec<ObjectPart>> {
        let Some(file) = built_in::find(self.loader, "exterior.csv") else { return Ok(Vec::new()) };
        let Some(mut mesh) = self.loader.load_mesh(&file) else { return Ok(Vec::new()) };
        mesh.transform(Transform::Scale(size));
        Ok(vec![ObjectPart::from_static(self.loader.build_static_object(&file, mesh)?)])
    }
}
