//! Doodads, the M2 models that furnish a building: which are shown, and how they are posed and lit.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::OnceLock;

use glam::Vec3;
use rayon::prelude::*;

use super::building::Building;
use super::root::{Doodad, DoodadSet};
use super::rules::DOODAD_SETS;
use super::settings::DoodadChoice;
use crate::formats::wow::m2::{Instance, M2Pose, Playback};
use crate::scene::words::listed;
use crate::scene::{Bounds, Light, WarningKind, unit_rgb};

/// Returns the range of the root's doodads for each set that is shown.
pub fn shown_sets(building: &Building) -> Vec<Range<usize>> {
    let sets = &building.root.doodad_sets;
    let mut indices = vec![0];
    match &building.settings.doodads {
        DoodadChoice::None => indices.clear(),
        _ if !building.is_on(&DOODAD_SETS) => indices = (0..sets.len()).collect(),
        DoodadChoice::DefaultSet => {}
        DoodadChoice::Extra(wanted) => match find_set(sets, wanted) {
            Some(index) => indices.push(index),
            None => warn_of_unknown_set(building, wanted),
        },
    }
    indices.into_iter().filter_map(|index| sets.get(index)).map(|set| set.doodads.clone()).collect()
}

/// Finds a set by its number, or by its name with or without `Set_`. Set 0 counts as found even if there are no sets.
fn find_set(sets: &[DoodadSet], wanted: &str) -> Option<usize> {
    let has_name = |DoodadSet { name, .. }: &DoodadSet| {
        name.eq_ignore_ascii_case(wanted) || name.trim_start_matches("Set_").eq_ignore_ascii_case(wanted)
    };
    match wanted.parse() {
        Ok(index) if index == 0 || index < sets.len() => Some(index),
        _ => sets.iter().position(has_name),
    }
}

fn warn_of_unknown_set(building: &Building, wanted: &str) {
    let sets = building.root.doodad_sets.iter().enumerate();
    let names: Vec<_> = sets.map(|(index, set)| format!("{index} `{}`", set.name)).collect();
    let message = format!("no doodad set `{wanted}`, so only set 0 was used; the sets are {}", listed(&names));
    building.context().warnings.add(WarningKind::Fallback, message);
}

/// The light that a doodad gets. A doodad that both an indoor group and a sunlit group list gets the sun.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DoodadLight {
    Indoor,
    Sun,
}

/// The doodads of a building at one time. Each model is posed once, however often it is placed.
pub struct Doodads<'b> {
    building: &'b Building,
    /// The ranges of the root's doodads that are shown.
    sets: &'b [Range<usize>],
    seconds: f64,
    /// The pose of each of the root's doodad models, made on first use.
    poses: Vec<OnceLock<Option<Box<PosedModel<'b>>>>>,
}

/// A doodad's model in its pose, with its bounds in model space.
pub struct PosedModel<'b> {
    pub pose: M2Pose<'b>,
    /// A box that holds the model and its effects, whichever way its billboards turn.
    pub cull_bounds: Bounds,
    /// What a placement takes of the building's budget for particles: about its number of quads and emitters.
    pub effect_cost: usize,
    /// The box around its surfaces, or `None` if it is all glow, like a shaft of light.
    pub surface_bounds: Option<Bounds>,
}

impl<'b> Doodads<'b> {
    pub fn new(building: &'b Building, sets: &'b [Range<usize>], seconds: f64) -> Self {
        Self { building, sets, seconds, poses: building.root.doodad_models.iter().map(|_| OnceLock::new()).collect() }
    }

    fn is_shown(&self, doodad: usize) -> bool {
        doodad < self.building.root.doodads.len() && self.sets.iter().any(|set| set.contains(&doodad))
    }

    /// Returns the index of each shown doodad that these groups list, and the light that they give it.
    pub fn in_groups(&self, groups: impl IntoIterator<Item = usize>) -> BTreeMap<usize, DoodadLight> {
        let mut doodads = BTreeMap::new();
        if self.sets.is_empty() {
            return doodads;
        }
        for index in groups {
            let Some(group) = self.building.group(index) else { continue };
            for doodad in
                group.doodad_refs.iter().map(|&doodad| usize::from(doodad)).filter(|&doodad| self.is_shown(doodad))
            {
                let light = doodads.entry(doodad).or_insert(DoodadLight::Indoor);
                if self.building.is_sunlit(index) {
                    *light = DoodadLight::Sun;
                }
            }
        }
        doodads
    }

