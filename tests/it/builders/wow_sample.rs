//! Builds the World of Warcraft sample: a pottery with three furnished rooms and a potter's wheel.

use glam::{IVec3, Quat, Vec3};

use super::Files;
use super::m2::{Batch, Bone, Model, Sequence};
use super::wmo::*;

const TEXTURES: [&str; 7] = [
    "pottery\\plaster.blp",
    "pottery\\boards.blp",
    "pottery\\roof.blp",
    "pottery\\brick.blp",
    "pottery\\window.blp",
    "pottery\\glaze.blp",
    "pottery\\halo.blp",
];
const PLASTER: u8 = 0;
const BOARDS: u8 = 1;
const ROOF: u8 = 2;
const BRICK: u8 = 3;
const WINDOW: u8 = 4;

const WALLS: [IVec3; 2] = [IVec3::new(-9, -6, -1), IVec3::new(8, 7, 5)];
/// The minimum and maximum corner of a box of cells.
type Cells = [[i32; 3]; 2];

struct Room {
    name: &'static str,
    cells: Cells,
    /// The cells of the doorway into it.
    doorway: Cells,
    /// The position of its lamp.
    lamp: [f32; 3],
}

const ROOMS: [Room; 3] = [
    Room { name: "workshop", cells: [[0, -5, 0], [7, 6, 4]], doorway: [[7, -1, 0], [8, 1, 3]], lamp: [2.5, 2.5, 3.] },
    Room {
        name: "kiln room",
        cells: [[-8, -5, 0], [-1, 0, 4]],
        doorway: [[-1, -3, 0], [0, -1, 3]],
        lamp: [-4., -2., 3.],
    },
    Room { name: "store", cells: [[-8, 1, 0], [-1, 6, 4]], doorway: [[-1, 2, 0], [0, 4, 3]], lamp: [-5., 3.5, 3.] },
];

fn is_in(cell: IVec3, [min, max]: Cells) -> bool {
    cell.cmpge(min.into()).all() && cell.cmplt(max.into()).all()
}

/// Returns the group that a cell belongs to: 0 outside, and `None` in a wall.
fn group_at(cell: IVec3) -> Option<usize> {
    let room = ROOMS.iter().position(|room| is_in(cell, room.cells) || is_in(cell, room.doorway));
    room.map(|room| room + 1).or((!is_in(cell, WALLS.map(Into::into))).then_some(0))
}

fn cell_walls(group: usize, is_wanted: impl Fn(IVec3, IVec3) -> bool) -> Mesh {
    Mesh::cell_walls(
        WALLS[0] - 1,
        WALLS[1] + 1,
        |cell| group_at(cell) == Some(group),
        |cell, step| group_at(cell).is_none() && is_wanted(cell, step),
    )
}

fn room(number: usize, doodads: std::ops::Range<u16>) -> Group {
    let Room { name, lamp, .. } = ROOMS[number - 1];
    let baked = |mesh: Mesh| {
        mesh.map_vertices(|vertex| {
            let to_lamp = Vec3::from(lamp) - vertex.position;
            let level =
                (0.35 + 0.65 * vertex.normal.dot(to_lamp.normalize()).max(0.)) * 26. / (14. + to_lamp.length_squared());
            let [r, g, b] =
                (Vec3::new(70., 66., 84.) + Vec3::new(210., 160., 96.) * level).to_array().map(|channel| channel as u8);
            vertex.colour = [r, g, b, 0];
        })
    };
    let walls = (if number == 2 { BRICK } else { PLASTER }, baked(cell_walls(number, |_, step| step.z == 0).tiled(4.)));
    let mut batches = vec![walls, (BOARDS, baked(cell_walls(number, |_, step| step.z != 0).tiled(3.)))];
    if number == 2 {
        let dome = Mesh::default().lathe(&[[2., 0.], [2., 1.4], [1.6, 2.4], [0.6, 3.], [0.5, 4.]]);
        batches.push((
            BRICK,
            baked(dome.map_vertices(|vertex| {
                vertex.position += Vec3::new(-6.6, -3.4, 0.);
                vertex.uv.x *= 3.;
            })),
        ));
    }
    // The workshop opens to the outside, so its light fades to the sun's.
    let batches = if number == 1 { [batches, vec![], vec![]] } else { [vec![], batches, vec![]] };
    Group { name, batches, doodads: doodads.collect(), ..Group::inside(vec![]) }
}

