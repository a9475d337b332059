//! Plan files, `run` and `init`.

use crate::builders::{self, ta_rules, ta_sample};
use crate::support::{Scratch, finish, painted_box};

fn mod_with(plan: &str) -> Scratch {
    let scratch = Scratch::with(builders::under("mod", ta_rules::game()));
    scratch.write("mod/polykiln.toml", plan);
    scratch
}

#[test]
fn options_layer_from_defaults_to_job_to_model_to_command_line() {
    let scratch = mod_with(
        r#"
        [defaults]
        size = 32
        view = "front"
        team = "red"
        [[job]]
        name = "icons"
        inputs = ["objects3d/t*.3do"]
        [[job]]
        name = "large/exact"
        inputs = "objects3d/t*.3do"
        exclude = ["texture-*"]
        size = [48, 40]
        eye = [8, 8, -60]
        set = { "ta.profile" = "spring" }
        disable-rule = ["ta.texture-corners"]
        image-format = "webp"
        [[model]]
        match = "objects3d/team-colour.3do"
        team = 3
        unlit = true
        "#,
    );
    scratch.run("run mod --aa 1").exits(0).says("wrote 3 pictures");
    assert_eq!(
        scratch.files("mod/out"),
        [
            "icons/objects3d/team-colour.3do.png",
            "icons/objects3d/texture-corners.3do.png",
            "large/exact/objects3d/team-colour.3do.webp"
        ]
    );
    for (output, options) in [
        ("icons/objects3d/texture-corners.3do.png", "texture-corners.3do --size 32 --view front"),
        ("icons/objects3d/team-colour.3do.png", "team-colour.3do --size 32 --view front --team 3 --unlit"),
        (
            "large/exact/objects3d/team-colour.3do.webp",
            "team-colour.3do --size 48x40 --eye 8,8,-60 --team 3 --unlit --disable-rule ta.texture-corners",
        ),
    ] {
        assert!(
            scratch.picture(&format!("mod/out/{output}")) == scratch.thumb(&format!("--aa 1 mod/objects3d/{options}")),
            "{output}"
        );
    }
    scratch.run("run mod/polykiln.toml -o elsewhere --only texture-corners").exits(0);
    assert_eq!(scratch.files("elsewhere"), ["icons/objects3d/texture-corners.3do.png"]);
}

#[test]
fn height_scales_a_model_under_a_fixed_camera() {
    let job = "[[job]]\ninputs = 'objects3d/texture-corners.3do'\nsize = 40\nview = 'front'\northo = 2\n";
    let scratch = mod_with(&format!("{job}[[model]]\nmatch = '*'\nheight = 1\n"));
    scratch.run("run mod").exits(0);
    assert_eq!(painted_box(&scratch.picture("mod/out/thumb/objects3d/texture-corners.3do.png")), [15, 24, 15, 24]);
}

