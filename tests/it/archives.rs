//! MPQ archives and maps, as inputs and as assets.

use crate::builders::{self, mpq, wc3_sample};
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
    scratch.run("info maps/bare.w3x").exits(2).says("name one of its models");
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