fn exterior(doodads: std::ops::Range<u16>) -> Group {
    let slope = |mesh: Mesh, sign: f32| {
        mesh.quad(
            Vec3::new(-0.5 + 9.5 * sign, 0.5 + 7.5 * sign, 4.4),
            Vec3::X * -19. * sign,
            Vec3::new(0., -7.5 * sign, 4.6),
        )
    };
    let roof = slope(slope(Mesh::default(), 1.), -1.).map_vertices(|vertex| vertex.uv *= glam::Vec2::new(5., 2.5));
    let gable = |mesh: Mesh, x: f32, sign: f32| {
        mesh.quad(Vec3::new(x, 0.5 - 6.5 * sign, 5.), Vec3::Y * 13. * sign, Vec3::Z * 3.95)
    };
    let gables = gable(gable(Mesh::default(), 8., 1.), -9., -1.).map_vertices(|vertex| {
        if vertex.position.z > 5. {
            vertex.position.y = 0.5
        }
    });
    let frame = Mesh::default()
        .cuboid([7.9, -1.3, 0.], [8.2, -1., 3.])
        .cuboid([7.9, 1., 0.], [8.2, 1.3, 3.])
        .cuboid([7.9, -1.5, 3.], [8.3, 1.5, 3.4]);
    let masonry = Mesh::default()
        .cuboid([-7.6, -4.4, 5.], [-5.6, -2.4, 11.])
        .cuboid([8., -2., -1.], [9.4, 2., 0.])
        .cuboid([9.4, -2., -1.], [10.2, 2., -0.5]);
    let panes = [(8.02, -4.8, Vec3::Y), (8.02, 3., Vec3::Y), (5.5, 7.02, Vec3::NEG_X), (-3.5, 7.02, Vec3::NEG_X)];
    let windows = panes
        .into_iter()
        .fold(Mesh::default(), |mesh, (x, y, along)| mesh.quad(Vec3::new(x, y, 1.2), along * 2.2, Vec3::Z * 2.));
    let batches = vec![
        (PLASTER, cell_walls(0, |cell, step| step.z == 0 && cell.z >= 0).tiled(4.)),
        (BRICK, cell_walls(0, |cell, _| cell.z < 0).tiled(3.)),
        (BRICK, masonry.tiled(3.)),
        (BOARDS, gables.tiled(3.)),
        (BOARDS, frame.tiled(3.)),
        (ROOF, roof),
        (WINDOW, windows),
    ];
    Group { name: "shell", doodads: doodads.collect(), ..Group::outside(batches) }
}

fn pot() -> Mesh {
    Mesh::default().lathe(&[
        [0., 0.],
        [0.22, 0.],
        [0.42, 0.35],
        [0.4, 0.6],
        [0.18, 0.85],
        [0.25, 1.],
        [0.17, 0.98],
        [0.1, 0.7],
    ])
}

