//! Chooses the fog for a camera.

use glam::Vec3;

use super::building::Building;
use super::rules::FOG;
use crate::formats::wow::fog::FogParams;

/// The distance that is assumed for the outdoor fog, which belongs to the zone and not to the building.
const OUTDOOR_FOG_END: f32 = 1000.0;

/// Returns the fog for an eye in a group. There is none unless `wow.fog` is on and the group is indoors.
pub fn fog_at(building: &Building, group: usize, eye: Vec3) -> Option<FogParams> {
    let volumes = &building.root.fogs;
    // A single volume is only the placeholder that tools write.
    if !building.settings.fog || volumes.len() < 2 || building.is_sunlit(group) {
        return None;
    }
    let header = building.header(group)?;
    let mut fog = volumes[0].fog;
    if !building.is_on(&FOG) {
        return Some(fog);
    }
    for index in header.fogs.into_iter().filter(|&index| index != 0) {
        let Some(volume) = volumes.get(usize::from(index)) else { continue };
        let falloff = (volume.outer_radius - volume.inner_radius).max(1e-3);
        let t = ((volume.outer_radius - eye.distance(volume.centre)) / falloff).clamp(0.0, 1.0);
        let target =
            if volume.is_outdoors { FogParams { end: fog.end.max(OUTDOOR_FOG_END), ..fog } } else { volume.fog };
        fog = fog.lerp(target, t);
    }
    Some(fog)
}
