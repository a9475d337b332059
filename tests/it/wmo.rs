//! Tests of World of Warcraft WMO buildings.

use std::sync::Arc;

use glam::{IVec3, Vec3};
use polykiln::internals::common::random::Random;
use polykiln::internals::shot::Renderer;
use polykiln::internals::shot::Shot;
use serde_json::{Value, json};

use crate::builders::wmo::*;
use crate::builders::wmo_dungeon::Dungeon;
use crate::builders::{mpq, wow_rules, wow_sample};
use crate::support::RenderStill;
use crate::support::Scratch;

const POTTERY: &str = "world/wmo/pottery.wmo --size 64";
/// The options that show the first tile head on, at two pixels per unit.
const FACE_ON: &str = "--eye 50,8,8 --target 0,8,8 --ortho=8 --size 32 --aa 1 --background 204060";

fn stats(scratch: &Scratch, arguments: &str) -> Value {
    scratch.run(&format!("thumb {arguments} -o a.png --report -")).exits(0).json()["jobs"][0]["stats"].clone()
}

#[test]
fn portal_culling_changes_no_pixel_from_any_indoor_camera() {
    let mut views = 0;
    let mut culled = 0;
    for seed in 0..12 {
        let random = &mut Random(seed);
        let mut up_to = |max: [i32; 3]| IVec3::from(max.map(|max| (random.next_u64() % max as u64) as i32));
        let dungeon = Dungeon { rooms: up_to([3, 3, 3]) + IVec3::new(2, 2, 1), pitch: up_to([3, 3, 2]) + 4, seed };
        let scratch = Scratch::with(dungeon.files());
        let store = Arc::default();
        for _ in 0..40 {
            let mut point = || Vec3::from([(); 3].map(|()| random.next_signed()));
            let eye = (point() + 1.) / 2. * (dungeon.rooms * dungeon.pitch).as_vec3();
            let direction = point();
            // A near plane that cuts into a wall would show what lies behind it.
            let near_corner =
                |corner: i32| eye + (IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2).as_vec3() - 0.5) * 0.06;
            if (0..8).any(|corner| dungeon.room_at(near_corner(corner).floor().as_ivec3()).is_none()) {
                continue;
            }
            let draw = |portals: &str| {
                let mut shot = Shot::default();
                let text = |point: Vec3| format!("{},{},{}", point.x, point.y, point.z);
                let options = [
                    ("eye", &*text(eye)),
                    ("target", &text(eye + direction)),
                    ("size", "96x64"),
                    ("fov", "80"),
                    ("near", "0.01"),
                    ("set", portals),
                ];
                for (name, value) in options {
                    shot.set(name, value).unwrap();
                }
                let still =
                    Renderer::open(&scratch.path("dungeon.wmo"), &shot, &store, &Arc::default()).unwrap().still();
                still.unwrap().map(|still| (still.frame.colour, still.list.groups.unwrap().visible)).unwrap()
            };
            let (culled_pixels, visible) = draw("wow.portals=on");
            let (all_pixels, all) = draw("wow.portals=off");
            assert!(
                culled_pixels == all_pixels && culled_pixels.iter().all(|pixel| pixel[3] == 255),
                "{dungeon:?} from {eye} along {direction}"
            );
            assert!(visible.contains(&dungeon.room_at(eye.floor().as_ivec3()).unwrap()));
            views += 1;
            culled += usize::from(visible.len() > 1 && visible.len() < all.len());
        }
    }
    assert!(views > 200 && culled > 80, "{views} views, {culled} of them through a portal");
}

