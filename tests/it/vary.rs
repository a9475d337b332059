//! `--vary`: each picture is the one that its options give alone.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use polykiln::internals::farm::vary::Variation;
use proptest::prelude::*;

use crate::builders::png;
use crate::support::{CUBE, Scratch, seeded, with_samples};

#[test]
fn each_varied_picture_equals_that_picture_made_alone() {
    let scratch = with_samples();
    let stoker = "objects3d/stoker.3do";
    for (index, (shot, key, values, labels)) in [
        (stoker, "yaw", "0..360/4", &["0", "90", "180", "270"][..]),
        (stoker, "yaw", "-30..30/3,77", &["-30", "0", "30", "77"]),
        (stoker, "team", "red,3,ff8000", &["red", "3", "ff8000"]),
        (stoker, "look", "game,studio", &["game", "studio"]),
        ("objects3d/stoker.3do --clip walk", "time", "0..0.4/5", &["0", "0.1", "0.2", "0.3", "0.4"]),
        ("objects3d/stoker.3do --view game", "ta.heading", "0,16384", &["0", "16384"]),
        ("brazier.mdl", "clip", "stand,stand@0.5..1", &["stand", "stand@0.5..1"]),
    ]
    .into_iter()
    .enumerate()
    {
        scratch.run(&format!("thumb {shot} --size 40 --vary {key}={values} --name {{{key}}} -o {index}")).exits(0);
        assert_eq!(scratch.files(&index.to_string()).len(), labels.len(), "{key}");
        for label in labels {
            let option = if key.contains('.') { format!("--set {key}={label}") } else { format!("--{key} {label}") };
            let alone = scratch.run(&format!("thumb {shot} --size 40 {option} -o -")).exits(0).stdout;
            assert!(scratch.read(format!("{index}/{label}.png")) == alone, "{key}={label}");
        }
    }
}

#[test]
fn a_star_stands_for_all_the_clips_or_teams_of_each_model() {
    let scratch = with_samples();
    let clips = scratch.run("info objects3d/stoker.3do --json").json()["clips"].as_array().unwrap().len();
    scratch.run("thumb objects3d/stoker.3do die.b3d --size 16 --vary clip=* --vary team=*").exits(0);
    let files = scratch.files("out");
    assert_eq!(files.len(), 10 * clips + 1);
    assert_eq!(files[0], "die.b3d.clip-none.team-none.png");
    let alone = scratch.thumb("objects3d/stoker.3do --size 16 --clip walk --team pale-blue");
    assert_eq!(scratch.picture("out/objects3d/stoker.3do.clip-walk.team-pale-blue.png"), alone);
}

#[test]
fn two_keys_give_a_grid_with_a_row_for_each_value_of_the_first() {
    let scratch = Scratch::with([("a.b3d", CUBE.into())]);
    let options =
        "--size 128 --vary background=ff0000,00ff00 --vary yaw=0,20,40 --contact-sheet grid.png --html a.html";
    let report = scratch.run(&format!("thumb a.b3d {options} --report -")).exits(0).json();
    assert_eq!(
        report["jobs"][0]["variants"][4],
        serde_json::json!({ "values": ["background=00ff00", "yaw=20"], "output": 4 })
    );
    // A cell has 8 pixels round it, and two lines of 16 below it.
    let grid = scratch.picture("grid.png");
    assert_eq!(grid.dimensions(), (8 + 3 * 136, 8 + 2 * 168));
    for column in 0..3 {
        assert_eq!(
            [grid[(8 + 136 * column, 8)].0, grid[(8 + 136 * column, 176)].0],
            [[255, 0, 0, 255], [0, 255, 0, 255]]
        );
    }
    assert_eq!(String::from_utf8(scratch.read("a.html")).unwrap().matches("a.b3d background=").count(), 6);
}

#[test]
fn a_model_is_read_once_for_all_its_yaws() {
    use polykiln::internals::api::{PRODUCTS, Session};
    use polykiln::internals::farm::gate::{Gate, Overwrite};
    use polykiln::internals::farm::{Input, Job, JobModel, vary};
    use polykiln::{DirEntry, DiskFs, FileSystem, Metadata, ReadSeek};
    use std::path::Path;

    struct Counting(Arc<AtomicUsize>);
    impl FileSystem for Counting {
        fn metadata(&self, path: &Path) -> std::io::Result<Metadata> {
            DiskFs.metadata(path)
        }
        fn read_dir(&self, path: &Path) -> std::io::Result<Vec<DirEntry>> {
            DiskFs.read_dir(path)
        }
        fn open(&self, path: &Path) -> std::io::Result<Box<dyn ReadSeek>> {
            self.0.fetch_add(1, Ordering::Relaxed);
            DiskFs.open(path)
        }
    }
    let scratch = Scratch::with([("a.b3d", CUBE.into())]);
    let opens = |values: &str| {
        let count = Arc::default();
        let loader = polykiln::Loader::new().file_system(Counting(Arc::clone(&count)));
        let input = Input { path: scratch.path("a.b3d"), relative: "a.b3d".into(), error: None };
        let variation = Variation::parse(values, |path| Ok(path.into())).unwrap();
        let models = vary::expand(&[JobModel::new(input, Arc::default(), Arc::default())], &[variation], &loader)
            .unwrap()
            .concat();
        let outputs = (0..models.len()).map(|index| Some(scratch.path(format!("{index}.png")).into())).collect();
        let product = (PRODUCTS[0].build)(&Default::default(), Default::default()).unwrap();
        let jobs = Job::for_models(models, &product, outputs);
        assert_eq!(jobs[0].run(&Session::new(&loader), &Gate::new(Overwrite::Off)).error, None);
        count.load(Ordering::Relaxed)
    };
    assert_eq!(opens("yaw=0..360/70"), opens("yaw=0"));
}

