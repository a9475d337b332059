//! Tests of how an M2 gets its skins and geosets: from the client's tables, a manifest, or the names of files.

use proptest::prelude::*;
use serde_json::json;

use crate::builders::m2::{Batch, Model, chunk};
use crate::builders::wdbc::{Client, Display, Section};
use crate::builders::wmo::{Mesh, blp, words};
use crate::builders::{Files, mpq, under};
use crate::support::{Scratch, seeded};

/// Returns a texture that is known by its red.
fn red(name: &str, red: u8) -> (String, Vec<u8>) {
    (format!("{name}.blp"), blp(1, |_, _| [red, 0, 0, 255]))
}

/// Returns a model that is a row of tiles, each with a geoset id and a texture.
fn row(version: u32, tiles: &[(u16, &'static str)]) -> Model {
    let tile = |(index, &(geoset_id, texture)): (u8, &(u16, _))| Batch {
        geoset_id,
        ..Batch::of(Mesh::tile(16. * f32::from(index), 0.), texture)
    };
    Model { version, ..Model::still((0..).zip(tiles).map(tile).collect()) }
}

/// Returns the red of each of the first `N` tiles, or 0 for one that is not drawn.
#[track_caller]
fn reds<const N: usize>(scratch: &Scratch, arguments: &str) -> [u8; N] {
    let y = 8 * N;
    let picture = scratch.thumb(&format!("{arguments} --unlit --size {y}x8 --ortho=8 --eye 50,{y},8 --target 0,{y},8"));
    std::array::from_fn(|tile| picture[(8 * tile as u32 + 4, 4)][0])
}

fn wolf_tables(client: Client) -> Files {
    let display = |id, model, skins| Display { id, model, skins, ..Display::default() };
    client.creature_tables(&[
        display(3, "Creature\\Other\\Wolf.mdx", ["WolfSkinGrey", "WolfSkinGrey", ""]),
        display(5, "CREATURE\\WOLF\\WOLF.MDX", ["Lost", "Collar", ""]),
        display(7, "Creature\\Wolf\\Wolf.mdx", ["Timber", "Collar", ""]),
        display(9, "Creature\\Wolf\\Wolf.mdx", ["WolfSkinGrey", "Collar", ""]),
    ])
}

fn wolf() -> Files {
    let skins = vec![red("Timber", 10), red("Collar", 20), red("WolfSkinGrey", 30)];
    under("Creature/Wolf", [row(264, &[(0, "11"), (0, "12")]).files("Wolf"), skins].concat())
}

const WOLF: &str = "Creature/Wolf/Wolf.m2";

#[test]
fn a_creature_takes_the_first_display_whose_files_exist() {
    for client in Client::ALL {
        let scratch = Scratch::with([wolf(), wolf_tables(client)].concat());
        assert_eq!(reds(&scratch, WOLF), [10, 20], "{client:?}");
        assert_eq!(reds(&scratch, &format!("{WOLF} --set wow.display=9")), [30, 20]);
        assert_eq!(reds(&scratch, &format!("{WOLF} --set wow.texture.12=Creature/Wolf/Timber.blp")), [10, 10]);
        let info = scratch.run(&format!("info {WOLF} --json")).json();
        assert_eq!(info["warnings"], json!([]));
        assert_eq!(info["details"]["display"], 7);
        assert_eq!(info["details"]["displays"][0], json!({ "id": 5, "skins": ["Lost", "Collar"] }));
    }
}

#[test]
fn a_display_that_cannot_be_shown_says_why() {
    let scratch = Scratch::with([wolf(), wolf_tables(Client::Wrath)].concat());
    let with = |id: &str| scratch.run(&format!("thumb {WOLF} --size 8 --set wow.display={id}"));
    with("3").exits(0).says("no display 3, so the default was used; its displays are 5, 7, 9");
    with("5").exits(0).says("1 missing texture (CREATURE/WOLF/Lost.blp)");
    with("grey").exits(2).says("wow.display needs auto|ID");
    let mut table = scratch.read("DBFilesClient/CreatureDisplayInfo.dbc");
    scratch.write("DBFilesClient/CreatureDisplayInfo.dbc", &table[..40]);
    with("auto").exits(0).says("CreatureDisplayInfo.dbc: byte 20").says("guessed");
    table[8] = 17;
    scratch.write("DBFilesClient/CreatureDisplayInfo.dbc", table);
    with("7").exits(0).says("rows of 17 fields in 64 bytes are not those of");
}

#[test]
fn vary_runs_through_each_models_displays() {
    let rock = row(264, &[(0, "Creature\\Wolf\\Timber.blp")]).files("Creature/Rock");
    let scratch = Scratch::with([wolf(), rock, wolf_tables(Client::Classic)].concat());
    scratch.run("thumb Creature --size 8 --vary wow.display=* --name {stem}-{wow.display}").exits(0);
    assert_eq!(scratch.files("out"), ["Rock-none.png", "Wolf-5.png", "Wolf-7.png", "Wolf-9.png"]);
    assert_eq!(scratch.picture("out/Wolf-9.png"), scratch.thumb(&format!("{WOLF} --size 8 --set wow.display=9")));
}

#[test]
fn tables_are_found_in_a_locale_archive_and_for_a_model_that_was_moved() {
    let tables = wolf_tables(Client::Wrath).into_iter().map(|(name, bytes)| (name.replace('/', "\\"), bytes));
    let scratch = Scratch::with(under("mod", wolf()));
    scratch.write("game/Data/enGB/locale-enGB.MPQ", mpq::archive(&tables.collect()));
    for assets in ["game", "game/Data"] {
        assert_eq!(reds(&scratch, &format!("mod/{WOLF} --assets {assets}")), [30, 30]);
        assert_eq!(reds(&scratch, &format!("mod/{WOLF} --assets {assets} --set wow.display=7")), [10, 20]);
    }
}

#[test]
fn a_guess_gives_each_skin_a_file_of_its_own_and_says_so() {
    let skins =
        vec![red("miner_hat01", 10), red("miner_Normal", 20), red("miner_belt_blue", 30), red("miner_belt", 40)];
    let scratch = Scratch::with([row(264, &[(0, "11"), (0, "12"), (0, "13")]).files("miner"), skins].concat());
    assert_eq!(reds(&scratch, "miner.m2"), [20, 40, 10]);
    scratch.run("thumb miner.m2 --strict").exits(0).says("3 guessed skins (miner_Normal.blp, ").says("[guess]");
}

#[test]
fn any_file_in_a_creatures_own_folder_may_be_its_skin() {
    let files = [row(264, &[(0, "11")]).files("Vole2"), vec![red("BrownSkin2", 10)]].concat();
    let scratch = Scratch::with([under("vole", files.clone()), under("downloads", files)].concat());
    assert_eq!(reds(&scratch, "vole/Vole2.m2"), [10]);
    scratch.run("thumb downloads/Vole2.m2").says("1 missing texture (type 11)");
}

#[test]
fn in_a_crowded_folder_a_guess_is_right_and_depends_only_on_its_neighbours() {
    let skins = (0..600).map(|number| red(&format!("in/item{number:03}"), (number % 250) as u8)).collect();
    let scratch = Scratch::with([row(264, &[(0, "2")]).files("in/item020"), skins].concat());
    assert_eq!(reds(&scratch, "in/item020.m2"), [20]);
    scratch.write("polykiln.toml", "[[job]]\ninputs = 'in'\nsize = 8\n");
    let is_cached = || scratch.run("run --report -").exits(0).json()["jobs"][0]["status"] == "cached";
    assert_eq!([is_cached(), is_cached()], [false, true]);
    scratch.write("in/item999.blp", red("", 1).1);
    assert!(is_cached());
    scratch.write("in/item020skin.blp", red("", 1).1);
    assert!(!is_cached());
}

#[test]
fn only_a_later_creature_or_a_display_chooses_among_variants() {
    let tiles = [0, 2, 101, 102, 402, 203].map(|id| (id, "a.blp"));
    let shown = |version, tables: Files, options: &str| {
        let scratch = Scratch::with([row(version, &tiles).files("pony"), vec![red("a", 1)], tables].concat());
        reds::<6>(&scratch, &format!("pony.m2 {options}"))
    };
    assert_eq!(shown(264, Vec::new(), ""), [1; 6]);
    assert_eq!(shown(274, Vec::new(), ""), [1, 1, 1, 0, 1, 1]);
    let display = Display { id: 1, model: "pony.mdx", geoset_variants: 0x32, ..Display::default() };
    assert_eq!(shown(264, Client::Wrath.creature_tables(&[display]), "--set wow.display=1"), [1, 1, 0, 1, 0, 1]);
}

#[test]
fn a_character_shows_one_variant_of_each_group_and_its_whole_head() {
    let tiles = [0, 1, 2, 401, 402, 701, 702, 1701, 3201, 3202, 3501].map(|id| (id, "1"));
    let scratch = Scratch::with([row(274, &tiles).files("orc"), vec![red("orcskin", 1)]].concat());
    assert_eq!(reds(&scratch, "orc.m2"), [1, 1, 0, 1, 0, 0, 1, 0, 1, 1, 0]);
}

/// Returns a character whose tiles are its body, three hair styles and two beards.
fn character(client: Client) -> Files {
    let section = |kind, variation, colour, textures| Section { kind, variation, colour, textures };
    let sections = [
        section(0, 0, 1, ["Character\\Elf\\ElfMaleSkin00_01.blp", "", ""]),
        section(0, 0, 0, ["Character\\Elf\\ElfMaleSkin00_00.blp", "", ""]),
        section(1, 0, 0, ["Character\\Elf\\Chin.blp", "Character\\Elf\\Brow.blp", ""]),
        section(3, 1, 0, ["Character\\Elf\\Short.blp", "", "Character\\Elf\\Scalp.blp"]),
        section(3, 2, 4, ["Character\\Elf\\Long.blp", "", ""]),
        section(4, 0, 0, ["Character\\Elf\\Pants.blp", "Character\\Elf\\Vest.blp", ""]),
    ];
    let model = row(264, &[(0, "1"), (1, "1"), (2, "6"), (3, "6"), (101, "6"), (102, "6")]).files("ElfMale");
    let textures = vec![
        ("ElfMaleSkin00_00.blp".to_owned(), blp(16, |_, _| [10, 0, 0, 255])),
        ("Scalp.blp".to_owned(), blp(1, |_, _| [230, 0, 0, 51])),
        red("ElfMaleSkin00_01", 11),
        red("Chin", 20),
        red("Brow", 30),
        red("Pants", 40),
        red("Vest", 50),
        red("Short", 60),
        red("Long", 61),
    ];
    [under("Character/Elf", [model, textures].concat()), client.character_tables(&sections)].concat()
}

const ELF: &str = "Character/Elf/ElfMale.m2";

#[test]
fn a_characters_body_is_put_together_from_its_sections() {
    for client in Client::ALL {
        let scratch = Scratch::with(character(client));
        let body = scratch
            .thumb(&format!("{ELF} --strict --unlit --size 16 --filter nearest --ortho=8 --eye 50,8,8 --target 0,8,8"));
        let left = Vec::from_iter((0..16).map(|y| body[(3, y)][0]));
        let right = Vec::from_iter((0..16).map(|y| body[(12, y)][0]));
        // The scalp is a fifth opaque, over the brow.
        assert_eq!(left, [&[10; 10][..], &[30 + 200 / 5; 2], &[20; 4]].concat(), "{client:?}");
        assert_eq!(right, [&[50; 4][..], &[10; 2], &[40; 4], &[10; 6]].concat());
    }
}

#[test]
fn a_character_has_hair_if_its_texture_is_found_and_a_display_makes_it_someone() {
    for client in Client::ALL {
        let display = Display { id: 8, model: "Character\\Elf\\ElfMale.mdx", extra_id: 4, ..Display::default() };
        let person = vec![client.npc_table(4, [1, 0, 2, 4, 1], "guard.blp")];
        let scratch = Scratch::with([character(client), client.creature_tables(&[display]), person].concat());
        assert_eq!(reds::<6>(&scratch, ELF)[2..], [60, 0, 60, 0], "{client:?}");
        assert_eq!(reds(&scratch, &format!("{ELF} --set wow.display=8")), [11, 0, 0, 61, 0, 61]);
        scratch.write("Textures/BakedNpcTextures/guard.blp", red("", 99).1);
        assert_eq!(reds(&scratch, &format!("{ELF} --set wow.display=8")), [99]);
        scratch.remove("Character/Elf/Short.blp");
        let [_, scalp, hair] = reds(&scratch, ELF);
        assert!(scalp > 0 && hair == 0);
    }
}

#[test]
fn the_name_of_a_replaceable_texture_is_never_read() {
    let mut files = row(264, &[(0, "11")]).files("deer");
    let record = u32::from_le_bytes(files[0].1[0x54..0x58].try_into().unwrap()) as usize;
    files[0].1[record + 8..][..8].copy_from_slice(&words(&[1, 0x7fff_0000]));
    assert_eq!(reds(&Scratch::with([files, vec![red("deerskin", 10)]].concat()), "deer.m2"), [10]);
}

/// Returns a model whose first texture has the id 8, and whose second is a skin.
pub fn exported(stem: &str) -> Files {
    let mut files = row(274, &[(0, "0"), (0, "11")]).files(stem);
    files[0].1 = [chunk(b"MD21", &files[0].1), chunk(b"SFID", &words(&[7])), chunk(b"TXID", &words(&[8, 8]))].concat();
    files
}

#[test]
fn a_raw_export_finds_its_files_by_its_manifest() {
    let mut files = exported("export/creature/bat/bat");
    files[1].0 = "export/creature/bat/lod/mesh.skin".to_owned();
    let scratch =
        Scratch::with([files, vec![red("export/spells/glow", 10), red("export/creature/bat/fur", 20)]].concat());
    let manifest = json!({
        "textures": [{ "fileDataID": 8, "file": "..\\..\\spells\\glow.blp" }, { "fileDataID": 9, "file": "fur.blp" }],
        "skins": [{ "fileDataID": 7, "file": "lod/mesh.skin" }],
    });
    let model = "export/creature/bat/bat.m2";
    for text in [manifest.to_string(), format!("\u{feff}{manifest:#}").replace('\n', "\r\n")] {
        scratch.write("export/creature/bat/bat.manifest.json", text);
        assert_eq!(reds(&scratch, model), [10, 20]);
        assert_eq!(scratch.run(&format!("info {model} --json")).json()["warnings"], json!([]));
    }
    scratch.write("export/creature/bat/bat.manifest.json", "{\n  \"textures\": [");
    scratch.run(&format!("thumb {model}")).says("bat.manifest.json: not a manifest of wow.export").says("line 2");
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn any_displays_are_listed_as_they_were_written(
        rows in prop::collection::btree_map(0u32..1 << 30, prop::array::uniform3("[a-zA-Z0-9_]{0,12}"), 1..20),
        client in prop::sample::select(&Client::ALL[..]),
    ) {
        let displays = Vec::from_iter(rows.iter().rev().map(|(&id, skins)| {
            Display { id, model: "a.mdx", skins: skins.each_ref().map(String::as_str), ..Display::default() }
        }));
        let scratch = Scratch::with([row(264, &[(0, "11")]).files("a"), client.creature_tables(&displays)].concat());
        let listed = rows.iter().map(|(id, skins)| {
            json!({ "id": id, "skins": Vec::from_iter(skins.iter().filter(|skin| !skin.is_empty())) })
        });
        prop_assert_eq!(&scratch.run("info a.m2 --json").json()["details"]["displays"], &json!(Vec::from_iter(listed)));
    }
}
