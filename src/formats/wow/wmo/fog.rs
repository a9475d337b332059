//! Chooses the fog for a camera.

use glam::Vec3;

use super::FOG;
use super::building::Building;
use super::root::{FogVolume, group_flag};
use super::rules;
use crate::formats::wow::haze::Haze;

/// Only on request, only indoors, and not if the building has just the placeholder that tools write.
pub fn at(building: &Building, group: usize, eye: Vec3) -> Option<Haze> {
    let fogs = &building.root.fogs;
    if !building.context().settings.get(&FOG) || fogs.len() < 2 || building.is(group, group_flag::SUNLIT) {
        return None;
    }
    let own = building.header(group)?.fogs.into_iter().filter(|&index| index != 0 && building.on(&rules::FOG));
    let blend = |haze: Haze, volume: &FogVolume| {
        let [inner, outer] = volume.radii;
        let share = ((outer - eye.distance(volume.centre)) / (outer - inner).max(1e-3)).clamp(0.0, 1.0);
        // The fog outdoors belongs to the zone, and is taken to be far off.
        haze.towards(if volume.is_outdoors { Haze { end: haze.end.max(1000.0), ..haze } } else { volume.haze }, share)
    };
    Some(own.filter_map(|index| fogs.get(usize::from(index))).fold(fogs[0].haze, blend))
}