#[test]
fn a_plan_caches_checks_and_prunes_each_varied_picture() {
    let scratch = Scratch::with([("plan/a.b3d", CUBE.into()), ("plan/b.b3d", CUBE.into())]);
    let sky = |name: &str, red: u8| scratch.write(format!("plan/{name}.png"), png(1, 1, |_, _| [red, 0, 0, 255]));
    sky("day", 200);
    sky("night", 20);
    let plan =
        |vary: &str| scratch.write("plan/polykiln.toml", format!("[[job]]\ninputs = '*.b3d'\nsize = 8\nvary = {vary}"));
    let statuses = || {
        let report = scratch.run("run plan --prune --report -").exits(0).json();
        [0, 1].map(|job| report["jobs"][job]["status"].clone())
    };
    plan("['backdrop=day.png,night.png', 'yaw=0,10']");
    assert_eq!([statuses(), statuses()], [["ok"; 2], ["cached"; 2]]);
    assert_eq!(scratch.files("plan/out/thumb")[3], "a.b3d.backdrop-night.yaw-10.png");
    scratch.run("accept plan").exits(0).says("added 8 goldens");

    sky("night", 90);
    assert_eq!(statuses(), ["ok"; 2]);
    scratch.run("check plan").exits(1).says("4 changed, 4 pass");
    scratch.run("accept plan --only a.b3d.backdrop-night.yaw-10").exits(0).says("updated 1 golden");
    scratch.run("check plan").exits(1).says("3 changed, 5 pass");
    plan("{ backdrop = ['day.png', 'night.png'], yaw = 0 }");
    assert_eq!(statuses(), ["ok"; 2]);
    assert_eq!(scratch.files("plan/out/thumb").len(), 4);
}

#[test]
fn a_preset_and_a_turntable_get_a_file_for_each_value() {
    let scratch = with_samples();
    scratch.run("thumb brazier.mdl --preset wc3-icon --vary team=red,blue -o a").exits(0);
    assert_eq!(scratch.files("a")[3], "ReplaceableTextures/CommandButtonsDisabled/DISBTNbrazier-red.blp");
    scratch.run("turntable die.b3d --frames 2 --size 8 --vary light=0:1:0,1:0:0 -o b").exits(0);
    assert_eq!(scratch.files("b")[0], "die.b3d.light-0_1_0.turntable.gif");
    scratch.run("thumb die.b3d --size 8 --vary attach=origin=koi.x,scale=2,origin=brazier.mdl -o c").exits(0);
    assert_eq!(scratch.files("c"), ["die.b3d.attach-brazier.png", "die.b3d.attach-koi.png"]);
}

#[test]
fn mistakes_are_refused_before_anything_is_written() {
    let scratch = Scratch::with([("a.b3d", CUBE.into())]);
    for (options, message) in [
        ("--vary yew=1,2", "the nearest is `yaw`"),
        ("--vary yaw=0..360", "the number of values after a slash"),
        ("--vary pitch=0..120/3", "`pitch=120`"),
        ("--vary yaw=0..1/5000", "over the limit of 4096"),
        ("--vary yaw=0..1/100 --vary pitch=0..1/100", "10000 varied pictures"),
        ("--vary clip=z*", "no clip matches `z*`"),
        ("--vary yaw=1 --vary yaw=2", "varied twice"),
        ("--vary yaw=1,2 --name {stem}", "such as {stem}-{yaw}"),
        ("--name {yaw}", "needs --vary yaw"),
        ("--vary yaw=1,2 -o a.png", "must be a folder"),
        ("--vary yaw=1,2 --eye 1,2,3", "`eye` places the camera exactly"),
    ] {
        scratch.run(&format!("thumb a.b3d {options}")).exits(2).says(message);
    }
    assert_eq!(scratch.files(""), ["a.b3d"]);
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn a_range_has_as_many_values_as_it_says_and_keeps_its_ends(from in -99_i32..99, span in 1_i32..99, count in 2_usize..40) {
        use polykiln::internals::farm::{Input, JobModel, vary};
        let variation = Variation::parse(&format!("yaw={from}..{}/{count}", from + span), |path| Ok(path.into())).unwrap();
        let model = JobModel::new(Input { path: "a".into(), relative: "a".into(), error: None }, Arc::default(), Arc::default());
        let variants = vary::expand(&[model], &[variation], &polykiln::Loader::new()).unwrap().concat();
        let labels = Vec::from_iter(variants.iter().map(|variant| variant.varied[0].label.clone()));
        prop_assert_eq!(labels.len(), count);
        prop_assert_eq!([&labels[0], &labels[count - 1]], [&from.to_string(), &(from + span).to_string()]);
    }
}
