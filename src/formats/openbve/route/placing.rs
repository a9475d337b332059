//! Puts objects on the blocks. None is ever bent.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::blocks::{Block, Blocks, Fixture, FormSide, Rail};
use super::structures::Structures;
use super::track::{Station, Track, frame};
use crate::formats::openbve::library::Library;
use crate::formats::openbve::part::Part;
use crate::formats::openbve::world::Instance;
use crate::scene::{Result, limits};

struct Placer<'a> {
    library: &'a mut Library,
    structures: &'a Structures,
    /// By kind, indices, and whether it is mirrored.
    loaded: BTreeMap<(String, Vec<i64>, bool), Vec<Part>>,
    instances: Vec<Instance>,
    /// Of the block that is being placed.
    position: f64,
}

/// Only for the blocks whose track position and start are near. Nothing else is read.
pub fn place(
    library: &mut Library,
    structures: &Structures,
    blocks: &Blocks,
    track: &Track,
    is_near: impl Fn(f64, DVec3) -> bool,
) -> Result<Vec<Instance>> {
    let mut placer = Placer { library, structures, loaded: BTreeMap::new(), instances: Vec::new(), position: 0.0 };
    let stations = || blocks.all[blocks.first..].iter().zip(&track.stations);
    for ((number, (block, station)), next) in
        (blocks.first..).zip(stations()).zip(stations().skip(1).map(Some).chain([None]))
    {
        placer.position = number as f64 * structures.block_length;
        if is_near(placer.position, station.point) {
            placer.block(number, block, station, next)?;
        }
    }
    Ok(placer.instances)
}

fn beside(station: &Station, offset: DVec2) -> DVec3 {
    station.point + frame([station.heading, 0.0, 0.0]) * offset.extend(0.0)
}

/// Rail 0 follows its gradient, and any other is aimed at where it is in the next block.
fn rail_frame(number: i64, rail: &Rail, station: &Station, next: Option<(&Block, &Station)>) -> DAffine3 {
    let origin = beside(station, rail.offset);
    let aim = next.filter(|_| number != 0).and_then(|(block, station)| {
        let offset = block.ends.get(&number).or(block.rails.get(&number).map(|rail| &rail.offset))?;
        let z = (beside(station, *offset) - origin).try_normalize()?;
        let x = DVec3::new(z.z, 0.0, -z.x).try_normalize()?;
        Some(DMat3::from_cols(x, z.cross(x), z))
    });
    DAffine3::from_mat3_translation(
        aim.unwrap_or_else(|| frame([station.heading, libm::atan(station.gradient), 0.0])),
        origin,
    )
}

fn in_cycle(cycles: &BTreeMap<i64, Vec<i64>>, kind: i64, step: usize) -> i64 {
    cycles.get(&kind).and_then(|cycle| cycle.get(step % cycle.len().max(1))).copied().unwrap_or(kind)
}

