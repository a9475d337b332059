//! Generates dungeons: a grid of rooms, with doors and shafts at random places in thick walls.

use glam::{IVec3, Vec3};
use polykiln::internals::common::random::Random;

use super::Files;
use super::wmo::*;

#[derive(Clone, Copy, Debug)]
pub struct Dungeon {
    pub rooms: IVec3,
    /// The distance from one room to the next, in cells. The last cell along each axis is wall.
    pub pitch: IVec3,
    pub seed: u64,
}

/// The side of an opening, in cells.
const DOOR: i32 = 2;

impl Dungeon {
    fn number(self, room: IVec3) -> usize {
        (room.x + self.rooms.x * (room.y + self.rooms.y * room.z)) as usize
    }

    /// Returns the first cell of the opening to the next room along an axis, relative to the room's corner.
    ///
    /// A quarter of the walls have no opening.
    fn door(self, room: IVec3, axis: usize) -> Option<IVec3> {
        let mut random = Random(self.seed ^ (room.dot(IVec3::new(3, 3 << 8, 3 << 16)) as u64 + axis as u64) << 32);
        let mut corner =
            IVec3::from_array(self.pitch.to_array().map(|pitch| (random.next_u64() % (pitch - DOOR) as u64) as i32));
        corner.z = 0;
        corner[axis] = self.pitch[axis] - 1;
        (room[axis] + 1 < self.rooms[axis] && !random.next_u64().is_multiple_of(4)).then_some(corner)
    }

    /// Returns the room that a cell belongs to, or `None` in a wall. An opening belongs to the room before it.
    pub fn room_at(self, cell: IVec3) -> Option<usize> {
        let room = cell.div_euclid(self.pitch);
        let within = cell.rem_euclid(self.pitch);
        let is_in = |corner: IVec3| within.cmpge(corner).all() && within.cmplt(corner + DOOR).all();
        let is_air = within.cmplt(self.pitch - 1).all() || (0..3).any(|axis| self.door(room, axis).is_some_and(is_in));
        (is_air && room.cmpge(IVec3::ZERO).all() && room.cmplt(self.rooms).all()).then(|| self.number(room))
    }

    pub fn files(self) -> Files {
        let mut building = Building { materials: vec![Material::of("stone.blp")], ..Building::default() };
        for number in 0..self.rooms.element_product() {
            let room = IVec3::new(
                number % self.rooms.x,
                number / self.rooms.x % self.rooms.y,
                number / self.rooms.x / self.rooms.y,
            );
            let corner = room * self.pitch;
            let number = number as usize;
            let walls = Mesh::cell_walls(
                corner,
                corner + self.pitch,
                |cell| self.room_at(cell).is_some(),
                |cell, _| self.room_at(cell).is_none(),
            );
            let [r, g, b, ..] = Random(room.dot(IVec3::new(1, 1 << 8, 1 << 16)) as u64).next_u64().to_le_bytes();
            let shaded = |vertex: &mut Vertex| {
                let [r, g, b] = [r, g, b].map(|channel| {
                    (f32::from(channel | 128) * (0.7 + vertex.normal.dot(Vec3::new(0.1, 0.2, 0.3)))) as u8
                });
                vertex.colour = [r, g, b, 0];
            };
            building.groups.push(Group::inside(vec![(0, walls.map_vertices(shaded))]));
            for axis in 0..3 {
                let Some(door) = self.door(room, axis) else { continue };
                let u = Vec3::AXES[(axis + 1) % 3] * DOOR as f32;
                let v = Vec3::AXES[(axis + 2) % 3] * DOOR as f32;
                let origin = (corner + door + IVec3::AXES[axis]).as_vec3();
                building.portals.push(Portal { origin, u, v, groups: [self.number(room + IVec3::AXES[axis]), number] });
            }
        }
        let stone = blp(16, |x, y| if x == 0 || y == 0 { [120, 120, 120, 255] } else { [230, 230, 230, 255] });
        [building.files("dungeon"), vec![("stone.blp".to_owned(), stone)]].concat()
    }
}
