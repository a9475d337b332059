//! The track commands, as the state of each block.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DVec2, DVec3};

use super::commands::Command;
use super::structures::Structures;
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::openbve::library::Library;
use crate::scene::{Result, limits};

#[derive(Clone, Copy, Debug, Default)]
pub struct Rail {
    pub is_running: bool,
    /// From rail 0.
    pub offset: DVec2,
    pub kind: i64,
    /// The block in which its kind was chosen, from which a cycle counts.
    pub since: usize,
    /// A wall and a dike, each with its side and kind.
    pub flanks: [Option<(i64, i64)>; 2],
    pub has_poles: bool,
    pub pole: Pole,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Pole {
    pub spanned_rails: i64,
    pub location: f64,
    pub interval: Option<f64>,
    pub kind: i64,
}

/// Something that stands in one block only.
#[derive(Clone, Debug)]
pub enum Fixture {
    /// Rail -1 is the ground. The offset's z is from the block's start, and the angles are yaw, pitch and roll in radians.
    Free {
        list: &'static str,
        kind: i64,
        rail: i64,
        offset: DVec3,
        angles: [f64; 3],
    },
    Form {
        rail: i64,
        side: FormSide,
        roof: i64,
        form: i64,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum FormSide {
    Left,
    Right,
    Towards(i64),
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// These last until they are changed.
    pub radius: f64,
    pub gradient: f64,
    pub ground: i64,
    pub rails: Rc<BTreeMap<i64, Rail>>,
    /// These are the block's own.
    pub turn: f64,
    pub height: Option<f64>,
    /// Where a rail of the block before is aimed, if it ends here.
    pub ends: BTreeMap<i64, DVec2>,
    pub fixtures: Vec<Fixture>,
}

#[derive(Default)]
pub struct Blocks {
    /// From block 0, whether or not it is used. Each has its height.
    pub all: Vec<Block>,
    pub first: usize,
    pub last_position: f64,
    pub stops: Vec<f64>,
}

pub fn build(commands: &[Command<'_>], structures: &Structures, library: &mut Library) -> Result<Blocks> {
    const RUN_OUT: f64 = 600.0;
    const TIGHTEST_LAST_CURVE: f64 = 300.0;
    let block_of = |position: f64| (position / structures.block_length + 0.001) as usize;
    let on_track = || commands.iter().filter_map(|command| Some((command.name.strip_prefix("track.")?, command)));
    let first_rail = BTreeMap::from([(0, Rail { is_running: true, ..Rail::default() })]);
    let mut blocks = Blocks {
        all: vec![Block { rails: Rc::new(first_rail), height: Some(0.0), ..Block::default() }],
        first: on_track().next().map_or(0, |(_, command)| block_of(command.position)),
        ..Blocks::default()
    };
    let mut parse_warnings: BTreeMap<_, (_, ParseWarnings)> = BTreeMap::new();
    let mut types = BTreeMap::new();
    let mut rail_states = 0;
    let mut has_type =
        |kind, index| *types.entry((kind, index)).or_insert_with(|| structures.has_type(library, kind, index));
    for (name, command) in on_track() {
        let number = block_of(command.position);
        let in_place = |error: crate::scene::Error| command.source.error(command.line, error.to_string());
        blocks.last_position = command.position;
        blocks.stops.extend(matches!(name, "stop" | "stoppos").then_some(command.position));
        let block = blocks.extend_to(number).map_err(in_place)?;
        let shared = Rc::as_ptr(&block.rails);
        if let Err(cause) = block.apply(
            name,
            command,
            number,
            command.position - number as f64 * structures.block_length,
            &mut has_type,
        ) {
            parse_warnings
                .entry(command.source.file.asset.path())
                .or_insert_with(|| (command.source, ParseWarnings::default()))
                .1
                .add(cause, command.line);
        }
        rail_states += if Rc::as_ptr(&block.rails) == shared { 0 } else { block.rails.len() };
        limits::RAIL_STATES.check(rail_states).map_err(in_place)?;
        limits::RAILS.check(block.rails.len()).map_err(in_place)?;
    }
    parse_warnings.values().for_each(|(source, parse_warnings)| {
        parse_warnings.messages().for_each(|(cause, line)| source.warn(&library.context, line, cause))
    });
    blocks
        .all
        .last_mut()
        .into_iter()
        .filter(|last| last.radius.abs() < TIGHTEST_LAST_CURVE)
        .for_each(|last| last.radius = 0.0);
    blocks.extend_to(block_of(blocks.last_position + RUN_OUT) + 1)?;
    blocks.fill_in_heights();
    Ok(blocks)
}

impl Blocks {
    fn extend_to(&mut self, number: usize) -> Result<&mut Block> {
        limits::ROUTE_BLOCKS.check(number.saturating_add(1))?;
        let last = &self.all[self.all.len() - 1];
        let next = Block {
            radius: last.radius,
            gradient: last.gradient,
            ground: last.ground,
            rails: Rc::clone(&last.rails),
            ..Block::default()
        };
        self.all.resize(self.all.len().max(number + 1), next);
        Ok(&mut self.all[number])
    }

    /// Linear from one command to the next, and level after the last.
    fn fill_in_heights(&mut self) {
        let given: Vec<(usize, f64)> =
            self.all.iter().enumerate().filter_map(|(number, block)| Some((number, block.height?))).collect();
        for (index, &(first, from)) in given.iter().enumerate() {
            let (end, to) = given.get(index + 1).copied().unwrap_or((self.all.len(), from));
            for (step, block) in self.all[first..end].iter_mut().enumerate() {
                block.height = Some(from + (to - from) * step as f64 / (end - first) as f64);
            }
        }
    }
}

impl Block {
    fn rail(&mut self, number: i64) -> Result<&mut Rail, &'static str> {
        if number < 0 {
            Err("a command names a rail below 0, and was passed over")
        } else {
            Ok(Rc::make_mut(&mut self.rails).entry(number).or_default())
        }
    }

    /// Commands that place nothing are passed over. So is a type of rail or ground that has no file, and the old one goes on.
    fn apply(
        &mut self,
        name: &str,
        command: &Command<'_>,
        number: usize,
        along: f64,
        has_type: &mut impl FnMut(&'static str, i64) -> bool,
    ) -> Result<(), &'static str> {
        let whole = |index| command.whole(index).unwrap_or(0);
        let length = |index| command.length(index).unwrap_or(0.0);
        let moved =
            |offset: DVec2| DVec2::new(command.length(1).unwrap_or(offset.x), command.length(2).unwrap_or(offset.y));
        let angles = || [4, 5, 6].map(|index| command.number(index).unwrap_or(0.0).to_radians());
        match name {
            "curve" | "pitch" | "turn" | "height" if !command.text(0).is_empty() && command.number(0).is_none() => {
                return Err("a command's value is no number, and it was passed over");
            }
            "curve" => self.radius = length(0),
            "pitch" => self.gradient = command.number(0).unwrap_or(0.0) / 1000.0,
            "turn" => self.turn = command.number(0).unwrap_or(0.0),
            "height" => self.height = Some(length(0)),
            "ground" if has_type("ground", whole(0)) => self.ground = whole(0),
            "railstart" | "rail" | "railend" if whole(0) == 0 => {
                return Err("rail 0 cannot be started, moved or ended");
            }
            "railstart" | "rail" => {
                let rail = self.rail(whole(0))?;
                rail.is_running = true;
                rail.offset = moved(rail.offset);
                command
                    .whole(3)
                    .into_iter()
                    .filter(|&kind| has_type("rail", kind))
                    .for_each(|kind| (rail.kind, rail.since) = (kind, number));
            }
            "railend" => {
                let rail = self.rail(whole(0))?;
                rail.is_running = false;
                rail.offset = moved(rail.offset);
                let offset = rail.offset;
                self.ends.insert(whole(0), offset);
            }
            "railtype" if has_type("rail", whole(1)) => {
                self.rail(whole(0)).map(|rail| (rail.kind, rail.since) = (whole(1), number))?
            }
            "wall" | "dike" => {
                let side = [("l", -1), ("left", -1), ("r", 1), ("right", 1)]
                    .into_iter()
                    .find(|(word, _)| command.text(1).eq_ignore_ascii_case(word));
                self.rail(whole(0))?.flanks[usize::from(name == "dike")] =
                    Some((side.map_or(whole(1), |(_, side)| side), whole(2)));
            }
            "wallend" | "dikeend" => self.rail(whole(0))?.flanks[usize::from(name == "dikeend")] = None,
            "pole" => {
                let rail = self.rail(whole(0))?;
                let Pole { spanned_rails, location, interval, kind } = rail.pole;
                rail.has_poles = true;
                rail.pole = Pole {
                    spanned_rails: command.whole(1).unwrap_or(spanned_rails),
                    location: command.number(2).unwrap_or(location),
                    interval: command.length(3).or(interval),
                    kind: command.whole(4).unwrap_or(kind),
                };
            }
            "poleend" => self.rail(whole(0))?.has_poles = false,
            "freeobj" if command.arguments.len() >= 2 => {
                let offset = DVec3::new(length(2), length(3), along);
                self.fixtures.push(Fixture::Free {
                    list: "freeobj",
                    kind: whole(1),
                    rail: whole(0),
                    offset,
                    angles: angles(),
                });
            }
            "sigf" => {
                const ON_A_POST: f64 = 4.8;
                let offset = DVec3::new(length(2), if length(3) < 0.0 { ON_A_POST } else { length(3) }, along);
                self.fixtures.push(Fixture::Free { list: "signal", kind: whole(0), rail: 0, offset, angles: angles() });
            }
            "form" => {
                let side = match &*command.text(1).to_ascii_lowercase() {
                    "l" => FormSide::Left,
                    "r" => FormSide::Right,
                    _ => FormSide::Towards(whole(1)),
                };
                self.fixtures.push(Fixture::Form { rail: whole(0), side, roof: whole(2), form: whole(3) });
            }
            _ => {}
        }
        Ok(())
    }
}
