//! The public library, used as another crate would use it.

use std::error::Error as _;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use image::AnimationDecoder;
use polykiln::{
    AnimationFormat, AtlasFormat, Axis, DirEntry, ErrorKind, FaceStatus, FileSystem, HitStatus, ImageFormat, Layout,
    Loader, MemoryFs, Metadata, Model, Overlay, Pass, Picture, Pivot, ReadSeek, Sheet, SheetOptions, Shot,
    TextureFilter, Turn, TurntableOptions, View,
};

use crate::builders::mpq;
use crate::support::{SAMPLE, Scratch, files_below, repository};

/// An OpenBVE square from (0, 0) to (2, 2) with `paint.png` on it, which faces -z.
const SQUARE: &str = "[MeshBuilder]\nVertex 0,2,0\nVertex 2,2,0\nVertex 2,0,0\nVertex 0,0,0\nFace 0,1,2,3\n\
                      Load paint.png\nCoordinates 0,0,0\nCoordinates 1,1,0\nCoordinates 2,1,1\nCoordinates 3,0,1\n";
const ORANGE: [u8; 4] = [250, 120, 10, 255];

fn paint() -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(2, 2, image::Rgba(ORANGE)).write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

fn square_files() -> MemoryFs {
    MemoryFs::from_iter([("objects/square.b3d", SQUARE.into()), ("objects\\PAINT.png", paint())])
}

/// Shows x and y from -1 to 3 in 8 pixels, so that the square covers the middle 4 by 4.
fn face_on() -> Shot {
    Shot::default().size(8, 8).eye([1.0, 1.0, -5.0]).target([1.0, 1.0, 0.0]).ortho(2.0).unlit(true).aa(1)
}

fn assert_is_the_square(picture: &Picture) {
    let is_inside = |i: usize| (2..6).contains(&(i % 8)) && (2..6).contains(&(i / 8));
    let expected: Vec<u8> = (0..64).flat_map(|i| if is_inside(i) { ORANGE } else { [0; 4] }).collect();
    assert_eq!(picture.rgba(), expected);
    assert_eq!(picture.warnings(), []);
}

/// Copies a folder of the samples into memory.
fn samples(folder: &str) -> MemoryFs {
    let top = repository().join("golden/samples").join(folder);
    files_below(&top).iter().map(|name| (name, std::fs::read(top.join(name)).unwrap())).collect()
}

/// A file system that logs the position of every read.
#[derive(Clone)]
struct LoggingFs {
    files: MemoryFs,
    reads: Arc<Mutex<Vec<LoggedRead>>>,
    /// How long the next `open` takes.
    next_delay: Arc<Mutex<Duration>>,
}

struct LoggedRead {
    path: PathBuf,
    offset: u64,
}

struct LoggingFile<'a> {
    path: PathBuf,
    file: Box<dyn ReadSeek + 'a>,
    reads: &'a Mutex<Vec<LoggedRead>>,
}

impl LoggingFs {
    fn new(files: MemoryFs) -> Self {
        Self { files, reads: Arc::default(), next_delay: Arc::default() }
    }

    fn reads_at(&self, file_name: &str, offset: u64) -> usize {
        self.reads.lock().unwrap().iter().filter(|read| read.path.ends_with(file_name) && read.offset == offset).count()
    }
}

impl FileSystem for LoggingFs {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.files.metadata(path)
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        self.files.read_dir(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek + '_>> {
        std::thread::sleep(std::mem::take(&mut self.next_delay.lock().unwrap()));
        Ok(Box::new(LoggingFile { path: path.to_owned(), file: self.files.open(path)?, reads: &self.reads }))
    }
}

impl Read for LoggingFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reads.lock().unwrap().push(LoggedRead { path: self.path.clone(), offset: self.file.stream_position()? });
        self.file.read(buffer)
    }
}

impl Seek for LoggingFile<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}

#[test]
fn a_model_and_its_texture_are_drawn_from_memory() {
    let loader = Loader::new().file_system(square_files());
    for path in ["objects/square.b3d", "/objects/square.b3d", "./objects/../objects/square.b3d"] {
        assert_is_the_square(&loader.open(path, &face_on()).unwrap().render().unwrap());
    }
}

