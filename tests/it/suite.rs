//! `suite export` and `suite judge`.

use serde_json::Value;

use crate::support::{Scratch, finish};

fn exported() -> (Scratch, Vec<Value>) {
    let scratch = Scratch::new();
    scratch.run("suite export s").exits(0);
    let scenes = scratch.json("s/suite.json")["rules"].as_array().unwrap().clone();
    (scratch, scenes)
}

/// Takes a scene's screenshot with the command line, as an engine with these options would.
fn shoot(scratch: &Scratch, scene: &Value, options: &str) {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let args = Vec::from_iter(scene["shot"]["args"].as_array().unwrap().iter().map(text)).join(" ");
    let mut command = scratch.command(&format!("thumb {} {args} {options} -o -", text(&scene["model"])));
    let run = finish(command.current_dir(scratch.path("s"))).exits(0);
    if !run.stdout.is_empty() {
        scratch.write(format!("shots/{}.png", text(&scene["id"])), run.stdout);
    }
}

fn rules_with(scratch: &Scratch, folder: &str, result: &str) -> Vec<String> {
    let judged = scratch.run(&format!("suite judge s {folder} --json")).json();
    let rules = judged["rules"].as_array().unwrap().iter().filter(|rule| rule["result"] == result);
    rules.map(|rule| rule["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn our_own_pictures_of_the_scenes_pass_every_rule() {
    let (scratch, scenes) = exported();
    assert_eq!(scenes.len(), polykiln::rules().len());
    for scene in &scenes {
        shoot(&scratch, scene, "");
        let on = scratch.picture(&format!("s/{}", scene["on"].as_str().unwrap()));
        assert!(scratch.picture(&format!("shots/{}.png", scene["id"].as_str().unwrap())) == on, "{scene}");
    }
    scratch.run("suite judge s shots").exits(0).says(&format!("{} on", scenes.len()));
    scratch.run("suite export s").exits(0);
    scratch.write("s/x/models/front-faces.x", "my own work");
    scratch.run("suite export s").exits(2).says("was not replaced");
}

/// Lets an engine that lacks one rule take the screenshots of that rule's format. Returns the rules that are named.
fn named_without(scratch: &Scratch, scenes: &[Value], rule: &str) -> Vec<String> {
    let _ = std::fs::remove_dir_all(scratch.path("shots"));
    let format = rule.split_inclusive('.').next().unwrap();
    for scene in scenes.iter().filter(|scene| scene["id"].as_str().unwrap().starts_with(format)) {
        shoot(scratch, scene, &format!("--disable-rule {rule}"));
    }
    rules_with(scratch, "shots", "off")
}

#[test]
fn an_engine_without_a_rule_that_spoils_other_scenes_is_told_only_that_rule() {
    let (scratch, scenes) = exported();
    for rule in ["x.left-handed", "wc3.filter-modes", "bve.front-faces"] {
        assert_eq!(named_without(&scratch, &scenes, rule), [rule]);
    }
    scratch.run("suite judge s shots").exits(1).says("OFF      bve.front-faces").says("without a screenshot");
}

#[test]
fn an_engine_with_a_dimmer_light_is_judged_alike() {
    let (scratch, scenes) = exported();
    for scene in scenes.iter().filter(|scene| scene["id"].as_str().unwrap().starts_with("x.")) {
        shoot(&scratch, scene, "--ambient 404040 --diffuse 404040 --aa 1 --disable-rule x.face-colour-tint");
    }
    assert_eq!(rules_with(&scratch, "shots", "off"), ["x.face-colour-tint"]);
    assert!(rules_with(&scratch, "shots", "on").len() >= 20);
}

#[test]
#[ignore = "takes minutes"]
fn slow_an_engine_without_any_one_rule_is_told_exactly_that_rule() {
    let (scratch, scenes) = exported();
    let mut wrong = Vec::new();
    for rule in polykiln::rules() {
        let named = named_without(&scratch, &scenes, rule.id);
        if named != [rule.id] {
            wrong.push(format!("{}: {named:?}", rule.id));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn screenshots_may_be_larger_transparent_or_in_other_formats_and_a_blank_one_fails() {
    let (scratch, scenes) = exported();
    let scene = |id: &str| scenes.iter().find(|scene| scene["id"] == id).unwrap();
    shoot(&scratch, scene("x.front-faces"), "--size 512 --aa 1");
    shoot(&scratch, scene("x.vertex-colours"), "--background transparent");
    scratch.save("shots/run 1/X.Zero-Alpha.TGA", &scratch.picture("s/off/x.zero-alpha.png"));
    scratch.save("shots/wow.antiportals.png", &image::RgbaImage::new(256, 256));
    shoot(&scratch, scene("x.instancing"), "--background 6495ed");
    for name in ["wow.camera-group", "bve.subject", "x.uprigth"] {
        scratch.save(&format!("shots/{name}.png"), &image::RgbaImage::from_pixel(256, 256, [0, 0, 0, 255].into()));
    }
    scratch.run("suite judge s shots").exits(1).says("ignored: shots/x.uprigth.png");
    assert_eq!(rules_with(&scratch, "shots", "on"), ["x.front-faces", "x.instancing", "x.vertex-colours"]);
    assert_eq!(rules_with(&scratch, "shots", "off"), ["x.zero-alpha"]);
    assert_eq!(rules_with(&scratch, "shots", "neither").len(), 3);

    shoot(&scratch, scene("x.front-faces"), "--size 300x200");
    scratch.run("suite judge s shots").exits(2).says("the screenshot is 300x200, but its scene is 256x256");
    scratch.run("suite judge s s").exits(2).says("are both named after");
    scratch.run("suite judge s s/x").exits(2).says("no picture here is named after a rule");
    scratch.run("suite judge shots s/on").exits(2).says("there is no suite.json");
    let index = String::from_utf8(scratch.read("s/suite.json")).unwrap();
    scratch.write("s/suite.json", index.replace("\"x/models/", "\"../models/"));
    scratch.run("suite judge s s/on").exits(2).says("names a file outside the suite");
}
