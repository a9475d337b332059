//! Reads `train.xml`, which takes the place of `extensions.cfg`.

use glam::DVec3;

use super::layout::{Axles, Layout, Vehicle, is_true};
use crate::formats::openbve::loader::ObjectLoader;
use crate::formats::openbve::xml::{Element, XmlFile};
use crate::scene::Result;

/// Applies the file to a train. Entries for cars that the train does not have are ignored.
pub fn apply(file: &XmlFile, layout: &mut Layout, loader: &mut ObjectLoader) -> Result<()> {
    let Some(train) = file.root.child("train") else { return Ok(()) };
    layout.driver_car = train.number_of("drivercar").map_or(layout.driver_car, |index| index as usize);
    let mut car_count = 0;
    for element in &train.children {
        match element.name.as_str() {
            "car" => {
                if layout.car(car_count).is_some() {
                    apply_car_or_its_file(file, element, car_count, layout, loader)?;
                }
                car_count += 1;
            }
            "coupler" => {
                let Some(car) = car_count.checked_sub(1).and_then(|index| layout.car(index)) else { continue };
                let [least, greatest] = ["minimum", "maximum"].map(|name| element.number_of(name).unwrap_or(car.gap));
                car.set_gap([least, greatest]);
                apply_to_vehicle(file, element, &mut car.coupler, loader);
            }
            _ => {}
        }
    }
    Ok(())
}

/// Applies a `<Car>`, which may hold only the name of a file that has the real one.
fn apply_car_or_its_file(
    file: &XmlFile,
    element: &Element,
    index: usize,
    layout: &mut Layout,
    loader: &mut ObjectLoader,
) -> Result<()> {
    if !element.children.is_empty() || element.text().is_empty() {
        apply_car(file, element, index, layout, loader);
    } else if let Some(found) = file.find(loader, element.text(), "car file")
        && let Some(own_file) = XmlFile::read(loader, found)?
        && let Some(element) = own_file.root.child("car")
    {
        apply_car(&own_file, element, index, layout, loader);
    }
    Ok(())
}

fn apply_car(file: &XmlFile, element: &Element, index: usize, layout: &mut Layout, loader: &mut ObjectLoader) {
    let car = &mut layout.cars[index];
    car.set_length(element.number_of("length"));
    apply_to_vehicle(file, element, &mut car.body, loader);
    for (name, bogie) in ["frontbogie", "rearbogie"].into_iter().zip(&mut car.bogies) {
        if let Some(element) = element.child(name) {
            apply_to_vehicle(file, element, bogie, loader);
        }
    }
    if index == layout.driver_car {
        if let Some(position) = element.numbers_of("driverposition") {
            layout.eye = DVec3::from(position) + DVec3::Z * car.length / 2.0;
        }
        layout.interior = element.text_of("interiorview").and_then(|name| file.find(loader, name, "cab"));
    }
}

fn apply_to_vehicle(file: &XmlFile, element: &Element, vehicle: &mut Vehicle, loader: &mut ObjectLoader) {
    vehicle.object = element.text_of("object").and_then(|name| file.find(loader, name, "object"));
    vehicle.set_axles(Axles {
        rear: element.number_of("rearaxle").unwrap_or(vehicle.axles.rear),
        front: element.number_of("frontaxle").unwrap_or(vehicle.axles.front),
    });
    vehicle.is_reversed = element.text_of("reversed").is_some_and(is_true);
}
