//! A building as a model.

use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use glam::Vec3;

use super::building::Building;
use super::doodads::{Furniture, chosen_sets};
use super::root::{Root, group_flag};
use super::{chunks, describe, draw, light, viewpoint, walk};
use crate::formats::LoadContext;
use crate::formats::wow::AXES;
use crate::scene::{
    Axes, Bounds, Camera, Description, DrawList, DrawOptions, Error, Light, Model, Pose, PoseRequest, Poses, Result,
    View, Viewpoint, WarningKind,
};

struct Furnished {
    building: Building,
    sets: Vec<Range<usize>>,
}

pub fn load(file: &[u8], context: &mut LoadContext) -> Result<Box<dyn Model>> {
    if chunks::second_tag(file) == Some(*b"MOGP") {
        return Err(not_a_root(context.assets.model()));
    }
    let building = Building::new(Root::parse(file, &context.warnings)?, context)?;
    let count = building.root.groups.len();
    if let Some(group) =
        building.selection.as_ref().and_then(|selection| selection.highest()).filter(|&group| group >= count)
    {
        context.warnings.add(
            WarningKind::Fallback,
            format!("wow.groups names group {group}, but the building has {count}, counted from 0"),
        );
    }
    Ok(Box::new(Furnished { sets: chosen_sets(&building), building }))
}

/// A group of `Name.wmo` is `Name_012.wmo` or `Name_012_lod1.wmo`.
fn not_a_root(path: &Path) -> Error {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let without_level = stem.rsplit_once("_lod").map_or(&*stem, |(before, _)| before);
    let root = without_level.rsplit_once('_').filter(|(_, number)| number.parse::<u16>().is_ok());
    Error::malformed(match root {
        Some((root, number)) => {
            let root = path.with_file_name(format!("{root}.wmo"));
            let number = number.parse::<u16>().unwrap_or(0);
            format!(
                "this is one group of a building: use its root, {}, and for this group alone --set wow.groups={number}",
                root.display()
            )
        }
        None => "this is one group of a building: use its root file".to_owned(),
    })
}

impl Model for Furnished {
    fn axes(&self) -> Axes {
        AXES
    }

    fn light(&self) -> Option<Light> {
        Some(light::sun())
    }

    fn describe(&self) -> Description {
        describe::describe(&self.building, &Furniture::new(&self.building, &self.sets, 0.0))
    }

    fn poses(&self, request: PoseRequest) -> Poses<'_> {
        let building = &self.building;
        let pose = move |seconds| Moment {
            building,
            furniture: Furniture::new(building, &self.sets, seconds),
            seconds,
            subject: OnceLock::new(),
        };
        Box::new(request.times.into_iter().map(move |seconds| Ok(Box::new(pose(seconds)) as Box<dyn Pose>)))
    }
}

struct Moment<'b> {
    building: &'b Building,
    furniture: Furniture<'b>,
    seconds: f64,
    subject: OnceLock<Vec<Vec3>>,
}

impl Moment<'_> {
    /// What is seen from outside, with its doodads. Rooms show only through its doors.
    fn shell(&self) -> Vec<Vec3> {
        let building = self.building;
        let only_outside = walk::culls_from_outside(self.building) && walk::has_shell(self.building);
        let is_outside = |group: usize| building.is(group, group_flag::EXTERIOR | group_flag::ALWAYS_DRAW);
        let groups =
            || building.all_groups().filter(|&group| (!only_outside || is_outside(group)) && building.shows(group));
        let mut points: Vec<Vec3> =
            groups().filter_map(|group| building.group(group)).flat_map(|group| group.drawn_points()).collect();
        for doodad in self.furniture.of(groups()).into_keys().map(|doodad| &building.root.doodads[doodad]) {
            let corners =
                self.furniture.posed(doodad).and_then(|posed| posed.body).into_iter().flat_map(Bounds::corners);
            points.extend(corners.map(|corner| doodad.world_from_model.transform_point3(corner)));
        }
        points
    }
}

impl Pose for Moment<'_> {
    fn bounds(&self) -> Option<Bounds> {
        let building = self.building;
        let groups =
            building.all_groups().filter(|&group| building.shows(group)).filter_map(|group| building.group(group));
        Bounds::around(groups.flat_map(|group| group.drawn_points()))
    }

    fn framing_points(&self) -> &[Vec3] {
        self.subject.get_or_init(|| self.shell())
    }

    fn camera(&self, viewpoint: Viewpoint) -> Result<Option<Camera>> {
        let Viewpoint::Room(group) = viewpoint else { return Ok(None) };
        viewpoint::camera(self.building, group).map(Some)
    }

    fn draw(&self, view: &View, look: &DrawOptions) -> Result<DrawList> {
        draw::draw(self.building, &self.furniture, self.seconds as f32, view, look)
    }
}
