//! Installed games with CASC storage, as inputs and as assets.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use polykiln::internals::api::Session;
use polykiln::internals::assets::Store;
use polykiln::internals::assets::archive::casc::lookup3::hashlittle2_from;
use polykiln::internals::farm::gate::{Gate, Overwrite};
use polykiln::internals::farm::plan::Plan;
use polykiln::{DirEntry, FileSystem, Loader, MemoryFs, Metadata, ReadSeek, Shot};
use proptest::prelude::*;

use crate::builders::casc::{Game, State, Storage};
use crate::builders::casc_tables::RootForm::{self, Old, Split, Text, Tvfs, Version1, Version2};
use crate::builders::wc3::{card, flat};
use crate::builders::wmo::{Material, chunk, words};
use crate::builders::{Files, under, wow_rules, wow_sample};
use crate::support::{Scratch, seeded};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const GREY: [u8; 3] = [99; 3];

fn installed(game: &Game) -> Scratch {
    Scratch::with(under("game", game.installed()))
}

fn warcraft3(root: RootForm, files: &[(&str, Vec<u8>)]) -> Game {
    Game::new(root, files.iter().map(|(name, bytes)| (format!("War3.w3mod:{name}"), bytes.clone())).collect())
}

#[test]
fn lookup3_gives_its_authors_results() {
    let text = b"Four score and seven years ago";
    assert_eq!(hashlittle2_from([0, 0], b""), [0xdead_beef; 2]);
    assert_eq!(hashlittle2_from([0, 0], text), [0x1777_0551, 0xce72_26e6]);
    assert_eq!(hashlittle2_from([0, 1], text), [0xe360_7cae, 0xbd37_1de4]);
    assert_eq!(hashlittle2_from([1, 0], text), [0xcd62_8161, 0x6cbe_a4b3]);
}