impl Placer<'_> {
    fn put(&mut self, kind: &str, indices: &[i64], world_from_object: DAffine3) -> Result<()> {
        self.put_at(kind, indices, world_from_object, 0.0, false)
    }

    /// A number that stands for no file places nothing.
    fn put_at(
        &mut self,
        kind: &str,
        indices: &[i64],
        world_from_object: DAffine3,
        along: f64,
        is_mirrored: bool,
    ) -> Result<()> {
        let key = (kind.to_owned(), indices.to_vec(), is_mirrored);
        if !self.loaded.contains_key(&key) {
            let file = self.structures.file(self.library, kind, indices);
            self.library.mirrors = is_mirrored;
            let parts = file.map(|file| self.library.object(&file)).transpose()?;
            self.loaded.insert(key.clone(), parts.unwrap_or_default());
        }
        const SEARCH: usize = 64;
        let weight = self.loaded.get(&key).into_iter().flatten().map(Part::weight).sum::<usize>();
        self.library.context.assets.charge(limits::LOAD_WORK, SEARCH + weight)?;
        let instance =
            |part: &Part| Instance { part: part.clone(), world_from_object, track_position: self.position + along };
        self.instances.extend(self.loaded.get(&key).into_iter().flatten().map(instance));
        limits::DRAWS.check(self.instances.len()).map(drop)
    }

    fn block(
        &mut self,
        number: usize,
        block: &Block,
        station: &Station,
        next: Option<(&Block, &Station)>,
    ) -> Result<()> {
        let ground = DAffine3::from_mat3_translation(
            frame([station.heading, 0.0, 0.0]),
            station.point - DVec3::Y * block.height.unwrap_or(0.0),
        );
        self.put("ground", &[in_cycle(&self.structures.ground_cycles, block.ground, number)], ground)?;
        let running = |index: i64| {
            block
                .rails
                .get(&index)
                .filter(|rail| rail.is_running)
                .map(|rail| (rail, rail_frame(index, rail, station, next)))
        };
        for (rail, axes) in block.rails.keys().filter_map(|&index| running(index)) {
            self.rail(number, rail, axes)?;
        }
        for fixture in &block.fixtures {
            match *fixture {
                Fixture::Free { list, kind, rail, offset, angles } => {
                    if let Some(axes) = if rail < 0 { Some(ground) } else { running(rail).map(|(_, axes)| axes) } {
                        self.put_at(
                            list,
                            &[kind],
                            axes * DAffine3::from_mat3_translation(frame(angles), offset),
                            offset.z,
                            false,
                        )?;
                    }
                }
                Fixture::Form { rail, side, roof, form } => {
                    let Some((own, axes)) = running(rail) else { continue };
                    let pieces = match side {
                        FormSide::Left => vec![("l", axes), ("cl", axes)],
                        FormSide::Right => vec![("r", axes), ("cr", axes)],
                        // The game stretches the middle pieces from one rail to the other, by a rule that is not known.
                        FormSide::Towards(other) => match running(other).filter(|_| other != rail) {
                            Some((other, beyond)) if other.offset.x > own.offset.x => vec![("r", axes), ("l", beyond)],
                            Some((_, beyond)) => vec![("l", axes), ("r", beyond)],
                            None => vec![("l", axes)],
                        },
                    };
                    for (ending, axes) in pieces {
                        self.put(&format!("form{ending}"), &[form], axes)?;
                        (roof > 0).then(|| self.put(&format!("roof{ending}"), &[roof], axes)).transpose()?;
                    }
                }
            }
        }
        Ok(())
    }

    fn rail(&mut self, number: usize, rail: &Rail, axes: DAffine3) -> Result<()> {
        const TRACK_SPACING: f64 = 3.8;
        self.put("rail", &[in_cycle(&self.structures.rail_cycles, rail.kind, number - rail.since)], axes)?;
        for (name, (side, kind)) in
            ["wall", "dike"].into_iter().zip(rail.flanks).filter_map(|(name, flank)| Some((name, flank?)))
        {
            for (ending, _) in [("l", side <= 0), ("r", side >= 0)].into_iter().filter(|&(_, is_there)| is_there) {
                self.put(&format!("{name}{ending}"), &[kind], axes)?;
            }
        }
        let pole = rail.pole;
        let spans = self.position / rail.pole.interval.unwrap_or(2.0 * self.structures.block_length);
        if rail.has_poles && (spans - spans.round()).abs() < 0.01 {
            let sideways = if pole.spanned_rails == 0 { 0.0 } else { -TRACK_SPACING * pole.location };
            let is_mirrored = pole.spanned_rails == 0 && pole.location > 0.0;
            self.put_at(
                "pole",
                &[pole.spanned_rails, pole.kind],
                axes * DAffine3::from_translation(DVec3::X * sideways),
                0.0,
                is_mirrored,
            )?;
        }
        Ok(())
    }
}
