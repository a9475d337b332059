//! One block of a route, and the effect of each `Track` command on it.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DMat3, DVec2, DVec3};

use super::commands::Command;
use super::library::Item;
use super::rw::Dialect;
use super::signs;
use super::structures::{RepeatingKind, StructureId};
use super::track::orientation;

/// A stretch of track of the route's block length.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The radius of the curve, which is positive to the right and 0 on straight track.
    pub radius: f64,
    /// The rise per metre.
    pub gradient: f64,
    /// The index of the ground structure or cycle.
    pub ground: i64,
    /// The rails by their index. They are shared with the previous block until a command changes one.
    pub rails: Rc<BTreeMap<i64, Rail>>,
    /// The tangent of a sudden turn at the start of the block.
    pub turn_tangent: f64,
    /// The height of rail 0 above the ground.
    pub height: Option<f64>,
    /// The offset at which each rail ends here. The rail of the previous block is aimed at it.
    pub rail_ends: BTreeMap<i64, DVec2>,
    pub objects: Vec<BlockObject>,
}

/// The state of one rail in a block.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rail {
    /// Whether the rail has started and not yet ended.
    pub is_active: bool,
    /// The horizontal and vertical offset from rail 0.
    pub offset: DVec2,
    /// The index of the rail structure or cycle.
    pub rail_type: i64,
    /// The block in which the type was set, which is where a cycle starts.
    pub rail_type_start_block: usize,
    pub wall: Option<SideStructure>,
    pub dike: Option<SideStructure>,
    pub has_poles: bool,
    /// The values of the last `Track.Pole`, which are the defaults for the next.
    pub pole: Pole,
}

/// A wall or a dike along a rail.
#[derive(Clone, Copy, Debug)]
pub struct SideStructure {
    /// This is negative for the left side, positive for the right, and 0 for both.
    pub direction: i64,
    pub index: i64,
}

/// The arguments of a `Track.Pole` command.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pole {
    /// The number of other rails that the pole spans.
    pub additional_rails: i64,
    /// The side of a pole for one rail, or the sideways offset in track spacings of a pole for several.
    pub location: f64,
    /// The metres between poles.
    pub interval: Option<f64>,
    pub index: i64,
}

/// An object that belongs to one block only.
#[derive(Clone, Debug)]
pub enum BlockObject {
    /// A free object, a signal or a sign.
    Free {
        item: Item,
        /// The rail that the object stands on. A negative index is the ground.
        rail: i64,
        /// The offset from the rail at the start of the block.
        offset: DVec3,
        rotation: DMat3,
    },
    /// A platform.
    Form { rail: i64, side: FormSide, roof_index: i64, form_index: i64 },
    /// The filling between two rails.
    Crack { rails: [i64; 2], index: i64 },
}

/// Where a platform is, relative to its rail.
#[derive(Clone, Copy, Debug)]
pub enum FormSide {
    Left,
    Right,
    /// Between its rail and the one with this index.
    TowardsRail(i64),
}

/// The reason why a command was ignored.
type CommandResult<T = ()> = Result<T, &'static str>;

/// A `Track` command, and where it falls among the blocks.
pub struct TrackCommand<'a> {
    /// The name without `track.`.
    pub name: &'a str,
    pub command: &'a Command<'a>,
    pub block_index: usize,
    pub metres_into_block: f64,
    pub dialect: Dialect,
}

impl TrackCommand<'_> {
    /// Places an item on a rail. The arguments from index `first` are its x, y, yaw, pitch and roll.
    fn on_rail(&self, item: Item, rail: i64, first: usize) -> BlockObject {
        let length = |index| self.command.length(first + index).unwrap_or(0.0);
        let angle = |index| self.command.number(first + index).unwrap_or(0.0).to_radians();
        let offset = DVec3::new(length(0), length(1), self.metres_into_block);
        BlockObject::Free { item, rail, offset, rotation: orientation(angle(2), angle(3), angle(4)) }
    }

    pub fn on_rail_0(&self, item: Item, first: usize) -> BlockObject {
        self.on_rail(item, 0, first)
    }

    /// Returns the side that the second argument of `Track.Form` gives. In RW, `9X` is rail 9.
    fn form_side(&self) -> FormSide {
        let text = self.command.text(1).to_ascii_lowercase();
        match (text.as_str(), self.command.integer(1).unwrap_or(0), self.dialect) {
            ("9x", rail, _) => FormSide::TowardsRail(rail),
            ("l", ..) | (_, -1, _) | (_, -9, Dialect::Rw) => FormSide::Left,
            ("r", ..) | (_, -2, _) | (_, 9, Dialect::Rw) => FormSide::Right,
            (_, rail, _) => FormSide::TowardsRail(rail),
        }
    }
}