#[test]
fn only_the_groups_that_portal_traversal_reaches_are_read() {
    let scratch = Scratch::with(wow_sample::files());
    // The camera looks from the middle of the store at its far wall.
    let view = format!("{POTTERY} --eye=-4,3.5,1.8 --target=-8,3.5,1.5 --set wow.doodads=none --strict");
    assert_eq!(stats(&scratch, &view)["groups_visible"], json!([3]));
    let before = scratch.thumb(&view);
    for name in [
        "world/wmo/pottery_001.wmo",
        "world/wmo/pottery_002.wmo",
        "pottery/roof.blp",
        "pottery/brick.blp",
        "world/props/wheel.m2",
    ] {
        scratch.write(name, "ruined");
    }
    assert!(scratch.thumb(&view) == before);
    scratch.remove("world/wmo/pottery_002.wmo");
    let run = scratch.run(&format!("thumb {POTTERY} --set wow.portals=off")).exits(0);
    run.says("1 missing group file (pottery_002.wmo)").says("pottery_001.wmo: not a WMO");
}

#[test]
fn info_has_the_portal_graph_and_groups_can_be_chosen() {
    let scratch = Scratch::with(wow_sample::files());
    let details = &scratch.run("info world/wmo/pottery.wmo --json").exits(0).json()["details"];
    assert_eq!(details["layers"], json!([[0], [1], [2, 3]]));
    assert_eq!(details["groups"][1]["leads_to"], json!([0, 2, 3]));
    scratch.run("info world/wmo/pottery.wmo").says("group 1; name workshop; kind interior; leads to 0, 2, 3");
    for (groups, visible) in [("-0", json!([1, 2, 3])), ("1-3,!2", json!([1, 3]))] {
        assert_eq!(stats(&scratch, &format!("{POTTERY} --set wow.groups={groups}"))["groups_visible"], visible);
    }
    // From behind, and without perspective, no door is seen.
    assert_eq!(stats(&scratch, &format!("{POTTERY} --view back --ortho"))["groups_visible"], json!([0]));
    assert_eq!(stats(&scratch, &format!("{POTTERY} --view front --ortho"))["groups_visible"], json!([0, 1]));
}

#[test]
fn a_turntable_in_a_room_turns_on_the_spot() {
    let scratch = Scratch::with(wow_sample::files());
    scratch.run(&format!("turntable {POTTERY} --view room:3 --frames 4 --image-format frames --strict")).exits(0);
    for (frame, name) in scratch.files("out").iter().enumerate() {
        let turned = scratch.picture(&format!("out/{name}"));
        let alone = scratch.thumb(&format!("{POTTERY} --view room:3 --yaw {}", 90 * frame));
        let differing =
            turned.pixels().zip(alone.pixels()).filter(|(a, b)| (0..4).any(|i| a[i].abs_diff(b[i]) > 8)).count();
        assert!(differing < 10, "{name}: {differing}");
    }
    assert!(
        scratch.picture("out/pottery.wmo.turntable/0000.png") != scratch.picture("out/pottery.wmo.turntable/0002.png")
    );
    scratch.run(&format!("thumb {POTTERY} --view room:4")).exits(2).says("there is no group 4: the building has 4");
}

/// Returns the colour at the centre of a tile whose textures are (200, 100, 50, 128) and (40, 80, 160, 64).
fn colour_of(root_flags: u16, group: Group, material: Material, options: &str) -> [f32; 3] {
    let textures = [("a.blp", [200, 100, 50, 128]), ("b.blp", [40, 80, 160, 64])]
        .map(|(name, texel)| (name.to_owned(), blp(1, move |_, _| texel)));
    let building = Building {
        flags: root_flags,
        ambient: [40, 40, 40, 255],
        materials: vec![Material { textures: ["a.blp", "b.blp"], ..material }],
        groups: vec![group],
        ..Building::default()
    };
    let [r, g, b, _] = Scratch::with([building.files("t"), textures.into()].concat())
        .thumb(&format!("t.wmo {FACE_ON} {options}"))[(16, 16)]
        .0;
    [r, g, b].map(f32::from)
}

