//! The models that furnish a building: which are shown, and how they are lit.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::OnceLock;

use glam::Vec3;

use super::DOODADS;
use super::building::Building;
use super::root::{Doodad, group_flag};
use super::rules::DOODAD_SETS;
use crate::formats::wow::m2::Stance;
use crate::scene::words::listed;
use crate::scene::{Bounds, Light, WarningKind, unit_rgb};

/// The placements of the sets that are shown.
pub fn chosen_sets(building: &Building) -> Vec<Range<usize>> {
    let sets = &building.root.doodad_sets;
    let wanted = building.context().settings.get(&DOODADS);
    let wanted = wanted.as_deref().unwrap_or("0");
    if wanted == "none" {
        return Vec::new();
    }
    if !building.on(&DOODAD_SETS) {
        return sets.iter().map(|(_, range)| range.clone()).collect();
    }
    let is_named =
        |name: &str| [name, name.trim_start_matches("Set_")].iter().any(|name| name.eq_ignore_ascii_case(wanted));
    let other = wanted
        .parse()
        .ok()
        .filter(|&set| set < sets.len().max(1))
        .or_else(|| sets.iter().position(|(name, _)| is_named(name)));
    if other.is_none() {
        let names = listed(&Vec::from_iter(sets.iter().enumerate().map(|(set, (name, _))| format!("{set} `{name}`"))));
        building.context().warnings.add(
            WarningKind::Fallback,
            format!("no doodad set `{wanted}`, so only set 0 was used; the sets are {names}"),
        );
    }
    [0].into_iter().chain(other).filter_map(|set| Some(sets.get(set)?.1.clone())).collect()
}

/// The doodads of a building at one moment. Each model is posed once, however often it is placed.
pub struct Furniture<'b> {
    building: &'b Building,
    sets: &'b [Range<usize>],
    seconds: f64,
    stances: Vec<OnceLock<Option<Box<PosedDoodads<'b>>>>>,
}

pub struct PosedDoodads<'b> {
    pub stance: Stance<'b>,
    /// Holds it however its billboards turn.
    pub reach: Bounds,
    /// Around its matter. A shaft of light has none.
    pub body: Option<Bounds>,
}

impl<'b> Furniture<'b> {
    pub fn new(building: &'b Building, sets: &'b [Range<usize>], seconds: f64) -> Self {
        Self { building, sets, seconds, stances: building.root.doodad_models.iter().map(|_| OnceLock::new()).collect() }
    }

    /// Those that some groups list, each once, and whether a sunlit one does.
    pub fn of(&self, groups: impl Iterator<Item = usize>) -> BTreeMap<usize, bool> {
        let building = self.building;
        let mut doodads = BTreeMap::new();
        for (index, group) in
            groups.filter(|_| !self.sets.is_empty()).filter_map(|index| Some((index, building.group(index)?)))
        {
            let is_shown = |doodad: &usize| {
                *doodad < building.root.doodads.len() && self.sets.iter().any(|set| set.contains(doodad))
            };
            for doodad in group.doodads.iter().map(|&doodad| usize::from(doodad)).filter(is_shown) {
                *doodads.entry(doodad).or_default() |= building.is(index, group_flag::SUNLIT);
            }
        }
        doodads
    }

    /// Adds the sun of groups that are out of sight, so that a doodad's light does not depend on the view.
    pub fn with_unseen_sun(&self, mut doodads: BTreeMap<usize, bool>, seen: &BTreeSet<usize>) -> BTreeMap<usize, bool> {
        const NEAR: f32 = 5.0;
        let building = self.building;
        let root = &self.building.root;
        let may_list_one = |&group: &usize| {
            let Bounds { min, max } = root.groups[group].bounds;
            let is_near = |place: Vec3| place.cmpge(min - NEAR).all() && place.cmple(max + NEAR).all();
            doodads.iter().any(|(&doodad, &is_sunlit)| {
                !is_sunlit && is_near(root.doodads[doodad].world_from_model.w_axis.truncate())
            })
        };
        let unseen =
            building.all_groups().filter(|group| building.is(*group, group_flag::SUNLIT) && !seen.contains(group));
        for doodad in self.of(unseen.filter(may_list_one)).into_keys() {
            doodads.entry(doodad).and_modify(|is_sunlit| *is_sunlit = true);
        }
        doodads
    }

    pub fn posed(&self, doodad: &Doodad) -> Option<&PosedDoodads<'b>> {
        let model = doodad.model?;
        let pose = || {
            let figure = self.building.figure(model)?;
            let stance = Stance::new(figure, figure.idle_sequence(), self.seconds);
            let bounds = Bounds::around(stance.positions().iter().copied())?;
            let slack = if stance.has_billboards() { bounds.diagonal() } else { 0.0 };
            let body = Bounds::around(stance.showing(true));
            Some(Box::new(PosedDoodads {
                stance,
                body,
                reach: Bounds { min: bounds.min - slack, max: bounds.max + slack },
            }))
        };
        self.stances[model].get_or_init(pose).as_deref()
    }
}

/// From the colour of its placement: not too bright all round, and not too dim from above.
pub fn indoor_light(doodad: &Doodad) -> Light {
    const BRIGHTEST_AMBIENT: f32 = 96.0 / 255.0;
    const DIMMEST_DIRECT: f32 = 112.0 / 255.0;
    let colour = unit_rgb(doodad.colour);
    let most = colour.max_element();
    Light {
        direction: Vec3::new(0.30822, 0.30822, 0.9),
        ambient: colour * (BRIGHTEST_AMBIENT / most.max(BRIGHTEST_AMBIENT)),
        diffuse: if most == 0.0 { Vec3::splat(DIMMEST_DIRECT) } else { colour * (DIMMEST_DIRECT / most).max(1.0) },
    }
}
