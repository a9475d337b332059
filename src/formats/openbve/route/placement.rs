//! Places the objects of each block in the world. Objects are never bent to follow a curve.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::block::{Block, BlockObject, FormSide, Rail};
use super::blocks::Blocks;
use super::structures::{RepeatingKind, StructureId, Structures};
use super::track::{Track, TrackSegment, orientation};
use crate::formats::openbve::loader::ObjectLoader;
use crate::formats::openbve::part::ObjectPart;
use crate::formats::openbve::world::PartInstance;
use crate::scene::{Result, limits};

/// The distance between neighbouring tracks that poles are built for, in metres.
const TRACK_SPACING: f64 = 3.8;
/// The cost of looking up one structure, for [`limits::LOAD_WORK`].
const WORK_PER_PLACEMENT: usize = 64;

/// Places the objects of the blocks for which `is_near(track position, start point)` holds. No others are read.
pub fn place_objects(
    loader: &mut ObjectLoader,
    structures: &Structures,
    blocks: &Blocks,
    track: &Track,
    is_near: impl Fn(f64, DVec3) -> bool,
) -> Result<Vec<PartInstance>> {
    let mut placer = Placer { loader, structures, loaded: BTreeMap::new(), instances: Vec::new() };
    for (segment_index, segment) in track.segments.iter().enumerate() {
        let index = blocks.first_used_index + segment_index;
        let position = index as f64 * structures.block_length;
        if is_near(position, segment.start) {
            let next = blocks.all.get(index + 1).zip(track.segments.get(segment_index + 1));
            placer.place_block(&BlockGeometry { index, position, block: &blocks.all[index], segment, next })?;
        }
    }
    Ok(placer.instances)
}

/// A block with what is needed to position its rails.
struct BlockGeometry<'a> {
    index: usize,
    /// The track position of the block's start.
    position: f64,
    block: &'a Block,
    segment: &'a TrackSegment,
    /// The following block and its track segment, or `None` at the end of the route.
    next: Option<(&'a Block, &'a TrackSegment)>,
}

/// A rail that exists in a block.
struct ActiveRail<'a> {
    rail: &'a Rail,
    world_from_rail: DAffine3,
}

impl BlockGeometry<'_> {
    fn world_from_ground(&self) -> DAffine3 {
        let origin = self.segment.start - DVec3::Y * self.block.height.unwrap_or(0.0);
        DAffine3::from_mat3_translation(orientation(self.segment.object_yaw, 0.0, 0.0), origin)
    }

    fn active_rail(&self, index: i64) -> Option<ActiveRail<'_>> {
        let rail = self.block.rails.get(&index).filter(|rail| rail.is_active)?;
        let origin = offset_from_track(self.segment, rail.offset);
        // Rail 0 follows the gradient. Any other is aimed at its position in the next block.
        let aimed = if index == 0 { None } else { self.aim_at_next_block(index, origin) };
        let axes =
            aimed.unwrap_or_else(|| orientation(self.segment.object_yaw, libm::atan(self.segment.gradient), 0.0));
        Some(ActiveRail { rail, world_from_rail: DAffine3::from_mat3_translation(axes, origin) })
    }

    fn aim_at_next_block(&self, rail_index: i64, origin: DVec3) -> Option<DMat3> {
        let (block, segment) = self.next?;
        let offset = match block.rail_ends.get(&rail_index) {
            Some(&end) => end,
            None => block.rails.get(&rail_index)?.offset,
        };
        let forward = (offset_from_track(segment, offset) - origin).try_normalize()?;
        let right = DVec3::new(forward.z, 0.0, -forward.x).try_normalize()?;
        Some(DMat3::from_cols(right, forward.cross(right), forward))
    }
}

/// Returns the point at a horizontal and vertical offset from the start of a segment.
fn offset_from_track(segment: &TrackSegment, offset: DVec2) -> DVec3 {
    segment.start + orientation(segment.object_yaw, 0.0, 0.0) * offset.extend(0.0)
}

/// A request to put one structure in the world.
struct Placement {
    structure: StructureId,
    world_from_object: DAffine3,
    track_position: f64,
    is_mirrored: bool,
}

impl Placement {
    /// Returns an unmirrored placement at the start of a block.
    fn new(block: &BlockGeometry<'_>, structure: StructureId, world_from_object: DAffine3) -> Self {
        Self { structure, world_from_object, track_position: block.position, is_mirrored: false }
    }
}

/// Loads each structure once, and collects its instances.
struct Placer<'a> {
    loader: &'a mut ObjectLoader,
    structures: &'a Structures,
    /// The parts of each structure that has been used, by its id and whether it is mirrored.
    loaded: BTreeMap<(StructureId, bool), Vec<ObjectPart>>,
    instances: Vec<PartInstance>,
}