#[test]
fn colours_follow_the_clients_arithmetic() {
    let tile = || vec![(0, Mesh::tile(0., 0.).with_colour([100, 100, 100, 32]))];
    let t0 = Vec3::new(200., 100., 50.);
    let t1 = Vec3::new(40., 80., 160.);
    let ground = Vec3::new(32., 64., 96.);
    let inside = || Group::inside(tile());
    let plain = Material::default();
    let outside = || Group { flags: EXTERIOR | 0x4, ..Group::outside(tile()) };
    let transition = || Group { batches: [tile(), vec![], vec![]], ..inside() };
    let mixing = || Group { flags: INTERIOR | 0x100_0004, ..inside() };
    // The fix-up gives (100 + 100 * 32 / 64) / 2. The sun gives 0.2 + 0.4 head on. The blend weight is 32.
    let fixed = 75. / 127.5;
    let sun = 0.6;
    let weight = 32. / 255.;
    let alpha = 128. / 255.;
    // Each case has a name, the root's flags, the group, the material, options, and the expected colour.
    let cases = [
        ("interior", 0, inside(), plain, "", t0 * fixed),
        ("exterior", 0, outside(), plain, "", t0 * fixed * sun),
        ("window", 0, outside(), Material { flags: 0x20, ..plain }, "", t0 * fixed * (0.6 + 16. / 255.)),
        ("transition", 1, transition(), plain, "", t0 * (50. / 127.5) * (1. - weight + weight * sun)),
        ("unified", 0xA, inside(), plain, "", t0 * (40. / 255. + 100. / 127.5)),
        ("classic", 0xA, inside(), plain, "--set wow.profile=classic", t0 * fixed),
        ("modern", 0, outside(), plain, "--set wow.profile=modern", t0 * (sun + 55. / 127.5)),
        ("unlit", 0, inside(), plain, "--unlit", t0),
        ("alpha", 0, inside(), Material { blend: 2, ..plain }, "", ground.lerp(t0 * fixed, alpha)),
        ("add", 0, inside(), Material { blend: 3, ..plain }, "", ground + t0 * fixed * alpha),
        ("modulate twice", 0, inside(), Material { blend: 5, ..plain }, "", ground * t0 * fixed / 127.5),
        ("key", 0, inside(), Material { blend: 1, ..plain }, "", ground),
        ("modern key", 0, inside(), Material { blend: 1, ..plain }, "--unlit --set wow.profile=modern", t0),
        ("environment", 0, inside(), Material { shader: 3, ..plain }, "", t0 * fixed + t1 * alpha),
        ("metal", 0, inside(), Material { shader: 5, ..plain }, "", t0 * fixed + t0 * t1 / 255. * alpha),
        ("composite", 0, mixing(), Material { shader: 6, ..plain }, "", t1.lerp(t0, weight) * fixed),
        ("composite without weights", 0, inside(), Material { shader: 6, ..plain }, "", t0 * fixed),
        (
            "glowing layer",
            0,
            mixing(),
            Material { shader: 15, ..plain },
            "",
            (t1 * 0.75).lerp(t0, weight) * fixed + t1 * 0.25 * (1. - weight),
        ),
    ];
    for (name, flags, group, material, options, expected) in cases {
        let colour = Vec3::from(colour_of(
            flags,
            group,
            material,
            &format!("--light 1,0,0 --ambient 333333 --diffuse 666666 {options}"),
        ));
        assert!(colour.abs_diff_eq(expected.min(Vec3::splat(255.)), 2.5), "{name}: {colour}, not {expected}");
    }
}

#[test]
fn a_second_set_of_doodads_is_added_to_the_first() {
    let scratch = Scratch::with(wow_rules::files());
    let triangles =
        |set: &str| stats(&scratch, &format!("doodad-sets.wmo --set wow.doodads={set}"))["triangles"].clone();
    assert_eq!(["none", "0", "2", "set_a", "B"].map(triangles), [2, 14, 26, 26, 26]);
    scratch
        .run("thumb doodad-sets.wmo --set wow.doodads=9")
        .exits(0)
        .says("the sets are 0 `Set_$DefaultGlobal`, 1 `Set_A`");
}

