//! Tests of the HTML, JUnit and GitHub reports.

use quick_xml::events::Event;

use crate::builders::png;
use crate::builders::ta::*;
use crate::check::{accepted_mod, two_tiles};
use crate::support::{CUBE, Scratch, finish, repository};

const HOSTILE: &str = "<img src=x onerror=alert(1)>|`&\"\n::stop::\x01";

/// Makes a mod in which `a` has a small change and a hostile texture name, `b` a large change, `c` is stale and `d` is new.
fn changed_mod() -> Scratch {
    let scratch = accepted_mod();
    scratch.write("objects3d/a.3do", two_tiles(Face::textured(HOSTILE)));
    scratch.write("objects3d/b.3do", Piece::new("moved", [3., 9., 0.]).tile(0., 0., Face::textured("Letter")).bytes());
    std::fs::rename(scratch.path("objects3d/c.3do"), scratch.path("objects3d/d's [1].3do")).unwrap();
    scratch
}

#[test]
fn junit_is_well_formed_and_counts_each_picture() {
    let scratch = changed_mod();
    scratch.write("objects3d/broken.3do", "");
    scratch.run("check --junit junit.xml").exits(2);
    let xml = String::from_utf8(scratch.read("junit.xml")).unwrap();
    let mut reader = quick_xml::Reader::from_str(&xml);
    let mut tags = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => tags.push(tag.name().0.to_owned()),
            Event::Eof => break,
            _ => {}
        }
    }
    let count = |name: &str| tags.iter().filter(|tag| *tag == name).count();
    assert_eq!(["testsuites", "testsuite", "testcase", "failure", "error", "img"].map(count), [1, 1, 5, 4, 1, 0]);
    assert!(
        xml.contains(r#"tests="5" failures="4" errors="1""#)
            && xml.contains("ta.missing-texture-fill")
            && !xml.contains('\x01')
    );
}

#[test]
fn github_gets_a_summary_and_annotations_in_which_names_stay_text() {
    let scratch = changed_mod();
    assert!(!scratch.run("check").text().contains("::error"));
    scratch.write("summary.md", "earlier\n");
    let run = finish(scratch.command("check").env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "summary.md"))
        .exits(1);
    let run = run.says("::error file=objects3d/a.3do,title=icons/a.3do.png%3A changed::256 pixels changed");
    let everything = run.text() + &run.stderr;
    assert!(everything.lines().all(|line| !line.trim_start().starts_with("::") || line.starts_with("::error ")));
    let summary = String::from_utf8(scratch.read("summary.md")).unwrap();
    assert!(summary.starts_with("earlier\n### polykiln") && !summary.contains("<img"));
    assert!(
        summary
            .lines()
            .filter(|line| line.starts_with('|'))
            .all(|row| row.matches('|').count() == 4 && !row.contains('`'))
    );
}

#[test]
fn the_page_holds_its_pictures_and_escapes_names() {
    let scratch = changed_mod();
    scratch.run("check --html report.html").exits(1).says("open report.html");
    let page = String::from_utf8(scratch.read("report.html")).unwrap();
    assert_eq!(page.matches("data:image/png").count(), 3 + 3 + 1 + 1);
    assert!(!page.contains("<img src=x") && !page.contains("://"));
}

#[test]
fn every_report_explains_a_failure_under_strict() {
    let scratch = accepted_mod();
    scratch.write("objects3d/a.3do", two_tiles(Face::textured("gone")));
    scratch.run("accept").exits(0);
    let mut check = scratch.command("check --strict --html page.html --junit junit.xml");
    let run = finish(check.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "summary.md")).exits(1);
    run.says("strict: objects3d/a.3do: under --strict a warning fails the run").says("::error file=objects3d/a.3do");
    for report in ["page.html", "junit.xml", "summary.md"] {
        let text = String::from_utf8(scratch.read(report)).unwrap();
        assert!(text.contains("gone") && text.contains("--allow missing-texture"), "{report}");
        assert!(!text.contains("polykiln accept"), "{report}");
    }
}

/// Makes a check with 120 failures that one texture caused, a large picture with a small change, and a warning.
fn many_failures() -> Scratch {
    let scratch =
        Scratch::with((0..120).map(|index| (format!("m/{index:03}.b3d"), format!("{CUBE}Load skin.png").into())));
    let speck = |colour: &str| format!("{CUBE}[MeshBuilder]\nCube 0.02\nTranslate 0.8, -0.7, -1\nColor {colour}\n");
    scratch.write("m/skin.png", png(1, 1, |_, _| [200, 0, 0, 255]));
    scratch.write("large.b3d", speck("0, 0, 255"));
    scratch.write("m/warned.b3d", format!("{CUBE}Load gone.png"));
    let jobs = "[[job]]\nname = 't'\ninputs = 'm'\nsize = 16\n[[job]]\nname = 'l'\ninputs = 'large.b3d'\nview = 'front'\nunlit = true";
    scratch.write("polykiln.toml", jobs);
    scratch.run("accept").exits(0);
    scratch.write("m/skin.png", png(1, 1, |_, _| [0, 200, 0, 255]));
    scratch.write("large.b3d", speck("0, 255, 0"));
    scratch
}

#[test]
#[ignore = "needs Chromium and Playwright for Python"]
fn the_page_has_keys_groups_history_and_a_swipe_for_fingers() {
    let scratch = many_failures();
    scratch.run("check --strict --html report.html").exits(1);
    let screenshots = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("report");
    let mut driver = std::process::Command::new("python3");
    let script = repository().join("tests/readers/report_controls.py");
    let copied = finish(driver.arg(script).arg(scratch.path("report.html")).arg(screenshots)).exits(0);
    let words = shlex::split(&copied.text()).unwrap();
    finish(scratch.command("").args(&words[1..])).exits(0).says("updated 1 golden: t/m/001.b3d.png");
}

#[test]
#[ignore = "needs Chromium and Playwright for Python"]
fn the_page_works_in_a_browser_and_its_command_accepts_one_picture() {
    let scratch = changed_mod();
    scratch.run("check --html report.html").exits(1);
    let screenshots = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("report");
    let mut driver = std::process::Command::new("python3");
    let driven = finish(
        driver.arg(repository().join("tests/readers/report.py")).arg(scratch.path("report.html")).arg(screenshots),
    )
    .exits(0);
    let commands = driven.text();
    assert_eq!(commands.lines().count(), 2);
    for (command, result) in
        commands.lines().zip(["added 1 golden: icons/d's [1].3do.png", "pruned 1 golden: icons/c.3do.png"])
    {
        let words = shlex::split(command).unwrap();
        assert_eq!(finish(scratch.command("").args(&words[1..])).exits(0).text().trim(), result);
    }
}
