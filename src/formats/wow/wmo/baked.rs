//! Prepares baked vertex colours as the client does when it loads a group.
//!
//! The results are at half scale, because every shader doubles them. So 127 leaves a texture unchanged.

use glam::Vec3;

use super::group::{BatchKind, Group, GroupFlags};
use super::profile::Profile;
use super::root::{Root, RootFlags};
use super::rules::{COLOUR_FIX_UP, DOORWAY_FADE};
use crate::scene::{Rgba, RuleSwitches};

/// The vertex colour that leaves a texture unchanged.
pub const NEUTRAL: Rgba = [127, 127, 127, 255];
const BLACK: Rgba = [0, 0, 0, 255];

/// Returns one colour for each vertex of a group. The alpha of a transition vertex is the weight of the outdoor light.
///
/// `stored` holds the group's baked colours, or nothing if they are not used.
pub fn baked_colours(
    root: &Root,
    group: &Group,
    stored: &[Rgba],
    profile: Profile,
    switches: &RuleSwitches,
) -> Vec<Rgba> {
    let flags = profile.effective_flags(root, switches);
    let mut colours = stored.to_vec();
    // Exporters fill an exterior that has no baked light with one grey, which the fix-up would halve.
    let is_uniform = || colours.windows(2).all(|pair| pair[0] == pair[1]);
    if profile == Profile::Classic && group.header.flags.contains(GroupFlags::EXTERIOR) && is_uniform() {
        colours.clear();
    }

    let last_transition = group.batches.iter().rfind(|batch| batch.kind == BatchKind::Transition);
    let transition_count = last_transition.map_or(0, |batch| batch.last_vertex + 1).min(colours.len());
    let fix_up = FixUp::new(root, flags, profile, switches);
    for (index, colour) in colours.iter_mut().enumerate() {
        *colour = fix_up.apply(*colour, index < transition_count);
    }
    if !flags.contains(RootFlags::NO_DOORWAY_FADE) && profile != Profile::Modern && switches.is_on(&DOORWAY_FADE) {
        for (colour, &position) in colours[..transition_count].iter_mut().zip(&group.positions) {
            let t = outdoor_weight(root, group, position);
            let faded = |channel: u8| (f32::from(channel) + (127.0 - f32::from(channel)) * t) as u8;
            *colour = [faded(colour[0]), faded(colour[1]), faded(colour[2]), (255.0 * t) as u8];
        }
    }
    colours.resize(group.positions.len(), if profile.adds_baked_colours(root, switches) { BLACK } else { NEUTRAL });
    colours
}

/// Returns whether a group is an exterior whose baked colours would turn much of it black.
///
/// Exporters leave such colours in buildings for the classic client, where only the sun lights an exterior.
pub fn is_black_exterior(group: &Group) -> bool {
    const MAX_BLACK_LEVEL: u8 = 16;
    let Some(colours) = group.colours.as_ref().filter(|_| group.header.flags.contains(GroupFlags::EXTERIOR)) else {
        return false;
    };
    let is_black =
        |&&vertex: &&u32| colours.get(vertex as usize).is_some_and(|&[r, g, b, _]| r.max(g).max(b) <= MAX_BLACK_LEVEL);
    // Vertices that serve only for collision are often black, and do not count.
    let drawn = || group.batches.iter().flat_map(|batch| group.triangles[batch.triangles.clone()].as_flattened());
    3 * drawn().filter(is_black).count() > drawn().count()
}

/// A conversion of stored vertex colours to half scale.
#[derive(Clone, Copy)]
enum FixUp {
    /// The colours are already at half scale.
    None,
    /// The colours are only halved, which is what turning the rule off does.
    Halve,
    /// Outside transition batches, the stored alpha boosts the brightness.
    Wrath,
    /// The ambient colour is also subtracted, and transition vertices darken with their alpha.
    Modern { ambient: Rgba },
}

impl FixUp {
    fn new(root: &Root, flags: RootFlags, profile: Profile, switches: &RuleSwitches) -> Self {
        if flags.contains(RootFlags::NO_COLOUR_FIX_UP) {
            Self::None
        } else if !switches.is_on(&COLOUR_FIX_UP) {
            Self::Halve
        } else if profile == Profile::Modern {
            Self::Modern { ambient: if flags.contains(RootFlags::UNIFIED_LIGHTING) { [0; 4] } else { root.ambient } }
        } else {
            Self::Wrath
        }
    }

    fn apply(self, colour: Rgba, is_transition: bool) -> Rgba {
        let alpha = i32::from(colour[3]);
        let channel = |i: usize| {
            let stored = i32::from(colour[i]);
            let full_scale = match self {
                Self::None => 2 * stored,
                Self::Halve => stored,
                Self::Wrath if is_transition => stored,
                Self::Wrath => stored + stored * alpha / 64,
                Self::Modern { ambient } if is_transition => (stored - i32::from(ambient[i])) * (255 - alpha) / 255,
                Self::Modern { ambient } => stored + stored * alpha / 64 - i32::from(ambient[i]),
            };
            (full_scale >> 1).clamp(0, 255) as u8
        };
        [channel(0), channel(1), channel(2), if is_transition { colour[3] } else { 255 }]
    }
}

/// Returns the weight of the outdoor light at a point: 1 in a portal to the outside, falling to 0 further in.
///
/// It is also 0 next to a portal to another room.
fn outdoor_weight(root: &Root, group: &Group, point: Vec3) -> f32 {
    // Each vertex is tested against each portal, so their number is capped far above that of any real room.
    const MAX_PORTALS: usize = 256;
    const FALLOFF_PER_YARD: f32 = 0.15;
    let mut weight = 0.0;
    for portal_ref in root.portal_refs(&group.header).take(MAX_PORTALS) {
        let portal = &root.portals[portal_ref.portal];
        let distance = if portal.contains_projection(point) {
            portal.plane_distance(point) * portal_ref.side
        } else {
            portal.edge_distance(point)
        };
        if root.groups[portal_ref.neighbour].flags.intersects(GroupFlags::SUNLIT) {
            let contribution = 1.0 - FALLOFF_PER_YARD * distance.max(0.0);
            if contribution > 0.001 {
                weight += contribution;
            }
        } else if distance.abs() < 1.0 {
            return 0.0;
        }
    }
    f32::min(weight, 1.0)
}