fn wheel() -> Model {
    let spin = (0..=8)
        .map(|key: u8| (250 * u32::from(key), Quat::from_rotation_z(f32::from(key) * std::f32::consts::FRAC_PI_4)))
        .collect();
    let discs = Mesh::default().lathe(&[
        [0., 0.15],
        [0.6, 0.15],
        [0.6, 0.3],
        [0.06, 0.3],
        [0.06, 0.95],
        [0.45, 0.95],
        [0.45, 1.03],
        [0., 1.03],
    ]);
    let stand = Mesh::default().cuboid([-0.8, -0.1, 0.], [0.8, 0.1, 0.14]).cuboid([-0.1, -0.8, 0.], [0.1, 0.8, 0.13]);
    let spinning = |mesh, texture: u8| Batch { bone: 1, ..Batch::of(mesh, TEXTURES[usize::from(texture)]) };
    let batches = vec![
        Batch::of(stand, TEXTURES[1]),
        spinning(discs, BOARDS),
        spinning(pot().map_vertices(|vertex| vertex.position = vertex.position * 0.8 + Vec3::Z * 1.03), 5),
    ];
    Model {
        sequences: vec![Sequence::looping(0, 2000)],
        bones: vec![Bone::default(), Bone { rotation: vec![spin], ..Bone::default() }],
        ..Model::still(batches)
    }
}

fn furniture() -> Files {
    let legs = [[-0.5, -1.3], [0.38, -1.3], [-0.5, 1.18], [0.38, 1.18]].into_iter();
    let table = legs.fold(Mesh::default().cuboid([-0.6, -1.5, 0.9], [0.6, 1.5, 1.]), |mesh, [x, y]| {
        mesh.cuboid([x, y, 0.], [x + 0.12, y + 0.12, 0.9])
    });
    let shade = Mesh::default().lathe(&[[0.32, 0.1], [0.05, 0.35], [0.015, 0.36], [0.015, 1.]]);
    let halo = Mesh::default().quad(Vec3::new(0., -0.9, -0.9), Vec3::Y * 1.8, Vec3::Z * 1.8);
    let lamp = vec![
        Batch { flags: 0x4, ..Batch::of(shade, TEXTURES[3]) },
        Batch { bone: 1, blend: 4, flags: 0x11, ..Batch::of(halo, TEXTURES[6]) },
    ];
    let models = [
        ("pot", Model::still(vec![Batch::of(pot(), TEXTURES[5])])),
        ("table", Model::still(vec![Batch::of(table.tiled(3.), TEXTURES[1])])),
        ("lamp", Model { bones: vec![Bone::default(), Bone { flags: 0x8, ..Bone::default() }], ..Model::still(lamp) }),
        ("wheel", wheel()),
    ];
    models.iter().flat_map(|(name, model)| model.files(&format!("world/props/{name}"))).collect()
}

fn textures() -> Files {
    let grain = |x: u32, y: u32| ((x * 7 + y * 13 + x * y * 3) % 11) as f32 / 110.;
    let shade = |colour: [f32; 3], level: f32| {
        [colour[0] * level, colour[1] * level, colour[2] * level, 255.].map(|channel| channel as u8)
    };
    // Rows of bricks, boards or tiles, each with its own shade, and dark joints between them.
    let courses = |colour, [width, height]: [u32; 2], x: u32, y: u32| {
        let x = x + y / height % 2 * width / 2;
        let variation = grain(x % 64 / width * 5, y / height * 3) * 2.5 + grain(x, y) * 0.6;
        shade(colour, if x.is_multiple_of(width) || y.is_multiple_of(height) { 0.55 } else { 0.75 + variation })
    };
    let timber = [112., 74., 44.];
    let pictures = [
        blp(64, |x, y| {
            if x < 4 || !(3..62).contains(&y) {
                shade(timber, 0.9 + grain(x, y))
            } else {
                shade([240., 226., 196.], 0.92 + grain(x, y) * 0.6)
            }
        }),
        blp(64, |x, y| courses([176., 124., 74.], [64, 8], x, y)),
        blp(64, |x, y| courses([70. + 5. * (y % 8) as f32, 132. + 5. * (y % 8) as f32, 140.], [8, 8], x, y)),
        blp(64, |x, y| courses([196., 104., 76.], [16, 8], x, y)),
        blp(32, |x, y| {
            if [x, y].iter().any(|at| !(2..30).contains(at) || (15..17).contains(at)) {
                shade(timber, 0.8)
            } else {
                shade([255., 214., 120.], 0.7 + y as f32 / 110.)
            }
        }),
        blp(32, |x, y| {
            if (17..22).contains(&(y + (x % 8).abs_diff(4) / 2)) {
                [244, 236, 214, 255]
            } else {
                shade(if y < 24 { [52., 104., 190.] } else { [200., 120., 76.] }, 0.9 + grain(x, y))
            }
        }),
        blp(32, |x, y| {
            let falloff = 1. - glam::Vec2::new(x as f32 - 15.5, y as f32 - 15.5).length() / 15.;
            [255, 200, 110, (255. * falloff.max(0.) * falloff) as u8]
        }),
    ];
    TEXTURES.iter().map(|name| name.replace('\\', "/")).zip(pictures).collect()
}

