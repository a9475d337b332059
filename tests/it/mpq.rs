//! MPQ archives as the games read them: protected maps, patches, campaigns and layers.

use crate::builders::mpq::{self, Member};
use crate::builders::wc3::{card, flat};
use crate::support::Scratch;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

fn texture(colour: [u8; 3]) -> Member {
    Member::stored("letter.png", &flat(colour))
}

fn model() -> Member {
    Member::stored("a.mdl", &card())
}

fn listfile(names: impl AsRef<[u8]>) -> Member {
    Member::stored("(listfile)", names.as_ref())
}

#[track_caller]
fn colour_of(map: Vec<u8>) -> [u8; 3] {
    Scratch::with([("m.w3x", map)]).middle("m.w3x")
}

fn set_word(file: &mut [u8], offset: usize, word: u32) {
    file[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
}

fn word(file: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(file[offset..offset + 4].try_into().unwrap())
}

#[test]
fn decoy_headers_are_passed_over() {
    let real = mpq::of_members(&[model(), texture(GREEN)]);
    let decoy = |offset: usize, value: u32| {
        let mut header = real[..32].to_vec();
        set_word(&mut header, offset, value);
        header.resize(512, 0);
        header
    };
    let mut small_header = mpq::of_members(&[model(), texture(RED)]);
    set_word(&mut small_header, 4, 8);
    small_header.resize(small_header.len().next_multiple_of(512), 0);
    for before in [decoy(16, 0x7000_0000), decoy(24, 0), [decoy(28, 0), decoy(20, 0x7000_0000)].concat(), small_header]
    {
        assert_eq!(colour_of([before, real.clone()].concat()), GREEN);
    }
}

#[test]
fn false_and_cut_table_sizes_are_read_as_the_game_reads_them() {
    let clean = mpq::of_members(&[model(), texture(GREEN)]);
    let mut inflated = clean.clone();
    set_word(&mut inflated, 24, 32 | 0x9000_0000);
    set_word(&mut inflated, 28, 0x7fff_ffff);
    assert_eq!(colour_of(inflated), GREEN);

    // The hash table moves to the end of the file, which cuts off its last, empty slot.
    let mut cut = clean.clone();
    cut.extend(&clean[word(&clean, 16) as usize..][..31 * 16]);
    set_word(&mut cut, 16, clean.len() as u32);
    assert_eq!(colour_of(cut), GREEN);
}

#[test]
fn of_entries_with_one_name_the_last_neutral_one_wins() {
    let german = |colour| Member { locale: 0x407, ..texture(colour) };
    assert_eq!(colour_of(mpq::of_members(&[model(), texture(RED), texture(GREEN), german(BLUE)])), GREEN);
    assert_eq!(colour_of(mpq::of_members(&[model(), german(BLUE)])), BLUE);
}

#[test]
fn a_map_ignores_the_flags_that_its_game_does_not_know() {
    let model = card();
    let sector = [vec![2], miniz_oxide::deflate::compress_to_vec_zlib(&model, 6)].concat();
    for flag in [mpq::DELETE_MARKER, mpq::PATCH_FILE, mpq::SINGLE_UNIT] {
        let flagged = Member { flags: mpq::COMPRESS | flag, ..Member::compressed("a.mdl", model.len(), &sector) };
        assert_eq!(colour_of(mpq::of_members(&[flagged, texture(GREEN)])), GREEN, "{flag:#x}");
    }
}

#[test]
fn an_encrypted_model_with_checksums_is_found_without_its_name() {
    let model = card();
    let sector = [vec![2], miniz_oxide::deflate::compress_to_vec_zlib(&model, 6)].concat();
    let encrypted = Member::encrypted_with_checksums("secret.mdl", model.len(), &sector);
    assert_eq!(colour_of(mpq::of_members(&[encrypted, texture(GREEN)])), GREEN);
}

#[test]
fn a_sector_that_unpacks_short_ends_in_zeros() {
    let sector = [vec![2], miniz_oxide::deflate::compress_to_vec_zlib(&flat(GREEN), 6)].concat();
    assert_eq!(colour_of(mpq::of_members(&[model(), Member::compressed("letter.png", 1000, &sector)])), GREEN);
}

#[test]
fn a_method_that_is_not_supported_is_named() {
    for (method, name) in [(0x12, "lzma"), (0x01, "huffman"), (0x22, "sparse"), (0x41, "adpcm")] {
        let map = mpq::of_members(&[Member::compressed("a.mdl", 100, &[method, 1, 2]), listfile("a.mdl")]);
        let run = Scratch::with([("m.w3x", map)]).run("thumb m.w3x").exits(2);
        run.says(&format!("the compression method {name} is not supported"));
    }
}

#[test]
fn names_may_be_in_a_code_page_or_have_forward_slashes() {
    for (in_model, stored) in [
        (&b"\xcc\xf9\xcd\xbc\\a.png"[..], &b"\xcc\xf9\xcd\xbc\\a.png"[..]),
        (b"\xf1\xf2\xe5\xed\xe0.png", b"\xf1\xf2\xe5\xed\xe0.png"),
        (b"art/units/a.png", b"art/units/a.png"),
        (b"art/units\\a.png", b"art/units\\a.png"),
    ] {
        let card = String::from_utf8(card()).unwrap();
        let (before, after) = card.split_once("letter.png").unwrap();
        let model = Member::stored("a.mdl", &[before.as_bytes(), in_model, after.as_bytes()].concat());
        assert_eq!(colour_of(mpq::of_members(&[model, Member::stored(stored, &flat(GREEN))])), GREEN);
    }
    let map = mpq::of_members(&[Member::stored("units/a.mdl", &card()), texture(GREEN), listfile("units/a.mdl")]);
    let scratch = Scratch::with([("m.w3x", map)]);
    scratch.run("thumb m.w3x --size 16").exits(0);
    assert_eq!(scratch.files("out"), ["m.w3x/units/a.mdl.png"]);
}

#[test]
fn updates_patch_a_file_in_the_order_of_their_builds() {
    let version = |colour, padding| [flat(colour), vec![0; padding]].concat();
    let versions = [version(RED, 50), version(BLUE, 100), version(GREEN, 150)];
    let update = |from: usize| mpq::of_members(&[Member::patch("letter.png", &versions[from], &versions[from + 1])]);
    let scratch = Scratch::with([("a.mdl", card()), ("game/Data/wow-update-base-9999.MPQ", update(0))]);
    scratch
        .run("thumb a.mdl --assets game")
        .exits(0)
        .says("no archive beside this one has the version that it changes");
    scratch.write("game/Data/art.MPQ", mpq::of_members(&[Member::stored("letter.png", &versions[0])]));
    assert_eq!(scratch.middle("a.mdl --assets game"), BLUE);
    scratch.write("game/Data/wow-update-base-15000.MPQ", update(1));
    assert_eq!(scratch.middle("a.mdl --assets game"), GREEN);
}

#[test]
fn war3mod_comes_before_the_games_patch() {
    let archive = |colour| mpq::of_members(&[texture(colour)]);
    let files = [("a.mdl", card()), ("game/War3Patch.mpq", archive(RED)), ("game/War3Mod.mpq", archive(GREEN))];
    assert_eq!(Scratch::with(files).middle("a.mdl --assets game"), GREEN);
}

#[test]
fn a_map_in_a_campaign_takes_its_own_files_and_then_the_campaigns() {
    let own = mpq::of_members(&[model(), texture(BLUE), listfile("a.mdl")]);
    let bare = mpq::of_members(&[model(), listfile("a.mdl")]);
    let members =
        [Member::stored("1.w3x", &own), Member::stored("2.w3x", &bare), texture(GREEN), listfile("1.w3x;2.w3x")];
    let scratch = Scratch::with([("c.w3n", mpq::of_members(&members))]);
    scratch.run("thumb c.w3n --size 16 --strict").exits(0);
    assert_eq!(scratch.files("out"), ["c.w3n/1.w3x/a.mdl.png", "c.w3n/2.w3x/a.mdl.png"]);
    assert_eq!(["c.w3n/1.w3x/a.mdl", "c.w3n/2.w3x"].map(|input| scratch.middle(input)), [BLUE, GREEN]);
    scratch.write("loose/a.mdl", card());
    assert_eq!(scratch.middle("loose/a.mdl --assets c.w3n/1.w3x"), BLUE);
}

#[test]
fn a_model_in_a_layer_takes_that_layers_texture_and_then_the_maps() {
    let in_layer = |name: &str, bytes: &[u8]| Member::stored(format!("_HD.w3mod\\{name}"), bytes);
    let mut members = vec![model(), in_layer("war3mapImported\\a.mdl", &card()), texture(RED)];
    let scratch = Scratch::with([("bare.w3x", mpq::of_members(&members))]);
    members.push(in_layer("letter.png", &flat(GREEN)));
    scratch.write("m.w3x", mpq::of_members(&members));
    assert_eq!(scratch.middle("m.w3x/_HD.w3mod/war3mapImported/a.mdl"), GREEN);
    assert_eq!(scratch.middle("m.w3x/a.mdl"), RED);
    assert_eq!(scratch.middle("bare.w3x/_HD.w3mod/war3mapImported/a.mdl"), RED);
}