impl Block {
    /// Returns the next block as it is without commands: it keeps the curve, gradient, ground and rails.
    pub fn successor(&self) -> Self {
        let &Self { radius, gradient, ground, .. } = self;
        Self { radius, gradient, ground, rails: Rc::clone(&self.rails), ..Self::default() }
    }

    /// Applies a command. Those that place nothing are ignored.
    ///
    /// A rail type or a ground for which `exists` returns false is ignored too, and the previous one continues.
    pub fn apply(
        &mut self,
        track_command: &TrackCommand<'_>,
        mut exists: impl FnMut(RepeatingKind, i64) -> bool,
    ) -> CommandResult {
        let &TrackCommand { name, command, block_index, .. } = track_command;
        let integer = |index| command.integer(index).unwrap_or(0);
        let length = |index| command.length(index).unwrap_or(0.0);
        match name {
            "curve" | "pitch" | "turn" | "height" if !command.text(0).is_empty() && command.number(0).is_none() => {
                return Err("a command's value is not a number, and it was ignored");
            }
            "curve" => self.radius = length(0),
            "pitch" => self.gradient = command.number(0).unwrap_or(0.0) / 1000.0,
            "turn" => self.turn_tangent = command.number(0).unwrap_or(0.0),
            "height" => self.height = Some(length(0)),
            "ground" if exists(RepeatingKind::Ground, integer(0)) => self.ground = integer(0),
            "railstart" | "rail" | "railend" if integer(0) == 0 => {
                return Err("rail 0 cannot be started, moved or ended");
            }
            "railstart" | "rail" => {
                let rail = self.rail_mut(integer(0))?;
                rail.is_active = true;
                rail.set_offset(command);
                if let Some(rail_type) = command.integer(3)
                    && exists(RepeatingKind::Rail, rail_type)
                {
                    rail.set_type(rail_type, block_index);
                }
            }
            "railend" => {
                let rail = self.rail_mut(integer(0))?;
                rail.is_active = false;
                rail.set_offset(command);
                let offset = rail.offset;
                self.rail_ends.insert(integer(0), offset);
            }
            "railtype" if exists(RepeatingKind::Rail, integer(1)) => {
                self.rail_mut(integer(0))?.set_type(integer(1), block_index);
            }
            "wall" => self.rail_mut(integer(0))?.wall = Some(SideStructure::parse(command)),
            "dike" => self.rail_mut(integer(0))?.dike = Some(SideStructure::parse(command)),
            "wallend" => self.rail_mut(integer(0))?.wall = None,
            "dikeend" => self.rail_mut(integer(0))?.dike = None,
            "pole" => self.rail_mut(integer(0))?.start_poles(command),
            "poleend" => self.rail_mut(integer(0))?.has_poles = false,
            "freeobj" if command.arguments.len() >= 2 => {
                let item = Item::Declared(StructureId::new("freeobj", &[integer(1)]));
                self.objects.push(track_command.on_rail(item, integer(0), 2));
            }
            "form" => {
                let side = track_command.form_side();
                self.objects.push(BlockObject::Form {
                    rail: integer(0),
                    side,
                    roof_index: integer(2),
                    form_index: integer(3),
                });
            }
            "crack" => self.objects.push(BlockObject::Crack { rails: [integer(0), integer(1)], index: integer(2) }),
            _ => self.objects.extend(signs::objects(track_command)),
        }
        Ok(())
    }

    fn rail_mut(&mut self, index: i64) -> CommandResult<&mut Rail> {
        if index < 0 {
            return Err("a command names a rail below 0, and was ignored");
        }
        Ok(Rc::make_mut(&mut self.rails).entry(index).or_default())
    }
}

/// Returns an argument that is negative for the left side, positive for the right, and otherwise 0.
pub fn parse_side(command: &Command<'_>, index: usize) -> i64 {
    match command.text(index).to_ascii_lowercase().as_str() {
        "l" | "left" => -1,
        "r" | "right" => 1,
        _ => command.integer(index).unwrap_or(0),
    }
}

impl Rail {
    /// Takes x and y from the command's second and third arguments, if they are given.
    fn set_offset(&mut self, command: &Command<'_>) {
        self.offset =
            DVec2::new(command.length(1).unwrap_or(self.offset.x), command.length(2).unwrap_or(self.offset.y));
    }

    fn set_type(&mut self, rail_type: i64, block_index: usize) {
        self.rail_type = rail_type;
        self.rail_type_start_block = block_index;
    }

    fn start_poles(&mut self, command: &Command<'_>) {
        self.has_poles = true;
        self.pole = Pole {
            additional_rails: command.integer(1).unwrap_or(self.pole.additional_rails),
            location: command.number(2).unwrap_or(self.pole.location),
            interval: command.length(3).or(self.pole.interval),
            index: command.integer(4).unwrap_or(self.pole.index),
        };
    }
}

impl SideStructure {
    fn parse(command: &Command<'_>) -> Self {
        Self { direction: parse_side(command, 1), index: command.integer(2).unwrap_or(0) }
    }
}
