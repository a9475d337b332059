//! Runs a route's `Track` commands in order, to find the state of every block.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::block::{Block, Rail, TrackCommand};
use super::commands::Command;
use super::rw::Dialect;
use super::structures::Structures;
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::openbve::loader::ObjectLoader;
use crate::formats::openbve::rules::RW_HEIGHT;
use crate::scene::{Result, limits};

/// The track continues this far beyond the last command.
const RUN_OUT_METRES: f64 = 600.0;
/// A curve in the last block that is tighter than this is made straight.
const MIN_RUN_OUT_RADIUS: f64 = 300.0;
const RW_EXTRA_HEIGHT: f64 = 0.3;

/// The blocks of a route.
pub struct Blocks {
    /// Every block from position 0, including those before the first command. Each has a height.
    pub all: Vec<Block>,
    /// The index of the block that holds the first command.
    pub first_used_index: usize,
    /// The track position of the last command.
    pub last_position: f64,
    /// The track positions of the stops.
    pub stops: Vec<f64>,
}

/// Builds the blocks from commands that are sorted by track position.
pub fn build(commands: &[Command<'_>], structures: &Structures, loader: &mut ObjectLoader) -> Result<Blocks> {
    let track_commands = || {
        commands.iter().filter_map(|command| {
            let name = command.name.strip_prefix("track.")?;
            let block_index = structures.block_at(command.position);
            let metres_into_block = command.position - structures.block_start(command.position);
            Some(TrackCommand { name, command, block_index, metres_into_block, dialect: structures.dialect })
        })
    };

    let mut blocks = Blocks::new(track_commands().next().map_or(0, |first| first.block_index));
    let mut warnings_by_file = BTreeMap::new();
    let mut exists_cache = BTreeMap::new();
    let mut rail_states_copied = 0;
    for track_command in track_commands() {
        let command = track_command.command;
        blocks.last_position = command.position;
        if matches!(track_command.name, "stop" | "stoppos") {
            blocks.stops.push(command.position);
        }

        let block = blocks.extend_to(track_command.block_index).map_err(|error| command.locate(error))?;
        let rails_before = Rc::as_ptr(&block.rails);
        let exists =
            |kind, index| *exists_cache.entry((kind, index)).or_insert_with(|| structures.exists(loader, kind, index));
        if let Err(cause) = block.apply(&track_command, exists) {
            let (_, warnings) = warnings_by_file
                .entry(command.source.file.asset.path())
                .or_insert_with(|| (command.source, ParseWarnings::default()));
            warnings.add(cause, command.line);
        }

        // The first change to a rail in each block copies all of them.
        if Rc::as_ptr(&block.rails) != rails_before {
            rail_states_copied += block.rails.len();
        }
        limits::RAIL_STATES.check(rail_states_copied).map_err(|error| command.locate(error))?;
        limits::RAILS.check(block.rails.len()).map_err(|error| command.locate(error))?;
    }
    for (source, warnings) in warnings_by_file.values() {
        source.report(&loader.context, warnings);
    }

    if let Some(last) = blocks.all.last_mut()
        && last.radius.abs() < MIN_RUN_OUT_RADIUS
    {
        last.radius = 0.0;
    }
    blocks.extend_to(structures.block_at(blocks.last_position + RUN_OUT_METRES) + 1)?;
    blocks.interpolate_heights();
    if structures.dialect == Dialect::Rw && loader.context.rules.is_on(&RW_HEIGHT) {
        for height in blocks.all.iter_mut().filter_map(|block| block.height.as_mut()) {
            *height += RW_EXTRA_HEIGHT;
        }
    }
    Ok(blocks)
}

impl Blocks {
    fn new(first_used_index: usize) -> Self {
        let rails = Rc::new(BTreeMap::from([(0, Rail { is_active: true, ..Rail::default() })]));
        let first_block = Block { rails, height: Some(0.0), ..Block::default() };
        Self { all: vec![first_block], first_used_index, last_position: 0.0, stops: Vec::new() }
    }

    /// Returns the block with this index, adding blocks up to it if there are too few.
    fn extend_to(&mut self, index: usize) -> Result<&mut Block> {
        let count = limits::ROUTE_BLOCKS.check(index.saturating_add(1))?;
        if count > self.all.len() {
            let successor = self.all[self.all.len() - 1].successor();
            self.all.resize(count, successor);
        }
        Ok(&mut self.all[index])
    }

    /// Gives every block a height: linear between `Track.Height` commands, and constant after the last.
    fn interpolate_heights(&mut self) {
        let given: Vec<(usize, f64)> =
            self.all.iter().enumerate().filter_map(|(index, block)| Some((index, block.height?))).collect();
        for (position, &(start, start_height)) in given.iter().enumerate() {
            let (end, end_height) = given.get(position + 1).copied().unwrap_or((self.all.len(), start_height));
            for (step, block) in self.all[start..end].iter_mut().enumerate() {
                block.height = Some(start_height + (end_height - start_height) * step as f64 / (end - start) as f64);
            }
        }
    }
}