/// If `POLYKILN_STORAGES` names a folder, this test also writes its installations there, for another reader to open.
#[test]
fn every_form_of_root_gives_back_the_files() {
    for root in [Old, Split, Version1, Version2, Tvfs, Text] {
        let prefix = if matches!(root, Tvfs | Text) { "war3.w3mod:" } else { "" };
        let files = wow_sample::files().into_iter().map(|(name, bytes)| (format!("{prefix}{name}"), bytes));
        let game = Game::new(root, files.collect());
        let scratch = installed(&game);
        let store = Store::default();
        for file in &game.files {
            let path = scratch.path("game").join(file.name.replace(':', "/").to_uppercase());
            assert!(store.read(&path).unwrap() == file.bytes, "{root:?}: {}", file.name);
        }
        for (name, bytes) in game.installed().into_iter().filter(|_| std::env::var_os("POLYKILN_STORAGES").is_some()) {
            let folder = PathBuf::from(std::env::var_os("POLYKILN_STORAGES").unwrap());
            crate::support::write_file(&folder.join(format!("{root:?}/{name}")), bytes);
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_files_are_read_back(
        files in prop::collection::btree_map("[a-c]{1,3}(/[a-c]{1,3}){0,2}\\.x", prop::collection::vec(0..4u8, 1..3000), 1..30),
        root in prop::sample::select(vec![Old, Split, Version1, Version2, Tvfs, Text]),
    ) {
        let mut game = Game::new(root, files.into_iter().collect());
        game.files[0].state = State::InJournal;
        let scratch = installed(&game);
        let store = Store::default();
        for file in &game.files {
            prop_assert!(store.read(&scratch.path("game").join(&file.name)).unwrap() == file.bytes);
        }
    }
}

#[test]
fn world_of_warcraft_is_drawn_like_its_loose_files() {
    let loose = Scratch::with(wow_sample::files());
    let expected = loose.thumb("world/wmo/pottery.wmo --size 32 --strict");
    let mut game = Game::new(Version2, wow_sample::files());
    assert!(installed(&game).thumb("game/World/WMO/Pottery.wmo --size 32 --strict") == expected);

    game.has_name_hashes = false;
    let scratch = installed(&game);
    scratch.run("thumb game/world/wmo/pottery.wmo").exits(2).says("not in this game").says("--set wow.listfile=FILE");
    scratch.run("thumb game/world").exits(2).says("known only from --set wow.listfile=FILE");
    scratch.write("list.csv", game.listfile());
    let options = "--size 32 --strict --set wow.listfile=list.csv";
    let id = game.files.iter().find(|file| file.name == "world/wmo/pottery.wmo").unwrap().id;
    // A folder on the disk must not hide the storage's.
    scratch.write("game/world/wmo/notes.txt", "");
    for input in ["game/world/wmo/pottery.wmo", "game/world/wmo", "game/**/*.wmo", &format!("game/{id}.wmo")] {
        assert!(scratch.thumb(&format!("{input} {options}")) == expected, "{input}");
    }
    scratch.run(&format!("thumb game {options}")).exits(0);
    loose.run("thumb . --size 32").exits(0);
    assert_eq!(scratch.files("out"), loose.files("out"));
    scratch.run("info game --set wow.listfile=list.csv").exits(0).says("world/props/pot.m2");
    scratch.run("collect game/world -o copy --set wow.listfile=list.csv").exits(0);
    assert!(scratch.files("copy").contains(&"world/props/pot.m2".to_owned()));
    scratch.run("explain game --set wow.listfile=list.csv").exits(2).says("name one of its models");
}

#[test]
fn a_model_that_names_its_files_by_id_needs_no_listfile() {
    let files = [wow_rules::tiles(&[Material::of("Letter.blp")]).files("named"), wow_rules::textures()].concat();
    let expected = Scratch::with(files.clone()).thumb("named.wmo --size 32 --set wow.profile=modern");
    let mut game = Game { has_name_hashes: false, ..Game::new(Version2, files[..3].to_vec()) };
    // Without an MOTX chunk, a material's texture field is a file id.
    let root = &mut game.files[0].bytes;
    root.extend(chunk("GFID", &words(&[102])));
    let at = |tag: &[u8]| files[0].1.windows(4).position(|bytes| bytes == tag).unwrap();
    root[at(b"XTOM")] = b'?';
    root[at(b"TMOM") + 8 + 12] = 103;
    let scratch = installed(&game);
    scratch.write("export/a.wmo", &game.files[0].bytes);
    scratch.write("other.csv", "5;a/b.m2");
    for input in ["game/101.wmo", "game/101", "game", "game --set wow.listfile=other.csv", "export/a.wmo --assets game"]
    {
        assert!(scratch.thumb(&format!("{input} --size 32 --strict")) == expected, "{input}");
    }
}

#[test]
fn a_model_that_is_known_by_its_id_does_not_take_another_id_for_its_own_files() {
    let files = crate::m2::animated(274, 0x21).files_with_skeleton("a", None);
    let mut game = Game { has_name_hashes: false, ..Game::new(Version2, files.clone()) };
    game.files[0].bytes.extend(crate::builders::m2::chunk(b"SFID", &words(&[102])));
    game.files[0].id = 101;
    game.files[2].id = 1;
    game.files.sort_by_key(|file| file.id);
    let loose = Scratch::with(files).thumb("a.m2 --size 32 --clip walk --time 0.4 --eye 90,0,0 --target 0,0,0");
    assert!(
        installed(&game).thumb("game/101.m2 --size 32 --clip walk --time 0.4 --eye 90,0,0 --target 0,0,0") == loose
    );
}

#[test]
fn the_manuals_plan_for_a_whole_game_names_each_thumbnail_by_its_content() {
    let page = std::fs::read_to_string(crate::support::repository().join("docs/world-of-warcraft.md")).unwrap();
    let plan = page.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let thumbnails = |game: &Game| {
        let scratch = Scratch::with(under("World of Warcraft", game.installed()));
        scratch.write("listfile.csv", game.listfile());
        scratch.write("polykiln.toml", plan);
        for shard in 1..=2 {
            scratch.run(&format!("run --shard {shard}/2 --size 16")).exits(0);
        }
        let report = scratch.run("merge --report -").exits(0).json();
        assert_eq!(report["jobs"].as_array().unwrap().len(), scratch.files("out/thumbs").len());
        scratch.files("out/thumbs")
    };
    let mut game = Game::new(Version2, wow_sample::files());
    let before = thumbnails(&game);
    assert!(before.len() > 3 && before.iter().all(|name| name.len() == 21 && name.ends_with(".webp")), "{before:?}");
    game.files.iter_mut().find(|file| file.name == "world/props/pot.m2").unwrap().bytes.push(0);
    assert_eq!(thumbnails(&game).iter().filter(|name| !before.contains(name)).count(), 1);
}

#[test]
fn a_product_is_chosen_by_setting_or_by_its_folder() {
    let mut storage = Storage::default();
    for (product, colour) in [("wow_classic", BLUE), ("wow", GREEN)] {
        let files = vec![("a.mdl".to_owned(), card()), ("letter.png".to_owned(), flat(colour))];
        storage.add_game(&Game { product, ..Game::new(Split, files) });
    }
    let scratch = Scratch::with(under("game", storage.files()));
    scratch.write("game/_classic_/.flavor.info", "Product Flavor!STRING:0\nwow_classic\n");
    assert_eq!(scratch.middle("game/a.mdl"), GREEN);
    assert_eq!(scratch.middle("game/a.mdl --set wow.product=wow_classic"), BLUE);
    assert_eq!(scratch.middle("game/_classic_/a.mdl"), BLUE);
    scratch.run("thumb game --set wow.product=wowt").exits(2).says("wow.product can be wow, wow_classic");

    let loader = Loader::new();
    for (product, colour) in [("wow", GREEN), ("wow_classic", BLUE)] {
        let mut shot = Shot::default().size(16, 16);
        shot.set("set", &format!("wow.product={product}")).unwrap();
        let picture = loader.open(scratch.path("game/a.mdl"), &shot).unwrap().render().unwrap();
        assert_eq!(picture.rgba()[4 * (8 * 16 + 8)..][..3], colour, "{product}");
    }
}

#[test]
fn warcraft3_takes_textures_from_its_layers_in_order() {
    let files = [
        ("letter.png", flat(RED)),
        ("_hd.w3mod:letter.dds", flat(GREEN)),
        ("_de.w3mod:letter.png", flat(GREY)),
        ("_tilesets/L.w3mod:letter.png", flat(BLUE)),
        ("units/a.mdl", card()),
        ("_hd.w3mod:units/a.mdl", card()),
        ("_de.w3mod:units/a.mdl", card()),
    ];
    for root in [Tvfs, Text] {
        let scratch = installed(&warcraft3(root, &files));
        scratch.write("map/a.mdl", card());
        let with = |options: &str| scratch.middle(&format!("map/a.mdl --assets game{options}"));
        let options = ["", " --set wc3.graphics=hd", " --set wc3.graphics=de", " --set wc3.tileset=L"];
        assert_eq!(options.map(with), [RED, GREEN, GREY, BLUE]);
        assert_eq!(scratch.middle("map/a.mdl --assets game/war3.w3mod --set wc3.graphics=hd"), GREEN);
        let own = |layer: &str| scratch.middle(&format!("game/war3.w3mod/{layer}units/a.mdl"));
        assert_eq!(["", "_hd.w3mod/", "_de.w3mod/"].map(own), [RED, GREEN, GREY]);
        scratch.run("thumb game/war3.w3mod/_hd.w3mod --size 16").exits(0).says("wrote out/units/a.mdl.png");

        scratch.write("map/letter.png", flat([7; 3]));
        assert_eq!(with(" --set wc3.graphics=hd"), [7; 3]);
    }
}

#[test]
fn warcraft3_finds_localised_deprecated_and_renamed_textures() {
    let colour_with = |game: Game| {
        let scratch = installed(&game);
        scratch.write("map/a.mdl", card());
        scratch.middle("map/a.mdl --assets game")
    };
    let files = [
        ("letter.png", flat(RED)),
        ("_locales/enus.w3mod:letter.png", flat(BLUE)),
        ("_locales/dede.w3mod:letter.png", flat(GREEN)),
    ];
    let mut german = warcraft3(Tvfs, &files);
    german.files[1].state = State::NotDownloaded;
    assert_eq!([warcraft3(Tvfs, &files), german].map(colour_with), [BLUE, GREEN]);
    assert_eq!(colour_with(warcraft3(Tvfs, &[("_deprecated.w3mod:letter.png", flat(GREEN))])), GREEN);
    let aliases = br#"[{"src": "Letter.blp", "dest": "New\\Name.blp"}]"#.to_vec();
    assert_eq!(colour_with(warcraft3(Tvfs, &[("filealiases.json", aliases), ("new/name.dds", flat(GREEN))])), GREEN);
    assert_eq!(colour_with(Game::new(Tvfs, vec![("War3.mpq:letter.png".to_owned(), flat(GREEN))])), GREEN);
}

#[test]
fn absent_undownloaded_and_encrypted_files_are_told_apart() {
    for root in [Split, Tvfs] {
        let mut game = Game::new(root, vec![("a.mdl".to_owned(), card()), ("letter.png".to_owned(), flat(RED))]);
        for (state, message) in [
            (State::NotDownloaded, "has not been downloaded"),
            (State::Encrypted, "encrypted, with the key 0123456789ABCDEF"),
        ] {
            game.files[1].state = state;
            installed(&game).run("thumb game/a.mdl").exits(0).says("letter.png").says(message);
        }
        game.files.pop();
        let scratch = installed(&game);
        scratch.run("thumb game/a.mdl").exits(0).says("1 missing texture").says("not in this game");
        scratch.run("thumb game/b.mdl").exits(2).says("game/b.mdl: this file is not in this game");
    }
}

#[test]
fn a_damaged_storage_is_named_with_the_cause() {
    let files = warcraft3(Tvfs, &[("letter.png", flat(RED))]).installed();
    type Damage = fn(&mut Vec<u8>);
    let cases: [(&str, Damage, &str); 4] = [
        (".build.info", Vec::clear, "this names no build of the game"),
        ("Data/config", Vec::clear, "its build config names no encoding table"),
        ("Data/data/data", |data| data.truncate(40), "the packed file is cut short"),
        ("Data/data/00", |index| index[8] = 5, "this index has version 5"),
    ];
    for (start, damage, cause) in cases {
        let mut files: Files = files.clone();
        files.iter_mut().filter(|(name, _)| name.starts_with(start)).for_each(|(_, bytes)| damage(bytes));
        let scratch = Scratch::with(under("game", files));
        scratch.write("a.mdl", card());
        scratch.run("thumb game").exits(2).says(cause);
        scratch.run("thumb a.mdl --assets game").exits(0).says(cause);
    }
}

#[test]
fn the_cache_knows_a_file_by_its_content_key() {
    let game = |colour| Game::new(Split, vec![("a.mdl".to_owned(), card()), ("letter.png".to_owned(), flat(colour))]);
    let scratch = installed(&game(RED));
    scratch.write("polykiln.toml", "version = 1\n[[job]]\nname = \"t\"\nkind = \"thumb\"\ninputs = [\"game/a.mdl\"]\n");
    scratch.run("run").exits(0);
    // The model is the first file of the storage, and could no longer be unpacked.
    let mut data = scratch.read("game/Data/data/data.000");
    data[30..34].copy_from_slice(b"LOST");
    scratch.write("game/Data/data/data.000", data);
    scratch.run("thumb game/a.mdl").exits(2).says("does not start with BLTE");
    assert_eq!(scratch.run("run --report -").exits(0).json()["jobs"][0]["status"], "cached");

    for (name, bytes) in under("game", game(GREEN).installed()) {
        scratch.write(name, bytes);
    }
    scratch.run("run --dry-run").exits(0).says("letter.png");
}

/// A file system that lists the files that are opened.
struct Logged(MemoryFs, Arc<Mutex<Vec<PathBuf>>>);

impl FileSystem for Logged {
    fn metadata(&self, path: &Path) -> std::io::Result<Metadata> {
        self.0.metadata(path)
    }

    fn read_dir(&self, path: &Path) -> std::io::Result<Vec<DirEntry>> {
        self.0.read_dir(path)
    }

    fn open(&self, path: &Path) -> std::io::Result<Box<dyn ReadSeek + '_>> {
        self.1.lock().unwrap().push(path.to_owned());
        self.0.open(path)
    }
}

#[test]
fn a_batch_opens_the_storage_once() {
    let game = warcraft3(Tvfs, &[("letter.png", flat(RED)), ("a.mdl", card()), ("b.mdl", card()), ("c.mdl", card())]);
    let scratch = installed(&game);
    scratch.write("polykiln.toml", "version = 1\n[[job]]\nname = \"t\"\nkind = \"thumb\"\ninputs = [\"game\"]\n");
    let files = game.installed().into_iter().map(|(name, bytes)| (scratch.path("game").join(name), bytes));
    let opened = Arc::default();
    let loader = Loader::new().file_system(Logged(MemoryFs::from_iter(files), Arc::clone(&opened)));
    let plan = Plan::load(&scratch.path("polykiln.toml")).unwrap();
    let inputs = plan.search(&Default::default(), &loader).unwrap();
    let tasks = plan.tasks(inputs, &Default::default(), &loader).unwrap().tasks;
    assert_eq!(tasks.len(), 3);
    for task in tasks {
        assert_eq!(task.job.run(&Session::new(&loader), &Gate::new(Overwrite::Off)).error, None);
    }
    let indexes = opened.lock().unwrap().iter().filter(|path| path.extension() == Some("idx".as_ref())).count();
    assert_eq!(indexes, 16);
}
