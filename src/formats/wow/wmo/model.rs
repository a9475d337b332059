//! A building as a [`Model`].

use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use glam::Vec3;

use super::building::Building;
use super::doodads::{Doodads, shown_sets};
use super::group::{Group, GroupFlags};
use super::root::Root;
use super::settings::GroupSelection;
use super::{chunks, describe, draw, lighting, room_camera, visibility};
use crate::common::lazy::get_or_compute;
use crate::formats::LoadContext;
use crate::formats::wow::AXES;
use crate::scene::{
    Axes, Bounds, Camera, Description, DrawList, DrawOptions, Error, Light, Model, Pose, PoseRequest, Poses, Result,
    View, Viewpoint, WarningKind,
};

struct WmoModel {
    building: Building,
    /// The ranges of the root's doodads that are shown.
    doodad_sets: Vec<Range<usize>>,
}

pub fn load(file: &[u8], context: &mut LoadContext) -> Result<Box<dyn Model>> {
    if chunks::second_tag(file) == Some(*b"MOGP") {
        return Err(group_file_error(context.assets.model()));
    }
    let building = Building::new(Root::parse(file, &context.warnings)?, context)?;
    let count = building.root.groups.len();
    if let Some(group) = building.settings.groups.as_ref().and_then(GroupSelection::max_start)
        && group >= count
    {
        let message = format!("wow.groups names group {group}, but the building has {count}, counted from 0");
        context.warnings.add(WarningKind::Fallback, message);
    }
    Ok(Box::new(WmoModel { doodad_sets: shown_sets(&building), building }))
}

/// Returns the error for a group file that was given instead of its root.
///
/// The groups of `Name.wmo` are named like `Name_012.wmo` or `Name_012_lod1.wmo`.
fn group_file_error(path: &Path) -> Error {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let without_lod = stem.rsplit_once("_lod").map_or(&*stem, |(before, _)| before);
    let advice = if let Some((root_stem, number)) = without_lod.rsplit_once('_')
        && let Ok(number) = number.parse::<u16>()
    {
        let root = path.with_file_name(format!("{root_stem}.wmo"));
        format!("use its root, {}, and for this group alone --set wow.groups={number}", root.display())
    } else {
        "use its root file".to_owned()
    };
    Error::unsupported(format!("this is one group of a building: {advice}"))
}

impl Model for WmoModel {
    fn axes(&self) -> Axes {
        AXES
    }

    fn light(&self) -> Option<Light> {
        Some(lighting::sun())
    }

    fn describe(&self) -> Description {
        describe::describe(&self.building, &Doodads::new(&self.building, &self.doodad_sets, 0.0))
    }

    fn poses(&self, request: PoseRequest) -> Poses<'_> {
        let building = &self.building;
        let pose = move |seconds| WmoPose {
            building,
            doodads: Doodads::new(building, &self.doodad_sets, seconds),
            seconds,
            framing_points: OnceLock::new(),
        };
        Box::new(request.times.into_iter().map(move |seconds| Ok(Box::new(pose(seconds)) as Box<dyn Pose>)))
    }
}

/// A building at one time, which animates its doodads, liquids and scrolling textures.
struct WmoPose<'b> {
    building: &'b Building,
    doodads: Doodads<'b>,
    seconds: f64,
    framing_points: OnceLock<Vec<Vec3>>,
}

impl WmoPose<'_> {
    /// Returns the vertices of the groups that are seen from outside, and the corners of their doodads' boxes.
    ///
    /// If the building has an exterior, its rooms are left out, because they show only through its doors.
    fn outside_points(&self) -> Vec<Vec3> {
        let building = self.building;
        let hides_rooms = visibility::culls_from_outside(building) && visibility::has_exterior(building);
        let is_outside = |group| building.has_any_flag(group, GroupFlags::EXTERIOR | GroupFlags::ALWAYS_DRAW);
        let is_framed = |&group: &usize| (!hides_rooms || is_outside(group)) && building.is_drawable(group);
        let groups: Vec<usize> = building.group_indices().filter(is_framed).collect();

        let loaded = groups.iter().filter_map(|&group| building.group(group));
        let mut points: Vec<Vec3> = loaded.flat_map(Group::drawn_points).collect();
        let shown = self.doodads.in_groups(groups);
        self.doodads.prepare(shown.keys().copied());
        for index in shown.into_keys() {
            let doodad = &building.root.doodads[index];
            if let Some(bounds) = self.doodads.posed(doodad).and_then(|posed| posed.surface_bounds) {
                points.extend(bounds.corners().map(|corner| doodad.world_from_model.transform_point3(corner)));
            }
        }
        points
    }
}

impl Pose for WmoPose<'_> {
    fn bounds(&self) -> Option<Bounds> {
        let building = self.building;
        let drawable = building.group_indices().filter(|&group| building.is_drawable(group));
        Bounds::around(drawable.filter_map(|group| building.group(group)).flat_map(Group::drawn_points))
    }

    fn framing_points(&self) -> &[Vec3] {
        get_or_compute::<Vec<_>>(&self.framing_points, || self.outside_points())
    }

    fn camera(&self, viewpoint: Viewpoint) -> Result<Option<Camera>> {
        let Viewpoint::Room(group) = viewpoint else { return Ok(None) };
        room_camera::camera(self.building, group).map(Some)
    }

    fn draw(&self, view: &View, options: &DrawOptions) -> Result<DrawList> {
        draw::draw_list(self.building, &self.doodads, self.seconds as f32, view, options)
    }
}
