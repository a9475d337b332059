//! The per-vertex lighting of batches. Like [baked colours](super::baked), the results are at half scale.

use std::sync::Arc;

use glam::Vec3;

use super::baked::{NEUTRAL, is_black_exterior};
use super::building::Building;
use super::group::{BatchKind, Group, GroupFlags};
use super::meshes::BatchMesh;
use super::profile::Profile;
use super::root::MaterialFlags;
use super::rules::BLACK_EXTERIOR;
use crate::scene::{Light, Rgba, RuleSwitches, rgba, unit_rgb};

/// Returns the default sun, that of an ordinary afternoon. The game takes its sun from tables, by zone and hour.
pub fn sun() -> Light {
    Light {
        direction: Vec3::new(0.5, 0.35, 0.79).normalize(),
        ambient: Vec3::new(0.45, 0.45, 0.5),
        diffuse: Vec3::new(0.7, 0.66, 0.56),
    }
}

/// The light that is combined with a batch's baked colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightMode {
    /// The baked colours are used alone.
    None,
    Sun,
    /// A flatter version of the sun.
    Window,
    /// The building's ambient colour.
    Room,
}

impl LightMode {
    /// Returns the name that `explain` shows.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "None",
            Self::Sun => "Sun",
            Self::Window => "Window",
            Self::Room => "Room",
        }
    }
}

/// The light modes of one batch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BatchLight {
    pub base: LightMode,
    /// For a transition batch, the light that takes over towards the outside.
    pub outdoor: Option<LightMode>,
}

impl BatchLight {
    pub const SUN: Self = Self::uniform(LightMode::Sun);

    const fn uniform(base: LightMode) -> Self {
        Self { base, outdoor: None }
    }
}

/// The facts about a group that decide how its batches are lit.
pub struct GroupLighting {
    /// Baked colours are added to the light, instead of multiplying it.
    pub is_unified: bool,
    pub has_baked_colours: bool,
    /// The group has baked colours, but they are ignored because they are black.
    pub ignores_black_colours: bool,
    is_modern: bool,
    is_sunlit: bool,
    ambient: Vec3,
}

impl GroupLighting {
    pub fn new(building: &Building, group: &Group) -> Self {
        let profile = building.profile();
        let is_unified = profile.adds_baked_colours(&building.root, &building.context().rules);
        // Under unified lighting, black is the usual colour of an exterior, and its own rule deals with that.
        let is_meant_to_be_added = profile.adds_baked_colours(&building.root, &RuleSwitches::default());
        let ignores_black_colours = !is_meant_to_be_added
            && building.settings.profile != Some(Profile::Wrath)
            && building.is_on(&BLACK_EXTERIOR)
            && is_black_exterior(group);
        Self {
            is_unified,
            has_baked_colours: group.colours.is_some() && !ignores_black_colours,
            ignores_black_colours,
            is_modern: profile == Profile::Modern,
            is_sunlit: group.header.flags.intersects(GroupFlags::SUNLIT),
            ambient: unit_rgb(group.ambient.unwrap_or(building.root.ambient)),
        }
    }

    /// Chooses the light modes of a batch, given its kind and its material's flags.
    pub fn batch_light(&self, kind: BatchKind, flags: MaterialFlags) -> BatchLight {
        let is_unlit = flags.contains(MaterialFlags::UNLIT);
        let window_or = |mode| if flags.contains(MaterialFlags::WINDOW) { LightMode::Window } else { mode };
        let unlit_or = |mode| if is_unlit { LightMode::None } else { mode };
        if self.is_unified {
            if kind == BatchKind::Transition {
                BatchLight { base: LightMode::Room, outdoor: Some(unlit_or(window_or(LightMode::Sun))) }
            } else if self.is_sunlit || (self.is_modern && is_unlit) {
                BatchLight::uniform(unlit_or(LightMode::Sun))
            } else {
                BatchLight::uniform(window_or(LightMode::Room))
            }
        } else if self.has_baked_colours {
            match kind {
                BatchKind::Interior => BatchLight::uniform(LightMode::None),
                BatchKind::Exterior => BatchLight::uniform(window_or(LightMode::Sun)),
                BatchKind::Transition => BatchLight { base: LightMode::None, outdoor: Some(window_or(LightMode::Sun)) },
            }
        } else {
            BatchLight::uniform(unlit_or(LightMode::Sun))
        }
    }

    /// Returns the lit colour of each vertex of a batch. `glow` is added to the light, and is at half scale too.
    ///
    /// The colours are opaque, unless they are for the outdoor pass of a transition batch, which keeps the baked alpha.
    pub fn light_vertices(
        &self,
        mesh: &BatchMesh,
        mode: LightMode,
        sun: &Light,
        glow: Vec3,
        is_outdoor_pass: bool,
    ) -> Arc<[Rgba]> {
        let mean = (sun.ambient + sun.diffuse) / 2.0;
        let light = match mode {
            LightMode::None => None,
            LightMode::Sun => Some(*sun),
            LightMode::Window => Some(Light { ambient: mean + 16.0 / 255.0, diffuse: mean, ..*sun }),
            LightMode::Room => Some(Light { ambient: self.ambient, diffuse: Vec3::ZERO, ..*sun }),
        };
        let lit_colour = |(&normal, &baked): (&Vec3, &Rgba)| {
            let [r, g, b, _] = match light.map(|light| light.irradiance(normal).min(Vec3::ONE)) {
                // A modern unlit material has no baked light, and shows its texture unchanged.
                None if self.is_modern => NEUTRAL,
                None => baked,
                Some(irradiance) if self.is_unified => rgba(irradiance * (127.0 / 255.0) + unit_rgb(baked) + glow, 1.0),
                Some(irradiance) => rgba(unit_rgb(baked) * irradiance + glow, 1.0),
            };
            [r, g, b, if is_outdoor_pass { baked[3] } else { 255 }]
        };
        mesh.normals.iter().zip(&mesh.baked_colours).map(lit_colour).collect()
    }
}
