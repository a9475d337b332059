//! Builds one tiny model for each rule of M2 that concerns skeletons, later shaders, skins or effects.

use glam::{Quat, Vec3};

use super::Files;
use super::m2::{Batch, Bone, Model, SecondTexture, Sequence, constant};
use super::m2_effects::*;
use super::wdbc::{Client, Display, Section};
use super::wmo::{Mesh, blp};
use super::wow_rules::{BLUE, CHECKS, LETTER, RAMP, RED};

const SPOT: &str = "Spot.blp";

fn tile(y: f32, z: f32, texture: &'static str) -> Batch {
    Batch::of(Mesh::tile(y, z), texture)
}

fn later(batches: Vec<Batch>) -> Model {
    Model { version: 274, ..Model::still(batches) }
}

/// Returns a model whose second tile is on a bone that is lifted in the last of its sequences.
fn lifted_in_last(ids: &[u16]) -> Model {
    let mut translation = vec![vec![(0, Vec3::ZERO)]; ids.len() - 1];
    translation.push(vec![(0, Vec3::Z * 18.)]);
    Model {
        sequences: ids.iter().map(|&id| Sequence::looping(id, 1000)).collect(),
        bones: vec![Bone::default(), Bone { translation, ..Bone::default() }],
        ..Model::still(vec![tile(0., 0., CHECKS), Batch { bone: 1, ..tile(18., 0., LETTER) }])
    }
}

fn meshes() -> Vec<(&'static str, Model)> {
    let arm = Bone { rotation: constant(Quat::from_rotation_x(0.6)), ..Bone::default() };
    let hanging = Bone { flags: 0x4, parent: Some(0), pivot: Vec3::new(0., 30., 8.), ..Bone::default() };
    let bar = Mesh::default().quad(Vec3::new(0., 4., 8.), Vec3::Y * 28., Vec3::Z * 4.);
    let from_table = |row: u16, y, z| Batch {
        shader: Some(0x8000 + row),
        second: Some(SecondTexture { texture: RAMP, operation: 0 }),
        ..tile(y, z, CHECKS)
    };
    let variant = |geoset_id, y, z| Batch { geoset_id, ..tile(y, z, LETTER) };
    let faint = |is_unweighted, y| Batch { is_unweighted, weight: constant(0.3), ..tile(y, 0., CHECKS) };
    let in_hold = Batch { weight: vec![vec![(0, 0.)], vec![(0, 1.)]], ..tile(10., 10., LETTER) };
    vec![
        (
            "m2-bone-inheritance",
            Model {
                bones: vec![arm, hanging],
                ..Model::still(vec![Batch::of(bar, CHECKS), Batch { bone: 1, ..tile(22., -8., LETTER) }])
            },
        ),
        ("m2-closed-idle", lifted_in_last(&[149, 147])),
        (
            "m2-visible-moment",
            Model {
                sequences: vec![Sequence::looping(0, 1000), Sequence::looping(158, 1000)],
                ..Model::still(vec![in_hold])
            },
        ),
        ("m2-shader-table", later(vec![from_table(5, 0., 0.), from_table(23, 18., 0.), from_table(27, 0., 18.)])),
        ("m2-unweighted-batch", later(vec![faint(false, 0.), faint(true, 18.)])),
        ("m2-one-variant", later(vec![tile(0., 0., CHECKS), variant(101, 18., 0.), variant(102, 0., 18.)])),
        ("m2-table-skin", Model::still(vec![tile(0., 0., LETTER), tile(18., 0., "11")])),
        (
            "m2-body-sections",
            Model::still(vec![Batch::of(Mesh::default().quad(Vec3::ZERO, Vec3::Y * 34., Vec3::Z * 34.), "1")]),
        ),
        (
            "m2-hair-style",
            Model::still(vec![tile(10., 0., "1"), Batch { geoset_id: 2, ..tile(10., 18., "6") }, variant(3, 28., 18.)]),
        ),
    ]
}