#[test]
fn a_mistake_gets_its_line_and_the_nearest_key() {
    let job = "[[job]]\ninputs = ['objects3d']\n";
    for (plan, expected) in [
        (format!("{job}\nsise = 3"), "line 4: unknown key `sise`; did you mean `size`?"),
        (format!("{job}model_up = '+z'"), "line 3: unknown key `model_up`; did you mean `model-up`?"),
        (format!("goldens = 'g'\n{job}"), "line 1: unknown key `goldens`; did you mean `golden`?"),
        (format!("size = 3\n{job}"), "line 1: `size`: a shot option belongs under [defaults]"),
        (format!("{job}size = 'big'"), "line 3: `size`: expected pixels"),
        (format!("{job}kind = 'thumbs'"), "line 3: `kind`: unknown kind `thumbs`; did you mean `thumb`?"),
        (
            format!("{job}[job.set]\nta.profil = 'ta'"),
            "line 4: unknown setting `ta.profil`; did you mean `ta.profile`?",
        ),
        (format!("{job}disable-rule = [\n'ta.whole-quad',\n'ta.quad-only']"), "line 5: `disable-rule`: unknown rule"),
        (format!("{job}tolerance = {{ level = 1 }}"), "line 3: unknown key `level`; did you mean `levels`?"),
        (format!("{job}name = '../up'"), "line 3: `name`: expected the name of a folder"),
        (format!("{job}{job}"), "line 3: job `thumb` would share a folder with the one on line 1"),
        (format!("{job}near = 2\nfar = 1"), "line 1: `near` must be less than `far`"),
        (format!("{job}[[model]]\nyaw = 1"), "line 3: this [[model]] needs `match`"),
        (format!("{job}view = iso"), "line 3: not valid TOML: put `iso` in quotes"),
        (format!("{job}strict = true"), "line 3: `strict`: this is an option of the command line"),
        (format!("{job}assets = ['nope']"), "line 3: `assets`: cannot search"),
        (format!("{job}exclude = '*.3do'"), "line 1: `exclude` leaves this job no model"),
        (format!("{job}kind = 'turntable'\nimage-format = 'jpg'"), "line 4: `image-format`: unknown image format"),
        ("[job.icons]\ninputs = 'objects3d'".to_owned(), "line 1: `icons`: start each job with [[job]]"),
        (format!("{job}size = "), "line 3: not valid TOML"),
        (format!("version = 2\nfuture = 1\n{job}"), "line 1: `version`: this polykiln reads plans of version 1 only"),
    ] {
        mod_with(&plan).run("run mod").exits(2).says(&format!("polykiln.toml: {expected}"));
    }
    mod_with(&format!("{job}[[model]]\nmatch = 'typo'"))
        .run("run mod --size 8")
        .exits(0)
        .says("line 3: this [[model]] matches no input");
    Scratch::new().run("check").exits(2).says("`polykiln init` writes one");
}

#[test]
fn a_plan_saved_on_windows_works() {
    let plan = "out = \"new\\test\"\r\n[[job]]\r\ninputs = [\".\\Objects3D\\texture-*.3DO\"]\r\nset.ta.palette = 'PALETTES\\palette.pal'\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{plan}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{plan}").into_bytes(), utf16] {
        let scratch = mod_with("");
        scratch.write("mod/polykiln.toml", bytes);
        scratch.run("run mod --strict").exits(0);
        assert_eq!(scratch.files("mod/new"), ["test/thumb/objects3d/texture-corners.3do.png"]);
    }
}

#[test]
fn a_plan_ignores_the_assets_variable() {
    let scratch = Scratch::with(builders::under("base", ta_sample::files()));
    scratch.write("mod/objects3d/a.3do", scratch.read("base/objects3d/stoker.3do"));
    scratch.write("mod/polykiln.toml", "[[job]]\ninputs = 'objects3d'\n");
    finish(scratch.command("run mod --strict").env("POLYKILN_ASSETS", "base")).exits(1).says("missing textures");
    scratch.write("mod/polykiln.toml", "[[job]]\ninputs = 'objects3d'\nassets = ['../base']\n");
    scratch.run("run mod --strict").exits(0);
}

#[test]
fn init_writes_a_plan_that_finds_the_models_and_never_overwrites_one() {
    let scratch = Scratch::with(
        [builders::under("my[1]mod", ta_sample::files()), builders::under("my[1]mod/more[2]", ta_rules::spring())]
            .concat(),
    );
    scratch.run("init my[1]mod").exits(0).says("7 models");
    scratch.run("run my[1]mod --size 8").exits(0).says("wrote 8 pictures");
    scratch.write("my[1]mod/later/a.b3d", "[MeshBuilder]\nCube 1");
    scratch.run("run my[1]mod --size 8").exits(0).says("wrote 1 picture");
    // What the comments suggest must work too.
    let plan = String::from_utf8(scratch.read("my[1]mod/polykiln.toml")).unwrap();
    let uncommented = plan.lines().map(|line| {
        if line.contains(['=', '[']) && !line.contains("base-game") { line.trim_start_matches("# ") } else { line }
    });
    scratch.write("my[1]mod/polykiln.toml", uncommented.collect::<Vec<_>>().join("\n"));
    assert!(!scratch.run("run my[1]mod --size 8").exits(0).stderr.contains("warning"));
    scratch.run("init my[1]mod").exits(2).says("there is a plan already");
    scratch.run("init my[1]mod/textures").exits(2).says("no model was found");
}
