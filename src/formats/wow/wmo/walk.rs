//! Walks the portals from the camera, narrowing a rectangle of the screen at each.

use std::collections::BTreeSet;

use glam::Vec3;

use super::building::Building;
use super::frustum::{Frustum, Window};
use super::root::{Portal, group_flag};
use super::rules::*;
use super::{PORTALS, locate};
use crate::scene::{Rule, limits};

#[derive(Default)]
pub struct Sight {
    pub groups: BTreeSet<usize>,
    /// The camera's group, if it is indoors.
    pub home: Option<usize>,
    /// Each portal that was passed, and the rectangle that was left.
    pub passed: Vec<(usize, Window)>,
    /// The rule that chose the groups, if one did.
    pub rule: Option<&'static Rule>,
}

struct Walk<'a> {
    building: &'a Building,
    frustum: &'a Frustum,
    sight: Sight,
    /// Around the portals that lead outside.
    outdoors: Option<Window>,
    steps: usize,
}

/// Whether anything is meant to be seen from outside.
pub fn has_shell(building: &Building) -> bool {
    building.all_groups().any(|group| {
        building.is(group, group_flag::EXTERIOR) && building.shows(group) && building.header(group).is_some()
    })
}

/// Whether a camera outside sees only what the portals let it.
pub fn culls_from_outside(building: &Building) -> bool {
    culls(building) && building.selection.is_none() && (has_shell(building) || !building.on(&DOLLS_HOUSE))
}

fn culls(building: &Building) -> bool {
    building.on(&PORTAL_CULLING) && building.context().settings.get(&PORTALS)
}

/// `eye` is `None` for a camera that is outside, whatever lies under it.
pub fn look(building: &Building, frustum: &Frustum, eye: Option<Vec3>) -> Sight {
    let starts = eye.map_or(Vec::new(), |eye| locate::groups_at(building, eye));
    let home = starts.first().copied();
    let everything = |rule| Sight { groups: building.all_groups().collect(), home, passed: Vec::new(), rule };
    // Parallel rays start in more rooms than the eye's.
    if home.is_some() && frustum.eye.w == 0.0 {
        return everything(None);
    }
    if !culls(building) || home.is_none() && !culls_from_outside(building) {
        return everything((culls(building) && building.selection.is_none()).then_some(&DOLLS_HOUSE));
    }
    let sight = Sight { home, rule: Some(&PORTAL_CULLING), ..Sight::default() };
    let mut walk = Walk { building, frustum, sight, outdoors: home.is_none().then_some(Window::SCREEN), steps: 0 };
    walk.all(&starts).map_or_else(|| everything(None), |()| walk.sight)
}

impl Walk<'_> {
    /// `None` if it passed a cap.
    fn all(&mut self, starts: &[usize]) -> Option<()> {
        let building = self.building;
        starts.iter().try_for_each(|&group| self.visit(group, None, Window::SCREEN, 0))?;
        let outdoors = self.outdoors;
        for group in building.all_groups() {
            if self.is_always_drawn(group) {
                self.sight.groups.extend(self.touches(group, Window::SCREEN).then_some(group));
            } else if let Some(window) =
                outdoors.filter(|&window| building.is(group, group_flag::EXTERIOR) && self.touches(group, window))
            {
                self.visit(group, None, window, 0)?;
            }
        }
        Some(())
    }

    fn is_always_drawn(&self, group: usize) -> bool {
        self.building.is(group, group_flag::ALWAYS_DRAW) && self.building.on(&ALWAYS_DRAW)
    }

    /// Some tools write one box in the root and another in the group.
    fn touches(&self, group: usize, window: Window) -> bool {
        let listed = self.building.root.groups[group].bounds;
        self.frustum.touches(listed, window)
            || self.building.header(group).is_some_and(|own| self.frustum.touches(own.bounds.union(listed), window))
    }

    /// A room that is seen through two doors is entered twice.
    fn visit(&mut self, group: usize, came_from: Option<usize>, window: Window, depth: usize) -> Option<()> {
        let building = self.building;
        limits::PORTAL_DEPTH.check(depth).ok()?;
        let Some(header) = building.header(group) else { return Some(()) };
        self.sight.groups.insert(group);
        for (link, beyond) in building.root.doorways(header) {
            self.steps = limits::PORTAL_STEPS.check(self.steps + 1).ok()?;
            let portal = &building.root.portals[link.portal];
            let is_open = Some(beyond) != came_from && portal.plane.dot(self.frustum.eye) * link.side >= 0.0;
            let Some(whole) = is_open.then(|| self.window_of(portal)).flatten() else { continue };
            let Some(narrowed) = whole.overlap(window) else { continue };
            self.sight.passed.push((link.portal, narrowed));
            if building.is(beyond, group_flag::EXTERIOR) || self.is_always_drawn(beyond) {
                self.outdoors = Some(self.outdoors.map_or(whole, |so_far| so_far.union(whole)));
            } else {
                self.visit(beyond, Some(group), narrowed, depth + 1)?;
            }
        }
        Some(())
    }

    fn window_of(&self, portal: &Portal) -> Option<Window> {
        let eye = self.frustum.eye.truncate();
        let is_in_the_doorway = self.frustum.eye.w != 0.0 && portal.distance(eye).abs() < 0.01 && portal.faces(eye);
        if is_in_the_doorway { Some(Window::SCREEN) } else { self.frustum.window_of(&portal.corners) }
    }
}
