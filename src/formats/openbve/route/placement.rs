//! Places the objects of each block in the world. Objects are never bent to follow a curve.

use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::block::{Block, BlockObject, FormSide, Rail};
use super::blocks::Blocks;
use super::library::{Item, Library, LoadedItem};
use super::stretch::Gap;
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
    let mut placer = Placer { loader, structures, library: Library::new(structures), instances: Vec::new() };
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

    /// Returns the offset at which a rail ends this block, or `None` at the end of the route.
    fn end_offset(&self, rail_index: i64) -> Option<DVec2> {
        let (block, _) = self.next?;
        block.rail_ends.get(&rail_index).copied().or_else(|| Some(block.rails.get(&rail_index)?.offset))
    }

    /// Returns how far to the right of one rail another is, if both are running.
    fn gap(&self, rails: [i64; 2]) -> Option<Gap> {
        let [from, to] = rails.map(|index| self.block.rails.get(&index).filter(|rail| rail.is_active));
        let start = [from?.offset.x, to?.offset.x];
        let end = [0, 1].map(|which| self.end_offset(rails[which]).map_or(start[which], |offset| offset.x));
        Some(Gap::new(start[1] - start[0], end[1] - end[0]))
    }

    fn aim_at_next_block(&self, rail_index: i64, origin: DVec3) -> Option<DMat3> {
        let (_, segment) = self.next?;
        let offset = self.end_offset(rail_index)?;
        let forward = (offset_from_track(segment, offset) - origin).try_normalize()?;
        let right = DVec3::new(forward.z, 0.0, -forward.x).try_normalize()?;
        Some(DMat3::from_cols(right, forward.cross(right), forward))
    }
}

/// Returns the point at a horizontal and vertical offset from the start of a segment.
fn offset_from_track(segment: &TrackSegment, offset: DVec2) -> DVec3 {
    segment.start + orientation(segment.object_yaw, 0.0, 0.0) * offset.extend(0.0)
}

/// Loads each item once, and collects its instances.
struct Placer<'a> {
    loader: &'a mut ObjectLoader,
    structures: &'a Structures,
    library: Library<'a>,
    instances: Vec<PartInstance>,
}

