//! Archives and maps, as inputs and as assets.

use crate::builders::hpi::{self, Packing};
use crate::builders::{self, cob, mpq, ta_sample, wc3_sample};
use crate::support::Scratch;

fn loose_picture() -> image::RgbaImage {
    Scratch::with(wc3_sample::files()).thumb("brazier.mdl --size 48 --strict")
}

#[test]
fn a_map_is_drawn_like_its_files_with_or_without_their_names() {
    let map = |members: &builders::Files| [b"HM3W".to_vec(), vec![0; 508], mpq::archive(members)].concat();
    let mut members = wc3_sample::files();
    members[0].0 = "Units/Brazier.mdl".to_owned();
    let scratch = Scratch::with([("maps/bare.w3x", map(&members))]);
    members.push(("(listfile)".to_owned(), b"Units\\Brazier.mdl\r\n".to_vec()));
    scratch.write("maps/listed.w3x", map(&members));

    scratch.run("thumb maps --size 48 --strict").exits(0);
    let names = scratch.files("out");
    assert_eq!(names, ["bare.w3x/unnamed/00000.mdx.png", "listed.w3x/Units/Brazier.mdl.png"]);
    assert!(names.iter().all(|name| scratch.picture(&format!("out/{name}")) == loose_picture()));
    assert!(scratch.thumb("maps/bare.w3x/units/brazier.MDL --size 48 --strict") == loose_picture());
    for inputs in ["maps/listed.w3x/units", "maps/listed.w3x/units/*.mdl", "maps/**/*.mdl"] {
        assert!(scratch.thumb(&format!("{inputs} --size 48")) == loose_picture(), "{inputs}");
    }
    for command in ["init maps", "accept maps", "check maps"] {
        scratch.run(command).exits(0);
    }
    scratch.run("explain maps/bare.w3x").exits(2).says("name one of its models");
    scratch.run("info maps/bare.w3x").exits(0).says("bare.w3x/unnamed/00000.mdx");
    scratch.run("thumb maps/bare.w3x/lost.mdx").exits(2).says("no such member");
    scratch.write("cut.w3x", &map(&members)[..600]);
    scratch.run("thumb cut.w3x").exits(2).says("cut.w3x: the archive is cut short");
}

#[test]
fn a_games_archives_serve_as_assets_with_the_patch_first() {
    let mut textures = wc3_sample::files();
    let scratch = Scratch::with(builders::under("models", vec![textures.remove(0)]));
    let outdated =
        textures.iter().map(|(name, _)| (name.clone(), builders::png(1, 1, |_, _| [0, 255, 0, 255]))).collect();
    scratch.write("game/War3x.mpq", mpq::archive(&outdated));
    scratch.write("game/War3Patch.mpq", mpq::archive(&textures));
    scratch.run("thumb models --strict").exits(1).says("point --assets at the game");
    let with = |assets: &str| scratch.thumb(&format!("models/brazier.mdl --size 48 --strict --assets {assets}"));
    assert!(with("game") == loose_picture() && with("game/War3Patch.mpq") == loose_picture());
    assert!(with("game/War3x.mpq") != loose_picture());
}

#[test]
fn every_kind_of_hpi_is_drawn_like_its_files() {
    let mut files = ta_sample::files();
    // This member is longer than one chunk.
    files[0].1.resize(150_000, 0);
    let scratch = Scratch::with(builders::under("loose", files.clone()));
    let loose = scratch.thumb("loose --size 48 --strict");
    let archives = [
        ("stored.hpi", hpi::archive(&files, Packing::Stored, 0)),
        ("keyed.ufo", hpi::archive(&files, Packing::Lz77, 0x7d)),
        ("zlib.CCX", hpi::archive(&files, Packing::Zlib, 0xaf)),
        ("kingdoms.hpi", hpi::second_version(&files)),
    ];
    scratch.write("bare/stoker.3do", &files[0].1);
    for (number, (name, bytes)) in archives.into_iter().enumerate() {
        let name = format!("{number}/{name}");
        scratch.write(&name, bytes);
        for input in [
            name.clone(),
            format!("{name}/OBJECTS3D/Stoker.3do"),
            format!("{name}/units/stoker.fbi"),
            format!("bare --assets {name}"),
        ] {
            assert!(scratch.thumb(&format!("{input} --size 48 --strict")) == loose, "{input}");
        }
    }
}

