//! The fuzz targets, which `cargo fuzz` and the mutation tests share.
//!
//! A target writes its input into a folder of valid files, and renders a small picture.

use std::path::Path;
use std::sync::Arc;

use polykiln::internals::api::{PRODUCTS, Session};
use polykiln::internals::assets::image::decode_pixels;
use polykiln::internals::farm::plan::Plan;
use polykiln::internals::farm::vary::Variation;
use polykiln::internals::farm::{Input, Job, JobModel, JobReport, Search};
use polykiln::internals::output::collect_bytes;
use polykiln::internals::output::product::{FormatChoice, Product};
use polykiln::internals::scene::Size;
use polykiln::internals::shot::option_table::{Options, ValueKind};
use polykiln::internals::shot::{OptionValues, Still, describe};
use polykiln::{Loader, Shot};

/// Separates the files in the input of a target that has several.
pub const NEXT_FILE: &[u8] = b"\n-next-file-\n";

/// A parser or interpreter to fuzz, and the files and options that exercise it.
pub struct Target {
    pub name: &'static str,
    /// The folder under `golden/` that has the valid files.
    pub scene: &'static str,
    /// The files that the input replaces.
    pub files: &'static [&'static str],
    /// The model, archive or plan to open.
    opens: &'static str,
    /// Sets of options, of which the input's length selects one. `@` stands for the path of the first file.
    shots: &'static [&'static str],
}

const fn target(
    name: &'static str,
    scene: &'static str,
    files: &'static [&'static str],
    opens: &'static str,
    shots: &'static [&'static str],
) -> Target {
    Target { name, scene, files, opens, shots }
}

const UNIT: &str = "objects3d/stoker.3do";
const SMALL_UNIT: &str = "objects3d/switched-on.3do";
const SPRING_UNIT: &str = "objects3d/lua-units.s3o";
const TA: &[&str] = &["time=1.1", "view=game", "set=ta.profile=spring", "set=ta.profile=kingdoms", "clip=walk"];
const SCRIPT: &[&str] = &["clip=walk time=0.7", "clip=aim", "clip=activate time=2", "view=game", "clip=fire"];
const X: &[&str] = &["time=0.4", "set=x.profile=d3d9 clip=1", "set=x.profile=openbve"];
const WC3: &[&str] = &["time=0.4", "view=portrait", "clip=1 time=3 overlay=skeleton,collision,attachments"];
const WMO: &[&str] = &["aa=1", "view=room:0 set=wow.fog=on overlay=portals", "eye=68,42,36 target=0,17,17"];
const M2: &[&str] = &["time=0.4", "clip=1 time=3", "view=portrait", "aa=1"];
const TEXTURED: &[&str] = &["filter=trilinear", "filter=bilinear", "filter=nearest"];
const PLAIN: &[&str] = &["aa=4"];

const CASC_FILES: &[&str] = &[
    "game/.build.info",
    "game/Data/config/00/00/00000000000000000000000000000000",
    "game/Data/data/data.000",
    "game/Data/data/0000000001.idx",
];

const SCENERY_FILES: &[&str] = &["a.csv", "Object/skies.xml", "light.xml", "Compatibility/Signals/Japanese.xml"];
const TRAIN_FILES: &[&str] = &["a/train.dat", "a/extensions.cfg", "a/train.xml", "a/panel.animated.xml"];

const CREATURE_TABLES: &[&str] = &[
    "DBFilesClient/CreatureModelData.dbc",
    "DBFilesClient/CreatureDisplayInfo.dbc",
    "DBFilesClient/CreatureDisplayInfoExtra.dbc",
];
const CHARACTER_TABLES: &[&str] = &[
    "DBFilesClient/CharSections.dbc",
    "DBFilesClient/CharHairGeosets.dbc",
    "DBFilesClient/CharacterFacialHairStyles.dbc",
];