#[test]
fn files_are_found_by_id_with_or_without_a_listfile() {
    let mut files = [wow_rules::tiles(&[Material::of("Letter.blp")]).files("named"), wow_rules::textures()].concat();
    let root = files[0].1.clone();
    let group = files[1].1.clone();
    // Without an MOTX chunk, a material's texture field is a file id.
    let mut numbered = [root.clone(), chunk("GFID", &words(&[77]))].concat();
    let at = |tag: &[u8]| root.windows(4).position(|bytes| bytes == tag).unwrap();
    numbered[at(b"XTOM")] = b'?';
    numbered[at(b"TMOM") + 8 + 12] = 55;
    files.extend([
        ("a/1.wmo".to_owned(), numbered.clone()),
        ("a/77.wmo".to_owned(), group.clone()),
        ("a/55.blp".to_owned(), files[2].1.clone()),
    ]);
    files.extend([
        ("b/1.wmo".to_owned(), numbered),
        ("b/rooms/hall.wmo".to_owned(), group),
        ("list.csv".to_owned(), b"77;b/rooms/hall.wmo\r\n55;letter.blp\r\n".to_vec()),
    ]);
    let scratch = Scratch::with(files);
    let expected = scratch.thumb("named.wmo --size 32 --set wow.profile=modern");
    assert!(
        scratch.thumb("a --size 32 --strict") == expected
            && scratch.thumb("b --size 32 --strict --set wow.listfile=list.csv") == expected
    );
}

#[test]
fn a_games_patches_apply_file_by_file() {
    let mut files = wow_sample::files();
    let scratch = Scratch::new();
    files.push((
        "(listfile)".to_owned(),
        files.iter().flat_map(|(name, _)| format!("{name}\r\n").into_bytes()).collect(),
    ));
    scratch.write("wow/Data/common.MPQ", mpq::archive(&files));
    let roof = |colour: [u8; 4]| mpq::archive(&vec![("pottery/roof.blp".to_owned(), blp(1, move |_, _| colour))]);
    let from_above =
        || scratch.thumb("wow/Data/common.MPQ/world/wmo/pottery.wmo --view top --unlit --size 16")[(8, 8)].0;
    for (level, name) in [(50, "expansion"), (100, "patch"), (110, "patch-2"), (120, "Patch-A")] {
        scratch.write(format!("wow/Data/{name}.MPQ"), roof([level, 0, 0, 255]));
        assert!(from_above()[0].abs_diff(level) <= 1, "{name}");
    }
    scratch.run("thumb wow --size 16 --strict").exits(0).says("wrote 5 pictures");
    scratch.write("loose/pottery.wmo", &files[0].1);
    for (name, bytes) in &files[1..5] {
        scratch.write(name.replace("world/wmo", "loose"), bytes);
    }
    scratch.run("thumb loose --size 16 --strict --assets wow").exits(0);
    scratch.write("wow/Data/patch-B.MPQ", mpq::archive(&vec![("pottery/roof.blp".to_owned(), mpq::DELETED.to_vec())]));
    scratch.run("thumb loose --size 16 --assets wow").says("1 missing texture (pottery\\roof.blp)");
}

#[test]
fn group_files_and_other_versions_are_refused_with_the_reason() {
    let scratch = Scratch::with(wow_sample::files());
    scratch
        .run("thumb world/wmo/pottery_002.wmo")
        .exits(2)
        .says("use its root, world/wmo/pottery.wmo")
        .says("wow.groups=2");
    for (version, message) in [(14, "version 14, of the 2003 alpha"), (16, "version 16")] {
        scratch.write("old.wmo", [chunk("MVER", &[version, 0, 0, 0]), chunk("MOMO", &[])].concat());
        scratch.run("thumb old.wmo").exits(2).says(message);
    }
}

