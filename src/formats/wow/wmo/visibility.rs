//! Portal culling: finds the visible groups by narrowing a rectangle of the screen at each portal.

use std::collections::BTreeSet;

use glam::Vec3;

use super::building::Building;
use super::frustum::{Frustum, ScreenRect};
use super::group::GroupFlags;
use super::locate::groups_at;
use super::portal::Portal;
use super::rules::{ALWAYS_DRAW, CUTAWAY, PORTAL_CULLING};
use crate::scene::{Result, limits};

/// The groups that a camera may see.
#[derive(Default)]
pub struct VisibleSet {
    pub groups: BTreeSet<usize>,
    /// The group that the camera is in, or `None` if it is outside.
    pub camera_group: Option<usize>,
    /// The rectangle that remained after each portal that was passed.
    pub portal_rects: Vec<ScreenRect>,
    /// Whether this is a cutaway view: the building has no exterior, so all its rooms are shown from outside.
    pub is_cutaway: bool,
}

/// Returns whether the building has an exterior group that can be drawn.
pub fn has_exterior(building: &Building) -> bool {
    let is_drawable_exterior =
        |group| building.is_exterior(group) && building.is_drawable(group) && building.header(group).is_some();
    building.group_indices().any(is_drawable_exterior)
}

fn is_culling_on(building: &Building) -> bool {
    building.is_on(&PORTAL_CULLING) && building.settings.portals
}

/// Returns whether portal culling applies to a camera that is outside.
pub fn culls_from_outside(building: &Building) -> bool {
    is_culling_on(building)
        && building.settings.groups.is_none()
        && (has_exterior(building) || !building.is_on(&CUTAWAY))
}

/// Finds the groups that a camera may see.
///
/// The floor below `eye` decides which group the camera is in. If `eye` is `None`, the camera counts as outside.
/// Without `may_cull`, every group is visible.
pub fn visible_set(building: &Building, frustum: &Frustum, eye: Option<Vec3>, may_cull: bool) -> VisibleSet {
    let start_groups = eye.map_or(Vec::new(), |eye| groups_at(building, eye));
    let camera_group = start_groups.first().copied();
    let all_groups =
        || VisibleSet { groups: building.group_indices().collect(), camera_group, ..VisibleSet::default() };
    let is_indoors = camera_group.is_some();
    // An orthographic camera has no single eye point, so portal culling cannot start from one room.
    if !is_culling_on(building) || (is_indoors && frustum.is_parallel()) {
        return all_groups();
    }
    if !is_indoors && !culls_from_outside(building) {
        return VisibleSet { is_cutaway: building.settings.groups.is_none(), ..all_groups() };
    }
    if !may_cull {
        return all_groups();
    }
    let mut traversal = Traversal {
        building,
        frustum,
        visible: VisibleSet { camera_group, ..VisibleSet::default() },
        exterior_rect: (!is_indoors).then_some(ScreenRect::FULL),
        portals_tried: 0,
    };
    match traversal.run(&start_groups) {
        Ok(()) => traversal.visible,
        // The traversal exceeded a limit, so nothing is culled.
        Err(_) => all_groups(),
    }
}

/// The state of one traversal of the portal graph.
struct Traversal<'a> {
    building: &'a Building,
    frustum: &'a Frustum,
    visible: VisibleSet,
    /// The part of the screen in which the outside can be seen.
    exterior_rect: Option<ScreenRect>,
    portals_tried: usize,
}

impl Traversal<'_> {
    /// Traverses from the camera's groups, and then from the exterior ones. Fails if it exceeds a limit.
    fn run(&mut self, start_groups: &[usize]) -> Result<()> {
        for &group in start_groups {
            self.visit(group, None, ScreenRect::FULL, 0)?;
        }
        let exterior_rect = self.exterior_rect;
        for group in self.building.group_indices() {
            if self.is_always_drawn(group) {
                if self.is_in_frustum(group, ScreenRect::FULL) {
                    self.visible.groups.insert(group);
                }
            } else if let Some(rect) = exterior_rect
                && self.building.is_exterior(group)
                && self.is_in_frustum(group, rect)
            {
                self.visit(group, None, rect, 0)?;
            }
        }
        Ok(())
    }

    fn is_always_drawn(&self, group: usize) -> bool {
        self.building.has_any_flag(group, GroupFlags::ALWAYS_DRAW) && self.building.is_on(&ALWAYS_DRAW)
    }

    /// Returns whether a group's bounding box intersects the frustum through a rectangle of the screen.
    ///
    /// Some tools write different boxes in the root and in the group, so the union of both is tried too.
    fn is_in_frustum(&self, group: usize, rect: ScreenRect) -> bool {
        let root_bounds = self.building.root.groups[group].bounds;
        self.frustum.intersects_bounds(root_bounds, rect)
            || self
                .building
                .header(group)
                .is_some_and(|header| self.frustum.intersects_bounds(header.bounds.union(root_bounds), rect))
    }

    /// Marks a group as visible, and follows its portals. A room that is seen through two doors is visited twice.
    fn visit(&mut self, group: usize, came_from: Option<usize>, rect: ScreenRect, depth: usize) -> Result<()> {
        let building = self.building;
        limits::PORTAL_DEPTH.check(depth)?;
        let Some(header) = building.header(group) else { return Ok(()) };
        self.visible.groups.insert(group);
        for portal_ref in building.root.portal_refs(header) {
            self.portals_tried = limits::PORTAL_STEPS.check(self.portals_tried + 1)?;
            let neighbour = portal_ref.neighbour;
            let portal = &building.root.portals[portal_ref.portal];
            let faces_eye = portal.plane.dot(self.frustum.eye) * portal_ref.side >= 0.0;
            if Some(neighbour) == came_from || !faces_eye {
                continue;
            }
            let Some(portal_rect) = self.portal_rect(portal) else { continue };
            let Some(narrowed) = portal_rect.intersection(rect) else { continue };
            self.visible.portal_rects.push(narrowed);
            if building.is_exterior(neighbour) || self.is_always_drawn(neighbour) {
                self.exterior_rect = Some(self.exterior_rect.map_or(portal_rect, |so_far| so_far.union(portal_rect)));
            } else {
                self.visit(neighbour, Some(group), narrowed, depth + 1)?;
            }
        }
        Ok(())
    }

    /// Returns the part of the screen that a portal covers. That is all of it if the eye stands in the portal.
    fn portal_rect(&self, portal: &Portal) -> Option<ScreenRect> {
        const PLANE_TOLERANCE: f32 = 0.01;
        let eye = self.frustum.eye.truncate();
        let is_in_portal = !self.frustum.is_parallel()
            && portal.plane_distance(eye).abs() < PLANE_TOLERANCE
            && portal.contains_projection(eye);
        if is_in_portal { Some(ScreenRect::FULL) } else { self.frustum.projected_bounds(&portal.vertices) }
    }
}