pub const ALL: &[Target] = &[
    target("three_do", "samples/ta", &[UNIT], UNIT, TA),
    target("gaf", "ta/game", &["textures/tiles.gaf"], "objects3d/animated-textures.3do", TA),
    target("cob", "samples/ta", &["scripts/stoker.cob"], UNIT, SCRIPT),
    target(
        "tdf",
        "ta/game",
        &["units/switched-on.fbi", "gamedata/sidedata.tdf", "unittextures/tatex/teamtex.txt"],
        SMALL_UNIT,
        TA,
    ),
    target("palette", "ta/game", &["palettes/palette.pal"], SMALL_UNIT, &["set=ta.palette=@", "aa=1"]),
    target("s3o", "ta/s3o", &[SPRING_UNIT], SPRING_UNIT, &["aa=1", "specular=ffffff", "clip=activate time=1"]),
    target("lua", "ta/s3o", &["units/buildings/gate.lua"], SPRING_UNIT, PLAIN),
    target("sdz", "", &["a.sdz"], "a.sdz", PLAIN),
    target("sdp", "", &["packages/a.sdp", "pool/00/000000000000000000000000000000.gz"], "packages/a.sdp", PLAIN),
    target("hpi", "", &["a.hpi"], "a.hpi", PLAIN),
    target("mpq", "", &["a.w3x"], "a.w3x", PLAIN),
    target("mpq_patch", "", &["wow-update-2.mpq", "world.mpq"], "wow-update-2.mpq", PLAIN),
    target("casc", "", CASC_FILES, "game", &["aa=1", "set=wc3.graphics=hd set=wc3.tileset=l"]),
    target("x", "x/models", &["a.x"], "a.x", X),
    target("mdl", "wc3/models", &["a.mdl"], "a.mdl", WC3),
    target("mdx", "wc3/models", &["a.mdx"], "a.mdx", WC3),
    target("texture", "bve/models", &["letter.png"], "colour-key.b3d", TEXTURED),
    target("picture", "", &["a.gaf"], "a.gaf", PLAIN),
    target("wmo", "wow/models", &["a.wmo", "a_000.wmo", "a_001.wmo"], "a.wmo", WMO),
    target("m2", "wow/models", &["a.m2", "a00.skin"], "a.m2", M2),
    target("skel", "wow/models", &["m2-skeleton-file.skel", "m2-skeleton-file0000-00.anim"], "m2-skeleton-file.m2", M2),
    target("creature_tables", "wow/models", CREATURE_TABLES, "m2-hair-style.m2", &["set=wow.display=1"]),
    target("character_tables", "wow/models", CHARACTER_TABLES, "m2-hair-style.m2", PLAIN),
    target("manifest", "wow/models", &["a.manifest.json", "a.m2", "a00.skin"], "a.m2", PLAIN),
    target("listfile", "wow/models", &["list.csv"], "m2-wrap.m2", &["set=wow.listfile=@"]),
    target("b3d", "bve/models", &["a.b3d"], "a.b3d", &["aa=1", "ambient=303030", "set=bve.transparency=performance"]),
    target("obj", "bve/models", &["a.obj", "a.mtl"], "a.obj", PLAIN),
    target("animated", "bve/models", &["a.animated"], "a.animated", &["aa=1", "time=0.6", "set=bve.var.speed=0..9"]),
    target("route", "bve/models", &["a.csv", "more.txt"], "a.csv", &["aa=1", "set=bve.position=30", "view=top"]),
    target("rw", "bve/scenery", &["a.rw"], "a.rw", &["aa=1", "set=bve.position=30", "set=bve.station=1"]),
    target("scenery", "bve/scenery", SCENERY_FILES, "a.csv", &["aa=1", "time=3", "set=bve.clock=8:00:00.4"]),
    target("train", "bve/scenery", TRAIN_FILES, "a/train.dat", &["aa=1", "view=cab", "clip=1 time=1"]),
    target("spreadsheet", "bve/models", &["a.csv"], "a.csv", PLAIN),
    target("composition", "samples/ta", &["options.txt"], UNIT, PLAIN),
    target("plan", "bve/models", &["polykiln.toml"], "polykiln.toml", PLAIN),
];

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

/// A temporary copy of a target's scene, in which inputs are run.
pub struct Harness {
    target: &'static Target,
    folder: tempfile::TempDir,
}

impl Harness {
    pub fn new(name: &str, repository: &Path) -> Self {
        let target = ALL.iter().find(|target| target.name == name).unwrap();
        let harness = Self { target, folder: tempfile::tempdir().unwrap() };
        if target.scene.is_empty() {
            return harness;
        }
        let scene = repository.join("golden").join(target.scene);
        let files = walkdir::WalkDir::new(&scene).into_iter().flatten();
        for file in files.filter(|entry| entry.file_type().is_file()) {
            harness.write(file.path().strip_prefix(&scene).unwrap(), &std::fs::read(file.path()).unwrap());
        }
        harness
    }

    fn path(&self, name: impl AsRef<Path>) -> std::path::PathBuf {
        // The scene is nested deeply, so that the search for a root never reaches unrelated temporary files.
        self.folder.path().join("1/2/3/4/5/scene").join(name)
    }