#[test]
fn portal_cycles_bad_indices_and_truncated_files_give_a_message_or_a_picture() {
    // The portals lie in one plane, and each of three rooms claims to be in front of it.
    let mut building = wow_rules::tiles(&[Material::of("Letter.blp")]);
    let floor =
        |z| Group::inside(vec![(0, Mesh::default().quad(Vec3::new(-9., -9., z), Vec3::X * 18., Vec3::Y * 18.))]);
    building.groups.extend([floor(0.), floor(-1.), floor(-2.)]);
    let portal = |groups| Portal { origin: Vec3::new(-5., -9., -9.), u: Vec3::Y * 18., v: Vec3::Z * 18., groups };
    building.portals = [[1, 2], [2, 3], [3, 1], [1, 1], [1, 99]].map(portal).into();
    let scratch = Scratch::with([building.files("a"), wow_rules::textures()].concat());
    assert_eq!(stats(&scratch, "a.wmo --eye 0,0,2 --target=-5,0,0")["groups_visible"], json!([0, 1, 2, 3]));
    scratch.run("thumb a.wmo").exits(0).says("a portal reference names a portal or group that the file lacks");

    let files = wow_sample::files();
    let scratch = Scratch::with(files.clone());
    let store = || Arc::default();
    let mut shot = Shot::default();
    shot.set("size", "8").unwrap().set("view", "room:1").unwrap();
    for (name, bytes) in [&files[0], &files[2]] {
        for length in (0..bytes.len()).step_by(bytes.len() / 40) {
            scratch.write(name, &bytes[..length]);
            let warnings = Arc::default();
            let result = Renderer::open(&scratch.path(&files[0].0), &shot, &store(), &warnings)
                .and_then(|renderer| renderer.still());
            let ends_at_a_chunk = bytes[length..].get(2..4).is_some_and(|tag| tag == b"OM" || tag == b"FM");
            assert!(result.is_err() || !warnings.to_vec().is_empty() || ends_at_a_chunk, "{name} cut at {length}");
        }
        scratch.write(name, bytes);
    }
}

#[test]
fn a_neighbour_whose_header_is_damaged_is_reported() {
    let scratch = Scratch::with(wow_sample::files());
    let name = "world/wmo/pottery_002.wmo";
    scratch.write(name, &scratch.read(name)[..40]);
    scratch.run(&format!("thumb {POTTERY} --view room:1 --yaw 90 --strict")).exits(1).says(name);
}

#[test]
fn a_room_can_be_seen_without_perspective() {
    let picture = Scratch::with(wow_sample::files()).thumb(&format!("{POTTERY} --view room:1 --ortho=1"));
    assert_eq!(picture[(32, 32)][3], 255);
}

#[test]
fn an_exterior_whose_baked_colours_are_mostly_black_is_lit_by_the_sun_alone() {
    let building = |flags: u32, colours: [[u8; 4]; 3]| {
        let tiles = (0_u8..)
            .zip(colours)
            .map(|(index, colour)| (0, Mesh::tile(18. * f32::from(index), 0.).with_colour(colour)));
        let group = Group { flags, batches: [vec![], vec![], tiles.collect()], ..Group::default() };
        let materials = vec![Material::of(wow_rules::WHITE)];
        let files = Building { flags: 0x4, materials, groups: vec![group], ..Building::default() }.files("a");
        Scratch::with([files, wow_rules::textures()].concat())
    };
    let first_tile =
        |scratch: &Scratch, options: &str| scratch.thumb(&format!("a.wmo {FACE_ON} {options}"))[(16, 16)].0;
    const BLACK: [u8; 4] = [0, 0, 0, 255];
    const GREY: [u8; 4] = [127, 127, 127, 255];
    let sunlit = first_tile(&building(EXTERIOR, [BLACK; 3]), "");
    assert!(sunlit[0] > 150);
    let unbaked = building(0x20_080d, [BLACK, BLACK, GREY]);
    assert_eq!(["", "--set wow.profile=classic"].map(|options| first_tile(&unbaked, options)), [sunlit; 2]);
    assert_eq!(first_tile(&unbaked, "--set wow.profile=wrath"), BLACK);
    // A black part of a building that is otherwise baked is a shadow.
    assert_eq!(first_tile(&building(0x20_080d, [BLACK, GREY, GREY]), ""), BLACK);
}
