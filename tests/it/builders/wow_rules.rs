//! Builds one tiny building or model for each World of Warcraft rule, named after it. Most are tiles that face the
//! front.

use glam::{IVec3, Quat, Vec3};

use super::m2::{Batch, Bone, Model, SecondTexture, constant};
use super::wmo::*;
use super::{Files, ta, ta_rules};

pub const LETTER: &str = "Letter.blp";
pub const CHECKS: &str = "Checks.blp";
pub const RAMP: &str = "Ramp.blp";
pub const WHITE: &str = "White.blp";
pub const RED: [u8; 4] = [230, 50, 40, 255];
pub const BLUE: [u8; 4] = [60, 110, 240, 255];

pub fn textures() -> Files {
    let opaque = |[r, g, b]: [u8; 3]| [r, g, b, 255];
    let letter = blp(16, |x, y| opaque(ta::colour(ta_rules::letter_f(x as usize, y as usize))));
    let checks = blp(16, |x, y| opaque(ta::colour(ta_rules::checks(x as usize, y as usize))));
    let ramp = blp(16, |x, _| [255, 140, 30, 17 * x as u8]);
    [(LETTER, letter), (CHECKS, checks), (RAMP, ramp), (WHITE, blp(1, |_, _| [255; 4]))]
        .map(|(name, bytes)| (name.to_owned(), bytes))
        .into()
}

/// Returns a building of up to four exterior tiles, one for each material.
pub fn tiles(materials: &[Material]) -> Building {
    let tile = |i: u8| (i, Mesh::tile(18. * f32::from(i % 2), 18. * f32::from(i / 2)));
    Building {
        materials: materials.to_vec(),
        groups: vec![Group::outside((0..materials.len() as u8).map(tile).collect())],
        ..Building::default()
    }
}