fn effects() -> Vec<(&'static str, Model)> {
    let sparks = Emitter {
        position: Vec3::new(0., 17., 2.),
        speed: 30.,
        rate: constant(14.),
        colours: [[255, 220, 60, 255], [240, 90, 30, 255], [160, 30, 30, 160]],
        sizes: [2., 3., 4.],
        ..Emitter::of(SPOT)
    };
    let fan = Emitter { vertical_range: 0.6, horizontal_range: 3.2, ..sparks.clone() };
    let sway = vec![vec![(0, Vec3::Y * 12.), (500, Vec3::Y * -12.), (1000, Vec3::Y * 12.)]];
    let swaying = vec![Bone { translation: sway, ..Bone::default() }];
    let of = |emitters| Model { emitters, ..Model::still(Vec::new()) };
    let at = |y, emitter: &Emitter| Emitter { position: Vec3::new(0., y, 2.), ..emitter.clone() };
    let burst =
        Emitter { flags: UNLIT | BURSTS, rate: vec![vec![(0, 0.), (300, 0.), (301, 16.), (400, 0.)]], ..fan.clone() };
    let scrolling =
        Emitter { flags: UNLIT | THREE_TEXTURES, textures: vec![SPOT, CHECKS, "White.blp"], ..sparks.clone() };
    let ribbon = Ribbon {
        position: Vec3::new(0., 17., 2.),
        texture: CHECKS,
        blend: 2,
        above: 3.,
        below: 3.,
        edges_per_second: 20.,
        life: 1.,
        gravity: 30.,
        ..Ribbon::default()
    };
    vec![
        ("m2-particles", of(vec![fan])),
        ("m2-emitter-frame", of(vec![Emitter { length: 34., rate: constant(24.), ..sparks.clone() }])),
        ("m2-particle-drag", of(vec![at(8., &sparks), Emitter { drag: 2.5, ..at(26., &sparks) }])),
        (
            "m2-riding-particles",
            Model { bones: swaying.clone(), ..of(vec![Emitter { flags: UNLIT | RIDES_BONE, ..sparks.clone() }]) },
        ),
        ("m2-particle-bursts", of(vec![burst])),
        (
            "m2-flat-particles",
            of(vec![Emitter { flags: UNLIT | FLAT, rate: constant(4.), sizes: [6., 9., 12.], ..sparks.clone() }]),
        ),
        ("m2-particle-light", of(vec![at(8., &sparks), Emitter { flags: 0, ..at(26., &sparks) }])),
        (
            "m2-particle-textures",
            Model { version: 274, ..of(vec![Emitter { rate: constant(2.), sizes: [9.; 3], ..scrolling }]) },
        ),
        ("m2-ribbons", Model { bones: swaying, ribbons: vec![ribbon], ..Model::still(Vec::new()) }),
    ]
}

fn skins() -> Files {
    const SKIN: [u8; 4] = [220, 170, 130, 255];
    let flat = |name: &str, colour| (name.to_owned(), blp(1, move |_, _| colour));
    let spot = |x: u32, y: u32| {
        let distance = (x as f32 - 7.5) * (x as f32 - 7.5) + (y as f32 - 7.5) * (y as f32 - 7.5);
        [255, 255, 255, (510. - 8. * distance) as u8]
    };
    let section = |kind, variation, textures| Section { kind, variation, colour: 0, textures };
    let sections = [section(0, 0, ["m2-hair-styleSkin.blp", "", ""]), section(3, 1, [CHECKS, "", ""])];
    let display = Display { id: 1, model: "m2-table-skin.mdx", skins: ["Checks", "", ""], ..Display::default() };
    let textures = vec![
        (SPOT.to_owned(), blp(16, spot)),
        flat("m2-table-skinRed.blp", RED),
        flat("m2-hair-styleSkin.blp", SKIN),
        ("m2-body-sectionsSkin00_00.blp".to_owned(), blp(32, |_, _| SKIN)),
        flat("m2-body-sectionsFaceLower00_00.blp", RED),
        flat("m2-body-sectionsNakedPelvisSkin00_00.blp", BLUE),
    ];
    [textures, Client::Wrath.creature_tables(&[display]), Client::Wrath.character_tables(&sections)].concat()
}

pub fn files() -> Files {
    let models = [meshes(), effects()].concat().into_iter().flat_map(|(name, model)| model.files(name));
    let with_skeleton = Model { version: 274, ..lifted_in_last(&[0]) }.files_with_skeleton("m2-skeleton-file", None);
    models.chain(with_skeleton).chain(skins()).collect()
}

/// Returns a room with a tile in it, which is seen only through the model's camera.
pub fn scene() -> Files {
    let room = Mesh::cell_walls(glam::IVec3::ZERO, glam::IVec3::ONE, |_| true, |_, _| true)
        .map_vertices(|vertex| vertex.position = vertex.position * 60. - 22.);
    let batches = vec![Batch::of(room, CHECKS), tile(0., 0., LETTER)];
    let model =
        Model { scene_camera: Some([Vec3::new(34., 16., 12.), Vec3::new(0., 8., 8.)]), ..Model::still(batches) };
    [model.files("m2-scene-camera"), super::wow_rules::textures()[..2].into()].concat()
}