    fn write(&self, name: &Path, bytes: &[u8]) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Returns whether the input gave a picture. Panics on an internal error, or on an error that names no file.
    pub fn run(&self, input: &[u8]) -> bool {
        if self.target.name == "picture" {
            // No model reads these, but `check` and `diff` do.
            return decode_pixels(input, Size::new).is_ok();
        }
        if self.target.name == "composition" {
            return self.run_composition(&String::from_utf8_lossy(input));
        }
        let mut rest = input;
        for name in self.target.files {
            let end = rest.windows(NEXT_FILE.len()).position(|window| window == NEXT_FILE).unwrap_or(rest.len());
            // A package's list is compressed here, since its checksum would stop nearly every mutation.
            let bytes = if name.ends_with(".sdp") { gzip(&rest[..end]) } else { rest[..end].to_vec() };
            self.write(name.as_ref(), &bytes);
            rest = rest.get(end + NEXT_FILE.len()..).unwrap_or_default();
        }
        let shots = self.target.shots;
        let mut options = OptionValues::default();
        for option in shots[input.len() % shots.len()].split(' ').chain(["size=12"]) {
            let option = option.replace('@', self.path(self.target.files[0]).to_str().unwrap());
            let (name, value) = option.split_once('=').unwrap();
            options.push(Shot::find(name).unwrap(), value).unwrap();
        }
        let reports = Vec::from_iter(
            self.models(&options).into_iter().take(3).map(|model| draw(model, input.len() / shots.len())),
        );
        for error in reports.iter().filter_map(|report| report.error.as_ref()) {
            assert!(error.contains("scene") && !error.contains("internal error"), "{error}");
        }
        reports.iter().any(|report| report.error.is_none() && !report.outputs.is_empty())
    }

    /// Takes four lines as the values of `--clip`, `--hide`, `--attach` and `--vary`. Only the scene's files are read.
    fn run_composition(&self, text: &str) -> bool {
        let mut lines = text.split('\n');
        let [clip, hide, attach, vary] = std::array::from_fn(|_| lines.next().unwrap_or_default());
        let model = self.path(self.target.opens);
        let _ = Variation::parse(vary, |_| Ok(model.clone()));
        let mut shot = Shot::default().size(12, 12).clip(clip).hide(hide);
        if let Ok(attach) = ValueKind::Attachment.map_path(attach.as_ref(), |_| Ok(model.clone())) {
            let _ = shot.set("attach", &attach.to_string_lossy());
        }
        let picture = polykiln::Model::open(&model, &shot).and_then(|model| model.render());
        assert!(picture.as_ref().err().is_none_or(|error| error.kind() != polykiln::ErrorKind::Internal));
        picture.is_ok()
    }

    fn models(&self, options: &OptionValues) -> Vec<JobModel> {
        let input = |name| Input { path: self.path(name), relative: "a".into(), error: None };
        if self.target.name == "plan" {
            // The plan's inputs could be anywhere on the machine, so they are replaced by one known model.
            let tasks_of = |plan: Plan| {
                plan.tasks(Vec::from_iter(plan.job_names().map(|_| vec![input("night.b3d")])), options, &Loader::new())
            };
            let tasks = Plan::load(&self.path(self.target.opens))
                .and_then(tasks_of)
                .into_iter()
                .flat_map(|planned| planned.tasks);
            return tasks.map(|task| task.job.first_model).collect();
        }
        let shot: Shot = options.build().unwrap();
        let found = Search { patterns: vec![self.path(self.target.opens)], ..Search::default() }
            .run(&Default::default())
            .unwrap();
        found.into_iter().map(|input| JobModel::new(input, Arc::new(shot.clone()), Arc::default())).collect()
    }
}

/// Builds a product that writes PNG files, from the names and values of its options.
fn product(name: &str, options: &[[&str; 2]]) -> Arc<dyn Product> {
    let product_type = PRODUCTS.iter().find(|product| product.name == name).unwrap();
    let mut values = OptionValues::default();
    for &[name, value] in options {
        let option = (product_type.options)().into_iter().find(|option| option.info().name == name).unwrap();
        values.push(option, value).unwrap();
    }
    (product_type.build)(&values, FormatChoice::named("png")).unwrap()
}

/// Renders one of the products, chosen by `choice`. It is mostly a thumbnail, since that is quickest.
fn draw(first_model: JobModel, choice: usize) -> JobReport {
    let thumbnail = product("thumb", &[]);
    let chosen = match choice % 8 {
        0 => product("turntable", &[["frames", "2"]]),
        1 => product("sheet", &[["frames", "2"], ["directions", "1"]]),
        _ => Arc::clone(&thumbnail),
    };
    let product = if chosen.adapt_shot(&first_model.shot).is_ok() { chosen } else { thumbnail };
    let job = Job::new(first_model, &product, std::path::PathBuf::from("nowhere.png").into());
    job.with_renderers(&Session::new(&Loader::new()), |renderers, log| {
        match choice % 8 {
            2 => drop(describe(&renderers[0])?),
            3 => drop(Still::render_to_explain(&renderers[0])?.map(|still| still.trace([6, 6])).transpose()?),
            _ => {}
        }
        job.produce(renderers, &|file| collect_bytes(file.content).map(drop), log)
    })
}