#[test]
fn a_game_folder_mounts_in_the_games_order() {
    let lifting = |height: f32| {
        let script = cob::script(&[], &[("Create", cob::move_now("ground", cob::Y, height))]);
        vec![("scripts/stoker.cob".to_owned(), script)]
    };
    let scratch = Scratch::with([("game/totala1.hpi", hpi::archive(&ta_sample::files(), Packing::Zlib, 0))]);
    let lift =
        || scratch.run("info game/totala1.hpi/objects3d/stoker.3do --json").exits(0).json()["bounds"]["min"][1].clone();
    // Each is mounted before all the earlier ones.
    for (height, name) in (1u8..).zip(["a.hpi", "_.ufo", "z.ufo", "B.UFO", "z.ccx", "rev31.gp3"]) {
        scratch.write(format!("game/{name}"), hpi::archive(&lifting(height.into()), Packing::Stored, 0));
        assert_eq!(lift(), f64::from(height), "{name}");
    }
    scratch.write("game/Scripts/STOKER.cob", &lifting(9.0)[0].1);
    assert_eq!(lift(), 9.0);

    // A search gives only the model that the game would use.
    scratch.write("game/rev31.gp3", hpi::archive(&ta_sample::files()[..1].to_vec(), Packing::Stored, 0));
    scratch.run("thumb game --size 16 --strict").exits(0);
    assert_eq!(scratch.files("out"), ["rev31.gp3/objects3d/stoker.3do.png"]);

    scratch.write(
        "game/totala2.hpi",
        hpi::archive(&vec![("objects3d/other.3do".to_owned(), ta_sample::files().remove(0).1)], Packing::Stored, 0),
    );
    scratch.run("init game").exits(0);
    scratch.run("run game --only thumbs").exits(0).says("wrote 2 pictures");

    // Add-ons that merely share a folder know nothing of each other.
    scratch.write("downloads/a.ufo", hpi::archive(&lifting(5.0), Packing::Stored, 0));
    scratch.write("downloads/b.ufo", scratch.read("game/totala1.hpi"));
    assert_eq!(scratch.run("info downloads/b.ufo/objects3d/stoker.3do --json").json()["bounds"]["min"][1], 0.0);
}

#[test]
fn damage_to_an_hpi_affects_only_the_damaged_members() {
    let mut files = ta_sample::files();
    files.extend([("objects3d/twin.3do".to_owned(), files[0].1.clone()), ("maps/big.tnt".to_owned(), vec![7; 99])]);
    files.push(("../objects3d/escape.3do".to_owned(), files[0].1.clone()));
    let mut archive = hpi::archive(&files, Packing::Lz77, 0);
    let chunks: Vec<_> = (0..archive.len()).filter(|&at| archive[at..].starts_with(b"SQSH")).collect();
    // By folder, the second is the map's and the fourth the twin's.
    archive[chunks[1] + 30] ^= 1;
    archive[chunks[3] + 30] ^= 1;
    let scratch = Scratch::with([
        ("game/cut.ufo", archive[..100].to_vec()),
        ("game/save.ufo", b"HAPIBANK".to_vec()),
        ("game/a.hpi", archive),
    ]);
    let run = scratch.run("thumb game --size 16").exits(2);
    let run = run
        .says(&format!("twin.3do: the chunk at byte {} of the archive is damaged: its checksum is wrong", chunks[3]));
    let run =
        run.says("the archive is damaged or cut short").says("save.ufo: not an HPI archive: this is a saved game");
    assert!(!run.stderr.contains("big.tnt"));
    assert_eq!(scratch.files("out"), ["a.hpi/objects3d/stoker.3do.png"]);
}