fn building(materials: &[&'static str], groups: Vec<Group>) -> Building {
    Building {
        materials: materials.iter().map(|texture| Material::of(texture)).collect(),
        groups,
        ..Building::default()
    }
}

/// Returns the inside of a cube in one baked colour, with a different shade on each wall.
fn room(min: [i32; 3], size: i32, [r, g, b, _]: [u8; 4]) -> Mesh {
    let cell = Mesh::cell_walls(IVec3::ZERO, IVec3::ONE, |_| true, |_, _| true);
    cell.map_vertices(|vertex| {
        vertex.position = vertex.position * size as f32 + IVec3::from(min).as_vec3();
        let [r, g, b] =
            [r, g, b].map(|channel| (f32::from(channel) * (0.7 + vertex.normal.dot(Vec3::new(0.1, -0.2, 0.3)))) as u8);
        vertex.colour = [r, g, b, 0];
    })
}

fn in_front(mesh: Mesh) -> Mesh {
    mesh.map_vertices(|vertex| vertex.position += Vec3::new(2., 0., 8.))
}

fn double_uvs(mesh: Mesh) -> Mesh {
    mesh.map_vertices(|vertex| vertex.uv *= 2.)
}

fn lighting() -> Vec<(&'static str, Building)> {
    let baked = |y, z, colour| (0, Mesh::tile(y, z).with_colour(colour));
    let lit_outside = |batches| Group { flags: EXTERIOR | 0x4, batches, ..Group::default() };
    // A floor that runs back from a doorway.
    let strip =
        |mesh: Mesh, step: u8| mesh.quad(Vec3::new(-2. - 2. * f32::from(step), 6., 8.), Vec3::X * 2., Vec3::Y * 24.);
    let porch = Group {
        batches: [vec![(0, (0..8).fold(Mesh::default(), strip).with_colour([70, 30, 120, 0]))], vec![], vec![]],
        ..Group::inside(vec![])
    };
    let door = Portal { origin: Vec3::new(0., 6., 8.), u: Vec3::Y * 24., v: Vec3::Z * 20., groups: [0, 1] };
    let doorstep = Group::outside(vec![(0, Mesh::default().quad(Vec3::new(0., 6., 8.), Vec3::X * 12., Vec3::Y * 24.))]);
    let turned = |y: f32| (0, Mesh::tile(y, 0.).map_vertices(|vertex| vertex.normal = Vec3::NEG_X));
    let mut windowed = lit_outside([vec![], vec![turned(0.)], vec![turned(18.), baked(0., 18., [255, 255, 255, 0])]]);
    windowed.batches[2].push((1, Mesh::tile(18., 18.).map_vertices(|vertex| vertex.normal = Vec3::NEG_X)));
    let boosted = vec![baked(0., 0., [90, 70, 50, 0]), baked(18., 0., [90, 70, 50, 128])];
    let unbaked = vec![baked(0., 0., [0; 4]), baked(18., 0., [0; 4]), baked(0., 18., [127, 127, 127, 0])];
    let added = vec![baked(0., 0., [0; 4]), baked(18., 0., [70, 0, 0, 0])];
    vec![
        ("colour-fix-up", building(&[WHITE], vec![lit_outside([vec![], boosted, vec![]])])),
        ("doorway-fade", Building { portals: vec![door], ..building(&[WHITE], vec![doorstep, porch]) }),
        (
            "batch-light",
            Building {
                materials: vec![Material::of(LETTER), Material { flags: 0x20, ..Material::of(LETTER) }],
                ..building(&[], vec![windowed])
            },
        ),
        ("unified-light", Building { flags: 0xA, ..building(&[LETTER], vec![lit_outside([vec![], vec![], added])]) }),
        (
            "black-exterior",
            Building { flags: 0x4, ..building(&[LETTER], vec![lit_outside([vec![], vec![], unbaked])]) },
        ),
        (
            "night-glow",
            tiles(&[Material::of(CHECKS), Material { flags: 0x10, glow: [255, 160, 0, 255], ..Material::of(CHECKS) }]),
        ),
    ]
}

fn visibility() -> Vec<(&'static str, Building)> {
    let shell = || Group::outside(vec![(0, Mesh::tile(0., 0.))]);
    let other = || vec![(1, Mesh::tile(18., 0.).with_colour([255, 255, 255, 0]))];
    let both = |second| building(&[LETTER, CHECKS], vec![shell(), second]);
    // The first group's box holds the camera, but it has no floor there.
    let far_apart = Mesh::tile(0., 0.).quad(Vec3::new(90., 60., 60.), Vec3::Y, Vec3::Z).with_colour(RED);
    let hall = || Group::inside(vec![(0, room([-10, -20, -10], 100, BLUE))]);
    let fogs =
        vec![FogVolume { radius: 0., end: 200., colour: [255; 4] }, FogVolume { radius: 100., end: 110., colour: RED }];
    vec![
        ("portal-culling", both(Group::inside(other()))),
        ("always-draw", both(Group { flags: INTERIOR | 0x1_0004, ..Group::inside(other()) })),
        ("antiportals", both(Group { name: "antiportal", ..Group::outside(other()) })),
        ("camera-group", building(&[CHECKS], vec![Group::inside(vec![(0, far_apart)]), hall()])),
        (
            "dolls-house",
            building(
                &[CHECKS],
                vec![
                    Group::inside(vec![(0, room([-8, 0, 6], 16, RED))]),
                    Group::inside(vec![(0, room([-8, 18, 6], 16, BLUE))]),
                ],
            ),
        ),
        ("fog", Building { fogs, ..building(&[CHECKS], vec![Group { fog: 1, ..hall() }]) }),
    ]
}

pub fn doodad(y: f32, z: f32, colour: [u8; 4]) -> Doodad {
    Doodad { model: "PROPS\\BLOCK.MDX", position: Vec3::new(0., y, z), degrees: 0., scale: 6., colour }
}

pub fn block() -> Files {
    Model::still(vec![Batch::of(Mesh::default().cuboid([-1.; 3], [1.; 3]), WHITE)]).files("props/block")
}

fn buildings() -> Vec<(&'static str, Building)> {
    let letter = Material::of(LETTER);
    let ramp = Material::of(RAMP);
    let backwards = |y: f32| Mesh::default().quad(Vec3::new(0., y + 16., 18.), Vec3::NEG_Y * 16., Vec3::Z * 16.);
    let mut sides = tiles(&[letter, Material { flags: 0x4, ..letter }]);
    sides.groups[0].batches[2].extend([(0, backwards(0.)), (1, backwards(18.))]);
    let mut blends = tiles(&[Material::of(CHECKS), Material::of(CHECKS), Material::of(CHECKS)]);
    for (blend, y, z) in [(2, 0., -8.), (3, 18., -8.), (4, 0., 10.)] {
        blends.groups[0].batches[2].push((blends.materials.len() as u8, in_front(Mesh::tile(y, z))));
        blends.materials.push(Material { blend, ..ramp });
    }
    let mut clamps = tiles(&[letter, Material { flags: 0x40, ..letter }, Material { flags: 0xC0, ..letter }]);
    for (_, mesh) in &mut clamps.groups[0].batches[2] {
        *mesh = double_uvs(mesh.clone());
    }
    let mixture = |shader, textures| Material { shader, textures, ..letter };
    let mut shaders = tiles(&[
        mixture(6, [LETTER, CHECKS]),
        mixture(3, [RAMP, LETTER]),
        mixture(9, [CHECKS, RAMP]),
        mixture(19, [LETTER, CHECKS]),
    ]);
    shaders.groups[0].flags |= 0x100_0000;
    for (_, mesh) in &mut shaders.groups[0].batches[2] {
        *mesh = mesh.clone().map_vertices(|vertex| vertex.colour[3] = (255. * vertex.uv.y) as u8);
    }
    let mut layered =
        tiles(&[Material { shader: 23, textures: ["", LETTER], layers: [CHECKS, RAMP, WHITE], ..letter }]);
    layered.groups[0].batches[2] = vec![(0, Mesh::default().quad(Vec3::ZERO, Vec3::Y * 34., Vec3::Z * 34.))];
    layered.groups[0].extra_chunks = chunk("MOC2", &words(&[0xFF_0000, 0xFF00, 0xFF, 0]));
    let mut collision = tiles(&[letter]);
    collision.groups[0].collision = Mesh::tile(18., 0.);

    let mut sets = Building {
        sets: vec![
            ("Set_$DefaultGlobal", vec![doodad(26., 8., RED)]),
            ("Set_A", vec![doodad(8., 26., RED)]),
            ("Set_B", vec![doodad(26., 26., RED)]),
        ],
        ..tiles(&[letter])
    };
    sets.groups[0].doodads = vec![0, 1, 2];
    let furnished = |min, doodad| Group { doodads: vec![doodad], ..Group::inside(vec![(0, room(min, 16, [160; 4]))]) };
    let placed = vec![
        Doodad { scale: 4., ..doodad(8., 10., RED) },
        Doodad { scale: 4., degrees: 30., ..doodad(26., 10., BLUE) },
    ];
    let lights = Building {
        sets: vec![("", placed)],
        ..building(&[CHECKS], vec![furnished([-8, 0, 6], 0), furnished([-8, 18, 6], 1)])
    };
    let basin = |y: f32, liquid_type| {
        let floor = Mesh::default().quad(Vec3::new(-8., y, 6.), Vec3::X * 17., Vec3::Y * 17.);
        Group {
            liquid: Some(Liquid { liquid_type, chunk: pool(Vec3::new(-8., y, 8.), &["~~~.", "~..~", "~~~~", ".~~."]) }),
            ..Group::outside(vec![(0, floor)])
        }
    };
    vec![
        ("batches-only", collision),
        ("front-faces", sides),
        ("alpha-key", tiles(&[ramp, Material { blend: 1, ..ramp }])),
        ("blend-modes", blends),
        ("clamp", clamps),
        ("shaders", shaders),
        ("layered-shaders", layered),
        ("doodad-sets", sets),
        ("doodad-light", lights),
        ("liquid-tiles", building(&[CHECKS], vec![basin(0., 0), basin(18., 2)])),
    ]
}

fn models() -> Vec<(&'static str, Model)> {
    let tile = |y, z, texture| Batch::of(Mesh::tile(y, z), texture);
    let beside = |second: Batch| Model::still(vec![tile(0., 0., LETTER), second]);
    let over = |y, z, blend| Batch { blend, flags: 0x1, ..Batch::of(in_front(Mesh::tile(y, z)), RAMP) };
    let backwards = Mesh::default().quad(Vec3::new(0., 34., 0.), Vec3::NEG_Y * 16., Vec3::Z * 16.);
    let ball = Mesh::default()
        .lathe(&[[0., 2.], [9., 6.], [14., 16.], [9., 26.], [0., 30.]])
        .map_vertices(|vertex| vertex.position.y += 17.);
    let on_a_bone =
        |bone| Model { bones: vec![Bone::default(), bone], ..beside(Batch { bone: 1, ..tile(18., 0., LETTER) }) };
    let pivot = Vec3::new(0., 26., 8.);
    let pane = |x: f32, y, colour| Batch {
        blend: 2,
        colour: constant(colour),
        weight: constant(0.7),
        ..Batch::of(Mesh::tile(y, y).map_vertices(|vertex| vertex.position.x = x), WHITE)
    };
    let combined =
        |operation, y, z| Batch { second: Some(SecondTexture { texture: CHECKS, operation }), ..tile(y, z, LETTER) };
    let variant = |geoset_id, y, z| Batch { geoset_id, ..tile(y, z, LETTER) };
    vec![
        (
            "m2-blend-modes",
            Model::still(vec![
                tile(0., 0., CHECKS),
                tile(18., 0., CHECKS),
                tile(0., 18., CHECKS),
                over(0., -8., 3),
                over(18., -8., 4),
                over(0., 10., 5),
            ]),
        ),
        ("m2-material-flags", beside(Batch { flags: 0x5, ..Batch::of(backwards, LETTER) })),
        (
            "m2-batch-colour",
            Model::still(vec![
                Batch { colour: constant(Vec3::new(1., 0.3, 0.3)), ..tile(0., 0., CHECKS) },
                Batch { weight: constant(0.4), ..tile(18., 0., CHECKS) },
                Batch { weight: constant(0.), ..tile(0., 18., CHECKS) },
            ]),
        ),
        ("m2-wrap", beside(Batch { clamped: true, ..Batch::of(double_uvs(Mesh::tile(18., 0.)), LETTER) })),
        (
            "m2-texture-motion",
            beside(Batch { texture_translation: constant(Vec3::new(0.25, 0.5, 0.)), ..tile(18., 0., LETTER) }),
        ),
        ("m2-second-texture", Model::still(vec![combined(1, 0., 0.), combined(6, 18., 0.), combined(7, 0., 18.)])),
        ("m2-sphere-map", Model::still(vec![Batch { sphere_mapped: true, ..Batch::of(ball, CHECKS) }])),
        ("m2-billboards", on_a_bone(Bone { flags: 0x8, pivot, ..Bone::default() })),
        (
            "m2-stand-pose",
            on_a_bone(Bone {
                pivot,
                translation: constant(Vec3::Z * 14.),
                rotation: constant(Quat::from_rotation_x(0.5)),
                ..Bone::default()
            }),
        ),
        ("m2-draw-order", Model::still(vec![pane(6., 12., Vec3::X), pane(0., 4., Vec3::Z)])),
        ("m2-likely-skin", beside(tile(18., 0., "11"))),
        (
            "m2-one-outfit",
            Model::still(vec![tile(0., 0., "1"), variant(401, 18., 0.), variant(402, 0., 18.), variant(403, 18., 18.)]),
        ),
    ]
}

pub fn files() -> Files {
    let buildings =
        [buildings(), lighting(), visibility()].concat().into_iter().flat_map(|(name, building)| building.files(name));
    let skins = ["m2-likely-skinRed.blp", "m2-one-outfitSkin.blp"].map(|name| (name.to_owned(), blp(1, |_, _| RED)));
    buildings
        .chain(models().into_iter().flat_map(|(name, model)| model.files(name)))
        .chain(block())
        .chain(textures())
        .chain(skins)
        .collect()
}