#[test]
fn every_format_draws_from_memory_as_its_golden_was_drawn_from_the_disk() {
    for model in
        ["ta/objects3d/stoker.3do", "x/koi.x", "wc3/brazier.mdl", "wow/world/wmo/pottery.wmo", "bve/halt.animated"]
    {
        let (folder, path) = model.split_once('/').unwrap();
        let picture =
            Loader::new().file_system(samples(folder)).open(path, &Shot::default()).unwrap().render().unwrap();
        let golden = Picture::open(repository().join(format!("golden/samples/pictures/{model}.png"))).unwrap();
        assert_eq!(picture.compare(&golden, 0).unwrap().pixels, 0, "{model}");
    }
}

#[test]
fn a_loader_with_its_own_file_system_does_not_see_the_disk() {
    let loader = Loader::new().file_system(square_files());
    assert_eq!(loader.open(SAMPLE, &Shot::default()).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(loader.assets(repository()).open("objects/square.b3d", &face_on()).unwrap_err().kind(), ErrorKind::Io);
}

#[test]
fn a_loaders_assets_supply_what_lies_nowhere_near_the_model() {
    let mut files = samples("x");
    let textures: Vec<_> =
        files_below(&repository().join("golden/samples/x")).into_iter().filter(|name| name != "koi.x").collect();
    assert!(!textures.is_empty());
    files.insert("1/2/3/4/5/6/7/koi.x", std::fs::read(repository().join("golden/samples/x/koi.x")).unwrap());
    let loader = Loader::new().file_system(files);
    let warnings = |loader: Loader| loader.open("1/2/3/4/5/6/7/koi.x", &Shot::default()).unwrap().warnings();
    assert_eq!(warnings(loader.clone())[0].kind(), "missing-texture");
    assert_eq!(warnings(loader.assets("/")), []);
}

#[test]
fn errors_tell_a_missing_file_from_a_damaged_or_foreign_one() {
    let whole = std::fs::read(SAMPLE).unwrap();
    let archive = mpq::archive(&vec![("a.b3d".to_owned(), SQUARE.into())]);
    let files = [
        ("cut.3do", &whole[..30]),
        ("notes.txt", b"hello"),
        ("map.w3x", &archive),
        ("cut.w3x", &archive[..archive.len() / 2]),
    ];
    let scratch = Scratch::with(files.map(|(name, bytes)| (name, bytes.to_vec())));
    let in_memory = Loader::new().file_system(MemoryFs::from_iter(files));

    for (loader, folder) in [(in_memory, PathBuf::new()), (Loader::new(), scratch.path(""))] {
        let error_of = |name: &str| loader.open(folder.join(name), &Shot::default()).unwrap_err();
        for missing in ["gone.3do", "map.w3x/gone.mdx"] {
            let error = error_of(missing);
            assert_eq!(error.kind(), ErrorKind::Io, "{error}");
            assert_eq!(error.source().unwrap().downcast_ref::<io::Error>().unwrap().kind(), io::ErrorKind::NotFound);
            assert_eq!(error.path(), Some(folder.join(missing).as_path()));
        }
        assert_eq!(error_of("cut.3do").kind(), ErrorKind::Malformed);
        assert_eq!(error_of("cut.w3x/a.b3d").kind(), ErrorKind::Malformed);
        assert_eq!(error_of("notes.txt").kind(), ErrorKind::Unsupported);
        assert_eq!(error_of("map.w3x").kind(), ErrorKind::Unsupported);
    }
}

#[test]
fn an_invalid_typed_value_is_reported_with_its_option_when_it_is_used() {
    let model = Loader::new().file_system(square_files()).open("objects/square.b3d", &face_on()).unwrap();
    let shot = Shot::default();
    let errors = [
        ("`yaw`", model.render_with(&shot.clone().yaw(f32::NAN)).unwrap_err()),
        ("`aa`", model.render_with(&shot.clone().aa(3).size(4, 4)).unwrap_err()),
        ("`size`", model.render_with(&shot.clone().size(0, 4)).unwrap_err()),
        ("`disable-rule`", model.explain(&shot.clone().disable_rule("no.such-rule"), None).unwrap_err()),
        ("`eye`", model.render_with(face_on().set("yaw", "10").unwrap()).unwrap_err()),
        ("`fps`", model.turntable(&shot, &TurntableOptions::default().fps(0.0)).unwrap_err()),
        ("`directions`", Sheet::render(&[&model], &shot, &SheetOptions::default().directions(0)).unwrap_err()),
        ("one model", Sheet::render(&[], &shot, &SheetOptions::default()).unwrap_err()),
    ];
    for (words, error) in errors {
        assert_eq!(error.kind(), ErrorKind::InvalidOption, "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
    assert_eq!(model.render_with(&shot.clone().size(100_000, 1)).unwrap_err().kind(), ErrorKind::Limit);
    let endless = TurntableOptions::default().frames(10_000);
    assert_eq!(model.turntable(&shot.size(4096, 4096), &endless).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn the_later_of_two_ways_to_place_the_camera_wins() {
    let eye = [1.0, 2.0, 3.0];
    let exact = Shot::default().eye(eye).target([0.0; 3]).up([0.0, 1.0, 0.0]);
    assert_eq!(exact.clone().view(View::Top), Shot::default().view(View::Top));
    assert_eq!(exact.clone().yaw(10.0), Shot::default().yaw(10.0));
    assert_eq!(exact.pitch(10.0), Shot::default().pitch(10.0));
    assert_eq!(Shot::default().view(View::Top).yaw(10.0).pitch(5.0).eye(eye), Shot::default().eye(eye));
}

#[test]
fn set_names_the_option_that_it_refuses() {
    let error = Shot::default().set("pitch", "91").unwrap_err();
    assert!(error.to_string().starts_with("`pitch`: "), "{error}");
}

#[test]
fn typed_setters_equal_the_options_of_the_same_name() {
    let mut by_name = Shot::default();
    by_name.set("view", "room:4").unwrap().set("yaw", "-1.5").unwrap().set("pitch", "0.1").unwrap();
    assert_eq!(Shot::default().view(View::Room(4)).yaw(-1.5).pitch(0.1), by_name);

    let typed = (Shot::default().size(3, 2).background([1, 2, 255]).zoom(2.0))
        .eye([1.0, 2.0, 3.0])
        .target([4.0, 5.0, 6.0])
        .up([0.0, 2.0, 0.0])
        .near(0.5)
        .far(9.0)
        .fov(40.0)
        .model_up(Axis::NegZ)
        .model_front(Axis::PosX)
        .clip("walk")
        .time(0.3)
        .aa(16)
        .filter(TextureFilter::Nearest)
        .unlit(true)
        .light([0.0, 0.0, 1.0])
        .ambient([16, 32, 48])
        .diffuse([1, 1, 1])
        .team_colour([0, 0, 0])
        .root("a")
        .assets("b")
        .setting("ta.seed", 7)
        .disable_rule("ta.shadow")
        .overlay(Overlay::Axes);
    let text = "size=3x2 background=0102ff zoom=2 eye=1,2,3 target=4,5,6 up=0,1,0 near=0.5 \
                far=9 fov=40 model-up=-z model-front=x clip=walk time=0.3 aa=16 filter=nearest unlit=true light=0,0,1 \
                ambient=102030 diffuse=010101 team=000000 root=a assets=b set=ta.seed=7 disable-rule=ta.shadow overlay=axes";
    let mut by_name = Shot::default();
    for (name, value) in text.split(' ').map(|pair| pair.split_once('=').unwrap()) {
        by_name.set(name, value).unwrap();
    }
    assert_eq!(typed, by_name);

    let typed = (SheetOptions::default().directions(3).first_facing(90.0).turn(Turn::Anticlockwise).fps(5.0).frames(2))
        .pixels_per_unit(1.5)
        .pivot(Pivot::Feet)
        .anchor(4, 5)
        .combine(true)
        .pass(Pass::Glow)
        .team("blue")
        .flip_green(true)
        .layout(Layout::Grid)
        .trim(false)
        .padding(1)
        .extrude(2)
        .page_size(64)
        .max_pages(3)
        .power_of_two(true)
        .atlas(&[])
        .pixel_art(true)
        .palette("game")
        .dither(true)
        .outline([9, 9, 9]);
    let text = "directions=3 first-facing=w turn=anticlockwise fps=5 frames=2 pixels-per-unit=1.5 pivot=feet anchor=4,5 \
                combine=true passes=glow teams=blue flip-green=true layout=grid no-trim=true padding=1 extrude=2 \
                page-size=64 max-pages=3 power-of-two=true atlas=none palette=game dither=true outline=090909";
    let mut by_name = SheetOptions::default();
    for (name, value) in text.split(' ').map(|pair| pair.split_once('=').unwrap()) {
        by_name.set(name, value).unwrap();
    }
    assert_eq!(typed, by_name);
}

#[test]
fn a_hundred_models_of_one_archive_index_it_and_decode_its_texture_once() {
    let mut members: Vec<_> = (0..100).map(|number| (format!("objects/{number}.b3d"), SQUARE.into())).collect();
    members.push(("objects/paint.png".to_owned(), paint()));
    let archive = mpq::archive(&members);
    let header = archive.windows(4).position(|bytes| bytes == b"MPQ\x1a").unwrap();
    let hash_table = header as u64 + u64::from(u32::from_le_bytes(*archive[header + 16..].first_chunk().unwrap()));
    let files = LoggingFs::new(MemoryFs::from_iter([("game/art.mpq", archive)]));
    let loader = Loader::new().file_system(files.clone()).assets("game/art.mpq");
    let draw = |loader: Loader, number: usize| {
        let model = loader.open(format!("game/art.mpq/objects/{number}.b3d"), &face_on()).unwrap();
        assert_is_the_square(&model.render().unwrap());
    };

    draw(loader.clone(), 0);
    let index_reads = files.reads_at("art.mpq", hash_table);
    assert!(index_reads > 0);
    std::thread::scope(|scope| {
        for numbers in [1..50, 50..100] {
            scope.spawn(|| numbers.for_each(|number| draw(loader.clone(), number)));
        }
    });
    assert_eq!(files.reads_at("art.mpq", hash_table), index_reads);

    // A loader with a cache of its own reads the index again, so the log does see that.
    draw(loader.cache_bytes(1 << 20), 0);
    assert!(files.reads_at("art.mpq", hash_table) > index_reads);
}

#[test]
fn other_shots_need_no_second_load_unless_a_load_option_differs() {
    let files = LoggingFs::new(samples("wc3"));
    let loader = Loader::new().file_system(files.clone());
    let shot = Shot::default().size(48, 48);
    let model = loader.open("brazier.mdl", &shot).unwrap();
    let fresh =
        |shot: &Shot| Loader::new().file_system(samples("wc3")).open("brazier.mdl", shot).unwrap().render().unwrap();

    for other in [shot.clone().yaw(90.0), shot.clone().time(0.4).unlit(true), shot.clone().eye([200.0, 0.0, 90.0])] {
        assert_eq!(model.render_with(&other).unwrap().rgba(), fresh(&other).rgba());
    }
    assert_eq!(files.reads_at("brazier.mdl", 0), 1);

    let blue = shot.team_name("blue");
    assert_eq!(model.render_with(&blue).unwrap().rgba(), fresh(&blue).rgba());
    assert_ne!(model.render().unwrap().rgba(), fresh(&blue).rgba());
    assert_eq!(files.reads_at("brazier.mdl", 0), 2);
}

#[test]
fn a_texture_that_two_models_use_is_read_once() {
    let mut files = square_files();
    files.insert("objects/twin.b3d", SQUARE);
    let files = LoggingFs::new(files);
    let loader = Loader::new().file_system(files.clone());
    for name in ["objects/square.b3d", "objects/twin.b3d"] {
        assert_is_the_square(&loader.open(name, &face_on()).unwrap().render().unwrap());
    }
    assert_eq!(files.reads_at("PAINT.png", 0), 1);
}

#[test]
fn a_shots_warnings_stay_with_its_picture() {
    let shot = Shot::default().size(16, 16);
    let model = Model::open(SAMPLE, &shot).unwrap();
    assert_eq!(model.render_with(&shot.clone().clip("fly")).unwrap().warnings()[0].kind(), "fallback");
    assert_eq!(model.render_with(&shot).unwrap().warnings(), []);
    assert_eq!(model.warnings(), []);
}

#[test]
fn a_timeout_ends_one_call_and_leaves_the_model_usable() {
    let shot = Shot::default().size(16, 16);
    let instant = Loader::new().timeout(Duration::ZERO);
    assert_eq!(instant.open(SAMPLE, &shot).unwrap_err().kind(), ErrorKind::Timeout);

    // This building reads its groups only when it is drawn, which here is after the timeout of its loading.
    const TIMEOUT: Duration = Duration::from_secs(3);
    let files = LoggingFs::new(samples("wow"));
    let model = Loader::new().file_system(files.clone()).timeout(TIMEOUT).open("world/wmo/pottery.wmo", &shot).unwrap();
    *files.next_delay.lock().unwrap() = TIMEOUT;
    assert_eq!(model.render_with(&shot.clone().team(1)).unwrap_err().kind(), ErrorKind::Timeout);
    let unhurried = Loader::new().file_system(samples("wow")).open("world/wmo/pottery.wmo", &shot).unwrap();
    assert_eq!(model.render().unwrap().rgba(), unhurried.render().unwrap().rgba());
}

#[test]
fn a_turntable_is_encoded_as_the_command_would_and_outlives_its_model() {
    let shot = Shot::default().size(32, 24).clip("walk");
    let model = Loader::new().file_system(samples("ta")).open("objects3d/stoker.3do", &shot).unwrap();
    let turntable = model.turntable(&shot, &TurntableOptions::default().frames(5).fps(10.0)).unwrap();
    drop(model);
    assert_eq!(turntable.frames().len(), 5);

    let scratch = Scratch::new();
    for (format, name) in
        [(AnimationFormat::Gif, "a.gif"), (AnimationFormat::Apng, "a.png"), (AnimationFormat::WebP, "a.webp")]
    {
        let mut file = Vec::new();
        turntable.encode(format, &mut file).unwrap();
        scratch.run(&format!("turntable SAMPLE --size 32x24 --clip walk --frames 5 --fps 10 -o {name}")).exits(0);
        assert_eq!(file, scratch.read(name), "{name}");
    }
}

#[test]
fn a_gif_decodes_to_the_frames_of_its_turntable() {
    let model = Loader::new().file_system(square_files()).open("objects/square.b3d", &face_on()).unwrap();
    let turntable = model.turntable(&face_on(), &TurntableOptions::default().frames(2).fps(4.0)).unwrap();
    let mut gif = Vec::new();
    turntable.encode(AnimationFormat::Gif, &mut gif).unwrap();

    let frames = image::codecs::gif::GifDecoder::new(Cursor::new(gif)).unwrap().into_frames().collect_frames().unwrap();
    assert_eq!(frames.len(), 2);
    assert_eq!(frames[0].delay().numer_denom_ms(), (250, 1));
    assert_is_the_square(&turntable.frames()[0]);
    assert_eq!(frames[0].buffer().as_raw(), turntable.frames()[0].rgba());
    // Half a turn later, the one-sided square faces away.
    assert!(frames[1].buffer().pixels().all(|pixel| pixel[3] == 0));

    let too_fast = model.turntable(&face_on(), &TurntableOptions::default().frames(2).fps(60.0)).unwrap();
    assert_eq!(too_fast.encode(AnimationFormat::Gif, io::sink()).unwrap_err().kind(), ErrorKind::InvalidOption);
    let error = turntable.encode(AnimationFormat::Gif, &mut [0; 10][..]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
}

#[test]
fn a_sheet_in_memory_has_the_files_of_the_command() {
    let shot = Shot::default().size(32, 32).clip("idle,walk");
    let model = Loader::new().file_system(samples("ta")).open("objects3d/stoker.3do", &Shot::default()).unwrap();
    let options = SheetOptions::default()
        .directions(2)
        .frames(2)
        .pass(Pass::Team)
        .atlas(&[AtlasFormat::Json, AtlasFormat::Godot]);
    let sheet = Sheet::render(&[&model], &shot, &options).unwrap();
    drop(model);

    let scratch = Scratch::new();
    scratch.run("sheet SAMPLE --size 32 --clip idle,walk --directions 2 --frames 2 --passes team --atlas json,godot -o out/a.png").exits(0);
    let files = sheet.files("out/a.png").unwrap();
    assert_eq!(files.len(), scratch.files("out").len());
    for file in files {
        assert_eq!(file.bytes, scratch.read(&file.path), "{}", file.path.display());
    }
    assert_eq!(sheet.pages(Pass::Team).unwrap()[0].rgba(), scratch.picture("out/a.team.png").as_raw());
    assert!(sheet.pages(Pass::Normal).unwrap().is_empty());
    assert_eq!(sheet.files("a.jpg").unwrap_err().kind(), ErrorKind::InvalidOption);
}

#[test]
fn a_sheet_of_several_models_names_each_in_its_atlas_and_its_warnings() {
    let mut files = square_files();
    files.insert("objects/bare.b3d", SQUARE.replace("paint", "gone"));
    let loader = Loader::new().file_system(files);
    let shot = Shot::default().view(View::Front).unlit(true).aa(1);
    let square = loader.open("objects/square.b3d", &shot).unwrap();
    let bare = loader.open("objects/bare.b3d", &shot).unwrap();
    let sheet =
        Sheet::render(&[&square, &bare], &shot, &SheetOptions::default().directions(1).pixels_per_unit(3.0)).unwrap();

    let atlas: serde_json::Value = serde_json::from_slice(&sheet.files("all.png").unwrap()[1].bytes).unwrap();
    assert_eq!(Vec::from_iter(atlas["animations"].as_object().unwrap().keys()), ["square/rest_s", "bare/rest_s"]);
    let frame = &atlas["frames"]["square/rest_s_000"]["frame"];
    assert_eq!([&frame["w"], &frame["h"]], [6, 6]);
    assert_eq!(sheet.warnings().len(), 1);
    assert!(sheet.warnings()[0].to_string().starts_with("objects/bare.b3d: "));
}

#[test]
fn info_and_explanations_are_typed_and_serialise_as_the_commands_print_them() {
    let shot = Shot::default().size(64, 64);
    let model = Model::open(SAMPLE, &shot).unwrap();
    let scratch = Scratch::new();
    let reparsed = |text: String| serde_json::from_str::<serde_json::Value>(&text).unwrap();
    let info = serde_json::to_string(&model.info().unwrap()).unwrap();
    assert_eq!(reparsed(info), scratch.run("info SAMPLE --json").exits(0).json());
    let explanation = serde_json::to_string(&model.explain(&shot, Some([32, 32])).unwrap()).unwrap();
    assert_eq!(reparsed(explanation), scratch.run("explain SAMPLE --json --size 64 --pixel 32,32").exits(0).json());
    assert_eq!(serde_json::to_value(polykiln::rules()).unwrap(), scratch.run("rules --json").exits(0).json());

    let square = Loader::new().file_system(square_files()).open("objects/square.b3d", &face_on()).unwrap();
    let info = square.info().unwrap();
    assert_eq!(info.triangles, 2);
    assert_eq!(info.bounds.unwrap().max, [2.0, 2.0, 0.0]);
    assert!(info.textures[0].found);
    let explanation = square.explain(&face_on(), Some([3, 4])).unwrap();
    assert_eq!(explanation.parts[0].groups[0].status, FaceStatus::Drawn);
    let hit = &explanation.pixel.unwrap().faces[0];
    assert_eq!(hit.status, HitStatus::Shown);
    assert_eq!(hit.texel.as_ref().unwrap().colour, ORANGE);

    let dark = square.render_with(&face_on().unlit(false).ambient([0; 3]).diffuse([0; 3])).unwrap();
    let causes = square.explain_against(&face_on(), &dark, 0).unwrap().against.unwrap();
    assert_eq!([causes.pixels, causes.causes[0].pixels], [16, 16]);
}

#[test]
fn a_picture_is_encoded_in_each_format() {
    let picture =
        Loader::new().file_system(square_files()).open("objects/square.b3d", &face_on()).unwrap().render().unwrap();
    for format in [ImageFormat::Png, ImageFormat::IndexedPng, ImageFormat::WebP] {
        assert_eq!(
            image::load_from_memory(&picture.encode(format).unwrap()).unwrap().into_rgba8().as_raw(),
            picture.rgba()
        );
    }
    assert_eq!(image::guess_format(&picture.encode(ImageFormat::Jpeg).unwrap()).unwrap(), image::ImageFormat::Jpeg);
}
