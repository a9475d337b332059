//! Baked vertex colours, and the light that each batch gets. Colours are at half scale: 127 is neutral.

use std::sync::Arc;

use glam::Vec3;

use super::building::Building;
use super::group::{Group, Kind};
use super::material::material_flag;
use super::root::{Root, group_flag, root_flag};
use super::rules::*;
use crate::scene::{Light, Rgba, RuleSwitches, rgba, unit_rgb};

pub const NEUTRAL: Rgba = [127, 127, 127, 255];

/// The game takes its sun from tables by zone and hour. This is a plain afternoon.
pub fn sun() -> Light {
    Light {
        direction: Vec3::new(0.5, 0.35, 0.79).normalize(),
        ambient: Vec3::new(0.45, 0.45, 0.5),
        diffuse: Vec3::new(0.7, 0.66, 0.56),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    Classic,
    Wrath,
    Modern,
}

impl Profile {
    /// Tools set the unified flag on buildings for the first client, which ignores it. Their colours
    /// are then too bright to be added to anything. The same groups are asked whatever the view.
    pub(super) fn guess(building: &Building) -> Self {
        const BRIGHTEST_ADDED: [(bool, usize); 2] = [(true, 100), (false, 150)];
        if building.root.is_modern {
            return Self::Modern;
        }
        let is_too_bright = |(is_exterior, most): (bool, usize)| {
            let first = building.all_groups().find(|&group| building.is(group, group_flag::EXTERIOR) == is_exterior)?;
            let colours = building.group(first)?.colours.as_ref()?;
            Some(colours.iter().map(|&[r, g, b, _]| usize::from(r.max(g).max(b))).sum::<usize>() > most * colours.len())
        };
        let is_classic = building.root.flags & root_flag::UNIFIED != 0
            && BRIGHTEST_ADDED.into_iter().find_map(is_too_bright) == Some(true);
        if is_classic { Self::Classic } else { Self::Wrath }
    }

    /// The root's flags that it heeds.
    pub fn flags(self, root: &Root, switches: &RuleSwitches) -> u16 {
        let flags =
            if self == Self::Classic { root.flags & !(root_flag::UNIFIED | root_flag::NO_FIX_UP) } else { root.flags };
        if switches.is_on(&UNIFIED_LIGHT) { flags } else { flags & !root_flag::UNIFIED }
    }
}

/// A colour for each vertex, as the client leaves them after loading. Alpha is how far outdoors a transition vertex is.
pub fn baked(root: &Root, group: &Group, profile: Profile, switches: &RuleSwitches) -> Vec<Rgba> {
    let flags = profile.flags(root, switches);
    let adds = flags & root_flag::UNIFIED != 0 || profile == Profile::Modern;
    let plain = if adds { [0, 0, 0, 255] } else { NEUTRAL };
    let mut colours = group.colours.clone().unwrap_or_default();
    // Exporters fill a shell that has no baked light with one grey, which the fix-up would halve.
    if profile == Profile::Classic
        && group.header.flags & group_flag::EXTERIOR != 0
        && colours.windows(2).all(|pair| pair[0] == pair[1])
    {
        colours.clear();
    }
    let transition_end = group
        .batches
        .iter()
        .rfind(|batch| batch.kind == Kind::Transition)
        .map_or(0, |batch| batch.last_vertex + 1)
        .min(colours.len());
    let ambient = if flags & root_flag::UNIFIED != 0 { [0; 4] } else { root.ambient };
    for (index, colour) in colours.iter_mut().enumerate() {
        let is_transition = index < transition_end;
        let alpha = i32::from(colour[3]);
        let fixed = |channel: usize| {
            let own = i32::from(colour[channel]);
            let ambient = i32::from(ambient[channel]);
            let doubled = match (profile, is_transition) {
                _ if flags & root_flag::NO_FIX_UP != 0 => 2 * own,
                _ if !switches.is_on(&COLOUR_FIX_UP) => own,
                (Profile::Modern, true) => (own - ambient) * (255 - alpha) / 255,
                (Profile::Modern, false) => own + own * alpha / 64 - ambient,
                (_, true) => own,
                (_, false) => own + ((own * alpha) >> 6),
            };
            (doubled >> 1).clamp(0, 255) as u8
        };
        *colour = [fixed(0), fixed(1), fixed(2), if is_transition { colour[3] } else { 255 }];
    }
    if flags & root_flag::NO_DOORWAY_FADE == 0 && profile != Profile::Modern && switches.is_on(&DOORWAY_FADE) {
        for (colour, &position) in colours[..transition_end].iter_mut().zip(&group.positions) {
            let share = outdoors(root, group, position);
            let faded = |channel: u8| (f32::from(channel) + (127.0 - f32::from(channel)) * share) as u8;
            *colour = [faded(colour[0]), faded(colour[1]), faded(colour[2]), (255.0 * share) as u8];
        }
    }
    colours.resize(group.positions.len(), plain);
    colours
}

/// 1 in a doorway to the outside, and 0 further in or at a doorway to another room.
fn outdoors(root: &Root, group: &Group, point: Vec3) -> f32 {
    // Each vertex asks each doorway, and no real room has as many.
    const MOST_DOORWAYS: usize = 256;
    let mut share = 0.0;
    for (link, beyond) in root.doorways(&group.header).take(MOST_DOORWAYS) {
        let portal = &root.portals[link.portal];
        let to_edge = |(from, to): (Vec3, Vec3)| {
            point.distance(
                from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0)),
            )
        };
        let distance = if portal.faces(point) {
            portal.distance(point) * link.side
        } else {
            portal.edges().map(to_edge).fold(f32::MAX, f32::min)
        };
        if root.groups[beyond].flags & group_flag::SUNLIT != 0 {
            share += Some(1.0 - 0.15 * distance.max(0.0)).filter(|&near| near > 0.001).unwrap_or(0.0);
        } else if distance.abs() < 1.0 {
            return 0.0;
        }
    }
    share.min(1.0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lamp {
    /// The baked colour alone.
    None,
    Sun,
    Window,
    /// The building's ambient colour.
    Room,
}

/// How one group's batches are lit.
pub(super) struct Lighting {
    /// Baked colour is added to the light, and does not multiply it.
    pub adds: bool,
    pub is_modern: bool,
    pub is_sunlit: bool,
    pub has_colours: bool,
    pub ambient: Vec3,
}

impl Lighting {
    pub fn new(building: &Building, group: &Group) -> Self {
        let profile = building.profile();
        let root = &building.root;
        Self {
            adds: profile.flags(root, &building.context().rules) & root_flag::UNIFIED != 0
                || profile == Profile::Modern,
            is_modern: profile == Profile::Modern,
            is_sunlit: group.header.flags & group_flag::SUNLIT != 0,
            has_colours: group.colours.is_some(),
            ambient: unit_rgb(group.ambient.unwrap_or(root.ambient)),
        }
    }

    /// A batch's lamp, and for a transition batch the one that takes over towards the outside.
    pub fn lamps(&self, kind: Kind, material: u32) -> (Lamp, Option<Lamp>) {
        let is_unlit = material & material_flag::UNLIT != 0;
        let is_window = material & material_flag::WINDOW != 0;
        let window_or = |lamp| if is_window { Lamp::Window } else { lamp };
        let unlit_or = |lamp| if is_unlit { Lamp::None } else { lamp };
        match (self.adds, kind) {
            (false, _) if !self.has_colours => (unlit_or(Lamp::Sun), None),
            (false, Kind::Interior) => (Lamp::None, None),
            (false, Kind::Exterior) => (window_or(Lamp::Sun), None),
            (false, Kind::Transition) => (Lamp::None, Some(window_or(Lamp::Sun))),
            (true, Kind::Transition) => (Lamp::Room, Some(unlit_or(window_or(Lamp::Sun)))),
            (true, _) if self.is_sunlit || self.is_modern && is_unlit => (unlit_or(Lamp::Sun), None),
            (true, _) => (window_or(Lamp::Room), None),
        }
    }

    /// `glow` is at half scale too. Alpha is the vertex's own if it `fades`, and else 1.
    pub fn light(
        &self,
        lamp: Lamp,
        sun: &Light,
        normals: &[Vec3],
        baked: &[Rgba],
        glow: Vec3,
        fades: bool,
    ) -> Arc<[Rgba]> {
        let middle = (sun.ambient + sun.diffuse) / 2.0;
        let light = match lamp {
            Lamp::None => None,
            Lamp::Sun => Some(*sun),
            Lamp::Window => Some(Light { ambient: middle + 16.0 / 255.0, diffuse: middle, ..*sun }),
            Lamp::Room => Some(Light { ambient: self.ambient, diffuse: Vec3::ZERO, ..*sun }),
        };
        let lit = |(&normal, &own): (&Vec3, &Rgba)| {
            let alpha = if fades { own[3] } else { 255 };
            let [r, g, b, _] = match light.map(|light| light.irradiance(normal).min(Vec3::ONE)) {
                // A modern unlit material has nothing baked, and shows its texture as it is.
                None if self.is_modern => NEUTRAL,
                None => own,
                Some(level) if self.adds => rgba(level * (127.0 / 255.0) + unit_rgb(own) + glow, 1.0),
                Some(level) => rgba(unit_rgb(own) * level + glow, 1.0),
            };
            [r, g, b, alpha]
        };
        normals.iter().zip(baked).map(lit).collect()
    }
}