impl Placer<'_> {
    /// Adds an instance of each part of an item.
    fn place(&mut self, item: Item, world_from_object: DAffine3, track_position: f64) -> Result<()> {
        let LoadedItem { parts, rule } = self.library.get(self.loader, item)?;
        let cost: usize = parts.iter().map(ObjectPart::load_cost).sum();
        self.loader.context.assets.charge(limits::LOAD_WORK, WORK_PER_PLACEMENT + cost)?;
        let instance = |part: &ObjectPart| PartInstance {
            track_position,
            rule: *rule,
            ..PartInstance::new(part.clone(), world_from_object)
        };
        self.instances.extend(parts.iter().map(instance));
        limits::DRAWS.check(self.instances.len())?;
        Ok(())
    }

    fn place_block(&mut self, geometry: &BlockGeometry<'_>) -> Result<()> {
        let block = geometry.block;
        let world_from_ground = geometry.world_from_ground();
        let ground = self.structures.in_cycle(RepeatingKind::Ground, block.ground, geometry.index);
        self.place(Item::Declared(ground), world_from_ground, geometry.position)?;
        for rail in block.rails.keys().filter_map(|&index| geometry.active_rail(index)) {
            self.place_rail(geometry, &rail)?;
        }

        for object in &block.objects {
            match *object {
                BlockObject::Free { ref item, rail, offset, rotation } => {
                    let world_from_base = match geometry.active_rail(rail) {
                        Some(active) => active.world_from_rail,
                        None if rail < 0 => world_from_ground,
                        None => continue,
                    };
                    let world_from_object = world_from_base * DAffine3::from_mat3_translation(rotation, offset);
                    self.place(item.clone(), world_from_object, geometry.position + offset.z)?;
                }
                BlockObject::Form { rail, side, roof_index, form_index } => {
                    for piece in form_pieces(geometry, rail, side) {
                        self.place(piece.item("form", form_index), piece.world_from_rail, geometry.position)?;
                        if roof_index > 0 {
                            self.place(piece.item("roof", roof_index), piece.world_from_rail, geometry.position)?;
                        }
                    }
                }
                BlockObject::Crack { rails, index } => self.place_crack(geometry, rails, index)?,
            }
        }
        Ok(())
    }

    /// Fills the gap between two rails.
    fn place_crack(&mut self, geometry: &BlockGeometry<'_>, rails: [i64; 2], index: i64) -> Result<()> {
        if let Some(rail) = geometry.active_rail(rails[0])
            && let Some(gap) = geometry.gap(rails)
            && let Some(side) = gap.side()
        {
            let structure = StructureId::new(format!("crack{side}"), &[index]);
            self.place(Item::Stretched(structure, gap), rail.world_from_rail, geometry.position)?;
        }
        Ok(())
    }

    /// Places a rail with its walls, dikes and pole.
    fn place_rail(&mut self, geometry: &BlockGeometry<'_>, active: &ActiveRail<'_>) -> Result<()> {
        let &ActiveRail { rail, world_from_rail } = active;
        let structures = self.structures;
        let mut on_rail = |structure| self.place(Item::Declared(structure), world_from_rail, geometry.position);
        let cycle_step = geometry.index - rail.rail_type_start_block;
        on_rail(structures.in_cycle(RepeatingKind::Rail, rail.rail_type, cycle_step))?;

        for (side_structure, left_kind, right_kind) in [(rail.wall, "walll", "wallr"), (rail.dike, "dikel", "diker")] {
            let Some(side_structure) = side_structure else { continue };
            if side_structure.direction <= 0 {
                on_rail(StructureId::new(left_kind, &[side_structure.index]))?;
            }
            if side_structure.direction >= 0 {
                on_rail(StructureId::new(right_kind, &[side_structure.index]))?;
            }
        }

        let pole = rail.pole;
        let intervals = geometry.position / pole.interval.unwrap_or(2.0 * self.structures.block_length);
        if rail.has_poles && (intervals - intervals.round()).abs() < 0.01 {
            let spans_one_rail = pole.additional_rails == 0;
            let sideways = if spans_one_rail { 0.0 } else { -TRACK_SPACING * pole.location };
            let structure = StructureId::new("pole", &[pole.additional_rails, pole.index]);
            let item = if spans_one_rail && pole.location > 0.0 {
                Item::Mirrored(structure)
            } else {
                Item::Declared(structure)
            };
            self.place(item, world_from_rail * DAffine3::from_translation(DVec3::X * sideways), geometry.position)?;
        }
        Ok(())
    }
}

/// One piece of a platform, which OpenBVE calls a form.
struct FormPiece {
    /// The end of the structure's name in lower case, such as `cl` for `FormCL` and `RoofCL`.
    suffix: &'static str,
    world_from_rail: DAffine3,
    /// The gap that it is stretched over, if it is the middle between two rails.
    gap: Option<Gap>,
}

impl FormPiece {
    /// Returns the item for this piece of a form or a roof.
    fn item(&self, kind: &str, index: i64) -> Item {
        let structure = StructureId::new(format!("{kind}{}", self.suffix), &[index]);
        match self.gap {
            Some(gap) => Item::Stretched(structure, gap),
            None => Item::Declared(structure),
        }
    }
}

/// Returns the pieces of the platform beside a rail.
fn form_pieces(geometry: &BlockGeometry<'_>, rail_index: i64, side: FormSide) -> Vec<FormPiece> {
    let Some(ActiveRail { world_from_rail, .. }) = geometry.active_rail(rail_index) else { return Vec::new() };
    let piece = |suffix| FormPiece { suffix, world_from_rail, gap: None };
    let other_index = match side {
        FormSide::Left => return vec![piece("l"), piece("cl")],
        FormSide::Right => return vec![piece("r"), piece("cr")],
        FormSide::TowardsRail(index) => index,
    };
    // Rail 0 can never be the second rail.
    let other = geometry.active_rail(other_index).filter(|_| other_index > 0 && other_index != rail_index);
    let (Some(other), Some(gap)) = (other, geometry.gap([rail_index, other_index])) else { return vec![piece("l")] };
    let [near, middle, far] = if gap.side() == Some("r") { ["r", "cr", "l"] } else { ["l", "cl", "r"] };
    let middle = gap.side().map(|_| FormPiece { gap: Some(gap), ..piece(middle) });
    let far = FormPiece { world_from_rail: other.world_from_rail, ..piece(far) };
    [piece(near), far].into_iter().chain(middle).collect()
}