impl Placer<'_> {
    /// Adds an instance of each part of a structure. One that has no file adds nothing.
    fn place(&mut self, placement: Placement) -> Result<()> {
        let Placement { structure, world_from_object, track_position, is_mirrored } = placement;
        let parts = match self.loaded.entry((structure, is_mirrored)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let (structure, _) = entry.key();
                self.loader.is_mirroring = is_mirrored;
                let parts = match self.structures.find_file(self.loader, structure) {
                    Some(file) => self.loader.load_object(&file)?,
                    None => Vec::new(),
                };
                entry.insert(parts)
            }
        };
        let cost: usize = parts.iter().map(ObjectPart::load_cost).sum();
        self.loader.context.assets.charge(limits::LOAD_WORK, WORK_PER_PLACEMENT + cost)?;
        let instance = |part: &ObjectPart| PartInstance { part: part.clone(), world_from_object, track_position };
        self.instances.extend(parts.iter().map(instance));
        limits::DRAWS.check(self.instances.len())?;
        Ok(())
    }

    fn place_block(&mut self, geometry: &BlockGeometry<'_>) -> Result<()> {
        let block = geometry.block;
        let world_from_ground = geometry.world_from_ground();
        let ground = self.structures.in_cycle(RepeatingKind::Ground, block.ground, geometry.index);
        self.place(Placement::new(geometry, ground, world_from_ground))?;
        for rail in block.rails.keys().filter_map(|&index| geometry.active_rail(index)) {
            self.place_rail(geometry, &rail)?;
        }

        for object in &block.objects {
            match *object {
                BlockObject::Free { ref structure, rail, offset, rotation } => {
                    let world_from_base = match geometry.active_rail(rail) {
                        Some(active) => active.world_from_rail,
                        None if rail < 0 => world_from_ground,
                        None => continue,
                    };
                    self.place(Placement {
                        structure: structure.clone(),
                        world_from_object: world_from_base * DAffine3::from_mat3_translation(rotation, offset),
                        track_position: geometry.position + offset.z,
                        is_mirrored: false,
                    })?;
                }
                BlockObject::Form { rail, side, roof_index, form_index } => {
                    for FormPiece { suffix, world_from_rail } in form_pieces(geometry, rail, side) {
                        let form = StructureId::new(format!("form{suffix}"), &[form_index]);
                        self.place(Placement::new(geometry, form, world_from_rail))?;
                        if roof_index > 0 {
                            let roof = StructureId::new(format!("roof{suffix}"), &[roof_index]);
                            self.place(Placement::new(geometry, roof, world_from_rail))?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Places a rail with its walls, dikes and pole.
    fn place_rail(&mut self, geometry: &BlockGeometry<'_>, active: &ActiveRail<'_>) -> Result<()> {
        let &ActiveRail { rail, world_from_rail } = active;
        let on_rail = |structure| Placement::new(geometry, structure, world_from_rail);
        let cycle_step = geometry.index - rail.rail_type_start_block;
        self.place(on_rail(self.structures.in_cycle(RepeatingKind::Rail, rail.rail_type, cycle_step)))?;

        for (side_structure, left_kind, right_kind) in [(rail.wall, "walll", "wallr"), (rail.dike, "dikel", "diker")] {
            let Some(side_structure) = side_structure else { continue };
            if side_structure.direction <= 0 {
                self.place(on_rail(StructureId::new(left_kind, &[side_structure.index])))?;
            }
            if side_structure.direction >= 0 {
                self.place(on_rail(StructureId::new(right_kind, &[side_structure.index])))?;
            }
        }

        let pole = rail.pole;
        let intervals = geometry.position / pole.interval.unwrap_or(2.0 * self.structures.block_length);
        if rail.has_poles && (intervals - intervals.round()).abs() < 0.01 {
            let spans_one_rail = pole.additional_rails == 0;
            let sideways = if spans_one_rail { 0.0 } else { -TRACK_SPACING * pole.location };
            self.place(Placement {
                structure: StructureId::new("pole", &[pole.additional_rails, pole.index]),
                world_from_object: world_from_rail * DAffine3::from_translation(DVec3::X * sideways),
                track_position: geometry.position,
                is_mirrored: spans_one_rail && pole.location > 0.0,
            })?;
        }
        Ok(())
    }
}

/// One piece of a platform, which OpenBVE calls a form.
struct FormPiece {
    /// The end of the structure's name in lower case, such as `cl` for `FormCL` and `RoofCL`.
    suffix: &'static str,
    world_from_rail: DAffine3,
}

/// Returns the pieces of the platform beside a rail.
fn form_pieces(geometry: &BlockGeometry<'_>, rail_index: i64, side: FormSide) -> Vec<FormPiece> {
    let Some(ActiveRail { rail, world_from_rail }) = geometry.active_rail(rail_index) else { return Vec::new() };
    let piece = |suffix, world_from_rail| FormPiece { suffix, world_from_rail };
    match side {
        FormSide::Left => vec![piece("l", world_from_rail), piece("cl", world_from_rail)],
        FormSide::Right => vec![piece("r", world_from_rail), piece("cr", world_from_rail)],
        // The centre pieces are left out. OpenBVE stretches them between the rails, by a rule that is not known.
        FormSide::TowardsRail(other_index) => match geometry.active_rail(other_index) {
            Some(other) if other.rail.offset.x > rail.offset.x => {
                vec![piece("r", world_from_rail), piece("l", other.world_from_rail)]
            }
            Some(other) if other_index != rail_index => {
                vec![piece("l", world_from_rail), piece("r", other.world_from_rail)]
            }
            _ => vec![piece("l", world_from_rail)],
        },
    }
}