    /// Does the same as [`Doodads::in_groups`], but makes each doodad's light independent of the view.
    ///
    /// For that it also reads the hidden sunlit groups that are near enough to list one of the doodads.
    pub fn in_visible_groups(&self, visible: &BTreeSet<usize>) -> BTreeMap<usize, DoodadLight> {
        const MARGIN: f32 = 5.0;
        let building = self.building;
        let mut doodads = self.in_groups(visible.iter().copied());
        let indoor = doodads.iter().filter(|&(_, &light)| light == DoodadLight::Indoor);
        let indoor_positions: Vec<Vec3> =
            indoor.map(|(&index, _)| building.root.doodads[index].world_from_model.w_axis.truncate()).collect();
        let is_near_indoor_doodad = |group: usize| {
            let Bounds { min, max } = building.root.groups[group].bounds;
            indoor_positions
                .iter()
                .any(|position| position.cmpge(min - MARGIN).all() && position.cmple(max + MARGIN).all())
        };
        let may_add_sun =
            |&group: &usize| building.is_sunlit(group) && !visible.contains(&group) && is_near_indoor_doodad(group);
        for doodad in self.in_groups(building.group_indices().filter(may_add_sun)).into_keys() {
            doodads.entry(doodad).and_modify(|light| *light = DoodadLight::Sun);
        }
        doodads
    }

    /// Loads and poses the models of some doodads in parallel.
    pub fn prepare(&self, doodads: impl IntoIterator<Item = usize>) {
        let models = doodads.into_iter().filter_map(|doodad| self.building.root.doodads[doodad].model);
        let unposed = BTreeSet::from_iter(models.filter(|&model| self.poses[model].get().is_none()));
        Vec::from_iter(unposed).into_par_iter().for_each(|model| {
            self.posed_model(model);
        });
    }

    /// Returns a doodad's model in its idle sequence, or `None` if it is missing, unreadable or empty.
    pub fn posed(&self, doodad: &Doodad) -> Option<&PosedModel<'b>> {
        self.posed_model(doodad.model?)
    }

    fn posed_model(&self, model: usize) -> Option<&PosedModel<'b>> {
        self.poses[model].get_or_init(|| self.pose_model(model).map(Box::new)).as_deref()
    }

    fn pose_model(&self, model: usize) -> Option<PosedModel<'b>> {
        let m2 = self.building.doodad_model(model)?;
        let idle_pose = || M2Pose::new(Playback::new(m2, m2.idle_clip()), self.seconds);
        let pose = idle_pose();
        let grown =
            |bounds: Bounds| Bounds { min: bounds.min - bounds.diagonal(), max: bounds.max + bounds.diagonal() };
        let mesh_bounds = Bounds::around(pose.positions().iter().copied());
        let mesh_bounds = if pose.playback.has_billboards { mesh_bounds.map(grown) } else { mesh_bounds };
        // Each placement has other particles than these, so their box is only a rough measure.
        let effects = pose.effects(&Instance::ALONE);
        let effect_bounds = Bounds::around(effects.iter().flat_map(|effect| &effect.quads.positions).copied());
        let emitters = m2.emitters().count();
        Some(PosedModel {
            cull_bounds: Bounds::union_of(mesh_bounds, effect_bounds.map(grown))?,
            effect_cost: emitters + effects.iter().map(|effect| effect.quads.count()).sum::<usize>(),
            surface_bounds: Bounds::around(pose.surface_points()),
            // A pose keeps its schedule of births. Only the doodads that fit in the budget are to hold one.
            pose: if emitters > 0 { idle_pose() } else { pose },
        })
    }
}

/// Returns the light of an indoor doodad, which is its colour: dimmed for the ambient, and brightened for the diffuse.
pub fn indoor_light(doodad: &Doodad) -> Light {
    const MAX_AMBIENT: f32 = 96.0 / 255.0;
    const MIN_DIFFUSE: f32 = 112.0 / 255.0;
    let colour = unit_rgb(doodad.colour);
    let brightness = colour.max_element();
    Light {
        direction: Vec3::new(0.30822, 0.30822, 0.9),
        ambient: colour * (MAX_AMBIENT / brightness.max(MAX_AMBIENT)),
        diffuse: if brightness == 0.0 {
            Vec3::splat(MIN_DIFFUSE)
        } else {
            colour * (MIN_DIFFUSE / brightness).max(1.0)
        },
    }
}