pub fn files() -> Files {
    const POT: &str = "WORLD\\PROPS\\POT.MDX";
    const TABLE: &str = "WORLD\\PROPS\\TABLE.MDX";
    let doodad = |model, position: [f32; 3], degrees, scale| Doodad {
        model,
        position: position.into(),
        degrees,
        scale,
        colour: [190, 160, 124, 255],
    };
    let lamp = |room: usize| doodad("WORLD\\PROPS\\LAMP.MDX", ROOMS[room].lamp, 0., 1.);
    let by_group = [
        vec![
            doodad(POT, [8.7, 1.6, 0.], 0., 1.1),
            doodad(POT, [9., 3., -1.], 0., 2.),
            doodad(POT, [8.8, -3., -1.], 0., 1.5),
        ],
        vec![
            lamp(0),
            doodad("WORLD\\PROPS\\WHEEL.MDX", [1.6, 0.6, 0.], 20., 1.),
            doodad(TABLE, [3., 5.2, 0.], 90., 1.),
            doodad(POT, [2.2, 5.2, 1.], 0., 0.8),
            doodad(POT, [3.4, 5.1, 1.], 0., 0.6),
            doodad(POT, [0.7, 5.2, 0.], 0., 1.3),
        ],
        vec![lamp(1), doodad(POT, [-7., -0.6, 0.], 0., 1.), doodad(POT, [-3.4, -4.4, 0.], 0., 1.2)],
        vec![
            lamp(2),
            doodad(TABLE, [-7.2, 3.4, 0.], 0., 1.),
            doodad(POT, [-7.2, 2.6, 1.], 0., 0.9),
            doodad(POT, [-7.2, 3.5, 1.], 0., 0.7),
            doodad(POT, [-7.2, 4.3, 1.], 0., 1.),
            doodad(POT, [-4.6, 5.2, 0.], 0., 1.6),
        ],
    ];
    let numbers = |group: usize| by_group[..group].concat().len() as u16..by_group[..=group].concat().len() as u16;
    let door = |room: usize| {
        let [min, max] = ROOMS[room].doorway;
        Portal {
            origin: IVec3::new(max[0], min[1], 0).as_vec3(),
            u: Vec3::Y * 2.,
            v: Vec3::Z * 3.,
            groups: [room.min(1), room + 1],
        }
    };
    let flags = |material| match material {
        ROOF => 0x4,
        WINDOW => 0x30,
        _ => 0,
    };
    let building = Building {
        materials: (0..=WINDOW)
            .map(|index| Material {
                flags: flags(index),
                glow: [255, 180, 80, 255],
                ..Material::of(TEXTURES[usize::from(index)])
            })
            .collect(),
        groups: vec![exterior(numbers(0)), room(1, numbers(1)), room(2, numbers(2)), room(3, numbers(3))],
        portals: (0..3).map(door).collect(),
        sets: vec![("Set_$DefaultGlobal", by_group.concat())],
        ..Building::default()
    };
    [building.files("world/wmo/pottery"), furniture(), textures()].concat()
}
